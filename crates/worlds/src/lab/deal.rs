//! What things look like in one life, and what each look does.

use std::fmt;

use rand::Rng;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::{Kind, LabError, Level, Role, Traits};

/// One of MiniGrid's six colours, in the order of its codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Colour {
    Red,
    Green,
    Blue,
    Purple,
    Yellow,
    Grey,
}

impl Colour {
    /// All six.
    pub const ALL: [Self; 6] = [
        Self::Red,
        Self::Green,
        Self::Blue,
        Self::Purple,
        Self::Yellow,
        Self::Grey,
    ];

    /// The colour's name, such as `red`.
    pub fn name(self) -> &'static str {
        ["red", "green", "blue", "purple", "yellow", "grey"][self as usize]
    }
}

/// An object's look: a key, ball or box shape in one of six colours. It prints as `red ball`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Marker(u8);

impl Marker {
    /// How many markers there are.
    pub const COUNT: usize = 18;

    /// Every marker, in the order of [`Self::index`].
    pub fn all() -> [Self; Self::COUNT] {
        std::array::from_fn(|index| Self(index as u8))
    }

    /// The marker's place in a [`Deal`]'s tables.
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    /// The triple that observations show.
    pub fn triple(self) -> [u8; 3] {
        [5 + self.0 / 6, self.0 % 6, 0]
    }

    /// The marker that a triple shows, if it shows one.
    pub fn from_triple([shape, colour, _]: [u8; 3]) -> Option<Self> {
        ((5..8).contains(&shape) && colour < 6).then(|| Self((shape - 5) * 6 + colour))
    }
}

impl TryFrom<u8> for Marker {
    type Error = LabError;

    fn try_from(index: u8) -> Result<Self, LabError> {
        let known = Self::all().get(usize::from(index)).copied();
        known.ok_or_else(|| LabError::Unknown {
            what: "marker",
            given: index.to_string(),
            allowed: "0 to 17".into(),
        })
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colour = Colour::ALL[self.index() % 6].name();
        let shape = ["key", "ball", "box"][self.index() / 6];
        write!(formatter, "{colour} {shape}")
    }
}

impl fmt::Debug for Marker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// A 3×3 tint on the floor around an object, which changes nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Patch {
    /// The tint.
    pub colour: Colour,
    /// True for an aura, which follows its object. A stain stays where the object began.
    pub follows: bool,
}

/// The colours of everything but objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Colours {
    /// Walls.
    pub wall: Colour,
    /// Hidden squares, which look like walls.
    pub hidden: Colour,
    /// Doors.
    pub door: Colour,
    /// Gates, which look like doors.
    pub gate: Colour,
    /// Plates, which look like coloured floor.
    pub plate: Colour,
    /// Passable bridges, which look like coloured floor.
    pub bridge: Colour,
    /// The body.
    pub body: Colour,
    /// The other figures, by `Role as usize`.
    pub others: [Colour; Role::ALL.len()],
}

/// All that a life deals. With a [`Scene`](super::Scene) it fixes an episode.
///
/// The fields are open, so that a scene can be played under any deal one can think of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Deal {
    /// What each marker affords, by [`Marker::index`].
    pub traits: [Traits; Marker::COUNT],
    /// The tint around each marker, by [`Marker::index`].
    pub patches: [Option<Patch>; Marker::COUNT],
    /// The colours of everything else.
    pub colours: Colours,
}

/// The truth about one kind in one life. It is for scoring: no agent may see it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DealtKind {
    /// The kind's name.
    pub name: String,
    /// What it affords in this life, after any scramble.
    pub traits: Traits,
    /// Whether the life's level places it.
    pub placed: bool,
    /// The markers that episodes show: two, or one for the last kinds of a set of more than six.
    pub training: Vec<Marker>,
    /// The marker that no episode shows.
    pub held_out: Marker,
    /// Its tint, if it has one.
    pub patch: Option<Patch>,
}

/// Which markers each kind was dealt.
#[derive(Clone, Copy, Debug)]
pub(super) struct Markers {
    order: [Marker; Marker::COUNT],
    kinds: usize,
}

impl Markers {
    pub fn new(kinds: usize, dice: &mut impl Rng) -> Self {
        let mut order = Marker::all();
        order.shuffle(dice);
        Self { order, kinds }
    }

    /// A kind's held-out marker, then its training markers.
    pub fn of(&self, kind: usize) -> &[Marker] {
        let spare = Marker::COUNT - 2 * self.kinds;
        let first = |kind: usize| 2 * kind + kind.min(spare);
        &self.order[first(kind)..first(kind + 1)]
    }
}

impl Deal {
    /// Only the patches depend on the level, so a curriculum can keep one deal throughout.
    pub(super) fn new(
        kinds: &[Kind],
        markers: &Markers,
        level: Level,
        dice: &mut impl Rng,
    ) -> Self {
        let [walls, doors, floors, figures] = [(); 4].map(|()| {
            let mut colours = Colour::ALL;
            colours.shuffle(dice);
            colours
        });
        let mut deal = Self {
            traits: [Traits::PEBBLE; Marker::COUNT],
            patches: [None; Marker::COUNT],
            colours: Colours {
                wall: walls[0],
                hidden: walls[1],
                door: doors[0],
                gate: doors[1],
                plate: floors[0],
                bridge: floors[1],
                body: figures[0],
                others: std::array::from_fn(|role| figures[1 + role]),
            },
        };
        for (number, kind) in kinds.iter().enumerate() {
            for marker in markers.of(number) {
                deal.traits[marker.index()] = kind.traits;
            }
        }
        if level == Level::L2 {
            let mut tinted: Vec<_> = level.placed(kinds).collect();
            tinted.shuffle(dice);
            for (&kind, (colour, follows)) in
                tinted.iter().zip([(floors[2], true), (floors[3], false)])
            {
                for marker in markers.of(kind) {
                    deal.patches[marker.index()] = Some(Patch { colour, follows });
                }
            }
        }
        deal
    }

    /// This deal, except that `marker` affords `traits`.
    pub fn with(mut self, marker: Marker, traits: Traits) -> Self {
        self.traits[marker.index()] = traits;
        self
    }

    /// This deal, except that its aura is a stain and its stain an aura.
    pub fn with_patches_flipped(mut self) -> Self {
        for patch in self.patches.iter_mut().flatten() {
            patch.follows = !patch.follows;
        }
        self
    }
}
