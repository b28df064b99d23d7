//! Heads fitted on one seeded walk and audited on another: an arm of its own, or a trained arm's instruments.

use std::sync::Arc;

use iga_drive::{Wants, quote_sense};
use iga_senses::{Audit, Figures, Gate, Heads, Method, RandomWalk};
use iga_worlds::{Action, Observation, Spec, Step, World, WorldError, derive_seed};
use serde::Deserialize;

use super::{COMMON_KEYS, Evidence, Kind, Place, Setting, Shared, Task};
use crate::{Error, Measures, WorldSource};

/// Far from the streams that training and evaluation draw on.
const STREAM: u64 = u64::MAX - 1;
const SMOKE_FRAMES: usize = 200;
const STEPS_UNWATCHED: usize = 128;
const MAX_FRAMES: usize = 10_000_000;

type Figure = fn(Figures) -> Option<f64>;

/// A reading that never varied has no correlation, which must not let it off.
const FIGURES: [(&str, Figure); 2] = [
    ("correlation", |figures| {
        Some(figures.correlation.unwrap_or(0.0))
    }),
    ("exact", |figures| figures.exact),
];

/// How to get heads.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Calibration {
    world: Option<String>,
    #[serde(default)]
    options: toml::Table,
    senses: Vec<String>,
    method: Method,
    frames: usize,
    held_out: usize,
}

impl Calibration {
    /// The walk has options of its own, since it must show what play seldom does.
    fn setting(&self, arm: &Setting) -> Setting {
        let world = self.world.clone().unwrap_or_else(|| arm.world.clone());
        Setting {
            world,
            options: self.options.clone(),
            is_shared: false,
        }
    }

    /// A world to walk in, and the full names of the senses to read there.
    fn world(
        &self,
        setting: &Setting,
        source: &dyn WorldSource,
        place: &Place<'_>,
    ) -> Result<(Box<dyn World>, Vec<String>), Error> {
        // Stated as wants, so that `*` and short names work here as they do there.
        let lines: Vec<_> = self
            .senses
            .iter()
            .map(|sense| format!("grow {}", quote_sense(sense)))
            .collect();
        let at_senses = |cause: iga_drive::WantsError| {
            let cause = cause.to_string();
            let (problem, help) = (cause.lines().next(), cause.lines().last());
            let problem = problem
                .unwrap_or_default()
                .trim_start_matches(|c| c != ':')
                .trim_start_matches(": ");
            place.at("senses").error(format!(
                "{problem};{}",
                help.unwrap_or_default().trim_start_matches("  help:")
            ))
        };
        let wants = Wants::parse(&lines.join("\n")).map_err(at_senses)?;
        let world = setting.make(source, Some(&wants), place)?;
        let wants = wants.resolve(&world.spec().senses).map_err(at_senses)?;
        Ok((
            world,
            wants.senses().into_iter().map(String::from).collect(),
        ))
    }

    /// Refuses a walk that cannot be made, and names the senses that it will read.
    pub fn check(
        &self,
        arm: &Setting,
        source: &dyn WorldSource,
        place: &Place<'_>,
    ) -> Result<Vec<String>, Error> {
        self.check_in(&self.setting(arm), source, place)
    }

    fn check_in(
        &self,
        setting: &Setting,
        source: &dyn WorldSource,
        place: &Place<'_>,
    ) -> Result<Vec<String>, Error> {
        for (key, frames) in [("frames", self.frames), ("held_out", self.held_out)] {
            if !(1..=MAX_FRAMES).contains(&frames) {
                return Err(place
                    .at(key)
                    .error(format!("a walk has from 1 to {MAX_FRAMES} frames")));
            }
        }
        if self.senses.is_empty() {
            return Err(place.at("senses").error("name at least one sense to read"));
        }
        Ok(self.world(setting, source, place)?.1)
    }

    /// The audit of this seed's heads.
    pub fn audit(&self, arm: &Setting, task: &Task<'_>, place: &Place<'_>) -> Result<Audit, Error> {
        self.audit_in(&self.setting(arm), task, place)
    }

