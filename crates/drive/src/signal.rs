//! Signals: a life's readings, followed by the values derived from them.
//!
//! NaN marks a signal that has had no reading yet.

use std::collections::HashMap;

use crate::wants::{Condition, Range, Total, Verb, Want};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rule {
    /// Follows its source only as far as this many readings in a row agree.
    Steady(usize, Option<Band>),
    Total(Total),
}

/// The bits of the two ends of a range that a steadied signal is kept in.
type Band = [u64; 2];

#[derive(Clone, Debug)]
struct Derived {
    rule: Rule,
    source: usize,
    /// Where its past source values start in a life's history.
    history: usize,
}

/// Which signals there are, and how each is worked out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Signals {
    pub senses: Vec<String>,
    derived: Vec<Derived>,
    known: HashMap<(Rule, usize), usize>,
    sense_index: HashMap<String, usize>,
    pub history_len: usize,
    /// Some signal can move while the readings stand still.
    pub lags: bool,
}

impl Signals {
    pub fn new(senses: Vec<&str>) -> Self {
        let senses: Vec<String> = senses.into_iter().map(String::from).collect();
        let sense_index = senses.iter().cloned().zip(0..).collect();
        Self {
            senses,
            sense_index,
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        self.senses.len() + self.derived.len()
    }

    pub fn find_sense(&self, name: &str) -> Option<usize> {
        self.sense_index.get(name).copied()
    }

    /// The signal for a sense as a want reads it, added if it is new.
    pub fn signal(&mut self, condition: &Condition, want: &Want) -> usize {
        let sense = &condition.sense;
        let band = match (want.verb, condition.range, sense.total) {
            (Verb::Keep | Verb::Via, Range::Between(low, high), None) => {
                Some([low, high].map(f64::to_bits))
            }
            _ => None,
        };
        let steady = (want.confirm > 1).then_some(Rule::Steady(want.confirm, band));
        // Steadying comes first, or noise would pile up in the total.
        let rules = steady.into_iter().chain(sense.total.map(Rule::Total));
        rules.fold(self.sense_index[&sense.name], |source, rule| {
            let next = self.len();
            *self.known.entry((rule, source)).or_insert_with(|| {
                self.derived.push(Derived {
                    rule,
                    source,
                    history: self.history_len,
                });
                self.history_len += Self::memory(rule);
                self.lags |= matches!(rule, Rule::Steady(..));
                next
            })
        })
    }

    fn memory(rule: Rule) -> usize {
        match rule {
            Rule::Steady(readings, _) => readings,
            Rule::Total(_) => 1,
        }
    }

    fn derivation(&self, signal: usize) -> Option<&Derived> {
        self.derived.get(signal.checked_sub(self.senses.len())?)
    }

    /// The sense that a signal comes from.
    pub fn root(&self, signal: usize) -> usize {
        self.derivation(signal)
            .map_or(signal, |derived| self.root(derived.source))
    }

    /// The signal that a total adds up; any other signal is its own.
    pub fn untotalled(&self, signal: usize) -> usize {
        self.derivation(signal)
            .filter(|it| matches!(it.rule, Rule::Total(_)))
            .map_or(signal, |it| it.source)
    }

    pub fn total(&self, signal: usize) -> Option<Total> {
        match self.derivation(signal)?.rule {
            Rule::Total(total) => Some(total),
            Rule::Steady(..) => None,
        }
    }

    /// The signal that is worked out in the same way among `others`, if there is one.
    pub fn counterpart(&self, signal: usize, others: &Self) -> Option<usize> {
        match self.derivation(signal) {
            None => others.find_sense(&self.senses[signal]),
            Some(derived) => {
                let source = self.counterpart(derived.source, others)?;
                others.known.get(&(derived.rule, source)).copied()
            }
        }
    }

    /// The part of a life's history that a signal keeps.
    pub fn history(&self, signal: usize) -> std::ops::Range<usize> {
        self.derivation(signal)
            .map_or(0..0, |it| it.history..it.history + Self::memory(it.rule))
    }

    /// The recent readings that a steadied signal waits on; empty for any other.
    pub fn window(&self, signal: usize) -> std::ops::Range<usize> {
        if self.total(signal).is_some() {
            0..0
        } else {
            self.history(signal)
        }
    }

    /// Sets a life's signals to how they stand before any reading.
    pub fn clear(&self, signals: &mut [f64], history: &mut [f64]) {
        history.fill(f64::NAN);
        for (signal, value) in signals.iter_mut().enumerate() {
            *value = if self.total(signal).is_some() {
                0.0
            } else {
                f64::NAN
            };
        }
    }

    /// Brings derived signals up to date. Repeating it within a step changes nothing.
    #[inline]
    pub fn derive(&self, signals: &mut [f64], history: &mut [f64], step: u64) {
        for (signal, derived) in (self.senses.len()..).zip(&self.derived) {
            let source = signals[derived.source];
            let value = &mut signals[signal];
            match derived.rule {
                Rule::Total(total) => {
                    let before = std::mem::replace(&mut history[derived.history], source);
                    let change = if total == Total::Gained {
                        source - before
                    } else {
                        before - source
                    };
                    if change > 0.0 {
                        *value += change;
                    }
                }
                Rule::Steady(readings, band) => {
                    let window = &mut history[derived.history..][..readings];
                    if value.is_nan() {
                        window.fill(source);
                        *value = source;
                    }
                    window[(step % readings as u64) as usize] = source;
                    if source > *value {
                        *value = window.iter().copied().fold(source, f64::min).max(*value);
                    } else if source < *value {
                        *value = window.iter().copied().fold(source, f64::max).min(*value);
                    }
                    // Swings from one side of a range to the other agree that it has been left.
                    if let Some([low, high]) = band.map(|ends| ends.map(f64::from_bits)) {
                        let is_inside = |reading: &f64| (low..=high).contains(reading);
                        if is_inside(value) && !window.iter().any(is_inside) {
                            *value = source;
                        }
                    }
                }
            }
        }
    }

    /// What a signal would come to if the readings moved from `now` to `readings` and stayed.
    pub fn imagine(&self, signal: usize, now: &[f64], readings: &[f64]) -> f64 {
        let root = self.root(signal);
        match self.total(signal) {
            None => readings[root],
            Some(Total::Gained) => now[signal] + (readings[root] - now[root]).max(0.0),
            Some(Total::Spent) => now[signal] + (now[root] - readings[root]).max(0.0),
        }
    }

    /// The reading that would bring a signal to `target`.
    pub fn reading_for(&self, signal: usize, now: &[f64], target: f64) -> f64 {
        let reading = now[self.root(signal)];
        match self.total(signal) {
            None => target,
            Some(Total::Gained) => reading + (target - now[signal]).max(0.0),
            Some(Total::Spent) => reading - (target - now[signal]).max(0.0),
        }
    }
}
