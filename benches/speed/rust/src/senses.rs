//! Fitting instruments and latents, and reading them.

use iga::senses::bands::Plan;
use iga::senses::{Audit, Frames, Gate, Heads, Method, RandomWalk, Walk};
use iga::worlds::Crafter;
use iga::worlds::crafter::ITEMS;
use iga::worlds::toys::{Toy, ToyWorld};

use crate::timing::{Bench, Fallible};

fn dealt(bench: Bench, frames: usize) -> Fallible<Walk<'static>> {
    let mut world = Crafter::with_pixels().starting_anytime().dealing();
    Ok(RandomWalk::new(frames, bench.seed).record(&mut world)?)
}

fn counters(walk: &Walk<'_>) -> Fallible<Audit> {
    let counters = walk.select(&walk.names()[..ITEMS.len()])?;
    let (fitting, held_out) = counters.split(0.25)?;
    Ok(Heads::fit(&fitting, Method::Calibrated).audit(&held_out, Gate::default())?)
}

pub fn fit(bench: Bench, frames: usize) -> Fallible<f64> {
    let walk = dealt(bench, frames)?;
    bench.time(|| counters(&walk))
}

pub fn read(bench: Bench, frames: usize) -> Fallible<f64> {
    let walk = dealt(bench, frames)?;
    let instruments = counters(&walk)?.freeze()?;
    let Frames::Bytes(pixels) = walk.frames() else {
        unreachable!("pictures are bytes")
    };
    let mut readings = [0.0; ITEMS.len()];
    bench.time(|| {
        for frame in pixels.chunks(pixels.len() / walk.frame_count()) {
            instruments.read(frame, std::hint::black_box(&mut readings))?;
        }
        Ok(())
    })
}

pub fn bands(bench: Bench, frames: usize) -> Fallible<f64> {
    let mut world = ToyWorld::new(Toy::charge_sensors()).starting_anywhere();
    let walk = RandomWalk::new(frames, bench.seed).record(&mut world)?;
    bench.time(|| Ok(Plan::default().fit(&walk)?))
}
