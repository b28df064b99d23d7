//! An agent that has stopped learning.

use std::sync::Arc;

use iga_drive::EventKind;
use iga_learn::{Actor, Policy};
use iga_worlds::{Ending, Observations, World};

use crate::imagining::true_ending;
use crate::{Act, Episode, Error, Frozen, Imagining, Mind, Moment, stored};

const KIND: &str = "trained imagining agent";

/// A mind and its action head, to play or to store.
#[derive(Clone)]
pub struct Trained {
    mind: Mind,
    policy: Arc<Policy>,
}

impl Trained {
    pub(crate) fn new(mind: Mind, policy: Arc<Policy>) -> Self {
        Self { mind, policy }
    }

    /// A copy of its mind.
    pub fn mind(&self) -> Mind {
        self.mind.detached()
    }

    /// Its action head, which acts in an [`Imagining`] world.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Everything but the frozen half, as a safetensors file.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        stored::write(KIND, &self.mind, (), &self.policy.to_bytes())
    }

    /// Reads what [`Self::to_bytes`] wrote. `frozen` must be the half that it trained with.
    pub fn from_bytes(bytes: &[u8], frozen: Frozen) -> Result<Self, Error> {
        let (mind, (), policy) = stored::read(KIND, bytes, frozen)?;
        Ok(Self::new(mind, Policy::from_bytes(policy)?.into()))
    }

    /// Lives and records one life, with actions sampled as in training. It leaves no memory.
    pub fn play(&self, world: Box<dyn World>, seed: u64) -> Result<Episode, Error> {
        let mut world = Imagining::new(world, &self.mind())?;
        let (own, trained) = (&world.spec().actions, self.policy.actions());
        if own != trained {
            return Err(Error::Refused(format!(
                "the world takes {own:?}, and not {trained:?}; use the world that the agent trained in"
            )));
        }
        world.is_recorded = true;
        let mut actor = Actor::new(self.policy.clone(), seed);
        let mut seen = Observations::new(&world.spec().layout, 1);
        let mut episode = Episode {
            seed,
            ending: Ending::TimeOut,
            senses: world.spec().senses.clone(),
            path: Vec::new(),
            holds: Vec::new(),
            events: Vec::new(),
            measures: Default::default(),
        };
        world.reset(seed)?;
        episode.tell(EventKind::Began, "began");
        record(&mut episode, &mut world, None, 0.0);
        let ending = loop {
            world.observe(seen.row(0));
            let action = actor.act(&seen, false)?[0];
            let step = world.step(action)?;
            record(&mut episode, &mut world, Some(action.into()), step.reward);
            if let Some(ending) = step.ending {
                break ending;
            }
        };
        let names = &world.spec().measures;
        let mut measures = vec![0.0; names.len()];
        world.measure(&mut measures);
        episode.end(true_ending(ending, &measures));
        let named = names.iter().cloned().zip(measures);
        episode.measures = named.filter(|(_, value)| value.is_finite()).collect();
        Ok(episode)
    }
}

fn record(episode: &mut Episode, world: &mut Imagining, chosen: Option<Act>, pay: f64) {
    let mut senses = vec![0.0; world.spec().senses.len()];
    if !world.sense(&mut senses) {
        senses.clear();
    }
    let targets = world.holds().map(|hold| Some(hold?.target.clone()));
    let targets = targets.collect();
    let life = world.life.as_mut().expect("the world was reset");
    let flinch = (life.flinches.last()).filter(|(step, _)| step + 1 == life.steps);
    episode.path.push(Moment {
        action: flinch.map(|(_, act)| act.clone()).or(chosen),
        flinched: flinch.is_some(),
        pay,
        senses,
        point: life.now.point().into(),
        targets,
    });
    if flinch.is_some() {
        episode.tell(EventKind::Vetoed, "flinched from a dangerous step");
    }
    let notes = life.notes.iter_mut().flat_map(std::mem::take);
    notes.for_each(|note| episode.add(note));
}
