//! The ledger's unit. Whole numbers make cancellation exact.

/// An amount of potential, in units of 2⁻²⁰.
pub(crate) type Ticks = i64;

const PER_UNIT: f64 = (1 << 20) as f64;

/// The most ground that a life's unbounded wants may bank between them.
///
/// Bounded wants add less than this again, so every potential is exact as an `f64`.
pub(crate) const MOST_GROUND: f64 = (1u64 << 32) as f64;

/// The nearest count of ticks to an amount that is not negative.
#[inline]
pub(crate) fn ticks(amount: f64) -> Ticks {
    (amount * PER_UNIT + 0.5) as Ticks
}

/// The nearest whole count of 2⁻²⁰ to a potential that is not negative.
///
/// Sums and differences of such potentials are exact while they stay under 2³³.
#[inline]
pub fn in_whole_ticks(potential: f64) -> f64 {
    amount(ticks(potential))
}

#[inline]
pub(crate) fn amount(ticks: Ticks) -> f64 {
    ticks as f64 / PER_UNIT
}
