//! Agents and experiments in the Lab.

mod scientist;

pub use scientist::{LabScientist, answer, named_symbol, sight, symbol, symbol_name};
