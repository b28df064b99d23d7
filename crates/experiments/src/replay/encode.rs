//! Writes frames as a GIF, keeping of each only the rectangle that changed.

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::canvas::Canvas;
use super::palette::{Ink, Palette};

/// Clearing a shorter stretch of unchanged pixels breaks up more repeats than it makes.
const SHORTEST_CLEARED: usize = 48;

pub(super) struct Reel {
    encoder: Encoder<Vec<u8>>,
    shown: Vec<u8>,
}

impl Reel {
    pub fn new(width: usize, height: usize, palette: &Palette) -> Result<Self, EncodingError> {
        let colours = palette.colours.as_flattened();
        let mut encoder = Encoder::new(Vec::new(), width as u16, height as u16, colours)?;
        encoder.set_repeat(Repeat::Infinite)?;
        let shown = vec![Ink::Clear as u8; width * height];
        Ok(Self { encoder, shown })
    }

    /// Adds a frame that stays for `delay` hundredths of a second.
    pub fn add(&mut self, canvas: Canvas, delay: u16) -> Result<(), EncodingError> {
        let Canvas { width, pixels } = canvas;
        let changed = (0..pixels.len()).filter(|&at| pixels[at] != self.shown[at]);
        let corners = changed
            .map(|at| [at % width, at / width, at % width, at / width])
            .reduce(|a, b| [a[0].min(b[0]), a[1], a[2].max(b[2]), b[3]]);
        let [left, top, right, bottom] = corners.unwrap_or_default();

        let places = (top..=bottom).flat_map(|row| row * width + left..=row * width + right);
        let marked: Vec<_> = places
            .map(|at| (pixels[at], pixels[at] == self.shown[at]))
            .collect();
        self.shown = pixels;
        let mut buffer = Vec::with_capacity(marked.len());
        for stretch in marked.chunk_by(|a, b| a.1 == b.1) {
            let clears = stretch[0].1 && stretch.len() >= SHORTEST_CLEARED;
            buffer.extend(
                stretch
                    .iter()
                    .map(|it| if clears { Ink::Clear as u8 } else { it.0 }),
            );
        }
        self.encoder.write_frame(&Frame {
            delay,
            dispose: DisposalMethod::Keep,
            transparent: Some(Ink::Clear as u8),
            left: left as u16,
            top: top as u16,
            width: (right + 1 - left) as u16,
            height: (bottom + 1 - top) as u16,
            buffer: buffer.into(),
            ..Frame::default()
        })
    }

    pub fn finish(self) -> Result<Vec<u8>, EncodingError> {
        self.encoder.into_inner()
    }
}
