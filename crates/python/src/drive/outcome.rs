//! Puts what a step paid into Python's terms: rewards, episode records and observations.

use iga_drive::Standing;
use numpy::{PyArray1, PyArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping};

use super::payer::{Episode, Payer, Row};

/// A function that joins agenda features to observations, or Python's `None`.
pub(super) type Observer<'py> = Option<Bound<'py, PyAny>>;

/// A copy that we may add to, since environments may reuse their own.
#[inline]
pub(super) fn own_info<'py>(info: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
    if let Ok(dict) = info.cast::<PyDict>() {
        return dict.copy();
    }
    let own = PyDict::new(info.py());
    if !info.is_none() {
        own.update(info.cast::<PyMapping>()?)?;
    }
    Ok(own)
}

type Field<'a> = &'a dyn Fn(&Episode, &[Standing]) -> f64;

impl Payer {
    /// Writes one row's rewards in its own info.
    #[inline]
    pub fn note_rewards(&self, info: &Bound<'_, PyDict>, row: &Row) -> PyResult<()> {
        info.set_item(intern!(info.py(), "drive_reward"), row.pay)?;
        info.set_item(intern!(info.py(), "task_reward"), row.task_reward)
    }

    /// Writes the record of one of this step's episodes in its row's own info.
    pub fn note_episode(&self, info: &Bound<'_, PyDict>, index: usize) -> PyResult<()> {
        let py = info.py();
        let (episode, standings) = (&self.work.episodes[index], self.standings(index));
        let record = self.record(py, |field| field(episode, standings))?;
        record.set_item(intern!(py, "steps"), episode.steps)?;
        info.set_item(intern!(py, "drive_episode"), record)
    }

    /// Writes every row's rewards and episode in a vector's info, as masked arrays.
    pub fn note_stacked(&self, info: &Bound<'_, PyDict>) -> PyResult<()> {
        let (py, rows, episodes) = (info.py(), &self.work.rows, &self.work.episodes);
        let everywhere = || PyArray1::from_vec(py, vec![true; rows.len()]);
        info.set_item(intern!(py, "drive_reward"), self.column(py, |row| row.pay))?;
        info.set_item(intern!(py, "_drive_reward"), everywhere())?;
        info.set_item(
            intern!(py, "task_reward"),
            self.column(py, |row| row.task_reward),
        )?;
        info.set_item(intern!(py, "_task_reward"), everywhere())?;
        if episodes.is_empty() {
            return Ok(());
        }
        let record = self.record(py, |field| {
            self.spread(py, |index| field(&episodes[index], self.standings(index)))
        })?;
        let steps = self.spread(py, |index| episodes[index].steps as i64);
        record.set_item(intern!(py, "steps"), steps)?;
        info.set_item(intern!(py, "drive_episode"), record)?;
        info.set_item(intern!(py, "_drive_episode"), self.spread(py, |_| true))
    }

    fn standings(&self, episode: usize) -> &[Standing] {
        &self.work.standings[episode * self.names.len()..][..self.names.len()]
    }

    fn record<'py, T: IntoPyObject<'py>>(
        &self,
        py: Python<'py>,
        value: impl Fn(Field<'_>) -> T,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (record, pay, in_range) = (PyDict::new(py), PyDict::new(py), PyDict::new(py));
        let total = |it: &Episode| self.hooks.reward(it.drive_return, it.task_return);
        record.set_item(intern!(py, "task_return"), value(&|it, _| it.task_return))?;
        record.set_item(intern!(py, "drive_return"), value(&|it, _| it.drive_return))?;
        record.set_item(intern!(py, "return"), value(&|it, _| total(it)))?;
        for (want, (name, standing)) in self.names.iter().zip(self.standings(0)).enumerate() {
            pay.set_item(name, value(&|_, all| all[want].pay))?;
            if standing.in_range.is_some() {
                in_range.set_item(
                    name,
                    value(&|_, all| all[want].in_range.unwrap_or_default()),
                )?;
            }
        }
        record.set_item(intern!(py, "pay"), pay)?;
        record.set_item(intern!(py, "in_range"), in_range)?;
        Ok(record)
    }

    fn column<'py, T: numpy::Element>(
        &self,
        py: Python<'py>,
        value: impl Fn(&Row) -> T,
    ) -> Bound<'py, PyArray1<T>> {
        PyArray1::from_iter(py, self.work.rows.iter().map(value))
    }

    /// An array with each episode's value in its row, and zero in the others.
    fn spread<'py, T: numpy::Element + Default + Copy>(
        &self,
        py: Python<'py>,
        value: impl Fn(usize) -> T,
    ) -> Bound<'py, PyArray1<T>> {
        let mut values = vec![T::default(); self.work.rows.len()];
        for (index, episode) in self.work.episodes.iter().enumerate() {
            values[episode.row] = value(index);
        }
        PyArray1::from_vec(py, values)
    }

    /// Every row's reward, in single precision if the environment's was.
    pub fn rewards<'py>(&self, own: &Bound<'py, PyAny>) -> Bound<'py, PyAny> {
        let reward = |row: &Row| self.hooks.reward(row.pay, row.task_reward);
        if own.is_instance_of::<PyArray1<f32>>() {
            self.column(own.py(), |row| reward(row) as f32).into_any()
        } else {
            self.column(own.py(), reward).into_any()
        }
    }

    /// A single environment's observation, with its agenda if that is shown.
    #[inline]
    pub fn observed<'py>(
        &self,
        obs: Bound<'py, PyAny>,
        observer: &Observer<'py>,
    ) -> PyResult<Bound<'py, PyAny>> {
        match observer {
            Some(join) => join.call1((obs, self.features(join.py()))),
            None => Ok(obs),
        }
    }

    /// The same for a batch's observations.
    pub fn observed_rows<'py>(
        &self,
        obs: Bound<'py, PyAny>,
        observer: &Observer<'py>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let Some(join) = observer else { return Ok(obs) };
        let shape = [self.work.rows.len(), self.width()];
        join.call1((obs, self.features(join.py()).reshape(shape)?))
    }

    /// Each row that turned over, with its last observation joined to its last agenda.
    pub fn observed_last<'py>(
        &self,
        last: &Bound<'py, PyAny>,
        join: &Bound<'py, PyAny>,
    ) -> PyResult<Vec<(usize, Bound<'py, PyAny>)>> {
        let features = self.work.last_features.chunks(self.width());
        let joined = |(&row, features): (&usize, &[f32])| {
            let features = PyArray1::from_slice(join.py(), features);
            Ok((row, join.call1((last.get_item(row)?, features))?))
        };
        self.work
            .restarting
            .iter()
            .zip(features)
            .map(joined)
            .collect()
    }

    fn width(&self) -> usize {
        self.books
            .width
            .expect("only a ledger that observes is given an observer")
    }

    fn features<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        let mut features = vec![0.0; self.work.rows.len() * self.width()];
        for (row, place) in self.work.rows.iter().zip(features.chunks_mut(self.width())) {
            self.books.drive.features(row.lane, place);
        }
        PyArray1::from_vec(py, features)
    }
}
