//! What scoring refuses, and why.

use iga_worlds::lab::LabError;

use crate::{AgentError, Family};

/// Why an agent could not be scored.
#[derive(Debug, thiserror::Error)]
pub enum ProbeError {
    /// The agent failed.
    #[error(transparent)]
    Agent(#[from] AgentError),
    /// The Lab could not be set up.
    #[error(transparent)]
    Lab(#[from] LabError),
    /// The agent chose an action that does not exist.
    #[error("the agent chose action {0}; choose an id from 0 to 8")]
    Action(usize),
    /// An answer is not a probability.
    #[error("the answer to probe {probe} is {answer}; give a probability from 0 to 1")]
    Answer {
        /// The probe's place in the battery.
        probe: usize,
        /// The answer given.
        answer: f64,
    },
    /// There are more or fewer answers than probes.
    #[error("there are {given} answers to {probes} probes; give one for each, in order")]
    Count {
        /// How many answers were given.
        given: usize,
        /// How many probes there are.
        probes: usize,
    },
    /// A family of probes cannot be made for a life.
    #[error("this life has no `{family}` probes: {reason}; leave that family out")]
    Family {
        /// The family.
        family: Family,
        /// What it lacks.
        reason: String,
    },
    /// What was asked for cannot be done in this life.
    #[error("{0}")]
    Unsuited(String),
}
