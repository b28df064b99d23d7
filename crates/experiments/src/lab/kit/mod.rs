//! What joins the Lab to the drive: senses of knowledge, a flinch from schemas, and a proof.
//!
//! Every sense here is counted off views. Neither a posterior nor a probe can reach one, so
//! forgetting and learning again earns nothing.

mod circuit;
mod glance;
mod guard;
mod instrumented;
mod notebook;
mod options;
mod senses;
mod sketch;
mod trials;

use iga_worlds::lab::{Act, Deal, Life};

pub use circuit::{Circuit, Naive};
pub use glance::Glance;
pub use guard::{SchemaFlinch, SchemaModel};
pub use instrumented::{Instrumented, Record};
pub use notebook::{Notebook, Relation};
pub use options::{Kit, read_schemas};
pub use senses::{SchemaSenses, SenseAudit};

/// What an audit was made under. It vouches for nothing under another.
#[derive(Clone, Debug, PartialEq)]
struct Dealt(Deal, [Act; 9]);

impl Dealt {
    fn of(life: &Life) -> Self {
        Self(*life.deal(), life.acts())
    }
}

fn refused(cause: impl ToString) -> crate::Error {
    crate::Error::Refused(cause.to_string())
}
