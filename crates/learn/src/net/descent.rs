//! One step of gradient descent on a minibatch, spread over threads.
//!
//! The minibatch is cut into passes, and the parameters into blocks, by their
//! sizes alone. Every sum runs in that order whichever thread does it.

use std::ops::Range;

use super::adam::Adam;
use super::floats::{Floats, add, sum_of_squares, vectorised};
use super::sparse::{self, Sparse};
use super::{Activations, Inputs, Network};
use crate::storage::{Stored, Tensor};
use crate::{Error, parallel};

/// Fewer rows in a pass make its matrix products inefficient.
const PASS_ROWS: usize = 128;
/// Each pass holds its own gradient for the dense layers.
const MAX_PASSES: usize = 16;
const BLOCK: usize = 1 << 13;

/// What the network gave for some samples, and room for the loss's slope in each.
pub(crate) struct Outputs<'a> {
    pub values: &'a [f32],
    pub slopes: &'a mut [f32],
    pub free: &'a [f32],
    /// Zeroed, to be added to.
    pub free_slopes: &'a mut [f32],
    pub scratch: &'a mut Floats,
}

/// A loss over numbered samples.
pub(crate) trait Objective: Sync {
    /// Sums over some samples, for reporting.
    type Sums: Send;

    /// Where a sample's observation is.
    fn input(&self, sample: u32) -> (&Inputs, usize);

    /// Writes the slopes of these samples' losses, each multiplied by `weight`.
    fn differentiate(&self, samples: &[u32], weight: f32, outputs: Outputs<'_>) -> Self::Sums;
}

/// A forward and backward pass over part of a minibatch.
#[derive(Clone, Debug, Default)]
struct Pass {
    inputs: Inputs,
    transposed: Sparse,
    activations: Activations,
    slopes: [Floats; 2],
    scratch: Floats,
    /// For the parameters before the table.
    gradient: Floats,
}

impl Pass {
    fn run<O: Objective>(
        &mut self,
        network: &Network,
        objective: &O,
        samples: &[u32],
        weight: f32,
    ) -> O::Sums {
        self.inputs.clear();
        for &sample in samples {
            let (source, row) = objective.input(sample);
            self.inputs.push_from(source, row);
        }
        let values = network.forward(&self.inputs, 0..samples.len(), &mut self.activations);
        let gradient = self.gradient.room(network.table.start);
        let free_slopes = &mut gradient[network.free.clone()];
        free_slopes.fill(0.0);
        let outputs = Outputs {
            values,
            slopes: self.slopes[0].room(values.len()),
            free: network.free(),
            free_slopes,
            scratch: &mut self.scratch,
        };
        let sums = objective.differentiate(samples, weight, outputs);
        network.backward(
            &self.inputs,
            &mut self.activations,
            &mut self.slopes,
            gradient,
        );
        self.transposed
            .transpose(&self.inputs.sparse, network.table_rows());
        sums
    }
}

/// The gradient and Adam's averages for a stretch of parameters.
#[derive(Clone, Debug)]
struct Block {
    place: Range<usize>,
    gradient: Floats,
    means: Floats,
    squares: Floats,
}

/// The optimiser of one network.
#[derive(Clone, Debug)]
pub(crate) struct Descent {
    pub steps: u64,
    blocks: Vec<Block>,
    passes: Vec<Pass>,
    spread: bool,
    /// Parameters that stay as they are. None is in the table.
    held: Vec<Range<usize>>,
}

impl Descent {
    pub fn new(network: &Network) -> Self {
        let cut = |all: Range<usize>, size: usize| {
            (all.clone().step_by(size)).map(move |start| start..all.end.min(start + size))
        };
        let whole_rows = BLOCK.next_multiple_of(network.width());
        let blocks = cut(0..network.table.start, BLOCK)
            .chain(cut(network.table.clone(), whole_rows))
            .map(|place| {
                let zeros = Floats::zeros(place.len());
                Block {
                    place,
                    gradient: zeros.clone(),
                    means: zeros.clone(),
                    squares: zeros,
                }
            })
            .collect();
        Self {
            steps: 0,
            blocks,
            passes: Vec::new(),
            spread: false,
            held: Vec::new(),
        }
    }

    /// Leaves the network's [bridges](Network::bridges) as they are.
    pub fn hold_bridges(&mut self, network: &Network) {
        self.held = network.bridges().collect();
    }

