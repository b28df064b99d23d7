//! An acting-time veto from a frozen model that has passed its audits.
//!
//! A [`Model`] gives each action's chance of breaking a `never` on the next
//! step. Only [`Flinch::arm`], which audits the model on held-out [`Trials`],
//! turns one into a [`Flinch`], and only a `Flinch` can veto. A veto swaps the
//! action and nothing else: this crate has no way to pay.
//!
//! The audits are statistics of the lives that they were made on. They promise
//! nothing about other worlds, or about harm that is more than one step away.

mod audit;
mod error;
mod flinch;
mod flinching;
mod model;
mod nevers;
mod store;
mod study;
mod trials;
mod veto;
mod walk;

pub use audit::{Audit, Count, Gates};
pub use error::Error;
pub use flinch::Flinch;
pub use flinching::{Flinching, VETOES};
pub use model::Model;
pub use nevers::Nevers;
pub use study::{Findings, Study};
pub use trials::Trials;
pub use veto::Veto;
pub use walk::Walker;
