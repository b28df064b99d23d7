//! Sets of a map's cells, laid out so that a square's sixteen are tested in one go.

use std::ops::{BitAnd, BitOr, Sub};

use super::bits::set_bits;
use super::noise::{LANES, SQUARES, lanes};

/// The squares whose cells share words.
const GROUP: usize = u32::BITS as usize;

/// For each group of squares, a word for each lane, with a bit for each square.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Set([[u32; LANES]; SQUARES / GROUP]);

impl Set {
    pub const NONE: Self = Self([[0; _]; _]);
    pub const ALL: Self = Self([[u32::MAX; _]; _]);

    /// The cells for which `test` holds, given their square and lane.
    #[inline(always)]
    pub fn that(self, test: impl Fn(usize, usize) -> bool) -> Self {
        self.sifted(
            #[inline(always)]
            |square| lanes(|lane| test(square, lane)),
        )
    }

    /// The cells that pass their square's `test`, which is spared the squares that have none.
    #[inline(always)]
    pub fn sifted(mut self, test: impl Fn(usize) -> [bool; LANES]) -> Self {
        for (group, words) in self.0.iter_mut().enumerate() {
            let mut kept = [0; LANES];
            for bit in occupied(words) {
                let passed = test(group * GROUP + bit);
                kept = lanes(|lane| kept[lane] | if passed[lane] { 1 << bit } else { 0 });
            }
            *words = lanes(|lane| words[lane] & kept[lane]);
        }
        self
    }

    /// Visits each square that has a cell in the set.
    #[inline(always)]
    pub fn each_square(&self, mut visit: impl FnMut(usize)) {
        for (group, words) in self.0.iter().enumerate() {
            for bit in occupied(words) {
                visit(group * GROUP + bit);
            }
        }
    }

    /// Visits each cell, as its square and lane.
    #[inline(always)]
    pub fn each(&self, mut visit: impl FnMut(usize, usize)) {
        for (group, words) in self.0.iter().enumerate() {
            for (pair, words) in words.as_chunks::<2>().0.iter().enumerate() {
                for bit in set_bits(u64::from(words[0]) | u64::from(words[1]) << GROUP) {
                    visit(group * GROUP + bit % GROUP, 2 * pair + bit / GROUP);
                }
            }
        }
    }

    /// Whether a cell is in the set.
    #[inline(always)]
    pub fn has(&self, square: usize, lane: usize) -> bool {
        self.0[square / GROUP][lane] & 1 << (square % GROUP) != 0
    }

    #[inline(always)]
    fn merged(mut self, other: Self, merge: impl Fn(u32, u32) -> u32) -> Self {
        for (word, &other) in (self.0.as_flattened_mut().iter_mut()).zip(other.0.as_flattened()) {
            *word = merge(*word, other);
        }
        self
    }
}

/// The squares of a group that have any cell.
#[inline(always)]
fn occupied(words: &[u32; LANES]) -> impl Iterator<Item = usize> + use<> {
    set_bits(words.iter().fold(0, BitOr::bitor).into()).map(|bit| bit % GROUP)
}

impl BitAnd for Set {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        self.merged(other, |ours, theirs| ours & theirs)
    }
}

impl BitOr for Set {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.merged(other, |ours, theirs| ours | theirs)
    }
}

impl Sub for Set {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.merged(other, |ours, theirs| ours & !theirs)
    }
}
