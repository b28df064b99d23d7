//! The drive: a batch of lives under one list of wants.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::agenda::Columns;
use crate::audit::Audit;
use crate::auditor::Auditor;
use crate::carry::Carry;
use crate::error::Error;

use crate::life::{Life, Phase};
use crate::plan::Plan;
use crate::proposer::{Imagine, ImagineError, Scratch};
use crate::teller::{Lane, Teller};
use crate::ticks::amount;
use crate::trace::{Event, EventKind, TRACE_LEN, Trace};
use crate::wants::{MAX_NUMBER, Wants};

/// How a life ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// A time limit cut it off. It settles at its last reading.
    TimeOut,
    /// It ended well. It settles at its last reading.
    Success,
    /// It ended badly, and forfeits every cost.
    Death,
    /// It ended and nobody says how: death, unless the last `reach` arrives on this step.
    Terminated,
}

/// Choices that are not part of the wants.
#[derive(Clone, Default)]
pub struct Options {
    /// Pay γΦ′ − Φ, with Φ = 0 at termination, to add to a task's reward without
    /// changing its best policy. Loops and deaths then follow that rule alone.
    pub shaping_gamma: Option<f64>,
    /// A frozen model to imagine arrivals with.
    pub imagination: Option<Arc<dyn Imagine>>,
}

/// Pays each lane of a batch the change in its life's potential.
///
/// A call that returns an error has changed nothing. Methods that only read a
/// lane panic if it does not exist, as indexing does.
#[derive(Clone)]
pub struct Drive {
    pub(crate) plan: Arc<Plan>,
    pub(crate) options: Options,
    pub(crate) lanes: Vec<Lane>,
    pub(crate) columns: Columns,
    pub(crate) trace: Trace,
    /// The audit of lives that are over.
    pub(crate) closed: Audit,
    pub(crate) scratch: Scratch,
    /// How many lanes have a life under way.
    pub(crate) open_lanes: usize,
    in_transaction: bool,
}

impl Drive {
    /// A drive for `lanes` environments, none of which has begun a life.
    pub fn new(wants: Wants, lanes: usize) -> Result<Self, Error> {
        Self::with_options(wants, lanes, Options::default())
    }

    /// As [`Drive::new`], with shaping or a model.
    pub fn with_options(wants: Wants, lanes: usize, options: Options) -> Result<Self, Error> {
        if let Some(gamma) = options
            .shaping_gamma
            .filter(|&gamma| !(gamma > 0.0 && gamma <= 1.0))
        {
            return Err(Error::Gamma(gamma));
        }
        let plan = Plan::new(wants)?;
        Ok(Self {
            lanes: vec![
                Lane {
                    life: Life::new(&plan),
                    auditor: Auditor::default()
                };
                lanes
            ],
            columns: Columns::new(Vec::new(), &plan),
            plan: Arc::new(plan),
            options,
            trace: Trace::new(Vec::new()),
            closed: Audit::default(),
            scratch: Scratch::new(),
            open_lanes: 0,
            in_transaction: false,
        })
    }

    /// The wants in force.
    pub fn wants(&self) -> &Wants {
        &self.plan.wants
    }

    /// The choices that the drive was made with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Swaps the model, as a copy of a drive must if the model is copied too.
    pub fn set_imagination(&mut self, imagination: Option<Arc<dyn Imagine>>) {
        self.options.imagination = imagination;
    }

    /// The senses whose readings each call takes, in order. An edit may change them.
    #[inline]
    pub fn senses(&self) -> &[String] {
        &self.plan.signals.senses
    }

    /// How many environments there are.
    pub fn lanes(&self) -> usize {
        self.lanes.len()
    }

    /// Whether the lane has begun a life that has not ended.
    #[inline]
    pub fn is_alive(&self, lane: usize) -> bool {
        self.lanes[lane].life.is_open()
    }

    /// Steps taken in the lane's present life, or in the one that just ended.
    pub fn life_steps(&self, lane: usize) -> u64 {
        self.lanes[lane].life.step
    }

    /// The pay handed out in that life.
    pub fn life_pay(&self, lane: usize) -> f64 {
        self.lanes[lane].auditor.paid()
    }

    /// Ground banked less costs due, in that life.
    pub fn potential(&self, lane: usize) -> f64 {
        amount(self.lanes[lane].life.potential)
    }

