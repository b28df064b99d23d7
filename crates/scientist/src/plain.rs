//! Splits a step in two: what the body's action plainly did, and the rest, which is a surprise.
//!
//! An action plainly takes the body a cell on, or takes, places or shifts one thing.

use crate::MOST_ACTIONS;
use crate::edit::{Aspects, FACING_ASPECT, symbol_aspect};
use crate::grammar::Moment;
use crate::grid::{Cell, OUTSIDE, Set};
use crate::state::{Item, Stance, State};

/// What actions have been seen to do when nothing else happened.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Habits {
    /// The grounds that have stopped the body.
    stopping: Set,
    /// The grounds on which the body has stood.
    trodden: Set,
    /// The things that each action has placed, and that each has shifted.
    placed: [Set; MOST_ACTIONS],
    shifted: [Set; MOST_ACTIONS],
}

/// The ways to read a step that shows too little to tell.
#[derive(Clone, Copy, Default)]
pub(crate) struct Leaning {
    /// A body that has not moved may have been sent back.
    pub returned: bool,
    /// A thing that went a cell on may have been moved by something else.
    pub untouched: bool,
}

impl Habits {
    pub fn note(&mut self, moment: &Moment<'_>) {
        let (before, after, ahead) = (moment.before, moment.after, moment.ahead);
        let Some(action) = after.last.map(usize::from) else {
            return;
        };
        self.trodden.add(after.shown(after.body()));
        if moment.is_move() && after.body() == before.body() {
            self.stopping.add(moment.faced());
        }
        let lies_on = |item: &usize, cell| after.items[*item].is_at(cell, Stance::Resting);
        let placed = before.held.map(usize::from).filter(|it| lies_on(it, ahead));
        let beyond = ahead.step(moment.way);
        let shifted = before.item_at(ahead).filter(|it| lies_on(it, beyond));
        for (item, habit) in [(placed, &mut self.placed), (shifted, &mut self.shifted)] {
            habit[action] |= item.iter().map(|&it| before.items[it].symbol).collect();
        }
    }

    /// Whether the ground of `cell` has done nothing but stop the body.
    pub fn is_solid(&self, state: &State, cell: Cell) -> bool {
        let ground = state.shown(cell);
        ground == OUTSIDE || (self.stopping - self.trodden).has(ground)
    }

    /// The state once the action had done its part. It lists the same items as the step's end.
    pub fn plain(&self, moment: &Moment<'_>, leaning: Leaning) -> State {
        let (before, after, ahead) = (moment.before, moment.after, moment.ahead);
        let (action, mut plain) = (usize::from(after.last.unwrap_or(0)), after.clone());
        plain.facing = moment.way;
        let is_clear = |cell| before.resting_at(cell).is_none() && !self.is_solid(before, cell);
        let entered = moment.is_move()
            && match after.body() {
                cell if cell == ahead => true,
                cell if cell == before.body() => {
                    let may_return = leaning.returned && self.trodden.has(moment.faced());
                    may_return || moment.faced() == moment.roles.blank
                }
                _ => is_clear(ahead),
            };
        plain.items[0].cell = if entered { ahead } else { before.body() };
        for (at, item) in plain.items.iter_mut().enumerate().skip(1) {
            let (is, gone) = (*item, Stance::Gone);
            let was = before.items.get(at).copied();
            let mut was = was.unwrap_or(Item { stance: gone, ..is });
            if was == is || is_beyond_study(moment, was, is) {
                continue;
            }
            if was.stance == Stance::Fixed {
                was.stance = Stance::Resting;
            }
            let is_faced = was.is_at(ahead, Stance::Resting);
            let is_wont = |habit: Set| habit.has(was.symbol) || habit.len() > 1;
            let lands = |cell, habit| {
                let went_on = is_wont(habit) && !is.is_at(was.cell, was.stance) && is_clear(cell);
                before.resting_at(cell).is_none() && is.is_at(cell, Stance::Resting) || went_on
            };
            let beyond = ahead.step(moment.way);
            if is_faced && before.held.is_none() && is.stance == Stance::Held {
                was.stance = Stance::Held;
            } else if is_faced && !leaning.untouched && lands(beyond, self.shifted[action]) {
                was.cell = beyond;
            } else if was.stance == Stance::Held
                && !moment.is_move()
                && lands(ahead, self.placed[action])
            {
                (was.cell, was.stance) = (ahead, Stance::Resting);
            }
            *item = was;
        }
        plain.find_held();
        plain
    }
}

/// Whether an item is a figure, or may have come or gone only from sight.
fn is_beyond_study(moment: &Moment<'_>, was: Item, is: Item) -> bool {
    let (roles, states) = (moment.roles, [moment.before, moment.after]);
    let is_hidden = |cell| states.iter().any(|it| it.is_veiled(cell, roles));
    let was_ground = was.stance == Stance::Gone && moment.before.shown(is.cell) == is.symbol;
    roles.figures.has(is.symbol) || is_hidden(was.cell) || is_hidden(is.cell) || was_ground
}

/// How `seen` differs from `plain`, which lists the same items.
pub(crate) fn surprises(plain: &State, seen: &State) -> Aspects {
    let mut aspects = FACING_ASPECT * Aspects::from(plain.facing != seen.facing);
    for (at, (was, is)) in plain.items.iter().zip(&seen.items).enumerate() {
        aspects |= Aspects::from(!is.is_at(was.cell, was.stance)) << at;
        aspects |= symbol_aspect(at) * Aspects::from(was.symbol != is.symbol);
    }
    aspects
}
