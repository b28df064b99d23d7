//! A run: the folder that holds one training and all that came of it.

mod checkpoint;
mod curve;
mod discover;
mod evaluate;
mod flinch;
mod folders;
mod imagining;
mod pupil;
mod recheck;
mod recording;
mod repay;
mod train;

use std::path::{Path, PathBuf};

use iga_drive::{Audit, Wants};
use iga_flinch::Flinch;
use iga_learn::Policy;
use iga_senses::Instruments;
use iga_senses::bands::Bands;
use serde::{Deserialize, Serialize};

pub use curve::{Learning, Point};
pub use discover::Discovery;
pub use evaluate::Evaluated;
pub use flinch::{read_flinch, write_flinch};
pub use recheck::Recheck;
pub use recording::{Moment, Recording};
pub use train::Progress;

use crate::{Error, Measures, Recipe, WorldSource, files};

/// The version of the folder's layout and of the files that have none of their own.
const VERSION: i64 = 1;
const VERSION_KEY: &str = "iga_run";

const SETTINGS: &str = "run.toml";
const WANTS: &str = "run.wants";
const SENSES: &str = "senses.safetensors";
const FLINCH: &str = "flinch.safetensors";
const BANDS: &str = "bands.safetensors";
const START: &str = "start.safetensors";
const CHECKPOINT: &str = "checkpoint.safetensors";
const METRICS: &str = "metrics.jsonl";
const POLICY: &str = "policy.safetensors";
const AGENT: &str = "agent.safetensors";
const LIVES: &str = "lives.jsonl";
/// Written last, so it marks a finished run.
const SUMMARY: &str = "summary.json";

/// What came of a finished run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The world's name.
    pub world: String,
    /// Steps trained, which is the budget rounded up to a whole rollout.
    pub steps: u64,
    /// Time spent training, over all sittings.
    pub seconds: f64,
    /// The wants in force, with every sense under its full name and every `*` expanded.
    pub wants: String,
    /// Fresh lives played before training, and again after it.
    pub lives: usize,
    /// Means over those lives before training.
    pub before: Measures,
    /// Standard errors of the main ones, if there were two lives or more.
    #[serde(default, skip_serializing_if = "Measures::is_empty")]
    pub before_errors: Measures,
    /// Means over those lives after it.
    pub after: Measures,
    /// Standard errors of the main ones, if there were two lives or more.
    #[serde(default, skip_serializing_if = "Measures::is_empty")]
    pub after_errors: Measures,
    /// The audit of every step of training.
    pub ledger: Audit,
}

impl Summary {
    /// The wants in force; empty for a run on the world's own reward.
    pub fn wants(&self) -> Result<Wants, Error> {
        Ok(if self.wants.is_empty() {
            Wants::default()
        } else {
            Wants::parse(&self.wants)?
        })
    }
}

/// A run's folder.
#[derive(Debug)]
pub struct Run {
    folder: PathBuf,
    recipe: Recipe,
}

impl Run {
    /// Checks the recipe, arms any flinch, and writes it to a folder that is new or empty.
    pub fn create(
        folder: &Path,
        mut recipe: Recipe,
        source: &dyn WorldSource,
    ) -> Result<Self, Error> {
        if Self::exists(folder) {
            return Err(Error::at(
                folder,
                "there is a run here already; resume it, or choose another folder",
            ));
        }
        let (drafts, others): (Vec<_>, Vec<_>) =
            files::entries(folder).partition(|it| files::is_draft(it));
        // Parts beside a draft with their settings are what a kill left half moved in.
        let is_left_over = |path: &PathBuf| {
            [WANTS, SENSES, FLINCH, BANDS, START]
                .iter()
                .any(|part| path.ends_with(part))
                && drafts.iter().any(|draft| Self::exists(draft))
        };
        if !others.iter().all(is_left_over) {
            return Err(Error::at(
                folder,
                "this folder has other files in it; choose a new one",
            ));
        }
        recipe.arm(source)?;
        recipe.check(source)?;
        let settings = toml::to_string(&recipe).map_err(|cause| Error::at(folder, cause))?;

        let contents = [
            (WANTS, recipe.wants.clone().map(String::into_bytes)),
            (SENSES, recipe.senses.as_ref().map(Instruments::to_bytes)),
            (FLINCH, recipe.armed.as_ref().map(Flinch::to_bytes)),
            (BANDS, recipe.bands.as_ref().map(Bands::to_bytes)),
            (START, recipe.start.as_ref().map(Policy::to_bytes)),
            (
                SETTINGS,
                Some(format!("{VERSION_KEY} = {VERSION}\n{settings}").into_bytes()),
            ),
        ];
        files::fill(folder, &contents).map_err(|cause| Error::at(folder, cause))?;
        Ok(Self {
            folder: folder.into(),
            recipe,
        })
    }

