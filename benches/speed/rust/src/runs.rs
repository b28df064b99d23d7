//! What is made of a finished run.

use std::path::Path;

use iga::experiments::replay::{Cut, Replay};
use iga::experiments::report::Report;
use iga::experiments::{NativeWorlds, Run};

use crate::timing::{Bench, Fallible};

pub fn audit(bench: Bench, run: &Path) -> Fallible<f64> {
    bench.time(|| Ok(Run::open(run)?.recheck(&NativeWorlds)?))
}

pub fn report(bench: Bench, run: &Path) -> Fallible<f64> {
    bench.time(|| Ok(Report::of_run(&Run::open(run)?, &NativeWorlds)?))
}

pub fn replay(bench: Bench, run: &Path, steps: usize) -> Fallible<f64> {
    let cut = Cut {
        to: Some(steps),
        ..Cut::default()
    };
    bench.time(|| Ok(Replay::film(&Run::open(run)?, None, cut, &NativeWorlds)?))
}
