//! Translates each environment API into rows for the payer, and its answer back.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};

use super::outcome::{Observer, own_info};
use super::payer::{Payer, Turnover};
use super::sensing::{Scene, Stop, View, fill_column, number};

type Any<'py> = Bound<'py, PyAny>;
/// Observations, rewards, terminations, truncations and info.
pub(super) type VectorStep<'py> = (Any<'py>, Any<'py>, Any<'py>, Any<'py>, Any<'py>);
/// Observations, rewards, dones and a list of infos.
pub(super) type ListedStep<'py> = (Any<'py>, Any<'py>, Any<'py>, Any<'py>);

/// How a Gymnasium vector shows its resets.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Vector {
    /// In the row after an ending, unless the user asks for them sooner.
    NextStep,
    /// In the ending's own row, with the last values in `final_obs` and `final_info`.
    SameStep,
    /// Wherever `elapsed_step` is 0, in rows that `env_id` names.
    Pool,
}

impl Payer {
    pub fn reset_one<'py>(
        &mut self,
        obs: Any<'py>,
        info: &Any<'py>,
        observer: &Observer<'py>,
    ) -> PyResult<Any<'py>> {
        self.rows(1)[0].is_reset = true;
        self.reset(&Scene::one(obs.clone(), own_info(info)?.into_any()))?;
        self.observed(obs, observer)
    }

    /// Answers a step of four values with four, and one of five with five.
    #[inline]
    pub fn step_one<'py>(
        &mut self,
        result: &Any<'py>,
        observer: &Observer<'py>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let values = result.cast::<PyTuple>().ok();
        let Some(values) = values.filter(|it| matches!(it.len(), 4 | 5)) else {
            let kind = result.get_type().name()?;
            let length = result
                .len()
                .map_or(String::new(), |it| format!(" of {it} values"));
            return Err(PyTypeError::new_err(format!(
                "step returned a {kind}{length}, but must return a tuple: (obs, reward, done, \
                 info) or (obs, reward, terminated, truncated, info)"
            )));
        };
        let (obs, own_reward, done) = (
            values.get_item(0)?,
            values.get_item(1)?,
            values.get_item(2)?,
        );
        let info = own_info(&values.get_item(values.len() - 1)?)?;
        let truncated = (values.len() == 5)
            .then(|| values.get_item(3))
            .transpose()?;
        let task_reward = match number(&own_reward) {
            Ok(reward) => reward,
            Err(_) if own_reward.is_none() && self.hooks.task_weight == 0.0 => 0.0,
            Err(_) => {
                let problem = format!("step returned the reward {own_reward:?}, not one number");
                return Err(PyTypeError::new_err(problem));
            }
        };
        let row = &mut self.rows(1)[0];
        row.task_reward = task_reward;
        row.stop = match &truncated {
            Some(truncated) => Stop::new(done.is_truthy()?, truncated.is_truthy()?),
            None => Stop::from_done(done.is_truthy()?, &info)?,
        };
        self.step(&Scene::one(obs.clone(), info.clone().into_any()), None)?;

        let row = &self.work.rows[0];
        self.note_rewards(&info, row)?;
        if !self.work.episodes.is_empty() {
            self.note_episode(&info, 0)?;
        }
        let (obs, reward) = (
            self.observed(obs, observer)?,
            self.hooks.reward(row.pay, task_reward),
        );
        match truncated {
            Some(truncated) => (obs, reward, done, truncated, info).into_pyobject(result.py()),
            None => (obs, reward, done, info).into_pyobject(result.py()),
        }
    }

    pub fn reset_vector<'py>(
        &mut self,
        (obs, info): (Any<'py>, Any<'py>),
        mask: Option<Any<'py>>,
        kind: Vector,
        observer: &Observer<'py>,
    ) -> PyResult<Any<'py>> {
        // Environments that are not reset still stand where they last showed themselves.
        let earlier = mask.as_ref().map(|_| self.take_sights());
        self.vector_rows(&info, kind)?;
        let rows = &mut self.work.rows;
        match mask {
            Some(mask) => fill_column("reset flags", &mask, rows, |row, it| {
                row.is_reset = it != 0.0
            })?,
            None => rows.iter_mut().for_each(|row| row.is_reset = true),
        }
        self.reset(&Scene::stacked(obs.clone(), info))?;
        self.latest.sights = earlier.unwrap_or_default();
        self.observed_rows(obs, observer)
    }

    pub fn step_vector<'py>(
        &mut self,
        (obs, own_rewards, terminated, truncated, info): VectorStep<'py>,
        kind: Vector,
        observer: &Observer<'py>,
    ) -> PyResult<VectorStep<'py>> {
        let py = obs.py();
        let info = own_info(&info)?;
        self.vector_rows(&info, kind)?;
        let rows = &mut self.work.rows;
        fill_column("rewards", &own_rewards, rows, |row, it| {
            row.task_reward = it
        })?;
        fill_column("truncations", &truncated, rows, |row, it| {
            row.stop = Stop::new(false, it != 0.0)
        })?;
        fill_column("terminations", &terminated, rows, |row, it| {
            row.stop = if it != 0.0 {
                Stop::Terminated
            } else {
                row.stop
            };
        })?;
        let scene = Scene::stacked(obs.clone(), info.clone().into_any());
        if kind == Vector::SameStep && rows.iter().any(|row| row.stop != Stop::Going) {
            let last_obs = required(&info, "final_obs")?;
            let last = Scene {
                obs: View::Listed(last_obs.clone()),
                info: View::Stacked(required(&info, "final_info")?),
            };
            self.step(
                &scene,
                Some(&Turnover {
                    last,
                    first: scene.clone(),
                }),
            )?;
            if let Some(join) = observer {
                let joined = py
                    .import("numpy")?
                    .call_method1("full", (self.work.rows.len(), py.None()))?;
                for (row, obs) in self.observed_last(&last_obs, join)? {
                    joined.set_item(row, obs)?;
                }
                info.set_item("final_obs", joined)?;
            }
        } else {
            self.step(&scene, None)?;
        }
        self.note_stacked(&info)?;
        let (obs, rewards) = (
            self.observed_rows(obs, observer)?,
            self.rewards(&own_rewards),
        );
        Ok((obs, rewards, terminated, truncated, info.into_any()))
    }

    fn vector_rows(&mut self, info: &Any<'_>, kind: Vector) -> PyResult<()> {
        let lanes = self.books.drive.lanes();
        if kind != Vector::Pool {
            self.rows(lanes);
            return Ok(());
        }
        let (ids, elapsed) = (required(info, "env_id")?, required(info, "elapsed_step")?);
        let rows = self.rows(ids.len()?);
        fill_column("step counts", &elapsed, rows, |row, it| {
            row.is_reset = it == 0.0
        })?;
        fill_column("environment ids", &ids, rows, |row, it| {
            row.lane = it as usize
        })?;
        match rows.iter().find(|row| row.lane >= lanes) {
            Some(row) => Err(PyValueError::new_err(format!(
                "there is no environment {} in a pool of {lanes}",
                row.lane
            ))),
            None => Ok(()),
        }
    }

    pub fn reset_listed<'py>(
        &mut self,
        obs: Any<'py>,
        infos: Any<'py>,
        observer: &Observer<'py>,
    ) -> PyResult<Any<'py>> {
        let lanes = self.books.drive.lanes();
        self.rows(lanes)
            .iter_mut()
            .for_each(|row| row.is_reset = true);
        self.reset(&listed(&obs, infos))?;
        self.observed_rows(obs, observer)
    }

    /// Stable-Baselines3's step, whose ending rows hold the next observation and the last info.
    pub fn step_listed<'py>(
        &mut self,
        (obs, own_rewards, dones, infos): ListedStep<'py>,
        reset_infos: Any<'py>,
        observer: &Observer<'py>,
    ) -> PyResult<ListedStep<'py>> {
        let py = obs.py();
        let last_key = intern!(py, "terminal_observation");
        let rows = self.rows(self.books.drive.lanes());
        fill_column("rewards", &own_rewards, rows, |row, it| {
            row.task_reward = it
        })?;
        fill_column("dones", &dones, rows, |row, it| {
            row.stop = Stop::new(it != 0.0, false)
        })?;
        let own = |row: usize| own_info(&infos.get_item(row)?);
        let infos: Vec<Bound<'py, PyDict>> = (0..rows.len()).map(own).collect::<PyResult<_>>()?;
        let last_obs = PyList::empty(py);
        for (row, info) in rows.iter_mut().zip(&infos) {
            row.stop = Stop::from_done(row.stop != Stop::Going, info)?;
            last_obs.append(info.get_item(last_key)?)?;
        }
        let list = PyList::new(py, &infos)?.into_any();
        let last = Scene {
            obs: View::Listed(last_obs.clone().into_any()),
            info: View::Listed(list.clone()),
        };
        let turnover = Turnover {
            last,
            first: listed(&obs, reset_infos),
        };
        self.step(&listed(&obs, list.clone()), Some(&turnover))?;

        for (row, info) in self.work.rows.iter().zip(&infos) {
            self.note_rewards(info, row)?;
        }
        for (index, episode) in self.work.episodes.iter().enumerate() {
            self.note_episode(&infos[episode.row], index)?;
        }
        if let Some(join) = observer {
            for (row, obs) in self.observed_last(&last_obs, join)? {
                infos[row].set_item(last_key, obs)?;
            }
        }
        Ok((
            self.observed_rows(obs, observer)?,
            self.rewards(&own_rewards),
            dones,
            list,
        ))
    }
}

fn listed<'py>(obs: &Any<'py>, infos: Any<'py>) -> Scene<'py> {
    Scene {
        obs: View::Stacked(obs.clone()),
        info: View::Listed(infos),
    }
}

fn required<'py>(info: &Any<'py>, key: &str) -> PyResult<Any<'py>> {
    info.get_item(key).map_err(|_| {
        PyValueError::new_err(format!(
            "this kind of vector environment must give info[{key:?}], but it did not"
        ))
    })
}
