//! Reads senses and endings from what a Python environment returns.
//!
//! An [`Offer`] lists the names that wants may use, a [`Reader`] reads them from
//! a [`Scene`], and a [`Judge`] says how a life ended. None of them knows the ledger.

mod ending;
mod numbers;
mod offer;
mod path;
mod reader;
mod scene;
mod stars;

pub(crate) use ending::{Judge, Stop};
pub(crate) use numbers::{fill_column, number};
pub(crate) use offer::Offer;
pub(crate) use path::is_observation;
pub(crate) use reader::{Channels, Fault, Moment, Reader, Readings};
pub(crate) use scene::{HeldScene, Packed, Scene, View};
pub(crate) use stars::{Lookout, Star};
