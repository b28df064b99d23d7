//! Our statistics beside the `crafter` package's. Each must be within four standard errors.
//!
//! Step-by-step comparisons with the package are among the Python tests.

use super::dice::Dice;
use super::map::{Figure, Material, Place, SIDE};
use super::rules::{Deed, FULL, Item};
use super::{ACHIEVEMENTS, Crafter};
use crate::{Action, World};

/// A mean and a standard deviation.
type Spread = (f64, f64);

#[track_caller]
fn assert_alike(
    what: &str,
    ours: impl Iterator<Item = f64>,
    (mean, deviation): Spread,
    samples: f64,
) {
    let ours: Vec<f64> = ours.collect();
    let count = ours.len() as f64;
    let our_mean = ours.iter().sum::<f64>() / count;
    let our_variance = ours
        .iter()
        .map(|value| (value - our_mean).powi(2))
        .sum::<f64>()
        / count;
    // The larger variance stands for both, as a rare event may be missing from one side.
    let error = (our_variance.max(deviation.powi(2)) * (1.0 / count + 1.0 / samples)).sqrt();
    println!("{what}: {our_mean:.4} against {mean:.4} ± {error:.4}");
    assert!((our_mean - mean).abs() <= 4.0 * error, "{what} differs");
}

fn worlds(count: u64) -> impl Iterator<Item = Crafter> {
    (0..count).map(|seed| {
        let mut world = Crafter::new();
        world.reset(seed).unwrap();
        world
    })
}

fn head_count(world: &Crafter, figure: Figure) -> f64 {
    world
        .life
        .creatures
        .iter()
        .filter(|creature| creature.body.figure == figure)
        .count() as f64
}

#[test]
#[expect(clippy::approx_constant, reason = "a map has 3.14 diamonds")]
fn terrain_shares_match_the_package() {
    // Cells in each of 600 maps from crafter 1.8.3.
    let expected = [
        (Material::Water, (876.00, 261.42)),
        (Material::Grass, (1781.01, 259.82)),
        (Material::Stone, (570.91, 152.95)),
        (Material::Path, (340.20, 115.13)),
        (Material::Sand, (232.82, 55.77)),
        (Material::Tree, (192.68, 35.90)),
        (Material::Lava, (30.79, 18.09)),
        (Material::Coal, (50.51, 16.23)),
        (Material::Iron, (17.93, 7.91)),
        (Material::Diamond, (3.14, 2.05)),
    ];
    let worlds: Vec<_> = worlds(2000).collect();
    for (material, spread) in expected {
        let cells = |world: &Crafter| {
            let places = (0..SIDE * SIDE).map(|at| Place::new(at % SIDE, at / SIDE));
            places
                .filter(|&place| world.life.map.at(place).material() == material)
                .count() as f64
        };
        assert_alike(
            &format!("{material:?}"),
            worlds.iter().map(cells),
            spread,
            600.0,
        );
    }
}

#[test]
fn creature_counts_match_the_package_through_a_day() {
    // From crafter 1.8.3: the step, how many maps, and their zombies, skeletons and cows.
    // The player stands still, and is healed before each step.
    let expected: [(u32, f64, [Spread; 3]); 4] = [
        (0, 600.0, [(14.64, 4.25), (9.58, 4.27), (25.99, 6.37)]),
        (100, 300.0, [(0.35, 0.69), (12.34, 3.92), (24.81, 5.43)]),
        (200, 300.0, [(27.55, 6.85), (13.45, 3.83), (21.44, 4.58)]),
        (300, 300.0, [(18.20, 4.39), (13.98, 3.87), (19.74, 4.02)]),
    ];
    let mut worlds: Vec<_> = worlds(2000).collect();
    for (step, samples, spreads) in expected {
        for Crafter { life, .. } in &mut worlds {
            while life.record.steps < step {
                life.player[Item::Health] = FULL;
                life.step(Deed::Wait);
            }
        }
        for (figure, spread) in [Figure::Zombie, Figure::Skeleton, Figure::Cow]
            .into_iter()
            .zip(spreads)
        {
            let counts = worlds.iter().map(|world| head_count(world, figure));
            assert_alike(
                &format!("{figure:?} at step {step}"),
                counts,
                spread,
                samples,
            );
        }
    }
}

#[test]
fn random_play_matches_the_published_scores() {
    // Summarised from scores/crafter_noreward-random.json in github.com/danijar/crafter
    // (Danijar Hafner, MIT licence): uniform random actions, five seeds of 1M steps.
    const LIVES: f64 = 29_784.0;
    const LENGTH: Spread = (167.86, 44.78);
    const PERCENT: [f64; ACHIEVEMENTS.len()] = [
        0.0, 0.0, 9.32, 0.0, 50.185, 0.013, 24.376, 0.017, 0.138, 0.376, 0.007, 0.0, 0.0, 0.0, 0.0,
        0.322, 0.319, 0.0, 44.615, 0.01, 4.361, 93.601,
    ];
    let mut dice = Dice::new(0);
    let live = |mut world: Crafter| {
        while world
            .step(Action::Discrete(dice.below(17)))
            .unwrap()
            .ending
            .is_none()
        {}
        world.life.record
    };
    let records: Vec<_> = worlds(30_000).map(live).collect();
    assert_alike(
        "length",
        records.iter().map(|record| record.steps.into()),
        LENGTH,
        LIVES,
    );
    for (bit, (name, percent)) in ACHIEVEMENTS.into_iter().zip(PERCENT).enumerate() {
        let rate = percent / 100.0;
        let earned = records
            .iter()
            .map(|record| f64::from(record.achieved >> bit & 1));
        assert_alike(name, earned, (rate, (rate * (1.0 - rate)).sqrt()), LIVES);
    }
}
