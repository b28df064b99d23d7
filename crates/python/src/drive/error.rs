//! The drive's refusals and doubts, as Python exceptions and warnings.

use std::ffi::CString;

use iga_drive::Error;
use pyo3::exceptions::{PyUserWarning, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    iga,
    WantsError,
    PyValueError,
    "Wants have a mistake. The message points at the line and suggests a fix."
);
pyo3::create_exception!(
    iga,
    ReadingError,
    PyValueError,
    "A sense gave no usable number. The ledger is as it was before the call."
);

pub(crate) const ASSUMED_DEATH: &str = "a life terminated and nothing said that it ended well, so \
    it was taken for a death and forfeited every cost; say which it is with `success=False` \
    (always a death), `success=True` (never) or `success=lambda obs, info: ...`";

pub(crate) fn bad_wants(error: iga_drive::WantsError) -> PyErr {
    WantsError::new_err(error.to_string())
}

/// The exception for a refusal by a drive of `lanes` environments.
pub(crate) fn raise(error: Error, lanes: usize) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Wants(_) => WantsError::new_err(message),
        Error::BadReading { lane, .. } | Error::Overflow { lane, .. } if lanes > 1 => {
            ReadingError::new_err(format!("environment {lane}: {message}"))
        }
        Error::BadReading { .. } | Error::Overflow { .. } => ReadingError::new_err(message),
        Error::Imagination(cause) => match cause.downcast::<PyErr>() {
            Ok(raised) => *raised,
            Err(_) => PyValueError::new_err(message),
        },
        _ => PyValueError::new_err(message),
    }
}

/// Warns at the line that called our Python adapter.
pub(crate) fn warn(py: Python<'_>, message: &str) -> PyResult<()> {
    PyErr::warn(
        py,
        &py.get_type::<PyUserWarning>(),
        &CString::new(message)?,
        2,
    )
}
