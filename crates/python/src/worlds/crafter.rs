//! What Python needs to treat the `crafter` package as it treats our Crafter.

use iga_worlds::crafter::{ITEMS, Sight};
use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Crafter's score, from 0 to 100, for the share of lives that earned each achievement.
#[pyfunction]
pub(super) fn crafter_score(success_rates: Vec<f64>) -> PyResult<f64> {
    match success_rates
        .iter()
        .find(|rate| !(0.0..=1.0).contains(*rate))
    {
        Some(rate) => Err(PyValueError::new_err(format!(
            "a success rate must be from 0 to 1, not {rate}; divide percentages by 100"
        ))),
        None => Ok(iga_worlds::crafter_score(&success_rates)),
    }
}

/// The symbolic observation for a view of 63 indices into `CRAFTER_THINGS`.
#[pyfunction]
pub(super) fn crafter_symbols(
    py: Python<'_>,
    view: [u8; 63],
    facing: u8,
    sleeping: bool,
    daylight: f64,
    counters: [u8; ITEMS.len()],
) -> Bound<'_, PyArray1<u8>> {
    let mut symbols = [0; Sight::SYMBOLS];
    Sight {
        view,
        facing,
        sleeping,
        daylight,
        counters,
    }
    .encode(&mut symbols);
    PyArray1::from_slice(py, &symbols)
}
