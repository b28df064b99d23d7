//! Leaves one counter for each thing that the agent does, and none for what the wants cover.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};

use crate::contrast::{Candidate, firsts};
use crate::effects::is_slot;
use crate::{Lives, Verdict};

/// The share of one event's steps that must be another's, for it to add nothing.
const SAME: f64 = 0.9;
/// An event harms if this share of its steps end in death or cost a present want.
const HARMFUL: f64 = 0.5;
/// A special case stands by itself if the thing that it names is this many times rarer.
const RARER: f64 = 5.0;
/// It must also be this likely in some context, or it is a side effect that no agent can aim for.
const FORESEEABLE: f64 = 0.1;
/// Of two accounts of one event, one whose occurrences are this surely caused comes first.
const EXACT: f64 = 0.95;

/// Gives a verdict to each candidate that passed its audit and is still not worth a want.
pub(crate) fn weed(lives: &Lives, candidates: &mut [Candidate], names: &[String]) {
    let mut order: Vec<usize> = (0..candidates.len())
        .filter(|&it| candidates[it].verdict == Verdict::Proposed)
        .collect();
    order.sort_by(|&a, &b| preference(lives, &candidates[a], &candidates[b]));

    // Who has claimed each step on which some life first had an event.
    let mut claims: HashMap<u32, &String> = HashMap::new();
    for (rank, &index) in order.iter().enumerate() {
        let candidate = &candidates[index];
        let absorbs = |&(other_rank, &other): &(usize, &usize)| {
            let other = &candidates[other];
            other_rank != rank
                && is_within(candidate, other)
                && match is_within(other, candidate) {
                    true => other_rank < rank,
                    false => !stands_apart(lives, candidate, other),
                }
        };
        let whole = order.iter().enumerate().find(absorbs);
        let firsts = firsts(lives, &candidate.steps);
        let moment = |step: &u32| lives.moments[*step as usize];
        let want = |want: u16| &lives.wants[usize::from(want)];
        let death = "staying alive".to_string();
        let harm = |step| match moment(step) {
            moment if moment.is_death => Some(&death),
            moment => moment.harmed.map(want),
        };
        let claim = |step| moment(step).helped.map(want).or(claims.get(step).copied());

        let verdict = if let Some(want) = mostly(candidate.steps.iter().map(harm), HARMFUL) {
            Verdict::Harms(want)
        } else if let Some((_, &whole)) = whole {
            Verdict::PartOf(names[whole].clone())
        } else if let Some(earlier) =
            mostly(firsts.iter().map(claim), SAME * candidate.evidence.caused)
        {
            Verdict::Repeats(earlier)
        } else {
            claims.extend(firsts.iter().map(|&step| (step, &names[index])));
            Verdict::Proposed
        };
        candidates[index].verdict = verdict;
    }
}

/// The exact before the rough, the plain before the qualified, what is made before what is used
/// up, one symbol before a whole grid, and the rare thing before the common.
fn preference(lives: &Lives, a: &Candidate, b: &Candidate) -> Ordering {
    let key = |it: &Candidate| {
        let effect = lives.effects.all[it.effect];
        let is_cost = effect.value.is_none() && !effect.is_rise;
        let commonness = lives.commonness(it.effect) * if effect.is_rise { 1.0 } else { 2.0 };
        let is_rough = it.evidence.caused < EXACT;
        (
            is_rough,
            it.context.is_some(),
            is_cost,
            !is_slot(&lives.fields[effect.field]),
            effect.field,
            commonness,
        )
    };
    key(a).partial_cmp(&key(b)).unwrap_or(Ordering::Equal)
}

/// Whether nearly all the steps of `part` that its deed caused are steps of `whole`.
fn is_within(part: &Candidate, whole: &Candidate) -> bool {
    let is_shared = |step: &&u32| whole.steps.binary_search(step).is_ok();
    let caused = part.evidence.caused * part.steps.len() as f64;
    part.deed == whole.deed && part.steps.iter().filter(is_shared).count() as f64 >= SAME * caused
}

/// Whether a special case of `whole` concerns a rare thing, and is one that an agent can aim for.
fn stands_apart(lives: &Lives, part: &Candidate, whole: &Candidate) -> bool {
    let by_context = |event: &Candidate| {
        let mut counts = vec![0.0; lives.effects.all.len()];
        for &step in &event.steps {
            lives
                .contexts(step as usize)
                .for_each(|it| counts[it] += 1.0);
        }
        counts.into_iter().chain([event.steps.len() as f64])
    };
    let most = part.steps.len() as f64 / 2.0;
    let is_likely = |(part, whole): (f64, f64)| part >= most && part >= FORESEEABLE * whole;
    RARER * lives.commonness(part.effect) < lives.commonness(whole.effect)
        && by_context(part).zip(by_context(whole)).any(is_likely)
}

/// The commonest of some names, if at least this `share` of the places have one.
fn mostly<'a>(
    names: impl ExactSizeIterator<Item = Option<&'a String>>,
    share: f64,
) -> Option<String> {
    let (least, mut counts) = (share * names.len() as f64, BTreeMap::new());
    for name in names.flatten() {
        *counts.entry(name).or_insert(0_u32) += 1;
    }
    let is_enough = f64::from(counts.values().sum::<u32>()) >= least;
    let commonest = counts.into_iter().max_by_key(|&(_, count)| count);
    commonest
        .filter(|_| is_enough)
        .map(|(name, _)| name.clone())
}
