//! Decides how a life ended, from what the environment and the user say.

use iga_drive::Ending;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pyo3::{PyTraverseError, PyVisit, intern};

use super::numbers::{Miss, number};
use super::path::Path;
use super::scene::Scene;

/// What an environment says of a step. A termination outranks a truncation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stop {
    #[default]
    Going,
    Truncated,
    Terminated,
}

impl Stop {
    #[inline]
    pub fn new(terminated: bool, truncated: bool) -> Self {
        match (terminated, truncated) {
            (true, _) => Self::Terminated,
            (false, true) => Self::Truncated,
            (false, false) => Self::Going,
        }
    }

    /// For an API with one `done` flag, whose info tells a time limit from a termination.
    pub fn from_done(done: bool, info: &Bound<'_, PyDict>) -> PyResult<Self> {
        if !done {
            return Ok(Self::Going);
        }
        let py = info.py();
        let truncated = match info.get_item(intern!(py, "TimeLimit.truncated"))? {
            Some(flag) => flag.is_truthy()?,
            None => info
                .get_item(intern!(py, "discount"))?
                .is_some_and(|discount| number(&discount).ok() == Some(1.0)),
        };
        Ok(Self::new(!truncated, truncated))
    }
}

/// Tells success from death.
pub(crate) struct Judge {
    success: Option<Py<PyAny>>,
    is_success: Path,
    unexplained: Ending,
}

impl Judge {
    /// `success` is the user's bool or predicate, and is final.
    pub fn new(py: Python<'_>, success: Option<Py<PyAny>>, termination_is_death: bool) -> Self {
        Self {
            success,
            is_success: Path::new(py, "is_success"),
            unexplained: match termination_is_death {
                true => Ending::Death,
                false => Ending::Terminated,
            },
        }
    }

    /// The ending of the life in one row of its last scene.
    #[inline]
    pub fn ending(&self, stop: Stop, scene: &Scene<'_>, row: usize) -> PyResult<Option<Ending>> {
        match stop {
            Stop::Going => Ok(None),
            Stop::Truncated => Ok(Some(Ending::TimeOut)),
            Stop::Terminated => self.termination(scene, row).map(Some),
        }
    }

    fn termination(&self, scene: &Scene<'_>, row: usize) -> PyResult<Ending> {
        if let Some(success) = &self.success {
            let mut verdict = success.bind(scene.py()).clone();
            if verdict.is_callable() {
                verdict = verdict.call1((scene.obs.row(row)?, scene.info.row(row)?))?;
            }
            return Ok(if verdict.is_truthy()? {
                Ending::Success
            } else {
                Ending::Death
            });
        }
        let mut succeeded = false;
        let miss = |_, why| match why {
            Miss::Raised(error) => Err(*error),
            Miss::Absent | Miss::NotNumber(_) => Ok(()),
        };
        self.is_success
            .gather(&scene.info, &[row], |_, flag| succeeded = flag > 0.0, miss)?;
        Ok(if succeeded {
            Ending::Success
        } else {
            self.unexplained
        })
    }

    /// Shows the garbage collector the predicate.
    pub fn traverse(&self, visit: &PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.success)
    }
}
