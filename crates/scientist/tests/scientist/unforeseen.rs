//! Mechanisms that were written after the grammar was frozen at 40bd435, without sight of it.

use crate::twins::{Design, GATE, THINGS, TILES};
use crate::yard::{EMBER, GRAB, SPARE_THINGS, SPARE_TILES, STONE, Yard, cells, next};

const TILE: u8 = TILES[0];
const THING: u8 = THINGS[0];
const LEVERS: [u8; 2] = *b"AB";
const SHUT: u8 = b'D';
const OPEN: u8 = SPARE_TILES[2];
const BRICK: u8 = SPARE_THINGS[2];

#[rustfmt::skip]
const UNFORESEEN: [Design; 5] = [
    // Pulling it opens each shut gate, and shuts each open one that nothing stands in.
    Design::new("lever", LEVERS, 1, &[SHUT, OPEN, STONE], |now, _, action| {
        if action != GRAB || now.faced() != LEVERS[0] { return }
        for at in cells() {
            match now.ground[at] {
                SHUT => now.ground[at] = OPEN,
                OPEN if now.is_free(at) => now.ground[at] = SHUT,
                _ => {}
            }
        }
    }),
    // A stone that is put down on it becomes a brick.
    Design::new("kiln", TILES, 2, &[STONE, STONE], |now, _, _| {
        let at = now.ahead();
        if now.ground[at] == TILE && now.things[at] == Some(STONE) { now.things[at] = Some(BRICK) }
    }),
    // Stepping on it costs whatever is held.
    Design::new("toll", TILES, 2, &[STONE, EMBER], |now, was, _| {
        if now.entered(was) == Some(TILE) { now.hand = None }
    }),
    // Walking into it exchanges places with it.
    Design::new("swap block", THINGS, 1, &[STONE], |now, was, action| {
        if Yard::is_move(action) && now.body == was.body && now.faced() == THING {
            now.body = now.ahead();
            now.things.swap(now.body, was.body);
        }
    }),
    // It copies each step of the body, from any distance.
    Design::new("mimic", THINGS, 1, &[STONE], |now, was, _| {
        let Some(at) = now.find(THING).filter(|_| now.body != was.body) else { return };
        now.shift(at, next(at, now.facing));
    }),
];

#[test]
fn it_learns_at_least_three_of_five_mechanisms_that_it_was_not_built_for() {
    let learned = UNFORESEEN.iter().filter(|it| it.judge(8) >= GATE);
    assert!(learned.count() >= 3);
}
