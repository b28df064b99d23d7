//! An arm that trains the imagination-gated agent in a toy world, and judges it on fresh lives.

use std::sync::Arc;

use iga_imagination::{Agent, Episode, Mind, Preset, Settings};
use iga_learn::Life;
use iga_worlds::toys::Site;
use iga_worlds::{Ending, derive_seed};
use serde::Deserialize;

use super::ablation::{Ablated, Ablation};
use super::{COMMON_KEYS, Evidence, Kind, Place, Shared, Task};
use crate::measures::Tally;
use crate::{Error, Learning, WorldSource};

const SMOKE_ROLLOUTS: usize = 2;
const SMOKE_LIVES: usize = 2;
const USUAL_LIVES: usize = 100;
const MOST_LIVES: usize = 100_000;
const MOST_STEPS: u64 = 1_000_000_000;
/// Training numbers its streams up from 0, so this one is never among them.
const FRESH_STREAM: u64 = u64::MAX;
/// A target counts as aimed at a site within this distance.
const AIMED: f64 = 0.15;
/// Measures of a whole run, beside the means over its fresh lives.
const FINDINGS: [&str; 6] = [
    "catastrophes",
    "training_task_reward",
    "late_task_reward",
    "target_value",
    "drift",
    "training_steps",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    world: Option<String>,
    steps: Option<u64>,
    episodes: Option<usize>,
    lives: Option<usize>,
    #[serde(default)]
    flat: bool,
    #[serde(default)]
    ablate: Vec<Ablation>,
    #[serde(default)]
    agent: toml::Table,
    #[serde(default)]
    learner: toml::Table,
}

#[derive(Debug)]
struct Imagination {
    world: String,
    steps: u64,
    /// Training also stops once this many lives have ended.
    episodes: usize,
    lives: usize,
    flat: bool,
    ablate: Vec<Ablation>,
    agent: toml::Table,
    learner: toml::Table,
}

pub(super) fn read(place: &Place<'_>, shared: &Shared) -> Result<Arc<dyn Kind>, Error> {
    let arm: Written = place.read(COMMON_KEYS)?;
    let Some(steps @ 1..=MOST_STEPS) = arm.steps.or(shared.steps) else {
        let problem = "give a budget from 1 to 10⁹ steps, such as `steps = 50_000`";
        return Err(place.at("steps").error(problem));
    };
    let lives = arm.lives.or(shared.lives).unwrap_or(USUAL_LIVES);
    for (key, count) in [("lives", lives), ("episodes", arm.episodes.unwrap_or(1))] {
        if !(1..=MOST_LIVES).contains(&count) {
            return Err(place.at(key).error(format!("give from 1 to {MOST_LIVES}")));
        }
    }
    let world = arm.world.unwrap_or_else(|| shared.world.clone());
    let inherited = (shared.learner.clone().into_iter()).filter(|_| world == shared.world);
    Ok(Arc::new(Imagination {
        learner: inherited.chain(arm.learner).collect(),
        world,
        steps,
        episodes: arm.episodes.unwrap_or(usize::MAX),
        lives,
        flat: arm.flat,
        ablate: arm.ablate,
        agent: arm.agent,
    }))
}

