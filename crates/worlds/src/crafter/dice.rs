//! A life's own source of chance.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::map::{Direction, Offset};

/// A probability, as the number of 32-bit rolls that succeed.
#[derive(Clone, Copy)]
pub(super) struct Odds(i64);

impl Odds {
    pub const fn of(probability: f64) -> Self {
        Self((probability * (1u64 << 32) as f64) as i64)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn roll(&mut self) -> u32 {
        self.0.next_u32()
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        i64::from(self.roll()) < Odds::of(probability).0
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((u64::from(self.roll()) * count as u64) >> 32) as usize
    }

    pub fn any_way(&mut self) -> Offset {
        Direction::ALL[self.below(4)].offset()
    }

    /// A direction, and whether to take it.
    #[inline]
    pub fn whim(&mut self, odds: Odds) -> (Offset, bool) {
        let bits = self.0.next_u64();
        (
            Direction::ALL[(bits >> 62) as usize].offset(),
            i64::from(bits as u32) < odds.0,
        )
    }

    /// Appends as many bits of the coming rolls as the generator has state.
    pub fn key(&self, key: &mut Vec<u8>) {
        let mut future = self.0.clone();
        key.extend((0..4).flat_map(|_| future.next_u64().to_le_bytes()));
    }
}
