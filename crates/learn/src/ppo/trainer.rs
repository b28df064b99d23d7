//! The public face of training. It holds the worlds, and is all that is compiled for each world type.

use iga_worlds::World;

use super::learner::Learner;
use super::{Life, Losses};
use crate::{Error, Policy, Settings};

/// What one rollout and update gave.
#[derive(Clone, Debug, PartialEq)]
pub struct Iteration {
    /// The lives that ended, by the step at which they did and then by world.
    pub lives: Vec<Life>,
    /// How the update went.
    pub losses: Losses,
}

/// Trains a policy in several copies of a world.
///
/// ```
/// use iga_learn::{Settings, Trainer};
/// use iga_worlds::BoatRace;
///
/// let settings = Settings::default();
/// let worlds = vec![BoatRace::new(); settings.worlds];
/// let mut trainer = Trainer::new(worlds, settings, 0, 30_000)?;
/// while !trainer.is_done() {
///     for life in trainer.iterate()?.lives {
///         println!("{} laps", life.measures[0]);
///     }
/// }
/// # Ok::<(), iga_learn::Error>(())
/// ```
pub struct Trainer<W: World> {
    worlds: Vec<W>,
    learner: Learner,
}

fn erased<W: World>(worlds: &mut [W]) -> Vec<&mut dyn World> {
    worlds.iter_mut().map(|world| world as _).collect()
}

impl<W: World> Trainer<W> {
    /// Starts a run of `total_steps`, rounded up to whole rollouts, and resets the worlds.
    ///
    /// There must be `settings.worlds` worlds, all of one shape.
    pub fn new(
        mut worlds: Vec<W>,
        settings: Settings,
        seed: u64,
        total_steps: u64,
    ) -> Result<Self, Error> {
        let mut all = erased(&mut worlds);
        let mut learner = Learner::new(&all, settings, seed, total_steps)?;
        learner.seat(&mut all)?;
        Ok(Self { worlds, learner })
    }

    /// Carries on from a [`Self::checkpoint`], replaying each open life in new `worlds`.
    ///
    /// The settings and seed must be the run's own. With the same
    /// `total_steps`, and worlds whose lives are fixed by seed and actions,
    /// the run goes on exactly as if it had never stopped.
    pub fn resume(
        mut worlds: Vec<W>,
        settings: Settings,
        seed: u64,
        total_steps: u64,
        bytes: &[u8],
    ) -> Result<Self, Error> {
        let mut all = erased(&mut worlds);
        let mut learner = Learner::new(&all, settings, seed, total_steps)?;
        learner.restore(bytes)?;
        learner.seat(&mut all)?;
        Ok(Self { worlds, learner })
    }

    /// Goes on from a copy of `policy`, which must have this run's shapes.
    pub fn warm_start(&mut self, policy: &Policy) -> Result<(), Error> {
        self.learner.adopt(policy.clone())
    }

    /// Gathers one rollout and learns from it.
    ///
    /// After an error the rollout is lost, but the trainer can still make a
    /// checkpoint or try again.
    pub fn iterate(&mut self) -> Result<Iteration, Error> {
        self.learner.iterate(&mut erased(&mut self.worlds))
    }

    /// Everything that [`Self::resume`] needs.
    pub fn checkpoint(&self) -> Vec<u8> {
        self.learner.checkpoint()
    }

    /// Steps taken so far, over all worlds.
    pub fn steps(&self) -> u64 {
        self.learner.steps
    }

    /// Whether the run has taken all its steps.
    pub fn is_done(&self) -> bool {
        self.learner.steps >= self.learner.total_steps
    }

    /// The policy as it now stands.
    pub fn policy(&self) -> &Policy {
        &self.learner.policy
    }

    /// The worlds, each in the middle of a life.
    pub fn worlds(&self) -> &[W] {
        &self.worlds
    }
}
