//! Reads the facts of a step.

use super::*;
use crate::Direction;
use crate::grid::{Cell, OUTSIDE};
use crate::state::{Item, Roles, Stance, State};

/// One step, from which the facts about any subject and cell can be read.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub roles: &'a Roles,
    pub before: &'a State,
    pub after: &'a State,
    /// The cell that the action addressed.
    pub ahead: Cell,
    /// The way from the body to that cell.
    pub way: Direction,
    /// The facts that hold of every subject and cell.
    pub shared: Facts,
}

impl<'a> Moment<'a> {
    /// The start of a step, with nothing moved yet. `ground` says what a cell's ground shows.
    pub fn new(
        roles: &'a Roles,
        before: &'a State,
        action: u8,
        ground: impl FnOnce(Cell) -> Sym,
    ) -> Self {
        let moving = roles.moves[usize::from(action)];
        let way = moving.unwrap_or(before.facing);
        let ahead = before.body().step(way);
        let shared = moving.map_or(1 << action, |_| MOVE)
            | when(before.last == Some(action), REPEATED)
            | fill(HOLDING, before.hand(roles))
            | fill(FACING, before.top(ahead, ground(ahead), roles));
        Self {
            roles,
            before,
            after: before,
            ahead,
            way,
            shared,
        }
    }

    /// A state on its own, for conditions that mention no action.
    pub fn still(roles: &'a Roles, state: &'a State) -> Self {
        let ahead = state.body().step(state.facing);
        Self {
            roles,
            before: state,
            after: state,
            ahead,
            way: state.facing,
            shared: 0,
        }
    }

    /// The same step, having led to `after`.
    pub fn reaching(self, after: &'a State) -> Self {
        Self { after, ..self }
    }

    /// Item `item` as the step found it, which is what counts of a cause.
    pub fn subject(&self, item: usize) -> Item {
        *self
            .before
            .items
            .get(item)
            .unwrap_or_else(|| &self.after.items[item])
    }

    pub fn is_move(&self) -> bool {
        self.shared & MOVE != 0
    }

    /// What showed on the cell ahead.
    pub fn faced(&self) -> Sym {
        content(FACING, self.shared).unwrap_or(OUTSIDE)
    }

    /// Whether the action, the hand and what is faced leave `clause` any chance of holding.
    pub fn allows(&self, clause: Clause) -> bool {
        (self.shared ^ clause.want) & clause.care & (ACTIONS | REPEATED | HOLDING | FACING) == 0
    }

    /// Whether `clause` holds of item `subject` and `cell`.
    pub fn meets(&self, clause: Clause, subject: usize, cell: Cell) -> bool {
        // Most clauses fail on one of these, which are quicker to see than all the facts.
        let at = self.after.items[subject].cell;
        let is_far = clause.want & NEAR_CELL != 0 && at.distance(cell) > 1;
        let footing = || fill(ON, self.after.ground.footing(at, self.roles));
        let is_off = clause.want & ON != 0 && footing() != clause.want & ON;
        !is_far && !is_off && clause.holds(self.facts(subject, cell, clause.mentions()))
    }

    /// The facts in `vocabulary` about item `subject` and `cell`.
    pub fn facts(&self, subject: usize, cell: Cell, vocabulary: Facts) -> Facts {
        let item = self.after.items[subject];
        let was = *self.before.items.get(subject).unwrap_or(&item);
        if was.stance == Stance::Gone {
            return 0;
        }
        let mut facts = self.shared
            | when(cell == self.ahead, CELL_AHEAD)
            | when(was.stance == Stance::Held, IN_HAND)
            | when(was.is_on_board() && was.cell == self.ahead, AHEAD);
        if vocabulary & !EARLY == 0 {
            return facts & vocabulary;
        }
        let (body, (across, down)) = (self.after.body(), item.cell.apart(cell));
        let (to_cell, to_body) = (across.max(down), item.cell.distance(body));
        facts |= when(item.stance == Stance::Held, CARRIED)
            | when(subject > 0 && item.is_on_board() && to_body == 0, UNDERFOOT)
            | when(to_cell == 0, ON_CELL)
            | when(across + down <= 1, BESIDE_CELL)
            | when(to_cell <= 1, NEAR_CELL)
            | when(to_cell <= 2, TWO_FROM_CELL)
            | when(across.min(down) == 0, IN_LINE)
            | when(item.home.distance(cell) <= 1, BEGAN_NEAR)
            | when(to_body <= 1, NEAR_BODY)
            | when(to_body <= 2, TWO_FROM_BODY)
            | when(body.distance(cell) <= 1, CELL_NEAR_BODY)
            | when(was.cell != item.cell, MOVED);
        if item.stance == Stance::Resting && vocabulary & ON != 0 {
            let footing = self.after.ground.footing(item.cell, self.roles);
            facts |= when(footing != self.roles.blank, fill(ON, footing));
        }
        if item.stance != Stance::Fixed && subject > 0 && vocabulary & TOUCHING != 0 {
            let mut others = self.after.items.iter().enumerate().skip(1);
            let touched = others.find(|&(index, other)| {
                let near = other.cell.distance(item.cell) <= 1 && other.stance == Stance::Resting;
                near && index != subject && !self.roles.figures.has(other.symbol)
            });
            facts |= touched.map_or(0, |(_, other)| fill(TOUCHING, other.symbol));
        }
        if vocabulary & !COMMON != 0 {
            let ground = |field, cell| fill(field, self.before.shown(cell));
            facts |= EASTWARD << self.way as usize
                | ground(CELL_IS, cell)
                | ground(FROM, self.before.body())
                | ground(BEYOND, self.ahead.step(self.way));
        }
        if vocabulary & RELATIONS != 0 {
            facts |= self.relations(subject, cell) | self.bearings(cell);
        }
        facts & vocabulary
    }

