//! Carries Python's exceptions through Rust and back, with their tracebacks.

use std::fmt;

use iga::experiments::Error;
use iga_worlds::WorldError;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::drive::error::{ReadingError, bad_wants, raise as raise_drive};

pyo3::create_exception!(
    iga.training,
    EnvError,
    PyValueError,
    "An environment cannot be made, or its observations or actions cannot be learned."
);

/// An exception, and how the command line shows it.
#[derive(Debug)]
struct Raised {
    exception: PyErr,
    text: String,
}

impl fmt::Display for Raised {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl std::error::Error for Raised {}

/// Does a world's work in Python.
pub(crate) fn in_python<T>(work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, WorldError> {
    Python::attach(|py| {
        work(py).map_err(|exception| {
            let text = describe(py, &exception).unwrap_or_else(|_| exception.to_string());
            Raised { exception, text }.into()
        })
    })
}

fn describe(py: Python<'_>, exception: &PyErr) -> PyResult<String> {
    let is_ours = exception.is_instance_of::<EnvError>(py)
        || exception.is_instance_of::<ReadingError>(py)
        || exception.is_instance_of::<crate::drive::error::WantsError>(py);
    if is_ours {
        return Ok(exception.value(py).to_string());
    }
    let format = py.import("traceback")?.getattr("format_exception")?;
    let lines: Vec<String> = format.call1((exception.clone_ref(py),))?.extract()?;
    Ok(format!(
        "the environment raised an exception\n{}",
        lines.concat().trim_end()
    ))
}

/// The exception for an error: the very one that was raised, if it began in Python.
pub(crate) fn raise(error: Error) -> PyErr {
    match error {
        Error::Wants(mistake) => bad_wants(mistake),
        Error::Drive(refusal) => raise_drive(refusal, 1),
        Error::World(cause) => match cause.downcast::<Raised>() {
            Ok(raised) => raised.exception,
            Err(cause) => match cause.downcast::<iga_drive::Error>() {
                Ok(refusal) => raise_drive(*refusal, 1),
                Err(cause) => EnvError::new_err(cause.to_string()),
            },
        },
        Error::Flinch(unarmed @ iga::flinch::Error::Unarmed(_)) => {
            super::flinch::NotArmedError::new_err(unarmed.to_string())
        }
        other => PyValueError::new_err(other.to_string()),
    }
}
