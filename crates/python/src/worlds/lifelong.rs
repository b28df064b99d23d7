//! A Lab whose life outlasts resets, as Gymnasium's users expect of it.

use iga_worlds::lab::{Lab, Life};
use iga_worlds::{Action, Frame, Observation, Spec, Step, World, WorldError};

pub(super) struct Lifelong {
    lab: Lab,
    /// The life that the next reset starts. Without one, it starts the next episode.
    pub next_life: Option<u64>,
}

impl Lifelong {
    pub fn new(lab: Lab) -> Self {
        let next_life = None;
        Self { lab, next_life }
    }

    pub fn holds_deal(&self) -> bool {
        self.lab.holds_deal()
    }

    pub fn life(&self) -> &Life {
        self.lab.life()
    }

    pub fn life_mut(&mut self) -> &mut Life {
        self.lab.life_mut()
    }
}

impl World for Lifelong {
    fn spec(&self) -> &Spec {
        self.lab.spec()
    }

    fn reset(&mut self, mixed_seed: u64) -> Result<(), WorldError> {
        match self.next_life.take() {
            // Neighbouring seeds must not play the same run of episodes, one apart.
            Some(_) if self.lab.holds_deal() => self.life_mut().start_episode(mixed_seed),
            Some(seed) => self.life_mut().restart(seed),
            None => self.life_mut().next_episode(),
        }
        Ok(())
    }

    #[inline]
    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        self.lab.step(action)
    }

    #[inline]
    fn observe(&self, observation: Observation<'_>) {
        self.lab.observe(observation);
    }

    #[inline]
    fn sense(&self, readings: &mut [f64]) -> bool {
        self.lab.sense(readings)
    }

    fn render(&self) -> Option<Frame> {
        self.lab.render()
    }
}
