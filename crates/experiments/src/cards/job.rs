//! The unit of a card's work, which can be sent to another machine.

use std::any::Any;
use std::fmt;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::arms::Task;
use super::metric::{Evidence, Metric, Over};
use super::place::Place;
use super::{Arm, Card, CardText, Outcome};
use crate::{Error, Point, WorldSource};

/// What a card is run for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// To see that it runs: one development seed, and a sliver of the budget.
    Smoke,
    /// To tune it: the development seeds, and the whole budget.
    Development,
    /// For the verdict.
    Judged,
}

impl Mode {
    /// The card's seeds for this purpose.
    pub fn seeds(self, card: &Card) -> &[u64] {
        match self {
            Self::Smoke => &card.seeds.development[..1],
            Self::Development => &card.seeds.development,
            Self::Judged => &card.seeds.judged,
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Smoke => "smoke",
            Self::Development => "development",
            Self::Judged => "judged",
        })
    }
}

/// One arm on one seed, with any arms that go on from it. It needs no file and no other job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// The whole card.
    pub card: CardText,
    /// The arms to run, in this order.
    pub arms: Vec<String>,
    /// The seed.
    pub seed: u64,
    /// What it is run for.
    pub mode: Mode,
    /// Where its runs go, and resume from. Any folder gives the same outcomes.
    pub folder: PathBuf,
}

impl Job {
    /// Runs the job on one thread, and gives an outcome for each arm. Errors and panics become failures.
    ///
    /// `watch` is told the share that is done. If it breaks, the work is saved and this returns `None`.
    ///
    /// # Errors
    ///
    /// If a run's files cannot be written or read, as on a full disk, which says nothing about an arm.
    pub fn run(
        &self,
        source: &dyn WorldSource,
        watch: impl Fn(f64) -> ControlFlow<()> + Sync,
    ) -> Result<Option<Vec<Outcome>>, Error> {
        let run = || {
            let card = Card::parse(self.card.clone())?;
            let arms = self
                .arms
                .iter()
                .map(|name| card.arm(name).map_err(Error::Refused));
            let arms = arms.collect::<Result<Vec<_>, _>>()?;
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
            let pool =
                pool.map_err(|cause| Error::Refused(format!("cannot start a thread: {cause}")))?;
            Ok(pool.install(|| self.run_arms(&card, &arms, source, &watch)))
        };
        run().unwrap_or_else(|cause: Error| Ok(Some(self.failed(cause))))
    }

    /// The outcomes of a job that could not be run, for this reason.
    pub fn failed(&self, cause: impl fmt::Display) -> Vec<Outcome> {
        self.arms
            .iter()
            .map(|arm| Outcome::failed(arm, self.seed, &cause))
            .collect()
    }

    fn run_arms(
        &self,
        card: &Card,
        arms: &[&Arm],
        source: &dyn WorldSource,
        watch: &(dyn Fn(f64) -> ControlFlow<()> + Sync),
    ) -> Result<Option<Vec<Outcome>>, Error> {
        let (total, mut done) = (arms.iter().map(|arm| arm.work()).sum::<f64>(), 0.0);
        let mut outcomes = Vec::new();
        for arm in arms {
            let task = Task {
                job: self,
                arm: &arm.name,
                is_first: self.mode.seeds(card)[0] == self.seed,
                place: Place::root(&card.text).at("arms").at(&arm.name),
                source,
                watch: &|share| watch((done + share * arm.work()) / total),
            };
            if (task.watch)(0.0).is_break() {
                return Ok(None);
            }
            let started = Instant::now();
            let has_failed =
                |it: &&Outcome| Some(it.arm.as_str()) == arm.from() && it.failure.is_some();
            let evidence = match outcomes.iter().find(has_failed) {
                Some(earlier) => Err(Error::Refused(format!(
                    "it goes on from `{}`, which failed",
                    earlier.arm
                ))),
                None => catch_unwind(AssertUnwindSafe(|| arm.kind.run(&task)))
                    .unwrap_or_else(|panic| Err(Error::Refused(panic_message(panic)))),
            };
            outcomes.push(match evidence {
                Ok(Some(evidence)) => self.outcome(card, arm, &evidence, started),
                Ok(None) => return Ok(None),
                Err(cause @ Error::File { .. }) => return Err(cause),
                // An error in a run that is being stopped says nothing about the arm.
                Err(_) if (task.watch)(1.0).is_break() => return Ok(None),
                Err(cause) => Outcome::failed(&arm.name, self.seed, cause),
            });
            done += arm.work();
        }
        Ok(Some(outcomes))
    }

    fn outcome(&self, card: &Card, arm: &Arm, evidence: &Evidence, started: Instant) -> Outcome {
        let value = |metric: &Metric| Some((metric.name.clone(), metric.take(evidence)?));
        let stretches = arm.kind.stretches();
        let curve = |metric: &Metric| {
            let stretch_of = |point: &Point| {
                (point.steps * stretches)
                    .div_ceil(evidence.steps)
                    .min(stretches)
            };
            let points = |stretch| {
                evidence
                    .curve
                    .iter()
                    .filter(move |it| stretch_of(it) == stretch)
            };
            let values =
                (1..=stretches).map(|stretch| metric.pooled(points(stretch)).map(|it| it as f32));
            let values: Vec<_> = values.collect();
            values
                .iter()
                .any(Option::is_some)
                .then(|| (metric.name.clone(), values))
        };
        let means = card
            .metrics
            .iter()
            .filter(|metric| metric.over == Over::Mean);
        let seconds = started.elapsed().as_secs_f64().max(evidence.seconds);
        Outcome {
            arm: arm.name.clone(),
            seed: self.seed,
            failure: None,
            metrics: card.metrics.iter().filter_map(value).collect(),
            steps: evidence.steps,
            seconds: (100.0 * seconds).round() / 100.0,
            curves: means.filter_map(curve).collect(),
            findings: evidence.findings.clone(),
        }
    }
}

fn panic_message(panic: Box<dyn Any + Send>) -> String {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    let message = owned.or(panic.downcast_ref::<&str>().copied());
    format!("it panicked: {}", message.unwrap_or("with no message"))
}
