//! Records a generation's lives, with a few of their actions swapped at random.

use std::collections::BTreeMap;

use iga_drive::{Drive, Wants, grouped};
use iga_worlds::{
    Action, ActionSpace, Ending, Field, Observations, World, WorldError, derive_seed,
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Error;
use crate::effects::{Effects, check_legend, is_grid, is_slot};

const MAX_ACTIONS: usize = 256;
const MAX_STEPS: u64 = 20_000_000;
/// Steps times fields, which memory grows with.
const MAX_READINGS: u64 = 1_000_000_000;
/// A world with no clock of its own starts again here.
const LONGEST_LIFE: u64 = 20_000;

/// How much to record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Study {
    /// Steps, over all worlds.
    pub steps: u64,
    /// The share of them on which a random action takes the place of the policy's.
    pub swaps: f64,
    /// Fixes the lives and the swaps.
    pub seed: u64,
}

impl Study {
    /// Enough swaps to test a rare deed, and few enough that the agent still gets to it.
    pub const SWAPS: f64 = 0.15;
}

/// One recorded step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub life: u32,
    /// The policy's action.
    pub meant: u8,
    pub taken: u8,
    /// Whether `taken` was drawn at random.
    pub is_swap: bool,
    pub is_death: bool,
    /// A present want that gained by this step, and one that lost.
    pub helped: Option<u16>,
    pub harmed: Option<u16>,
}

impl Moment {
    /// 0 in a life that discovery learns from, and 1 in one that is held out.
    pub fn half(&self) -> usize {
        self.life as usize % 2
    }
}

/// What a generation did and saw, without any reward.
#[derive(Debug)]
pub struct Lives {
    pub(crate) fields: Vec<Field>,
    pub(crate) actions: Vec<String>,
    /// The senses that are taken, and the names of the present wants.
    pub(crate) senses: Vec<String>,
    pub(crate) wants: Vec<String>,
    pub(crate) swaps: f64,
    pub(crate) count: u32,
    pub(crate) moments: Vec<Moment>,
    pub(crate) effects: Effects,
    /// For each effect, the steps that had it.
    pub(crate) occurrences: Vec<Vec<u32>>,
    /// The fields that are one named symbol, and what each showed before each step.
    pub(crate) slots: Vec<usize>,
    shown: Vec<u8>,
    /// The rest is counted over the swaps alone. This is how many drew each action.
    pub(crate) drawn: Vec<f64>,
    /// By the number of a value's gain: cells that showed it.
    sightings: Vec<u64>,
    /// For each grid, by action: cells whose contents moved.
    pub(crate) moved: BTreeMap<usize, Vec<f64>>,
    /// For a slot and its values before and after, by action: how often.
    pub(crate) turns: BTreeMap<(usize, u8, u8), Vec<f64>>,
}

impl Lives {
    /// Plays `policy` in `worlds`, which are all of one kind and offer the senses of `wants`.
    ///
    /// The policy gives an action for each row of observations. The present `wants` serve
    /// only to tell which events they seek or shun already.
    pub fn record(
        worlds: &mut [impl World],
        wants: &Wants,
        mut policy: impl FnMut(&Observations) -> Result<Vec<usize>, WorldError>,
        study: Study,
    ) -> Result<Self, Error> {
        let Some(first) = worlds.first() else {
            return Err(Error::Refused("there are no worlds to record".into()));
        };
        let mut witness = Witness::new(wants, &first.spec().senses, worlds.len())?;
        let mut lives = Self::new(first, witness.drive.wants(), study)?;
        let mut seen = Observations::new(&first.spec().layout, worlds.len());
        let mut dice = Xoshiro256PlusPlus::seed_from_u64(study.seed);
        let (mut numbers, mut before) = (vec![None; worlds.len()], Vec::new());
        while (lives.moments.len() as u64) < study.steps {
            for (lane, world) in worlds.iter_mut().enumerate() {
                if numbers[lane].is_none() {
                    numbers[lane] = Some(lives.count);
                    world.reset(derive_seed(study.seed, lives.count.into()))?;
                    world.observe(seen.row(lane));
                    witness.begin(lane, world)?;
                    lives.count += 1;
                }
            }
            let choices = policy(&seen)?;
            if choices.len() != worlds.len() {
                return Err(Error::Refused(
                    "the policy must act once in each world".into(),
                ));
            }
            for (lane, (world, meant)) in worlds.iter_mut().zip(choices).enumerate() {
                let meant = Action::Discrete(meant).index(lives.actions.len())?;
                let is_swap = dice.random_bool(study.swaps);
                let taken = match is_swap {
                    true => dice.random_range(0..lives.actions.len()),
                    false => meant,
                };
                seen.row(lane).symbols.clone_into(&mut before);
                let ending = world.step(Action::Discrete(taken))?.ending;
                world.observe(seen.row(lane));
                let [helped, harmed] = witness.step(lane, world)?;
                let moment = Moment {
                    life: numbers[lane].unwrap_or_default(),
                    meant: meant as u8,
                    taken: taken as u8,
                    is_swap,
                    is_death: ending == Some(Ending::Death),
                    helped,
                    harmed,
                };
                lives.add(moment, &before, seen.row(lane).symbols);
                if ending.is_some() || witness.drive.life_steps(lane) >= LONGEST_LIFE {
                    numbers[lane] = None;
                }
            }
        }
        Ok(lives)
    }

