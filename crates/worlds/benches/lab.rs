//! Steps a second on one core: random actions, with resets and observations.
//!
//! Run with `cargo bench -p iga-worlds --bench lab`.

use std::hint::black_box;
use std::time::Instant;

use iga_worlds::lab::ViewKind;
use iga_worlds::{Action, Observations, Options, World, make};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

const BURST: usize = 20_000;

/// The best of many short bursts, after the floor plans have been made.
fn rate(world: &mut dyn World, bursts: usize) -> f64 {
    let mut dice = SplitMix64::seed_from_u64(0);
    let mut shown = Observations::new(&world.spec().layout, 1);
    (0..30_000).for_each(|seed| world.reset(seed).unwrap());
    let burst = |_| {
        let began = Instant::now();
        for _ in 0..BURST {
            let action = Action::Discrete(dice.random_range(0..9));
            if world.step(action).unwrap().ending.is_some() {
                world.reset(dice.random()).unwrap();
            }
            world.observe(black_box(shown.row(0)));
        }
        BURST as f64 / began.elapsed().as_secs_f64()
    };
    (0..bursts).map(burst).fold(0.0, f64::max)
}

fn main() {
    println!("| World | View | Million steps a second |\n|---|---|---|");
    let levels = (0..5).map(|level| (level, ViewKind::Full, 100));
    for (level, view, bursts) in levels.chain([(1, ViewKind::Ego7, 30), (1, ViewKind::Rgb, 5)]) {
        let name = format!("lab-l{level}");
        let options = Options {
            view: Some(view),
            ..Options::default()
        };
        let rate = rate(&mut make(&name, &options).unwrap(), bursts);
        println!("| {name} | {view:?} | {:.2} |", rate / 1e6);
    }
}
