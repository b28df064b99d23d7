//! MiniGrid's usual view: 7×7 squares ahead of the body, turned so that it faces up.
//!
//! The board is sketched at a byte a square, and only the squares in sight become triples.

use super::view::code;
use super::{Colour, Episode, Tile, Triple, UNSEEN};
use crate::vectorised;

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

/// The byte that hides any other that it is merged with.
const HIDDEN: u8 = 127;

/// A triple as one word, so that it takes one write.
const fn look([kind, colour, state]: Triple) -> u32 {
    u32::from_le_bytes([kind, colour, state, 0])
}

/// The look of each byte but the tiles, whose colours are dealt.
const LOOKS: [u32; HIDDEN as usize + 1] = {
    let mut looks = [look(UNSEEN); _];
    looks[OUTSIDE as usize] = look([code::WALL, Colour::Grey as u8, 0]);
    let mut number = 0;
    while number < 8 * (code::AGENT + 1) {
        let triple = [number / 8, number % 8, 0];
        looks[item(triple) as usize] = look(triple);
        number += 1;
    }
    looks
};

/// 1 for each byte that sight passes through.
static CLEAR: [u8; 256] = {
    let mut clear = [1; _];
    clear[OUTSIDE as usize] = 0;
    clear[Tile::Wall as usize] = 0;
    clear[Tile::Door as usize] = 0;
    clear[Tile::Gate as usize] = 0;
    clear[Tile::Hidden as usize] = 0;
    clear
};

/// For each set of columns that are seen, a row of bytes that hides the others.
static VEILS: [u64; 256] = {
    let (mut veils, mut at) = ([0; _], 0);
    while at < 256 * SIDE {
        let (seen, column) = (at / SIDE, at % SIDE);
        if seen >> column & 1 == 0 {
            veils[seen] |= (HIDDEN as u64) << (8 * column);
        }
        at += 1;
    }
    veils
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
        vectorised(
            #[inline(always)]
            || self.cast_sight(view),
        );
    }

    #[inline(always)]
    fn cast_sight(&self, view: &mut Window) {
        let (scene, mut sketch) = (&self.scene, [[OUTSIDE; 16]; 16]);
        self.sketch(&mut sketch);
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
        let mut rows = [[HIDDEN; 8]; SIDE];
        let mut reached = 1 << MIDDLE;
        for row in rows.iter_mut().rev() {
            let (mut line, mut clear) = (0, 0);
            for &offset in across.iter().rev() {
                let byte = sketch[usize::from(middle.wrapping_add(offset))];
                line = line << 8 | u64::from(byte);
                clear = 2 * clear + u32::from(CLEAR[usize::from(byte)]);
            }
            let lit = spread(reached & clear, clear);
            let onward = lit | lit << 1 | lit >> 1;
            *row = (line | VEILS[usize::from((reached | onward) as u8)]).to_le_bytes();
            if lit == 0 {
                break;
            }
            (reached, middle) = (onward, middle.wrapping_add(ahead));
        }
        for (column, squares) in view.iter_mut().enumerate() {
            let shown = |row: usize| looks[usize::from(rows[row][column] & HIDDEN)].to_le_bytes();
            // Each word's spare byte is written over by the next square.
            let bytes = squares.as_flattened_mut();
            for row in 0..SIDE - 1 {
                bytes[3 * row..][..4].copy_from_slice(&shown(row));
            }
            squares[SIDE - 1].copy_from_slice(&shown(SIDE - 1)[..3]);
        }
        view[MIDDLE][SIDE - 1] = self.hand();
    }

    #[inline(always)]
    fn sketch(&self, sketch: &mut [[u8; 16]; 16]) {
        let scene = &self.scene;
        // `OUTSIDE` has every bit that a tile can have.
        let past = |place: usize, size: usize| OUTSIDE * u8::from(place as u8 >= size as u8);
        for (x, (column, tiles)) in sketch.iter_mut().zip(&scene.tiles).enumerate() {
            for y in 0..16 {
                column[y] = tiles[y] as u8 | past(x, scene.width()) | past(y, scene.height());
            }
        }
        self.overlay(|cell, triple, _| sketch[cell.x()][cell.y()] = item(triple));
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
