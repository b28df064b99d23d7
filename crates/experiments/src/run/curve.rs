//! A learning curve, as it is drawn.

use iga_learn::{Iteration, Losses};
use serde::{Deserialize, Serialize};

use crate::Measures;
use crate::measures::Tally;

/// The most points on a learning curve.
const POINTS: u64 = 100;

/// One point of a learning curve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Steps trained so far.
    pub steps: u64,
    /// Lives that ended since the point before.
    pub lives: u64,
    /// Means over those lives.
    pub measures: Measures,
    /// Standard errors of the main means, if there were two lives or more.
    #[serde(default, skip_serializing_if = "Measures::is_empty")]
    pub errors: Measures,
    /// The learner's figures for its last update.
    pub losses: Losses,
}

/// Gathers the lives of a training into evenly spaced points.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Learning {
    /// The points so far.
    pub curve: Vec<Point>,
    /// Lives finished since the last of them.
    recent: Tally,
}

impl Learning {
    /// Adds an iteration that brought training to `steps` of its `budget`, and gives any new point.
    ///
    /// `names` are those of each life's measures.
    pub fn add(
        &mut self,
        iteration: Iteration,
        names: &[String],
        steps: u64,
        budget: u64,
    ) -> Option<&Point> {
        (iteration.lives.iter()).for_each(|life| self.recent.add(life));
        let stretch = |steps: u64| steps / budget.div_ceil(POINTS).max(1);
        let last = self.curve.last().map_or(0, |point| point.steps);
        if self.recent.lives == 0 || (stretch(steps) <= stretch(last) && steps < budget) {
            return None;
        }
        let recent = std::mem::take(&mut self.recent);
        self.curve.push(Point {
            steps,
            lives: recent.lives,
            measures: recent.means(names),
            errors: recent.errors(names),
            losses: iteration.losses,
        });
        self.curve.last()
    }
}
