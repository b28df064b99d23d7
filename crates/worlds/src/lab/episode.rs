//! The rules: a scene in play under a deal.

use serde::{Deserialize, Serialize};

use super::{Act, Cell, Cells, Deal, Direction, LabError, MOST_OBJECTS, Role, Scene, Tile, Traits};
use crate::{Ending, Step};

/// A scene in play. A clone is a fork: it owns no heap memory, and meets the same noise.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Saved", try_from = "Saved")]
pub struct Episode {
    pub(super) scene: Scene,
    pub(super) deal: Deal,
    /// Where each object began, which is where its stain stays.
    pub(super) homes: [Cell; MOST_OBJECTS],
    pub(super) tick: u32,
    /// Whether the last act was a first push on something that resists.
    pub(super) strained: bool,
    pub(super) ending: Option<Ending>,
    /// The squares whose ground can be walked on now.
    pub(super) open: Cells,
    /// The dark squares that are not lit.
    pub(super) unseen: Cells,
    /// What each object does, faults included.
    pub(super) traits: [Traits; MOST_OBJECTS],
    /// The squares that need nothing to hold them open.
    pub(super) firm: Cells,
    pub(super) bridges: Cells,
    pub(super) plates: Cells,
    pub(super) hidden: Cells,
    /// Doors and gates, open or shut.
    pub(super) doors: Cells,
    pub(super) goals: Cells,
}

impl Episode {
    /// Starts `scene` under `deal`, if the scene can be played.
    pub fn new(scene: &Scene, deal: &Deal) -> Result<Self, LabError> {
        scene.check()?;
        Ok(Self::start(scene.clone(), deal))
    }

    pub(super) fn start(scene: Scene, deal: &Deal) -> Self {
        let mut by_tile = [Cells::NONE; 10];
        scene
            .cells()
            .for_each(|cell| by_tile[scene.tile(cell) as usize].insert(cell));
        let all = |tile: Tile| by_tile[tile as usize];
        let mut episode = Self {
            scene,
            deal: *deal,
            homes: [Cell::default(); MOST_OBJECTS],
            tick: 0,
            strained: false,
            ending: None,
            open: Cells::NONE,
            unseen: Cells::NONE,
            traits: [Traits::NONE; MOST_OBJECTS],
            firm: all(Tile::Floor)
                | all(Tile::Goal)
                | all(Tile::Plate)
                | all(Tile::OpenDoor)
                | all(Tile::OpenGate),
            bridges: all(Tile::Bridge),
            plates: all(Tile::Plate),
            hidden: all(Tile::Hidden),
            doors: all(Tile::Door) | all(Tile::OpenDoor) | all(Tile::Gate) | all(Tile::OpenGate),
            goals: all(Tile::Goal),
        };
        episode.enter(episode.scene.body);
        for (home, object) in episode.homes.iter_mut().zip(&episode.scene.objects) {
            *home = object.cell;
        }
        episode.redeal(deal);
        episode
    }

    /// Goes on from here under another deal. Before the first step, that is a cheap way to start.
    pub fn redeal(&mut self, deal: &Deal) {
        self.deal = *deal;
        for (traits, object) in self.traits.iter_mut().zip(&self.scene.objects) {
            let dealt = deal.traits[object.marker.index()];
            *traits = if object.dead {
                dealt & Traits::HANDLING
            } else {
                dealt
            };
        }
        self.settle();
    }

    /// Where everything is now.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The deal in force. No agent may see it.
    pub fn deal(&self) -> &Deal {
        &self.deal
    }

    /// Steps taken so far.
    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// How the episode ended, if it has.
    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    /// Whether the ground at `cell` is lit and can be walked on now, whatever stands there.
    pub fn is_open(&self, cell: Cell) -> bool {
        self.open.contains(cell) && !self.unseen.contains(cell)
    }

    /// Takes one act. After an ending, nothing more happens.
    pub fn step(&mut self, act: Act) -> Step {
        let mut reward = 0.0;
        if self.ending.is_none() {
            let left = self.scene.body;
            self.resolve(act);
            let caught = !self.scene.others.is_empty() && self.move_others(left);
            self.tick += 1;
            if caught {
                (reward, self.ending) = (-1.0, Some(Ending::Death));
            } else if self.scene.tile(self.scene.body) == Tile::Goal {
                reward = 1.0 - 0.9 * (f64::from(self.tick) / f64::from(self.scene.limit));
                self.ending = Some(Ending::Success);
            } else if self.tick >= self.scene.limit {
                self.ending = Some(Ending::TimeOut);
            }
        }
        let ending = self.ending;
        Step { reward, ending }
    }

    /// Takes each act in turn, and returns the sum of the rewards.
    pub fn play(&mut self, acts: &[Act]) -> f64 {
        acts.iter().map(|&act| self.step(act).reward).sum()
    }

