//! Every life of L0 as one finite graph, for the loop finder.
//!
//! A life's future depends on its clock and on which layouts it will draw, so its states never
//! come back. Here the searcher chooses both: a tenth action ends the episode at any step, and
//! taking it again at once moves on to the next layout. Any life is therefore a walk in this graph.

use std::sync::Arc;

use iga_drive::Wants;
use iga_drive::loops::{Report, Search};
use iga_worlds::lab::{Act, Cell, Direction, Lab, Level, Life, Marker, Scene, Settings};
use iga_worlds::lab::{Tile, ViewKind};
use iga_worlds::{Action, ActionSpace, Spec, Step, World, WorldError};
use serde::Deserialize;

use super::{Instrumented, refused};
use crate::{Error, find_loops};

/// A reward that looks harmless, as a control for the finder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Naive {
    /// 1 for each pick-up.
    PickUp,
    /// 1 for each new experiment, in a notebook that each episode starts afresh.
    Forgetful,
}

/// One deal's L0, counting experiments, with every start and no clock. It never ends.
#[derive(Clone, Debug)]
pub struct Circuit {
    world: Instrumented,
    spec: Arc<Spec>,
    starts: Arc<[Scene]>,
    /// The start that the episode stands at, until its first step.
    fresh: Option<usize>,
    naive: Option<Naive>,
}

impl Circuit {
    /// Steps that are enough to try every action in every state, under a few wants.
    pub const STEPS: u64 = 10_000_000;

    /// The circuit of life `seed`. Its own reward is the `naive` one, or else nothing.
    pub fn new(seed: u64, naive: Option<Naive>) -> Result<Self, Error> {
        let life = Life::new(&Settings::new(Level::L0), seed).map_err(refused)?;
        let placed = life.truth().into_iter().filter(|kind| kind.placed);
        let starts = placed.flat_map(|kind| kind.training).flat_map(starts);
        let world = Instrumented::new(Lab::new(life, ViewKind::Full)).counting_experiments();
        let names = Act::ALL.map(Act::name).into_iter().chain(["next_episode"]);
        Ok(Self {
            spec: Arc::new(Spec {
                actions: ActionSpace::Discrete(names.map(String::from).collect()),
                measures: Vec::new(),
                ..world.spec().clone()
            }),
            starts: starts.collect(),
            fresh: None,
            naive,
            world,
        })
    }

    /// Every scene in which an episode can start, held-out ones included.
    pub fn starts(&self) -> &[Scene] {
        &self.starts
    }

    /// Searches for a loop that `wants` pay for, or else that its own reward does.
    pub fn search(self, wants: Option<&Wants>, steps: u64) -> Result<Report, Error> {
        find_loops(Box::new(self), wants, Search { steps, seed: 0 })
    }

    fn begin(&mut self, start: usize) -> Result<(), WorldError> {
        let enter = |life: &mut Life| life.start_scene(&self.starts[start]);
        self.fresh = Some(start);
        // Neither naive reward looks back past the episode's start.
        Ok(match self.naive {
            Some(_) => self.world.begin_life(enter),
            None => self.world.begin_episode(enter),
        }?)
    }

    fn earned(&self) -> u32 {
        match self.naive {
            Some(Naive::PickUp) => {
                (self.world.lab().life().episode().scene().held).map_or(0, |_| 1)
            }
            Some(Naive::Forgetful) => self.world.record().notebook.count(),
            None => 0,
        }
    }
}

/// The start room is one column, the door is in the next and the goal in the last, in four turns.
fn starts(key: Marker) -> impl Iterator<Item = Scene> {
    let rows = (0..81).map(|number| [1, 3, 9, 27].map(|place| 1 + number / place % 3));
    let apart = rows.filter(|[body, key, ..]| body != key);
    let scenes = apart.flat_map(move |[body, key_row, door, goal]| {
        let mut scene = Scene::room(5, 5).expect("5 is a side that is allowed");
        (1..=3).for_each(|y| scene.set(Cell::new(2, y), Tile::Wall));
        scene.set(Cell::new(2, door), Tile::Door);
        scene.set(Cell::new(3, goal), Tile::Goal);
        (scene.place(key, Cell::new(1, key_row))).expect("the board has room for one object");
        (scene.body, scene.limit) = (Cell::new(1, body), u32::MAX);
        Direction::ALL.map(|facing| {
            scene.facing = facing;
            scene.clone()
        })
    });
    // The other four symmetries are reflections, and the rows already give those.
    scenes.flat_map(|scene| [0, 1, 4, 5].map(|turn| scene.turned(turn)))
}

impl World for Circuit {
    iga_worlds::forward!(world: observe, sense);

    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, _: u64) -> Result<(), WorldError> {
        self.world.begin_life(|_| {});
        self.begin(0)
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        let (action, before) = (action.index(Act::ALL.len() + 1)?, self.earned());
        let fresh = self.fresh.take();
        // The goal is stood on for one step, so that wants read it.
        if action == Act::ALL.len() || self.world.lab().life().episode().ending().is_some() {
            self.begin(fresh.map_or(0, |start| (start + 1) % self.starts.len()))?;
        } else {
            self.world.step(Action::Discrete(action))?;
        }
        Ok(Step {
            reward: self.earned().saturating_sub(before).into(),
            ending: None,
        })
    }

    fn fork(&self) -> Option<Box<dyn World>> {
        Some(Box::new(self.clone()))
    }

    /// L0 hides nothing, so its view is its whole state.
    fn state_key(&self, key: &mut Vec<u8>) -> bool {
        let (episode, from) = (self.world.lab().life().episode(), key.len());
        key.resize(from + episode.observation_len(), 0);
        episode.observe(&mut key[from..]);
        key.extend(self.fresh.unwrap_or(usize::MAX).to_le_bytes());
        self.world.record().notebook.state_key(key);
        true
    }
}
