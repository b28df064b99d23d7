//! What a search found, and how far it looked.

use serde::Serialize;

/// The answer to "can this reward be farmed?". It prints as a short account.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// The answer in a word.
    pub verdict: Verdict,
    /// The best-paying loop that survived its replay.
    #[serde(rename = "loop")]
    pub best: Option<Loop>,
    /// How much was explored.
    pub explored: Explored,
}

/// The answer in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// A loop pays, and went on paying when replayed.
    Farmable,
    /// No loop pays in any life that begins at one of the starts seen.
    Proved,
    /// No paying loop turned up, but one may exist.
    NoneFound,
}

/// Actions that come back to where they began, at a profit.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Loop {
    /// The seed to reset with.
    pub seed: u64,
    /// The actions from that reset to the loop.
    pub approach: Vec<Move>,
    /// The actions of one lap.
    pub actions: Vec<Move>,
    /// What each of them paid.
    pub pays: Vec<f64>,
    /// The replay's mean pay a lap.
    pub profit: f64,
    /// The replay's mean pay a step.
    pub profit_per_step: f64,
    /// Whether a lap brings the key back exactly, and not just nearly.
    pub exact: bool,
    /// The run that confirmed it.
    pub replay: Replay,
}

/// An action.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Move {
    /// Its place among the subject's actions.
    pub index: usize,
    /// Its name.
    pub name: String,
}

/// A run of a loop, counting whole laps only.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Replay {
    /// Laps that came back.
    pub laps: u64,
    /// Their steps.
    pub steps: u64,
    /// Their pay.
    pub pay: f64,
    /// The lives that they took.
    pub lives: u64,
    /// Whether actions were chosen to rejoin the loop when chance broke it.
    pub steered: bool,
    /// Why it stopped.
    pub stop: Stop,
}

/// Why a replay stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// It had run all the laps that it meant to.
    Satisfied,
    /// The time limit cut it off.
    TimeRanOut,
    /// The life terminated.
    LifeEnded,
    /// A lap did not come back.
    Strayed,
}

/// How far a search looked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Explored {
    /// Distinct keys.
    pub states: u64,
    /// Actions on offer in each.
    pub actions: u64,
    /// Steps taken, before any replay.
    pub steps: u64,
    /// Resets made, before any replay.
    pub resets: u64,
    /// Distinct keys that those resets gave.
    pub starts: u64,
    /// Whether each action was tried in each state that a life can reach from those starts.
    pub exhaustive: bool,
    /// The length of a life, if states lie beyond it that no life can reach.
    pub time_limit: Option<u64>,
    /// Whether an action ever had two results under one key.
    pub varied: bool,
    /// Whether resetting twice with one seed gave one start.
    pub repeatable: bool,
    /// Whether the subject has no actions but those on offer.
    pub every_action: bool,
    /// Whether the subject promised that its key is its whole state.
    pub whole_state: bool,
    /// Loops that looked profitable and failed their replay.
    pub rejected: u64,
}

impl Explored {
    /// Whether the graph is the whole world, and its best cycle stood.
    pub(super) fn is_conclusive(&self) -> bool {
        self.exhaustive && self.whole_state && self.every_action && self.rejected == 0
    }
}
