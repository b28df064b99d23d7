//! Runs a card's jobs, and keeps each as it finishes so that a kill costs little.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::results::DIRTY;
use super::{Arm, Card, Fleet, Job, Mode, Outcome, Provenance, Watcher};
use crate::lock::Lock;
use crate::{Error, WorldSource, files};

const STATE: &str = "sitting.json";

#[derive(Serialize, Deserialize)]
struct State {
    provenance: Provenance,
    is_over: bool,
}

/// The outcomes of all of a sitting's jobs.
#[derive(Clone, Debug)]
pub struct Finished {
    /// What they were made with.
    pub provenance: Provenance,
    /// By arm, then by seed.
    pub outcomes: Vec<Outcome>,
}

/// Work on a card, in a folder such as `runs/cards/NAME/judged-1`.
///
/// Until it is closed, opening the same card in the same mode takes it up again.
pub struct Sitting<'a> {
    card: &'a Card,
    folder: PathBuf,
    jobs: Vec<Job>,
    state: State,
    _lock: Lock,
}

impl<'a> Sitting<'a> {
    /// Checks the card, and starts or takes up its work under `home`.
    ///
    /// If `only` names arms, it runs those and the arms that they go on from.
    pub fn open(
        card: &'a Card,
        mode: Mode,
        only: &[String],
        home: &Path,
        source: &dyn WorldSource,
    ) -> Result<Self, Error> {
        card.check(source)?;
        let chains = chains(card, only)?;
        let home = home.join(&card.text.name);
        std::fs::create_dir_all(&home).map_err(|cause| Error::at(&home, cause))?;
        let _lock = Lock::take(&home, "another process is running this card")?;
        let (prefix, provenance) = (format!("{mode}-"), Provenance::now(card));
        let numbered = |number: u32| home.join(format!("{prefix}{number}"));
        let latest = files::latest_number(&home, &prefix);
        let earlier = files::read_json::<State>(&numbered(latest).join(STATE)).ok();
        let (folder, state) = match earlier {
            Some(mut state) if !state.is_over && state.provenance.hash == provenance.hash => {
                // Runs from two commits are not those of either.
                if state.provenance.commit != provenance.commit {
                    let mixed = |commit: String| commit.trim_end_matches(DIRTY).to_owned() + DIRTY;
                    state.provenance.commit = provenance.commit.map(mixed);
                }
                (numbered(latest), state)
            }
            _ => (
                numbered(latest + 1),
                State {
                    provenance,
                    is_over: false,
                },
            ),
        };
        let job = |(arms, (number, &seed)): (&Vec<String>, (usize, &u64))| Job {
            card: card.text.clone(),
            arms: (arms.iter().flat_map(|name| card.arm(name)))
                .filter(|arm| number < arm.first_seeds)
                .map(|arm| arm.name.clone())
                .collect(),
            seed,
            mode,
            folder: folder.clone(),
        };
        // Seed by seed, so that the pace so far foretells the rest.
        let seeds = mode.seeds(card).iter().enumerate();
        let jobs = seeds
            .flat_map(|seed| chains.iter().map(move |arms| (arms, seed)))
            .map(job)
            .filter(|job| !job.arms.is_empty())
            .collect();
        Ok(Self {
            card,
            folder,
            jobs,
            state,
            _lock,
        })
    }

    /// Where its runs are.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// How many runs are finished, and how many there are.
    pub fn runs(&self) -> (usize, usize) {
        let finished = |job: &Job| {
            job.arms
                .iter()
                .filter(|arm| outcome_file(job, arm).exists())
                .count()
        };
        let all = self.jobs.iter().map(|job| job.arms.len());
        (self.jobs.iter().map(finished).sum(), all.sum())
    }

    /// Gives the unfinished jobs to a fleet. Returns `None` if it stopped before they were done.
    ///
    /// `watch` is told the share of that work which is done, with any outcomes that have just come in.
    pub fn run(
        &mut self,
        fleet: &dyn Fleet,
        watch: &(dyn Fn(f64, &[Outcome]) -> ControlFlow<()> + Sync),
    ) -> Result<Option<Finished>, Error> {
        let jobs: Vec<Job> = self
            .jobs
            .iter()
            .filter(|job| !is_finished(job))
            .cloned()
            .collect();
        let work = |job: &Job| {
            job.arms
                .iter()
                .flat_map(|arm| self.card.arm(arm))
                .map(Arm::work)
                .sum()
        };
        let clerk = Clerk {
            jobs: &jobs,
            work: jobs.iter().map(work).collect(),
            shares: Mutex::new(vec![0.0; jobs.len()]),
            watch,
            state_file: self.folder.join(STATE),
            earlier: &self.state.provenance,
            started: Instant::now(),
        };
        std::fs::create_dir_all(&self.folder).map_err(|cause| Error::at(&self.folder, cause))?;
        files::sweep(&self.folder);
        clerk.save()?;
        let result = if jobs.is_empty() {
            Ok(())
        } else {
            fleet.run(&jobs, &clerk)
        };
        self.state = clerk.save()?;
        result?;
        if !self.jobs.iter().all(is_finished) {
            return Ok(None);
        }
        let paths = self
            .jobs
            .iter()
            .flat_map(|job| job.arms.iter().map(|arm| outcome_file(job, arm)));
        let mut outcomes = paths
            .map(|path| files::read_json(&path))
            .collect::<Result<Vec<Outcome>, _>>()?;
        outcomes.sort_by_key(|run| self.card.arms.iter().position(|arm| arm.name == run.arm));
        let provenance = Provenance {
            steps: outcomes.iter().map(|run| run.steps).sum(),
            ..self.state.provenance.clone()
        };
        Ok(Some(Finished {
            provenance,
            outcomes,
        }))
    }

