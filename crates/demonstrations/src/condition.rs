//! Limits on one sense, in numbers that a person would have chosen.

use std::fmt::{self, Display, Formatter};

use iga_drive::{MAX_NUMBER, quote_sense};

use crate::profile::{Kind, Profile};

/// A limit is rounded by no more than this share of its sense's range.
const ROUNDING: f64 = 0.05;

/// The least and the greatest of some numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub low: f64,
    pub high: f64,
}

impl Span {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for value in values {
            (low, high) = (low.min(value), high.max(value));
        }
        Self { low, high }
    }

    pub fn width(self) -> f64 {
        self.high - self.low
    }
}

/// To four figures, for evidence.
impl Display for Span {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match [self.low, self.high].map(roughly) {
            [low, high] if low == high => f.write_str(&low),
            [low, high] => write!(f, "{low} to {high}"),
        }
    }
}

pub(crate) fn roughly(value: f64) -> String {
    match value.abs() >= 1e3 {
        true => exactly(value.round()),
        false => exactly(format!("{value:.3e}").parse().unwrap_or(value)),
    }
}

pub(crate) fn exactly(value: f64) -> String {
    match value {
        0.0 => "0".into(),
        _ if (1e-6..1e15).contains(&value.abs()) => format!("{value}"),
        _ => format!("{value:e}"),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Below,
    Above,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Below, Self::Above];

    /// A number that grows as the reading goes this way. Applied twice, it gives the reading.
    pub fn along(self, reading: f64) -> f64 {
        match self {
            Self::Below => -reading,
            Self::Above => reading,
        }
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Below => Self::Above,
            Self::Above => Self::Below,
        }
    }

    /// The first round number on this side of `value`, at most `room` away.
    pub fn round(self, value: f64, room: f64) -> f64 {
        let exponent = room.log10().floor();
        let fits = |it: &f64| it * 10f64.powf(exponent) <= room;
        let digit = [5.0, 2.0].into_iter().find(fits).unwrap_or(1.0);
        let far = self.along(value);
        let count = (far / (digit * 10f64.powf(exponent)) - 1e-9).ceil();
        // Going through text gives 0.3, where multiplying gives 0.30000000000000004.
        let rounded = format!("{}e{exponent}", count * digit)
            .parse()
            .unwrap_or(far);
        let is_sound = (far..=far + room).contains(&rounded);
        self.along(if is_sound { rounded } else { far })
            .clamp(-MAX_NUMBER, MAX_NUMBER)
    }
}

/// Readings of one sense from `low` to `high`, either of which may be infinite.
#[derive(Clone, Copy)]
pub(crate) struct Condition<'a> {
    pub profile: &'a Profile<'a>,
    pub low: f64,
    pub high: f64,
}

impl<'a> Condition<'a> {
    pub fn new(profile: &'a Profile<'a>, side: Side, limit: f64) -> Self {
        let (low, high) = match side {
            Side::Below => (f64::NEG_INFINITY, limit),
            Side::Above => (limit, f64::INFINITY),
        };
        Self { profile, low, high }
    }

    /// The same, widened by `margin` and then to round numbers. Whole numbers stay exact.
    pub fn loosened(mut self, margin: f64) -> Self {
        let room = ROUNDING * self.profile.range.width();
        for (limit, side) in [(&mut self.low, Side::Below), (&mut self.high, Side::Above)] {
            if limit.is_finite() && !self.profile.is_whole {
                *limit = side.round(*limit + side.along(margin), room);
            }
        }
        self
    }

    pub fn name(&self) -> &'a str {
        &self.profile.sense.name
    }

    /// How far the reading in this row is from meeting it.
    pub fn gap(&self, row: usize) -> f64 {
        let reading = self.profile.sense.readings[row];
        (self.low - reading).max(reading - self.high).max(0.0)
    }

    pub fn holds(&self, row: usize) -> bool {
        self.gap(row) == 0.0
    }
}

/// As a `reach` spells it.
impl Display for Condition<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&quote_sense(self.name()))?;
        let (low, high) = (exactly(self.low), exactly(self.high));
        match (self.low.is_finite(), self.high.is_finite()) {
            (true, true) => write!(f, " between {low} and {high}"),
            (true, false) if self.profile.kind == Kind::Flag && self.low == 1.0 => Ok(()),
            (true, false) => write!(f, " above {low}"),
            (false, _) => write!(f, " below {high}"),
        }
    }
}
