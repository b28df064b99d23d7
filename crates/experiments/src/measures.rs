//! Named statistics of lives.

use std::collections::BTreeMap;

use iga_learn::Life;
use iga_worlds::{Ending, crafter_score};

/// Statistics by name.
///
/// Every life has `length`, `died`, `succeeded`, `task_reward` and `drive_reward`,
/// and for each want `pay.NAME` with `in_range.NAME` or `done.NAME`. Its world adds more.
pub type Measures = BTreeMap<String, f64>;

/// Running means over many lives of one world, kept by position so that adding a life is cheap.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Tally {
    pub lives: u64,
    steps: u64,
    deaths: u64,
    successes: u64,
    sums: Vec<(f64, u64)>,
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
        self.steps += life.steps;
        self.deaths += u64::from(life.ending == Ending::Death);
        self.successes += u64::from(life.ending == Ending::Success);
        self.sums.resize(life.measures.len(), (0.0, 0));
        for ((sum, count), value) in self.sums.iter_mut().zip(&life.measures) {
            if value.is_finite() {
                (*sum, *count) = (*sum + value, *count + 1);
            }
        }
    }

    /// Each measure's mean, and `score` where there are achievements.
    pub fn means(&self, names: &[String]) -> Measures {
        let own = [
            ("length", self.steps),
            ("died", self.deaths),
            ("succeeded", self.successes),
        ];
        let own = own.map(|(name, sum)| (name, (sum as f64, self.lives)));
        let all = names
            .iter()
            .map(String::as_str)
            .zip(self.sums.iter().copied())
            .chain(own);
        let measured = all.filter(|&(_, (sum, count))| count > 0 && sum.is_finite());
        let mut means: Measures = measured
            .map(|(name, (sum, count))| (name.into(), sum / count as f64))
            .collect();
        let is_rate = |(name, _): &(&String, &f64)| name.starts_with("achievements.");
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
