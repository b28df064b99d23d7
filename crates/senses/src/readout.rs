//! The arithmetic that turns a window into a number.

use crate::samples::Samples;

/// The most values that a readout chooses among.
pub(crate) const MOST_LEVELS: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Readout {
    /// `weights · x + bias`.
    Linear { weights: Vec<f64>, bias: f64 },
    /// The level whose linear score is highest. `weights` has a row for each element.
    Choice {
        weights: Vec<f64>,
        biases: Vec<f64>,
        levels: Vec<f64>,
    },
}

impl Readout {
    /// A readout of an empty window.
    pub fn constant(value: f64) -> Self {
        Self::Linear {
            weights: Vec::new(),
            bias: value,
        }
    }

    pub fn read(&self, window: impl Iterator<Item = f64>) -> f64 {
        match self {
            Self::Linear { weights, bias } => {
                window
                    .zip(weights)
                    .map(|(value, weight)| value * weight)
                    .sum::<f64>()
                    + bias
            }
            Self::Choice {
                weights,
                biases,
                levels,
            } => {
                let scores = &mut [0.0; MOST_LEVELS][..levels.len()];
                scores.copy_from_slice(biases);
                for (value, row) in window.zip(weights.chunks_exact(levels.len())) {
                    for (score, weight) in scores.iter_mut().zip(row) {
                        *score += value * weight;
                    }
                }
                let best = scores.iter().zip(levels).max_by(|a, b| a.0.total_cmp(b.0));
                // A broken observation must not pass for a sound reading.
                best.filter(|(score, _)| score.is_finite())
                    .map_or(f64::NAN, |(_, &level)| level)
            }
        }
    }

    pub fn read_all(&self, samples: &Samples) -> Vec<f64> {
        let read = |at| self.read(samples.row(at).iter().copied().map(f64::from));
        (0..samples.count()).map(read).collect()
    }

    /// Makes every reading `slope` times itself plus `intercept`.
    pub fn rescale(&mut self, slope: f64, intercept: f64) {
        match self {
            Self::Linear { weights, bias } => {
                weights.iter_mut().for_each(|weight| *weight *= slope);
                *bias = *bias * slope + intercept;
            }
            Self::Choice { levels, .. } => {
                levels
                    .iter_mut()
                    .for_each(|level| *level = *level * slope + intercept);
            }
        }
    }
}
