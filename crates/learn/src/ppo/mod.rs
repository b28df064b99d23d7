//! Proximal policy optimisation (Schulman and others, 2017).

mod advantages;
mod checkpoint;
mod learner;
mod loss;
mod rollout;
mod seat;
mod trainer;

pub use loss::Losses;
pub use seat::Life;
pub use trainer::{Iteration, Trainer};