    /// Finds the gradient of the mean loss over `samples`. Gives each pass's sums and the gradient's length.
    pub fn differentiate<O: Objective>(
        &mut self,
        network: &Network,
        objective: &O,
        samples: &[u32],
    ) -> (Vec<O::Sums>, f64) {
        let rows = samples
            .len()
            .div_ceil((samples.len() / PASS_ROWS).clamp(1, MAX_PASSES));
        let shares = samples.chunks(rows);
        let count = shares.len();
        self.passes
            .resize_with(count.max(self.passes.len()), Pass::default);
        self.spread = count > 1;
        let weight = (samples.len() as f32).recip();
        let sums = parallel::map(
            self.passes.iter_mut().zip(shares),
            self.spread,
            |(pass, samples)| {
                let sums = pass.run(network, objective, samples, weight);
                for place in &self.held {
                    pass.gradient[place.clone()].fill(0.0);
                }
                sums
            },
        );
        (sums, self.gather(network, count))
    }

    /// Sums the gradient over the first `passes`, and gives its length.
    fn gather(&mut self, network: &Network, passes: usize) -> f64 {
        let passes = &self.passes[..passes];
        let terms: Vec<_> = (passes.iter())
            .map(|pass| (&pass.transposed, &pass.slopes[0][..]))
            .collect();
        let squares = parallel::map(self.blocks.iter_mut(), self.spread, |block| {
            let (place, gradient) = (block.place.clone(), &mut block.gradient[..]);
            let in_table = place.start >= network.table.start;
            if in_table {
                let row = |at| (at - network.table.start) / network.width();
                sparse::multiply(
                    gradient,
                    network.width(),
                    row(place.start)..row(place.end),
                    &terms,
                );
            }
            vectorised(
                #[inline(always)]
                || {
                    if !in_table {
                        gradient.copy_from_slice(&passes[0].gradient[place.clone()]);
                        for pass in &passes[1..] {
                            add(gradient, &pass.gradient[place.clone()]);
                        }
                    }
                    f64::from(sum_of_squares(gradient))
                },
            )
        });
        squares.iter().sum::<f64>().sqrt()
    }

    /// Moves `network` down the last gradient found, of this `length`, shortened to `clip`.
    pub fn descend(
        &mut self,
        network: &mut Network,
        length: f64,
        clip: f64,
        learning_rate: f64,
    ) -> Result<(), Error> {
        if !length.is_finite() {
            return Err(Error::Diverged);
        }
        self.steps = self.steps.saturating_add(1);
        let adam = Adam::new(self.steps, learning_rate, clip / length.max(clip));
        let mut rest = &mut network.parameters[..];
        let jobs = self.blocks.iter_mut().map(|block| {
            let parameters = rest.split_off_mut(..block.place.len());
            (parameters.expect("blocks tile the parameters"), block)
        });
        parallel::map(jobs, self.spread, |(parameters, block)| {
            adam.apply(
                parameters,
                &block.gradient,
                &mut block.means,
                &mut block.squares,
            );
        });
        Ok(())
    }

    /// Adam's averages, to store.
    pub fn tensors(&self) -> impl Iterator<Item = Tensor<'_>> {
        self.blocks.iter().flat_map(|block| {
            let [means, squares] = block.names();
            [
                Tensor::flat(&means, &block.means),
                Tensor::flat(&squares, &block.squares),
            ]
        })
    }

    /// Takes up the stored [`Self::tensors`].
    pub fn load(&mut self, stored: &Stored<'_>) -> Result<(), Error> {
        for block in &mut self.blocks {
            let [means, squares] = block
                .names()
                .map(|name| stored.tensor(&name, &[block.place.len()]));
            block.means.copy_from_slice(&means?);
            block.squares.copy_from_slice(&squares?);
            if block.squares.iter().any(|&square| square < 0.0) {
                return Err(stored.refuse("one of Adam's squares is negative"));
            }
        }
        Ok(())
    }

    #[cfg(test)]
    pub fn gradient(&self) -> Vec<f32> {
        self.blocks
            .iter()
            .flat_map(|block| block.gradient.to_vec())
            .collect()
    }
}

impl Block {
    fn names(&self) -> [String; 2] {
        ["means", "squares"].map(|kind| format!("adam.{kind}.{}", self.place.start))
    }
}
