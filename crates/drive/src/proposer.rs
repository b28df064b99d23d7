//! Chooses which goals the registers hold.
//!
//! It imagines each goal's arrival to rank and veto it, and it never touches
//! the potential: only a measured reading can pay.

use crate::ledger::Turn;
use crate::life::{Life, Refusal, Register};
use crate::limit::Side;
use crate::plan::{Plan, Registers, Term};
use crate::terms::Aim;
use crate::ticks::Ticks;
use crate::trace::EventKind;
use crate::wants::{MAX_NUMBER, Want};

/// Why a model could not imagine. It reaches the caller unchanged.
pub type ImagineError = Box<dyn std::error::Error + Send + Sync>;

/// A goal whose arrival is to be imagined.
#[derive(Clone, Copy, Debug)]
pub struct Proposal<'a> {
    /// The want whose next goal this is.
    pub want: &'a Want,
    /// The names of the readings.
    pub senses: &'a [String],
    /// The readings now.
    pub readings: &'a [f64],
}

/// A frozen model of what the readings will be when a goal is reached.
pub trait Imagine: Send + Sync {
    /// Corrects `arrival`, which comes in as the readings now with only the goal's own senses changed.
    fn imagine(&self, proposal: Proposal<'_>, arrival: &mut [f64]) -> Result<(), ImagineError>;
}

/// Room that steps reuse, so that they need not allocate.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    /// No lane's ceiling is under this, so a batch of smaller readings needs no closer look.
    pub lowest_ceiling: f64,
    pub paid: Vec<Ticks>,
    arrival: Vec<f64>,
    costs: Vec<usize>,
    candidates: Vec<(usize, f64)>,
}

impl Scratch {
    pub fn new() -> Self {
        Self {
            lowest_ceiling: MAX_NUMBER,
            ..Self::default()
        }
    }
}

/// A signal, where a goal wants it, and how far off that is in scales.
pub(crate) struct Target {
    pub signal: usize,
    pub value: f64,
    /// The nearest value that counts as `value`.
    threshold: f64,
    distance: f64,
}

impl Life {
    /// One target for each condition of a want's next goal.
    #[inline(always)]
    pub fn target(&self, plan: &Plan, want: usize, condition: usize) -> Target {
        let (limit, side) = match plan.entries[want].term {
            Term::Cost(cost) => (&plan.costs[cost].limit, self.accounts[want].side),
            Term::Ground(ground) => match &plan.grounds[ground].aim {
                Aim::Reach { limits, .. } => (&limits[condition], Side::Fine),
                &Aim::Grow { signal, ref ladder } => {
                    let mark = self.marks[plan.grounds[ground].mark];
                    let value =
                        ladder.next_goal(mark.origin, ladder.height(mark.origin, mark.best));
                    let distance = (value - self.signals[signal]) / ladder.by;
                    return Target {
                        signal,
                        value,
                        threshold: ladder.threshold(value),
                        distance,
                    };
                }
            },
        };
        let reading = self.signals[limit.signal];
        let side = limit.side(side, reading);
        let value = limit.target(side, reading);
        Target {
            signal: limit.signal,
            value,
            threshold: value,
            distance: limit.gap(side, reading),
        }
    }
}

