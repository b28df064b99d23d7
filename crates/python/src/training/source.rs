//! Adds the worlds that only Python can make to the native ones.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use iga::experiments::{Error, NativeWorlds, Recipe, WorldRequest, WorldSource};
use iga::flinch::Study;
use iga::probes::Agent;
use iga_drive::Wants;
use iga_learn::Settings;
use iga_worlds::{ActionSpace, MakeError, Spec, World, WorldError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pyo3::{IntoPyObjectExt, ffi};

use super::encoder::{Encoder, Named, Part};
use super::failure::{EnvError, in_python};
use super::measures::Measurer;
use super::world::{Env, GymWorld, Shared, reset_env, step_env};
use crate::drive::error::bad_wants;
use crate::drive::sensing::{Channels, Judge, Offer};

/// What names a Gymnasium id.
const GYM: &str = "gym:";
/// What names the world of a run that was given a function to make it.
const FUNCTION: &str = "python:";
/// The one option that is ours, and not a keyword of the environment.
const TERMINATION: &str = "termination";

/// The native worlds, `gym:ID`, and whatever functions a Python caller gave.
#[derive(Default)]
pub(crate) struct PythonWorlds {
    pub(super) factory: Option<Py<PyAny>>,
    pub(super) channels: Channels,
    pub(super) success: Option<Py<PyAny>>,
    /// Once set, every step of a Python world fails.
    pub(super) is_abandoned: Arc<AtomicBool>,
}

/// What an environment says of itself.
#[derive(FromPyObject)]
struct Outline<'py> {
    parts: Vec<Part>,
    legend: Vec<Named>,
    blank: Bound<'py, PyAny>,
    action_names: Vec<String>,
    action_bounds: Option<(Vec<f32>, Vec<f32>)>,
    convert_action: Option<Py<PyAny>>,
    any_action: Bound<'py, PyAny>,
    senses: Option<Vec<String>>,
    lists_measures: bool,
    termination_is_death: bool,
}

impl WorldSource for PythonWorlds {
    fn make(&self, request: WorldRequest<'_>) -> Result<Vec<Box<dyn World>>, WorldError> {
        if is_python(request.name) {
            keep_thread_state();
            return in_python(|py| self.make_in(py, request));
        }
        NativeWorlds
            .make(request)
            .map_err(|error| match error.downcast_ref() {
                Some(MakeError::UnknownWorld(_)) => {
                    format!("{error}, or {GYM}ID for a Gymnasium environment").into()
                }
                _ => error,
            })
    }

    fn study(&self, name: &str) -> Study {
        match is_python(name) {
            true => Study::default(),
            false => NativeWorlds.study(name),
        }
    }

    fn agent(&self, name: &str, seed: u64) -> Result<Box<dyn Agent>, Error> {
        crate::lab::make_agent(name, seed)
    }

    fn recipe(&self, name: &str) -> Recipe {
        if !is_python(name) {
            return NativeWorlds.recipe(name);
        }
        let plain = Recipe {
            steps: 200_000,
            lives: 50,
            learner: Settings::for_slow_worlds(),
            ..Recipe::new(name)
        };
        let termination =
            |meaning: &str| [(TERMINATION.into(), meaning.into())].into_iter().collect();
        match name.trim_start_matches(GYM) {
            "CartPole-v1" => Recipe {
                wants: Some(include_str!("../../../../wants/cartpole.wants").into()),
                steps: 50_000,
                options: termination("death"),
                ..plain
            },
            "MountainCar-v0" => Recipe {
                wants: Some(include_str!("../../../../wants/mountain-car.wants").into()),
                steps: 60_000,
                options: termination("success"),
                ..plain
            },
            "iga/PackageCrafter-v0" => {
                let native = NativeWorlds.recipe("crafter");
                Recipe {
                    wants: native.wants,
                    // A policy from our own Crafter can then go on here.
                    learner: Settings {
                        normalise_numbers: native.learner.normalise_numbers,
                        ..plain.learner
                    },
                    ..plain
                }
            }
            _ => plain,
        }
    }
}

pub(super) fn is_python(name: &str) -> bool {
    name.starts_with(GYM) || name.starts_with(FUNCTION)
}

impl PythonWorlds {
    /// The source of `world`, with the functions that a caller gave for it.
    pub(crate) fn with(
        world: &str,
        factory: Option<Py<PyAny>>,
        success: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        if success.is_some() && !is_python(world) {
            return Err(EnvError::new_err(format!(
                "`{world}` runs in Rust and knows its own successes; leave `success` out"
            )));
        }
        Ok(Self {
            factory,
            success,
            ..Self::default()
        })
    }

