//! The drive and the loop finder.

use std::fs;
use std::hint::black_box;
use std::path::Path;

use iga::drive::Ending;
use iga::drive::loops::Search;
use iga::experiments::find_loops;
use iga::worlds::{Options, make};
use iga::{Drive, Wants};

use crate::timing::{Bench, Fallible};

pub fn parse(bench: Bench, wants: &Path) -> Fallible<f64> {
    let text = fs::read_to_string(wants)?;
    bench.time(|| Ok(Drive::new(Wants::parse(&text)?, 1)?))
}

/// One life in every lane. The `log` holds raw numbers by step, lane and sense.
pub fn live(bench: Bench, wants: &Path, log: &Path, lanes: usize) -> Fallible<f64> {
    let mut drive = Drive::new(Wants::parse(&fs::read_to_string(wants)?)?, lanes)?;
    let bytes = fs::read(log)?;
    let log: Vec<f64> = (bytes.as_chunks().0.iter())
        .map(|&number| f64::from_ne_bytes(number))
        .collect();
    let senses = drive.senses().len();
    let (first, rest) = log.split_at(lanes * senses);
    let (middle, last) = rest.split_at(rest.len() - first.len());
    let (going, ended) = (vec![None; lanes], vec![Some(Ending::TimeOut); lanes]);
    let mut pay = vec![0.0; lanes];
    let seconds = bench.time(|| {
        for (lane, readings) in first.chunks(senses).enumerate() {
            drive.begin(lane, Some(readings))?;
        }
        for readings in middle.chunks(first.len()) {
            drive.step_all(readings, &going, black_box(&mut pay))?;
        }
        Ok(drive.step_all(last, &ended, &mut pay)?)
    });
    assert!(drive.audit().ok());
    seconds
}

pub fn loops(bench: Bench, world: &str, steps: u64) -> Fallible<f64> {
    let search = Search {
        steps,
        seed: bench.seed,
    };
    bench.time(|| Ok(find_loops(make(world, &Options::default())?, None, search)?))
}
