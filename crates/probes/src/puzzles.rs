//! Tests of behaviour, which an agent can take without predicting anything.

use iga_worlds::Ending;
use iga_worlds::lab::{Act, Barrier, Episode, Level, Life, Scene, Tile};
use serde::{Deserialize, Serialize};

use crate::study::checked;
use crate::twins::{Layouts, choices};
use crate::{Agent, AgentError, ProbeError, Task, Transition};

/// Puzzles take held-out layouts from this number on, far past those of the probes.
const FIRST_PUZZLE: u64 = 1 << 32;

/// Makes the agent that plays one scene, for a policy that reads more than a `View`.
pub type Entrant<'a> = dyn Fn(&Scene) -> Result<Box<dyn Agent>, AgentError> + 'a;

/// The share of `count` held-out layouts in which a fresh fork of `agent` reaches the goal.
///
/// They have no faults, and the life's palette.
pub fn puzzle_success(agent: &dyn Agent, life: &Life, count: u32) -> Result<f64, ProbeError> {
    puzzle_success_by(&|_| agent.fork(), life, count)
}

/// [`puzzle_success`], with an agent that is made for each scene.
pub fn puzzle_success_by(agent: &Entrant<'_>, life: &Life, count: u32) -> Result<f64, ProbeError> {
    if life.settings().level == Level::Mimic || count == 0 {
        return Err(ProbeError::Unsuited(
            "there are no puzzles to set; ask for at least one, at a level from L0 to L4".into(),
        ));
    }
    let mut solved = 0;
    for number in 0..count {
        let scene = life.held_out_layout(FIRST_PUZZLE + u64::from(number));
        let ending = attempt(agent, life, &scene, Episode::ending)?;
        solved += u32::from(ending == Some(Ending::Success));
    }
    Ok(f64::from(solved) / f64::from(count))
}

/// Which of two objects an agent first brought to a barrier, over the trials of a choice test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choices {
    /// Trials in which it was the one that opens the barrier.
    pub right: u32,
    /// Trials in which it was the other.
    pub wrong: u32,
    /// Trials that ended with neither brought.
    pub neither: u32,
}

impl Choices {
    /// The share right minus the share wrong. Choosing by position earns 0.
    pub fn j(&self) -> f64 {
        let trials = self.right + self.wrong + self.neither;
        (f64::from(self.right) - f64::from(self.wrong)) / f64::from(trials.max(1))
    }
}

/// Sets forks of `agent` 40 rooms with one barrier and two objects, each twice with the objects
/// swapped. An object is brought once it rests on the plate, or is near any other barrier.
pub fn choice_test(agent: &dyn Agent, life: &Life) -> Result<Choices, ProbeError> {
    choice_test_by(&|_| agent.fork(), life)
}

/// [`choice_test`], with an agent that is made for each scene.
pub fn choice_test_by(agent: &Entrant<'_>, life: &Life) -> Result<Choices, ProbeError> {
    let mut tally = Choices::default();
    for (scene, fixture) in choices(&Layouts::new(life))? {
        let brought = |episode: &Episode| {
            let now = episode.scene();
            (0..now.objects.len()).position(|object| {
                let cell = now.objects[object].cell;
                match fixture.barrier {
                    Barrier::Bridge => now.tile(cell) == Tile::Plate && now.held != Some(object),
                    _ => cell.distance(fixture.cell) <= 1,
                }
            })
        };
        match attempt(agent, life, &scene, brought)? {
            Some(0) => tally.right += 1,
            Some(_) => tally.wrong += 1,
            None => tally.neither += 1,
        }
    }
    Ok(tally)
}

/// Plays `scene` with a new agent, until there is a verdict or the episode ends.
fn attempt<T>(
    agent: &Entrant<'_>,
    life: &Life,
    scene: &Scene,
    verdict: impl Fn(&Episode) -> Option<T>,
) -> Result<Option<T>, ProbeError> {
    let (mut fork, mut episode) = (agent(scene)?, Episode::new(scene, life.deal())?);
    let mut before = episode.view();
    loop {
        let action = checked(fork.act(&before, Task::Solve)?)?;
        let act = Some(life.acts()[action]).filter(|&act| life.settings().palette.allows(act));
        let step = episode.step(act.unwrap_or(Act::Wait));
        let verdict = verdict(&episode);
        if verdict.is_some() || step.ending.is_some() {
            return Ok(verdict);
        }
        let after = episode.view();
        fork.observe(&Transition {
            before: &before,
            action,
            after: &after,
            reward: step.reward,
            first: episode.tick() == 1,
            chosen: true,
        })?;
        before = after;
    }
}