    fn new(world: &impl World, wants: &Wants, study: Study) -> Result<Self, Error> {
        let (spec, fields) = (world.spec(), world.legend());
        let refuse = |problem: String| Err(Error::Refused(problem));
        let actions = match &spec.actions {
            ActionSpace::Discrete(names) if (2..=MAX_ACTIONS).contains(&names.len()) => names,
            _ => {
                return refuse(format!(
                    "discovery needs 2 to {MAX_ACTIONS} discrete actions"
                ));
            }
        };
        if fields.is_empty() {
            return refuse(
                "discovery needs symbolic observations, and this world shows only numbers or pixels"
                    .into(),
            );
        }
        check_legend(&fields, &spec.layout)?;
        let most = MAX_STEPS.min(MAX_READINGS / fields.len() as u64);
        if !(1..=most).contains(&study.steps) {
            let [steps, most] = [study.steps, most].map(grouped);
            return refuse(format!("`steps` is {steps}, but must be from 1 to {most}"));
        }
        if !(0.01..=1.0).contains(&study.swaps) {
            let swaps = study.swaps;
            return refuse(format!("`swaps` is {swaps}, but must be from 0.01 to 1"));
        }
        let effects = Effects::new(&fields);
        Ok(Self {
            actions: actions.clone(),
            senses: spec.senses.clone(),
            wants: wants.names(),
            swaps: study.swaps,
            count: 0,
            moments: Vec::new(),
            occurrences: vec![Vec::new(); effects.all.len()],
            slots: (0..fields.len())
                .filter(|&it| is_slot(&fields[it]))
                .collect(),
            shown: Vec::new(),
            drawn: vec![0.0; actions.len()],
            sightings: vec![0; effects.all.len()],
            moved: BTreeMap::new(),
            turns: BTreeMap::new(),
            effects,
            fields,
        })
    }

    fn add(&mut self, moment: Moment, before: &[u8], after: &[u8]) {
        let (step, action) = (self.moments.len() as u32, usize::from(moment.taken));
        let by_action = || vec![0.0; self.actions.len()];
        self.moments.push(moment);
        self.drawn[action] += f64::from(moment.is_swap);
        for (index, field) in self.fields.iter().enumerate() {
            let found = |effect: usize| self.occurrences[effect].push(step);
            let moved = self.effects.compare((index, field), [before, after], found);
            let (old, new) = (before[field.symbols[0]], after[field.symbols[0]]);
            if is_slot(field) {
                self.shown.push(old);
            }
            if !moment.is_swap || field.values.is_empty() {
                continue;
            }
            for &place in &field.symbols {
                self.sightings[self.effects.gain(index, before[place])] += 1;
            }
            if is_grid(field) {
                self.moved.entry(index).or_insert_with(by_action)[action] += f64::from(moved);
            } else if old != new {
                self.turns
                    .entry((index, old, new))
                    .or_insert_with(by_action)[action] += 1.0;
            }
        }
    }

    /// What the slots showed before a step, each as the number of that value's gain.
    pub(crate) fn contexts(&self, step: usize) -> impl Iterator<Item = usize> {
        let shown = &self.shown[step * self.slots.len()..];
        (self.slots.iter().zip(shown)).map(|(&field, &value)| self.effects.gain(field, value))
    }

    /// The share of its field's cells that an effect's value usually fills; 1 for a quantity.
    pub(crate) fn commonness(&self, effect: usize) -> f64 {
        let effect = self.effects.all[effect];
        let cells = self.fields[effect.field].symbols.len() as f64 * self.drawn.iter().sum::<f64>();
        let seen = |value| self.sightings[self.effects.gain(effect.field, value)] as f64 / cells;
        effect.value.map_or(1.0, seen)
    }
}

/// Follows the present wants, to tell which steps they already care about.
struct Witness {
    drive: Drive,
    places: Vec<usize>,
    offered: Vec<f64>,
    readings: Vec<f64>,
    /// Each want's pay so far, lane after lane.
    paid: Vec<f64>,
}

impl Witness {
    fn new(wants: &Wants, senses: &[String], lanes: usize) -> Result<Self, Error> {
        let drive = Drive::new(wants.resolve(senses)?, lanes)?;
        let place = |sense| senses.iter().position(|offered| offered == sense);
        Ok(Self {
            places: drive.senses().iter().filter_map(place).collect(),
            offered: vec![0.0; senses.len()],
            readings: Vec::new(),
            paid: vec![0.0; lanes * drive.wants().len()],
            drive,
        })
    }

    fn read(&mut self, world: &impl World) -> bool {
        let has_readings = self.places.is_empty() || world.sense(&mut self.offered);
        self.readings.clear();
        (self.readings).extend(self.places.iter().map(|&place| self.offered[place]));
        has_readings
    }

    fn begin(&mut self, lane: usize, world: &impl World) -> Result<(), Error> {
        let (has_readings, count) = (self.read(world), self.drive.wants().len());
        self.paid[lane * count..][..count].fill(0.0);
        Ok((self.drive).begin(lane, has_readings.then_some(&self.readings))?)
    }

    /// The want that gained most by the last step, and the one that lost most.
    fn step(&mut self, lane: usize, world: &impl World) -> Result<[Option<u16>; 2], Error> {
        self.read(world);
        if self.drive.step(lane, &self.readings, None)? == 0.0 {
            return Ok([None; 2]);
        }
        let paid = &mut self.paid[lane * self.drive.wants().len()..];
        let mut most = [(0.0, None); 2];
        for ((standing, paid), want) in self.drive.standings(lane).zip(paid).zip(0..) {
            let gain = standing.pay - std::mem::replace(paid, standing.pay);
            let side = &mut most[usize::from(gain < 0.0)];
            if gain.abs() > side.0 {
                *side = (gain.abs(), Some(want));
            }
        }
        Ok(most.map(|(_, want)| want))
    }
}
