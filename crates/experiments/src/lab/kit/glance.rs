//! A view, read as objects, fixtures and ground.

use iga_worlds::lab::{Cell, Episode, Marker, Triple, UNSEEN, View};

/// MiniGrid's codes for types, and for a locked door's state.
pub(super) const WALL: u8 = 2;
pub(super) const FLOOR: u8 = 3;
pub(super) const DOOR: u8 = 4;
pub(super) const GOAL: u8 = 8;
pub(super) const LAVA: u8 = 9;
pub(super) const FIGURE: u8 = 10;
pub(super) const LOCKED: u8 = 2;

/// Looks of fixture, a bit each: darkness, lava, and six colours each of wall, door and floor.
pub(super) type Looks = u32;
pub(super) const FLOORS: Looks = 0b11_1111 << 14;

/// All that an instrument is given of one moment: the full view, and which figure is the body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glance {
    pub(super) view: View,
    pub(super) body: Cell,
}

impl Glance {
    /// What the agent sees now.
    pub fn of(episode: &Episode) -> Self {
        Self {
            view: episode.view(),
            body: episode.scene().body,
        }
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let height = self.view.height;
        (0..self.view.width).flat_map(move |x| (0..height).map(move |y| Cell::new(x, y)))
    }

    fn contains(&self, cell: Cell) -> bool {
        cell.x() < self.view.width && cell.y() < self.view.height
    }

    pub(super) fn held(&self) -> Option<Marker> {
        Marker::from_triple(self.view.hand)
    }

    /// The object on top of `cell`.
    pub(super) fn object(&self, cell: Cell) -> Option<Marker> {
        Marker::from_triple(self.contains(cell).then(|| self.view.top(cell))?)
    }

    /// What `cell` shows, apart from any object or figure on it.
    pub(super) fn ground(&self, cell: Cell) -> Option<Triple> {
        let top = self.contains(cell).then(|| self.view.top(cell))?;
        let is_covered = top[0] == FIGURE || Marker::from_triple(top).is_some();
        Some(match is_covered {
            true => self.view.beneath(cell),
            false => top,
        })
    }

    /// The look of the fixture at `cell`, or no bit. A wall is one if it is unlike the corner's.
    pub(super) fn fixture(&self, cell: Cell) -> Looks {
        match self.ground(cell) {
            Some(UNSEEN) => 1,
            Some([LAVA, ..]) => 2,
            Some(wall @ [WALL, colour, _]) if wall != self.view.image[0] => 1 << (2 + colour),
            Some([DOOR, colour, LOCKED]) => 1 << (8 + colour),
            Some([FLOOR, colour, _]) => 1 << (14 + colour),
            _ => 0,
        }
    }

    pub(super) fn fixtures(&self, cells: impl Iterator<Item = Cell>) -> Looks {
        cells.fold(0, |looks, cell| looks | self.fixture(cell))
    }
}
