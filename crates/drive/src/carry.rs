//! Carries a life over from one list of wants to another.
//!
//! A want that is unchanged keeps its account. One that is changed or dropped
//! leaves its marks in the life's memory, so its ground cannot pay twice.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::life::{Account, Life, Register};
use crate::limit::Side;
use crate::plan::{Plan, Term};
use crate::terms::{Aim, Mark};
use crate::ticks::Ticks;
use crate::wants::{Condition, Verb, Want};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Memory {
    /// By verb, sense and side.
    marks: BTreeMap<String, Mark>,
    /// By the total's name.
    totals: BTreeMap<String, f64>,
    /// Breached `never` wants and arrived `reach` wants.
    done: BTreeSet<String>,
    /// By verb and senses: what logs show of a changed want, and whether it was due.
    records: BTreeMap<String, Record>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Record {
    paid: Ticks,
    due_steps: i64,
    side: Side,
}

/// The correspondence between two plans.
pub(crate) struct Carry<'a> {
    old: &'a Plan,
    new: &'a Plan,
    /// For each new want, the old one with the same line.
    kept: Vec<Option<usize>>,
    retired: Vec<usize>,
}

impl<'a> Carry<'a> {
    pub fn new(old: &'a Plan, new: &'a Plan) -> Self {
        let mut unmatched: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (index, want) in old.wants.iter().enumerate() {
            unmatched
                .entry(want.to_string())
                .or_default()
                .push_back(index);
        }
        let find = |want: &Want| unmatched.get_mut(&want.to_string())?.pop_front();
        let kept = new.wants.iter().map(find).collect();
        let mut retired: Vec<usize> = unmatched.into_values().flatten().collect();
        retired.sort_unstable();
        Self {
            old,
            new,
            kept,
            retired,
        }
    }

    /// The change in words.
    pub fn describe(&self) -> String {
        let quote = |want: &Want| format!("`{want}`");
        let dropped: Vec<_> = self
            .retired
            .iter()
            .map(|&want| quote(&self.old.wants.wants[want]))
            .collect();
        let fresh = self
            .new
            .wants
            .iter()
            .zip(&self.kept)
            .filter(|(_, kept)| kept.is_none());
        let added: Vec<_> = fresh.map(|(want, _)| quote(want)).collect();
        let (dropped, added) = (dropped.join(", "), added.join(", "));
        match (dropped.is_empty(), added.is_empty()) {
            (true, true) => "an edit left every want's line as it was".into(),
            (false, true) => format!("an edit dropped {dropped}"),
            (true, false) => format!("an edit added {added}"),
            (false, false) => format!("an edit changed {dropped} to {added}"),
        }
    }

    /// The life under the new plan, with every register empty, ready to be rebased.
    pub fn apply(&self, old: &Life) -> Life {
        let mut life = Life::new(self.new);
        (life.phase, life.number, life.step, life.era) =
            (old.phase, old.number, old.step, old.era + 1);
        life.holds_closed = old.holds_closed + old.holds_open();
        life.mended_at = old.mended_at;
        life.memory = old.memory.clone();
        for &want in &self.retired {
            self.remember(old, want, &mut life.memory);
        }
        for signal in 0..self.new.signals.len() {
            if let Some(same) = self.new.signals.counterpart(signal, &self.old.signals) {
                life.signals[signal] = old.signals[same];
                let history = &old.history[self.old.signals.history(same)];
                life.history[self.new.signals.history(signal)].copy_from_slice(history);
            }
        }
        for (want, kept) in self.kept.iter().enumerate() {
            match *kept {
                Some(same) => self.keep(old, same, want, &mut life),
                None => self.recall(want, &mut life),
            }
        }
        life
    }

