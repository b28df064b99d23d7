//! Means, covariances and least squares, in double precision.

use nalgebra::{DMatrix, DMatrixView, DVector};

use crate::samples::Samples;

/// Directions with less than this share of the greatest variance are rounding error.
const NEGLIGIBLE: f64 = 1e-9;
/// Vectors in each matrix product, which bounds the memory that a long walk needs.
const BLOCK: usize = 256;
/// Columns of a covariance in each product.
const STRIP: usize = 32;

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The least and the greatest.
pub(crate) fn extent(values: &[f64]) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), &value| (low.min(value), high.max(value));
    values
        .iter()
        .fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// The distinct values in rising order.
pub(crate) fn distinct(values: &[f64]) -> Vec<f64> {
    let mut distinct = values.to_vec();
    distinct.dedup();
    distinct.sort_unstable_by(f64::total_cmp);
    distinct.dedup();
    distinct
}

/// Where each value stands among `levels`, which rise.
pub(crate) fn ranks(values: &[f64], levels: &[f64]) -> Vec<usize> {
    let rank = |&value: &f64| levels.partition_point(|&level| level < value);
    values.iter().map(rank).collect()
}

/// Sums of `xx`, `xy` and `yy` about the means.
fn spreads(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> [f64; 3] {
    // Measuring from the first pair makes a constant's spread exactly zero.
    let (x0, y0) = pairs.clone().next().unwrap_or_default();
    let pairs = pairs.map(|(x, y)| (x - x0, y - y0));
    let add = |(n, sum_x, sum_y), (x, y)| (n + 1.0, sum_x + x, sum_y + y);
    let (n, sum_x, sum_y): (f64, f64, f64) = pairs.clone().fold((0.0, 0.0, 0.0), add);
    let centred = pairs.map(|(x, y)| (x - sum_x / n, y - sum_y / n));
    centred.fold([0.0; 3], |[xx, xy, yy], (x, y)| {
        [xx + x * x, xy + x * y, yy + y * y]
    })
}

/// Pearson's correlation, unless either side is constant.
pub(crate) fn correlation(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> Option<f64> {
    let [xx, xy, yy] = spreads(pairs);
    let correlation = xy / xx.sqrt() / yy.sqrt();
    correlation
        .is_finite()
        .then(|| correlation.clamp(-1.0, 1.0))
}

/// The slope and intercept of the least-squares line from `x` to `y`.
pub(crate) fn line(x: &[f64], y: &[f64]) -> (f64, f64) {
    let [xx, xy, _] = spreads(x.iter().copied().zip(y.iter().copied()));
    let slope = if xx > 0.0 { xy / xx } else { 0.0 };
    (slope, mean(y) - slope * mean(x))
}

/// The mean of `v vᵀ`, where `fill` writes a vector `v` of length `width` for each item.
pub(crate) fn scatter(
    width: usize,
    items: impl ExactSizeIterator<Item = usize>,
    fill: impl Fn(usize, &mut [f64]),
) -> DMatrix<f64> {
    let weight = 1.0 / items.len() as f64;
    let mut items = items.peekable();
    let mut sum = DMatrix::zeros(width, width);
    let mut block = DMatrix::zeros(width, BLOCK);
    while items.peek().is_some() {
        for vector in block.as_mut_slice().chunks_mut(width) {
            match items.next() {
                Some(item) => fill(item, vector),
                None => vector.fill(0.0),
            }
        }
        let transposed =
            DMatrixView::from_slice_with_strides(block.as_slice(), BLOCK, width, width, 1);
        // The sum is symmetric, so each strip of columns starts at the diagonal.
        for first in (0..width).step_by(STRIP) {
            let strip = first..width.min(first + STRIP);
            let (left, right) = (
                block.rows_range(first..),
                transposed.columns_range(strip.clone()),
            );
            sum.view_range_mut(first.., strip)
                .gemm(weight, &left, &right, 1.0);
        }
    }
    sum.fill_upper_triangle_with_lower_triangle();
    sum
}

/// The change of variables that leaves samples uncorrelated, each with unit variance.
pub(crate) struct Whitening {
    pub mean: DVector<f64>,
    /// A column for each direction in which the samples vary.
    pub basis: DMatrix<f64>,
}

impl Whitening {
    /// `samples` must be at least one element wide.
    pub fn of(samples: &Samples) -> Self {
        let width = samples.width();
        let mean = samples.weighted_mean(|_| 1.0);
        let covariance = scatter(width, 0..samples.count(), |at, vector| {
            samples.write_offset(at, mean.as_slice(), vector);
        });
        // Standardising first keeps an element's units from deciding whether it is negligible.
        let scale = covariance.diagonal().map(|variance| {
            if variance > 0.0 {
                variance.sqrt().recip()
            } else {
                0.0
            }
        });
        let eigen = covariance
            .component_mul(&(&scale * scale.transpose()))
            .symmetric_eigen();
        let floor = NEGLIGIBLE * eigen.eigenvalues.max();
        let kept: Vec<_> = (0..width)
            .filter(|&at| eigen.eigenvalues[at] > floor)
            .collect();
        let basis = DMatrix::from_fn(width, kept.len(), |row, column| {
            let at = kept[column];
            scale[row] * eigen.eigenvectors[(row, at)] / eigen.eigenvalues[at].sqrt()
        });
        Self { mean, basis }
    }
}
