//! `iga._core.loops`.

use iga_drive::loops::{
    self, Description, Key, Outcome, Search, SearchError, Subject, SubjectError,
};
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

type Parts<'py> = (PyBackedBytes, Vec<PyReadonlyArray1<'py, f64>>);

/// An environment behind two functions, each of which also returns the key's parts.
struct Calls<'py> {
    reset: Bound<'py, PyAny>,
    step: Bound<'py, PyAny>,
    description: Description,
    latest: Option<Parts<'py>>,
}

impl Subject for Calls<'_> {
    fn describe(&self) -> Description {
        self.description.clone()
    }

    fn reset(&mut self, seed: u64) -> Result<(), SubjectError> {
        self.latest = Some(self.reset.call1((seed,))?.extract()?);
        Ok(())
    }

    fn step(&mut self, action: usize) -> Result<Outcome, SubjectError> {
        let (pay, terminated, truncated, parts) = self.step.call1((action,))?.extract()?;
        self.latest = Some(parts);
        Ok(Outcome {
            pay,
            terminated,
            truncated,
        })
    }

    fn key(&mut self, key: &mut Key) {
        if let Some((exact, numbers)) = self.latest.take() {
            key.exact.extend_from_slice(&exact);
            numbers
                .iter()
                .for_each(|part| key.numbers.extend(part.as_array()));
        }
    }
}

/// Returns the report as JSON and in words.
#[pyfunction]
fn find<'py>(
    reset: Bound<'py, PyAny>,
    step: Bound<'py, PyAny>,
    actions: Vec<String>,
    every_action: bool,
    whole_state: bool,
    steps: u64,
    seed: u64,
) -> PyResult<(String, String)> {
    let description = Description {
        actions,
        every_action,
        whole_state,
    };
    let mut calls = Calls {
        reset,
        step,
        description,
        latest: None,
    };
    let report = loops::find(&mut calls, Search { steps, seed }).map_err(|error| match error {
        SearchError::Subject(cause) => match cause.downcast::<PyErr>() {
            Ok(raised) => *raised,
            Err(other) => PyValueError::new_err(other.to_string()),
        },
        other => PyValueError::new_err(other.to_string()),
    })?;
    let json = serde_json::to_string(&report).expect("a report holds no maps");
    Ok((json, report.to_string()))
}

#[pyfunction]
fn box_actions(low: Vec<f64>, high: Vec<f64>) -> Vec<Vec<f64>> {
    loops::box_actions(&low, &high)
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("MOST_ACTIONS", loops::MOST_ACTIONS)?;
    module.add_function(wrap_pyfunction!(box_actions, module)?)?;
    module.add_function(wrap_pyfunction!(find, module)?)
}
