//! Stores a run so that it can go on exactly.
//!
//! Worlds are not stored. Each open life's seed and choices are, and resuming replays them.

use serde::{Deserialize, Serialize};

use super::learner::Learner;
use super::seat::Seat;
use crate::moments::Moments;
use crate::storage::{self, Stored, Tensor};
use crate::{Error, Policy, Settings, policy};

const KIND: &str = "checkpoint";

#[derive(Serialize, Deserialize)]
struct Header {
    settings: Settings,
    seed: u64,
    steps: u64,
    descents: u64,
    returns: Moments,
    seats: Vec<Seat>,
    policy: policy::Header,
}

/// The seed, and each setting that affects results, by name.
fn identity(settings: &Settings, seed: u64) -> serde_json::Map<String, serde_json::Value> {
    let Ok(serde_json::Value::Object(mut fields)) = serde_json::to_value(settings) else {
        unreachable!("settings are a struct of plain data");
    };
    fields.remove("serial_worlds");
    fields.insert("seed".into(), seed.into());
    fields
}

impl Learner {
    pub fn checkpoint(&self) -> Vec<u8> {
        let header = Header {
            settings: self.settings.clone(),
            seed: self.seed,
            steps: self.steps,
            descents: self.descent.steps,
            returns: self.returns,
            seats: self.seats.clone(),
            policy: self.policy.header(),
        };
        let mut tensors = self.policy.network.tensors();
        tensors.extend(self.descent.tensors());
        for (world, seat) in self.seats.iter().enumerate() {
            tensors.push(Tensor {
                name: format!("choices.{world}"),
                shape: vec![seat.steps as usize, self.policy.sizes.choice],
                values: &seat.choices,
            });
        }
        storage::write(KIND, header, tensors)
    }

    pub fn restore(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let (stored, mut header) = Stored::open::<Header>(KIND, bytes)?;
        let then = identity(&header.settings, header.seed);
        for (name, now) in identity(&self.settings, self.seed) {
            if then[&name] != now {
                return Err(Error::Mismatch(format!(
                    "this run began with `{name}` at {}, not {now}; resume it as it began, or start a new run",
                    then[&name]
                )));
            }
        }
        if header.seats.len() != self.seats.len() || !header.returns.is_sound() {
            return Err(stored.refuse("its header contradicts itself"));
        }
        self.adopt(Policy::load(header.policy, &stored)?)?;
        self.descent.load(&stored)?;
        for (world, seat) in header.seats.iter_mut().enumerate() {
            let shape = [seat.steps as usize, self.policy.sizes.choice];
            seat.choices = stored.tensor(&format!("choices.{world}"), &shape)?;
        }
        self.descent.steps = header.descents;
        self.steps = header.steps;
        self.returns = header.returns;
        self.seats = header.seats;
        Ok(())
    }
}
