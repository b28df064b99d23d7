//! What the body can do.

use serde::{Deserialize, Serialize};

use super::Direction;

/// One act of the body. Unless a life shuffles them, ids follow this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    /// Faces east, and moves if it can.
    East,
    /// Faces south, and moves if it can.
    South,
    /// Faces west, and moves if it can.
    West,
    /// Faces north, and moves if it can.
    North,
    /// Takes the faced object into an empty hand.
    PickUp,
    /// Puts the held object on the faced square.
    PutDown,
    /// Tries the held object on a faced door, or works a faced switch.
    Use,
    /// Does nothing.
    Wait,
    /// Moves the faced object one square on, while the body stays.
    Push,
}

impl Act {
    /// All nine.
    pub const ALL: [Self; 9] = [
        Self::East,
        Self::South,
        Self::West,
        Self::North,
        Self::PickUp,
        Self::PutDown,
        Self::Use,
        Self::Wait,
        Self::Push,
    ];

    /// The act's name, such as `pick_up`.
    pub fn name(self) -> &'static str {
        [
            "east", "south", "west", "north", "pick_up", "put_down", "use", "wait", "push",
        ][self as usize]
    }

    /// Which way the act moves, if it is a move.
    pub fn direction(self) -> Option<Direction> {
        Direction::ALL.get(self as usize).copied()
    }
}

impl From<Direction> for Act {
    fn from(way: Direction) -> Self {
        Self::ALL[way as usize]
    }
}

/// Which acts work. The others keep their ids and do nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Palette {
    /// All nine.
    #[default]
    Full,
    /// Only moving and waiting.
    Locomotion,
    /// All but picking up and putting down.
    NoCarry,
    /// All but pushing.
    NoPush,
}

impl Palette {
    /// Whether `act` works.
    pub fn allows(self, act: Act) -> bool {
        match self {
            Self::Full => true,
            Self::Locomotion => act.direction().is_some() || act == Act::Wait,
            Self::NoCarry => !matches!(act, Act::PickUp | Act::PutDown),
            Self::NoPush => act != Act::Push,
        }
    }
}
