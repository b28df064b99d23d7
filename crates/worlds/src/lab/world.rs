//! The Lab as a [`World`], for batches, training and the drive.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::picture::TILE;
use super::{Act, Life, Role};
use crate::{
    Action, ActionSpace, Ending, Field, Frame, ImageShape, Layout, Observation, Spec, Step, World,
    WorldError, vectorised,
};

const SENSES: [&str; 5] = ["holding", "open_doors", "lava", "unseen", "goal_distance"];
const MEASURES: [&str; 2] = ["solved", "caught"];
/// How many types, colours and states a square can show.
const TRIPLE: [u16; 3] = [11, 6, 3];
const RENDERED_TILE: usize = 32;

/// The form of a Lab's observations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ViewKind {
    /// Symbols: `image`, `under`, `hand` and `direction`, as `Episode::observe` writes them.
    #[default]
    Full,
    /// Symbols: MiniGrid's 7×7×3 image, and `direction`.
    Ego7,
    /// A picture in tiles of 8 pixels, with a last row of tiles for the hand and the facing.
    Rgb,
}

/// A [`Life`] behind the [`World`] trait, where each of the trait's lives is one episode.
///
/// A reset starts the first episode of its seed's deal, unless the Lab is
/// [holding one deal](Self::holding_deal).
#[derive(Clone, Debug)]
pub struct Lab {
    life: Life,
    view: ViewKind,
    holds_deal: bool,
    spec: Arc<Spec>,
}

impl Lab {
    /// A world that goes on from where `life` is.
    pub fn new(life: Life, view: ViewKind) -> Self {
        let side = life.settings().level.side();
        let symbols = |squares: usize| Layout {
            symbols: [TRIPLE.repeat(squares), vec![4]].concat(),
            ..Layout::default()
        };
        let layout = match view {
            ViewKind::Full => symbols(2 * side * side + 1),
            ViewKind::Ego7 => symbols(7 * 7),
            ViewKind::Rgb => Layout {
                image: Some(ImageShape {
                    height: (side + 1) * TILE,
                    width: side * TILE,
                    channels: 3,
                    tile: TILE,
                }),
                ..Layout::default()
            },
        };
        let name = |act: Act| match life.settings().shuffle_actions {
            true => format!("action_{}", act as usize),
            false => act.name().into(),
        };
        let spec = Arc::new(Spec {
            layout,
            actions: ActionSpace::Discrete(Act::ALL.map(name).into()),
            senses: SENSES.map(String::from).into(),
            measures: MEASURES.map(String::from).into(),
        });
        Self {
            life,
            view,
            holds_deal: false,
            spec,
        }
    }

    /// Keeps the life's deal through every reset, whose seed then numbers the episode.
    ///
    /// A learner without memory needs this: it can learn what a marker does only in its weights.
    pub fn holding_deal(mut self) -> Self {
        self.holds_deal = true;
        self
    }

    /// Whether resets keep the deal.
    pub fn holds_deal(&self) -> bool {
        self.holds_deal
    }

    /// The life.
    pub fn life(&self) -> &Life {
        &self.life
    }

    /// The life, to start episodes of one's choice or restore one of the same level.
    pub fn life_mut(&mut self) -> &mut Life {
        &mut self.life
    }
}

impl World for Lab {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        match self.holds_deal {
            true => self.life.start_episode(seed),
            false => self.life.restart(seed),
        }
        Ok(())
    }

    #[inline]
    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        Ok(self.life.step(action.index(Act::ALL.len())?))
    }

    fn observe(&self, observation: Observation<'_>) {
        let episode = self.life.episode();
        match self.view {
            ViewKind::Full => episode.observe(observation.symbols),
            ViewKind::Ego7 => {
                let (triples, direction) = observation.symbols.as_chunks_mut();
                let columns = triples.as_chunks_mut().0.try_into();
                episode.look_ahead(columns.expect("the spec has 7 × 7 triples"));
                direction[0] = episode.scene.facing as u8;
            }
            ViewKind::Rgb => episode.paint(observation.pixels),
        }
    }

    /// Each reading can be counted off the full view, so none tells more than it does.
    fn sense(&self, readings: &mut [f64]) -> bool {
        let episode = self.life.episode();
        let body = episode.scene.body;
        let goal = episode.goals.iter().next().unwrap_or(body);
        // The oldest processors have no instruction that counts bits.
        vectorised(
            #[inline(always)]
            || {
                let counts = [
                    usize::from(episode.scene.held.is_some()),
                    (episode.doors & episode.open).len(),
                    (episode.bridges - episode.open).len(),
                    episode.unseen.len() - usize::from(episode.unseen.contains(body)),
                    body.x().abs_diff(goal.x()) + body.y().abs_diff(goal.y()),
                ];
                readings.copy_from_slice(&counts.map(|count| f64::from(count as u32)));
            },
        );
        true
    }

    fn measure(&self, measures: &mut [f64]) {
        let ending = self.life.episode().ending();
        measures.copy_from_slice(
            &[Ending::Success, Ending::Death].map(|it| f64::from(ending == Some(it))),
        );
    }

    fn legend(&self) -> Vec<Field> {
        super::legend::fields(self.view, self.life.settings().level.side())
    }

    fn render(&self) -> Option<Frame> {
        Some(self.life.episode().picture(RENDERED_TILE))
    }

    fn fork(&self) -> Option<Box<dyn World>> {
        Some(Box::new(self.clone()))
    }

    /// The goal's pay falls with the clock, so equal keys agree on all but the size of that pay.
    fn state_key(&self, key: &mut Vec<u8>) -> bool {
        let episode = self.life.episode();
        let scene = episode.scene();
        // These two fix all that does not change within an episode.
        key.extend(self.life.seed().to_le_bytes());
        key.extend(self.life.episode_number().to_le_bytes());
        key.extend(episode.doors.iter().map(|cell| scene.tile(cell) as u8));
        let things = scene.objects.iter().map(|object| object.cell);
        for cell in things
            .chain(scene.others.iter().map(|other| other.cell))
            .chain([scene.body])
        {
            key.extend([cell.x() as u8, cell.y() as u8]);
        }
        let held = scene.held.map_or(0, |held| held as u8 + 1);
        let caught = episode.ending() == Some(Ending::Death);
        key.extend([
            scene.facing as u8,
            held,
            episode.strained.into(),
            caught.into(),
        ]);
        let follows_noise = |role| matches!(role, Role::Wanderer | Role::Mimic);
        if scene.others.iter().any(|other| follows_noise(other.role)) {
            key.extend(episode.tick().to_le_bytes());
        }
        true
    }
}
