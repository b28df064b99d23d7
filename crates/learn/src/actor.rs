//! Plays a policy.

use std::sync::Arc;

use iga_worlds::{Action, Observations};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::actions::{Choices, action};
use crate::net::{Activations, Inputs};
use crate::{Error, Policy};

/// A policy with its own random stream and room to work.
#[derive(Clone, Debug)]
pub struct Actor {
    policy: Arc<Policy>,
    rng: Xoshiro256PlusPlus,
    inputs: Inputs,
    activations: Activations,
    choices: Choices,
    bounded: Vec<f32>,
}

impl Actor {
    /// An actor for a `Policy`, a shared `Arc<Policy>` or a copy of a `&Policy`.
    pub fn new(policy: impl Into<Arc<Policy>>, seed: u64) -> Self {
        Self {
            policy: policy.into(),
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            inputs: Inputs::default(),
            activations: Activations::default(),
            choices: Choices::default(),
            bounded: Vec::new(),
        }
    }

    /// The policy that it plays.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// An action for each observation: the likeliest if `greedy`, otherwise a sample.
    ///
    /// Fails if an observation is not finite or does not fit the policy's layout.
    pub fn act(
        &mut self,
        observations: &Observations,
        greedy: bool,
    ) -> Result<Vec<Action<'_>>, Error> {
        let Policy { network, sizes, .. } = &*self.policy;
        self.inputs.clear();
        self.policy.encode(observations, &mut self.inputs)?;
        if observations.rows() == 0 {
            return Ok(Vec::new());
        }
        let outputs = network.forward(&self.inputs, 0..observations.rows(), &mut self.activations);
        self.choices.clear();
        if greedy {
            self.choices.likeliest(*sizes, outputs);
        } else {
            self.choices
                .sample(*sizes, outputs, network.free(), &mut self.rng);
        }
        if !outputs
            .iter()
            .chain(&self.choices.points)
            .all(|value| value.is_finite())
        {
            return Err(Error::Diverged);
        }
        self.bounded.resize(self.choices.points.len(), 0.0);
        let choices = self.choices.points.chunks_exact(sizes.choice);
        Ok((choices.zip(self.bounded.chunks_exact_mut(sizes.choice)))
            .map(|(choice, room)| action(self.policy.actions(), choice, room))
            .collect())
    }
}
