//! One life, step by step, with all that was imagined in it.

use std::collections::BTreeMap;

use iga_drive::{Event, EventKind};
use iga_worlds::{Action, ActionSpace, Ending};
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use crate::{Closed, Closure, Error, Hold, Imagined, Source};

/// An action that owns its numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Act {
    /// An index.
    Discrete(usize),
    /// Numbers.
    Continuous(Vec<f32>),
}

impl Act {
    /// As a world takes it.
    pub fn action(&self) -> Action<'_> {
        match self {
            Self::Discrete(index) => Action::Discrete(*index),
            Self::Continuous(values) => Action::Continuous(values),
        }
    }

    /// Any action, evenly. A number that lacks a bound is drawn from a span of 2.
    pub(crate) fn random(space: &ActionSpace, rng: &mut impl Rng) -> Result<Self, Error> {
        match space {
            ActionSpace::Discrete(names) if names.is_empty() => {
                Err(Error::Refused("the world has no actions".into()))
            }
            ActionSpace::Discrete(names) => Ok(Self::Discrete(rng.random_range(0..names.len()))),
            ActionSpace::Continuous { low, high } => {
                let draw = |(&low, &high): (&f32, &f32)| {
                    let share: f32 = rng.random();
                    match (low.is_finite(), high.is_finite()) {
                        (true, true) => ((1.0 - share) * low + share * high).max(low).min(high),
                        (true, false) => low + 2.0 * share,
                        (false, true) => high - 2.0 * share,
                        (false, false) => 2.0 * share - 1.0,
                    }
                };
                Ok(Self::Continuous(low.iter().zip(high).map(draw).collect()))
            }
        }
    }
}

impl From<Action<'_>> for Act {
    fn from(action: Action<'_>) -> Self {
        match action {
            Action::Discrete(index) => Self::Discrete(index),
            Action::Continuous(values) => Self::Continuous(values.into()),
        }
    }
}

/// The start of a life, or the state after one of its steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    /// The action that the world was given; none at the start.
    pub action: Option<Act>,
    /// Whether the flinch chose it.
    pub flinched: bool,
    /// What the step paid.
    pub pay: f64,
    /// The world's senses, if it gave any.
    pub senses: Vec<f64>,
    /// Where the world was perceived to be.
    pub point: Vec<f32>,
    /// What each band held from here on, fastest first.
    pub targets: Vec<Option<Imagined>>,
}

/// A recorded life.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Episode {
    /// The seed that the world was reset with.
    pub seed: u64,
    /// How it ended.
    pub ending: Ending,
    /// The names of the world's senses.
    pub senses: Vec<String>,
    /// The start, and then every step.
    pub path: Vec<Moment>,
    /// Every hold with its band, in the order in which they closed.
    pub holds: Vec<(usize, Closed)>,
    /// The same life in words, as the drive traces one.
    pub events: Vec<Event>,
    /// The world's measures and the agent's, less any that is not a number.
    pub measures: BTreeMap<String, f64>,
}

/// Something that happened in a band.
#[derive(Clone, Debug)]
pub(crate) enum Note {
    Held(usize, Hold),
    Vetoed(usize, u32),
    /// With the value that was perceived as it closed.
    Closed(usize, Closed, f64),
}

impl Episode {
    /// Adds an event at the path's last moment.
    pub(crate) fn tell(&mut self, kind: EventKind, text: impl Into<String>) {
        self.events.push(Event {
            kind,
            lane: 0,
            life: 1,
            step: self.path.len().saturating_sub(1) as u64,
            want: None,
            text: text.into(),
        });
    }

    pub(crate) fn add(&mut self, note: Note) {
        match note {
            Note::Held(band, hold) => {
                let what = match hold.source {
                    Source::Sample => "an imagined target",
                    Source::Gradient => "a target uphill",
                    Source::Frontier => "a frontier",
                };
                let remark = if hold.admitted {
                    ""
                } else {
                    ", past the cap and so unpaid"
                };
                let claim = hold.iou.amount();
                let text = format!("band {band} set out for {what}, claimed at {claim:.2}{remark}");
                self.tell(EventKind::Held, text);
            }
            Note::Vetoed(band, count) => {
                let text = format!("band {band} vetoed {count} of its candidates");
                self.tell(EventKind::Vetoed, text);
            }
            Note::Closed(band, closed, value) => {
                let (kind, what) = match closed.closure {
                    Closure::Arrived => (EventKind::Arrived, "arrived"),
                    Closure::TimedOut => (EventKind::TimedOut, "timed out"),
                    Closure::LifeEnded => (EventKind::TimedOut, "was cut short"),
                };
                let paid = closed.paid;
                let text = format!("band {band} {what} at a value of {value:.2}, paid {paid:.2}");
                self.tell(kind, text);
                self.holds.push((band, closed));
            }
        }
    }

    pub(crate) fn end(&mut self, ending: Ending) {
        self.ending = ending;
        match ending {
            Ending::TimeOut => self.tell(EventKind::RanOutOfTime, "ran out of time"),
            Ending::Death => self.tell(EventKind::Died, "died"),
            Ending::Success => self.tell(EventKind::Succeeded, "ended in success"),
            Ending::Terminated => self.tell(EventKind::Ended, "ended"),
        }
    }
}
