//! Where a card's jobs are run.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Job, Outcome};
use crate::{Error, WorldSource};

/// Hears from a fleet. A job is named by its place in the list that the fleet was given.
pub trait Watcher: Sync {
    /// Whether the fleet should stop as soon as it can. Ask several times a second.
    fn is_stopped(&self) -> bool;

    /// This share of a job is done. A fleet that cannot tell need not say.
    fn advanced(&self, job: usize, share: f64);

    /// Stores what [`Job::run`] or [`Job::failed`] gave, so that the job is never run again.
    fn finished(&self, job: usize, outcomes: Vec<Outcome>) -> Result<(), Error>;
}

/// Anything that can call [`Job::run`], here or elsewhere.
pub trait Fleet {
    /// Runs the jobs in any order, and returns when all have finished or the watcher says to stop.
    ///
    /// An error is the fleet's own. Jobs that did not finish are left for the next sitting.
    fn run(&self, jobs: &[Job], watcher: &dyn Watcher) -> Result<(), Error>;
}

/// This machine, with one thread for each job under way.
pub struct LocalFleet<'a> {
    /// Makes the worlds.
    pub source: &'a dyn WorldSource,
    /// How many jobs run at once.
    pub threads: usize,
}

impl Fleet for LocalFleet<'_> {
    fn run(&self, jobs: &[Job], watcher: &dyn Watcher) -> Result<(), Error> {
        let next = AtomicUsize::new(0);
        let work = || loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let watch = |share| {
                watcher.advanced(number, share);
                match watcher.is_stopped() {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            };
            let Some(job) = jobs.get(number) else {
                return Ok(());
            };
            match job.run(self.source, watch)? {
                Some(outcomes) => watcher.finished(number, outcomes)?,
                None => return Ok(()),
            }
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..self.threads.min(jobs.len()))
                .map(|_| scope.spawn(work))
                .collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().expect("a job keeps its panics"))
        })
    }
}
