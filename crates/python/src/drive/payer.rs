//! Pays the rows of one step, whichever API they came from.
//!
//! Everything that can fail is done before anything is paid, so an error
//! leaves every lane's ledger as it was.

use std::sync::Arc;

use iga_drive::{Drive, Ending, Error, Imagine, Standing};
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::books::Books;
use super::error::{ASSUMED_DEATH, raise, warn};
use super::imagine::Model;
use super::latest::Latest;
use super::sensing::{Channels, Fault, Judge, Lookout, Moment, Reader, Readings, Scene, Stop};

/// One environment's step. An adapter fills in the first four fields.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub lane: usize,
    pub task_reward: f64,
    pub stop: Stop,
    /// The row shows a reset, whatever the ledger expects.
    pub is_reset: bool,
    pub pay: f64,
    ending: Option<Ending>,
}

/// The scenes of an API that resets within the step that ends a life.
pub(super) struct Turnover<'py> {
    pub last: Scene<'py>,
    pub first: Scene<'py>,
}

/// A life that ended on this step.
pub(super) struct Episode {
    pub row: usize,
    pub steps: u64,
    pub task_return: f64,
    pub drive_return: f64,
}

/// The rows of a call and what came of them, kept so that steps need not allocate.
#[derive(Default)]
pub(super) struct Work {
    pub rows: Vec<Row>,
    pub episodes: Vec<Episode>,
    /// Each episode's wants, one episode after another.
    pub standings: Vec<Standing>,
    /// The features of each of `restarting`, as its last life left them.
    pub last_features: Vec<f32>,
    pub readings: Readings,
    first_readings: Readings,
    /// Rows that continue a life, and are read from the step's own scene.
    pub living: Vec<usize>,
    /// Those of `living` whose life ends.
    stopping: Vec<usize>,
    /// Rows whose life ends, and are read from a turnover's last scene.
    pub leaving: Vec<usize>,
    /// Rows that begin a life in the step's own scene.
    pub starting: Vec<usize>,
    /// Rows that begin one in a turnover's first scene.
    pub restarting: Vec<usize>,
}

/// The user's functions, and their weight for the environment's own reward.
pub(super) struct Hooks {
    pub channels: Channels,
    pub judge: Judge,
    pub model: Option<Arc<Model>>,
    pub task_weight: f64,
}

impl Hooks {
    pub fn imagination(&self) -> Option<Arc<dyn Imagine>> {
        self.model.clone().map(|model| model as _)
    }

    /// What the learner is given.
    #[inline]
    pub fn reward(&self, pay: f64, task_reward: f64) -> f64 {
        iga::experiments::mix(pay, self.task_weight, task_reward)
    }
}

pub(super) struct Payer {
    pub books: Books,
    pub hooks: Hooks,
    pub work: Work,
    /// The wants' short names, for logs.
    pub names: Vec<Py<PyString>>,
    pub reader: Reader,
    pub latest: Latest,
    lookouts: Vec<Lookout>,
}

impl Payer {
    pub fn new(py: Python<'_>, books: Books, hooks: Hooks) -> Self {
        let (work, names, reader, latest, lookouts) = Default::default();
        let mut payer = Self {
            books,
            hooks,
            work,
            names,
            reader,
            latest,
            lookouts,
        };
        payer.follow_wants(py);
        payer
    }

    /// Call after anything that may have changed the drive's wants.
    pub fn follow_wants(&mut self, py: Python<'_>) {
        let drive = &self.books.drive;
        self.reader = Reader::new(py, drive.senses(), &self.hooks.channels);
        let stars = self.books.notes.stars.iter();
        self.lookouts = stars
            .map(|star| Lookout::new(py, star, drive.senses()))
            .collect();
        let names = drive.wants().names().into_iter();
        self.names = names
            .map(|name| PyString::new(py, &name).unbind())
            .collect();
    }

    /// Blank rows for an adapter to fill in, each for the lane of the same number.
    #[inline]
    pub fn rows(&mut self, count: usize) -> &mut [Row] {
        self.latest.forget();
        self.work.rows.clear();
        self.work.rows.extend((0..count).map(|lane| Row {
            lane,
            ..Row::default()
        }));
        &mut self.work.rows
    }

    /// Begins a life in each row that shows a reset, and leaves the others be.
    pub fn reset(&mut self, scene: &Scene<'_>) -> PyResult<()> {
        self.work.clear();
        let Work { rows, starting, .. } = &mut self.work;
        starting.extend((0..rows.len()).filter(|&row| rows[row].is_reset));
        self.settle(scene, None)
    }

    /// Pays each row that continues a life. Any other begins one, unpaid.
    #[inline]
    pub fn step(&mut self, scene: &Scene<'_>, turnover: Option<&Turnover<'_>>) -> PyResult<()> {
        let work = &mut self.work;
        work.clear();
        for (index, row) in work.rows.iter().enumerate() {
            let is_open = self.books.is_open(row.lane) && !row.is_reset;
            let stops = row.stop != Stop::Going;
            if stops && turnover.is_some() {
                work.leaving.extend(is_open.then_some(index));
                work.restarting.push(index);
            } else if is_open {
                work.living.push(index);
                if stops {
                    work.stopping.push(index);
                }
            } else if !stops {
                work.starting.push(index);
            }
        }
        self.settle(scene, turnover)?;
        self.warn(scene.py())
    }

    fn settle(&mut self, scene: &Scene<'_>, turnover: Option<&Turnover<'_>>) -> PyResult<()> {
        let lanes = self.books.drive.lanes();
        let settled = self.read(scene, turnover).and_then(|()| {
            let paid = self.work.pay(&mut self.books);
            paid.map_err(|error| raise(error, lanes))
        });
        if settled.is_ok() {
            self.latest.keep(scene, turnover);
        } else {
            // The environments have moved on, and nothing may be paid across their resets.
            for row in &self.work.rows {
                self.books.notes.is_cut[row.lane] |= row.is_reset || row.stop != Stop::Going;
            }
        }
        settled
    }

