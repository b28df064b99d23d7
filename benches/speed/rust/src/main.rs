//! Times one case through the Rust interface, and prints its seconds.
//!
//! `scripts/bench` makes the requests: a JSON list of a [`Bench`] and a [`Case`].

mod drive;
mod flinch;
mod lab;
mod learner;
mod proposals;
mod runs;
mod senses;
mod timing;
mod worlds;

use std::path::PathBuf;

use iga::flinch::Study;
use serde::Deserialize;

use crate::timing::{Bench, Fallible};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Case {
    Parse {
        wants: PathBuf,
    },
    Drive {
        wants: PathBuf,
        log: PathBuf,
        lanes: usize,
    },
    Worlds(worlds::Request),
    Train(learner::Request),
    Peak {},
    Imagine {
        world: String,
        steps: u64,
    },
    Audit {
        run: PathBuf,
    },
    Report {
        run: PathBuf,
    },
    Replay {
        run: PathBuf,
        steps: usize,
    },
    Discover {
        run: PathBuf,
        steps: u64,
    },
    Propose {
        log: PathBuf,
    },
    Loops {
        world: String,
        steps: u64,
    },
    FitSenses {
        frames: usize,
    },
    ReadSenses {
        frames: usize,
    },
    Bands {
        frames: usize,
    },
    Arm {
        world: String,
        study: Study,
    },
    Veto {
        world: String,
        study: Study,
    },
    Probes {
        level: String,
        steps: u64,
    },
    Scientist {
        level: String,
        steps: u64,
    },
}

fn main() -> Fallible<()> {
    let request = std::env::args().nth(1).ok_or("run scripts/bench")?;
    let (bench, case): (Bench, Case) = serde_json::from_str(&request)?;
    let seconds = match case {
        Case::Parse { wants } => drive::parse(bench, &wants),
        Case::Drive { wants, log, lanes } => drive::live(bench, &wants, &log, lanes),
        Case::Worlds(request) => worlds::step(bench, &request),
        Case::Train(request) => learner::train(bench, &request),
        Case::Peak {} => learner::peak(bench),
        Case::Imagine { world, steps } => learner::imagine(bench, &world, steps),
        Case::Audit { run } => runs::audit(bench, &run),
        Case::Report { run } => runs::report(bench, &run),
        Case::Replay { run, steps } => runs::replay(bench, &run, steps),
        Case::Discover { run, steps } => proposals::discover(bench, &run, steps),
        Case::Propose { log } => proposals::from_log(bench, &log),
        Case::Loops { world, steps } => drive::loops(bench, &world, steps),
        Case::FitSenses { frames } => senses::fit(bench, frames),
        Case::ReadSenses { frames } => senses::read(bench, frames),
        Case::Bands { frames } => senses::bands(bench, frames),
        Case::Arm { world, study } => flinch::arm(bench, &world, &study),
        Case::Veto { world, study } => flinch::veto(bench, &world, &study),
        Case::Probes { level, steps } => lab::probes(bench, &level, steps),
        Case::Scientist { level, steps } => lab::scientist(bench, &level, steps),
    }?;
    println!("{seconds}");
    Ok(())
}
