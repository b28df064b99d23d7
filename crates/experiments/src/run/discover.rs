//! Mines a finished run's lives for the next generation's senses.

use std::path::Path;

use iga_discovery::{Findings, Lives, Study, discover};
use iga_learn::{Actor, create_file};
use iga_worlds::{Action, Observations, WorldError, derive_seed};

use super::Run;
use crate::{Error, WorldSource};

/// Far from the streams that training, evaluation, calibration and the flinch draw on.
const STREAM: u64 = u64::MAX - 32;
/// Worlds that are recorded side by side, which makes a policy cheaper to play.
const MOST_WORLDS: usize = 32;
/// Unless told, it records a tenth as many steps as the run trained for, within these bounds.
const USUAL_STEPS: [u64; 2] = [100_000, 2_000_000];

/// What one generation offers the next.
#[derive(Clone, Debug)]
pub struct Discovery {
    /// Every event that was judged.
    pub findings: Findings,
    /// The run's wants, then the proposed counters and their wants.
    pub wants: String,
}

impl Discovery {
    /// Writes the proposed wants to a file that is not there yet.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        create_file(path, self.wants.as_bytes()).map_err(|cause| Error::at(path, cause))
    }

    /// Refuses a place where [`Self::save`] would fail, before any time is spent.
    pub fn check_place(path: &Path) -> Result<(), Error> {
        let folder = path.parent().filter(|it| !it.as_os_str().is_empty());
        let problem = match path.symlink_metadata() {
            Ok(_) => "there is a file here already; choose another name",
            Err(_) if folder.is_some_and(|it| !it.is_dir()) => {
                "its folder is not there; make it first"
            }
            Err(_) => return Ok(()),
        };
        Err(Error::at(path, problem))
    }
}

impl Run {
    /// Plays the trained policy through new lives, and proposes a sense for each event that it causes.
    ///
    /// Before each batch of steps, `watch` may stop it with an error.
    pub fn discover(
        &self,
        source: &dyn WorldSource,
        steps: Option<u64>,
        mut watch: impl FnMut() -> Result<(), WorldError>,
    ) -> Result<Discovery, Error> {
        let (recipe, seed) = (&self.recipe, derive_seed(self.recipe.seed, STREAM));
        let mut actor = Actor::new(self.policy()?, derive_seed(seed, STREAM));
        let mut worlds = recipe.fresh_worlds(source, recipe.learner.worlds.min(MOST_WORLDS))?;
        let wants = worlds[0].drive().wants().clone();
        let policy = |seen: &Observations| {
            watch()?;
            let index = |action: Action<'_>| action.index(usize::MAX);
            actor.act(seen, false)?.into_iter().map(index).collect()
        };
        let [least, most] = USUAL_STEPS;
        let study = Study {
            steps: steps.unwrap_or((recipe.steps / 10).clamp(least, most)),
            swaps: Study::SWAPS,
            seed,
        };
        let findings = discover(&Lives::record(&mut worlds, &wants, policy, study)?);
        Ok(Discovery {
            wants: findings.proposal(recipe.wants.as_deref().unwrap_or_default()),
            findings,
        })
    }
}
