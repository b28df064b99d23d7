//! A batch of any named world.

use std::num::NonZeroUsize;

use iga_worlds::{Field, Lives, World};
use numpy::PyArray3;
use pyo3::prelude::*;

use super::guarded::{Arrays, Guarded, Recipe, Stepped, read_options, refuse, starts};
use super::recorded::{Recorded, Tape};
use crate::training::Named;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Worlds of one name, stepped together into arrays that the caller provides.
#[pyclass(frozen, module = "iga._core.worlds")]
pub(super) struct Batch(Guarded<Recorded>);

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
        let worlds =
            iga_worlds::make_many(&name, &read_options(&options)?, count).map_err(refuse)?;
        let recipe = (name, count, options, autoreset, threads);
        Guarded::new(recipe, worlds.into_iter().map(Recorded::new)).map(Self)
    }

    /// The worlds' shapes and names, as JSON.
    fn spec(&self) -> PyResult<String> {
        serde_json::to_string(self.0.lock()?.spec()).map_err(refuse)
    }

    /// Each field's name, symbols and values.
    fn legend(&self) -> PyResult<Vec<Named>> {
        let fields = self.0.lock()?.members()[0].world.legend().into_iter();
        Ok(fields
            .map(|it: Field| (it.name, it.symbols, it.values))
            .collect())
    }

    /// Resets the worlds that `mask` picks: from a seed, or to their next life where it is `None`.
    fn reset(
        &self,
        py: Python<'_>,
        seeds: Vec<Option<u64>>,
        mask: Vec<bool>,
        mut arrays: Arrays<'_>,
    ) -> PyResult<()> {
        let (starts, views) = (starts(seeds, mask), arrays.views()?);
        self.0
            .with_worlds(py, |worlds| worlds.reset(&starts, views).map_err(refuse))
    }

    /// Takes a step, and returns rewards, terminations and truncations.
    fn step<'py>(
        &self,
        actions: &Bound<'py, PyAny>,
        arrays: Arrays<'py>,
        finals: Option<Arrays<'py>>,
    ) -> PyResult<Stepped<'py>> {
        self.0.step(actions, arrays, finals)
    }

    /// A picture of each world that can draw itself.
    fn render<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyArray3<u8>>>> {
        self.0.render(py)
    }

    fn __getnewargs__(&self) -> Recipe {
        self.0.recipe.clone()
    }

    fn __getstate__(&self, py: Python<'_>) -> PyResult<(&'static str, String)> {
        self.0.with_worlds(py, |worlds| {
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
        self.0.with_worlds(py, |worlds| {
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
