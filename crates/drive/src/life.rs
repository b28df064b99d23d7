//! The state of one life: its signals, marks and accounts.

use serde::{Deserialize, Serialize};

use crate::carry::Memory;
use crate::limit::Side;
use crate::plan::Plan;
use crate::terms::Mark;
use crate::ticks::Ticks;
use crate::wants::MAX_NUMBER;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Phase {
    #[default]
    Unborn,
    /// Begun with no reading.
    Blind,
    /// An edit named a sense that has not been read yet.
    Edited,
    Alive,
    Ended,
    /// Ended with every cost forfeited.
    Dead,
}

/// Why the proposer dropped a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Refusal {
    /// Arrival would break this want, a `never`.
    Veto(u16),
    TooFar,
    NoGain,
}

/// Where a want stands with its band's registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Register {
    /// It has no goal.
    #[default]
    Idle,
    Waiting,
    Refused(Refusal),
    Held,
}

/// One want's part in one life.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Account {
    /// Its term in the potential.
    pub level: Ticks,
    pub paid: Ticks,
    /// Ground that moved the mark without pay.
    pub forgone: Ticks,
    /// Steps spent due, less the step at which the present spell began.
    pub due_steps: i64,
    /// When its hold times out.
    pub deadline: u64,
    /// When it last timed out, which is its place in the queue.
    pub timed_out: u64,
    /// When it last arrived at a goal, or 0.
    pub arrived_at: u64,
    pub register: Register,
    pub side: Side,
    pub due: bool,
    /// A `never` that has been breached, or a `grow` or `reach` that is finished.
    pub done: bool,
}

/// The readings of a term's watched signal that would change nothing, so that it can be skipped.
///
/// Its ends are finite, since JSON has no infinity.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Calm {
    pub low: f64,
    pub high: f64,
}

impl Calm {
    pub const NEVER: Self = Self {
        low: f64::MAX,
        high: f64::MIN,
    };
    pub const ALWAYS: Self = Self {
        low: f64::MIN,
        high: f64::MAX,
    };

    #[inline]
    pub fn holds(self, reading: f64) -> bool {
        (reading >= self.low) & (reading <= self.high)
    }
}

/// What a step's readings call for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Intake {
    /// Some signal may have changed.
    pub moved: bool,
    /// The first term that is not calm.
    pub first_stirred: Option<usize>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Life {
    pub phase: Phase,
    /// How many lives this lane has begun.
    pub number: u64,
    pub step: u64,
    pub potential: Ticks,
    #[serde(deserialize_with = "crate::state::numbers")]
    pub signals: Vec<f64>,
    #[serde(deserialize_with = "crate::state::numbers")]
    pub history: Vec<f64>,
    /// For each sense, the reading past which the potential would overflow.
    pub ceilings: Vec<f64>,
    pub accounts: Vec<Account>,
    pub marks: Vec<Mark>,
    /// One for each of [`Plan::watched`].
    pub calm: Vec<Calm>,
    /// Changes whenever a cost changes sides, and changes back with it.
    pub sides: u64,
    /// How many `never` wants are broken now.
    pub broken: u32,
    /// The step at which a `never` was last broken or mended, or 0.
    pub mended_at: u64,
    /// Some goal is waiting or refused.
    pub unplaced: bool,
    pub next_deadline: u64,
    pub holds_closed: u64,
    /// Counts changes that cannot be undone: moved marks, first breaches and edits.
    pub era: u64,
    pub memory: Memory,
}

impl Life {
    pub fn new(plan: &Plan) -> Self {
        let mut life = Self {
            signals: vec![0.0; plan.signals.len()],
            history: vec![0.0; plan.signals.history_len],
            ceilings: vec![0.0; plan.signals.senses.len()],
            accounts: vec![Account::default(); plan.entries.len()],
            marks: vec![Mark::UNSET; plan.mark_count],
            ..Self::default()
        };
        life.clear(plan);
        life
    }

