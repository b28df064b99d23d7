//! How every case is timed.

use std::hint::black_box;
use std::time::Instant;

use rand::SeedableRng;
use rand_xoshiro::SplitMix64;
use serde::Deserialize;

pub type Fallible<T> = Result<T, iga::worlds::WorldError>;

const BURSTS: usize = 3;

#[derive(Clone, Copy, Deserialize)]
pub struct Bench {
    pub seed: u64,
    /// Seconds to spend.
    patience: f64,
}

impl Bench {
    pub fn dice(self) -> SplitMix64 {
        SplitMix64::seed_from_u64(self.seed)
    }

    /// Seconds a call: the median of a few bursts. A call that outlasts them is made once.
    pub fn time<T>(self, mut call: impl FnMut() -> Fallible<T>) -> Fallible<f64> {
        let mut burst = |length: f64| -> Fallible<f64> {
            let (mut calls, began) = (0.0, Instant::now());
            loop {
                black_box(call()?);
                calls += 1.0;
                let elapsed = began.elapsed().as_secs_f64();
                if elapsed >= length {
                    return Ok(elapsed / calls);
                }
            }
        };
        let first = burst(0.0)?;
        if first > self.patience {
            return Ok(first);
        }
        let times = (0..BURSTS).map(|_| burst(self.patience / BURSTS as f64));
        let mut times = times.collect::<Fallible<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        Ok(times[BURSTS / 2])
    }
}