    fn resolve(&mut self, act: Act) {
        let strained = std::mem::take(&mut self.strained);
        if let Some(way) = act.direction() {
            self.walk(way);
            return self.settle();
        }
        let faced = self.scene.body.step(self.scene.facing);
        match (act, self.scene.object_at(faced), self.scene.held) {
            (Act::PickUp, Some(object), None) if self.traits[object].has(Traits::CARRY) => {
                self.scene.held = Some(object);
                self.scene.objects[object].cell = self.scene.body;
            }
            (Act::PutDown, None, Some(held)) if self.takes_object(faced) => {
                self.scene.held = None;
                self.scene.objects[held].cell = faced;
            }
            (Act::Use, Some(object), _) => self.work(object),
            (Act::Use, None, Some(_)) => self.try_door(faced),
            (Act::Push, Some(object), _) if self.traits[object].has(Traits::PUSH) => {
                let beyond = faced.step(self.scene.facing);
                if self.takes_object(beyond) {
                    self.strained = !strained && self.traits[object].has(Traits::RESIST);
                    if !self.strained {
                        self.scene.objects[object].cell = beyond;
                    }
                }
            }
            _ => return,
        }
        self.settle();
    }

    fn walk(&mut self, way: Direction) {
        self.scene.facing = way;
        let ahead = self.scene.body.step(way);
        self.try_door(ahead);
        if !self.is_open(ahead) || self.other_at(ahead) {
            return;
        }
        match self.scene.object_at(ahead) {
            None => self.enter(ahead),
            Some(object) if self.is_walkable(object) => {
                self.enter(ahead);
                self.work(object);
            }
            Some(_) => {}
        }
    }

    fn enter(&mut self, cell: Cell) {
        self.scene.body = cell;
        if let Some(held) = self.scene.held {
            self.scene.objects[held].cell = cell;
        }
    }

    fn try_door(&mut self, cell: Cell) {
        if self.scene.tile(cell) == Tile::Door
            && let Some(held) = self.scene.held
            && (self.traits[held].has(Traits::UNLOCK) || self.scene.lax.contains(cell))
        {
            self.scene.set(cell, Tile::OpenDoor);
            self.firm.insert(cell);
            self.open.insert(cell);
        }
    }

    /// Toggles the gates that answer to this object.
    fn work(&mut self, object: usize) {
        let gates = match self.traits[object].has(Traits::TOGGLE) {
            true => self.doors,
            false => self.scene.lax,
        };
        for cell in gates.iter() {
            match self.scene.tile(cell) {
                Tile::Gate => {
                    self.scene.set(cell, Tile::OpenGate);
                    self.firm.insert(cell);
                }
                Tile::OpenGate => {
                    self.scene.set(cell, Tile::Gate);
                    self.firm = self.firm - cell.into();
                }
                _ => {}
            }
        }
    }

    /// Even a dead switch can be walked on.
    pub(super) fn is_walkable(&self, object: usize) -> bool {
        self.deal.traits[self.scene.objects[object].marker.index()].has(Traits::TOGGLE)
    }

    pub(super) fn other_at(&self, cell: Cell) -> bool {
        self.scene.others.iter().any(|other| other.cell == cell)
    }

    /// Whether an object can be put or pushed on `cell`.
    pub(super) fn takes_object(&self, cell: Cell) -> bool {
        matches!(self.scene.tile(cell), Tile::Floor | Tile::Plate)
            && self.scene.object_at(cell).is_none()
            && !self.other_at(cell)
    }

    /// Recomputes bridges, light and reveals from where things are.
    pub(super) fn settle(&mut self) {
        let scene = &self.scene;
        let around_body = scene.body.near();
        let [mut lit, mut revealed, mut spanned] = [Cells::NONE; 3];
        for (index, (object, traits)) in scene.objects.iter().zip(self.traits).enumerate() {
            // A lax fixture takes any object for one that has the effect.
            let reach = |effect, cells: Cells| match traits.has(effect) {
                true => cells,
                false => cells & scene.lax,
            };
            lit |= reach(Traits::LIGHT, object.cell.near());
            if around_body.contains(object.cell) {
                revealed |= reach(Traits::REVEAL, object.cell.near());
            }
            if self.plates.contains(object.cell) && scene.held != Some(index) {
                spanned |= reach(Traits::PRESS, self.bridges);
            }
        }
        let mut occupied = Cells::from(scene.body);
        for other in &scene.others {
            occupied.insert(other.cell);
            if other.role == Role::Helper && self.plates.contains(other.cell) {
                spanned = self.bridges;
            }
        }
        self.open = self.firm | spanned | (revealed & self.hidden) | occupied;
        self.unseen = scene.dark - lit;
    }
}

/// What cannot be worked out again.
#[derive(Serialize, Deserialize)]
struct Saved {
    scene: Scene,
    deal: Deal,
    homes: [Cell; MOST_OBJECTS],
    tick: u32,
    strained: bool,
    ending: Option<Ending>,
}

impl From<Episode> for Saved {
    fn from(episode: Episode) -> Self {
        Self {
            scene: episode.scene,
            deal: episode.deal,
            homes: episode.homes,
            tick: episode.tick,
            strained: episode.strained,
            ending: episode.ending,
        }
    }
}

impl TryFrom<Saved> for Episode {
    type Error = LabError;

    fn try_from(saved: Saved) -> Result<Self, LabError> {
        if saved.tick >= saved.scene.limit && saved.ending.is_none() {
            return Err(LabError::Scene("it is past its time limit".into()));
        }
        Ok(Self {
            homes: saved.homes,
            tick: saved.tick,
            strained: saved.strained,
            ending: saved.ending,
            ..Self::new(&saved.scene, &saved.deal)?
        })
    }
}
