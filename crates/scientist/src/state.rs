//! What the scientist takes to be on the board, seen or remembered.

use std::sync::Arc;

use arrayvec::ArrayVec;

use crate::Direction;
use crate::body::Moves;
use crate::grid::{Cell, OUTSIDE, Set, Size, Sym};

/// The most items that are followed at once. Any more are taken for ground.
pub(crate) const MOST_ITEMS: usize = 24;

/// The roles that symbols and actions have been found to play.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Roles {
    /// Nothing: bare ground, or an empty hand.
    pub blank: Sym,
    /// What a cell shows when it cannot be seen, or [`OUTSIDE`] if none has.
    pub veil: Sym,
    pub body: Sym,
    pub moves: Moves,
    /// The symbols that lie on the ground and are no part of it.
    pub loose: Set,
    /// The loose symbols that move by themselves.
    pub figures: Set,
    /// The loose symbols that move untouched and are yet no figures, since rules move them.
    pub driven: Set,
}

/// The board beneath the loose items.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ground {
    pub size: Size,
    /// What each cell first showed, or the veil if it has ever shown that.
    pub first: [Sym; 256],
    /// What each cell showed when last seen.
    pub known: [Sym; 256],
    /// What each cell shows now.
    pub shown: [Sym; 256],
}

impl Ground {
    /// What each cell is made of, whatever it shows for now.
    pub fn footing(&self, cell: Cell, roles: &Roles) -> Sym {
        match self.first[cell.index()] {
            first if first == roles.veil => self.known[cell.index()],
            first => first,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stance {
    /// A rare part of the ground, which may be a cause, and may yet turn out to be loose.
    Fixed,
    Resting,
    Held,
    Gone,
}

/// Something that can be the subject of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Item {
    pub symbol: Sym,
    pub cell: Cell,
    /// Where it began the episode.
    pub home: Cell,
    pub stance: Stance,
}

impl Item {
    pub fn new(symbol: Sym, cell: Cell, stance: Stance) -> Self {
        let home = cell;
        Self {
            symbol,
            cell,
            home,
            stance,
        }
    }

    pub fn is_on_board(self) -> bool {
        matches!(self.stance, Stance::Fixed | Stance::Resting)
    }

    pub fn is_loose(self) -> bool {
        matches!(self.stance, Stance::Resting | Stance::Held)
    }

    /// Whether it has this stance, and this cell too if that is on the board.
    pub fn is_at(self, cell: Cell, stance: Stance) -> bool {
        self.stance == stance && (self.cell == cell || !self.is_on_board())
    }
}

/// One moment of an episode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct State {
    pub ground: Arc<Ground>,
    /// The body first. Items keep their places in the list for the whole episode.
    pub items: ArrayVec<Item, MOST_ITEMS>,
    /// The place in the list of the item in the hand.
    pub held: Option<u8>,
    pub facing: Direction,
    /// The action that led here.
    pub last: Option<u8>,
}

impl State {
    pub fn body(&self) -> Cell {
        self.items[0].cell
    }

    pub fn hand(&self, roles: &Roles) -> Sym {
        self.held
            .map_or(roles.blank, |held| self.items[usize::from(held)].symbol)
    }

    /// The body or loose item on `cell`.
    pub fn resting_at(&self, cell: Cell) -> Option<usize> {
        let rests = |item: &Item| item.cell == cell && item.stance == Stance::Resting;
        self.items.iter().position(rests)
    }

    /// The topmost item on `cell`.
    pub fn item_at(&self, cell: Cell) -> Option<usize> {
        let fixed = |item: &Item| item.cell == cell && item.stance == Stance::Fixed;
        self.resting_at(cell)
            .or_else(|| self.items.iter().position(fixed))
    }

    pub fn shown(&self, cell: Cell) -> Sym {
        self.ground.shown[cell.index()]
    }

    pub fn is_veiled(&self, cell: Cell, roles: &Roles) -> bool {
        roles.veil != OUTSIDE && self.shown(cell) == roles.veil
    }

    /// What a thing would lie on at `cell`, whose ground shows `shown`. Ground that only looks bare
    /// is taken for what it was.
    pub fn support(&self, cell: Cell, shown: Sym, roles: &Roles) -> Sym {
        let first = self.ground.first[cell.index()];
        if shown == roles.blank && first != roles.veil {
            first
        } else {
            shown
        }
    }

    /// What shows on `cell` when its ground shows `ground`.
    pub fn top(&self, cell: Cell, ground: Sym, roles: &Roles) -> Sym {
        match self.resting_at(cell) {
            Some(item) if item == 0 || ground != roles.veil => self.items[item].symbol,
            _ => ground,
        }
    }

    /// The symbols of the items that are still there.
    pub fn subjects(&self) -> Set {
        let present = self.items.iter().filter(|it| it.stance != Stance::Gone);
        present.map(|it| it.symbol).collect()
    }

    /// Moves the body, with whatever it holds.
    pub fn walk_to(&mut self, cell: Cell) {
        self.items[0].cell = cell;
        if let Some(held) = self.held {
            self.items[usize::from(held)].cell = cell;
        }
    }

    /// Puts in the hand the item that is held.
    pub fn find_held(&mut self) {
        let held = self.items.iter().position(|it| it.stance == Stance::Held);
        self.held = held.map(|at| at as u8);
        self.walk_to(self.body());
    }

    /// Makes a fixed item loose, with bare ground beneath it.
    pub fn loosen(&mut self, item: usize, roles: &Roles) {
        if self.items[item].stance == Stance::Fixed {
            self.items[item].stance = Stance::Resting;
            let (at, ground) = (
                self.items[item].cell.index(),
                Arc::make_mut(&mut self.ground),
            );
            for layer in [&mut ground.first, &mut ground.known, &mut ground.shown] {
                if layer[at] != roles.veil {
                    layer[at] = roles.blank;
                }
            }
        }
    }
}
