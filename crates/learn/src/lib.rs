//! One PPO for every world and action type.
//!
//! A [`Trainer`] improves a [`Policy`] in any [`World`](iga_worlds::World), and
//! an [`Actor`] plays it. Work is spread over the caller's current rayon pool
//! in pieces that never depend on its size, so on one machine a seed gives the
//! same bits at any thread count.

mod actions;
mod actor;
mod error;
mod files;
mod forecaster;
mod mapping;
mod moments;
mod net;
mod parallel;
mod policy;
mod ppo;
mod regressor;
mod settings;
mod storage;

pub use actor::Actor;
pub use error::Error;
pub use files::{create_file, replace_file};
pub use forecaster::{Examples, Forecaster, Schedule};
pub use mapping::{Mapping, MappingTrainer};
pub use policy::Policy;
pub use ppo::{Iteration, Life, Losses, Trainer};
pub use regressor::Regressor;
pub use settings::Settings;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/learner.md")]
struct Manual;
