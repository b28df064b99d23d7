//! A count-based bonus for novelty, after Bellemare and others (2016), as a baseline.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use iga_worlds::lab::{Cell, Episode};
use iga_worlds::{Action, Observations, Step, World, WorldError};
use serde::Deserialize;

use crate::lab::Instrumented;

/// What counts as the same state.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Over {
    /// The policy's own observation.
    Shown,
    /// The full view.
    Full,
    /// MiniGrid's 7×7 view.
    Ego7,
    /// The hand, and the nine squares around the body.
    Near,
    /// The hand, and both layers of the faced square.
    Faced,
}

/// How long counts last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Span {
    Episode,
    #[default]
    Life,
    Training,
}

/// The nth visit to a state pays n to the minus `power`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Bonus {
    over: Over,
    #[serde(default)]
    span: Span,
    #[serde(default = "square_root")]
    pub power: f64,
}

fn square_root() -> f64 {
    0.5
}

type Visits = Arc<Mutex<HashMap<u64, u32>>>;

/// A Lab that pays the bonus, and nothing else.
pub(super) struct Novel {
    world: Instrumented,
    bonus: Bonus,
    visits: Visits,
    shown: Observations,
}

impl Bonus {
    pub fn worlds(self, world: &Instrumented, count: usize) -> Vec<Novel> {
        let shared = Visits::default();
        let novel = |_| Novel {
            world: world.clone(),
            bonus: self,
            visits: match self.span {
                Span::Training => shared.clone(),
                _ => Visits::default(),
            },
            shown: Observations::new(&world.spec().layout, 1),
        };
        (0..count).map(novel).collect()
    }
}

impl Novel {
    fn state(&mut self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let episode = self.world.lab().life().episode();
        let (body, facing) = (episode.scene().body, episode.scene().facing);
        match self.bonus.over {
            Over::Shown => {
                self.world.observe(self.shown.row(0));
                (&self.shown.symbols, &self.shown.pixels).hash(&mut hasher);
            }
            Over::Full => {
                let view = episode.view();
                (view.image.as_flattened(), view.hand, facing).hash(&mut hasher);
            }
            Over::Ego7 => (episode.ego7().as_flattened().as_flattened()).hash(&mut hasher),
            Over::Near => hash_squares(episode, body.near().iter(), &mut hasher),
            Over::Faced => hash_squares(episode, [body.step(facing)].into_iter(), &mut hasher),
        }
        hasher.finish()
    }

    /// Counts a visit, and gives its bonus.
    fn visit(&mut self) -> f64 {
        let state = self.state();
        let mut visits = self.visits.lock().unwrap_or_else(PoisonError::into_inner);
        let is_new_episode = self.world.lab().life().episode().tick() == 0;
        if is_new_episode && self.bonus.span == Span::Episode {
            visits.clear();
        }
        let count = visits.entry(state).or_default();
        *count = count.saturating_add(1);
        f64::from(*count).powf(-self.bonus.power)
    }
}

fn hash_squares(episode: &Episode, cells: impl Iterator<Item = Cell>, hasher: &mut impl Hasher) {
    let view = episode.view();
    hasher.write(&view.hand);
    for cell in cells.filter(|&cell| episode.scene().contains(cell)) {
        hasher.write([view.top(cell), view.beneath(cell)].as_flattened());
    }
}

impl World for Novel {
    iga_worlds::forward!(world: spec, observe, sense, measure);

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        self.world.reset(seed)?;
        if self.bonus.span != Span::Training {
            self.visits = Visits::default();
        }
        self.visit();
        Ok(())
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        let ending = self.world.step(action)?.ending;
        let reward = self.visit();
        Ok(Step { reward, ending })
    }
}
