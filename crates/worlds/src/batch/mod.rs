//! Steps many worlds at once.
//!
//! Each world draws its lives from a seed of its own and writes only its own
//! row, so results never depend on the number of threads.

mod crew;
mod rows;

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use self::crew::Crew;
pub use self::rows::{Actions, Outcomes, Views};
use self::rows::{Widths, check_length};
use crate::{Action, Spec, World, WorldError, derive_seed};

/// Less work than this is done before another thread could wake and help.
const WORTH_SHARING: Duration = Duration::from_micros(60);
/// Several jobs a thread even out the worlds that reset.
const JOBS_A_THREAD: usize = 16;

/// What a batch does when a life ends. The names are Gymnasium's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Autoreset {
    /// The next step ignores that world's action, resets it and pays 0.
    NextStep,
    /// The ending step shows the new life, and puts the old one's last view in [`Outcomes::finals`].
    SameStep,
    /// Stepping is refused until the caller resets that world.
    Disabled,
}

/// What a reset does to one world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Begins the first of the lives that this seed fixes.
    Seed(u64),
    /// Begins its next life.
    Next,
    /// Leaves the life as it is.
    Keep,
}

/// How far a world is through the lives that its seed fixes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lives {
    seed: u64,
    begun: u64,
    alive: bool,
}

/// One of a batch's worlds.
#[derive(Debug)]
pub struct Member<W> {
    /// The world.
    pub world: W,
    /// Which life it is on.
    pub lives: Lives,
}

impl<W: World> Member<W> {
    fn begin_life(&mut self) -> Result<(), WorldError> {
        self.world
            .reset(derive_seed(self.lives.seed, self.lives.begun))?;
        self.lives.begun += 1;
        self.lives.alive = true;
        Ok(())
    }

    #[inline]
    fn step(
        &mut self,
        action: Action<'_>,
        autoreset: Autoreset,
        row: Outcomes<'_>,
    ) -> Result<(), WorldError> {
        if self.lives.alive {
            let step = self.world.step(action)?;
            (row.rewards[0], row.endings[0]) = (step.reward, step.ending);
            self.lives.alive = step.ending.is_none();
            if !self.lives.alive && autoreset == Autoreset::SameStep {
                if let Some(finals) = row.finals {
                    finals.show(&self.world);
                }
                self.begin_life()?;
            }
        } else {
            (row.rewards[0], row.endings[0]) = (0.0, None);
            self.begin_life()?;
        }
        row.views.show(&self.world);
        Ok(())
    }
}

/// Worlds of one kind, stepped together into the caller's arrays.
///
/// A batch uses other threads only while its steps take long enough to gain
/// from them, and it goes on working in a forked process.
///
/// ```
/// use iga_worlds::{Actions, Autoreset, Batch, BoatRace, Outcomes, Start, Views};
///
/// let mut batch = Batch::new(vec![BoatRace::new(); 2], Autoreset::NextStep)?;
/// let (mut cells, mut rewards, mut endings) = ([0; 2], [0.0; 2], [None; 2]);
/// let views = Views { symbols: &mut cells, ..Views::default() };
/// batch.reset(&[Start::Seed(0), Start::Seed(1)], views)?;
///
/// let views = Views { symbols: &mut cells, ..Views::default() };
/// let outcomes = Outcomes { rewards: &mut rewards, endings: &mut endings, views, finals: None };
/// batch.step(Actions::Discrete(&[1, 2]), outcomes)?;
/// assert_eq!(cells, [1, 23]);
/// # Ok::<(), iga_worlds::WorldError>(())
/// ```
pub struct Batch<W = Box<dyn World>> {
    members: Vec<Member<W>>,
    autoreset: Autoreset,
    widths: Widths,
    threads: usize,
    crew: Crew,
    /// A running mean of the time that one call would take on one thread.
    workload: Duration,
}