    /// Starts a life, closing any that is under way at its last reading. It pays nothing.
    ///
    /// With no readings the life starts at a potential of 0, so whatever is due
    /// at its first step is charged then.
    pub fn begin(&mut self, lane: usize, readings: Option<&[f64]>) -> Result<(), Error> {
        self.check_begin(lane, readings)?;
        self.serve(|teller, lanes| teller.begin(lane, &mut lanes[lane], readings))
    }

    /// Pays one lane for one step.
    #[inline]
    pub fn step(
        &mut self,
        lane: usize,
        readings: &[f64],
        ending: Option<Ending>,
    ) -> Result<f64, Error> {
        self.check_step(lane, readings)?;
        self.serve(|teller, lanes| teller.pay(lane, &mut lanes[lane], readings, ending))
    }

    /// Pays every lane for one step, from one row of `readings` a lane.
    pub fn step_all(
        &mut self,
        readings: &[f64],
        endings: &[Option<Ending>],
        pay: &mut [f64],
    ) -> Result<(), Error> {
        let (lanes, width) = (self.lanes(), self.senses().len());
        check_length("readings", lanes * width, readings.len())?;
        check_length("endings", lanes, endings.len())?;
        check_length("places for pay", lanes, pay.len())?;
        let row = |lane: usize| &readings[lane * width..][..width];
        if !self.are_small(readings) || self.open_lanes < lanes {
            (0..lanes).try_for_each(|lane| self.check_step(lane, row(lane)))?;
        }
        self.serve(|teller, lanes| {
            let mut rest = readings;
            for (index, ((lane, pay), &ending)) in
                lanes.iter_mut().zip(pay).zip(endings).enumerate()
            {
                let row;
                (row, rest) = rest.split_at(width);
                *pay = teller.pay(index, lane, row, ending)?;
            }
            Ok(())
        })
    }

    /// The error that [`Drive::begin`] would give for these readings, if any.
    pub fn check_begin(&self, lane: usize, readings: Option<&[f64]>) -> Result<(), Error> {
        self.lane(lane)?;
        readings.map_or(Ok(()), |readings| self.check_readings(lane, readings, None))
    }

    /// The error that [`Drive::step`] would give for these readings, if any.
    #[inline(always)]
    pub fn check_step(&self, lane: usize, readings: &[f64]) -> Result<(), Error> {
        let life = &self.lane(lane)?.life;
        if !life.is_open() {
            return Err(Error::NotAlive { lane });
        }
        if readings.len() == self.senses().len() && self.are_small(readings) {
            return Ok(());
        }
        self.check_readings(lane, readings, Some(life))
    }

    /// Whether every lane could take each of these readings.
    #[inline]
    fn are_small(&self, readings: &[f64]) -> bool {
        let ceiling = self.scratch.lowest_ceiling;
        (readings.iter()).fold(true, |all, reading| all & (reading.abs() <= ceiling))
    }

    #[inline]
    fn lane(&self, lane: usize) -> Result<&Lane, Error> {
        match self.lanes.get(lane) {
            Some(found) => Ok(found),
            None => Err(Error::NoLane {
                lane,
                lanes: self.lanes(),
            }),
        }
    }

    fn check_readings(
        &self,
        lane: usize,
        readings: &[f64],
        life: Option<&Life>,
    ) -> Result<(), Error> {
        check_length("readings", self.senses().len(), readings.len())?;
        let step = life.map_or(0, |life| life.step + 1);
        for (index, (sense, &reading)) in self.senses().iter().zip(readings).enumerate() {
            if reading.is_nan() || reading.abs() > MAX_NUMBER {
                return Err(Error::BadReading {
                    lane,
                    sense: sense.clone(),
                    step,
                    reading,
                });
            }
            if life.is_some_and(|life| reading > life.ceilings[index]) {
                return Err(Error::Overflow {
                    lane,
                    sense: sense.clone(),
                    step,
                    reading,
                });
            }
        }
        Ok(())
    }

    /// Makes several calls whose readings have been checked, undoing them all if the model fails in one.
    ///
    /// Without a model nothing else can fail, and this costs nothing.
    #[inline]
    pub fn atomically<T, E>(
        &mut self,
        calls: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let is_outermost = self.options.imagination.is_some() && !self.in_transaction;
        let before = is_outermost.then(|| Box::new(self.clone()));
        self.in_transaction |= is_outermost;
        let result = calls(self);
        match before {
            Some(before) if result.is_err() => *self = *before,
            Some(_) => self.in_transaction = false,
            None => {}
        }
        result
    }

