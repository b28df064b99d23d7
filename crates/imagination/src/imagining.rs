//! A world as the agent lives it.

use iga_worlds::{Action, Ending, Layout, Observation, Spec, Step, World, WorldError};

use crate::flinch::Flinch;
use crate::life::{Life, MEASURES, view_width};
use crate::mind::Thought;
use crate::{Error, Eye, Hold, Imagined, Lookahead, Mind, Perceived};

/// A world whose reward is the agent's pay, and whose observation is what the action head reads.
///
/// Any learner may train in it, and can reach nothing else. It shows the trunk's features,
/// the present, the way to the targets, each hold's state and the clock. Since the clock is
/// shown and a life is finite, running out of time ends it as [`Ending::Terminated`].
///
/// Its measures are the world's, then `task_reward`, `value_pay`, `progress_pay`, `novelty_pay`,
/// `holds`, `arrivals`, `capped`, `vetoes`, `flinches`, `claim_error` and `timed_out`.
pub struct Imagining {
    world: Box<dyn World>,
    mind: Mind,
    eye: Eye,
    spec: Spec,
    pub(crate) life: Option<Life>,
    /// How many steps of a stored life the world has been brought through, until that is all.
    replayed: Option<u32>,
    pub(crate) is_recorded: bool,
    is_over: bool,
}

impl Imagining {
    /// `world`, lived in by `mind`.
    pub fn new(world: Box<dyn World>, mind: &Mind) -> Result<Self, Error> {
        let thought = mind.lock();
        let (frozen, settings) = (&thought.frozen, &thought.known.settings);
        if settings.flinch.is_some() {
            Lookahead::check(frozen.lookahead.as_ref(), &*world)?;
        }
        let mut spec = world.spec().clone();
        spec.layout = Layout {
            numbers: view_width(settings),
            ..Layout::default()
        };
        spec.measures.extend(MEASURES.map(String::from));
        Ok(Self {
            world,
            mind: mind.clone(),
            eye: Eye::new(frozen.latent.clone(), thought.known.fingerprint.layout()),
            spec,
            life: None,
            replayed: None,
            is_recorded: false,
            is_over: true,
        })
    }

    /// Where the world is, once a life has begun.
    pub fn perceived(&self) -> Option<&Perceived> {
        self.life.as_ref().map(|life| &life.now)
    }

    /// The imagination channels: each band's target, or the present where it has none.
    pub fn channels(&self) -> Option<Imagined> {
        self.life.as_ref().map(Life::channels)
    }

    /// What each band holds, fastest first.
    pub fn holds(&self) -> impl Iterator<Item = Option<&Hold>> {
        let rungs = self.life.iter().flat_map(|life| &life.rungs);
        rungs.map(|rung| rung.register.hold())
    }

    /// Takes up a stored life. The learner's replay of it then moves only the world.
    pub(crate) fn restore(&mut self, life: Option<Life>) {
        self.replayed = life.is_some().then_some(0);
        self.life = life;
    }

    fn begin(&mut self, seed: u64) -> Result<(), Error> {
        self.is_over = true;
        self.world.reset(seed)?;
        let stored = self.life.take().filter(|life| life.seed == seed);
        if let (Some(life), Some(0)) = (stored, self.replayed.take()) {
            self.replayed = (life.steps > 0).then_some(0);
            self.life = Some(life);
        } else {
            let mut thought = self.mind.lock();
            let now = perceive(&mut self.eye, &*self.world, &mut thought)?;
            self.life = Some(Life::begin(&mut thought, seed, now, self.is_recorded)?);
        }
        self.is_over = false;
        Ok(())
    }

