//! One change to a state, and the respects in which states can differ.

use crate::Direction;
use crate::grid::{Cell, Sym};
use crate::state::{Item, MOST_ITEMS, Stance, State};

/// What a reaction does on one step.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Edit {
    Move(usize, Cell, Stance),
    Swap(usize, usize),
    Turn(usize, Sym),
    Add(Item),
    Face(Direction),
}

/// The respects in which two states differ: each item's place, each one's symbol, and the facing.
pub(crate) type Aspects = u64;
pub(crate) const FACING_ASPECT: Aspects = 1 << (2 * MOST_ITEMS);

pub(crate) fn symbol_aspect(item: usize) -> Aspects {
    1 << (MOST_ITEMS + item)
}

impl Edit {
    /// What it changes of the items that are already there.
    pub fn aspects(self) -> Aspects {
        match self {
            Self::Move(item, ..) => 1 << item,
            Self::Swap(first, second) => 1 << first | 1 << second,
            Self::Turn(item, _) => symbol_aspect(item),
            Self::Add(_) => 0,
            Self::Face(_) => FACING_ASPECT,
        }
    }

    /// Carries it out, unless another edit has filled the place.
    pub fn apply(self, state: &mut State) {
        let is_filled = |cell, stance| match stance {
            Stance::Held => state.held.is_some(),
            _ => stance == Stance::Resting && state.resting_at(cell).is_some(),
        };
        match self {
            Self::Move(_, cell, stance) | Self::Add(Item { cell, stance, .. })
                if is_filled(cell, stance) => {}
            Self::Move(item, cell, stance) => {
                (state.items[item].cell, state.items[item].stance) = (cell, stance);
            }
            Self::Swap(first, second) => {
                let (a, b) = (state.items[first], state.items[second]);
                (state.items[first].cell, state.items[first].stance) = (b.cell, b.stance);
                (state.items[second].cell, state.items[second].stance) = (a.cell, a.stance);
                state.items[0].stance = Stance::Resting;
            }
            Self::Turn(item, symbol) => state.items[item].symbol = symbol,
            Self::Add(new) => {
                let is_spare =
                    |it: &&mut Item| it.stance == Stance::Gone && it.symbol == new.symbol;
                match state.items.iter_mut().find(is_spare) {
                    Some(spare) => (spare.cell, spare.stance) = (new.cell, new.stance),
                    None => _ = state.items.try_push(new),
                }
            }
            Self::Face(way) => state.facing = way,
        }
        state.find_held();
    }

    /// The differences between `plain` and `seen` that it accounts for, or none if it did not happen.
    pub fn accounts_for(self, plain: &State, seen: &State) -> Aspects {
        let is_at = |item: usize, cell, stance| seen.items[item].is_at(cell, stance);
        let takes_place =
            |item, of: usize| is_at(item, plain.items[of].cell, plain.items[of].stance);
        let happened = match self {
            Self::Move(item, cell, stance) => is_at(item, cell, stance),
            Self::Swap(first, second) => takes_place(first, second) && takes_place(second, first),
            Self::Turn(item, symbol) => seen.items[item].symbol == symbol,
            Self::Face(way) => seen.facing == way,
            Self::Add(new) => {
                let is_it = |&it: &usize| {
                    plain.items[it].stance == Stance::Gone
                        && seen.items[it].symbol == new.symbol
                        && is_at(it, new.cell, new.stance)
                };
                return (0..seen.items.len()).find(is_it).map_or(0, |it| 1 << it);
            }
        };
        self.aspects() * Aspects::from(happened)
    }
}
