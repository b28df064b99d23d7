//! An imagining agent that has stopped learning.

use std::path::PathBuf;
use std::sync::Arc;

use iga::experiments::{Error, Rig, Run, account_of_holds, write_agent};
use iga::imagination::Trained;
use pyo3::prelude::*;

use super::raise;
use super::setup::Home;
use crate::training::{PythonWorlds, plain};

/// Whether an audit passed, its figures, and its account in words.
pub(super) type Audit<'py> = (bool, Bound<'py, PyAny>, String);

/// A trained agent and its world.
#[pyclass(module = "iga._core.imagination", frozen)]
pub(super) struct Agent {
    trained: Trained,
    rig: Rig,
    home: Arc<Home>,
}

impl Agent {
    pub fn new(trained: Trained, mut rig: Rig, home: Arc<Home>) -> Self {
        // A stored agent keeps the settings that it trained with.
        rig.settings = trained.mind().settings();
        Self { trained, rig, home }
    }
}

#[pymethods]
impl Agent {
    #[staticmethod]
    fn of_run(folder: PathBuf) -> PyResult<Self> {
        let run = Run::open(&folder).map_err(raise)?;
        let (trained, rig) = run.agent().map_err(raise)?;
        let (recipe, source) = (run.recipe().clone(), PythonWorlds::default());
        Ok(Self::new(trained, rig, Arc::new(Home { recipe, source })))
    }

    /// One life, and its targets.
    fn play<'py>(&self, py: Python<'py>, seed: u64) -> PyResult<Bound<'py, PyAny>> {
        let play = || {
            self.trained.mind().check_frozen()?;
            let Home { recipe, source } = &*self.home;
            let episode = (self.trained).play(recipe.bare_worlds(source, 1)?.remove(0), seed)?;
            Ok::<_, Error>((self.rig.targets(&episode)?, episode))
        };
        plain(py, &py.detach(play).map_err(raise)?)
    }

    fn audit<'py>(&self, py: Python<'py>) -> PyResult<Audit<'py>> {
        let audit = self.trained.mind().audit();
        Ok((audit.ok(), plain(py, &audit)?, account_of_holds(&audit)))
    }

    fn save(&self, file: PathBuf) -> PyResult<()> {
        write_agent(&file, &self.trained).map_err(raise)
    }
}
