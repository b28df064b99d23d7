//! Frozen instruments that read senses from observations.
//!
//! A [`Walk`] pairs observations with telemetry. [`Heads`] are fitted to one
//! walk in closed form and audited on another. Only heads that pass their
//! [`Audit`] freeze into [`Instruments`], and only instruments can be read.
//!
//! A reading depends on the present observation alone, so returning to a frame
//! nets exactly zero pay. An audit vouches for frames like those that it saw,
//! and for no others.
//!
//! ```
//! use iga_senses::{Gate, Heads, Method, RandomWalk, Sensed};
//! use iga_worlds::BoatRace;
//!
//! let mut world = BoatRace::with_pixels().starting_anywhere();
//! let walk = RandomWalk::new(16_000, 0).record(&mut world)?;
//! let (fitting, held_out) = walk.split(0.25)?;
//! let audit = Heads::fit(&fitting, Method::Calibrated).audit(&held_out, Gate::default())?;
//! println!("{audit}");
//! let race = Sensed::new(BoatRace::with_pixels(), audit.freeze()?)?;
//! # Ok::<(), iga_senses::Error>(())
//! ```

mod audit;
pub mod bands;
mod calibrate;
mod error;
mod glyphs;
mod head;
mod instruments;
mod moments;
mod readout;
mod record;
mod samples;
mod sensed;
mod slow;
mod store;
mod timescale;
mod view;
mod walk;
mod window;

pub use audit::{Audit, Fault, Figures, Finding, Gate};
pub use error::Error;
pub use head::{Heads, Method};
pub use instruments::{Instrument, Instruments};
pub use record::RandomWalk;
pub use sensed::Sensed;
pub use slow::{SlowFeature, slow_features};
pub use timescale::{crossing_time, timescale};
pub use walk::{Frames, Walk};
pub use window::find_window;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/senses.md")]
struct Manual;
