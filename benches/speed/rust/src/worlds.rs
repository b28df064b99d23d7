//! A batch of worlds under random actions.

use std::num::NonZeroUsize;

use iga::worlds::{
    ActionSpace, Actions, Autoreset, Batch, Observations, Options, Outcomes, Start, Views,
    make_many,
};
use rand::RngExt;
use serde::Deserialize;

use crate::timing::{Bench, Fallible};

/// Actions come round again after this many steps, which divides no world's day or time limit.
const DRAWN: usize = 251;
/// A call takes at least this many worlds' steps, so that reading the clock costs little.
const LEAST_STEPS: usize = 64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    name: String,
    count: usize,
    threads: Option<NonZeroUsize>,
    warm_up: usize,
    options: Options,
}

/// Room for observations, senses and measures.
struct Room(Observations, Vec<f64>, Vec<f64>);

impl Room {
    fn views(&mut self) -> Views<'_> {
        let Self(seen, senses, measures) = self;
        Views {
            symbols: &mut seen.symbols,
            numbers: &mut seen.numbers,
            pixels: &mut seen.pixels,
            senses,
            measures,
        }
    }
}

/// One step of every world.
pub fn step(bench: Bench, request: &Request) -> Fallible<f64> {
    let count = request.count;
    let worlds = make_many(&request.name, &request.options, count)?;
    let mut batch = Batch::new(worlds, Autoreset::NextStep)?;
    if let Some(threads) = request.threads {
        batch = batch.threads(threads);
    }
    let (spec, mut dice) = (batch.spec(), bench.dice());
    let (indices, values): (Vec<usize>, Vec<f32>);
    let drawn: Vec<Actions<'_>> = match &spec.actions {
        ActionSpace::Discrete(names) => {
            indices = (0..DRAWN * count)
                .map(|_| dice.random_range(0..names.len()))
                .collect();
            indices.chunks(count).map(Actions::Discrete).collect()
        }
        ActionSpace::Continuous { low, high } => {
            let bounds = low.iter().zip(high).cycle().take(DRAWN * count * low.len());
            values = bounds
                .map(|(&low, &high)| dice.random_range(low..=high))
                .collect();
            values
                .chunks(count * low.len())
                .map(Actions::Continuous)
                .collect()
        }
    };
    let mut room = Room(
        Observations::new(&spec.layout, count),
        vec![0.0; count * spec.senses.len()],
        vec![0.0; count * spec.measures.len()],
    );
    let starts: Vec<_> = (bench.seed..).take(count).map(Start::Seed).collect();
    batch.reset(&starts, room.views())?;

    let (mut rewards, mut endings) = (vec![0.0; count], vec![None; count]);
    let mut drawn = drawn.into_iter().cycle();
    let mut advance = |steps: usize| {
        drawn.by_ref().take(steps).try_for_each(|actions| {
            let outcomes = Outcomes {
                rewards: &mut rewards,
                endings: &mut endings,
                views: room.views(),
                finals: None,
            };
            batch.step(actions, outcomes)
        })
    };
    advance(request.warm_up)?;
    let steps = LEAST_STEPS.div_ceil(count);
    Ok(bench.time(|| advance(steps))? / steps as f64)
}
