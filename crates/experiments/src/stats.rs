//! Statistics over seeds. Each takes one finite number for each seed, and at least one.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Serialize;
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};

/// The chance left outside each end of an interval.
const TAIL: f64 = 0.025;
const RESAMPLES: usize = 10_000;
/// Up to this many values are sorted without branching.
const FEW: usize = 32;

/// A 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    /// Its lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// The arithmetic mean.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The middle value, or the mean of the middle two.
pub fn median(values: &[f64]) -> f64 {
    quantile(&sorted(values.to_vec()), 0.5)
}

/// The mean once the lowest and highest quarters, rounded down, are set aside (Agarwal et al., 2021).
pub fn interquartile_mean(values: &[f64]) -> f64 {
    let quarter = values.len() / 4;
    mean(&sorted(values.to_vec())[quarter..values.len() - quarter])
}

/// Half the width of Student's interval for a mean of `count` values with this standard error.
pub(crate) fn t_margin(error: f64, count: f64) -> Option<f64> {
    let t = StudentsT::new(0.0, 1.0, count - 1.0).ok()?;
    Some(t.inverse_cdf(1.0 - TAIL) * error)
}

/// Student's t interval for the mean. Given differences, it is the paired interval.
///
/// One seed has no interval.
pub fn t_interval(values: &[f64]) -> Option<Interval> {
    let (count, centre) = (values.len() as f64, mean(values));
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    let reach = t_margin((squares / (count - 1.0) / count).sqrt(), count)?;
    Some(Interval {
        low: centre - reach,
        high: centre + reach,
    })
}

/// The percentile bootstrap interval of a statistic. The same seeds' numbers give the same interval.
///
/// One seed has no interval, nor has a statistic that some resample leaves undefined.
pub fn bootstrap<T: Copy>(seeds: &[T], statistic: impl Fn(&[T]) -> f64) -> Option<Interval> {
    if seeds.len() < 2 {
        return None;
    }
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut resample = seeds.to_vec();
    let draw = |_| {
        resample.fill_with(|| seeds[rng.random_range(0..seeds.len())]);
        Some(statistic(&resample)).filter(|value| value.is_finite())
    };
    let draws = sorted((0..RESAMPLES).map(draw).collect::<Option<_>>()?);
    Some(Interval {
        low: quantile(&draws, TAIL),
        high: quantile(&draws, 1.0 - TAIL),
    })
}

/// The exact two-sided sign test's p-value. Ties are left out.
pub fn sign_test(differences: &[f64]) -> f64 {
    let count = |side: f64| differences.iter().filter(|&it| it * side > 0.0).count() as u64;
    let (above, below) = (count(1.0), count(-1.0));
    let coin = Binomial::new(0.5, above + below).expect("a half is a probability");
    (2.0 * coin.cdf(above.min(below))).min(1.0)
}

fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    if values.len() > FEW {
        values.sort_by(f64::total_cmp);
        return values;
    }
    // A bootstrap sorts thousands of short random lists, on which every branch is a guess.
    for last in 1..values.len() {
        let mut carried = values[last];
        for slot in &mut values[..last] {
            let (held, moves) = (*slot, carried < *slot);
            *slot = if moves { carried } else { held };
            carried = if held > carried { held } else { carried };
        }
        values[last] = carried;
    }
    values
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    let (low, high) = (sorted[place as usize], sorted[place.ceil() as usize]);
    low + (high - low) * place.fract()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_originals_published_row_is_reproduced() {
        let differences = [1.0, 1.0, 1.0, 1.0, 0.0];
        let Interval { low, high } = t_interval(&differences).unwrap();
        let (centre, p) = (mean(&differences), sign_test(&differences));
        assert_eq!(
            format!("{centre:+.2} [{low:+.2}, {high:+.2}] {p:.3}"),
            "+0.80 [+0.24, +1.36] 0.125"
        );
    }

    #[test]
    fn one_seed_has_no_interval_and_ties_are_no_evidence() {
        assert_eq!(t_interval(&[3.0]), None);
        assert_eq!(bootstrap(&[3.0], mean), None);
        assert_eq!(sign_test(&[0.0, 0.0]), 1.0);
    }

    #[test]
    fn short_and_long_lists_are_sorted_alike() {
        for length in 0..2 * FEW {
            let values: Vec<_> = (0..length).map(|at| (at * 37 % 11) as f64 - 5.0).collect();
            let mut expected = values.clone();
            expected.sort_by(f64::total_cmp);
            assert_eq!(sorted(values), expected);
        }
    }

    #[test]
    fn the_middle_of_the_seeds_ignores_an_outlier() {
        let values = [1e9, 2.0, 4.0, 1.0];
        assert_eq!((interquartile_mean(&values), median(&values)), (3.0, 3.0));
    }
}
