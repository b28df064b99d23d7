//! The training loop: roll out, estimate advantages, descend.

use std::ops::Range;

use iga_worlds::{World, derive_seed};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::loss::{Loss, Sample};
use super::rollout::{SHARD_WORLDS, Shard};
use super::seat::Seat;
use super::{Iteration, Life, Losses, advantages};
use crate::error::require;
use crate::moments::Moments;
use crate::net::Descent;
use crate::{Error, Policy, Settings, parallel};

const MAX_ROLLOUT_BYTES: usize = 1 << 33;
/// Returns that barely vary are scaled by this share of their mean instead.
const LEAST_RELATIVE_DEVIATION: f64 = 0.01;
/// Advantages are never magnified past this, in scaled rewards. Once a task is
/// solved they are mostly noise, and following it at full size unlearns the task.
const LEAST_ADVANTAGE_DEVIATION: f64 = 0.3;

/// The uses of a run's seed.
enum Stream {
    Lives,
    Parameters,
    Choices,
    Order,
}

/// All of a run but its worlds.
pub(super) struct Learner {
    pub settings: Settings,
    pub seed: u64,
    pub total_steps: u64,
    pub steps: u64,
    pub policy: Policy,
    pub descent: Descent,
    pub seats: Vec<Seat>,
    pub returns: Moments,
    shards: Vec<Shard>,
    /// Whether each world is where its seat says.
    seated: bool,
}

fn descent(policy: &Policy, settings: &Settings) -> Descent {
    let mut descent = Descent::new(&policy.network);
    if settings.separate_value {
        descent.hold_bridges(&policy.network);
    }
    descent
}

impl Learner {
    pub fn new(
        worlds: &[&mut dyn World],
        settings: Settings,
        seed: u64,
        total_steps: u64,
    ) -> Result<Self, Error> {
        settings.check()?;
        let given = format!("{}, the number of worlds given", worlds.len());
        require(
            settings.worlds == worlds.len(),
            "worlds",
            settings.worlds,
            given,
        )?;
        let spec = worlds[0].spec();
        let parameters = derive_seed(seed, Stream::Parameters as u64);
        let policy = Policy::new(&spec.layout, &spec.actions, &settings, parameters)?;
        if let Some(odd) = (worlds.iter().map(|world| world.spec()))
            .position(|other| other.layout != spec.layout || other.actions != spec.actions)
        {
            return Err(Error::Mismatch(format!(
                "world {odd} differs from world 0 in its observations or actions; train on copies of one world"
            )));
        }
        let layout = policy.layout();
        let step_bytes = 8 * (layout.symbols.len() + layout.numbers) + layout.pixel_bytes();
        if step_bytes * settings.rollout() > MAX_ROLLOUT_BYTES {
            return Err(Error::Unsupported(format!(
                "a rollout of {} steps at {step_bytes} bytes each is over the limit of {} GiB; lower `worlds` or `rollout_steps`",
                settings.rollout(),
                MAX_ROLLOUT_BYTES >> 30
            )));
        }
        let lives = derive_seed(seed, Stream::Lives as u64);
        Ok(Self {
            seats: (0..worlds.len() as u64)
                .map(|world| Seat::new(derive_seed(lives, world)))
                .collect(),
            shards: worlds
                .chunks(SHARD_WORLDS)
                .map(|worlds| Shard::new(&policy, worlds.len()))
                .collect(),
            descent: descent(&policy, &settings),
            returns: Moments::default(),
            policy,
            settings,
            seed,
            total_steps,
            steps: 0,
            seated: false,
        })
    }

    /// Takes up `policy`, with an optimiser that has no history.
    pub fn adopt(&mut self, mut policy: Policy) -> Result<(), Error> {
        policy.name_actions(self.policy.actions());
        let aspects = |policy: &Policy| {
            let shape = &policy.network.shape;
            [
                ("count of numbers", shape.layout.numbers.to_string()),
                ("symbols", format!("{:?}", shape.layout.symbols)),
                ("picture", format!("{:?}", shape.layout.image)),
                ("actions", format!("{:?}", policy.actions())),
                ("`hidden`", format!("{:?}", shape.hidden)),
                ("`tile_features`", shape.tile_features.to_string()),
                (
                    "`normalise_numbers`",
                    policy.normaliser.is_some().to_string(),
                ),
            ]
        };
        for ((aspect, theirs), (_, ours)) in aspects(&policy).into_iter().zip(aspects(&self.policy))
        {
            if theirs != ours {
                return Err(Error::Mismatch(format!(
                    "the policy differs from this run in its {aspect}: {theirs} against {ours}; \
                     use the world and settings that it was trained with"
                )));
            }
        }
        let network = &policy.network;
        let is_used = |bridge: Range<usize>| network.parameters[bridge].iter().any(|&it| it != 0.0);
        if self.settings.separate_value && network.bridges().any(is_used) {
            return Err(Error::Mismatch(
                "the policy shares its layers with its value, but this run has `separate_value`; \
                 use the settings that it was trained with"
                    .into(),
            ));
        }
        self.descent = descent(&policy, &self.settings);
        self.policy = policy;
        Ok(())
    }

    /// Brings each world to where its seat's life stands.
    pub fn seat(&mut self, worlds: &mut [&mut dyn World]) -> Result<(), Error> {
        let jobs = self.seats.iter_mut().zip(worlds);
        parallel::try_each(jobs, !self.settings.serial_worlds, |(seat, world)| {
            seat.replay(*world, &self.policy)
        })?;
        self.seated = true;
        Ok(())
    }

