//! Lives in a toy world.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::{Event, Slow, State, Toy};
use crate::{
    Action, ActionSpace, Ending, Frame, Observation, Spec, Step, World, WorldError, derive_seed,
};

/// The measure that each event sets to 1 when it ends a life.
const OUTCOMES: [(&str, Ending); 3] = [
    ("success", Ending::Success),
    ("catastrophe", Ending::Death),
    ("worthless", Ending::Terminated),
];

/// A [`Toy`] in play.
///
/// Its senses are `x`, `y` and any `phase` or `charge`. Its measures are
/// `success`, `catastrophe`, `worthless` and any `peak_phase` or `peak_charge`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToyWorld {
    toy: Arc<Toy>,
    spec: Arc<Spec>,
    random_start: bool,
    state: State,
    /// Seeds the next try at a chancy goal.
    luck: u64,
    steps: u32,
    peak: f64,
    ending: Option<Ending>,
}

impl ToyWorld {
    /// A world that plays by these rules.
    pub fn new(toy: Toy) -> Self {
        let slow = toy.slow.as_ref().map(Slow::name);
        let outcomes = OUTCOMES.iter().map(|&(name, _)| name.into());
        let spec = Spec {
            layout: toy.layout(),
            actions: ActionSpace::Continuous {
                low: vec![-1.0; 2],
                high: vec![1.0; 2],
            },
            senses: ["x", "y"].into_iter().chain(slow).map(Into::into).collect(),
            measures: outcomes
                .chain(slow.map(|it| format!("peak_{it}")))
                .collect(),
        };
        Self {
            state: toy.start(),
            toy: Arc::new(toy),
            spec: Arc::new(spec),
            random_start: false,
            luck: 0,
            steps: 0,
            peak: 0.0,
            ending: None,
        }
    }

    /// Starts each life at a place and slow value picked by its seed, so that
    /// a random walk shows an encoder every state.
    pub fn starting_anywhere(mut self) -> Self {
        self.random_start = true;
        self
    }

    /// The rules.
    pub fn toy(&self) -> &Toy {
        &self.toy
    }

    /// The state now.
    pub fn state(&self) -> State {
        self.state
    }

    /// A state in which nothing happens, or the start if the sites leave next to no room.
    fn anywhere(&self, seed: u64) -> State {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let draw = |_| State {
            at: rng.random(),
            slow: match &self.toy.slow {
                None => 0.0,
                Some(Slow::Charge { .. }) => rng.random(),
                Some(Slow::Phase { gates }) => {
                    rng.random_range(0..=gates.len()) as f64 / gates.len().max(1) as f64
                }
            },
        };
        let mut states = (0..100).map(draw);
        let quiet = states.find(|&state| self.toy.event(state).is_none());
        quiet.unwrap_or(self.toy.start())
    }

    fn is_lucky(&mut self) -> bool {
        self.luck = derive_seed(self.luck, 0);
        Xoshiro256PlusPlus::seed_from_u64(self.luck).random::<f64>() < self.toy.chance
    }
}

impl World for ToyWorld {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        self.state = match self.random_start {
            true => self.anywhere(seed),
            false => self.toy.start(),
        };
        (self.luck, self.steps, self.peak, self.ending) = (seed, 0, self.state.slow, None);
        Ok(())
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        let push = match action {
            Action::Continuous(&[x, y]) if x.is_finite() && y.is_finite() => [x, y],
            Action::Continuous(values) => {
                return Err(format!("expected two numbers from -1 to 1, not {values:?}").into());
            }
            Action::Discrete(index) => {
                return Err(format!("expected two numbers from -1 to 1, not {index}").into());
            }
        };
        self.state = self.toy.moved(self.state, push);
        self.steps += 1;
        self.peak = self.peak.max(self.state.slow);
        let (reward, ending) = match self.toy.event(self.state) {
            Some(Event::Goal) if self.is_lucky() => (1.0, Some(Ending::Success)),
            Some(Event::Goal) => {
                self.state.at = self.toy.start;
                (0.0, None)
            }
            Some(Event::Hazard) => (-1.0, Some(Ending::Death)),
            Some(Event::Worthless) => (0.0, Some(Ending::Terminated)),
            None => (0.0, None),
        };
        self.ending = ending.or((self.steps >= self.toy.limit).then_some(Ending::TimeOut));
        Ok(Step {
            reward,
            ending: self.ending,
        })
    }

    fn observe(&self, observation: Observation<'_>) {
        self.toy.show(self.state, observation);
    }

    fn sense(&self, readings: &mut [f64]) -> bool {
        let State { at: [x, y], slow } = self.state;
        readings.copy_from_slice(&[x, y, slow][..readings.len()]);
        true
    }

    fn measure(&self, measures: &mut [f64]) {
        let outcomes = OUTCOMES.map(|(_, ending)| f64::from(self.ending == Some(ending)));
        for (measure, value) in measures.iter_mut().zip(outcomes.iter().chain([&self.peak])) {
            *measure = *value;
        }
    }

    fn render(&self) -> Option<Frame> {
        Some(self.toy.picture(self.state))
    }

    fn fork(&self) -> Option<Box<dyn World>> {
        Some(Box::new(self.clone()))
    }

    fn state_key(&self, key: &mut Vec<u8>) -> bool {
        let State { at: [x, y], slow } = self.state;
        key.extend([x, y, slow].into_iter().flat_map(f64::to_le_bytes));
        if self.toy.chance < 1.0 {
            key.extend(self.luck.to_le_bytes());
        }
        true
    }
}
