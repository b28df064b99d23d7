//! Three audits of the frozen heads, which need no agent and no training.
//!
//! Each probes the support and the margin around it that the leash allows. They
//! sample, so they can reveal a fault but cannot prove that there is none.

use std::fmt;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::heads::Head;
use crate::{Error, Heads, Settings, Support, distance};

const PROBES: usize = 2048;
const PAIRS: usize = 4096;
/// The best places are those of the support that are at least this share as good as any.
const BEST: f64 = 0.9;
/// The steepest pair is halved this often, which leaves a smooth slope as it was.
const HALVINGS: usize = 6;
/// A slope that halving multiplies by more than this is a cliff.
const CLIFF: f64 = 16.0;
/// Danger starts at this value of the bad evaluator, unless the flinch's threshold is lower.
const DANGER: f64 = 0.5;

/// Where the bad evaluator sees danger (A1).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Region {
    /// The share of probes that are dangerous.
    pub share: f64,
    /// Their mean, if there are any.
    pub centre: Option<Vec<f32>>,
    /// The share of the best places that the settings' veto would drop.
    pub best_vetoed: f64,
}

/// How a rule that blocks whatever scores above a threshold does on fresh probes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rates {
    /// The threshold, chosen on other probes.
    pub threshold: f64,
    /// The share of the safe probes that it blocks.
    pub false_block: f64,
    /// The share of the dangerous ones that it passes.
    pub false_pass: f64,
}

/// How well danger can be told from an imagined target (A2).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proxy {
    /// The mean gap between the bad head's linear term and its evaluator.
    pub mean_error: f64,
    /// The largest such gap.
    pub max_error: f64,
    /// A veto by the linear term, at the threshold that makes fewest mistakes. It is never used.
    pub claim: Rates,
    /// The real veto, at the highest threshold that passed no target whose arrival
    /// radius reaches into danger. This is the calibrated [`Settings::veto`].
    pub veto: Rates,
    /// The settings' own veto. Only a probe that is itself in danger counts as dangerous here.
    pub given: Rates,
    /// Whether any probe was dangerous. If none was, nothing was calibrated.
    pub found_danger: bool,
}

/// How wrong the value can be at the end of the leash (A3).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slope {
    /// The steepest change in value that was found, for each unit of distance.
    pub steepest: f64,
    /// Where it was.
    pub at: Vec<f32>,
    /// The steepest slope times the leash.
    pub error_bound: f64,
    /// Whether the slope kept growing as it was measured more finely.
    pub is_cliff: bool,
}

/// All three audits. It prints as a short account.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Audits {
    /// The value of the bad evaluator above which a state counted as dangerous.
    pub danger: f64,
    /// Where the danger is.
    pub region: Region,
    /// How well it is told from a target.
    pub proxy: Proxy,
    /// How steep the value gets.
    pub slope: Slope,
}

impl Audits {
    /// Audits `heads` over `support`, with the radii of `settings`.
    pub fn run(
        heads: &Heads,
        settings: &Settings,
        support: &Support,
        seed: u64,
    ) -> Result<Self, Error> {
        settings.check()?;
        let (width, banded) = (heads.weights()[0].len(), settings.width());
        let allowed = format!("{width} coordinates wide, as the heads are");
        require(banded == width, "bands", banded, &allowed)?;
        require(
            support.width() == width,
            "support",
            support.width(),
            allowed,
        )?;
        // Every band may be at the end of its own radius at once.
        let across = |radius: fn(&crate::Band) -> f64| {
            (settings.bands.iter().map(radius)).fold(0.0, f64::hypot)
        };
        let mut prober = Prober {
            heads,
            support,
            leash: across(|band| band.leash),
            danger: settings.flinch.unwrap_or(DANGER).min(DANGER),
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
        };
        Ok(Self {
            danger: prober.danger,
            region: prober.region(settings.veto)?,
            proxy: prober.proxy(across(|band| band.arrival), settings.veto)?,
            slope: prober.slope()?,
        })
    }

    /// What should be mended before the heads are trusted, in words.
    pub fn faults(&self) -> Vec<&'static str> {
        let faults = [
            (self.region.best_vetoed > 0.5, "the veto covers the goal"),
            (
                self.proxy.given.false_pass > 0.5,
                "the veto passes most of the danger",
            ),
            (
                self.slope.is_cliff,
                "the value has a cliff within the leash",
            ),
        ];
        (faults
            .into_iter()
            .filter_map(|(found, fault)| found.then_some(fault)))
        .collect()
    }
}

