//! Records a seeded random walk through any world.

use iga_worlds::{Action, ActionSpace, World, derive_seed};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::error::require;
use crate::view::View;
use crate::walk::frame_size;
use crate::{Error, Frames, Walk};

/// The most memory that one walk may take.
const MOST_BYTES: usize = 8 << 30;

/// A plan for a walk under random actions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RandomWalk {
    frames: usize,
    seed: u64,
    repeat: f64,
}

impl RandomWalk {
    /// A walk of `frames` frames under uniform actions. The seed fixes its lives and actions.
    pub fn new(frames: usize, seed: u64) -> Self {
        Self {
            frames,
            seed,
            repeat: 0.0,
        }
    }

    /// Repeats the last action with this chance, which carries a walk further.
    pub fn sticky(self, repeat: f64) -> Self {
        Self { repeat, ..self }
    }

    /// Walks, keeping the picture (or else the symbols then the numbers) and the world's senses.
    ///
    /// Each life's first and last frames are included. Actions without bounds are drawn within 1 of zero.
    ///
    /// # Errors
    ///
    /// If the world fails, the chance is not from 0 to 1, or the walk is empty or over 8 GiB.
    pub fn record(self, world: &mut (impl World + ?Sized)) -> Result<Walk<'static>, Error> {
        let Self {
            frames: count,
            seed,
            repeat,
        } = self;
        let spec = world.spec().clone();
        let mut view = View::new(&spec.layout);
        let size = frame_size(view.shape())?;
        let has_picture = spec.layout.image.is_some();
        let frame_bytes = size * if has_picture { 1 } else { 4 } + 8 * (spec.senses.len() + 2);
        let most = MOST_BYTES / frame_bytes;
        require!(
            (1..=most).contains(&count),
            "a walk in this world holds from 1 to {most} frames, not {count}"
        );
        require!(
            (0.0..=1.0).contains(&repeat),
            "the chance of repeating must lie from 0 to 1, not {repeat}"
        );

        let mut bytes = Vec::with_capacity(if has_picture { count * size } else { 0 });
        let mut floats = Vec::new();
        let mut lives = Vec::with_capacity(count);
        let mut truths = vec![Vec::new(); spec.senses.len()];
        let mut readings = vec![0.0; spec.senses.len()];
        let mut actor = Actor::new(&spec.actions, derive_seed(seed, 0));
        let (mut life, mut over) = (0, true);
        while lives.len() < count {
            let newborn = over;
            if newborn {
                life += 1;
                world.reset(derive_seed(seed, life))?;
                actor.choose();
                over = false;
            } else {
                over = world.step(actor.action())?.ending.is_some();
                if !actor.rng.random_bool(repeat) {
                    actor.choose();
                }
            }
            if !world.sense(&mut readings) {
                require!(
                    newborn,
                    "the world gave no readings after a step, so there is no telemetry"
                );
                continue;
            }
            view.look(world);
            match view.frame() {
                Frames::Bytes(frame) => bytes.extend_from_slice(&frame),
                Frames::Floats(frame) => floats.extend_from_slice(&frame),
            }
            lives.push(life);
            truths
                .iter_mut()
                .zip(&readings)
                .for_each(|(truth, &reading)| truth.push(reading));
        }
        let frames = if has_picture {
            Frames::Bytes(bytes.into())
        } else {
            Frames::Floats(floats.into())
        };
        Walk::new(
            frames,
            view.shape(),
            &lives,
            spec.senses.iter().cloned().zip(truths).collect(),
        )
    }
}

/// Holds one random action until told to choose another.
struct Actor<'a> {
    space: &'a ActionSpace,
    rng: Xoshiro256PlusPlus,
    index: usize,
    values: Vec<f32>,
}

impl<'a> Actor<'a> {
    fn new(space: &'a ActionSpace, seed: u64) -> Self {
        Self {
            space,
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            index: 0,
            values: Vec::new(),
        }
    }

    fn choose(&mut self) {
        match self.space {
            ActionSpace::Discrete(names) => {
                self.index = self.rng.random_range(0..names.len().max(1))
            }
            ActionSpace::Continuous { low, high } => {
                let draw = |(&low, &high): (&f32, &f32)| {
                    let share: f32 = self.rng.random();
                    let within = low + (high - low) * share;
                    if within.is_finite() {
                        within
                    } else {
                        (2.0 * share - 1.0).max(low).min(high)
                    }
                };
                self.values = low.iter().zip(high).map(draw).collect();
            }
        }
    }

    fn action(&self) -> Action<'_> {
        match self.space {
            ActionSpace::Discrete(_) => Action::Discrete(self.index),
            ActionSpace::Continuous { .. } => Action::Continuous(&self.values),
        }
    }
}
