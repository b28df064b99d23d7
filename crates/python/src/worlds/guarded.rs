//! What every batch offers Python: resets, steps and pictures, with the interpreter lock released.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard};

use iga_worlds::{Actions, Batch, Ending, Options, Outcomes, Start, Views, World};
use numpy::{PyArray1, PyArray3, PyArrayMethods, PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use serde_json::{Map, Value, json};

/// A world's name, how many, their options as JSON, the autoreset mode and the most threads.
pub(super) type Recipe = (String, usize, String, String, Option<NonZeroUsize>);
type Column<'py, T> = Bound<'py, PyArray1<T>>;
/// Rewards, terminations and truncations.
pub(super) type Stepped<'py> = (Column<'py, f64>, Column<'py, bool>, Column<'py, bool>);

pub(super) fn refuse(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// Arrays for symbols, numbers, pixels, senses and measures.
#[derive(FromPyObject)]
pub(super) struct Arrays<'py>(
    PyReadwriteArrayDyn<'py, u8>,
    PyReadwriteArrayDyn<'py, f32>,
    PyReadwriteArrayDyn<'py, u8>,
    PyReadwriteArrayDyn<'py, f64>,
    PyReadwriteArrayDyn<'py, f64>,
);

impl Arrays<'_> {
    pub fn views(&mut self) -> PyResult<Views<'_>> {
        Ok(Views {
            symbols: self.0.as_slice_mut()?,
            numbers: self.1.as_slice_mut()?,
            pixels: self.2.as_slice_mut()?,
            senses: self.3.as_slice_mut()?,
            measures: self.4.as_slice_mut()?,
        })
    }
}

/// Reads options from JSON one at a time first, so that an error names the one at fault.
pub(super) fn read_options(text: &str) -> PyResult<Options> {
    let given: Map<String, Value> = serde_json::from_str(text).map_err(refuse)?;
    for (name, value) in &given {
        serde_json::from_value::<Options>(json!({ name: value }))
            .map_err(|cause| refuse(format!("cannot use the option `{name}`: {cause}")))?;
    }
    serde_json::from_value(given.into()).map_err(refuse)
}

/// Starts from a seed, or the next life where it is `None`, for the worlds that `mask` picks.
pub(super) fn starts(seeds: Vec<Option<u64>>, mask: Vec<bool>) -> Vec<Start> {
    let start = |(seed, picked): (Option<u64>, bool)| match picked {
        true => seed.map_or(Start::Next, Start::Seed),
        false => Start::Keep,
    };
    seeds.into_iter().zip(mask).map(start).collect()
}

/// Whether an ending is a termination, and whether it is a truncation.
pub(super) fn flags(ending: Option<Ending>) -> (bool, bool) {
    let truncated = ending == Some(Ending::TimeOut);
    (ending.is_some() && !truncated, truncated)
}

/// A batch that one Python thread at a time may use.
pub(super) struct Guarded<W> {
    pub recipe: Recipe,
    worlds: Mutex<Batch<W>>,
}

impl<W: World> Guarded<W> {
    pub fn new(recipe: Recipe, worlds: impl Iterator<Item = W>) -> PyResult<Self> {
        let (.., autoreset, threads) = &recipe;
        let mode = serde_json::from_value(autoreset.as_str().into()).map_err(refuse)?;
        let mut worlds = Batch::new(worlds.collect(), mode).map_err(refuse)?;
        if let Some(threads) = *threads {
            worlds = worlds.threads(threads);
        }
        let worlds = Mutex::new(worlds);
        Ok(Self { recipe, worlds })
    }

    /// The batch, for work that is over too soon to release the interpreter lock.
    pub fn lock(&self) -> PyResult<MutexGuard<'_, Batch<W>>> {
        self.worlds.try_lock().map_err(|_| {
            PyRuntimeError::new_err(
                "this environment is in use by another thread; give each thread its own",
            )
        })
    }

    /// Runs `job` with the interpreter lock released.
    pub fn with_worlds<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut Batch<W>) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| job(&mut *self.lock()?))
    }

    pub fn step<'py>(
        &self,
        actions: &Bound<'py, PyAny>,
        mut arrays: Arrays<'py>,
        mut finals: Option<Arrays<'py>>,
    ) -> PyResult<Stepped<'py>> {
        let py = actions.py();
        // Copied, because another thread may write to the array once the lock is released.
        let (indices, values): (Vec<usize>, Vec<f32>);
        let actions = if let Ok(given) = actions.extract::<PyReadonlyArrayDyn<'_, i64>>() {
            let given = given.as_slice()?;
            if let Some(index) = given.iter().find(|&&index| index < 0) {
                return Err(refuse(format!(
                    "there is no action {index}; actions count from 0"
                )));
            }
            indices = given.iter().map(|&index| index as usize).collect();
            Actions::Discrete(&indices)
        } else {
            values = actions.extract::<PyReadonlyArrayDyn<'_, f32>>()?.to_vec()?;
            Actions::Continuous(&values)
        };
        let (mut rewards, mut endings) = (vec![0.0; self.recipe.1], vec![None; self.recipe.1]);
        let outcomes = Outcomes {
            rewards: &mut rewards,
            endings: &mut endings,
            views: arrays.views()?,
            finals: finals.as_mut().map(Arrays::views).transpose()?,
        };
        self.with_worlds(py, |worlds| worlds.step(actions, outcomes).map_err(refuse))?;
        let terminated = endings.iter().map(|&ending| flags(ending).0);
        let truncated = endings.iter().map(|&ending| flags(ending).1);
        Ok((
            PyArray1::from_vec(py, rewards),
            PyArray1::from_iter(py, terminated),
            PyArray1::from_iter(py, truncated),
        ))
    }

    pub fn render<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyArray3<u8>>>> {
        let frames: Vec<_> = self.with_worlds(py, |worlds| {
            Ok(worlds
                .members()
                .iter()
                .filter_map(|member| member.world.render())
                .collect())
        })?;
        frames
            .into_iter()
            .map(|frame| PyArray1::from_vec(py, frame.rgb).reshape([frame.height, frame.width, 3]))
            .collect()
    }
}
