//! The notebook view: the room around the body, with what is still untried in place of looks.
//!
//! A policy without memory cannot keep the notebook itself, and in a fresh deal a colour means
//! nothing. This view has no colours, so one policy serves every life.

use iga_worlds::lab::{Cell, Marker};
use iga_worlds::{Field, Layout};

use super::glance::{FIGURE, FLOORS, GOAL, Looks, WALL};
use super::{Glance, Notebook};

/// Squares shown to each side of the body, which covers the inside of L1.
const REACH: usize = 5;
const SIDE: usize = 2 * REACH + 1;

const NOTHING: u8 = 0;
const PLAIN_WALL: u8 = 1;
const THE_GOAL: u8 = 2;
const OTHER_FIGURE: u8 = 3;
/// One more if it has an experiment left with a fixture in sight.
const OBJECT: u8 = 4;
/// These two are 1, 2 or 3 more if the held object is yet to be carried there, left near or left on.
const BARRIER: u8 = 6;
const COLOURED_FLOOR: u8 = 9;
const CODES: u16 = 13;

/// The squares column by column, then the faced square, the hand and the facing.
pub(super) fn layout() -> Layout {
    Layout {
        symbols: [vec![CODES; SIDE * SIDE + 2], vec![4]].concat(),
        ..Layout::default()
    }
}

/// The names of [`layout`]'s parts, and of the codes.
pub(super) fn legend() -> Vec<Field> {
    const NAMES: [&str; CODES as usize] = [
        "nothing",
        "wall",
        "goal",
        "figure",
        "object",
        "untried_object",
        "barrier",
        "barrier_to_carry_to",
        "barrier_to_leave_near",
        "floor",
        "floor_to_carry_to",
        "floor_to_leave_near",
        "floor_to_leave_on",
    ];
    let squares = SIDE * SIDE;
    vec![
        Field::new("hand", [squares + 1], &NAMES),
        Field::new("faced", [squares], &NAMES),
        Field::new("view", 0..squares, &NAMES),
        Field::new(
            "direction",
            [squares + 2],
            &["east", "south", "west", "north"],
        ),
    ]
}

pub(super) fn draw(seen: &Glance, notebook: &Notebook, symbols: &mut [u8]) {
    let in_sight = seen.fixtures(seen.cells());
    let object = |it: Marker| OBJECT + u8::from(notebook.undone(it, in_sight) != [0; 3]);
    let undone = (seen.held()).map_or([0; 3], |held| notebook.undone(held, in_sight));
    let next = |look: Looks| (1..).zip(undone).find(|it| it.1 & look != 0);
    let code = |cell: Cell| {
        let top = seen.view.top(cell);
        match (Marker::from_triple(top), top[0], seen.fixture(cell)) {
            (Some(marker), ..) => object(marker),
            (_, FIGURE, _) if cell != seen.body => OTHER_FIGURE,
            (_, WALL, 0) => PLAIN_WALL,
            (_, GOAL, _) => THE_GOAL,
            (.., 0) => NOTHING,
            (.., look) => {
                let is_floor = look & FLOORS != 0;
                (if is_floor { COLOURED_FLOOR } else { BARRIER }) + next(look).map_or(0, |it| it.0)
            }
        }
    };
    let (squares, rest) = symbols.split_at_mut(SIDE * SIDE);
    let place = |cell: Cell| {
        let shifted =
            |at: usize, body: usize| (at + REACH).checked_sub(body).filter(|&it| it < SIDE);
        Some(shifted(cell.x(), seen.body.x())? * SIDE + shifted(cell.y(), seen.body.y())?)
    };
    squares.fill(NOTHING);
    for cell in seen.cells() {
        if let Some(at) = place(cell) {
            squares[at] = code(cell);
        }
    }
    let facing = seen.view.direction;
    let faced = place(seen.body.step(facing)).map_or(NOTHING, |at| squares[at]);
    rest.copy_from_slice(&[faced, seen.held().map_or(NOTHING, object), facing as u8]);
}
