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
    /// How many of the minibatch's inputs use each row. A block before the table is one row.
    uses: Vec<usize>,
    /// The rows that are used, one after another. Most of a table's are not.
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
                let in_table = place.start >= network.table.start;
                let rows = if in_table {
                    place.len() / network.width()
                } else {
                    1
                };
                Block {
                    place,
                    uses: vec![1; rows],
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
            vectorised(
                #[inline(always)]
                || {
                    match block.place.start.checked_sub(network.table.start) {
                        Some(start) => block.gather_rows(start / network.width(), &terms),
                        None => block.gather_dense(passes),
                    }
                    f64::from(sum_of_squares(&block.gradient))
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
            vectorised(
                #[inline(always)]
                || block.descend(adam, parameters),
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
        let mut all = Vec::new();
        for block in &self.blocks {
            let (mut used, zeros) = (
                block.gradient.chunks(block.width()),
                vec![0.0; block.width()],
            );
            for &uses in &block.uses {
                all.extend(if uses > 0 {
                    used.next().unwrap()
                } else {
                    &zeros
                });
            }
        }
        all
    }
}

impl Block {
    fn width(&self) -> usize {
        self.place.len() / self.uses.len()
    }

    #[inline(always)]
    fn gather_dense(&mut self, passes: &[Pass]) {
        self.gradient
            .copy_from_slice(&passes[0].gradient[self.place.clone()]);
        for pass in &passes[1..] {
            add(&mut self.gradient, &pass.gradient[self.place.clone()]);
        }
    }

    /// Sums the gradient of the table's rows from `first` on, given each pass's inputs and slopes.
    #[inline(always)]
    fn gather_rows(&mut self, first: usize, terms: &[(&Sparse, &[f32])]) {
        self.uses.fill(0);
        for (transposed, _) in terms {
            transposed.count(first, &mut self.uses);
        }
        let used = (first..)
            .zip(&self.uses)
            .filter_map(|(row, &uses)| (uses > 0).then_some(row));
        let width = self.width();
        sparse::multiply(
            self.gradient.room(used.clone().count() * width),
            width,
            used,
            terms,
        );
    }

    #[inline(always)]
    fn descend(&mut self, adam: Adam, parameters: &mut [f32]) {
        let width = self.width();
        let mut gradient = &self.gradient[..];
        let averages =
            (self.means.chunks_exact_mut(width)).zip(self.squares.chunks_exact_mut(width));
        for ((parameters, &uses), (means, squares)) in parameters
            .chunks_exact_mut(width)
            .zip(&self.uses)
            .zip(averages)
        {
            if uses > 0 {
                adam.apply(parameters, gradient, means, squares);
                gradient = &gradient[width..];
            } else {
                adam.coast(parameters, means, squares);
            }
        }
    }

    fn names(&self) -> [String; 2] {
        ["means", "squares"].map(|kind| format!("adam.{kind}.{}", self.place.start))
    }
}
