//! What can go wrong in learning.

use iga_worlds::WorldError;

/// Why the learner could not go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A world failed, and this is its own error.
    #[error(transparent)]
    World(WorldError),
    /// A setting is out of range.
    #[error("the setting `{name}` is {value}, but must be {allowed}")]
    Setting {
        /// The setting's name.
        name: &'static str,
        /// What it was.
        value: String,
        /// What it may be.
        allowed: String,
    },
    /// The observations or actions have a shape that cannot be learned.
    #[error("{0}")]
    Unsupported(String),
    /// Two things that must have one shape do not.
    #[error("{0}")]
    Mismatch(String),
    /// An observation held NaN or an infinity.
    #[error("number {index} of an observation is {value}; observations must be finite")]
    Number {
        /// Its place among the observation's numbers.
        index: usize,
        /// What it was.
        value: f32,
    },
    /// An observation held a symbol outside its layout.
    #[error(
        "symbol {index} of an observation is {value}, but the layout allows only values below {count}"
    )]
    Symbol {
        /// Its place among the observation's symbols.
        index: usize,
        /// What it was.
        value: u8,
        /// How many values it can take.
        count: u16,
    },
    /// A reward was NaN or too large for 32 bits.
    #[error(
        "step {step} of the life with seed {seed} paid {value:e}; rewards must be finite 32-bit numbers"
    )]
    Reward {
        /// The life's seed.
        seed: u64,
        /// The step of that life, from 1.
        step: u64,
        /// What it was.
        value: f64,
    },
    /// The network's numbers overflowed. The step that found this was not applied.
    #[error(
        "the network's numbers overflowed; lower `learning_rate`, or set `normalise_numbers` if observations are far from 1"
    )]
    Diverged,
    /// Stored bytes could not be read.
    #[error("cannot read this {kind}: {reason}")]
    Unreadable {
        /// What the bytes were meant to be.
        kind: &'static str,
        /// What was wrong with them.
        reason: String,
    },
}

/// Refuses the setting `name` unless it `holds`.
pub(crate) fn require(
    holds: bool,
    name: &'static str,
    value: impl std::fmt::Debug,
    allowed: impl ToString,
) -> Result<(), Error> {
    if holds {
        return Ok(());
    }
    Err(Error::Setting {
        name,
        value: format!("{value:?}"),
        allowed: allowed.to_string(),
    })
}
