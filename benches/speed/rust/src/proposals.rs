//! Wants that are proposed from a run, or from demonstrations.

use std::path::Path;

use iga::demonstrations::{Choice, Log, propose};
use iga::experiments::{NativeWorlds, Run};

use crate::timing::{Bench, Fallible};

pub fn discover(bench: Bench, run: &Path, steps: u64) -> Fallible<f64> {
    bench.time(|| Ok(Run::open(run)?.discover(&NativeWorlds, Some(steps), || Ok(()))?))
}

pub fn from_log(bench: Bench, log: &Path) -> Fallible<f64> {
    bench.time(|| Ok(propose(vec![Log::read(log)?], &Choice::default())?))
}
