//! Agents and experiments in the Lab.

mod encoder;
mod findings;
mod lookup;
mod nearest;
mod pixels;
mod relabelled;
mod scientist;

pub use findings::{Finding, Standing, findings};
pub use lookup::Lookup;
pub use pixels::PixelScientist;
pub use relabelled::Relabelled;
pub use scientist::{LabScientist, answer, named_symbol, sight, symbol, symbol_name};
