//! The command line and the learner, with the worlds that only Python can make.

mod discovery;
mod encoder;
mod failure;
mod flinch;
mod measures;
mod player;
mod run;
mod source;
mod world;

use std::ffi::OsString;

use pyo3::prelude::*;

pub(crate) use encoder::Named;
pub(crate) use failure::{in_python, raise};
pub(crate) use flinch::Flinch;
pub(crate) use run::plain;
pub(crate) use source::PythonWorlds;

/// Runs the command line on `arguments`, which leave out the program's name, and returns its exit code.
#[pyfunction]
fn command_line(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    let arguments = std::iter::once("iga".into()).chain(arguments);
    let source = PythonWorlds::default();
    py.detach(|| iga::cli::main_with_fleet(arguments, &source, &crate::fleet::connect))
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("EnvError", module.py().get_type::<failure::EnvError>())?;
    let not_armed = module.py().get_type::<flinch::NotArmedError>();
    module.add("NotArmedError", not_armed)?;
    module.add_class::<flinch::Flinch>()?;
    module.add_class::<flinch::Lookout>()?;
    module.add_function(wrap_pyfunction!(flinch::fit_flinch, module)?)?;
    module.add_class::<discovery::Tally>()?;
    module.add_function(wrap_pyfunction!(discovery::counted_senses, module)?)?;
    module.add_function(wrap_pyfunction!(discovery::discover, module)?)?;
    module.add_class::<player::Player>()?;
    module.add_class::<run::Run>()?;
    module.add_function(wrap_pyfunction!(command_line, module)?)?;
    module.add_function(wrap_pyfunction!(run::train, module)?)
}
