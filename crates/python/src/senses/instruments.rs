//! Frozen heads, as a set and one by one.

use std::path::PathBuf;

use iga_senses::{Error, Frames};
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArrayDyn, PyReadonlyArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple, PyType};

use super::arrays::{Packed, Recording, mask};
use super::audit::{Audit, GateFields};
use super::raise;

type Reduced<'py> = (Bound<'py, PyType>, (Vec<u8>,));

fn wrong_shape(expected: &[usize], found: &[usize]) -> PyErr {
    raise(Error::WrongShape {
        expected: expected.into(),
        found: found.into(),
    })
}

/// A named set of heads that passed their audit. Get one from `Audit.freeze` or `Instruments.load`.
#[pyclass(frozen, module = "iga._core.senses")]
pub(super) struct Instruments(pub iga_senses::Instruments);

#[pymethods]
impl Instruments {
    #[new]
    fn new(saved: &[u8]) -> PyResult<Self> {
        iga_senses::Instruments::from_bytes(saved)
            .map(Self)
            .map_err(raise)
    }

    /// Read a file that `save` wrote.
    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        iga_senses::Instruments::load(path).map(Self).map_err(raise)
    }

    /// Write the heads and their audit as one safetensors file, replacing any file there.
    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).map_err(raise)
    }

    /// The senses, in the order that `read` gives them.
    #[getter]
    fn names(&self) -> &[String] {
        self.0.names()
    }

    /// The shape of the observations that they read.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.shape())
    }

    /// The audit that they passed.
    #[getter]
    fn audit(&self) -> Audit {
        Audit(self.0.audit().clone())
    }

    /// Each head by name, as a drive's `channels` takes them.
    #[getter]
    fn channels<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let channels = PyDict::new(py);
        for name in self.0.names() {
            let alone = self
                .0
                .audit()
                .select(&[name])
                .and_then(|audit| audit.freeze());
            channels.set_item(name, Head(alone.map_err(raise)?))?;
        }
        Ok(channels)
    }

    /// Read one observation or any stack of them. The last axis of the result follows `names`.
    fn read<'py>(&self, observations: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        let py = observations.py();
        let observations = Packed::new(observations)?;
        let Some(stack) = observations.shape().strip_suffix(self.0.shape()) else {
            return Err(wrong_shape(self.0.shape(), observations.shape()));
        };
        let frames = observations.frames()?;
        let readings = py.detach(|| match &frames {
            Frames::Bytes(frames) => self.read_stack(frames),
            Frames::Floats(frames) => self.read_stack(frames),
        });
        PyArray1::from_vec(py, readings.map_err(raise)?)
            .reshape([stack, &[self.0.names().len()]].concat())
    }

    /// Audit the same heads on another walk, by default against the default gate.
    #[pyo3(signature = (walk, gate=None))]
    fn audit_on(
        &self,
        py: Python<'_>,
        walk: Recording<'_>,
        gate: Option<GateFields>,
    ) -> PyResult<Audit> {
        let (walk, gate) = (walk.walk()?, gate.map(Into::into).unwrap_or_default());
        py.detach(|| self.0.audit_on(&walk, gate))
            .map(Audit)
            .map_err(raise)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py> {
        (py.get_type::<Self>(), (self.0.to_bytes(),))
    }

    fn __repr__(&self) -> String {
        format!("<Instruments for {}>", self.0.names().join(", "))
    }
}

impl Instruments {
    fn read_stack<T: Copy + Into<f64>>(&self, frames: &[T]) -> Result<Vec<f64>, Error> {
        let (frames, senses) = (
            frames.chunks(self.0.shape().iter().product()),
            self.0.names().len(),
        );
        let mut readings = vec![0.0; frames.len() * senses];
        for (frame, row) in frames.zip(readings.chunks_mut(senses)) {
            self.0.read(frame, row)?;
        }
        Ok(readings)
    }
}

/// One frozen head: call it with an observation to get its reading.
#[pyclass(frozen, module = "iga._core.senses")]
pub(super) struct Head(iga_senses::Instruments);

#[pymethods]
impl Head {
    #[new]
    fn new(saved: &[u8]) -> PyResult<Self> {
        let Instruments(alone) = Instruments::new(saved)?;
        match alone.names().len() {
            1 => Ok(Self(alone)),
            count => Err(PyValueError::new_err(format!(
                "these bytes hold {count} heads; load them as Instruments"
            ))),
        }
    }

    /// The sense.
    #[getter]
    fn name(&self) -> &str {
        &self.0.names()[0]
    }

    /// A boolean array, shaped like an observation, that is true where the head looks.
    #[getter]
    fn window<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        mask(py, self.0.shape(), self.0.audit().findings()[0].window())
    }

    #[pyo3(signature = (observation, info=None))]
    fn __call__(
        &self,
        observation: &Bound<'_, PyAny>,
        info: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<f64> {
        // Channels are all called alike, but an instrument must never see the telemetry.
        let _ = info;
        // Pictures are often transposed views, which would cost more to pack than to read.
        if let Ok(bytes) = observation.cast::<PyArrayDyn<u8>>() {
            return self.read(&bytes.try_readonly()?);
        }
        match Packed::new(observation)? {
            Packed::Bytes(bytes) => self.read(&bytes),
            Packed::Floats(floats) => self.read(&floats),
        }
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py> {
        (py.get_type::<Self>(), (self.0.to_bytes(),))
    }

    fn __repr__(&self) -> String {
        format!("<Head for {}>", self.name())
    }
}

impl Head {
    fn read<T: Element + Copy + Into<f64>>(
        &self,
        array: &PyReadonlyArrayDyn<'_, T>,
    ) -> PyResult<f64> {
        let shape = array.shape();
        if shape != self.0.shape() {
            return Err(wrong_shape(self.0.shape(), shape));
        }
        let head = self.0.iter().next().expect("a set is never empty");
        let view = array.as_array();
        if let Some(flat) = view.as_slice() {
            return Ok(head.read_with(|at| flat[at].into()));
        }
        Ok(head.read_with(|mut at| {
            let mut index = view.raw_dim();
            for axis in (0..shape.len()).rev() {
                (at, index[axis]) = (at / shape[axis], at % shape[axis]);
            }
            view[index].into()
        }))
    }
}
