//! An arm that searches a world for a loop that pays.

use std::sync::Arc;

use iga_drive::Wants;
use iga_drive::loops::{MOST_STEPS, Report, Search, Verdict};
use serde::Deserialize;

use super::{COMMON_KEYS, Evidence, Kind, Place, Setting, Shared, Task, read_wants};
use crate::{Error, WorldSource, find_loops};

pub(super) const SMOKE_STEPS: u64 = 1_000;
pub(super) const MEASURES: [&str; 4] = ["farmable", "proved", "profit_per_step", "states"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    world: Option<String>,
    #[serde(default)]
    options: toml::Table,
    wants: Option<String>,
    wants_file: Option<String>,
    steps: Option<u64>,
}

#[derive(Debug)]
struct Loops {
    setting: Setting,
    /// Without them, the world's own reward is searched.
    wants: Option<Wants>,
    steps: u64,
}

pub(super) fn read(place: &Place<'_>, shared: &Shared) -> Result<Arc<dyn Kind>, Error> {
    let arm: Written = place.read(COMMON_KEYS)?;
    let steps = arm.steps.unwrap_or(Search::default().steps);
    if !(SMOKE_STEPS..=MOST_STEPS).contains(&steps) {
        return Err(place.at("steps").error(format!(
            "a search takes from {SMOKE_STEPS} to {MOST_STEPS} steps"
        )));
    }
    Ok(Arc::new(Loops {
        setting: Setting::new(arm.world, arm.options, shared),
        wants: read_wants(arm.wants, arm.wants_file, place)?.map(|(_, wants)| wants),
        steps,
    }))
}

impl Kind for Loops {
    fn world(&self) -> &str {
        &self.setting.world
    }

    fn check(&self, source: &dyn WorldSource, place: &Place<'_>) -> Result<Vec<String>, Error> {
        let world = self.setting.make(source, self.wants.as_ref(), place)?;
        if let Some(wants) = &self.wants {
            wants.resolve(&iga_discovery::with_counters(world, wants)?.spec().senses)?;
        }
        Ok(MEASURES.map(String::from).into())
    }

    fn run(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error> {
        let wants = self.wants.as_ref();
        let search = Search {
            steps: if task.is_smoke() {
                SMOKE_STEPS
            } else {
                self.steps
            },
            seed: task.job.seed,
        };
        let report = find_loops(
            self.setting.make(task.source, wants, &task.place)?,
            wants,
            search,
        )?;
        Ok(Some(evidence(report)))
    }
}

pub(super) fn evidence(report: Report) -> Evidence {
    let values = [
        (report.verdict == Verdict::Farmable).into(),
        (report.verdict == Verdict::Proved).into(),
        report.best.map_or(0.0, |best| best.profit_per_step),
        report.explored.states as f64,
    ];
    Evidence {
        measures: MEASURES.map(String::from).into_iter().zip(values).collect(),
        ..Evidence::default()
    }
}
