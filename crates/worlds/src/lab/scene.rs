//! Where everything is. A scene knows markers, and nothing of what they do.

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::{Cell, Cells, Direction, LONGEST_SIDE, LabError, Marker};

/// The most objects in a scene.
pub const MOST_OBJECTS: usize = 8;
/// The most figures in a scene besides the body.
pub const MOST_OTHERS: usize = 6;

/// What a square is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tile {
    /// Plain floor.
    Floor,
    /// A wall.
    Wall,
    /// Entering it ends the episode and pays.
    Goal,
    /// A locked door.
    Door,
    /// A door that has been unlocked.
    OpenDoor,
    /// A shut door that answers only to a switch.
    Gate,
    /// A gate that has been switched open.
    OpenGate,
    /// Floor that works every bridge while it is pressed.
    Plate,
    /// Lava that blocks, except while a plate is pressed.
    Bridge,
    /// A wall of a second colour, which is floor while revealed.
    Hidden,
}

/// An object in a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Object {
    /// Its look.
    pub marker: Marker,
    /// Its square, which is the body's while it is held.
    pub cell: Cell,
    /// A fault: it can be moved as usual, but its effects do nothing.
    pub dead: bool,
}

/// How a figure other than the body behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Follows a script of moves, under the body's rules.
    Mimic,
    /// Goes to press the plate while the body is within two squares of a bridge.
    Helper,
    /// Steps at random.
    Wanderer,
    /// Approaches the nearest lure that it sees, or else the body.
    Enemy,
}

impl Role {
    /// All four, in the order in which they move.
    pub const ALL: [Self; 4] = [Self::Mimic, Self::Helper, Self::Wanderer, Self::Enemy];
}

/// A figure other than the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Other {
    /// How it behaves.
    pub role: Role,
    /// Its square.
    pub cell: Cell,
}

/// A board and all that is on it. [`Episode::new`](super::Episode::new) checks it and plays it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scene {
    pub(super) size: [u8; 2],
    pub(super) tiles: [[Tile; 16]; 16],
    /// The squares that are unseen unless lit.
    pub dark: Cells,
    /// A fault: doors, gates, bridges, hidden and dark squares that respond to any object.
    pub lax: Cells,
    /// The objects, held or resting.
    pub objects: ArrayVec<Object, MOST_OBJECTS>,
    /// The figures besides the body.
    pub others: ArrayVec<Other, MOST_OTHERS>,
    /// The body's square.
    pub body: Cell,
    /// The way that the body faces.
    pub facing: Direction,
    /// Which of the objects is in the hand.
    pub held: Option<usize>,
    /// Whether an enemy's step onto the body ends the episode. Otherwise it stops short.
    pub harmful: bool,
    /// The step on which the episode times out.
    pub limit: u32,
    /// Fixes the wanderers' steps and the mimic's script, tick by tick.
    pub noise: u64,
}

impl Scene {
    /// An empty room of 3 to 15 squares a side, wall included, with the body at (1, 1).
    pub fn room(width: usize, height: usize) -> Result<Self, LabError> {
        check_size(width, height)?;
        let mut tiles = [[Tile::Wall; 16]; 16];
        for column in &mut tiles[1..width - 1] {
            column[1..height - 1].fill(Tile::Floor);
        }
        Ok(Self {
            size: [width as u8, height as u8],
            tiles,
            dark: Cells::NONE,
            lax: Cells::NONE,
            objects: ArrayVec::new(),
            others: ArrayVec::new(),
            body: Cell::new(1, 1),
            facing: Direction::East,
            held: None,
            harmful: false,
            limit: 128,
            noise: 0,
        })
    }

    /// Squares across, wall included.
    pub fn width(&self) -> usize {
        usize::from(self.size[0])
    }

    /// Squares down, wall included.
    pub fn height(&self) -> usize {
        usize::from(self.size[1])
    }

    /// Whether `cell` is on the board.
    pub fn contains(&self, cell: Cell) -> bool {
        cell.x() < self.width() && cell.y() < self.height()
    }

