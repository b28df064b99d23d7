//! Checks the pay that one life was really handed, in constant memory.
//!
//! The ledger updates its potential a want at a time. The auditor reads none of
//! those running sums: it adds up the pay as it leaves, and works the potential
//! out afresh from the readings and marks.

use serde::{Deserialize, Serialize};

use crate::audit::{Audit, Check, Fault};
use crate::life::{Life, Phase};
use crate::limit::Side;
use crate::plan::Plan;
use crate::terms::Aim;
use crate::ticks::{Ticks, amount, ticks};

const VISITS: usize = 16;
/// The low bits of a visit's key hold its era, so that stale visits give way at once.
const ERA_BITS: u64 = 0xff;
/// Other visits give way on one step in this many, so that long loops can close too.
const TURNOVER: u64 = 8;
/// A discounted sum is checked and restarted before late steps stop mattering to it.
const LEAST_DISCOUNT: f64 = 1e-2;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Visit {
    key: u64,
    total: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Auditor {
    /// This life's counts, with `total_pay` as the pay handed out so far.
    tally: Audit,
    /// The potential that the pay is counted from.
    base: f64,
    holds_checked: u64,
    /// With shaping: the discounted pay since `base` was set, and the next step's discount.
    discounted: f64,
    discount: f64,
    /// With shaping: the life terminated, so its potential counts as 0.
    terminated: bool,
    visits: [Visit; VISITS],
}

impl Auditor {
    pub fn begin(&mut self, plan: &Plan, life: &Life) {
        *self = Self {
            base: if life.phase == Phase::Blind {
                0.0
            } else {
                potential(plan, life)
            },
            discount: 1.0,
            ..Self::default()
        };
    }

    pub fn paid(&self) -> f64 {
        self.tally.total_pay
    }

    /// Notes a step's pay, and makes the checks that fall due.
    ///
    /// Quiet steps, which never reach the ledger and pay a plain 0, are not shown to it.
    /// Any loop that pays has a step that is, and leaving them out keeps the table for those.
    #[inline(always)]
    pub fn record(&mut self, plan: &Plan, life: &Life, pay: f64) {
        self.tally.total_pay += pay;
        if life.holds_closed != self.holds_checked {
            self.holds_checked = life.holds_closed;
            self.compare(
                Check::Hold,
                life,
                self.paid(),
                potential(plan, life) - self.base,
            );
        }

        let hash = state_hash(plan, life);
        let key = hash & !ERA_BITS | life.era & ERA_BITS;
        let total = self.paid();
        let visit = &mut self.visits[hash as usize % VISITS];
        if visit.key == key {
            let earlier = visit.total;
            self.tally.recurrences += 1;
            self.compare(Check::Recurrence, life, total, earlier);
        } else {
            let gives_way =
                ((visit.key ^ key) & ERA_BITS != 0) | life.step.is_multiple_of(TURNOVER);
            *visit = std::hint::select_unpredictable(gives_way, Visit { key, total }, *visit);
        }
    }

    /// Notes a step's pay under shaping, whose discounted sum is fixed by its two ends.
    pub fn record_shaped(
        &mut self,
        plan: &Plan,
        life: &Life,
        pay: f64,
        gamma: f64,
        terminated: bool,
    ) {
        self.tally.total_pay += pay;
        self.discounted += self.discount * pay;
        self.discount *= gamma;
        self.terminated = terminated;
        let closed =
            std::mem::replace(&mut self.holds_checked, life.holds_closed) != life.holds_closed;
        if closed || self.discount < LEAST_DISCOUNT {
            self.check_shaped(if closed { Check::Hold } else { Check::Life }, plan, life);
        }
    }

    fn check_shaped(&mut self, check: Check, plan: &Plan, life: &Life) {
        let now = if self.terminated {
            0.0
        } else {
            potential(plan, life)
        };
        let owed = self.discount * now - self.base;
        let slack = 1e-9 * (1.0 + now.abs() + self.base.abs() + self.tally.total_pay.abs());
        let is_near = (self.discounted - owed).abs() <= slack;
        if !is_near {
            self.compare(check, life, self.discounted, owed);
        }
        (self.base, self.discounted, self.discount) = (now, 0.0, 1.0);
    }

    #[inline]
    fn compare(&mut self, check: Check, life: &Life, paid: f64, owed: f64) {
        if paid != owed {
            self.tally.record(Fault {
                check,
                life: life.number,
                step: life.step,
                paid,
                owed,
            });
        }
    }

    /// Checks the whole life so far.
    pub fn check(&mut self, plan: &Plan, life: &Life, shaped: bool) {
        if shaped {
            return self.check_shaped(Check::Life, plan, life);
        }
        self.compare(
            Check::Life,
            life,
            self.paid(),
            potential(plan, life) - self.base,
        );
        let most = most_potential(plan, life) - self.base;
        if self.paid() > most {
            self.compare(Check::Bound, life, self.paid(), most);
        }
    }

    /// Counts on from a potential that an edit moved without pay. Check the life just before.
    pub fn rebase(&mut self, plan: &Plan, life: &Life, shaped: bool) {
        self.base = potential(plan, life) - if shaped { 0.0 } else { self.paid() };
        self.holds_checked = life.holds_closed;
    }

    /// Checks the life and adds it to `audit`.
    pub fn close(&mut self, plan: &Plan, life: &Life, shaped: bool, audit: &mut Audit) {
        if life.step > 0 {
            self.check(plan, life, shaped);
            (self.tally.lives, self.tally.steps, self.tally.holds) =
                (1, life.step, life.holds_closed);
            self.tally.deaths = u64::from(life.phase == Phase::Dead);
            audit.merge(&self.tally);
        }
    }
}

/// The potential, from the signals and marks alone.
#[inline(never)]
fn potential(plan: &Plan, life: &Life) -> f64 {
    let signal = |signal: usize| life.signals[signal];
    let mut sum: Ticks = 0;
    let mut keep_is_due = false;
    for cost in &plan.costs {
        let account = &life.accounts[cost.want];
        let (side, charge) = cost.assess(account.side, signal);
        let is_out = side != Side::Fine;
        if cost.parent.is_none() {
            keep_is_due = is_out;
        }
        sum -= match life.phase {
            Phase::Dead => cost.forfeit(),
            _ if is_out && keep_is_due => ticks(charge) + cost.fine(),
            _ if account.done => cost.fine(),
            _ => 0,
        };
    }
    for ground in &plan.grounds {
        let account = &life.accounts[ground.want];
        sum += match life.has_opened(ground.want, ground.follows) {
            true => ticks(ground.covered(&life.marks, account.done, signal)) - account.forgone,
            false => account.level,
        };
    }
    amount(sum)
}

/// The potential with nothing due and all the ground banked that there is, or that was seen.
fn most_potential(plan: &Plan, life: &Life) -> f64 {
    let most = plan.grounds.iter().map(|ground| {
        let mark = life.marks[ground.mark];
        ticks(match &ground.aim {
            Aim::Reach { weight, .. } => *weight,
            Aim::Grow { ladder, .. } if ladder.is_open_ended() => {
                ladder.ground(ladder.height(mark.origin, mark.best))
            }
            Aim::Grow { ladder, .. } => ladder.most_ground(mark.origin),
        })
    });
    amount(most.fold(0, Ticks::saturating_add))
}

/// A hash of everything that the potential depends on.
#[inline(always)]
fn state_hash(plan: &Plan, life: &Life) -> u64 {
    let readings = life.signals[..plan.signals.senses.len()].iter().copied();
    let derived = plan
        .costed_derived
        .iter()
        .map(|&signal| life.signals[signal]);
    let start = scramble(life.era ^ life.sides);
    readings
        .chain(derived)
        .fold(start, |hash, value| scramble(hash ^ value.to_bits()))
}

/// Spreads every bit of a word over all of them, by folding a wide product.
#[inline]
pub(crate) fn scramble(word: u64) -> u64 {
    let product = u128::from(word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Drive, Ending, Options, Verdict, Wants};

    const WANTS: &str = "keep b above 30 restore to 80\ngrow x up to 5";

    /// Plays readings, handing the auditor `extra` more than the ledger owes at one step.
    fn audit_with_leak(
        options: Options,
        path: &[[f64; 2]],
        leaks: &[(usize, f64)],
        end: bool,
    ) -> Audit {
        let mut drive = Drive::with_options(Wants::parse(WANTS).unwrap(), 1, options).unwrap();
        drive.begin(0, Some(&[80.0, 0.0])).unwrap();
        for (step, readings) in path.iter().enumerate() {
            let auditor = &mut drive.lanes[0].auditor;
            for &(_, extra) in leaks.iter().filter(|&&(at, _)| at == step) {
                auditor.tally.total_pay += extra;
                auditor.discounted += auditor.discount * extra;
            }
            let ending = (end && step + 1 == path.len()).then_some(Ending::TimeOut);
            drive.step(0, readings, ending).unwrap();
        }
        drive.audit()
    }

    fn failed_checks(path: &[[f64; 2]], leaks: &[(usize, f64)], end: bool) -> Vec<Check> {
        assert!(audit_with_leak(Options::default(), path, &[], end).ok());
        let audit = audit_with_leak(Options::default(), path, leaks, end);
        assert_eq!(audit.verdict(), Verdict::Failed);
        audit.faults.iter().map(|fault| fault.check).collect()
    }

    #[test]
    fn a_single_extra_tick_fails_open_and_closed_lives() {
        for end in [false, true] {
            let checks = failed_checks(&[[70.0, 0.0], [60.0, 0.5]], &[(1, amount(1))], end);
            assert!(checks.contains(&Check::Life), "{checks:?}");
        }
    }

    #[test]
    fn pay_lent_in_one_hold_and_taken_back_in_the_next_is_caught() {
        let checks = failed_checks(&[[79.0, 1.0], [78.0, 2.0]], &[(0, 0.5), (1, -0.5)], true);
        assert_eq!(checks, [Check::Hold]);
    }

    #[test]
    fn a_loop_that_pays_is_caught_even_if_it_is_taken_back() {
        let path = [[29.0, 0.0], [50.0, 0.0], [29.0, 0.0], [60.0, 0.0]];
        assert_eq!(
            failed_checks(&path, &[(1, 0.5), (3, -0.5)], false),
            [Check::Recurrence]
        );
    }

    #[test]
    fn pay_beyond_what_the_wants_hold_is_caught_even_if_the_ledger_agrees() {
        let mut drive = Drive::new(Wants::parse("reach y above 4").unwrap(), 1).unwrap();
        drive.begin(0, Some(&[0.0])).unwrap();
        drive.lanes[0].life.accounts[0].forgone = -ticks(3.0);
        assert_eq!(drive.step(0, &[4.0], None).unwrap(), 4.0);
        let checks: Vec<_> = drive
            .audit()
            .faults
            .iter()
            .map(|fault| fault.check)
            .collect();
        assert_eq!(checks, [Check::Bound]);
    }

    #[test]
    fn a_ledger_that_forgets_a_debt_is_caught() {
        let mut drive = Drive::new(Wants::parse(WANTS).unwrap(), 1).unwrap();
        drive.begin(0, Some(&[80.0, 0.0])).unwrap();
        drive.step(0, &[29.0, 0.0], None).unwrap();
        drive.lanes[0].life.accounts[0].level = 0;
        drive.step(0, &[28.0, 0.0], None).unwrap();
        assert_eq!(drive.audit().verdict(), Verdict::Failed);
    }

    #[test]
    fn a_late_leak_under_shaping_is_caught() {
        let shaped = || Options {
            shaping_gamma: Some(0.9),
            ..Options::default()
        };
        let path: Vec<_> = (0..2000).map(|step| [f64::from(step % 90), 0.0]).collect();
        assert!(audit_with_leak(shaped(), &path, &[], true).ok());
        assert!(!audit_with_leak(shaped(), &path, &[(1900, 1e-3)], true).ok());
    }
}
