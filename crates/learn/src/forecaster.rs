//! Supervised learning of the chance that each choice brings an event about.

use std::cell::RefCell;

use iga_worlds::{Layout, Observation, Observations, derive_seed};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::moments::Moments;
use crate::net::{
    Activations, Descent, Ftrl, Inputs, Network, Normaliser, Objective, Outputs, Shape, Shortcut,
};
use crate::storage::{self, Stored, Tensor};
use crate::{Error, Settings};

const KIND: &str = "forecaster";
const SHORTCUT: &str = "shortcut";
/// Just too few to be spread over threads, which costs more than it saves in so small an update.
const MINIBATCH: usize = 240;
const GRADIENT_CLIP: f64 = 1.0;
const MAX_CHOICES: usize = 1 << 16;
const MAX_SHORTCUTS: usize = 1 << 26;
/// A pass takes this many uneventful examples for each event, since more teach little.
const CALM_PER_EVENT: usize = 8;

/// Recorded choices, and whether the event followed each.
pub trait Examples {
    /// The shape of an observation.
    fn layout(&self) -> &Layout;

    /// How many choices there were each time.
    fn choices(&self) -> usize;

    /// For each example, whether the event followed.
    fn events(&self) -> &[bool];

    /// Writes what was seen in an example, and gives the choice that was made.
    fn recall(&self, example: usize, observation: Observation<'_>) -> usize;
}

/// How a [`Forecaster`] is fitted.
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    /// Widths of the hidden layers, in multiples of 16.
    pub hidden: Vec<usize>,
    /// Minibatches of 240 examples to learn from.
    pub updates: usize,
    /// Adam's first step size, which falls in a line to zero.
    pub learning_rate: f64,
    /// Each update shrinks every weight by this share of its step size.
    pub weight_decay: f64,
    /// How many standard errors an input must add to a choice's events before it gets a direct weight.
    pub evidence: f64,
}

impl Schedule {
    /// Refuses a schedule that cannot be followed.
    pub fn check(&self) -> Result<(), Error> {
        let (rate, decay) = (self.learning_rate, self.weight_decay);
        crate::net::check_widths(&self.hidden, Settings::default().tile_features)?;
        require(self.updates > 0, "updates", self.updates, "at least 1")?;
        let holds = rate > 0.0 && rate <= 1.0;
        require(holds, "learning_rate", rate, "above 0 and at most 1")?;
        let holds = (0.0..=1e6).contains(&self.evidence);
        require(holds, "evidence", self.evidence, "from 0 to a million")?;
        let holds = (0.0..=1.0).contains(&decay);
        require(holds, "weight_decay", decay, "from 0 to 1")
    }
}

/// The policy's layers, fitted once to give each choice's chance of an event. Nothing changes it afterwards.
///
/// A choice's log odds are an output that all choices share plus one of its own,
/// so a choice that was seldom made is taken to be like the others. Direct weights
/// from symbols and numbers add to them, for causes that are rare but sure.
#[derive(Clone, PartialEq)]
pub struct Forecaster {
    /// Its one free parameter corrects the odds for the examples that fitting skipped.
    network: Network,
    shortcut: Shortcut,
    normaliser: Normaliser,
    choices: usize,
}

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(flatten)]
    shape: Shape,
    choices: usize,
    normaliser: Vec<Moments>,
}