    fn read(&mut self, scene: &Scene<'_>, turnover: Option<&Turnover<'_>>) -> PyResult<()> {
        let py = scene.py();
        let (last, first) = turnover.map_or((scene, scene), |it| (&it.last, &it.first));
        if self.books.is_curious(Moment::Step) {
            self.survey(scene, last)?;
        }

        let Self {
            books,
            hooks,
            work,
            reader,
            lookouts,
            ..
        } = self;
        let (count, senses) = (work.rows.len(), books.drive.senses().len());
        work.readings.prepare(count, senses);
        work.first_readings.prepare(count, senses);
        for (scene, rows, moment) in [
            (scene, &work.living, Moment::Step),
            (last, &work.leaving, Moment::Step),
            (scene, &work.starting, Moment::Reset),
            (first, &work.restarting, Moment::Reset),
        ] {
            let readings = match moment {
                Moment::Step => &mut work.readings,
                Moment::Reset => &mut work.first_readings,
            };
            if let Err(fault) = reader.read(&hooks.channels, scene, rows, moment, readings) {
                let when = when(&books.drive, &work.rows, &fault, moment);
                return Err(reader.explain(py, fault, &when));
            }
            for lookout in lookouts.iter_mut() {
                lookout.check(&scene.info, rows, count)?;
            }
        }
        for (scene, rows) in [(scene, &work.stopping), (last, &work.leaving)] {
            for &index in rows {
                let row = &mut work.rows[index];
                row.ending = hooks.judge.ending(row.stop, scene, index)?;
            }
        }
        Ok(())
    }

    /// Shows the books rows until they have learned what they can. One step's row is enough.
    #[cold]
    fn survey(&mut self, scene: &Scene<'_>, last: &Scene<'_>) -> PyResult<()> {
        let Self { books, work, .. } = self;
        let living = work.living.first().map(|&row| (scene, row));
        if let Some((scene, row)) = living.or(work.leaving.first().map(|&row| (last, row))) {
            books.survey(scene, row, Moment::Step)?;
        }
        for &row in &work.starting {
            if books.is_curious(Moment::Reset) {
                books.survey(scene, row, Moment::Reset)?;
            }
        }
        self.follow_wants(scene.py());
        Ok(())
    }

    #[inline]
    fn warn(&mut self, py: Python<'_>) -> PyResult<()> {
        let notes = &mut self.books.notes;
        if !notes.warned_of_death && self.books.drive.closed_audit().assumed_deaths > 0 {
            notes.warned_of_death = true;
            warn(py, ASSUMED_DEATH)?;
        }
        Ok(())
    }
}

#[cold]
fn when(drive: &Drive, rows: &[Row], fault: &Fault, moment: Moment) -> String {
    let lane = rows[fault.row].lane;
    let step = match moment {
        Moment::Reset => 0,
        Moment::Step => drive.life_steps(lane) + 1,
    };
    match drive.lanes() {
        1 => format!("at step {step}"),
        _ => format!("at step {step} of environment {lane}"),
    }
}

impl Work {
    #[inline]
    fn clear(&mut self) {
        self.episodes.clear();
        self.standings.clear();
        self.last_features.clear();
        for rows in [
            &mut self.living,
            &mut self.stopping,
            &mut self.leaving,
            &mut self.starting,
            &mut self.restarting,
        ] {
            rows.clear();
        }
    }

    #[inline(never)]
    fn pay(&mut self, books: &mut Books) -> Result<(), Error> {
        let Self {
            rows,
            episodes,
            standings,
            last_features,
            readings,
            first_readings,
            ..
        } = self;
        let (stepping, beginning) = (
            [&self.living, &self.leaving],
            [&self.starting, &self.restarting],
        );
        let is_bound = books.is_bound();
        let first_reading = |row: usize| first_readings.at_reset(row).filter(|_| is_bound);
        let Books {
            drive,
            notes,
            width,
            ..
        } = books;
        for group in stepping {
            group
                .iter()
                .try_for_each(|&row| drive.check_step(rows[row].lane, readings.row(row)))?;
        }
        for group in beginning {
            group
                .iter()
                .try_for_each(|&row| drive.check_begin(rows[row].lane, first_reading(row)))?;
        }
        drive.atomically(|drive| {
            for group in stepping {
                for &index in group {
                    let row = &mut rows[index];
                    row.pay = drive.step(row.lane, readings.row(index), row.ending)?;
                    if row.ending.is_none() {
                        continue;
                    }
                    episodes.push(Episode {
                        row: index,
                        steps: drive.life_steps(row.lane),
                        task_return: notes.task_returns[row.lane] + row.task_reward,
                        drive_return: drive.life_pay(row.lane),
                    });
                    standings.extend(drive.standings(row.lane));
                }
            }
            for &row in &self.restarting {
                let start = last_features.len();
                last_features.resize(start + width.unwrap_or(0), 0.0);
                if width.is_some() {
                    drive.features(rows[row].lane, &mut last_features[start..]);
                }
            }
            let mut beginning = beginning.into_iter().flatten();
            beginning.try_for_each(|&row| drive.begin(rows[row].lane, first_reading(row)))
        })?;
        for row in rows.iter() {
            notes.task_returns[row.lane] += row.task_reward;
        }
        for &row in beginning.into_iter().flatten() {
            let lane = rows[row].lane;
            (notes.task_returns[lane], notes.is_cut[lane]) = (0.0, false);
        }
        Ok(())
    }
}
