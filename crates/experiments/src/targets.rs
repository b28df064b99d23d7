//! The targets of a recorded life: when each was held, and where in the world it lies.

use iga_imagination::{Closed, Episode, distance};
use iga_worlds::Observations;
use iga_worlds::toys::{STRIDE, State, Toy};
use serde::Serialize;

use crate::{Error, Rig};

/// The search for a target's place halves its stride this often, to well under a pixel.
const HALVINGS: i32 = 7;

/// One target that a band held.
#[derive(Clone, Debug, Serialize)]
pub struct Target {
    /// Which band held it, from 0 for the fastest.
    pub band: usize,
    /// The step after which it was taken up; 0 is the reset.
    pub step: usize,
    /// The hold and its account.
    pub closed: Closed,
    /// In a toy world, the state that the band would perceive as nearest to it.
    pub place: Option<State>,
}

impl Target {
    /// Whether it was the band's target at this step.
    pub(crate) fn is_held_at(&self, step: usize) -> bool {
        (self.step..self.step + self.closed.steps.max(1) as usize).contains(&step)
    }

    /// Whether it is a target for a toy's slow variable, and not for a place on the square.
    pub(crate) fn is_slow(&self, toy: &Toy) -> bool {
        self.band > 0 && toy.slow.is_some()
    }
}

impl Rig {
    /// Every target of `episode`, in the order in which they were taken up.
    pub fn targets(&self, episode: &Episode) -> Result<Vec<Target>, Error> {
        let mut targets = self.commitments(episode)?;
        if let Some(toy) = &self.toy {
            for target in &mut targets {
                let from = state(&episode.path[target.step].senses);
                target.place = Some(self.locate(toy, target, from)?);
            }
        }
        Ok(targets)
    }

    /// The same, without their places.
    pub(crate) fn commitments(&self, episode: &Episode) -> Result<Vec<Target>, Error> {
        let mut free_from = vec![0; self.settings.bands.len()];
        let mut take_up = |&(band, ref closed): &(usize, Closed)| {
            let (target, free) = (&closed.hold.target, free_from.get_mut(band)?);
            let mut later = episode.path.iter().enumerate().skip(*free);
            let (step, held) =
                later.find_map(|(step, it)| Some((step, it.targets.get(band)?.as_ref()?)))?;
            *free = step + closed.steps as usize;
            (held == target && target.point().len() == self.settings.width()).then(|| Target {
                band,
                step,
                closed: closed.clone(),
                place: None,
            })
        };
        let targets: Option<Vec<_>> = episode.holds.iter().map(&mut take_up).collect();
        let mut targets =
            targets.ok_or_else(|| Error::Refused("a life's holds do not fit its path".into()))?;
        targets.sort_by_key(|it| (it.step, std::cmp::Reverse(it.band)));
        Ok(targets)
    }

    /// A learned latent has no inverse, so this walks downhill from where the agent stood.
    fn locate(&self, toy: &Toy, target: &Target, from: State) -> Result<State, Error> {
        let slice = self.settings.slice(target.band);
        let goal = &target.closed.hold.target.point()[slice.clone()];
        let mut seen = Observations::new(&toy.layout(), 1);
        let mut point = vec![0.0; self.settings.width()];
        let mut gap = |senses: [f64; 3]| -> Result<f64, Error> {
            toy.show(state(&senses), seen.row(0));
            self.frozen.latent.encode(&seen, &mut point)?;
            Ok(distance(&point[slice.clone()], goal))
        };
        let axes = if target.is_slow(toy) { 2..3 } else { 0..3 };
        let mut best = [from.at[0], from.at[1], from.slow];
        let mut least = gap(best)?;
        for stride in (0..HALVINGS).map(|halving| STRIDE / 2f64.powi(halving)) {
            let mut before = f64::INFINITY;
            while least < before {
                before = least;
                for (axis, way) in axes.clone().flat_map(|it| [(it, stride), (it, -stride)]) {
                    let mut next = best;
                    next[axis] = (next[axis] + way).clamp(0.0, 1.0);
                    let found = gap(next)?;
                    if found < least {
                        (best, least) = (next, found);
                    }
                }
            }
        }
        Ok(state(&best))
    }
}

/// The state of a toy world that has these senses.
pub(crate) fn state(senses: &[f64]) -> State {
    let sense = |at: usize| senses.get(at).map_or(0.0, |it| it.clamp(0.0, 1.0));
    State {
        at: [sense(0), sense(1)],
        slow: sense(2),
    }
}