impl Forecaster {
    /// Fits by cross-entropy. The examples must include some with the event and some without.
    pub fn fit(examples: &impl Examples, schedule: &Schedule, seed: u64) -> Result<Self, Error> {
        schedule.check()?;
        let choices = examples.choices();
        let allowed = format!("from 1 to {MAX_CHOICES}");
        let holds = (1..=MAX_CHOICES).contains(&choices);
        require(holds, "choices", choices, allowed)?;
        let (events, mut calm): (Vec<usize>, Vec<usize>) =
            (0..examples.events().len()).partition(|&example| examples.events()[example]);
        if events.is_empty() || calm.is_empty() {
            return Err(Error::Mismatch(format!(
                "the event follows {} of {} examples; give some with it and some without",
                events.len(),
                examples.events().len()
            )));
        }
        let taken = calm.len().min(CALM_PER_EVENT * events.len());
        let shape = Shape {
            layout: examples.layout().clone(),
            hidden: schedule.hidden.clone(),
            tile_features: Settings::default().tile_features,
        };
        // King and Zeng's prior correction for sampling on the outcome.
        let correction = (taken as f32 / calm.len() as f32).ln();
        let mut network = Network::new(shape, 1 + choices, &[correction], derive_seed(seed, 0))?;
        let mut descent = Descent::new(&network);
        let [inputs, outputs] = Shortcut::shape(examples.layout(), choices);
        if inputs * outputs > MAX_SHORTCUTS {
            return Err(Error::Unsupported(format!(
                "{inputs} inputs for each of {outputs} choices is past the limit of {MAX_SHORTCUTS} \
                 in all; use smaller observations or fewer choices"
            )));
        }
        let weights = vec![0.0; inputs * outputs];
        let mut shortcut = Shortcut { weights, outputs };
        let mut ftrl = Ftrl::new(&shortcut, schedule.evidence as f32);
        let normaliser = normaliser(examples);

        let mut rng = Xoshiro256PlusPlus::seed_from_u64(derive_seed(seed, 1));
        let (mut pass, mut batch) = (Vec::new(), Batch::new(examples.layout()));
        let rows: Vec<u32> = (0..MINIBATCH as u32).collect();
        for update in 0..schedule.updates {
            while pass.len() < MINIBATCH {
                pass.extend(&events);
                pass.extend(&*calm.partial_shuffle(&mut rng, taken).0);
                pass.shuffle(&mut rng);
            }
            batch.gather(examples, pass.drain(pass.len() - MINIBATCH..), &normaliser)?;
            let rate = schedule.learning_rate * (1.0 - update as f64 / schedule.updates as f64);
            for (row, outcome) in batch.outcomes.iter_mut().enumerate() {
                outcome.direct = shortcut.part(&batch.inputs, row, outcome.choice);
            }
            let (errors, length) = descent.differentiate(&network, &batch, &rows);
            for (row, error) in errors.into_iter().flatten().enumerate() {
                let choice = batch.outcomes[row].choice;
                ftrl.descend(&mut shortcut, &batch.inputs, row, choice, error);
            }
            descent.descend(&mut network, length, GRADIENT_CLIP, rate)?;
            network.shrink((1.0 - rate * schedule.weight_decay) as f32);
        }
        Ok(Self {
            network,
            shortcut,
            normaliser,
            choices,
        })
    }

    /// The observations that it reads.
    pub fn layout(&self) -> &Layout {
        &self.network.shape.layout
    }

    /// How many choices it forecasts.
    pub fn choices(&self) -> usize {
        self.choices
    }

    /// Writes each choice's chance, for one observation after another.
    pub fn forecast(&self, observations: &Observations, chances: &mut [f32]) -> Result<(), Error> {
        thread_local!(static ROOM: RefCell<(Inputs, Activations)> = RefCell::default());
        let rows = observations.rows();
        if rows == 0 || chances.len() != rows * self.choices {
            return Err(Error::Mismatch(format!(
                "there are {rows} observations and room for {} chances; give at least one, and room for {} each",
                chances.len(),
                self.choices
            )));
        }
        ROOM.with_borrow_mut(|(inputs, activations)| {
            inputs.clear();
            inputs.extend(self.layout(), Some(&self.normaliser), observations)?;
            let outputs = self.network.forward(inputs, 0..rows, activations);
            let outputs = outputs.chunks_exact(1 + self.choices);
            let rows = chances.chunks_exact_mut(self.choices).zip(outputs);
            for (row, (chances, outputs)) in rows.enumerate() {
                let shared = outputs[0] + self.network.free()[0];
                chances.copy_from_slice(&outputs[1..]);
                self.shortcut.add(inputs, row, chances);
                for chance in chances {
                    *chance = logistic(shared + *chance);
                }
            }
            Ok(())
        })
    }

