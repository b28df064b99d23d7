//! NumPy arrays as frames and walks.

use iga_senses::{Frames, Walk};
use numpy::prelude::*;
use numpy::{Element, PyArrayDyn, PyReadonlyArrayDyn, PyUntypedArray};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyMapping;

use super::raise;

/// `value` as an array of real numbers of any type.
fn numeric<'py>(what: &str, value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyUntypedArray>> {
    let array = numpy::get_array_module(value.py())?.call_method1("asarray", (value,))?;
    let array = array.cast_into::<PyUntypedArray>()?;
    if b"biuf".contains(&array.dtype().kind()) {
        return Ok(array);
    }
    Err(PyTypeError::new_err(format!(
        "{what} must be an array of real numbers, not a {} of {}",
        value.get_type().name()?,
        array.dtype()
    )))
}

/// `array` in row-major order with elements of type `T`, copied only if it is not so already.
fn packed<'py, T: Element>(
    array: &Bound<'py, PyUntypedArray>,
) -> PyResult<PyReadonlyArrayDyn<'py, T>> {
    let py = array.py();
    let array = numpy::get_array_module(py)?
        .call_method1("asarray", (array, numpy::dtype::<T>(py), "C"))?;
    Ok(array.cast_into::<PyArrayDyn<T>>()?.try_readonly()?)
}

/// One number for each frame.
fn column<T: Element>(what: &str, array: &Bound<'_, PyUntypedArray>) -> PyResult<Vec<T>> {
    if array.ndim() != 1 {
        let shape = array.shape();
        return Err(PyValueError::new_err(format!(
            "{what} must hold one number for each frame, but its shape is {shape:?}"
        )));
    }
    Ok(packed::<T>(array)?.to_vec()?)
}

pub(super) fn series(what: &str, values: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
    column(what, &numeric(what, values)?)
}

pub(super) fn lives(labels: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
    let labels = numeric("`lives`", labels)?;
    if labels.dtype().kind() == b'b' {
        return Err(PyTypeError::new_err(
            "`lives` gives each frame its life's number, not a flag; \
             pass np.cumsum(starts), or np.cumsum(dones) - dones",
        ));
    }
    column("`lives`", &labels)
}

/// A boolean array of this shape that is true in `window`.
pub(super) fn mask<'py>(
    py: Python<'py>,
    shape: &[usize],
    window: &[u32],
) -> PyResult<Bound<'py, PyAny>> {
    let mask =
        numpy::get_array_module(py)?.call_method1("zeros", (shape, numpy::dtype::<bool>(py)))?;
    mask.call_method1("put", (window, true))?;
    Ok(mask)
}

/// Observations in row-major order: bytes as they are, and all else as `float32`.
pub(super) enum Packed<'py> {
    Bytes(PyReadonlyArrayDyn<'py, u8>),
    Floats(PyReadonlyArrayDyn<'py, f32>),
}

impl<'py> Packed<'py> {
    pub fn new(value: &Bound<'py, PyAny>) -> PyResult<Self> {
        let array = numeric("an observation", value)?;
        if array.is_instance_of::<PyArrayDyn<u8>>() {
            packed(&array).map(Self::Bytes)
        } else {
            packed(&array).map(Self::Floats)
        }
    }

    pub fn shape(&self) -> &[usize] {
        match self {
            Self::Bytes(array) => array.shape(),
            Self::Floats(array) => array.shape(),
        }
    }

    pub fn frames(&self) -> PyResult<Frames<'_>> {
        Ok(match self {
            Self::Bytes(array) => Frames::Bytes(array.as_slice()?.into()),
            Self::Floats(array) => Frames::Floats(array.as_slice()?.into()),
        })
    }
}

/// The `(frames, telemetry, lives)` of a Python walk.
pub(super) struct Recording<'py> {
    frames: Packed<'py>,
    telemetry: Vec<(String, Vec<f64>)>,
    lives: Vec<f64>,
}

impl<'py> FromPyObject<'_, 'py> for Recording<'py> {
    type Error = PyErr;

    fn extract(walk: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (frames, telemetry, labels): (Bound<'py, PyAny>, Bound<'py, PyAny>, Bound<'py, PyAny>) =
            walk.extract()?;
        let Ok(telemetry) = telemetry.cast::<PyMapping>() else {
            return Err(PyTypeError::new_err(format!(
                "telemetry must map each sense's name to its values, as in {{\"fuel\": fuel}}, not be a {}",
                telemetry.get_type().name()?
            )));
        };
        let named = |item: Bound<'py, PyAny>| {
            let (name, values): (String, Bound<'py, PyAny>) = item.extract()?;
            let values = series(&format!("`{name}`"), &values)?;
            Ok((name, values))
        };
        Ok(Self {
            frames: Packed::new(&frames)?,
            telemetry: telemetry
                .items()?
                .iter()
                .map(named)
                .collect::<PyResult<_>>()?,
            lives: lives(&labels)?,
        })
    }
}

impl Recording<'_> {
    pub fn walk(&self) -> PyResult<Walk<'_>> {
        let shape = self.frames.shape().get(1..).unwrap_or_default();
        Walk::new(
            self.frames.frames()?,
            shape,
            &self.lives,
            self.telemetry.clone(),
        )
        .map_err(raise)
    }
}
