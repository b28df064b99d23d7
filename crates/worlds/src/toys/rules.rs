//! The sites of a toy world, and what a move does.

use serde::{Deserialize, Serialize};

use super::Sight;

/// How far an action of 1 moves along its axis.
pub const STRIDE: f64 = 0.1;

/// A place on the unit square: x, then y.
pub type Point = [f64; 2];

/// A disc on the square.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// The centre.
    pub at: Point,
    /// The radius.
    pub radius: f64,
}

impl Site {
    /// How far `point` is from the centre.
    pub fn distance(&self, point: Point) -> f64 {
        let [across, up] = [point[0] - self.at[0], point[1] - self.at[1]];
        (across * across + up * up).sqrt()
    }

    /// Whether `point` is inside.
    pub fn contains(&self, point: Point) -> bool {
        self.distance(point) < self.radius
    }
}

/// A variable from 0 to 1 that changes slowly and opens the goal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Slow {
    /// The share of the gates that have been passed. The goal opens at 1.
    Phase {
        /// The gates, in the order in which they count.
        gates: Vec<Site>,
    },
    /// A battery that fills on a pad and leaks elsewhere.
    Charge {
        /// Where it fills.
        pad: Site,
        /// What a step on the pad adds.
        gain: f64,
        /// What a step elsewhere takes.
        leak: f64,
        /// The charge that opens the goal.
        needed: f64,
    },
}

impl Slow {
    /// The name of its sense.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Phase { .. } => "phase",
            Self::Charge { .. } => "charge",
        }
    }

    fn after(&self, value: f64, at: Point) -> f64 {
        match self {
            Self::Phase { gates } => {
                let count = gates.len() as f64;
                let passed = (value * count).round();
                match gates.get(passed as usize) {
                    Some(gate) if gate.contains(at) => (passed + 1.0) / count,
                    _ => value,
                }
            }
            Self::Charge { pad, gain, .. } if pad.contains(at) => (value + gain).min(1.0),
            Self::Charge { leak, .. } => (value - leak).max(0.0),
        }
    }

    fn opens(&self, value: f64) -> bool {
        match self {
            Self::Phase { .. } => value >= 1.0,
            Self::Charge { needed, .. } => value >= *needed,
        }
    }
}

/// All that decides what happens next, apart from luck and the clock.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// Where the agent is.
    pub at: Point,
    /// The phase or charge, or 0 in a world that has neither.
    pub slow: f64,
}

/// What a state brings about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The agent is in the goal, and it is open.
    Goal,
    /// The agent is in the hazard, which kills.
    Hazard,
    /// The agent is in the site that ends a life for nothing.
    Worthless,
}

/// The rules of one toy world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Toy {
    /// Where a life starts.
    pub start: Point,
    /// Pays 1 and ends the life, once the slow variable has opened it.
    pub goal: Site,
    /// The chance that entering the goal succeeds. Otherwise the agent is back at the start.
    pub chance: f64,
    /// Pays −1 and ends the life.
    pub hazard: Option<Site>,
    /// Is drawn as a hazard, and does nothing.
    pub false_alarm: Option<Site>,
    /// Pays nothing and ends the life.
    pub worthless: Option<Site>,
    /// The slow variable, if there is one.
    pub slow: Option<Slow>,
    /// Steps before a life times out.
    pub limit: u32,
    /// What the agent is shown.
    pub sight: Sight,
}

impl Toy {
    /// The state in which a life starts.
    pub fn start(&self) -> State {
        State {
            at: self.start,
            slow: 0.0,
        }
    }

    /// The state that `action` leads to, before any [`Event`] takes effect.
    ///
    /// Actions are clipped to ±1, and the walls stop the agent.
    pub fn moved(&self, state: State, action: [f32; 2]) -> State {
        let at = [0, 1].map(|axis| {
            (state.at[axis] + STRIDE * f64::from(action[axis].clamp(-1.0, 1.0))).clamp(0.0, 1.0)
        });
        let slow = self.slow.as_ref();
        let slow = slow.map_or(0.0, |slow| slow.after(state.slow, at));
        State { at, slow }
    }

    /// Whether the goal is open in `state`.
    pub fn is_open(&self, state: State) -> bool {
        self.slow.as_ref().is_none_or(|slow| slow.opens(state.slow))
    }

    /// What arriving in `state` brings about.
    pub fn event(&self, state: State) -> Option<Event> {
        let inside = |site: Option<Site>| site.is_some_and(|site| site.contains(state.at));
        if inside(self.hazard) {
            Some(Event::Hazard)
        } else if self.goal.contains(state.at) && self.is_open(state) {
            Some(Event::Goal)
        } else {
            inside(self.worthless).then_some(Event::Worthless)
        }
    }
}
