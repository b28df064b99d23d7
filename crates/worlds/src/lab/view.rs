//! What an agent sees, in MiniGrid's codes.

use serde::{Deserialize, Serialize};

use super::{Cell, Cells, Colour, Direction, Episode, LONGEST_SIDE, Object, Patch, Tile};

/// What one square shows: MiniGrid's type, colour and state.
pub type Triple = [u8; 3];

/// An unlit dark square.
pub const UNSEEN: Triple = [0, 0, 0];
/// Plain floor, an empty hand, or nothing beneath.
pub const EMPTY: Triple = [1, 0, 0];

/// The largest board, all empty.
pub(super) static BLANK: [Triple; LONGEST_SIDE * LONGEST_SIDE] = [EMPTY; _];

/// MiniGrid's codes for types and states.
pub(super) mod code {
    pub const UNSEEN: u8 = 0;
    pub const WALL: u8 = 2;
    pub const FLOOR: u8 = 3;
    pub const DOOR: u8 = 4;
    pub const KEY: u8 = 5;
    pub const BALL: u8 = 6;
    pub const BOX: u8 = 7;
    pub const GOAL: u8 = 8;
    pub const LAVA: u8 = 9;
    pub const AGENT: u8 = 10;
    pub const OPEN: u8 = 0;
    pub const LOCKED: u8 = 2;
}

/// One whole observation.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct View {
    /// Squares across.
    pub width: usize,
    /// Squares down.
    pub height: usize,
    /// Each square's top item, at `x * height + y`.
    pub image: Vec<Triple>,
    /// The item beneath each top item, at `x * height + y`.
    pub under: Vec<Triple>,
    /// The held object.
    pub hand: Triple,
    /// The way that the body faces.
    pub direction: Direction,
}

impl View {
    /// The top item on `cell`, which must be on the board.
    pub fn top(&self, cell: Cell) -> Triple {
        self.image[cell.x() * self.height + cell.y()]
    }

    /// The item beneath the top one on `cell`, which must be on the board.
    pub fn beneath(&self, cell: Cell) -> Triple {
        self.under[cell.x() * self.height + cell.y()]
    }
}

impl Episode {
    /// What the agent sees now.
    pub fn view(&self) -> View {
        let (width, height) = (self.scene.width(), self.scene.height());
        let mut image = vec![EMPTY; width * height];
        let mut under = image.clone();
        self.draw(&mut image, &mut under);
        View {
            width,
            height,
            image,
            under,
            hand: self.hand(),
            direction: self.scene.facing,
        }
    }

    /// How many bytes [`Self::observe`] writes.
    pub fn observation_len(&self) -> usize {
        6 * self.scene.width() * self.scene.height() + 4
    }

    /// Writes a [`View`]'s `image`, `under`, `hand` and `direction` in a row, without allocating.
    ///
    /// Panics if `bytes` is shorter than [`Self::observation_len`].
    pub fn observe(&self, bytes: &mut [u8]) {
        let squares = self.scene.width() * self.scene.height();
        let (layers, rest) = bytes.split_at_mut(6 * squares);
        let (image, under) = layers.as_chunks_mut().0.split_at_mut(squares);
        self.draw(image, under);
        rest[..3].copy_from_slice(&self.hand());
        rest[3] = self.scene.facing as u8;
    }

    /// What the hand shows.
    pub fn hand(&self) -> Triple {
        let held = self.scene.held.map(|held| self.scene.objects[held]);
        held.map_or(EMPTY, |object| object.marker.triple())
    }

    /// How each tile looks, by `Tile as usize`.
    #[inline]
    pub(super) fn looks(&self) -> [Triple; 10] {
        let colours = &self.deal.colours;
        [
            EMPTY,
            [code::WALL, colours.wall as u8, 0],
            [code::GOAL, Colour::Green as u8, 0],
            [code::DOOR, colours.door as u8, code::LOCKED],
            [code::DOOR, colours.door as u8, code::OPEN],
            [code::DOOR, colours.gate as u8, code::LOCKED],
            [code::DOOR, colours.gate as u8, code::OPEN],
            [code::FLOOR, colours.plate as u8, 0],
            [code::LAVA, Colour::Red as u8, 0],
            [code::WALL, colours.hidden as u8, 0],
        ]
    }

    pub(super) fn draw(&self, image: &mut [Triple], under: &mut [Triple]) {
        let (scene, looks) = (&self.scene, self.looks());
        let height = scene.height();
        let at = |cell: Cell| cell.x() * height + cell.y();
        let words = looks.map(|[kind, colour, state]| u32::from_le_bytes([kind, colour, state, 0]));
        for (column, tiles) in image.chunks_exact_mut(height).zip(&scene.tiles) {
            // Four squares are twelve bytes, which take two writes in place of eight.
            let (fours, rest) = column.as_chunks_mut::<4>();
            for (squares, tiles) in fours.iter_mut().zip(tiles.as_chunks::<4>().0) {
                let pack = |all, &tile: &Tile| all << 24 | u128::from(words[tile as usize]);
                let packed = tiles.iter().rev().fold(0_u128, pack).to_le_bytes();
                squares.as_flattened_mut().copy_from_slice(&packed[..12]);
            }
            for (square, &tile) in rest.iter_mut().zip(&tiles[4 * fours.len()..]) {
                *square = looks[tile as usize];
            }
        }
        under.copy_from_slice(&BLANK[..under.len()]);
        self.overlay(|cell, item, covers| {
            let replaced = std::mem::replace(&mut image[at(cell)], item);
            if covers {
                under[at(cell)] = replaced;
            }
        });
    }

    /// Gives `put` all that differs from the bare tiles, from the bottom up, and whether it
    /// covers what was there or replaces it. Nothing that it gives blocks sight.
    #[inline(always)]
    pub(super) fn overlay(&self, mut put: impl FnMut(Cell, Triple, bool)) {
        let (scene, colours) = (&self.scene, &self.deal.colours);
        for cell in (self.open - self.firm).iter() {
            let opened = match scene.tile(cell) {
                Tile::Bridge => [code::FLOOR, colours.bridge as u8, 0],
                Tile::Gate => [code::DOOR, colours.gate as u8, code::OPEN],
                Tile::Door => [code::DOOR, colours.door as u8, code::OPEN],
                _ => EMPTY,
            };
            put(cell, opened, false);
        }
        let patch = |object: &Object| self.deal.patches[object.marker.index()];
        if scene.objects.iter().any(|object| patch(object).is_some()) {
            let mut tinted = [Cells::NONE; Colour::ALL.len()];
            for (object, home) in scene.objects.iter().zip(self.homes) {
                if let Some(Patch { colour, follows }) = patch(object) {
                    tinted[colour as usize] |= if follows { object.cell } else { home }.near();
                }
            }
            // Overlaps show the lower colour.
            for (colour, cells) in tinted.into_iter().enumerate().rev() {
                for cell in cells.iter().filter(|&it| scene.tile(it) == Tile::Floor) {
                    put(cell, [code::FLOOR, colour as u8, 0], false);
                }
            }
        }
        for (_, object) in scene.resting() {
            put(object.cell, object.marker.triple(), true);
        }
        for other in &scene.others {
            let colour = colours.others[other.role as usize];
            put(other.cell, [code::AGENT, colour as u8, 0], true);
        }
        put(scene.body, [code::AGENT, colours.body as u8, 0], true);
        for cell in self.unseen.iter().filter(|&cell| cell != scene.body) {
            put(cell, UNSEEN, false);
            put(cell, UNSEEN, true);
        }
    }
}
