//! Measures what an agent has learned in the Lab, apart from the reward that it earns.
//!
//! An [`Agent`] lives in a [`Study`]. A [`Battery`] of [`Probe`]s then asks it what would happen
//! in layouts that it has never seen. Probes come in twins with opposite answers, so whatever
//! ignores the one thing in which twins differ scores exactly 0.
//!
//! ```
//! use iga_probes::{Battery, Driver, Guesser, Study};
//! use iga_worlds::lab::{Level, Life, Settings};
//!
//! let life = Life::new(&Settings::new(Level::L1), 7)?;
//! let battery = Battery::new(&life)?;
//! let mut agent = Guesser::new(0);
//! let curve = Study::new(life).follow(&mut agent, &mut Driver::Agent, 256, &battery)?;
//! assert_eq!(curve.checkpoints[1].score.j, 0.0);
//! # Ok::<(), iga_probes::ProbeError>(())
//! ```

mod agent;
mod battery;
mod curve;
mod error;
mod exact;
mod family;
mod probe;
mod puzzles;
mod score;
mod study;
mod twins;

pub use agent::{Agent, AgentError, Guesser, Task, Transition};
pub use battery::{Battery, GROUPS, Twins};
pub use curve::{Checkpoint, Curve, N80_CAP};
pub use error::ProbeError;
pub use exact::Exact;
pub use family::Family;
pub use probe::{History, LONGEST_HISTORY, LONGEST_PLAN, Place, Probe, Question};
pub use puzzles::{
    Choices, Entrant, choice_test, choice_test_by, puzzle_success, puzzle_success_by,
};
pub use score::{Score, adjusted_rand_index};
pub use study::{CHECKPOINT_STEPS, Driver, Study};
