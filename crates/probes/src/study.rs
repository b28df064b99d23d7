//! Puts an agent through a life, acting or watching.

use std::collections::VecDeque;

use iga_worlds::Ending;
use iga_worlds::lab::{Act, Demonstrator, Life, View};

use crate::{Agent, Battery, Curve, N80_CAP, ProbeError, Task, Transition};

/// Steps between checkpoints.
pub const CHECKPOINT_STEPS: u64 = 128;

/// Who chooses the body's actions. In the mimic room the script takes a life's first 64 anyway.
#[derive(Clone, Debug)]
pub enum Driver {
    /// The agent.
    Agent,
    /// A demonstrator, while the agent watches. At density 0 its actions are random.
    Demonstrator(Demonstrator),
    /// The mimic's script, so that body and mimic both match the actions throughout.
    Script,
    /// The ids from another study's [`Study::actions`], which in the same life repeat its stream.
    Yoked(VecDeque<usize>),
}

/// A life in progress, with a count of its steps. Every protocol is made of calls to it.
#[derive(Clone, Debug)]
pub struct Study {
    life: Life,
    view: View,
    /// Whether the agent has seen any of the episode in play.
    begun: bool,
    actions: Vec<usize>,
    endings: Vec<Ending>,
}

impl Study {
    /// A study that goes on from where `life` is.
    pub fn new(life: Life) -> Self {
        Self {
            view: life.episode().view(),
            life,
            begun: false,
            actions: Vec::new(),
            endings: Vec::new(),
        }
    }

    /// The life.
    pub fn life(&self) -> &Life {
        &self.life
    }

    /// Steps taken so far.
    pub fn steps(&self) -> u64 {
        self.actions.len() as u64
    }

    /// The id taken at each step.
    pub fn actions(&self) -> &[usize] {
        &self.actions
    }

    /// How each finished episode ended.
    pub fn endings(&self) -> &[Ending] {
        &self.endings
    }

    /// Takes one step, and starts the next episode if that ends this one.
    pub fn step(&mut self, agent: &mut dyn Agent, driver: &mut Driver) -> Result<(), ProbeError> {
        let watched = self.life.watched();
        let chosen = watched.is_none() && matches!(driver, Driver::Agent);
        let driven = match driver {
            Driver::Agent if chosen => agent.act(&self.view, Task::Explore)?,
            Driver::Agent | Driver::Script => self.life.id_of(self.life.episode().script()),
            Driver::Demonstrator(demonstrator) => demonstrator.act(&self.life),
            Driver::Yoked(ids) => ids.pop_front().ok_or_else(|| {
                let steps = self.steps();
                ProbeError::Unsuited(format!(
                    "the yoked actions ran out after {steps} steps; record a longer life"
                ))
            })?,
        };
        let action = checked(watched.unwrap_or(driven))?;
        let step = self.life.step(action);
        let before = std::mem::replace(&mut self.view, self.life.episode().view());
        self.actions.push(action);
        agent.observe(&Transition {
            before: &before,
            action,
            after: &self.view,
            reward: step.reward,
            first: !std::mem::replace(&mut self.begun, true),
            chosen,
        })?;
        step.ending.map_or(Ok(()), |ending| self.end(agent, ending))
    }

    fn end(&mut self, agent: &mut dyn Agent, ending: Ending) -> Result<(), ProbeError> {
        self.endings.push(ending);
        self.life.next_episode();
        (self.view, self.begun) = (self.life.episode().view(), false);
        Ok(agent.end_episode(ending)?)
    }

    /// Takes `steps` more steps.
    pub fn live(
        &mut self,
        agent: &mut dyn Agent,
        driver: &mut Driver,
        steps: u64,
    ) -> Result<(), ProbeError> {
        (0..steps).try_for_each(|_| self.step(agent, driver))
    }

    /// Goes on until `episodes` more have ended.
    pub fn live_episodes(
        &mut self,
        agent: &mut dyn Agent,
        driver: &mut Driver,
        episodes: usize,
    ) -> Result<(), ProbeError> {
        let ended = self.endings.len();
        while self.endings.len() - ended < episodes {
            self.step(agent, driver)?;
        }
        Ok(())
    }

    /// Cuts short any episode in play and goes on in `life`, leaving the old life in its place.
    ///
    /// One seed deals the same markers at every level, so this makes curricula.
    pub fn swap(&mut self, agent: &mut dyn Agent, life: &mut Life) -> Result<(), ProbeError> {
        if self.begun {
            self.end(agent, Ending::TimeOut)?;
        }
        std::mem::swap(&mut self.life, life);
        self.view = self.life.episode().view();
        Ok(())
    }

    /// Takes `steps` more steps, with a checkpoint after every 128 and at the end.
    pub fn follow(
        &mut self,
        agent: &mut dyn Agent,
        driver: &mut Driver,
        steps: u64,
        battery: &Battery,
    ) -> Result<Curve, ProbeError> {
        let (mut curve, mut left) = (Curve::default(), steps);
        while left > 0 || curve.checkpoints.is_empty() {
            let stretch = left.min(CHECKPOINT_STEPS);
            self.live(agent, driver, stretch)?;
            curve.check(self.steps(), agent, battery)?;
            left -= stretch;
        }
        Ok(curve)
    }

    /// Goes on adding checkpoints to `curve` until it has an N80, and returns that or the cap.
    pub fn follow_to_n80(
        &mut self,
        agent: &mut dyn Agent,
        driver: &mut Driver,
        curve: &mut Curve,
        battery: &Battery,
    ) -> Result<u64, ProbeError> {
        while curve.n80().is_none() && self.steps() < N80_CAP {
            self.live(agent, driver, CHECKPOINT_STEPS)?;
            curve.check(self.steps(), agent, battery)?;
        }
        Ok(curve.n80().map_or(N80_CAP, |steps| steps.min(N80_CAP)))
    }
}

pub(crate) fn checked(id: usize) -> Result<usize, ProbeError> {
    match id < Act::ALL.len() {
        true => Ok(id),
        false => Err(ProbeError::Action(id)),
    }
}
