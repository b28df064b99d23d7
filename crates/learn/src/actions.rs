//! The distributions that a policy's outputs describe.
//!
//! A row of outputs holds a logit for each discrete action, or a mean for each
//! continuous one, and then the value. A *choice* is what gets sampled: an
//! index, or a point on which each pair of finite bounds spans -1 to 1.

use std::f32::consts::{LN_2, LOG2_E};

use iga_worlds::{Action, ActionSpace};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::Error;
use crate::net::{Floats, vectorised};

const MAX_ACTIONS: usize = 1 << 16;
/// Logits count as no further than this below the best, which keeps slopes from turning subnormal.
const LOWEST_LOGIT: f32 = -30.0;
/// ln √(2π).
pub(crate) const LN_ROOT_TAU: f32 = 0.918_938_5;

/// How many numbers an action space needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sizes {
    /// In a row of outputs.
    pub outputs: usize,
    /// In a choice.
    pub choice: usize,
    /// For the logarithms of the deviations, which do not depend on the observation.
    pub deviations: usize,
}

impl Sizes {
    pub fn of(space: &ActionSpace) -> Result<Self, Error> {
        let (count, choice, deviations) = match space {
            ActionSpace::Discrete(names) => (names.len(), 1, 0),
            ActionSpace::Continuous { low, high } => {
                let ordered = |(low, high): (&f32, &f32)| {
                    low <= high && *low < f32::INFINITY && *high > f32::NEG_INFINITY
                };
                if low.len() != high.len() || !low.iter().zip(high).all(ordered) {
                    return Err(Error::Unsupported(format!(
                        "actions are bounded by {low:?} and {high:?}; give each lower bound an upper bound that is no less"
                    )));
                }
                (low.len(), low.len(), low.len())
            }
        };
        if !(1..=MAX_ACTIONS).contains(&count) {
            return Err(Error::Unsupported(format!(
                "there are {count} actions, but there must be 1 to {MAX_ACTIONS}"
            )));
        }
        Ok(Self {
            outputs: count + 1,
            choice,
            deviations,
        })
    }
}

/// The action that a `choice` stands for, within its bounds. `room` is as long as the choice.
pub(crate) fn action<'a>(space: &ActionSpace, choice: &[f32], room: &'a mut [f32]) -> Action<'a> {
    let ActionSpace::Continuous { low, high } = space else {
        return Action::Discrete(choice[0] as usize);
    };
    for (((out, &point), &low), &high) in room.iter_mut().zip(choice).zip(low).zip(high) {
        // Bounds as wide as floats allow are a way of saying that there are none.
        let span = high - low;
        let value = if span.is_finite() {
            low.midpoint(high) + point * span / 2.0
        } else {
            point
        };
        *out = value.clamp(low, high);
    }
    Action::Continuous(room)
}

/// `eˣ` for `x` from [`LOWEST_LOGIT`] to 0, in steps that vectorise.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest whole number in a float's lowest bits.
    const ROUND: f32 = (3 << 22) as f32;
    let shifted = x * LOG2_E + ROUND;
    let r = x - (shifted - ROUND) * LN_2;
    let series = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]
        .iter()
        .fold(1.0 / 720.0, |sum, term| sum * r + term);
    series * f32::from_bits((shifted.to_bits() << 23).wrapping_add(1f32.to_bits()))
}

/// Distributions over discrete actions for many rows.
///
/// Everything is stored action by action, so that loops run across rows and vectorise.
pub(crate) struct Softmax<'a> {
    pub probabilities: &'a mut [f32],
    pub logarithms: &'a mut [f32],
    pub entropies: &'a mut [f32],
}

impl<'a> Softmax<'a> {
    /// The distributions for rows of `width` outputs. There must be at least one row.
    pub fn new(outputs: &[f32], width: usize, room: &'a mut Floats) -> Self {
        let (rows, actions) = (outputs.len() / width, width - 1);
        let room = room.room((2 * actions + 2) * rows);
        let (probabilities, room) = room.split_at_mut(actions * rows);
        let (logarithms, room) = room.split_at_mut(actions * rows);
        let (entropies, totals) = room.split_at_mut(rows);
        for (action, logits) in logarithms.chunks_exact_mut(rows).enumerate() {
            for (logit, row) in logits.iter_mut().zip(outputs.chunks_exact(width)) {
                *logit = row[action];
            }
        }
        vectorised(
            #[inline(always)]
            || {
                let shifts = &mut *entropies;
                shifts.fill(f32::NEG_INFINITY);
                for logits in logarithms.chunks_exact(rows) {
                    for (best, &logit) in shifts.iter_mut().zip(logits) {
                        *best = if logit > *best { logit } else { *best };
                    }
                }
                totals.fill(0.0);
                for (weights, logits) in probabilities
                    .chunks_exact_mut(rows)
                    .zip(logarithms.chunks_exact_mut(rows))
                {
                    for ((weight, logit), (total, best)) in weights
                        .iter_mut()
                        .zip(logits)
                        .zip(totals.iter_mut().zip(&*shifts))
                    {
                        *logit = (*logit - best).max(LOWEST_LOGIT);
                        *weight = exp(*logit);
                        *total += *weight;
                    }
                }
                for total in &mut *totals {
                    *total = total.ln();
                }
                entropies.fill(0.0);
                for (weights, logits) in probabilities
                    .chunks_exact_mut(rows)
                    .zip(logarithms.chunks_exact_mut(rows))
                {
                    for ((weight, logit), (entropy, total)) in weights
                        .iter_mut()
                        .zip(logits)
                        .zip(entropies.iter_mut().zip(&*totals))
                    {
                        *logit -= total;
                        *weight = exp(*logit);
                        *entropy -= *weight * *logit;
                    }
                }
            },
        );
        Self {
            probabilities,
            logarithms,
            entropies,
        }
    }
}

