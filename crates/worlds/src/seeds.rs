//! Independent seeds from one seed.

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

/// The seed of stream `index` under `seed`.
///
/// Giving each world and each life its own stream keeps results independent
/// of thread scheduling.
pub fn derive_seed(seed: u64, index: u64) -> u64 {
    let mix = |value| SplitMix64::seed_from_u64(value).next_u64();
    mix(mix(seed).wrapping_add(index))
}
