//! An arm that trains a policy and judges it on fresh lives.

use std::sync::Arc;

use iga_drive::Wants;
use iga_learn::Settings;
use iga_worlds::World;
use serde::Deserialize;

use super::reward_model::RewardModel;
use super::senses::{self, Calibration};
use super::{COMMON_KEYS, Evidence, Kind, Place, Setting, Shared, Task, read_wants};
use crate::measures::Tally;
use crate::{Error, Recipe, Run, WorldSource};

const SMOKE_ROLLOUTS: usize = 2;
const SMOKE_LIVES: usize = 2;
const SMOKE_DISCOVERY: u64 = 20_000;
/// The measure that counts the senses which an arm's wants define.
const COUNTERS: &str = "counters";
const MAX_STEPS: u64 = 1_000_000_000_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    world: Option<String>,
    #[serde(default)]
    options: toml::Table,
    wants: Option<String>,
    wants_file: Option<String>,
    #[serde(default)]
    task_reward: f64,
    observe: Option<bool>,
    #[serde(default)]
    learner: toml::Table,
    steps: Option<u64>,
    lives: Option<usize>,
    from: Option<String>,
    discover: Option<String>,
    instruments: Option<Calibration>,
    reward_model: Option<RewardModel>,
}

#[derive(Debug)]
struct Train {
    setting: Setting,
    wants: Option<(String, Wants)>,
    task_reward: f64,
    observe: bool,
    learner: toml::Table,
    steps: u64,
    lives: Option<usize>,
    from: Option<String>,
    /// The arm whose lives propose this one's wants.
    discover: Option<String>,
    instruments: Option<Calibration>,
    reward_model: Option<RewardModel>,
}

pub(super) fn read(place: &Place<'_>, shared: &Shared) -> Result<Arc<dyn Kind>, Error> {
    let arm: Written = place.read(COMMON_KEYS)?;
    let (setting, root) = (
        Setting::new(arm.world, arm.options, shared),
        Place::root(place.text),
    );
    for (owner, learner) in [(&root, &shared.learner), (place, &arm.learner)] {
        if !learner.is_empty() {
            owner.at("learner").read::<Settings>(&[])?;
        }
    }
    let Some(steps @ 1..=MAX_STEPS) = arm.steps.or(shared.steps) else {
        let owner = if arm.steps.is_none() && shared.steps.is_some() {
            &root
        } else {
            place
        };
        return Err(owner
            .at("steps")
            .error("give a budget from 1 to 10¹⁵ steps, such as `steps = 500_000`"));
    };
    if arm.reward_model.is_some() && arm.task_reward == 0.0 {
        let problem = "the model takes the place of the world's reward, which this arm ignores; add `task_reward = 1`";
        return Err(place.at("reward_model").error(problem));
    }
    if let Some(parent) = &arm.discover {
        if arm.wants.is_some() || arm.wants_file.is_some() {
            let problem = format!("`{parent}` proposes this arm's wants; leave its own out");
            return Err(place.at("discover").error(problem));
        }
        if arm.from.as_ref().is_some_and(|from| from != parent) {
            let problem = format!("go on from `{parent}`, whose lives are mined, or start afresh");
            return Err(place.at("from").error(problem));
        }
    }
    let inherited = shared
        .learner
        .clone()
        .into_iter()
        .filter(|_| setting.is_shared);
    Ok(Arc::new(Train {
        learner: inherited.chain(arm.learner).collect(),
        wants: read_wants(arm.wants, arm.wants_file, place)?,
        task_reward: arm.task_reward,
        observe: arm.observe.unwrap_or(true),
        lives: arm.lives.or(shared.lives),
        from: arm.from,
        discover: arm.discover,
        instruments: arm.instruments,
        reward_model: arm.reward_model,
        setting,
        steps,
    }))
}

impl Train {
    /// The recipe, before it has instruments or a policy to go on from.
    fn recipe(&self, source: &dyn WorldSource, seed: u64) -> Result<Recipe, Error> {
        let usual = source.recipe(&self.setting.world);
        let mut recipe = Recipe {
            steps: self.steps,
            seed,
            lives: self.lives.unwrap_or(usual.lives),
            task_reward: self.task_reward,
            observe: self.observe,
            options: self.setting.options.clone(),
            wants: self.wants.as_ref().map(|(text, _)| text.clone()),
            ..usual
        };
        recipe.change_learner(self.learner.clone())?;
        Ok(recipe)
    }