    fn keep(&self, old: &Life, same: usize, want: usize, life: &mut Life) {
        let account = old.accounts[same];
        // Rebasing finds again what is due, and offers its goal.
        let due_steps = closed_due_steps(old, &account);
        life.accounts[want] = Account {
            register: Register::Idle,
            due: false,
            due_steps,
            ..account
        };
        life.potential += account.level;
        if let (Term::Ground(from), Term::Ground(to)) =
            (self.old.entries[same].term, self.new.entries[want].term)
        {
            life.marks[self.new.grounds[to].marks()]
                .copy_from_slice(&old.marks[self.old.grounds[from].marks()]);
        }
    }

    fn remember(&self, life: &Life, index: usize, memory: &mut Memory) {
        let (want, account) = (&self.old.wants.wants[index], &life.accounts[index]);
        let record = memory.records.entry(want.subject()).or_default();
        record.paid += account.paid;
        (record.due_steps, record.side) = (closed_due_steps(life, account), account.side);
        if account.done && want.verb != Verb::Grow {
            memory.done.insert(done_key(want));
        }
        for (condition, signal) in want.conditions.iter().zip(self.old.signals_of(index)) {
            if condition.sense.total.is_some() {
                let total = memory
                    .totals
                    .entry(condition.sense.to_string())
                    .or_default();
                *total = total.max(life.signals[signal]);
            }
        }
        let Term::Ground(ground) = self.old.entries[index].term else {
            return;
        };
        let ground = &self.old.grounds[ground];
        let marks = want
            .conditions
            .iter()
            .zip(&life.marks[ground.marks()])
            .enumerate();
        for (place, (condition, &mark)) in marks.filter(|(_, (_, mark))| mark.is_set()) {
            let known = memory
                .marks
                .entry(mark_key(want, condition))
                .or_insert(mark);
            let is_better = match &ground.aim {
                Aim::Grow { .. } => mark.best > known.best,
                Aim::Reach { limits, .. } => {
                    limits[place].plain_gap(mark.best) <= limits[place].plain_gap(known.best)
                }
            };
            if is_better {
                known.best = mark.best;
            }
        }
    }

    fn recall(&self, index: usize, life: &mut Life) {
        let want = &self.new.wants.wants[index];
        let memory = &mut life.memory;
        let Record {
            paid,
            due_steps,
            side,
        } = memory.records.remove(&want.subject()).unwrap_or_default();
        // A debt stays due until its new target is met, if the new want has that side at all.
        let side = match self.new.entries[index].term {
            Term::Cost(cost) if self.new.costs[cost].limit.has(side) => side,
            _ => Side::Fine,
        };
        let done = memory.done.contains(&done_key(want));
        life.accounts[index] = Account {
            paid,
            due_steps,
            side,
            done,
            ..Account::default()
        };
        for (condition, signal) in want.conditions.iter().zip(self.new.signals_of(index)) {
            let is_new = self
                .new
                .signals
                .counterpart(signal, &self.old.signals)
                .is_none();
            if let Some(&total) = memory
                .totals
                .get(&condition.sense.to_string())
                .filter(|_| is_new)
            {
                life.signals[signal] = total;
            }
        }
        let Term::Ground(ground) = self.new.entries[index].term else {
            return;
        };
        let recalled = want
            .conditions
            .iter()
            .map(|it| memory.marks.get(&mark_key(want, it)).copied());
        if let Some(marks) = recalled.collect::<Option<Vec<Mark>>>() {
            life.marks[self.new.grounds[ground].marks()].copy_from_slice(&marks);
        }
    }
}

/// Steps spent due, with the present spell closed now.
fn closed_due_steps(life: &Life, account: &Account) -> i64 {
    account.due_steps
        + if account.due {
            life.step.max(1) as i64
        } else {
            0
        }
}

fn mark_key(want: &Want, condition: &Condition) -> String {
    format!(
        "{} {} {}",
        want.verb,
        condition.sense,
        condition.range.word()
    )
}

/// The same for conditions in any order.
fn done_key(want: &Want) -> String {
    let mut parts: Vec<_> = want
        .conditions
        .iter()
        .map(|it| format!("{} {}", it.sense, it.range))
        .collect();
    parts.sort();
    format!("{} {}", want.verb, parts.join(" and "))
}
