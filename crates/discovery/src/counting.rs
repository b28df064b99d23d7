//! A world that also offers counted senses.

use std::sync::Arc;

use iga_drive::Wants;
use iga_worlds::{Action, Observation, Observations, Spec, Step, World, WorldError};

use crate::{Counters, Error};

/// A world whose senses end with those that the `count` lines of some wants define.
///
/// Each starts a life at 0. Observations, rewards and measures are the world's own.
#[derive(Debug)]
pub struct Counting<W> {
    world: W,
    counters: Arc<Counters>,
    spec: Spec,
    totals: Vec<f64>,
    seen: Observations,
    before: Vec<u8>,
}

impl<W: World> Counting<W> {
    /// Counts in `world` from its next reset on.
    pub fn new(world: W, wants: &Wants) -> Result<Self, Error> {
        let mut spec = world.spec().clone();
        let counters = Arc::new(Counters::new(wants, &spec, world.legend())?);
        (spec.senses).extend(wants.counts().iter().map(|count| count.name.clone()));
        Ok(Self {
            totals: vec![0.0; wants.counts().len()],
            seen: Observations::new(&spec.layout, 1),
            before: vec![0; spec.layout.symbols.len()],
            world,
            counters,
            spec,
        })
    }
}

/// `world`, made to offer whatever `wants` count. If they count nothing, it is left as it is.
pub fn with_counters(world: Box<dyn World>, wants: &Wants) -> Result<Box<dyn World>, Error> {
    match wants.counts() {
        [] => Ok(world),
        _ => Ok(Box::new(Counting::new(world, wants)?)),
    }
}

impl<W: World> World for Counting<W> {
    iga_worlds::forward!(world: measure, legend, render);

    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        self.world.reset(seed)?;
        self.world.observe(self.seen.row(0));
        self.totals.fill(0.0);
        Ok(())
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        let step = self.world.step(action)?;
        std::mem::swap(&mut self.before, &mut self.seen.symbols);
        self.world.observe(self.seen.row(0));
        if let Action::Discrete(action) = action {
            (self.counters).count(&self.before, action, &self.seen.symbols, &mut self.totals);
        }
        Ok(step)
    }

    fn observe(&self, observation: Observation<'_>) {
        observation.symbols.copy_from_slice(&self.seen.symbols);
        observation.numbers.copy_from_slice(&self.seen.numbers);
        observation.pixels.copy_from_slice(&self.seen.pixels);
    }

    fn sense(&self, readings: &mut [f64]) -> bool {
        let (own, counted) = readings.split_at_mut(readings.len() - self.totals.len());
        counted.copy_from_slice(&self.totals);
        own.is_empty() || self.world.sense(own)
    }

    fn fork(&self) -> Option<Box<dyn World>> {
        Some(Box::new(Counting {
            world: self.world.fork()?,
            counters: self.counters.clone(),
            spec: self.spec.clone(),
            totals: self.totals.clone(),
            seen: self.seen.clone(),
            before: self.before.clone(),
        }))
    }

    fn state_key(&self, key: &mut Vec<u8>) -> bool {
        key.extend(self.totals.iter().flat_map(|total| total.to_le_bytes()));
        self.world.state_key(key)
    }
}
