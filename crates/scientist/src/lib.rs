//! An agent that finds out what objects do by choosing experiments.
//!
//! A [`Scientist`] is shown a grid of opaque symbols and a hand. It finds its own body, induces
//! rules in a general grammar, plans the experiments that should teach it most, and groups symbols
//! into kinds. Its [`Schemas`] print as text, parse back, and are all that predictions use.
//!
//! The crate depends on no world, so it can consult no simulator.

mod appraisal;
mod body;
mod changes;
mod chooser;
mod curiosity;
mod edit;
mod error;
mod evidence;
mod figures;
mod forecast;
mod grammar;
mod grid;
mod handling;
mod induction;
mod inquiry;
mod kinds;
mod log;
mod model;
mod parse;
mod plain;
mod planner;
mod play;
mod print;
mod pursuit;
mod reaction;
mod schemas;
mod scientist;
mod scoring;
mod settings;
mod sight;
mod state;
mod surprises;
mod theory;
mod tracker;
mod urges;
mod wording;

pub use error::ScientistError;
pub use forecast::{Forecast, Outcome, Place};
pub use grid::{Direction, LONGEST_SIDE, MOST_ACTIONS, MOST_SYMBOLS};
pub use parse::LONGEST_TEXT;
pub use print::Rule;
pub use schemas::Schemas;
pub use scientist::{Aim, Scientist};
pub use settings::{Choice, Inference, Memory, Settings};
pub use sight::{Sight, Symbol};
