//! The imagining agent, with parts that Python supplies.

mod agent;
mod callbacks;
mod setup;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    iga.imagination,
    NotFrozenError,
    PyRuntimeError,
    "The latent or an evaluator no longer answers as it did when the agent began."
);

/// The exception for any of the agent's errors.
fn raise(error: impl Into<iga::experiments::Error>) -> PyErr {
    use iga::experiments::Error::{Imagination, World};
    use iga::imagination::Error::{Supplied, Thawed};
    match error.into() {
        Imagination(Supplied(cause)) => crate::training::raise(World(cause)),
        Imagination(thawed @ Thawed(_)) => NotFrozenError::new_err(thawed.to_string()),
        other => crate::training::raise(other),
    }
}

/// A table of settings that came as JSON.
fn table(what: &str, json: &str) -> PyResult<toml::Table> {
    serde_json::from_str(json)
        .map_err(|cause| PyValueError::new_err(format!("cannot use these {what}: {cause}")))
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("NotFrozenError", module.py().get_type::<NotFrozenError>())?;
    module.add_class::<setup::Setup>()?;
    module.add_class::<agent::Agent>()
}