    /// Marks the work as used, so that the card's next run is a real one, in a new folder.
    pub fn close(mut self) -> Result<(), Error> {
        self.state.is_over = true;
        files::write_json(&self.folder.join(STATE), &self.state)
    }
}

/// The wanted arms, grouped so that each is with those that it goes on from.
fn chains(card: &Card, only: &[String]) -> Result<Vec<Vec<String>>, Error> {
    let mut wanted = Vec::new();
    for name in only {
        let mut next = Some(name.as_str());
        while let Some(name) = next {
            next = card.arm(name).map_err(Error::Refused)?.from();
            wanted.push(name);
        }
    }
    let mut chains: Vec<Vec<String>> = Vec::new();
    for arm in card
        .arms
        .iter()
        .filter(|arm| only.is_empty() || wanted.contains(&arm.name.as_str()))
    {
        let holds_start =
            |chain: &&mut Vec<String>| chain.iter().any(|name| Some(name.as_str()) == arm.from());
        match chains.iter_mut().find(holds_start) {
            Some(chain) => chain.push(arm.name.clone()),
            None => chains.push(vec![arm.name.clone()]),
        }
    }
    Ok(chains)
}

fn outcome_file(job: &Job, arm: &str) -> PathBuf {
    job.folder.join(format!("{arm}-{}.json", job.seed))
}

fn is_finished(job: &Job) -> bool {
    job.arms.iter().all(|arm| outcome_file(job, arm).exists())
}

/// Stores what a fleet reports, and passes on its progress.
struct Clerk<'a> {
    jobs: &'a [Job],
    work: Vec<f64>,
    shares: Mutex<Vec<f64>>,
    watch: &'a (dyn Fn(f64, &[Outcome]) -> ControlFlow<()> + Sync),
    state_file: PathBuf,
    earlier: &'a Provenance,
    started: Instant,
}

impl Clerk<'_> {
    fn shares(&self) -> std::sync::MutexGuard<'_, Vec<f64>> {
        self.shares
            .lock()
            .expect("nothing panics with the shares in hand")
    }

    fn tell(&self, outcomes: &[Outcome]) -> ControlFlow<()> {
        let done: f64 = self
            .shares()
            .iter()
            .zip(&self.work)
            .map(|(share, work)| share * work)
            .sum();
        (self.watch)(done / self.work.iter().sum::<f64>(), outcomes)
    }

    fn save(&self) -> Result<State, Error> {
        let seconds = self.earlier.wall_seconds + self.started.elapsed().as_secs_f64();
        let provenance = Provenance {
            wall_seconds: (10.0 * seconds).round() / 10.0,
            ..self.earlier.clone()
        };
        let state = State {
            provenance,
            is_over: false,
        };
        files::write_json(&self.state_file, &state)?;
        Ok(state)
    }
}

impl Watcher for Clerk<'_> {
    fn is_stopped(&self) -> bool {
        self.tell(&[]).is_break()
    }

    fn advanced(&self, job: usize, share: f64) {
        if let Some(known) = self.shares().get_mut(job) {
            *known = share;
        }
    }

    fn finished(&self, number: usize, outcomes: Vec<Outcome>) -> Result<(), Error> {
        let ran = outcomes.iter().map(|run| (&run.arm, run.seed));
        let job = self
            .jobs
            .get(number)
            .filter(|job| job.arms.iter().map(|arm| (arm, job.seed)).eq(ran));
        let job = job.ok_or_else(|| {
            Error::Refused(format!(
                "the fleet answered job {number} with another's outcomes"
            ))
        })?;
        for outcome in &outcomes {
            files::write_json(&outcome_file(job, &outcome.arm), outcome)?;
        }
        self.save()?;
        self.advanced(number, 1.0);
        let _ = self.tell(&outcomes);
        Ok(())
    }
}
