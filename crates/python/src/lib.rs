//! `iga._core`: the Rust crates as Python sees them.

mod demonstrations;
mod drive;
mod fleet;
mod imagination;
mod lab;
mod loops;
mod senses;
mod training;
mod worlds;

use pyo3::prelude::*;

type Register = fn(&Bound<'_, PyModule>) -> PyResult<()>;

#[pymodule]
fn _core(core: &Bound<'_, PyModule>) -> PyResult<()> {
    let parts: &[(&str, Register)] = &[
        ("demonstrations", demonstrations::register),
        ("drive", drive::register),
        ("fleet", fleet::register),
        ("imagination", imagination::register),
        ("lab", lab::register),
        ("loops", loops::register),
        ("senses", senses::register),
        ("training", training::register),
        ("worlds", worlds::register),
    ];
    let modules = core.py().import("sys")?.getattr("modules")?;
    for (name, register) in parts {
        let path = format!("iga._core.{name}");
        let part = PyModule::new(core.py(), &path)?;
        register(&part)?;
        core.add(*name, &part)?;
        // Import statements and pickle look modules up here.
        modules.set_item(path, part)?;
    }
    core.add("__version__", env!("CARGO_PKG_VERSION"))
}
