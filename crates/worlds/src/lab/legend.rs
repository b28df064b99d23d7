//! The names of what the Lab's symbols show.

use super::ViewKind;
use crate::Field;

const TYPES: [&str; 11] = [
    "unseen", "empty", "wall", "floor", "door", "key", "ball", "box", "goal", "lava", "agent",
];
const COLOURS: [&str; 6] = ["red", "green", "blue", "purple", "yellow", "grey"];
const STATES: [&str; 3] = ["open", "closed", "locked"];
const DIRECTIONS: [&str; 4] = ["east", "south", "west", "north"];
/// The squares of the 7×7 view that show the hand, and what is in front of the body.
const HAND: usize = 27;
const FACED: usize = 26;

/// The fields of a view of a board with this `side`.
pub(super) fn fields(view: ViewKind, side: usize) -> Vec<Field> {
    let board = side * side;
    let (places, squares): (Vec<(&str, Vec<usize>)>, _) = match view {
        ViewKind::Full => (
            vec![("hand", vec![2 * board]), ("board", (0..board).collect())],
            2 * board + 1,
        ),
        ViewKind::Ego7 => {
            let ahead = (0..7 * 7).filter(|&square| square != HAND).collect();
            let places = vec![
                ("hand", vec![HAND]),
                ("faced", vec![FACED]),
                ("view", ahead),
            ];
            (places, 7 * 7)
        }
        ViewKind::Rgb => return Vec::new(),
    };
    let aspects: [(&str, usize, &[&str]); 3] = [
        ("", 0, &TYPES),
        ("_state", 2, &STATES),
        ("_colour", 1, &COLOURS),
    ];
    let mut fields = Vec::new();
    for (suffix, offset, values) in aspects {
        for (name, squares) in &places {
            let symbols = squares.iter().map(|square| 3 * square + offset);
            fields.push(Field::new(&format!("{name}{suffix}"), symbols, values));
        }
    }
    fields.push(Field::new("direction", [3 * squares], &DIRECTIONS));
    fields
}
