//! The class that every Python adapter calls, once a step.

use std::sync::Arc;

use iga_drive::{Options, Wants};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyTuple};
use pyo3::{PyTraverseError, PyVisit};

use super::apis::{ListedStep, Vector, VectorStep};
use super::books::{Books, Outline};
use super::error::bad_wants;
use super::imagine::Model;
use super::latest::{PackedSight, Sight};
use super::outcome::Observer;
use super::payer::{Hooks, Payer};
use super::report::{audit_fields, event_fields};
use super::sensing::{Channels, Judge};

type Any<'py> = Bound<'py, PyAny>;

/// The user's functions, which a copy of a ledger has its own copies of.
#[derive(FromPyObject)]
struct Callbacks {
    channels: Channels,
    success: Option<Py<PyAny>>,
    imagine: Option<Py<PyAny>>,
}

#[derive(FromPyObject)]
struct Settings<'py> {
    wants: String,
    origin: String,
    lanes: usize,
    task_reward: f64,
    shaping_gamma: Option<f64>,
    observe: bool,
    senses: Option<Vec<String>>,
    blank: Option<Any<'py>>,
    termination_is_death: bool,
}

impl Callbacks {
    fn into_hooks(self, py: Python<'_>, settings: &Settings<'_>) -> Hooks {
        Hooks {
            channels: self.channels,
            judge: Judge::new(py, self.success, settings.termination_is_death),
            model: self.imagine.map(|function| Arc::new(Model(function))),
            task_weight: settings.task_reward,
        }
    }
}

/// A drive that reads its senses from what environments return.
#[pyclass(module = "iga._core.drive")]
pub(super) struct Ledger(Payer);

#[pymethods]
impl Ledger {
    #[new]
    fn new(py: Python<'_>, settings: Settings<'_>, callbacks: Callbacks) -> PyResult<Self> {
        let wants = Wants::parse_named(&settings.wants, &settings.origin).map_err(bad_wants)?;
        if !settings.task_reward.is_finite() {
            let weight = settings.task_reward;
            let problem =
                format!("task_reward is {weight}, but must be a finite weight, such as 1");
            return Err(PyValueError::new_err(problem));
        }
        if settings.shaping_gamma.is_some() && settings.task_reward == 0.0 {
            return Err(PyValueError::new_err(
                "shaping_gamma pays every policy the same in total, so alone it teaches nothing; \
                 add task_reward=1, or leave shaping_gamma out",
            ));
        }
        let hooks = callbacks.into_hooks(py, &settings);
        let options = Options {
            shaping_gamma: settings.shaping_gamma,
            imagination: hooks.imagination(),
        };
        let outline = Outline {
            channels: hooks
                .channels
                .iter()
                .map(|(name, _)| name.clone())
                .collect(),
            senses: settings.senses,
            blank: settings.blank,
        };
        let books = Books::new(wants, settings.lanes, options, outline, settings.observe)?;
        Ok(Self(Payer::new(py, books, hooks)))
    }

    /// The same books, calling other functions.
    fn copy(&self, py: Python<'_>, settings: Settings<'_>, callbacks: Callbacks) -> Self {
        let (mut books, hooks) = (self.0.books.clone(), callbacks.into_hooks(py, &settings));
        books.drive.set_imagination(hooks.imagination());
        Self(Payer::new(py, books, hooks))
    }

