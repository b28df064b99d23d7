//! A world whose senses are read from what the agent sees.

use iga_worlds::{Action, Observation, Spec, Step, World, WorldError};

use crate::view::View;
use crate::walk::with_elements;
use crate::{Error, Instruments};

/// A world with its telemetry replaced by instruments.
///
/// Its senses are the instruments' names. A sense that has no instrument is
/// gone, so no want can reach the telemetry by mistake.
#[derive(Clone, Debug)]
pub struct Sensed<W> {
    world: W,
    instruments: Instruments,
    spec: Spec,
    view: View,
    readings: Vec<f64>,
}

impl<W: World> Sensed<W> {
    /// Reads `world` through `instruments` from its next reset on.
    ///
    /// # Errors
    ///
    /// If the instruments were fitted to observations of another shape.
    pub fn new(world: W, instruments: Instruments) -> Result<Self, Error> {
        let view = View::new(&world.spec().layout);
        if view.shape() != instruments.shape() {
            return Err(Error::WrongShape {
                expected: instruments.shape().into(),
                found: view.shape().into(),
            });
        }
        let spec = Spec {
            senses: instruments.names().into(),
            ..world.spec().clone()
        };
        let readings = vec![0.0; spec.senses.len()];
        Ok(Self {
            world,
            instruments,
            spec,
            view,
            readings,
        })
    }

    /// The world inside, whose `sense` is the truth.
    pub fn inner(&self) -> &W {
        &self.world
    }

    /// Draws the observation once, for both the policy and the instruments.
    fn look(&mut self) -> Result<(), Error> {
        self.view.look(&self.world);
        with_elements!(self.view.frame(), frame => self.instruments.read(&frame, &mut self.readings))
    }
}

impl<W: World> World for Sensed<W> {
    iga_worlds::forward!(world: measure, legend, render, state_key);

    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        self.world.reset(seed)?;
        Ok(self.look()?)
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        let step = self.world.step(action)?;
        self.look()?;
        Ok(step)
    }

    fn observe(&self, observation: Observation<'_>) {
        self.view.copy_to(observation);
    }

    fn sense(&self, readings: &mut [f64]) -> bool {
        readings.copy_from_slice(&self.readings);
        true
    }

    fn fork(&self) -> Option<Box<dyn World>> {
        Some(Box::new(Sensed {
            world: self.world.fork()?,
            instruments: self.instruments.clone(),
            spec: self.spec.clone(),
            view: self.view.clone(),
            readings: self.readings.clone(),
        }))
    }
}