    /// Whether a folder holds a run, finished or not.
    pub fn exists(folder: &Path) -> bool {
        folder.join(SETTINGS).is_file()
    }

    /// Opens a run, finished or not.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        if !Self::exists(folder) {
            return Err(Error::at(
                folder,
                format!("there is no run here: a run is a folder with a {SETTINGS}"),
            ));
        }
        let path = folder.join(SETTINGS);
        let mut table: toml::Table = files::read_text(&path)?
            .parse()
            .map_err(|it| files::damaged(&path, it))?;
        match table
            .remove(VERSION_KEY)
            .and_then(|version| version.as_integer())
        {
            Some(VERSION) => {}
            Some(other) => {
                let cause = format!(
                    "this run has format version {other}, and this release reads {VERSION}; upgrade iga"
                );
                return Err(Error::at(&path, cause));
            }
            None => {
                return Err(files::damaged(
                    &path,
                    format!("it has no `{VERSION_KEY}` version"),
                ));
            }
        }
        let mut recipe: Recipe = table
            .try_into()
            .map_err(|cause| files::damaged(&path, cause))?;
        let present = |name| Some(folder.join(name)).filter(|path| path.exists());
        if let Some(path) = present(WANTS) {
            let text = Wants::read_text(&path)?;
            Wants::parse_named(&text, &path.display().to_string())?;
            recipe.wants = Some(text);
        }
        recipe.senses = present(SENSES).map(Instruments::load).transpose()?;
        if recipe.flinch.is_some() || present(FLINCH).is_some() {
            recipe.armed = Some(read_flinch(&folder.join(FLINCH))?);
        }
        if recipe.lacks_bands() {
            recipe.bands = Some(Bands::load(folder.join(BANDS))?);
        }
        recipe.start = present(START).map(|path| read_policy(&path)).transpose()?;
        Ok(Self {
            folder: folder.into(),
            recipe,
        })
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// What it trains.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// Whether training and evaluation are over.
    pub fn is_finished(&self) -> bool {
        self.path(SUMMARY).exists()
    }

    /// What came of it, once it is finished.
    pub fn summary(&self) -> Result<Summary, Error> {
        files::read_json(&self.finished(SUMMARY)?)
    }

    /// The trained policy, once it is finished.
    pub fn policy(&self) -> Result<Policy, Error> {
        if self.recipe.imagination.is_some() {
            let cause = "this run trained the imagining agent, whose policy cannot act without \
                         its targets; load the whole agent, as `iga.imagination.load_run` does";
            return Err(Error::at(&self.folder, cause));
        }
        read_policy(&self.finished(POLICY)?)
    }

    /// The lives that the trained policy was judged on, once it is finished.
    pub fn lives(&self) -> Result<Vec<Evaluated>, Error> {
        let path = self.finished(LIVES)?;
        let lives: Vec<_> = files::read_lines(&path)?;
        // A file that is cut at the end of a line reads well.
        if lives.len() != self.recipe.lives {
            let cause = format!(
                "it has {} of the run's {} lives",
                lives.len(),
                self.recipe.lives
            );
            return Err(files::damaged(&path, cause));
        }
        Ok(lives)
    }

    /// The learning curve so far.
    pub fn curve(&self) -> Result<Vec<Point>, Error> {
        let path = self.path(METRICS);
        if path.exists() {
            files::read_lines(&path)
        } else {
            Ok(Vec::new())
        }
    }

    /// Makes `recipe` go on from this run's policy, and under its flinch unless it asks for its own.
    pub fn hand_on(&self, recipe: &mut Recipe) -> Result<(), Error> {
        let wants = Some(self.summary()?.wants).filter(|wants| !wants.is_empty());
        recipe.start = Some(self.policy()?);
        if recipe.flinch.is_none() && recipe.armed.is_none() {
            recipe.flinch.clone_from(&self.recipe.flinch);
            recipe.armed.clone_from(&self.recipe.armed);
        }
        recipe.earlier_wants = self
            .recipe
            .earlier_wants
            .iter()
            .cloned()
            .chain(wants)
            .collect();
        Ok(())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    fn finished(&self, name: &str) -> Result<PathBuf, Error> {
        if self.is_finished() {
            return Ok(self.path(name));
        }
        Err(Error::at(
            &self.folder,
            "this run is not finished; go on with `iga train --resume`",
        ))
    }
}

fn read_policy(path: &Path) -> Result<Policy, Error> {
    Policy::from_bytes(&files::read(path)?).map_err(|cause| Error::at(path, cause))
}
