//! Plays a policy through lives that it has never seen.

use std::sync::Arc;

use iga_imagination::Episode;
use iga_learn::{Actor, Life, Policy};
use iga_worlds::{Ending, Observations, World, derive_seed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Recording;
use crate::measures::Tally;
use crate::{Driven, Error, Measures, Recipe, WorldSource};

/// Lives that are kept step by step, for audit and replay.
pub(super) const RECORDED: usize = 8;
/// A world with no clock of its own is timed out here.
const LONGEST_LIFE: u64 = 20_000;
/// Training numbers its worlds' streams up from 0, so this one is never among them.
const STREAM: u64 = u64::MAX;

/// One life that the trained policy was judged on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluated {
    /// The seed that the world was reset with.
    pub seed: u64,
    /// How it ended.
    pub ending: Ending,
    /// Its statistics.
    pub measures: Measures,
    /// Every step, for the first few lives.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recording: Option<Recording>,
    /// The same for an imagining agent, with its targets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub episode: Option<Episode>,
}

impl Evaluated {
    pub(super) fn new(names: &[String], life: &Life, recording: Option<Recording>) -> Self {
        let mut measures = Tally::of([life]).means(names);
        // The score is a property of many lives.
        measures.remove("score");
        Self {
            seed: life.seed,
            ending: life.ending,
            measures,
            recording,
            episode: None,
        }
    }
}

impl Recipe {
    /// The seed of one of its fresh lives.
    pub(super) fn fresh_seed(&self, life: usize) -> u64 {
        derive_seed(derive_seed(self.seed, STREAM), life as u64)
    }

    /// The means over its fresh lives under `policy`, and each life's own measures.
    pub(crate) fn judge(
        &self,
        source: &dyn WorldSource,
        policy: &Policy,
    ) -> Result<(Measures, Vec<Measures>), Error> {
        let names = self.fresh_worlds(source, 1)?[0].spec().measures.clone();
        let played = evaluate(self, source, policy)?;
        let lives = played.iter().map(|(life, _)| life);
        let each = |life| Evaluated::new(&names, life, None).measures;
        Ok((
            Tally::of(lives.clone()).means(&names),
            lives.map(each).collect(),
        ))
    }
}

type Played = (Life, Option<Recording>);

/// The recipe's fresh lives, with actions sampled as in training.
pub(super) fn evaluate(
    recipe: &Recipe,
    source: &dyn WorldSource,
    policy: &Policy,
) -> Result<Vec<Played>, Error> {
    let policy = Arc::new(policy.clone());
    let threads = if recipe.learner.serial_worlds {
        1
    } else {
        rayon::current_num_threads()
    };
    let share = recipe.lives.div_ceil(threads).max(1);
    let mut worlds = recipe.fresh_worlds(source, threads)?;
    let play_share = |(part, world): (usize, &mut Driven)| {
        let lives = part * share..recipe.lives.min((part + 1) * share);
        lives
            .map(|life| play(world, &policy, recipe.fresh_seed(life), life < RECORDED))
            .collect::<Result<Vec<_>, _>>()
    };
    let parts: Result<Vec<_>, Error> = match threads {
        1 => worlds.iter_mut().enumerate().map(play_share).collect(),
        _ => worlds.par_iter_mut().enumerate().map(play_share).collect(),
    };
    Ok(parts?.into_iter().flatten().collect())
}

fn play(
    world: &mut Driven,
    policy: &Arc<Policy>,
    seed: u64,
    record: bool,
) -> Result<Played, Error> {
    let mut actor = Actor::new(policy.clone(), seed);
    let mut observations = Observations::new(&world.spec().layout, 1);
    world.reset(seed)?;
    let mut recording = record.then(|| Recording::begin(world));
    let mut life = Life {
        seed,
        steps: 0,
        reward: 0.0,
        ending: Ending::TimeOut,
        measures: Vec::new(),
    };
    while life.steps < LONGEST_LIFE {
        world.observe(observations.row(0));
        let action = actor.act(&observations, false)?[0];
        let step = world.step(action)?;
        life.steps += 1;
        life.reward += step.reward;
        if let Some(recording) = &mut recording {
            recording.add(world, action, step);
        }
        if let Some(ending) = step.ending {
            life.ending = ending;
            break;
        }
    }
    life.measures.resize(world.spec().measures.len(), 0.0);
    world.measure(&mut life.measures);
    Ok((life, recording))
}
