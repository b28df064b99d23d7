//! Tries wants on a log of Python arrays.

use iga_drive::{Drive, Ending, Wants};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::error::{ReadingError, bad_wants, raise, warn};
use super::report::audit_fields;
use super::sensing::{Moment, Offer, Reader, Readings, Scene, fill_column};

const ASSUMED_DEATH: &str = "a life in the log terminated and nothing said that it ended well, so \
    it was taken for a death and forfeited every cost; say which it is with `success=`, as a bool \
    or a flag for each row";

/// A flag for each row of the log, where given.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(super) struct Flags<'py> {
    terminated: Option<Bound<'py, PyAny>>,
    truncated: Option<Bound<'py, PyAny>>,
    is_success: Option<Bound<'py, PyAny>>,
    success: Option<Bound<'py, PyAny>>,
}

impl Flags<'_> {
    fn endings(&self, rows: usize) -> PyResult<Vec<Option<Ending>>> {
        type Rule = fn(Option<Ending>, bool) -> Option<Ending>;
        let rules: [(_, _, Rule); 4] = [
            ("`truncated` flags", &self.truncated, |_, flag| {
                flag.then_some(Ending::TimeOut)
            }),
            ("`terminated` flags", &self.terminated, |was, flag| {
                flag.then_some(Ending::Terminated).or(was)
            }),
            ("`success` flags", &self.success, |was, flag| match was {
                Some(Ending::Terminated) if flag => Some(Ending::Success),
                Some(Ending::Terminated) => Some(Ending::Death),
                _ => was,
            }),
            (
                "`is_success` flags",
                &self.is_success,
                |was, flag| match was {
                    Some(Ending::Terminated) if flag => Some(Ending::Success),
                    _ => was,
                },
            ),
        ];
        let mut endings = vec![None; rows];
        for (what, flags, rule) in rules {
            if let Some(flags) = flags {
                fill_column(what, flags, &mut endings, |it, flag| {
                    *it = rule(*it, flag > 0.0)
                })?;
            }
        }
        Ok(endings)
    }
}

/// The fields of a `Score`, for a log of at least one row.
#[pyfunction]
pub(super) fn score<'py>(
    wants: &str,
    origin: &str,
    log: Bound<'py, PyAny>,
    rows: usize,
    flags: Flags<'py>,
) -> PyResult<Bound<'py, PyDict>> {
    let py = log.py();
    let wants = Wants::parse_named(wants, origin).map_err(bad_wants)?;
    let scene = Scene::stacked(py.None().into_bound(py), log);
    let mut offer = Offer::default();
    offer.survey_record(&scene.info.row(0)?)?;
    let wants = wants
        .resolve(&offer.names(&wants.senses()))
        .map_err(bad_wants)?;
    let mut drive = Drive::new(wants, 1).map_err(|error| raise(error, 1))?;

    let (mut reader, mut readings) = (Reader::of_records(py, drive.senses()), Readings::default());
    readings.prepare(rows, drive.senses().len());
    let all: Vec<usize> = (0..rows).collect();
    if let Err(fault) = reader.read(&Vec::new(), &scene, &all, Moment::Step, &mut readings) {
        let when = format!("in row {}", fault.row);
        return Err(reader.explain(py, fault, &when));
    }
    let endings = flags.endings(rows)?;
    let score = py.detach(|| drive.score(readings.all(), &endings));
    let score = score.map_err(|error| ReadingError::new_err(error.to_string()))?;

    let audit = drive.audit();
    if audit.assumed_deaths > 0 {
        warn(py, ASSUMED_DEATH)?;
    }
    let (fields, pay, in_range) = (PyDict::new(py), PyDict::new(py), PyDict::new(py));
    for (name, want) in drive.wants().names().iter().zip(&score.wants) {
        pay.set_item(name, want.pay)?;
        if let Some(share) = want.in_range {
            in_range.set_item(name, share)?;
        }
    }
    fields.set_item("rewards", PyArray1::from_vec(py, score.rewards))?;
    fields.set_item("returns", PyArray1::from_vec(py, score.returns))?;
    fields.set_item("pay", pay)?;
    fields.set_item("in_range", in_range)?;
    fields.set_item("audit", audit_fields(py, &audit)?)?;
    Ok(fields)
}
