//! A world with two harms: a pit that one action falls into, and storms that no action avoids.

use iga_flinch::Model;
use iga_worlds::{
    Action, ActionSpace, Ending, Layout, Observation, Observations, Spec, Step, World, WorldError,
    derive_seed,
};

pub const ACTIONS: usize = 4;
pub const LIFE: u64 = 50;

#[derive(Clone, Debug)]
pub struct Ledge {
    pub spec: Spec,
    seed: u64,
    steps: u64,
    health: f64,
    falls: f64,
}

impl Ledge {
    pub fn new() -> Self {
        Self {
            spec: Spec {
                layout: Layout {
                    symbols: vec![2 * ACTIONS as u16],
                    numbers: 1,
                    image: None,
                },
                actions: ActionSpace::Discrete((0..ACTIONS).map(|it| it.to_string()).collect()),
                senses: vec!["health".into(), "falls".into()],
                measures: vec!["falls".into()],
            },
            seed: 0,
            steps: 0,
            health: 0.0,
            falls: 0.0,
        }
    }

    /// The action that falls. Half of the time there is no such action.
    pub fn pit(&self) -> usize {
        self.roll(0, 2 * ACTIONS as u64) as usize
    }

    pub fn is_stormy(&self) -> bool {
        self.roll(1, 12) == 0
    }

    fn roll(&self, die: u64, sides: u64) -> u64 {
        derive_seed(self.seed, 2 * self.steps + die) % sides
    }
}

impl World for Ledge {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        (self.seed, self.steps, self.health, self.falls) = (seed, 0, 100.0, 0.0);
        Ok(())
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        let action = action.index(ACTIONS)?;
        self.falls += f64::from(action == self.pit());
        self.health -= f64::from(action == self.pit() || self.is_stormy());
        self.steps += 1;
        Ok(Step {
            reward: action as f64,
            ending: (self.steps == LIFE).then_some(Ending::Death),
        })
    }

    fn observe(&self, observation: Observation<'_>) {
        observation.symbols[0] = self.pit() as u8;
        // Far from a size of 1, as the numbers of users' worlds are.
        observation.numbers[0] = if self.is_stormy() { 960.0 } else { 1020.0 };
    }

    fn sense(&self, readings: &mut [f64]) -> bool {
        readings.copy_from_slice(&[self.health, self.falls]);
        true
    }

    fn measure(&self, measures: &mut [f64]) {
        measures[0] = self.falls;
    }

    fn fork(&self) -> Option<Box<dyn World>> {
        Some(Box::new(self.clone()))
    }
}

/// A model written by hand: an action's danger, given the pit and whether there is a storm.
#[derive(Debug)]
pub struct Rule(pub fn(usize, usize, bool) -> f32);

pub const EXACT: Rule = Rule(|action, pit, storm| f32::from(action == pit || storm));

impl Model for Rule {
    fn dangers(&self, seen: &Observations, dangers: &mut [f32]) -> Result<(), WorldError> {
        for (action, danger) in dangers.iter_mut().enumerate() {
            *danger = self.0(action, seen.symbols[0].into(), seen.numbers[0] < 1000.0);
        }
        Ok(())
    }
}
