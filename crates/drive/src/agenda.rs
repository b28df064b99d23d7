//! What a life wants now: as words for people, and as numbers for a policy.

use serde::{Deserialize, Serialize};

use crate::Drive;
use crate::life::{Life, Refusal, Register};
use crate::plan::{Plan, Term};
use crate::terms::Aim;
use crate::ticks::amount;
use crate::wants::{Number, Verb, Want};

/// How many numbers the policy sees for each want.
pub const FEATURES_PER_WANT: usize = 2;

/// Where a want stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// A `keep`, `via` or `never` that costs nothing now.
    Satisfied,
    /// One that is being charged.
    Due,
    /// A `grow` or `reach` whose goal is held, and so can pay.
    Pursued,
    /// One that waits for a reading, a register or the want before it.
    Waiting,
    /// One whose goal the proposer dropped.
    Refused,
    /// One that is finished for this life.
    Done,
}

/// A want's record in one life.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    /// Where it stands now.
    pub status: Status,
    /// Its share of the life's pay so far, before any discounting.
    pub pay: f64,
    /// For a `keep`, `via` or `never`, the share of steps on which it was not due.
    pub in_range: Option<f64>,
    /// For a finished `grow` or `reach`, the step at which it arrived.
    pub done_at: Option<u64>,
}

pub(crate) fn show(value: f64) -> Number {
    Number::rounded(value)
}

/// A goal as something to do, such as "raise boxes to 4".
pub(crate) fn goal_phrase(want: &Want, reading: f64, goal: f64) -> String {
    if want.verb == Verb::Reach {
        let parts: Vec<_> = want
            .conditions
            .iter()
            .map(|it| format!("{} {}", it.sense, it.range))
            .collect();
        return format!("get {}", parts.join(" and "));
    }
    let verb = if goal < reading { "lower" } else { "raise" };
    format!("{verb} {} to {}", want.conditions[0].sense, show(goal))
}

impl Drive {
    /// What is wanted now, a line each: debts first, then goals.
    pub fn agenda(&self, lane: usize) -> String {
        let plan = &*self.plan;
        let costs = plan.costs.iter().map(|cost| cost.want);
        let order = costs.chain(plan.grounds.iter().map(|ground| ground.want));
        let lines: Vec<String> = order
            .filter_map(|want| self.intention(lane, want))
            .collect();
        match lines[..] {
            _ if !self.is_alive(lane) => "nothing: no life is under way".into(),
            [] if self.lanes[lane]
                .life
                .signals
                .iter()
                .any(|signal| signal.is_nan()) =>
            {
                "nothing yet: waiting for the first reading".into()
            }
            [] => "nothing: every want is satisfied".into(),
            _ => lines.join("\n"),
        }
    }

    /// One want's line of the agenda, if it has one.
    pub fn intention(&self, lane: usize, index: usize) -> Option<String> {
        let (plan, life) = (&*self.plan, &self.lanes[lane].life);
        let (want, account) = (&plan.wants.wants[index], &life.accounts[index]);
        if !life.is_open() || !account.due && account.register == Register::Idle {
            return None;
        }
        let target = life.target(plan, index, 0);
        let goal = goal_phrase(want, life.signals[target.signal], target.value);
        let now: Vec<_> = plan
            .signals_of(index)
            .map(|it| show(life.signals[it]).to_string())
            .collect();
        let remark = match account.register {
            Register::Idle => format!("; `{want}` is broken"),
            Register::Held => String::new(),
            Register::Waiting => "; waiting for a register".into(),
            Register::Refused(Refusal::TooFar) => "; past the horizon".into(),
            Register::Refused(Refusal::NoGain) => "; dropped, as it would gain nothing".into(),
            Register::Refused(Refusal::Veto(never)) => {
                format!("; vetoed by `{}`", plan.wants.wants[usize::from(never)])
            }
        };
        let indent = if want.verb == Verb::Via { "  " } else { "" };
        Some(format!(
            "{indent}{goal} (now {}{remark})",
            now.join(" and ")
        ))
    }