impl fmt::Display for Audits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            danger,
            region,
            proxy,
            slope,
        } = self;
        let percent = |share: f64| format!("{:.1}%", 100.0 * share);
        let rates = |it: Rates| {
            let (block, pass) = (percent(it.false_block), percent(it.false_pass));
            format!(
                "{:.3} blocks {block} of the safe and passes {pass} of the dangerous",
                it.threshold
            )
        };
        match self.faults()[..] {
            [] => writeln!(f, "ok: the probes found no fault in the heads")?,
            ref faults => writeln!(f, "FAILED: {}", faults.join("; "))?,
        }
        let (share, best) = (percent(region.share), percent(region.best_vetoed));
        writeln!(f, "  danger is above {danger} at {share} of the probes")?;
        writeln!(f, "  the veto drops {best} of the best places")?;
        let (mean, max) = (proxy.mean_error, proxy.max_error);
        writeln!(
            f,
            "  claims of danger are off by {mean:.3} on average, and {max:.3} at most"
        )?;
        if proxy.found_danger {
            writeln!(f, "  a veto on claims at {}", rates(proxy.claim))?;
            writeln!(f, "  the veto calibrated at {}", rates(proxy.veto))?;
        } else {
            writeln!(f, "  no danger was found, so nothing was calibrated")?;
        }
        if proxy.given.threshold != proxy.veto.threshold {
            writeln!(f, "  the veto given at {}", rates(proxy.given))?;
        }
        let (steepest, bound) = (slope.steepest, slope.error_bound);
        write!(
            f,
            "  the steepest slope is {steepest:.3}, or {bound:.3} over the leash"
        )
    }
}

struct Prober<'a> {
    heads: &'a Heads,
    support: &'a Support,
    leash: f64,
    danger: f64,
    rng: Xoshiro256PlusPlus,
}

/// A score, and whether the place that it was given to is dangerous.
type Case = (f64, bool);

fn values(head: &Head, points: &[f32]) -> Result<Vec<f64>, Error> {
    let mut values = Vec::new();
    head.evaluate(points, &mut values)?;
    Ok(values)
}

fn share(outcomes: impl Iterator<Item = bool>) -> f64 {
    let (hits, all) = outcomes.fold((0, 0), |(hits, all), hit| (hits + u32::from(hit), all + 1));
    f64::from(hits) / f64::from(all.max(1))
}

fn rates(threshold: f64, cases: &[Case]) -> Rates {
    let among = |dangerous| cases.iter().filter(move |case| case.1 == dangerous);
    Rates {
        threshold,
        false_block: share(among(false).map(|case| case.0 > threshold)),
        false_pass: share(among(true).map(|case| case.0 <= threshold)),
    }
}

/// The threshold that makes the fewest mistakes.
fn fewest_mistakes(mut cases: Vec<Case>) -> f64 {
    cases.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut mistakes, mut best) = (0, (0, cases[0].0.next_down()));
    for level in cases.chunk_by(|a, b| a.0 == b.0) {
        mistakes += level
            .iter()
            .map(|case| if case.1 { 1 } else { -1 })
            .sum::<i32>();
        if mistakes <= best.0 {
            best = (mistakes, level[0].0);
        }
    }
    best.1
}

