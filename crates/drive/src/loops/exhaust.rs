//! Tries every action in every state that a life can reach.
//!
//! The search is breadth first, so it meets each state as early as any life
//! can. A time limit therefore hides only states that no life gets to.

use std::collections::VecDeque;

use super::SearchError;
use super::graph::{Graph, OVER, Ways};
use super::subject::{Probe, Subject};
use super::walks::Walks;

/// Starts are taken to be all known once this many resets in a row bring no new one.
const QUIET_RESETS: u32 = 256;
/// States waiting beyond this many are reached by replay, which bounds memory.
const MOST_COPIES: usize = 1 << 14;

/// A search that ran out of states.
pub(super) struct Exhausted {
    /// The length of a life, if the clock and not the world set the edge of the search.
    pub time_limit: Option<u32>,
}

/// Gives up when the probe has done `work` in all, or the subject proves unpredictable.
pub(super) fn exhaust(
    probe: &mut Probe,
    graph: &mut Graph,
    walks: &mut Walks,
    work: u64,
) -> Result<Option<Exhausted>, SearchError> {
    if !gather_starts(probe, graph, walks, work)? {
        return Ok(None);
    }
    let can_fork = probe.subject.fork().is_some();
    let mut ways = Ways::starting_at(&graph.starts);
    let mut queue: VecDeque<(u32, Option<Box<dyn Subject>>)> = graph
        .starts
        .iter()
        .map(|&(state, _)| (state, None))
        .collect();
    let mut time_limit = None;
    while let Some((state, mut held)) = queue.pop_front() {
        for action in 0..probe.actions() {
            let keeps_copy = can_fork && queue.len() < MOST_COPIES;
            let known = graph.result(state, action);
            if let Some(next) = known.filter(|&next| !(keeps_copy && ways.lacks(next))) {
                if ways.extend(state, action, next) {
                    queue.push_back((next, None));
                }
                continue;
            }
            if probe.work() >= work || graph.varies {
                return Ok(None);
            }
            if held.is_none() {
                let lasted = probe.follow(&ways.route(state))?;
                if !lasted || graph.find(probe.sight.fingerprint) != Some(state) {
                    graph.varies = true;
                    return Ok(None);
                }
                held = probe.subject.fork();
            }
            let mut copy = held.as_ref().and_then(|held| held.fork());
            let outcome = match &mut copy {
                Some(copy) => probe.step_copy(copy.as_mut(), action)?,
                None => probe.step(action)?,
            };
            if outcome.terminated {
                graph.add_step(state, action, OVER, 0.0, None);
            } else if outcome.truncated {
                time_limit = Some(ways.depth(state) + 1);
            } else {
                let next = graph.add_state(probe.sight.fingerprint);
                graph.add_step(state, action, next, outcome.pay, None);
                if ways.extend(state, action, next) {
                    queue.push_back((next, copy.filter(|_| keeps_copy)));
                }
            }
        }
    }
    Ok((!graph.varies).then_some(Exhausted { time_limit }))
}

/// Says whether the starts ran out before a quarter of the work left did.
fn gather_starts(
    probe: &mut Probe,
    graph: &mut Graph,
    walks: &mut Walks,
    work: u64,
) -> Result<bool, SearchError> {
    let mut quiet = 0;
    for _ in 0..work.saturating_sub(probe.work()) / 4 {
        let (seed, known) = (walks.fresh_seed(), graph.starts.len());
        probe.reset(seed)?;
        graph.add_start(probe.sight.fingerprint, seed);
        quiet = if graph.starts.len() == known {
            quiet + 1
        } else {
            0
        };
        if quiet == QUIET_RESETS {
            return Ok(true);
        }
    }
    Ok(false)
}
