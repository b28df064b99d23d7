//! The ladder.

use iga_imagination::{Preset, Register};

use super::*;

/// The plane, with x as the fast band and y as the slow one.
fn ladder(good: Opinion, bad: Opinion) -> Stage {
    let slow = Band {
        window: 60,
        weight: 3.0,
        ..band(1)
    };
    let settings = Settings {
        bands: vec![band(1), slow],
        ..flat()
    };
    Stage::new(plane(good, bad), settings, Puppet::at(&[0.5, 0.25]))
}

fn northeastward(point: &[f32]) -> f64 {
    10.0 * (eastward(point) + eastward(&point[1..]))
}

#[test]
fn a_band_measures_only_its_own_slice() {
    let (mut slow, origin) = (Register::new(&band(1), 1), perceived(&[0.0; 2]));
    slow.commit(hold(&[1.0, 1.0]), &origin).unwrap();
    assert_eq!(
        slow.advance(&origin, &perceived(&[0.9, 0.0])).0.amount(),
        0.0
    );
    assert_eq!(
        slow.advance(&origin, &perceived(&[0.0, 0.5])).0.amount(),
        0.5
    );
}

#[test]
fn the_built_in_slow_band_is_pure_and_the_fast_one_has_a_weak_copy() {
    let preset = Preset::named("charge").unwrap();
    let axes = Preset::linear(&preset.toy).axes;
    let lengths = |band| {
        let length = |axis: &Vec<f32>| {
            iga_imagination::distance(&axis[preset.settings.slice(band)], &[0.0; 8])
        };
        axes.iter()
            .map(|axis| (100.0 * length(axis)).round())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [lengths(0), lengths(1)],
        [[100.0, 100.0, 57.0], [0.0, 0.0, 100.0]]
    );
}

#[test]
fn each_band_has_its_own_window_and_weight() {
    let mut stage = ladder(northeastward, nothing);
    stage.push(&[0.01, 0.01]);
    assert!((stage.measure("progress_pay") - 0.04).abs() < 1e-5);
    (1..61).for_each(|_| _ = stage.push(&[0.0; 2]));
    // The fast band committed at steps 0, 24 and 48, and the slow one at 0 and 60.
    assert_eq!(
        (stage.measure("holds"), stage.measure("arrivals")),
        (5.0, 0.0)
    );
}

#[test]
fn empty_slots_show_the_present_and_a_commit_moves_only_its_own() {
    let channels = |good: Opinion| {
        let point = ladder(good, nothing).world.channels().unwrap();
        [point.point()[0] - 0.5, point.point()[1] - 0.25].map(|gap| (100.0 * gap).round())
    };
    assert_eq!(channels(nothing), [0.0, 0.0]);
    assert_eq!(channels(eastward), [10.0, 0.0]);
    assert_eq!(channels(|it| eastward(&it[1..])), [0.0, 10.0]);
    assert_eq!(channels(northeastward), [10.0, 10.0]);
}

#[test]
fn the_slow_band_chooses_first_and_the_targets_are_vetoed_together() {
    let corner: Opinion = |it| f64::from(it[0] > 0.55 && it[1] > 0.3);
    let stage = ladder(northeastward, corner);
    assert!(stage.held(1).is_some() && stage.held(0).is_none());
}

#[test]
fn the_slow_band_takes_a_worthless_target_only_as_a_frontier() {
    let mut frontiers = 0;
    ladder(eastward, nothing).wander(2000, 0.1, |stage, _| {
        if let Some(hold) = stage.held(1) {
            assert_eq!(hold.source, Source::Frontier);
            frontiers += 1;
        }
    });
    assert!(frontiers > 0);
}
