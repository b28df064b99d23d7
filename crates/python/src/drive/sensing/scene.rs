//! Observations and infos, however an API batches them.

use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};
use pyo3::{PyTraverseError, PyVisit};

/// Where APIs keep a finished life's last values, beside those of the next.
pub(super) const FINAL_KEYS: [&str; 3] = ["final_obs", "final_info", "terminal_observation"];

/// The observations, or the infos, of some rows.
#[derive(Clone)]
pub(crate) enum View<'py> {
    /// A single environment's, as row 0.
    One(Bound<'py, PyAny>),
    /// A sequence with an item for each row.
    Listed(Bound<'py, PyAny>),
    /// Dicts and tuples of arrays whose first axis is the row, with Gymnasium's `_key` masks.
    Stacked(Bound<'py, PyAny>),
}

impl<'py> View<'py> {
    /// One row, as a single environment would have given it.
    pub fn row(&self, row: usize) -> PyResult<Bound<'py, PyAny>> {
        match self {
            Self::One(value) => Ok(value.clone()),
            Self::Listed(values) => values.get_item(row),
            Self::Stacked(values) => unstack(values, row),
        }
    }
}

/// A view's kind and its values, which Python can copy.
pub(crate) type Packed<'py> = (u8, Bound<'py, PyAny>);

impl<'py> View<'py> {
    pub fn pack(self) -> Packed<'py> {
        match self {
            Self::One(value) => (0, value),
            Self::Listed(values) => (1, values),
            Self::Stacked(values) => (2, values),
        }
    }

    pub fn unpack((kind, values): Packed<'py>) -> Self {
        match kind {
            0 => Self::One(values),
            1 => Self::Listed(values),
            _ => Self::Stacked(values),
        }
    }
}

/// What environments show at one moment.
#[derive(Clone)]
pub(crate) struct Scene<'py> {
    pub obs: View<'py>,
    pub info: View<'py>,
}

impl<'py> Scene<'py> {
    /// A single environment's.
    pub fn one(obs: Bound<'py, PyAny>, info: Bound<'py, PyAny>) -> Self {
        Self {
            obs: View::One(obs),
            info: View::One(info),
        }
    }

    /// A Gymnasium vector's.
    pub fn stacked(obs: Bound<'py, PyAny>, info: Bound<'py, PyAny>) -> Self {
        Self {
            obs: View::Stacked(obs),
            info: View::Stacked(info),
        }
    }

    pub fn py(&self) -> Python<'py> {
        let (View::One(obs) | View::Listed(obs) | View::Stacked(obs)) = &self.obs;
        obs.py()
    }

    /// The same objects, kept past this call.
    #[inline]
    pub fn hold(&self) -> HeldScene {
        HeldScene([&self.obs, &self.info].map(|view| {
            let (kind, value): (Kind, _) = match view {
                View::One(value) => (|it| View::One(it), value),
                View::Listed(value) => (|it| View::Listed(it), value),
                View::Stacked(value) => (|it| View::Stacked(it), value),
            };
            (kind, value.clone().unbind())
        }))
    }
}

type Kind = for<'py> fn(Bound<'py, PyAny>) -> View<'py>;

/// A scene between calls.
pub(crate) struct HeldScene([(Kind, Py<PyAny>); 2]);

impl HeldScene {
    pub fn bind<'py>(&self, py: Python<'py>) -> Scene<'py> {
        let views = self.0.each_ref();
        let [obs, info] = views.map(|(kind, value)| kind(value.bind(py).clone()));
        Scene { obs, info }
    }

    pub fn traverse(&self, visit: &PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.0.iter().try_for_each(|(_, value)| visit.call(value))
    }
}

fn unstack<'py>(values: &Bound<'py, PyAny>, row: usize) -> PyResult<Bound<'py, PyAny>> {
    let py = values.py();
    if let Ok(dict) = values.cast::<PyDict>() {
        let own = PyDict::new(py);
        for (key, value) in dict {
            if is_shown(dict, &key, row)? {
                own.set_item(key, unstack(&value, row)?)?;
            }
        }
        return Ok(own.into_any());
    }
    if let Ok(tuple) = values.cast::<PyTuple>() {
        // Text observations are batched as a tuple of strings.
        if tuple.iter().all(|it| it.is_instance_of::<PyString>()) {
            return Ok(tuple.get_item(row).unwrap_or_else(|_| values.clone()));
        }
        let parts: PyResult<Vec<_>> = tuple.iter().map(|part| unstack(&part, row)).collect();
        return Ok(PyTuple::new(py, parts?)?.into_any());
    }
    let has_rows = match values.cast::<PyUntypedArray>() {
        Ok(array) => array.ndim() > 0,
        Err(_) => values.is_instance_of::<PyList>() || values.hasattr("__dlpack__")?,
    };
    if has_rows {
        values.get_item(row)
    } else {
        Ok(values.clone())
    }
}

fn is_shown(dict: &Bound<'_, PyDict>, key: &Bound<'_, PyAny>, row: usize) -> PyResult<bool> {
    let name = key.str()?;
    let name = name.to_string_lossy();
    let is_mask = name
        .strip_prefix('_')
        .map_or(Ok(false), |it| dict.contains(it))?;
    if is_mask || FINAL_KEYS.contains(&&*name) {
        return Ok(false);
    }
    match dict.get_item(format!("_{name}"))? {
        Some(mask) => mask.get_item(row)?.is_truthy(),
        None => Ok(true),
    }
}
