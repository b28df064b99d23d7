//! The 64×64 map: what the ground is, and who stands on it.

use serde::{Deserialize, Serialize};

use super::noise::{LANES, SQUARE, SQUARES, corner};
use crate::processor::prefetch;

pub(super) const SIDE: usize = 64;
/// Creatures are spawned and removed by square chunks of this side.
pub(super) const CHUNK: usize = 12;
pub(super) const CHUNKS: usize = SIDE.div_ceil(CHUNK);
pub(super) const VIEW_WIDTH: usize = 9;
pub(super) const VIEW_HEIGHT: usize = 7;
pub(super) const VIEW_CELLS: usize = VIEW_WIDTH * VIEW_HEIGHT;
pub(super) const START: Place = Place { x: 32, y: 32 };

// A margin of void lets views and steps run over the edge unchecked.
const MARGIN: usize = VIEW_WIDTH / 2;
const STRIDE: usize = SIDE + 2 * MARGIN;

/// The ground. Walkable kinds come first, then those that only arrows cross freely.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Material {
    Grass,
    Path,
    Sand,
    Lava,
    Water,
    Stone,
    Tree,
    Coal,
    Iron,
    Diamond,
    Table,
    Furnace,
    Void,
}

impl Material {
    #[rustfmt::skip]
    pub const ALL: [Self; 13] = [
        Self::Grass, Self::Path, Self::Sand, Self::Lava, Self::Water, Self::Stone, Self::Tree,
        Self::Coal, Self::Iron, Self::Diamond, Self::Table, Self::Furnace, Self::Void,
    ];
}

/// What can stand on the ground, as it looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Figure {
    Zombie = 1,
    Skeleton,
    Cow,
    Plant,
    RipePlant,
    ArrowLeft,
    ArrowRight,
    ArrowUp,
    ArrowDown,
    Player,
}

/// A material in the low four bits, and a figure or 0 in the high four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Cell(pub u8);

impl Cell {
    pub fn material(self) -> Material {
        Material::ALL[usize::from(self.0 & 15).min(Material::Void as usize)]
    }

    pub fn is_occupied(self) -> bool {
        self.0 > 15
    }

    pub fn holds(self, figure: Figure) -> bool {
        self.0 >> 4 == figure as u8
    }

    pub fn holds_animal(self) -> bool {
        (Figure::Zombie as u8..=Figure::Cow as u8).contains(&(self.0 >> 4))
    }

    pub fn admits_animal(self) -> bool {
        self.0 <= Material::Sand as u8
    }

    pub fn admits_player(self) -> bool {
        self.0 <= Material::Lava as u8
    }

    pub fn admits_arrow(self) -> bool {
        self.0 <= Material::Water as u8
    }

