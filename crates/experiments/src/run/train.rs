//! Trains a run to its end, or until it is told to stop.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::checkpoint::{self, Books};
use super::pupil::Pupil;
use super::{CHECKPOINT, LIVES, METRICS, Point, Run, SUMMARY, Summary};
use crate::lock::Lock;
use crate::measures::Tally;
use crate::{Error, WorldSource, files};

/// The most work that a kill can cost.
const CHECKPOINT_EVERY: Duration = Duration::from_secs(5);

/// How far training has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// Steps trained so far.
    pub steps: u64,
    /// The curve's newest point.
    pub latest: Option<&'a Point>,
}

impl Run {
    /// Trains from the start or the last checkpoint, on the current rayon pool, then judges the policy.
    ///
    /// If `watch` breaks, the run is saved and this returns `None`. However often
    /// a run is stopped or killed, it ends just as an unbroken one would.
    pub fn train(
        &self,
        source: &dyn WorldSource,
        mut watch: impl FnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<Option<Summary>, Error> {
        let _lock = Lock::take(&self.folder, "another process is training this run")?;
        if self.is_finished() {
            // A kill may have come just before this.
            std::fs::remove_file(self.path(CHECKPOINT)).ok();
            return self.summary().map(Some);
        }
        files::sweep(&self.folder);
        let (mut pupil, mut books) = self.take_up(source)?;
        let mut unsaved = Instant::now();
        while pupil.steps() < self.recipe.steps {
            let stop = watch(Progress {
                steps: pupil.steps(),
                latest: books.learning.curve.last(),
            })
            .is_break();
            if stop || unsaved.elapsed() >= CHECKPOINT_EVERY {
                books.seconds += std::mem::replace(&mut unsaved, Instant::now())
                    .elapsed()
                    .as_secs_f64();
                self.save(&*pupil, &books)?;
            }
            if stop {
                return Ok(None);
            }
            let iteration = pupil.iterate()?;
            (books.learning).add(
                iteration,
                pupil.measures(),
                pupil.steps(),
                self.recipe.steps,
            );
        }
        books.seconds += unsaved.elapsed().as_secs_f64();
        self.save(&*pupil, &books)?;
        self.finish(source, &*pupil, books).map(Some)
    }

    fn take_up(&self, source: &dyn WorldSource) -> Result<(Box<dyn Pupil>, Books), Error> {
        let path = self.path(CHECKPOINT);
        if path.exists() {
            let (books, saved) = checkpoint::read(&path)?;
            let recipe = &self.recipe;
            // Other wants may not fit the checkpoint, which would then pass for damaged.
            if recipe.imagination.is_none() && books.wants != recipe.wants_in_force(source)? {
                let cause = "these wants changed in mid-run; put them back, or start a new run";
                return Err(Error::at(&self.path(super::WANTS), cause));
            }
            return match recipe.pupil(source, Some(&saved)) {
                Ok(pupil) => Ok((pupil, books)),
                Err(cause @ (Error::Learner(_) | Error::Imagination(_))) => {
                    Err(Error::at(&path, cause))
                }
                Err(other) => Err(other),
            };
        }
        let pupil = self.recipe.pupil(source, None)?;
        let lives = pupil.judge(&self.recipe, source)?;
        let before = Tally::of(lives.iter().map(|(life, _)| life));
        let books = Books {
            before: before.means(pupil.measures()),
            before_errors: before.errors(pupil.measures()),
            wants: pupil.wants(),
            ..Books::default()
        };
        Ok((pupil, books))
    }

    fn save(&self, pupil: &dyn Pupil, books: &Books) -> Result<(), Error> {
        let books = Books {
            ledger: pupil.ledger(&books.ledger, false),
            ..books.clone()
        };
        checkpoint::write(&self.path(CHECKPOINT), &books, &pupil.checkpoint()?)?;
        files::write_lines(&self.path(METRICS), &books.learning.curve)
    }

    fn finish(
        &self,
        source: &dyn WorldSource,
        pupil: &dyn Pupil,
        books: Books,
    ) -> Result<Summary, Error> {
        let judged = pupil.judge(&self.recipe, source)?;
        let (lives, stored): (Vec<_>, Vec<_>) = judged.into_iter().unzip();
        let after = Tally::of(&lives);
        let summary = Summary {
            world: self.recipe.world.clone(),
            steps: pupil.steps(),
            seconds: books.seconds,
            wants: books.wants,
            lives: lives.len(),
            before: books.before,
            before_errors: books.before_errors,
            after: after.means(pupil.measures()),
            after_errors: after.errors(pupil.measures()),
            ledger: pupil.ledger(&books.ledger, true),
        };
        let (name, learned) = pupil.learned()?;
        files::write(&self.path(name), learned)?;
        files::write_lines(&self.path(LIVES), &stored)?;
        files::write_json(&self.path(SUMMARY), &summary)?;
        let checkpoint = self.path(CHECKPOINT);
        std::fs::remove_file(&checkpoint).map_err(|cause| Error::at(&checkpoint, cause))?;
        Ok(summary)
    }
}
