//! What a `grow` has earned by a given best reading.

use std::f64::consts::PI;

use crate::limit::single_twin;
use crate::wants::{Rungs, Want};

/// A reading this close to a rung, in rungs, is on it: 0.3 / 0.1 is not quite 3.
const SLACK: f64 = 1e-9;

/// The rungs of one `grow`, counted from the reading at which it opened.
#[derive(Clone, Debug)]
pub(crate) struct Ladder {
    pub by: f64,
    pub weight: f64,
    top: f64,
    /// The top as float32 gives it.
    top_twin: f64,
    rungs: Rungs,
}

impl Ladder {
    pub fn new(want: &Want, weight: f64) -> Self {
        let growth = want.growth;
        let top = growth.up_to.unwrap_or(f64::INFINITY);
        Self {
            by: growth.by.unwrap_or(1.0),
            weight,
            top,
            top_twin: single_twin(top),
            rungs: growth.rungs,
        }
    }

    /// Rungs climbed, part of one included.
    #[inline(always)]
    pub fn height(&self, origin: f64, reading: f64) -> f64 {
        // Comparisons are quicker than `min` and `max`, and every arrival waits on this.
        let capped = if reading < self.top {
            reading
        } else {
            self.top
        };
        let height = (capped - origin) / self.by;
        let height = if height > 0.0 { height } else { 0.0 };
        if self.rungs == Rungs::Once {
            height.min(1.0)
        } else {
            height
        }
    }

    /// Whole rungs climbed.
    #[inline]
    pub fn whole(height: f64) -> f64 {
        (height + SLACK) as i64 as f64
    }

    #[inline]
    pub fn is_finished(&self, height: f64, reading: f64) -> bool {
        reading >= self.top
            || reading == self.top_twin
            || self.rungs == Rungs::Once && Self::whole(height) >= 1.0
    }

    /// The reading at the next rung.
    #[inline]
    pub fn next_goal(&self, origin: f64, height: f64) -> f64 {
        (origin + (Self::whole(height) + 1.0) * self.by).min(self.top)
    }

    /// The least reading that counts as arriving at `goal`.
    pub fn threshold(&self, goal: f64) -> f64 {
        goal - SLACK * self.by
    }

    /// What the rung being climbed is worth, as a share of the first.
    #[inline]
    pub fn next_share(&self, height: f64) -> f64 {
        if self.fades() {
            (Self::whole(height) + 1.0).powi(-2)
        } else {
            1.0
        }
    }

    /// The ground up to a height.
    #[inline]
    pub fn ground(&self, height: f64) -> f64 {
        if !self.fades() {
            return self.weight * height;
        }
        let whole = Self::whole(height);
        let part = (height - whole).clamp(0.0, 1.0);
        self.weight * (inverse_squares(whole) + part * self.next_share(height))
    }

    /// Whether later rungs are worth less than the first.
    pub fn fades(&self) -> bool {
        self.rungs == Rungs::Fading
    }

    /// Whether the ground can outgrow a small multiple of the weight.
    pub fn is_open_ended(&self) -> bool {
        self.rungs == Rungs::Equal
    }

    /// The most ground there is from `origin`; infinite for a plain `grow`.
    pub fn most_ground(&self, origin: f64) -> f64 {
        self.ground(self.height(origin, f64::INFINITY))
    }
}

/// The sum of 1/k² for k from 1 to `count`.
fn inverse_squares(count: f64) -> f64 {
    if count < 32.0 {
        return (1..=count as u32).map(|k| f64::from(k * k).recip()).sum();
    }
    // Euler–Maclaurin; from here on its error is a thousandth of a tick.
    let inverse = count.recip();
    PI * PI / 6.0 - inverse * (1.0 - inverse * (0.5 - inverse / 6.0))
}
