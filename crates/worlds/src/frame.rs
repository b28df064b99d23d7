//! A picture of a world.

use std::ops::Range;

/// An RGB picture, row by row from the top.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Pixels across.
    pub width: usize,
    /// Pixels down.
    pub height: usize,
    /// Three bytes a pixel.
    pub rgb: Vec<u8>,
}

impl Frame {
    /// A picture of one colour.
    pub fn filled(width: usize, height: usize, colour: [u8; 3]) -> Self {
        let rgb = colour.repeat(width * height);
        Self { width, height, rgb }
    }

    /// Paints a rectangle, which must lie inside the picture.
    pub fn paint(&mut self, rows: Range<usize>, columns: Range<usize>, colour: [u8; 3]) {
        paint(&mut self.rgb, self.width, rows, columns, colour);
    }
}

/// Paints a rectangle on RGB bytes that are `width` pixels across.
pub(crate) fn paint(
    rgb: &mut [u8],
    width: usize,
    rows: Range<usize>,
    columns: Range<usize>,
    colour: [u8; 3],
) {
    let (pixels, _) = rgb.as_chunks_mut::<3>();
    for row in rows {
        pixels[row * width..][columns.clone()].fill(colour);
    }
}
