//! An arm that learns a banded latent and takes it through its gates: routing, geometry, behaviour.

use std::ops::Range;
use std::sync::Arc;

use iga_imagination::{Agent, Preset};
use iga_senses::Walk;
use iga_senses::bands::{Audit, Bands, Gate, Plan};
use iga_worlds::toys::{Point, STRIDE, Slow, State, Toy, ToyWorld};
use iga_worlds::{Observations, World, derive_seed};
use serde::Deserialize;

use super::senses::Calibration;
use super::{COMMON_KEYS, Evidence, Kind, Place, Setting, Shared, Task, controls};
use crate::{Error, Measures, WorldSource};

/// The original's control cut eight principal components into bands, and these were the slow ones.
const SLOW_COMPONENTS: Range<usize> = 5..8;
/// Far from the streams that training draws on.
const STREAM: u64 = u64::MAX - 2;
const MOST_STEPS: u64 = 1_000_000_000;
const MOST_LIVES: usize = 100_000;
const SMOKE_FRAMES: usize = 3_000;
const SMOKE_FIT: usize = 50;
const SMOKE_STEPS: u64 = 500;
/// A step's length is averaged over a lattice with this many gaps a side.
const LATTICE: u32 = 10;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    world: Option<String>,
    #[serde(default)]
    options: toml::Table,
    frames: usize,
    held_out: usize,
    routes: Vec<Vec<String>>,
    #[serde(default)]
    plan: Plan,
    #[serde(default)]
    gate: Gate,
    lead: Option<f64>,
    steps: Option<u64>,
    lives: Option<usize>,
}

#[derive(Debug)]
struct Banded {
    setting: Setting,
    walks: Calibration,
    written: Written,
    /// The rules, if the world is a toy.
    toy: Option<Toy>,
    /// The agent's budget; 0 if behaviour is not measured.
    steps: u64,
    lives: usize,
}

pub(super) fn read(place: &Place<'_>, shared: &Shared) -> Result<Arc<dyn Kind>, Error> {
    let written: Written = place.read(COMMON_KEYS)?;
    let setting = Setting::new(written.world.clone(), written.options.clone(), shared);
    let toy = Toy::named(&setting.world);
    let steps = written.steps.or(shared.steps).unwrap_or(0);
    let lives = written.lives.or(shared.lives).unwrap_or(100);
    let refuse = |key, cause: String| Err(place.at(key).error(cause));
    (written.plan.check()).map_err(|cause| place.at("plan").error(cause))?;
    (written.gate.check()).map_err(|cause| place.at("gate").error(cause))?;
    let bands = written.plan.sizes.len();
    if written.routes.len() != bands || written.routes.concat().is_empty() {
        let cause =
            format!("give each of the {bands} bands a list of senses, with one at least in all");
        return refuse("routes", cause);
    }
    if steps > MOST_STEPS {
        return refuse(
            "steps",
            format!("an agent trains for at most {MOST_STEPS} steps"),
        );
    }
    if steps > 0 && toy.is_none() {
        let cause = format!(
            "behaviour needs a toy world, not `{}`; set `steps = 0`",
            setting.world
        );
        return refuse("steps", cause);
    }
    if !(1..=MOST_LIVES).contains(&lives) {
        return refuse(
            "lives",
            format!("an agent is judged on 1 to {MOST_LIVES} lives"),
        );
    }
    Ok(Arc::new(Banded {
        walks: Calibration::of(written.routes.concat(), written.frames, written.held_out),
        setting,
        written,
        toy,
        steps,
        lives,
    }))
}

