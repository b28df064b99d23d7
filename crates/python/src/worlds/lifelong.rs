//! A Lab whose life outlasts resets, as Gymnasium's users expect of it.

use iga::experiments::lab::Instrumented;
use iga_worlds::lab::Life;
use iga_worlds::{World, WorldError};

pub(super) struct Lifelong {
    pub lab: Instrumented,
    /// The life that the next reset starts. Without one, it starts the next episode.
    pub next_life: Option<u64>,
}

impl Lifelong {
    pub fn new(lab: Instrumented) -> Self {
        let next_life = None;
        Self { lab, next_life }
    }

    pub fn holds_deal(&self) -> bool {
        self.lab.lab().holds_deal()
    }

    pub fn life(&self) -> &Life {
        self.lab.lab().life()
    }
}

impl World for Lifelong {
    iga_worlds::forward!(lab: spec, step, observe, sense, render);

    fn reset(&mut self, mixed_seed: u64) -> Result<(), WorldError> {
        match self.next_life.take() {
            // Neighbouring seeds must not play the same run of episodes, one apart.
            Some(_) if self.holds_deal() => self.lab.reset(mixed_seed)?,
            Some(seed) => self.lab.reset(seed)?,
            // Its episodes follow one another without a reset, so a reset ends the life.
            None if self.lab.is_lasting() => self.lab.reset(mixed_seed)?,
            None => self.lab.begin_episode(Life::next_episode),
        }
        Ok(())
    }
}
