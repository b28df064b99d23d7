//! Why a flinch could not be fitted, armed or used.

use iga_worlds::WorldError;

use crate::Audit;

/// Why a flinch could not be fitted, armed or used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The model did not earn a veto, and this is its audit.
    #[error("the flinch was not armed\n{0}")]
    Unarmed(Box<Audit>),
    /// The wants have a mistake.
    #[error(transparent)]
    Wants(#[from] iga_drive::WantsError),
    /// The drive refused a reading.
    #[error(transparent)]
    Drive(#[from] iga_drive::Error),
    /// The model could not be fitted or read.
    #[error(transparent)]
    Learner(#[from] iga_learn::Error),
    /// A world, a walker or a model failed, and this is its own error.
    #[error(transparent)]
    World(#[from] WorldError),
    /// What was asked for cannot be done, for this reason.
    #[error("{0}")]
    Refused(String),
}

/// Returns [`Error::Refused`] with this message unless the condition holds.
macro_rules! require {
    ($holds:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::Error::Refused(format!($($message)+)));
        }
    };
}
pub(crate) use require;
