//! MiniGrid's usual view: 7×7 squares ahead of the body, turned so that it faces up.
//!
//! The board is sketched at a byte a square, and only the squares in sight become triples.

use std::hint::select_unpredictable;

use super::view::code;
use super::{Colour, Episode, Triple, UNSEEN};

const SIDE: usize = 7;
const MIDDLE: usize = SIDE / 2;

type Window = [[Triple; SIDE]; SIDE];

/// A sketch's byte is a tile, or this for a square past the edge of the board, or an [`item`].
const OUTSIDE: u8 = 15;
const FIRST_ITEM: u8 = 16;

/// The byte for a triple whose state is 0.
const fn item([kind, colour, _]: Triple) -> u8 {
    FIRST_ITEM + 8 * kind + colour
}

/// A triple, with a fourth byte that is 1 if sight passes through it.
const fn look([kind, colour, state]: Triple) -> u32 {
    let is_clear = kind != code::WALL && (kind != code::DOOR || state == code::OPEN);
    u32::from_le_bytes([kind, colour, state, is_clear as u8])
}

/// The look of each byte but the tiles, whose colours are dealt.
const LOOKS: [u32; 128] = {
    let mut looks = [0; 128];
    looks[OUTSIDE as usize] = look([code::WALL, Colour::Grey as u8, 0]);
    let mut number = 0;
    while number < 8 * (code::AGENT + 1) {
        let triple = [number / 8, number % 8, 0];
        looks[item(triple) as usize] = look(triple);
        number += 1;
    }
    looks
};

impl Episode {
    /// The view by column and then row, with the hand in place of the body at `[3][6]`.
    ///
    /// Walls and shut doors hide what is behind them, exactly as in MiniGrid.
    pub fn ego7(&self) -> Window {
        let mut view = [[UNSEEN; SIDE]; SIDE];
        self.look_ahead(&mut view);
        view
    }

    /// Writes [`Self::ego7`] in place.
    pub(super) fn look_ahead(&self, view: &mut Window) {
        let (scene, sketch) = (&self.scene, self.sketch());
        let sketch: &[u8; 256] = sketch.as_flattened().try_into().expect("16 × 16 squares");
        let mut looks = LOOKS;
        for (slot, triple) in looks.iter_mut().zip(self.looks()) {
            *slot = look(triple);
        }
        // Places wrap around, but sight stops at the board's edge long before that shows.
        let stride = |turns: usize| [16_u8, 1, 240, 255][(scene.facing as usize + turns) % 4];
        let (ahead, right) = (stride(0), stride(1));
        let across: [u8; SIDE] = [253, 254, 255, 0, 1, 2, 3].map(|it| right.wrapping_mul(it));
        let mut middle = (scene.body.x() * 16 + scene.body.y()) as u8;

        // Sight spreads sideways through clear squares, and from each of those to the row ahead.
        *view = [[UNSEEN; SIDE]; SIDE];
        let mut reached = 1 << MIDDLE;
        for row in (0..SIDE).rev() {
            let (mut line, mut clear) = ([0; SIDE], 0);
            for column in 0..SIDE {
                let byte = sketch[usize::from(middle.wrapping_add(across[column]))];
                line[column] = looks[usize::from(byte) % looks.len()];
                clear |= line[column] >> 24 << column;
            }
            let lit = spread(reached & clear, clear);
            let onward = lit | lit << 1 | lit >> 1;
            for column in 0..SIDE {
                let is_seen = (reached | onward) >> column & 1 == 1;
                let shown = select_unpredictable(is_seen, line[column], 0).to_le_bytes();
                view[column][row].copy_from_slice(&shown[..3]);
            }
            if lit == 0 {
                break;
            }
            (reached, middle) = (onward, middle.wrapping_add(ahead));
        }
        view[MIDDLE][SIDE - 1] = self.hand();
    }

    #[inline]
    fn sketch(&self) -> [[u8; 16]; 16] {
        let scene = &self.scene;
        let mut sketch = [[OUTSIDE; 16]; 16];
        // `OUTSIDE` has every bit that a tile can have.
        let below = (u128::from_le_bytes([OUTSIDE; 16]) << (8 * scene.height())).to_le_bytes();
        for (column, tiles) in sketch.iter_mut().zip(&scene.tiles).take(scene.width()) {
            for y in 0..16 {
                column[y] = tiles[y] as u8 | below[y];
            }
        }
        self.overlay(|cell, triple, _| sketch[cell.x()][cell.y()] = item(triple));
        sketch
    }
}

/// The runs of `clear` columns that hold any of `sources`, found in strides that double.
fn spread(mut sources: u32, clear: u32) -> u32 {
    let (mut rightward, mut leftward) = (clear, clear);
    for stride in [1, 2, 4] {
        sources |= (sources << stride & rightward) | (sources >> stride & leftward);
        rightward &= rightward << stride;
        leftward &= leftward >> stride;
    }
    sources
}
