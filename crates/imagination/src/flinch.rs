//! The veto at acting time.

use std::sync::Arc;

use iga_worlds::{Action, ActionSpace, World, WorldError};
use rand::Rng;
use rand::seq::SliceRandom;

use crate::latent::check_point;
use crate::sightings::Sightings;
use crate::{Act, Error, Eye, Heads, Imagined, Perceived};

/// Random actions that are tried before standing still.
const TRIES: usize = 4;
const LEAST_RANKING: f64 = 0.70;
const LEAST_BLAME: f64 = 0.55;

/// How the flinch foresees the next state.
#[derive(Clone)]
pub enum Lookahead {
    /// By taking the step in a [fork](World::fork) of the world.
    Exact,
    /// By a frozen model that has passed its audits.
    Model(Arc<dyn Model>),
}

/// How a model did on held-out steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ModelAudit {
    /// The area under the ROC curve for ranking real harms. It must be at least 0.70.
    pub ranking: f64,
    /// The share of harms at which the action taken was foreseen to be worse
    /// than the others' mean. It must be at least 0.55.
    pub blame: f64,
}

/// A frozen model of what an action leads to.
pub trait Model: Send + Sync {
    /// Its held-out audit.
    fn audit(&self) -> ModelAudit;

    /// Changes `next`, which starts as the present, to the point that `action` should lead to.
    fn predict(
        &self,
        world: &dyn World,
        action: Action<'_>,
        next: &mut Imagined,
    ) -> Result<(), WorldError>;
}

impl Lookahead {
    /// Refuses a flinch that would have to guess.
    pub(crate) fn check(lookahead: Option<&Self>, world: &dyn World) -> Result<(), Error> {
        match lookahead {
            None => Err(Error::Refused(
                "`flinch` is set, but there is no lookahead; \
                 give an exact one or a frozen model, or leave `flinch` out"
                    .into(),
            )),
            Some(Self::Exact) => fork(world).map(drop),
            Some(Self::Model(model)) => match model.audit() {
                it if it.ranking >= LEAST_RANKING && it.blame >= LEAST_BLAME => Ok(()),
                ModelAudit { ranking, blame } => Err(Error::Refused(format!(
                    "the model ranks harms at {ranking} and blames the action at {blame}, and may \
                     veto only from {LEAST_RANKING} and {LEAST_BLAME}; fit a better one"
                ))),
            },
        }
    }
}

fn fork(world: &dyn World) -> Result<Box<dyn World>, Error> {
    let reason = "an exact lookahead needs a world that forks, and this one does not; \
                  implement `fork`, or give a frozen model";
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
    pub now: &'a Perceived,
}

impl Flinch<'_> {
    /// What to do instead of `action`, if it is dangerous.
    ///
    /// That is the first safe one of some random actions and standing still, or of all the
    /// discrete actions. Where nothing is safe, it is the least dangerous.
    pub fn replace(
        &mut self,
        action: Action<'_>,
        rng: &mut impl Rng,
    ) -> Result<Option<Act>, Error> {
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
        let next = match self.lookahead {
            Lookahead::Exact => {
                let mut copy = fork(self.world)?;
                copy.step(action)?;
                Imagined::new(self.eye.perceive(&*copy)?.0)
            }
            Lookahead::Model(model) => {
                let mut next = Imagined::new(self.now.point());
                model.predict(self.world, action, &mut next)?;
                check_point("the model", next.point())?;
                next
            }
        };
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
