//! `iga._core.worlds`: batches of any named world, for the Gymnasium adapters.

mod batch;
mod crafter;
mod guarded;
mod lab;
mod lifelong;
mod recorded;

use pyo3::prelude::*;

/// Every world that can be made by name.
#[pyfunction]
fn names() -> Vec<&'static str> {
    iga_worlds::names().collect()
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<batch::Batch>()?;
    module.add_class::<lab::Labs>()?;
    module.add_class::<lab::Demonstrators>()?;
    module.add_function(wrap_pyfunction!(names, module)?)?;
    module.add_function(wrap_pyfunction!(crafter::crafter_score, module)?)?;
    module.add_function(wrap_pyfunction!(crafter::crafter_symbols, module)?)?;
    module.add("TOYS", Vec::from_iter(iga_worlds::toys::Toy::names()))?;
    module.add("CRAFTER_THINGS", iga_worlds::crafter::THINGS)
}
