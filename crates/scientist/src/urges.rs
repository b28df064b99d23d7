//! Searches for the urges that best foresee a sample of one figure's steps.

use std::cmp::Reverse;

use crate::Direction;
use crate::grammar::{Sense, Urge};
use crate::grid::{Set, Sym};
use crate::model::Model;
use crate::state::{Stance, State};

/// A change to the urges must get this many more samples right, and more if it adds to them.
const GAIN: usize = 3;
const MOST_URGES: usize = 3;
/// How many of the likeliest new urges are tried with every range and cue.
const SHORTLIST: usize = 4;
const RANGES: [u8; 6] = [1, 2, 3, 4, 6, 14];
const CUES: [u8; 4] = [1, 2, 3, 4];

/// A state in which the body has acted and the figure has not, and the step that it then took.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sample {
    pub state: State,
    pub item: usize,
    pub way: Option<Direction>,
}

impl Sample {
    pub fn is_foreseen(&self, model: &Model<'_>) -> bool {
        model.deed(&self.state, self.item).way() == self.way
    }
}

/// A figure's urges in order of rank, each with the subjects that it answers to.
pub(crate) type Urges = Vec<(Urge, Set)>;

/// Improves `start` one change at a time. `model` puts urges into effect.
pub(crate) fn climb<'a>(
    start: Urges,
    samples: &[&Sample],
    model: &dyn Fn(&Urges) -> Model<'a>,
) -> Urges {
    let right = |urges: &Urges, samples: &[&Sample]| {
        let model = model(urges);
        samples.iter().filter(|it| it.is_foreseen(&model)).count()
    };
    let cost = |(urge, subjects): &(Urge, Set)| {
        2 * GAIN + GAIN * usize::from(urge.cue.is_some()) + subjects.len()
    };
    let worth =
        |urges: &Urges| right(urges, samples) as i64 - urges.iter().map(cost).sum::<usize>() as i64;
    let items = samples.iter().flat_map(|it| &it.state.items);
    let cues: Set = items
        .filter(|it| it.stance == Stance::Fixed)
        .map(|it| it.symbol)
        .collect();
    let (mut best, mut urges) = (worth(&start), start.clone());
    loop {
        let current = model(&urges);
        let missed: Vec<_> = samples
            .iter()
            .copied()
            .filter(|it| !it.is_foreseen(&current))
            .collect();
        // A new urge shows in steps. Staying put may need a cue, which comes later.
        let steps: Vec<_> = missed
            .iter()
            .copied()
            .filter(|it| it.way.is_some())
            .collect();
        let mended = |(urges, added)| (right(&urges, &steps), urges, added);
        let mut longer: Vec<_> = additions(&urges, &steps).into_iter().map(mended).collect();
        longer.retain(|it| it.0 >= GAIN);
        longer.sort_by_key(|it| Reverse(it.0));
        let body = current.roles.body;
        let mut rivals: Vec<_> = (0..urges.len())
            .flat_map(|at| edits(&urges, at, cues, body))
            .collect();
        for (_, urges, added) in longer.into_iter().take(SHORTLIST) {
            rivals.extend(edits(&urges, added, cues, body));
            rivals.push(urges);
        }
        match rivals
            .into_iter()
            .map(|it| (worth(&it), it))
            .max_by_key(|it| it.0)
        {
            Some((worth, better)) if worth >= best + GAIN as i64 => (best, urges) = (worth, better),
            _ => break,
        }
    }
    // Chance alone lets some urge fit a few of a random walker's steps.
    let moved: Vec<_> = samples
        .iter()
        .copied()
        .filter(|it| it.way.is_some())
        .collect();
    let is_chance = start.is_empty() && 3 * right(&urges, &moved) < 2 * moved.len();
    if is_chance { start } else { urges }
}

fn ranked(mut urges: Urges) -> Urges {
    urges
        .iter_mut()
        .zip(0..)
        .for_each(|(it, rank)| it.0.rank = rank);
    urges
}

/// The urges with one more, first or last, and its place.
fn additions(urges: &Urges, missed: &[&Sample]) -> Vec<(Urges, usize)> {
    let around = |it: &&Sample| it.state.subjects() - Set::of(it.state.items[it.item].symbol);
    let targets = missed
        .iter()
        .map(around)
        .fold(Set::NONE, |all, it| all | it);
    let usual = urges
        .iter()
        .map(|it| it.0.sense)
        .find(|&it| it != Sense::Path);
    let sight = usual.unwrap_or(Sense::Sight {
        range: RANGES[5],
        unseen: false,
    });
    let mut places = vec![0, urges.len()];
    places.dedup();
    let mut longer = Vec::new();
    for target in targets.iter().filter(|_| urges.len() < MOST_URGES) {
        for (sense, away) in [(sight, false), (sight, true), (Sense::Path, false)] {
            for &place in &places {
                let mut urges = urges.clone();
                urges.insert(
                    place,
                    (
                        Urge {
                            rank: 0,
                            sense,
                            away,
                            cue: None,
                        },
                        Set::of(target),
                    ),
                );
                longer.push((ranked(urges), place));
            }
        }
    }
    longer
}

/// The urges with the one at `at` changed, dropped, moved up or merged. The body is of no kind,
/// so an urge toward it is never merged.
fn edits(urges: &Urges, at: usize, cues: Set, body: Sym) -> Vec<Urges> {
    let urge = urges[at].0;
    let mut variants = vec![Urge { cue: None, ..urge }];
    if let Sense::Sight { range, unseen } = urge.sense {
        let senses = RANGES
            .map(|range| (range, unseen))
            .into_iter()
            .chain([(range, !unseen)]);
        variants.extend(senses.map(|(range, unseen)| Urge {
            sense: Sense::Sight { range, unseen },
            ..urge
        }));
    }
    for ground in cues.iter() {
        variants.extend(CUES.map(|within| Urge {
            cue: Some((within, ground)),
            ..urge
        }));
    }
    let mut edited = Vec::new();
    for variant in variants.into_iter().filter(|&it| it != urge) {
        edited.push_mut(urges.clone())[at].0 = variant;
    }
    edited.push_mut(urges.clone()).remove(at);
    if at > 0 {
        edited.push_mut(urges.clone()).swap(at - 1, at);
    }
    let merges = |&other: &usize| other != at && !(urges[at].1 | urges[other].1).has(body);
    for other in (0..urges.len()).filter(merges) {
        let merged = edited.push_mut(urges.clone());
        merged[other].1 |= urges[at].1;
        merged.remove(at);
    }
    edited.into_iter().map(ranked).collect()
}
