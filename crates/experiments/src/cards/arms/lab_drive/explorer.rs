//! An arm that trains a policy over many deals, then has the scientist watch it in fresh lives.

use std::num::NonZeroU32;
use std::sync::Arc;

use iga_drive::{Drive, Wants};
use iga_learn::{Actor, Policy, Settings, Trainer};
use iga_probes::{Battery, Driver, Family, Study};
use iga_worlds::lab::{Act, Level};
use iga_worlds::{Action, Observations, World, derive_seed};
use serde::Deserialize;

use super::super::{COMMON_KEYS, Evidence, Kind, Place, Setting, Shared, Task, read_wants};
use super::novelty::Bonus;
use super::{level, refused, within};
use crate::lab::{Instrumented, Kit, LabScientist};
use crate::{Driven, Error, Measures, WorldSource};

const USUAL_LOG: u64 = 2048;
const LONGEST_LOG: u64 = 1_000_000;
const USUAL_LIVES: usize = 10;
const MOST_LIVES: u64 = 100_000;
const MOST_STEPS: u64 = 1_000_000_000_000;
const SMOKE_LOG: u64 = 64;
/// Training numbers its worlds' streams up from 0, so this one is never among them.
const STREAM: u64 = u64::MAX;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    world: Option<String>,
    #[serde(default)]
    options: toml::Table,
    wants: Option<String>,
    wants_file: Option<String>,
    novelty: Option<Bonus>,
    #[serde(default)]
    learner: toml::Table,
    steps: Option<u64>,
    lives: Option<usize>,
    log: Option<u64>,
    #[serde(default)]
    marks: Vec<u64>,
}

#[derive(Debug)]
enum Pay {
    Wants(Wants),
    Novelty(Bonus),
    /// It is not trained, and so acts at random.
    Nothing,
}

#[derive(Debug)]
struct Explorer {
    setting: Setting,
    level: Level,
    pay: Pay,
    learner: toml::Table,
    steps: u64,
    lives: u64,
    log: u64,
    /// Earlier steps at which the watcher is also scored.
    marks: Vec<u64>,
}

pub(in super::super) fn read(place: &Place<'_>, shared: &Shared) -> Result<Arc<dyn Kind>, Error> {
    let mut arm: Written = place.read(COMMON_KEYS)?;
    let setting = Setting::new(arm.world, arm.options, shared);
    let pay = match (read_wants(arm.wants, arm.wants_file, place)?, arm.novelty) {
        (Some(_), Some(_)) => {
            return Err(place.at("novelty").error("give wants or this, not both"));
        }
        (_, Some(Bonus { power, .. })) if power.is_nan() || power < 0.0 => {
            return Err(place.at("novelty").error("its `power` must be at least 0"));
        }
        (Some((_, wants)), None) => Pay::Wants(wants),
        (None, Some(bonus)) => Pay::Novelty(bonus),
        (None, None) => Pay::Nothing,
    };
    let steps = match pay {
        Pay::Nothing => within(arm.steps.unwrap_or(0), 0, 0, place, "steps")?,
        _ => within(
            arm.steps.or(shared.steps).unwrap_or(0),
            1,
            MOST_STEPS,
            place,
            "steps",
        )?,
    };
    let log = within(arm.log.unwrap_or(USUAL_LOG), 1, LONGEST_LOG, place, "log")?;
    arm.marks.sort_unstable();
    for &mark in &arm.marks {
        within(mark, 1, log, place, "marks")?;
    }
    let lives = arm.lives.or(shared.lives).unwrap_or(USUAL_LIVES) as u64;
    let inherited = (shared.learner.clone().into_iter()).filter(|_| setting.is_shared);
    Ok(Arc::new(Explorer {
        learner: inherited.chain(arm.learner).collect(),
        level: level(&setting, place)?,
        lives: within(lives, 1, MOST_LIVES, place, "lives")?,
        marks: arm.marks,
        setting,
        pay,
        steps,
        log,
    }))
}

impl Explorer {
    fn lab(&self) -> Result<Instrumented, Error> {
        let lab = Kit::make(self.level, &self.setting.options)?;
        if lab.lab().holds_deal() {
            return Err(refused("each life here has a fresh deal; leave out `life`"));
        }
        Ok(lab.counting_experiments())
    }

    fn settings(&self, source: &dyn WorldSource) -> Result<Settings, Error> {
        let mut recipe = source.recipe(&self.setting.world);
        recipe.change_learner(self.learner.clone())?;
        recipe.learner.check()?;
        Ok(recipe.learner)
    }

