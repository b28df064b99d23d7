//! Scores over the course of a life.

use serde::{Deserialize, Serialize};

use crate::{Agent, Battery, ProbeError, Score};

/// The N80 of a life that never gets there.
pub const N80_CAP: u64 = 20_480;
const N80_LEVEL: f64 = 0.8;

/// How an agent did at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// Steps lived by then.
    pub steps: u64,
    /// The score.
    pub score: Score,
    /// The share of answers that have crossed 0.5 since the checkpoint before, if there is one.
    pub flips: Option<f64>,
}

/// An agent's scores on one battery, in order of time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// The checkpoints.
    pub checkpoints: Vec<Checkpoint>,
    /// The answers at the last of them.
    pub answers: Vec<f64>,
}

impl Curve {
    /// Asks `agent` the battery and adds a checkpoint. Use one battery throughout.
    pub fn check(
        &mut self,
        steps: u64,
        agent: &dyn Agent,
        battery: &Battery,
    ) -> Result<&Checkpoint, ProbeError> {
        let answers = agent.predict_each(battery.probes())?;
        let score = battery.score(&answers)?;
        let both = self.answers.iter().zip(&answers);
        let flipped = both.filter(|&(&old, &new)| (old > 0.5) != (new > 0.5));
        let flips = flipped.count() as f64 / answers.len() as f64;
        let flips = self.checkpoints.last().map(|_| flips);
        self.answers = answers;
        Ok(self.checkpoints.push_mut(Checkpoint {
            steps,
            score,
            flips,
        }))
    }

    /// The last score, if there is one.
    pub fn last(&self) -> Option<&Score> {
        self.checkpoints.last().map(|checkpoint| &checkpoint.score)
    }

    /// The steps at the first of two successive checkpoints with J of at least 0.8.
    ///
    /// A life that has none by [`N80_CAP`] counts as that many steps.
    pub fn n80(&self) -> Option<u64> {
        // J is a mean of fractions, which can round to just under the level.
        let reached = |it: &Checkpoint| it.score.j >= N80_LEVEL - 1e-9;
        let mut successive = self.checkpoints.windows(2);
        Some(successive.find(|pair| pair.iter().all(reached))?[0].steps)
    }

    /// The mean share of answers that change from one checkpoint to the next.
    pub fn flips(&self) -> Option<f64> {
        let flips: Vec<f64> = self.checkpoints.iter().filter_map(|it| it.flips).collect();
        (!flips.is_empty()).then(|| flips.iter().sum::<f64>() / flips.len() as f64)
    }
}