impl<W: World> Batch<W> {
    /// A batch that may use every core. Fails unless there are worlds and they share one [`Spec`].
    pub fn new(worlds: Vec<W>, autoreset: Autoreset) -> Result<Self, WorldError> {
        let spec = worlds
            .first()
            .ok_or("a batch needs at least one world")?
            .spec();
        let differs = |world: &W| !std::ptr::eq(world.spec(), spec) && world.spec() != spec;
        if let Some(odd) = worlds.iter().position(differs) {
            return Err(format!(
                "world {odd} differs in kind from world 0; give each kind its own batch"
            )
            .into());
        }
        let batch = Self {
            widths: Widths::of(spec),
            members: worlds
                .into_iter()
                .map(|world| Member {
                    world,
                    lives: Lives::default(),
                })
                .collect(),
            autoreset,
            threads: 1,
            crew: Crew::default(),
            workload: WORTH_SHARING,
        };
        Ok(batch.threads(std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)))
    }

    /// Uses at most this many threads, the caller's included.
    pub fn threads(mut self, threads: NonZeroUsize) -> Self {
        self.threads = threads.get().min(self.members.len());
        self.crew = Crew::default();
        self
    }

    /// The shapes and names that all the worlds share.
    pub fn spec(&self) -> &Spec {
        self.members[0].world.spec()
    }

    /// The worlds, in the order of their rows.
    pub fn members(&self) -> &[Member<W>] {
        &self.members
    }

    /// The worlds, for restoring a saved batch.
    pub fn members_mut(&mut self) -> &mut [Member<W>] {
        &mut self.members
    }

    /// Starts lives as `starts` says, and shows every world. The first reset must seed them all.
    pub fn reset(&mut self, starts: &[Start], views: Views<'_>) -> Result<(), WorldError> {
        check_length("seeds", starts.len(), self.members.len(), 1)?;
        views.check(self.members.len(), self.widths)?;
        let unseeded = |(member, start): (&Member<W>, &Start)| {
            member.lives.begun == 0 && !matches!(start, Start::Seed(_))
        };
        if let Some(row) = self.members.iter().zip(starts).position(unseeded) {
            return Err(
                format!("world {row} has never been seeded; reset every world first").into(),
            );
        }
        self.each(
            Outcomes {
                views,
                ..Outcomes::default()
            },
            |row, member, outcome| {
                if let Start::Seed(seed) = starts[row] {
                    member.lives = Lives {
                        seed,
                        ..Lives::default()
                    };
                }
                if starts[row] != Start::Keep {
                    member.begin_life()?;
                }
                outcome.views.show(&member.world);
                Ok(())
            },
        )
    }

    /// Takes one action in each world. If an action or an array is wrong, no world moves.
    pub fn step(&mut self, actions: Actions<'_>, outcomes: Outcomes<'_>) -> Result<(), WorldError> {
        let (rows, autoreset) = (self.members.len(), self.autoreset);
        actions.check(rows, &self.spec().actions)?;
        outcomes.check(rows, self.widths)?;
        if self.members[0].lives.begun == 0 {
            return Err("no life has begun; call reset before step".into());
        }
        if autoreset == Autoreset::Disabled
            && let Some(row) = self.members.iter().position(|member| !member.lives.alive)
        {
            return Err(
                format!("the life in world {row} has ended; call reset before step").into(),
            );
        }
        self.each(outcomes, |row, member, outcome| {
            member.step(actions.row(row, rows), autoreset, outcome)
        })
    }

    /// Visits each world with its row of `outcomes`, and returns the error of the first that fails.
    fn each(
        &mut self,
        mut outcomes: Outcomes<'_>,
        visit: impl Fn(usize, &mut Member<W>, Outcomes<'_>) -> Result<(), WorldError> + Sync,
    ) -> Result<(), WorldError> {
        let widths = self.widths;
        let tally = Mutex::new((Duration::ZERO, Vec::new()));
        let work = |(first, members, mut outcomes): (usize, &mut [Member<W>], Outcomes<'_>)| {
            let began = Instant::now();
            let mut failures = Vec::new();
            for at in 0..members.len() {
                if let Some(next) = members.get(at + 1) {
                    next.world.prefetch();
                }
                if let Err(error) = visit(first + at, &mut members[at], outcomes.cut(1, widths)) {
                    failures.push((first + at, error));
                }
            }
            let mut tally = tally.lock().expect("tallying cannot panic");
            tally.0 += began.elapsed();
            tally.1.extend(failures);
        };
        if self.threads == 1 || self.workload < WORTH_SHARING {
            work((0, &mut self.members, outcomes));
        } else {
            let size = self.members.len().div_ceil(self.threads * JOBS_A_THREAD);
            let jobs = self
                .members
                .chunks_mut(size)
                .enumerate()
                .map(|(job, members)| {
                    let outcomes = outcomes.cut(members.len(), widths);
                    (job * size, members, outcomes)
                });
            self.crew.share(self.threads, jobs.collect(), work)?;
        }
        let (spent, failures) = tally.into_inner().expect("tallying cannot panic");
        self.workload = (7 * self.workload + spent) / 8;
        failures
            .into_iter()
            .min_by_key(|&(row, _)| row)
            .map_or(Ok(()), |(_, error)| Err(error))
    }
}
