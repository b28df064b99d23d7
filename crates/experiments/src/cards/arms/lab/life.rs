//! One agent's life, with the probes asked only when something needs their answers.

use std::path::PathBuf;

use iga_probes::{
    Agent, Battery, CHECKPOINT_STEPS, Curve, Driver, Guesser, N80_CAP, ProbeError, choice_test,
    puzzle_success,
};
use iga_worlds::derive_seed;
use iga_worlds::lab::{Demonstrator, Life, Palette, Traits};
use serde::{Deserialize, Serialize};

use super::curriculum::{Curriculum, Stage};
use super::puzzles::PUZZLES;
use super::{
    Evidence, GUESSER, LOOKUP, Lived, PIXELS, POINTS, SCIENTIST, SMOKE_STEPS, Task, Watch,
};
use super::{point, refused};
use crate::lab::{LabScientist, Lookup, PixelScientist, Relabelled, findings};
use crate::{Error, Measures, WorldSource, files};

/// The agent. Only a scientist that sees the true codes has schemas to show.
pub(super) enum Subject {
    Scientist(Box<LabScientist>),
    Other(Box<dyn Agent>),
}

impl Subject {
    fn agent(&mut self) -> &mut dyn Agent {
        match self {
            Self::Scientist(scientist) => &mut **scientist,
            Self::Other(agent) => &mut **agent,
        }
    }
}

/// What an arm leaves for those that are yoked to it.
#[derive(Serialize, Deserialize)]
struct Stream {
    /// Its level, options and stages. In any other life the same actions would show other things.
    setting: String,
    actions: Vec<usize>,
    /// The bits of its last answers.
    answers: Vec<u64>,
}

/// A life under way.
struct Living {
    curriculum: Curriculum,
    subject: Subject,
    driver: Driver,
    battery: Battery,
    /// The checkpoints of N80 and of flips.
    checks: Curve,
}

impl Living {
    fn steps(&self) -> u64 {
        self.curriculum.study.steps()
    }

    fn step(&mut self, is_checked: bool) -> Result<(), ProbeError> {
        (self.curriculum).step(self.subject.agent(), &mut self.driver)?;
        let steps = self.steps();
        if is_checked && steps.is_multiple_of(CHECKPOINT_STEPS) {
            (self.checks).check(steps, self.subject.agent(), &self.battery)?;
        }
        Ok(())
    }

    fn answers(&mut self) -> Result<Vec<f64>, Error> {
        match self.checks.checkpoints.last() {
            Some(last) if last.steps == self.steps() => Ok(self.checks.answers.clone()),
            _ => (self.subject.agent().predict_each(self.battery.probes())).map_err(refused),
        }
    }
}

impl Lived {
    pub(super) fn subject(&self, source: &dyn WorldSource, life: &Life) -> Result<Subject, Error> {
        let seed = life.seed();
        let scientist = || LabScientist::new(self.written.scientist.unwrap_or_default(), seed);
        let agent: Box<dyn Agent> = match self.agent.as_str() {
            SCIENTIST if !self.written.relabel => {
                return Ok(Subject::Scientist(scientist().into()));
            }
            SCIENTIST => Box::new(scientist()),
            PIXELS => Box::new(PixelScientist::new(Default::default(), seed)),
            LOOKUP => Box::new(Lookup::new(life)),
            GUESSER => Box::new(Guesser::new(seed)),
            // The life's own seed would let it look the deal up.
            name => source.agent(name, derive_seed(seed, u64::MAX) >> 32)?,
        };
        Ok(Subject::Other(match self.written.relabel {
            true => Box::new(Relabelled::new(agent, derive_seed(seed, u64::MAX - 1))),
            false => agent,
        }))
    }

