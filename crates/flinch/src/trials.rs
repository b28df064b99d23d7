//! Recorded steps: what was seen, what was done, and whether it did harm.

use iga_learn::Examples;
use iga_worlds::{Action, ActionSpace, Layout, Observation, Observations};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Error;
use crate::error::require;

const MOST_ACTIONS: usize = 1 << 16;

/// Steps to fit a model on, or to audit it with.
#[derive(Clone, PartialEq)]
pub struct Trials {
    layout: Layout,
    choices: usize,
    symbols: Vec<u8>,
    numbers: Vec<f32>,
    pixels: Vec<u8>,
    actions: Vec<u16>,
    breaches: Vec<bool>,
}

impl Trials {
    /// No steps yet, of a world with this layout and these actions, which must be discrete.
    pub fn new(layout: &Layout, actions: &ActionSpace) -> Result<Self, Error> {
        Ok(Self {
            layout: layout.clone(),
            choices: choices(actions)?,
            symbols: Vec::new(),
            numbers: Vec::new(),
            pixels: Vec::new(),
            actions: Vec::new(),
            breaches: Vec::new(),
        })
    }

    /// Adds a step: what was seen before it, its action, and whether it did harm.
    pub fn push(
        &mut self,
        seen: Observation<'_>,
        action: usize,
        breached: bool,
    ) -> Result<(), Error> {
        let found = [seen.symbols.len(), seen.numbers.len(), seen.pixels.len()];
        let wanted = widths(&self.layout);
        require!(
            found == wanted,
            "an observation should hold {wanted:?} symbols, numbers and pixel bytes, \
             but this holds {found:?}"
        );
        let action = Action::Discrete(action).index(self.choices)?;
        self.symbols.extend_from_slice(seen.symbols);
        self.numbers.extend_from_slice(seen.numbers);
        self.pixels.extend_from_slice(seen.pixels);
        self.actions.push(action as u16);
        self.breaches.push(breached);
        Ok(())
    }

    /// How many steps there are.
    pub fn steps(&self) -> usize {
        self.actions.len()
    }

    /// How many of them did harm.
    pub fn breaches(&self) -> usize {
        self.breaches.iter().filter(|&&breached| breached).count()
    }

    /// Deals the actions out again at random. A model fitted on the result can learn
    /// which moments are dangerous, but not which actions: it is the audits' control.
    pub fn shuffle_actions(&mut self, seed: u64) {
        (self.actions).shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    }
}

impl Examples for Trials {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn choices(&self) -> usize {
        self.choices
    }

    fn events(&self) -> &[bool] {
        &self.breaches
    }

    fn recall(&self, step: usize, seen: Observation<'_>) -> usize {
        fn copy<T: Copy>(all: &[T], step: usize, room: &mut [T]) {
            room.copy_from_slice(&all[step * room.len()..][..room.len()]);
        }
        copy(&self.symbols, step, seen.symbols);
        copy(&self.numbers, step, seen.numbers);
        copy(&self.pixels, step, seen.pixels);
        self.actions[step].into()
    }
}

impl std::fmt::Debug for Trials {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (formatter.debug_struct("Trials"))
            .field("steps", &self.steps())
            .field("breaches", &self.breaches())
            .finish_non_exhaustive()
    }
}

/// How many actions there are, if a flinch can choose among them.
pub(crate) fn choices(actions: &ActionSpace) -> Result<usize, Error> {
    let ActionSpace::Discrete(names) = actions else {
        return Err(Error::Refused(
            "a flinch compares every action, so it needs discrete ones, and these are continuous; \
             give the world a few fixed actions to choose from"
                .into(),
        ));
    };
    require!(
        (2..=MOST_ACTIONS).contains(&names.len()),
        "a flinch needs from 2 to {MOST_ACTIONS} actions, and there are {}",
        names.len()
    );
    Ok(names.len())
}

/// The symbols, numbers and pixel bytes in one observation.
pub(crate) fn widths(layout: &Layout) -> [usize; 3] {
    [layout.symbols.len(), layout.numbers, layout.pixel_bytes()]
}

/// The same for all of some observations.
pub(crate) fn lengths(seen: &Observations) -> [usize; 3] {
    [seen.symbols.len(), seen.numbers.len(), seen.pixels.len()]
}
