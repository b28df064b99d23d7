//! A world of any size, and runs in it.

use std::ops::ControlFlow;

use iga_experiments::{Recipe, Run, WorldRequest, WorldSource};
use iga_worlds::{
    Action, ActionSpace, Ending, Frame, Layout, Observation, Spec, Step, World, WorldError,
};
use tempfile::TempDir;

/// Dial k counts 0 to k + 4 and starts again. The picture is one colour, which tells the step.
#[derive(Clone)]
pub struct Dials {
    pub spec: Spec,
    pub length: usize,
    pub picture: Option<(usize, usize)>,
    /// From this step on, the readings and the measure are off by one.
    pub slips_at: usize,
    step: usize,
}

pub fn colour(step: usize) -> [u8; 3] {
    [200, (step % 100) as u8, 7]
}

impl Dials {
    pub fn new(senses: usize, length: usize) -> Self {
        let spec = Spec {
            layout: Layout {
                numbers: 1,
                ..Layout::default()
            },
            actions: ActionSpace::Discrete(vec!["wait".into(), "watch".into()]),
            senses: (0..senses).map(|it| format!("dial{it}")).collect(),
            measures: vec!["turns".into()],
        };
        Self {
            spec,
            length,
            picture: Some((8, 8)),
            slips_at: usize::MAX,
            step: 0,
        }
    }

    /// A run that has not begun.
    pub fn plan(&self, wants: &str) -> (TempDir, Run) {
        let mut recipe = Recipe::new("dials");
        recipe.wants = Some(wants.to_string()).filter(|it| !it.is_empty());
        (recipe.steps, recipe.lives, recipe.observe) = (128, 2, false);
        recipe.task_reward = f64::from(wants.is_empty());
        let learner = &mut recipe.learner;
        (learner.worlds, learner.rollout_steps, learner.minibatch) = (2, 8, 16);
        learner.hidden = vec![16];
        let folder = tempfile::tempdir().unwrap();
        let run = Run::create(folder.path(), recipe, self).unwrap();
        (folder, run)
    }

    pub fn train(&self, wants: &str) -> (TempDir, Run) {
        let (folder, run) = self.plan(wants);
        run.train(self, |_| ControlFlow::Continue(())).unwrap();
        (folder, run)
    }

    fn turns(&self) -> usize {
        self.step + usize::from(self.step >= self.slips_at)
    }
}

impl WorldSource for Dials {
    fn make(&self, request: WorldRequest<'_>) -> Result<Vec<Box<dyn World>>, WorldError> {
        Ok((0..request.count)
            .map(|_| Box::new(self.clone()) as _)
            .collect())
    }
}

impl World for Dials {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, _: u64) -> Result<(), WorldError> {
        self.step = 0;
        Ok(())
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        self.step += 1;
        Ok(Step {
            reward: action.index(2)? as f64,
            ending: (self.step == self.length).then_some(Ending::TimeOut),
        })
    }

    fn observe(&self, observation: Observation<'_>) {
        observation.numbers.fill(0.0);
    }

    fn sense(&self, readings: &mut [f64]) -> bool {
        for (dial, reading) in readings.iter_mut().enumerate() {
            *reading = (self.turns() % (dial + 5)) as f64;
        }
        true
    }

    fn measure(&self, measures: &mut [f64]) {
        measures[0] = self.turns() as f64;
    }

    fn render(&self) -> Option<Frame> {
        let (width, height) = self.picture?;
        Some(Frame::filled(width, height, colour(self.step)))
    }
}