    /// What the environments last showed, which a copy needs for an edit that adds a sense.
    fn sights<'py>(&mut self, py: Python<'py>) -> Vec<PackedSight<'py>> {
        self.0.latest.sights = self.0.take_sights();
        self.0.latest.sights.iter().map(|it| it.pack(py)).collect()
    }

    fn set_sights(&mut self, sights: Vec<PackedSight<'_>>) {
        self.0.latest.sights = sights.into_iter().map(Sight::unpack).collect();
    }

    fn reset<'py>(
        &mut self,
        obs: Any<'py>,
        info: &Any<'py>,
        observer: Observer<'py>,
    ) -> PyResult<Any<'py>> {
        self.0.reset_one(obs, info, &observer)
    }

    fn step<'py>(
        &mut self,
        result: &Any<'py>,
        observer: Observer<'py>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        self.0.step_one(result, &observer)
    }

    fn reset_vector<'py>(
        &mut self,
        result: (Any<'py>, Any<'py>),
        mask: Option<Any<'py>>,
        observer: Observer<'py>,
    ) -> PyResult<Any<'py>> {
        self.0
            .reset_vector(result, mask, Vector::NextStep, &observer)
    }

    fn step_vector<'py>(
        &mut self,
        result: VectorStep<'py>,
        same_step: bool,
        observer: Observer<'py>,
    ) -> PyResult<VectorStep<'py>> {
        let kind = if same_step {
            Vector::SameStep
        } else {
            Vector::NextStep
        };
        self.0.step_vector(result, kind, &observer)
    }

    fn reset_pool<'py>(
        &mut self,
        result: (Any<'py>, Any<'py>),
        observer: Observer<'py>,
    ) -> PyResult<Any<'py>> {
        self.0.reset_vector(result, None, Vector::Pool, &observer)
    }

    fn step_pool<'py>(
        &mut self,
        result: VectorStep<'py>,
        observer: Observer<'py>,
    ) -> PyResult<VectorStep<'py>> {
        self.0.step_vector(result, Vector::Pool, &observer)
    }

    fn reset_listed<'py>(
        &mut self,
        obs: Any<'py>,
        infos: Any<'py>,
        observer: Observer<'py>,
    ) -> PyResult<Any<'py>> {
        self.0.reset_listed(obs, infos, &observer)
    }

    fn step_listed<'py>(
        &mut self,
        result: ListedStep<'py>,
        reset_infos: Any<'py>,
        observer: Observer<'py>,
    ) -> PyResult<ListedStep<'py>> {
        self.0.step_listed(result, reset_infos, &observer)
    }

    #[getter]
    fn wants(&self) -> String {
        self.0.books.wants().to_string()
    }

    #[getter]
    fn senses(&self) -> Vec<String> {
        self.0.books.drive.senses().to_vec()
    }

    #[getter]
    fn width(&self) -> Option<usize> {
        self.0.books.width
    }

    /// The readings of each life that the last step paid.
    fn readings(&self) -> Vec<Vec<f64>> {
        let work = &self.0.work;
        work.living
            .iter()
            .chain(&work.leaving)
            .map(|&row| work.readings.row(row).to_vec())
            .collect()
    }

    fn agendas(&self, count: usize) -> Vec<String> {
        let books = &self.0.books;
        let agenda = |lane| match books.drive.is_alive(lane) && !books.is_bound() {
            true => "nothing yet: waiting for the first reading".into(),
            false => books.drive.agenda(lane),
        };
        (0..books.drive.lanes()).take(count).map(agenda).collect()
    }

    fn trace<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        event_fields(py, &self.0.books.drive)
    }

    fn audit<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        audit_fields(py, &self.0.books.drive.audit())
    }

    fn key<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        let (drive, mut key) = (&self.0.books.drive, Vec::new());
        (0..drive.lanes()).for_each(|lane| drive.state_key(lane, &mut key));
        PyBytes::new(py, &key)
    }

    fn edit(&mut self, py: Python<'_>, text: &str) -> PyResult<()> {
        self.0.edit(py, text)
    }

    fn drop(&mut self, py: Python<'_>, what: &str) -> PyResult<()> {
        self.0
            .books
            .drop_wants(what)
            .map(|()| self.0.follow_wants(py))
    }

    fn save(&self) -> String {
        self.0.books.save()
    }

    fn load(&mut self, py: Python<'_>, saved: &str) -> PyResult<()> {
        self.0.books = self.0.books.load(saved, self.0.hooks.imagination())?;
        self.0.latest.forget();
        self.0.follow_wants(py);
        Ok(())
    }

    /// A channel often closes over its own wrapper, which would otherwise never be freed.
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        let hooks = &self.0.hooks;
        hooks
            .channels
            .iter()
            .try_for_each(|(_, it)| visit.call(it))?;
        visit.call(hooks.model.as_ref().map(|model| &model.0))?;
        self.0.latest.traverse(&visit)?;
        hooks.judge.traverse(&visit)
    }
}