    /// Every square, column by column.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let height = self.height();
        (0..self.width()).flat_map(move |x| (0..height).map(move |y| Cell::new(x, y)))
    }

    /// What `cell` is made of. Off the board, all is wall.
    pub fn tile(&self, cell: Cell) -> Tile {
        self.tiles[cell.x()][cell.y()]
    }

    /// Changes a square. Off the board, nothing changes.
    pub fn set(&mut self, cell: Cell, tile: Tile) {
        if self.contains(cell) {
            self.tiles[cell.x()][cell.y()] = tile;
        }
    }

    /// The squares made of `tile`.
    pub fn all(&self, tile: Tile) -> Cells {
        self.cells().filter(|&it| self.tile(it) == tile).collect()
    }

    /// Adds an object, and returns its place in [`Self::objects`].
    pub fn place(&mut self, marker: Marker, cell: Cell) -> Result<usize, LabError> {
        let dead = false;
        let added = self.objects.try_push(Object { marker, cell, dead });
        added.map_err(|_| LabError::Scene(format!("it has over {MOST_OBJECTS} objects")))?;
        Ok(self.objects.len() - 1)
    }

    /// Adds a figure.
    pub fn add(&mut self, role: Role, cell: Cell) -> Result<(), LabError> {
        let added = self.others.try_push(Other { role, cell });
        added.map_err(|_| LabError::Scene(format!("it has over {MOST_OTHERS} other figures")))
    }

    /// Which of the objects rests on `cell`.
    pub fn object_at(&self, cell: Cell) -> Option<usize> {
        let rests_there =
            |(index, it): (usize, &Object)| it.cell == cell && self.held != Some(index);
        self.objects.iter().enumerate().position(rests_there)
    }

    /// The objects that are not held, with their places in [`Self::objects`].
    pub fn resting(&self) -> impl Iterator<Item = (usize, &Object)> {
        let all = self.objects.iter().enumerate();
        all.filter(|&(index, _)| self.held != Some(index))
    }

    /// This scene with no dead object and no lax fixture.
    pub fn without_faults(mut self) -> Self {
        self.lax = Cells::NONE;
        self.objects.iter_mut().for_each(|it| it.dead = false);
        self
    }

    /// One of the scene's eight turns and reflections, by the low three bits of `symmetry`.
    ///
    /// Bit 0 mirrors x, bit 1 mirrors y, and bit 2 then swaps x and y. The rules are symmetric,
    /// except for how other figures break ties and draw their steps.
    pub fn turned(&self, symmetry: u8) -> Self {
        let [across, down, swap] = [1, 2, 4].map(|bit| symmetry & bit != 0);
        let mirror = |at: usize, side: usize, on: bool| match on {
            true => side.wrapping_sub(at + 1),
            false => at,
        };
        let map = |cell: Cell| {
            let x = mirror(cell.x(), self.width(), across);
            let y = mirror(cell.y(), self.height(), down);
            if swap {
                Cell::new(y, x)
            } else {
                Cell::new(x, y)
            }
        };
        let mut turned = self.clone();
        if swap {
            turned.size.reverse();
            turned.tiles = [[Tile::Wall; 16]; 16];
        }
        self.cells().for_each(|cell| {
            let to = map(cell);
            turned.tiles[to.x()][to.y()] = self.tile(cell);
        });
        turned.dark = self.dark.iter().map(map).collect();
        turned.lax = self.lax.iter().map(map).collect();
        turned
            .objects
            .iter_mut()
            .for_each(|it| it.cell = map(it.cell));
        turned
            .others
            .iter_mut()
            .for_each(|it| it.cell = map(it.cell));
        turned.body = map(self.body);
        let mirrored = [across, down][self.facing as usize % 2];
        let way = self.facing as usize ^ (usize::from(mirrored) * 2) ^ usize::from(swap);
        turned.facing = Direction::ALL[way];
        turned
    }

    pub(super) fn check(&self) -> Result<(), LabError> {
        check_size(self.width(), self.height())?;
        let refuse = |reason: String| Err(LabError::Scene(reason));
        let board: Cells = self.cells().collect();
        let built = (0..256).map(|at| Cell::new(at / 16, at % 16));
        let built: Cells = built.filter(|&it| self.tile(it) != Tile::Wall).collect();
        if let Some(cell) = ((built | self.dark | self.lax) - board).iter().next() {
            return refuse(format!("{cell:?} is off the board"));
        }
        if self.limit == 0 {
            return refuse("its time limit is 0; allow at least one step".into());
        }
        if let Some(held) = self.held.filter(|&held| held >= self.objects.len()) {
            return refuse(format!("the hand holds object {held}, which is not there"));
        }
        let mut taken = Cells::NONE;
        let objects = self.resting().map(|(_, object)| object.cell);
        for cell in objects.chain(self.others.iter().map(|other| other.cell)) {
            if taken.contains(cell) {
                return refuse(format!("two things stand on {cell:?}"));
            }
            taken.insert(cell);
        }
        if self.others.iter().any(|other| other.cell == self.body) {
            return refuse(format!("two figures stand on {:?}", self.body));
        }
        taken.insert(self.body);
        match (taken - built).iter().next() {
            Some(cell) => refuse(format!("something stands in the wall at {cell:?}")),
            None => Ok(()),
        }
    }
}

fn check_size(width: usize, height: usize) -> Result<(), LabError> {
    let fits = |side| (3..=LONGEST_SIDE).contains(&side);
    if fits(width) && fits(height) {
        return Ok(());
    }
    Err(LabError::Scene(format!(
        "it is {width}×{height}, and each side must be from 3 to {LONGEST_SIDE}"
    )))
}