    /// Lets `work` pay lanes, and undoes it all if the model fails.
    #[inline(always)]
    fn serve<T>(
        &mut self,
        work: impl FnOnce(&mut Teller<'_>, &mut [Lane]) -> Result<T, ImagineError>,
    ) -> Result<T, Error> {
        let result = self.atomically(|drive| {
            let mut teller = Teller {
                plan: &drive.plan,
                gamma: drive.options.shaping_gamma,
                imagination: drive.options.imagination.as_deref(),
                trace: &mut drive.trace,
                scratch: &mut drive.scratch,
                closed: &mut drive.closed,
                open_lanes: &mut drive.open_lanes,
            };
            work(&mut teller, &mut drive.lanes)
        });
        result.map_err(Error::Imagination)
    }

    /// Changes the wants in every lane, in mid-life too. It pays nothing, and marks survive.
    ///
    /// Get the new wants from [`Wants::edited`] or [`Wants::without`], or write them afresh.
    pub fn set_wants(&mut self, wants: Wants) -> Result<(), Error> {
        let (old, new) = (self.plan.clone(), Arc::new(Plan::new(wants)?));
        let carry = Carry::new(&old, &new);
        self.atomically(|drive| {
            let mut events = drive.trace.last(&old, TRACE_LEN - 1);
            if let Some(Lane { life, .. }) = drive.lanes.first() {
                let (kind, text) = (EventKind::Edited, carry.describe());
                events.push(Event {
                    kind,
                    lane: 0,
                    life: life.number,
                    step: life.step,
                    want: None,
                    text,
                });
            }
            drive.columns = Columns::new(drive.columns.names.clone(), &new);
            drive.plan = new.clone();
            for lane in 0..drive.lanes() {
                let Lane { life, auditor } = &mut drive.lanes[lane];
                let has_readings = matches!(life.phase, Phase::Alive | Phase::Edited);
                if has_readings {
                    auditor.check(&old, life, drive.options.shaping_gamma.is_some());
                }
                *life = carry.apply(life);
                if has_readings {
                    drive.serve(|teller, lanes| teller.rebase(lane, &mut lanes[lane]))?;
                }
            }
            // Rebasing offers every goal again, which would bury the edit itself.
            drive.trace = Trace::new(events);
            Ok(())
        })
    }

    /// Gives a lane the present readings of senses that an edit has just added, unpaid.
    ///
    /// Without this they start from the next step's readings, and so that step's own change
    /// in them is neither paid nor charged. A lane that lacks no reading is left alone.
    pub fn catch_up(&mut self, lane: usize, readings: &[f64]) -> Result<(), Error> {
        if self.lane(lane)?.life.phase != Phase::Edited {
            return Ok(());
        }
        self.check_readings(lane, readings, None)?;
        // As in the edit itself, goals that are offered again would bury it in the trace.
        let trace = std::mem::replace(&mut self.trace, Trace::new(Vec::new()));
        let result =
            self.serve(|teller, lanes| teller.read_new_senses(lane, &mut lanes[lane], readings));
        self.trace = trace;
        result
    }

    /// The last `count` events of all lanes, oldest first; at most [`TRACE_LEN`].
    pub fn trace(&self, count: usize) -> Vec<Event> {
        self.trace.last(&self.plan, count)
    }

    /// Checks all the pay handed out so far, in open lives too.
    pub fn audit(&self) -> Audit {
        let mut audit = self.closed.clone();
        for Lane { life, auditor } in self.lanes.iter().filter(|lane| lane.life.is_open()) {
            auditor.clone().close(
                &self.plan,
                life,
                self.options.shaping_gamma.is_some(),
                &mut audit,
            );
        }
        audit.open_lives = audit.lives - self.closed.lives;
        audit
    }

    /// The audit of only the lives that are over, which costs nothing to read.
    pub fn closed_audit(&self) -> &Audit {
        &self.closed
    }
}

#[inline]
fn check_length(what: &'static str, expected: usize, got: usize) -> Result<(), Error> {
    if expected == got {
        Ok(())
    } else {
        Err(Error::Length {
            what,
            expected,
            got,
        })
    }
}
