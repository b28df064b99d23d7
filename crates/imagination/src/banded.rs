//! Learned [`Bands`] as the agent's latent.

use std::sync::Arc;

use iga_senses::bands::Bands;
use iga_worlds::toys::Toy;
use iga_worlds::{Observations, WorldError};

use crate::{Error, Latent, Preset};

impl Latent for Bands {
    fn width(&self) -> usize {
        Bands::width(self)
    }

    fn encode(&self, seen: &Observations, point: &mut [f32]) -> Result<(), WorldError> {
        point.copy_from_slice(&self.perceive(seen)?);
        Ok(())
    }
}

impl Preset {
    /// The preset for `toy` in bands that were audited against its senses, and so share its radii.
    pub fn in_bands(toy: Toy, bands: Bands) -> Result<Self, Error> {
        let widths = Vec::from_iter(bands.slices().iter().map(ExactSizeIterator::len));
        Self::in_latent(toy, Arc::new(bands), &widths, 1.0)
    }
}
