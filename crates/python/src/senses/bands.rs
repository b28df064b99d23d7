//! Banded latents: their fit, their audit and the frozen encoder.

use std::collections::BTreeMap;
use std::path::PathBuf;

use iga_senses::bands::{self, Gate, Plan};
use iga_senses::{Error, Walk};
use numpy::prelude::*;
use numpy::{PyArray1, PyArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PySlice, PyTuple, PyType};

use super::arrays::{Packed, Recording};
use super::raise;

/// Fits on one walk and audits on another. `settings` is the plan and the gate, as JSON.
#[pyfunction]
pub(super) fn fit_bands(
    py: Python<'_>,
    walk: Recording<'_>,
    routes: Vec<Vec<String>>,
    held_out: &Bound<'_, PyAny>,
    settings: &str,
) -> PyResult<BandAudit> {
    let (plan, gate): (Plan, Gate) = serde_json::from_str(settings)
        .and_then(serde_json::from_value)
        .map_err(|cause| PyValueError::new_err(format!("cannot use these settings: {cause}")))?;
    let run = |fitting: &Walk<'_>, held_out: &Walk<'_>| {
        py.detach(|| plan.fit(fitting)?.audit(held_out, &routes, gate))
    };
    let walk = walk.walk()?;
    let audit = if let Ok(share) = held_out.extract() {
        let (fitting, held_out) = walk.split(share).map_err(raise)?;
        run(&fitting, &held_out)
    } else {
        run(&walk, &held_out.extract::<Recording<'_>>()?.walk()?)
    };
    audit.map(BandAudit).map_err(raise)
}

/// Bands with their verdict. It prints as a table.
#[pyclass(frozen, module = "iga._core.senses")]
pub(super) struct BandAudit(bands::Audit);

#[pymethods]
impl BandAudit {
    /// Each sense's correlation with the best direction in its band.
    #[getter]
    fn routing(&self) -> BTreeMap<&str, f64> {
        let routes = self.0.findings().iter().flat_map(|band| &band.routes);
        routes.map(|route| (&*route.sense, route.routing)).collect()
    }

    /// Each band's `reach`, `distortion` and `stride`, or None where they were not measured.
    #[getter]
    fn geometry(&self) -> Vec<Option<BTreeMap<&str, f64>>> {
        let named = |it: bands::Geometry| {
            BTreeMap::from([
                ("reach", it.reach),
                ("distortion", it.distortion),
                ("stride", it.stride),
            ])
        };
        let findings = self.0.findings().iter();
        findings.map(|band| band.geometry.map(named)).collect()
    }

    /// The first gate that was missed, or None.
    #[getter]
    fn fault(&self) -> Option<String> {
        self.0.fault()
    }

    /// The bands, ready for use. Raises `AuditError` if they missed a gate.
    fn freeze(&self) -> PyResult<Bands> {
        self.0.freeze().map(Bands).map_err(raise)
    }

    fn __repr__(&self) -> String {
        self.0.to_string()
    }
}

/// A frozen, calibrated encoder. Get one from `BandAudit.freeze` or `Bands.load`.
#[pyclass(frozen, module = "iga._core.senses")]
pub(super) struct Bands(bands::Bands);

#[pymethods]
impl Bands {
    #[new]
    fn new(saved: &[u8]) -> PyResult<Self> {
        bands::Bands::from_bytes(saved).map(Self).map_err(raise)
    }

    /// Read a file that `save` wrote.
    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        bands::Bands::load(path).map(Self).map_err(raise)
    }

    /// Write the encoder and its audit as one safetensors file, replacing any file there.
    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).map_err(raise)
    }

    /// The shape of the observations that they read.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.shape())
    }

    /// Where each band lies in a latent, from the fastest.
    #[getter]
    fn slices<'py>(&self, py: Python<'py>) -> Vec<Bound<'py, PySlice>> {
        let slices = self.0.slices().into_iter();
        (slices.map(|it| PySlice::new(py, it.start as isize, it.end as isize, 1))).collect()
    }

    /// The audit that they passed.
    #[getter]
    fn audit(&self) -> BandAudit {
        BandAudit(self.0.audit().clone())
    }

    /// The latent of one observation, or of any stack of them, on the last axis.
    fn __call__<'py>(
        &self,
        observations: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyArrayDyn<f32>>> {
        let py = observations.py();
        let observations = Packed::new(observations)?;
        let Some(stack) = observations.shape().strip_suffix(self.0.shape()) else {
            return Err(raise(Error::WrongShape {
                expected: self.0.shape().into(),
                found: observations.shape().into(),
            }));
        };
        let frames = observations.frames()?;
        let latents = py.detach(|| self.0.encode(&frames)).map_err(raise)?;
        PyArray1::from_vec(py, latents).reshape([stack, &[self.0.width()]].concat())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Vec<u8>,)) {
        (py.get_type::<Self>(), (self.0.to_bytes(),))
    }

    fn __repr__(&self) -> String {
        format!("<Bands at {:?}>", self.0.slices())
    }
}
