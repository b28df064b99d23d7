//! A network from numbers to numbers, trained on a loss that the caller differentiates.

use iga_worlds::{Layout, Observations};
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::net::{Activations, Descent, Inputs, Network, Objective, Outputs, Shape};
use crate::storage::{self, Stored};
use crate::{Error, Settings};

const KIND: &str = "mapping";
const TRAINER_KIND: &str = "mapping in training";
const GRADIENT_CLIP: f64 = 1.0;
const MOST_OUTPUTS: usize = 4096;

#[derive(Serialize, Deserialize)]
struct Header {
    inputs: usize,
    hidden: Vec<usize>,
    outputs: usize,
}

#[derive(Serialize, Deserialize)]
struct TrainerHeader {
    mapping: Header,
    descents: u64,
}

impl Header {
    fn shape(&self) -> Result<Shape, Error> {
        require(self.inputs > 0, "inputs", self.inputs, "at least 1")?;
        let fits = (1..=MOST_OUTPUTS).contains(&self.outputs);
        let allowed = format!("from 1 to {MOST_OUTPUTS}");
        require(fits, "outputs", self.outputs, allowed)?;
        Ok(Shape {
            layout: Layout {
                numbers: self.inputs,
                ..Layout::default()
            },
            hidden: self.hidden.clone(),
            tile_features: Settings::default().tile_features,
        })
    }
}

/// A frozen network. Only a [`MappingTrainer`] changes one, and it never takes one back.
#[derive(Clone, Debug, PartialEq)]
pub struct Mapping {
    network: Network,
    outputs: usize,
}

impl Mapping {
    /// Numbers in a row of input.
    pub fn inputs(&self) -> usize {
        self.network.shape.layout.numbers
    }

    /// Numbers in a row of output.
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// The outputs for some whole rows of finite numbers, row after row.
    pub fn apply(&self, rows: &[f32]) -> Result<Vec<f32>, Error> {
        let mut inputs = Inputs::default();
        self.read(rows, &mut inputs)?;
        let mut work = Activations::default();
        Ok((self.network.forward(&inputs, 0..inputs.rows(), &mut work)).into())
    }

    /// The network as safetensors, with a format version.
    pub fn to_bytes(&self) -> Vec<u8> {
        storage::write(KIND, self.header(), self.network.tensors())
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (stored, header) = Stored::open(KIND, bytes)?;
        Self::load(&header, &stored)
    }

    fn header(&self) -> Header {
        Header {
            inputs: self.inputs(),
            hidden: self.network.shape.hidden.clone(),
            outputs: self.outputs,
        }
    }

    fn load(header: &Header, stored: &Stored<'_>) -> Result<Self, Error> {
        let shape = header.shape().map_err(|error| stored.refuse(error))?;
        Ok(Self {
            network: Network::load(shape, header.outputs, 0, stored)?,
            outputs: header.outputs,
        })
    }

    fn read(&self, rows: &[f32], inputs: &mut Inputs) -> Result<(), Error> {
        let (layout, width) = (&self.network.shape.layout, self.inputs());
        if rows.is_empty() || !rows.len().is_multiple_of(width) {
            return Err(Error::Mismatch(format!(
                "give one or more rows of {width} numbers, not {} numbers",
                rows.len()
            )));
        }
        let mut observations = Observations::new(layout, rows.len() / width);
        observations.numbers.copy_from_slice(rows);
        inputs.clear();
        inputs.extend(layout, None, &observations)
    }
}

/// The policy's layers and optimiser, for a loss that may join all the rows of a batch.
#[derive(Clone, Debug)]
pub struct MappingTrainer {
    mapping: Mapping,
    descent: Descent,
    inputs: Inputs,
    activations: Activations,
}

impl MappingTrainer {
    /// A network that gives zeros, with `hidden` layers whose widths are multiples of 16.
    pub fn new(inputs: usize, hidden: &[usize], outputs: usize, seed: u64) -> Result<Self, Error> {
        let header = Header {
            inputs,
            hidden: hidden.into(),
            outputs,
        };
        let network = Network::new(header.shape()?, outputs, &[], seed)?;
        Ok(Self::around(Mapping { network, outputs }))
    }

    fn around(mapping: Mapping) -> Self {
        Self {
            descent: Descent::new(&mapping.network),
            mapping,
            inputs: Inputs::default(),
            activations: Activations::default(),
        }
    }

    /// The last hidden layer's values and the outputs, for some whole rows of finite numbers.
    pub fn read(&mut self, rows: &[f32]) -> Result<(&[f32], &[f32]), Error> {
        self.mapping.read(rows, &mut self.inputs)?;
        let network = &self.mapping.network;
        network.forward(&self.inputs, 0..self.inputs.rows(), &mut self.activations);
        let (layers, depth) = (&self.activations, network.shape.hidden.len());
        Ok((layers.layer(depth - 1), layers.layer(depth)))
    }

