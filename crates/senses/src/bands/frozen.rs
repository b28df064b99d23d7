//! Bands that passed their audit.

use std::ops::Range;

use iga_worlds::Observations;

use super::Audit;
use super::encoder::slices;
use crate::error::require;
use crate::{Error, Frames};

/// A frozen, calibrated encoder. It comes only from [`Audit::freeze`] or a saved file.
///
/// Distances within a band are in the unit of the senses that it was audited
/// against, so a radius can be stated in that unit.
#[derive(Clone, Debug, PartialEq)]
pub struct Bands(pub(super) Audit);

impl Bands {
    /// The audit that they passed.
    pub fn audit(&self) -> &Audit {
        &self.0
    }

    /// The shape of the frames that they read.
    pub fn shape(&self) -> &[usize] {
        &self.0.encoder.pool.shape
    }

    /// Where each band lies in a latent, from the fastest.
    ///
    /// A band holds its own coordinates, then a weak copy of each slower band's
    /// unless the coupling is 0.
    pub fn slices(&self) -> Vec<Range<usize>> {
        let sizes = &self.0.encoder.sizes;
        let width = |band| sizes[self.sources(band)].iter().sum();
        slices(&Vec::from_iter((0..sizes.len()).map(width)))
    }

    /// Numbers in one latent.
    pub fn width(&self) -> usize {
        self.slices().last().map_or(0, |slice| slice.end)
    }

    /// The latent of each of some whole frames, one after another.
    ///
    /// # Errors
    ///
    /// If a frame is cut short, or holds a number that is not finite.
    pub fn encode(&self, frames: &Frames<'_>) -> Result<Vec<f32>, Error> {
        let Audit {
            encoder,
            coupling,
            findings,
            ..
        } = &self.0;
        let (coordinates, places) = (encoder.coordinates(frames)?, slices(&encoder.sizes));
        let mut latents = Vec::new();
        for frame in coordinates.column_iter() {
            for (band, host) in findings.iter().enumerate() {
                for source in self.sources(band) {
                    let guest = &findings[source];
                    let scale = match source == band {
                        true => host.scale,
                        false if guest.spread == 0.0 => 0.0,
                        false => coupling * host.scale * host.spread / guest.spread,
                    };
                    let own = places[source].clone().zip(&guest.centre);
                    latents.extend(own.map(|(at, centre)| ((frame[at] - centre) * scale) as f32));
                }
            }
        }
        Ok(latents)
    }

    /// The latent of each of a world's observations: of its picture, or else its symbols then its numbers.
    ///
    /// # Errors
    ///
    /// If they are not the size of the frames that were fitted to, or are not finite.
    pub fn perceive(&self, seen: &Observations) -> Result<Vec<f32>, Error> {
        let rows = seen.rows().max(1);
        let (symbols, numbers) = (seen.symbols.len() / rows, seen.numbers.len() / rows);
        let flat = |row: usize| {
            let symbols = seen.symbols[row * symbols..][..symbols].iter();
            let numbers = seen.numbers[row * numbers..][..numbers].iter();
            symbols.map(|&it| it.into()).chain(numbers.copied())
        };
        let (size, frames) = match &seen.pixels[..] {
            [] => {
                let values = (0..rows).flat_map(flat).collect();
                (symbols + numbers, Frames::Floats(values))
            }
            pixels => (pixels.len() / rows, Frames::Bytes(pixels.into())),
        };
        require!(
            size == self.shape().iter().product::<usize>(),
            "these bands read frames of shape {:?}, and the world shows {size} numbers; \
             use the world that they were fitted in",
            self.shape()
        );
        self.encode(&frames)
    }

    /// The bands whose own coordinates this one holds.
    fn sources(&self, band: usize) -> Range<usize> {
        match self.0.coupling > 0.0 {
            true => band..self.0.findings.len(),
            false => band..band + 1,
        }
    }
}
