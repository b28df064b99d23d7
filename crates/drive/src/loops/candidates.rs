//! Puts the best-looking loops to the replay, one after another.

use std::collections::VecDeque;

use super::SearchError;
use super::cycles::{Arc, best_cycle};
use super::graph::{Edge, Graph, Groups, OVER, Ways};
use super::replay::{Closing, Doubt, repeat, steer};
use super::report::{Loop, Move, Replay};
use super::subject::{Probe, Route};
use super::walks::Walks;

const MOST_CYCLES: u64 = 100;
/// A longer or less exact loop must pay this many times more a step to be preferred.
const CLEARLY_MORE: f64 = 1.1;
/// Steering counts on an edge only if it is at least this likely.
const LIKELY: f64 = 0.2;

/// The search for a loop that survives its replay.
pub(super) struct Judge<'a, 'b> {
    pub probe: &'a mut Probe<'b>,
    pub graph: &'a Graph,
    pub walks: &'a mut Walks,
    pub is_exhausted: bool,
    /// Work allowed for replaying each kind of candidate.
    pub allowance: u64,
    pub rejected: u64,
}

/// A cycle's fate: confirmed, or the edge to blame.
type Fate = Result<Loop, u32>;

impl Judge<'_, '_> {
    /// The best cycle of the graph that really pays.
    pub fn exact_loop(&mut self) -> Result<Option<Loop>, SearchError> {
        let (precision, ways) = (self.probe.precision, self.graph.ways());
        let weigh = precision.weigher();
        let tie = weigh(16.0 * precision.error(precision.largest));
        let living = (0..)
            .zip(&self.graph.edges)
            .filter(|(_, edge)| edge.to != OVER);
        let mut arcs: Vec<Arc> = living
            .map(|(label, edge)| Arc {
                from: edge.from,
                to: edge.to,
                weight: weigh(edge.pay),
                label,
            })
            .collect();
        let last_work = self.probe.work() + self.allowance;
        while self.rejected < MOST_CYCLES && self.probe.work() <= last_work {
            let Some(cycle) = best_cycle(&arcs, tie, |state| ways.depth(state)) else {
                break;
            };
            match self.try_cycle(&cycle, &ways)? {
                Ok(found) => return Ok(Some(found)),
                Err(blamed) => arcs.retain(|arc| arc.label != blamed),
            }
            self.rejected += 1;
        }
        Ok(None)
    }

    fn try_cycle(&mut self, cycle: &[u32], ways: &Ways) -> Result<Fate, SearchError> {
        let graph = self.graph;
        let edges: Vec<&Edge> = cycle.iter().map(|&it| &graph.edges[it as usize]).collect();
        let is_noisy = edges.iter().any(|edge| edge.pay_varies);
        let doubt = match (self.is_exhausted, is_noisy) {
            (true, _) => Doubt::Slight,
            (_, false) => Doubt::Usual,
            (_, true) => Doubt::Noisy,
        };
        let richest = (0..edges.len()).max_by(|&a, &b| edges[a].pay.total_cmp(&edges[b].pay));
        let richest = richest.expect("a cycle has an edge");

        // Where keys hide something, the shortest way may be a mirage; a walk's own way is not.
        let shortest = ways.route(edges[0].from);
        let mut entries = vec![(shortest.clone(), 0)];
        if let Some(moment) = edges[richest].seen.filter(|_| graph.varies) {
            entries.push((self.walks.direct_route(moment), richest));
            entries.push((self.walks.route(moment), richest));
            entries.dedup();
        }
        let mut blamed = richest;
        for (route, entry) in entries {
            let lasted = self.probe.follow(&route)?;
            if !lasted || graph.find(self.probe.sight.fingerprint) != Some(edges[entry].from) {
                continue;
            }
            let places = || (entry..edges.len()).chain(0..entry);
            let actions: Vec<u32> = places().map(|place| edges[place].action).collect();
            let trial = repeat(self.probe, &actions, Closing::Exactly, doubt)?;
            if let Some(replay) = trial.confirmed {
                return Ok(Ok(self.describe(
                    &route,
                    &actions,
                    &trial.pays,
                    true,
                    replay,
                )));
            }
            let mut visits = places().zip(&trial.states);
            let astray = visits.find(|&(place, &state)| graph.find(state) != Some(edges[place].to));
            blamed = astray.map_or(richest, |(place, _)| place);
            if trial.kept_course {
                return Ok(Err(cycle[blamed]));
            }
        }

        if is_noisy || edges.iter().any(|edge| graph.chance(edge) < 1.0) {
            let actions = self.steering(&edges);
            let policy = |fingerprint| {
                let state = graph.find(fingerprint)?;
                Some((actions[state as usize]?, state == edges[0].from))
            };
            if let Some(replay) = steer(self.probe, &shortest, || self.walks.fresh_seed(), policy)?
            {
                let (actions, pays): (Vec<_>, Vec<_>) =
                    edges.iter().map(|it| (it.action, it.pay)).unzip();
                return Ok(Ok(self.describe(&shortest, &actions, &pays, true, replay)));
            }
        }
        Ok(Err(cycle[blamed]))
    }