impl Turn<'_> {
    /// Puts a want's next goal forward.
    #[inline(always)]
    pub fn offer(&mut self, want: usize) {
        if self.plan.entries[want].gated || self.imagination.is_some() {
            self.life.accounts[want].register = Register::Waiting;
            self.life.unplaced = true;
        } else {
            self.hold(want);
        }
    }

    #[inline(always)]
    fn hold(&mut self, want: usize) {
        let life = &mut *self.life;
        let account = &mut life.accounts[want];
        account.register = Register::Held;
        account.deadline = life.step + self.plan.entries[want].hold;
        life.next_deadline = life.next_deadline.min(account.deadline);
        self.note_goal(EventKind::Held, want, 0);
    }

    /// Takes a want's goal off the agenda.
    #[inline]
    pub fn release(&mut self, want: usize) {
        let account = &mut self.life.accounts[want];
        self.life.holds_closed += u64::from(account.register == Register::Held);
        (account.register, account.timed_out) = (Register::Idle, 0);
    }

    #[inline(always)]
    fn note_goal(&mut self, kind: EventKind, want: usize, other: u16) {
        let target = self.life.target(self.plan, want, 0);
        self.note_against(
            kind,
            want,
            other,
            self.life.signals[target.signal],
            target.value,
        );
    }

    #[inline(never)]
    pub fn time_out(&mut self) {
        let now = self.life.step;
        self.life.next_deadline = u64::MAX;
        for (want, entry) in self.plan.entries.iter().enumerate() {
            let life = &mut *self.life;
            let account = &mut life.accounts[want];
            if account.register != Register::Held {
                continue;
            }
            if account.deadline <= now {
                life.holds_closed += 1;
                account.deadline = now + entry.hold;
                if !entry.renews || self.imagination.is_some() {
                    (account.register, account.timed_out) = (Register::Waiting, now);
                    life.unplaced = true;
                    self.note_goal(EventKind::TimedOut, want, 0);
                    continue;
                }
            }
            life.next_deadline = life.next_deadline.min(account.deadline);
        }
    }

    /// Fills free registers, slowest band first.
    #[inline(never)]
    pub fn propose(&mut self) -> Result<(), ImagineError> {
        self.life.unplaced = false;
        self.plan.bands.iter().try_for_each(|band| self.fill(band))
    }

    fn fill(&mut self, band: &Registers) -> Result<(), ImagineError> {
        let count = |life: &Life, is: fn(Register) -> bool| {
            band.wants
                .iter()
                .filter(|&&want| is(life.accounts[want].register))
                .count()
        };
        let is_unplaced = |register| matches!(register, Register::Waiting | Register::Refused(_));
        let free = band
            .slots
            .saturating_sub(count(self.life, |it| it == Register::Held));
        self.scratch.candidates.clear();
        for &want in band.wants.iter().filter(|_| free > 0) {
            let before = self.life.accounts[want].register;
            if !is_unplaced(before) {
                continue;
            }
            let refusal = match self.score(want, self.imagination)? {
                Ok(gain) => {
                    self.life.accounts[want].register = Register::Waiting;
                    self.scratch.candidates.push((want, gain));
                    continue;
                }
                Err(refusal) => refusal,
            };
            self.life.accounts[want].register = Register::Refused(refusal);
            match refusal {
                _ if before == Register::Refused(refusal) => {}
                Refusal::Veto(never) => self.note_goal(EventKind::Vetoed, want, never),
                Refusal::TooFar => self.note_goal(EventKind::TooFar, want, 0),
                Refusal::NoGain => self.note_goal(EventKind::NoGain, want, 0),
            }
        }
        let accounts = &self.life.accounts;
        self.scratch
            .candidates
            .sort_unstable_by(|&(a, a_gain), &(b, b_gain)| {
                let queue = accounts[a].timed_out.cmp(&accounts[b].timed_out);
                queue.then(b_gain.total_cmp(&a_gain)).then(a.cmp(&b))
            });
        for place in 0..free.min(self.scratch.candidates.len()) {
            self.hold(self.scratch.candidates[place].0);
        }
        self.life.unplaced |= count(self.life, is_unplaced) > 0;
        Ok(())
    }

    /// Whether a want's next goal fails on its own senses alone.
    #[inline]
    pub fn would_refuse(&mut self, want: usize) -> bool {
        self.plan.entries[want].gated && matches!(self.score(want, None), Ok(Err(_)))
    }

    /// The imagined gain in potential from a want's next goal, or why it is dropped.
    fn score(
        &mut self,
        want: usize,
        model: Option<&dyn Imagine>,
    ) -> Result<Result<f64, Refusal>, ImagineError> {
        let (plan, life) = (self.plan, &*self.life);
        let Scratch { arrival, costs, .. } = &mut *self.scratch;
        let (entry, signals) = (&plan.entries[want], &plan.signals);
        let readings = &life.signals[..signals.senses.len()];
        arrival.clear();
        arrival.extend_from_slice(readings);
        costs.clear();
        for condition in 0..plan.wants.wants[want].conditions.len() {
            let target = life.target(plan, want, condition);
            if entry
                .horizon
                .is_some_and(|horizon| target.distance > horizon)
            {
                return Ok(Err(Refusal::TooFar));
            }
            let sense = signals.root(target.signal);
            if target.distance > 0.0 {
                arrival[sense] =
                    signals.reading_for(target.signal, &life.signals, target.threshold);
                costs.extend(&plan.costs_on[sense]);
            }
        }
        if let Some(model) = model {
            let proposal = Proposal {
                want: &plan.wants.wants[want],
                senses: &signals.senses,
                readings,
            };
            model.imagine(proposal, arrival)?;
            costs.extend(0..plan.costs.len());
        }
        costs.sort_unstable();
        costs.dedup();

        let now = |signal: usize| life.signals[signal];
        let then = |signal: usize| signals.imagine(signal, &life.signals, arrival);
        let mut own_gain = match entry.term {
            Term::Cost(_) => 0.0,
            Term::Ground(ground) => {
                let ground = &plan.grounds[ground];
                let arrives = ground.is_met(&life.marks, then);
                ground.covered(&life.marks, arrives, then) - ground.covered(&life.marks, false, now)
            }
        };
        // Other wants are charged whatever is held, so they rank a goal and never drop it.
        let mut side_effects = 0.0;
        for cost in costs.iter().map(|&cost| &plan.costs[cost]) {
            let before = life.accounts[cost.want].side;
            let (side, amount) = cost.assess(before, then);
            if cost.forbids && side != Side::Fine {
                return Ok(Err(Refusal::Veto(cost.want as u16)));
            }
            if cost.parent.is_none_or(|parent| life.accounts[parent].due) {
                let gain = if cost.want == want {
                    &mut own_gain
                } else {
                    &mut side_effects
                };
                *gain += cost.assess(before, now).1 - amount;
            }
        }
        Ok(if own_gain > 0.0 {
            Ok(own_gain + side_effects)
        } else {
            Err(Refusal::NoGain)
        })
    }
}
