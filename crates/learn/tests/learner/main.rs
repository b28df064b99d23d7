//! The learner as its users see it.

mod faults;
mod learning;
mod repeatability;
mod worlds;

use iga_learn::{Life, Settings, Trainer};
use iga_worlds::World;

fn start<W: World + Clone>(world: &W, settings: &Settings, seed: u64, steps: u64) -> Trainer<W> {
    Trainer::new(
        vec![world.clone(); settings.worlds],
        settings.clone(),
        seed,
        steps,
    )
    .unwrap()
}

/// Trains to the end, and gives every life on the way.
fn finish<W: World>(trainer: &mut Trainer<W>) -> Vec<Life> {
    let mut lives = Vec::new();
    while !trainer.is_done() {
        lives.extend(trainer.iterate().unwrap().lives);
    }
    lives
}

fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.unwrap().install(work)
}

/// A run of a few milliseconds, with three unequal shards and two passes.
fn small() -> Settings {
    Settings {
        worlds: 37,
        rollout_steps: 15,
        minibatch: 270,
        epochs: 2,
        hidden: vec![32, 32],
        normalise_numbers: true,
        ..Settings::default()
    }
}
