//! Reads every sense of a drive from a scene.

use pyo3::exceptions::{PyException, PyKeyError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;

use super::numbers::{Miss, number};
use super::path::{Path, is_observation};
use super::scene::Scene;
use crate::drive::error::ReadingError;

/// The user's own senses: each a name and a function of the observation and info.
pub(crate) type Channels = Vec<(String, Py<PyAny>)>;

/// When a reading is taken.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Moment {
    /// A missing sense means that the row has no reading.
    Reset,
    /// A missing sense is a fault.
    Step,
}

/// A row of readings for each row of a scene.
#[derive(Default)]
pub(crate) struct Readings {
    values: Vec<f64>,
    is_absent: Vec<bool>,
    width: usize,
}

impl Readings {
    /// Makes room. Rows hold nothing of use until they are read.
    #[inline]
    pub fn prepare(&mut self, rows: usize, senses: usize) {
        self.values.resize(rows * senses, 0.0);
        self.is_absent.clear();
        self.is_absent.resize(rows, false);
        self.width = senses;
    }

    /// A row that was read at a step.
    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }

    /// A row that was read at a reset, if it showed every sense.
    #[inline]
    pub fn at_reset(&self, row: usize) -> Option<&[f64]> {
        (!self.is_absent[row]).then(|| self.row(row))
    }

    /// Every row, one after another.
    pub fn all(&self) -> &[f64] {
        &self.values
    }
}

/// A sense that could not be read.
pub(crate) struct Fault {
    pub row: usize,
    sense: usize,
    miss: Miss,
}

impl Fault {
    /// Whether the sense was not there at all.
    pub fn is_absence(&self) -> bool {
        matches!(self.miss, Miss::Absent)
    }
}

enum Source {
    Channel(usize),
    Observation(Path),
    Info(Path),
}

/// Reads a list of senses, each from its channel or else by its path.
#[derive(Default)]
pub(crate) struct Reader {
    senses: Vec<String>,
    sources: Vec<Source>,
    has_channels: bool,
}

impl Reader {
    /// A reader of an environment's senses. Later calls take the same `channels`.
    pub fn new(py: Python<'_>, senses: &[String], channels: &Channels) -> Self {
        Self::with(senses, |sense| {
            match channels.iter().position(|(name, _)| name == sense) {
                Some(channel) => Source::Channel(channel),
                None if is_observation(sense) => {
                    Source::Observation(Path::new(py, sense).without_root())
                }
                None => Source::Info(Path::new(py, sense)),
            }
        })
    }

    /// A reader of a log that is given as the info, `obs` and all.
    pub fn of_records(py: Python<'_>, senses: &[String]) -> Self {
        Self::with(senses, |sense| Source::Info(Path::new(py, sense)))
    }

    fn with(senses: &[String], source: impl Fn(&str) -> Source) -> Self {
        let sources: Vec<_> = senses.iter().map(|sense| source(sense)).collect();
        Self {
            senses: senses.to_vec(),
            has_channels: sources.iter().any(|it| matches!(it, Source::Channel(_))),

            sources,
        }
    }

    /// Reads these rows of the scene into the same rows of `readings`.
    #[inline]
    pub fn read(
        &mut self,
        channels: &Channels,
        scene: &Scene<'_>,
        rows: &[usize],
        moment: Moment,
        readings: &mut Readings,
    ) -> Result<(), Fault> {
        if rows.is_empty() {
            return Ok(());
        }
        let (values, width) = (&mut readings.values[..], readings.width);
        let mut miss = |row: usize, sense: usize, miss: Miss| match miss {
            Miss::Absent if moment == Moment::Reset => {
                readings.is_absent[row] = true;
                Ok(())
            }
            miss => Err(Fault { row, sense, miss }),
        };
        for (sense, source) in self.sources.iter().enumerate() {
            let (path, view) = match source {
                Source::Channel(_) => continue,
                Source::Observation(path) => (path, &scene.obs),
                Source::Info(path) => (path, &scene.info),
            };
            let put = |row: usize, value: f64| values[row * width + sense] = value;
            path.gather(view, rows, put, |row, why| miss(row, sense, why))?;
        }
        for &row in rows.iter().take_while(|_| self.has_channels) {
            let mut shown = None;
            for (sense, source) in self.sources.iter().enumerate() {
                if let &Source::Channel(channel) = source {
                    match call(&channels[channel].1, scene, row, moment, &mut shown) {
                        Ok(value) => values[row * width + sense] = value,
                        Err(why) => miss(row, sense, why)?,
                    }
                }
            }
        }
        Ok(())
    }

    /// The exception for a fault. `when` is such as "at step 3".
    #[cold]
    pub fn explain(&self, py: Python<'_>, fault: Fault, when: &str) -> PyErr {
        let sense = &self.senses[fault.sense];
        match fault.miss {
            Miss::Absent => ReadingError::new_err(format!(
                "sense `{sense}` is missing {when}; every step must give it, \
                 or a function in `channels=` must supply it"
            )),
            Miss::NotNumber(shown) => ReadingError::new_err(format!(
                "sense `{sense}` read {shown} {when}; a reading must be one number"
            )),
            Miss::Raised(error) => {
                let note = format!("while reading sense `{sense}` {when}");
                // Python 3.10 has no notes, and the user's exception matters more than ours.
                let _ = error.value(py).call_method1("add_note", (note,));
                *error
            }
        }
    }
}

type Shown<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);

/// Calls a channel on one row, which is unstacked into `shown` for the first that needs it.
fn call<'py>(
    channel: &Py<PyAny>,
    scene: &Scene<'py>,
    row: usize,
    moment: Moment,
    shown: &mut Option<Shown<'py>>,
) -> Result<f64, Miss> {
    static RESET_INFO: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let py = scene.py();
    let (obs, info) = match shown {
        Some(shown) => &*shown,
        None => shown.insert((scene.obs.row(row)?, scene.info.row(row)?)),
    };
    if moment == Moment::Step {
        return number(&channel.bind(py).call1((obs, info))?);
    }
    let watched = RESET_INFO.import(py, "iga.wrapper.reset_info", "ResetInfo")?;
    let watched = watched.call1((info,))?;
    let value = channel.bind(py).call1((obs, &watched));
    match value {
        Err(error) if !error.is_instance_of::<PyException>(py) => Err(error.into()),
        _ if watched.getattr("fell_short")?.is_truthy()? => Err(Miss::Absent),
        Err(error) if error.is_instance_of::<PyKeyError>(py) => Err(Miss::Absent),
        value => number(&value?),
    }
}
