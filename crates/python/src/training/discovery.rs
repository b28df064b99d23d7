//! Sense discovery, and the counters that it proposes.

use std::path::PathBuf;

use iga::discovery::Counters;
use iga::experiments::{Discovery, Error, Run};
use iga_drive::Wants;
use iga_worlds::{ActionSpace, Observations, Spec};
use pyo3::prelude::*;

use super::encoder::{Encoder, Named, Part};
use super::failure::{in_python, raise};
use super::run::plain;
use super::source::PythonWorlds;
use crate::drive::error::bad_wants;
use crate::drive::sensing::Channels;

/// Mines a run, writes the proposed wants to `out`, and gives their text and the findings.
#[pyfunction]
pub(super) fn discover<'py>(
    py: Python<'py>,
    folder: PathBuf,
    out: PathBuf,
    steps: Option<u64>,
    factory: Option<Py<PyAny>>,
    channels: Channels,
    success: Option<Py<PyAny>>,
) -> PyResult<(String, Bound<'py, PyAny>)> {
    let source = PythonWorlds {
        factory,
        channels,
        success,
        ..PythonWorlds::default()
    };
    let mine = || {
        let run = Run::open(&folder)?;
        Discovery::check_place(&out)?;
        let discovery = run.discover(&source, steps, || in_python(|py| py.check_signals()))?;
        discovery.save(&out)?;
        Ok::<_, Error>(discovery)
    };
    let Discovery { findings, wants } = py.detach(mine).map_err(raise)?;
    Ok((wants, plain(py, &findings)?))
}

/// The names of the senses that some wants count.
#[pyfunction]
pub(super) fn counted_senses(wants: &str, origin: &str) -> PyResult<Vec<String>> {
    let wants = Wants::parse_named(wants, origin).map_err(bad_wants)?;
    Ok(wants.counts().iter().map(|it| it.name.clone()).collect())
}

/// The `count` lines of some wants, compiled for the observations of one space.
#[pyclass(module = "iga._core.training", frozen)]
pub(super) struct Tally {
    counters: Counters,
    encoder: Encoder,
    width: usize,
}

#[pymethods]
impl Tally {
    #[new]
    fn new(
        wants: (String, String),
        parts: Vec<Part>,
        legend: Vec<Named>,
        actions: Vec<String>,
        senses: Vec<String>,
    ) -> PyResult<Self> {
        let wants = Wants::parse_named(&wants.0, &wants.1).map_err(bad_wants)?;
        let encoder = Encoder::new(parts);
        let spec = Spec {
            layout: encoder.layout().clone(),
            actions: ActionSpace::Discrete(actions),
            senses,
            measures: Vec::new(),
        };
        let counters = Counters::new(&wants, &spec, encoder.legend(legend));
        Ok(Self {
            counters: counters.map_err(|cause| raise(cause.into()))?,
            width: wants.counts().len(),
            encoder,
        })
    }

    /// An observation's symbols.
    fn symbols(&self, observation: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
        let mut seen = Observations::new(self.encoder.layout(), 1);
        self.encoder.encode(observation, &mut seen)?;
        Ok(seen.symbols)
    }

    /// For each counter, 1 if it counts this step and otherwise 0.
    fn count(&self, before: &[u8], action: usize, after: &[u8]) -> Vec<f64> {
        let mut counts = vec![0.0; self.width];
        self.counters.count(before, action, after, &mut counts);
        counts
    }
}