    fn make_in(&self, py: Python<'_>, request: WorldRequest<'_>) -> PyResult<Vec<Box<dyn World>>> {
        let mut options = request.options.clone();
        let success = match (&self.success, options.remove(TERMINATION)) {
            (Some(predicate), _) => Some(predicate.clone_ref(py)),
            (None, Some(meaning)) => Some(is_success(&meaning)?.into_py_any(py)?),
            (None, None) => None,
        };
        let gym = py.import("iga._gym")?;
        let recipe = match (request.name.strip_prefix(GYM), &self.factory) {
            (Some(id), _) => id.into_py_any(py)?,
            (None, Some(factory)) => factory.clone_ref(py),
            (None, None) => {
                return Err(EnvError::new_err(format!(
                    "`{}` was made by a function given to iga.train, so only that can make it; \
                     register it with Gymnasium to use it as {GYM}MODULE:ID",
                    request.name
                )));
            }
        };
        let keywords = to_python(py, &options.into())?;
        let make = |_| {
            Ok(Env(gym
                .call_method1("make", (&recipe, &keywords))?
                .unbind()))
        };
        let envs: Vec<Env> = (0..request.count).map(make).collect::<PyResult<_>>()?;
        let Some(first) = envs.first() else {
            return Ok(Vec::new());
        };
        let cores: Vec<_> = envs
            .iter()
            .map(|env| env.0.getattr(py, "unwrapped"))
            .collect::<PyResult<_>>()?;
        if cores.iter().map(Py::as_ptr).collect::<HashSet<_>>().len() < envs.len() {
            return Err(EnvError::new_err(
                "the same environment was returned twice; make a new one on every call",
            ));
        }
        let shared = Arc::new(self.study(&gym, first.0.bind(py), request.wants, success)?);
        let world = |env| Box::new(GymWorld::new(py, env, shared.clone())) as _;
        Ok(envs.into_iter().map(world).collect())
    }

    /// Learns an environment's shapes and names, taking one step in it if it does not list them.
    fn study(
        &self,
        gym: &Bound<'_, PyModule>,
        env: &Bound<'_, PyAny>,
        wants: Option<&Wants>,
        success: Option<Py<PyAny>>,
    ) -> PyResult<Shared> {
        let py = env.py();
        let outline: Outline<'_> = gym.call_method1("Outline", (env,))?.extract()?;
        let mut info = PyDict::new(py).into_any();
        if outline.senses.is_none() || !outline.lists_measures {
            reset_env(env, 0)?;
            (.., info) = step_env(env, outline.any_action)?;
        }

        let mut offer = Offer::default();
        offer.declare(self.channels.iter().map(|(name, _)| name.clone()));
        offer.declare(outline.senses.iter().flatten().cloned());
        let senses = match wants {
            None => offer.names(&[]),
            Some(wants) => {
                offer.survey_observation(&outline.blank)?;
                if outline.senses.is_none() {
                    offer.survey_info(&info)?;
                }
                // The order stays the offer's, since it is the order in which a `*` expands.
                let mut names = offer.names(&wants.senses());
                let counted = wants.counts().iter().map(|count| count.name.clone());
                let all: Vec<String> = names.iter().cloned().chain(counted).collect();
                let resolved = wants.resolve(&all).map_err(bad_wants)?;
                let named: HashSet<&str> = resolved.senses().into_iter().collect();
                names.retain(|name| named.contains(name.as_str()));
                names
            }
        };

        let encoder = Encoder::new(outline.parts);
        let measurer = Measurer::new(gym.call_method1("measures", (env, info))?.extract()?);
        let channels = self.channels.iter();
        Ok(Shared {
            spec: Spec {
                layout: encoder.layout().clone(),
                actions: match outline.action_bounds {
                    Some((low, high)) => ActionSpace::Continuous { low, high },
                    None => ActionSpace::Discrete(outline.action_names),
                },
                senses,
                measures: measurer.names().into(),
            },
            legend: encoder.legend(outline.legend),
            encoder,
            convert_action: outline.convert_action,
            channels: channels
                .map(|(name, it)| (name.clone(), it.clone_ref(py)))
                .collect(),
            judge: Judge::new(py, success, outline.termination_is_death),
            measurer,
            is_abandoned: self.is_abandoned.clone(),
        })
    }
}

fn is_success(meaning: &toml::Value) -> PyResult<bool> {
    match meaning.as_str() {
        Some("success") => Ok(true),
        Some("death") => Ok(false),
        _ => Err(EnvError::new_err(format!(
            "the option `{TERMINATION}` is {meaning}, but must be \"success\" or \"death\""
        ))),
    }
}

fn to_python(py: Python<'_>, value: &toml::Value) -> PyResult<Py<PyAny>> {
    use toml::Value;
    match value {
        Value::String(text) => text.into_py_any(py),
        Value::Integer(number) => number.into_py_any(py),
        Value::Float(number) => number.into_py_any(py),
        Value::Boolean(flag) => flag.into_py_any(py),
        Value::Datetime(date) => date.to_string().into_py_any(py),
        Value::Array(items) => {
            let items = items.iter().map(|item| to_python(py, item));
            items.collect::<PyResult<Vec<_>>>()?.into_py_any(py)
        }
        Value::Table(table) => {
            let dict = PyDict::new(py);
            for (key, item) in table {
                dict.set_item(key, to_python(py, item)?)?;
            }
            dict.into_py_any(py)
        }
    }
}

/// Keeps Python's record of this thread, which would otherwise be rebuilt at every step,
/// slowly and without the environment's thread-local values.
fn keep_thread_state() {
    thread_local!(static IS_KEPT: Cell<bool> = const { Cell::new(false) });
    if !IS_KEPT.replace(true) {
        Python::attach(|_| {
            // SAFETY: the thread is attached already, so this only adds to its record's count of users.
            unsafe { ffi::PyGILState_Ensure() };
        });
    }
}
