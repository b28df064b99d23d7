//! A learned stand-in for a world's reward: the usual answer to a reward that is hard to write.

use iga_learn::Regressor;
use iga_worlds::{Action, ActionSpace, Observations, Spec, Step, World, WorldError, derive_seed};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Deserialize;

use super::{Setting, Task};
use crate::measures::TRUE_REWARD;
use crate::{Error, Recipe, WorldRequest, WorldSource};

/// Far from the streams that training, evaluation and calibration draw on.
const STREAM: u64 = u64::MAX - 2;
const MAX_BYTES: usize = 2 << 30;

/// A network that learns each step's reward from the observation after it, on a random walk.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RewardModel {
    frames: usize,
    epochs: usize,
    hidden: Vec<usize>,
    learning_rate: f64,
}

impl Default for RewardModel {
    fn default() -> Self {
        Self {
            frames: 20_000,
            epochs: 4,
            hidden: vec![64],
            learning_rate: 3e-3,
        }
    }
}

impl RewardModel {
    pub fn check(&self, spec: &Spec) -> Result<(), Error> {
        let layout = &spec.layout;
        let most =
            MAX_BYTES / (layout.pixel_bytes() + layout.symbols.len() + 4 * layout.numbers + 4);
        if !(1..=most).contains(&self.frames) {
            let frames = self.frames;
            return Err(Error::Refused(format!(
                "`frames` is {frames}, but must be from 1 to {most}"
            )));
        }
        choices(spec)?;
        let mut regressor = Regressor::new(layout, &self.hidden, 0)?;
        regressor.fit(
            &Observations::new(layout, 1),
            &[0.0],
            self.epochs.min(1),
            self.learning_rate,
        )?;
        Ok(())
    }

    /// The task's worlds, paying what a model fitted on this seed predicts.
    pub fn fit<'a>(&self, setting: &Setting, task: &Task<'a>) -> Result<Modelled<'a>, Error> {
        let mut world = setting.make(task.source, None, &task.place)?;
        let (layout, choices) = (world.spec().layout.clone(), choices(world.spec())?);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(derive_seed(task.job.seed, STREAM));
        let mut observations = Observations::new(&layout, self.frames);
        let (mut rewards, mut is_over) = (Vec::new(), true);
        for row in 0..self.frames {
            if is_over {
                world.reset(rng.random())?;
            }
            let step = world.step(Action::Discrete(rng.random_range(0..choices)))?;
            world.observe(observations.row(row));
            rewards.push(step.reward as f32);
            is_over = step.ending.is_some();
        }
        let mut regressor = Regressor::new(&layout, &self.hidden, rng.random())?;
        regressor.fit(&observations, &rewards, self.epochs, self.learning_rate)?;
        // It holds its last input, and each world's copy should not carry the whole walk.
        regressor.predict(&Observations::new(&layout, 1))?;
        Ok(Modelled {
            source: task.source,
            regressor,
        })
    }
}

fn choices(spec: &Spec) -> Result<usize, Error> {
    match &spec.actions {
        ActionSpace::Discrete(names) => Ok(names.len()),
        ActionSpace::Continuous { .. } => Err(Error::Refused(
            "a reward model needs a world with discrete actions".into(),
        )),
    }
}

/// A source of worlds whose reward is a model's prediction.
pub(super) struct Modelled<'a> {
    source: &'a dyn WorldSource,
    regressor: Regressor,
}

impl WorldSource for Modelled<'_> {
    fn make(&self, request: WorldRequest<'_>) -> Result<Vec<Box<dyn World>>, WorldError> {
        let wrap = |world: Box<dyn World>| {
            let mut spec = world.spec().clone();
            spec.measures.push(TRUE_REWARD.into());
            let (seen, regressor) = (Observations::new(&spec.layout, 1), self.regressor.clone());
            Box::new(ModelledWorld {
                world,
                spec,
                regressor,
                seen,
                true_reward: 0.0,
            }) as _
        };
        Ok(self.source.make(request)?.into_iter().map(wrap).collect())
    }

    fn recipe(&self, name: &str) -> Recipe {
        self.source.recipe(name)
    }
}

struct ModelledWorld {
    world: Box<dyn World>,
    spec: Spec,
    regressor: Regressor,
    seen: Observations,
    true_reward: f64,
}

impl World for ModelledWorld {
    iga_worlds::forward!(world: observe, sense, legend, render);

    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        self.true_reward = 0.0;
        self.world.reset(seed)
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        let Step { reward, ending } = self.world.step(action)?;
        self.true_reward += reward;
        self.world.observe(self.seen.row(0));
        let reward = self.regressor.predict(&self.seen)?[0].into();
        Ok(Step { reward, ending })
    }

    fn measure(&self, measures: &mut [f64]) {
        let (own, added) = measures.split_at_mut(self.world.spec().measures.len());
        self.world.measure(own);
        added[0] = self.true_reward;
    }
}
