//! Breadth-first search in the learned model, for an experiment or for reward.
//!
//! A state is extended only if it is new in a few respects, after Lipovetzky and Geffner's
//! width-based search (2012). That keeps the search in proportion to the board.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::MOST_ACTIONS;
use crate::curiosity::SetUp;
use crate::grammar::{Effect, Moment, REPEATED};
use crate::grid::{Cell, Set};
use crate::model::{Doubt, Fate, Model, Stage};
use crate::state::{Stance, State};

/// The most states that one search extends.
const MOST_STATES: usize = 6000;

/// How often a search takes one action on one sort of bare ground, with one thing in hand, in vain.
const IDLE_TRIES: u8 = 3;

/// What a plan is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    /// To settle whether a rule holds of a subject.
    Test(Effect, u8),
    /// To try something that no rule speaks of.
    Try(SetUp),
    Reward,
}

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// The actions still to take, with the next one last.
    pub actions: Vec<u8>,
    pub purpose: Purpose,
}

/// Says what a step would teach.
pub(crate) trait Appraiser {
    /// The worth of a step that relies on `doubt`, and its chief purpose, if it has any.
    fn appraise(&mut self, moment: &Moment<'_>, doubt: Option<Doubt>) -> Option<(f64, Purpose)>;
}

/// Values nothing, so that a search looks for reward alone.
pub(crate) struct Indifferent;

impl Appraiser for Indifferent {
    fn appraise(&mut self, _: &Moment<'_>, _: Option<Doubt>) -> Option<(f64, Purpose)> {
        None
    }
}

/// An experiment that may be within reach.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prospect {
    /// Absent for whatever lies beyond all searches so far.
    pub purpose: Option<Purpose>,
    pub worth: f64,
    /// The fewest steps that it could take.
    pub steps: u32,
}

/// What a search found.
pub(crate) struct Found {
    /// The plan with most worth for each step, if any passes the floor.
    pub experiment: Option<Plan>,
    /// The shortest plan that wins, if the search met one.
    pub win: Option<Plan>,
}

struct Node {
    state: State,
    parent: usize,
    depth: u32,
    /// Stands for the changes to the ground and the remote effects in force.
    signature: u64,
    /// The item that the body is shifting along, if it cannot be carried.
    shifting: Option<u8>,
}

pub(crate) struct Planner<'a> {
    model: &'a Model<'a>,
    actions: u8,
    carriable: Set,
    /// The passing changes that have a subject in doubt, each with the cells where it would show.
    watched: Vec<(usize, Vec<Cell>)>,
}

impl<'a> Planner<'a> {
    pub fn new(model: &'a Model<'a>, actions: u8, state: &State) -> Self {
        let taking = model
            .stage(Stage::Handling)
            .filter(|it| it.1.effect == Effect::Taken);
        let carriable = taking.fold(Set::NONE, |all, it| all | it.1.holds);
        let mut watched = Vec::new();
        for (law, guess) in model
            .stage(Stage::Showing)
            .filter(|it| !it.1.open.is_empty())
        {
            if let Effect::Shows { from, .. } = guess.effect {
                let cells = state.ground.size.cells();
                let sites = cells.filter(|it| state.ground.first[it.index()] == from);
                let sites: Vec<_> = sites.collect();
                watched.extend((!sites.is_empty()).then_some((law, sites)));
            }
        }
        Self {
            model,
            actions,
            carriable,
            watched,
        }
    }

    /// One step in the model, with what it would teach.
    pub fn step(
        &self,
        state: &State,
        action: u8,
        appraiser: &mut impl Appraiser,
    ) -> (State, Option<Fate>, Option<(f64, Purpose)>) {
        let start = self.model.moment(state, action);
        // Looking at the cell ahead tests nothing that the step before did not.
        self.model.doubt.set(None);
        let (next, fate) = self.model.finish(&start, action);
        if !self.watched.is_empty() && next.items != state.items {
            self.look_for_passing_changes(&next);
        }
        let lesson = appraiser.appraise(&start.reaching(&next), self.model.doubt.take());
        (next, fate, lesson)
    }

