//! The agent in training: a [`Mind`], its worlds, and the project's PPO as its action head.

use iga_drive::Audit;
use iga_learn::{Iteration, Trainer};
use iga_worlds::{World, derive_seed};

use crate::imagining::true_ending;
use crate::life::Life;
use crate::{Error, Frozen, Imagining, Mind, Settings, Trained, stored};

const KIND: &str = "checkpoint of an imagining agent";
/// The learner numbers its streams up from 0, so this one is never among them.
const TRUNK_STREAM: u64 = u64::MAX - 1;

/// An imagination-gated agent that is learning.
pub struct Agent {
    mind: Mind,
    trainer: Trainer<Imagining>,
    seed: u64,
}

impl Agent {
    /// Starts a run of `total_steps` in `settings.learner.worlds` copies of one world.
    pub fn new(
        worlds: Vec<Box<dyn World>>,
        frozen: Frozen,
        settings: Settings,
        seed: u64,
        total_steps: u64,
    ) -> Result<Self, Error> {
        let none = || Error::Refused("there are no worlds; give at least one".into());
        let layout = &worlds.first().ok_or_else(none)?.spec().layout;
        let mind = Mind::new(frozen, settings, layout, derive_seed(seed, TRUNK_STREAM))?;
        Self::with_mind(worlds, mind, seed, total_steps)
    }

    /// Starts a run with a new action head, and a `mind` that may have lived before.
    pub fn with_mind(
        worlds: Vec<Box<dyn World>>,
        mind: Mind,
        seed: u64,
        total_steps: u64,
    ) -> Result<Self, Error> {
        let trainer = Trainer::new(wrap(worlds, &mind)?, learner(&mind), seed, total_steps)?;
        Ok(Self {
            mind,
            trainer,
            seed,
        })
    }

    /// Carries on from a [`Self::checkpoint`], which holds the settings and the seed.
    ///
    /// `frozen` must be the run's own. With the same `total_steps`, and worlds whose lives
    /// are fixed by seed and actions, the run goes on exactly as if it had never stopped.
    pub fn resume(
        worlds: Vec<Box<dyn World>>,
        frozen: Frozen,
        total_steps: u64,
        bytes: &[u8],
    ) -> Result<Self, Error> {
        let (mind, (seed, lives), bytes) =
            stored::read::<(u64, Vec<Option<Life>>)>(KIND, bytes, frozen)?;
        let mut worlds = wrap(worlds, &mind)?;
        (worlds.iter_mut().zip(lives)).for_each(|(world, life)| world.restore(life));
        let trainer = Trainer::resume(worlds, learner(&mind), seed, total_steps, bytes)?;
        Ok(Self {
            mind,
            trainer,
            seed,
        })
    }

    /// Lives one rollout and learns from it. Fails if the frozen half has changed.
    pub fn iterate(&mut self) -> Result<Iteration, Error> {
        self.mind.check_frozen()?;
        let mut iteration = self.trainer.iterate()?;
        for life in &mut iteration.lives {
            life.ending = true_ending(life.ending, &life.measures);
        }
        Ok(iteration)
    }

    /// Everything that [`Self::resume`] needs but the frozen half.
    pub fn checkpoint(&self) -> Result<Vec<u8>, Error> {
        let lives: Vec<_> = self.trainer.worlds().iter().map(|it| &it.life).collect();
        let learner = self.trainer.checkpoint();
        stored::write(KIND, &self.mind, (self.seed, lives), &learner)
    }

    /// A copy of the agent as it now stands, to play or to store.
    pub fn trained(&self) -> Trained {
        Trained::new(self.mind.detached(), self.trainer.policy().into())
    }

    /// Its mind.
    pub fn mind(&self) -> &Mind {
        &self.mind
    }

    /// The checks of all its pay so far.
    pub fn audit(&self) -> Audit {
        self.mind.audit()
    }

    /// The names of the measures of each life in an [`Iteration`].
    pub fn measures(&self) -> &[String] {
        &self.trainer.worlds()[0].spec().measures
    }

    /// Steps taken so far, over all worlds.
    pub fn steps(&self) -> u64 {
        self.trainer.steps()
    }

    /// Whether the run has taken all its steps.
    pub fn is_done(&self) -> bool {
        self.trainer.is_done()
    }
}

fn wrap(worlds: Vec<Box<dyn World>>, mind: &Mind) -> Result<Vec<Imagining>, Error> {
    (worlds.into_iter().map(|world| Imagining::new(world, mind))).collect()
}

/// The worlds share one memory, so their order must not be left to threads.
fn learner(mind: &Mind) -> iga_learn::Settings {
    iga_learn::Settings {
        serial_worlds: true,
        ..mind.settings().learner
    }
}