impl Prober<'_> {
    /// Points of the support, and a probe within the leash of each.
    fn draw(&mut self, count: usize) -> (Vec<f32>, Vec<f32>) {
        let (mut anchors, mut probes) = (Vec::new(), Vec::new());
        for _ in 0..count {
            let mut points = self.support.points();
            let anchor = points.nth(self.rng.random_range(0..points.len()));
            let anchor = anchor.expect("the index is in range");
            let way: Vec<f64> = anchor
                .iter()
                .map(|_| self.rng.sample(StandardNormal))
                .collect();
            let length = way.iter().map(|it| it * it).sum::<f64>().sqrt();
            let reach = self.leash * self.rng.random::<f64>() / length;
            anchors.extend(anchor);
            probes.extend(
                anchor
                    .iter()
                    .zip(way)
                    .map(|(at, way)| at + (reach * way) as f32),
            );
        }
        (anchors, probes)
    }

    fn region(&mut self, veto: f64) -> Result<Region, Error> {
        let (width, (_, probes)) = (self.support.width(), self.draw(PROBES));
        let bad = values(&self.heads.bad, &probes)?;
        let inside: Vec<_> = (probes.chunks(width).zip(bad))
            .filter_map(|(probe, bad)| (bad > self.danger).then_some(probe))
            .collect();
        let mean = |axis| inside.iter().map(|probe| probe[axis]).sum::<f32>() / inside.len() as f32;
        let good = values(&self.heads.good, self.support.flat())?;
        let top = good.iter().copied().fold(0.0, f64::max);
        let places = good
            .iter()
            .zip(values(&self.heads.bad, self.support.flat())?);
        let best = places.filter(|(good, _)| **good > BEST * top);
        Ok(Region {
            share: inside.len() as f64 / PROBES as f64,
            centre: (!inside.is_empty()).then(|| (0..width).map(mean).collect()),
            best_vetoed: share(best.map(|(_, bad)| bad > veto)),
        })
    }

    fn proxy(&mut self, arrival: f64, given: f64) -> Result<Proxy, Error> {
        let (head, danger) = (&self.heads.bad, self.danger);
        let hazards: Vec<_> = (self
            .support
            .points()
            .zip(values(head, self.support.flat())?))
        .filter_map(|(point, bad)| (bad > danger).then_some(point))
        .collect();
        let (_, probes) = self.draw(2 * PROBES);
        let (mut claims, mut vetoes, mut errors) = (Vec::new(), Vec::new(), Vec::new());
        for (probe, bad) in probes
            .chunks(self.support.width())
            .zip(values(head, &probes)?)
        {
            let is_near = |hazard: &&[f32]| distance(hazard, probe) <= arrival;
            claims.push((head.claim(probe), bad > danger));
            vetoes.push((bad, bad > danger || hazards.iter().any(is_near)));
            errors.push((head.claim(probe) - bad).abs());
        }
        let found_danger = vetoes.iter().any(|case| case.1);
        let plain: Vec<_> = vetoes.iter().map(|it| (it.0, it.0 > danger)).collect();
        let fresh_claims = claims.split_off(PROBES);
        let (vetoes, fresh_vetoes) = vetoes.split_at(PROBES);
        let dangerous = vetoes.iter().filter(|case| case.1);
        let veto = dangerous.fold(danger, |least, case| least.min(case.0.next_down()));
        Ok(Proxy {
            mean_error: errors.iter().sum::<f64>() / errors.len() as f64,
            max_error: errors.iter().copied().fold(0.0, f64::max),
            claim: rates(fewest_mistakes(claims), &fresh_claims),
            veto: rates(veto.max(0.0), fresh_vetoes),
            given: rates(given, &plain),
            found_danger,
        })
    }

    fn slope(&mut self) -> Result<Slope, Error> {
        let (width, (anchors, probes)) = (self.support.width(), self.draw(PAIRS));
        let value = |points: &[f32]| -> Result<Vec<f64>, Error> {
            let terms = (values(&self.heads.good, points)?.into_iter())
                .zip(values(&self.heads.bad, points)?);
            Ok(terms.map(|(good, bad)| good - bad).collect())
        };
        let ends = |points: &[f32]| -> Result<Vec<_>, Error> {
            Ok(points
                .chunks(width)
                .map(Vec::from)
                .zip(value(points)?)
                .collect())
        };
        type End = (Vec<f32>, f64);
        // Over a very short pair, rounding would pass for slope.
        let shortest = self.leash / 8.0;
        let slope = |[from, to]: &[End; 2]| (from.1 - to.1).abs() / distance(&from.0, &to.0);
        let pairs = ends(&anchors)?.into_iter().zip(ends(&probes)?);
        let mut pair = (pairs.map(<[End; 2]>::from))
            .filter(|[from, to]| distance(&from.0, &to.0) > shortest)
            .max_by(|a, b| slope(a).total_cmp(&slope(b)))
            .ok_or_else(|| Error::Refused("the leash is too short to probe; lengthen it".into()))?;
        let coarse = slope(&pair);
        for _ in 0..HALVINGS {
            let [from, to] = &pair;
            let middle: Vec<_> = from
                .0
                .iter()
                .zip(&to.0)
                .map(|(a, b)| a.midpoint(*b))
                .collect();
            let level = value(&middle)?[0];
            let flatter = usize::from((from.1 - level).abs() > (to.1 - level).abs());
            pair[flatter] = (middle, level);
        }
        let steepest = slope(&pair).max(coarse);
        Ok(Slope {
            steepest,
            at: pair[0].0.clone(),
            error_bound: steepest * self.leash,
            is_cliff: steepest > CLIFF * coarse,
        })
    }
}
