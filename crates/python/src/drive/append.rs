//! Joins agenda features to flat observations. NumPy's `concatenate` costs more than the ledger.

use numpy::{Element, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Each row of `obs` followed by its `features`, in double precision if `wide`.
#[pyfunction]
pub(super) fn append<'py>(
    wide: bool,
    obs: &Bound<'py, PyAny>,
    features: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    if wide {
        joined::<f64>(obs, features)
    } else {
        joined::<f32>(obs, features)
    }
}

fn joined<'py, T: Element + Copy + From<f32>>(
    obs: &Bound<'py, PyAny>,
    features: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let (obs, features) = (contiguous::<T>(obs)?, contiguous::<f32>(features)?);
    let (own, added, rows) = match (obs.shape().split_last(), features.shape().split_last()) {
        (Some((&own, rows)), Some((&added, same))) if rows == same => (own, added, rows),
        _ => {
            return Err(PyValueError::new_err(format!(
                "observe=True expects the flat observations of observation_space, \
                 but got an array of shape {:?}",
                obs.shape()
            )));
        }
    };
    let joined = PyArrayDyn::<T>::zeros(obs.py(), [rows, &[own + added]].concat(), false);
    // SAFETY: `joined` is new, and no Python code runs while the slices are held.
    let (out, obs, features) = unsafe {
        (
            joined.as_slice_mut()?,
            obs.as_slice()?,
            features.as_slice()?,
        )
    };
    for (row, out) in out.chunks_exact_mut((own + added).max(1)).enumerate() {
        out[..own].copy_from_slice(&obs[row * own..][..own]);
        for (out, &feature) in out[own..].iter_mut().zip(&features[row * added..]) {
            *out = feature.into();
        }
    }
    Ok(joined.into_any())
}

fn contiguous<'py, T: Element>(value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    let py = value.py();
    match value.cast::<PyArrayDyn<T>>() {
        Ok(array) if array.is_c_contiguous() && array.is_aligned() => Ok(array.clone()),
        _ => {
            let arguments = (value, T::get_dtype(py), "CA");
            Ok((py.import("numpy")?.call_method1("require", arguments)?).cast_into()?)
        }
    }
}
