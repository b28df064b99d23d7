//! A frame being drawn, a byte a pixel.

use std::convert::Infallible;

use embedded_graphics::mono_font::mapping::Mapping;
use embedded_graphics::mono_font::{
    MonoFont, MonoTextStyle, iso_8859_1, iso_8859_2, iso_8859_5, iso_8859_7, iso_8859_9,
};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};

use super::palette::Ink;
use crate::words::shortened;

/// The plain, bold and large faces of one script.
macro_rules! faces {
    ($script:ident) => {
        [
            &$script::FONT_7X14,
            &$script::FONT_7X14_BOLD,
            &$script::FONT_10X20,
        ]
    };
}

/// Western and Central European, Turkish, Greek and Cyrillic. Any other letter shows as `?`.
const SCRIPTS: [(Mapping, [&MonoFont; 3]); 5] = [
    (Mapping::Iso8859_1, faces!(iso_8859_1)),
    (Mapping::Iso8859_2, faces!(iso_8859_2)),
    (Mapping::Iso8859_9, faces!(iso_8859_9)),
    (Mapping::Iso8859_7, faces!(iso_8859_7)),
    (Mapping::Iso8859_5, faces!(iso_8859_5)),
];

#[derive(Clone, Copy)]
pub(super) enum Face {
    Plain,
    Bold,
    Large,
}

impl Face {
    fn font(self, letter: char) -> &'static MonoFont<'static> {
        let script = SCRIPTS
            .iter()
            .find(|(it, _)| it.glyph_mapping().contains(letter));
        script.unwrap_or(&SCRIPTS[0]).1[self as usize]
    }

    /// Pixels across one letter.
    pub fn advance(self) -> usize {
        self.font(' ').character_size.width as usize
    }

    pub fn width_of(self, text: &str) -> usize {
        self.advance() * text.chars().count()
    }
}

/// Places in the palette, row by row. Whatever falls outside is dropped.
pub(super) struct Canvas {
    pub width: usize,
    pub pixels: Vec<u8>,
}

impl Canvas {
    pub fn new(width: usize, height: usize) -> Self {
        let pixels = vec![Ink::Paper as u8; width * height];
        Self { width, pixels }
    }

    pub fn fill(&mut self, (x, y): (usize, usize), (width, height): (usize, usize), place: u8) {
        let columns = x.min(self.width)..(x + width).min(self.width);
        for row in self.pixels.chunks_mut(self.width).skip(y).take(height) {
            row[columns.clone()].fill(place);
        }
    }

    /// Writes from a top left corner, shortening the text to fit `room` pixels.
    pub fn write(&mut self, text: &str, (x, y): (usize, usize), room: usize, face: Face, ink: Ink) {
        let advance = face.advance();
        for (index, letter) in shortened(text, room / advance).chars().enumerate() {
            let corner = Point::new((x + index * advance) as i32, y as i32);
            let style = MonoTextStyle::new(face.font(letter), BinaryColor::On);
            let Ok(_) = Text::with_baseline(
                letter.encode_utf8(&mut [0; 4]),
                corner,
                style,
                Baseline::Top,
            )
            .draw(&mut Pen(self, ink));
        }
    }

    /// Writes plain text up to a top right corner, and returns its width.
    pub fn write_right(&mut self, text: &str, (x, y): (usize, usize), ink: Ink) -> usize {
        let width = Face::Plain.width_of(text).min(x);
        self.write(text, (x - width, y), width, Face::Plain, ink);
        width
    }
}

struct Pen<'a>(&'a mut Canvas, Ink);

impl OriginDimensions for Pen<'_> {
    fn size(&self) -> Size {
        Size::new(
            self.0.width as u32,
            (self.0.pixels.len() / self.0.width) as u32,
        )
    }
}

impl DrawTarget for Pen<'_> {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I>(&mut self, pixels: I) -> Result<(), Infallible>
    where
        I: IntoIterator<Item = Pixel<BinaryColor>>,
    {
        for Pixel(at, _) in pixels {
            self.0
                .fill((at.x as usize, at.y as usize), (1, 1), self.1 as u8);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accented_letters_have_glyphs_of_their_own() {
        let glyph = |letter: char| {
            let mut canvas = Canvas::new(7, 14);
            canvas.write(&letter.to_string(), (0, 0), 7, Face::Plain, Ink::Text);
            canvas.pixels
        };
        let glyphs: std::collections::HashSet<_> = "? eéèłőğλж".chars().map(glyph).collect();
        assert_eq!(glyphs.len(), 10);
        assert_eq!(glyph('水'), glyph('?'));
    }
}