impl Kind for Banded {
    fn world(&self) -> &str {
        &self.setting.world
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn check(&self, source: &dyn WorldSource, place: &Place<'_>) -> Result<Vec<String>, Error> {
        let senses = self.walks.check_in(&self.setting, source, place)?;
        let routes = self.written.routes.concat();
        if let Some(short) = routes.iter().find(|&sense| !senses.contains(sense)) {
            let cause = format!(
                "give `{short}` by its full name, among: {}",
                senses.join(", ")
            );
            return Err(place.at("routes").error(cause));
        }
        let mut names = Vec::from_iter(senses.iter().map(|sense| format!("routing.{sense}")));
        names.extend(["routing", "over_pca", "reach", "distortion", "passed"].map(String::from));
        if let Some(toy) = &self.toy {
            names.extend(pad(toy).map(|_| "steps_to_pad".into()));
            if self.steps > 0 {
                names.extend(ToyWorld::new(toy.clone()).spec().measures.clone());
                names.push("length".into());
            }
        }
        Ok(names)
    }

    fn run(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error> {
        let Written { routes, gate, .. } = &self.written;
        let (mut plan, mut walks) = (self.written.plan.clone(), self.walks.clone());
        let (mut steps, mut lives) = (self.steps, self.lives);
        plan.seed = derive_seed(task.job.seed, plan.seed);
        if task.is_smoke() {
            walks = Calibration::of(routes.concat(), SMOKE_FRAMES, SMOKE_FRAMES / 4);
            (plan.steps, steps, lives) = (plan.steps.min(SMOKE_FIT), steps.min(SMOKE_STEPS), 1);
        }
        let [fitting, held_out] = walks.walks(&self.setting, task, &task.place, 0.0)?;
        let audit = plan.fit(&fitting)?.audit(&held_out, routes, *gate)?;
        let mut evidence = Evidence {
            measures: figures(&audit),
            ..Evidence::default()
        };
        let over_pca = over_pca(&audit, &fitting, &held_out)?;
        drop((fitting, held_out));
        let leads = self.written.lead.is_none_or(|lead| over_pca >= lead);
        let bands = audit.freeze().ok().filter(|_| leads);
        let measures = &mut evidence.measures;
        measures.insert("over_pca".into(), over_pca);
        measures.insert("passed".into(), f64::from(bands.is_some()));
        let (Some(bands), Some(toy)) = (bands, &self.toy) else {
            return Ok(Some(evidence));
        };
        if let Some(pad) = pad(toy) {
            measures.insert("steps_to_pad".into(), steps_to(pad, toy, &bands)?);
        }
        if steps > 0 {
            let lived = behave(toy, bands, steps, lives, task, &mut evidence);
            if !lived.map_err(|cause| Error::Refused(cause.to_string()))? {
                return Ok(None);
            }
        }
        Ok(Some(evidence))
    }
}

/// Each sense's routing, the least of them, and any geometry that was reached.
fn figures(audit: &Audit) -> Measures {
    let findings = audit.findings();
    let routes = findings.iter().flat_map(|band| &band.routes);
    let each = routes.map(|it| (format!("routing.{}", it.sense), it.routing));
    let mut measures: Measures = each.collect();
    let distortions = findings
        .iter()
        .filter_map(|it| Some(it.geometry?.distortion));
    let worst = [
        ("routing", measures.values().copied().reduce(f64::min)),
        ("reach", findings[0].geometry.map(|it| it.reach)),
        ("distortion", distortions.reduce(f64::max)),
    ];
    measures.extend(
        worst
            .into_iter()
            .filter_map(|(name, it)| Some((name.into(), it?))),
    );
    measures
}

/// The least lead in routing of the slowest checked band over the original's control.
fn over_pca(audit: &Audit, fitting: &Walk<'_>, held_out: &Walk<'_>) -> Result<f64, Error> {
    let control = controls::components(fitting, held_out, SLOW_COMPONENTS)?;
    let slowest = audit.findings().iter().rfind(|it| !it.routes.is_empty());
    let routes = slowest.into_iter().flat_map(|band| &band.routes);
    let leads = routes.filter_map(|route| {
        let at = fitting.names().iter().position(|it| *it == route.sense)?;
        Some(route.routing - control[at])
    });
    Ok(leads.fold(1.0, f64::min))
}

fn pad(toy: &Toy) -> Option<Point> {
    match toy.slow {
        Some(Slow::Charge { pad, .. }) => Some(pad.at),
        _ => None,
    }
}

/// The fastest band's distance from the start to `place`, over that of a mean full step.
fn steps_to(place: Point, toy: &Toy, bands: &Bands) -> Result<f64, Error> {
    let (fast, mut seen) = (
        bands.slices().remove(0),
        Observations::new(&toy.layout(), 2),
    );
    let mut apart = |ends: [Point; 2], slow| -> Result<f64, Error> {
        for (row, at) in ends.into_iter().enumerate() {
            toy.show(State { at, slow }, seen.row(row));
        }
        let latents = bands.perceive(&seen)?;
        let (from, to) = latents.split_at(bands.width());
        Ok(iga_imagination::distance(
            &from[fast.clone()],
            &to[fast.clone()],
        ))
    };
    let marks = (0..LATTICE).map(|mark| f64::from(mark) / f64::from(LATTICE));
    let (mut trips, mut steps) = (Vec::new(), Vec::new());
    for slow in [0.0, 0.5, 1.0] {
        trips.push(apart([toy.start, place], slow)?);
        for (along, across) in marks
            .clone()
            .flat_map(|a| marks.clone().map(move |b| (a, b)))
        {
            let across = across + STRIDE / 2.0;
            steps.push(apart([[along, across], [along + STRIDE, across]], slow)?);
            steps.push(apart([[across, along], [across, along + STRIDE]], slow)?);
        }
    }
    Ok(crate::stats::mean(&trips) / crate::stats::mean(&steps))
}

/// Trains the imagining agent in `bands` and judges it on fresh lives. False if it was stopped.
fn behave(
    toy: &Toy,
    bands: Bands,
    steps: u64,
    lives: usize,
    task: &Task<'_>,
    evidence: &mut Evidence,
) -> Result<bool, iga_imagination::Error> {
    let (preset, seed) = (Preset::in_bands(toy.clone(), bands)?, task.job.seed);
    let worlds = preset.worlds(preset.settings.learner.worlds);
    let mut agent = Agent::new(
        worlds,
        preset.frozen.clone(),
        preset.settings.clone(),
        seed,
        steps,
    )?;
    while !agent.is_done() {
        agent.iterate()?;
        if (task.watch)((agent.steps() as f64 / steps as f64).min(1.0)).is_break() {
            return Ok(false);
        }
    }
    let (trained, mut sums) = (agent.trained(), Measures::new());
    for life in 0..lives as u64 {
        let episode = trained.play(preset.world(), derive_seed(derive_seed(seed, STREAM), life))?;
        let mut measures = Measures::from_iter(episode.measures);
        measures.insert("length".into(), (episode.path.len() - 1) as f64);
        for (name, value) in &measures {
            *sums.entry(name.clone()).or_default() += value;
        }
        evidence.lives.push(measures);
    }
    let means = sums
        .into_iter()
        .map(|(name, sum)| (name, sum / lives as f64));
    evidence.measures.extend(means);
    evidence.steps = agent.steps();
    Ok(true)
}
