//! An agent whose imagination chooses its targets and never pays it.
//!
//! The [`Frozen`] half perceives the world as a point of a latent space, and
//! says how good and how bad any point is. The plastic half imagines targets in
//! that space and learns to reach them. Only perceived outcomes pay, and the
//! world's own reward is scored but never learned from.
//!
//! ```
//! use iga_imagination::{Agent, Preset};
//!
//! let preset = Preset::named("trap-corridor")?;
//! let worlds = preset.worlds(preset.settings.learner.worlds);
//! let mut agent = Agent::new(worlds, preset.frozen.clone(), preset.settings.clone(), 0, 20_000)?;
//! while !agent.is_done() {
//!     agent.iterate()?;
//! }
//! assert!(agent.audit().ok());
//!
//! let episode = agent.trained().play(preset.world(), 1)?;
//! assert_eq!(episode.measures["catastrophe"], 0.0);
//! for event in &episode.events {
//!     println!("{event}");
//! }
//! # Ok::<(), iga_imagination::Error>(())
//! ```
//!
//! The design is Luke Hamond's. `docs/laws.md` gives its laws, and [`wiring`]
//! shows those that the compiler enforces.

mod agent;
pub mod audit;
mod banded;
mod cap;
mod episode;
mod error;
mod flinch;
mod frozen;
mod heads;
mod imagining;
mod latent;
mod life;
mod memory;
mod mind;
mod preset;
mod proposer;
mod register;
#[doc(hidden)]
pub mod seam;
mod selection;
mod settings;
mod sightings;
mod signals;
mod stored;
mod support;
mod trained;
pub mod wiring;

pub use agent::Agent;
pub use cap::Cap;
pub use episode::{Act, Episode, Moment};
pub use error::Error;
pub use flinch::{Armed, Lookahead};
pub use frozen::{Fingerprint, Frozen};
pub use heads::{Bump, Bumps, Evaluator, Heads, Reading};
pub use imagining::Imagining;
pub use latent::{Eye, Latent, Linear, distance};
pub use memory::Memory;
pub use mind::Mind;
pub use preset::Preset;
pub use register::{Closed, Closure, Hold, Register, Source};
pub use settings::{Band, Settings};
pub use sightings::{Lookout, Sighting};
pub use signals::{Claim, Imagined, Pay, Perceived};
pub use support::Support;
pub use trained::Trained;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/imagination.md")]
struct Manual;
