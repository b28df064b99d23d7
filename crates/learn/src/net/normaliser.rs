//! Brings numbers of any scale to a size near 1.

use crate::moments::Moments;

/// Normalised numbers are held within this many deviations.
const LIMIT: f32 = 10.0;
/// Keeps a number that has barely moved from being magnified without bound.
const LEAST_VARIANCE: f64 = 1e-12;

/// The running mean and deviation of each number in an observation.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Normaliser {
    moments: Vec<Moments>,
    means: Vec<f32>,
    scales: Vec<f32>,
}

impl Normaliser {
    pub fn new(moments: Vec<Moments>) -> Self {
        let scale = |moments: &Moments| match moments.count {
            0.0 => 1.0,
            _ => (moments.variance + LEAST_VARIANCE).sqrt().recip() as f32,
        };
        Self {
            means: moments.iter().map(|moments| moments.mean as f32).collect(),
            scales: moments.iter().map(scale).collect(),
            moments,
        }
    }

    pub fn moments(&self) -> &[Moments] {
        &self.moments
    }

    /// Takes in more observations' numbers, stored row after row.
    pub fn observe(&mut self, numbers: &[f32]) {
        let mut all = std::mem::take(&mut self.moments);
        let width = all.len();
        for (index, moments) in all.iter_mut().enumerate() {
            let column = numbers.chunks_exact(width).map(|row| f64::from(row[index]));
            moments.merge(Moments::of(column));
        }
        *self = Self::new(all);
    }

    /// One observation's numbers, normalised.
    pub fn apply(&self, numbers: &[f32]) -> impl Iterator<Item = f32> {
        (numbers.iter().zip(&self.means).zip(&self.scales))
            .map(|((number, mean), scale)| ((number - mean) * scale).clamp(-LIMIT, LIMIT))
    }
}
