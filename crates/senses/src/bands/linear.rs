//! The parts of a fit that have a closed form. Matrices hold a column for each frame.

use nalgebra::{DMatrix, DVector, RowDVector};

use super::encoder::Projection;
use crate::moments::scatter;
use crate::samples::Samples;
use crate::walk::pair_starts;
use crate::{Error, Walk, slow_features};

/// The slowest linear directions of a frame are kept. The rest are mostly noise.
const FEATURES: usize = 64;
/// Bends of a slow coordinate that are recognised as the same variable.
const BENDS: usize = 16;
/// A direction belongs to the slower bands if they explain this share of its variance.
const EXPLAINED: f64 = 0.3;
/// True movement at least doubles its squared change when the lag doubles. Noise adds nothing.
const CLEAR_GROWTH: f64 = 1.7;
/// A band that changes by more than this has begun to forget itself, so a longer lag shows no more.
const AMPLE_CHANGE: f64 = 0.1;
const RIDGE: f64 = 1e-4;

/// Eigenvalues in rising order, and their vectors as rows.
pub(super) fn spectrum(symmetric: DMatrix<f64>) -> (Vec<f64>, DMatrix<f64>) {
    let eigen = symmetric.symmetric_eigen();
    let mut order = Vec::from_iter(0..eigen.eigenvalues.len());
    order.sort_by(|&a, &b| eigen.eigenvalues[a].total_cmp(&eigen.eigenvalues[b]));
    let values = order.iter().map(|&at| eigen.eigenvalues[at]).collect();
    (
        values,
        eigen.eigenvectors.select_columns(&order).transpose(),
    )
}

pub(super) fn centred(mut values: DMatrix<f64>) -> DMatrix<f64> {
    let mean = values.column_mean();
    values.column_iter_mut().for_each(|mut it| it -= &mean);
    values
}

/// The mean of `a bᵀ` over the columns.
fn moment(a: &DMatrix<f64>, b: &DMatrix<f64>) -> DMatrix<f64> {
    a * b.transpose() / a.ncols() as f64
}

/// The weights that best give `targets` from `inputs`, which are of a size near 1.
pub(super) fn regress(targets: &DMatrix<f64>, inputs: &DMatrix<f64>) -> DMatrix<f64> {
    let width = inputs.nrows();
    let square = moment(inputs, inputs) + DMatrix::identity(width, width) * RIDGE;
    let factors = square.cholesky().expect("the ridge makes it definite");
    factors.solve(&moment(inputs, targets)).transpose()
}

/// The mean of `δ δᵀ`, where `δ` is the change over `lag` frames from each of `starts`.
pub(super) fn changes(values: &DMatrix<f64>, starts: &[usize], lag: usize) -> DMatrix<f64> {
    scatter(values.nrows(), starts.iter().copied(), |at, change| {
        for (row, change) in change.iter_mut().enumerate() {
            *change = values[(row, at + lag)] - values[(row, at)];
        }
    })
}

fn samples<'a>(pooled: &'a Walk<'_>) -> (Vec<u32>, Samples<'a>) {
    let window = Vec::from_iter(0..pooled.frame_size() as u32);
    let samples = Samples::gather(pooled, &window);
    (window, samples)
}

/// Uncorrelated features of unit variance, slowest first.
pub(super) fn slowest(pooled: &Walk<'_>) -> Result<Projection, Error> {
    let (window, samples) = samples(pooled);
    let centre = samples.weighted_mean(|_| 1.0);
    drop(samples);
    let found = slow_features(pooled, &window, 1)?;
    let count = found.len().min(FEATURES);
    let weights = DMatrix::from_fn(count, window.len(), |row, at| found[row].weights[at]);
    Ok(Projection { centre, weights })
}

/// Up to `count` leading principal components, in units of the first one's deviation.
pub(super) fn principal(pooled: &Walk<'_>, count: usize) -> Projection {
    let (window, samples) = samples(pooled);
    let centre = samples.weighted_mean(|_| 1.0);
    let covariance = scatter(window.len(), 0..samples.count(), |at, vector| {
        samples.write_offset(at, centre.as_slice(), vector);
    });
    let (variances, directions) = spectrum(covariance);
    let greatest = variances[variances.len() - 1];
    let leading = (0..variances.len()).rev().take(count);
    let kept = Vec::from_iter(leading.filter(|&at| variances[at] > 1e-9 * greatest));
    let weights = directions.select_rows(&kept) / greatest.sqrt();
    Projection { centre, weights }
}

/// The directions of whitened `features` that the `slower` coordinates do not explain, as rows.
///
/// Being uncorrelated would not do: a slow variable's square is as slow as the
/// variable, and would take the next band's place.
pub(super) fn unexplained(features: &DMatrix<f64>, slower: &[RowDVector<f64>]) -> DMatrix<f64> {
    let (width, count) = features.shape();
    if slower.is_empty() {
        return DMatrix::identity(width, width);
    }
    let mut functions = Vec::new();
    for (index, coordinate) in slower.iter().enumerate() {
        let mut sorted = coordinate.as_slice().to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let knots = (0..BENDS).map(|bend| sorted[bend * count / BENDS]);
        functions.extend(knots.map(|knot| coordinate.map(|value| (value - knot).max(0.0))));
        let earlier = slower[..index].iter();
        functions.extend(earlier.map(|other| coordinate.component_mul(other)));
    }
    let basis = DMatrix::from_fn(functions.len(), count, |row, at| functions[row][at]);
    let basis = centred(basis);
    let (shares, directions) = spectrum(regress(features, &basis) * moment(&basis, features));
    let free = shares.partition_point(|&share| share < EXPLAINED);
    directions.rows(0, free).into()
}

/// Directions in order of slowness, at a lag that suits a band.
pub(super) struct Rung {
    pub lag: usize,
    /// The mean squared change of each direction over the lag, rising.
    pub changes: Vec<f64>,
    /// A row for each, over the features.
    pub directions: DMatrix<f64>,
}

/// Orders the `free` directions of whitened `features` for a band of this `size`.
///
/// A short lag parts timescales best, so it doubles only while noise hides the band's movement.
pub(super) fn rung(
    features: &DMatrix<f64>,
    lives: &[usize],
    free: &DMatrix<f64>,
    size: usize,
) -> Rung {
    let (values, mut lag) = (free * features, 1);
    loop {
        let (found, directions) = spectrum(changes(&values, &pair_starts(lives, lag), lag));
        let change: f64 = found[..size].iter().sum();
        let further = pair_starts(lives, 2 * lag);
        let grown = || changes(&(directions.rows(0, size) * &values), &further, 2 * lag).trace();
        if 2 * further.len() < lives.len()
            || change > AMPLE_CHANGE * size as f64
            || grown() >= CLEAR_GROWTH * change
        {
            return Rung {
                lag,
                changes: found,
                directions: directions * free,
            };
        }
        lag *= 2;
    }
}

/// Divides each row of `directions` by the root of its change, so that a step moves all alike.
pub(super) fn evened(mut directions: DMatrix<f64>, changes: &[f64], least: f64) -> DMatrix<f64> {
    let scales = changes.iter().map(|change| least / change.max(least));
    let scales = DVector::from_iterator(changes.len(), scales.map(f64::sqrt));
    for mut column in directions.column_iter_mut() {
        column.component_mul_assign(&scales);
    }
    directions
}
