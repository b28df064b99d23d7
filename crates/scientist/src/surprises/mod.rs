//! Keeps the reactions that explain what the body's own actions do not. A world with no surprises
//! costs next to nothing here.

mod search;

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::edit::Aspects;
use crate::grammar::{Effect, Moment};
use crate::grid::Cell;
use crate::inquiry::Inquiry;
use crate::log::Log;
use crate::plain::{Habits, Leaning, surprises};
use crate::reaction::{Reaction, Sequel, Target};
use crate::scoring::{Judge, Noise};
use crate::state::{Item, Roles, Stance, State};

const JUDGE: Judge = Judge::Episodes(Noise::RELIABLE);
/// A search reads back this many steps.
const RECALL: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Surprises {
    /// One for each reaction that is believed in.
    inquiries: Vec<Inquiry>,
    /// Which grounds stop a body that they send, if any of them sends it.
    halts: Option<Inquiry>,
    habits: Habits,
    /// What the action plainly did, at each reading where more than that happened.
    plains: BTreeMap<usize, State>,
    /// Whether a step has gone against the reactions since the last search.
    is_troubled: bool,
    searches: usize,
    /// The length of the log at which it may search again.
    rested: usize,
}

/// A step up to the end of the body's action, and the state that it ended in.
#[derive(Clone, Copy)]
struct Step<'a> {
    moment: Moment<'a>,
    seen: &'a State,
    episode: usize,
}

impl Surprises {
    pub fn is_empty(&self) -> bool {
        self.plains.is_empty()
    }

    pub fn inquiries(&self) -> impl Iterator<Item = &Inquiry> {
        self.inquiries.iter().chain(&self.halts)
    }

