//! Mechanisms that were known while the grammar was written. They are no test of its reach.

use crate::twins::{Design, GATE, THINGS, TILES};
use crate::yard::{
    BOOTS, DROP, EAT as USE, EMBER, FLOOR, ICE, PIT, SPARE_THINGS, SPARE_TILES, STONE, WATER, Yard,
    apart, cells, next, steps,
};

/// The tile or thing that works a mechanism, and another tile or thing that plays a part in it.
const TILE: u8 = TILES[0];
const THING: u8 = THINGS[0];
const OTHER_TILE: u8 = SPARE_TILES[2];
const OTHER_THING: u8 = SPARE_THINGS[2];
/// Solid fixtures: two markers and another.
const FIXTURES: [u8; 2] = *b"AB";
const FIXTURE: u8 = FIXTURES[0];
const DOOR: u8 = b'D';

#[rustfmt::skip]
const KNOWN: &[Design] = &[
    Design::new("boots", [BOOTS, STONE], 1, &[WATER], |_, _, _| {}),
    Design::new("ember", [EMBER, STONE], 1, &[ICE], |_, _, _| {}),
    // The first blind set.
    Design::new("teleporter", TILES, 1, &[OTHER_TILE, STONE], |now, was, _| {
        if now.entered(was) == Some(TILE) { now.walk_to(now.find(OTHER_TILE)) }
    }),
    Design::new("crumbling floor", TILES, 2, &[STONE], |now, was, _| {
        if now.left(was) == Some(TILE) { now.ground[was.body] = PIT }
    }),
    Design::new("magnet", THINGS, 1, &[OTHER_THING], |now, _, _| {
        let (away, held) = (|at| steps(at, now.body), now.hand == Some(THING));
        let Some(at) = now.find(OTHER_THING).filter(|&at| held && away(at) <= 3) else { return };
        let to = (0..4).map(|way| next(at, way)).find(|&to| away(to) < away(at) && now.is_free(to));
        now.shift(at, to.unwrap_or(at));
    }),
    Design::new("forge", THINGS, 1, &[FIXTURE], |now, _, action| {
        if action == USE && now.faced() == FIXTURE && now.hand == Some(THING) { now.hand = Some(OTHER_THING) }
    }),
    Design::new("conveyor", TILES, 2, &[STONE], |now, _, _| {
        for at in cells().rev() {
            if now.ground[at] == TILE { now.shift(at, next(at, 0)) }
        }
    }),
    // The body is moved.
    Design::new("ice", TILES, 3, &[STONE], |now, was, _| {
        if now.entered(was) == Some(TILE) { now.walk_to(Some(now.slide(now.body, now.facing))) }
    }),
    Design::new("trampoline", TILES, 1, &[STONE, DOOR], |now, was, _| {
        if now.entered(was) == Some(TILE) { now.walk_to(Some(next(now.ahead(), now.facing))) }
    }),
    Design::new("current", TILES, 2, &[STONE], |now, _, _| {
        if now.ground[now.body] == TILE { now.walk_to(Some(next(now.body, 1))) }
    }),
    Design::new("paired portals", TILES, 2, &[STONE], |now, was, _| {
        let other = cells().find(|&at| at != now.body && now.ground[at] == TILE);
        if now.entered(was) == Some(TILE) { now.walk_to(other) }
    }),
    Design::new("one-way tile", TILES, 2, &[STONE], |now, was, _| {
        if now.entered(was) == Some(TILE) && now.facing != 0 { now.body = was.body }
    }),
    Design::new("ballast", THINGS, 1, &[STONE], |now, was, _| {
        if now.hand == Some(THING) { now.body = was.body }
    }),
    Design::new("swift shoes", THINGS, 1, &[STONE], |now, was, _| {
        if now.hand == Some(THING) && now.body != was.body { now.walk_to(Some(now.ahead())) }
    }),
    Design::new("swapping staff", THINGS, 1, &[STONE], |now, was, action| {
        let Some(at) = now.find(STONE).filter(|_| action == USE && now.hand == Some(THING)) else { return };
        now.body = at;
        now.things.swap(at, was.body);
    }),
    Design::new("cleats", THINGS, 1, &[OTHER_TILE, OTHER_TILE, STONE], |now, was, _| {
        if now.entered(was) == Some(OTHER_TILE) && now.hand != Some(THING) { now.walk_to(Some(now.ahead())) }
    }),
    Design::new("bumper", FIXTURES, 1, &[STONE], |now, was, action| {
        let bumped = Yard::is_move(action) && now.body == was.body && now.faced() == FIXTURE;
        if bumped { now.walk_to(Some(now.slide(now.body, (now.facing + 2) % 4))) }
    }),
    Design::new("deflector", TILES, 2, &[STONE], |now, was, _| {
        if now.entered(was) != Some(TILE) { return }
        now.facing = (now.facing + 1) % 4;
        now.walk_to(Some(now.ahead()));
    }),
    // Things are moved.
    Design::new("tar", TILES, 2, &[STONE, EMBER], |now, was, _| {
        let at = now.ahead();
        if was.hand.is_none() && now.hand.is_some() && now.ground[at] == TILE { now.things[at] = now.hand.take() }
    }),
    Design::new("javelin", THINGS, 1, &[STONE], |now, was, _| {
        let at = now.ahead();
        if was.hand == Some(THING) && now.hand.is_none() { now.shift(at, now.slide(at, now.facing)) }
    }),
    Design::new("pet", THINGS, 1, &[STONE], |now, was, _| {
        let Some(at) = now.find(THING).filter(|&at| steps(at, was.body) == 1) else { return };
        now.shift(at, was.body);
    }),
    Design::new("crate", THINGS, 1, &[STONE], |now, was, action| {
        let (at, to) = (now.ahead(), next(now.ahead(), now.facing));
        if Yard::is_move(action) && now.body == was.body && now.faced() == THING && now.is_free(to) {
            now.shift(at, to);
            now.body = at;
        }
    }),
    Design::new("kicked ball", THINGS, 1, &[STONE], |now, _, action| {
        let at = now.ahead();
        if action == USE && now.faced() == THING { now.shift(at, now.slide(at, now.facing)) }
    }),
    Design::new("sledge", THINGS, 1, &[STONE], |now, was, _| {
        let behind = next(was.body, (now.facing + 2) % 4);
        if now.body != was.body && now.things[behind] == Some(THING) { now.shift(behind, was.body) }
    }),
    Design::new("chute", TILES, 1, &[OTHER_TILE, STONE], |now, _, _| {
        if let (Some(at), Some(to)) = (now.find(TILE), now.find(OTHER_TILE)) { now.shift(at, to) }
    }),
    Design::new("grease", TILES, 2, &[STONE, EMBER], |now, was, _| {
        if now.entered(was) == Some(TILE) { now.things[was.body] = now.hand.take() }
    }),
    Design::new("gust", THINGS, 1, &[STONE, EMBER], |now, _, action| {
        let line = std::iter::successors(Some(now.ahead()), |&at| Some(next(at, now.facing)));
        let first = line.take_while(|&at| now.ground[at] != b'#').find(|&at| now.things[at].is_some());
        let Some(at) = first.filter(|_| action == USE && now.hand == Some(THING)) else { return };
        now.shift(at, next(at, now.facing));
    }),
    Design::new("rolling boulder", TILES, 1, &[DOOR], |now, was, _| {
        let Some(at) = now.find(DOOR).filter(|_| now.entered(was) == Some(TILE)) else { return };
        if now.ground[next(at, 1)] == FLOOR && now.is_free(next(at, 1)) { now.ground.swap(at, next(at, 1)) }
    }),
    // Things come, go and change.
    Design::new("dispenser", FIXTURES, 1, &[STONE], |now, _, action| {
        if action == USE && now.faced() == FIXTURE { now.hand = now.hand.or(Some(OTHER_THING)) }
    }),
    Design::new("acid", TILES, 2, &[STONE, EMBER], |now, _, _| {
        cells().filter(|&at| now.ground[at] == TILE).for_each(|at| now.things[at] = None);
    }),
    Design::new("bomb", THINGS, 1, &[DOOR, DOOR, STONE], |now, was, action| {
        let at = now.ahead();
        if action != DROP || was.hand != Some(THING) || now.hand.is_some() { return }
        for near in cells().filter(|&it| apart(it, at).iter().all(|&it| it <= 1)) {
            now.things[near] = None;
            if now.ground[near] == DOOR { now.ground[near] = FLOOR }
        }
    }),
    Design::new("crafting", THINGS, 1, &[STONE], |now, _, action| {
        let at = now.ahead();
        if action == USE && now.hand == Some(THING) && now.faced() == STONE {
            (now.hand, now.things[at]) = (None, Some(OTHER_THING));
        }
    }),
    Design::new("curse", TILES, 1, &[STONE, STONE], |now, was, _| {
        if now.entered(was) != Some(TILE) { return }
        now.things.iter_mut().filter(|it| **it == Some(STONE)).for_each(|it| *it = Some(OTHER_THING));
    }),
    Design::new("mining", THINGS, 1, &[DOOR, DOOR], |now, _, action| {
        let at = now.ahead();
        if action == USE && now.hand == Some(THING) && now.faced() == DOOR {
            (now.ground[at], now.things[at]) = (FLOOR, Some(STONE));
        }
    }),
    Design::new("copier", TILES, 1, &[STONE, OTHER_TILE], |now, was, _| {
        let Some(to) = now.find(OTHER_TILE).filter(|&at| now.is_free(at)) else { return };
        if now.entered(was) == Some(TILE) { now.things[to] = now.hand }
    }),
    // The ground changes.
    Design::new("leaking paint", THINGS, 1, &[STONE], |now, was, _| {
        if now.hand == Some(THING) && now.left(was) == Some(FLOOR) { now.ground[was.body] = OTHER_TILE }
    }),
    Design::new("seed", THINGS, 1, &[OTHER_TILE, OTHER_TILE], |now, _, _| {
        let Some(at) = now.find(THING).filter(|&at| now.ground[at] == OTHER_TILE) else { return };
        (now.things[at], now.ground[at]) = (None, DOOR);
    }),
    Design::new("laser", FIXTURES, 1, &[DOOR, DOOR, DOOR], |now, _, action| {
        if action != USE || now.faced() != FIXTURE { return }
        for at in cells() {
            if now.ground[at] == DOOR && apart(at, now.ahead()).contains(&0) { now.ground[at] = FLOOR }
        }
    }),
];

/// The grammar has no counts, and the gong's third stroke opens the door.
const GONG: Design = Design::new("gong", FIXTURES, 1, &[DOOR, STONE], |now, _, action| {
    now.tally += u32::from(action == USE && now.faced() == FIXTURE);
    if let Some(at) = now.find(DOOR).filter(|_| now.tally == 3) {
        now.ground[at] = FLOOR;
    }
});

/// Mining is missed, and the manual must say so for as long as it is.
#[test]
fn it_learns_all_but_one_of_the_mechanisms_that_it_was_developed_on() {
    let missed = KNOWN.iter().filter(|it| it.judge(1) < GATE);
    assert_eq!(missed.map(|it| it.name).collect::<Vec<_>>(), ["mining"]);
}

#[test]
fn it_cannot_count() {
    assert!(GONG.judge(1) < GATE);
}
