//! Any pictures as a GIF, with a few lines of text under each.

use std::path::Path;

use iga_worlds::Frame;

use super::LAST_PAUSE;
use super::canvas::{Canvas, Face};
use super::encode::Reel;
use super::palette::{Ink, Palette};
use crate::{Error, files};

const MARGIN: usize = 8;
const LINE: usize = 16;
/// Small pictures are enlarged to about this many pixels across.
const WIDTH: usize = 320;

/// One frame of a film.
#[derive(Clone, Debug)]
pub struct Captioned {
    /// The picture, which is of one size throughout.
    pub picture: Frame,
    /// A heading, and a line under it.
    pub caption: [String; 2],
    /// Whether the frame stays long enough to read.
    pub pauses: bool,
}

/// Writes a GIF of `fps` frames a second, in place of any file at `path`.
pub fn save_captioned(frames: &[Captioned], fps: u16, path: &Path) -> Result<(), Error> {
    files::write(path, print(frames, fps).map_err(|it| Error::at(path, it))?)
}

pub(super) fn print(frames: &[Captioned], fps: u16) -> Result<Vec<u8>, String> {
    let first = frames.first();
    let Frame { width, height, .. } = first.ok_or("there is nothing to film")?.picture;
    let zoom = WIDTH.div_ceil(width);
    let (room, text_top) = (width * zoom, height * zoom + 2 * MARGIN);
    let size = (room + 2 * MARGIN, text_top + 2 * LINE + MARGIN);
    let palette = Palette::fit(frames.iter().map(|frame| &frame.picture));
    let print = || {
        let mut reel = Reel::new(size.0, size.1, &palette)?;
        for frame in frames {
            let mut canvas = Canvas::new(size.0, size.1);
            for (at, &colour) in frame.picture.rgb.as_chunks().0.iter().enumerate() {
                let corner = (MARGIN + at % width * zoom, MARGIN + at / width * zoom);
                canvas.fill(corner, (zoom, zoom), palette.place(colour));
            }
            let [heading, line] = &frame.caption;
            canvas.write(heading, (MARGIN, text_top), room, Face::Plain, Ink::Faint);
            canvas.write(line, (MARGIN, text_top + LINE), room, Face::Bold, Ink::Text);
            reel.add(
                canvas,
                if frame.pauses {
                    LAST_PAUSE / 2
                } else {
                    100 / fps.max(1)
                },
            )?;
        }
        reel.finish()
    };
    print().map_err(|cause| cause.to_string())
}
