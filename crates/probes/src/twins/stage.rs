//! What twins are drawn from: a life's markers, its held-out layouts and seeded dice.

use std::cell::OnceCell;

use iga_worlds::derive_seed;
use iga_worlds::lab::{Cell, Cells, Deal, DealtKind, Life, Marker, Scene, Tile, Traits};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::Family;

/// Held-out layouts that a battery draws on. Turns, slots and markers make each into hundreds.
const LAYOUTS: usize = 96;
/// Keeps these streams apart from those that the life draws from the same seed.
const PROBES: u64 = u64::from_be_bytes(*b"probes  ");

/// Each has its own dice, so that one family never changes another.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Order,
    Choices,
    Family(Family),
}

impl Stream {
    pub fn dice(self, life: &Life) -> SplitMix64 {
        let index = match self {
            Self::Order => 0,
            Self::Choices => 1,
            Self::Family(family) => 2 + family as u64,
        };
        SplitMix64::seed_from_u64(derive_seed(derive_seed(life.seed(), PROBES), index))
    }
}

/// A life's first held-out layouts, each made when first drawn.
pub(crate) struct Layouts<'a> {
    life: &'a Life,
    scenes: Vec<OnceCell<Scene>>,
}

impl<'a> Layouts<'a> {
    pub fn new(life: &'a Life) -> Self {
        let scenes = vec![OnceCell::new(); LAYOUTS];
        Self { life, scenes }
    }
}

/// The kinds that a life's level places.
pub(super) struct Cast(pub Vec<DealtKind>);

impl Cast {
    pub fn new(life: &Life) -> Self {
        Self(life.truth().into_iter().filter(|it| it.placed).collect())
    }

    /// The same kinds, played by their held-out markers.
    pub fn held_out(&self) -> Self {
        let recast = |kind: &DealtKind| DealtKind {
            training: vec![kind.held_out],
            ..kind.clone()
        };
        Self(self.0.iter().map(recast).collect())
    }

    /// The markers of the kinds that fit.
    pub fn markers(&self, fits: impl Fn(&DealtKind) -> bool) -> Vec<Marker> {
        let kinds = self.0.iter().filter(|kind| fits(kind));
        kinds.flat_map(|kind| kind.training.clone()).collect()
    }

    /// The markers that have all of `wanted` and none of `unwanted`.
    pub fn with(&self, wanted: Traits, unwanted: Traits) -> Vec<Marker> {
        self.markers(|kind| kind.traits.has(wanted) && !kind.traits.has_any(unwanted))
    }
}

/// One family's dice, and what they draw from.
pub(super) struct Stage<'a> {
    pub life: &'a Life,
    /// The life's deal with every effect removed. Scripts are planned under it, so that they do
    /// not depend on what is being asked.
    pub inert: Deal,
    pub dice: SplitMix64,
    layouts: &'a [OnceCell<Scene>],
    training: Vec<Marker>,
}

impl<'a> Stage<'a> {
    pub fn new(layouts: &'a Layouts<'a>, stream: Stream) -> Self {
        let life = layouts.life;
        let mut inert = *life.deal();
        inert.traits = inert.traits.map(|traits| traits & Traits::HANDLING);
        Self {
            life,
            inert,
            dice: stream.dice(life),
            layouts: &layouts.scenes,
            training: Cast::new(life).markers(|_| true),
        }
    }

    pub fn coin(&mut self) -> bool {
        self.dice.random()
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.dice);
    }

    pub fn pick<T: Copy>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        Vec::from_iter(items).choose(&mut self.dice).copied()
    }

    /// The top of `deck`, which is refilled from `all` when it runs out.
    pub fn deal_from(&mut self, deck: &mut Vec<Marker>, all: &[Marker]) -> Marker {
        if deck.is_empty() {
            deck.extend(all);
            self.shuffle(deck);
        }
        deck.pop().expect("a variant has markers for each part")
    }

    /// A held-out layout as it comes, turned at random.
    pub fn layout(&mut self) -> Scene {
        let number = self.dice.random_range(0..LAYOUTS);
        let scene = self.layouts[number].get_or_init(|| self.life.held_out_layout(number as u64));
        scene.turned(self.dice.random())
    }

    /// A held-out layout with no other figure, in which object 0 is the first of `twins`.
    ///
    /// The rest share neither marker nor tint with just one twin, which would tell them apart.
    pub fn layout_for(&mut self, twins: [Marker; 2]) -> Scene {
        let mut scene = self.layout();
        scene.others.clear();
        self.shuffle(&mut scene.objects);
        let mut markers = self.training.clone();
        let patch = |marker: Marker| self.inert.patches[marker.index()];
        let tints = twins.map(patch);
        let sides_with_one = |marker| (patch(marker) == tints[0]) != (patch(marker) == tints[1]);
        markers.retain(|&marker| !twins.contains(&marker) && !sides_with_one(marker));
        self.shuffle(&mut markers);
        markers.insert(0, twins[0]);
        scene.objects.truncate(markers.len());
        for (object, marker) in scene.objects.iter_mut().zip(markers) {
            object.marker = marker;
        }
        scene
    }

    /// One of the scene's [`vacant`] squares that fits.
    pub fn spot(&mut self, scene: &Scene, fits: impl Fn(Cell) -> bool) -> Option<Cell> {
        self.pick(vacant(scene).iter().filter(|&cell| fits(cell)))
    }
}

/// Plain, bright floor with nothing on it.
pub(super) fn vacant(scene: &Scene) -> Cells {
    let objects = scene.objects.iter().map(|object| object.cell);
    let figures = scene.others.iter().map(|other| other.cell);
    let taken: Cells = objects.chain(figures).chain([scene.body]).collect();
    scene.all(Tile::Floor) - scene.dark - taken
}

/// The steps from one square to another, if nothing is in the way.
pub(super) fn steps_between(from: Cell, to: Cell) -> usize {
    from.x().abs_diff(to.x()) + from.y().abs_diff(to.y())
}
