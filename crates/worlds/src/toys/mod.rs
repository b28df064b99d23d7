//! Small worlds on the unit square, after those of Luke Hamond's iga.
//!
//! A [`Toy`] is the rules as data: where the sites are and what they do. It
//! answers what a move would lead to, so an agent can look ahead exactly. A
//! [`ToyWorld`] plays one.
//!
//! ```
//! use iga_worlds::toys::{Event, Toy};
//!
//! let toy = Toy::trap_corridor();
//! let mut state = toy.start();
//! for _ in 0..3 {
//!     state = toy.moved(state, [1.0, 0.0]);
//! }
//! assert_eq!(toy.event(state), Some(Event::Hazard));
//! ```

mod catalogue;
mod rules;
mod sight;
mod world;

pub use rules::{Event, Point, STRIDE, Site, Slow, State, Toy};
pub use sight::Sight;
pub use world::ToyWorld;
