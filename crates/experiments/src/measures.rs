//! Named statistics of lives.

use std::collections::BTreeMap;

use iga_learn::Life;
use iga_worlds::{Ending, crafter_score};

/// Statistics by name.
///
/// Every life has `length`, `died`, `succeeded`, `task_reward` and `drive_reward`,
/// and for each want `pay.NAME` with `in_range.NAME`, or with `done.NAME` and
/// `done_at.NAME`. Its world adds more.
pub type Measures = BTreeMap<String, f64>;

/// The measure that holds a world's own reward, in runs where a learned model stood in for it.
pub(crate) const TRUE_REWARD: &str = "true_reward";

/// What the name of an achievement's rate starts with.
const RATE: &str = "achievements.";

/// Running means over many lives of one world, kept by position so that adding a life is cheap.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Tally {
    pub lives: u64,
    deaths: u64,
    successes: u64,
    lengths: Spread,
    measures: Vec<Spread>,
}

/// The mean of some values and its standard error, by Welford's method.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Spread {
    count: u64,
    sum: f64,
    /// Squared distances from the mean, summed.
    scatter: f64,
}

impl Spread {
    /// Adds a value, unless it is not a finite number.
    pub fn add(&mut self, value: f64) {
        if value.is_finite() {
            let before = self.mean().unwrap_or(value);
            (self.sum, self.count) = (self.sum + value, self.count + 1);
            let scatter = self.scatter + (value - before) * (value - self.sum / self.count as f64);
            // Checkpoints are JSON, which has no infinity.
            self.scatter = scatter.clamp(0.0, f64::MAX);
        }
    }

    pub fn mean(&self) -> Option<f64> {
        Some(self.sum / self.count as f64).filter(|mean| mean.is_finite())
    }

    pub fn error(&self) -> Option<f64> {
        let count = self.count as f64;
        (self.count > 1).then(|| (self.scatter / (count - 1.0) / count).sqrt())
    }
}

impl Tally {
    pub fn of<'a>(lives: impl IntoIterator<Item = &'a Life>) -> Self {
        let mut tally = Self::default();
        lives.into_iter().for_each(|life| tally.add(life));
        tally
    }

    /// Adds a life. A measure that is not a finite number was not measured in it.
    pub fn add(&mut self, life: &Life) {
        self.lives += 1;
        self.lengths.add(life.steps as f64);
        self.deaths += u64::from(life.ending == Ending::Death);
        self.successes += u64::from(life.ending == Ending::Success);
        self.measures.resize(life.measures.len(), Spread::default());
        for (spread, &value) in self.measures.iter_mut().zip(&life.measures) {
            spread.add(value);
        }
    }

    fn spreads<'a>(&'a self, names: &'a [String]) -> impl Iterator<Item = (&'a str, &'a Spread)> {
        let named = names.iter().map(String::as_str).zip(&self.measures);
        named.chain([("length", &self.lengths)])
    }

    /// The standard error of each mean, except for shares of lives and names with a dot.
    pub fn errors(&self, names: &[String]) -> Measures {
        self.spreads(names)
            .filter(|(name, _)| !name.contains('.'))
            .filter_map(|(name, spread)| Some((name.into(), spread.error()?)))
            .collect()
    }

    /// The names of the [`means`](Self::means) of lives with these measures.
    pub fn names(measures: &[String]) -> Vec<String> {
        let score = measures.iter().any(|name| name.starts_with(RATE));
        let added = score
            .then_some("score")
            .into_iter()
            .chain(["length", "died", "succeeded"]);
        measures
            .iter()
            .cloned()
            .chain(added.map(String::from))
            .collect()
    }

    /// Each measure's mean, and `score` where there are achievements.
    pub fn means(&self, names: &[String]) -> Measures {
        let shares = [("died", self.deaths), ("succeeded", self.successes)].map(|(name, count)| {
            (
                name,
                (self.lives > 0).then(|| count as f64 / self.lives as f64),
            )
        });
        let mut means: Measures = self
            .spreads(names)
            .map(|(name, spread)| (name, spread.mean()))
            .chain(shares)
            .filter_map(|(name, mean)| Some((name.into(), mean?)))
            .collect();
        let is_rate = |(name, _): &(&String, &f64)| name.starts_with(RATE);
        let rates: Vec<f64> = means
            .iter()
            .filter(is_rate)
            .map(|(_, &rate)| rate)
            .collect();
        if !rates.is_empty() {
            means.insert("score".into(), crafter_score(&rates));
        }
        means
    }
}
