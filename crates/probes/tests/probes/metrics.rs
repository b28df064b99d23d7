//! The metrics, against worked numbers.

use iga_probes::{Battery, Checkpoint, Curve, Family, Twins, adjusted_rand_index};
use iga_worlds::lab::{Level, Palette};

use crate::life;

/// Right, with a confidence of 0.9, on the twins that are `known`, and 0.5 elsewhere.
fn knowing(battery: &Battery, known: impl Fn(&Twins) -> bool) -> Vec<f64> {
    let mut answers = vec![0.5; battery.probes().len()];
    for twins in battery.twins().iter().filter(|it| known(it)) {
        for (&probe, &truth) in twins.probes.iter().zip(&twins.answers) {
            answers[probe] = if truth { 0.9 } else { 0.1 };
        }
    }
    answers
}

#[test]
fn j_is_the_mean_of_the_core_families() {
    let battery = Battery::new(&life(Level::L1, 0)).unwrap();
    let answers = knowing(&battery, |it| {
        matches!(it.family, Family::Unlock | Family::Transfer)
    });
    let score = battery.score(&answers).unwrap();
    assert_eq!((score.j, score.families[&Family::Transfer]), (0.2, 1.0));
    assert!((score.brier - (2.0 * 0.01 + 4.0 * 0.25) / 6.0).abs() < 1e-12);
    // Keys stand apart, and lanterns and pebbles fall together.
    assert_eq!(score.kinds, Some(4.0 / 9.0));
    let contrary: Vec<_> = knowing(&battery, |_| true)
        .iter()
        .map(|it| 1.0 - it)
        .collect();
    assert_eq!(battery.score(&contrary).unwrap().j, -1.0);
}

#[test]
fn a_quartet_counts_only_if_wholly_right() {
    let battery = Battery::of(&life(Level::L3, 0), &[Family::Composition]).unwrap();
    let mut answers = knowing(&battery, |_| true);
    for twins in &battery.twins()[..10] {
        answers[twins.probes[3]] = 1.0 - answers[twins.probes[3]];
    }
    assert_eq!(battery.score(&answers).unwrap().quartets, Some(0.75));
}

#[test]
fn a_palette_splits_the_twins_by_the_acts_that_they_need() {
    let battery = Battery::of(&life(Level::L1, 0), &Family::CORE).unwrap();
    let answers = knowing(&battery, |it| it.family == Family::Proximity);
    let split = |palette| {
        battery
            .score_by_palette(&answers, palette)
            .unwrap()
            .map(|it| Some(it?.j))
    };
    assert_eq!(split(Palette::Locomotion), [Some(1.0), Some(0.0)]);
    assert_eq!(split(Palette::NoCarry), [Some(1.0 / 3.0), Some(0.0)]);
    assert_eq!(split(Palette::Full), [Some(0.2), None]);
}

#[test]
fn the_rand_index_matches_worked_examples() {
    assert_eq!(
        adjusted_rand_index(&[0, 0, 1, 1], &['b', 'b', 'a', 'a']),
        1.0
    );
    assert_eq!(adjusted_rand_index(&[0, 0, 1, 1], &[0, 0, 1, 2]), 4.0 / 7.0);
    assert_eq!(adjusted_rand_index(&[0, 0, 1, 1], &[0, 1, 0, 1]), -0.5);
    assert_eq!(adjusted_rand_index(&[0, 0, 0, 0], &[0, 1, 2, 3]), 0.0);
}

#[test]
fn n80_needs_two_successive_checkpoints() {
    let battery = Battery::new(&life(Level::L0, 0)).unwrap();
    let mut curve = Curve::default();
    for (steps, j, n80) in [
        (128, 0.9, None),
        (256, 0.7, None),
        (384, 0.8, None),
        (512, 0.9, Some(384)),
    ] {
        let mut score = battery.score(&knowing(&battery, |_| true)).unwrap();
        score.j = j;
        let flips = None;
        curve.checkpoints.push(Checkpoint {
            steps,
            score,
            flips,
        });
        assert_eq!(curve.n80(), n80);
    }
}

#[test]
fn answers_that_are_not_probabilities_are_refused() {
    let battery = Battery::new(&life(Level::L0, 0)).unwrap();
    let refusal = |answers: &[f64]| battery.score(answers).unwrap_err().to_string();
    assert!(refusal(&[0.5; 3]).contains("3 answers to 80 probes"));
    for bad in [f64::NAN, -0.1, 1.5] {
        let mut answers = [0.5; 80];
        answers[7] = bad;
        assert!(refusal(&answers).contains(&format!("probe 7 is {bad}")));
    }
}
