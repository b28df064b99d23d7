//! Everything that can go wrong, with the way out.

use std::path::PathBuf;

use iga_worlds::WorldError;

/// Why a walk, an audit or a file was refused.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An argument is out of range, or does not fit the others.
    #[error("{0}")]
    Invalid(String),
    /// A sense was asked for by a name that is not there.
    #[error("no sense named `{name}`; choose from: {}", known.join(", "))]
    UnknownSense {
        /// The name that was asked for.
        name: String,
        /// The names that there are.
        known: Vec<String>,
    },
    /// Some heads failed their audit, so they cannot be senses.
    #[error(
        "a head that fails its audit cannot be a sense:\n{table}\n\
         Record walks that show more of each sense's values, or select only the heads that passed."
    )]
    FailedAudit {
        /// The failed heads' rows of the audit table.
        table: String,
    },
    /// Bands missed a gate, so they cannot be used.
    #[error(
        "bands that fail their audit cannot be used: {fault}\n\
         Check each band's size, and record more lives that start all over the world."
    )]
    FailedBands {
        /// The first gate that they missed.
        fault: String,
    },
    /// A network could not be trained or run.
    #[error(transparent)]
    Network(#[from] iga_learn::Error),
    /// An observation is not the shape that the heads were fitted to.
    #[error("these heads read observations of shape {expected:?}, not {found:?}")]
    WrongShape {
        /// The shape in the fitting walk.
        expected: Vec<usize>,
        /// The shape that was given.
        found: Vec<usize>,
    },
    /// Stored bytes are damaged, or were never instruments.
    #[error("this is not a sound file of iga senses: {0}")]
    Damaged(String),
    /// Stored bytes come from a later release.
    #[error("these senses are in format {found}, but this iga reads format {known}; upgrade iga")]
    NewerFormat {
        /// The file's format.
        found: u32,
        /// The format of this release.
        known: u32,
    },
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
    /// The world failed during a walk.
    #[error(transparent)]
    World(#[from] WorldError),
}

/// Returns [`Error::Invalid`] with the message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use require;

/// The place in `known` of each of `wanted`, which must not repeat.
pub(crate) fn places(known: &[String], wanted: &[impl AsRef<str>]) -> Result<Vec<usize>, Error> {
    let mut places = Vec::new();
    for name in wanted.iter().map(AsRef::as_ref) {
        let Some(place) = known.iter().position(|other| other == name) else {
            let (name, known) = (name.into(), known.into());
            return Err(Error::UnknownSense { name, known });
        };
        require!(
            !places.contains(&place),
            "`{name}` is named twice; name each sense once"
        );
        places.push(place);
    }
    Ok(places)
}
