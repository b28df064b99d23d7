//! The shared trunk and the imagination head, and all that they learn from.
//!
//! The action head reads the trunk's features, but no gradient comes back from
//! it. If one did, progress would move the proposals through the trunk.

use iga_learn::MappingTrainer;
use serde::{Deserialize, Serialize};

use crate::{Error, Heads, Imagined, Settings};

/// Lessons behind each change to the trunk.
const BATCH: usize = 32;

/// What one arrival teaches. It has no place for progress.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Lesson {
    pub band: usize,
    pub from: Vec<f32>,
    pub target: Imagined,
    /// How much value was really gained, if any was.
    pub worth: f64,
    /// The value that was perceived on arrival.
    pub realised: f64,
}

/// Keeps `lesson`, and learns from a full batch.
///
/// The head's output is a move from the present. It is drawn toward each target
/// by that arrival's worth, and so that its claim nears the realised value.
pub(crate) fn teach(
    trunk: &mut MappingTrainer,
    lessons: &mut Vec<Lesson>,
    lesson: Lesson,
    heads: &Heads,
    settings: &Settings,
) -> Result<(), Error> {
    lessons.push(lesson);
    if lessons.len() < BATCH {
        return Ok(());
    }
    let lessons = std::mem::take(lessons);
    let [good, bad] = heads.weights();
    let rows: Vec<f32> = lessons.iter().flat_map(|it| &it.from).copied().collect();
    let differentiate = |moves: &[f32], slopes: &mut [f32]| {
        let rows = moves.chunks(good.len()).zip(slopes.chunks_mut(good.len()));
        for (lesson, (moves, slopes)) in lessons.iter().zip(rows) {
            let slice = settings.slice(lesson.band);
            let mut proposal = Imagined::new(&lesson.from[..]);
            (slice.clone()).for_each(|at| proposal.point_mut()[at] += moves[at]);
            let overclaim = heads.claim(&proposal).amount() - lesson.realised;
            for at in slice {
                let miss = f64::from(proposal.point()[at] - lesson.target.point()[at]);
                let calibration = settings.calibration_weight * overclaim * (good[at] - bad[at]);
                slopes[at] = (lesson.worth * miss + calibration) as f32 / BATCH as f32;
            }
        }
    };
    Ok(trunk.step(&rows, settings.proposer_rate, differentiate)?)
}
