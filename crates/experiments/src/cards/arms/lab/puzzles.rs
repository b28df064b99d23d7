//! How soon an agent solves puzzles, on one scale for all agents.

use super::{Evidence, USUAL_STEPS};

pub(super) const PUZZLES: &str = "puzzles";
/// The measures of the first point at which these shares of the puzzles were solved.
pub(super) const MARKS: [(&str, f64); 2] = [("steps_to_50", 0.5), ("steps_to_90", 0.9)];
/// What never getting there counts as. A short life's own length would make its failure look fast.
const NEVER: u64 = 1000 * USUAL_STEPS;

/// Adds the marks, if the curve is of puzzles.
pub(super) fn mark(evidence: &mut Evidence) {
    let shares =
        (evidence.curve.iter()).filter_map(|it| Some((it.steps, *it.measures.get(PUZZLES)?)));
    if shares.clone().next().is_none() {
        return;
    }
    for (name, wanted) in MARKS {
        let reached = shares.clone().find(|it| it.1 >= wanted);
        let steps = reached.map_or(NEVER.max(evidence.steps), |it| it.0);
        evidence.measures.insert(name.into(), steps as f64);
    }
}
