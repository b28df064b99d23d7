//! The states and transitions seen so far.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};

use super::subject::{Fingerprint, Route};

/// Where a step leads when it ends the life.
pub(super) const OVER: u32 = u32::MAX;
/// Pays closer than this share of their size are the same pay.
const SAME_PAY: f64 = 1e-12;

/// A step of a recorded walk.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    pub walk: u32,
    pub step: u32,
}

/// One result of one action in one state.
pub(super) struct Edge {
    pub from: u32,
    pub action: u32,
    pub to: u32,
    /// The mean over its visits.
    pub pay: f64,
    pub visits: u32,
    pub pay_varies: bool,
    /// Its earliest appearance in a walk.
    pub seen: Option<Moment>,
}

/// All results of one action in one state.
struct Choice {
    first_edge: u32,
    visits: u32,
}

#[derive(Default)]
pub(super) struct Graph {
    pub edges: Vec<Edge>,
    /// Each state that a reset gave, with the first seed that gave it.
    pub starts: Vec<(u32, u64)>,
    /// Whether an action ever had two results in one state.
    pub varies: bool,
    states: HashMap<Fingerprint, u32>,
    is_start: Vec<bool>,
    choices: HashMap<(u32, u32), Choice>,
    other_results: HashMap<(u32, u32, u32), u32>,
}

impl Graph {
    pub fn states(&self) -> usize {
        self.states.len()
    }

    pub fn find(&self, fingerprint: Fingerprint) -> Option<u32> {
        self.states.get(&fingerprint).copied()
    }

    pub fn add_state(&mut self, fingerprint: Fingerprint) -> u32 {
        let next = self.states.len() as u32;
        let state = *self.states.entry(fingerprint).or_insert(next);
        self.is_start.resize(self.states.len(), false);
        state
    }

    pub fn add_start(&mut self, fingerprint: Fingerprint, seed: u64) -> u32 {
        let state = self.add_state(fingerprint);
        if !std::mem::replace(&mut self.is_start[state as usize], true) {
            self.starts.push((state, seed));
        }
        state
    }

    pub fn add_step(&mut self, from: u32, action: u32, to: u32, pay: f64, seen: Option<Moment>) {
        let fresh = self.edges.len() as u32;
        let choice = self.choices.entry((from, action)).or_insert(Choice {
            first_edge: fresh,
            visits: 0,
        });
        choice.visits += 1;
        let mut index = choice.first_edge;
        if index != fresh && self.edges[index as usize].to != to {
            self.varies = true;
            index = match self.other_results.entry((from, action, to)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(room) => *room.insert(fresh),
            };
        }
        if index == fresh {
            self.edges.push(Edge {
                from,
                action,
                to,
                pay,
                visits: 1,
                pay_varies: false,
                seen,
            });
            return;
        }
        let edge = &mut self.edges[index as usize];
        edge.visits += 1;
        // A last step is part of no loop, and its pay often depends on the clock.
        if to != OVER && (pay - edge.pay).abs() > SAME_PAY * pay.abs().max(1.0) {
            (edge.pay_varies, self.varies) = (true, true);
        }
        if edge.pay_varies {
            edge.pay += (pay - edge.pay) / f64::from(edge.visits);
        }
        edge.seen = edge.seen.into_iter().chain(seen).min_by_key(|it| it.step);
    }

    /// Where the action first led from this state, if it has been tried.
    pub fn result(&self, from: u32, action: u32) -> Option<u32> {
        let choice = self.choices.get(&(from, action))?;
        Some(self.edges[choice.first_edge as usize].to)
    }

    /// How often the edge's action, in its state, had the edge's result.
    pub fn chance(&self, edge: &Edge) -> f64 {
        f64::from(edge.visits) / f64::from(self.choices[&(edge.from, edge.action)].visits)
    }

    /// The shortest known way from a reset to each state.
    pub fn ways(&self) -> Ways {
        let leaving = Groups::new(self.states(), self.edges.iter().map(|edge| edge.from));
        let mut ways = Ways::starting_at(&self.starts);
        let mut queue: VecDeque<u32> = self.starts.iter().map(|&(state, _)| state).collect();
        while let Some(state) = queue.pop_front() {
            for edge in leaving.of(state).iter().map(|&it| &self.edges[it as usize]) {
                if ways.extend(state, edge.action, edge.to) {
                    queue.push_back(edge.to);
                }
            }
        }
        ways
    }
}

#[derive(Clone, Copy)]
enum Way {
    Reset { seed: u64 },
    Step { from: u32, action: u32, depth: u32 },
}

/// A tree of routes from the starts.
#[derive(Default)]
pub(super) struct Ways(Vec<Option<Way>>);

impl Ways {
    pub fn starting_at(starts: &[(u32, u64)]) -> Self {
        let mut ways = Self::default();
        for &(state, seed) in starts {
            ways.set(state, Way::Reset { seed });
        }
        ways
    }

    fn set(&mut self, state: u32, way: Way) {
        self.0.resize(self.0.len().max(state as usize + 1), None);
        self.0[state as usize] = Some(way);
    }

    fn get(&self, state: u32) -> Option<Way> {
        self.0.get(state as usize).copied().flatten()
    }

    /// Whether this is a living state with no route yet.
    pub fn lacks(&self, state: u32) -> bool {
        state != OVER && self.get(state).is_none()
    }

    /// Adds a step to the tree, and says whether it reached new ground.
    pub fn extend(&mut self, from: u32, action: u32, to: u32) -> bool {
        let is_new = self.lacks(to);
        if is_new {
            let depth = self.depth(from) + 1;
            self.set(
                to,
                Way::Step {
                    from,
                    action,
                    depth,
                },
            );
        }
        is_new
    }

    pub fn depth(&self, state: u32) -> u32 {
        match self.get(state) {
            Some(Way::Step { depth, .. }) => depth,
            _ => 0,
        }
    }

    pub fn route(&self, mut state: u32) -> Route {
        let mut actions = Vec::new();
        loop {
            match self
                .get(state)
                .expect("every state was reached from a start")
            {
                Way::Step { from, action, .. } => {
                    actions.push(action);
                    state = from;
                }
                Way::Reset { seed } => {
                    actions.reverse();
                    return Route { seed, actions };
                }
            }
        }
    }
}

/// The places in a list, grouped by a label that each has.
pub(super) struct Groups {
    bounds: Vec<u32>,
    places: Vec<u32>,
}

impl Groups {
    /// Labels of `count` and above belong to no group.
    pub fn new(count: usize, labels: impl Iterator<Item = u32> + Clone) -> Self {
        let labelled = || {
            (0..)
                .zip(labels.clone())
                .filter(|&(_, it)| (it as usize) < count)
        };
        let mut bounds = vec![0; count + 2];
        labelled().for_each(|(_, label)| bounds[label as usize + 2] += 1);
        for group in 2..bounds.len() {
            bounds[group] += bounds[group - 1];
        }
        let mut places = vec![0; bounds[count + 1] as usize];
        for (place, label) in labelled() {
            let next = &mut bounds[label as usize + 1];
            places[*next as usize] = place;
            *next += 1;
        }
        Self { bounds, places }
    }

    pub fn of(&self, label: u32) -> &[u32] {
        let label = label as usize;
        &self.places[self.bounds[label] as usize..self.bounds[label + 1] as usize]
    }
}
