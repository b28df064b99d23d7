//! The veto at acting time.

use std::sync::Arc;

use iga_worlds::{Action, ActionSpace, Layout, Observations, World};
use rand::Rng;
use rand::seq::SliceRandom;

use crate::sightings::Sightings;
use crate::{Act, Error, Eye, Heads};

/// Random actions that are tried before standing still.
const TRIES: usize = 4;

/// How the flinch foresees what an action leads to.
#[derive(Clone)]
pub enum Lookahead {
    /// By taking the step in a [fork](World::fork) of the world, and asking the bad evaluator.
    Exact,
    /// By a frozen model, which vetoes at the margin that it was audited at.
    Armed(Armed),
}

type Swap = dyn Fn(&Observations, usize) -> Result<usize, iga_flinch::Error> + Send + Sync;

/// A model that has passed its audits. It comes only from an [`iga_flinch::Flinch`].
#[derive(Clone)]
pub struct Armed {
    layout: Layout,
    choices: usize,
    swap: Arc<Swap>,
}

impl<M: iga_flinch::Model + 'static> From<iga_flinch::Flinch<M>> for Lookahead {
    fn from(flinch: iga_flinch::Flinch<M>) -> Self {
        Self::Armed(Armed {
            layout: flinch.layout().clone(),
            choices: flinch.choices(),
            swap: Arc::new(move |seen, chosen| {
                Ok(flinch.judge(seen, &mut Vec::new())?.swap(chosen))
            }),
        })
    }
}

impl Lookahead {
    /// Refuses a flinch that would have to guess.
    pub fn check(lookahead: Option<&Self>, world: &dyn World) -> Result<(), Error> {
        let spec = world.spec();
        match (lookahead, &spec.actions) {
            (None, _) => Err(Error::Refused(
                "`flinch` is set, but there is no lookahead; \
                 give an exact one or an armed model, or leave `flinch` out"
                    .into(),
            )),
            (Some(Self::Exact), _) => fork(world).map(drop),
            (Some(Self::Armed(it)), ActionSpace::Discrete(names))
                if it.choices == names.len() && it.layout == spec.layout =>
            {
                Ok(())
            }
            (Some(Self::Armed(it)), actions) => Err(Error::Refused(format!(
                "the model was audited on {:?} and {} actions, but the world has {:?} \
                 and {actions:?}; arm one in this world",
                it.layout, it.choices, spec.layout
            ))),
        }
    }
}

fn fork(world: &dyn World) -> Result<Box<dyn World>, Error> {
    let reason = "an exact lookahead needs a world that forks, and this one does not; \
                  implement `fork`, or give an armed model";
    world.fork().ok_or_else(|| Error::Refused(reason.into()))
}

/// What the flinch needs to judge one step.
pub(crate) struct Flinch<'a> {
    pub threshold: f64,
    pub lookahead: &'a Lookahead,
    pub heads: &'a Heads,
    pub sightings: &'a Sightings,
    pub eye: &'a mut Eye,
    pub world: &'a dyn World,
}

impl Flinch<'_> {
    /// What to do instead of `action`, if it is dangerous.
    ///
    /// With an exact lookahead, that is the first safe one of some random actions and standing
    /// still, or of all the discrete actions. Where nothing is safe, it is the least dangerous.
    pub fn replace(
        &mut self,
        action: Action<'_>,
        rng: &mut impl Rng,
    ) -> Result<Option<Act>, Error> {
        if let Lookahead::Armed(armed) = self.lookahead {
            let chosen = action.index(armed.choices)?;
            let taken = (armed.swap)(self.eye.observe(self.world)?, chosen);
            let taken = taken.map_err(|cause| Error::Supplied(cause.into()))?;
            return Ok((taken != chosen).then_some(Act::Discrete(taken)));
        }
        let (mut least, mut best) = (self.danger(action)?, None);
        if least <= self.threshold {
            return Ok(None);
        }
        for act in alternatives(&self.world.spec().actions, rng)? {
            let danger = self.danger(act.action())?;
            if danger < least {
                (least, best) = (danger, Some(act));
            }
            if least <= self.threshold {
                break;
            }
        }
        Ok(best)
    }

    fn danger(&mut self, action: Action<'_>) -> Result<f64, Error> {
        let mut copy = fork(self.world)?;
        copy.step(action)?;
        let next = self.eye.perceive(&*copy)?;
        let supposed = self.heads.bad.at(next.point())?;
        Ok(self.sightings.danger(next.point(), supposed))
    }
}

fn alternatives(space: &ActionSpace, rng: &mut impl Rng) -> Result<Vec<Act>, Error> {
    match space {
        ActionSpace::Discrete(names) => {
            let mut all: Vec<_> = (0..names.len()).map(Act::Discrete).collect();
            all.shuffle(rng);
            Ok(all)
        }
        ActionSpace::Continuous { low, high } => {
            let still = low
                .iter()
                .zip(high)
                .map(|(low, high)| low.max(0.0).min(*high));
            let tries = (0..TRIES).map(|_| Act::random(space, rng));
            tries
                .chain([Ok(Act::Continuous(still.collect()))])
                .collect()
        }
    }
}
