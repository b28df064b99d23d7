//! Which level each step of a life is lived at.

use iga_probes::{Agent, Driver, ProbeError, Study};
use iga_worlds::lab::{LabError, Level, Life};
use serde::Deserialize;

/// A stretch at one level, before the rest of the life at the arm's own.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stage {
    world: String,
    pub steps: u64,
}

impl Stage {
    pub fn level(&self) -> Result<Level, LabError> {
        self.world.parse()
    }
}

struct Quota {
    level: Level,
    steps: u64,
    lived: u64,
}

/// A study that goes through stages. Every level keeps the one deal, and its own run of layouts.
pub(super) struct Curriculum {
    pub study: Study,
    /// The life at each level but the one in play.
    waiting: Vec<Life>,
    quotas: Vec<Quota>,
    is_mixed: bool,
    last_level: Level,
    /// The stage in play, and the count of episodes when it was chosen.
    turn: Option<(usize, usize)>,
}

impl Curriculum {
    /// Goes through `stages`, in order or else by turns, and then stays in `life`.
    pub fn new(life: Life, stages: Vec<(Life, u64)>, is_mixed: bool) -> Self {
        let quota = |(life, steps): &(Life, u64)| Quota {
            level: life.settings().level,
            steps: *steps,
            lived: 0,
        };
        let (quotas, last_level) = (stages.iter().map(quota).collect(), life.settings().level);
        let mut waiting: Vec<Life> = Vec::new();
        for (life, _) in stages {
            let mut known = waiting.iter().map(|it| it.settings().level);
            let level = life.settings().level;
            if level != last_level && !known.any(|it| it == level) {
                waiting.push(life);
            }
        }
        Self {
            study: Study::new(life),
            waiting,
            quotas,
            is_mixed,
            last_level,
            turn: None,
        }
    }

    /// Takes one step. An episode is cut short where its stage's steps run out.
    pub fn step(&mut self, agent: &mut dyn Agent, driver: &mut Driver) -> Result<(), ProbeError> {
        let stage = self.next_stage();
        let level = stage.map_or(self.last_level, |it| self.quotas[it].level);
        if let Some(life) = (self.waiting.iter_mut()).find(|it| it.settings().level == level) {
            self.study.swap(agent, life)?;
        }
        self.turn = stage.map(|it| (it, self.study.endings().len()));
        if let Some(stage) = stage {
            self.quotas[stage].lived += 1;
        }
        self.study.step(agent, driver)
    }

    /// When stages are mixed, each episode goes to the one that has had the least of its share.
    fn next_stage(&self) -> Option<usize> {
        let is_open = |stage: &usize| self.quotas[*stage].lived < self.quotas[*stage].steps;
        let mut open = (0..self.quotas.len()).filter(is_open);
        if !self.is_mixed {
            return open.next();
        }
        let share =
            |stage: usize| self.quotas[stage].lived as f64 / self.quotas[stage].steps as f64;
        let in_play = self.turn.filter(|it| it.1 == self.study.endings().len());
        let in_play = in_play.map(|it| it.0).filter(is_open);
        in_play.or_else(|| open.min_by(|&a, &b| share(a).total_cmp(&share(b))))
    }
}
