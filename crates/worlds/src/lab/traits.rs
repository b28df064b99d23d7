//! What an object affords.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

use serde::{Deserialize, Serialize};

use super::LabError;

const NAMES: [&str; 10] = [
    "carry", "push", "resist", "unlock", "press", "light", "reveal", "screen", "attract", "toggle",
];

/// A bundle of affordances. `|`, `&` and `-` are union, intersection and difference.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Traits(u16);

impl Traits {
    /// No affordance: a solid thing that cannot be moved.
    pub const NONE: Self = Self(0);
    /// It can be picked up and put down.
    pub const CARRY: Self = Self(1);
    /// It can be pushed.
    pub const PUSH: Self = Self(1 << 1);
    /// It moves only on the second push in a row.
    pub const RESIST: Self = Self(1 << 2);
    /// Held, it unlocks doors.
    pub const UNLOCK: Self = Self(1 << 3);
    /// Resting, it presses plates.
    pub const PRESS: Self = Self(1 << 4);
    /// Held or resting, it lights near squares.
    pub const LIGHT: Self = Self(1 << 5);
    /// While the body is near it, it reveals near hidden squares.
    pub const REVEAL: Self = Self(1 << 6);
    /// Resting, it cuts enemies' sight.
    pub const SCREEN: Self = Self(1 << 7);
    /// Resting, it attracts enemies.
    pub const ATTRACT: Self = Self(1 << 8);
    /// The body can walk on it, and entering or using it toggles the gates.
    pub const TOGGLE: Self = Self(1 << 9);

    /// What a pebble has: it can be carried and pushed, and does nothing.
    pub const PEBBLE: Self = Self(Self::CARRY.0 | Self::PUSH.0);
    /// The traits that say how an object is moved. The rest are effects, which faults can kill.
    pub const HANDLING: Self = Self(Self::PEBBLE.0 | Self::RESIST.0);

    /// Whether the bundle has all of `wanted`.
    pub fn has(self, wanted: Self) -> bool {
        self & wanted == wanted
    }

    /// Whether the bundle has any of `wanted`.
    pub fn has_any(self, wanted: Self) -> bool {
        self & wanted != Self::NONE
    }

    /// Each trait of the bundle alone, with its name.
    pub fn iter(self) -> impl Iterator<Item = (Self, &'static str)> {
        let all = (0..NAMES.len()).map(|bit| (Self(1 << bit), NAMES[bit]));
        all.filter(move |&(one, _)| self.has(one))
    }
}

impl TryFrom<Vec<String>> for Traits {
    type Error = LabError;

    fn try_from(names: Vec<String>) -> Result<Self, LabError> {
        names.iter().try_fold(Self::NONE, |traits, name| {
            match NAMES.iter().position(|known| known == name) {
                Some(bit) => Ok(traits | Self(1 << bit)),
                None => Err(LabError::Unknown {
                    what: "trait",
                    given: format!("{name:?}"),
                    allowed: NAMES.join(", "),
                }),
            }
        })
    }
}

impl From<Traits> for Vec<String> {
    fn from(traits: Traits) -> Self {
        traits.iter().map(|(_, name)| name.into()).collect()
    }
}

impl BitOr for Traits {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Traits {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Traits {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl fmt::Debug for Traits {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "[{}]", Vec::from(*self).join(", "))
    }
}
