//! A recorded life of the imagining agent, with the target that it holds.

use iga_worlds::Frame;
use iga_worlds::toys::Point;

use super::captioned::{Captioned, print};
use super::take::chosen;
use super::{Cut, Replay};
use crate::targets::state;
use crate::words::{ended, figure};
use crate::{Error, Run};

/// The ring that marks a target lies between these distances from it, on the unit square.
const RING: std::ops::Range<f64> = 0.02..0.03;
const RING_COLOUR: [u8; 3] = [255, 255, 255];

pub(super) fn film(run: &Run, cut: Cut) -> Result<Replay, Error> {
    let (episode, rig) = (
        chosen(run, cut.life, |life| life.episode)?,
        run.recipe().rig()?,
    );
    let (Some(toy), Some(length)) = (&rig.toy, episode.path.len().checked_sub(1)) else {
        return Err(Error::at(run.folder(), "this life has no path to show"));
    };
    let targets = rig.targets(&episode)?;
    let (mut replay, steps) = cut.plan(length)?;
    let shoot = |&step: &usize| {
        let (now, so_far) = (state(&episode.path[step].senses), &episode.path[..=step]);
        let mut picture = toy.picture(now);
        let pay = figure(so_far.iter().map(|it| it.pay).sum());
        let mut parts = vec![format!("step {step}"), format!("pay {pay}")];
        parts.extend((toy.slow.as_ref()).map(|it| format!("{} {:.2}", it.name(), now.slow)));
        for target in targets.iter().filter(|it| it.is_held_at(step)) {
            match target.place {
                Some(it) if target.is_slow(toy) => parts.push(format!("aiming at {:.2}", it.slow)),
                Some(it) => ring(&mut picture, it.at),
                None => {}
            }
        }
        parts.extend(episode.path[step].flinched.then(|| "flinched".into()));
        parts.extend((step == length).then(|| ended(episode.ending).into()));
        let heading = format!("{}: the ring is the imagined target", run.recipe().world);
        Captioned {
            picture,
            caption: [heading, parts.join(", ")],
            pauses: step == replay.to,
        }
    };
    let frames: Vec<_> = steps.iter().map(shoot).collect();
    replay.gif = print(&frames, cut.fps).map_err(Error::Refused)?;
    Ok(replay)
}

fn ring(picture: &mut Frame, [x, y]: Point) {
    let side = picture.width;
    let share = |pixels: usize| (pixels as f64 + 0.5) / side as f64;
    for (at, pixel) in picture.rgb.as_chunks_mut().0.iter_mut().enumerate() {
        if RING.contains(&(share(at % side) - x).hypot(1.0 - share(at / side) - y)) {
            *pixel = RING_COLOUR;
        }
    }
}
