//! How mimics, helpers, wanderers and enemies move.

use super::{Act, Cell, Cells, Direction, Episode, Role, Tile, Traits};
use crate::derive_seed;

/// How far an enemy sees along its row and column.
const SIGHT: usize = 4;
/// A helper helps while the body is this close to a bridge.
const CALL: usize = 2;

impl Episode {
    /// The move that a mimic makes on the next step.
    pub fn script(&self) -> Act {
        self.whim(0).into()
    }

    /// Drawn from the tick and not from a stream, so forks that act differently share it.
    fn whim(&self, purpose: usize) -> Direction {
        let index = u64::from(self.tick) << 8 | purpose as u64;
        Direction::ALL[(derive_seed(self.scene.noise, index) >> 62) as usize]
    }

    /// Moves every other figure, after the body has left `left`. Returns whether one caught it.
    pub(super) fn move_others(&mut self, left: Cell) -> bool {
        let mut caught = false;
        for role in Role::ALL {
            for index in 0..self.scene.others.len() {
                let other = self.scene.others[index];
                if other.role != role {
                    continue;
                }
                let way = match role {
                    // It moves as if at the same moment as the body, or order would tell them apart.
                    Role::Mimic => Some(self.whim(0)).filter(|&way| other.cell.step(way) != left),
                    Role::Helper => self.way_to_help(other.cell),
                    Role::Wanderer => Some(self.whim(1 + index)),
                    Role::Enemy => self.way_to_prey(other.cell),
                };
                let Some(ahead) = way.map(|way| other.cell.step(way)) else {
                    continue;
                };
                caught |= role == Role::Enemy && self.scene.harmful && ahead == self.scene.body;
                if self.admits_other(ahead) {
                    self.scene.others[index].cell = ahead;
                }
            }
        }
        self.settle();
        caught
    }

    fn admits_other(&self, cell: Cell) -> bool {
        self.open.contains(cell)
            && self.scene.tile(cell) != Tile::Goal
            && cell != self.scene.body
            && self.scene.object_at(cell).is_none()
            && !self.other_at(cell)
    }

    fn way_to_help(&self, from: Cell) -> Option<Direction> {
        let calls = |bridge: Cell| bridge.distance(self.scene.body) <= CALL;
        if self.plates.contains(from) || !self.bridges.iter().any(calls) {
            return None;
        }
        let objects = self.scene.resting().map(|(_, object)| object.cell);
        let figures = self.scene.others.iter().map(|other| other.cell);
        let taken: Cells = objects.chain(figures).chain([self.scene.body]).collect();
        let free = self.open - self.goals - taken;
        free.way(from, self.plates)
    }

    fn way_to_prey(&self, from: Cell) -> Option<Direction> {
        let (mut lure, mut body) = (None, None);
        for way in Direction::ALL {
            let mut cell = from;
            for distance in 1..=SIGHT {
                cell = cell.step(way);
                if !self.open.contains(cell) && !self.bridges.contains(cell) {
                    break;
                }
                let object = self.scene.object_at(cell);
                let traits = object.map_or(Traits::NONE, |object| self.traits[object]);
                if !self.unseen.contains(cell) {
                    if traits.has(Traits::ATTRACT) && lure.is_none_or(|(best, _)| distance < best) {
                        lure = Some((distance, way));
                    }
                    if cell == self.scene.body {
                        body = Some(way);
                    }
                }
                if traits.has(Traits::SCREEN) {
                    break;
                }
            }
        }
        lure.map(|(_, way)| way).or(body)
    }
}
