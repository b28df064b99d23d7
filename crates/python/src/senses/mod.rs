//! `iga._core.senses`.

mod arrays;
mod audit;
mod bands;
mod instruments;

use iga_senses::{Error, Heads, Method};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::{PyKeyError, PyValueError};
use pyo3::prelude::*;

use self::arrays::{Recording, lives, series};
use self::audit::{Audit, Finding, GateFields};
use self::instruments::{Head, Instruments};

pyo3::create_exception!(
    iga.senses,
    AuditError,
    PyValueError,
    "A head or a latent that failed its audit was asked to freeze."
);

fn raise(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::FailedAudit { .. } | Error::FailedBands { .. } => AuditError::new_err(message),
        Error::UnknownSense { .. } => PyKeyError::new_err(message),
        Error::File { source, .. } => std::io::Error::new(source.kind(), message).into(),
        _ => PyValueError::new_err(message),
    }
}

fn method(name: &str) -> PyResult<Method> {
    let methods = [Method::Calibrated, Method::Slow];
    let found = methods
        .into_iter()
        .find(|method| method.to_string() == name);
    found.ok_or_else(|| {
        PyValueError::new_err(format!(
            "no method named {name:?}; choose from: calibrated, slow"
        ))
    })
}

#[pyfunction]
fn fit(
    py: Python<'_>,
    walk: Recording<'_>,
    method_name: &str,
    held_out: &Bound<'_, PyAny>,
    gate: GateFields,
) -> PyResult<Audit> {
    let (walk, method) = (walk.walk()?, method(method_name)?);
    let audit = if let Ok(share) = held_out.extract() {
        let (fitting, held_out) = walk.split(share).map_err(raise)?;
        py.detach(|| Heads::fit(&fitting, method).audit(&held_out, gate.into()))
    } else {
        let held_out: Recording<'_> = held_out.extract()?;
        let held_out = held_out.walk()?;
        py.detach(|| Heads::fit(&walk, method).audit(&held_out, gate.into()))
    };
    audit.map(Audit).map_err(raise)
}

#[pyfunction]
fn timescale(values: &Bound<'_, PyAny>, labels: &Bound<'_, PyAny>) -> PyResult<Option<f64>> {
    iga_senses::timescale(&series("the series", values)?, &lives(labels)?).map_err(raise)
}

#[pyfunction]
fn find_window<'py>(
    py: Python<'py>,
    walk: Recording<'py>,
    name: &str,
    method_name: &str,
) -> PyResult<Bound<'py, PyAny>> {
    let (walk, method) = (walk.walk()?, method(method_name)?);
    let window = py.detach(|| iga_senses::find_window(&walk, name, method));
    arrays::mask(py, walk.shape(), &window.map_err(raise)?)
}

type Feature<'py> = (Bound<'py, PyArray1<f64>>, f64, f64);

#[pyfunction]
fn slow_features<'py>(
    py: Python<'py>,
    walk: Recording<'py>,
    lag: usize,
) -> PyResult<Vec<Feature<'py>>> {
    let walk = walk.walk()?;
    let window: Vec<u32> = (0..).take(walk.shape().iter().product()).collect();
    let features = py.detach(|| iga_senses::slow_features(&walk, &window, lag));
    let features = features.map_err(raise)?.into_iter();
    Ok(features
        .map(|found| (found.weights.into_pyarray(py), found.bias, found.change))
        .collect())
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("AuditError", module.py().get_type::<AuditError>())?;
    module.add_class::<Audit>()?;
    module.add_class::<bands::BandAudit>()?;
    module.add_class::<bands::Bands>()?;
    module.add_class::<Finding>()?;
    module.add_class::<Head>()?;
    module.add_class::<Instruments>()?;
    module.add_function(wrap_pyfunction!(find_window, module)?)?;
    module.add_function(wrap_pyfunction!(fit, module)?)?;
    module.add_function(wrap_pyfunction!(bands::fit_bands, module)?)?;
    module.add_function(wrap_pyfunction!(slow_features, module)?)?;
    module.add_function(wrap_pyfunction!(timescale, module)?)
}
