//! The network, its backward pass and its optimiser.

mod adam;
mod dense;
mod descent;
mod floats;
mod inputs;
mod network;
mod normaliser;
mod patches;
mod shortcut;
mod sparse;

pub(crate) use descent::{Descent, Objective, Outputs};
pub(crate) use floats::{Floats, vectorised};
pub(crate) use inputs::Inputs;
pub(crate) use network::{Activations, Network, Shape, check_widths};
pub(crate) use normaliser::Normaliser;
pub(crate) use shortcut::{Ftrl, Shortcut};
