//! One question about what would happen.

use iga_worlds::lab::{Cell, Triple, View};

/// The most actions in a plan.
pub const LONGEST_PLAN: usize = 12;
/// The most actions in a history.
pub const LONGEST_HISTORY: usize = 24;

/// The start of an episode in a layout that no life shows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct History {
    /// The episode's first view, then the view after each action.
    pub views: Vec<View>,
    /// The ids taken, which are one fewer than the views.
    pub actions: Vec<usize>,
}

impl History {
    /// The view from which the plan starts.
    pub fn now(&self) -> &View {
        &self.views[self.actions.len()]
    }
}

/// What a question is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// The top item on a square.
    Cell(Cell),
    /// The hand.
    Hand,
}

impl Place {
    /// What `view` shows there.
    pub fn read(self, view: &View) -> Triple {
        match self {
            Self::Cell(cell) => view.top(cell),
            Self::Hand => view.hand,
        }
    }
}

/// Will this place show this triple?
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    /// Where to look.
    pub place: Place,
    /// What to look for.
    pub shows: Triple,
}

impl Question {
    /// The answer, if the plan ends in `view`.
    pub fn holds(&self, view: &View) -> bool {
        self.place.read(view) == self.shows
    }
}

/// All that an agent is given to answer one question.
///
/// Probes have no faults and every act works, whatever the life's settings. No episode ends in one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Probe {
    /// What has happened.
    pub history: History,
    /// The ids taken next: at least one, and this life's own.
    pub plan: Vec<usize>,
    /// What is asked of the view after the plan's last action.
    pub question: Question,
}
