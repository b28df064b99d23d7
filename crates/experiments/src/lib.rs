//! Training runs, registered experiments and their reports.
//!
//! This is where worlds, senses, the drive and the learner meet. A [`Recipe`]
//! says what to train, and a [`Run`] is the folder in which it happens.

pub mod cards;
mod driven;
mod error;
mod files;
pub mod lab;
mod lock;
mod loops;
mod measures;
mod recipe;
pub mod replay;
pub mod report;
mod rig;
mod run;
mod source;
pub mod stats;
mod targets;
mod words;

pub use driven::{Driven, mix};
pub use error::Error;

pub use loops::find_loops;
pub use measures::Measures;
pub use recipe::Recipe;
pub use rig::{Rig, account_of_holds, write_agent};
pub use run::{Discovery, read_flinch, write_flinch};
pub use run::{Evaluated, Learning, Moment, Point, Progress, Recheck, Recording, Run, Summary};
pub use source::{NativeWorlds, WorldRequest, WorldSource};
pub use targets::Target;
pub use words::{IMAGINED_MEASURES, figure, own_measures};
