//! One effect under study: its trials, and the clauses that best explain them so far.

use arrayvec::ArrayVec;

use crate::evidence::{Evidence, Suspect};
use crate::grammar::{Clause, Effect, Facts, Moment, ON, TIES};
use crate::grid::{Cell, Sym};
use crate::induction::Account;
use crate::scoring::{Fit, Judge};
use crate::state::MOST_ITEMS;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Inquiry {
    pub effect: Effect,
    pub evidence: Evidence,
    pub account: Account,
    /// Whether evidence has come that bears on the account's clauses.
    stale: bool,
    /// The misfits that the last search could not get rid of.
    tolerated: u32,
    searches: usize,
    /// The first step of the life on which it may search again.
    rested: usize,
}

impl Inquiry {
    pub fn new(effect: Effect) -> Self {
        let mut account = Account::default();
        if effect.vocabulary() == 0 {
            account.fits.push(Fit {
                clause: Clause::ALWAYS,
                ..Fit::default()
            });
        }
        Self {
            effect,
            evidence: Evidence::default(),
            account,
            stale: false,
            tolerated: 0,
            searches: 0,
            rested: 0,
        }
    }

    /// Records a trial of an effect that depends on the subject alone.
    pub fn note(&mut self, episode: usize, subject: Sym, happened: bool) {
        self.record(episode, &[(subject, 0)], happened);
    }

    /// Records a trial on `cell`, in which any of the items `subjects` may be the cause.
    pub fn trial(
        &mut self,
        episode: usize,
        moment: &Moment<'_>,
        subjects: impl IntoIterator<Item = usize>,
        cell: Cell,
        happened: bool,
    ) {
        let vocabulary = self.effect.vocabulary();
        let suspect = |it: usize| {
            let item = match self.effect {
                Effect::Shows { .. } => moment.after.items[it],
                _ => moment.subject(it),
            };
            (item.symbol, moment.facts(it, cell, vocabulary))
        };
        let tied = subjects
            .into_iter()
            .map(suspect)
            .filter(|it| it.1 & (TIES | ON) != 0);
        let suspects: ArrayVec<Suspect, MOST_ITEMS> = tied.collect();
        self.record(episode, &suspects, happened);
    }

    fn record(&mut self, episode: usize, suspects: &[Suspect], happened: bool) {
        let fits = &self.account.fits;
        self.stale |= if happened {
            let caused = |&(subject, facts): &Suspect| {
                fits.iter()
                    .any(|it| it.causes.has(subject) && it.clause.holds(facts))
            };
            self.evidence
                .hit(episode, suspects, suspects.iter().any(caused))
        } else {
            let matters = |facts: Facts| fits.iter().any(|it| it.clause.holds(facts));
            self.evidence.miss(episode, suspects, matters)
        };
    }

    /// Brings the tallies up to date. Returns whether there was anything to do.
    pub fn rescore(&mut self, judge: Judge) -> bool {
        let stale = std::mem::take(&mut self.stale);
        if stale {
            self.account = self.account.rescored(&self.evidence, judge);
        }
        stale
    }

    /// Whether new trials have gone against the account, and it is time to look for a better one.
    pub fn is_due(&self, step: usize) -> bool {
        let troubled = self.account.misfits > self.tolerated;
        troubled && step >= self.rested && self.effect.vocabulary() != 0
    }

    /// The best account under `judge`.
    pub fn search(&self, judge: Judge) -> Account {
        match self.effect.vocabulary() {
            0 => self.account.rescored(&self.evidence, judge),
            vocabulary => self.account.revised(&self.evidence, judge, vocabulary),
        }
    }

    /// Searches, and waits longer each time before the next search, since noise never ends.
    pub fn revise(&mut self, judge: Judge, step: usize) {
        self.account = self.search(judge);
        (self.stale, self.tolerated) = (false, self.account.misfits);
        self.searches += 1;
        self.rested = step + self.searches.pow(2) / 2;
    }

    /// Takes over `other`'s clauses if they do as well here, given that they need no restating.
    pub fn borrow_from(&mut self, other: &Self, judge: Judge) {
        let borrowed = other.account.rescored(&self.evidence, judge);
        let saved: f64 = borrowed.fits.iter().map(|it| it.clause.length()).sum();
        if self.evidence.hits > 0 && borrowed.score + saved > self.account.score {
            (self.tolerated, self.account) = (borrowed.misfits, borrowed);
        }
    }

    /// Updates the account after new trials. Returns whether it may have changed.
    pub fn update(&mut self, judge: Judge, step: usize) -> bool {
        let rescored = self.rescore(judge);
        let due = self.is_due(step);
        if due {
            self.revise(judge, step);
        }
        rescored || due
    }
}
