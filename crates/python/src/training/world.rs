//! A Gymnasium environment as a world.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use iga_worlds::{
    Action, Ending, Field, Frame, Observation, Observations, Spec, Step, World, WorldError,
};
use numpy::{PyArray1, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::encoder::Encoder;
use super::failure::{EnvError, in_python};
use super::measures::Measurer;
use crate::drive::sensing::{Channels, Judge, Moment, Reader, Readings, Scene, Stop, number};

type Any<'py> = Bound<'py, PyAny>;

/// What every copy of one environment shares.
pub(super) struct Shared {
    pub spec: Spec,
    pub encoder: Encoder,
    pub legend: Vec<Field>,
    /// Turns a policy's actions into the environment's, where the two differ.
    pub convert_action: Option<Py<PyAny>>,
    pub channels: Channels,
    pub judge: Judge,
    pub measurer: Measurer,
    pub is_abandoned: Arc<AtomicBool>,
}

/// An environment that is closed when this is dropped.
pub(super) struct Env(pub Py<PyAny>);

impl Drop for Env {
    fn drop(&mut self) {
        Python::attach(|py| {
            if let Err(error) = self.0.call_method0(py, "close") {
                error.write_unraisable(py, Some(self.0.bind(py)));
            }
        });
    }
}

/// Keeps a copy of all that each step shows, so that reading it needs no Python.
pub(super) struct GymWorld {
    env: Env,
    shared: Arc<Shared>,
    reader: Reader,
    readings: Readings,
    seen: Observations,
    info: Py<PyAny>,
    steps: u64,
}

impl GymWorld {
    pub fn new(py: Python<'_>, env: Env, shared: Arc<Shared>) -> Self {
        let mut readings = Readings::default();
        readings.prepare(1, shared.spec.senses.len());
        Self {
            env,
            reader: Reader::new(py, &shared.spec.senses, &shared.channels),
            readings,
            seen: Observations::new(&shared.spec.layout, 1),
            info: py.None(),
            steps: 0,
            shared,
        }
    }

    fn take_in<'py>(&mut self, obs: Any<'py>, info: Any<'py>) -> PyResult<Scene<'py>> {
        let Self {
            shared,
            reader,
            readings,
            steps,
            ..
        } = self;
        shared.encoder.encode(&obs, &mut self.seen)?;
        self.info = info.clone().unbind();
        let scene = Scene::one(obs, info);
        let moment = if *steps == 0 {
            Moment::Reset
        } else {
            Moment::Step
        };
        readings.prepare(1, shared.spec.senses.len());
        match reader.read(&shared.channels, &scene, &[0], moment, readings) {
            Ok(()) => Ok(scene),
            Err(fault) => Err(reader.explain(scene.py(), fault, &format!("at step {steps}"))),
        }
    }

    fn picture(&self, py: Python<'_>) -> PyResult<Option<Frame>> {
        let picture = py
            .import("iga._gym")?
            .call_method1("picture", (&self.env.0,))?;
        let picture: Option<PyReadonlyArray3<'_, u8>> = picture.extract()?;
        Ok(picture.map(|picture| Frame {
            width: picture.shape()[1],
            height: picture.shape()[0],
            rgb: picture.as_array().iter().copied().collect(),
        }))
    }
}

/// The observation and info that `reset` gives.
pub(super) fn reset_env<'py>(env: &Any<'py>, seed: u64) -> PyResult<(Any<'py>, Any<'py>)> {
    let keywords = PyDict::new(env.py());
    // Many environments hand their seed to NumPy's old generator, which takes only 32 bits.
    keywords.set_item(intern!(env.py(), "seed"), seed as u32)?;
    let result = env.call_method(intern!(env.py(), "reset"), (), Some(&keywords))?;
    result.extract().map_err(|cause| {
        EnvError::new_err(format!("`reset` must return (observation, info): {cause}"))
    })
}

/// The observation, reward, stop and info that `step` gives.
pub(super) fn step_env<'py>(
    env: &Any<'py>,
    action: Any<'py>,
) -> PyResult<(Any<'py>, f64, Stop, Any<'py>)> {
    let result = env.call_method1(intern!(env.py(), "step"), (action,))?;
    let (obs, reward, terminated, truncated, info): (_, Any<'py>, Any<'py>, Any<'py>, _) =
        result.extract().map_err(|cause| {
            EnvError::new_err(format!(
                "`step` must return (observation, reward, terminated, truncated, info): {cause}"
            ))
        })?;
    let reward = number(&reward).map_err(|_| {
        EnvError::new_err(format!(
            "`step` gave the reward {reward:?}, which is not one number"
        ))
    })?;
    Ok((
        obs,
        reward,
        Stop::new(terminated.is_truthy()?, truncated.is_truthy()?),
        info,
    ))
}

impl World for GymWorld {
    fn spec(&self) -> &Spec {
        &self.shared.spec
    }

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        self.steps = 0;
        in_python(|py| {
            let (obs, info) = reset_env(self.env.0.bind(py), seed)?;
            self.take_in(obs, info).map(drop)
        })
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        if self.shared.is_abandoned.load(Ordering::Relaxed) {
            return Err("the run was interrupted".into());
        }
        self.steps += 1;
        in_python(|py| {
            let mut action = match action {
                Action::Discrete(index) => index.into_pyobject(py)?.into_any(),
                Action::Continuous(values) => PyArray1::from_slice(py, values).into_any(),
            };
            if let Some(convert) = &self.shared.convert_action {
                action = convert.bind(py).call1((action,))?;
            }
            let (obs, reward, stop, info) = step_env(self.env.0.bind(py), action)?;
            let scene = self.take_in(obs, info)?;
            let ending = self
                .shared
                .judge
                .ending(stop, &scene, 0)?
                .map(|ending| match ending {
                    iga_drive::Ending::TimeOut => Ending::TimeOut,
                    iga_drive::Ending::Success => Ending::Success,
                    iga_drive::Ending::Death => Ending::Death,
                    iga_drive::Ending::Terminated => Ending::Terminated,
                });
            Ok(Step { reward, ending })
        })
    }

    fn observe(&self, observation: Observation<'_>) {
        observation.symbols.copy_from_slice(&self.seen.symbols);
        observation.numbers.copy_from_slice(&self.seen.numbers);
        observation.pixels.copy_from_slice(&self.seen.pixels);
    }

    fn sense(&self, readings: &mut [f64]) -> bool {
        let read = self.readings.at_reset(0);
        read.map(|read| readings.copy_from_slice(read)).is_some()
    }

    fn measure(&self, measures: &mut [f64]) {
        Python::attach(|py| self.shared.measurer.read(self.info.bind(py), measures));
    }

    fn legend(&self) -> Vec<Field> {
        self.shared.legend.clone()
    }

    fn render(&self) -> Option<Frame> {
        Python::attach(|py| {
            self.picture(py).unwrap_or_else(|error| {
                error.write_unraisable(py, Some(self.env.0.bind(py)));
                None
            })
        })
    }
}
