//! A world with the frozen half and the settings of an agent that is to live in it.

use std::path::PathBuf;
use std::sync::Arc;

use iga::experiments::{Error, Learning, Recipe, Rig};
use iga::imagination::{Band, Frozen, Heads, Latent, Lookahead, Settings, Support};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::agent::{Agent, Audit};
use super::callbacks::{EvaluatorFunction, LatentFunction};
use super::{raise, table};
use crate::training::{Flinch, PythonWorlds, plain};

/// The budget in a world that has no preset.
const STEPS: u64 = 50_000;

/// The arguments of `iga.imagination.Setup`. Options and settings are JSON.
#[derive(FromPyObject)]
struct Request {
    world: String,
    factory: Option<Py<PyAny>>,
    success: Option<Py<PyAny>>,
    latent: Option<Py<PyAny>>,
    good: Option<Py<PyAny>>,
    bad: Option<Py<PyAny>>,
    support: Sample,
    armed: Option<Py<Flinch>>,
    seed: u64,
    options: String,
    learner: String,
    settings: String,
}

/// Where the support comes from.
#[derive(FromPyObject)]
enum Sample {
    Walk(usize),
    Points(Vec<Vec<f32>>),
}

impl Request {
    fn in_toy(&self, source: &PythonWorlds) -> PyResult<(Recipe, Rig)> {
        let is_bare = self.latent.is_none() && self.bad.is_none() && self.armed.is_none();
        let usual = Recipe::imagining(&self.world).map_err(raise)?;
        let mut recipe = self.adjusted(usual.filter(|_| is_bare).ok_or_else(|| {
            PyValueError::new_err(format!(
                "give `good`, which says what each point of `{}` is worth; \
                 only a toy world, named with no parts of yours, has its own",
                self.world
            ))
        })?)?;
        (recipe.change_agent(table("settings", &self.settings)?)).map_err(raise)?;
        recipe.arm(source).map_err(raise)?;
        let rig = recipe.rig().map_err(raise)?;
        Ok((recipe, rig))
    }

    fn with_own_parts(self, source: &PythonWorlds) -> PyResult<(Recipe, Rig)> {
        let recipe = self.adjusted(Recipe {
            steps: STEPS,
            learner: Settings::default().learner,
            ..Recipe::new(&self.world)
        })?;
        let changes = table("settings", &self.settings)?;
        if !changes.contains_key("life") {
            let problem = "give `life`, the most steps in a life, such as the world's time limit";
            return Err(PyValueError::new_err(problem));
        }
        recipe.check_life(&changes).map_err(raise)?;
        let rig = self.rig(&recipe, &changes, source).map_err(raise)?;
        Ok((recipe, rig))
    }

    fn adjusted(&self, mut recipe: Recipe) -> PyResult<Recipe> {
        (recipe.seed, recipe.options) = (self.seed, table("options", &self.options)?);
        (recipe.change_learner(table("settings", &self.learner)?)).map_err(raise)?;
        Ok(recipe)
    }

    fn rig(
        self,
        recipe: &Recipe,
        changes: &toml::Table,
        source: &PythonWorlds,
    ) -> Result<Rig, Error> {
        let mut world = recipe.bare_worlds(source, 1)?.remove(0);
        let latent = Arc::new(LatentFunction::new(self.latent, &mut *world)?);
        let width = latent.width();
        let support = match self.support {
            Sample::Walk(steps) => Support::walk(&mut *world, latent.clone(), steps, self.seed)?,
            Sample::Points(points) if points.iter().all(|it| it.len() == width) => {
                Support::new(width, points.concat())?
            }
            Sample::Points(_) => {
                let problem = format!("each row of `support` must be {width} wide, as a point is");
                return Err(Error::Refused(problem));
            }
        };
        let [good, bad] = [("good", self.good), ("bad", self.bad)]
            .map(|(name, function)| EvaluatorFunction { name, function });
        let armed = self.armed.map(|it| Lookahead::from(it.get().0.clone()));
        let usual = Settings {
            flinch: armed.as_ref().map(|_| Settings::default().veto),
            bands: vec![Band {
                width,
                ..Band::default()
            }],
            learner: recipe.learner.clone(),
            ..Settings::default()
        };
        let frozen = Frozen {
            lookahead: armed.or(Some(Lookahead::Exact)),
            ..Frozen::new(latent, Heads::fitted(good, bad, &support)?)
        };
        let rig = Rig::new(frozen, &world.spec().layout, &usual, changes, &support)?;
        if rig.settings.flinch.is_some() {
            Lookahead::check(rig.frozen.lookahead.as_ref(), &*world)?;
        }
        Ok(rig)
    }
}

