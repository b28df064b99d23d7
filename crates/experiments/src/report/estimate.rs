//! Means over lives, with their 95% intervals.

use serde::Serialize;

use crate::words::{figure, percent};
use crate::{Measures, stats};

/// The normal quantile behind a 95% interval.
const Z: f64 = 1.959_963_984_540_054;

#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    pub value: f64,
    pub interval: Option<[f64; 2]>,
    is_share: bool,
}

/// An estimate in words. The interval is empty where there is none.
#[derive(Default, Serialize)]
pub(super) struct Written {
    value: String,
    interval: String,
}

impl Estimate {
    /// One of the means over `lives` lives, if it was measured.
    pub fn find(name: &str, means: &Measures, errors: &Measures, lives: u64) -> Option<Self> {
        let value = *means.get(name)?;
        Some(match name {
            "died" | "succeeded" => Self::share(value, lives),
            _ => Self::mean(value, errors.get(name).copied(), lives),
        })
    }

    /// A mean with Student's interval.
    pub fn mean(value: f64, error: Option<f64>, lives: u64) -> Self {
        let margin = error.and_then(|error| stats::t_margin(error, lives as f64));
        Self {
            value,
            interval: margin.map(|margin| [value - margin, value + margin]),
            is_share: false,
        }
    }

    /// A share of lives with Wilson's interval, which has a width even at none and at all.
    pub fn share(value: f64, lives: u64) -> Self {
        let (lives, pull) = (lives as f64, Z * Z / lives as f64);
        let centre = (value + pull / 2.0) / (1.0 + pull);
        let margin = Z * ((value * (1.0 - value) + pull / 4.0) / lives).sqrt() / (1.0 + pull);
        let exact = |end: f64| (end * 1e9).round() / 1e9;
        Self {
            value,
            interval: Some([centre - margin, centre + margin].map(exact)),
            is_share: true,
        }
    }

    /// Its ends, or the value twice.
    pub fn ends(&self) -> [f64; 2] {
        self.interval.unwrap_or([self.value; 2])
    }

    pub fn written(&self) -> Written {
        let write = if self.is_share { percent } else { figure };
        let interval = self
            .interval
            .map(|[low, high]| match (write(low), write(high)) {
                _ if high - low <= 1e-12 * self.value.abs() => "in every life".into(),
                (start, end) if start == end => format!("± {}", write((high - low) / 2.0)),
                (start, end) => format!("{start} to {end}"),
            });
        Written {
            value: write(self.value),
            interval: interval.unwrap_or_default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_agree_with_worked_examples() {
        assert_eq!(
            Estimate::mean(0.8, Some(0.2), 5).written().interval,
            "0.245 to 1.36"
        );
        assert_eq!(Estimate::share(0.0, 10).written().interval, "0% to 28%");
        assert_eq!(Estimate::share(0.5, 100).written().interval, "40% to 60%");
        assert_eq!(Estimate::mean(3.0, None, 1).written().interval, "");
    }
}