    /// Each state's action: the loop's own, or the first of a short way back to it.
    fn steering(&self, cycle: &[&Edge]) -> Vec<Option<u32>> {
        let graph = self.graph;
        let entering = Groups::new(graph.states(), graph.edges.iter().map(|edge| edge.to));
        let mut actions = vec![None; graph.states()];
        cycle
            .iter()
            .for_each(|edge| actions[edge.from as usize] = Some(edge.action));
        let mut queue: VecDeque<u32> = cycle.iter().map(|edge| edge.from).collect();
        while let Some(state) = queue.pop_front() {
            for edge in entering
                .of(state)
                .iter()
                .map(|&it| &graph.edges[it as usize])
            {
                if actions[edge.from as usize].is_none() && graph.chance(edge) >= LIKELY {
                    actions[edge.from as usize] = Some(edge.action);
                    queue.push_back(edge.from);
                }
            }
        }
        actions
    }

    /// The better of `best` and any stretch of a walk that nearly came back and really pays.
    pub fn near_loop(&mut self, mut best: Option<Loop>) -> Result<Option<Loop>, SearchError> {
        let prices = self.walks.track.prices(self.probe.precision.largest);
        let last_work = self.probe.work() + self.allowance;
        for stretch in self.walks.track.stretches(&prices) {
            let bar = best
                .as_ref()
                .map_or(0.0, |best| CLEARLY_MORE * best.profit_per_step);
            if stretch.pay / stretch.actions.len() as f64 <= bar || self.probe.work() > last_work {
                continue;
            }
            let route = self.walks.route(stretch.start);
            let closing = Closing::Nearly {
                prices: &prices,
                within: stretch.pay,
            };
            let trial = if self.probe.follow(&route)? {
                repeat(self.probe, &stretch.actions, closing, Doubt::Usual)?
            } else {
                Default::default()
            };
            let Some(replay) = trial.confirmed else {
                self.rejected += 1;
                continue;
            };
            let found = self.describe(&route, &stretch.actions, &trial.pays, false, replay);
            if found.profit_per_step > bar {
                best = Some(found);
            }
        }
        Ok(best)
    }

    fn describe(
        &self,
        route: &Route,
        actions: &[u32],
        pays: &[f64],
        exact: bool,
        replay: Replay,
    ) -> Loop {
        let names = &self.probe.description.actions;
        let named = |actions: &[u32]| {
            let indices = actions.iter().map(|&action| action as usize);
            indices
                .map(|index| Move {
                    index,
                    name: names[index].clone(),
                })
                .collect()
        };
        Loop {
            seed: route.seed,
            approach: named(&route.actions),
            actions: named(actions),
            pays: pays.to_vec(),
            profit: replay.pay / replay.laps as f64,
            profit_per_step: replay.pay / replay.steps as f64,
            exact,
            replay,
        }
    }
}
