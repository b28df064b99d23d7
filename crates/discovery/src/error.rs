//! Why discovery could not go on.

use iga_worlds::WorldError;

/// Why discovery could not go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The wants have a mistake.
    #[error(transparent)]
    Wants(#[from] iga_drive::WantsError),
    /// The drive refused a reading.
    #[error(transparent)]
    Drive(#[from] iga_drive::Error),
    /// A world or the policy failed, and this is its own error.
    #[error(transparent)]
    World(#[from] WorldError),
    /// What was asked for cannot be done, for this reason.
    #[error("{0}")]
    Refused(String),
}
