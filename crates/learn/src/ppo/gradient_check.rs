//! Checks the backward pass against finite differences of a plain 64-bit
//! network and loss, which share no arithmetic with the fast ones.

use std::collections::HashMap;

use iga_worlds::{ActionSpace, ImageShape, Layout, Observations};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::loss::{Loss, Losses, Sample};
use crate::net::{Descent, Inputs};
use crate::{Policy, Settings};

/// Enough for two passes of unequal size.
const ROWS: usize = 259;
/// Three tiles down, with a border row, and four across, the last of them padded.
const IMAGE: ImageShape = ImageShape {
    height: 13,
    width: 14,
    channels: 3,
    tile: 4,
};

type Parameters = HashMap<String, Vec<f64>>;

fn product(inputs: &[f64], weights: &[f64]) -> Vec<f64> {
    let mut out = vec![0.0; weights.len() / inputs.len()];
    for (input, row) in inputs.iter().zip(weights.chunks(out.len())) {
        for (out, weight) in out.iter_mut().zip(row) {
            *out += input * weight;
        }
    }
    out
}

fn sum(left: &[f64], right: &[f64]) -> Vec<f64> {
    left.iter().zip(right).map(|(a, b)| a + b).collect()
}

fn layer(parameters: &Parameters, name: &str, inputs: &[f64]) -> Vec<f64> {
    let weights = &parameters[&format!("{name}.weights")];
    sum(
        &product(inputs, weights),
        &parameters[&format!("{name}.bias")],
    )
}

fn rectified(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| value.max(0.0)).collect()
}

fn tile(pixels: &[u8], index: usize) -> Vec<f64> {
    let value = |at: usize| {
        let (y, x) = (index / 4 * 4 + at / 12, index % 4 * 4 + at % 12 / 3);
        match x {
            ..14 => f64::from(pixels[(y * 14 + x) * 3 + at % 3]) / 127.5 - 1.0,
            _ => -1.0,
        }
    };
    (0..48).map(value).collect()
}

struct Problem {
    layout: Layout,
    settings: Settings,
    observations: Observations,
    choices: Vec<f32>,
    samples: Vec<Sample>,
}

impl Problem {
    fn outputs(&mut self, parameters: &Parameters, row: usize) -> Vec<f64> {
        let observation = self.observations.row(row);
        let mut inputs = vec![1.0];
        for (&symbol, &count) in observation.symbols.iter().zip(&self.layout.symbols) {
            inputs.extend((1..count).map(|value| f64::from(value == u16::from(symbol))));
        }
        inputs.extend(observation.numbers.iter().map(|&number| f64::from(number)));
        let mut values = product(&inputs, &parameters["table"]);
        if self.layout.image.is_some() {
            let features: Vec<f64> = (0..12)
                .flat_map(|index| {
                    rectified(&layer(parameters, "tile", &tile(observation.pixels, index)))
                })
                .map(|feature| feature * 128.0 / (12.0 * 16.0))
                .collect();
            values = sum(&values, &layer(parameters, "picture", &features));
        }
        for depth in 1..=self.settings.hidden.len() {
            values = layer(parameters, &format!("layer{depth}"), &rectified(&values));
        }
        values
    }

    /// The logarithm of the choice's probability, the entropy and the value.
    fn judge(&mut self, parameters: &Parameters, row: usize) -> [f64; 3] {
        let mut outputs = self.outputs(parameters, row);
        let value = outputs.pop().unwrap();
        if parameters["free"].is_empty() {
            let total: f64 = outputs.iter().map(|logit| logit.exp()).sum();
            let probabilities: Vec<f64> = outputs.iter().map(|logit| logit.exp() / total).collect();
            let entropy = probabilities.iter().map(|p| -p * p.ln()).sum();
            return [
                probabilities[self.choices[row] as usize].ln(),
                entropy,
                value,
            ];
        }
        let (mut logarithm, mut entropy) = (0.0, 0.0);
        for (at, mean) in outputs.iter().enumerate() {
            let variance = (2.0 * parameters["free"][at]).exp();
            let gap = f64::from(self.choices[row * outputs.len() + at]) - mean;
            let spread = std::f64::consts::TAU * variance;
            logarithm += ((-gap * gap / (2.0 * variance)).exp() / spread.sqrt()).ln();
            entropy += 0.5 * (spread * std::f64::consts::E).ln();
        }
        [logarithm, entropy, value]
    }

    fn loss(&mut self, parameters: &Parameters) -> f64 {
        let mut total = 0.0;
        for row in 0..ROWS {
            let [logarithm, entropy, value] = self.judge(parameters, row);
            let sample = self.samples[row];
            let ratio = (logarithm - f64::from(sample.logarithm)).exp();
            let advantage = f64::from(sample.advantage);
            total += -(ratio * advantage).min(ratio.clamp(0.8, 1.2) * advantage)
                + self.settings.value_weight * (value - f64::from(sample.target)).powi(2) / 2.0
                - self.settings.entropy_weight * entropy;
        }
        total / ROWS as f64
    }
}

