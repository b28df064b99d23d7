//! A Python function as the proposer's frozen model.

use iga_drive::{Imagine, ImagineError, Proposal};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyMapping};

use super::sensing::number;

/// `imagine(want, readings, arrival)`, which returns the readings that it would correct.
pub(super) struct Model(pub Py<PyAny>);

impl Imagine for Model {
    fn imagine(&self, proposal: Proposal<'_>, arrival: &mut [f64]) -> Result<(), ImagineError> {
        Ok(Python::attach(|py| self.call(py, proposal, arrival))?)
    }
}

impl Model {
    fn call(&self, py: Python<'_>, proposal: Proposal<'_>, arrival: &mut [f64]) -> PyResult<()> {
        let named = |values: &[f64]| proposal.senses.iter().zip(values).into_py_dict(py);
        let want = proposal.want.to_string();
        let guess = self
            .0
            .bind(py)
            .call1((want, named(proposal.readings)?, named(arrival)?))?;
        let refuse = || {
            PyTypeError::new_err(format!(
                "`imagine` returned {guess:?}, but must return a mapping from senses to numbers"
            ))
        };
        let corrections = guess.cast::<PyMapping>().map_err(|_| refuse())?;
        for (sense, reading) in proposal.senses.iter().zip(arrival) {
            if corrections.contains(sense)? {
                *reading = number(&corrections.get_item(sense)?).map_err(|_| refuse())?;
            }
        }
        Ok(())
    }
}
