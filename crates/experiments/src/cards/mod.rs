//! Registered experiments.
//!
//! A [`Card`] states a claim, its arms, seeds and gates before anything is run. A
//! [`Sitting`] splits it into [`Job`]s for a [`Fleet`], and the [`Outcome`] of each arm
//! and seed is stored in an [`Attempt`]. No verdict is stored: [`judge`] works each one
//! out again from the outcomes.

mod arms;
mod card;
mod fleet;
mod gate;
mod job;
mod judge;
mod metric;
mod place;
mod results;
mod sitting;
mod text;

pub use arms::Arm;
pub use card::{Card, Seeds};
pub use fleet::{Fleet, LocalFleet, Watcher};
pub use gate::{Column, Gate, GateKind};
pub use job::{Job, Mode};
pub use judge::{Estimate, JudgedGate, Judgement, Verdict, judge};
pub use metric::Metric;
pub use place::choose_from;
pub use results::{Attempt, Outcome, Provenance, Results};
pub use sitting::{Finished, Sitting};
pub use text::CardText;
