//! The probes' promises.

mod controls;
mod metrics;
mod protocols;
mod twins;

use iga_probes::{Agent, Driver, Exact, Study};
use iga_worlds::lab::{Demonstrator, Level, Life, Settings};

fn life(level: Level, seed: u64) -> Life {
    Life::new(&Settings::new(level), seed).unwrap()
}

fn scrambled(level: Level, seed: u64) -> Life {
    let settings = Settings {
        scramble: true,
        shuffle_actions: true,
        ..Settings::new(level)
    };
    Life::new(&settings, seed).unwrap()
}

fn demonstrator(life: &Life) -> Driver {
    Driver::Demonstrator(Demonstrator::new(1.0, life.seed()).unwrap())
}

fn watch(agent: &mut dyn Agent, life: &Life, steps: u64) {
    let mut study = Study::new(life.clone());
    study.live(agent, &mut demonstrator(life), steps).unwrap();
}

fn taught(life: &Life) -> Exact {
    let mut exact = Exact::new(life).unwrap();
    watch(&mut exact, life, 2048);
    exact
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f64>() / values.len() as f64
}
