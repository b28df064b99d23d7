//! Why a drive refused a call. The ledger is as it was before.

use crate::proposer::ImagineError;
use crate::wants::{MAX_NUMBER, WantsError};

/// A refused call.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The wants have a mistake.
    #[error(transparent)]
    Wants(#[from] WantsError),
    /// A reading is NaN, infinite or absurdly large.
    #[error(
        "sense `{sense}` read {reading:?} at step {step}; readings must be finite numbers, no larger than {MAX_NUMBER:e}"
    )]
    BadReading {
        /// Which environment of the batch.
        lane: usize,
        /// The sense's name.
        sense: String,
        /// The step within the life; 0 is the reset.
        step: u64,
        /// What it read.
        reading: f64,
    },
    /// A `grow` would bank more than the ledger can count exactly.
    #[error(
        "sense `{sense}` read {reading:?} at step {step}, which would overflow the ledger; give its `grow` a larger `by`, a smaller weight or an `up to`"
    )]
    Overflow {
        /// Which environment of the batch.
        lane: usize,
        /// The sense's name.
        sense: String,
        /// The step within the life.
        step: u64,
        /// What it read.
        reading: f64,
    },
    /// A slice has the wrong length.
    #[error("expected {expected} {what}, but got {got}")]
    Length {
        /// What the slice holds.
        what: &'static str,
        /// The right length.
        expected: usize,
        /// Its length.
        got: usize,
    },
    /// The lane does not exist.
    #[error("there is no environment {lane} in a batch of {lanes}")]
    NoLane {
        /// The lane asked for.
        lane: usize,
        /// How many there are.
        lanes: usize,
    },
    /// A step came with no life under way.
    #[error("no life is under way; reset before the first step and after each ending")]
    NotAlive {
        /// Which environment of the batch.
        lane: usize,
    },
    /// The shaping discount is out of range.
    #[error("shaping_gamma is {0}, but must be above 0 and at most 1; use the learner's discount")]
    Gamma(f64),
    /// The user's model failed.
    #[error("imagination failed: {0}")]
    Imagination(#[source] ImagineError),
    /// Saved state could not be loaded.
    #[error("cannot load this drive state: {0}")]
    State(String),
}
