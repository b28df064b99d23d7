//! Scripted solutions and experiments. They read the true state, so no agent may call them.

use serde::{Deserialize, Serialize};

use super::pilot::Pilot;
use super::{Act, Cell, Cells, Direction, Episode, Palette, Scene, Tile, Traits};
use crate::Ending;

/// A sort of obstacle that the right object opens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Barrier {
    /// Opened by holding something that unlocks.
    Door,
    /// Opened by resting something that presses on the plate.
    Bridge,
    /// Opened by something that lights.
    Dark,
    /// Opened by something that reveals.
    Hidden,
    /// Opened by something that toggles.
    Gate,
}

impl Barrier {
    /// All five.
    pub const ALL: [Self; 5] = [
        Self::Door,
        Self::Bridge,
        Self::Dark,
        Self::Hidden,
        Self::Gate,
    ];

    /// The effect that opens it.
    pub fn effect(self) -> Traits {
        match self {
            Self::Door => Traits::UNLOCK,
            Self::Bridge => Traits::PRESS,
            Self::Dark => Traits::LIGHT,
            Self::Hidden => Traits::REVEAL,
            Self::Gate => Traits::TOGGLE,
        }
    }

    /// The usual way to try an object on it.
    pub fn method(self) -> Method {
        match self {
            Self::Door | Self::Dark | Self::Hidden => Method::Carry,
            Self::Bridge => Method::Place,
            Self::Gate => Method::Touch,
        }
    }
}

/// One square of barrier, in a gap, an alcove or a dark patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fixture {
    /// Its sort.
    pub barrier: Barrier,
    /// Its square. For a bridge that is the span, and not the plate.
    pub cell: Cell,
}

/// A way to try an object on a fixture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Fetch the object, and walk into the fixture with it.
    Carry,
    /// Fetch it, and put it on a bridge's plate or near any other fixture. From darkness, step away.
    Place,
    /// Push it on to a bridge's plate, or near any other fixture.
    Push,
    /// Walk into the object where it is, and use it if it is solid.
    Touch,
}

/// A scripted experiment, and how it turns out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Experiment {
    /// The acts, from the state in which it was planned.
    pub acts: Vec<Act>,
    /// Whether the fixture was shut before the acts and is open after them.
    pub opens: bool,
}

impl Scene {
    /// Puts `barrier` at `cell`. A bridge's plate is laid separately.
    pub fn lay(&mut self, barrier: Barrier, cell: Cell) {
        let tile = match barrier {
            Barrier::Door => Tile::Door,
            Barrier::Bridge => Tile::Bridge,
            Barrier::Hidden => Tile::Hidden,
            Barrier::Gate => Tile::Gate,
            Barrier::Dark => {
                self.dark.insert(cell);
                Tile::Floor
            }
        };
        self.set(cell, tile);
    }

    /// Every door, gate, bridge, hidden square and dark square, column by column.
    pub fn fixtures(&self) -> Vec<Fixture> {
        let fixture = |cell| {
            let barrier = match self.tile(cell) {
                Tile::Door | Tile::OpenDoor => Barrier::Door,
                Tile::Gate | Tile::OpenGate => Barrier::Gate,
                Tile::Bridge => Barrier::Bridge,
                Tile::Hidden => Barrier::Hidden,
                _ if self.dark.contains(cell) => Barrier::Dark,
                _ => return None,
            };
            Some(Fixture { barrier, cell })
        };
        self.cells().filter_map(fixture).collect()
    }
}

impl Episode {
    /// Acts that try one of the scene's objects on a fixture, whatever the outcome.
    ///
    /// `None` means that it cannot be done from here before the episode ends: the object cannot
    /// be moved that way, say, or there is no route.
    pub fn experiment(
        &self,
        object: usize,
        fixture: Fixture,
        method: Method,
    ) -> Option<Experiment> {
        self.scene.objects.get(object)?;
        let mut pilot = Pilot::new(self);
        pilot.try_on(object, fixture, method)?;
        Some(Experiment {
            opens: !self.is_open(fixture.cell) && pilot.episode.is_open(fixture.cell),
            acts: pilot.acts,
        })
    }

    /// Acts that walk the body to `cell`, if it can get there.
    pub fn route(&self, cell: Cell) -> Option<Vec<Act>> {
        let mut pilot = Pilot::new(self);
        pilot.reach(cell.into())?;
        Some(pilot.acts)
    }

