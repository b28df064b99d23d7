//! An arm in which the scientist lives one life, and its frozen schemas become senses or a flinch.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::sync::Arc;

use iga_probes::{Driver, Study};
use iga_scientist::Schemas;
use iga_worlds::lab::{Barrier, Demonstrator, Level, Life, Traits};
use iga_worlds::{Action, World};
use serde::Deserialize;

use super::super::{COMMON_KEYS, Evidence, Kind, Place, Setting, Shared, Task, read_wants};
use super::{level, refused, vetoes, within};
use crate::lab::{Instrumented, Kit, LabScientist, SchemaSenses, named_symbol};
use crate::{Error, Recipe, Run, WorldSource};

const USUAL_STUDY: u64 = 2048;
const LONGEST_STUDY: u64 = 1_000_000;
const USUAL_LIVES: usize = 100;
const MOST_LIVES: u64 = 100_000;
const MOST_STEPS: u64 = 1_000_000_000_000;
const SMOKE_STUDY: u64 = 256;
/// Steps of a demonstrator over which the senses are set against the truth.
const CHECKED_STEPS: u32 = 8192;
const MEASURES: [&str; 4] = ["senses", "senses_refused", "read_true", "dips"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    world: Option<String>,
    #[serde(default)]
    options: toml::Table,
    study: Option<u64>,
    #[serde(default)]
    flinch: bool,
    wants: Option<String>,
    wants_file: Option<String>,
    #[serde(default)]
    learner: toml::Table,
    steps: Option<u64>,
    lives: Option<usize>,
}

#[derive(Debug)]
struct Frozen {
    setting: Setting,
    level: Level,
    study: u64,
    flinch: bool,
    wants: Option<String>,
    learner: toml::Table,
    steps: u64,
    lives: u64,
}

pub(in super::super) fn read(place: &Place<'_>, shared: &Shared) -> Result<Arc<dyn Kind>, Error> {
    let arm: Written = place.read(COMMON_KEYS)?;
    let setting = Setting::new(arm.world, arm.options, shared);
    let wants = read_wants(arm.wants, arm.wants_file, place)?.map(|(text, _)| text);
    let steps = match wants {
        None => within(arm.steps.unwrap_or(0), 0, 0, place, "steps")?,
        Some(_) => within(
            arm.steps.or(shared.steps).unwrap_or(0),
            1,
            MOST_STEPS,
            place,
            "steps",
        )?,
    };
    let lives = arm.lives.or(shared.lives).unwrap_or(USUAL_LIVES) as u64;
    let study = arm.study.unwrap_or(USUAL_STUDY);
    let inherited = (shared.learner.clone().into_iter()).filter(|_| setting.is_shared);
    Ok(Arc::new(Frozen {
        learner: inherited.chain(arm.learner).collect(),
        level: level(&setting, place)?,
        study: within(study, 1, LONGEST_STUDY, place, "study")?,
        lives: within(lives, 1, MOST_LIVES, place, "lives")?,
        flinch: arm.flinch,
        setting,
        wants,
        steps,
    }))
}

impl Frozen {
    /// Its options, holding the deal of `seed`.
    fn options(&self, seed: u64) -> toml::Table {
        let mut options = self.setting.options.clone();
        options.insert("life".into(), (seed as i64).into());
        options
    }

    /// The recipe that `iga train` has for this level, on the wants alone.
    fn recipe(&self, source: &dyn WorldSource, seed: u64) -> Result<Recipe, Error> {
        let mut recipe = Recipe {
            steps: self.steps,
            lives: self.lives as usize,
            wants: self.wants.clone(),
            task_reward: 0.0,
            seed,
            ..source.recipe(&self.setting.world)
        };
        recipe.options.extend(self.options(seed));
        recipe.change_learner(self.learner.clone())?;
        Ok(recipe)
    }

    fn train(&self, task: &Task<'_>, schemas: String) -> Result<Option<Evidence>, Error> {
        let (folder, steps) = (task.folder(task.arm), self.steps);
        let mut recipe = self.recipe(task.source, task.job.seed)?;
        recipe.options.insert("schemas".into(), schemas.into());
        if task.is_smoke() {
            (recipe.steps, recipe.lives) = (1, 1);
        }
        let run = match Run::exists(&folder) {
            true => Run::open(&folder)?,
            false => Run::create(&folder, recipe, task.source)?,
        };
        let watch = |it: crate::Progress<'_>| (task.watch)(it.steps as f64 / steps as f64);
        let Some(summary) = run.train(task.source, watch)? else {
            return Ok(None);
        };
        if !summary.ledger.ok() {
            let problem = format!("its pay did not pass the audit: {}", summary.ledger);
            return Err(refused(problem));
        }
        Ok(Some(Evidence {
            measures: summary.after,
            before: summary.before,
            curve: run.curve()?,
            steps,
            ..Evidence::default()
        }))
    }
}

