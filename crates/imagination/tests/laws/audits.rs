//! The offline audits, each with a fault planted for it.

use iga_imagination::audit::Audits;
use iga_imagination::{Preset, Support, distance};

use super::*;

fn hill(point: &[f32], at: [f32; 2], spread: f64) -> f64 {
    (-distance(point, &at).powi(2) / (2.0 * spread * spread)).exp()
}

fn goal(point: &[f32]) -> f64 {
    hill(point, [0.8, 0.8], 0.25)
}

/// The audits of these evaluators over the unit square.
fn audit(good: Opinion, bad: Opinion) -> Audits {
    let lattice = (0..41 * 41).flat_map(|at| [at / 41, at % 41].map(|it| it as f32 / 40.0));
    let support = Support::new(2, lattice.collect()).unwrap();
    Audits::run(
        &Heads::fitted(good, bad, &support).unwrap(),
        &flat(),
        &support,
        0,
    )
    .unwrap()
}

#[test]
fn the_first_audit_reveals_a_veto_that_covers_the_goal() {
    let sound = audit(goal, |it| hill(it, [0.4, 0.4], 0.15));
    assert!(sound.faults().is_empty() && sound.to_string().starts_with("ok"));
    // The disc in which the hill is above a half covers 9.8% of the square.
    assert!((sound.region.share - 0.095).abs() < 0.02);
    assert!(distance(&sound.region.centre.unwrap(), &[0.4, 0.4]) < 0.03);

    let planted = audit(goal, |it| hill(it, [0.8, 0.8], 0.15));
    assert!(
        planted
            .to_string()
            .starts_with("FAILED: the veto covers the goal\n")
    );
}

#[test]
fn the_second_audit_reveals_a_bump_that_the_claims_miss() {
    let linear = audit(goal, |it| f64::from(0.6 * it[0]).max(0.0)).proxy;
    assert!(linear.max_error < 0.06 && linear.claim.false_pass < 0.02);
    let narrow = audit(goal, |it| hill(it, [0.5, 0.5], 0.05)).proxy;
    assert!(narrow.max_error > 0.9 && narrow.mean_error < 0.05);
    assert!(narrow.claim.false_pass > 0.99 && narrow.veto.false_pass < 0.05);
}

#[test]
fn the_calibrated_veto_keeps_an_arrival_radius_clear_of_danger() {
    let veto = audit(goal, |it| hill(it, [0.4, 0.4], 0.15)).proxy.veto;
    let edge = 0.15 * (2.0 * 2f32.ln()).sqrt();
    let due = hill(&[edge + 0.08, 0.0], [0.0; 2], 0.15);
    assert!(
        (due..due + 0.03).contains(&veto.threshold),
        "{veto:?} against {due}"
    );
    assert!(veto.false_pass < 0.02 && veto.false_block < 0.03);
}

#[test]
fn the_third_audit_reveals_a_cliff_just_outside_the_support() {
    let smooth = audit(goal, nothing).slope;
    let due = (-0.5f64).exp() / 0.25;
    assert!((smooth.steepest - due).abs() < 0.05 && !smooth.is_cliff);
    assert!((smooth.error_bound - 0.1 * due).abs() < 0.005);

    let planted = audit(|it| goal(it) + f64::from(it[0] > 1.05), nothing);
    assert_eq!(planted.faults(), ["the value has a cliff within the leash"]);
    assert!((planted.slope.at[0] - 1.05).abs() < 0.01);
    assert!(
        audit(|it| goal(it) + f64::from(it[0] > 1.11), nothing)
            .faults()
            .is_empty()
    );
}

#[test]
fn every_preset_passes_the_audits_and_takes_its_veto_from_them() {
    for name in [
        "grid",
        "trap-corridor",
        "reach",
        "two-zone",
        "three-zone",
        "charge",
    ] {
        let Preset {
            frozen,
            settings,
            support,
            ..
        } = Preset::named(name).unwrap();
        let audits = Audits::run(&frozen.heads, &settings, &support, 0).unwrap();
        assert!(audits.faults().is_empty(), "{name}: {audits}");
        assert_eq!(settings.veto, audits.proxy.veto.threshold);
    }
}
