//! The scientist's settings. All but the defaults are baselines to compare it with.

use serde::{Deserialize, Serialize};

/// How actions are chosen while exploring.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// The experiment that is expected to teach most for each step of its plan.
    #[default]
    Information,
    /// The same planner and experiments, each once an episode, with a random worth in place of
    /// its information. Short plans are still preferred.
    RandomExperiments,
    /// Uniformly at random.
    RandomActions,
}

/// How rules about what cells show are scored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Inference {
    /// Only changes call for a cause, and each episode is one trial.
    #[default]
    Causal,
    /// The conditions that most often go with an appearance, counted over steps.
    Correlational,
}

/// What is done with evidence from different episodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Memory {
    /// It is pooled, and every fourth episode a sleep regroups symbols into kinds in four sweeps.
    #[default]
    Sleep,
    /// It is pooled, and every episode ends with one sweep: the same work, with no offline phase.
    Online,
    /// It is pooled for each symbol, and no kinds are formed.
    Pooled,
    /// Rules about what cells show start afresh each episode. Body and handling are kept.
    Reset,
}

/// All that can be set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// How actions are chosen while exploring.
    pub choice: Choice,
    /// How rules are scored.
    pub inference: Inference,
    /// What is done with evidence from different episodes.
    pub memory: Memory,
}
