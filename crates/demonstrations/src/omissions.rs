//! Why each sense that no want reads was left out.

use std::collections::{HashMap, HashSet};

/// A reason for each sense, which counts only if no want comes to read it.
#[derive(Default)]
pub(crate) struct Omissions {
    names: Vec<String>,
    reasons: HashMap<String, Reason>,
    used: HashSet<String>,
}

/// Words that follow a sense's name.
pub(crate) enum Reason {
    Plain(String),
    /// At least half of the demonstrations pass it, and the others do not.
    Disputed(String),
    /// It lacks some readings.
    Gap(String),
}

impl From<&str> for Reason {
    fn from(words: &str) -> Self {
        Self::Plain(words.into())
    }
}

impl From<String> for Reason {
    fn from(words: String) -> Self {
        Self::Plain(words)
    }
}

impl Omissions {
    /// Gives the reason, in place of any earlier one.
    pub fn note(&mut self, sense: &str, reason: impl Into<Reason>) {
        if self.reasons.insert(sense.into(), reason.into()).is_none() {
            self.names.push(sense.into());
        }
    }

    pub fn mark_used(&mut self, sense: &str) {
        self.used.insert(sense.into());
    }

    pub fn is_used(&self, sense: &str) -> bool {
        self.used.contains(sense)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Reason)> {
        let unused = self.names.iter().filter(|name| !self.is_used(name));
        unused.map(|name| (name.as_str(), &self.reasons[name]))
    }
}
