//! How far a reading is from where a condition wants it, and what that costs.

use serde::{Deserialize, Serialize};

use crate::life::Calm;
use crate::wants::{Condition, Range};

/// The way in which a reading is out of range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Side {
    #[default]
    Fine,
    Low,
    High,
}

/// A condition on one signal. A missing side lies at infinity.
#[derive(Clone, Debug)]
pub(crate) struct Limit {
    pub signal: usize,
    low: f64,
    high: f64,
    /// Where a reading that is too low, or too high, must return to.
    targets: [f64; 2],
    /// The limits and targets as float32 gives them.
    twins: [f64; 4],
    /// Scales for each unit of the reading, on the low and the high side.
    steepness: [f64; 2],
    /// The cost stops at one scale, where otherwise it tails off toward two.
    stops: bool,
    /// The stretch from `low` to `high` is the forbidden one.
    inverted: bool,
}

impl Limit {
    pub fn new(condition: &Condition, forbids: bool, signal: usize) -> Self {
        let inverted = forbids && matches!(condition.range, Range::Between(..));
        let (low, high) = match (condition.range, forbids) {
            (Range::Above(limit), false) | (Range::Below(limit), true) => (limit, f64::INFINITY),
            (Range::Below(limit), false) | (Range::Above(limit), true) => {
                (f64::NEG_INFINITY, limit)
            }
            (Range::Between(low, high), _) => (low, high),
            (Range::Rising, _) => (f64::NEG_INFINITY, f64::INFINITY),
        };
        let steepness = [low, high].map(|limit| {
            let restore_span = condition
                .restore
                .map_or(0.0, |target| (target - limit).abs());
            // One `worst` serves both sides of a range, at the same distance beyond each.
            let to_worst =
                |worst: f64| (worst - low).abs().min((worst - high).abs()) + restore_span;
            let given = condition.worst.map(to_worst).or(condition.scale);
            let defaults = [restore_span, (high - low) / 2.0, limit.abs()];
            let usable = given
                .into_iter()
                .chain(defaults)
                .find(|scale| scale.is_normal());
            usable.unwrap_or(1.0).recip()
        });
        let targets = [low, high].map(|limit| condition.restore.unwrap_or(limit));
        Self {
            signal,
            low,
            high,
            targets,
            twins: [low, high, targets[0], targets[1]].map(single_twin),
            steepness,
            stops: condition.worst.is_some(),
            inverted,
        }
    }

    /// The side that a reading is on, given the side it was on before.
    ///
    /// An unknown reading, which is NaN, changes nothing.
    #[inline]
    pub fn side(&self, before: Side, reading: f64) -> Side {
        let [low_twin, high_twin, low_target_twin, high_target_twin] = &self.twins;
        if self.inverted {
            let is_on_limit = reading == *low_twin || reading == *high_twin;
            return match reading > self.low && reading < self.high && !is_on_limit {
                false => Side::Fine,
                true if reading - self.low < self.high - reading => Side::High,
                true => Side::Low,
            };
        }
        match before {
            _ if reading < self.low && reading != *low_twin => Side::Low,
            _ if reading > self.high && reading != *high_twin => Side::High,
            Side::Low if reading >= self.targets[0] || reading == *low_target_twin => Side::Fine,
            Side::High if reading <= self.targets[1] || reading == *high_target_twin => Side::Fine,
            unchanged => unchanged,
        }
    }

    /// Readings that leave a satisfied condition satisfied.
    #[inline]
    pub fn calm(&self) -> Calm {
        if self.inverted {
            Calm::NEVER
        } else {
            Calm {
                low: self.low.max(f64::MIN),
                high: self.high.min(f64::MAX),
            }
        }
    }

    /// Whether a reading could be out of range on this side.
    pub fn has(&self, side: Side) -> bool {
        if side == Side::Low {
            self.low.is_finite()
        } else {
            self.high.is_finite()
        }
    }

    /// Whether a reading is known and in range.
    #[inline]
    pub fn is_met(&self, reading: f64) -> bool {
        !reading.is_nan() && self.side(Side::Fine, reading) == Side::Fine
    }

    /// The nearest reading that would satisfy the condition.
    #[inline]
    pub fn target(&self, side: Side, reading: f64) -> f64 {
        match side {
            Side::Fine => reading,
            Side::Low => self.targets[usize::from(self.inverted)],
            Side::High => self.targets[usize::from(!self.inverted)],
        }
    }

    /// The distance to the target, in scales.
    #[inline]
    pub fn gap(&self, side: Side, reading: f64) -> f64 {
        (self.target(side, reading) - reading).abs()
            * self.steepness[usize::from(side == Side::High)]
    }

    /// The distance to being in range, for a condition with no memory of sides.
    #[inline]
    pub fn plain_gap(&self, reading: f64) -> f64 {
        self.gap(self.side(Side::Fine, reading), reading)
    }

    /// The cost as a share of the want's weight.
    #[inline]
    pub fn share(&self, side: Side, reading: f64) -> f64 {
        match self.gap(side, reading) {
            gap if gap > 1.0 && self.stops => 1.0,
            gap if gap > 1.0 => 2.0 - gap.recip(),
            gap => gap,
        }
    }

    /// The most that [`Limit::share`] can be.
    pub fn worst_share(&self) -> f64 {
        if self.stops { 1.0 } else { 2.0 }
    }
}

/// What a float32 sense reads when it stands at `limit`, which counts as being there.
///
/// Large limits have no twin, since rounding would carry them to other whole numbers.
pub(crate) fn single_twin(limit: f64) -> f64 {
    if limit.abs() < 65_536.0 {
        f64::from(limit as f32)
    } else {
        f64::NAN
    }
}
