//! Places on the board, one at a time and as sets.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use serde::{Deserialize, Serialize};

/// The longest side of a scene. Row and column 15 are always wall, so a step can wrap around.
pub const LONGEST_SIDE: usize = 15;

/// A way to face, numbered as in MiniGrid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    /// All four, in the order that breaks ties.
    pub const ALL: [Self; 4] = [Self::East, Self::South, Self::West, Self::North];

    /// The way back.
    pub fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }
}

/// One square, with x counted from the left and y from the top.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cell(u8);

impl Cell {
    /// The square at `x`, `y`. Coordinates past every scene give a square that is in none.
    pub fn new(x: usize, y: usize) -> Self {
        Self((x.min(LONGEST_SIDE) * 16 + y.min(LONGEST_SIDE)) as u8)
    }

    /// The column.
    pub fn x(self) -> usize {
        usize::from(self.0 >> 4)
    }

    /// The row.
    pub fn y(self) -> usize {
        usize::from(self.0 & 15)
    }

    /// The next square that way.
    pub fn step(self, way: Direction) -> Self {
        Self(self.0.wrapping_add([16, 1, 240, 255][way as usize]))
    }

    /// How far `other` is, with diagonal steps allowed. Things are near at 1 or less.
    pub fn distance(self, other: Self) -> usize {
        let across = self.x().abs_diff(other.x());
        across.max(self.y().abs_diff(other.y()))
    }

    /// This square and the eight around it.
    pub fn near(self) -> Cells {
        NEAR[usize::from(self.0)]
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "({}, {})", self.x(), self.y())
    }
}

static NEAR: [Cells; 256] = {
    let mut table = [Cells::NONE; 256];
    let mut pair = 0_usize;
    while pair < 256 * 9 {
        let (cell, offset) = (pair / 9, pair % 9);
        let x = (cell / 16 + offset / 3).wrapping_sub(1);
        let y = (cell % 16 + offset % 3).wrapping_sub(1);
        if x < LONGEST_SIDE && y < LONGEST_SIDE {
            table[cell].0[x / 4] |= 1 << (x % 4 * 16 + y);
        }
        pair += 1;
    }
    table
};

/// A set of squares. `|`, `&` and `-` are union, intersection and difference.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cells([u64; 4]);

impl Cells {
    /// The empty set.
    pub const NONE: Self = Self([0; 4]);

    /// Whether `cell` is in the set.
    pub fn contains(&self, cell: Cell) -> bool {
        self.0[usize::from(cell.0 >> 6)] >> (cell.0 & 63) & 1 == 1
    }

    /// Adds `cell`.
    pub fn insert(&mut self, cell: Cell) {
        *self |= cell.into();
    }

    /// Whether the set has no square.
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// How many squares the set has.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The squares, column by column.
    pub fn iter(self) -> impl Iterator<Item = Cell> {
        let (words, mut word) = (self.0, 0);
        let mut bits = words[0];
        std::iter::from_fn(move || {
            while bits == 0 {
                word += 1;
                bits = *words.get(word)?;
            }
            let lowest = bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(Cell((word * 64 + lowest) as u8))
        })
    }

    /// Every square moved one step.
    pub(super) fn shifted(self, way: Direction) -> Self {
        let [a, b, c, d] = self.0;
        Self(match way {
            Direction::East => [
                a << 16,
                b << 16 | a >> 48,
                c << 16 | b >> 48,
                d << 16 | c >> 48,
            ],
            Direction::West => [
                a >> 16 | b << 48,
                b >> 16 | c << 48,
                c >> 16 | d << 48,
                d >> 16,
            ],
            Direction::South => self.0.map(|word| word << 1),
            Direction::North => self.0.map(|word| word >> 1),
        })
    }

    /// The squares one step from the set.
    pub(super) fn beside(self) -> Self {
        let [east, south, west, north] = Direction::ALL;
        self.shifted(east) | self.shifted(south) | self.shifted(west) | self.shifted(north)
    }

    /// The squares near any of the set.
    pub(super) fn near(self) -> Self {
        let column = self | self.shifted(Direction::South) | self.shifted(Direction::North);
        column | column.shifted(Direction::East) | column.shifted(Direction::West)
    }

    /// The first step of a shortest walk through this set from `start` to any of `ends`.
    pub(super) fn way(self, start: Cell, ends: Self) -> Option<Direction> {
        let mut reached = ends & self;
        loop {
            let leads_there = |&way: &Direction| reached.contains(start.step(way));
            if let Some(way) = Direction::ALL.into_iter().find(leads_there) {
                return Some(way);
            }
            let wider = reached | (reached.beside() & self);
            if wider == reached {
                return None;
            }
            reached = wider;
        }
    }
}

impl From<Cell> for Cells {
    fn from(cell: Cell) -> Self {
        // Whole words, because a write to one of them would stall the next read of all four.
        let (word, bit) = (usize::from(cell.0 >> 6), cell.0 & 63);
        Self(std::array::from_fn(|at| u64::from(at == word) << bit))
    }
}

impl FromIterator<Cell> for Cells {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        let mut set = Self::NONE;
        cells.into_iter().for_each(|cell| set.insert(cell));
        set
    }
}

impl BitOr for Cells {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for Cells {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Cells {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl Sub for Cells {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}

impl fmt::Debug for Cells {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.iter()).finish()
    }
}
