//! Mechanisms that were chosen after the grammar was frozen, and before any was tried.

use crate::yard::{
    BOOTS, EAT as USE, EMBER, FLOOR, ICE, Mechanism, PIT, SIDE, SPARE_THINGS, SPARE_TILES, STONE,
    WATER, Yard, apart, bears, next,
};

const PAD: u8 = SPARE_TILES[0];
const EXIT: u8 = SPARE_TILES[2];
const CRACKED: u8 = SPARE_TILES[0];
const BELT: u8 = SPARE_TILES[0];
const MAGNET: u8 = SPARE_THINGS[0];
const IRON: u8 = SPARE_THINGS[2];
const ORE: u8 = SPARE_THINGS[0];
const SWORD: u8 = SPARE_THINGS[2];
const ANVIL: u8 = b'A';
const GONG: u8 = b'G';
const GATE: u8 = b'D';

/// A mechanism and the yards in which it is met.
pub struct Design {
    pub name: &'static str,
    pub mechanism: Mechanism,
    /// The marker that works the mechanism, and one that is handled alike but does nothing.
    pub markers: [u8; 2],
    /// How many of each marker a yard has.
    pub copies: usize,
    /// What else it has, besides the body and the star.
    pub others: &'static [u8],
}

const TILES: [u8; 2] = [SPARE_TILES[0], SPARE_TILES[1]];
const THINGS: [u8; 2] = [SPARE_THINGS[0], SPARE_THINGS[1]];

pub const FIVE: [Design; 5] = [
    Design {
        name: "teleporter",
        mechanism: teleport,
        markers: TILES,
        copies: 1,
        others: &[EXIT, STONE],
    },
    Design {
        name: "crumbling floor",
        mechanism: crumble,
        markers: TILES,
        copies: 2,
        others: &[STONE],
    },
    Design {
        name: "magnet",
        mechanism: attract,
        markers: THINGS,
        copies: 1,
        others: &[IRON],
    },
    Design {
        name: "forge",
        mechanism: forge,
        markers: THINGS,
        copies: 1,
        others: &[ANVIL],
    },
    Design {
        name: "conveyor",
        mechanism: convey,
        markers: TILES,
        copies: 2,
        others: &[STONE],
    },
];

/// The grammar has no counts.
pub const INEXPRESSIBLE: Design = Design {
    name: "gong",
    mechanism: ring,
    markers: [GONG, b'H'],
    copies: 1,
    others: &[GATE, STONE],
};

/// Two that the yard had before the freeze. They show that such probes can be passed.
pub const FORESEEN: [Design; 2] = [
    Design {
        name: "boots",
        mechanism: |_, _, _| {},
        markers: [BOOTS, STONE],
        copies: 1,
        others: &[WATER],
    },
    Design {
        name: "ember",
        mechanism: |_, _, _| {},
        markers: [EMBER, STONE],
        copies: 1,
        others: &[ICE],
    },
];

/// Stepping on the pad puts the body on the exit, unless something lies there.
fn teleport(yard: &mut Yard, from: usize, _: usize) {
    if yard.body != from && yard.ground[yard.body] == PAD {
        let exit = yard.ground.iter().position(|&it| it == EXIT);
        yard.body = exit.filter(|&at| is_free(yard, at)).unwrap_or(yard.body);
    }
}

/// A cracked tile becomes a pit once the body steps off it.
fn crumble(yard: &mut Yard, from: usize, _: usize) {
    if yard.body != from && yard.ground[from] == CRACKED {
        yard.ground[from] = PIT;
    }
}

/// While the magnet is held, iron within three steps rolls one step toward the body.
fn attract(yard: &mut Yard, _: usize, _: usize) {
    let iron = yard.things.iter().position(|&it| it == Some(IRON));
    let away = |at: usize| apart(at, yard.body).iter().sum::<usize>();
    if let Some(at) = iron.filter(|&at| yard.hand == Some(MAGNET) && away(at) <= 3) {
        let mut beside = (0..4).map(|way| next(at, way));
        if let Some(to) = beside.find(|&to| away(to) < away(at) && is_free(yard, to)) {
            yard.things.swap(at, to);
        }
    }
}

/// Using the anvil turns ore in the hand into a sword.
fn forge(yard: &mut Yard, _: usize, action: usize) {
    if action == USE && faced(yard) == ANVIL && yard.hand == Some(ORE) {
        yard.hand = Some(SWORD);
    }
}

/// A thing on a belt is carried one cell east.
fn convey(yard: &mut Yard, _: usize, _: usize) {
    // From the east, so that nothing is carried twice.
    for at in (0..SIDE * SIDE).rev() {
        if yard.ground[at] == BELT && is_free(yard, next(at, 0)) {
            yard.things.swap(at, next(at, 0));
        }
    }
}

/// The gong's third stroke opens the gate.
fn ring(yard: &mut Yard, _: usize, action: usize) {
    yard.tally += u32::from(action == USE && faced(yard) == GONG);
    for ground in &mut yard.ground {
        if yard.tally == 3 && *ground == GATE {
            *ground = FLOOR;
        }
    }
}

fn faced(yard: &Yard) -> u8 {
    yard.ground[next(yard.body, yard.facing)]
}

fn is_free(yard: &Yard, at: usize) -> bool {
    bears(yard.ground[at]) && yard.things[at].is_none() && at != yard.body
}
