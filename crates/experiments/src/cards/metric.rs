//! The numbers that a card keeps from each run.

use iga_worlds::crafter_score;

use crate::lab::Finding;
use crate::{Measures, Point, stats};

const FORMS: &str = "write `MEASURE`, `median MEASURE`, `MEASURE before training` \
                     or `MEASURE over steps FROM to TO`";

/// One named number of each arm and seed.
#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    /// What gates and results call it.
    pub name: String,
    /// Its definition, as the card words it.
    pub definition: String,
    /// The measure that it is taken from.
    pub measure: String,
    pub(super) over: Over,
}

/// Which lives a metric is taken over, and how.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Over {
    Mean,
    Median,
    Before,
    Steps(u64, u64),
}

/// All that one run measured.
#[derive(Debug, Default)]
pub(super) struct Evidence {
    /// Means over the fresh lives, or the findings of an arm that does not train.
    pub measures: Measures,
    pub before: Measures,
    pub lives: Vec<Measures>,
    pub curve: Vec<Point>,
    pub steps: u64,
    /// Time spent in all sittings, where the arm keeps count.
    pub seconds: f64,
    pub findings: Vec<Finding>,
}

impl Metric {
    pub(super) fn parse(name: &str, definition: &str) -> Result<Self, String> {
        let steps = |word: &str| {
            let number = word.replace('_', "").parse::<u64>();
            number.map_err(|_| format!("`{word}` is not a number of steps, such as 1_000_000"))
        };
        // A measure may be several words, such as `in_range.keep food`.
        let words: Vec<_> = definition.split_whitespace().collect();
        let (measure, over) = match words.strip_prefix(&["mean"]).unwrap_or(&words) {
            [] | ["median"] => return Err(format!("this names no measure; {FORMS}")),
            ["median", "score"] => return Err("one life has no score, so it has no median".into()),
            ["median", measure @ ..] => (measure, Over::Median),
            [measure @ .., "before", "training"] => (measure, Over::Before),
            [measure @ .., "over", "steps", from, "to", to] => match (steps(from)?, steps(to)?) {
                (from, to) if from < to => (measure, Over::Steps(from, to)),
                _ => return Err(format!("there are no steps from {from} to {to}")),
            },
            measure => (measure, Over::Mean),
        };
        Ok(Self {
            name: name.into(),
            definition: definition.into(),
            measure: measure.join(" "),
            over,
        })
    }

    pub(super) fn take(&self, evidence: &Evidence) -> Option<f64> {
        let read = |measures: &Measures| measures.get(&self.measure).copied();
        let value = match self.over {
            Over::Mean => read(&evidence.measures),
            Over::Before => read(&evidence.before),
            Over::Median => {
                let values: Vec<f64> = evidence.lives.iter().filter_map(read).collect();
                (!values.is_empty()).then(|| stats::median(&values))
            }
            Over::Steps(from, to) => {
                // The last rollout overshoots the budget, and belongs to a stretch that ends with it.
                let within =
                    |point: &&Point| (from + 1..=to).contains(&point.steps.min(evidence.steps));
                self.pooled(evidence.curve.iter().filter(within))
            }
        };
        value.filter(|value| value.is_finite())
    }

    /// The measure over all the lives that ended at these points of a learning curve.
    pub(super) fn pooled<'a>(
        &self,
        points: impl Iterator<Item = &'a Point> + Clone,
    ) -> Option<f64> {
        let mean = |measure: &str| {
            let term = |point: &Point| Some((*point.measures.get(measure)?, point.lives as f64));
            let terms = points.clone().filter_map(term);
            let (sum, lives) = terms.fold((0.0, 0.0), |(sum, all), (value, lives)| {
                (sum + value * lives, all + lives)
            });
            (lives > 0.0).then(|| sum / lives)
        };
        // Crafter's score is of the pooled rates, which is more than the mean of the points' scores.
        let names = points.clone().next()?.measures.keys();
        let achievements = names.filter(|name| name.starts_with("achievements."));
        let rates = achievements.filter_map(|name| mean(name));
        match self.measure.as_str() {
            "score" => Some(crafter_score(&rates.collect::<Vec<_>>())),
            measure => mean(measure),
        }
    }
}
