//! Keeps a life's potential in step with its readings.
//!
//! The potential is the ground banked less the cost of every want that is due.
//! Every change to it goes through [`Turn::post`], and a step's pay is the
//! change, so returning to the same readings and marks nets exactly zero.

use crate::Ending;
use crate::auditor::scramble;
use crate::life::{Account, Calm, Intake, Life, Phase, Register};
use crate::limit::{Limit, Side};
use crate::plan::Plan;
use crate::proposer::{Imagine, ImagineError, Scratch};
use crate::rungs::Ladder;
use crate::terms::{Aim, Cost, Ground, Mark};
use crate::ticks::{Ticks, ticks};
use crate::trace::{EventKind, Note, Trace};

/// One life, with all that it needs to take a step.
pub(crate) struct Turn<'a> {
    pub plan: &'a Plan,
    pub life: &'a mut Life,
    pub lane: usize,
    pub trace: &'a mut Trace,
    pub scratch: &'a mut Scratch,
    pub imagination: Option<&'a dyn Imagine>,
}

impl Turn<'_> {
    /// Starts a life. Whatever is due at its first reading is where it starts from, unpaid.
    pub fn begin(&mut self, readings: Option<&[f64]>) -> Result<(), ImagineError> {
        self.life.clear(self.plan);
        self.life.number += 1;
        self.life.phase = Phase::Blind;
        self.note(EventKind::Began, 0, 0.0, 0.0);
        let Some(readings) = readings else {
            return Ok(());
        };
        self.life.signals[..readings.len()].copy_from_slice(readings);
        self.rebase()
    }

    /// Works the potential out again from the signals that are known, paying nothing.
    pub fn rebase(&mut self) -> Result<(), ImagineError> {
        let plan = self.plan;
        let life = &mut *self.life;
        let is_whole = !life.signals[..plan.signals.senses.len()]
            .iter()
            .any(|it| it.is_nan());
        life.phase = if is_whole {
            Phase::Alive
        } else {
            Phase::Edited
        };
        life.era += 1;
        life.stir(plan);
        plan.signals
            .derive(&mut life.signals, &mut life.history, life.step);
        self.scratch.paid.clear();
        self.scratch
            .paid
            .extend(life.accounts.iter().map(|account| account.paid));

        for cost in &plan.costs {
            self.charge(cost);
        }
        for ground in &plan.grounds {
            self.reopen(ground);
        }
        for (account, &paid) in self.life.accounts.iter_mut().zip(&self.scratch.paid) {
            account.paid = paid;
        }
        self.propose()
    }

    /// Answers the readings that the life has just taken in, and says how it really ended, if it did.
    #[inline(never)]
    pub fn respond(
        &mut self,
        intake: Intake,
        ending: Option<Ending>,
    ) -> Result<Option<Ending>, ImagineError> {
        let ending = ending.map(|told| match told {
            Ending::Terminated if self.completes_reaches() => Ending::Success,
            told => told,
        });
        let is_death = matches!(ending, Some(Ending::Death | Ending::Terminated));
        let forfeits = is_death && !self.plan.costs.is_empty();
        self.settle(intake.first_stirred, !forfeits);
        // A learner bootstraps from the agenda at a time-out, so that is kept up like any other.
        if matches!(ending, None | Some(Ending::TimeOut)) {
            self.tend_registers(intake.moved)?;
        }
        if let Some(ending) = ending {
            self.end(ending, forfeits);
        }
        Ok(ending)
    }

    #[inline(always)]
    fn tend_registers(&mut self, moved: bool) -> Result<(), ImagineError> {
        let timed_out = self.life.step >= self.life.next_deadline;
        if timed_out {
            self.time_out();
        }
        if self.life.unplaced && (moved || timed_out || self.imagination.is_some()) {
            self.propose()?;
        }
        Ok(())
    }

    /// Brings terms up to date: the costs first, since a broken `never` stops ground paying.
    #[inline(always)]
    fn settle(&mut self, mut stirred: Option<usize>, may_bank: bool) {
        let plan = self.plan;
        // A `then` that opens on this step has had no chance at a register, so it inherits one.
        let mut heir = None;
        while let Some(term) = stirred {
            self.life.calm[term] = match plan.costs.get(term) {
                Some(cost) => self.charge(cost),
                None => self.pursue(&plan.grounds[term - plan.costs.len()], may_bank, &mut heir),
            };
            stirred = self.life.next_stirred(plan, term + 1);
        }
    }

    #[inline(never)]
    fn pursue(&mut self, ground: &Ground, may_bank: bool, heir: &mut Option<usize>) -> Calm {
        self.mark_origin(ground);
        if !self.life.has_opened(ground.want, ground.follows) {
            return Calm::NEVER;
        }
        let Account {
            register,
            done: was_done,
            ..
        } = self.life.accounts[ground.want];
        let is_held = register == Register::Held || ground.follows && *heir == Some(ground.want);
        let earns = may_bank && is_held && self.life.has_kept_nevers(ground.confirm);
        let is_reach = matches!(ground.aim, Aim::Reach { .. });
        if !(is_reach && was_done) {
            self.advance(ground, earns);
        }
        let is_done = self.life.accounts[ground.want].done;
        if earns && is_done && !was_done {
            *heir = Some(ground.want + 1);
        }
        match (is_reach, is_done) {
            (false, _) => Calm {
                high: self.life.marks[ground.mark].best,
                ..Calm::ALWAYS
            },
            (true, true) => Calm::ALWAYS,
            (true, false) => Calm::NEVER,
        }
    }

    #[inline]
    fn post(&mut self, want: usize, level: Ticks) {
        let account = &mut self.life.accounts[want];
        let change = level - std::mem::replace(&mut account.level, level);
        account.paid += change;
        self.life.potential += change;
    }

    /// Brings a cost up to date, whether or not it has a register.
    #[inline(always)]
    fn charge(&mut self, cost: &Cost) -> Calm {
        let life = &mut *self.life;
        let counts = cost.parent.is_none_or(|parent| life.accounts[parent].due);
        let account = &mut life.accounts[cost.want];
        let (side, amount) = cost.assess(account.side, |signal| life.signals[signal]);
        let due = counts && side != Side::Fine;
        let fine = if account.done || due { cost.fine() } else { 0 };
        if side != account.side || due != account.due {
            self.flip(cost, side, due);
        }
        self.post(cost.want, -fine - if due { ticks(amount) } else { 0 });
        if side == Side::Fine {
            cost.limit.calm()
        } else {
            Calm::NEVER
        }
    }

    #[inline(never)]
    fn flip(&mut self, cost: &Cost, side: Side, due: bool) {
        let life = &mut *self.life;
        let account = &mut life.accounts[cost.want];
        let token = |side: Side| scramble(3 * cost.want as u64 + side as u64);
        life.sides ^= token(std::mem::replace(&mut account.side, side)) ^ token(side);
        if due == account.due {
            return;
        }
        let now = life.step.max(1) as i64;
        account.due = due;
        account.due_steps += if due { -now } else { now };
        if cost.forbids {
            life.broken = if due {
                life.broken + 1
            } else {
                life.broken.saturating_sub(1)
            };
            life.mended_at = life.step;
            life.era += u64::from(!std::mem::replace(&mut account.done, true));
        }
        let kind = match (cost.forbids, due) {
            (true, true) => EventKind::Breached,
            (true, false) => EventKind::Mended,
            (false, true) => EventKind::FellDue,
            (false, false) => EventKind::Restored,
        };
        self.note(kind, cost.want, self.life.signals[cost.limit.signal], 0.0);
        match (cost.forbids, due) {
            (true, _) => {}
            (false, true) => self.offer(cost.want),
            (false, false) => self.release(cost.want),
        }
    }

    /// Moves an open want's marks up to its signals, banking the new ground if it `earns`.
    #[inline(always)]
    fn advance(&mut self, ground: &Ground, earns: bool) {
        if !self.life.marks[ground.mark].is_set() {
            self.open(ground);
        }
        let arrived = match &ground.aim {
            Aim::Grow { signal, ladder } => self.climb(ground, *signal, ladder, earns),
            Aim::Reach { limits, .. } => self.approach(ground, limits, earns),
        };
        if arrived {
            let kind = if earns {
                EventKind::Arrived
            } else {
                EventKind::PassedUnpaid
            };
            let reading = ground
                .signals()
                .next()
                .map_or(0.0, |signal| self.life.signals[signal]);
            self.note(kind, ground.want, reading, 0.0);
            self.life.accounts[ground.want].arrived_at = self.life.step;
            self.release(ground.want);
        }
        let account = &self.life.accounts[ground.want];
        if !account.done && account.register == Register::Idle {
            self.offer(ground.want);
        }
    }

    /// Marks a `grow` at its first reading, open or not. Otherwise an agent could throw
    /// ground away just before a `then` opens, and be paid for getting it back.
    #[inline]
    fn mark_origin(&mut self, ground: &Ground) {
        if let Aim::Grow { signal, .. } = ground.aim
            && !self.life.marks[ground.mark].is_set()
            && !self.life.signals[signal].is_nan()
        {
            self.open(ground);
        }
    }

    /// Sets a want's first marks.
    #[cold]
    fn open(&mut self, ground: &Ground) {
        let life = &mut *self.life;
        for (mark, signal) in ground.marks().zip(ground.signals()) {
            life.marks[mark] = Mark::at(life.signals[signal]);
        }
        life.era += 1;
        self.guard_overflow(ground);
    }

    fn guard_overflow(&mut self, ground: &Ground) {
        let Aim::Grow { signal, ladder } = &ground.aim else {
            return;
        };
        let origin = self.life.marks[ground.mark].origin;
        if ladder.most_ground(origin) > self.plan.ground_allowance {
            let ceiling = &mut self.life.ceilings[self.plan.signals.root(*signal)];
            *ceiling = ceiling.min(origin + self.plan.ground_allowance / ladder.weight * ladder.by);
            self.scratch.lowest_ceiling = self.scratch.lowest_ceiling.min(*ceiling);
        }
    }

    /// Opens a want from whatever marks it has, with none of their ground banked.
    fn reopen(&mut self, ground: &Ground) {
        self.mark_origin(ground);
        let life = &mut *self.life;
        let is_open = life.has_opened(ground.want, ground.follows);
        if life.marks[ground.mark].is_set() {
            let account = &mut life.accounts[ground.want];
            let covered = ground.covered(&life.marks, account.done, |_| f64::NAN);
            account.forgone = ticks(covered) - account.level;
            if is_open && matches!(ground.aim, Aim::Grow { .. }) {
                account.done = ground.is_met(&life.marks, |_| f64::NAN);
            }
            self.guard_overflow(ground);
        }
        let life = &*self.life;
        let is_known = ground
            .signals()
            .all(|signal| !life.signals[signal].is_nan());
        if is_open && is_known && !life.accounts[ground.want].done {
            self.advance(ground, false);
        }
    }

    /// Takes a `grow` to its new best, and says whether it passed a rung.
    #[inline(always)]
    fn climb(&mut self, ground: &Ground, signal: usize, ladder: &Ladder, earns: bool) -> bool {
        let life = &mut *self.life;
        let mark = &mut life.marks[ground.mark];
        let before = ladder.height(mark.origin, mark.best);
        let is_new_best = life.signals[signal] > mark.best;
        if is_new_best {
            mark.best = life.signals[signal];
        }
        let account = &mut life.accounts[ground.want];
        if account.done {
            return false;
        }
        let height = ladder.height(mark.origin, mark.best);
        account.done = ladder.is_finished(height, mark.best);
        let (rung, done) = (Ladder::whole(height), account.done);
        let arrived = done || rung > Ladder::whole(before);
        life.era += u64::from(is_new_best || done);
        // A jump earns what small steps would, so it earns nothing toward a goal that is refused.
        if earns && arrived && !done && rung < height && self.would_refuse(ground.want) {
            self.bank(ground.want, ladder.ground(rung), true);
            self.bank(ground.want, ladder.ground(height), false);
        } else {
            self.bank(ground.want, ladder.ground(height), earns);
        }
        arrived
    }

    /// Takes a `reach` to its new best, and says whether it arrived.
    fn approach(&mut self, ground: &Ground, limits: &[Limit], earns: bool) -> bool {
        let life = &mut *self.life;
        let mut nearer = false;
        for (limit, mark) in limits.iter().zip(&mut life.marks[ground.mark..]) {
            let reading = life.signals[limit.signal];
            if limit.plain_gap(reading) < limit.plain_gap(mark.best) {
                (mark.best, nearer) = (reading, true);
            }
        }
        let arrived = self.is_confirmed(limits);
        if nearer || arrived {
            let life = &mut *self.life;
            life.era += 1;
            life.accounts[ground.want].done = arrived;
            let covered = ground.covered(&life.marks, arrived, |signal| life.signals[signal]);
            self.bank(ground.want, covered, earns);
        }
        arrived
    }

    /// Whether the limits are all met, by every reading that `confirm` asks for.
    fn is_confirmed(&self, limits: &[Limit]) -> bool {
        limits.iter().all(|limit| {
            let window = &self.life.history[self.plan.signals.window(limit.signal)];
            limit.is_met(self.life.signals[limit.signal])
                && window.iter().all(|&it| limit.is_met(it))
        })
    }

    #[inline]
    fn bank(&mut self, want: usize, covered: f64, earns: bool) {
        let account = &mut self.life.accounts[want];
        if earns {
            let level = ticks(covered) - account.forgone;
            self.post(want, level);
        } else {
            account.forgone = ticks(covered) - account.level;
        }
    }

    /// Closes the life. A `Terminated` that gets this far is taken for death.
    #[inline(never)]
    fn end(&mut self, ending: Ending, forfeits: bool) {
        let plan = self.plan;
        let before = self.life.potential;
        if forfeits {
            for cost in &plan.costs {
                self.post(cost.want, -cost.forfeit());
            }
        }
        let kind = match ending {
            Ending::TimeOut => EventKind::RanOutOfTime,
            Ending::Success => EventKind::Succeeded,
            Ending::Death | Ending::Terminated if !forfeits => EventKind::Ended,
            Ending::Death => EventKind::Died,
            Ending::Terminated => EventKind::PresumedDead,
        };
        self.note(
            kind,
            0,
            crate::ticks::amount(before - self.life.potential),
            0.0,
        );
        self.life.holds_closed += self.life.holds_open();
        self.life.era += 1;
        self.life.phase = if forfeits { Phase::Dead } else { Phase::Ended };
    }

    /// Whether the present signals bring the last of the `reach` wants to arrive.
    fn completes_reaches(&self) -> bool {
        let life = &*self.life;
        let (mut any_arrives, mut previous_done) = (false, false);
        for ground in &self.plan.grounds {
            let was_done = life.accounts[ground.want].done;
            let is_open = !ground.follows || previous_done;
            previous_done = was_done
                || is_open
                    && match &ground.aim {
                        Aim::Reach { limits, .. } => self.is_confirmed(limits),
                        Aim::Grow { .. } => {
                            ground.is_met(&life.marks, |signal| life.signals[signal])
                        }
                    };
            if let Aim::Reach { .. } = ground.aim {
                if !previous_done {
                    return false;
                }
                any_arrives |= !was_done;
            }
        }
        any_arrives
    }

    #[inline]
    pub fn note(&mut self, kind: EventKind, want: usize, reading: f64, goal: f64) {
        self.note_against(kind, want, 0, reading, goal);
    }

    /// Writes an event that involves a second want.
    #[inline]
    pub fn note_against(
        &mut self,
        kind: EventKind,
        want: usize,
        other: u16,
        reading: f64,
        goal: f64,
    ) {
        let (lane, life, step) = (self.lane as u32, self.life.number, self.life.step);
        self.trace.push(Note {
            kind,
            lane,
            life,
            step,
            want: want as u16,
            other,
            reading,
            goal,
        });
    }
}
