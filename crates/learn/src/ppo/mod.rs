//! Proximal policy optimisation (Schulman and others, 2017).

mod advantages;
mod checkpoint;
#[cfg(test)]
mod gradient_check;
mod learner;
mod loss;
mod rollout;
mod seat;
mod trainer;

pub use loss::Losses;
pub use seat::Life;
pub use trainer::{Iteration, Trainer};
