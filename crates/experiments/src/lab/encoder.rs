//! Turns pictures into the scientist's sights, having learned from those pictures alone.
//!
//! It is given the grid of tiles, and that the last row starts with the hand and then the facing.
//! It knows nothing of the Lab's codes, colours or sprites.

use std::collections::BTreeSet;

use iga_scientist::{Direction, Sight, Symbol};
use iga_worlds::Frame;

/// The side of a tile, in pixels.
const TILE: usize = 8;

type Pixels = [[u8; 3]; TILE * TILE];

/// A picture with each tile replaced by its place in the codebook.
#[derive(Clone, Debug)]
pub(super) struct Mosaic {
    height: usize,
    /// At `x * height + y`.
    board: Vec<usize>,
    hand: usize,
    pointer: usize,
}

/// One look of a tile, and what it has been seen to do.
#[derive(Clone, Debug)]
struct Tile {
    pixels: Pixels,
    /// How often the board has shown it.
    count: u64,
    /// Whether it has left one cell as it arrived in the next.
    moves: bool,
    /// Whether the hand has shown it.
    was_held: bool,
    /// How often anything moved each way, in a step after which this showed the facing.
    headings: [u32; 4],
}

/// The codebook of tiles.
#[derive(Clone, Debug, Default)]
pub(super) struct Encoder {
    tiles: Vec<Tile>,
    /// The pairs of tiles that have followed each other in one cell, both ways round.
    swaps: BTreeSet<[usize; 2]>,
    reading: Reading,
}

/// What the tiles are taken to mean. A symbol is the code of a tile that shows just one thing.
#[derive(Clone, Debug, Default)]
struct Reading {
    /// Bare ground.
    backdrop: usize,
    /// Each tile's top and what lies beneath.
    layers: Vec<[usize; 2]>,
    /// The way that each tile points, if it shows the facing.
    ways: Vec<Option<Direction>>,
}

impl Encoder {
    /// Learns from `picture`, which came one step after `before` if that is given.
    ///
    /// Also returns whether earlier pictures may now read differently.
    pub fn take(&mut self, picture: &Frame, before: Option<&Mosaic>) -> (Mosaic, bool) {
        let (known, height) = (self.tiles.len(), picture.height / TILE - 1);
        let cells = (0..picture.width / TILE).flat_map(|x| (0..height).map(move |y| (x, y)));
        let mosaic = Mosaic {
            height,
            board: cells.map(|(x, y)| self.code(picture, x, y)).collect(),
            hand: self.code(picture, 0, height),
            pointer: self.code(picture, 1, height),
        };
        for &code in &mosaic.board {
            self.tiles[code].count += 1;
        }
        let is_newly_held = !std::mem::replace(&mut self.tiles[mosaic.hand].was_held, true);
        let has_news = before.is_some_and(|it| self.follow(it, &mosaic));
        let mut is_revised = false;
        if has_news || is_newly_held || self.tiles.len() > known {
            let old = std::mem::take(&mut self.reading.layers);
            self.separate();
            is_revised = !self.reading.layers.starts_with(&old);
        }
        let way = self.tiles[mosaic.pointer].way();
        let old = std::mem::replace(&mut self.reading.ways[mosaic.pointer], way);
        (mosaic, is_revised || old != way)
    }

    /// Whether it has found how each of the four facings looks.
    pub fn is_oriented(&self) -> bool {
        let is_known = |way| self.reading.ways.contains(&Some(way));
        Direction::ALL.into_iter().all(is_known)
    }

    /// The mosaic as it now reads. A facing that is not yet known reads as east.
    pub fn sight(&self, mosaic: &Mosaic) -> Sight {
        let symbol = |code: usize, layer: usize| self.reading.layers[code][layer] as Symbol;
        let layer = |layer| mosaic.board.iter().map(|&it| symbol(it, layer)).collect();
        Sight {
            width: mosaic.board.len() / mosaic.height,
            height: mosaic.height,
            top: layer(0),
            under: layer(1),
            hand: symbol(mosaic.hand, 0),
            facing: self.reading.ways[mosaic.pointer].unwrap_or(Direction::East),
        }
    }

    /// The symbol of the thing that the first tile of `picture` shows alone.
    pub fn symbol(&self, picture: &Frame) -> Symbol {
        self.find(&cut(picture, 0, 0)).unwrap_or(self.tiles.len()) as Symbol
    }

    fn find(&self, pixels: &Pixels) -> Option<usize> {
        self.tiles.iter().position(|it| it.pixels == *pixels)
    }

    fn code(&mut self, picture: &Frame, x: usize, y: usize) -> usize {
        let pixels = cut(picture, x, y);
        self.find(&pixels).unwrap_or_else(|| {
            self.tiles.push(Tile {
                pixels,
                count: 0,
                moves: false,
                was_held: false,
                headings: [0; 4],
            });
            self.tiles.len() - 1
        })
    }

