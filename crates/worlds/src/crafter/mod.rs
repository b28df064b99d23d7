//! Danijar Hafner's Crafter: survive, gather and craft on a map of 64×64 cells.
//!
//! The rules are those of the `crafter` package, version 1.8, quirks included.
//! The pictures keep its layout and use tiles of our own. Unlike the package,
//! a life here is fixed by its seed and its actions.

mod art;
mod bits;
mod creatures;
mod dealing;
mod dice;
#[cfg(test)]
mod fidelity;
mod life;
mod map;
mod noise;
mod pixels;
mod player;
mod pool;
mod record;
mod roster;
mod rules;
mod scene;
mod set;
mod spawning;
mod symbols;
mod terrain;

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

pub use self::dealing::Dealing;
use self::dice::Dice;
use self::life::{DAY, Life};
use self::pixels::IMAGE;
use self::player::Player;
pub use self::pool::Pool;
use self::record::Record;
pub use self::record::crafter_score;
pub use self::rules::{ACHIEVEMENTS, HARMS, ITEMS};
use self::rules::{ACTIONS, Item};
pub use self::scene::{Scene, SceneError};
pub use self::symbols::{Sight, THINGS};
use self::terrain::Terrain;
use crate::processor::prefetch;
use crate::{
    Action, ActionSpace, Ending, Field, Frame, Layout, Observation, Spec, Step, World, WorldError,
    derive_seed,
};

static SYMBOLIC: LazyLock<Spec> = LazyLock::new(|| {
    spec(Layout {
        symbols: symbols::sizes(),
        ..Layout::default()
    })
});
static PIXELS: LazyLock<Spec> = LazyLock::new(|| {
    spec(Layout {
        image: Some(IMAGE),
        ..Layout::default()
    })
});

fn spec(layout: Layout) -> Spec {
    let counters = ITEMS.iter().map(|item| format!("inventory.{item}"));
    Spec {
        layout,
        actions: ActionSpace::Discrete(ACTIONS.iter().map(|&(name, _)| name.into()).collect()),
        senses: counters.chain(["daylight".into()]).collect(),
        measures: Record::names(),
    }
}

/// Where lives begin.
#[derive(Clone, Debug, Serialize, Deserialize)]
enum Source {
    NewMaps,
    Pool(Arc<Pool>),
    Scene(Arc<Life>),
}

/// The game of Crafter, on a new map each life unless it is given a [`Pool`].
///
/// Its senses are the sixteen counters, from `inventory.health` on, and
/// `daylight`. Achievements are measures, so no want can read them.
///
/// ```
/// use iga_worlds::{Action, Crafter, Ending, World};
///
/// let mut world = Crafter::new();
/// world.reset(7)?;
/// let ending = loop {
///     if let Some(ending) = world.step(Action::Discrete(0))?.ending {
///         break ending;
///     }
/// };
/// assert_eq!(ending, Ending::Death);
/// # Ok::<(), iga_worlds::WorldError>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Crafter {
    life: Life,
    source: Source,
    life_cap: u32,
    pixels: bool,
    random_time: bool,
}

impl Default for Crafter {
    fn default() -> Self {
        Self::new()
    }
}

impl Crafter {
    /// A world whose observation is the 83 symbols of a [`Sight`].
    pub fn new() -> Self {
        static FIRST: LazyLock<Terrain> = LazyLock::new(|| Terrain::new(0));
        Self {
            life: Life::new(FIRST.clone(), Player::new(), Dice::new(0)),
            source: Source::NewMaps,
            life_cap: 10_000,
            pixels: false,
            random_time: false,
        }
    }

    /// A world whose observation is a 64×64 picture.
    pub fn with_pixels() -> Self {
        Self {
            pixels: true,
            ..Self::new()
        }
    }

    /// Draws each life's map from `pool`. Animals and luck still differ from life to life.
    pub fn pooled(mut self, pool: Arc<Pool>) -> Self {
        self.source = Source::Pool(pool);
        self
    }

    /// Starts every life in `scene`. Luck still differs from life to life.
    pub fn staged(mut self, scene: &Scene) -> Result<Self, SceneError> {
        self.source = Source::Scene(Arc::new(scene.life()?));
        Ok(self)
    }

    /// Times a life out after `steps`, in place of 10,000.
    pub fn life_cap(mut self, steps: u32) -> Self {
        self.life_cap = steps;
        self
    }

    /// Starts each life at a time of day picked by its seed, so that short
    /// random walks show an instrument every light.
    pub fn starting_anytime(mut self) -> Self {
        self.random_time = true;
        self
    }
}

impl World for Crafter {
    fn spec(&self) -> &Spec {
        if self.pixels { &PIXELS } else { &SYMBOLIC }
    }

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        let (map_seed, dice) = (derive_seed(seed, 0), Dice::new(derive_seed(seed, 1)));
        self.life = match &self.source {
            Source::NewMaps => Life::new(Terrain::new(map_seed), Player::new(), dice),
            Source::Pool(pool) => Life::new(pool.draw(map_seed), Player::new(), dice),
            Source::Scene(start) => Life {
                dice,
                ..Life::clone(start)
            },
        };
        if self.random_time {
            self.life.time_of_day = self.life.dice.below(DAY.into()) as u16;
        }
        Ok(())
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        let (_, deed) = ACTIONS[action.index(ACTIONS.len())?];
        let reward = self.life.step(deed);
        let ending = if self.life.player[Item::Health] == 0 {
            Some(Ending::Death)
        } else {
            (self.life.record.steps >= self.life_cap).then_some(Ending::TimeOut)
        };
        Ok(Step { reward, ending })
    }

    fn prefetch(&self) {
        prefetch(std::slice::from_ref(self));
        self.life.map.prefetch(self.life.player.place);
        self.life.creatures.prefetch();
    }

    fn observe(&self, observation: Observation<'_>) {
        if self.pixels {
            pixels::draw(&self.life, observation.pixels);
        } else {
            symbols::write(&self.life, observation.symbols);
        }
    }

    fn sense(&self, readings: &mut [f64]) -> bool {
        readings[..ITEMS.len()].copy_from_slice(&self.life.player.counters.map(f64::from));
        readings[ITEMS.len()] = self.life.daylight();
        true
    }

    fn measure(&self, measures: &mut [f64]) {
        self.life.record.measure(&self.life.player, measures);
    }

    fn legend(&self) -> Vec<Field> {
        if self.pixels {
            Vec::new()
        } else {
            symbols::legend()
        }
    }

    fn render(&self) -> Option<Frame> {
        let mut frame = Frame::filled(IMAGE.width, IMAGE.height, [0; 3]);
        pixels::draw(&self.life, &mut frame.rgb);
        Some(frame)
    }

    fn fork(&self) -> Option<Box<dyn World>> {
        Some(Box::new(self.clone()))
    }

    fn state_key(&self, key: &mut Vec<u8>) -> bool {
        self.life.key(key);
        true
    }
}
