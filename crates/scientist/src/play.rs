//! Chooses actions with no plan: at random, but leaning toward what has seldom been tried.

use rand::seq::IndexedRandom;
use rand_xoshiro::SplitMix64;
use rustc_hash::FxHashMap;

use crate::grid::{Cell, OUTSIDE, Sym};
use crate::model::{Fate, Model};
use crate::state::State;
use crate::{Direction, MOST_ACTIONS};

/// What an action gains on a weight of 1 for each respect in which it is untried, and for each in
/// which it leads to something untried.
const NOVELTY: f64 = 24.0;
const PROMISE: f64 = 8.0;
/// The weight of an action that wins, which would end the play.
const WINNING: f64 = 0.1;

/// One respect of the body's situation: its number, and two symbols.
type Respect = (u8, Sym, Sym);

/// How often each action has been taken in play, in each respect.
#[derive(Clone, Debug, Default)]
pub(crate) struct Play(FxHashMap<Respect, [u32; MOST_ACTIONS]>);

impl Play {
    /// An action that is not expected to lose.
    pub fn choose(
        &mut self,
        model: &Model<'_>,
        state: &State,
        actions: u8,
        dice: &mut SplitMix64,
    ) -> u8 {
        let way = |action: u8| model.roles.moves[usize::from(action)];
        let situation = |action| respects(model, state, way(action).unwrap_or(state.facing));
        let weigh = |action| {
            let (next, fate) = model.step(state, action);
            let then = respects(model, &next, next.facing);
            let handlings = (0..actions).filter(|&it| way(it).is_none());
            let promise = handlings
                .map(|it| self.novelty(then, it))
                .fold(0.0, f64::max);
            match fate {
                Some(Fate::Lost) => 0.0,
                Some(Fate::Won) => WINNING,
                None => 1.0 + NOVELTY * self.novelty(situation(action), action) + PROMISE * promise,
            }
        };
        let weights: Vec<_> = (0..actions).map(|it| (it, weigh(it))).collect();
        let action = weights
            .choose_weighted(dice, |it| it.1)
            .map_or(0, |it| it.0);
        for respect in situation(action) {
            self.0.entry(respect).or_default()[usize::from(action)] += 1;
        }
        action
    }

    fn novelty(&self, respects: [Respect; 5], action: u8) -> f64 {
        let times = |respect| self.0.get(respect).map_or(0, |it| it[usize::from(action)]);
        respects
            .iter()
            .map(|it| f64::from(1 + times(it)).powi(-2))
            .sum()
    }
}

/// What is held with what is faced, stood on and in sight, and what is faced with its neighbours.
fn respects(model: &Model<'_>, state: &State, way: Direction) -> [Respect; 5] {
    let top = |cell| state.top(cell, state.shown(cell), model.roles);
    let line = std::iter::successors(Some(state.body()), |it: &Cell| Some(it.step(way)));
    let mut line = line.skip(1).map(top).take_while(|&it| it != OUTSIDE);
    let (faced, beyond) = (
        line.next().unwrap_or(OUTSIDE),
        line.clone().next().unwrap_or(OUTSIDE),
    );
    let sighted = line
        .find(|&it| it != model.roles.blank)
        .filter(|_| faced == model.roles.blank);
    let (hand, underfoot) = (state.hand(model.roles), state.shown(state.body()));
    [
        (0, hand, faced),
        (1, hand, underfoot),
        (2, hand, sighted.unwrap_or(OUTSIDE)),
        (3, faced, beyond),
        (4, faced, underfoot),
    ]
}
