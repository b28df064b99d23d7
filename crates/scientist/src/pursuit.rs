//! How figures move under the rules: toward or away from what they sense.

use arrayvec::ArrayVec;

use crate::grammar::{Effect, Sense, Urge};
use crate::grid::{Cell, OUTSIDE, Sym};
use crate::model::{Model, Stage};
use crate::state::{Stance, State};
use crate::{Direction, LONGEST_SIDE};

/// What a figure does on a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Deed {
    Stays,
    Steps(Direction),
    /// It steps at the body, and so stays where it is.
    Strikes,
}

impl Deed {
    pub fn way(self) -> Option<Direction> {
        match self {
            Self::Steps(way) => Some(way),
            _ => None,
        }
    }
}

impl Model<'_> {
    /// Moves each figure that has a reason to. Returns whether one catches the body.
    pub fn move_figures(&self, state: &mut State) -> bool {
        let mut caught = false;
        if self.stage(Stage::Figures).next().is_none() {
            return caught;
        }
        for item in 1..state.items.len() {
            let figure = state.items[item];
            if self.roles.figures.has(figure.symbol) && figure.stance == Stance::Resting {
                match self.deed(state, item) {
                    Deed::Stays => {}
                    Deed::Steps(way) => state.items[item].cell = figure.cell.step(way),
                    Deed::Strikes => caught |= self.says(Effect::Catches, figure.symbol),
                }
            }
        }
        caught
    }

    /// What item `item` does, once the body has acted.
    pub fn deed(&self, state: &State, item: usize) -> Deed {
        let mover = state.items[item];
        let way = self
            .stage(Stage::Figures)
            .find_map(|(law, guess)| match guess.effect {
                Effect::Draws { figure, urge } if figure == mover.symbol => {
                    self.urged(state, item, law, urge)
                }
                _ => None,
            });
        match way.map(|way| (way, mover.cell.step(way))) {
            Some((_, cell)) if cell == state.body() => Deed::Strikes,
            Some((way, cell)) if self.admits(state, mover.symbol, cell) => Deed::Steps(way),
            _ => Deed::Stays,
        }
    }

    fn law(&self, effect: Effect) -> Option<usize> {
        self.stage(Stage::Figures)
            .find(|it| it.1.effect == effect)
            .map(|it| it.0)
    }

    fn says(&self, effect: Effect, subject: Sym) -> bool {
        self.law(effect).is_some_and(|law| self.holds(law, subject))
    }

    fn admits(&self, state: &State, figure: Sym, cell: Cell) -> bool {
        state.resting_at(cell).is_none()
            && self.says(Effect::Admits { figure }, self.ground(state, cell))
    }

    fn urged(&self, state: &State, item: usize, law: usize, urge: Urge) -> Option<Direction> {
        if let Some((within, ground)) = urge.cue {
            let mut fixed = state.items.iter().filter(|it| it.stance == Stance::Fixed);
            let body = state.body();
            fixed.find(|it| it.symbol == ground && it.cell.distance(body) <= within)?;
        }
        let way = match urge.sense {
            Sense::Sight { range, unseen } => self.sighted(state, item, law, range, unseen),
            Sense::Path => self.traced(state, item, law),
        }?;
        Some(if urge.away { way.opposite() } else { way })
    }

    /// The way to the nearest subject of `law` that the figure can see.
    fn sighted(
        &self,
        state: &State,
        item: usize,
        law: usize,
        range: u8,
        unseen: bool,
    ) -> Option<Direction> {
        let (mover, guess) = (state.items[item], &self.guesses[law]);
        let mut nearest: Option<(u8, usize)> = None;
        for (index, target) in state.items.iter().enumerate() {
            let (across, down) = mover.cell.apart(target.cell);
            let distance = across + down;
            if across.min(down) > 0
                || !(1..=range).contains(&distance)
                || index == item
                || !target.is_on_board()
                || !(guess.holds | guess.open).has(target.symbol)
                || !unseen && self.ground(state, target.cell) == self.roles.veil
            {
                continue;
            }
            let way = usize::from(across == 0) + 2 * usize::from(target.cell.0 < mover.cell.0);
            let step = |cell: &Cell| Some(cell.step(Direction::ALL[way]));
            let mut between = std::iter::successors(Some(mover.cell), step)
                .take(usize::from(distance))
                .skip(1);
            let screens = |subject| {
                self.says(
                    Effect::Screens {
                        figure: mover.symbol,
                    },
                    subject,
                )
            };
            let cuts = |cell| match state.resting_at(cell) {
                Some(it) => screens(state.items[it].symbol),
                None => screens(self.ground(state, cell)),
            };
            if nearest.is_none_or(|best| (distance, way) < best)
                && !between.any(cuts)
                && self.holds(law, target.symbol)
            {
                nearest = Some((distance, way));
            }
        }
        nearest.map(|(_, way)| Direction::ALL[way])
    }

    /// The first step of a shortest path to a subject of `law`.
    fn traced(&self, state: &State, item: usize, law: usize) -> Option<Direction> {
        let (mover, subjects) = (state.items[item], self.guesses[law].holds);
        let admitting = self.guesses[self.law(Effect::Admits {
            figure: mover.symbol,
        })?]
        .holds;
        let mut seen = [false; 256];
        let mut targets = [false; 256];
        let mut any = false;
        for it in state.items.iter().filter(|it| it.is_on_board()) {
            // Something that is covered draws no one.
            let is_target = subjects.has(it.symbol)
                && state
                    .item_at(it.cell)
                    .is_some_and(|top| state.items[top] == *it || top == item);
            targets[it.cell.index()] |= is_target;
            seen[it.cell.index()] |= it.stance == Stance::Resting;
            any |= is_target;
        }
        if !any || targets[mover.cell.index()] {
            return None;
        }
        let mut queue: ArrayVec<_, { LONGEST_SIDE * LONGEST_SIDE + 1 }> = ArrayVec::new();
        queue.push((mover.cell, None));
        let mut at = 0;
        while let Some(&(cell, first)) = queue.get(at) {
            at += 1;
            for way in Direction::ALL {
                let (next, first) = (cell.step(way), first.or(Some(way)));
                if targets[next.index()] {
                    return first;
                }
                let ground = state.shown(next);
                let is_new = !std::mem::replace(&mut seen[next.index()], true);
                if is_new && ground != OUTSIDE && admitting.has(ground) {
                    queue.push((next, first));
                }
            }
        }
        None
    }
}