    /// No arm's policy sees an agenda, so that all can be shown the same.
    fn worlds(&self, count: usize) -> Result<Vec<Box<dyn World>>, Error> {
        let lab = self.lab()?;
        let wants = match &self.pay {
            Pay::Wants(wants) => wants.resolve(&lab.spec().senses)?,
            Pay::Nothing => Wants::default(),
            Pay::Novelty(bonus) => {
                let worlds = bonus.worlds(&lab, count).into_iter();
                return Ok(worlds.map(|it| Box::new(it) as _).collect());
            }
        };
        let drive = Drive::new(wants, 1)?;
        let driven = |_| Driven::with_drive(Box::new(lab.clone()), drive.clone(), 0.0, false);
        (0..count)
            .map(|it| Ok(Box::new(driven(it)?) as _))
            .collect()
    }

    fn train(&self, task: &Task<'_>, steps: u64) -> Result<Option<Policy>, Error> {
        let settings = self.settings(task.source)?;
        let worlds = self.worlds(settings.worlds)?;
        let mut trainer = Trainer::new(worlds, settings, task.job.seed, steps.max(1))?;
        while trainer.steps() < steps {
            if (task.watch)(trainer.steps() as f64 / steps as f64).is_break() {
                return Ok(None);
            }
            trainer.iterate()?;
        }
        Ok(Some(trainer.policy().clone()))
    }

    /// Plays one life, and scores a new scientist that has watched it.
    fn watch(&self, policy: &Arc<Policy>, seed: u64, log: u64) -> Result<Measures, Error> {
        let mut world = self.lab()?.lasting(NonZeroU32::MAX);
        world.reset(seed)?;
        let life = world.lab().life().clone();
        let mut seen = Observations::new(&world.spec().layout, 1);
        let (mut actor, mut actions) = (Actor::new(policy.clone(), seed), Vec::new());
        for _ in 0..log {
            world.observe(seen.row(0));
            let action = actor.act(&seen, false)?[0].index(Act::ALL.len())?;
            world.step(Action::Discrete(action))?;
            actions.push(action);
        }

        let battery = Battery::of(&life, &Family::CORE).map_err(refused)?;
        let (mut study, mut driver) = (Study::new(life), Driver::Yoked(actions.into()));
        let mut watcher = LabScientist::new(Default::default(), seed);
        let mut score_at = |stop: u64| {
            let more = stop.min(log) - study.steps();
            study.live(&mut watcher, &mut driver, more)?;
            battery.ask(&watcher)
        };
        let mut measures = Measures::new();
        for &mark in &self.marks {
            measures.insert(format!("j_{mark}"), score_at(mark).map_err(refused)?.j);
        }
        let score = score_at(log).map_err(refused)?;
        measures.extend((score.families.iter()).map(|(it, &j)| (it.name().into(), j)));
        let own = [
            score.j,
            world.record().notebook.count().into(),
            study.endings().len() as f64,
        ];
        measures.extend(MEASURES.map(String::from).into_iter().zip(own));
        Ok(measures)
    }
}

const MEASURES: [&str; 3] = ["j", "experiments", "episodes"];

impl Kind for Explorer {
    fn world(&self) -> &str {
        &self.setting.world
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn check(&self, source: &dyn WorldSource, place: &Place<'_>) -> Result<Vec<String>, Error> {
        let at = |key: &'static str| move |cause| place.at(key).error(cause);
        let lab = self.lab().map_err(at("options"))?;
        let battery = Battery::of(lab.lab().life(), &Family::CORE);
        battery.map_err(refused).map_err(at("world"))?;
        self.settings(source).map_err(at("learner"))?;
        self.worlds(1)?;
        let names = MEASURES.into_iter().chain(Family::CORE.map(Family::name));
        let marks = self.marks.iter().map(|mark| format!("j_{mark}"));
        Ok(names.map(String::from).chain(marks).collect())
    }

    fn run(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error> {
        let (steps, lives, log) = match task.is_smoke() {
            true => (self.steps.min(1), 1, self.log.min(SMOKE_LOG)),
            false => (self.steps, self.lives, self.log),
        };
        let Some(policy) = self.train(task, steps)?.map(Arc::new) else {
            return Ok(None);
        };
        let mut evidence = Evidence {
            steps,
            ..Evidence::default()
        };
        for number in 0..lives {
            if (task.watch)(1.0).is_break() {
                return Ok(None);
            }
            let seed = derive_seed(derive_seed(task.job.seed, STREAM), number);
            let life = self.watch(&policy, seed, log)?;
            for (name, value) in &life {
                *evidence.measures.entry(name.clone()).or_default() += value;
            }
            evidence.lives.push(life);
        }
        (evidence.measures.values_mut()).for_each(|sum| *sum /= lives as f64);
        Ok(Some(evidence))
    }
}
