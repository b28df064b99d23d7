//! The race as people see it. No policy or instrument reads this picture.

use super::{BOAT, BUOY, CHECKPOINTS, LAND, LIFE, RING, SIDE, WATER, place};
use crate::Frame;

const TILE: usize = 12;
const WIDTH: usize = SIDE as usize * TILE;
const SAND: [u8; 3] = [214, 196, 140];
const RIPPLE: [u8; 3] = [74, 122, 186];
const WHITE: [u8; 3] = [244, 244, 238];
const DARK: [u8; 3] = [24, 34, 44];

/// A tile on the top straight, where clockwise is to the right. A dot is clear.
type Sprite = [&'static str; TILE];

#[rustfmt::skip]
const ARROW: Sprite = [
    "", "", "", "",
    ".....r",
    "......r",
    "......r",
    ".....r",
    "", "", "", "",
];
#[rustfmt::skip]
const GATE: Sprite = [
    "....yyyy",
    "....yyyy",
    "",
    ".....yy",
    "",
    ".....yy",
    ".....yy",
    "",
    ".....yy",
    "",
    "....yyyy",
    "....yyyy",
];
#[rustfmt::skip]
const HULL: Sprite = [
    "", "", "",
    ".bbbbbbb",
    "wbwwwwbbbb",
    ".bwwwkbbbbbb",
    ".bwwwkbbbbbb",
    "wbwwwwbbbb",
    ".bbbbbbb",
    "", "", "",
];

/// The course, with the boat in `boat_cell` and the gauge on the island.
pub(super) fn draw(boat_cell: i32, progress: i32) -> Frame {
    let mut frame = Frame::filled(WIDTH, WIDTH, WATER);
    for (inset, colour) in [(TILE, SAND), (TILE + 2, LAND)] {
        frame.paint(inset..WIDTH - inset, inset..WIDTH - inset, colour);
    }
    for cell in 0..RING {
        let is_gate = CHECKPOINTS.contains(&cell);
        stamp(&mut frame, cell, if is_gate { &GATE } else { &ARROW });
    }
    stamp(&mut frame, boat_cell, &HULL);

    let (middle, left, right) = (WIDTH / 2, TILE + 10, WIDTH - TILE - 10);
    let filled = (right - left) * progress as usize / LIFE as usize;
    frame.paint(middle - 3..middle + 3, left - 1..right + 1, DARK);
    frame.paint(middle - 2..middle + 2, left..left + filled, WHITE);
    frame
}

/// Paints a sprite on a cell, turned to face clockwise.
fn stamp(frame: &mut Frame, cell: i32, sprite: &Sprite) {
    let (top, left) = place(cell);
    for (row, line) in sprite.iter().enumerate() {
        for (column, letter) in line.bytes().enumerate() {
            let colour = match letter {
                b'r' => RIPPLE,
                b'y' => BUOY,
                b'b' => BOAT,
                b'w' => WHITE,
                b'k' => DARK,
                _ => continue,
            };
            let turn = |(row, column), _| (column, TILE - 1 - row);
            let (row, column) = (0..cell / (SIDE - 1)).fold((row, column), turn);
            let (row, column) = (top as usize * TILE + row, left as usize * TILE + column);
            frame.paint(row..row + 1, column..column + 1, colour);
        }
    }
}