impl Kind for Frozen {
    fn world(&self) -> &str {
        &self.setting.world
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn check(&self, source: &dyn WorldSource, place: &Place<'_>) -> Result<Vec<String>, Error> {
        let at = |key: &'static str| move |cause| place.at(key).error(cause);
        let lab = Kit::make(self.level, &self.options(0)).map_err(at("options"))?;
        let mut names: Vec<_> = MEASURES.map(String::from).into();
        if self.flinch {
            names.extend(vetoes::names());
        }
        if let Some(text) = &self.wants {
            let recipe = self.recipe(source, 0).map_err(at("learner"))?;
            (recipe.learner.check()).map_err(|cause| place.at("learner").error(cause))?;
            let possible = SchemaSenses::possible().map(|(name, ..)| name.to_owned());
            let possible: Vec<_> = possible.collect();
            iga_drive::Wants::parse(text)?
                .resolve(&[&lab.spec().senses[..], &possible].concat())?;
            names.extend(possible.into_iter().chain(lab.spec().measures.clone()));
            names.extend(["length", "drive_reward"].map(String::from));
        }
        Ok(names)
    }

    fn run(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error> {
        let lab = Kit::make(self.level, &self.options(task.job.seed))?;
        let life = lab.lab().life().clone();
        let (study, lives) = match (task.is_smoke(), &self.wants) {
            (true, None) => (self.study.min(SMOKE_STUDY), 1),
            // The wants need the senses, and so the whole study.
            _ => (self.study, self.lives),
        };
        let mut scientist = LabScientist::new(Default::default(), life.seed());
        let lived = Study::new(life.clone()).live(&mut scientist, &mut Driver::Agent, study);
        lived.map_err(refused)?;
        let text = scientist.report();
        let schemas = Schemas::parse(&text, &named_symbol).map_err(refused)?;
        let trained = match self.wants {
            Some(_) => self.train(task, text)?,
            None => Some(Evidence::default()),
        };
        let Some(mut evidence) = trained else {
            return Ok(None);
        };
        let found = check_senses(Instrumented::new(lab.lab().clone()), &schemas, &life)?;
        (evidence.measures).extend(MEASURES.map(String::from).into_iter().zip(found));
        if self.flinch {
            (evidence.measures).extend(vetoes::measure(&schemas, &life, lives)?);
        }
        Ok(Some(evidence))
    }
}

/// The [`MEASURES`], from ordinary episodes with every object and figure, which no audit played.
fn check_senses(lab: Instrumented, schemas: &Schemas, life: &Life) -> Result<[f64; 4], Error> {
    let senses = SchemaSenses::audited(schemas, life);
    let (proposed, passed) = (senses.audits().len(), senses.names().count());
    let mut world = lab.sensing(senses).lasting(NonZeroU32::MAX);
    world.reset(u64::MAX / 2)?;
    let names = world.spec().senses.clone();
    let place = |name| names.iter().position(|it| it == name);
    let checked = SchemaSenses::possible().filter_map(|it| Some((place(it.0)?, it.1, it.2)));
    let checked: Vec<_> = checked.collect();

    let mut walker = Demonstrator::new(1.0, life.seed()).map_err(refused)?;
    let (mut readings, mut opened) = (vec![0.0; names.len()], BTreeSet::new());
    let (mut right, mut dips) = (0, 0);
    for _ in 0..CHECKED_STEPS {
        let (before, earlier) = (world.lab().life().clone(), readings.clone());
        let (action, mut after) = (walker.act(&before), before.clone());
        after.step(action);
        world.step(Action::Discrete(action))?;
        world.sense(&mut readings);
        for it in before.episode().scene().fixtures() {
            if after.episode().is_open(it.cell) && !before.episode().is_open(it.cell) {
                opened.insert((it.barrier as usize, before.episode_number(), it.cell));
            }
        }
        let scene = world.lab().life().episode().scene();
        let held = (scene.held).map(|it| life.deal().traits[scene.objects[it].marker.index()]);
        let is_true = |&(at, barrier, is_total): &(usize, Barrier, bool)| {
            let truth = match is_total {
                true => opened.iter().filter(|it| it.0 == barrier as usize).count(),
                false => held.unwrap_or(Traits::NONE).has(barrier.effect()).into(),
            };
            readings[at] == truth as f64
        };
        right += u32::from(checked.iter().all(is_true));
        dips += (checked
            .iter()
            .filter(|it| it.2 && readings[it.0] < earlier[it.0]))
        .count();
    }
    let share = f64::from(right) / f64::from(CHECKED_STEPS);
    Ok([
        passed as f64,
        (proposed - passed) as f64,
        share,
        dips as f64,
    ])
}