    /// The finer relations of item `subject` to the body and to `cell`.
    fn relations(&self, subject: usize, cell: Cell) -> Facts {
        let (was, item) = (self.subject(subject), self.after.items[subject]);
        let (from, body) = (self.before.body(), self.after.body());
        let (lay, lies) = (
            subject > 0 && was.is_on_board(),
            subject > 0 && item.is_on_board(),
        );
        let (across, down) = item.cell.apart(cell);
        let (beside, below) = item.cell.apart(body);
        when(lay && from != body && was.cell == body, ENTERED)
            | when(lay && from != body && was.cell == from, LEFT)
            | when(lay && item.stance == Stance::Held, TAKEN)
            | when(lies && was.stance == Stance::Held, PLACED)
            | when(lay && was.cell.step(self.way) == from, BEHIND)
            | when(lies && beside + below == 1, BESIDE_BODY)
            | when(lay && was.cell.steps(from) == 1, WAS_BESIDE_BODY)
            | when(
                lay && self.sighting(was.cell) & CELL_IN_SIGHT != 0,
                IN_SIGHT,
            )
            | when(lies && beside.min(below) == 0, IN_LINE_WITH_BODY)
            | when(across + down <= 2, TWO_STEPS)
            | when(across + down <= 3, THREE_STEPS)
            | when(across.max(down) <= 3, THREE_FROM_CELL)
            | when(down == 0, IN_ROW)
            | when(across == 0, IN_COLUMN)
            | when(
                was.stance == Stance::Fixed && self.before.shown(was.cell) != was.symbol,
                CHANGED,
            )
    }

    /// How `cell` stands to the body.
    fn bearings(&self, cell: Cell) -> Facts {
        let (from, body) = (self.before.body(), self.after.body());
        // What has only just appeared on a cell may have come of its change, so it is no cause.
        let was_there = |it: &usize| {
            self.before
                .items
                .get(*it)
                .is_some_and(|it| it.stance != Stance::Gone)
        };
        let occupant = self.after.resting_at(cell).filter(was_there);
        when(from != body, BODY_MOVED)
            | when(from != body && cell == from, CELL_LEFT)
            | when(cell == body, CELL_UNDER_BODY)
            | when(occupant.is_some(), CELL_OCCUPIED)
            | when(
                occupant.is_some() && occupant != self.before.resting_at(cell),
                CELL_FILLED,
            )
            | when(cell.steps(body) == 1, CELL_BESIDE_BODY)
            | when(cell == self.ahead.step(self.way), CELL_BEYOND)
            | when(cell.step(self.way) == from, CELL_BEHIND)
            | self.sighting(cell)
    }

    /// Whether `cell` was straight in front of the body, and whether no thing lay between.
    fn sighting(&self, cell: Cell) -> Facts {
        let (from, (across, down)) = (self.before.body(), self.before.body().apart(cell));
        if across.min(down) > 0 || self.ahead.steps(cell) >= from.steps(cell) {
            return 0;
        }
        let line = std::iter::successors(Some(self.ahead), |it| Some(it.step(self.way)));
        let mut between = line.take(usize::from(across + down) - 1);
        let is_clear = between.all(|it| self.before.resting_at(it).is_none());
        CELL_IN_FRONT | when(is_clear, CELL_IN_SIGHT)
    }
}

fn when(is_true: bool, facts: Facts) -> Facts {
    Facts::from(is_true) * facts
}