fn check(layout: Layout, actions: ActionSpace, hidden: &[usize]) {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    let settings = Settings {
        hidden: hidden.into(),
        entropy_weight: 0.3,
        ..Settings::default()
    };
    let mut policy = Policy::new(&layout, &actions, &settings, 0).unwrap();
    let parts = policy.network.parts();
    let mut parameters = Parameters::new();
    for (name, _, place) in &parts {
        let values = &mut policy.network.parameters[place.clone()];
        values.fill_with(|| rng.random_range(-0.2..0.2));
        parameters.insert(
            name.clone(),
            values.iter().map(|&value| value.into()).collect(),
        );
    }

    let mut observations = Observations::new(&layout, ROWS);
    for (symbol, &count) in observations
        .symbols
        .iter_mut()
        .zip(layout.symbols.iter().cycle())
    {
        *symbol = rng.random_range(0..count) as u8;
    }
    observations
        .numbers
        .fill_with(|| f32::from(rng.random_bool(0.6)) * rng.random_range(-2.0..2.0));
    observations.pixels.fill_with(|| rng.random());
    let mut inputs = Inputs::default();
    policy.encode(&observations, &mut inputs).unwrap();
    let choices: Vec<f32> = (0..ROWS * policy.sizes.choice)
        .map(|_| match &actions {
            ActionSpace::Discrete(names) => rng.random_range(0..names.len()) as f32,
            ActionSpace::Continuous { .. } => rng.random_range(-1.5..1.5),
        })
        .collect();
    let mut problem = Problem {
        layout,
        settings,
        observations,
        choices,
        samples: Vec::new(),
    };
    for row in 0..ROWS {
        let [logarithm, ..] = problem.judge(&parameters, row);
        problem.samples.push(Sample {
            shard: 0,
            row: row as u32,
            logarithm: logarithm as f32 + rng.random_range(-0.4..0.4),
            advantage: rng.random_range(-2.0..2.0),
            target: rng.random_range(-2.0..2.0),
        });
    }

    let loss = Loss {
        samples: &problem.samples,
        shards: vec![(&inputs, &problem.choices)],
        sizes: policy.sizes,
        settings: &problem.settings,
    };
    let mut descent = Descent::new(&policy.network);
    let order: Vec<u32> = (0..ROWS as u32).rev().collect();
    // The first call leaves the buffers dirty, which the second must not notice.
    descent.differentiate(&policy.network, &loss, &order[..200]);
    let (sums, length) = descent.differentiate(&policy.network, &loss, &order);
    let gradient: Vec<f64> = descent.gradient().into_iter().map(f64::from).collect();
    assert!(
        (gradient
            .iter()
            .map(|slope| slope * slope)
            .sum::<f64>()
            .sqrt()
            / length
            - 1.0)
            .abs()
            < 1e-5
    );
    let losses = Losses::mean(&sums, ROWS);
    assert!(
        (0.3..0.7).contains(&losses.clipped),
        "both sides of the clip are in play"
    );
    let reported = losses.policy + 0.5 * losses.value - 0.3 * losses.entropy;
    assert!((reported - problem.loss(&parameters)).abs() < 1e-5);

    // A random direction through a part tests all of its slopes at once.
    for (name, _, place) in parts
        .iter()
        .cycle()
        .take(3 * parts.len())
        .filter(|part| !part.2.is_empty())
    {
        let direction: Vec<f64> = place.clone().map(|_| rng.random_range(-1.0..1.0)).collect();
        let [ahead, behind] = [1e-8, -1e-8].map(|step| {
            let mut moved = parameters.clone();
            let values = moved.get_mut(name).unwrap();
            values
                .iter_mut()
                .zip(&direction)
                .for_each(|(value, way)| *value += step * way);
            problem.loss(&moved)
        });
        let measured = (ahead - behind) / 2e-8;
        let slopes = &gradient[place.clone()];
        let claimed: f64 = slopes
            .iter()
            .zip(&direction)
            .map(|(slope, way)| slope * way)
            .sum();
        let size = slopes.iter().map(|slope| slope * slope).sum::<f64>().sqrt();
        assert!(
            (measured - claimed).abs() < 1e-3 * size,
            "{name}: {claimed} against {measured}"
        );
    }
}

fn discrete(count: usize) -> ActionSpace {
    ActionSpace::Discrete(vec![String::new(); count])
}

fn continuous(count: usize) -> ActionSpace {
    ActionSpace::Continuous {
        low: vec![-1.0; count],
        high: vec![1.0; count],
    }
}

fn mixed(image: Option<ImageShape>) -> Layout {
    Layout {
        symbols: [3, 1, 2, 256, 7].repeat(4),
        numbers: 21,
        image,
    }
}

#[test]
fn gradients_match_finite_differences_for_discrete_actions() {
    // 208 is 13 vectors, so the sparse product takes bands of every width.
    check(
        Layout {
            symbols: vec![3, 1, 2, 40, 7],
            numbers: 5,
            image: None,
        },
        discrete(17),
        &[208, 32],
    );
}

#[test]
fn gradients_match_finite_differences_for_continuous_actions() {
    check(mixed(None), continuous(3), &[32, 16, 48]);
}

#[test]
fn gradients_match_finite_differences_through_pixels() {
    check(
        Layout {
            image: Some(IMAGE),
            ..Layout::default()
        },
        discrete(3),
        &[32, 16],
    );
    check(mixed(Some(IMAGE)), continuous(1), &[16]);
}
