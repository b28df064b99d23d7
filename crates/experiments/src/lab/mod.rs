//! Agents and experiments in the Lab.

mod encoder;
mod findings;
mod kit;
mod lookup;
mod nearest;
mod pixels;
mod relabelled;
mod scientist;

pub use findings::{Finding, Standing, findings};
pub use kit::{Circuit, Glance, Instrumented, Kit, Naive, Notebook, Record, Relation};
pub use kit::{SchemaFlinch, SchemaModel, SchemaSenses, SenseAudit, read_schemas};
pub use lookup::Lookup;
pub use pixels::PixelScientist;
pub use relabelled::Relabelled;
pub use scientist::{LabScientist, answer, named_symbol, sight, symbol, symbol_name};
