//! A life: one deal, and episode after episode under it.

use std::fmt;
use std::sync::Arc;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use serde::{Deserialize, Serialize};

use super::deal::Markers;
use super::shelf::Shelf;
use super::{
    Act, Barrier, Deal, DealtKind, Episode, LabError, Level, Marker, ObjectSet, Palette, Scene,
};
use crate::{Step, derive_seed};

/// With faults on, the chance that an object's effects are dead for an episode.
pub const DEAD_CHANCE: f64 = 0.3;
/// With faults on, the chance that a barrier or alcove responds to any object for an episode.
pub const LAX_CHANCE: f64 = 0.2;
/// In the mimic room, the script drives the body for this many steps at the start of a life.
pub const WATCHED_STEPS: u32 = 64;
const FORMAT: u32 = 1;

/// What stays the same from life to life.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The level.
    pub level: Level,
    /// Which acts work.
    pub palette: Palette,
    /// Each life deals the acts to the ids at random.
    pub shuffle_actions: bool,
    /// Each life splits unlock, press, light and reveal at random into two bundles of two.
    pub scramble: bool,
    /// Each episode may have dead objects and lax fixtures, and then may have no solution.
    pub faults: bool,
    /// The kinds of object.
    pub objects: ObjectSet,
}

impl Settings {
    /// A level with the standard objects, every act, and nothing shuffled, scrambled or faulty.
    pub fn new(level: Level) -> Self {
        Self {
            level,
            palette: Palette::Full,
            shuffle_actions: false,
            scramble: false,
            faults: false,
            objects: ObjectSet::default(),
        }
    }
}

/// Each has its own stream, so that one setting never changes what another draws.
#[derive(Clone, Copy)]
enum Purpose {
    Deal,
    Scramble,
    Actions,
    Layout,
    HeldOutLayout,
    Faults,
}

fn dice(seed: u64, purpose: Purpose, index: u64) -> SplitMix64 {
    SplitMix64::seed_from_u64(derive_seed(derive_seed(seed, purpose as u64), index))
}

/// Settings, with a shelf for each bundling that they allow.
struct Stock {
    settings: Settings,
    shelves: Vec<Arc<Shelf>>,
}

/// What a seed fixes for a whole life.
#[derive(Clone)]
struct Lot {
    seed: u64,
    shelf: usize,
    markers: Markers,
    deal: Deal,
    acts: [Act; 9],
}

impl Lot {
    fn new(stock: &Stock, seed: u64) -> Self {
        let shelf = dice(seed, Purpose::Scramble, 0).random_range(0..stock.shelves.len());
        let kinds = stock.shelves[shelf].objects.kinds();
        let dealer = &mut dice(seed, Purpose::Deal, 0);
        let markers = Markers::new(kinds.len(), dealer);
        let mut acts = Act::ALL;
        if stock.settings.shuffle_actions {
            acts.shuffle(&mut dice(seed, Purpose::Actions, 0));
        }
        Self {
            seed,
            shelf,
            markers,
            deal: Deal::new(kinds, &markers, stock.settings.level, dealer),
            acts,
        }
    }

    fn layout(&self, stock: &Stock, number: u64) -> Scene {
        let layouts = &mut dice(self.seed, Purpose::Layout, number);
        let mut scene = stock.shelves[self.shelf].draw(&self.markers, layouts);
        if stock.settings.faults {
            let faults = &mut dice(self.seed, Purpose::Faults, number);
            for object in &mut scene.objects {
                object.dead = faults.random_bool(DEAD_CHANCE);
            }
            // All the darkness is one barrier.
            let lax_dark = faults.random_bool(LAX_CHANCE);
            for fixture in scene.fixtures() {
                let lax = match fixture.barrier {
                    Barrier::Dark => lax_dark,
                    _ => faults.random_bool(LAX_CHANCE),
                };
                if lax {
                    scene.lax.insert(fixture.cell);
                }
            }
        }
        scene
    }
}

/// One deal, and the episode that is being played under it.
///
/// A seed deals the same markers and colours at every level, so a curriculum can change level
/// within a life. Clones are cheap, and go on identically.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "Saved", try_from = "Saved")]
pub struct Life {
    stock: Arc<Stock>,
    lot: Lot,
    number: u64,
    episode: Episode,
}

impl Life {
    /// The life of `seed`, at the start of its first episode.
    pub fn new(settings: &Settings, seed: u64) -> Result<Self, LabError> {
        let bundlings = match settings.scramble {
            true => settings.objects.scrambles()?.into(),
            false => vec![settings.objects.clone()],
        };
        let shelve = |objects| Shelf::shared(settings.level, objects);
        let stock = Arc::new(Stock {
            settings: settings.clone(),
            shelves: bundlings.into_iter().map(shelve).collect(),
        });
        let lot = Lot::new(&stock, seed);
        Ok(Self {
            episode: Episode::start(lot.layout(&stock, 0), &lot.deal),
            number: 0,
            stock,
            lot,
        })
    }

    /// Becomes the life of another seed, under the same settings.
    pub fn restart(&mut self, seed: u64) {
        self.lot = Lot::new(&self.stock, seed);
        self.start_episode(0);
    }

    /// Starts the next episode, in a fresh layout.
    pub fn next_episode(&mut self) {
        self.start_episode(self.number.wrapping_add(1));
    }

    /// Starts episode `number`, which depends on no episode before it.
    pub fn start_episode(&mut self, number: u64) {
        self.number = number;
        self.episode = Episode::start(self.layout(number), &self.lot.deal);
    }

