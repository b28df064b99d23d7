//! Fits a readout to known values, in closed form.
//!
//! Least squares reads gauges and sensors, and carries on past the values that
//! it saw. It cannot read every font: where 5 and 8 together light the same
//! pixels as 6 and 9, any linear reading makes 13 equal 15. Fisher's linear
//! discriminant, which chooses among the values, reads those.

use nalgebra::DMatrix;

use crate::moments::{Whitening, distinct, mean, ranks, scatter};
use crate::readout::{MOST_LEVELS, Readout};
use crate::samples::Samples;

/// Noise assumed in every element, as a share of its variance, so that a perfect display has some.
const NOISE_FLOOR: f64 = 1e-3;

pub(crate) fn all_whole(values: &[f64]) -> bool {
    values.iter().all(|value| value.fract() == 0.0)
}

/// Least squares, unless choosing among a few whole values misreads fewer frames.
pub(crate) fn fit(samples: &Samples, truth: &[f64]) -> Readout {
    let linear = least_squares(samples, truth);
    let levels = distinct(truth);
    if levels.len() > MOST_LEVELS || !all_whole(&levels) {
        return linear;
    }
    let misses = |readout: &Readout| {
        let readings = readout.read_all(samples).into_iter();
        readings
            .zip(truth)
            .filter(|&(reading, &truth)| reading.round() != truth)
            .count()
    };
    let linear_misses = misses(&linear);
    if linear_misses == 0 {
        return linear;
    }
    let choice = discriminant(samples, &ranks(truth, &levels), levels);
    choice
        .filter(|choice| misses(choice) < linear_misses)
        .unwrap_or(linear)
}

pub(crate) fn least_squares(samples: &Samples, truth: &[f64]) -> Readout {
    let Whitening {
        mean: centre,
        basis,
    } = Whitening::of(samples);
    let level = mean(truth);
    let covariance = samples.weighted_mean(|at| truth[at] - level);
    let weights = &basis * basis.tr_mul(&covariance);
    Readout::Linear {
        bias: level - weights.dot(&centre),
        weights: weights.as_slice().into(),
    }
}

/// Chooses the level whose mean window is nearest, in units of the noise around those means.
///
/// `labels` gives each frame's place in `levels`.
pub(crate) fn discriminant(
    samples: &Samples,
    labels: &[usize],
    levels: Vec<f64>,
) -> Option<Readout> {
    let width = samples.width();
    let centre = samples.weighted_mean(|_| 1.0);
    let mut sums = DMatrix::<f64>::zeros(width, levels.len());
    let mut counts = vec![0.0; levels.len()];
    for (at, &label) in labels.iter().enumerate() {
        let sum = &mut sums.as_mut_slice()[label * width..][..width];
        sum.iter_mut()
            .zip(samples.row(at))
            .for_each(|(sum, &value)| *sum += f64::from(value));
        counts[label] += 1.0;
    }
    let means = sums.map_with_location(|_, level, sum| sum / counts[level]);
    let offsets = means.map_with_location(|element, _, mean| mean - centre[element]);

    let mut noise = scatter(width, 0..samples.count(), |at, vector| {
        samples.write_offset(at, &means.as_slice()[labels[at] * width..], vector);
    });
    let variance = noise.diagonal() + offsets.component_mul(&offsets).column_mean();
    noise.set_diagonal(&(noise.diagonal() + NOISE_FLOOR * variance));
    let weights = noise.cholesky()?.solve(&offsets);
    let bias = |level| {
        -weights
            .column(level)
            .dot(&(&centre + 0.5 * offsets.column(level)))
    };
    Some(Readout::Choice {
        biases: (0..levels.len()).map(bias).collect(),
        weights: weights.transpose().as_slice().into(),
        levels,
    })
}
