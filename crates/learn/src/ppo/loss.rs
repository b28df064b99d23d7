//! PPO's loss and its slope in each of the network's outputs.
//!
//! For one sample with probability ratio `ρ`, advantage `A` and target `R`:
//!
//! `loss = −min(ρA, clamp(ρ, 1 − ε, 1 + ε)·A) + value_weight·(V − R)²/2 − entropy_weight·H`

use serde::{Deserialize, Serialize};

use crate::Settings;
use crate::actions::{LN_ROOT_TAU, Sizes, Softmax};
use crate::net::{Inputs, Objective, Outputs, vectorised};

/// A ratio beyond `e` to this power is far past any clip, and must not overflow.
const MAX_LOG_RATIO: f32 = 20.0;

/// How an update went. Each figure is a mean over its minibatches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Losses {
    /// The clipped surrogate loss.
    pub policy: f64,
    /// Half the squared error of the value, in scaled rewards.
    pub value: f64,
    /// The policy's entropy, in nats.
    pub entropy: f64,
    /// An estimate of the divergence from the policy that gathered the rollout.
    pub kl: f64,
    /// The share of samples whose probability ratio was outside the clip.
    pub clipped: f64,
    /// The gradient's length before clipping.
    pub gradient_norm: f64,
    /// The share of the returns' variance that the values foresaw: 1 is perfect.
    pub explained_variance: f64,
}

impl Losses {
    /// The total of `sums`, divided by `count`.
    pub(super) fn mean(sums: &[Self], count: usize) -> Self {
        let mean = |field: fn(&Self) -> f64| sums.iter().map(field).sum::<f64>() / count as f64;
        Self {
            policy: mean(|sums| sums.policy),
            value: mean(|sums| sums.value),
            entropy: mean(|sums| sums.entropy),
            kl: mean(|sums| sums.kl),
            clipped: mean(|sums| sums.clipped),
            gradient_norm: mean(|sums| sums.gradient_norm),
            explained_variance: mean(|sums| sums.explained_variance),
        }
    }
}

/// One step of experience, ready to learn from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub shard: u32,
    pub row: u32,
    /// The logarithm of the choice's probability when it was made.
    pub logarithm: f32,
    pub advantage: f32,
    /// What the value should have been.
    pub target: f32,
}

/// The loss over one rollout.
pub(super) struct Loss<'a> {
    pub samples: &'a [Sample],
    /// Each shard's observations and choices.
    pub shards: Vec<(&'a Inputs, &'a [f32])>,
    pub sizes: Sizes,
    pub settings: &'a Settings,
}

impl Objective for Loss<'_> {
    type Sums = Losses;

    fn input(&self, sample: u32) -> (&Inputs, usize) {
        let sample = &self.samples[sample as usize];
        (self.shards[sample.shard as usize].0, sample.row as usize)
    }

    fn differentiate(&self, samples: &[u32], weight: f32, outputs: Outputs<'_>) -> Losses {
        let samples: Vec<_> = samples
            .iter()
            .map(|&at| self.samples[at as usize])
            .collect();
        let (width, mut sums) = (self.sizes.outputs, Losses::default());
        for (row, sample) in samples.iter().enumerate() {
            let at = (row + 1) * width - 1;
            let error = outputs.values[at] - sample.target;
            outputs.slopes[at] = weight * self.settings.value_weight as f32 * error;
            sums.value += f64::from(0.5 * error * error);
        }
        if self.sizes.deviations == 0 {
            self.discrete(&samples, weight, outputs, &mut sums);
        } else {
            self.continuous(&samples, weight, outputs, &mut sums);
        }
        sums
    }
}