    /// The network and the optimiser's averages as safetensors, with a format version.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = TrainerHeader {
            mapping: self.mapping.header(),
            descents: self.descent.steps,
        };
        let mut tensors = self.mapping.network.tensors();
        tensors.extend(self.descent.tensors());
        storage::write(TRAINER_KIND, header, tensors)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave, to go on bit for bit.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (stored, header) = Stored::open::<TrainerHeader>(TRAINER_KIND, bytes)?;
        let mut trainer = Self::around(Mapping::load(&header.mapping, &stored)?);
        trainer.descent.load(&stored)?;
        trainer.descent.steps = header.descents;
        Ok(trainer)
    }

    /// Takes one step of Adam on a batch of `rows`.
    ///
    /// `differentiate` is given every row's outputs, and writes the loss's slope in each over zeros.
    pub fn step(
        &mut self,
        rows: &[f32],
        learning_rate: f64,
        differentiate: impl FnOnce(&[f32], &mut [f32]),
    ) -> Result<(), Error> {
        let holds = learning_rate > 0.0 && learning_rate.is_finite();
        require(holds, "learning_rate", learning_rate, "finite and above 0")?;
        let length = self.gradient(rows, differentiate)?;
        (self.descent).descend(
            &mut self.mapping.network,
            length,
            GRADIENT_CLIP,
            learning_rate,
        )
    }

    /// Ends training.
    pub fn freeze(self) -> Mapping {
        self.mapping
    }

    /// Leaves the gradient with the optimiser, and gives its length.
    fn gradient(
        &mut self,
        rows: &[f32],
        differentiate: impl FnOnce(&[f32], &mut [f32]),
    ) -> Result<f64, Error> {
        self.mapping.read(rows, &mut self.inputs)?;
        let (network, count) = (&self.mapping.network, self.inputs.rows());
        let values = network.forward(&self.inputs, 0..count, &mut self.activations);
        let mut slopes = vec![0.0; values.len()];
        differentiate(values, &mut slopes);
        let objective = Given {
            inputs: &self.inputs,
            slopes: &slopes,
            width: self.mapping.outputs,
        };
        let samples = Vec::from_iter(0..count as u32);
        Ok(self.descent.differentiate(network, &objective, &samples).1)
    }
}

/// Slopes that are known already, and already weighted.
struct Given<'a> {
    inputs: &'a Inputs,
    slopes: &'a [f32],
    width: usize,
}

impl Objective for Given<'_> {
    type Sums = ();

    fn input(&self, sample: u32) -> (&Inputs, usize) {
        (self.inputs, sample as usize)
    }

    fn differentiate(&self, samples: &[u32], _weight: f32, outputs: Outputs<'_>) {
        for (&sample, slopes) in samples.iter().zip(outputs.slopes.chunks_mut(self.width)) {
            slopes.copy_from_slice(&self.slopes[sample as usize * self.width..][..self.width]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Joins each row to the next, across the optimiser's passes.
    fn chain(values: &[f32], slopes: &mut [f32]) -> f64 {
        let (mut loss, count) = (0.0, values.len() as f32);
        for at in 2..values.len() {
            let error = values[at] - values[at - 2] - 1.0;
            loss += f64::from(error * error / count);
            slopes[at] += 2.0 * error / count;
            slopes[at - 2] -= 2.0 * error / count;
        }
        loss
    }

    fn trained() -> (MappingTrainer, Vec<f32>) {
        let rows = Vec::from_iter((0..900).map(|at| (at as f32 * 0.7).sin()));
        let mut trainer = MappingTrainer::new(3, &[16, 16], 2, 0).unwrap();
        for _ in 0..20 {
            let loss = |values: &[f32], slopes: &mut [f32]| {
                for (at, slope) in slopes.iter_mut().enumerate() {
                    *slope = values[at] - rows[at / 2 * 3];
                }
            };
            trainer.step(&rows, 0.01, loss).unwrap();
        }
        (trainer, rows)
    }

    #[test]
    fn the_gradient_of_a_loss_over_the_whole_batch_matches_finite_differences() {
        let (mut trainer, rows) = trained();
        let differentiate = |values: &[f32], slopes: &mut [f32]| _ = chain(values, slopes);
        trainer.gradient(&rows, differentiate).unwrap();
        let gradient = trainer.descent.gradient();
        let (mut error, mut size) = (0.0, 0.0);
        for at in (trainer.mapping.network.parts().into_iter()).flat_map(|(_, _, place)| place) {
            let loss = |nudge: f32| {
                let mut mapping = trainer.mapping.clone();
                mapping.network.parameters[at] += nudge;
                chain(&mapping.apply(&rows).unwrap(), &mut [0.0; 600])
            };
            let slope = (loss(1e-3) - loss(-1e-3)) / 2e-3;
            error += (slope - f64::from(gradient[at])).powi(2);
            size += slope * slope;
        }
        assert!(size > 0.01 && error < 1e-4 * size, "{error} of {size}");
    }

    #[test]
    fn a_stored_mapping_is_the_same_and_ragged_rows_are_refused() {
        let mapping = trained().0.freeze();
        assert_eq!(Mapping::from_bytes(&mapping.to_bytes()).unwrap(), mapping);
        let refused = mapping.apply(&[0.0; 4]).unwrap_err().to_string();
        assert!(refused.contains("rows of 3 numbers, not 4"), "{refused}");
    }
}
