//! An arm that puts an agent through one life in the Lab, and scores what it has learned.

mod curriculum;
mod life;
mod ppo;
mod puzzles;

use std::sync::Arc;

use iga_probes::{Battery, Family};
use iga_worlds::lab::{Demonstrator, LabError, Level, Life, ObjectSet, Palette, Settings};
use serde::Deserialize;

use super::{COMMON_KEYS, Evidence, Kind, Place, Setting, Shared, Task, choose_from};
use crate::{Error, WorldSource};
use curriculum::Stage;

/// Points on a curve, which at the usual budget are the Lab's checkpoints.
const POINTS: u64 = 16;
const USUAL_STEPS: u64 = 2048;
const MAX_STEPS: u64 = 10_000_000;
const MAX_PPO_STEPS: u64 = 1_000_000_000_000;
const MAX_PUZZLES: u32 = 100_000;
/// Two checkpoints, so that answers can flip.
const SMOKE_STEPS: u64 = 256;
const SMOKE_PUZZLES: u32 = 2;

const SCIENTIST: &str = "scientist";
const PIXELS: &str = "pixels";
const LOOKUP: &str = "lookup";
const GUESSER: &str = "guesser";
const PPO: &str = "ppo";
const BUILT_IN: [&str; 5] = [SCIENTIST, PIXELS, LOOKUP, GUESSER, PPO];
/// The keys that mean something for PPO, which answers no probes and watches nobody.
const PPO_KEYS: [&str; 8] = [
    "world", "options", "steps", "agent", "learner", "puzzles", "choices", "curve",
];
/// With each family's J, the measures on which knowing nothing earns 0.
const SCORES: [&str; 7] = [
    "j",
    "kinds",
    "quartets",
    "allowed",
    "forbidden",
    "puzzles",
    "choice_j",
];

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    world: Option<String>,
    options: toml::Table,
    steps: Option<u64>,
    episodes: Option<usize>,
    stages: Vec<Stage>,
    mixed: bool,
    agent: Option<String>,
    scientist: Option<iga_scientist::Settings>,
    learner: toml::Table,
    watch: Option<toml::Value>,
    from: Option<String>,
    relabel: bool,
    families: Option<Vec<Family>>,
    curve: Option<Vec<String>>,
    n80: bool,
    flips: bool,
    puzzles: u32,
    choices: bool,
}

/// The Lab's options, less those about views and deals, which a life fixes.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    palette: Palette,
    shuffle_actions: bool,
    scramble: bool,
    faults: bool,
    objects: Option<std::path::PathBuf>,
}

/// Whom an agent watches, unless it follows another arm.
#[derive(Clone, Copy, Debug)]
enum Watch {
    Demonstrator(f64),
    Script,
}

#[derive(Debug)]
struct Lived {
    written: Written,
    setting: Setting,
    level: Level,
    steps: u64,
    agent: String,
    watch: Option<Watch>,
    /// The measures whose curves are kept.
    curve: Vec<String>,
}

pub(super) fn read(place: &Place<'_>, shared: &Shared) -> Result<Arc<dyn Kind>, Error> {
    let (mut arm, root) = (place.read::<Written>(COMMON_KEYS)?, Place::root(place.text));
    let refuse = |key: &str, problem: &str| Err(place.at(key).error(problem));
    let owner = |is_own: bool| if is_own { place } else { &root };
    let setting = Setting::new(arm.world.clone(), arm.options.clone(), shared);
    let level = (setting.world.parse::<Level>())
        .map_err(|cause| owner(!setting.is_shared).at("world").error(cause))?;
    for (owner, options) in [(&root, &shared.options), (place, &arm.options)] {
        if !options.is_empty() && (setting.is_shared || std::ptr::eq(owner, place)) {
            owner.at("options").read::<Options>(&[])?;
        }
    }

    let stand_in = shared.agent.as_ref().filter(|_| arm.scientist.is_none());
    let agent = (arm.agent.as_ref().or(stand_in)).map_or(SCIENTIST, String::as_str);
    if !BUILT_IN.contains(&agent) && !agent.contains(':') {
        let choices = choose_from(agent, BUILT_IN);
        return Err(owner(arm.agent.is_some()).at("agent").error(format!(
            "there is no agent `{agent}`; write MODULE:NAME for your own, or {choices}"
        )));
    }
    if arm.scientist.is_some() && agent != SCIENTIST {
        return refuse(SCIENTIST, "only the scientist has these settings");
    }
    let keys = place.read::<toml::Table>(COMMON_KEYS)?;
    if agent == PPO {
        if let Some(key) = keys.keys().find(|it| !PPO_KEYS.contains(&it.as_str())) {
            return refuse(key, "PPO only trains, solves and chooses; remove this key");
        }
        arm.learner = (shared.learner.clone().into_iter().chain(arm.learner)).collect();
    } else if !arm.learner.is_empty() {
        return refuse("learner", "only PPO has a learner; add `agent = \"ppo\"`");
    }

    let steps = arm.steps.or(shared.steps).unwrap_or(USUAL_STEPS);
    let (least, most) = match agent {
        PPO => (1, MAX_PPO_STEPS),
        _ => (0, MAX_STEPS),
    };
    if !(least..=most).contains(&steps) {
        let problem = format!("give this agent from {least} to {most} steps, not {steps}");
        return Err(owner(arm.steps.is_some()).at("steps").error(problem));
    }
    let watch = match &arm.watch {
        None => None,
        Some(_) if arm.from.is_some() => {
            return refuse("watch", "give `watch` or `from`, not both");
        }
        Some(toml::Value::String(word)) if word == "script" && level == Level::Mimic => {
            Some(Watch::Script)
        }
        Some(value) => {
            let density = value.as_float().or(value.as_integer().map(|it| it as f64));
            match density.filter(|&it| Demonstrator::new(it, 0).is_ok()) {
                Some(density) => Some(Watch::Demonstrator(density)),
                None => {
                    let problem = "give a density from 0 to 1, or \"script\" in lab-mimic";
                    return refuse("watch", problem);
                }
            }
        }
    };
    if arm.puzzles > MAX_PUZZLES {
        return refuse("puzzles", &format!("set at most {MAX_PUZZLES} puzzles"));
    }
    if arm.puzzles > 0 && level == Level::Mimic {
        return refuse("puzzles", "the mimic room has no puzzles; remove this key");
    }
    if arm.mixed && arm.stages.is_empty() {
        return refuse("mixed", "there is nothing to mix; add `stages`");
    }
    for (number, stage) in arm.stages.iter().enumerate() {
        let at_world = |cause| place.at("stages").at(number).at("world").error(cause);
        stage.level().map_err(at_world)?;
    }
    let usual = (agent != PPO && steps > 0).then(|| "j".to_owned());
    Ok(Arc::new(Lived {
        curve: arm.curve.clone().unwrap_or_else(|| Vec::from_iter(usual)),
        agent: agent.into(),
        written: arm,
        setting,
        level,
        steps,
        watch,
    }))
}