    /// Forgets everything about the life before.
    pub fn clear(&mut self, plan: &Plan) {
        plan.signals.clear(&mut self.signals, &mut self.history);
        self.ceilings.fill(MAX_NUMBER);
        self.accounts.fill(Account::default());
        self.marks.fill(Mark::UNSET);
        self.stir(plan);
        (self.sides, self.mended_at) = (0, 0);
        self.memory = Memory::default();
        (self.step, self.potential, self.holds_closed) = (0, 0, 0);
        (self.broken, self.unplaced, self.next_deadline) = (0, false, u64::MAX);
        self.era = 1;
    }

    /// Counts a step and brings the signals up to its readings.
    #[inline(always)]
    pub fn take_in(&mut self, plan: &Plan, readings: &[f64]) -> Intake {
        self.step += 1;
        let mut changed_bits = 0;
        for (signal, &reading) in self.signals.iter_mut().zip(readings) {
            changed_bits |= std::mem::replace(signal, reading).to_bits() ^ reading.to_bits();
        }
        let moved = changed_bits != 0 || plan.signals.lags;
        if moved && self.signals.len() > readings.len() {
            plan.signals
                .derive(&mut self.signals, &mut self.history, self.step);
        }
        let first_stirred = if moved {
            self.next_stirred(plan, 0)
        } else {
            None
        };
        Intake {
            moved,
            first_stirred,
        }
    }

    /// The first term from `start` on whose signal has left its calm.
    #[inline(always)]
    pub fn next_stirred(&self, plan: &Plan, start: usize) -> Option<usize> {
        let terms = start..self.calm.len().min(plan.watched.len());
        terms
            .into_iter()
            .find(|&term| !self.calm[term].holds(self.signals[plan.watched[term]]))
    }

    /// Whether a step can change nothing more than its signals.
    #[inline(always)]
    pub fn is_quiet(&self, intake: Intake) -> bool {
        intake.first_stirred.is_none() && self.step < self.next_deadline && !self.unplaced
    }

    /// Makes the next step look at every term.
    pub fn stir(&mut self, plan: &Plan) {
        self.calm.clear();
        self.calm.resize(plan.watched.len(), Calm::NEVER);
    }

    #[inline]
    pub fn is_open(&self) -> bool {
        matches!(self.phase, Phase::Blind | Phase::Edited | Phase::Alive)
    }

    /// Whether no `never` was broken at any of the last few readings.
    ///
    /// Ground that waits for `confirm` must not be banked once the breach that gained it is over.
    #[inline]
    pub fn has_kept_nevers(&self, readings: u64) -> bool {
        self.broken == 0 && self.readings_kept(readings) == readings
    }

    /// How many readings have come since a `never` was mended, up to `most`.
    pub fn readings_kept(&self, most: u64) -> u64 {
        if self.mended_at == 0 {
            most
        } else {
            most.min(self.step.saturating_sub(self.mended_at) + 1)
        }
    }

    pub fn holds_open(&self) -> u64 {
        self.accounts
            .iter()
            .filter(|account| account.register == Register::Held)
            .count() as u64
    }

    /// Whether a want that may wait on the one before it is open.
    #[inline]
    pub fn has_opened(&self, want: usize, follows: bool) -> bool {
        !follows || self.accounts[want - 1].done
    }

    /// Whether its tables are the sizes that `plan` needs.
    pub fn fits(&self, plan: &Plan) -> bool {
        let is_known = |account: &Account| match account.register {
            Register::Refused(Refusal::Veto(want)) => usize::from(want) < plan.entries.len(),
            _ => true,
        };
        self.signals.len() == plan.signals.len()
            && self.history.len() == plan.signals.history_len
            && self.ceilings.len() == plan.signals.senses.len()
            && self.accounts.len() == plan.entries.len()
            && self.marks.len() == plan.mark_count
            && self.calm.len() == plan.watched.len()
            && self.accounts.iter().all(is_known)
    }
}
