//! The learner's settings, each beside its default.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::require;
use crate::net::check_widths;

const MAX_WORLDS: usize = 1 << 16;
const MAX_ROLLOUT: usize = 1 << 24;
const MAX_EPOCHS: usize = 1000;

/// How to train. The defaults suit fast worlds, where steps are cheap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Worlds lived in side by side.
    pub worlds: usize,
    /// Steps in each world between updates.
    pub rollout_steps: usize,
    /// Steps behind each change to the network.
    pub minibatch: usize,
    /// Passes over each rollout.
    pub epochs: usize,
    /// Widths of the hidden layers, in multiples of 16.
    pub hidden: Vec<usize>,
    /// Features read from each tile of a picture, in multiples of 16.
    pub tile_features: usize,
    /// The first length of the noise on a continuous action, where bounds span -1 to 1.
    pub initial_noise: f64,
    /// Adam's step size.
    pub learning_rate: f64,
    /// Whether the step size falls in a line to zero over the run.
    pub anneal: bool,
    /// Longer gradients are shortened to this length.
    pub gradient_clip: f64,
    /// What a reward is worth one step earlier (γ).
    pub discount: f64,
    /// How far advantages trust rewards over values (λ).
    pub gae_lambda: f64,
    /// How far an action's probability ratio may profitably move from 1.
    pub clip: f64,
    /// An update stops at a minibatch that shows the policy to have moved this far, in nats.
    pub kl_limit: f64,
    /// Weight of the bonus for varied actions.
    pub entropy_weight: f64,
    /// Weight of the value's loss.
    pub value_weight: f64,
    /// Whether the value has half of each hidden layer to itself, so that its errors cannot move the policy.
    pub separate_value: bool,
    /// Whether numbers are centred and scaled by their running statistics.
    pub normalise_numbers: bool,
    /// Whether worlds step one after another on the calling thread. Results do not change.
    pub serial_worlds: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            worlds: 128,
            rollout_steps: 32,
            minibatch: 512,
            epochs: 1,
            hidden: vec![128, 128],
            tile_features: 16,
            initial_noise: 1.0,
            learning_rate: 3e-3,
            anneal: true,
            gradient_clip: 0.5,
            discount: 0.99,
            gae_lambda: 0.9,
            clip: 0.2,
            kl_limit: 1.0,
            entropy_weight: 0.01,
            value_weight: 0.5,
            separate_value: false,
            normalise_numbers: false,
            serial_worlds: false,
        }
    }
}

impl Settings {
    /// Settings for worlds whose steps are dear, such as Python's, and whose
    /// numbers come at any scale.
    pub fn for_slow_worlds() -> Self {
        Self {
            worlds: 8,
            rollout_steps: 128,
            minibatch: 128,
            epochs: 10,
            learning_rate: 1.5e-3,
            gae_lambda: 0.95,
            kl_limit: 0.02,
            entropy_weight: 0.005,
            value_weight: 0.1,
            normalise_numbers: true,
            serial_worlds: true,
            ..Self::default()
        }
    }

    /// Steps in one rollout, over all worlds.
    pub fn rollout(&self) -> usize {
        self.worlds.saturating_mul(self.rollout_steps)
    }

    /// Refuses settings that cannot train, naming the first and its range.
    pub fn check(&self) -> Result<(), Error> {
        let steps_that_fit = MAX_ROLLOUT / self.worlds.max(1);
        for (name, value, most) in [
            ("worlds", self.worlds, MAX_WORLDS),
            ("rollout_steps", self.rollout_steps, steps_that_fit),
            ("epochs", self.epochs, MAX_EPOCHS),
        ] {
            let holds = (1..=most).contains(&value);
            require(holds, name, value, format!("from 1 to {most}"))?;
        }
        let (worlds, steps, rollout) = (self.worlds, self.rollout_steps, self.rollout());
        require(
            (1..=rollout).contains(&self.minibatch),
            "minibatch",
            self.minibatch,
            format!("from 1 to {rollout} ({worlds} worlds × {steps} rollout_steps)"),
        )?;
        check_widths(&self.hidden, self.tile_features)?;
        for (name, value) in [
            ("initial_noise", self.initial_noise),
            ("learning_rate", self.learning_rate),
            ("gradient_clip", self.gradient_clip),
            ("clip", self.clip),
            ("kl_limit", self.kl_limit),
        ] {
            let holds = value > 0.0 && value.is_finite();
            require(holds, name, value, "finite and above 0")?;
        }
        for (name, value) in [("discount", self.discount), ("gae_lambda", self.gae_lambda)] {
            require((0.0..=1.0).contains(&value), name, value, "from 0 to 1")?;
        }
        for (name, value) in [
            ("entropy_weight", self.entropy_weight),
            ("value_weight", self.value_weight),
        ] {
            let holds = value >= 0.0 && value.is_finite();
            require(holds, name, value, "finite and at least 0")?;
        }
        Ok(())
    }
}
