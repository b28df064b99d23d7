//! Rooms built for a probe. They have one gap or three, and training layouts have two.

use iga_worlds::lab::{Barrier, Cell, Direction, Fixture, Level, Scene, Tile};
use rand::RngExt;

use super::Stage;

/// A start room to the west of a wall with gaps, and a goal to its east.
pub(super) struct Rooms {
    pub scene: Scene,
    pub gaps: Vec<Fixture>,
    /// The wall's column.
    pub divide: usize,
}

impl Rooms {
    /// Rooms of the level's size, with the body in the start room and away from the gaps.
    pub fn new(stage: &mut Stage<'_>, barriers: &[Barrier]) -> Option<Self> {
        let level = stage.life.settings().level;
        let (side, divide) = (level.side(), level.side() - 3);
        let mut scene = Scene::room(side, side).ok()?;
        (scene.limit, scene.harmful) = (level.limit(), level == Level::L4);
        scene.facing = stage.pick(Direction::ALL)?;
        let goal = Cell::new(divide + 1, stage.dice.random_range(1..side - 1));
        scene.set(goal, Tile::Goal);
        let mut wall: Vec<_> = (1..side - 1).map(|y| Cell::new(divide, y)).collect();
        wall.iter().for_each(|&cell| scene.set(cell, Tile::Wall));
        let mut gaps = Vec::new();
        for &barrier in barriers {
            let cell = stage.pick(wall.iter().copied())?;
            wall.retain(|other| other.distance(cell) > 1);
            scene.lay(barrier, cell);
            gaps.push(Fixture { barrier, cell });
        }
        let mut rooms = Self {
            scene,
            gaps,
            divide,
        };
        rooms.scene.body = rooms.spot(stage, |_| true)?;
        if barriers.contains(&Barrier::Bridge) {
            let plate = rooms.spot(stage, |_| true)?;
            rooms.scene.set(plate, Tile::Plate);
        }
        Some(rooms)
    }

    /// A vacant square of the start room that fits and is near no gap.
    pub fn spot(&self, stage: &mut Stage<'_>, fits: impl Fn(Cell) -> bool) -> Option<Cell> {
        stage.spot(&self.scene, |cell| {
            let clear = self.gaps.iter().all(|gap| gap.cell.distance(cell) > 1);
            cell.x() < self.divide && clear && fits(cell)
        })
    }
}
