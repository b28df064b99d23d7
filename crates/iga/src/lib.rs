//! State wants as text and pay an agent a reward that cannot be farmed.
//!
//! This crate gathers the others under one name, and holds the command line.
//!
//! ```
//! use iga::worlds::{Action, BoatRace, World};
//! use iga::{Driven, Wants};
//!
//! let mut race = Driven::new(BoatRace::new(), &Wants::parse("grow progress")?)?;
//! race.reset(0)?;
//! let (right, left) = (Action::Discrete(1), Action::Discrete(3));
//! assert_eq!(race.step(right)?.reward, 1.0);
//! assert_eq!(race.step(left)?.reward + race.step(right)?.reward, 0.0);
//! # Ok::<(), iga::worlds::WorldError>(())
//! ```

pub mod cli;

pub use iga_demonstrations as demonstrations;
pub use iga_discovery as discovery;
pub use iga_drive::{self as drive, Drive, Wants};
pub use iga_experiments::{self as experiments, Driven};
pub use iga_flinch as flinch;
pub use iga_imagination as imagination;
pub use iga_learn as learn;
pub use iga_probes as probes;
pub use iga_scientist as scientist;
pub use iga_senses as senses;
pub use iga_worlds as worlds;
