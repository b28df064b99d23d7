//! Arming a flinch, and living under it.

use iga::flinch::{Error, Flinching, Study};
use iga::worlds::{Action, ActionSpace, Options, World, make};
use rand::RngExt;

use crate::timing::{Bench, Fallible};

pub fn arm(bench: Bench, world: &str, study: &Study) -> Fallible<f64> {
    bench.time(
        || match study.arm(make(world, &Options::default())?, bench.seed) {
            // A small study may miss a gate, but only once all its work is done.
            Ok(_) | Err(Error::Unarmed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        },
    )
}

/// The time that the flinch adds to a step.
pub fn veto(bench: Bench, world: &str, study: &Study) -> Fallible<f64> {
    let world = || make(world, &Options::default());
    let guarded = Flinching::new(world()?, study.arm(world()?, bench.seed)?)?;
    Ok(step(bench, guarded)? - step(bench, world()?)?)
}

fn step(bench: Bench, mut world: impl World) -> Fallible<f64> {
    let ActionSpace::Discrete(names) = &world.spec().actions else {
        unreachable!("a flinch was armed in this world")
    };
    let (actions, mut dice) = (0..names.len(), bench.dice());
    world.reset(bench.seed)?;
    bench.time(|| {
        let action = Action::Discrete(dice.random_range(actions.clone()));
        match world.step(action)?.ending {
            Some(_) => world.reset(dice.random()),
            None => Ok(()),
        }
    })
}
