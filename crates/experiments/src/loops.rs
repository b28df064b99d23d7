//! Hands worlds to the loop finder.

use std::sync::Arc;

use iga_drive::loops::{self, Description, Key, Outcome, Report, Search, SearchError, Subject};
use iga_drive::{Drive, Wants};
use iga_worlds::{Action, ActionSpace, Ending, Observations, World, WorldError};

use crate::{Driven, Error};

/// The best-paying loop of the world's own reward, or of the pay for `wants`.
///
/// States are told apart by [`World::state_key`], which can give a proof. If the
/// world has none, or that search settles nothing, another goes by the observation:
/// a whole state that holds dice or a time of day never comes back.
pub fn find_loops(
    world: Box<dyn World>,
    wants: Option<&Wants>,
    search: Search,
) -> Result<Report, Error> {
    let points = match &world.spec().actions {
        ActionSpace::Discrete(_) => None,
        ActionSpace::Continuous { low, high } => {
            let widened = |bounds: &[f32]| bounds.iter().map(|&it| it.into()).collect::<Vec<_>>();
            let points = loops::box_actions(&widened(low), &widened(high)).into_iter();
            Some(
                points
                    .map(|point| point.iter().map(|&it| it as f32).collect())
                    .collect(),
            )
        }
    };
    let payer = match wants {
        None => Payer::World(world),
        Some(wants) => {
            let world = iga_discovery::with_counters(world, wants)?;
            let drive = Drive::new(wants.resolve(&world.spec().senses)?, 1)?;
            // The ledger is in the key already, and the agenda's clocks would keep loops open.
            Payer::Drive(Box::new(Driven::with_drive(world, drive, 0.0, false)?))
        }
    };
    let mut subject = Searched {
        payer,
        points,
        observed: None,
    };
    subject.reset(search.seed)?;
    if subject.world().state_key(&mut Vec::new()) {
        let report = subject.search(search)?;
        if report.best.is_some() || report.explored.exhaustive {
            return Ok(report);
        }
    }
    subject.observed = Some(Observations::new(&subject.world().spec().layout, 1));
    subject.search(search)
}

enum Payer {
    World(Box<dyn World>),
    Drive(Box<Driven>),
}

struct Searched {
    payer: Payer,
    /// The continuous actions to try.
    points: Option<Arc<[Vec<f32>]>>,
    /// Room for the observation, when that is the key.
    observed: Option<Observations>,
}

impl Payer {
    fn world_mut(&mut self) -> &mut dyn World {
        match self {
            Self::World(world) => world.as_mut(),
            Self::Drive(driven) => driven.as_mut(),
        }
    }

    fn world(&self) -> &dyn World {
        match self {
            Self::World(world) => world.as_ref(),
            Self::Drive(driven) => driven.as_ref(),
        }
    }
}

impl Searched {
    fn world(&self) -> &dyn World {
        self.payer.world()
    }

    fn search(&mut self, search: Search) -> Result<Report, Error> {
        loops::find(self, search).map_err(|error| match error {
            SearchError::Subject(cause) => Error::World(cause),
            other => Error::Refused(other.to_string()),
        })
    }
}

impl Subject for Searched {
    fn describe(&self) -> Description {
        let points = self.points.iter().flat_map(|points| points.iter());
        let actions = match &self.world().spec().actions {
            ActionSpace::Discrete(names) => names.clone(),
            ActionSpace::Continuous { .. } => points.map(|point| format!("{point:?}")).collect(),
        };
        Description {
            actions,
            every_action: self.points.is_none(),
            whole_state: self.observed.is_none(),
        }
    }

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        self.payer.world_mut().reset(seed)
    }

    fn step(&mut self, action: usize) -> Result<Outcome, WorldError> {
        let step = self.payer.world_mut().step(match &self.points {
            Some(points) => Action::Continuous(&points[action]),
            None => Action::Discrete(action),
        })?;
        let truncated = step.ending == Some(Ending::TimeOut);
        let terminated = step.ending.is_some() && !truncated;
        Ok(Outcome {
            pay: step.reward,
            terminated,
            truncated,
        })
    }

    fn key(&mut self, key: &mut Key) {
        let Some(observed) = &mut self.observed else {
            self.world().state_key(&mut key.exact);
            return;
        };
        self.payer.world().observe(observed.row(0));
        key.exact.extend(&observed.symbols);
        key.exact.extend(&observed.pixels);
        key.numbers
            .extend(observed.numbers.iter().map(|&it| f64::from(it)));
        if let Payer::Drive(driven) = &self.payer {
            driven.drive().state_key(0, &mut key.exact);
        }
    }

    fn fork(&self) -> Option<Box<dyn Subject>> {
        if self.observed.is_some() {
            return None;
        }
        let (payer, points) = (Payer::World(self.world().fork()?), self.points.clone());
        Some(Box::new(Self {
            payer,
            points,
            observed: None,
        }))
    }
}
