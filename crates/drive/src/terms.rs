//! The two kinds of term in the potential, as pure functions of signals and marks.

use serde::{Deserialize, Serialize};

use crate::limit::{Limit, Side};
use crate::rungs::Ladder;
use crate::ticks::{Ticks, ticks};

/// A `keep`, `via` or `never`.
#[derive(Clone, Debug)]
pub(crate) struct Cost {
    pub want: usize,
    pub limit: Limit,
    /// A `never` is broken only while these are too.
    pub others: Vec<Limit>,
    pub weight: f64,
    /// The `keep` that a `via` serves.
    pub parent: Option<usize>,
    pub forbids: bool,
}

impl Cost {
    pub fn limits(&self) -> impl Iterator<Item = &Limit> {
        std::iter::once(&self.limit).chain(&self.others)
    }

    /// The side that the signals put this want on, and what it costs while due.
    #[inline(always)]
    pub fn assess(&self, before: Side, signal: impl Fn(usize) -> f64) -> (Side, f64) {
        let reading = signal(self.limit.signal);
        let side = self.limit.side(before, reading);
        if side == Side::Fine {
            return (side, 0.0);
        }
        let mut share = self.limit.share(side, reading);
        for limit in &self.others {
            let reading = signal(limit.signal);
            match limit.side(Side::Fine, reading) {
                Side::Fine => return (Side::Fine, 0.0),
                side => share = share.min(limit.share(side, reading)),
            }
        }
        (side, self.weight * share)
    }

    /// The charge for a life's first breach, which is never repaid.
    #[inline]
    pub fn fine(&self) -> Ticks {
        if self.forbids { ticks(self.weight) } else { 0 }
    }

    /// What death costs: the worst that living on could, and a tenth more.
    pub fn forfeit(&self) -> Ticks {
        let share = self
            .limits()
            .map(Limit::worst_share)
            .fold(f64::INFINITY, f64::min);
        let worst = ticks(self.weight * share) + self.fine();
        worst + (worst + 5) / 10
    }
}

/// Where a signal stood when its want opened, and the best it has been since.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mark {
    #[serde(deserialize_with = "crate::state::number")]
    pub origin: f64,
    #[serde(deserialize_with = "crate::state::number")]
    pub best: f64,
}

impl Mark {
    pub const UNSET: Self = Self::at(f64::NAN);

    pub const fn at(reading: f64) -> Self {
        Self {
            origin: reading,
            best: reading,
        }
    }

    pub fn is_set(&self) -> bool {
        !self.origin.is_nan()
    }
}

/// A `grow` or `reach`.
#[derive(Clone, Debug)]
pub(crate) struct Ground {
    pub want: usize,
    /// Its first mark; a `reach` has one for each condition.
    pub mark: usize,
    pub follows: bool,
    /// How many readings in a row new ground needs.
    pub confirm: u64,
    pub aim: Aim,
}

#[derive(Clone, Debug)]
pub(crate) enum Aim {
    Grow { signal: usize, ladder: Ladder },
    Reach { limits: Vec<Limit>, weight: f64 },
}

impl Ground {
    pub fn marks(&self) -> std::ops::Range<usize> {
        match &self.aim {
            Aim::Grow { .. } => self.mark..self.mark + 1,
            Aim::Reach { limits, .. } => self.mark..self.mark + limits.len(),
        }
    }

    /// The signal of each of its marks.
    pub fn signals(&self) -> impl Iterator<Item = usize> {
        let (rising, limits) = match &self.aim {
            Aim::Grow { signal, .. } => (Some(*signal), &[][..]),
            Aim::Reach { limits, .. } => (None, &limits[..]),
        };
        rising
            .into_iter()
            .chain(limits.iter().map(|limit| limit.signal))
    }

    /// All the ground covered, paid or not, once the marks take in these signals.
    #[inline]
    pub fn covered(&self, marks: &[Mark], arrived: bool, signal: impl Fn(usize) -> f64) -> f64 {
        let first = marks[self.mark];
        match &self.aim {
            _ if !first.is_set() => 0.0,
            Aim::Grow {
                signal: index,
                ladder,
            } => ladder.ground(ladder.height(first.origin, first.best.max(signal(*index)))),
            Aim::Reach { weight, .. } if arrived => *weight,
            Aim::Reach { limits, weight } => {
                let (mut closed, mut open) = (0.0, 0.0);
                for (limit, mark) in limits.iter().zip(&marks[self.mark..]) {
                    let opening = limit.plain_gap(mark.origin);
                    if opening > 0.0 {
                        let now = signal(limit.signal);
                        let best = limit.plain_gap(mark.best);
                        let best = if now.is_nan() {
                            best
                        } else {
                            best.min(limit.plain_gap(now))
                        };
                        closed += 1.0 - (best / opening).min(1.0);
                        open += 1.0;
                    }
                }
                weight / 2.0 * closed / f64::max(open, 1.0)
            }
        }
    }

    /// Whether these signals finish the want, were it open.
    pub fn is_met(&self, marks: &[Mark], signal: impl Fn(usize) -> f64) -> bool {
        match &self.aim {
            Aim::Grow {
                signal: index,
                ladder,
            } => {
                let reading = signal(*index);
                let mark = Some(marks[self.mark])
                    .filter(Mark::is_set)
                    .unwrap_or(Mark::at(reading));
                let best = mark.best.max(reading);
                ladder.is_finished(ladder.height(mark.origin, best), best)
            }
            Aim::Reach { limits, .. } => limits
                .iter()
                .all(|limit| limit.is_met(signal(limit.signal))),
        }
    }
}
