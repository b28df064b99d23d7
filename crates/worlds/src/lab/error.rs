//! What the Lab refuses, and why.

use std::path::PathBuf;

/// Why a Lab could not be set up.
#[derive(Debug, thiserror::Error)]
pub enum LabError {
    /// A scene cannot be played.
    #[error("this scene cannot be played: {0}")]
    Scene(String),
    /// An object set cannot be used.
    #[error("this object set cannot be used: {0}")]
    Objects(String),
    /// A file of objects cannot be read or used.
    #[error("{}: {reason}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// A name or number is not among those allowed.
    #[error("there is no {what} {given}; choose from {allowed}")]
    Unknown {
        /// What was to be named.
        what: &'static str,
        /// The name or number given.
        given: String,
        /// Those allowed.
        allowed: String,
    },
}
