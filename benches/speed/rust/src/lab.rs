//! Lives in the Lab: under the probes, and as the scientist.

use iga::experiments::lab::LabScientist;
use iga::probes::{Battery, Driver, Guesser, Study};
use iga::worlds::lab::{Life, Settings};

use crate::timing::{Bench, Fallible};

fn life(bench: Bench, level: &str) -> Fallible<Life> {
    Ok(Life::new(&Settings::new(level.parse()?), bench.seed)?)
}

pub fn probes(bench: Bench, level: &str, steps: u64) -> Fallible<f64> {
    bench.time(|| {
        let (life, mut agent) = (life(bench, level)?, Guesser::new(bench.seed));
        let battery = Battery::new(&life)?;
        Ok(Study::new(life).follow(&mut agent, &mut Driver::Agent, steps, &battery)?)
    })
}

pub fn scientist(bench: Bench, level: &str, steps: u64) -> Fallible<f64> {
    bench.time(|| {
        let mut agent = LabScientist::new(Default::default(), bench.seed);
        Ok(Study::new(life(bench, level)?).live(&mut agent, &mut Driver::Agent, steps)?)
    })
}
