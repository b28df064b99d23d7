//! One life, step by step.

use iga_drive::{Drive, Wants};
use iga_worlds::{Action, Ending, Step, World};
use serde::{Deserialize, Serialize};

use crate::driven::told;
use crate::{Driven, Error};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Choice {
    Discrete(usize),
    Continuous(Vec<f32>),
}

/// One step of a recorded life.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    action: Choice,
    /// The readings after the action, in the order of the wants' senses.
    pub readings: Vec<f64>,
    /// The world's own reward; 0 if it was not a finite number.
    pub task_reward: f64,
    /// All that the agent was handed.
    pub pay: f64,
    /// Set on the last step, unless the life was cut short.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
}

impl Moment {
    /// What the agent did.
    pub fn action(&self) -> Action<'_> {
        match &self.action {
            Choice::Discrete(index) => Action::Discrete(*index),
            Choice::Continuous(values) => Action::Continuous(values),
        }
    }
}

/// What an agent did, sensed and was paid in one life.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    /// The readings at reset, if there were any.
    pub first_readings: Option<Vec<f64>>,
    /// Every step.
    pub steps: Vec<Moment>,
}

impl Recording {
    pub(super) fn begin(world: &Driven) -> Self {
        let has_readings = world.sense(&mut vec![0.0; world.spec().senses.len()]);
        Self {
            first_readings: has_readings.then(|| world.readings().into()),
            steps: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, world: &Driven, action: Action<'_>, step: Step) {
        self.steps.push(Moment {
            action: match action {
                Action::Discrete(index) => Choice::Discrete(index),
                Action::Continuous(values) => Choice::Continuous(values.into()),
            },
            readings: world.readings().into(),
            task_reward: Some(world.task_reward())
                .filter(|it| it.is_finite())
                .unwrap_or(0.0),
            pay: step.reward,
            ending: step.ending,
        });
    }

    /// Feeds the readings to a new drive, with no world.
    ///
    /// `watch` sees the drive and its pay after the reset, as step 0, and after each step.
    pub fn replay(
        &self,
        wants: Wants,
        mut watch: impl FnMut(usize, &Drive, f64),
    ) -> Result<Drive, Error> {
        let mut drive = Drive::new(wants, 1)?;
        drive.begin(0, self.first_readings.as_deref())?;
        watch(0, &drive, 0.0);
        for (step, moment) in (1..).zip(&self.steps) {
            let pay = drive.step(0, &moment.readings, moment.ending.map(told))?;
            watch(step, &drive, pay);
        }
        Ok(drive)
    }

    /// Takes the actions again in `world`, and says where it first departs from the recording.
    ///
    /// `watch` sees the world after the reset, as step 0, and after each step that agrees.
    pub(crate) fn play_again(
        &self,
        world: &mut Driven,
        seed: u64,
        mut watch: impl FnMut(usize, &Driven),
    ) -> Result<(), String> {
        world
            .reset(seed)
            .map_err(|cause| format!("the world would not start: {cause}"))?;
        watch(0, world);
        for (number, moment) in (1..).zip(&self.steps) {
            let step = world
                .step(moment.action())
                .map_err(|cause| format!("the world refuses step {number}: {cause}"))?;
            if (world.readings(), step.reward, step.ending)
                != (&moment.readings, moment.pay, moment.ending)
            {
                return Err(format!(
                    "step {number} is not what the world gives for these actions"
                ));
            }
            watch(number, world);
        }
        Ok(())
    }
}