/// A world and how to make it, which every agent that lives there shares.
pub(super) struct Home {
    pub recipe: Recipe,
    pub source: PythonWorlds,
}

/// A world, a frozen half and settings.
#[pyclass(module = "iga._core.imagination", frozen)]
pub(super) struct Setup {
    home: Arc<Home>,
    rig: Rig,
}

/// Threads that end with the call, so that a later fork does not wait on a pool that it lacks.
fn threads(count: usize) -> PyResult<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(count).build();
    pool.map_err(|cause| PyValueError::new_err(format!("cannot start threads: {cause}")))
}

#[pymethods]
impl Setup {
    #[new]
    fn new(py: Python<'_>, mut request: Request) -> PyResult<Self> {
        let source = PythonWorlds::with(
            &request.world,
            request.factory.take(),
            request.success.take(),
        )?;
        let (recipe, rig) = py.detach(|| match request.good {
            None => threads(0)?.install(|| request.in_toy(&source)),
            Some(_) => request.with_own_parts(&source),
        })?;
        let home = Arc::new(Home { recipe, source });
        Ok(Self { home, rig })
    }

    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        plain(py, &self.rig.settings)
    }

    fn audit<'py>(&self, py: Python<'py>) -> PyResult<Audit<'py>> {
        let audits = &self.rig.audits;
        Ok((
            audits.faults().is_empty(),
            plain(py, audits)?,
            audits.to_string(),
        ))
    }

    /// Trains a new agent, and looks for signals between rollouts.
    fn train<'py>(
        &self,
        py: Python<'py>,
        steps: Option<u64>,
        seed: u64,
        progress: Option<Bound<'py, PyAny>>,
    ) -> PyResult<(Agent, Bound<'py, PyAny>)> {
        let recipe = Recipe {
            steps: steps.unwrap_or(self.home.recipe.steps),
            seed,
            ..self.home.recipe.clone()
        };
        // The worlds step in turn, and each is then made and stepped on one thread.
        let pool = threads(1)?;
        let begin = || recipe.agent(&self.rig, &self.home.source, None);
        let mut agent = py.detach(|| pool.install(begin)).map_err(raise)?;
        let mut learning = Learning::default();
        while !agent.is_done() {
            let iteration = py.detach(|| pool.install(|| agent.iterate()));
            let iteration = iteration.map_err(raise)?;
            let point = learning.add(iteration, agent.measures(), agent.steps(), recipe.steps);
            if let (Some(progress), Some(point)) = (&progress, point) {
                progress.call1((plain(py, point)?,))?;
            }
            py.check_signals()?;
        }
        agent.mind().check_frozen().map_err(raise)?;
        let agent = Agent::new(agent.trained(), self.rig.clone(), self.home.clone());
        Ok((agent, plain(py, &learning.curve)?))
    }

    fn load(&self, file: PathBuf) -> PyResult<Agent> {
        let trained = self.rig.read_agent(&file).map_err(raise)?;
        self.rig.check_settings(&trained).map_err(raise)?;
        Ok(Agent::new(trained, self.rig.clone(), self.home.clone()))
    }
}
