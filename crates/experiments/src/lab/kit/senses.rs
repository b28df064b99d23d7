//! Schemas compiled into fixed senses, each offered only if it passes an audit.

use std::fmt;

use iga_scientist::{Rule, Schemas};
use iga_worlds::lab::{Barrier, Cells, Life, Marker, Triple, UNSEEN};
use serde::{Deserialize, Serialize};

use super::glance::{DOOR, LAVA, LOCKED, WALL};
use super::trials::{Trial, held_out_trials};
use super::{Dealt, Glance};
use crate::lab::symbol_name;

/// By `Barrier as usize`. What works a gate is not held.
const HOLDINGS: [&str; 4] = [
    "holds_what_unlocks",
    "holds_what_presses",
    "holds_what_lights",
    "holds_what_reveals",
];
const TOTALS: [&str; 5] = [
    "doors_opened",
    "bridges_opened",
    "squares_lit",
    "walls_revealed",
    "gates_opened",
];
/// The fewest trials in which something must have opened.
const LEAST_OPENINGS: u32 = 10;

/// How one sense did in held-out layouts, where each object was tried alone on each fixture.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SenseAudit {
    /// The name that wants use.
    pub name: &'static str,
    /// The rules that it was compiled from, in words.
    pub meaning: String,
    /// Of the trials in which something opened, those that it read rightly, and all.
    pub opened: [u32; 2],
    /// The same for the trials in which nothing did.
    pub shut: [u32; 2],
}

impl SenseAudit {
    /// Whether the sense may be offered. Trials have no noise, so one wrong reading is a fault.
    pub fn passed(&self) -> bool {
        let is_right = |[right, all]: [u32; 2]| right == all;
        self.opened[1] >= LEAST_OPENINGS && is_right(self.opened) && is_right(self.shut)
    }
}

#[derive(Clone, Debug)]
enum Meter {
    /// 1 while the hand shows one of these.
    Holding(Vec<Marker>),
    /// The squares that have changed from a first look to its second, each once an episode.
    Total(Vec<(Triple, Triple)>),
}

#[derive(Clone, Debug)]
struct Sense {
    barrier: Barrier,
    meter: Meter,
}

/// What the totals remember, by `Barrier as usize`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Totals {
    earlier_episodes: [u64; 5],
    opened: [Cells; 5],
}

impl Totals {
    pub fn close_episode(&mut self) {
        for (total, opened) in self.earlier_episodes.iter_mut().zip(&mut self.opened) {
            *total = total.saturating_add(std::mem::take(opened).len() as u64);
        }
    }

    pub fn state_key(&self, key: &mut Vec<u8>) {
        for (total, opened) in self.earlier_episodes.iter().zip(self.opened) {
            key.extend(total.to_le_bytes());
            key.extend(opened.iter().map(|cell| (16 * cell.x() + cell.y()) as u8));
            key.push(u8::MAX);
        }
    }
}

/// The senses that one life's schemas have earned. Nothing changes them once they are made.
///
/// It prints as its audit.
#[derive(Clone, Debug)]
pub struct SchemaSenses {
    /// Those that passed, in the order of their audits.
    senses: Vec<Sense>,
    audits: Vec<SenseAudit>,
    pub(super) dealt: Dealt,
}

impl SchemaSenses {
    /// Compiles the rules that are likelier than not, and audits each sense under `life`'s deal.
    pub fn audited(schemas: &Schemas, life: &Life) -> Self {
        let mut rules = schemas.rules(&symbol_name);
        rules.retain(|rule| rule.chance > 0.5);
        let trials = held_out_trials(life);
        let proposed = Barrier::ALL.into_iter().flat_map(|it| compile(&rules, it));
        let (mut senses, mut audits) = (Vec::new(), Vec::new());
        for sense in proposed {
            let audit = sense.audit(&trials);
            senses.extend(audit.passed().then_some(sense));
            audits.push(audit);
        }
        Self {
            senses,
            audits,
            dealt: Dealt::of(life),
        }
    }

    /// Every sense that schemas can give: its name, its barrier, and whether it is a total.
    pub fn possible() -> impl Iterator<Item = (&'static str, Barrier, bool)> {
        let each = |names: &'static [&'static str], is_total| {
            (names.iter().zip(Barrier::ALL)).map(move |(&name, it)| (name, it, is_total))
        };
        each(&HOLDINGS, false).chain(each(&TOTALS, true))
    }

    /// The audit of every sense that was proposed, passed or not.
    pub fn audits(&self) -> &[SenseAudit] {
        &self.audits
    }

    /// The names of those that passed.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.senses.iter().map(Sense::name)
    }

    pub(super) fn note(&self, totals: &mut Totals, before: &Glance, after: &Glance) {
        if before.view.image != after.view.image {
            (self.senses.iter()).for_each(|sense| sense.note(totals, before, after));
        }
    }

    pub(super) fn read(&self, totals: &Totals, seen: &Glance, readings: &mut [f64]) {
        for (reading, sense) in readings.iter_mut().zip(&self.senses) {
            *reading = sense.read(totals, seen.held()) as f64;
        }
    }
}

