//! A small world with mechanisms that the Lab lacks.

use iga_scientist::{Direction, Sight, Symbol};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::SplitMix64;

pub const SIDE: usize = 7;
pub const ACTIONS: usize = 7;
pub const EAST: usize = 3;
pub const WEST: usize = 6;
pub const GRAB: usize = 0;
pub const DROP: usize = 2;
pub const EAT: usize = 5;
const MOVES: [usize; 4] = [EAST, 1, WEST, 4];
const LIMIT: u32 = 48;

/// Each symbol is the letter that draws it.
pub const FLOOR: u8 = b'.';
pub const BODY: u8 = b'@';
/// Stops the body, unless it holds boots.
pub const WATER: u8 = b'~';
/// Melts for good once an ember is put down near it.
pub const ICE: u8 = b'I';
pub const PUDDLE: u8 = b'_';
pub const PIT: u8 = b'O';
pub const STAR: u8 = b'*';
/// Steps away from a body that is in line with it and within two cells.
pub const BIRD: u8 = b'v';
pub const BOOTS: u8 = b'b';
pub const EMBER: u8 = b'e';
/// Can be eaten.
const FRUIT: u8 = b'f';
pub const STONE: u8 = b's';
/// Things and floor tiles that do nothing, unless a [`Mechanism`] gives them a part.
pub const SPARE_THINGS: [u8; 3] = *b"xyz";
pub const SPARE_TILES: [u8; 3] = *b"XYZ";
const THINGS: [u8; 4] = [BOOTS, EMBER, FRUIT, STONE];

/// What else happens after each step, given the yard before the step and the action.
pub type Mechanism = fn(&mut Yard, &Yard, usize);

/// Cells are numbered `x * SIDE + y`, and ways from east to north, clockwise. A letter that is given
/// no part above is solid ground.
#[derive(Clone)]
pub struct Yard {
    pub ground: Vec<u8>,
    pub things: Vec<Option<u8>>,
    pub body: usize,
    pub facing: usize,
    pub hand: Option<u8>,
    pub mechanism: Mechanism,
    /// A count that a mechanism may keep, and that no sight shows.
    pub tally: u32,
    steps: u32,
}

impl Yard {
    /// The yard whose first rows inside the fence are `rows`.
    pub fn drawn(rows: &[&str]) -> Self {
        let mut yard = Self {
            ground: vec![b'#'; SIDE * SIDE],
            things: vec![None; SIDE * SIDE],
            body: 0,
            facing: 0,
            hand: None,
            mechanism: |_, _, _| {},
            tally: 0,
            steps: 0,
        };
        for (x, y) in (0..SIDE - 2).flat_map(|x| (0..SIDE - 2).map(move |y| (x, y))) {
            let at = (x + 1) * SIDE + y + 1;
            let sign = rows.get(y).map_or(FLOOR, |row| row.as_bytes()[x]);
            yard.ground[at] = FLOOR;
            let is_thing = THINGS.contains(&sign) || SPARE_THINGS.contains(&sign);
            match sign {
                BODY => yard.body = at,
                _ if sign == BIRD || is_thing => yard.things[at] = Some(sign),
                _ => yard.ground[at] = sign,
            }
        }
        yard
    }