    /// Raises a doubt if an item by the body might now be changing what some cell shows.
    fn look_for_passing_changes(&self, state: &State) {
        let (still, body) = (Moment::still(self.model.roles, state), state.body());
        for (item, it) in state
            .items
            .iter()
            .enumerate()
            .filter(|it| it.1.cell.distance(body) <= 2)
        {
            for (law, cells) in self
                .watched
                .iter()
                .filter(|law| self.model.guesses[law.0].open.has(it.symbol))
            {
                for &cell in cells.iter().filter(|&&cell| cell != body) {
                    self.model.fires_for(*law, &still, item, cell);
                }
            }
        }
    }

    /// Searches for the most worth for each step above `floor`, until none of the `prospects` could
    /// do better, and brings those up to date. With no experiment, it goes on until it finds a win.
    pub fn search(
        &self,
        start: &State,
        appraiser: &mut impl Appraiser,
        floor: f64,
        prospects: &mut Vec<Prospect>,
    ) -> Found {
        let signature = self.signature(start);
        let root = Node {
            state: start.clone(),
            parent: 0,
            depth: 0,
            signature,
            shifting: None,
        };
        let mut seen = FxHashSet::with_capacity_and_hasher(1024, FxBuildHasher);
        seen.insert(self.novelty(&root));
        let (mut nodes, mut idleness) = (vec![root], FxHashMap::default());
        let (mut best, mut rate, mut win) = (None, floor, None);
        let (mut met, mut purposes) = (Vec::new(), FxHashSet::default());
        let (mut at, mut steps, mut is_hopeful) = (0, 0, true);
        while at < nodes.len().min(MOST_STATES) {
            if nodes[at].depth == steps {
                steps += 1;
                prospects.retain(|it| it.purpose.is_none_or(|it| !purposes.contains(&it)));
                prospects
                    .iter_mut()
                    .for_each(|it| it.steps = it.steps.max(steps));
                is_hopeful = prospects
                    .iter()
                    .any(|it| it.worth / f64::from(it.steps + 1) > rate);
            }
            if !is_hopeful && (best.is_some() || win.is_some()) {
                break;
            }
            let (from, roles) = (&nodes[at].state, self.model.roles);
            let (ahead, held) = (from.body().step(from.facing), from.held);
            let is_bare = from.item_at(ahead).is_none();
            let idle: &mut [u8; MOST_ACTIONS] =
                idleness.entry((held, from.shown(ahead))).or_default();
            for action in 0..self.actions {
                let is_routine = is_bare && roles.moves[usize::from(action)].is_none();
                if is_routine && idle[usize::from(action)] >= IDLE_TRIES {
                    continue;
                }
                let (state, fate, lesson) = match is_hopeful {
                    true => self.step(&nodes[at].state, action, appraiser),
                    false => self.step(&nodes[at].state, action, &mut Indifferent),
                };
                idle[usize::from(action)] +=
                    u8::from(is_routine && !self.is_rearranged(&nodes[at].state, &state));
                if let Some((worth, purpose)) = lesson.filter(|_| fate != Some(Fate::Lost))
                    && worth > floor
                    && purposes.insert(purpose)
                {
                    met.push(Prospect {
                        purpose: Some(purpose),
                        worth,
                        steps,
                    });
                    if worth / f64::from(steps + 1) > rate {
                        (best, rate) = (Some((at, action, purpose)), worth / f64::from(steps + 1));
                    }
                }
                if fate == Some(Fate::Won) {
                    win = win.or(Some((at, action, Purpose::Reward)));
                } else if fate.is_none() {
                    let node = self.child(&nodes[at], at, state);
                    if seen.insert(self.novelty(&node)) {
                        nodes.push(node);
                    }
                }
            }
            at += 1;
        }
        if is_hopeful {
            prospects.clear();
        }
        prospects.append(&mut met);
        let plan = |(mut at, last, purpose): (usize, u8, Purpose)| {
            let mut actions = vec![last];
            while at > 0 {
                actions.extend(nodes[at].state.last);
                at = nodes[at].parent;
            }
            Plan { actions, purpose }
        };
        Found {
            experiment: best.map(plan),
            win: win.map(plan),
        }
    }