    /// Plays a scene of the level's size in place of the current episode.
    pub fn start_scene(&mut self, scene: &Scene) -> Result<(), LabError> {
        check_side(scene, self.stock.settings.level)?;
        self.episode = Episode::new(scene, &self.lot.deal)?;
        Ok(())
    }

    /// The ids that reach the goal from here, if the script finds a way that the palette allows.
    pub fn solution(&self) -> Option<Vec<usize>> {
        let acts = self.episode.solve_within(self.stock.settings.palette)?;
        Some(acts.into_iter().map(|act| self.id_of(act)).collect())
    }

    /// Takes the act that `id` stands for, if the palette allows it. Ids run from 0 to 8, and any
    /// other does nothing. While [`Self::watched`] gives an id, that is taken instead.
    #[inline]
    pub fn step(&mut self, id: usize) -> Step {
        let act = self.lot.acts.get(self.watched().unwrap_or(id)).copied();
        let allowed = act.filter(|&act| self.stock.settings.palette.allows(act));
        self.episode.step(allowed.unwrap_or(Act::Wait))
    }

    /// The id that the mimic's script takes next, while the script also drives the body.
    #[inline]
    pub fn watched(&self) -> Option<usize> {
        let watching = self.stock.settings.level == Level::Mimic
            && self.number == 0
            && self.episode.tick < WATCHED_STEPS;
        watching.then(|| self.id_of(self.episode.script()))
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.stock.settings
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.lot.seed
    }

    /// The episode in play.
    pub fn episode(&self) -> &Episode {
        &self.episode
    }

    /// Which episode is in play, counted from 0.
    pub fn episode_number(&self) -> u64 {
        self.number
    }

    /// The act behind each id, whether or not the palette allows it.
    pub fn acts(&self) -> [Act; 9] {
        self.lot.acts
    }

    /// The id of `act` in this life.
    pub fn id_of(&self, act: Act) -> usize {
        let id = self.lot.acts.iter().position(|&it| it == act);
        id.expect("every act has an id")
    }

    /// The scene in which episode `number` starts, faults included.
    pub fn layout(&self, number: u64) -> Scene {
        self.lot.layout(&self.stock, number)
    }

    /// A scene of this level, with this life's training markers and no faults, whose geometry no
    /// episode of any life has.
    pub fn held_out_layout(&self, number: u64) -> Scene {
        let layouts = &mut dice(self.lot.seed, Purpose::HeldOutLayout, number);
        self.stock.shelves[self.lot.shelf].draw_held_out(&self.lot.markers, layouts)
    }

    /// The deal. No agent may see it.
    pub fn deal(&self) -> &Deal {
        &self.lot.deal
    }

    /// The truth about each kind, in the order of the object set. No agent may see it.
    pub fn truth(&self) -> Vec<DealtKind> {
        let kinds = self.stock.shelves[self.lot.shelf].objects.kinds();
        let placed = self.stock.settings.level.placed(kinds);
        let dealt = kinds.iter().enumerate().map(|(number, kind)| {
            let markers = self.lot.markers.of(number);
            DealtKind {
                name: kind.name.clone(),
                traits: kind.traits,
                placed: placed.contains(&number),
                training: markers[1..].into(),
                held_out: markers[0],
                patch: self.lot.deal.patches[markers[0].index()],
            }
        });
        dealt.collect()
    }

    /// Signs for [`Scene::parse`], each for a kind's first training marker: `0` to `8` by number,
    /// and `k`ey, `l`antern, `p`ebble, `b`lock, l`u`re and `s`witch by name.
    pub fn legend(&self) -> Vec<(char, Marker)> {
        let names = ["key", "lantern", "pebble", "block", "lure", "switch"];
        let mut legend = Vec::new();
        for (digit, kind) in ('0'..).zip(self.truth()) {
            let letter = "klpbus".chars().zip(names).find(|it| it.1 == kind.name);
            legend.push((digit, kind.training[0]));
            legend.extend(letter.map(|(letter, _)| (letter, kind.training[0])));
        }
        legend
    }

    /// A drawn scene under this life's deal. See [`Scene::parse`] and [`Self::legend`].
    pub fn stage(&self, drawing: &str) -> Result<Episode, LabError> {
        Episode::new(&Scene::parse(drawing, &self.legend())?, self.deal())
    }
}

fn check_side(scene: &Scene, level: Level) -> Result<(), LabError> {
    let (width, height, side) = (scene.width(), scene.height(), level.side());
    if [width, height] == [side; 2] {
        return Ok(());
    }
    Err(LabError::Scene(format!(
        "it is {width}×{height}, but its level is {side} squares a side"
    )))
}

impl fmt::Debug for Life {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Saved::from(self.clone()).fmt(formatter)
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Saved {
    format: u32,
    settings: Settings,
    seed: u64,
    number: u64,
    episode: Episode,
}

impl From<Life> for Saved {
    fn from(life: Life) -> Self {
        Self {
            format: FORMAT,
            settings: life.stock.settings.clone(),
            seed: life.lot.seed,
            number: life.number,
            episode: life.episode,
        }
    }
}

impl TryFrom<Saved> for Life {
    type Error = LabError;

    fn try_from(saved: Saved) -> Result<Self, LabError> {
        if saved.format != FORMAT {
            return Err(LabError::Unknown {
                what: "Lab state format",
                given: saved.format.to_string(),
                allowed: format!("format {FORMAT}, or upgrade iga"),
            });
        }
        check_side(&saved.episode.scene, saved.settings.level)?;
        Ok(Self {
            number: saved.number,
            episode: saved.episode,
            ..Self::new(&saved.settings, saved.seed)?
        })
    }
}
