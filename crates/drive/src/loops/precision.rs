//! Tells profit from rounding.

const TICKS_PER_UNIT: f64 = (1 << 20) as f64;
/// A single holds any number of ticks below this.
const EXACT_SINGLES: f64 = 16.0;
const SINGLE_ERROR: f64 = f32::EPSILON as f64;
/// Room for a few thousand roundings of a double.
const DOUBLE_ERROR: f64 = 4096.0 * f64::EPSILON;

/// How finely a reward is worked out, judged from all the pay seen.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Precision {
    any_between_ticks: bool,
    any_double: bool,
    /// Large singles are all whole ticks, rounded or not, so only their last digits tell.
    any_long_single: bool,
    /// The size of the largest pay.
    pub largest: f64,
}

impl Precision {
    pub fn admit(&mut self, pay: f64) {
        self.any_between_ticks |= (pay * TICKS_PER_UNIT).fract() != 0.0;
        self.any_double |= f64::from(pay as f32) != pay;
        let fills_a_single = pay.fract() != 0.0 && (pay as f32).to_bits() & 0xff != 0;
        self.any_long_single |= pay.abs() >= EXACT_SINGLES && fills_a_single;
        self.largest = self.largest.max(pay.abs());
    }

    /// The most that rounding may have added to this pay.
    ///
    /// A reward paid wholly in multiples of 2⁻²⁰ is exact, so one such tick is profit.
    pub fn error(&self, pay: f64) -> f64 {
        let relative = if self.any_double {
            DOUBLE_ERROR
        } else {
            SINGLE_ERROR
        };
        let is_rounded = self.any_between_ticks || self.any_long_single && !self.any_double;
        if is_rounded && pay != 0.0 {
            relative * pay.abs() + DOUBLE_ERROR
        } else {
            0.0
        }
    }

    /// The pay that is surely there, as a whole number of units small enough to lose nothing.
    pub fn weigher(self) -> impl Fn(f64) -> i64 {
        let scale = 2_f64.powi(59 - self.largest.max(DOUBLE_ERROR).log2().ceil() as i32);
        move |pay| ((pay - self.error(pay)) * scale).floor() as i64
    }
}
