//! `iga._core.drive`.

mod apis;
mod append;
mod books;
pub(crate) mod error;
mod imagine;
mod latest;
mod ledger;
mod outcome;
mod payer;
mod report;
mod score;
pub(crate) mod sensing;

use std::path::PathBuf;

use iga_drive::Wants;
use pyo3::prelude::*;

/// The text of a wants file.
#[pyfunction]
fn read_wants(path: PathBuf) -> PyResult<String> {
    Wants::read_text(&path).map_err(error::bad_wants)
}

/// A sense's name as wants text spells it.
#[pyfunction]
fn quote_sense(name: &str) -> String {
    iga_drive::quote_sense(name).into_owned()
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = module.py();
    module.add("ReadingError", py.get_type::<error::ReadingError>())?;
    module.add("WantsError", py.get_type::<error::WantsError>())?;
    module.add_class::<ledger::Ledger>()?;
    module.add_function(wrap_pyfunction!(append::append, module)?)?;
    module.add_function(wrap_pyfunction!(quote_sense, module)?)?;
    module.add_function(wrap_pyfunction!(read_wants, module)?)?;
    module.add_function(wrap_pyfunction!(score::score, module)?)
}