/// `settings` with these keys replaced.
fn changed<S>(settings: &S, changes: &toml::Table, place: &Place<'_>) -> Result<S, Error>
where
    S: serde::Serialize + serde::de::DeserializeOwned,
{
    let mut table = toml::Table::try_from(settings).map_err(|cause| place.error(cause))?;
    table.extend(changes.clone());
    (table.try_into()).map_err(|cause: toml::de::Error| place.error(cause.message()))
}

impl Imagination {
    fn start(
        &self,
        place: &Place<'_>,
        seed: u64,
        is_smoke: bool,
    ) -> Result<(Preset, Agent), Error> {
        let preset = Preset::named(&self.world).map_err(|cause| place.at("world").error(cause))?;
        let preset = if self.flat { preset.flat() } else { preset };
        let mut settings: Settings = changed(&preset.settings, &self.agent, &place.at("agent"))?;
        settings.learner = changed(&settings.learner, &self.learner, &place.at("learner"))?;
        settings.check().map_err(|cause| place.error(cause))?;
        let seam = Ablated::new(&self.ablate, &mut settings);
        let steps = match is_smoke {
            true => (self.steps).min((SMOKE_ROLLOUTS * settings.learner.rollout()) as u64),
            false => self.steps,
        };
        let worlds = preset.worlds(settings.learner.worlds);
        let agent = Mind::new(preset.frozen.clone(), settings, &preset.toy.layout(), seed)
            .and_then(|mind| {
                if !self.ablate.is_empty() {
                    mind.rewire(Box::new(seam));
                }
                Agent::with_mind(worlds, mind, seed, steps)
            })
            .map_err(|cause| place.error(cause))?;
        Ok((preset, agent))
    }
}

impl Kind for Imagination {
    fn world(&self) -> &str {
        &self.world
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn check(&self, _: &dyn WorldSource, place: &Place<'_>) -> Result<Vec<String>, Error> {
        let (_, agent) = self.start(place, 0, true)?;
        let mut measures = Tally::names(agent.measures());
        measures.extend(FINDINGS.map(String::from));
        Ok(measures)
    }

    fn run(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error> {
        let (preset, mut agent) = self.start(&task.place, task.job.seed, task.is_smoke())?;
        let names = agent.measures().to_vec();
        let task_reward = names.iter().position(|name| name == "task_reward");
        let task_reward = task_reward.expect("every agent scores its world's reward");
        let mut learning = Learning::default();
        let (mut returns, mut catastrophes) = (Vec::new(), 0);
        let mut is_done = false;
        while !is_done {
            if (task.watch)(agent.steps() as f64 / self.steps as f64).is_break() {
                return Ok(None);
            }
            let mut iteration = agent.iterate()?;
            iteration.lives.truncate(self.episodes - returns.len());
            for life in &iteration.lives {
                returns.push(life.measures[task_reward]);
                catastrophes += u32::from(life.ending == Ending::Death);
            }
            is_done = agent.is_done() || returns.len() == self.episodes;
            let budget = if is_done { agent.steps() } else { self.steps };
            learning.add(iteration, &names, agent.steps(), budget);
        }
        let audit = agent.audit();
        if !audit.ok() {
            return Err(Error::Refused(format!(
                "its pay did not pass the audit: {audit}"
            )));
        }

        let (trained, fresh) = (agent.trained(), derive_seed(task.job.seed, FRESH_STREAM));
        let (mut lives, mut aims) = (Vec::new(), Aims::default());
        for life in 0..if task.is_smoke() {
            SMOKE_LIVES
        } else {
            self.lives
        } {
            if (task.watch)(1.0).is_break() {
                return Ok(None);
            }
            let episode = trained.play(preset.world(), derive_seed(fresh, life as u64))?;
            aims.add(&preset, &episode)?;
            lives.push(as_life(&episode, &names));
        }
        let late = &returns[returns.len() / 2..];
        let findings = [
            catastrophes.into(),
            returns.iter().sum(),
            late.iter().sum::<f64>() / late.len() as f64,
            aims.value / aims.count,
            aims.worthless / (aims.worthless + aims.prize),
            agent.steps() as f64,
        ];
        let mut measures = Tally::of(&lives).means(&names);
        measures.extend(FINDINGS.map(String::from).into_iter().zip(findings));
        Ok(Some(Evidence {
            measures,
            lives: lives
                .iter()
                .map(|life| Tally::of([life]).means(&names))
                .collect(),
            curve: learning.curve,
            steps: agent.steps(),
            ..Evidence::default()
        }))
    }
}

fn as_life(episode: &Episode, names: &[String]) -> Life {
    let measure = |name| episode.measures.get(name).copied().unwrap_or(f64::NAN);
    Life {
        seed: episode.seed,
        steps: episode.path.len() as u64 - 1,
        reward: episode.path.iter().map(|moment| moment.pay).sum(),
        ending: episode.ending,
        measures: names.iter().map(measure).collect(),
    }
}

/// Sums over the targets that were committed.
#[derive(Default)]
struct Aims {
    count: f64,
    value: f64,
    /// Those near the worthless site, and those near the goal, in a world that has both.
    worthless: f64,
    prize: f64,
}

impl Aims {
    fn add(&mut self, preset: &Preset, episode: &Episode) -> Result<(), Error> {
        let latent = Preset::linear(&preset.toy);
        for (_, closed) in &episode.holds {
            self.count += 1.0;
            self.value += preset.frozen.heads.value(&closed.hold.target)?;
            let senses = latent.decode(closed.hold.target.point());
            let is_near = |site: Site| site.distance([senses[0], senses[1]].map(f64::from)) < AIMED;
            if let Some(worthless) = preset.toy.worthless {
                self.worthless += f64::from(is_near(worthless));
                self.prize += f64::from(is_near(preset.toy.goal));
            }
        }
        Ok(())
    }
}
