//! The function from a frame to its bands' own coordinates.

use std::ops::Range;

use iga_learn::Mapping;
use nalgebra::{DMatrix, DVector};

use super::pool::Pool;
use crate::error::require;
use crate::{Error, Frames};

/// Frames in each matrix product, which bounds the memory that a long walk needs.
const BLOCK: usize = 256;

/// `weights × (x − centre)`, with a row of weights for each output.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Projection {
    pub centre: DVector<f64>,
    pub weights: DMatrix<f64>,
}

impl Projection {
    /// A column for each row of `values`.
    pub fn apply(&self, values: &[f32]) -> DMatrix<f64> {
        let width = self.centre.len();
        let mut outputs = DMatrix::zeros(self.weights.nrows(), values.len() / width);
        for (index, block) in values.chunks(BLOCK * width).enumerate() {
            let count = block.len() / width;
            let centred = (block.iter().zip(self.centre.iter().cycle()))
                .map(|(&value, centre)| f64::from(value) - centre);
            let centred = DMatrix::from_iterator(width, count, centred);
            (outputs.columns_mut(index * BLOCK, count)).gemm(1.0, &self.weights, &centred, 0.0);
        }
        outputs
    }
}

/// Pools a frame, projects it to features, and adds a network's correction to their linear reading.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Encoder {
    /// Each band's own coordinates, from the fastest.
    pub sizes: Vec<usize>,
    pub pool: Pool,
    pub features: Projection,
    /// A row for each coordinate and a column for each feature.
    pub linear: DMatrix<f64>,
    pub correction: Option<Mapping>,
}

impl Encoder {
    /// A column for each frame.
    pub fn coordinates(&self, frames: &Frames<'_>) -> Result<DMatrix<f64>, Error> {
        let features = self.features.apply(&self.pool.apply(frames)?);
        let inputs = narrowed(&features);
        require!(
            inputs.iter().all(|input| input.is_finite()),
            "a frame holds a number that is not finite, or is vast beside those of the fitting walk"
        );
        let mut coordinates = &self.linear * &features;
        if let Some(correction) = &self.correction {
            let blocks = inputs.chunks(BLOCK * correction.inputs());
            let sums = (coordinates.as_mut_slice()).chunks_mut(BLOCK * correction.outputs());
            for (block, sums) in blocks.zip(sums) {
                for (sum, value) in sums.iter_mut().zip(correction.apply(block)?) {
                    *sum += f64::from(value);
                }
            }
        }
        Ok(coordinates)
    }
}

/// Where each band lies among all the bands' coordinates.
pub(super) fn slices(sizes: &[usize]) -> Vec<Range<usize>> {
    let place = |end: &mut usize, size: &usize| {
        *end += size;
        Some(*end - size..*end)
    };
    sizes.iter().scan(0, place).collect()
}

/// The matrix in single precision, column after column.
pub(super) fn narrowed(matrix: &DMatrix<f64>) -> Vec<f32> {
    matrix.iter().map(|&value| value as f32).collect()
}
