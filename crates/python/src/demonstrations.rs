//! `iga._core.demonstrations`.

use std::collections::HashSet;
use std::path::PathBuf;

use iga::demonstrations::{self, Choice, Column, Flaw, Log, check_size};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::drive::sensing::{Channels, Moment, Offer, Reader, Readings, Scene};

/// A log as Python hands it over.
#[derive(FromPyObject)]
enum Source<'py> {
    /// Its name, its columns and how many rows they have.
    Arrays(String, Bound<'py, PyDict>, usize),
    File(PathBuf),
}

fn refused(cause: demonstrations::Error) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// Whether a name is of one cell of a picture or grid, which means nothing by itself.
fn is_cell(name: &str) -> bool {
    name.rsplit_once('[')
        .is_some_and(|(_, index)| index.contains(','))
}

/// Every sense of a log of arrays, read as `iga.score` would. `earlier` readings count to the limit.
fn read_arrays(
    name: String,
    arrays: Bound<'_, PyDict>,
    rows: usize,
    asked: &[&str],
    earlier: usize,
) -> PyResult<Log> {
    let py = arrays.py();
    let scene = Scene::stacked(py.None().into_bound(py), arrays.clone().into_any());
    let mut offer = Offer::default();
    offer.survey_record(&scene.info.row(0)?)?;
    let mut senses = offer.names(asked);
    senses.retain(|it| !is_cell(it) || asked.contains(&&**it));
    check_size(&name, senses.len(), earlier + rows * senses.len()).map_err(refused)?;

    let (mut columns, mut readings) = (Vec::new(), Readings::default());
    let all: Vec<usize> = (0..rows).collect();
    for sense in senses {
        let mut reader = Reader::of_records(py, std::slice::from_ref(&sense));
        readings.prepare(rows, 1);
        let read = reader.read(&Vec::new(), &scene, &all, Moment::Step, &mut readings);
        columns.push(Column {
            name: sense,
            readings: read.map(|()| readings.all().to_vec()).map_err(|fault| {
                Flaw::Gap(format!("is not a number in row {} of {name}", fault.row))
            }),
        });
    }
    let mut parents = HashSet::new();
    for Column { name, .. } in &columns {
        let ends = name.match_indices(['.', '[']).map(|(at, _)| at);
        parents.extend(ends.chain([name.len()]).map(|end| name[..end].to_string()));
    }
    for key in arrays.keys() {
        let name: String = key.extract()?;
        if !parents.contains(&name) {
            let flaw = Flaw::NoSense("does not start with a number or a short list of them".into());
            columns.push(Column {
                name,
                readings: Err(flaw),
            });
        }
    }
    Ok(Log {
        name,
        rows,
        columns,
        is_bad: false,
    })
}

/// The proposed text, and its doubts.
#[pyfunction]
fn propose(
    py: Python<'_>,
    good: Vec<Source<'_>>,
    bad: Vec<Source<'_>>,
    senses: Vec<String>,
    ignore: Vec<String>,
) -> PyResult<(String, Vec<String>)> {
    let asked: Vec<_> = senses.iter().map(String::as_str).collect();
    let (mut logs, mut readings) = (Vec::new(), 0);
    for (sources, is_bad) in [(good, false), (bad, true)] {
        for source in sources {
            let log = match source {
                Source::Arrays(name, arrays, rows) => {
                    read_arrays(name, arrays, rows, &asked, readings)?
                }
                Source::File(path) => py.detach(|| Log::read(&path)).map_err(refused)?,
            };
            readings += log.rows * log.columns.len();
            check_size(&log.name, log.columns.len(), readings).map_err(refused)?;
            logs.push(Log { is_bad, ..log });
        }
    }
    let choice = Choice { senses, ignore };
    let proposal = py
        .detach(|| demonstrations::propose(logs, &choice))
        .map_err(refused)?;
    Ok((proposal.text, proposal.doubts))
}

/// Every number that an environment shows at one moment, under the name that wants would use.
#[pyfunction]
fn readings<'py>(
    obs: Bound<'py, PyAny>,
    info: Bound<'py, PyAny>,
    channels: Channels,
    step: usize,
) -> PyResult<Bound<'py, PyDict>> {
    let py = obs.py();
    let mut offer = Offer::default();
    offer.declare(channels.iter().map(|(name, _)| name.clone()));
    offer.survey_info(&info)?;
    offer.survey_observation(&obs)?;
    let (scene, found) = (Scene::one(obs, info), PyDict::new(py));
    let moment = if step == 0 {
        Moment::Reset
    } else {
        Moment::Step
    };
    let mut reading = Readings::default();
    for sense in offer.names(&[]) {
        let is_channel = channels.iter().any(|(name, _)| *name == sense);
        if is_cell(&sense) && !is_channel {
            continue;
        }
        let mut reader = Reader::new(py, std::slice::from_ref(&sense), &channels);
        reading.prepare(1, 1);
        match reader.read(&channels, &scene, &[0], moment, &mut reading) {
            Ok(()) => {
                if let Some(&[value]) = reading.at_reset(0) {
                    found.set_item(sense, value)?;
                }
            }
            Err(fault) if is_channel => {
                return Err(reader.explain(py, fault, &format!("at step {step}")));
            }
            Err(_) => {}
        }
    }
    Ok(found)
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(propose, module)?)?;
    module.add_function(wrap_pyfunction!(readings, module)?)
}
