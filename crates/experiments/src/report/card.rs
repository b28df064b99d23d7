//! What a card's page says.

use iga_drive::grouped;
use serde::Serialize;

use super::Capped;
use super::seeds::BySeed;
use crate::cards::{
    Attempt, Card, Column, GateKind, JudgedGate, Judgement, Results, Verdict, judge,
};
use crate::lab::Finding;
use crate::stats::Interval;
use crate::words::{counted, figure, shortened};

const MOST_FAILURES: usize = 20;
const MOST_ATTEMPTS: usize = 20;
const MOST_MISSES_NAMED: usize = 10;
const MOST_SCHEMAS: usize = 12;
const MOST_FINDINGS: usize = 100;
const LONGEST_FAILURE: usize = 600;

#[derive(Serialize)]
pub(super) struct Page {
    name: String,
    claim: String,
    agent: Option<String>,
    is_lab: bool,
    edit: Option<String>,
    /// Every gate: a card's size is limited, and no miss may be left off.
    gates: Vec<Gate>,
    failures: Capped<String>,
    arms: Vec<Arm>,
    by_seed: Option<BySeed>,
    schemas: Capped<Schemas>,
    /// Newest first.
    attempts: Capped<Sitting>,
    text: String,
}

#[derive(Serialize)]
struct Gate {
    name: String,
    test: String,
    verdict: Verdict,
    value: String,
    remarks: Vec<String>,
    is_comparison: bool,
    is_originals: bool,
    original: Option<String>,
}

#[derive(Serialize)]
struct Arm {
    name: String,
    about: String,
    budget: String,
}

/// What one arm's scientist believed at the end of one life.
#[derive(Serialize)]
struct Schemas {
    arm: String,
    seed: u64,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct Sitting {
    number: u32,
    facts: Vec<String>,
    /// Passed, missed and inconclusive.
    tally: [usize; 3],
    not_passed: Capped<String>,
    failed_runs: usize,
}

impl Page {
    /// A judged card is shown as its latest attempt ran it, whatever its file says now.
    pub fn new(card: &Card, results: &Results) -> Self {
        let card = results.latest().map_or(card, |attempt| &attempt.card);
        let judgement = results
            .judge()
            .unwrap_or_else(|| judge(card, &card.seeds.judged, &[]));
        let arm = |arm: &crate::cards::Arm| Arm {
            name: arm.name.clone(),
            about: arm.about.clone(),
            budget: budget(arm, card),
        };
        let outcomes = results.latest().into_iter().flat_map(|it| &it.outcomes);
        let schemas = outcomes
            .filter(|run| !run.findings.is_empty())
            .map(|run| Schemas {
                arm: run.arm.clone(),
                seed: run.seed,
                findings: run.findings.iter().take(MOST_FINDINGS).cloned().collect(),
            });
        let mut attempts = results.attempts.iter().rev();
        let latest = attempts.next().map(|it| Sitting::new(it, &judgement));
        let earlier = attempts.map(|it| Sitting::new(it, &it.judge()));
        let failures = judgement
            .failures
            .iter()
            .map(|it| shortened(it, LONGEST_FAILURE));
        Self {
            name: card.text.name.clone(),
            claim: card.claim.clone(),
            agent: card.agent.clone(),
            is_lab: card.arms.iter().any(|it| it.agent().is_some()),
            schemas: Capped::new(schemas, MOST_SCHEMAS),
            edit: results.edit(),
            gates: judgement.gates.iter().map(Gate::new).collect(),
            failures: Capped::new(failures, MOST_FAILURES),
            arms: card.arms.iter().map(arm).collect(),
            by_seed: results.latest().map(|it| BySeed::new(it, &judgement)),
            attempts: Capped::new(latest.into_iter().chain(earlier), MOST_ATTEMPTS),
            text: card.text.toml.clone(),
        }
    }
}

fn budget(arm: &crate::cards::Arm, card: &Card) -> String {
    let mut parts = Vec::from_iter(arm.agent().map(String::from));
    parts.push(arm.world().into());
    parts.push(match arm.steps() {
        0 => "with no training".into(),
        steps => format!("{} steps", grouped(steps)),
    });
    if arm.first_seeds < card.seeds.judged.len() {
        parts.push(format!(
            "on the first {}",
            counted(arm.first_seeds, "seed", "seeds")
        ));
    }
    parts.join(", ")
}

impl Gate {
    fn new(judged: &JudgedGate) -> Self {
        let gate = &judged.gate;
        let interval = |it: Interval| format!("{} to {}", figure(it.low), figure(it.high));
        let words: Vec<_> = gate.test().split(' ').collect();
        // Where there can be no ratio, the two sides are given and the threshold is not the factor.
        let is_ratio =
            matches!(words[..], [.., factor, "*", _] if factor.parse() == Ok(judged.threshold));
        let unit = if is_ratio { "×" } else { "" };
        let is_worst = words[0] == "every" && judged.value.is_some();
        let remarks = [
            is_worst.then(|| "on the worst seed".into()),
            judged.interval.filter(|it| it.low != it.high).map(interval),
            judged
                .sign_p
                .map(|p| format!("sign test p = {}", figure(p))),
            judged.note.clone(),
        ];
        Self {
            name: gate.name.clone(),
            test: gate.test().into(),
            verdict: judged.verdict,
            value: judged
                .value
                .map(|it| against(it, judged.threshold) + unit)
                .unwrap_or_default(),
            remarks: remarks.into_iter().flatten().collect(),
            is_comparison: gate.kind == GateKind::Comparison,
            is_originals: gate.column == Column::Original,
            original: gate.original.clone(),
        }
    }
}

/// A figure with as many digits as keep it on its own side of the threshold.
fn against(value: f64, threshold: f64) -> String {
    let longer = (3..17).map(|decimals| format!("{value:.decimals$}"));
    let is_fair = |text: &String| {
        let shown = text.replace(',', "").parse::<f64>();
        shown.is_ok_and(|it| it.partial_cmp(&threshold) == value.partial_cmp(&threshold))
    };
    let mut forms = [figure(value)].into_iter().chain(longer);
    forms.find(is_fair).unwrap_or_else(|| value.to_string())
}

impl Sitting {
    fn new(attempt: &Attempt, judgement: &Judgement) -> Self {
        let (made, gates) = (&attempt.provenance, &judgement.gates);
        let mut facts = vec![
            counted(attempt.card.seeds.judged.len(), "seed", "seeds"),
            format!(
                "{} steps in {} s",
                grouped(made.steps),
                figure(made.wall_seconds)
            ),
        ];
        facts.extend(made.commit.iter().map(|commit| {
            let changes = if commit.ends_with("-dirty") {
                " with changes"
            } else {
                ""
            };
            format!("commit {commit:.10}{changes}")
        }));
        let count = |verdict| gates.iter().filter(|it| it.verdict == verdict).count();
        let not_passed = gates.iter().filter(|it| it.verdict != Verdict::Pass);
        Self {
            number: attempt.number,
            facts,
            tally: [Verdict::Pass, Verdict::Miss, Verdict::Inconclusive].map(count),
            not_passed: Capped::new(
                not_passed.map(|it| format!("{} ({})", it.gate.name, it.verdict)),
                MOST_MISSES_NAMED,
            ),
            failed_runs: judgement.failures.len(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_is_not_written_as_its_threshold() {
        assert_eq!(against(7.4996, 7.5), "7.4996");
        assert_eq!(against(7.5, 7.5), "7.50");
        assert_eq!(against(8.3281, 7.5), "8.33");
    }
}
