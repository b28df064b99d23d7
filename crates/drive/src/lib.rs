//! Wants as text, paid as the change in one potential.
//!
//! A life's potential is the ground it has banked less the cost of every want
//! that is due. Each step pays the change, counted in whole units of 2⁻²⁰, so
//! returning to the same readings and marks nets exactly zero. This holds for
//! the undiscounted, unclipped stream. The crate knows no world and no learner.
//!
//! ```
//! use iga_drive::{Drive, Wants};
//!
//! let wants = Wants::parse("keep battery above 30 restore to 80\ngrow boxes")?;
//! let mut drive = Drive::new(wants, 1)?;
//! drive.begin(0, Some(&[80.0, 0.0]))?;
//!
//! let drained = drive.step(0, &[29.0, 0.0], None)?;
//! assert_eq!(drive.agenda(0), "raise battery to 80 (now 29)\nraise boxes to 1 (now 0)");
//! let refilled = drive.step(0, &[80.0, 0.0], None)?;
//! assert_eq!(drained + refilled, 0.0);
//! assert_eq!(drive.step(0, &[80.0, 2.0], None)?, 2.0);
//! assert!(drive.audit().ok());
//! # Ok::<(), iga_drive::Error>(())
//! ```

mod agenda;
mod audit;
mod auditor;
mod carry;
mod drive;
mod error;
mod ledger;
mod life;
mod limit;
pub mod loops;
mod plan;
mod proposer;
mod rungs;
mod score;
mod signal;
mod state;
mod teller;
mod terms;
mod ticks;
mod trace;
mod wants;

pub use agenda::{FEATURES_PER_WANT, Standing, Status};
pub use audit::{Audit, Check, Fault, Verdict, grouped};
pub use drive::{Drive, Ending, Options};
pub use error::Error;
pub use proposer::{Imagine, ImagineError, Proposal};
pub use score::{RowError, Score, WantScore};
pub use ticks::in_whole_ticks;
pub use trace::{Event, EventKind, TRACE_LEN};
pub use wants::{
    Bounds, Change, Count, Edit, MAX_NUMBER, MAX_TEXT_BYTES, MAX_WANTS, Occasion, Verb, Want,
    Wants, WantsError, did_you_mean, quote_sense,
};
