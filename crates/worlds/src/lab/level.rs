//! The ladder of levels.

use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Kind, LabError, Traits};

/// A rung of the ladder, or the room for telling oneself from a mimic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// A key and a door.
    L0,
    /// A key, a lantern, a pebble and two barriers.
    L1,
    /// L1 with an aura and a stain.
    L2,
    /// Four objects of any kinds, gates, a dark patch and a harmless enemy.
    L3,
    /// L3 with a helper and a wanderer, and an enemy that harms.
    L4,
    /// A room with no goal, a pebble, a wanderer and a mimic.
    Mimic,
}

impl Level {
    /// L0 to L4.
    pub const LADDER: [Self; 5] = [Self::L0, Self::L1, Self::L2, Self::L3, Self::L4];

    /// Squares a side, wall included.
    pub fn side(self) -> usize {
        [5, 8, 8, 10, 12, 8][self as usize]
    }

    /// The step on which an episode times out.
    pub fn limit(self) -> u32 {
        [32, 64, 64, 128, 128, 128][self as usize]
    }

    /// Objects in an episode.
    pub fn objects(self) -> usize {
        [1, 3, 3, 4, 4, 1][self as usize]
    }

    pub(super) fn has_enemy(self) -> bool {
        matches!(self, Self::L3 | Self::L4)
    }

    /// The numbers of the kinds that it draws from.
    pub(super) fn placed(self, kinds: &[Kind]) -> Range<usize> {
        if self == Self::Mimic {
            let pebble = kinds.iter().position(|kind| kind.traits == Traits::PEBBLE);
            return pebble.map_or(0..1, |pebble| pebble..pebble + 1);
        }
        0..kinds.partition_point(|kind| kind.level <= self as u8)
    }
}

/// Reads `L1`, `l1` or `lab-l1`, and so on, or `mimic`.
impl FromStr for Level {
    type Err = LabError;

    fn from_str(name: &str) -> Result<Self, LabError> {
        let short = name.strip_prefix("lab-").unwrap_or(name);
        let mut all = Self::LADDER.into_iter().chain([Self::Mimic]);
        let named = all.find(|level| format!("{level:?}").eq_ignore_ascii_case(short));
        named.ok_or_else(|| LabError::Unknown {
            what: "level",
            given: format!("{name:?}"),
            allowed: "l0, l1, l2, l3, l4, mimic".into(),
        })
    }
}
