//! Finds the events that an agent's own actions cause, and counts them as senses.
//!
//! [`Lives::record`] plays a policy, and now and then swaps its action for a
//! random one. The swaps show what would have happened had the agent done
//! otherwise. [`discover`] keeps the changes that need the action, chosen on half
//! of the lives and audited on the rest. [`Findings::proposal`] writes them as
//! wants for a person to accept, and [`Counting`] counts them in a world.
//!
//! Nothing here reads a world's reward or its measures, or knows any world.

mod contrast;
mod counters;
mod counting;
mod effects;
mod error;
mod findings;
mod lives;
mod overlap;
mod proposal;
mod walking;

pub use counters::Counters;
pub use counting::{Counting, with_counters};
pub use error::Error;
pub use findings::{Evidence, Finding, Findings, Verdict, discover};
pub use lives::{Lives, Study};