    /// The forecaster as a safetensors file, with its shapes and a version in the metadata.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = Header {
            shape: self.network.shape.clone(),
            choices: self.choices,
            normaliser: self.normaliser.moments().to_vec(),
        };
        let mut tensors = self.network.tensors();
        tensors.push(Tensor {
            name: SHORTCUT.into(),
            shape: Shortcut::shape(self.layout(), self.choices).into(),
            values: &self.shortcut.weights,
        });
        storage::write(KIND, header, tensors)
    }

    /// Reads what [`Self::to_bytes`] wrote. Damaged, foreign and newer files are errors.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (stored, header): (_, Header) = Stored::open(KIND, bytes)?;
        if !(1..=MAX_CHOICES).contains(&header.choices) {
            return Err(stored.refuse(format!("it has {} choices", header.choices)));
        }
        if header.normaliser.len() != header.shape.layout.numbers
            || !header.normaliser.iter().all(Moments::is_sound)
        {
            return Err(stored.refuse("its normaliser does not fit its numbers"));
        }
        let network = Network::load(header.shape, 1 + header.choices, 1, &stored)?;
        let shape = Shortcut::shape(&network.shape.layout, header.choices);
        Ok(Self {
            network,
            shortcut: Shortcut {
                weights: stored.tensor(SHORTCUT, &shape)?,
                outputs: header.choices,
            },
            normaliser: Normaliser::new(header.normaliser),
            choices: header.choices,
        })
    }
}

impl std::fmt::Debug for Forecaster {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (formatter.debug_struct("Forecaster"))
            .field("shape", &self.network.shape)
            .field("choices", &self.choices)
            .finish_non_exhaustive()
    }
}

fn logistic(log_odds: f32) -> f32 {
    (1.0 + (-log_odds).exp()).recip()
}

fn normaliser(examples: &impl Examples) -> Normaliser {
    let mut moments = vec![Moments::default(); examples.layout().numbers];
    if !moments.is_empty() {
        let mut seen = Observations::new(examples.layout(), 1);
        for example in 0..examples.events().len() {
            examples.recall(example, seen.row(0));
            for (moments, &number) in moments.iter_mut().zip(&seen.numbers) {
                moments.merge(Moments::of([f64::from(number)].into_iter()));
            }
        }
    }
    Normaliser::new(moments)
}

/// One minibatch, encoded only now because all the examples would take several times the memory.
struct Batch {
    seen: Observations,
    inputs: Inputs,
    outcomes: Vec<Outcome>,
}

#[derive(Clone, Copy)]
struct Outcome {
    choice: usize,
    happened: bool,
    /// The shortcut's part in the choice's log odds.
    direct: f32,
}

impl Batch {
    fn new(layout: &Layout) -> Self {
        Self {
            seen: Observations::new(layout, MINIBATCH),
            inputs: Inputs::default(),
            outcomes: Vec::new(),
        }
    }

    fn gather(
        &mut self,
        examples: &impl Examples,
        picked: impl Iterator<Item = usize>,
        normaliser: &Normaliser,
    ) -> Result<(), Error> {
        self.outcomes.clear();
        for (row, example) in picked.enumerate() {
            let (choice, choices) = (
                examples.recall(example, self.seen.row(row)),
                examples.choices(),
            );
            if choice >= choices {
                return Err(Error::Mismatch(format!(
                    "example {example} made choice {choice}, but there are only {choices}"
                )));
            }
            self.outcomes.push(Outcome {
                choice,
                happened: examples.events()[example],
                direct: 0.0,
            });
        }
        self.inputs.clear();
        (self.inputs).extend(examples.layout(), Some(normaliser), &self.seen)
    }
}

impl Objective for Batch {
    /// Each sample's forecast less its outcome.
    type Sums = Vec<f32>;

    fn input(&self, sample: u32) -> (&Inputs, usize) {
        (&self.inputs, sample as usize)
    }

    fn differentiate(&self, samples: &[u32], weight: f32, outputs: Outputs<'_>) -> Vec<f32> {
        let width = outputs.values.len() / samples.len();
        outputs.slopes.fill(0.0);
        let rows = (outputs.values.chunks_exact(width)).zip(outputs.slopes.chunks_exact_mut(width));
        let error = |(&sample, (values, slopes)): (&u32, (&[f32], &mut [f32]))| {
            let outcome = self.outcomes[sample as usize];
            let own = 1 + outcome.choice;
            let forecast = logistic(values[0] + values[own] + outcome.direct);
            let error = forecast - f32::from(outcome.happened);
            (slopes[0], slopes[own]) = (weight * error, weight * error);
            error
        };
        samples.iter().zip(rows).map(error).collect()
    }
}
