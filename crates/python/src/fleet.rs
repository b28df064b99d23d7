//! A card's jobs on a Ray cluster. `iga._fleet` talks to Ray, and passes jobs and outcomes as JSON.

use std::ops::ControlFlow;
use std::path::PathBuf;

use iga::experiments::Error;
use iga::experiments::cards::{Card, Fleet, Job, Watcher};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::training::PythonWorlds;

/// Each job holds a copy of its card, so a long queue stays here and not in Ray.
const MOST_SENT: usize = 4096;

pyo3::create_exception!(
    iga._core.fleet,
    FleetError,
    PyRuntimeError,
    "The cluster cannot be used. This says nothing about any run."
);

/// An `iga._fleet.Cluster`.
struct RayFleet(Py<PyAny>);

/// A job's number, and either its outcomes or why there are none.
#[derive(FromPyObject)]
struct Answer {
    number: usize,
    outcomes: Option<String>,
    failure: String,
}

/// The fleet at `address`.
pub(crate) fn connect(address: &str) -> Result<Box<dyn Fleet>, Error> {
    in_python(|py| {
        let cluster = py
            .import("iga._fleet")?
            .call_method1("Cluster", (address,))?;
        Ok(Box::new(RayFleet(cluster.unbind())) as _)
    })
}

impl Fleet for RayFleet {
    fn run(&self, jobs: &[Job], watcher: &dyn Watcher) -> Result<(), Error> {
        let (mut sent, mut finished) = (0, 0);
        while finished < jobs.len() && !watcher.is_stopped() {
            if sent < jobs.len().min(finished + MOST_SENT) {
                let job = serde_json::to_string(&jobs[sent]).map_err(unreadable)?;
                in_python(|py| self.0.call_method1(py, "send", (sent, job)).map(drop))?;
                sent += 1;
            } else if let Some(answer) = self.receive()? {
                let outcomes = match answer.outcomes {
                    Some(outcomes) => serde_json::from_str(&outcomes).map_err(unreadable)?,
                    None => jobs[answer.number].failed(answer.failure),
                };
                watcher.finished(answer.number, outcomes)?;
                finished += 1;
            }
        }
        Ok(())
    }
}

impl RayFleet {
    fn receive(&self) -> Result<Option<Answer>, Error> {
        in_python(|py| self.0.bind(py).call_method0("receive")?.extract())
    }
}

impl Drop for RayFleet {
    fn drop(&mut self) {
        // Ray also ends a driver's tasks when its process does, so a failure here loses nothing.
        let _ = in_python(|py| self.0.call_method0(py, "close").map(drop));
    }
}

fn in_python<T>(work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, Error> {
    Python::attach(|py| {
        work(py).map_err(|exception| {
            Error::Refused(match exception.is_instance_of::<FleetError>(py) {
                true => exception.value(py).to_string(),
                false => format!("Ray failed, and the finished runs are kept: {exception}"),
            })
        })
    })
}

fn unreadable(cause: serde_json::Error) -> Error {
    Error::Refused(format!("a job or its outcomes cannot be sent: {cause}"))
}

/// Runs a job in `folder`, which is this machine's own, and returns its outcomes.
#[pyfunction]
fn run_job(py: Python<'_>, job: &str, folder: PathBuf) -> PyResult<String> {
    let run = || {
        let job = Job {
            folder,
            ..serde_json::from_str(job).map_err(unreadable)?
        };
        let source = PythonWorlds::default();
        // A package that this machine lacks must not go on record as a failed run.
        Card::parse(job.card.clone())?.check(&source)?;
        let outcomes = job.run(&source, |_| ControlFlow::Continue(()))?;
        serde_json::to_string(&outcomes.expect("nothing stops it")).map_err(unreadable)
    };
    py.detach(run)
        .map_err(|cause: Error| FleetError::new_err(cause.to_string()))
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("FleetError", module.py().get_type::<FleetError>())?;
    module.add_function(wrap_pyfunction!(run_job, module)?)
}