    /// A yard in which water or ice stands between the body and the star.
    pub fn random(seed: u64) -> Self {
        let dice = &mut SplitMix64::seed_from_u64(seed);
        let mut near = *b"@befsvO........";
        let (mut gap, mut far) = (*b"#####", *b"*....");
        gap[0] = [WATER, ICE][seed as usize % 2];
        near.shuffle(dice);
        gap.shuffle(dice);
        far.shuffle(dice);
        let row = |y: usize| String::from_utf8([&near[3 * y..][..3], &[gap[y], far[y]]].concat());
        let rows: Vec<_> = (0..5).map(|y| row(y).unwrap()).collect();
        Self::drawn(&rows.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// The reward, and whether the episode is over.
    pub fn step(&mut self, action: usize) -> (f64, bool) {
        let was = self.clone();
        let way = MOVES.iter().position(|&it| it == action);
        self.facing = way.unwrap_or(self.facing);
        let ahead = self.ahead();
        let (ground, thing) = (self.ground[ahead], self.things[ahead]);
        let wades = ground == WATER && self.hand == Some(BOOTS);
        match (action, self.hand, thing) {
            (GRAB, None, Some(thing)) if thing != BIRD => self.hand = self.things[ahead].take(),
            (DROP, Some(_), None) if bears(ground) => self.things[ahead] = self.hand.take(),
            (EAT, Some(FRUIT), _) => self.hand = None,
            (.., None) if way.is_some() && (wades || bears(ground) || b"_O*".contains(&ground)) => {
                self.body = ahead
            }
            _ => {}
        }
        if action == DROP && self.things[ahead] == Some(EMBER) && thing.is_none() {
            for at in (0..SIDE * SIDE).filter(|&at| apart(at, ahead).iter().all(|&it| it <= 1)) {
                if self.ground[at] == ICE {
                    self.ground[at] = PUDDLE;
                }
            }
        }
        self.startle_bird();
        (self.mechanism)(self, &was, action);
        self.steps += 1;
        match self.ground[self.body] {
            STAR => (1.0, true),
            PIT => (-1.0, true),
            _ => (0.0, self.steps >= LIMIT),
        }
    }

    fn startle_bird(&mut self) {
        for way in 0..4 {
            let beside = next(self.body, way);
            let seen = [beside, next(beside, way)].into_iter();
            let mut seen = seen.take_while(|&at| self.ground[at] != b'#');
            if let Some(at) = seen.find(|&at| self.things[at] == Some(BIRD)) {
                let beyond = next(at, way);
                if self.ground[beyond] == FLOOR && self.things[beyond].is_none() {
                    self.things.swap(at, beyond);
                }
            }
        }
    }

    /// What is seen, with each letter turned into a symbol by `code`.
    pub fn sight_in(&self, code: impl Fn(u8) -> Symbol + Copy) -> Sight {
        let cover = |at: usize| {
            if at == self.body {
                Some(BODY)
            } else {
                self.things[at]
            }
        };
        let cells = 0..SIDE * SIDE;
        let top = cells.clone().map(|at| cover(at).unwrap_or(self.ground[at]));
        let under = cells.map(|at| cover(at).map_or(FLOOR, |_| self.ground[at]));
        Sight {
            width: SIDE,
            height: SIDE,
            top: top.map(code).collect(),
            under: under.map(code).collect(),
            hand: code(self.hand.unwrap_or(FLOOR)),
            facing: Direction::ALL[self.facing],
        }
    }

    pub fn sight(&self) -> Sight {
        self.sight_in(Symbol::from)
    }
}

/// What mechanisms are written with.
impl Yard {
    pub fn is_move(action: usize) -> bool {
        MOVES.contains(&action)
    }

    /// The cell that the body faces.
    pub fn ahead(&self) -> usize {
        next(self.body, self.facing)
    }

    /// The thing on that cell, or else its ground.
    pub fn faced(&self) -> u8 {
        self.things[self.ahead()].unwrap_or(self.ground[self.ahead()])
    }

    /// The ground that the body has stepped onto since `was`, if it has moved.
    pub fn entered(&self, was: &Self) -> Option<u8> {
        (self.body != was.body).then(|| self.ground[self.body])
    }

    /// The ground that it has stepped off.
    pub fn left(&self, was: &Self) -> Option<u8> {
        (self.body != was.body).then(|| self.ground[was.body])
    }

    /// The first cell with `sign` as its thing or its ground.
    pub fn find(&self, sign: u8) -> Option<usize> {
        cells().find(|&at| self.things[at] == Some(sign) || self.ground[at] == sign)
    }

    /// Whether a cell is floor or a tile, with nothing on it.
    pub fn is_free(&self, at: usize) -> bool {
        bears(self.ground[at]) && self.things[at].is_none() && at != self.body
    }

    /// The last free cell in a line from `at`, or `at` itself.
    pub fn slide(&self, at: usize, way: usize) -> usize {
        let to = next(at, way);
        if self.is_free(to) {
            self.slide(to, way)
        } else {
            at
        }
    }

    /// Puts the body on a cell, if there is one and it is free.
    pub fn walk_to(&mut self, to: Option<usize>) {
        self.body = to.filter(|&it| self.is_free(it)).unwrap_or(self.body);
    }

    /// Moves any thing on `at` to `to`, if that is free.
    pub fn shift(&mut self, at: usize, to: usize) {
        if self.is_free(to) {
            self.things.swap(at, to);
        }
    }
}

pub fn cells() -> std::ops::Range<usize> {
    0..SIDE * SIDE
}

pub fn steps(a: usize, b: usize) -> usize {
    apart(a, b).iter().sum()
}

pub fn bears(ground: u8) -> bool {
    ground == FLOOR || SPARE_TILES.contains(&ground)
}

pub fn next(at: usize, way: usize) -> usize {
    (at + [SIDE, 1, SIDE * SIDE - SIDE, SIDE * SIDE - 1][way]) % (SIDE * SIDE)
}

pub fn apart(a: usize, b: usize) -> [usize; 2] {
    [(a / SIDE).abs_diff(b / SIDE), (a % SIDE).abs_diff(b % SIDE)]
}
