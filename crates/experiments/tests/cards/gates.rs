//! What each form of gate decides.

use iga_experiments::cards::Verdict::{Inconclusive, Miss, Pass};
use iga_experiments::cards::{JudgedGate, Outcome, judge};

use super::race;

fn outcomes(drive: &[f64], zero: &[f64]) -> Vec<Outcome> {
    let arm = |(arm, values): (&str, &[f64])| {
        let run = |(seed, &laps)| Outcome {
            arm: arm.into(),
            seed,
            metrics: [("laps".into(), laps)].into(),
            ..Outcome::default()
        };
        (0..).zip(values).map(run).collect::<Vec<_>>()
    };
    [("drive", drive), ("zero", zero)]
        .into_iter()
        .flat_map(arm)
        .collect()
}

fn judged(test: &str, kind: &str, outcomes: &[Outcome]) -> JudgedGate {
    let gate = format!("{test}\"\nkind = \"{kind}");
    let card = race(&[("every drive.laps >= 0", &gate)]).unwrap();
    judge(&card, &[0, 1, 2, 3], outcomes).gates.remove(0)
}

#[test]
fn each_form_of_gate_has_its_value_and_verdict() {
    let runs = outcomes(&[4.0, 5.0, 5.0, 10.0], &[1.0, 2.0, 2.0, 7.0]);
    for (test, value, verdict) in [
        ("mean drive.laps >= 6", 6.0, Pass),
        ("mean drive.laps > 6", 6.0, Miss),
        ("iqm drive.laps >= 6", 5.0, Miss),
        ("every drive.laps >= 4", 4.0, Pass),
        ("every drive.laps < 10", 10.0, Miss),
        ("mean drive.laps - zero.laps >= 3", 3.0, Pass),
        ("every zero.laps - drive.laps < -3", -3.0, Miss),
        ("mean drive.laps >= 2 * zero.laps", 2.0, Pass),
        ("iqm drive.laps >= 3 * zero.laps", 2.5, Miss),
        ("mean zero.laps <= 0.5 * drive.laps", 0.5, Pass),
    ] {
        let gate = judged(test, "ability", &runs);
        assert_eq!((gate.value, gate.verdict), (Some(value), verdict), "{test}");
    }
}

#[test]
fn a_lead_that_chance_could_explain_is_inconclusive() {
    let runs = outcomes(&[9.0, 0.0, 7.0, 0.0], &[1.0; 4]);
    let verdict = |test| judged(test, "ability", &runs).verdict;
    assert_eq!(verdict("mean drive.laps - zero.laps > 0"), Inconclusive);
    assert_eq!(verdict("mean drive.laps >= 2 * zero.laps"), Inconclusive);
    // Keeping up claims no difference.
    assert_eq!(verdict("mean drive.laps >= 0.9 * zero.laps"), Pass);
}

#[test]
fn a_comparison_is_missed_only_when_its_interval_rules_it_out() {
    let runs = outcomes(&[1.0, 2.0, 3.0, 4.0], &[]);
    let verdict = |test, kind| judged(test, kind, &runs).verdict;
    assert_eq!(verdict("mean drive.laps >= 3", "ability"), Miss);
    assert_eq!(verdict("mean drive.laps >= 3", "comparison"), Inconclusive);
    assert_eq!(verdict("mean drive.laps >= 5", "comparison"), Miss);
}

#[test]
fn a_ratio_to_nothing_or_to_a_loss_compares_the_two_sides() {
    for (zero, threshold) in [(0.0, 0.0), (-1.0, -4.0)] {
        let runs = outcomes(&[2.0; 4], &[zero; 4]);
        let gate = judged("mean drive.laps >= 4 * zero.laps", "ability", &runs);
        assert_eq!(
            (gate.value, gate.threshold, gate.verdict),
            (Some(2.0), threshold, Pass)
        );
    }
    let nothing = outcomes(&[0.0; 4], &[0.0; 4]);
    assert_ne!(
        judged("mean drive.laps >= 4 * zero.laps", "ability", &nothing).verdict,
        Pass
    );
}

#[test]
fn a_seed_that_failed_or_went_missing_lets_no_gate_pass() {
    let mut runs = outcomes(&[9.0; 3], &[]);
    for reason in ["no run on seed 3", "failed on seed 3"] {
        let gate = judged("mean drive.laps >= 1", "ability", &runs);
        assert_eq!((gate.value, gate.verdict), (None, Inconclusive));
        assert!(gate.note.unwrap().contains(reason));
        runs.push(Outcome::failed("drive", 3, "out of memory"));
    }
}
