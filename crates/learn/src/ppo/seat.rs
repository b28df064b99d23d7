//! One world's succession of lives.

use iga_worlds::{Ending, Step, World, derive_seed};
use serde::{Deserialize, Serialize};

use crate::actions::action;
use crate::{Error, Policy};

/// A finished life.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Life {
    /// The seed that the world was reset with.
    pub seed: u64,
    /// How long it lasted.
    pub steps: u64,
    /// The sum of its rewards, unscaled and undiscounted.
    pub reward: f64,
    /// How it ended.
    pub ending: Ending,
    /// The world's measures at its end.
    pub measures: Vec<f64>,
}

/// What the learner knows of one world: enough to put it back where it was.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Seat {
    /// The stream that its lives' seeds come from.
    stream: u64,
    lives: u64,
    pub steps: u64,
    reward: f64,
    /// The discounted sum of this life's rewards, whose deviation scales them.
    pub running_return: f64,
    /// Every choice made in this life.
    #[serde(skip)]
    pub choices: Vec<f32>,
}

impl Seat {
    pub fn new(stream: u64) -> Self {
        Self {
            stream,
            ..Self::default()
        }
    }

    fn seed(&self) -> u64 {
        derive_seed(self.stream, self.lives)
    }

    /// Acts on `choice`. `room` is as long as the choice.
    pub fn step(
        &mut self,
        world: &mut dyn World,
        policy: &Policy,
        choice: &[f32],
        room: &mut [f32],
    ) -> Result<Step, Error> {
        if !choice.iter().all(|value| value.is_finite()) {
            return Err(Error::Diverged);
        }
        let step = (world.step(action(policy.actions(), choice, room))).map_err(Error::World)?;
        if !(step.reward as f32).is_finite() {
            return Err(Error::Reward {
                seed: self.seed(),
                step: self.steps + 1,
                value: step.reward,
            });
        }
        self.choices.extend(choice);
        self.steps += 1;
        self.reward += step.reward;
        Ok(step)
    }

    /// Closes the life that just ended, and starts the next.
    pub fn finish(&mut self, world: &mut dyn World, ending: Ending) -> Result<Life, Error> {
        let mut measures = vec![0.0; world.spec().measures.len()];
        world.measure(&mut measures);
        let life = Life {
            seed: self.seed(),
            steps: self.steps,
            reward: self.reward,
            ending,
            measures,
        };
        self.next_life(world)?;
        Ok(life)
    }

    fn next_life(&mut self, world: &mut dyn World) -> Result<(), Error> {
        *self = Self {
            lives: self.lives.wrapping_add(1),
            ..Self::new(self.stream)
        };
        world.reset(self.seed()).map_err(Error::World)
    }

    /// Brings `world` to where this life stands. If it ends on the way, the next life starts.
    pub fn replay(&mut self, world: &mut dyn World, policy: &Policy) -> Result<(), Error> {
        world.reset(self.seed()).map_err(Error::World)?;
        let mut room = vec![0.0; policy.sizes.choice];
        for choice in self.choices.chunks_exact(room.len()) {
            let step = world.step(action(policy.actions(), choice, &mut room));
            if step.map_err(Error::World)?.ending.is_some() {
                return self.next_life(world);
            }
        }
        Ok(())
    }
}
