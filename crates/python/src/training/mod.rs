//! The command line and the learner, with the worlds that only Python can make.

use std::ffi::OsString;

use iga::experiments::NativeWorlds;
use pyo3::prelude::*;

/// Runs the command line on `arguments`, which leave out the program's name, and returns its exit code.
#[pyfunction]
fn command_line(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    let arguments = std::iter::once("iga".into()).chain(arguments);
    py.detach(|| iga::cli::main(arguments, &NativeWorlds))
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(command_line, module)?)
}