    /// The topmost thing here: materials, then figures.
    #[inline]
    pub fn symbol(self) -> u8 {
        if self.is_occupied() {
            Material::Void as u8 + (self.0 >> 4)
        } else {
            self.0
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Direction {
    Left,
    Right,
    Up,
    Down,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Left, Self::Right, Self::Up, Self::Down];

    pub fn offset(self) -> Offset {
        [(-1, 0), (1, 0), (0, -1), (0, 1)][self as usize]
    }
}

/// Cells to the right and cells down.
pub(super) type Offset = (i8, i8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Place {
    pub x: i8,
    pub y: i8,
}

impl Place {
    pub fn new(x: usize, y: usize) -> Self {
        Self {
            x: x as i8,
            y: y as i8,
        }
    }

    pub fn plus(self, (right, down): Offset) -> Self {
        Self {
            x: self.x + right,
            y: self.y + down,
        }
    }

    /// Steps between two places on an open map.
    pub fn distance(self, other: Self) -> u8 {
        (self.x - other.x).unsigned_abs() + (self.y - other.y).unsigned_abs()
    }

    /// One step toward `goal` along the longer axis or the shorter, where it may be no step.
    pub fn toward(self, goal: Self, long_axis: bool) -> Offset {
        let (right, down) = (goal.x - self.x, goal.y - self.y);
        if (right.abs() > down.abs()) == long_axis {
            (right.signum(), 0)
        } else {
            (0, down.signum())
        }
    }

    /// An index into flattened [`Counts`].
    pub fn chunk(self) -> usize {
        usize::from(self.y as u8 / CHUNK as u8) * 8 + usize::from(self.x as u8 / CHUNK as u8)
    }

    /// The top left cell of a chunk.
    pub fn corner_of(chunk: usize) -> Self {
        Self::new(chunk % 8 * CHUNK, chunk / 8 * CHUNK)
    }

    fn index(self) -> usize {
        (self.y + MARGIN as i8) as usize * STRIDE + (self.x + MARGIN as i8) as usize
    }
}

/// A number for each chunk, in rows of eight with room to spare.
pub(super) type Counts = [[u8; 8]; CHUNKS];

/// Running counts, so that spawning never has to survey the map.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Census {
    /// Cells of grass and of path.
    pub ground: [Counts; 2],
    /// Zombies, skeletons, cows, and all other figures.
    pub figures: [Counts; 4],
    /// Crafter spawns nothing in a chunk until something has stood in it. A bit for each.
    pub visited: u64,
}

impl Figure {
    /// Where [`Census::figures`] counts this figure.
    pub fn census_slot(self) -> usize {
        (self as usize - 1).min(3)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Map {
    cells: Vec<Cell>,
    pub census: Census,
}

impl Map {
    /// A map with no figures, whose `ground` is given square by square, and row by row in each.
    #[inline(always)]
    pub fn paved(ground: impl Fn(usize) -> [Cell; LANES]) -> Self {
        let mut cells = vec![Cell(Material::Void as u8); STRIDE * STRIDE];
        let rows = &mut cells.as_chunks_mut::<STRIDE>().0[MARGIN..][..SIDE];
        for square in 0..SQUARES {
            let (left, top) = corner(square);
            for (row, part) in rows[top..]
                .iter_mut()
                .zip(ground(square).as_chunks::<SQUARE>().0)
            {
                row[MARGIN + left..][..SQUARE].copy_from_slice(part);
            }
        }
        let mut census = Census::default();
        for (material, counts) in census.ground.iter_mut().enumerate() {
            for (counts, rows) in counts.iter_mut().zip(rows.chunks(CHUNK)) {
                let mut columns = [0; SIDE];
                for row in rows {
                    for (count, cell) in columns.iter_mut().zip(&row[MARGIN..]) {
                        *count += u8::from(cell.0 == material as u8);
                    }
                }
                for (count, columns) in counts.iter_mut().zip(columns.chunks(CHUNK)) {
                    *count = columns.iter().sum();
                }
            }
        }
        Self { cells, census }
    }

    #[inline]
    pub fn at(&self, place: Place) -> Cell {
        self.cells[place.index()]
    }

    /// Changes the ground of an empty cell.
    pub fn lay(&mut self, place: Place, material: Material) {
        let old = std::mem::replace(&mut self.cells[place.index()], Cell(material as u8));
        if let Some(counts) = self.census.ground.get_mut(usize::from(old.0)) {
            counts.as_flattened_mut()[place.chunk()] -= 1;
        }
        if let Some(counts) = self.census.ground.get_mut(material as usize) {
            counts.as_flattened_mut()[place.chunk()] += 1;
        }
    }

    #[inline]
    pub fn enter(&mut self, place: Place, figure: Figure) {
        self.cells[place.index()].0 |= (figure as u8) << 4;
        self.census.figures[figure.census_slot()].as_flattened_mut()[place.chunk()] += 1;
        self.census.visited |= 1 << place.chunk();
    }

    #[inline]
    pub fn leave(&mut self, place: Place, figure: Figure) {
        self.cells[place.index()].0 &= 15;
        self.census.figures[figure.census_slot()].as_flattened_mut()[place.chunk()] -= 1;
    }

    /// Moves a figure to a free cell, or to its own.
    #[inline(always)]
    pub fn shift(&mut self, from: Place, to: Place, figure: Figure) {
        if from.chunk() == to.chunk() {
            self.cells[from.index()].0 &= 15;
            self.cells[to.index()].0 |= (figure as u8) << 4;
        } else {
            self.leave(from, figure);
            self.enter(to, figure);
        }
    }

    /// The cells that a player at `centre` sees, row by row.
    #[inline]
    pub fn view(&self, centre: Place) -> [Cell; VIEW_CELLS] {
        let corner = centre.index() - VIEW_HEIGHT / 2 * STRIDE - VIEW_WIDTH / 2;
        let mut view = [Cell(0); VIEW_CELLS];
        for (row, cells) in view.as_chunks_mut::<VIEW_WIDTH>().0.iter_mut().enumerate() {
            cells.copy_from_slice(&self.cells[corner + row * STRIDE..][..VIEW_WIDTH]);
        }
        view
    }

    /// Writes the symbol of each cell of [`Self::view`], and rubbish in the seven places after.
    #[inline]
    pub fn show(&self, centre: Place, symbols: &mut [u8]) {
        // A row that is a whole vector long takes one read and one write.
        const WIDE: usize = 16;
        let corner = centre.index() - VIEW_HEIGHT / 2 * STRIDE - VIEW_WIDTH / 2;
        let cells = &self.cells[corner..][..(VIEW_HEIGHT - 1) * STRIDE + WIDE];
        for row in 0..VIEW_HEIGHT {
            let shown: [u8; WIDE] = std::array::from_fn(|at| cells[row * STRIDE + at].symbol());
            symbols[row * VIEW_WIDTH..][..WIDE].copy_from_slice(&shown);
        }
    }

    /// Starts fetching the rows near `centre`, which hold most of what a step reads.
    #[inline]
    pub fn prefetch(&self, centre: Place) {
        const NEAR: usize = 24 * STRIDE;
        let first = centre
            .index()
            .saturating_sub(NEAR / 2)
            .min(STRIDE * STRIDE - NEAR);
        prefetch(&self.cells[first..][..NEAR]);
    }

    pub fn key(&self, key: &mut Vec<u8>) {
        key.extend(self.cells.iter().map(|cell| cell.0));
        key.extend(self.census.visited.to_le_bytes());
    }
}
