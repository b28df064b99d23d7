//! The flinch, for Gymnasium's environments.

use std::path::PathBuf;

use iga::experiments::{Error, Recipe, WorldRequest, WorldSource, read_flinch, write_flinch};
use iga::flinch::{self, Walker};
use iga_worlds::{ImageShape, Layout, Observations, WorldError};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::encoder::{Encoder, Part};
use super::failure::{EnvError, in_python, raise};
use super::run::plain;
use super::source::PythonWorlds;
use crate::drive::sensing::Channels;

pyo3::create_exception!(
    iga.flinch,
    NotArmedError,
    PyValueError,
    "A model did not pass its audits. The message has the figures."
);

fn refuse(error: flinch::Error) -> PyErr {
    raise(error.into())
}

/// A model that has passed its audits.
#[pyclass(module = "iga._core.training", frozen)]
pub(crate) struct Flinch(pub flinch::Flinch);

#[pymethods]
impl Flinch {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        flinch::Flinch::from_bytes(bytes).map(Self).map_err(refuse)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.0.to_bytes(),)
    }

    #[staticmethod]
    fn load(file: PathBuf) -> PyResult<Self> {
        read_flinch(&file).map(Self).map_err(raise)
    }

    fn save(&self, file: PathBuf) -> PyResult<()> {
        write_flinch(&file, &self.0).map_err(raise)
    }

    fn figures(&self) -> Vec<(&'static str, f64)> {
        self.0.audit().figures().into()
    }

    fn account(&self) -> String {
        self.0.audit().to_string()
    }

    fn layout<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        plain(py, self.0.layout())
    }

    fn choices(&self) -> usize {
        self.0.choices()
    }
}

type Table<'py, T> = Bound<'py, PyArray2<T>>;

/// A flinch that reads the observations of one space.
#[pyclass(module = "iga._core.training", frozen)]
pub(super) struct Lookout {
    flinch: Py<Flinch>,
    parts: Py<PyAny>,
    encoder: Encoder,
}

#[pymethods]
impl Lookout {
    #[new]
    fn new(flinch: Py<Flinch>, parts: Bound<'_, PyAny>) -> PyResult<Self> {
        let encoder = Encoder::new(parts.extract::<Vec<Part>>()?);
        let untiled = |layout: &Layout| Layout {
            image: layout.image.map(|image| ImageShape { tile: 0, ..image }),
            ..layout.clone()
        };
        if untiled(encoder.layout()) != untiled(flinch.get().0.layout()) {
            return Err(EnvError::new_err(
                "this flinch was audited on observations of another shape; fit one for this \
                 environment, and wrap with it before anything that changes them",
            ));
        }
        Ok(Self {
            flinch,
            parts: parts.unbind(),
            encoder,
        })
    }

    fn __getnewargs__(&self) -> (&Py<Flinch>, &Py<PyAny>) {
        (&self.flinch, &self.parts)
    }

    /// For each of the `rows` observations in `batch`: each action's danger, and the action taken in its place.
    fn judge<'py>(
        &self,
        batch: &Bound<'py, PyAny>,
        rows: usize,
    ) -> PyResult<(Table<'py, f32>, Table<'py, i64>)> {
        let flinch = &self.flinch.get().0;
        let mut all = Observations::new(flinch.layout(), rows);
        self.encoder.encode(batch, &mut all)?;
        let mut one = Observations::new(flinch.layout(), 1);
        let (mut room, mut dangers, mut swaps) = (Vec::new(), Vec::new(), Vec::new());
        for row in 0..rows {
            let seen = all.row(row);
            one.symbols.copy_from_slice(seen.symbols);
            one.numbers.copy_from_slice(seen.numbers);
            one.pixels.copy_from_slice(seen.pixels);
            let veto = flinch.judge(&one, &mut room).map_err(refuse)?;
            dangers.extend_from_slice(veto.dangers());
            swaps.extend((0..flinch.choices()).map(|action| veto.swap(action) as i64));
        }
        let (py, shape) = (batch.py(), [rows, flinch.choices()]);
        Ok((
            PyArray1::from_vec(py, dangers).reshape(shape)?,
            PyArray1::from_vec(py, swaps).reshape(shape)?,
        ))
    }
}

/// A function of no arguments that gives the index of the next action.
struct Function(Py<PyAny>);

impl Walker for Function {
    fn choose(&mut self, _: &Observations, actions: &mut [usize]) -> Result<(), WorldError> {
        actions[0] = in_python(|py| self.0.call0(py)?.extract(py))?;
        Ok(())
    }
}

/// Records lives in the one environment that `factory` gives, then fits, audits and arms.
#[pyfunction]
pub(super) fn fit_flinch(
    py: Python<'_>,
    factory: Py<PyAny>,
    channels: Channels,
    walker: Option<Py<PyAny>>,
    settings: &str,
    seed: u64,
) -> PyResult<Flinch> {
    let source = PythonWorlds {
        factory: Some(factory),
        channels,
        ..PythonWorlds::default()
    };
    let fit = || {
        let mut recipe = Recipe::new("python:env");
        change_flinch(&mut recipe, &source, settings)?;
        let study = recipe.flinch.unwrap_or_default();
        let mut worlds = source.make(WorldRequest {
            name: &recipe.world,
            options: &recipe.options,
            wants: Some(&study.nevers()?),
            count: 1,
        })?;
        let layout = worlds[0].spec().layout.clone();
        let mut walker = walker.map(Function);
        let walker = walker.as_mut().map(|it| it as &mut dyn Walker);
        let findings = study.record(&mut worlds, &layout, walker, seed)?;
        Ok::<_, Error>(study.fit(&findings, seed)?)
    };
    py.detach(fit).map(Flinch).map_err(raise)
}

/// Asks for a flinch with these settings, which are JSON.
pub(super) fn change_flinch(
    recipe: &mut Recipe,
    source: &PythonWorlds,
    settings: &str,
) -> Result<(), Error> {
    let table = serde_json::from_str::<toml::Table>(settings)
        .map_err(|cause| Error::Refused(format!("the flinch's settings are wrong: {cause}")))?;
    recipe.change_flinch(source, table)
}