/// Choices for many rows, and the logarithm of each one's probability.
#[derive(Clone, Debug, Default)]
pub(crate) struct Choices {
    pub points: Vec<f32>,
    pub logarithms: Vec<f32>,
    scratch: Floats,
}

impl Choices {
    pub fn clear(&mut self) {
        self.points.clear();
        self.logarithms.clear();
    }

    /// Adds a random choice for each row of `outputs`.
    pub fn sample(
        &mut self,
        sizes: Sizes,
        outputs: &[f32],
        log_deviations: &[f32],
        rng: &mut impl Rng,
    ) {
        if sizes.deviations == 0 {
            return self.sample_discrete(outputs, sizes.outputs, rng);
        }
        for means in outputs.chunks_exact(sizes.outputs) {
            let mut logarithm = 0.0;
            for (mean, log_deviation) in means.iter().zip(log_deviations) {
                let noise: f32 = rng.sample(StandardNormal);
                self.points.push(mean + noise * log_deviation.exp());
                logarithm -= 0.5 * noise * noise + log_deviation + LN_ROOT_TAU;
            }
            self.logarithms.push(logarithm);
        }
    }

    fn sample_discrete(&mut self, outputs: &[f32], width: usize, rng: &mut impl Rng) {
        let (rows, start) = (outputs.len() / width, self.points.len());
        let softmax = Softmax::new(outputs, width, &mut self.scratch);
        self.points.resize(start + rows, 0.0);
        self.logarithms
            .extend((0..rows).map(|_| rng.random::<f32>()));
        let (indices, draws) = (&mut self.points[start..], &mut self.logarithms[start..]);
        // The index is how many probabilities can be taken from the draw before it runs out.
        vectorised(
            #[inline(always)]
            || {
                for probabilities in softmax.probabilities.chunks_exact(rows).take(width - 2) {
                    for ((index, draw), probability) in
                        indices.iter_mut().zip(&mut *draws).zip(probabilities)
                    {
                        *draw -= probability;
                        *index += f32::from(*draw >= 0.0);
                    }
                }
            },
        );
        for (row, (draw, index)) in draws.iter_mut().zip(indices).enumerate() {
            *draw = softmax.logarithms[*index as usize * rows + row];
        }
    }

    /// Adds the likeliest choice for each row of `outputs`, without its probability.
    pub fn likeliest(&mut self, sizes: Sizes, outputs: &[f32]) {
        for row in outputs.chunks_exact(sizes.outputs) {
            let row = &row[..sizes.outputs - 1];
            if sizes.deviations == 0 {
                let best =
                    (1..row.len()).fold(0, |best, at| if row[at] > row[best] { at } else { best });
                self.points.push(best as f32);
            } else {
                self.points.extend(row);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn the_exponential_is_accurate_over_its_range() {
        for step in 0..=4200 {
            let x = step as f32 * -0.01;
            assert!((exp(x) / x.exp() - 1.0).abs() < 3e-6, "at {x}");
        }
    }

    #[test]
    fn discrete_choices_come_as_often_as_their_probabilities() {
        let probabilities = [0.5, 0.0, 0.2, 0.3f32];
        let row = [
            probabilities.map(|p| p.ln().max(-1e4) + 70.0).as_slice(),
            &[99.0],
        ]
        .concat();
        let mut choices = Choices::default();
        choices.sample_discrete(
            &row.repeat(20_000),
            5,
            &mut Xoshiro256PlusPlus::seed_from_u64(0),
        );
        for (index, probability) in probabilities.into_iter().enumerate() {
            let count = choices
                .points
                .iter()
                .filter(|&&point| point == index as f32)
                .count();
            assert!((count as f32 / 20_000.0 - probability).abs() < 0.01);
        }
        for (point, logarithm) in choices.points.iter().zip(&choices.logarithms) {
            assert!((logarithm.exp() - probabilities[*point as usize]).abs() < 1e-4);
        }
    }

    #[test]
    fn continuous_choices_are_scaled_to_finite_bounds_and_clipped() {
        let space = ActionSpace::Continuous {
            low: vec![0.0, 0.0, f32::NEG_INFINITY, 0.0],
            high: vec![10.0, 10.0, f32::INFINITY, f32::INFINITY],
        };
        assert_eq!(
            action(&space, &[0.5, 3.0, -7.0, -7.0], &mut [0.0; 4]),
            Action::Continuous(&[7.5, 10.0, -7.0, 0.0])
        );
    }
}
