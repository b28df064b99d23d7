//! Trains a run to its end, or until it is told to stop.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use iga_drive::{Audit, Drive};
use iga_learn::{Losses, Trainer};
use iga_worlds::World;
use serde::{Deserialize, Serialize};

use super::checkpoint::{self, Books};
use super::evaluate::evaluate;
use super::{CHECKPOINT, LIVES, METRICS, POLICY, Run, SUMMARY, Summary};
use crate::measures::Tally;
use crate::{Driven, Error, Measures, WorldSource, files};

/// The most points on a learning curve.
const POINTS: u64 = 100;
/// The most work that a kill can cost.
const CHECKPOINT_EVERY: Duration = Duration::from_secs(5);

/// One point of a learning curve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Steps trained so far.
    pub steps: u64,
    /// Lives that ended since the point before.
    pub lives: u64,
    /// Means over those lives.
    pub measures: Measures,
    /// Standard errors of the main means, if there were two lives or more.
    #[serde(default, skip_serializing_if = "Measures::is_empty")]
    pub errors: Measures,
    /// The learner's figures for its last update.
    pub losses: Losses,
}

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
        let _lock = self.lock()?;
        if self.is_finished() {
            return self.summary().map(Some);
        }
        let (mut trainer, mut books) = self.take_up(source)?;
        let names = trainer.worlds()[0].spec().measures.clone();
        let mut unsaved = Instant::now();
        while !trainer.is_done() {
            let stop = watch(Progress {
                steps: trainer.steps(),
                latest: books.curve.last(),
            })
            .is_break();
            if stop || unsaved.elapsed() >= CHECKPOINT_EVERY {
                books.seconds += std::mem::replace(&mut unsaved, Instant::now())
                    .elapsed()
                    .as_secs_f64();
                self.save(&trainer, &books)?;
            }
            if stop {
                return Ok(None);
            }
            let iteration = trainer.iterate()?;
            iteration
                .lives
                .iter()
                .for_each(|life| books.recent.add(life));
            let stretch = |steps: u64| steps / self.recipe.steps.div_ceil(POINTS);
            let last = books.curve.last().map_or(0, |point| point.steps);
            if books.recent.lives > 0
                && (stretch(trainer.steps()) > stretch(last) || trainer.is_done())
            {
                let recent = std::mem::take(&mut books.recent);
                let (steps, lives, losses) = (trainer.steps(), recent.lives, iteration.losses);
                books.curve.push(Point {
                    steps,
                    lives,
                    measures: recent.means(&names),
                    errors: recent.errors(&names),
                    losses,
                });
            }
        }
        books.seconds += unsaved.elapsed().as_secs_f64();
        self.save(&trainer, &books)?;
        self.finish(source, &trainer, books).map(Some)
    }

    fn take_up(&self, source: &dyn WorldSource) -> Result<(Trainer<Driven>, Books), Error> {
        let recipe = &self.recipe;
        recipe.learner.check()?;
        let worlds = recipe.worlds(source, recipe.learner.worlds)?;
        let wants = worlds[0].drive().wants().to_string();
        let (settings, path) = (recipe.learner.clone(), self.path(CHECKPOINT));
        if path.exists() {
            let (books, learner) = checkpoint::read(&path)?;
            if books.wants != wants {
                let cause = "these wants changed in mid-run; put them back, or start a new run";
                return Err(Error::at(&self.path(super::WANTS), cause));
            }
            return match Trainer::resume(worlds, settings, recipe.seed, recipe.steps, &learner) {
                Ok(trainer) => Ok((trainer, books)),
                Err(iga_learn::Error::World(cause)) => Err(cause.into()),
                Err(cause) => Err(Error::at(&path, cause)),
            };
        }
        let names = worlds[0].spec().measures.clone();
        let mut trainer = Trainer::new(worlds, settings, recipe.seed, recipe.steps)?;
        recipe
            .start
            .iter()
            .try_for_each(|policy| trainer.warm_start(policy))?;
        let lives = evaluate(recipe, source, trainer.policy())?;
        let before = Tally::of(lives.iter().map(|(life, _)| life));
        Ok((
            trainer,
            Books {
                before: before.means(&names),
                before_errors: before.errors(&names),
                wants,
                ..Books::default()
            },
        ))
    }

    fn save(&self, trainer: &Trainer<Driven>, books: &Books) -> Result<(), Error> {
        let ledger = merged(&books.ledger, trainer, |drive| drive.closed_audit().clone());
        checkpoint::write(
            &self.path(CHECKPOINT),
            &Books {
                ledger,
                ..books.clone()
            },
            &trainer.checkpoint(),
        )?;
        files::write_lines(&self.path(METRICS), &books.curve)
    }

    fn finish(
        &self,
        source: &dyn WorldSource,
        trainer: &Trainer<Driven>,
        books: Books,
    ) -> Result<Summary, Error> {
        let names = &trainer.worlds()[0].spec().measures;
        let lives = evaluate(&self.recipe, source, trainer.policy())?;
        let after = Tally::of(lives.iter().map(|(life, _)| life));
        let summary = Summary {
            world: self.recipe.world.clone(),
            steps: trainer.steps(),
            seconds: books.seconds,
            wants: books.wants,
            lives: lives.len(),
            before: books.before,
            before_errors: books.before_errors,
            after: after.means(names),
            after_errors: after.errors(names),
            ledger: merged(&books.ledger, trainer, Drive::audit),
        };
        let lives: Vec<_> = lives
            .into_iter()
            .map(|(life, steps)| super::Evaluated::new(names, &life, steps))
            .collect();
        files::write(&self.path(POLICY), trainer.policy().to_bytes())?;
        files::write_lines(&self.path(LIVES), &lives)?;
        files::write_json(&self.path(SUMMARY), &summary)?;
        let checkpoint = self.path(CHECKPOINT);
        std::fs::remove_file(&checkpoint).map_err(|cause| Error::at(&checkpoint, cause))?;
        Ok(summary)
    }
}

/// The audit of earlier sittings, with this one's added.
fn merged(earlier: &Audit, trainer: &Trainer<Driven>, audit: impl Fn(&Drive) -> Audit) -> Audit {
    let mut total = earlier.clone();
    trainer
        .worlds()
        .iter()
        .for_each(|world| total.merge(&audit(world.drive())));
    total
}