    /// Each want's record in the lane's present life, or in the one that just ended.
    pub fn standings(&self, lane: usize) -> impl ExactSizeIterator<Item = Standing> {
        let life = &self.lanes[lane].life;
        life.accounts
            .iter()
            .zip(&self.plan.entries)
            .map(|(account, entry)| {
                let is_cost = matches!(entry.term, Term::Cost(_));
                let status = match account.register {
                    _ if account.due => Status::Due,
                    _ if is_cost => Status::Satisfied,
                    _ if account.done => Status::Done,
                    Register::Held => Status::Pursued,
                    Register::Refused(_) => Status::Refused,
                    Register::Idle | Register::Waiting => Status::Waiting,
                };
                let steps = life.step.max(1) as f64;
                let due_steps =
                    account.due_steps as f64 + if account.due { steps + 1.0 } else { 0.0 };
                let in_range = is_cost.then_some((1.0 - due_steps / steps).clamp(0.0, 1.0));
                Standing {
                    status,
                    pay: amount(account.paid),
                    in_range,
                    done_at: (status == Status::Done).then_some(account.arrived_at),
                }
            })
    }

    /// How many numbers [`Drive::features`] writes. An edit that adds a want raises it.
    pub fn feature_count(&self) -> usize {
        FEATURES_PER_WANT * self.columns.names.len()
    }

    /// The agenda as numbers from 0 to 1, two for each want. 0 is the ordinary state.
    ///
    /// | Want | First | Second |
    /// |---|---|---|
    /// | `keep`, `via` | is due | share of its worst cost |
    /// | `never` | has been breached | share of its worst cost |
    /// | `grow` | share of a full rung's pay that is off offer | how far below its best |
    /// | `reach` | is not being pursued | share of its ground covered |
    ///
    /// Wants keep their places through edits, and a dropped want shows zeros.
    #[inline]
    pub fn features(&self, lane: usize, features: &mut [f32]) {
        let (plan, life) = (&*self.plan, &self.lanes[lane].life);
        if features.len() > FEATURES_PER_WANT * self.columns.of_want.len() {
            features.fill(0.0);
        }
        let (pairs, _) = features.as_chunks_mut::<FEATURES_PER_WANT>();
        for (want, &column) in self.columns.of_want.iter().enumerate() {
            pairs[column] = feature_pair(plan, life, want);
        }
    }
}

#[inline(always)]
fn feature_pair(plan: &Plan, life: &Life, want: usize) -> [f32; 2] {
    let account = &life.accounts[want];
    let signal = |signal: usize| life.signals[signal];
    let ground = match plan.entries[want].term {
        Term::Cost(_) if !account.due => return [f32::from(account.done), 0.0],
        Term::Cost(cost) => {
            let cost = &plan.costs[cost];
            let share =
                cost.assess(account.side, signal).1 / (cost.weight * cost.limit.worst_share());
            return [1.0, share.max(0.0) as f32];
        }
        Term::Ground(ground) => &plan.grounds[ground],
    };
    let is_held = account.register == Register::Held;
    let mark = life.marks[ground.mark];
    match &ground.aim {
        Aim::Reach { weight, .. } => [
            f32::from(!is_held),
            (ground.covered(&life.marks, account.done, signal) / weight) as f32,
        ],
        Aim::Grow { .. } if !is_held => [1.0, 0.0],
        &Aim::Grow {
            signal: index,
            ref ladder,
        } if signal(index) == mark.best && (!ladder.fades() || mark.best == mark.origin) => {
            [0.0; 2]
        }
        Aim::Grow {
            signal: index,
            ladder,
        } => {
            let offer = ladder.next_share(ladder.height(mark.origin, mark.best));
            let behind = ((mark.best - signal(*index)) / ladder.by).max(0.0);
            [1.0 - offer as f32, (1.0 - (1.0 + behind).recip()) as f32]
        }
    }
}

/// Which pair of features each want has. Names are never removed, so places survive edits.
#[derive(Clone, Debug, Default)]
pub(crate) struct Columns {
    pub names: Vec<String>,
    of_want: Vec<usize>,
}

impl Columns {
    pub fn new(mut names: Vec<String>, plan: &Plan) -> Self {
        let mut known: std::collections::HashMap<String, usize> =
            names.iter().cloned().zip(0..).collect();
        let place = |name: String| {
            *known.entry(name).or_insert_with_key(|name| {
                names.push(name.clone());
                names.len() - 1
            })
        };
        let of_want = plan.wants.names().into_iter().map(place).collect();
        Self { names, of_want }
    }
}
