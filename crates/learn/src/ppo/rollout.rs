//! Gathers experience in a few worlds, with no word to any other thread.

use iga_worlds::{Ending, Observations, World};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::advantages::{After, Transition};
use super::seat::{Life, Seat};
use crate::actions::Choices;
use crate::moments::Moments;
use crate::net::{Activations, Inputs};
use crate::{Error, Policy, Settings};

/// Worlds that act together: enough for efficient matrix products, and few
/// enough that threads share uneven work evenly.
pub(super) const SHARD_WORLDS: usize = 16;

/// One shard's rollout. Its samples are stored step by step.
pub(super) struct Shard {
    pub inputs: Inputs,
    pub choices: Choices,
    pub transitions: Vec<Transition>,
    /// The numbers as they were observed, if there is a normaliser to learn from them.
    pub numbers: Vec<f32>,
    /// The lives that ended, each with the step at which it did.
    pub lives: Vec<(usize, Life)>,
    /// The moments of each step's running return.
    pub returns: Moments,
    observations: Observations,
    last_observation: Observations,
    /// The states at which lives were cut, and the transitions that led to them.
    cut_inputs: Inputs,
    cuts: Vec<usize>,
    activations: Activations,
}

impl Shard {
    pub fn new(policy: &Policy, worlds: usize) -> Self {
        Self {
            inputs: Inputs::default(),
            choices: Choices::default(),
            transitions: Vec::new(),
            numbers: Vec::new(),
            lives: Vec::new(),
            returns: Moments::default(),
            observations: Observations::new(policy.layout(), worlds),
            last_observation: Observations::new(policy.layout(), 1),
            cut_inputs: Inputs::default(),
            cuts: Vec::new(),
            activations: Activations::default(),
        }
    }

    pub fn worlds(&self) -> usize {
        self.observations.rows()
    }

    /// Plays `policy` for one rollout.
    pub fn roll(
        &mut self,
        worlds: &mut [&mut dyn World],
        seats: &mut [Seat],
        policy: &Policy,
        settings: &Settings,
        seed: u64,
    ) -> Result<(), Error> {
        self.clear();
        let Policy { network, sizes, .. } = policy;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut room = vec![0.0; sizes.choice];
        let mut returns = Vec::with_capacity(worlds.len() * settings.rollout_steps);
        for time in 0..settings.rollout_steps {
            let start = self.transitions.len();
            self.observe(worlds, policy)?;
            let outputs = network.forward(
                &self.inputs,
                start..self.inputs.rows(),
                &mut self.activations,
            );
            self.choices
                .sample(*sizes, outputs, network.free(), &mut rng);

            for (row, (world, seat)) in worlds.iter_mut().zip(&mut *seats).enumerate() {
                let choice = &self.choices.points[(start + row) * sizes.choice..][..sizes.choice];
                let step = seat.step(*world, policy, choice, &mut room)?;
                seat.running_return = settings.discount * seat.running_return + step.reward;
                returns.push(seat.running_return);
                self.transitions.push(Transition {
                    value: outputs[(row + 1) * sizes.outputs - 1],
                    reward: step.reward as f32,
                    after: step.ending.map_or(After::NextStep, |_| After::End),
                });
                let last = time + 1 == settings.rollout_steps;
                if step.ending.map_or(last, |ending| ending == Ending::TimeOut) {
                    world.observe(self.last_observation.row(0));
                    policy.encode(&self.last_observation, &mut self.cut_inputs)?;
                    self.cuts.push(start + row);
                }
                if let Some(ending) = step.ending {
                    self.lives.push((time, seat.finish(*world, ending)?));
                }
            }
        }
        self.returns = Moments::of(returns.iter().copied());

        let outputs = network.forward(&self.cut_inputs, 0..self.cuts.len(), &mut self.activations);
        for (&at, outputs) in self.cuts.iter().zip(outputs.chunks_exact(sizes.outputs)) {
            self.transitions[at].after = After::Cut(outputs[sizes.outputs - 1]);
        }
        Ok(())
    }

    fn clear(&mut self) {
        self.inputs.clear();
        self.choices.clear();
        self.transitions.clear();
        self.numbers.clear();
        self.lives.clear();
        self.cut_inputs.clear();
        self.cuts.clear();
    }

    fn observe(&mut self, worlds: &[&mut dyn World], policy: &Policy) -> Result<(), Error> {
        for (row, world) in worlds.iter().enumerate() {
            world.observe(self.observations.row(row));
        }
        if policy.normaliser.is_some() {
            self.numbers.extend(&self.observations.numbers);
        }
        policy.encode(&self.observations, &mut self.inputs)
    }
}
