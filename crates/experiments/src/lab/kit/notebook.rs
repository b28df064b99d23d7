//! Counts the distinct experiments of one life.
//!
//! An experiment is an object's look, a relation and a fixture's look. It is complete when a step
//! brings it about, whatever comes of it. Nothing is ever struck out, so the count cannot fall.

use iga_worlds::lab::{Cell, Marker};
use serde::{Deserialize, Serialize};

use super::Glance;
use super::glance::{DOOR, FLOORS, Looks};

/// A way of bringing an object to bear on a fixture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// The body took it up, or stepped with it, within one square of the fixture.
    CarriedNear,
    /// The body stepped or turned into the fixture with it, or the fixture gave way first.
    CarriedInto,
    /// It was put or pushed next to the fixture.
    LeftNear,
    /// It was put or pushed on the fixture, which is coloured floor.
    LeftOn,
    /// The body stepped on it, with the fixture in sight.
    StoodOn,
}

/// The experiments that a life has completed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notebook {
    /// The fixtures that have been tried, by marker and relation.
    done: [[Looks; 5]; Marker::COUNT],
}

impl Notebook {
    /// No count passes this: 18 markers, with 20 looks in four relations and 6 in the other.
    pub const MOST: u32 = Marker::COUNT as u32 * (4 * 20 + FLOORS.count_ones());

    /// How many different experiments are complete.
    pub fn count(&self) -> u32 {
        let all = self.done.as_flattened();
        all.iter().map(|looks| looks.count_ones()).sum()
    }

    /// With how many looks of fixture `marker` has been in `relation`.
    pub fn tried(&self, marker: Marker, relation: Relation) -> u32 {
        self.done[marker.index()][relation as usize].count_ones()
    }

    /// Notes what one step completed. Both glances must be of the same episode.
    pub fn note(&mut self, before: &Glance, after: &Glance) {
        let facing = after.view.direction;
        let (ahead, moved) = (before.body.step(facing), before.body != after.body);
        let gave_way = |cell: &Cell| before.ground(*cell) != after.ground(*cell);
        match (before.held(), after.held()) {
            (was, Some(held)) if moved || was.is_none() => {
                let near = || after.body.near().iter();
                self.mark(held, Relation::CarriedNear, before.fixtures(near()));
                let met = near().filter(gave_way).chain(moved.then_some(ahead));
                self.mark(held, Relation::CarriedInto, before.fixtures(met));
            }
            (Some(_), Some(held)) => {
                // Without a turn, only a door that opens tells a try from a wait.
                let opened = gave_way(&ahead) && matches!(after.ground(ahead), Some([DOOR, ..]));
                if opened || facing != before.view.direction {
                    self.mark(held, Relation::CarriedInto, before.fixture(ahead));
                }
            }
            (Some(put), None) => self.leave(put, ahead, before),
            _ => {}
        }
        let Some(faced) = before.object(ahead) else {
            return;
        };
        if moved {
            self.mark(faced, Relation::StoodOn, before.fixtures(before.cells()));
        } else if before.held() == after.held() && after.object(ahead) != Some(faced) {
            self.leave(faced, ahead.step(facing), before);
        }
    }

    fn leave(&mut self, marker: Marker, cell: Cell, before: &Glance) {
        let around = cell.near().iter().filter(|&it| it != cell);
        self.mark(marker, Relation::LeftNear, before.fixtures(around));
        self.mark(marker, Relation::LeftOn, before.fixture(cell) & FLOORS);
    }

    fn mark(&mut self, marker: Marker, relation: Relation, looks: Looks) {
        self.done[marker.index()][relation as usize] |= looks;
    }

    /// Those of `looks` to which `marker` has yet to be carried, left near and left on.
    pub(super) fn undone(&self, marker: Marker, looks: Looks) -> [Looks; 3] {
        let [near, into, left_near, left_on, _] = self.done[marker.index()];
        [!(near & into), !left_near, !left_on & FLOORS].map(|open| open & looks)
    }

    pub(super) fn state_key(&self, key: &mut Vec<u8>) {
        let tried = (0..).zip(self.done.as_flattened()).filter(|it| *it.1 != 0);
        for (place, looks) in tried {
            key.push(place);
            key.extend(looks.to_le_bytes());
        }
        key.push(u8::MAX);
    }
}
