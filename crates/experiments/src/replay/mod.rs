//! A recorded life as a GIF: the world beside the live agenda.
//!
//! The agenda and pay come from the recording. The pictures come from taking
//! its actions again, and are used only if the world then repeats the whole
//! life: every reading, every payment, the ending and the final measures.

mod canvas;
mod captioned;
mod encode;
mod imagined;
mod palette;
mod panel;
mod take;

use std::path::Path;

use serde::Serialize;

use crate::{Error, Run, WorldSource, files};
use canvas::Canvas;
pub use captioned::{Captioned, save_captioned};
use encode::Reel;
use palette::Palette;
use panel::Panel;
use take::{Chosen, Take};

/// A longer stretch is shown every few steps.
const MOST_FRAMES: usize = 500;
/// Browsers slow down anything faster.
pub const MOST_FPS: u16 = 50;
/// How long the last frame stays, in hundredths of a second.
const LAST_PAUSE: u16 = 250;

/// Which part of which life to show.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    /// Which recorded life, from 1.
    pub life: usize,
    /// The first step; 0 is the reset.
    pub from: usize,
    /// The last step, if it comes before the end.
    pub to: Option<usize>,
    /// Frames a second.
    pub fps: u16,
}

impl Default for Cut {
    fn default() -> Self {
        Self {
            life: 1,
            from: 0,
            to: None,
            fps: 10,
        }
    }
}

impl Cut {
    /// A replay with no pictures yet, and the steps that it shows of a life this long.
    fn plan(self, length: usize) -> Result<(Replay, Vec<usize>), Error> {
        let (from, to) = (self.from, self.to.unwrap_or(length).min(length));
        if from > to {
            return Err(Error::Refused(format!(
                "--from is {from}, which is past step {to}, where the replay ends"
            )));
        }
        // An even stride would make a to-and-fro look like standing still.
        let stride = (to - from).div_ceil(MOST_FRAMES) | 1;
        let replay = Replay {
            gif: Vec::new(),
            from,
            to,
            stride,
            undrawn: Vec::new(),
        };
        Ok((replay, (from..to).step_by(stride).chain([to]).collect()))
    }
}

/// A finished GIF, and what it shows.
#[derive(Clone, Debug, Serialize)]
pub struct Replay {
    /// The file's bytes.
    #[serde(skip)]
    pub gif: Vec<u8>,
    /// The first step shown.
    pub from: usize,
    /// The last step shown.
    pub to: usize,
    /// Steps from one frame to the next.
    pub stride: usize,
    /// For each run that is shown without its world, the reason.
    pub undrawn: Vec<String>,
}

impl Replay {
    /// Films a finished run, or two side by side.
    pub fn film(
        run: &Run,
        other: Option<&Run>,
        cut: Cut,
        source: &dyn WorldSource,
    ) -> Result<Self, Error> {
        if !(1..=MOST_FPS).contains(&cut.fps) {
            return Err(Error::Refused(format!(
                "--fps is {}, but must be from 1 to {MOST_FPS}",
                cut.fps
            )));
        }
        let runs = std::iter::once(run).chain(other);
        if runs.clone().any(|run| run.recipe().imagination.is_some()) {
            let problem = "a run of the imagining agent is replayed alone; give only one run";
            return match other {
                None => imagined::film(run, cut),
                Some(_) => Err(Error::Refused(problem.into())),
            };
        }
        let lives: Vec<_> = runs
            .map(|run| Chosen::new(run, cut.life))
            .collect::<Result<_, _>>()?;
        let longest = lives.iter().map(Chosen::length).max().unwrap_or(0);
        let (planned, steps) = cut.plan(longest)?;
        let takes: Vec<_> = lives
            .iter()
            .map(|life| life.take(&steps, source))
            .collect::<Result<_, _>>()?;
        let reason = |take: &Take| Some(format!("{}: {}", take.name, take.views.as_ref().err()?));
        Ok(Self {
            gif: print(&takes, cut.fps).map_err(|it| Error::Refused(it.to_string()))?,
            undrawn: takes.iter().filter_map(reason).collect(),
            ..planned
        })
    }

    /// Writes the GIF, in place of any file at `path`.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        files::write(path, &self.gif)
    }
}

fn print(takes: &[Take], fps: u16) -> Result<Vec<u8>, gif::EncodingError> {
    let views = takes.iter().flat_map(|take| take.views.iter().flatten());
    let palette = Palette::fit(views.map(|view| &view.picture));
    let panels = Panel::lay_out(takes);
    let width = panels.iter().map(|it| it.right).max().unwrap_or(0);
    let height = panels.iter().map(|it| it.bottom).max().unwrap_or(0);
    let mut reel = Reel::new(width, height, &palette)?;
    let frames = takes.iter().map(|it| it.shots.len()).max().unwrap_or(0);
    for frame in 0..frames {
        let mut canvas = Canvas::new(width, height);
        for panel in &panels {
            panel.draw(&mut canvas, frame, &palette);
        }
        let is_last = frame + 1 == frames;
        reel.add(
            canvas,
            if is_last {
                LAST_PAUSE
            } else {
                (100 + fps / 2) / fps
            },
        )?;
    }
    reel.finish()
}
