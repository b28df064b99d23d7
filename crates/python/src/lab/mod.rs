//! `iga._core.lab`.

mod agent;
mod cards;
mod study;

use iga::probes::{CHECKPOINT_STEPS, LONGEST_HISTORY, LONGEST_PLAN, ProbeError};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pub(crate) use cards::make_agent;

/// The exception for an error: the very one that was raised, if it began in Python.
pub(crate) fn raise(error: ProbeError) -> PyErr {
    match error {
        ProbeError::Agent(cause) => cause.downcast().map_or_else(refuse, |raised| *raised),
        other => refuse(other),
    }
}

fn refuse(reason: impl ToString) -> PyErr {
    PyValueError::new_err(reason.to_string())
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("CHECKPOINT_STEPS", CHECKPOINT_STEPS)?;
    module.add("LONGEST_HISTORY", LONGEST_HISTORY)?;
    module.add("LONGEST_PLAN", LONGEST_PLAN)?;
    module.add_function(wrap_pyfunction!(cards::run_card, module)?)?;
    module.add_class::<study::Picture>()?;
    module.add_class::<study::Study>()
}
