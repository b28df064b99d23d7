//! The contract between a world and whatever acts in it.

use serde::{Deserialize, Serialize};

use crate::{Action, Field, Frame, Observation, Spec};

/// Why a world could not go on. Users' worlds keep their own error types.
pub type WorldError = Box<dyn std::error::Error + Send + Sync>;

/// How a life ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The clock ran out; the agent could have gone on.
    TimeOut,
    /// The agent died.
    Death,
    /// The task was done.
    Success,
    /// The life is over, and the world does not say whether that is good.
    Terminated,
}

/// What one step gave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// The world's own reward.
    pub reward: f64,
    /// Set on a life's last step.
    pub ending: Option<Ending>,
}

/// A place where an agent lives.
///
/// A life is fixed by its seed and its actions. Training relies on that: it
/// resumes by replaying each open life.
pub trait World: Send {
    /// The world's shapes and names.
    fn spec(&self) -> &Spec;

    /// Starts a new life.
    fn reset(&mut self, seed: u64) -> Result<(), WorldError>;

    /// Takes one action. After an ending, the caller resets.
    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError>;

    /// Hints that a step is coming, so that a large world can start fetching its memory.
    fn prefetch(&self) {}

    /// Writes all of what the agent sees now.
    fn observe(&self, observation: Observation<'_>);

    /// Writes a reading for each of [`Spec::senses`].
    ///
    /// Returns false where a reset gives no readings until the first step.
    fn sense(&self, readings: &mut [f64]) -> bool;

    /// Writes this life's value so far for each of [`Spec::measures`].
    fn measure(&self, _measures: &mut [f64]) {}

    /// What the symbols of an observation mean, the plainest fields first.
    fn legend(&self) -> Vec<Field> {
        Field::unnamed(&self.spec().layout)
    }

    /// A picture for people, if the world can draw itself.
    fn render(&self) -> Option<Frame> {
        None
    }

    /// An independent copy that goes on identically, if the world can be copied.
    fn fork(&self) -> Option<Box<dyn World>> {
        None
    }

    /// Appends the whole state except the clock that times a life out.
    ///
    /// Equal keys promise equal futures under equal actions. Returns false if
    /// the world cannot promise that.
    fn state_key(&self, _key: &mut Vec<u8>) -> bool {
        false
    }
}

impl<W: World + ?Sized> World for Box<W> {
    fn spec(&self) -> &Spec {
        (**self).spec()
    }
    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        (**self).reset(seed)
    }
    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        (**self).step(action)
    }
    fn prefetch(&self) {
        (**self).prefetch();
    }
    fn observe(&self, observation: Observation<'_>) {
        (**self).observe(observation);
    }
    fn sense(&self, readings: &mut [f64]) -> bool {
        (**self).sense(readings)
    }
    fn measure(&self, measures: &mut [f64]) {
        (**self).measure(measures);
    }
    fn legend(&self) -> Vec<Field> {
        (**self).legend()
    }
    fn render(&self) -> Option<Frame> {
        (**self).render()
    }
    fn fork(&self) -> Option<Box<dyn World>> {
        (**self).fork()
    }
    fn state_key(&self, key: &mut Vec<u8>) -> bool {
        (**self).state_key(key)
    }
}