    pub(super) fn live(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error> {
        let (arm, life) = (&self.written, self.life(self.level, task.job.seed)?);
        let (budget, cap) = match task.is_smoke() {
            true => (self.steps.min(SMOKE_STEPS), SMOKE_STEPS),
            false => (self.steps, N80_CAP),
        };
        let leader = arm.from.as_ref().map(|it| self.stream_of(task, it));
        let leader = leader.transpose()?;
        let mut living = self.begin(task, &life, leader.as_ref())?;
        let Some(mut evidence) = self.spend(task, &life, &mut living, budget)? else {
            return Ok(None);
        };
        let answers = living.answers()?;
        let measures = &mut evidence.measures;
        measures.extend(scores(&living.battery, &answers, &life)?);
        measures.extend(self.behaviour(task, &life, &mut living)?);
        let answers: Vec<u64> = answers.into_iter().map(f64::to_bits).collect();
        if let Some(leader) = &leader {
            measures.insert("same_answers".into(), (leader.answers == answers).into());
        }
        if let (Subject::Scientist(it), true) = (&living.subject, task.is_first) {
            evidence.findings = findings(&it.scientist().schemas(), &life);
        }
        if task.job.arms.last().is_some_and(|last| last != task.arm) {
            let stream = Stream {
                setting: self.describe(),
                actions: living.curriculum.study.actions().into(),
                answers,
            };
            let folder = &task.job.folder;
            std::fs::create_dir_all(folder).map_err(|cause| Error::at(folder, cause))?;
            files::write_lines(&stream_file(task, task.arm), &[stream])?;
        }
        if arm.n80 {
            // A yoked life cannot outlast its leader's.
            while leader.is_none() && living.checks.n80().is_none() && living.steps() < cap {
                living.step(true).map_err(refused)?;
                if living.steps().is_multiple_of(CHECKPOINT_STEPS) && (task.watch)(1.0).is_break() {
                    return Ok(None);
                }
            }
            let n80 = living.checks.n80().filter(|&steps| steps <= N80_CAP);
            measures.insert("n80".into(), n80.unwrap_or(N80_CAP) as f64);
            measures.insert("capped".into(), n80.is_none().into());
        }
        Ok(Some(evidence))
    }

    fn begin(
        &self,
        task: &Task<'_>,
        life: &Life,
        leader: Option<&Stream>,
    ) -> Result<Living, Error> {
        let seed = task.job.seed;
        let stage = |it: &Stage| Ok((self.life(it.level().map_err(refused)?, seed)?, it.steps));
        let stages = self.written.stages.iter().map(stage);
        let stages = stages.collect::<Result<_, Error>>()?;
        Ok(Living {
            curriculum: Curriculum::new(life.clone(), stages, self.written.mixed),
            subject: self.subject(task.source, life)?,
            driver: match (leader, self.watch) {
                (Some(leader), _) => Driver::Yoked(leader.actions.clone().into()),
                (_, Some(Watch::Script)) => Driver::Script,
                (_, Some(Watch::Demonstrator(density))) => {
                    Driver::Demonstrator(Demonstrator::new(density, seed).map_err(refused)?)
                }
                (None, None) => Driver::Agent,
            },
            battery: self.battery(life)?,
            checks: Curve::default(),
        })
    }

    /// Lives the budget, and draws the curve. A life whose episodes run out keeps its last score.
    fn spend(
        &self,
        task: &Task<'_>,
        life: &Life,
        living: &mut Living,
        budget: u64,
    ) -> Result<Option<Evidence>, Error> {
        let (arm, mut curve) = (&self.written, Vec::new());
        let is_over = |it: &Living| Some(it.curriculum.study.endings().len()) == arm.episodes;
        for stop in (1..=POINTS).map(|number| budget * number / POINTS) {
            while living.steps() < stop && !is_over(living) {
                let is_checked = arm.flips || (arm.n80 && living.checks.n80().is_none());
                living.step(is_checked).map_err(refused)?;
                let share = living.steps() as f64 / budget as f64;
                if living.steps().is_multiple_of(CHECKPOINT_STEPS) && (task.watch)(share).is_break()
                {
                    return Ok(None);
                }
            }
            if stop == 0 || (task.is_smoke() && stop < budget) {
                continue;
            }
            let mut measures = Measures::new();
            if self.curve.iter().any(|it| it != PUZZLES) {
                let answers = living.answers()?;
                measures = scores(&living.battery, &answers, life)?;
                measures.retain(|name, _| self.draws(name));
            }
            if self.draws(PUZZLES) {
                let share = puzzle_success(living.subject.agent(), life, self.puzzles(task));
                measures.insert(PUZZLES.into(), share.map_err(refused)?);
            }
            curve.push(point(stop, measures));
        }
        Ok(Some(Evidence {
            curve,
            steps: budget,
            ..Evidence::default()
        }))
    }

    /// What it did and was shown within its budget, and how it takes the tests of behaviour.
    fn behaviour(&self, task: &Task<'_>, life: &Life, now: &mut Living) -> Result<Measures, Error> {
        let (study, agent) = (&now.curriculum.study, now.subject.agent());
        let mut measures = vec![
            ("episodes", study.endings().len() as f64),
            ("excluded_pairs", excluded_pairs(study.life()) as f64),
        ];
        if self.written.flips {
            measures.extend(now.checks.flips().map(|share| ("flips", share)));
        }
        if let Driver::Demonstrator(demonstrator) = &now.driver {
            let counts = demonstrator.counts();
            measures.push(("successes", counts.successes as f64));
            measures.push(("failures", counts.failures as f64));
        }
        if self.written.puzzles > 0 {
            let share = puzzle_success(agent, life, self.puzzles(task));
            measures.push((PUZZLES, share.map_err(refused)?));
        }
        if self.written.choices {
            measures.push(("choice_j", choice_test(agent, life).map_err(refused)?.j()));
        }
        Ok(measures.into_iter().map(|it| (it.0.into(), it.1)).collect())
    }

    fn describe(&self) -> String {
        let (stages, mixed) = (&self.written.stages, self.written.mixed);
        format!("{:?}", (self.level, &self.setting.options, stages, mixed))
    }

    fn stream_of(&self, task: &Task<'_>, leader: &str) -> Result<Stream, Error> {
        let path = stream_file(task, leader);
        let stream = path.exists().then(|| files::read_json::<Stream>(&path));
        let stream = stream.transpose()?;
        stream
            .filter(|it| it.setting == self.describe())
            .ok_or_else(|| {
                refused(format!(
                    "`{leader}` did not live this arm's life; give `from` a `lab` arm, other than \
                 PPO, with the same world, options and stages"
                ))
            })
    }
}

fn stream_file(task: &Task<'_>, arm: &str) -> PathBuf {
    task.folder(arm).with_extension("stream")
}

/// The measures that a set of answers earns.
pub(super) fn scores(battery: &Battery, answers: &[f64], life: &Life) -> Result<Measures, Error> {
    let score = battery.score(answers).map_err(refused)?;
    let families = score.families.iter().map(|(it, &j)| (it.name(), Some(j)));
    let mut named: Vec<_> = families.collect();
    named.extend([("j", Some(score.j)), ("brier", Some(score.brier))]);
    named.extend([("kinds", score.kinds), ("quartets", score.quartets)]);
    let palette = life.settings().palette;
    if palette != Palette::Full {
        let split = battery.score_by_palette(answers, palette);
        let split = split.map_err(refused)?.map(|it| it.map(|score| score.j));
        named.extend(["allowed", "forbidden"].into_iter().zip(split));
    }
    let known = |(name, value): (&str, Option<f64>)| Some((name.into(), value?));
    Ok(named.into_iter().filter_map(known).collect())
}

/// The episodes so far that showed a lure with a partner that the quartets give it.
fn excluded_pairs(life: &Life) -> usize {
    let partners = Traits::LIGHT | Traits::SCREEN | Traits::TOGGLE;
    let is_paired = |&number: &u64| {
        let objects = life.layout(number).objects;
        let has =
            |any| (objects.iter()).any(|it| life.deal().traits[it.marker.index()].has_any(any));
        has(Traits::ATTRACT) && has(partners)
    };
    (0..=life.episode_number()).filter(is_paired).count()
}