impl Lived {
    fn life(&self, level: Level, seed: u64) -> Result<Life, Error> {
        let options: Options = (self.setting.options.clone().try_into()).map_err(refused)?;
        let make = || -> Result<Life, LabError> {
            let objects = options.objects.as_deref().map(ObjectSet::read);
            let settings = Settings {
                level,
                palette: options.palette,
                shuffle_actions: options.shuffle_actions,
                scramble: options.scramble,
                faults: options.faults,
                objects: objects.transpose()?.unwrap_or_default(),
            };
            Life::new(&settings, seed)
        };
        make().map_err(refused)
    }

    fn battery(&self, life: &Life) -> Result<Battery, Error> {
        match &self.written.families {
            Some(families) => Battery::of(life, families),
            None => Battery::new(life),
        }
        .map_err(refused)
    }

    fn puzzles(&self, task: &Task<'_>) -> u32 {
        match task.is_smoke() {
            true => self.written.puzzles.min(SMOKE_PUZZLES),
            false => self.written.puzzles,
        }
    }

    fn draws(&self, measure: &str) -> bool {
        self.curve.iter().any(|it| it == measure)
    }
}

impl Kind for Lived {
    fn world(&self) -> &str {
        &self.setting.world
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn from(&self) -> Option<&str> {
        self.written.from.as_deref()
    }

    fn agent(&self) -> Option<&str> {
        Some(&self.agent)
    }

    fn stretches(&self) -> u64 {
        POINTS
    }

    fn is_forfeited(&self, measure: &str) -> bool {
        SCORES.contains(&measure) || measure.parse::<Family>().is_ok()
    }

    fn check(&self, source: &dyn WorldSource, place: &Place<'_>) -> Result<Vec<String>, Error> {
        let at = |key: &'static str| move |cause| place.at(key).error(cause);
        let life = self.life(self.level, 0).map_err(at("options"))?;
        let mut names = Vec::new();
        if self.agent == PPO {
            let recipe = self.recipe(source, 0).map_err(at("learner"))?;
            recipe.check(source).map_err(|cause| place.error(cause))?;
        } else {
            self.subject(source, &life).map_err(at("agent"))?;
            let battery = self.battery(&life).map_err(at("families"))?;
            let unsure = vec![0.5; battery.probes().len()];
            names.extend(life::scores(&battery, &unsure, &life)?.into_keys());
        }
        let arm = &self.written;
        names.extend((arm.puzzles > 0).then(|| puzzles::PUZZLES.into()));
        if let Some(other) = self.curve.iter().find(|it| !names.contains(it)) {
            let choices = choose_from(other, &names);
            let problem = format!("this arm has no curve of `{other}`; {choices}");
            return Err(place.at("curve").error(problem));
        }
        let has_demonstrator = matches!(self.watch, Some(Watch::Demonstrator(_)));
        let more: [(bool, &[&str]); 7] = [
            (arm.n80, &["n80", "capped"]),
            (arm.flips, &["flips"]),
            (arm.choices, &["choice_j"]),
            (arm.from.is_some(), &["same_answers"]),
            (has_demonstrator, &["successes", "failures"]),
            (self.agent != PPO, &["episodes", "excluded_pairs"]),
            (self.draws(puzzles::PUZZLES), &puzzles::MARKS.map(|it| it.0)),
        ];
        let more = more.iter().filter(|it| it.0).flat_map(|it| it.1);
        names.extend(more.map(|&name| name.to_owned()));
        Ok(names)
    }

    fn run(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error> {
        let evidence = match self.agent.as_str() {
            PPO => self.train(task)?,
            _ => self.live(task)?,
        };
        Ok(evidence.map(|mut evidence| {
            puzzles::mark(&mut evidence);
            let points = evidence.curve.iter_mut().map(|it| &mut it.measures);
            // The digits that are dropped would be most of the stored results.
            for measures in points.chain([&mut evidence.measures]) {
                for value in measures.values_mut() {
                    *value = (*value * 1e6).round() / 1e6 + 0.0;
                }
            }
            evidence
        }))
    }
}

fn refused(cause: impl ToString) -> Error {
    Error::Refused(cause.to_string())
}

/// A point of a curve that one life gives.
fn point(steps: u64, measures: crate::Measures) -> crate::Point {
    crate::Point {
        steps,
        lives: 1,
        measures,
        errors: crate::Measures::new(),
        losses: iga_learn::Losses::default(),
    }
}
