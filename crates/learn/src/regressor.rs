//! Supervised learning of one number from an observation.

use iga_worlds::{Layout, Observations, derive_seed};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::error::require;
use crate::net::{Activations, Descent, Inputs, Network, Objective, Outputs, Shape};
use crate::{Error, Settings};

const MINIBATCH: usize = 128;
const GRADIENT_CLIP: f64 = 1.0;

/// The policy's layers and optimiser, fitted to targets by least squares.
#[derive(Clone, Debug)]
pub struct Regressor {
    network: Network,
    descent: Descent,
    rng: Xoshiro256PlusPlus,
    inputs: Inputs,
    activations: Activations,
}

impl Regressor {
    /// A regressor that predicts 0, with `hidden` layers whose widths are multiples of 16.
    pub fn new(layout: &Layout, hidden: &[usize], seed: u64) -> Result<Self, Error> {
        let shape = Shape {
            layout: layout.clone(),
            hidden: hidden.to_vec(),
            tile_features: Settings::default().tile_features,
        };
        let network = Network::new(shape, 1, &[], derive_seed(seed, 0))?;
        Ok(Self {
            descent: Descent::new(&network),
            network,
            rng: Xoshiro256PlusPlus::seed_from_u64(derive_seed(seed, 1)),
            inputs: Inputs::default(),
            activations: Activations::default(),
        })
    }

    /// Goes over the examples `epochs` times, and gives the last time's mean squared error.
    ///
    /// The step size falls from `learning_rate` to zero. Numbers and targets
    /// are best of a size near 1. A later call carries on from this one.
    pub fn fit(
        &mut self,
        observations: &Observations,
        targets: &[f32],
        epochs: usize,
        learning_rate: f64,
    ) -> Result<f64, Error> {
        let rows = observations.rows();
        if rows == 0 || targets.len() != rows {
            return Err(Error::Mismatch(format!(
                "there are {rows} observations and {} targets; give a target for each, and at least one",
                targets.len()
            )));
        }
        if let Some(target) = targets.iter().find(|target| !target.is_finite()) {
            return Err(Error::Unsupported(format!(
                "a target is {target}; targets must be finite"
            )));
        }
        require(epochs > 0, "epochs", epochs, "at least 1")?;
        let holds = learning_rate > 0.0 && learning_rate.is_finite();
        require(holds, "learning_rate", learning_rate, "finite and above 0")?;
        self.encode(observations)?;

        let objective = Squares {
            inputs: &self.inputs,
            targets,
        };
        let mut order: Vec<u32> = (0..rows as u32).collect();
        let mut total = 0.0;
        for epoch in 0..epochs {
            order.shuffle(&mut self.rng);
            total = 0.0;
            let rate = learning_rate * (1.0 - epoch as f64 / epochs as f64);
            for samples in order.chunks(MINIBATCH) {
                let (sums, length) = self
                    .descent
                    .differentiate(&self.network, &objective, samples);
                self.descent
                    .descend(&mut self.network, length, GRADIENT_CLIP, rate)?;
                total += sums.iter().sum::<f64>();
            }
        }
        Ok(total / rows as f64)
    }

    /// The prediction for each observation.
    pub fn predict(&mut self, observations: &Observations) -> Result<&[f32], Error> {
        self.encode(observations)?;
        Ok((self.network).forward(&self.inputs, 0..observations.rows(), &mut self.activations))
    }

    fn encode(&mut self, observations: &Observations) -> Result<(), Error> {
        self.inputs.clear();
        self.inputs
            .extend(&self.network.shape.layout, None, observations)
    }
}

struct Squares<'a> {
    inputs: &'a Inputs,
    targets: &'a [f32],
}

impl Objective for Squares<'_> {
    type Sums = f64;

    fn input(&self, sample: u32) -> (&Inputs, usize) {
        (self.inputs, sample as usize)
    }

    fn differentiate(&self, samples: &[u32], weight: f32, outputs: Outputs<'_>) -> f64 {
        let mut sum = 0.0;
        for ((&sample, value), slope) in samples.iter().zip(outputs.values).zip(outputs.slopes) {
            let error = value - self.targets[sample as usize];
            *slope = weight * 2.0 * error;
            sum += f64::from(error * error);
        }
        sum
    }
}
