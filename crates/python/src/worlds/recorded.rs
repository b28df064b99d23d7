//! Lets any world be pickled: a life is fixed by its seed and its actions, so those are enough.

use iga_worlds::{Action, ActionSpace, Step, World, WorldError};
use serde::{Deserialize, Serialize};

/// A life so far.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Tape {
    seed: u64,
    /// Each action's numbers, or its index.
    actions: Vec<f32>,
}

pub(super) struct Recorded {
    world: Box<dyn World>,
    pub tape: Tape,
}

impl Recorded {
    pub fn new(world: Box<dyn World>) -> Self {
        Self {
            world,
            tape: Tape::default(),
        }
    }

    pub fn replay(&mut self, tape: &Tape) -> Result<(), WorldError> {
        self.reset(tape.seed)?;
        let actions: Vec<_> = match &self.spec().actions {
            ActionSpace::Discrete(_) => tape
                .actions
                .iter()
                .map(|&index| Action::Discrete(index as usize))
                .collect(),
            ActionSpace::Continuous { low, .. } => tape
                .actions
                .chunks(low.len())
                .map(Action::Continuous)
                .collect(),
        };
        actions
            .into_iter()
            .try_for_each(|action| self.step(action).map(drop))
    }
}

impl World for Recorded {
    iga_worlds::forward!(world: spec, prefetch, observe, sense, measure, legend, render);

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        self.tape.seed = seed;
        self.tape.actions.clear();
        self.world.reset(seed)
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        let step = self.world.step(action)?;
        match action {
            Action::Discrete(index) => self.tape.actions.push(index as f32),
            Action::Continuous(values) => self.tape.actions.extend(values),
        }
        Ok(step)
    }
}
