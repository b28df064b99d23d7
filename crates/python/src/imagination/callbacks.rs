//! Python's functions as a latent and as evaluators.

use iga::imagination::{Evaluator, Latent};
use iga_worlds::{ImageShape, Observations, World, WorldError};
use numpy::{AllowTypeChange, PyArray1, PyArrayLikeDyn, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::training::in_python;

/// A function from a batch of observations to a batch of points.
pub(super) struct LatentFunction {
    /// Without one, the numbers are the point.
    function: Option<Py<PyAny>>,
    image: Option<ImageShape>,
    width: usize,
}

impl LatentFunction {
    /// Learns its width from the start of a life in `world`.
    pub fn new(function: Option<Py<PyAny>>, world: &mut dyn World) -> Result<Self, WorldError> {
        let layout = world.spec().layout.clone();
        if function.is_none() && layout.image.is_some() {
            return Err("this world shows a picture, so give a `latent` that reads it".into());
        }
        let mut seen = Observations::new(&layout, 1);
        world.reset(0)?;
        world.observe(seen.row(0));
        let mut latent = Self {
            function,
            image: layout.image,
            width: 0,
        };
        latent.width = latent.point(&seen)?.len();
        Ok(latent)
    }

    fn point(&self, seen: &Observations) -> Result<Vec<f32>, WorldError> {
        let symbols = seen.symbols.iter().map(|&it| f32::from(it));
        let numbers: Vec<f32> = symbols.chain(seen.numbers.iter().copied()).collect();
        let Some(function) = &self.function else {
            return Ok(numbers);
        };
        in_python(|py| {
            let mut batches = Vec::new();
            if let Some(it) = self.image {
                let shape = [1, it.height, it.width, it.channels];
                batches.push(
                    PyArray1::from_slice(py, &seen.pixels)
                        .reshape(shape)?
                        .into_any(),
                );
            }
            if let count @ 1.. = numbers.len() {
                batches.push(
                    PyArray1::from_vec(py, numbers)
                        .reshape([1, count])?
                        .into_any(),
                );
            }
            let answer = function.bind(py).call1(PyTuple::new(py, batches)?)?;
            let points: PyArrayLikeDyn<'_, f32, AllowTypeChange> = answer.extract()?;
            let points = points.as_array();
            match *points.shape() {
                [1, width] if self.width == 0 || width == self.width => {
                    Ok(points.iter().copied().collect())
                }
                ref shape => Err(PyValueError::new_err(format!(
                    "`latent` gave an array of shape {shape:?} for a batch of 1; \
                     give one row for each observation, always of the same width"
                ))),
            }
        })
    }
}

impl Latent for LatentFunction {
    fn width(&self) -> usize {
        self.width
    }

    fn encode(&self, seen: &Observations, point: &mut [f32]) -> Result<(), WorldError> {
        point.copy_from_slice(&self.point(seen)?);
        Ok(())
    }
}

/// A function from a batch of points to a value for each.
pub(super) struct EvaluatorFunction {
    pub name: &'static str,
    /// Without one, every point is worth 0.
    pub function: Option<Py<PyAny>>,
}

impl Evaluator for EvaluatorFunction {
    fn evaluate(&self, points: &[f32], values: &mut [f64]) -> Result<(), WorldError> {
        let (Some(function), count @ 1..) = (&self.function, values.len()) else {
            values.fill(0.0);
            return Ok(());
        };
        in_python(|py| {
            let batch = PyArray1::from_slice(py, points).reshape([count, points.len() / count])?;
            let answer = function.bind(py).call1((batch,))?;
            let answer: PyArrayLikeDyn<'_, f64, AllowTypeChange> = answer.extract()?;
            let answer = answer.as_array();
            if answer.shape() != [count] && answer.shape() != [count, 1] {
                return Err(PyValueError::new_err(format!(
                    "`{}` gave an array of shape {:?} for a batch of {count}; \
                     give one value for each point",
                    self.name,
                    answer.shape()
                )));
            }
            (values.iter_mut().zip(answer)).for_each(|(value, given)| *value = *given);
            Ok(())
        })
    }
}