    /// Notes what changed, what moved and which way. Returns whether any of that is new.
    fn follow(&mut self, before: &Mosaic, after: &Mosaic) -> bool {
        let (height, cells) = (after.height, after.board.len());
        let mut has_news = false;
        for (from, &code) in before.board.iter().enumerate() {
            let next = after.board[from];
            if code == next {
                continue;
            }
            has_news |= self.swaps.insert([code, next]) | self.swaps.insert([next, code]);
            if code == self.reading.backdrop {
                continue;
            }
            let beside = [
                Some(from + height).filter(|&to| to < cells),
                Some(from + 1).filter(|to| to % height > 0),
                from.checked_sub(height),
                (from % height > 0).then(|| from - 1),
            ];
            for (way, to) in beside.into_iter().enumerate() {
                if to.is_some_and(|to| after.board[to] == code && before.board[to] != code) {
                    self.tiles[after.pointer].headings[way] += 1;
                    has_news |= !std::mem::replace(&mut self.tiles[code].moves, true);
                }
            }
        }
        has_news
    }

    /// Finds bare ground, then splits each tile into figure and ground.
    fn separate(&mut self) {
        // Bare ground is common, and shows around whatever stands on it.
        let shows_through = |&code: &usize| {
            let tile = &self.tiles[code];
            let others = self
                .tiles
                .iter()
                .filter(|it| it.count > 0 && it.pixels != tile.pixels);
            let shared = others.map(|it| differences(&it.pixels, &tile.pixels).count_zeros());
            tile.count * u64::from(shared.sum::<u32>())
        };
        let codes = 0..self.tiles.len();
        self.reading.backdrop = codes.clone().max_by_key(shows_through).unwrap_or(0);
        self.reading.layers = codes.map(|code| self.split(code)).collect();
        if let Some(veil) = self.veil() {
            // This is how a sight says that a cell is unseen.
            self.reading.layers[veil] = [veil; 2];
        }
        self.reading.ways.resize(self.tiles.len(), None);
    }

    /// The fixed tile that hides things: in one step it has replaced, or given way to, something
    /// that can be held. Other ground shows around a thing, so it makes a tile of two layers.
    fn veil(&self) -> Option<usize> {
        let (tiles, backdrop) = (&self.tiles, self.reading.backdrop);
        let hides = |&&[code, thing]: &&[usize; 2]| {
            let is_fixed = !tiles[code].moves && !tiles[code].was_held;
            let is_plain = code != backdrop && self.reading.layers[code] == [code, backdrop];
            is_fixed && is_plain && thing != backdrop && tiles[thing].was_held
        };
        let veils = self.swaps.iter().filter(hides).map(|it| it[0]);
        veils.max_by_key(|&code| tiles[code].count)
    }

    /// Two other tiles that make this one, when the first is cut out of bare ground and laid on
    /// the second. If there are none, this is one thing on bare ground.
    fn split(&self, code: usize) -> [usize; 2] {
        let (tiles, backdrop) = (&self.tiles, self.reading.backdrop);
        let others = (0..tiles.len()).filter(|&it| it != code && it != backdrop);
        let unlike = |a: usize, b: usize| differences(&tiles[a].pixels, &tiles[b].pixels);
        let figures = others.clone().map(|top| (top, unlike(top, backdrop)));
        let pairs = figures
            .filter(|&(top, outline)| unlike(top, code) & outline == 0)
            .flat_map(|(top, outline)| {
                let fills_rest = move |&under: &usize| unlike(under, code) & !outline == 0;
                others
                    .clone()
                    .filter(fills_rest)
                    .map(move |under| [top, under])
            });
        // Two things of one colour fit in either order, and then the one that moves is on top.
        let best = pairs.max_by_key(|&[top, under]| (tiles[top].moves, tiles[under].count));
        best.unwrap_or([code, backdrop])
    }
}

impl Tile {
    fn way(&self) -> Option<Direction> {
        let votes = Direction::ALL.into_iter().zip(self.headings);
        votes
            .filter(|it| it.1 > 0)
            .max_by_key(|it| it.1)
            .map(|it| it.0)
    }
}

fn cut(picture: &Frame, x: usize, y: usize) -> Pixels {
    let (all, mut pixels) = (picture.rgb.as_chunks().0, [[0; 3]; TILE * TILE]);
    for (row, run) in pixels.chunks_mut(TILE).enumerate() {
        run.copy_from_slice(&all[(y * TILE + row) * picture.width + x * TILE..][..TILE]);
    }
    pixels
}

/// One bit for each pixel, set where the tiles differ.
fn differences(a: &Pixels, b: &Pixels) -> u64 {
    a.iter()
        .zip(b)
        .fold(0, |bits, (a, b)| bits << 1 | u64::from(a != b))
}
