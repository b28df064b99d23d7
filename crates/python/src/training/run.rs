//! Runs, as Python starts and reads them.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use iga::experiments::{self, Error, Progress, Recipe, WorldSource};
use iga_drive::Wants;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::Serialize;

use super::failure::raise;
use super::flinch::{Flinch, change_flinch};
use super::player::Player;
use super::source::{PythonWorlds, is_python};
use crate::drive::sensing::Channels;

/// How often the waiting thread looks for a Ctrl-C.
const POLL: Duration = Duration::from_millis(50);
/// How long training has to stop and save, before it is left at its last checkpoint.
const GRACE: Duration = Duration::from_secs(1);
const MOST_THREADS: usize = 1024;

/// The arguments of `iga.train`. Where one is absent, the world's recipe stands.
#[derive(FromPyObject)]
pub(super) struct Request {
    world: String,
    factory: Option<Py<PyAny>>,
    channels: Channels,
    success: Option<Py<PyAny>>,
    /// Text, and what to call it in errors.
    wants: Option<(String, String)>,
    task_reward: Option<f64>,
    observe: bool,
    steps: Option<u64>,
    seed: u64,
    lives: Option<usize>,
    options: String,
    learner: String,
    flinch: Option<String>,
    start: Option<PathBuf>,
    out: PathBuf,
    resume: bool,
    threads: Option<usize>,
    progress: Option<Py<PyAny>>,
}

impl Request {
    fn recipe(&self, source: &PythonWorlds) -> Result<Recipe, Error> {
        let table = |what: &str, text: &str| {
            serde_json::from_str::<toml::Table>(text)
                .map_err(|cause| Error::Refused(format!("cannot store `{what}`: {cause}")))
        };
        let mut recipe = source.recipe(&self.world);
        recipe.options.extend(table("options", &self.options)?);
        recipe.change_learner(table("learner", &self.learner)?)?;
        if let Some((text, origin)) = &self.wants {
            Wants::parse_named(text, origin)?;
        }
        recipe.wants = self.wants.as_ref().map(|(text, _)| text.clone());
        recipe.task_reward = self.task_reward.unwrap_or(f64::from(self.wants.is_none()));
        recipe.observe = self.observe;
        recipe.steps = self.steps.unwrap_or(recipe.steps);
        recipe.seed = self.seed;
        recipe.lives = self.lives.unwrap_or(recipe.lives);
        if let Some(settings) = &self.flinch {
            change_flinch(&mut recipe, source, settings)?;
        }
        if let Some(folder) = &self.start {
            experiments::Run::open(folder)?.hand_on(&mut recipe)?;
        }
        Ok(recipe)
    }

    fn open(&self, source: &PythonWorlds) -> Result<experiments::Run, Error> {
        let asked = self.recipe(source)?;
        if !(self.resume && experiments::Run::exists(&self.out)) {
            return experiments::Run::create(&self.out, asked, source);
        }
        let run = experiments::Run::open(&self.out)?;
        let stored = run.recipe();
        let (ours, theirs) = (serde_json::json!(asked), serde_json::json!(stored));
        let mut fields = ours.as_object().into_iter().flatten();
        let differing = fields.find(|&(name, value)| theirs[name] != *value);
        let difference = (differing.map(|(name, _)| name.as_str()))
            .or((asked.wants != stored.wants).then_some("wants"))
            .or((asked.start != stored.start).then_some("start"));
        match difference {
            None => Ok(run),
            Some(what) => Err(Error::at(
                &self.out,
                format!(
                    "this run was started with a different `{what}`; resume it as it was, or start a new run"
                ),
            )),
        }
    }

