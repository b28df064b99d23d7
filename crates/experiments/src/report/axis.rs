//! Maps values to places on a page, with round numbers to mark the way.

use serde::Serialize;

/// A label at a place along an axis, in percent.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Tick {
    pub at: f64,
    pub label: String,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    low: f64,
    high: f64,
    step: f64,
}

impl Axis {
    /// With room for every finite value. An end goes on to a round number if one is near.
    pub fn around(values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let ends = finite
            .map(|it| (it, it))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (mut low, mut high) = ends.unwrap_or_default();
        if high - low <= 1e-12 * high.abs() + f64::MIN_POSITIVE {
            (low, high) = if high == 0.0 {
                (0.0, 1.0)
            } else {
                (low.min(0.0), high.max(0.0))
            };
        }
        let step = round_step((high - low) / 5.0);
        let widened = |end: f64, round: f64| {
            if (round - end).abs() <= 0.6 * step {
                round
            } else {
                end
            }
        };
        Self {
            low: widened(low, (low / step + 1e-9).floor() * step),
            high: widened(high, (high / step - 1e-9).ceil() * step),
            step,
        }
    }

    /// From 0 to exactly `last`, marked at whole numbers.
    pub fn counting(last: f64) -> Self {
        let high = last.max(1.0);
        let step = round_step(high / 5.5).max(1.0);
        Self {
            low: 0.0,
            high,
            step,
        }
    }

    /// How far along a value lies, in percent, to the nearest tenth and never off the end.
    pub fn place(&self, value: f64) -> f64 {
        (1000.0 * ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)).round() / 10.0
    }

    /// The start and length of the stretch between two values, in percent.
    pub fn stretch(&self, from: f64, to: f64) -> [f64; 2] {
        let (from, to) = (self.place(from), self.place(to));
        [from.min(to), (10.0 * (to - from).abs()).round() / 10.0]
    }

    pub fn ticks(&self) -> Vec<Tick> {
        let first = (self.low / self.step - 1e-3).ceil();
        let values = (0..8).map(|index| (first + f64::from(index)) * self.step);
        let tick = |value| Tick {
            at: self.place(value),
            label: self.label(value),
        };
        values
            .filter(|&it| it <= self.high + 1e-3 * self.step)
            .map(tick)
            .collect()
    }

    /// With just the digits that tell one tick from the next.
    fn label(&self, value: f64) -> String {
        let size = self.low.abs().max(self.high.abs());
        let digits = |unit: f64| (-((self.step / unit).log10() + 1e-9).floor()).max(0.0) as usize;
        let (unit, suffix) = match size {
            _ if value == 0.0 => return "0".into(),
            1e12.. | ..1e-4 => {
                let digits = digits(10f64.powf(size.log10().floor()));
                return format!("{value:.digits$e}");
            }
            1e6.. if self.step >= 1e5 => (1e6, "M"),
            1e4.. if self.step >= 1e3 => (1e3, "k"),
            _ => (1.0, ""),
        };
        format!("{:.*}{suffix}", digits(unit), value / unit)
    }
}

/// The least of 1, 2 or 5 times a power of ten that is at least `rough`.
fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    let fits = |multiple: &f64| multiple * power >= rough * (1.0 - 1e-9);
    power * [1.0, 2.0, 5.0].into_iter().find(fits).unwrap_or(10.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis) -> String {
        let labels: Vec<_> = axis.ticks().into_iter().map(|tick| tick.label).collect();
        labels.join(" ")
    }

    #[test]
    fn ticks_are_round_and_distinct_at_any_scale() {
        assert_eq!(labels(Axis::around([0.2, 8.3])), "0 2 4 6 8");
        assert_eq!(
            labels(Axis::around([-0.04, 0.03])),
            "-0.04 -0.02 0 0.02 0.04"
        );
        assert_eq!(
            labels(Axis::around([1.7e9, 1.7e9 + 1.2])),
            "1700000000.0 1700000000.5 1700000001.0 1700000001.5"
        );
        assert_eq!(
            labels(Axis::around([0.0, 1.4e100])),
            "0 5.0e99 1.0e100 1.5e100"
        );
        assert_eq!(labels(Axis::counting(5_001_216.0)), "0 1M 2M 3M 4M 5M");
        assert_eq!(labels(Axis::counting(2.0)), "0 1 2");
    }

    #[test]
    fn a_flat_or_empty_series_still_has_an_axis() {
        assert_eq!(Axis::around([200.0]).place(200.0), 100.0);
        assert_eq!(Axis::around([-2.0]).place(-2.0), 0.0);
        assert_eq!(labels(Axis::around([f64::NAN])), "0 0.2 0.4 0.6 0.8 1.0");
    }
}
