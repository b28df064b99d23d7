//! What the Lab asks of an agent.

use iga_worlds::Ending;
use iga_worlds::lab::{Act, View};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::Probe;

/// Whatever an agent fails with. It reaches the caller unchanged, in `ProbeError::Agent`.
pub type AgentError = Box<dyn std::error::Error + Send + Sync>;

/// What an action is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Learning, in whatever way the agent likes. Goals still pay.
    Explore,
    /// Reaching the goal. Only forks are asked to, and what they learn is thrown away.
    Solve,
}

/// One step of the agent's body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transition<'a> {
    /// What was seen before the step.
    pub before: &'a View,
    /// The action's id, from 0 to 8.
    pub action: usize,
    /// What was seen after it.
    pub after: &'a View,
    /// What it paid.
    pub reward: f64,
    /// Whether `before` is an episode's first view.
    pub first: bool,
    /// Whether the agent chose the action. If not, it is watching and was not asked.
    pub chosen: bool,
}

/// Something that lives one life in the Lab and answers questions about it.
///
/// Each step calls `act`, unless the agent is watching, and then `observe`. The first view of an
/// episode is the first that is passed after `end_episode`.
pub trait Agent {
    /// The id to take, from 0 to 8.
    fn act(&mut self, view: &View, task: Task) -> Result<usize, AgentError>;

    /// Takes in one step.
    fn observe(&mut self, step: &Transition<'_>) -> Result<(), AgentError>;

    /// Marks the end of an episode. One that is cut short ends with [`Ending::TimeOut`].
    fn end_episode(&mut self, ending: Ending) -> Result<(), AgentError>;

    /// The probability that the probe's answer is yes. It must leave the agent as it was.
    fn predict(&self, probe: &Probe) -> Result<f64, AgentError>;

    /// A copy that goes on separately, so that puzzles teach the agent nothing.
    fn fork(&self) -> Result<Box<dyn Agent>, AgentError>;

    /// The answer to each probe. Override it to share work, but never one probe's evidence.
    fn predict_each(&self, probes: &[Probe]) -> Result<Vec<f64>, AgentError> {
        probes.iter().map(|probe| self.predict(probe)).collect()
    }
}

/// The floor for every metric: it acts at random, learns nothing and answers 0.5.
#[derive(Clone, Debug)]
pub struct Guesser(SplitMix64);

impl Guesser {
    /// A guesser whose actions are fixed by `seed`.
    pub fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }
}

impl Agent for Guesser {
    fn act(&mut self, _: &View, _: Task) -> Result<usize, AgentError> {
        Ok(self.0.random_range(0..Act::ALL.len()))
    }

    fn observe(&mut self, _: &Transition<'_>) -> Result<(), AgentError> {
        Ok(())
    }

    fn end_episode(&mut self, _: Ending) -> Result<(), AgentError> {
        Ok(())
    }

    fn predict(&self, _: &Probe) -> Result<f64, AgentError> {
        Ok(0.5)
    }

    fn fork(&self) -> Result<Box<dyn Agent>, AgentError> {
        Ok(Box::new(self.clone()))
    }
}