impl Loss<'_> {
    fn choice(&self, sample: &Sample) -> &[f32] {
        let (_, choices) = self.shards[sample.shard as usize];
        &choices[sample.row as usize * self.sizes.choice..][..self.sizes.choice]
    }

    /// The surrogate loss's slope in the `logarithm` of the choice's present probability.
    fn surrogate(&self, sample: &Sample, logarithm: f32, sums: &mut Losses) -> f32 {
        let clip = self.settings.clip as f32;
        let log_ratio = (logarithm - sample.logarithm).clamp(-MAX_LOG_RATIO, MAX_LOG_RATIO);
        let ratio = log_ratio.exp();
        let gain = ratio * sample.advantage;
        let clipped_gain = ratio.clamp(1.0 - clip, 1.0 + clip) * sample.advantage;
        sums.policy -= f64::from(gain.min(clipped_gain));
        sums.kl += f64::from(ratio - 1.0 - log_ratio);
        sums.clipped += f64::from((ratio - 1.0).abs() > clip);
        if gain > clipped_gain { 0.0 } else { -gain }
    }

    fn discrete(&self, samples: &[Sample], weight: f32, outputs: Outputs<'_>, sums: &mut Losses) {
        let (rows, width) = (samples.len(), self.sizes.outputs);
        let Softmax {
            probabilities,
            logarithms,
            entropies,
        } = Softmax::new(outputs.values, width, outputs.scratch);
        let chosen: Vec<usize> = samples
            .iter()
            .map(|sample| self.choice(sample)[0] as usize)
            .collect();
        let pulls: Vec<f32> = (0..rows)
            .map(|row| {
                weight * self.surrogate(&samples[row], logarithms[chosen[row] * rows + row], sums)
            })
            .collect();
        sums.entropy += f64::from(entropies.iter().sum::<f32>());

        // In logit j, ln pₐ has slope [j = a] − pⱼ, and H has slope −pⱼ(ln pⱼ + H).
        let bonus = weight * self.settings.entropy_weight as f32;
        let slopes = logarithms;
        vectorised(
            #[inline(always)]
            || {
                for (slopes, probabilities) in slopes
                    .chunks_exact_mut(rows)
                    .zip(probabilities.chunks_exact(rows))
                {
                    for ((slope, probability), (entropy, pull)) in slopes
                        .iter_mut()
                        .zip(probabilities)
                        .zip(entropies.iter().zip(&pulls))
                    {
                        *slope = probability * (bonus * (*slope + entropy) - pull);
                    }
                }
            },
        );
        for (action, slopes) in slopes.chunks_exact(rows).enumerate() {
            for (slope, row) in slopes.iter().zip(outputs.slopes.chunks_exact_mut(width)) {
                row[action] = *slope;
            }
        }
        for ((row, action), pull) in outputs
            .slopes
            .chunks_exact_mut(width)
            .zip(chosen)
            .zip(pulls)
        {
            row[action] += pull;
        }
    }

    fn continuous(&self, samples: &[Sample], weight: f32, outputs: Outputs<'_>, sums: &mut Losses) {
        let width = self.sizes.outputs;
        let precisions: Vec<f32> = outputs.free.iter().map(|log| (-log).exp()).collect();
        let log_scale: f32 = outputs.free.iter().map(|log| log + LN_ROOT_TAU).sum();
        let entropy = log_scale + 0.5 * precisions.len() as f32;
        sums.entropy += f64::from(entropy) * samples.len() as f64;

        let bonus = weight * self.settings.entropy_weight as f32;
        let rows = outputs
            .values
            .chunks_exact(width)
            .zip(outputs.slopes.chunks_exact_mut(width));
        for (sample, (means, slopes)) in samples.iter().zip(rows) {
            let noises = (self.choice(sample).iter().zip(means).zip(&precisions))
                .map(|((point, mean), precision)| (point - mean) * precision);
            let squares: f32 = noises.clone().map(|noise| noise * noise).sum();
            let pull = weight * self.surrogate(sample, -0.5 * squares - log_scale, sums);
            for (at, noise) in noises.enumerate() {
                slopes[at] = pull * noise * precisions[at];
                outputs.free_slopes[at] += pull * (noise * noise - 1.0) - bonus;
            }
        }
    }
}