    /// Trains until the end, or until `stop` is set or `progress` raises.
    fn train(&self, source: &PythonWorlds, stop: &AtomicBool) -> PyResult<()> {
        let run = self.open(source).map_err(raise)?;
        let (mut told, mut outcome) = (None, Ok(()));
        let mut tell = |latest: Option<&experiments::Point>| -> PyResult<()> {
            let (Some(progress), Some(point)) = (&self.progress, latest) else {
                return Ok(());
            };
            if told.replace(point.steps) != Some(point.steps) {
                Python::attach(|py| progress.call1(py, (plain(py, point)?,)).map(drop))?;
            }
            Ok(())
        };
        let trained = run.train(source, |Progress { latest, .. }| {
            outcome = tell(latest);
            match outcome.is_err() || stop.load(Ordering::Relaxed) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        outcome?;
        if trained.map_err(raise)?.is_some() {
            tell(run.curve().map_err(raise)?.last())?;
        }
        Ok(())
    }
}

/// Trains on a pool of its own, while this thread waits and listens for signals.
#[pyfunction]
pub(super) fn train(py: Python<'_>, mut request: Request) -> PyResult<()> {
    let has_functions = !request.channels.is_empty() || request.success.is_some();
    if has_functions && !is_python(&request.world) {
        return Err(PyValueError::new_err(format!(
            "`{}` runs in Rust and cannot call channels or success; \
             train on its Gymnasium id, such as \"gym:iga/Crafter-v0\"",
            request.world
        )));
    }
    if let Some(count) = request
        .threads
        .filter(|count| !(1..=MOST_THREADS).contains(count))
    {
        let problem = format!("threads is {count}, but must be from 1 to {MOST_THREADS}");
        return Err(PyValueError::new_err(problem));
    }
    let source = PythonWorlds {
        factory: request.factory.take(),
        channels: std::mem::take(&mut request.channels),
        success: request.success.take(),
        ..PythonWorlds::default()
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(request.threads.unwrap_or(0))
        .build();
    let pool =
        pool.map_err(|cause| PyValueError::new_err(format!("cannot start threads: {cause}")))?;
    let (stop, abandon) = (
        Arc::new(AtomicBool::new(false)),
        source.is_abandoned.clone(),
    );
    let ((sender, receiver), told) = (mpsc::channel(), stop.clone());
    pool.spawn(move || {
        // A panic that reached the pool would abort the interpreter.
        let outcome = catch_unwind(AssertUnwindSafe(move || request.train(&source, &told)));
        let _ = sender.send(outcome);
    });
    py.detach(move || wait(&receiver, &stop, &abandon))
}

/// Waits for training to end. A signal's exception asks it to stop, and a second one leaves it behind.
fn wait(
    receiver: &Receiver<std::thread::Result<PyResult<()>>>,
    stop: &AtomicBool,
    abandon: &AtomicBool,
) -> PyResult<()> {
    let mut interrupt: Option<(PyErr, Instant)> = None;
    loop {
        if let Ok(outcome) = receiver.recv_timeout(POLL) {
            let outcome = outcome.unwrap_or_else(|panic| resume_unwind(panic));
            return interrupt.map_or(outcome, |(signal, _)| Err(signal));
        }
        match (Python::attach(|py| py.check_signals()), &interrupt) {
            (Ok(()), None) => {}
            (Err(signal), None) => {
                stop.store(true, Ordering::Relaxed);
                interrupt = Some((signal, Instant::now()));
            }
            (Ok(()), Some((_, since))) => abandon.store(since.elapsed() > GRACE, Ordering::Relaxed),
            (Err(signal), Some(_)) => {
                abandon.store(true, Ordering::Relaxed);
                return Err(signal);
            }
        }
    }
}

/// A value as dicts, lists and numbers.
pub(crate) fn plain<'py>(py: Python<'py>, value: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    let text = serde_json::to_string(value).map_err(|it| PyValueError::new_err(it.to_string()))?;
    py.import("json")?.call_method1("loads", (text,))
}

/// A run's folder.
#[pyclass(module = "iga._core.training", frozen)]
pub(super) struct Run(experiments::Run);

#[pymethods]
impl Run {
    #[new]
    fn new(folder: PathBuf) -> PyResult<Self> {
        experiments::Run::open(&folder).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn exists(folder: PathBuf) -> bool {
        experiments::Run::exists(&folder)
    }

    #[staticmethod]
    fn new_folder(world: &str) -> PathBuf {
        experiments::Run::new_folder(world)
    }

    fn recipe<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        plain(py, self.0.recipe())
    }

    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        plain(py, &self.0.summary().map_err(raise)?)
    }

    fn curve<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        plain(py, &self.0.curve().map_err(raise)?)
    }

    fn lives<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        plain(py, &self.0.lives().map_err(raise)?)
    }

    /// The instruments that its wants read, as saved.
    fn senses(&self) -> Option<Vec<u8>> {
        self.0.recipe().senses.as_ref().map(|it| it.to_bytes())
    }

    fn flinch(&self) -> Option<Flinch> {
        self.0.recipe().armed.clone().map(Flinch)
    }

    fn player(&self, seed: u64) -> PyResult<Player> {
        Player::of_run(&self.0, seed).map_err(raise)
    }
}
