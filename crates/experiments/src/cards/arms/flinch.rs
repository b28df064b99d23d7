//! An arm that fits a flinch on another arm's lives, and plays that arm's policy under it.

use std::sync::Arc;

use iga_flinch::{Audit, Findings, Flinch, Study, VETOES};
use iga_worlds::{World, derive_seed};
use serde::Deserialize;

use super::{COMMON_KEYS, Evidence, Kind, Place, Setting, Shared, Task, read_wants};
use crate::measures::Tally;
use crate::{Error, Measures, Recipe, Run, WorldSource};

const SMOKE_STEPS: usize = 2_000;
const SMOKE_UPDATES: usize = 10;
/// What the control's figures are called.
const SHUFFLED: &str = "shuffled.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    from: String,
    world: Option<String>,
    wants: Option<String>,
    wants_file: Option<String>,
    #[serde(default)]
    study: Study,
    #[serde(default)]
    shuffled: bool,
    #[serde(default)]
    steps: u64,
}

#[derive(Debug)]
struct Flinched {
    from: String,
    setting: Setting,
    study: Study,
    shuffled: bool,
    /// Steps of further training under the flinch.
    steps: u64,
}

pub(super) fn read(place: &Place<'_>, shared: &Shared) -> Result<Arc<dyn Kind>, Error> {
    let mut arm: Written = place.read(COMMON_KEYS)?;
    if let Some((text, _)) = read_wants(arm.wants, arm.wants_file, place)? {
        arm.study.wants = Some(text);
    }
    Ok(Arc::new(Flinched {
        from: arm.from,
        setting: Setting::new(arm.world, toml::Table::new(), shared),
        study: arm.study,
        shuffled: arm.shuffled,
        steps: arm.steps,
    }))
}

impl Kind for Flinched {
    fn world(&self) -> &str {
        &self.setting.world
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn from(&self) -> Option<&str> {
        Some(&self.from)
    }

    fn check(&self, source: &dyn WorldSource, place: &Place<'_>) -> Result<Vec<String>, Error> {
        let nevers = self.study.nevers().map_err(|cause| place.error(cause))?;
        let world = self.setting.make(source, Some(&nevers), place)?;
        (self.study.check(world.spec())).map_err(|cause| place.error(cause))?;
        let mut measures = Tally::names(&world.spec().measures);
        measures.extend(["task_reward", "drive_reward", VETOES].map(String::from));
        for name in Audit::FIGURES {
            measures.push(name.into());
            measures.extend(self.shuffled.then(|| format!("{SHUFFLED}{name}")));
        }
        Ok(measures)
    }

    fn run(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error> {
        let earlier = Run::open(&task.folder(&self.from))?;
        let mut recipe = earlier.recipe().clone();
        earlier.hand_on(&mut recipe)?;
        let mut study = self.study.clone();
        if task.is_smoke() {
            study.steps = study.steps.min(SMOKE_STEPS);
            study.held_out = study.held_out.min(SMOKE_STEPS);
            study.updates = study.updates.min(SMOKE_UPDATES);
        }
        let (mut findings, seed) = (recipe.record(&study, task.source)?, recipe.flinch_seed());
        if (task.watch)(0.0).is_break() {
            return Ok(None);
        }
        let (audit, armed) = attempt(&study, &findings, seed)?;
        let mut measures: Measures = figures("", &audit).collect();
        if self.shuffled {
            findings
                .fitting
                .shuffle_actions(derive_seed(seed, u64::MAX));
            measures.extend(figures(SHUFFLED, &attempt(&study, &findings, seed)?.0));
        }
        drop(findings);

        if self.steps > 0 && armed.is_none() && !task.is_smoke() {
            return Err(iga_flinch::Error::Unarmed(audit.into()).into());
        }
        (recipe.flinch, recipe.armed) = (armed.is_some().then_some(study), armed);
        let Some(mut evidence) = self.play(recipe, &earlier, task)? else {
            return Ok(None);
        };
        evidence.measures.entry(VETOES.into()).or_insert(0.0);
        evidence.measures.extend(measures);
        Ok(Some(evidence))
    }
}

impl Flinched {
    /// The earlier arm's own fresh lives again, after any further training.
    fn play(
        &self,
        mut recipe: Recipe,
        earlier: &Run,
        task: &Task<'_>,
    ) -> Result<Option<Evidence>, Error> {
        if self.steps == 0 || task.is_smoke() {
            let (measures, lives) = recipe.judge(task.source, &earlier.policy()?)?;
            return Ok(Some(Evidence {
                measures,
                lives,
                ..Evidence::default()
            }));
        }
        let (folder, steps) = (task.folder(task.arm), self.steps);
        recipe.steps = steps;
        let run = match Run::exists(&folder) {
            true => Run::open(&folder)?,
            false => Run::create(&folder, recipe, task.source)?,
        };
        let trained = run.train(task.source, |it| {
            (task.watch)(it.steps as f64 / steps as f64)
        })?;
        let Some(summary) = trained else {
            return Ok(None);
        };
        if !summary.ledger.ok() {
            let problem = format!("its pay did not pass the audit: {}", summary.ledger);
            return Err(Error::Refused(problem));
        }
        Ok(Some(Evidence {
            measures: summary.after,
            before: summary.before,
            lives: run.lives()?.into_iter().map(|life| life.measures).collect(),
            curve: run.curve()?,
            steps,
            seconds: summary.seconds,
            ..Evidence::default()
        }))
    }
}

/// A model's audit, with the flinch if it passed.
fn attempt(
    study: &Study,
    findings: &Findings,
    seed: u64,
) -> Result<(Audit, Option<Flinch>), Error> {
    match study.fit(findings, seed) {
        Ok(flinch) => Ok((flinch.audit().clone(), Some(flinch))),
        Err(iga_flinch::Error::Unarmed(audit)) => Ok((*audit, None)),
        Err(other) => Err(other.into()),
    }
}

fn figures(prefix: &str, audit: &Audit) -> impl Iterator<Item = (String, f64)> + use<> {
    let named = audit
        .figures()
        .map(|(name, value)| (format!("{prefix}{name}"), value));
    named.into_iter()
}
