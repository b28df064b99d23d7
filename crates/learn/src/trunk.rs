//! One hidden layer and a linear head, trained by a loss that the caller supplies.

use iga_worlds::{Layout, Observations};
use serde::{Deserialize, Serialize};

use crate::net::{Activations, Descent, Inputs, Network, Objective, Outputs, Shape};
use crate::storage::{self, Stored};
use crate::{Error, Settings};

const KIND: &str = "trunk";
const GRADIENT_CLIP: f64 = 1.0;

type Slopes<'a> = dyn Fn(usize, &[f32], &mut [f32]) + Sync + 'a;

/// Maps numbers to features, which others may read, and those to outputs.
#[derive(Clone, Debug)]
pub struct Trunk {
    network: Network,
    descent: Descent,
    outputs: usize,
    row: Observations,
    inputs: Inputs,
    activations: Activations,
}

#[derive(Serialize, Deserialize)]
struct Header {
    sizes: [usize; 3],
    descents: u64,
}

fn shape(numbers: usize, features: usize) -> Shape {
    Shape {
        layout: Layout {
            numbers,
            ..Layout::default()
        },
        hidden: vec![features],
        tile_features: Settings::default().tile_features,
    }
}

impl Trunk {
    /// A trunk whose outputs start at 0. `features` is a multiple of 16.
    pub fn new(numbers: usize, features: usize, outputs: usize, seed: u64) -> Result<Self, Error> {
        let network = Network::new(shape(numbers, features), outputs, &[], seed)?;
        Ok(Self::around(network, outputs))
    }

    fn around(network: Network, outputs: usize) -> Self {
        Self {
            descent: Descent::new(&network),
            row: Observations::new(&network.shape.layout, 1),
            network,
            outputs,
            inputs: Inputs::default(),
            activations: Activations::default(),
        }
    }

    /// How many numbers, features and outputs it has.
    pub fn sizes(&self) -> [usize; 3] {
        let shape = &self.network.shape;
        [shape.layout.numbers, shape.hidden[0], self.outputs]
    }

    /// The features and the outputs for one row of numbers.
    pub fn read(&mut self, numbers: &[f32]) -> Result<(&[f32], &[f32]), Error> {
        self.encode([numbers])?;
        (self.network).forward(&self.inputs, 0..1, &mut self.activations);
        Ok((self.activations.layer(0), self.activations.layer(1)))
    }

    /// Takes one step of Adam down the mean of a loss over `rows`.
    ///
    /// `slopes` is given a row's index and its outputs, and adds the loss's slope in each to zeros.
    pub fn descend<'a>(
        &mut self,
        rows: impl IntoIterator<Item = &'a [f32]>,
        learning_rate: f64,
        slopes: &Slopes<'_>,
    ) -> Result<(), Error> {
        self.encode(rows)?;
        let samples: Vec<u32> = (0..self.inputs.rows() as u32).collect();
        if samples.is_empty() {
            return Ok(());
        }
        let objective = Supplied {
            inputs: &self.inputs,
            slopes,
        };
        let (_, length) = (self.descent).differentiate(&self.network, &objective, &samples);
        (self.descent).descend(&mut self.network, length, GRADIENT_CLIP, learning_rate)
    }

    /// The parameters and the optimiser's averages, as a safetensors file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = Header {
            sizes: self.sizes(),
            descents: self.descent.steps,
        };
        let mut tensors = self.network.tensors();
        tensors.extend(self.descent.tensors());
        storage::write(KIND, header, tensors)
    }

    /// Reads what [`Self::to_bytes`] wrote. Damaged, foreign and newer files are errors.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (stored, header) = Stored::open::<Header>(KIND, bytes)?;
        let [numbers, features, outputs] = header.sizes;
        let network = Network::load(shape(numbers, features), outputs, 0, &stored)?;
        let mut trunk = Self::around(network, outputs);
        trunk.descent.load(&stored)?;
        trunk.descent.steps = header.descents;
        Ok(trunk)
    }

    fn encode<'a>(&mut self, rows: impl IntoIterator<Item = &'a [f32]>) -> Result<(), Error> {
        self.inputs.clear();
        rows.into_iter().try_for_each(|numbers| {
            numbers.clone_into(&mut self.row.numbers);
            (self.inputs).extend(&self.network.shape.layout, None, &self.row)
        })
    }
}

struct Supplied<'a> {
    inputs: &'a Inputs,
    slopes: &'a Slopes<'a>,
}

impl Objective for Supplied<'_> {
    type Sums = ();

    fn input(&self, sample: u32) -> (&Inputs, usize) {
        (self.inputs, sample as usize)
    }

    fn differentiate(&self, samples: &[u32], weight: f32, outputs: Outputs<'_>) {
        let width = outputs.values.len() / samples.len();
        outputs.slopes.fill(0.0);
        let rows = (outputs.values.chunks(width)).zip(outputs.slopes.chunks_mut(width));
        for (&sample, (values, slopes)) in samples.iter().zip(rows) {
            (self.slopes)(sample as usize, values, slopes);
            slopes.iter_mut().for_each(|slope| *slope *= weight);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_trunk_goes_on_down_the_supplied_loss_as_the_first_would() {
        let rows = [[0.0, 1.0], [1.0, 0.0]];
        let swap = |trunk: &mut Trunk| {
            let slopes = |row: usize, outputs: &[f32], slopes: &mut [f32]| {
                for axis in 0..2 {
                    slopes[axis] = outputs[axis] - rows[row][1 - axis];
                }
            };
            for _ in 0..150 {
                let rows = rows.iter().map(|row| &row[..]);
                trunk.descend(rows, 0.01, &slopes).unwrap();
            }
        };
        let mut trunk = Trunk::new(2, 16, 2, 0).unwrap();
        swap(&mut trunk);
        let mut copy = Trunk::from_bytes(&trunk.to_bytes()).unwrap();
        swap(&mut trunk);
        swap(&mut copy);
        assert_eq!(trunk.to_bytes(), copy.to_bytes());
        let (features, outputs) = trunk.read(&rows[0]).unwrap();
        assert_eq!(features.len(), 16);
        assert!((outputs[0] - 1.0).abs() < 0.01 && outputs[1].abs() < 0.01);
    }
}
