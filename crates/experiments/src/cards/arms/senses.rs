//! Heads fitted on one seeded walk and audited on another: an arm of its own, or a trained arm's instruments.

use std::sync::Arc;

use iga_drive::{Wants, quote_sense};
use iga_senses::{Audit, Finding, Gate, Heads, Method, RandomWalk, Walk};
use iga_worlds::{Action, Spec, Step, World, WorldError, derive_seed};
use serde::Deserialize;

use super::{COMMON_KEYS, Evidence, Kind, Place, Setting, Shared, Task, controls};
use crate::{Error, Measures, WorldSource};

/// Far from the streams that training and evaluation draw on.
const STREAM: u64 = u64::MAX - 1;
const SMOKE_FRAMES: usize = 100;
const STEPS_UNWATCHED: usize = 128;
const MAX_FRAMES: usize = 10_000_000;

const AUDITED: [&str; 3] = ["correlation", "exact", "timescale"];
const CONTROLS: [&str; 2] = ["partial", "over_pca"];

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
    /// Only the two walks, for an arm that fits something other than heads.
    pub fn of(senses: Vec<String>, frames: usize, held_out: usize) -> Self {
        Self {
            world: None,
            options: toml::Table::new(),
            senses,
            method: Method::Slow,
            frames,
            held_out,
        }
    }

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

    pub fn check_in(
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
        let [fitting, held_out] = self.walks(&self.setting(arm), task, place, 0.0)?;
        Ok(Heads::fit(&fitting, self.method).audit(&held_out, Gate::default())?)
    }

    /// This seed's walks, to fit on and to audit on. They count as `share` of the task.
    pub fn walks(
        &self,
        setting: &Setting,
        task: &Task<'_>,
        place: &Place<'_>,
        share: f64,
    ) -> Result<[Walk<'static>; 2], Error> {
        let (world, senses) = self.world(setting, task.source, place)?;
        let offered = &world.spec().senses;
        let places = senses
            .iter()
            .filter_map(|sense| offered.iter().position(|it| it == sense));
        let mut world = Walked {
            places: places.collect(),
            spec: Spec {
                senses,
                ..world.spec().clone()
            },
            world,
            task,
            steps: 0,
            share_of_step: share / (self.frames + self.held_out) as f64,
        };
        let mut walk = |frames, stream| {
            let seed = derive_seed(derive_seed(task.job.seed, STREAM), stream);
            RandomWalk::new(frames, seed).record(&mut world)
        };
        Ok([walk(self.frames, 0)?, walk(self.held_out, 1)?])
    }
}

/// A world with only the chosen senses. It fails once its task is told to stop, which ends a long walk.
struct Walked<'a> {
    world: Box<dyn World>,
    spec: Spec,
    /// Where each chosen sense is among the world's.
    places: Vec<usize>,
    task: &'a Task<'a>,
    steps: usize,
    share_of_step: f64,
}

impl World for Walked<'_> {
    iga_worlds::forward!(world: reset, observe);

    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        self.steps += 1;
        let share = self.steps as f64 * self.share_of_step;
        if self.steps.is_multiple_of(STEPS_UNWATCHED) && (self.task.watch)(share).is_break() {
            return Err("the walk was stopped".into());
        }
        self.world.step(action)
    }

    fn sense(&self, readings: &mut [f64]) -> bool {
        let mut all = vec![0.0; self.world.spec().senses.len()];
        let has_readings = self.world.sense(&mut all);
        for (reading, &place) in readings.iter_mut().zip(&self.places) {
            *reading = all[place];
        }
        has_readings
    }
}

/// Adds a figure of each head, as `FIGURE.SENSE`, and the least of them, as `FIGURE`.
fn add(
    measures: &mut Measures,
    figure: &str,
    audit: &Audit,
    values: impl IntoIterator<Item = Option<f64>>,
) {
    for (finding, value) in audit.findings().iter().zip(values) {
        if let Some(value) = value {
            measures.insert(format!("{figure}.{}", finding.name()), value);
            let worst = measures.entry(figure.into()).or_insert(value);
            *worst = worst.min(value);
        }
    }
}

/// A reading that never varied has no correlation, which must not let it off.
fn correlations(audit: &Audit) -> impl Iterator<Item = f64> {
    audit
        .findings()
        .iter()
        .map(|it| it.figures().correlation.unwrap_or(0.0))
}

pub(super) fn measures(audit: &Audit) -> Measures {
    let mut measures = Measures::from([("heads_passed".into(), audit.passed().len() as f64)]);
    let [correlation, exact, timescale] = AUDITED;
    add(
        &mut measures,
        timescale,
        audit,
        audit.findings().iter().map(Finding::timescale),
    );
    add(
        &mut measures,
        correlation,
        audit,
        correlations(audit).map(Some),
    );
    add(
        &mut measures,
        exact,
        audit,
        audit.findings().iter().map(|it| it.figures().exact),
    );
    measures
}

pub(super) fn measure_names(senses: &[String]) -> Vec<String> {
    names(AUDITED, senses)
        .chain(["heads_passed".into()])
        .collect()
}

fn names<const N: usize>(
    figures: [&'static str; N],
    senses: &[String],
) -> impl Iterator<Item = String> {
    let each = move |figure| senses.iter().map(move |sense| format!("{figure}.{sense}"));
    figures
        .map(String::from)
        .into_iter()
        .chain(figures.into_iter().flat_map(each))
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
        let senses = self.calibration.check_in(&self.setting, source, place)?;
        Ok(names(CONTROLS, &senses)
            .chain(measure_names(&senses))
            .collect())
    }

    fn run(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error> {
        let mut calibration = self.calibration.clone();
        if task.is_smoke() {
            (calibration.frames, calibration.held_out) = (SMOKE_FRAMES, SMOKE_FRAMES);
        }
        let [fitting, held_out] = calibration.walks(&self.setting, task, &task.place, 1.0)?;
        let heads = Heads::fit(&fitting, calibration.method);
        let audit = heads.audit(&held_out, Gate::default())?;
        let (mut measures, [partial, over_pca]) = (measures(&audit), CONTROLS);
        let partials = controls::partial_correlations(&heads, &held_out)?;
        add(
            &mut measures,
            partial,
            &audit,
            partials.into_iter().map(Some),
        );
        let components = controls::principal_components(&fitting, &held_out)?;
        let leads = correlations(&audit)
            .zip(components)
            .map(|(head, best)| Some(head - best));
        add(&mut measures, over_pca, &audit, leads);
        Ok(Some(Evidence {
            measures,
            ..Evidence::default()
        }))
    }
}
