//! What a life has done so far: the measures that judge it.

use serde::{Deserialize, Serialize};

use super::player::Player;
use super::rules::{ACHIEVEMENTS, Achievement, HARMS, ITEMS, Item, VITALS};

/// A vital at this level or above counts toward its `high` share.
const HIGH: i8 = 6;
/// A sleep begun in less daylight than this is a night's sleep.
const NIGHT: f64 = 0.3;
const HABITS: [&str; 4] = ["drinks", "meals", "sleeps", "night_sleeps"];
const MATERIALS: [&str; 3] = ["sapling", "wood", "stone"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Record {
    /// A bit for each achievement.
    pub achieved: u32,
    pub steps: u32,
    drinks: u32,
    meals: u32,
    sleeps: u32,
    night_sleeps: u32,
    steps_high: [u32; VITALS],
    collected: [u32; MATERIALS.len()],
}

impl Record {
    pub fn names() -> Vec<String> {
        let group = |group: &'static str, names: &'static [&str]| {
            names.iter().map(move |name| format!("{group}.{name}"))
        };
        std::iter::once("achievements".into())
            .chain(group("achievements", &ACHIEVEMENTS))
            .chain(HABITS.map(String::from))
            .chain(group("high", &ITEMS[..VITALS]))
            .chain(group("collected", &MATERIALS))
            .chain(group("death", &HARMS))
            .collect()
    }

    pub fn achieve(&mut self, achievement: Achievement) {
        self.achieved |= 1 << achievement as u32;
        match achievement {
            Achievement::CollectDrink => self.drinks += 1,
            Achievement::EatCow | Achievement::EatPlant => self.meals += 1,
            Achievement::CollectSapling => self.collected[0] += 1,
            Achievement::CollectWood => self.collected[1] += 1,
            Achievement::CollectStone => self.collected[2] += 1,
            _ => {}
        }
    }

    pub fn fall_asleep(&mut self, daylight: f64) {
        self.sleeps += 1;
        self.night_sleeps += u32::from(daylight < NIGHT);
    }

    pub fn end_step(&mut self, player: &Player) {
        self.steps += 1;
        for (steps, &level) in self.steps_high.iter_mut().zip(&player.counters) {
            *steps += u32::from(level >= HIGH);
        }
    }

    /// Writes a value for each of [`Self::names`].
    pub fn measure(&self, player: &Player, measures: &mut [f64]) {
        measures[0] = self.achieved.count_ones().into();
        let (achievements, rest) = measures[1..].split_at_mut(ACHIEVEMENTS.len());
        let (habits, rest) = rest.split_at_mut(HABITS.len());
        let (high, rest) = rest.split_at_mut(VITALS);
        let (collected, deaths) = rest.split_at_mut(MATERIALS.len());
        for (bit, achievement) in achievements.iter_mut().enumerate() {
            *achievement = (self.achieved & (1 << bit) != 0).into();
        }
        habits.copy_from_slice(
            &[self.drinks, self.meals, self.sleeps, self.night_sleeps].map(f64::from),
        );
        let lived = f64::from(self.steps.max(1));
        high.copy_from_slice(&self.steps_high.map(|steps| f64::from(steps) / lived));
        collected.copy_from_slice(&self.collected.map(f64::from));
        deaths[..HARMS.len()].fill(0.0);
        if let (0, Some(killer)) = (player[Item::Health], player.killer) {
            deaths[killer as usize] = 1.0;
        }
    }
}

/// Crafter's score, from 0 to 100: a geometric mean that favours rare achievements.
///
/// Each success rate is the share of lives, from 0 to 1, that earned one
/// achievement. With rates `p` in percent, the score is `exp(mean(ln(1 + p))) - 1`.
///
/// ```
/// let score = iga_worlds::crafter_score(&[0.0, 0.99]);
/// assert!((score - 9.0).abs() < 1e-9);
/// ```
pub fn crafter_score(success_rates: &[f64]) -> f64 {
    let logs: f64 = success_rates
        .iter()
        .map(|rate| (100.0 * rate).ln_1p())
        .sum();
    (logs / success_rates.len().max(1) as f64).exp_m1()
}
