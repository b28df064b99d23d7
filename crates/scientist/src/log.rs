//! The life so far, kept so that a new question can be put to old experience.

use std::sync::Arc;

use crate::grammar::Moment;
use crate::grid::Sym;
use crate::sight::Frame;
use crate::state::{Roles, State};

/// One frame, with the step that led to it unless it is an episode's first.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub frame: Frame,
    pub episode: usize,
    pub action: Option<u8>,
    pub reward: f64,
}

/// A list whose clones share all but the latest entries, so that forks are cheap.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tape<T>(Vec<Arc<Vec<T>>>);

impl<T> Default for Tape<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> Tape<T> {
    const CHUNK: usize = 32;

    pub fn len(&self) -> usize {
        self.0
            .last()
            .map_or(0, |last| (self.0.len() - 1) * Self::CHUNK + last.len())
    }

    pub fn get(&self, at: usize) -> &T {
        &self.0[at / Self::CHUNK][at % Self::CHUNK]
    }

    pub fn last(&self) -> Option<&T> {
        self.0.last()?.last()
    }

    pub fn push(&mut self, entry: T) {
        match self.0.last_mut() {
            Some(last) if last.len() < Self::CHUNK => Arc::make_mut(last).push(entry),
            _ => self.0.push(Arc::new(vec![entry])),
        }
    }
}

/// An entry as the tracker read it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reading {
    pub state: State,
    pub episode: usize,
    pub reward: f64,
}

pub(crate) type Log = Tape<Reading>;

impl Log {
    /// How many readings show that something with `symbol` has moved.
    pub fn steps_of(&self, symbol: Sym) -> usize {
        let items = |at: usize| &self.get(at).state.items;
        let steps = (1..self.len()).filter(|&at| {
            let mut pairs = items(at - 1).iter().zip(items(at));
            self.get(at).state.last.is_some()
                && pairs.any(|(was, is)| is.symbol == symbol && was.cell != is.cell)
        });
        steps.count()
    }
    /// The step that led to reading `at`, or a still moment at an episode's start.
    pub fn moment<'a>(&'a self, at: usize, roles: &'a Roles) -> Moment<'a> {
        let after = &self.get(at).state;
        after.last.map_or(Moment::still(roles, after), |action| {
            let before = &self.get(at - 1).state;
            Moment::new(roles, before, action, |cell| before.shown(cell)).reaching(after)
        })
    }
}
