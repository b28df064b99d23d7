//! Crafter with counters dealt at random, for calibrating instruments.

use super::Crafter;
use super::rules::Item;
use crate::{Action, Ending, Step, World, WorldError};

/// A [`Crafter`] that sets every counter to a random digit after each step.
///
/// Random play never finds a diamond, so only a walk through this world shows an
/// instrument every value. A life ends when it is dealt no health.
#[derive(Clone, Debug)]
pub struct Dealing(Crafter);

impl Crafter {
    /// This world, with its counters dealt afresh at each step.
    pub fn dealing(self) -> Dealing {
        Dealing(self)
    }
}

impl World for Dealing {
    crate::forward!(0: spec, reset, observe, sense, measure, legend, render);

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        let mut step = self.0.step(action)?;
        if step.ending.is_none() {
            let life = &mut self.0.life;
            life.player.counters.fill_with(|| life.dice.below(10) as i8);
            step.ending = (life.player[Item::Health] == 0).then_some(Ending::Death);
        }
        Ok(step)
    }
}
