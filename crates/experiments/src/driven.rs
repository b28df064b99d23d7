//! A world that pays its agent's wants.

use std::sync::Arc;

use iga_discovery::with_counters;
use iga_drive::{Drive, Wants};
use iga_worlds::{Action, Ending, Observation, Spec, Step, World, WorldError};

use crate::Error;

/// What every copy of one driven world shares.
struct Shared {
    spec: Spec,
    /// For each of the drive's senses, its place among the world's.
    places: Vec<usize>,
    task_weight: f64,
    observe: bool,
}

/// A world whose reward is the drive's pay, and whose observation shows the agenda.
///
/// Its measures are the world's, then `task_reward`, `drive_reward` and each want's own.
pub struct Driven {
    world: Box<dyn World>,
    drive: Drive,
    shared: Arc<Shared>,
    offered: Vec<f64>,
    readings: Vec<f64>,
    task_reward: f64,
    task_return: f64,
}

impl Driven {
    /// Pays `wants` alone in `world`.
    pub fn new(world: impl World + 'static, wants: &Wants) -> Result<Self, Error> {
        let world = with_counters(Box::new(world), wants)?;
        let drive = Drive::new(wants.resolve(&world.spec().senses)?, 1)?;
        Self::with_drive(world, drive, 0.0, true)
    }

    /// Pays lane 0 of `drive`, plus `task_weight` times the world's own reward.
    pub fn with_drive(
        world: Box<dyn World>,
        drive: Drive,
        task_weight: f64,
        observe: bool,
    ) -> Result<Self, Error> {
        let mut spec = world.spec().clone();
        let place = |sense: &String| {
            let place = spec.senses.iter().position(|offered| offered == sense);
            place.ok_or_else(|| Error::Refused(format!("the world has no sense called `{sense}`")))
        };
        let places = drive
            .senses()
            .iter()
            .map(place)
            .collect::<Result<Vec<_>, _>>()?;
        if observe {
            spec.layout.numbers += drive.feature_count();
        }
        spec.measures
            .extend(["task_reward", "drive_reward"].map(String::from));
        for (want, name) in drive.wants().iter().zip(drive.wants().names()) {
            let kinds: &[&str] = if want.verb().is_cost() {
                &["pay", "in_range"]
            } else {
                &["pay", "done", "done_at"]
            };
            spec.measures
                .extend(kinds.iter().map(|kind| format!("{kind}.{name}")));
        }
        Ok(Self {
            offered: vec![0.0; spec.senses.len()],
            readings: vec![0.0; places.len()],
            shared: Arc::new(Shared {
                spec,
                places,
                task_weight,
                observe,
            }),
            world,
            drive,
            task_reward: 0.0,
            task_return: 0.0,
        })
    }

    /// The drive, whose lane 0 is this world's.
    pub fn drive(&self) -> &Drive {
        &self.drive
    }

    /// The readings that the drive was last given, in the order of its senses.
    pub fn readings(&self) -> &[f64] {
        &self.readings
    }

    /// The world's own reward for the last step.
    pub fn task_reward(&self) -> f64 {
        self.task_reward
    }

    fn read(&mut self) -> bool {
        let has_readings = self.readings.is_empty() || self.world.sense(&mut self.offered);
        for (reading, &place) in self.readings.iter_mut().zip(&self.shared.places) {
            *reading = self.offered[place];
        }
        has_readings
    }
}

/// What the drive is told of an ending.
pub(crate) fn told(ending: Ending) -> iga_drive::Ending {
    match ending {
        Ending::TimeOut => iga_drive::Ending::TimeOut,
        Ending::Death => iga_drive::Ending::Death,
        Ending::Success => iga_drive::Ending::Success,
        Ending::Terminated => iga_drive::Ending::Terminated,
    }
}

/// What a learner is handed for a step: the drive's pay, and a share of the world's own reward.
#[inline]
pub fn mix(drive_pay: f64, task_weight: f64, task_reward: f64) -> f64 {
    // A reward that is not wanted must not get in as 0 × NaN.
    if task_weight == 0.0 {
        drive_pay
    } else {
        drive_pay + task_weight * task_reward
    }
}

impl World for Driven {
    iga_worlds::forward!(world: sense, legend, render);

    fn spec(&self) -> &Spec {
        &self.shared.spec
    }

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        self.world.reset(seed)?;
        (self.task_reward, self.task_return) = (0.0, 0.0);
        let has_readings = self.read();
        Ok(self
            .drive
            .begin(0, has_readings.then_some(&self.readings))?)
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        let Step { reward, ending } = self.world.step(action)?;
        if !self.read() {
            return Err("the world gave no readings after a step".into());
        }
        let pay = self.drive.step(0, &self.readings, ending.map(told))?;
        self.task_reward = reward;
        self.task_return += reward;
        Ok(Step {
            reward: mix(pay, self.shared.task_weight, reward),
            ending,
        })
    }

    fn observe(&self, observation: Observation<'_>) {
        let (numbers, agenda) = observation
            .numbers
            .split_at_mut(self.world.spec().layout.numbers);
        self.world.observe(Observation {
            numbers,
            ..observation
        });
        if self.shared.observe {
            self.drive.features(0, agenda);
        }
    }

    fn measure(&self, measures: &mut [f64]) {
        let (own, added) = measures.split_at_mut(self.world.spec().measures.len());
        self.world.measure(own);
        let wants = self.drive.standings(0).flat_map(|standing| {
            let done_at = standing.done_at.map_or(f64::NAN, |step| step as f64);
            match standing.in_range {
                Some(share) => [Some(standing.pay), Some(share), None],
                None => [standing.pay, f64::from(standing.done_at.is_some()), done_at].map(Some),
            }
        });
        let values = [self.task_return, self.drive.life_pay(0)]
            .into_iter()
            .chain(wants.flatten());
        added
            .iter_mut()
            .zip(values)
            .for_each(|(measure, value)| *measure = value);
    }

    fn fork(&self) -> Option<Box<dyn World>> {
        Some(Box::new(Self {
            world: self.world.fork()?,
            drive: self.drive.clone(),
            shared: self.shared.clone(),
            offered: self.offered.clone(),
            readings: self.readings.clone(),
            ..*self
        }))
    }

    fn state_key(&self, key: &mut Vec<u8>) -> bool {
        self.drive.state_key(0, key);
        self.world.state_key(key)
    }
}
