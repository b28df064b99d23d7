//! Reads a picture tile by tile.
//!
//! One layer, shared by all tiles, turns each into a few features. A second
//! adds every tile's features into the first hidden layer.

use iga_worlds::ImageShape;

use super::dense::{Dense, Write};
use super::floats::{Floats, rectify, rectify_backward, vectorised};

/// Pixels are converted about this many at a time, so that they stay in cache.
const BATCH_VALUES: usize = 1 << 15;
/// The mixing layer learns as gently as a layer with this many inputs. Adam
/// moves every weight about as far, and thousands moving together kill units.
const GENTLE_INPUTS: f32 = 128.0;

/// Tiles along a side. A single spare pixel is a border; a longer remainder is padded.
fn tiles_along(side: usize, tile: usize) -> usize {
    (side / tile + usize::from(side % tile > 1)).max(1)
}

/// Adds each of `pictures` to `out` tile after tile, padded with black.
pub(super) fn cut(image: ImageShape, pictures: &[u8], out: &mut Vec<u8>) {
    let (line, run) = (image.width * image.channels, image.tile * image.channels);
    let size = image.tile * run;
    let band_size = tiles_along(image.width, image.tile) * size;
    for picture in pictures.chunks_exact(image.bytes()) {
        let start = out.len();
        out.resize(start + tiles_along(image.height, image.tile) * band_size, 0);
        let bands = picture.chunks(image.tile * line);
        for (band, out) in bands.zip(out[start..].chunks_exact_mut(band_size)) {
            for (y, line) in band.chunks_exact(line).enumerate() {
                for (bytes, tile) in line.chunks(run).zip(out.chunks_exact_mut(size)) {
                    tile[y * run..][..bytes.len()].copy_from_slice(bytes);
                }
            }
        }
    }
}

/// The two layers that read a picture.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Patches {
    tiles: usize,
    pub embed: Dense,
    pub mix: Dense,
}

/// What [`Patches`] computes on the way.
#[derive(Clone, Debug, Default)]
pub(crate) struct PatchWork {
    tiles: Floats,
    features: Floats,
    slopes: Floats,
}

impl Patches {
    /// Layers whose parameters start at `end`, which they move past them.
    pub fn place(end: &mut usize, image: ImageShape, features: usize, width: usize) -> Self {
        let across = tiles_along(image.width, image.tile);
        let tiles = across * tiles_along(image.height, image.tile);
        let embed = Dense::place(end, image.tile * image.tile * image.channels, features);
        let mut mix = Dense::place(end, tiles * features, width);
        mix.gain = (GENTLE_INPUTS / mix.inputs as f32).min(1.0);
        Self { tiles, embed, mix }
    }

    /// Adds what `pixels` contribute to the first `hidden` layer.
    pub fn forward(
        &self,
        parameters: &[f32],
        pixels: &[u8],
        work: &mut PatchWork,
        hidden: &mut [f32],
    ) {
        let features = work
            .features
            .room(pixels.len() / self.bytes() * self.mix.inputs);
        let batches = pixels.chunks(self.batch() * self.bytes());
        for (pixels, features) in batches.zip(features.chunks_mut(self.batch() * self.mix.inputs)) {
            let tiles = widen(pixels, &mut work.tiles);
            self.embed.forward(parameters, tiles, features, Write::Over);
            rectify(features);
        }
        self.mix.forward(parameters, features, hidden, Write::Onto);
    }

    /// Writes both layers' gradients, given the `slopes` in the first hidden layer.
    pub fn backward(
        &self,
        parameters: &[f32],
        pixels: &[u8],
        work: &mut PatchWork,
        slopes: &[f32],
        gradient: &mut [f32],
    ) {
        self.mix
            .gradient(&work.features, slopes, gradient, Write::Over);
        let feature_slopes = work.slopes.room(work.features.len());
        self.mix.backward(parameters, slopes, feature_slopes);
        rectify_backward(feature_slopes, &work.features);
        let batches = pixels.chunks(self.batch() * self.bytes());
        let mut write = Write::Over;
        for (pixels, slopes) in batches.zip(feature_slopes.chunks(self.batch() * self.mix.inputs)) {
            let tiles = widen(pixels, &mut work.tiles);
            self.embed.gradient(tiles, slopes, gradient, write);
            write = Write::Onto;
        }
    }

    /// Bytes in a picture that has been [`cut`].
    pub fn bytes(&self) -> usize {
        self.tiles * self.embed.inputs
    }

    fn batch(&self) -> usize {
        BATCH_VALUES.div_ceil(self.bytes())
    }
}

/// Pixel bytes as numbers from -1 to 1.
fn widen<'a>(pixels: &[u8], room: &'a mut Floats) -> &'a [f32] {
    let out = room.room(pixels.len());
    vectorised(
        #[inline(always)]
        || {
            for (out, &byte) in out.iter_mut().zip(pixels) {
                *out = f32::from(byte) * (2.0 / 255.0) - 1.0;
            }
        },
    );
    out
}
