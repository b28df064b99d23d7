//! Hands out a lane's pay, and shows every payment to its auditor.

use serde::{Deserialize, Serialize};

use crate::Ending;
use crate::audit::Audit;
use crate::auditor::Auditor;
use crate::ledger::Turn;
use crate::life::{Life, Phase};
use crate::plan::Plan;
use crate::proposer::{Imagine, ImagineError, Scratch};
use crate::ticks::amount;
use crate::trace::Trace;

/// One environment's place in the batch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Lane {
    pub life: Life,
    pub auditor: Auditor,
}

/// The parts of a drive that its lanes share, borrowed apart from the lanes themselves.
pub(crate) struct Teller<'a> {
    pub plan: &'a Plan,
    pub gamma: Option<f64>,
    pub imagination: Option<&'a dyn Imagine>,
    pub trace: &'a mut Trace,
    pub scratch: &'a mut Scratch,
    pub closed: &'a mut Audit,
    pub open_lanes: &'a mut usize,
}

impl Teller<'_> {
    #[inline(always)]
    fn turn<'a>(&'a mut self, lane: usize, life: &'a mut Life) -> Turn<'a> {
        Turn {
            plan: self.plan,
            life,
            lane,
            trace: self.trace,
            scratch: self.scratch,
            imagination: self.imagination,
        }
    }

    pub fn begin(
        &mut self,
        index: usize,
        lane: &mut Lane,
        readings: Option<&[f64]>,
    ) -> Result<(), ImagineError> {
        if lane.life.is_open() {
            self.close(lane);
        }
        *self.open_lanes += 1;
        self.turn(index, &mut lane.life).begin(readings)?;
        lane.auditor.begin(self.plan, &lane.life);
        Ok(())
    }

    /// Pays a step whose readings have been checked.
    #[inline(always)]
    pub fn pay(
        &mut self,
        index: usize,
        lane: &mut Lane,
        readings: &[f64],
        ending: Option<Ending>,
    ) -> Result<f64, ImagineError> {
        let Lane { life, auditor } = lane;
        if ending.is_some() || life.phase != Phase::Alive || self.gamma.is_some() {
            return self.pay_any(index, lane, readings, ending);
        }
        let intake = life.take_in(self.plan, readings);
        if life.is_quiet(intake) {
            return Ok(0.0);
        }
        let before = life.potential;
        self.turn(index, life).respond(intake, None)?;
        let pay = amount(life.potential - before);
        auditor.record(self.plan, life, pay);
        Ok(pay)
    }

    /// Pays any step, where [`Teller::pay`] keeps the ordinary one short.
    #[inline(never)]
    fn pay_any(
        &mut self,
        index: usize,
        lane: &mut Lane,
        readings: &[f64],
        ending: Option<Ending>,
    ) -> Result<f64, ImagineError> {
        if lane.life.phase == Phase::Edited {
            self.read_new_senses(index, lane, readings)?;
        }
        let Lane { life, auditor } = lane;
        let terminated = ending.is_some_and(|ending| ending != Ending::TimeOut);
        // Shaping has its own rule for endings, so the ledger forfeits nothing.
        let told = if self.gamma.is_some() && terminated {
            Some(Ending::Success)
        } else {
            ending
        };
        let (before, intake) = (life.potential, life.take_in(self.plan, readings));
        life.phase = Phase::Alive;
        let ended = self.turn(index, life).respond(intake, told)?;

        let pay = match self.gamma {
            None => amount(life.potential - before),
            Some(_) if terminated => amount(-before),
            Some(gamma) => gamma * amount(life.potential) - amount(before),
        };
        match self.gamma {
            None => auditor.record(self.plan, life, pay),
            Some(gamma) => auditor.record_shaped(self.plan, life, pay, gamma, terminated),
        }
        if let Some(ending) = ended {
            let is_assumed = ending == Ending::Terminated && life.phase == Phase::Dead;
            self.closed.assumed_deaths += u64::from(is_assumed);
            self.close(lane);
        }
        Ok(pay)
    }

    fn close(&mut self, Lane { life, auditor }: &mut Lane) {
        *self.open_lanes -= 1;
        auditor.close(self.plan, life, self.gamma.is_some(), self.closed);
    }

    /// Finishes an edit: senses that it added start from these readings, unpaid.
    #[cold]
    pub fn read_new_senses(
        &mut self,
        index: usize,
        lane: &mut Lane,
        readings: &[f64],
    ) -> Result<(), ImagineError> {
        lane.auditor
            .check(self.plan, &lane.life, self.gamma.is_some());
        let unknown = lane
            .life
            .signals
            .iter_mut()
            .zip(readings)
            .filter(|(it, _)| it.is_nan());
        unknown.for_each(|(signal, &reading)| *signal = reading);
        self.rebase(index, lane)
    }

    /// Moves a life to the potential that changed wants give it, unpaid.
    pub fn rebase(&mut self, index: usize, lane: &mut Lane) -> Result<(), ImagineError> {
        self.turn(index, &mut lane.life).rebase()?;
        lane.auditor
            .rebase(self.plan, &lane.life, self.gamma.is_some());
        Ok(())
    }
}