    /// The step that led to reading `at`, up to the end of the body's action.
    pub fn moment<'a>(&'a self, log: &'a Log, at: usize, roles: &'a Roles) -> Moment<'a> {
        let moment = log.moment(at, roles);
        self.plains
            .get(&at)
            .map_or(moment, |it| moment.reaching(it))
    }

    fn step<'a>(&'a self, log: &'a Log, at: usize, roles: &'a Roles) -> Step<'a> {
        Step {
            moment: self.moment(log, at, roles),
            seen: &log.get(at).state,
            episode: log.get(at).episode,
        }
    }

    /// Takes in the log's last step. Returns whether any account may have changed.
    pub fn update(&mut self, log: &Log, roles: &Roles) -> bool {
        let at = log.len() - 1;
        if log.get(at).state.last.is_none() {
            return false;
        }
        self.habits.note(&log.moment(at, roles));
        self.split(log, at, roles);
        self.is_troubled |= !self.foresees(&self.step(log, at, roles));
        let (mut inquiries, mut changed) = (std::mem::take(&mut self.inquiries), false);
        for inquiry in &mut inquiries {
            self.trial(inquiry, &self.step(log, at, roles), !0, |_, _| {});
            changed |= inquiry.rescore(JUDGE);
        }
        self.inquiries = inquiries;
        changed | self.read_halts(log, at, roles)
    }

    /// Tallies the grounds that a body was sent toward, from reading `start` on.
    fn read_halts(&mut self, log: &Log, start: usize, roles: &Roles) -> bool {
        let mut halts = self.halts.take();
        let sends = |it: &&Inquiry| {
            matches!(
                reaction_of(it),
                Reaction {
                    target: Target::Body,
                    sequel: Sequel::Goes(_),
                    ..
                }
            )
        };
        for inquiry in self.inquiries.iter().filter(sends) {
            let halts = RefCell::new(halts.get_or_insert_with(|| Inquiry::new(Effect::Halts)));
            for step in (start..log.len()).map(|at| self.step(log, at, roles)) {
                let is_open = |cell| {
                    let (ground, is_open) =
                        (step.moment.before.shown(cell), self.is_open(&step, 0, cell));
                    if !self.habits.is_solid(step.seen, cell) {
                        halts.borrow_mut().note(step.episode, ground, !is_open);
                    }
                    is_open
                };
                if step.seen.last.is_some() && fires(inquiry, &step.moment, 0) {
                    reaction_of(inquiry).edit(&step.moment, 0, &is_open);
                }
            }
        }
        self.halts = halts;
        self.halts.as_mut().is_some_and(|it| it.rescore(JUDGE))
    }

    /// Searches afresh if it is due, waiting longer each time. Returns whether it did.
    pub fn revise(&mut self, log: &Log, roles: &Roles) -> bool {
        if !self.is_troubled || log.len() < self.rested {
            return false;
        }
        (self.is_troubled, self.searches) = (false, self.searches + 1);
        let start = log.len().saturating_sub(RECALL);
        (start..log.len()).for_each(|at| self.split(log, at, roles));
        let found = self.search(log, roles, start, &mut self.unexplained(log, start));
        // Many reactions are a sign of noise, which no search will put an end to.
        self.rested =
            log.len() + self.searches.pow(2) + (log.len() - start + 256) * found.len().pow(2) / 64;
        self.inquiries = found.into_iter().map(|it| it.inquiry).collect();
        (start..log.len()).for_each(|at| self.split(log, at, roles));
        self.halts = None;
        self.read_halts(log, start, roles);
        true
    }

    /// Settles what the action plainly did at reading `at`. Of the readings that the step allows,
    /// one that the reactions bear out is preferred.
    fn split(&mut self, log: &Log, at: usize, roles: &Roles) {
        let (whole, episode) = (log.moment(at, roles), log.get(at).episode);
        let seen = whole.after;
        if seen.last.is_none() {
            return;
        }
        let usual = self.habits.plain(&whole, Leaning::default());
        let leanings = [(true, false), (false, true)].into_iter();
        let leanings = leanings.filter(|_| !self.inquiries.is_empty());
        let mut others = leanings.map(|(returned, untouched)| {
            let leaning = Leaning {
                returned,
                untouched,
            };
            self.habits.plain(&whole, leaning)
        });
        let borne_out = others.find(|plain| {
            let moment = whole.reaching(plain);
            *plain != usual
                && self.foresees(&Step {
                    moment,
                    seen,
                    episode,
                })
        });
        let plain = borne_out.unwrap_or(usual);
        match surprises(&plain, seen) {
            0 => self.plains.remove(&at),
            _ => self.plains.insert(at, plain),
        };
    }

    /// Whether the reactions account for all of a step's surprises, and raise no false alarm.
    fn foresees(&self, step: &Step<'_>) -> bool {
        let mut left = surprises(step.moment.after, step.seen);
        for inquiry in &self.inquiries {
            let reaction = reaction_of(inquiry);
            for target in reaction.targets(&step.moment) {
                if fires(inquiry, &step.moment, target) {
                    match self.outcome(reaction, step, target) {
                        Some(0) => return false,
                        explained => left &= !explained.unwrap_or(0),
                    }
                }
            }
        }
        left == 0
    }

    /// What `reaction` would explain if it befell `target`, unless it would have done nothing.
    fn outcome(&self, reaction: Reaction, step: &Step<'_>, target: usize) -> Option<Aspects> {
        let edit = reaction.edit(&step.moment, target, &|cell| {
            self.is_open(step, target, cell)
        })?;
        Some(edit.accounts_for(step.moment.after, step.seen))
    }

    /// Any but bare ground may have stopped what moved, so it counts as open only as far as that went.
    fn is_open(&self, step: &Step<'_>, target: usize, cell: Cell) -> bool {
        let (plain, from) = (step.moment.after, step.moment.after.items[target].cell);
        let reached = |(was, is): (&Item, &Item)| {
            let (across, down) = from.apart(is.cell);
            let is_between =
                across.min(down) == 0 && from.steps(cell) + cell.steps(is.cell) == across + down;
            let has_moved = was != is && is.stance == Stance::Resting;
            has_moved && (is.cell == cell || is_between && !self.habits.is_solid(plain, cell))
        };
        step.moment.before.shown(cell) == step.moment.roles.blank
            || plain.items.iter().zip(&step.seen.items).any(reached)
    }

    /// Records a step's trials. Only surprises that are `left` call for a cause, and each is
    /// passed to `hit` with its target.
    fn trial(
        &self,
        inquiry: &mut Inquiry,
        step: &Step<'_>,
        left: Aspects,
        mut hit: impl FnMut(usize, Aspects),
    ) {
        let (reaction, moment) = (reaction_of(inquiry), &step.moment);
        for target in reaction.targets(moment) {
            let outcome = self.outcome(reaction, step, target);
            if let Some(explained) = outcome.filter(|&it| it == 0 || it & left != 0) {
                let (cell, suspects) = (
                    moment.after.items[target].cell,
                    suspects(reaction, moment, target),
                );
                inquiry.trial(step.episode, moment, suspects, cell, explained != 0);
                if explained != 0 {
                    hit(target, explained);
                }
            }
        }
    }
}

fn reaction_of(inquiry: &Inquiry) -> Reaction {
    match inquiry.effect {
        Effect::Reacts(reaction) => reaction,
        _ => unreachable!("only reactions are studied here"),
    }
}

/// The items that may bring `reaction` upon item `target`.
fn suspects(reaction: Reaction, moment: &Moment<'_>, target: usize) -> std::ops::Range<usize> {
    match reaction.target {
        Target::Itself => target..target + 1,
        _ => 0..moment.before.items.len(),
    }
}

fn fires(inquiry: &Inquiry, moment: &Moment<'_>, target: usize) -> bool {
    let cell = moment.after.items[target].cell;
    inquiry.account.fits.iter().any(|fit| {
        suspects(reaction_of(inquiry), moment, target).any(|it| {
            fit.causes.has(moment.subject(it).symbol) && moment.meets(fit.clause, it, cell)
        })
    })
}