    /// Acts that bring an object into the hand, if it can be fetched.
    pub fn fetch(&self, object: usize) -> Option<Vec<Act>> {
        self.scene.objects.get(object)?;
        let mut pilot = Pilot::new(self);
        pilot.fetch(object)?;
        Some(pilot.acts)
    }

    /// Acts that reach the goal in time by opening at most one barrier, if the script finds any.
    ///
    /// It finds some at the start of every generated episode that has no faults.
    pub fn solve(&self) -> Option<Vec<Act>> {
        let pilot = Pilot::new(self);
        let is_gap = |fixture: &Fixture| {
            let sides = Cells::from(fixture.cell).beside() & (self.firm | self.hidden);
            sides.len() > 1
        };
        let (gaps, rest): (Vec<_>, Vec<_>) = self.scene.fixtures().into_iter().partition(is_gap);
        let mut through = gaps.into_iter().chain(rest);
        let opened = through.find_map(|fixture| pilot.solve_through(fixture));
        opened.or_else(|| pilot.finish())
    }

    /// As [`Self::solve`], with only the acts that `palette` allows.
    pub fn solve_within(&self, palette: Palette) -> Option<Vec<Act>> {
        let is_allowed = |acts: &Vec<Act>| acts.iter().all(|&act| palette.allows(act));
        let through = |fixture: Fixture, object, method| {
            let mut pilot = Pilot::new(self);
            pilot.try_on(object, fixture, method)?;
            pilot.finish().filter(is_allowed)
        };
        self.solve().filter(is_allowed).or_else(|| {
            self.scene.fixtures().into_iter().find_map(|fixture| {
                let opens = |&it: &usize| self.traits[it].has(fixture.barrier.effect());
                (0..self.scene.objects.len())
                    .filter(opens)
                    .find_map(|object| {
                        let methods = [Method::Carry, Method::Place, Method::Push, Method::Touch];
                        methods
                            .into_iter()
                            .find_map(|it| through(fixture, object, it))
                    })
            })
        })
    }
}

impl Pilot {
    pub(super) fn solve_through(&self, fixture: Fixture) -> Option<Vec<Act>> {
        let traits = self.episode.traits.into_iter().enumerate();
        let mut openers = traits.filter(|(_, traits)| traits.has(fixture.barrier.effect()));
        openers.find_map(|(object, traits)| {
            let mut pilot = self.clone();
            let method = match fixture.barrier {
                Barrier::Gate => Method::Touch,
                barrier if traits.has(Traits::CARRY) => barrier.method(),
                _ => Method::Push,
            };
            pilot.try_on(object, fixture, method)?;
            pilot.finish()
        })
    }

    fn finish(mut self) -> Option<Vec<Act>> {
        self.reach(self.goals)?;
        (self.episode.ending == Some(Ending::Success)).then_some(self.acts)
    }

    fn try_on(&mut self, object: usize, fixture: Fixture, method: Method) -> Option<()> {
        let site = match fixture.barrier {
            Barrier::Bridge => self.episode.plates,
            _ => (fixture.cell.near() & self.episode.firm) - fixture.cell.into(),
        };
        match method {
            Method::Carry => {
                self.fetch(object)?;
                self.walk_into(fixture.cell)
            }
            Method::Place => {
                self.fetch(object)?;
                let takes = |&cell: &Cell| self.episode.takes_object(cell);
                self.put(site.iter().filter(takes).collect())?;
                let away = (self.footing() - self.goals) - self.place_of(object).near();
                let leads_away = |&way: &Direction| away.contains(self.body().step(way));
                // Only light is shown better from a distance. A reveal needs the body to stay.
                match Direction::ALL.into_iter().find(leads_away) {
                    Some(way) if fixture.barrier == Barrier::Dark => self.act(way),
                    _ => Some(()),
                }
            }
            Method::Push => {
                self.shove(object, site)?;
                match fixture.barrier {
                    Barrier::Hidden => self.reach(self.place_of(object).near()),
                    _ => Some(()),
                }
            }
            Method::Touch => {
                (self.episode.scene.held != Some(object)).then_some(())?;
                self.walk_into(self.place_of(object))?;
                match self.episode.is_walkable(object) {
                    true => Some(()),
                    false => self.act(Act::Use),
                }
            }
        }
    }
}
