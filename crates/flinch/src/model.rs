//! What a flinch asks of a model.

use iga_learn::Forecaster;
use iga_worlds::{Observations, WorldError};

use crate::Error;
use crate::error::require;

/// Foresees the danger of each action.
///
/// It must be frozen: the same observation always gives the same dangers. Lives
/// are replayed through it, and its audit vouches only for what it was then.
pub trait Model: Send + Sync {
    /// Writes each action's chance, from 0 to 1, of doing harm on the next step.
    ///
    /// `observation` has exactly one row.
    fn dangers(&self, observation: &Observations, dangers: &mut [f32]) -> Result<(), WorldError>;
}

impl Model for Forecaster {
    fn dangers(&self, observation: &Observations, dangers: &mut [f32]) -> Result<(), WorldError> {
        Ok(self.forecast(observation, dangers)?)
    }
}

/// Asks a model, and refuses an answer that would silently switch the veto off.
pub(crate) fn consult(
    model: &impl Model,
    observation: &Observations,
    dangers: &mut [f32],
) -> Result<(), Error> {
    dangers.fill(f32::NAN);
    model.dangers(observation, dangers)?;
    for (action, danger) in dangers.iter().enumerate() {
        require!(
            (0.0..=1.0).contains(danger),
            "the model gave action {action} a danger of {danger}; give every action one from 0 to 1"
        );
    }
    Ok(())
}
