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

    fn says(&self, effect: Effect, subject: Sym) -> bool {
        let mut laws = self
            .stage(Stage::Figures)
            .filter(|it| it.1.effect == effect);
        laws.any(|(law, _)| self.holds(law, subject))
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
        let (mover, guess) = (state.items[item], &self.guesses[law]);
        let figure = mover.symbol;
        let mut admitting = self.stage(Stage::Figures).map(|it| it.1);
        let admitting = admitting
            .find(|it| it.effect == Effect::Admits { figure })?
            .holds;
        let (mut seen, mut targets, mut any) = ([false; 256], [None; 256], false);
        for (index, it) in state
            .items
            .iter()
            .enumerate()
            .filter(|it| it.1.is_on_board())
        {
            // Something that is covered draws no one.
            let is_bare = || {
                state
                    .item_at(it.cell)
                    .is_some_and(|top| top == index || top == item)
            };
            if (guess.holds | guess.open).has(it.symbol) && index != item && is_bare() {
                (targets[it.cell.index()], any) = (Some(it.symbol), true);
            }
            seen[it.cell.index()] |= it.stance == Stance::Resting;
        }
        let is_target = |cell: Cell| targets[cell.index()].is_some_and(|it| self.holds(law, it));
        if !any || is_target(mover.cell) {
            return None;
        }
        let mut queue: ArrayVec<_, { LONGEST_SIDE * LONGEST_SIDE + 1 }> = ArrayVec::new();
        queue.push((mover.cell, None));
        let mut at = 0;
        while let Some(&(cell, first)) = queue.get(at) {
            at += 1;
            for way in Direction::ALL {
                let (next, first) = (cell.step(way), first.or(Some(way)));
                if is_target(next) {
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
