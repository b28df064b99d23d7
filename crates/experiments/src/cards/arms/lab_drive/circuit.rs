//! An arm that searches every life of L0 for a loop that pays.

use std::sync::Arc;

use iga_drive::Wants;
use iga_drive::loops::MOST_STEPS;
use iga_worlds::World;
use serde::Deserialize;

use super::super::loops::{MEASURES, SMOKE_STEPS, evidence};
use super::super::{COMMON_KEYS, Evidence, Kind, Place, Shared, Task, read_wants};
use super::within;
use crate::lab::{Circuit, Naive};
use crate::{Error, WorldSource};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    wants: Option<String>,
    wants_file: Option<String>,
    naive: Option<Naive>,
    steps: Option<u64>,
}

#[derive(Debug)]
struct Searched {
    wants: Option<Wants>,
    naive: Option<Naive>,
    steps: u64,
}

pub(in super::super) fn read(place: &Place<'_>, _: &Shared) -> Result<Arc<dyn Kind>, Error> {
    let arm: Written = place.read(COMMON_KEYS)?;
    let wants = read_wants(arm.wants, arm.wants_file, place)?.map(|(_, wants)| wants);
    if wants.is_some() == arm.naive.is_some() {
        return Err(place.error("give either wants or a `naive` reward to search"));
    }
    let steps = arm.steps.unwrap_or(Circuit::STEPS);
    Ok(Arc::new(Searched {
        steps: within(steps, SMOKE_STEPS, MOST_STEPS, place, "steps")?,
        naive: arm.naive,
        wants,
    }))
}

impl Kind for Searched {
    fn world(&self) -> &str {
        "lab-l0"
    }

    fn check(&self, _: &dyn WorldSource, _: &Place<'_>) -> Result<Vec<String>, Error> {
        if let Some(wants) = &self.wants {
            wants.resolve(&Circuit::new(0, None)?.spec().senses)?;
        }
        Ok(MEASURES.map(String::from).into())
    }

    fn run(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error> {
        let steps = match task.is_smoke() {
            true => SMOKE_STEPS,
            false => self.steps,
        };
        let circuit = Circuit::new(task.job.seed, self.naive)?;
        Ok(Some(evidence(circuit.search(self.wants.as_ref(), steps)?)))
    }
}
