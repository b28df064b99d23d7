//! Tells the actions that get the agent about, and the fields that merely follow it.
//!
//! Walking rearranges what is there: it shifts a grid's contents, or leads a
//! position on from one value to the next. Deeds make and unmake things.

use std::collections::BTreeMap;

use crate::Lives;
use crate::effects::{Effects, is_grid};

/// An action walks if it rearranges this many cells a try, and a field that it changes so often is view.
const OFTEN: f64 = 0.2;
/// A switch goes to and fro between two values, where a position passes through more.
const LEAST_PLACES: usize = 3;

/// A change lasts if walking undoes no more than this share of its occurrences.
const UNDONE: f64 = 0.1;

pub(crate) struct Walking {
    /// By action.
    pub walks: Vec<bool>,
    /// By field: whether it changes with where the agent is or looks.
    pub is_view: Vec<bool>,
}

/// Whether `count` is more than chance gives where `expected` is usual.
pub(crate) fn stands_out(count: f64, expected: f64) -> bool {
    count > expected + 3.0 * expected.sqrt() + 2.0
}

/// The middle of some rates, or the higher of the middle two.
pub(crate) fn median(rates: impl Iterator<Item = f64>) -> f64 {
    let mut rates: Vec<f64> = rates.collect();
    rates.sort_by(f64::total_cmp);
    rates.get(rates.len() / 2).copied().unwrap_or_default()
}

impl Walking {
    /// Whether walking changes a grid in this way for good.
    ///
    /// What only leaves the view comes back into it about as often; a door that is walked open stays so.
    pub fn is_lasting(&self, lives: &Lives, effect: usize) -> bool {
        let is_walk = |step: &&u32| self.walks[usize::from(lives.moments[**step as usize].taken)];
        let walked =
            |effect: usize| lives.occurrences[effect].iter().filter(is_walk).count() as f64;
        is_grid(&lives.fields[lives.effects.all[effect].field])
            && walked(Effects::opposite(effect)) <= UNDONE * walked(effect)
    }

    pub fn of(lives: &Lives) -> Self {
        let tries: Vec<f64> = lives.drawn.iter().map(|it| it.max(1.0)).collect();
        let rates = |counts: &[f64]| -> Vec<f64> {
            counts
                .iter()
                .zip(&tries)
                .map(|(it, tries)| it / tries)
                .collect()
        };
        let mut walks = vec![false; tries.len()];
        for moved in lives.moved.values() {
            let least = rates(moved).into_iter().fold(f64::INFINITY, f64::min);
            for (action, walks) in walks.iter_mut().enumerate() {
                *walks |= stands_out(moved[action], (least + OFTEN) * tries[action]);
            }
        }

        // For a slot, an action and a value: the turns into it and out of it that are the action's own.
        let mut flows: BTreeMap<(usize, usize), BTreeMap<u8, [f64; 2]>> = BTreeMap::new();
        for (&(field, old, new), counts) in &lives.turns {
            let usual = median(rates(counts).into_iter());
            for (action, &count) in counts.iter().enumerate() {
                if stands_out(count, usual * tries[action]) {
                    let flow = flows.entry((field, action)).or_default();
                    flow.entry(new).or_default()[0] += count;
                    flow.entry(old).or_default()[1] += count;
                }
            }
        }
        let mut is_view = vec![false; lives.fields.len()];
        for (&(field, action), flow) in &flows {
            let passed = flow.values().map(|&[into, out]| into.min(out));
            let is_position = passed.clone().filter(|&it| it > 0.0).count() >= LEAST_PLACES;
            if is_position && passed.sum::<f64>() > OFTEN / 2.0 * tries[action] {
                (walks[action], is_view[field]) = (true, true);
            }
        }

        let sum = |counts: &[f64], walking: bool| -> f64 {
            let counts = counts.iter().zip(&walks);
            counts.filter(|it| *it.1 == walking).map(|it| it.0).sum()
        };
        let share = |counts: &[f64], walking| sum(counts, walking) / sum(&tries, walking).max(1.0);
        let mut excess = vec![0.0; lives.fields.len()];
        for (&(field, ..), counts) in &lives.turns {
            excess[field] += share(counts, true) - share(counts, false);
        }
        let grids = lives.fields.iter().filter(|field| is_grid(field));
        let cells: std::collections::HashSet<_> = grids.flat_map(|grid| &grid.symbols).collect();
        for (index, field) in lives.fields.iter().enumerate() {
            is_view[index] |= excess[index] > OFTEN || cells.contains(&field.symbols[0]);
        }
        Self { walks, is_view }
    }
}
