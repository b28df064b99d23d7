//! A batch of named worlds that steps with the interpreter lock released.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::sync::Mutex;

use iga_worlds::{Actions, Autoreset, Ending, Lives, Options, Outcomes, Start, Views, World};
use numpy::{PyArray1, PyArray3, PyArrayMethods, PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use serde_json::{Map, Value, json};

use super::recorded::{Recorded, Tape};

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn refuse(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// Arrays for symbols, numbers, pixels, senses and measures.
#[derive(FromPyObject)]
struct Arrays<'py>(
    PyReadwriteArrayDyn<'py, u8>,
    PyReadwriteArrayDyn<'py, f32>,
    PyReadwriteArrayDyn<'py, u8>,
    PyReadwriteArrayDyn<'py, f64>,
    PyReadwriteArrayDyn<'py, f64>,
);

impl Arrays<'_> {
    fn views(&mut self) -> PyResult<Views<'_>> {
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
fn read_options(text: &str) -> PyResult<Options> {
    let given: Map<String, Value> = serde_json::from_str(text).map_err(refuse)?;
    for (name, value) in &given {
        serde_json::from_value::<Options>(json!({ name: value }))
            .map_err(|cause| refuse(format!("cannot use the option `{name}`: {cause}")))?;
    }
    serde_json::from_value(given.into()).map_err(refuse)
}

type Recipe = (String, usize, String, String, Option<NonZeroUsize>);
type Column<'py, T> = Bound<'py, PyArray1<T>>;

/// Worlds of one name, stepped together into arrays that the caller provides.
#[pyclass(frozen, module = "iga._core.worlds")]
pub(super) struct Batch {
    recipe: Recipe,
    worlds: Mutex<iga_worlds::Batch<Recorded>>,
}

impl Batch {
    /// Runs `job` with the interpreter lock released.
    fn with_worlds<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut iga_worlds::Batch<Recorded>) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| match self.worlds.try_lock() {
            Ok(mut worlds) => job(&mut worlds),
            Err(_) => Err(PyRuntimeError::new_err(
                "this environment is in use by another thread; give each thread its own",
            )),
        })
    }
}

#[pymethods]
impl Batch {
    #[new]
    fn new(
        name: String,
        count: usize,
        options: String,
        autoreset: String,
        threads: Option<NonZeroUsize>,
    ) -> PyResult<Self> {
        let mode: Autoreset = serde_json::from_value(autoreset.as_str().into()).map_err(refuse)?;
        let worlds =
            iga_worlds::make_many(&name, &read_options(&options)?, count).map_err(refuse)?;
        let mut worlds =
            iga_worlds::Batch::new(worlds.into_iter().map(Recorded::new).collect(), mode)
                .map_err(refuse)?;
        if let Some(threads) = threads {
            worlds = worlds.threads(threads);
        }
        Ok(Self {
            recipe: (name, count, options, autoreset, threads),
            worlds: Mutex::new(worlds),
        })
    }

    /// The worlds' shapes and names, as JSON.
    fn spec(&self, py: Python<'_>) -> PyResult<String> {
        self.with_worlds(py, |worlds| {
            serde_json::to_string(worlds.spec()).map_err(refuse)
        })
    }

    /// Resets the worlds that `mask` picks: from a seed, or to their next life where it is `None`.
    fn reset(
        &self,
        py: Python<'_>,
        seeds: Vec<Option<u64>>,
        mask: Vec<bool>,
        mut arrays: Arrays<'_>,
    ) -> PyResult<()> {
        let start = |(seed, picked): (Option<u64>, bool)| {
            if picked {
                seed.map_or(Start::Next, Start::Seed)
            } else {
                Start::Keep
            }
        };
        let starts: Vec<_> = seeds.into_iter().zip(mask).map(start).collect();
        let views = arrays.views()?;
        self.with_worlds(py, |worlds| worlds.reset(&starts, views).map_err(refuse))
    }

    /// Takes a step, and returns rewards, terminations and truncations.
    fn step<'py>(
        &self,
        actions: &Bound<'py, PyAny>,
        mut arrays: Arrays<'py>,
        mut finals: Option<Arrays<'py>>,
    ) -> PyResult<(Column<'py, f64>, Column<'py, bool>, Column<'py, bool>)> {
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
        let terminated = endings
            .iter()
            .map(|ending| !matches!(ending, None | Some(Ending::TimeOut)));
        let truncated = endings
            .iter()
            .map(|&ending| ending == Some(Ending::TimeOut));
        Ok((
            PyArray1::from_vec(py, rewards),
            PyArray1::from_iter(py, terminated),
            PyArray1::from_iter(py, truncated),
        ))
    }

    /// A picture of each world that can draw itself.
    fn render<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyArray3<u8>>>> {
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

    fn __getnewargs__(&self) -> Recipe {
        self.recipe.clone()
    }

    fn __getstate__(&self, py: Python<'_>) -> PyResult<(&'static str, String)> {
        self.with_worlds(py, |worlds| {
            let lives: Vec<_> = worlds
                .members()
                .iter()
                .map(|member| (member.lives, &member.world.tape))
                .collect();
            Ok((VERSION, serde_json::to_string(&lives).map_err(refuse)?))
        })
    }

    fn __setstate__(&self, py: Python<'_>, state: (String, String)) -> PyResult<()> {
        let (version, lives) = state;
        if version != VERSION {
            return Err(refuse(format!(
                "this environment was pickled by iga {version}, and {VERSION} may replay it differently; load it with {version}"
            )));
        }
        let lives: Vec<(Lives, Tape)> = serde_json::from_str(&lives).map_err(refuse)?;
        self.with_worlds(py, |worlds| {
            worlds
                .members_mut()
                .iter_mut()
                .zip(lives)
                .try_for_each(|(member, (lives, tape))| {
                    member.lives = lives;
                    member.world.replay(&tape).map_err(refuse)
                })
        })
    }
}
