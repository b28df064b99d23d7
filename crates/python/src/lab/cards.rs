//! A Python agent in the scientist's place on a card.

use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use iga::cli::Trial;
use iga::experiments::cards::{LocalFleet, Mode};
use iga::experiments::{Error, NativeWorlds, Recipe, WorldRequest, WorldSource};
use iga::probes::{Agent, AgentError, Probe, Task, Transition};
use iga_worlds::lab::View;
use iga_worlds::{Ending, World, WorldError};
use pyo3::prelude::*;

use super::agent::PythonAgent;
use super::refuse;

const POLL: Duration = Duration::from_millis(50);

/// A new agent from `factory`, which is a callable or its name.
pub(crate) fn make_agent(
    factory: impl for<'py> IntoPyObject<'py>,
    seed: u64,
) -> Result<Box<dyn Agent>, Error> {
    let made = Python::attach(|py| {
        let cards = py.import("iga.lab.cards")?;
        PythonAgent::new(&cards.call_method1("make_agent", (factory, seed))?)
    });
    match made {
        Ok(agent) => Ok(Box::new(Traced(Box::new(agent)))),
        Err(exception) => Err(Error::Refused(traced(exception.into()).to_string())),
    }
}

/// A card keeps a failure as text, so the text must say where it happened.
fn traced(cause: AgentError) -> AgentError {
    let Some(exception) = cause.downcast_ref::<PyErr>() else {
        return cause;
    };
    let text = Python::attach(|py| {
        let cards = py.import("iga.lab.cards")?;
        (cards.call_method1("describe", (exception.clone_ref(py),))?).extract::<String>()
    });
    text.map_or(cause, Into::into)
}

/// An agent whose exceptions become their tracebacks.
struct Traced(Box<dyn Agent>);

impl Agent for Traced {
    fn act(&mut self, view: &View, task: Task) -> Result<usize, AgentError> {
        self.0.act(view, task).map_err(traced)
    }

    fn observe(&mut self, step: &Transition<'_>) -> Result<(), AgentError> {
        self.0.observe(step).map_err(traced)
    }

    fn end_episode(&mut self, ending: Ending) -> Result<(), AgentError> {
        self.0.end_episode(ending).map_err(traced)
    }

    fn predict(&self, probe: &Probe) -> Result<f64, AgentError> {
        self.0.predict(probe).map_err(traced)
    }

    fn predict_each(&self, probes: &[Probe]) -> Result<Vec<f64>, AgentError> {
        self.0.predict_each(probes).map_err(traced)
    }

    fn fork(&self) -> Result<Box<dyn Agent>, AgentError> {
        Ok(Box::new(Self(self.0.fork().map_err(traced)?)))
    }
}

/// The native worlds, and a factory that has no name by which to import it.
struct Given<'a> {
    name: &'a str,
    factory: Py<PyAny>,
}

impl WorldSource for Given<'_> {
    fn make(&self, request: WorldRequest<'_>) -> Result<Vec<Box<dyn World>>, WorldError> {
        NativeWorlds.make(request)
    }

    fn recipe(&self, name: &str) -> Recipe {
        NativeWorlds.recipe(name)
    }

    fn agent(&self, name: &str, seed: u64) -> Result<Box<dyn Agent>, Error> {
        match name == self.name {
            true => make_agent(&self.factory, seed),
            false => make_agent(name, seed),
        }
    }
}

/// Runs a card with agents from `factory`, and returns what came of it as JSON and as text.
#[pyfunction]
pub(super) fn run_card(
    py: Python<'_>,
    card: &str,
    name: &str,
    factory: Py<PyAny>,
    mode: &str,
    seeds: Option<NonZeroUsize>,
) -> PyResult<(String, String)> {
    let trial = Trial {
        card,
        agent: name,
        mode: serde_json::from_value::<Mode>(mode.into()).map_err(refuse)?,
        seeds,
        arms: &[],
    };
    let (source, stop) = (&Given { name, factory }, AtomicBool::new(false));
    let run = || {
        let fleet = LocalFleet { source, threads: 1 };
        trial.run(source, &fleet, &|| stop.load(Ordering::Relaxed))
    };
    // Only this thread hears signals.
    let tried = py.detach(|| {
        std::thread::scope(|scope| {
            let (worker, mut signals) = (scope.spawn(run), Ok(()));
            while !worker.is_finished() && signals.is_ok() {
                std::thread::sleep(POLL);
                signals = Python::attach(|py| py.check_signals());
            }
            stop.store(true, Ordering::Relaxed);
            let tried = worker.join().unwrap_or_else(|panic| resume_unwind(panic));
            signals.and(tried.map_err(refuse))
        })
    })?;
    let tried = tried.expect("only a signal stops it");
    Ok((serde_json::to_string(&tried).map_err(refuse)?, tried.text))
}
