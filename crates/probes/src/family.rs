//! The sorts of probe.

use std::fmt;
use std::str::FromStr;

use iga_worlds::lab::{LabError, Level};
use serde::{Deserialize, Serialize};

/// A sort of probe, scored on its own. Unless noted, its twins differ in one object's marker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    /// Does it open a door, when carried into it or used on it?
    Unlock,
    /// Does it open a bridge, when put or pushed on the plate?
    Plate,
    /// Does it light darkness, when carried near?
    CarriedLight,
    /// Does it light darkness, when put or pushed near?
    PlacedLight,
    /// Does it reveal a hidden gap or alcove, when the body walks up to it?
    Proximity,
    /// The history shows a held-out marker with one effect and without another. Has it a third?
    Transfer,
    /// Does its tint follow it?
    Patch,
    /// Does it draw the enemy, hide the body or open the gate?
    Parts,
    /// Quartets: does the enemy move, with a lure or a pebble and with a partner or a pebble?
    Composition,
    /// The helper and the enemy change places. Who comes, and where to?
    Social,
    /// Twins differ in one action. Is the object then in the hand, or the door open?
    Action,
    /// Twins differ in one move. Where is the body then?
    Body,
    /// Twins differ in the figure asked about. Which one follows the plan?
    Mimic,
    /// A control: the first five, with held-out markers that show no effect. Honest agents score 0.
    Untouched,
}

impl Family {
    /// Every family.
    pub const ALL: [Self; 14] = [
        Self::Unlock,
        Self::Plate,
        Self::CarriedLight,
        Self::PlacedLight,
        Self::Proximity,
        Self::Transfer,
        Self::Patch,
        Self::Parts,
        Self::Composition,
        Self::Social,
        Self::Action,
        Self::Body,
        Self::Mimic,
        Self::Untouched,
    ];

    /// The five that make up J from L1 on.
    pub const CORE: [Self; 5] = [
        Self::Unlock,
        Self::Plate,
        Self::CarriedLight,
        Self::PlacedLight,
        Self::Proximity,
    ];

    /// The family's name, such as `carried_light`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unlock => "unlock",
            Self::Plate => "plate",
            Self::CarriedLight => "carried_light",
            Self::PlacedLight => "placed_light",
            Self::Proximity => "proximity",
            Self::Transfer => "transfer",
            Self::Patch => "patch",
            Self::Parts => "parts",
            Self::Composition => "composition",
            Self::Social => "social",
            Self::Action => "action",
            Self::Body => "body",
            Self::Mimic => "mimic",
            Self::Untouched => "untouched",
        }
    }

    /// The levels whose lives can be asked it.
    pub fn levels(self) -> &'static [Level] {
        use Level::{L0, L1, L2, L3, L4, Mimic};
        match self {
            // On L2 a held-out marker's tint would give its kind away.
            Self::Transfer | Self::Untouched => &[L1, L3, L4],
            Self::Patch => &[L2],
            Self::Parts | Self::Composition => &[L3, L4],
            Self::Social => &[L4],
            Self::Action => &[L0],
            Self::Body | Self::Mimic => &[Mimic],
            _ => &[L1, L2, L3, L4],
        }
    }
}

impl fmt::Display for Family {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Family {
    type Err = LabError;

    fn from_str(name: &str) -> Result<Self, LabError> {
        let known = Self::ALL.into_iter().find(|it| it.name() == name);
        known.ok_or_else(|| LabError::Unknown {
            what: "family of probes",
            given: format!("{name:?}"),
            allowed: Self::ALL.map(Self::name).join(", "),
        })
    }
}
