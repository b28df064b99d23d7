//! A Python agent behind the probes' trait.

use iga::probes::{Agent, AgentError, Place, Probe, Task, Transition};
use iga_worlds::Ending;
use iga_worlds::lab::View;
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::call::PyCallArgs;
use pyo3::conversion::FromPyObjectOwned;
use pyo3::prelude::*;

/// An `iga.lab.agent.Bridge`, which names the parts of observations and takes the snapshots.
pub(crate) struct PythonAgent(Py<PyAny>);

impl PythonAgent {
    pub fn new(agent: &Bound<'_, PyAny>) -> PyResult<Self> {
        let bridge = agent.py().import("iga.lab.agent")?.getattr("Bridge")?;
        Ok(Self(bridge.call1((agent,))?.unbind()))
    }

    fn call<'py, T: FromPyObjectOwned<'py>>(
        &self,
        py: Python<'py>,
        method: &str,
        arguments: impl PyCallArgs<'py>,
    ) -> Result<T, AgentError> {
        let returned = self.0.bind(py).call_method1(method, arguments)?;
        Ok(returned.extract().map_err(Into::<PyErr>::into)?)
    }
}

/// The bytes that the Lab's environments write for `view`.
fn bytes(view: &View) -> Vec<u8> {
    let (image, under) = (view.image.as_flattened(), view.under.as_flattened());
    [image, under, &view.hand, &[view.direction as u8]].concat()
}

fn row<'py>(py: Python<'py>, view: &View) -> Bound<'py, PyArray1<u8>> {
    PyArray1::from_vec(py, bytes(view))
}

/// The history's views and actions, the plan, the square if one is asked about, and the triple.
pub(super) type RawProbe<'py> = (
    Bound<'py, PyArray2<u8>>,
    Vec<usize>,
    Vec<usize>,
    Option<(usize, usize)>,
    (u8, u8, u8),
);

pub(super) fn raw_probes<'py>(py: Python<'py>, probes: &[Probe]) -> PyResult<Vec<RawProbe<'py>>> {
    let raw = |probe: &Probe| {
        let views = &probe.history.views;
        let rows: Vec<u8> = views.iter().flat_map(bytes).collect();
        let shape = [views.len(), rows.len() / views.len()];
        let cell = match probe.question.place {
            Place::Cell(cell) => Some((cell.x(), cell.y())),
            Place::Hand => None,
        };
        Ok((
            PyArray1::from_vec(py, rows).reshape(shape)?,
            probe.history.actions.clone(),
            probe.plan.clone(),
            cell,
            probe.question.shows.into(),
        ))
    };
    probes.iter().map(raw).collect()
}

impl Agent for PythonAgent {
    fn act(&mut self, view: &View, task: Task) -> Result<usize, AgentError> {
        let task = match task {
            Task::Explore => "explore",
            Task::Solve => "solve",
        };
        Python::attach(|py| self.call(py, "act", (row(py, view), task)))
    }

    fn observe(&mut self, step: &Transition<'_>) -> Result<(), AgentError> {
        Python::attach(|py| {
            let (before, after) = (row(py, step.before), row(py, step.after));
            let step = (
                before,
                step.action,
                after,
                step.reward,
                step.first,
                step.chosen,
            );
            self.call::<Py<PyAny>>(py, "observe", step).map(drop)
        })
    }

    fn end_episode(&mut self, ending: Ending) -> Result<(), AgentError> {
        let ending = match ending {
            Ending::Success => "success",
            Ending::Death => "death",
            Ending::TimeOut | Ending::Terminated => "time_out",
        };
        Python::attach(|py| {
            self.call::<Py<PyAny>>(py, "end_episode", (ending,))
                .map(drop)
        })
    }

    fn predict(&self, probe: &Probe) -> Result<f64, AgentError> {
        Ok(self.predict_each(std::slice::from_ref(probe))?[0])
    }

    fn fork(&self) -> Result<Box<dyn Agent>, AgentError> {
        let fork = Python::attach(|py| self.call(py, "fork", ()))?;
        Ok(Box::new(Self(fork)))
    }

    fn predict_each(&self, probes: &[Probe]) -> Result<Vec<f64>, AgentError> {
        Python::attach(|py| self.call(py, "predict_each", (raw_probes(py, probes)?,)))
    }
}