    fn start(&self, task: &Task<'_>, source: &dyn WorldSource) -> Result<Run, Error> {
        let folder = task.folder(task.arm);
        if Run::exists(&folder) {
            return Run::open(&folder);
        }
        let mut recipe = self.recipe(source, task.job.seed)?;
        if task.is_smoke() {
            recipe.steps = recipe
                .steps
                .min((SMOKE_ROLLOUTS * recipe.learner.rollout()) as u64);
            recipe.lives = SMOKE_LIVES;
        }
        if let Some(calibration) = &self.instruments {
            let audit = calibration.audit(&self.setting, task, &task.place.at("instruments"))?;
            recipe.senses = Some(audit.freeze()?);
        }
        if let Some(arm) = &self.discover {
            let steps = task.is_smoke().then_some(SMOKE_DISCOVERY);
            let watch = || match (task.watch)(0.0).is_break() {
                true => Err("the card was stopped".into()),
                false => Ok(()),
            };
            let parent = Run::open(&task.folder(arm))?;
            recipe.wants = Some(parent.discover(source, steps, watch)?.wants);
        }
        if let Some(arm) = &self.from {
            Run::open(&task.folder(arm))?.hand_on(&mut recipe)?;
        }
        Run::create(&folder, recipe, source)
    }
}

impl Kind for Train {
    fn world(&self) -> &str {
        &self.setting.world
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn from(&self) -> Option<&str> {
        self.from.as_deref().or(self.discover.as_deref())
    }

    fn check(&self, source: &dyn WorldSource, place: &Place<'_>) -> Result<Vec<String>, Error> {
        let wants = self.wants.as_ref().map(|(_, wants)| wants);
        let mut world = self.setting.make(source, wants, place)?;
        if let Some(wants) = wants {
            world = iga_discovery::with_counters(world, wants)?;
        }
        let (mut offered, mut measures) = (world.spec().senses.clone(), Vec::new());
        if let Some(calibration) = &self.instruments {
            offered = calibration.check(&self.setting, source, &place.at("instruments"))?;
            measures = senses::measure_names(&offered);
            let counts = wants.iter().flat_map(|wants| wants.counts());
            offered.extend(counts.map(|count| count.name.clone()));
        }
        let mut recipe = self.recipe(source, 0).map_err(|cause| place.error(cause))?;
        if let Some(wants) = wants {
            recipe.wants = Some(wants.resolve(&offered)?.to_string());
        }
        recipe.check(source).map_err(|cause| place.error(cause))?;
        if let Some(model) = &self.reward_model {
            model
                .check(world.spec())
                .map_err(|cause| place.at("reward_model").error(cause))?;
            measures.push(crate::measures::TRUE_REWARD.into());
        }
        measures.extend(Tally::names(&recipe.worlds(source, 1)?[0].spec().measures));
        measures.extend(self.discover.as_ref().map(|_| COUNTERS.into()));
        Ok(measures)
    }

    fn run(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error> {
        let modelled = self
            .reward_model
            .as_ref()
            .map(|model| model.fit(&self.setting, task));
        let modelled = modelled.transpose()?;
        let source = modelled
            .as_ref()
            .map_or(task.source, |it| it as &dyn WorldSource);
        let run = self.start(task, source)?;
        let steps = run.recipe().steps;
        let Some(summary) = run.train(source, |it| (task.watch)(it.steps as f64 / steps as f64))?
        else {
            return Ok(None);
        };
        if !summary.ledger.ok() {
            return Err(Error::Refused(format!(
                "its pay did not pass the audit: {}",
                summary.ledger
            )));
        }
        let counters = summary.wants()?.counts().len() as f64;
        let mut measures = summary.after;
        measures.extend(self.discover.as_ref().map(|_| (COUNTERS.into(), counters)));
        measures.extend(
            run.recipe()
                .senses
                .iter()
                .flat_map(|it| senses::measures(it.audit())),
        );
        Ok(Some(Evidence {
            measures,
            before: summary.before,
            lives: run.lives()?.into_iter().map(|life| life.measures).collect(),
            curve: run.curve()?,
            steps,
            seconds: summary.seconds,
            ..Evidence::default()
        }))
    }
}
