//! Direct weights from each symbol and number to each output, beside the layers.
//!
//! Layers need many examples to learn that one rare input decides one output,
//! and then trust it only in the settings where they met it. A direct weight
//! learns it from a few. This is the wide half of Cheng and others' "wide and
//! deep", fitted by McMahan's FTRL-Proximal, whose L1 term holds the rest at zero.
//! Weights are never negative, or they would soak up the layers' early errors.

use iga_worlds::Layout;

use super::inputs::{Inputs, columns};

/// Far above a layer's step size, since a rare input has few chances to move its weight.
const RATE: f32 = 3.0;
/// Errors that an input must have summed to, whatever their spread, before it gets a weight.
const LEAST_ERRORS: f32 = 4.0;

/// The weights, a row of outputs for each input.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Shortcut {
    pub weights: Vec<f32>,
    pub outputs: usize,
}

impl Shortcut {
    pub fn shape(layout: &Layout, outputs: usize) -> [usize; 2] {
        [columns(layout), outputs]
    }

    /// Adds one row's part to every output.
    pub fn add(&self, inputs: &Inputs, row: usize, outputs: &mut [f32]) {
        for entry in inputs.sparse.row(row) {
            let weights = &self.weights[entry.column as usize * self.outputs..][..self.outputs];
            for (output, weight) in outputs.iter_mut().zip(weights) {
                *output += entry.value * weight;
            }
        }
    }

    /// One row's part in one output.
    pub fn part(&self, inputs: &Inputs, row: usize, output: usize) -> f32 {
        let entries = inputs.sparse.row(row).iter();
        entries
            .map(|entry| entry.value * self.weights[entry.column as usize * self.outputs + output])
            .sum()
    }
}

/// The optimiser of one shortcut.
pub(crate) struct Ftrl {
    /// For each weight, its adjusted sum of gradients and the root of their sum of squares.
    sums: Vec<[f32; 2]>,
    evidence: f32,
}

impl Ftrl {
    /// A weight stays at zero until its errors sum to `evidence` times the root of their squares.
    pub fn new(shortcut: &Shortcut, evidence: f32) -> Self {
        Self {
            sums: vec![[0.0; 2]; shortcut.weights.len()],
            evidence,
        }
    }

    /// Learns from one row, given the loss's `slope` in one output.
    pub fn descend(
        &mut self,
        shortcut: &mut Shortcut,
        inputs: &Inputs,
        row: usize,
        output: usize,
        slope: f32,
    ) {
        for entry in inputs.sparse.row(row) {
            let at = entry.column as usize * shortcut.outputs + output;
            let ([sum, root], weight) = (&mut self.sums[at], &mut shortcut.weights[at]);
            let gradient = slope * entry.value;
            let grown = (*root * *root + gradient * gradient).sqrt();
            *sum += gradient - (grown - *root) / RATE * *weight;
            *root = grown;
            let bar = LEAST_ERRORS + self.evidence * grown;
            *weight = (-*sum - bar).max(0.0) * RATE / (1.0 + grown);
        }
    }
}