    /// Whether anything but a figure differs between two states.
    fn is_rearranged(&self, old: &State, new: &State) -> bool {
        let mut pairs = old.items.iter().zip(&new.items);
        old.items.len() != new.items.len()
            || pairs.any(|(was, is)| was != is && !self.model.roles.figures.has(is.symbol))
    }

    fn child(&self, parent: &Node, at: usize, state: State) -> Node {
        let (old, figures) = (&parent.state, self.model.roles.figures);
        let (mut shifting, mut rearranged) = (parent.shifting, state.held != old.held);
        rearranged |= state.items.len() != old.items.len();
        for (index, (is, was)) in state.items.iter().zip(&old.items).enumerate().skip(1) {
            rearranged |= is.symbol != was.symbol || is.is_loose() != was.is_loose();
            if is.stance == Stance::Resting && is.cell != was.cell {
                let footing = |cell| state.ground.footing(cell, self.model.roles);
                rearranged |= footing(is.cell) != footing(was.cell);
                if was.is_on_board() && !(self.carriable | figures).has(is.symbol) {
                    shifting = Some(index as u8);
                }
            }
        }
        let is_close = |item: &u8| state.items[usize::from(*item)].cell.distance(state.body()) <= 2;
        let shifting = shifting.filter(|item| state.held == old.held && is_close(item));
        let signature = match std::sync::Arc::ptr_eq(&state.ground, &old.ground) && !rearranged {
            true => parent.signature,
            false => self.signature(&state),
        };
        Node {
            state,
            parent: at,
            depth: parent.depth + 1,
            signature,
            shifting,
        }
    }

    fn signature(&self, state: &State) -> u64 {
        let (mut signature, still) = (0_u64, Moment::still(self.model.roles, state));
        for (law, guess) in self
            .model
            .stage(Stage::Showing)
            .filter(|it| it.1.clause.is_remote())
        {
            let is_there = |it: &crate::state::Item| matches!(guess.effect, Effect::Shows { from, .. } if from == it.symbol);
            let fires =
                state.items.iter().any(is_there) && self.model.fires(law, &still, state.body());
            signature = signature.rotate_left(1) ^ u64::from(fires);
        }
        for item in state.items.iter().filter(|it| it.stance == Stance::Fixed) {
            let is_changed = state.shown(item.cell) != item.symbol;
            signature ^= u64::from(is_changed) * FxBuildHasher.hash_one(item.cell);
        }
        let things = state.items.iter().filter(|it| it.is_loose());
        signature ^ FxBuildHasher.hash_one(things.map(|it| it.symbol).collect::<Set>())
    }

    /// The respects in which a state must be new.
    fn novelty(&self, node: &Node) -> u64 {
        let state = &node.state;
        let shifting = node
            .shifting
            .map(|it| (it, state.items[usize::from(it)].cell));
        let ahead = state.body().step(state.facing);
        // The action just taken matters only before an item that may yield to a repeat.
        let is_stubborn = |item: usize| !self.carriable.has(state.items[item].symbol);
        let is_handling = state
            .last
            .is_some_and(|it| self.model.roles.moves[usize::from(it)].is_none());
        let is_stubborn = state.item_at(ahead).is_some_and(is_stubborn);
        let repeats = |it: &u8| {
            let mut clauses = self.model.stage(Stage::Handling).map(|it| it.1.clause);
            clauses.any(|clause| clause.want & REPEATED != 0 && clause.care & 1 << it == 0)
        };
        let primed = state
            .last
            .filter(|it| is_handling && is_stubborn && repeats(it));
        // Which way the body faces matters little in the middle of shifting something.
        let facing = (shifting.is_none() || is_stubborn).then_some(state.facing);
        FxBuildHasher.hash_one((
            node.signature,
            state.body(),
            facing,
            state.held,
            shifting,
            primed,
        ))
    }
}
