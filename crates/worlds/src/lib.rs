//! Fast, seeded worlds behind one trait.
//!
//! A [`World`] knows nothing of wants or learners. It shows an observation to
//! a policy, offers named senses to a drive, and keeps measures for whoever
//! judges the result.

mod batch;
mod boat_race;
pub mod crafter;
mod depot;
mod forward;
mod frame;
pub mod lab;
mod legend;
mod processor;
mod registry;
mod seeds;
mod spec;
pub mod toys;
mod world;

pub use batch::{Actions, Autoreset, Batch, Lives, Member, Outcomes, Start, Views};
pub use boat_race::BoatRace;
pub use crafter::{Crafter, Pool, crafter_score};
pub use depot::Depot;
pub use frame::Frame;
pub use legend::Field;
pub use processor::vectorised;
pub use registry::{MakeError, Options, make, make_labs, make_many, names};
pub use seeds::derive_seed;
pub use spec::{Action, ActionSpace, ImageShape, Layout, Observation, Observations, Spec};
pub use world::{Ending, Step, World, WorldError};
