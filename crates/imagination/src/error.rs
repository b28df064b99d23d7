//! What can go wrong.

use iga_worlds::WorldError;

/// Why the agent could not go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A world, latent, evaluator, model or lookout failed, and this is its own error.
    #[error(transparent)]
    Supplied(WorldError),
    /// The learner could not go on.
    #[error(transparent)]
    Learner(iga_learn::Error),
    /// A setting is out of range.
    #[error("the setting `{name}` is {value}, but must be {allowed}")]
    Setting {
        /// The setting's name.
        name: String,
        /// What it was.
        value: String,
        /// What it may be.
        allowed: String,
    },
    /// What was asked for cannot be done, for this reason.
    #[error("{0}")]
    Refused(String),
    /// The latent or an evaluator no longer answers as it did.
    #[error(
        "{0} no longer answers as it did when this agent began; \
         give the agent the one that it began with, and never train it"
    )]
    Thawed(&'static str),
    /// Stored bytes could not be read.
    #[error("cannot read this {kind}: {reason}")]
    Unreadable {
        /// What the bytes were meant to be.
        kind: &'static str,
        /// What was wrong with them.
        reason: String,
    },
}

impl From<WorldError> for Error {
    /// Our own errors cross the learner boxed, and come back as themselves.
    fn from(error: WorldError) -> Self {
        error.downcast().map_or_else(Self::Supplied, |own| *own)
    }
}

impl From<iga_learn::Error> for Error {
    fn from(error: iga_learn::Error) -> Self {
        match error {
            iga_learn::Error::World(cause) => cause.into(),
            other => Self::Learner(other),
        }
    }
}

impl Error {
    /// As a world reports it, so that a user's error keeps its type.
    pub(crate) fn boxed(self) -> WorldError {
        match self {
            Self::Supplied(cause) => cause,
            own => own.into(),
        }
    }
}

/// Refuses the setting `name` unless it `holds`.
pub(crate) fn require(
    holds: bool,
    name: &str,
    value: impl std::fmt::Debug,
    allowed: impl ToString,
) -> Result<(), Error> {
    if holds {
        return Ok(());
    }
    Err(Error::Setting {
        name: name.into(),
        value: format!("{value:?}"),
        allowed: allowed.to_string(),
    })
}