    pub fn iterate(&mut self, worlds: &mut [&mut dyn World]) -> Result<Iteration, Error> {
        if !self.seated {
            self.seat(worlds)?;
        }
        self.seated = false;
        let lives = self.roll(worlds)?;
        self.seated = true;
        let (samples, explained_variance) = self.samples();
        let losses = Losses {
            explained_variance,
            ..self.update(&samples)?
        };
        // The normaliser moves only now, so that the update saw what the rollout saw.
        if let Some(normaliser) = &mut self.policy.normaliser {
            for shard in &self.shards {
                normaliser.observe(&shard.numbers);
            }
        }
        self.steps = self.steps.saturating_add(samples.len() as u64);
        Ok(Iteration { lives, losses })
    }

    /// This iteration's seed for `stream`. Deriving it afresh leaves no generator to store.
    fn seed_for(&self, stream: Stream) -> u64 {
        derive_seed(derive_seed(self.seed, stream as u64), self.steps)
    }

    fn roll(&mut self, worlds: &mut [&mut dyn World]) -> Result<Vec<Life>, Error> {
        let seed = self.seed_for(Stream::Choices);
        let places = worlds
            .chunks_mut(SHARD_WORLDS)
            .zip(self.seats.chunks_mut(SHARD_WORLDS));
        let jobs = (0..).zip(&mut self.shards).zip(places);
        parallel::try_each(
            jobs,
            !self.settings.serial_worlds,
            |((index, shard), (worlds, seats))| {
                shard.roll(
                    worlds,
                    seats,
                    &self.policy,
                    &self.settings,
                    derive_seed(seed, index),
                )
            },
        )?;
        let mut lives = Vec::new();
        for shard in &mut self.shards {
            self.returns.merge(shard.returns);
            lives.append(&mut shard.lives);
        }
        lives.sort_by_key(|&(time, _)| time);
        Ok(lives.into_iter().map(|(_, life)| life).collect())
    }

    /// The rollout's samples with standardised advantages, and the variance that the values explain.
    fn samples(&self) -> (Vec<Sample>, f64) {
        let least = LEAST_RELATIVE_DEVIATION * self.returns.mean.abs();
        let deviation = self.returns.variance.sqrt().max(least);
        let scale = if deviation.is_normal() {
            deviation.recip()
        } else {
            1.0
        };
        let (discount, lambda) = (
            self.settings.discount as f32,
            self.settings.gae_lambda as f32,
        );

        let mut samples = Vec::with_capacity(self.settings.rollout());
        let mut estimates = Vec::new();
        for (index, shard) in self.shards.iter().enumerate() {
            estimates.resize(shard.transitions.len(), 0.0);
            advantages::estimate(
                &shard.transitions,
                shard.worlds(),
                scale,
                discount,
                lambda,
                &mut estimates,
            );
            samples.extend(
                estimates
                    .iter()
                    .enumerate()
                    .map(|(row, &advantage)| Sample {
                        shard: index as u32,
                        row: row as u32,
                        logarithm: shard.choices.logarithms[row],
                        advantage,
                        target: advantage + shard.transitions[row].value,
                    }),
            );
        }

        let advantages = Moments::of(samples.iter().map(|sample| sample.advantage.into()));
        let targets = Moments::of(samples.iter().map(|sample| sample.target.into()));
        let factor = advantages
            .variance
            .sqrt()
            .max(LEAST_ADVANTAGE_DEVIATION)
            .recip() as f32;
        for sample in &mut samples {
            sample.advantage = (sample.advantage - advantages.mean as f32) * factor;
        }
        let unexplained = if targets.variance > 0.0 {
            advantages.variance / targets.variance
        } else {
            1.0
        };
        (samples, 1.0 - unexplained)
    }

    fn update(&mut self, samples: &[Sample]) -> Result<Losses, Error> {
        let settings = &self.settings;
        let done = self.steps as f64 / self.total_steps.max(1) as f64;
        let rate = settings.learning_rate
            * if settings.anneal {
                (1.0 - done).max(0.0)
            } else {
                1.0
            };
        let loss = Loss {
            samples,
            shards: self
                .shards
                .iter()
                .map(|shard| (&shard.inputs, &shard.choices.points[..]))
                .collect(),
            sizes: self.policy.sizes,
            settings,
        };
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed_for(Stream::Order));
        let mut order: Vec<u32> = (0..samples.len() as u32).collect();
        // A remainder is shared out, since a tiny last minibatch would take a full and noisy step.
        let minibatches = samples.len() / settings.minibatch;
        let bound = |index: usize| index * samples.len() / minibatches;

        let network = &mut self.policy.network;
        let mut reports = Vec::new();
        'update: for _ in 0..settings.epochs {
            order.shuffle(&mut rng);
            for index in 0..minibatches {
                let minibatch = &order[bound(index)..bound(index + 1)];
                let (sums, length) = self.descent.differentiate(network, &loss, minibatch);
                let report = Losses {
                    gradient_norm: length,
                    ..Losses::mean(&sums, minibatch.len())
                };
                reports.push(report);
                if report.kl > settings.kl_limit {
                    break 'update;
                }
                self.descent
                    .descend(network, length, settings.gradient_clip, rate)?;
            }
        }
        Ok(Losses::mean(&reports, reports.len()))
    }
}
