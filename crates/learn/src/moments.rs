//! Running means and variances.

use serde::{Deserialize, Serialize};

/// The mean and variance of every value seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Moments {
    pub count: f64,
    pub mean: f64,
    pub variance: f64,
}

impl Moments {
    /// The moments of `values`.
    pub fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let (count, sum) = (values.clone()).fold((0.0, 0.0), |(n, sum), x| (n + 1.0, sum + x));
        let mean = sum / f64::max(count, 1.0);
        let squares: f64 = values.map(|value| (value - mean) * (value - mean)).sum();
        let variance = squares / count.max(1.0);
        Self {
            count,
            mean,
            variance,
        }
    }

    /// Takes in other values, by the pairwise rule of Chan, Golub and LeVeque.
    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        let share = other.count / self.count.max(1.0);
        let gap = other.mean - self.mean;
        self.mean += gap * share;
        self.variance =
            (1.0 - share) * (self.variance + share * gap * gap) + share * other.variance;
    }

    /// Whether stored moments could have come from real values.
    pub fn is_sound(&self) -> bool {
        self.count >= 0.0 && self.variance >= 0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merging_parts_gives_the_moments_of_the_whole() {
        let mut moments = Moments::default();
        for part in [&[2.0, 4.0, 4.0][..], &[], &[4.0, 5.0, 5.0, 7.0, 9.0]] {
            moments.merge(Moments::of(part.iter().copied()));
        }
        assert_eq!(moments.count, 8.0);
        assert!((moments.mean - 5.0).abs() < 1e-12);
        assert!((moments.variance - 4.0).abs() < 1e-12);
    }
}
