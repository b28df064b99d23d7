//! Turns per-seed numbers into verdicts.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::gate::{Across, Against, Term, Test};
use super::{Card, Gate, GateKind, Outcome};
use crate::stats::{self, Interval};

/// How a gate came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It was met.
    Pass,
    /// It was not.
    Miss,
    /// The runs do not say.
    Inconclusive,
}

/// A gate with its figures.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct JudgedGate {
    /// The gate, as the card states it.
    #[serde(flatten)]
    pub gate: Gate,
    /// The mean, interquartile mean, worst seed, difference or ratio; `None` if a seed has no number.
    pub value: Option<f64>,
    /// What the value is held against.
    pub threshold: f64,
    /// The value's interval: Student's for a mean, and otherwise the bootstrap's. A worst seed has none.
    pub interval: Option<Interval>,
    /// Between two arms, the exact sign test's p-value.
    pub sign_p: Option<f64>,
    /// How it came out.
    pub verdict: Verdict,
    /// Why, where the figures alone do not say.
    pub note: Option<String>,
}

/// One arm's metric over all the seeds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The arm's name.
    pub arm: String,
    /// The metric's name.
    pub metric: String,
    /// Each seed's number, in the order of the seeds.
    pub values: Vec<f64>,
    /// Their mean.
    pub mean: f64,
    /// Their interquartile mean.
    pub iqm: f64,
    /// The bootstrap interval of the interquartile mean.
    pub interval: Option<Interval>,
}

/// All that a card's runs show.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Judgement {
    /// Every gate, in the card's order.
    pub gates: Vec<JudgedGate>,
    /// Each metric of each arm that has it on every seed.
    pub estimates: Vec<Estimate>,
    /// A sentence for each run that failed.
    pub failures: Vec<String>,
}

/// Judges a card on these seeds. A seed with no number is never left out: it leaves its gates inconclusive.
///
/// A failed life in the Lab scores 0 instead, in each gate that this makes harder to pass.
pub fn judge(card: &Card, seeds: &[u64], outcomes: &[Outcome]) -> Judgement {
    let runs: BTreeMap<_, _> = outcomes
        .iter()
        .map(|it| ((it.arm.as_str(), it.seed), it))
        .collect();
    let first_seeds = |arm: &str| card.arm(arm).map_or(usize::MAX, |it| it.first_seeds);
    let is_forfeited = |arm: &str, metric: &str| {
        let metric = card.metrics.iter().find(|it| it.name == metric);
        (card.arm(arm).ok().zip(metric)).is_some_and(|(arm, it)| arm.kind.is_forfeited(&it.measure))
    };
    let values = |arm: &str, metric: &str, count: usize, may_forfeit: bool| {
        let forfeits = may_forfeit && is_forfeited(arm, metric);
        let value = |&seed: &u64| match runs.get(&(arm, seed)) {
            None => Err(format!("`{arm}` has no run on seed {seed}")),
            Some(run) if run.failure.is_some() && forfeits => Ok(0.0),
            Some(run) if run.failure.is_some() => Err(format!("`{arm}` failed on seed {seed}")),
            Some(run) => (run.metrics.get(metric).copied())
                .ok_or_else(|| format!("`{arm}` has no `{metric}` on seed {seed}")),
        };
        seeds
            .iter()
            .take(count)
            .map(value)
            .collect::<Result<Vec<f64>, String>>()
    };
    let gate = |gate: &Gate| {
        let mut judged = JudgedGate {
            gate: gate.clone(),
            value: None,
            threshold: gate.test.threshold,
            interval: None,
            sign_p: None,
            verdict: Verdict::Inconclusive,
            note: None,
        };
        let counts = gate.test.terms().map(|term| first_seeds(&term.arm));
        let shared = counts.fold(usize::MAX, usize::min);
        // A baseline's crash must not hand its rival the win.
        let of_term = |(place, term): (usize, &Term)| {
            let should_be_high = (place == 0) == gate.test.relation.above;
            values(&term.arm, &term.metric, shared, should_be_high)
        };
        match gate
            .test
            .terms()
            .enumerate()
            .map(of_term)
            .collect::<Result<Vec<_>, _>>()
        {
            Ok(columns) => judged.decide(&columns[0], columns.get(1).map(Vec::as_slice)),
            Err(missing) => judged.note = Some(missing),
        }
        judged
    };
    let estimate = |arm: &str, metric: &str| {
        let values = values(arm, metric, first_seeds(arm), true).ok()?;
        Some(Estimate {
            arm: arm.into(),
            metric: metric.into(),
            mean: stats::mean(&values),
            iqm: stats::interquartile_mean(&values),
            interval: stats::bootstrap(&values, stats::interquartile_mean),
            values,
        })
    };
    let failure = |run: &Outcome| {
        let cause = run.failure.as_ref()?;
        Some(format!(
            "`{}` failed on seed {}: {cause}",
            run.arm, run.seed
        ))
    };
    let cells = card
        .arms
        .iter()
        .flat_map(|arm| card.metrics.iter().map(move |it| (arm, it)));
    Judgement {
        gates: card.gates.iter().map(gate).collect(),
        estimates: cells
            .filter_map(|(arm, metric)| estimate(&arm.name, &metric.name))
            .collect(),
        failures: outcomes.iter().filter_map(failure).collect(),
    }
}