impl fmt::Display for SchemaSenses {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |it: &SenseAudit| {
            let verdict = match it.passed() {
                true => "ok",
                false if it.opened[1] < LEAST_OPENINGS => "too few trials",
                false => "FAILED",
            };
            let ([hits, openings], [rests, shuts]) = (it.opened, it.shut);
            format!(
                "{verdict}: {} ({}) is right in {hits}/{openings} trials that opened, \
                 and {rests}/{shuts} that did not",
                it.name, it.meaning
            )
        };
        match self.audits.is_empty() {
            true => write!(formatter, "no rule says what opens a fixture"),
            false => write!(
                formatter,
                "{}",
                Vec::from_iter(self.audits.iter().map(line)).join("\n")
            ),
        }
    }
}

fn triple(symbol: iga_scientist::Symbol) -> Triple {
    let [kind, colour, state, _] = symbol.to_le_bytes();
    [kind, colour, state]
}

/// The sort of barrier that a rule opens, from looks alone. The audit tests this guess too.
fn opens(rule: &Rule) -> Option<Barrier> {
    let is_held = |it: &str| matches!(it, "in hand" | "carried");
    match triple(rule.change?.0) {
        [DOOR, _, LOCKED] if rule.conditions.split(", ").any(is_held) => Some(Barrier::Door),
        [DOOR, _, LOCKED] => Some(Barrier::Gate),
        [LAVA, ..] => Some(Barrier::Bridge),
        [WALL, ..] => Some(Barrier::Hidden),
        UNSEEN => Some(Barrier::Dark),
        _ => None,
    }
}

fn compile(rules: &[Rule], barrier: Barrier) -> impl Iterator<Item = Sense> + use<> {
    let opening = || rules.iter().filter(|rule| opens(rule) == Some(barrier));
    let is_taken = |subject: &&u32| {
        (rules.iter()).any(|rule| rule.effect == "is taken" && rule.subjects.contains(subject))
    };
    let carried = opening().flat_map(|rule| &rule.subjects).filter(is_taken);
    let markers = distinct(carried.filter_map(|&it| Marker::from_triple(triple(it))));
    let changes = opening().filter_map(|rule| rule.change);
    let changes = distinct(changes.map(|(from, to)| (triple(from), triple(to))));
    let can_hold = !markers.is_empty() && barrier != Barrier::Gate;
    let meters = [
        can_hold.then_some(Meter::Holding(markers)),
        (!changes.is_empty()).then_some(Meter::Total(changes)),
    ];
    (meters.into_iter().flatten()).map(move |meter| Sense { barrier, meter })
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    Vec::from_iter(std::collections::BTreeSet::from_iter(items))
}

impl Sense {
    fn name(&self) -> &'static str {
        match self.meter {
            Meter::Holding(_) => HOLDINGS[self.barrier as usize],
            Meter::Total(_) => TOTALS[self.barrier as usize],
        }
    }

    fn meaning(&self) -> String {
        let name = |look| symbol_name(crate::lab::symbol(look));
        let parts: Vec<_> = match &self.meter {
            Meter::Holding(markers) => markers.iter().map(Marker::to_string).collect(),
            Meter::Total(changes) => (changes.iter())
                .map(|&(from, to)| format!("{} to {}", name(from), name(to)))
                .collect(),
        };
        parts.join(", ")
    }

    fn note(&self, totals: &mut Totals, before: &Glance, after: &Glance) {
        let Meter::Total(changes) = &self.meter else {
            return;
        };
        let tops = before.view.image.iter().zip(&after.view.image);
        for (cell, _) in before.cells().zip(tops).filter(|(_, it)| it.0 != it.1) {
            let (was, is) = (before.ground(cell), after.ground(cell));
            // Light shows whatever was there.
            let fits = |&(from, to): &(Triple, Triple)| {
                was == Some(from) && (is == Some(to) || from == UNSEEN && is != was)
            };
            if changes.iter().any(fits) {
                totals.opened[self.barrier as usize].insert(cell);
            }
        }
    }

    fn read(&self, totals: &Totals, held: Option<Marker>) -> u64 {
        let at = self.barrier as usize;
        match &self.meter {
            Meter::Holding(markers) => held.is_some_and(|it| markers.contains(&it)).into(),
            Meter::Total(_) => {
                totals.earlier_episodes[at].saturating_add(totals.opened[at].len() as u64)
            }
        }
    }

    /// What it read in a trial and what it should have, if the trial bears on it.
    fn reading_and_truth(&self, trial: &Trial) -> Option<(u64, u64)> {
        let (mut totals, opened) = (Totals::default(), trial.opened[self.barrier as usize].len());
        for pair in trial.glances.windows(2) {
            self.note(&mut totals, &pair[0], &pair[1]);
        }
        match self.meter {
            Meter::Total(_) => Some((self.read(&totals, None), opened as u64)),
            Meter::Holding(_) if trial.barrier == self.barrier => {
                let held = trial.glances.iter().find_map(Glance::held)?;
                Some((self.read(&totals, Some(held)), opened.min(1) as u64))
            }
            Meter::Holding(_) => None,
        }
    }

    fn audit(&self, trials: &[Trial]) -> SenseAudit {
        let mut tallies = [[0; 2]; 2];
        for (reading, truth) in trials.iter().filter_map(|it| self.reading_and_truth(it)) {
            let [right, all] = &mut tallies[usize::from(truth > 0)];
            *right += u32::from(reading == truth);
            *all += 1;
        }
        SenseAudit {
            name: self.name(),
            meaning: self.meaning(),
            opened: tallies[1],
            shut: tallies[0],
        }
    }
}
