//! A fully connected layer over a library's matrix product.

use std::ops::Range;

use super::floats::{LINE, add, vectorised};

/// A matrix read in place.
#[derive(Clone, Copy)]
struct Matrix<'a> {
    values: &'a [f32],
    shape: [usize; 2],
    strides: [isize; 2],
}

impl<'a> Matrix<'a> {
    fn by_rows(values: &'a [f32], columns: usize) -> Self {
        Self {
            values,
            shape: [values.len() / columns, columns],
            strides: [columns as isize, 1],
        }
    }

    fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }
}

/// Whether a product replaces what was there or adds to it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Write {
    Over,
    Onto,
}

/// Writes `gain × left × right` to `out`, row by row.
fn multiply(out: &mut [f32], write: Write, gain: f32, left: Matrix<'_>, right: Matrix<'_>) {
    let ([rows, depth], [right_rows, columns]) = (left.shape, right.shape);
    assert!(depth == right_rows && out.len() == rows * columns);
    // SAFETY: a `Matrix` spans no more than its slice, and the shapes were just checked.
    unsafe {
        gemm::gemm(
            rows,
            columns,
            depth,
            out.as_mut_ptr(),
            1,
            columns as isize,
            write == Write::Onto,
            left.values.as_ptr(),
            left.strides[1],
            left.strides[0],
            right.values.as_ptr(),
            right.strides[1],
            right.strides[0],
            1.0,
            gain,
            false,
            false,
            false,
            gemm::Parallelism::None,
        );
    }
}

/// `outputs = gain × inputs × weights + bias`, with its parameters at a place in a shared array.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dense {
    pub inputs: usize,
    pub outputs: usize,
    pub gain: f32,
    start: usize,
}

impl Dense {
    /// A layer whose parameters start at `end`, which it moves past them.
    pub fn place(end: &mut usize, inputs: usize, outputs: usize) -> Self {
        let layer = Self {
            inputs,
            outputs,
            gain: 1.0,
            start: *end,
        };
        *end = layer.bias().end.next_multiple_of(LINE);
        layer
    }

    pub fn weights(&self) -> Range<usize> {
        self.start..self.start + self.inputs * self.outputs
    }

    pub fn bias(&self) -> Range<usize> {
        self.weights().end..self.weights().end + self.outputs
    }

    pub fn forward(&self, parameters: &[f32], inputs: &[f32], outputs: &mut [f32], write: Write) {
        let weights = Matrix::by_rows(&parameters[self.weights()], self.outputs);
        multiply(
            outputs,
            write,
            self.gain,
            Matrix::by_rows(inputs, self.inputs),
            weights,
        );
        let bias = &parameters[self.bias()];
        vectorised(
            #[inline(always)]
            || {
                for row in outputs.chunks_exact_mut(bias.len()) {
                    add(row, bias);
                }
            },
        );
    }

    /// Writes the loss's slope in each parameter, given its `slopes` in the outputs.
    pub fn gradient(&self, inputs: &[f32], slopes: &[f32], gradient: &mut [f32], write: Write) {
        let inputs = Matrix::by_rows(inputs, self.inputs).transposed();
        let right = Matrix::by_rows(slopes, self.outputs);
        multiply(
            &mut gradient[self.weights()],
            write,
            self.gain,
            inputs,
            right,
        );
        let bias = &mut gradient[self.bias()];
        if write == Write::Over {
            bias.fill(0.0);
        }
        vectorised(
            #[inline(always)]
            || {
                for row in slopes.chunks_exact(bias.len()) {
                    add(bias, row);
                }
            },
        );
    }

    /// Writes the loss's slope in each input, given its `slopes` in the outputs.
    pub fn backward(&self, parameters: &[f32], slopes: &[f32], input_slopes: &mut [f32]) {
        let weights = Matrix::by_rows(&parameters[self.weights()], self.outputs).transposed();
        let slopes = Matrix::by_rows(slopes, self.outputs);
        multiply(input_slopes, Write::Over, self.gain, slopes, weights);
    }
}
