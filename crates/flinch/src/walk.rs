//! Lives that are recorded, with no veto, to fit a model and to audit it.

use iga_learn::{Actor, Forecaster};
use iga_worlds::{Action, Layout, Observation, Observations, World, WorldError};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::model::consult;
use crate::trials::choices;
use crate::{Error, Nevers, Trials};

/// A world with no clock of its own starts a new life here.
const LONGEST_LIFE: u32 = 20_000;
/// An action is suspect if a draft gives it this much more danger than the one chosen.
const SUSPICION: f32 = 0.02;

/// Chooses actions for the lives that are recorded.
pub trait Walker {
    /// Writes an action for each world's observation.
    fn choose(&mut self, seen: &Observations, actions: &mut [usize]) -> Result<(), WorldError>;
}

impl Walker for Actor {
    fn choose(&mut self, seen: &Observations, actions: &mut [usize]) -> Result<(), WorldError> {
        for (action, chosen) in actions.iter_mut().zip(self.act(seen, false)?) {
            *action = chosen.index(usize::MAX)?;
        }
        Ok(())
    }
}

/// A model fitted on the steps so far, and how often its suspicions are put to the test.
pub(crate) struct Daring {
    pub draft: Forecaster,
    pub share: f64,
}

/// Worlds that are lived in side by side.
pub(crate) struct Walk<'a, 'w, W> {
    pub worlds: &'a mut [W],
    pub walker: Option<&'w mut dyn Walker>,
    /// The share of the walker's actions that are replaced by random ones.
    pub explore: f64,
    pub nevers: Nevers,
    /// What the model reads, which may leave out the worlds' last numbers.
    pub layout: &'a Layout,
}

impl<W: World> Walk<'_, '_, W> {
    /// Adds steps of new lives until there are `total`.
    pub fn extend(
        &mut self,
        trials: &mut Trials,
        total: usize,
        daring: Option<&Daring>,
        seed: u64,
    ) -> Result<(), Error> {
        let (spec, count) = (self.worlds[0].spec(), self.worlds.len());
        let choices = choices(&spec.actions)?;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        // Each world's books, and the steps left in its life.
        let mut lives = vec![(self.nevers.clone(), 0); count];
        let mut shown = Observations::new(&spec.layout, count);
        let mut read = Observations::new(self.layout, 1);
        let (mut actions, mut dangers) = (vec![0; count], vec![0.0; choices]);
        while trials.steps() < total {
            for (row, (world, (nevers, left))) in self.worlds.iter_mut().zip(&mut lives).enumerate()
            {
                if *left == 0 {
                    world.reset(rng.random())?;
                    nevers.begin(world)?;
                    *left = LONGEST_LIFE;
                }
                world.observe(shown.row(row));
            }
            if let Some(walker) = &mut self.walker {
                walker.choose(&shown, &mut actions)?;
            }
            let rows = self.worlds.iter_mut().zip(&mut lives).enumerate();
            for (row, (world, (nevers, left))) in rows.take(total - trials.steps()) {
                copy_start(shown.row(row), read.row(0));
                let mut action = match self.walker.is_none() || rng.random_bool(self.explore) {
                    true => rng.random_range(0..choices),
                    false => Action::Discrete(actions[row]).index(choices)?,
                };
                if let Some(daring) = daring.filter(|it| rng.random_bool(it.share)) {
                    consult(&daring.draft, &read, &mut dangers)?;
                    action = suspect(&dangers, action);
                }
                let step = world.step(Action::Discrete(action))?;
                *left = if step.ending.is_some() { 0 } else { *left - 1 };
                trials.push(read.row(0), action, nevers.was_breach(world)?)?;
            }
        }
        Ok(())
    }
}

/// The most dangerous action if it is suspect, or else `chosen`.
fn suspect(dangers: &[f32], chosen: usize) -> usize {
    let worst = (0..dangers.len()).max_by(|&a, &b| dangers[a].total_cmp(&dangers[b]));
    (worst.filter(|&worst| dangers[worst] - dangers[chosen] >= SUSPICION)).unwrap_or(chosen)
}

fn copy_start(shown: Observation<'_>, read: Observation<'_>) {
    read.symbols.copy_from_slice(shown.symbols);
    (read.numbers).copy_from_slice(&shown.numbers[..read.numbers.len()]);
    read.pixels.copy_from_slice(shown.pixels);
}
