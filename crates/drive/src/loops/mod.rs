//! Finds how a reward can be farmed, before anyone trains on it.
//!
//! A loop is a run of actions that comes back to the state where it began.
//! [`find`] explores a [`Subject`], takes the cycle with the best pay a step,
//! and replays it to see that it goes on paying. It knows nothing of wants, so
//! it can judge anyone's reward.
//!
//! "No loop pays" is a proof only if every action was tried in every state that
//! a life can reach, under a key that is the whole state of a deterministic
//! world. The proof covers the starts that the resets gave.
//!
//! ```
//! use iga_drive::loops::{Description, Key, Outcome, Search, Subject, SubjectError, find};
//!
//! /// Pays for turning a lamp on.
//! struct Lamp(bool);
//!
//! impl Subject for Lamp {
//!     fn describe(&self) -> Description {
//!         let actions = vec!["off".into(), "on".into()];
//!         Description { actions, every_action: true, whole_state: true }
//!     }
//!     fn reset(&mut self, _seed: u64) -> Result<(), SubjectError> {
//!         self.0 = false;
//!         Ok(())
//!     }
//!     fn step(&mut self, action: usize) -> Result<Outcome, SubjectError> {
//!         let was_lit = std::mem::replace(&mut self.0, action == 1);
//!         Ok(Outcome { pay: f64::from(self.0 && !was_lit), ..Outcome::default() })
//!     }
//!     fn key(&mut self, key: &mut Key) {
//!         key.exact.push(self.0.into());
//!     }
//! }
//!
//! let report = find(&mut Lamp(false), Search::default())?;
//! assert!(report.to_string().contains("on (+1), off"));
//! assert_eq!(report.best.unwrap().profit_per_step, 0.5);
//! # Ok::<(), iga_drive::loops::SearchError>(())
//! ```

mod account;
mod candidates;
mod cycles;
mod exhaust;
mod graph;
mod near;
mod precision;
mod replay;
mod report;
mod subject;
mod walks;

pub use report::{Explored, Loop, Move, Replay, Report, Stop, Verdict};
pub use subject::{Description, Key, Outcome, Subject, SubjectError, box_actions};

use candidates::Judge;
use graph::Graph;
use subject::Probe;
use walks::Walks;

/// The most steps that a search may be given. Memory grows by up to 250 bytes a step.
pub const MOST_STEPS: u64 = 50_000_000;
/// The most actions that a subject may offer.
pub const MOST_ACTIONS: usize = 1 << 16;
const LEAST_STEPS: u64 = 100;
const MOST_PAY: f64 = 1e30;
/// The walks that come first, to see what kind of world this is, take at most this long.
const FIRST_WALKS: u64 = 20_000;

/// How hard to look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Search {
    /// Steps and resets to explore with. Replays may take about as many again.
    pub steps: u64,
    /// Fixes the walks. Lives are reset with this seed and those after it.
    pub seed: u64,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            steps: 1_000_000,
            seed: 0,
        }
    }
}

/// Why a search could not be made.
#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    /// The budget is too small or too large.
    #[error("steps must be from {LEAST_STEPS} to {most}, not {0}", most = crate::grouped(MOST_STEPS))]
    Steps(u64),
    /// There are no actions, or too many.
    #[error("there are {0} actions to try; offer from 1 to {MOST_ACTIONS}")]
    Actions(usize),
    /// A reward is no number to add up.
    #[error(
        "taking {action} paid {pay:e}; rewards must be finite, and at most {MOST_PAY:e} in size"
    )]
    Pay {
        /// The action's name.
        action: String,
        /// What it paid.
        pay: f64,
    },
    /// The subject failed.
    #[error(transparent)]
    Subject(SubjectError),
}

/// The loop with the best pay a step, or how far the search went without finding one.
pub fn find(subject: &mut dyn Subject, search: Search) -> Result<Report, SearchError> {
    let Search { steps, seed } = search;
    if !(LEAST_STEPS..=MOST_STEPS).contains(&steps) {
        return Err(SearchError::Steps(steps));
    }
    let mut probe = Probe::new(subject);
    let actions = probe.description.actions.len();
    if !(1..=MOST_ACTIONS).contains(&actions) {
        return Err(SearchError::Actions(actions));
    }
    let (mut graph, mut walks) = (Graph::default(), Walks::new(seed));
    probe.reset(seed)?;
    let first_start = probe.sight.fingerprint;

    // Walks come first even where a proof is in sight: they test the promise that it rests on.
    walks.explore(&mut probe, &mut graph, FIRST_WALKS.min(steps / 5))?;
    let repeatable = graph.find(first_start) == Some(0);
    let may_be_small = probe.description.whole_state || (graph.states() as u64) < probe.steps / 2;
    let exhausted = if may_be_small && !graph.varies {
        exhaust::exhaust(&mut probe, &mut graph, &mut walks, steps)?
    } else {
        None
    };
    if exhausted.is_none() {
        walks.explore(&mut probe, &mut graph, steps)?;
    }
    let mut explored = Explored {
        states: graph.states() as u64,
        actions: actions as u64,
        steps: probe.steps,
        resets: probe.resets,
        starts: graph.starts.len() as u64,
        exhaustive: exhausted.is_some(),
        time_limit: exhausted.and_then(|it| it.time_limit).map(u64::from),
        varied: graph.varies,
        repeatable,
        every_action: probe.description.every_action,
        whole_state: probe.description.whole_state,
        rejected: 0,
    };

    let mut judge = Judge {
        probe: &mut probe,
        graph: &graph,
        walks: &mut walks,
        is_exhausted: explored.exhaustive,
        allowance: steps / 2,
        rejected: 0,
    };
    let mut best = judge.exact_loop()?;
    if !explored.exhaustive {
        best = judge.near_loop(best)?;
    }
    explored.rejected = judge.rejected;
    let verdict = match best {
        Some(_) => Verdict::Farmable,
        None if explored.is_conclusive() => Verdict::Proved,
        None => Verdict::NoneFound,
    };
    Ok(Report {
        verdict,
        best,
        explored,
    })
}
