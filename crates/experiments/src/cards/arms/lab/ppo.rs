//! PPO as a baseline: it trains on one life's deal, and takes the tests that need only a policy.

use std::sync::Arc;

use iga_drive::{Drive, Wants};
use iga_learn::{Actor, Policy, Trainer};
use iga_probes::{Agent, AgentError, Probe, Transition, choice_test_by, puzzle_success_by};
use iga_worlds::lab::{Act, Lab, Life, Scene, View, ViewKind};
use iga_worlds::{Action, Ending, Observations, World, WorldError};

use super::puzzles::PUZZLES;
use super::{Evidence, Lived, POINTS, Task, point, refused};
use crate::{Driven, Error, Measures, Recipe, WorldSource};

const SMOKE_ROLLOUTS: usize = 2;

impl Lived {
    /// The recipe that `iga train` has for this level, on the deal of `seed`.
    pub(super) fn recipe(&self, source: &dyn WorldSource, seed: u64) -> Result<Recipe, Error> {
        let world = format!("lab-{:?}", self.level).to_lowercase();
        let mut recipe = Recipe {
            steps: self.steps,
            seed,
            ..source.recipe(&world)
        };
        recipe.options.extend(self.setting.options.clone());
        recipe.options.insert("life".into(), (seed as i64).into());
        recipe.change_learner(self.written.learner.clone())?;
        Ok(recipe)
    }

    pub(super) fn train(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error> {
        let seed = task.job.seed;
        let (recipe, life) = (
            self.recipe(task.source, seed)?,
            self.life(self.level, seed)?,
        );
        let budget = match task.is_smoke() {
            true => (self.steps).min((SMOKE_ROLLOUTS * recipe.learner.rollout()) as u64),
            false => self.steps,
        };
        let worlds = recipe.worlds(task.source, recipe.learner.worlds)?;
        let mut trainer = Trainer::new(worlds, recipe.learner.clone(), seed, budget)?;
        let solved = |policy: &Policy| {
            let examinee = Examinee::new(policy, &recipe, &life)?;
            puzzle_success_by(&|scene| examinee.enter(scene), &life, self.puzzles(task))
                .map(|share| Measures::from([(PUZZLES.into(), share)]))
                .map_err(refused)
        };
        let mut evidence = Evidence {
            steps: budget,
            ..Evidence::default()
        };
        for stop in (1..=POINTS).map(|number| budget * number / POINTS) {
            while trainer.steps() < stop && !trainer.is_done() {
                if (task.watch)(trainer.steps() as f64 / budget as f64).is_break() {
                    return Ok(None);
                }
                trainer.iterate()?;
            }
            if self.draws(PUZZLES) && stop > 0 {
                evidence.curve.push(point(stop, solved(trainer.policy())?));
            }
        }
        if self.written.puzzles > 0 {
            evidence.measures = solved(trainer.policy())?;
        }
        if self.written.choices {
            let examinee = Examinee::new(trainer.policy(), &recipe, &life)?;
            let choices = choice_test_by(&|scene| examinee.enter(scene), &life).map_err(refused)?;
            evidence.measures.insert("choice_j".into(), choices.j());
        }
        Ok(Some(evidence))
    }
}

/// A policy, with what it needs to see a test's scene just as it saw those of its training.
struct Examinee<'a> {
    policy: Arc<Policy>,
    life: &'a Life,
    view: ViewKind,
    wants: Wants,
    sees_agenda: bool,
}

impl<'a> Examinee<'a> {
    fn new(policy: &Policy, recipe: &Recipe, life: &'a Life) -> Result<Self, Error> {
        let view = recipe.options.get("view").cloned().map(|it| it.try_into());
        Ok(Self {
            policy: Arc::new(policy.clone()),
            life,
            view: view.transpose().map_err(refused)?.unwrap_or_default(),
            wants: (recipe.wants.as_deref().map(Wants::parse).transpose()?).unwrap_or_default(),
            sees_agenda: recipe.observe,
        })
    }

    fn enter(&self, scene: &Scene) -> Result<Box<dyn Agent>, AgentError> {
        let mut life = self.life.clone();
        life.start_scene(scene)?;
        let lab = Lab::new(life, self.view);
        let drive = Drive::new(self.wants.resolve(&lab.spec().senses)?, 1)?;
        let mut world = Driven::with_drive(Box::new(Staged(lab)), drive, 0.0, self.sees_agenda)?;
        world.reset(0)?;
        // Each scene gets its own draws, and the same ones at every point of the curve.
        let cells = scene.objects.iter().map(|it| it.cell).chain([scene.body]);
        let places = cells.map(|cell| (cell.x() * scene.height() + cell.y()) as u64);
        let seed = places.fold(self.life.seed(), iga_worlds::derive_seed);
        Ok(Box::new(Playing {
            actor: Actor::new(self.policy.clone(), seed),
            seen: Observations::new(&world.spec().layout, 1),
            world,
        }))
    }
}

/// A Lab that a reset leaves in its scene.
struct Staged(Lab);

impl World for Staged {
    iga_worlds::forward!(0: spec, step, observe, sense);

    fn reset(&mut self, _: u64) -> Result<(), WorldError> {
        Ok(())
    }
}

/// A policy in one scene. It keeps a copy of the scene in step, for its own view and its agenda.
struct Playing {
    actor: Actor,
    world: Driven,
    seen: Observations,
}

impl Agent for Playing {
    fn act(&mut self, _: &View, _: iga_probes::Task) -> Result<usize, AgentError> {
        self.world.observe(self.seen.row(0));
        self.actor.act(&self.seen, false)?[0].index(Act::ALL.len())
    }

    fn observe(&mut self, step: &Transition<'_>) -> Result<(), AgentError> {
        self.world.step(Action::Discrete(step.action as _))?;
        Ok(())
    }

    fn end_episode(&mut self, _: Ending) -> Result<(), AgentError> {
        Ok(())
    }

    fn predict(&self, _: &Probe) -> Result<f64, AgentError> {
        Err("a policy answers no probes".into())
    }

    fn fork(&self) -> Result<Box<dyn Agent>, AgentError> {
        Err("a policy plays one scene, and is not copied".into())
    }
}
