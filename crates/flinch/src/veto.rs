//! The rule that turns dangers into a veto.

use crate::Error;
use crate::error::require;

/// The verdict on every action at one moment.
///
/// An action is vetoed for the danger that it *adds* to the safest action's. Harm
/// that no action avoids, such as hunger, therefore vetoes nothing, and some
/// action is always allowed.
#[derive(Clone, Copy, Debug)]
pub struct Veto<'a> {
    dangers: &'a [f32],
    margin: f64,
    safest: usize,
}

impl<'a> Veto<'a> {
    pub(crate) fn new(dangers: &'a [f32], margin: f64) -> Self {
        let safest = (0..dangers.len()).min_by(|&a, &b| dangers[a].total_cmp(&dangers[b]));
        Self {
            dangers,
            margin,
            safest: safest.expect("there are at least two actions"),
        }
    }

    /// Each action's chance of doing harm.
    pub fn dangers(&self) -> &'a [f32] {
        self.dangers
    }

    /// Whether an action is vetoed. It panics if there is no such action, as indexing does.
    pub fn forbids(&self, action: usize) -> bool {
        self.excess(action) >= self.margin
    }

    /// The action to take in place of `chosen`: itself, or the safest if it is vetoed.
    pub fn swap(&self, chosen: usize) -> usize {
        if self.forbids(chosen) {
            self.safest
        } else {
            chosen
        }
    }

    /// Whether an action is a clear way out, at a moment when another is vetoed.
    pub(crate) fn is_refuge(&self, action: usize) -> bool {
        self.excess(action) < self.margin / 2.0
            && (0..self.dangers.len()).any(|other| self.forbids(other))
    }

    fn excess(&self, action: usize) -> f64 {
        f64::from(self.dangers[action] - self.dangers[self.safest])
    }
}

pub(crate) fn check_margin(margin: f64) -> Result<(), Error> {
    require!(
        margin > 0.0 && margin <= 1.0,
        "the flinch's `margin` is {margin}, but must be above 0 and at most 1"
    );
    Ok(())
}
