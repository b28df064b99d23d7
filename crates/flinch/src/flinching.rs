//! A world in which dangerous actions are vetoed.

use iga_learn::Forecaster;
use iga_worlds::{Action, Observations, Spec, Step, World, WorldError};

use crate::error::require;
use crate::trials::choices;
use crate::{Error, Flinch, Model};

/// The measure that counts a life's vetoes.
pub const VETOES: &str = "vetoes";

/// A world that swaps each vetoed action for the safest one.
///
/// Rewards, senses and observations are the world's own for the action that was
/// really taken. A life is still fixed by its seed and the actions that were chosen.
#[derive(Debug)]
pub struct Flinching<W, M = Forecaster> {
    world: W,
    flinch: Flinch<M>,
    spec: Spec,
    seen: Observations,
    dangers: Vec<f32>,
    vetoes: u64,
}

impl<W: World, M: Model> Flinching<W, M> {
    /// Guards `world`, which must show and accept what the flinch was audited on.
    pub fn new(world: W, flinch: Flinch<M>) -> Result<Self, Error> {
        let mut spec = world.spec().clone();
        let actions = choices(&spec.actions)?;
        require!(
            actions == flinch.choices(),
            "this flinch chooses among {} actions, but the world has {actions}; fit one for this world",
            flinch.choices()
        );
        require!(
            spec.layout == *flinch.layout(),
            "this flinch was audited on observations of another shape; fit one for this world, \
             and put it inside anything that adds to them, such as the agenda"
        );
        spec.measures.push(VETOES.into());
        Ok(Self {
            seen: Observations::new(&spec.layout, 1),
            dangers: Vec::new(),
            vetoes: 0,
            world,
            flinch,
            spec,
        })
    }

    /// How many actions have been vetoed in this life.
    pub fn vetoes(&self) -> u64 {
        self.vetoes
    }

    /// The world, with no veto any more.
    pub fn into_inner(self) -> W {
        self.world
    }
}

impl<W: World, M: Model + 'static> World for Flinching<W, M> {
    iga_worlds::forward!(world: observe, sense, legend, render, state_key);

    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        self.vetoes = 0;
        self.world.reset(seed)
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        let chosen = action.index(self.flinch.choices())?;
        self.world.observe(self.seen.row(0));
        let taken = (self.flinch.judge(&self.seen, &mut self.dangers)?).swap(chosen);
        self.vetoes += u64::from(taken != chosen);
        self.world.step(Action::Discrete(taken))
    }

    fn measure(&self, measures: &mut [f64]) {
        let (own, added) = measures.split_at_mut(self.world.spec().measures.len());
        self.world.measure(own);
        added[0] = self.vetoes as f64;
    }

    fn fork(&self) -> Option<Box<dyn World>> {
        Some(Box::new(Flinching {
            world: self.world.fork()?,
            flinch: self.flinch.clone(),
            spec: self.spec.clone(),
            seen: self.seen.clone(),
            dangers: Vec::new(),
            vetoes: self.vetoes,
        }))
    }
}
