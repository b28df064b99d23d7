//! Cells, directions and sets of symbols.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// The longest side of a board. Row and column 15 are outside it, so a step may wrap around.
pub const LONGEST_SIDE: usize = 15;
/// The most different symbols in a life.
pub const MOST_SYMBOLS: usize = 127;
/// The most action ids.
pub const MOST_ACTIONS: usize = 15;

/// A symbol, numbered in order of first appearance, so that its code can change nothing.
pub(crate) type Sym = u8;
/// What lies off the board. It also stands for "none" among a trial's facts.
pub(crate) const OUTSIDE: Sym = MOST_SYMBOLS as Sym;

/// A way from a cell to its neighbour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Toward greater x.
    East,
    /// Toward greater y.
    South,
    /// Toward lesser x.
    West,
    /// Toward lesser y.
    North,
}

impl Direction {
    /// All four.
    pub const ALL: [Self; 4] = [Self::East, Self::South, Self::West, Self::North];

    pub(crate) fn opposite(self) -> Self {
        self.turned(2)
    }

    /// The direction after this many quarter turns clockwise.
    pub(crate) fn turned(self, turns: u8) -> Self {
        Self::ALL[(self as usize + usize::from(turns)) % 4]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cell(pub u8);

impl Cell {
    pub fn new(x: usize, y: usize) -> Self {
        Self((x * 16 + y) as u8)
    }

    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    pub fn step(self, way: Direction) -> Self {
        Self(self.0.wrapping_add([16, 1, 240, 255][way as usize]))
    }

    /// The columns and the rows between two cells.
    pub fn apart(self, other: Self) -> (u8, u8) {
        let across = (self.0 >> 4).abs_diff(other.0 >> 4);
        (across, (self.0 & 15).abs_diff(other.0 & 15))
    }

    /// How far `other` is, with diagonal steps allowed.
    pub fn distance(self, other: Self) -> u8 {
        let (across, down) = self.apart(other);
        across.max(down)
    }

    /// How far `other` is, with no diagonal steps.
    pub fn steps(self, other: Self) -> u8 {
        let (across, down) = self.apart(other);
        across + down
    }

    /// The step that leads to `other`, if one does.
    pub fn way_to(self, other: Self) -> Option<Direction> {
        let leads = |&way: &Direction| self.step(way) == other;
        Direction::ALL.into_iter().find(leads)
    }

    /// This cell and the eight around it.
    pub fn near(self) -> [Self; 9] {
        [0, 1, 15, 16, 17, 239, 240, 241, 255].map(|offset| Self(self.0.wrapping_add(offset)))
    }
}

/// A board's width and height.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Size(pub usize, pub usize);

impl Size {
    /// Every cell, column by column.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (0..self.0).flat_map(move |x| (0..self.1).map(move |y| Cell::new(x, y)))
    }

    /// The image of `cell` when the board is flipped across, down or both ways.
    pub fn mirror(self, cell: Cell, across: bool, down: bool) -> Cell {
        let flip = |is_flipped, at, side: usize| {
            if is_flipped {
                side.saturating_sub(at + 1)
            } else {
                at
            }
        };
        Cell::new(
            flip(across, cell.index() / 16, self.0),
            flip(down, cell.index() % 16, self.1),
        )
    }
}

/// A set of symbols.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Set(u128);

impl Set {
    pub const NONE: Self = Self(0);

    pub fn of(symbol: Sym) -> Self {
        Self(1 << (symbol & 127))
    }

    pub fn has(self, symbol: Sym) -> bool {
        let half = if symbol < 64 {
            self.0 as u64
        } else {
            (self.0 >> 64) as u64
        };
        half >> (symbol & 63) & 1 == 1
    }

    pub fn add(&mut self, symbol: Sym) {
        *self |= Self::of(symbol);
    }

    pub fn flip(&mut self, symbol: Sym) {
        self.0 ^= Self::of(symbol).0;
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn iter(self) -> impl Iterator<Item = Sym> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let symbol = (left != 0).then(|| left.trailing_zeros() as Sym)?;
            left &= left - 1;
            Some(symbol)
        })
    }
}

impl FromIterator<Sym> for Set {
    fn from_iter<I: IntoIterator<Item = Sym>>(symbols: I) -> Self {
        let each = symbols.into_iter().map(Self::of);
        each.fold(Self::NONE, BitOr::bitor)
    }
}

impl BitOr for Set {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Set {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Set {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Set {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
