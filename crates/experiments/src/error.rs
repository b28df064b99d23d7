//! Why a run or an experiment could not go on.

use std::path::{Path, PathBuf};

use iga_worlds::WorldError;

/// Why a run or an experiment could not go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The wants have a mistake.
    #[error(transparent)]
    Wants(#[from] iga_drive::WantsError),
    /// The drive refused a reading.
    #[error(transparent)]
    Drive(#[from] iga_drive::Error),
    /// The learner could not go on.
    #[error(transparent)]
    Learner(iga_learn::Error),
    /// An instrument could not be fitted or read.
    #[error(transparent)]
    Senses(#[from] iga_senses::Error),
    /// A flinch could not be fitted, or did not pass its audits.
    #[error(transparent)]
    Flinch(iga_flinch::Error),
    /// The imagining agent could not go on.
    #[error(transparent)]
    Imagination(#[from] iga_imagination::Error),
    /// A world failed, and this is its own error.
    #[error(transparent)]
    World(#[from] WorldError),
    /// A file could not be read, understood or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: String,
    },
    /// What was asked for cannot be done, for this reason.
    #[error("{0}")]
    Refused(String),
}

impl From<iga_learn::Error> for Error {
    fn from(error: iga_learn::Error) -> Self {
        match error {
            iga_learn::Error::World(cause) => Self::World(cause),
            other => Self::Learner(other),
        }
    }
}

impl From<iga_flinch::Error> for Error {
    fn from(error: iga_flinch::Error) -> Self {
        match error {
            iga_flinch::Error::Wants(cause) => Self::Wants(cause),
            iga_flinch::Error::Drive(cause) => Self::Drive(cause),
            iga_flinch::Error::World(cause) => Self::World(cause),
            other => Self::Flinch(other),
        }
    }
}

impl From<iga_discovery::Error> for Error {
    fn from(error: iga_discovery::Error) -> Self {
        match error {
            iga_discovery::Error::Wants(cause) => Self::Wants(cause),
            iga_discovery::Error::Drive(cause) => Self::Drive(cause),
            iga_discovery::Error::World(cause) => Self::World(cause),
            iga_discovery::Error::Refused(reason) => Self::Refused(reason),
        }
    }
}

impl Error {
    /// A failure at a file.
    pub fn at(path: &Path, cause: impl ToString) -> Self {
        Self::File {
            path: path.into(),
            cause: cause.to_string(),
        }
    }
}