    fn live(&mut self, action: Action<'_>) -> Result<Step, Error> {
        let Some(life) = self.life.as_mut().filter(|_| !self.is_over) else {
            return Err(Error::Refused("no life is under way; reset first".into()));
        };
        if let Some(step) = self.replayed {
            let flinch = life.flinches.binary_search_by_key(&step, |(step, _)| *step);
            let action = flinch.map_or(action, |at| life.flinches[at].1.action());
            let ending = self.world.step(action)?.ending;
            self.replayed = Some(step + 1).filter(|&done| done < life.steps && ending.is_none());
            return Ok(Step {
                reward: 0.0,
                ending,
            });
        }
        let thought = &mut *self.mind.lock();
        let (frozen, known) = (&thought.frozen, &thought.known);
        let mut instead = None;
        if let (Some(threshold), Some(lookahead)) = (known.settings.flinch, &frozen.lookahead) {
            let mut flinch = Flinch {
                threshold,
                lookahead,
                heads: &frozen.heads,
                sightings: &known.sightings,
                eye: &mut self.eye,
                world: &*self.world,
            };
            instead = flinch.replace(action, &mut life.rng)?;
        }
        let step = (self.world).step(instead.as_ref().map_or(action, |act| act.action()))?;
        life.flinches.extend(instead.map(|act| (life.steps, act)));
        // It is only scored, and a stored life has no room for a number that is not finite.
        life.tally.task_reward += Some(step.reward).filter(|it| it.is_finite()).unwrap_or(0.0);
        let is_last = life.steps + 1 >= known.settings.life;
        let ending = step.ending.or(is_last.then_some(Ending::TimeOut));
        let now = perceive(&mut self.eye, &*self.world, thought)?;
        let pay = life.advance(thought, now, ending)?;
        self.is_over = ending.is_some();
        Ok(Step {
            reward: pay.amount(),
            ending: match ending {
                Some(Ending::TimeOut) => Some(Ending::Terminated),
                other => other,
            },
        })
    }
}

/// Where the world is, once whatever is in view from there has been noted.
fn perceive(eye: &mut Eye, world: &dyn World, mind: &mut Thought) -> Result<Perceived, Error> {
    let now = eye.perceive(world)?;
    if let Some(lookout) = &mind.frozen.lookout {
        for sighting in lookout.look(world, &now)? {
            mind.known.sightings.add(sighting, now.point().len())?;
        }
    }
    Ok(now)
}

/// How a life really ended, given the ending and the measures that [`Imagining`] reported.
pub(crate) fn true_ending(reported: Ending, measures: &[f64]) -> Ending {
    match measures.last() {
        Some(1.0) => Ending::TimeOut,
        _ => reported,
    }
}

impl World for Imagining {
    iga_worlds::forward!(world: sense, render);

    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        self.begin(seed).map_err(Error::boxed)
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        self.live(action).map_err(Error::boxed)
    }

    fn observe(&self, observation: Observation<'_>) {
        let view = self.life.iter().flat_map(|life| &life.view);
        (observation.numbers.iter_mut().zip(view)).for_each(|(number, seen)| *number = *seen);
    }

    fn measure(&self, measures: &mut [f64]) {
        let (own, added) = measures.split_at_mut(self.world.spec().measures.len());
        self.world.measure(own);
        added.copy_from_slice(&self.life.as_ref().map(Life::measures).unwrap_or_default());
    }
}

#[cfg(test)]
mod tests {
    use iga_drive::Check;

    use super::*;
    use crate::Preset;

    #[test]
    fn the_audit_catches_progress_that_the_world_did_not_make() {
        let preset = Preset::named("trap-corridor").unwrap();
        let (frozen, settings) = (preset.frozen.clone(), preset.settings.clone());
        let mind = Mind::new(frozen, settings, &preset.toy.layout(), 0).unwrap();
        let mut world = Imagining::new(preset.world(), &mind).unwrap();
        world.reset(0).unwrap();
        assert!(world.holds().all(|hold| hold.is_some()));
        world.life.as_mut().unwrap().now.0[0] += 1.0;
        let still = Action::Continuous(&[0.0; 2]);
        while world.step(still).unwrap().ending.is_none() {}
        let checks: Vec<_> = mind.audit().faults.iter().map(|it| it.check).collect();
        assert_eq!(checks, [Check::Hold, Check::Bound, Check::Life]);
    }
}
