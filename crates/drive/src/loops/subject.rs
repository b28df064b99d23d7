//! What the finder needs from whatever it searches.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::SearchError;
use super::precision::Precision;

/// Why a subject could not go on. It keeps its own error type.
pub type SubjectError = Box<dyn std::error::Error + Send + Sync>;

/// What stays the same about a subject from life to life.
#[derive(Clone, Debug)]
pub struct Description {
    /// A name for each action to try.
    pub actions: Vec<String>,
    /// Whether those are all the actions that there are.
    pub every_action: bool,
    /// A promise that equal keys have equal futures, the time limit aside.
    ///
    /// A proof rests on it. The finder withdraws it on seeing it broken.
    pub whole_state: bool,
}

/// What tells one state from another. It leaves out the clock.
#[derive(Clone, Debug, Default)]
pub struct Key {
    /// The part that a loop must bring back exactly.
    pub exact: Vec<u8>,
    /// Real numbers, which a loop may bring back only nearly.
    pub numbers: Vec<f64>,
}

/// What one step gave.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The reward under judgement.
    pub pay: f64,
    /// The life is over, for better or worse.
    pub terminated: bool,
    /// The time limit cut the life off.
    pub truncated: bool,
}

/// Anything that takes actions and pays for them.
pub trait Subject {
    /// The actions, and what the key promises.
    fn describe(&self) -> Description;

    /// Starts a life. Replays rely on a seed and actions fixing it.
    fn reset(&mut self, seed: u64) -> Result<(), SubjectError>;

    /// Takes an action, by its place in [`Description::actions`].
    fn step(&mut self, action: usize) -> Result<Outcome, SubjectError>;

    /// Fills an empty key with the present state.
    fn key(&mut self, key: &mut Key);

    /// A copy that goes on identically. Without one, the finder returns to a state by replay.
    fn fork(&self) -> Option<Box<dyn Subject>> {
        None
    }
}

/// A few points of a box of continuous actions to search with.
///
/// They are the action nearest to zero, a full and a small push each way along
/// each axis, and two corners. An unbounded axis is pushed by 1.
///
/// ```
/// let actions = iga_drive::loops::box_actions(&[-2.0], &[2.0]);
/// assert_eq!(actions, [[0.0], [-2.0], [2.0], [-0.5], [0.5]]);
/// ```
pub fn box_actions(low: &[f64], high: &[f64]) -> Vec<Vec<f64>> {
    let bounds = || low.iter().zip(high);
    let rest: Vec<f64> = bounds()
        .map(|(&low, &high)| low.max(high.min(0.0)))
        .collect();
    let corner = |limits: &[f64]| -> Vec<f64> {
        let pairs = limits.iter().zip(&rest);
        pairs
            .map(|(&limit, rest)| {
                if limit.is_finite() {
                    limit
                } else {
                    rest + limit.signum()
                }
            })
            .collect()
    };
    let corners = [corner(low), corner(high)];
    let mut actions = vec![rest.clone()];
    for (axis, &centre) in rest.iter().enumerate().take(MOST_AXES) {
        for share in [1.0, 0.25] {
            for corner in corners.iter().filter(|corner| corner[axis] != centre) {
                let mut action = rest.clone();
                action[axis] = centre + share * (corner[axis] - centre);
                actions.push(action);
            }
        }
    }
    for corner in corners {
        if !actions.contains(&corner) {
            actions.push(corner);
        }
    }
    actions
}

/// Axes past this many move only with the corners.
const MOST_AXES: usize = 256;

/// 128 bits of a key's hash, so that a state costs the same memory whatever its size.
pub(super) type Fingerprint = u128;

/// A subject's present state, as the finder keeps it.
#[derive(Clone, Default)]
pub(super) struct Sight {
    pub key: Key,
    /// Of the whole key.
    pub fingerprint: Fingerprint,
    /// Of all but the numbers' values.
    pub kind: u64,
}

impl Sight {
    fn take(&mut self, subject: &mut dyn Subject) {
        self.key.exact.clear();
        self.key.numbers.clear();
        subject.key(&mut self.key);
        let mut hasher = DefaultHasher::new();
        (&self.key.exact, self.key.numbers.len()).hash(&mut hasher);
        self.kind = hasher.finish();
        // Adding zero turns -0 into 0.
        let bits = self.key.numbers.iter().map(|it| (it + 0.0).to_bits());
        bits.for_each(|bits| hasher.write_u64(bits));
        // The hasher's state is wider than its output, so a second output adds bits.
        let half = hasher.finish();
        hasher.write_u8(1);
        self.fingerprint = u128::from(half) << 64 | u128::from(hasher.finish());
    }
}

/// Drives a subject, checking its pay and counting the work.
pub(super) struct Probe<'a> {
    pub subject: &'a mut dyn Subject,
    pub description: Description,
    pub sight: Sight,
    pub precision: Precision,
    pub steps: u64,
    pub resets: u64,
}

impl<'a> Probe<'a> {
    pub fn new(subject: &'a mut dyn Subject) -> Self {
        Self {
            description: subject.describe(),
            subject,
            sight: Sight::default(),
            precision: Precision::default(),
            steps: 0,
            resets: 0,
        }
    }

    /// Steps and resets so far, which is what a budget counts.
    pub fn work(&self) -> u64 {
        self.steps + self.resets
    }

    pub fn actions(&self) -> u32 {
        self.description.actions.len() as u32
    }

    pub fn reset(&mut self, seed: u64) -> Result<(), SearchError> {
        self.resets += 1;
        self.subject.reset(seed).map_err(SearchError::Subject)?;
        self.sight.take(self.subject);
        Ok(())
    }

    pub fn step(&mut self, action: u32) -> Result<Outcome, SearchError> {
        let outcome = self.subject.step(action as usize);
        let outcome = self.accept(action, outcome)?;
        self.sight.take(self.subject);
        Ok(outcome)
    }

    /// Steps a copy in place of the subject.
    pub fn step_copy(
        &mut self,
        copy: &mut dyn Subject,
        action: u32,
    ) -> Result<Outcome, SearchError> {
        let outcome = self.accept(action, copy.step(action as usize))?;
        self.sight.take(copy);
        Ok(outcome)
    }

    /// Resets and takes the route, and says whether the life lasted to its end.
    pub fn follow(&mut self, route: &Route) -> Result<bool, SearchError> {
        self.reset(route.seed)?;
        for &action in &route.actions {
            let outcome = self.step(action)?;
            if outcome.terminated || outcome.truncated {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn accept(
        &mut self,
        action: u32,
        outcome: Result<Outcome, SubjectError>,
    ) -> Result<Outcome, SearchError> {
        let outcome = outcome.map_err(SearchError::Subject)?;
        self.steps += 1;
        if outcome.terminated || outcome.truncated {
            return Ok(outcome);
        }
        if outcome.pay.is_nan() || outcome.pay.abs() > super::MOST_PAY {
            let action = self.description.actions[action as usize].clone();
            return Err(SearchError::Pay {
                action,
                pay: outcome.pay,
            });
        }
        self.precision.admit(outcome.pay);
        Ok(outcome)
    }
}

/// A way from a reset to a state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Route {
    pub seed: u64,
    pub actions: Vec<u32>,
}