impl JudgedGate {
    fn decide(&mut self, subject: &[f64], other: Option<&[f64]>) {
        let test = &self.gate.test;
        let pairs: Vec<(f64, f64)> = match other {
            Some(other) => subject.iter().copied().zip(other.iter().copied()).collect(),
            None => subject.iter().map(|&value| (value, 0.0)).collect(),
        };
        let differences: Vec<f64> = pairs.iter().map(|(a, b)| a - b).collect();
        let side = |pairs: &[(f64, f64)], pick: fn(&(f64, f64)) -> f64| {
            test.sum_up(&pairs.iter().map(pick).collect::<Vec<_>>())
        };
        // A ratio to nothing, or to a loss, would read backwards.
        let ratio = |pairs: &[(f64, f64)]| side(pairs, |it| it.0) / side(pairs, |it| it.1).max(0.0);
        let (value, interval, if_equal) = match &test.against {
            Against::Nothing => (test.sum_up(subject), test.interval(subject), None),
            Against::Difference(_) => (
                test.sum_up(&differences),
                test.interval(&differences),
                Some(0.0),
            ),
            Against::Ratio(_) if ratio(&pairs).is_finite() => {
                (ratio(&pairs), stats::bootstrap(&pairs, ratio), Some(1.0))
            }
            Against::Ratio(Term { arm, metric }) => {
                let base = side(&pairs, |it| it.1);
                self.threshold *= base;
                self.note = Some(format!(
                    "{arm}.{metric} is not above 0, so the two sides are shown in place of a ratio"
                ));
                (test.sum_up(subject), test.interval(subject), Some(1.0))
            }
        };
        let meets = |value: f64| test.relation.holds(value, self.threshold);
        // A gate that equal arms would miss says that the arms differ, and chance must not explain that.
        let claims_a_difference = if_equal
            .is_some_and(|it| !test.relation.holds(it, test.threshold))
            && test.across != Across::Every;
        let differs = |it: Interval| {
            if test.relation.above {
                it.low > 0.0
            } else {
                it.high < 0.0
            }
        };
        let is_refuted = test.across == Across::Every
            || interval.is_some_and(|it| !meets(it.low) && !meets(it.high));
        let (verdict, why) = match meets(value) {
            true if claims_a_difference && !test.interval(&differences).is_some_and(differs) => (
                Verdict::Inconclusive,
                Some("the paired interval does not rule out equal arms"),
            ),
            true => (Verdict::Pass, None),
            false if self.gate.kind == GateKind::Comparison && !is_refuted => (
                Verdict::Inconclusive,
                Some("the interval does not rule out the threshold"),
            ),
            false => (Verdict::Miss, None),
        };
        self.note = why.map(String::from).or(self.note.take());
        self.sign_p = other.map(|_| stats::sign_test(&differences));
        (self.value, self.interval, self.verdict) = (Some(value), interval, verdict);
    }
}

impl Test {
    fn sum_up(&self, values: &[f64]) -> f64 {
        match self.across {
            Across::Mean => stats::mean(values),
            Across::InterquartileMean => stats::interquartile_mean(values),
            Across::Every if self.relation.above => values.iter().copied().fold(f64::MAX, f64::min),
            Across::Every => values.iter().copied().fold(f64::MIN, f64::max),
        }
    }

    fn interval(&self, values: &[f64]) -> Option<Interval> {
        match self.across {
            Across::Mean => stats::t_interval(values),
            Across::InterquartileMean => stats::bootstrap(values, stats::interquartile_mean),
            Across::Every => None,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Pass => "pass",
            Self::Miss => "miss",
            Self::Inconclusive => "inconclusive",
        })
    }
}