    fn audit_in(
        &self,
        setting: &Setting,
        task: &Task<'_>,
        place: &Place<'_>,
    ) -> Result<Audit, Error> {
        let (world, senses) = self.world(setting, task.source, place)?;
        let mut world = Stoppable {
            world,
            task,
            steps: 0,
        };
        let mut walk = |frames, stream| {
            let seed = derive_seed(derive_seed(task.job.seed, STREAM), stream);
            RandomWalk::new(frames, seed).record(&mut world)
        };
        let heads = Heads::fit(&walk(self.frames, 0)?.select(&senses)?, self.method);
        Ok(heads.audit(&walk(self.held_out, 1)?, Gate::default())?)
    }
}

/// A world that fails once its task is told to stop, which ends a long walk.
struct Stoppable<'a> {
    world: Box<dyn World>,
    task: &'a Task<'a>,
    steps: usize,
}

impl World for Stoppable<'_> {
    fn spec(&self) -> &Spec {
        self.world.spec()
    }

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        self.world.reset(seed)
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        self.steps += 1;
        if self.steps.is_multiple_of(STEPS_UNWATCHED) && (self.task.watch)(0.0).is_break() {
            return Err("the walk was stopped".into());
        }
        self.world.step(action)
    }

    fn observe(&self, observation: Observation<'_>) {
        self.world.observe(observation);
    }

    fn sense(&self, readings: &mut [f64]) -> bool {
        self.world.sense(readings)
    }
}

/// Each figure of each head, as `correlation.SENSE`, and of the worst, as `correlation`.
pub(super) fn measures(audit: &Audit) -> Measures {
    let mut measures = Measures::new();
    for (name, figure) in FIGURES {
        let values = audit
            .findings()
            .iter()
            .map(|it| (it.name(), figure(it.figures())));
        measures.extend(
            values
                .clone()
                .filter_map(|(sense, it)| Some((format!("{name}.{sense}"), it?))),
        );
        let worst = values.filter_map(|(_, value)| value).reduce(f64::min);
        measures.extend(worst.map(|worst| (name.into(), worst)));
    }
    measures.insert("heads".into(), audit.findings().len() as f64);
    measures.insert("heads_passed".into(), audit.passed().len() as f64);
    measures
}

pub(super) fn measure_names(senses: &[String]) -> Vec<String> {
    let figures = FIGURES.iter().map(|&(name, _)| name);
    let each = figures
        .clone()
        .flat_map(|name| senses.iter().map(move |it| format!("{name}.{it}")));
    figures
        .chain(["heads", "heads_passed"])
        .map(String::from)
        .chain(each)
        .collect()
}

#[derive(Debug)]
struct Senses {
    setting: Setting,
    calibration: Calibration,
}

pub(super) fn read(place: &Place<'_>, shared: &Shared) -> Result<Arc<dyn Kind>, Error> {
    let calibration: Calibration = place.read(COMMON_KEYS)?;
    let setting = Setting::new(
        calibration.world.clone(),
        calibration.options.clone(),
        shared,
    );
    Ok(Arc::new(Senses {
        setting,
        calibration,
    }))
}

impl Kind for Senses {
    fn world(&self) -> &str {
        &self.setting.world
    }

    fn check(&self, source: &dyn WorldSource, place: &Place<'_>) -> Result<Vec<String>, Error> {
        Ok(measure_names(&self.calibration.check_in(
            &self.setting,
            source,
            place,
        )?))
    }

    fn run(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error> {
        let mut calibration = self.calibration.clone();
        if task.is_smoke() {
            (calibration.frames, calibration.held_out) = (SMOKE_FRAMES, SMOKE_FRAMES);
        }
        let audit = calibration.audit_in(&self.setting, task, &task.place)?;
        Ok(Some(Evidence {
            measures: measures(&audit),
            ..Evidence::default()
        }))
    }
}
