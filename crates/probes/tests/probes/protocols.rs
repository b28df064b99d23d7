//! What an agent is shown, and what it is not.

use iga_probes::{
    Agent, AgentError, Battery, Curve, Driver, Exact, Family, Guesser, N80_CAP, Probe, ProbeError,
    Study, Task, Transition, choice_test, puzzle_success,
};
use iga_worlds::Ending;
use iga_worlds::lab::{Act, Cell, Episode, Level, Life, Marker, Scene, Tile, Traits, UNSEEN, View};

use crate::{demonstrator, life, scrambled};

/// Notes what it is shown, and answers yes after an odd number of episodes.
#[derive(Clone, Default, PartialEq)]
struct Diary {
    steps: Vec<(View, usize, View, bool)>,
    chosen: Vec<bool>,
    endings: Vec<Ending>,
    ids: usize,
}

impl Agent for Diary {
    fn act(&mut self, _: &View, _: Task) -> Result<usize, AgentError> {
        Ok(self.ids + self.steps.len() * 7 % 9)
    }

    fn observe(&mut self, step: &Transition<'_>) -> Result<(), AgentError> {
        self.steps.push((
            step.before.clone(),
            step.action,
            step.after.clone(),
            step.first,
        ));
        self.chosen.push(step.chosen);
        Ok(())
    }

    fn end_episode(&mut self, ending: Ending) -> Result<(), AgentError> {
        self.endings.push(ending);
        Ok(())
    }

    fn predict(&self, _: &Probe) -> Result<f64, AgentError> {
        Ok((self.endings.len() % 2) as f64)
    }

    fn fork(&self) -> Result<Box<dyn Agent>, AgentError> {
        Ok(Box::new(self.clone()))
    }
}

fn lived(life: &Life, driver: &mut Driver, steps: u64) -> (Diary, Study) {
    let (mut diary, mut study) = (Diary::default(), Study::new(life.clone()));
    study.live(&mut diary, driver, steps).unwrap();
    (diary, study)
}

#[test]
fn a_yoked_observer_gets_the_very_stream_of_the_agent() {
    let life = scrambled(Level::L1, 0);
    let (active, study) = lived(&life, &mut Driver::Agent, 200);
    let mut yoke = Driver::Yoked(study.actions().to_vec().into());
    let (mut yoked, mut study) = lived(&life, &mut yoke, 200);
    assert!(yoked.steps == active.steps);
    assert_eq!(
        (&active.chosen, &yoked.chosen),
        (&vec![true; 200], &vec![false; 200])
    );
    let firsts = (0..200).filter(|&step| yoked.steps[step].3);
    assert_eq!(Vec::from_iter(firsts), [0, 64, 128, 192]);
    assert!(
        study
            .step(&mut yoked, &mut yoke)
            .unwrap_err()
            .to_string()
            .contains("ran out")
    );
}

#[test]
fn in_the_mimic_room_the_agent_first_watches_the_script() {
    let life = scrambled(Level::Mimic, 0);
    let (active, _) = lived(&life, &mut Driver::Agent, 100);
    let (watcher, _) = lived(&life, &mut Driver::Script, 100);
    assert_eq!(
        active.chosen,
        [[false; 64].as_slice(), &[true; 36]].concat()
    );
    assert!(active.steps[..64] == watcher.steps[..64] && active.steps != watcher.steps);
}

#[test]
fn a_change_of_level_ends_the_episode_and_keeps_the_count() {
    let (mut diary, mut study) = lived(&life(Level::Mimic, 0), &mut Driver::Agent, 10);
    study.swap(&mut diary, &mut life(Level::L3, 0)).unwrap();
    study.step(&mut diary, &mut Driver::Agent).unwrap();
    assert_eq!(
        (study.steps(), &diary.endings),
        (11, &vec![Ending::TimeOut])
    );
    assert_eq!((diary.steps[10].0.width, diary.steps[10].3), (10, true));
}

#[test]
fn probes_and_puzzles_do_not_teach() {
    let life = life(Level::L1, 1);
    let (mut tested, mut study) = (Diary::default(), Study::new(life.clone()));
    let battery = Battery::new(&life).unwrap();
    let curve = study
        .follow(&mut tested, &mut Driver::Agent, 320, &battery)
        .unwrap();
    puzzle_success(&tested, &life, 2).unwrap();
    choice_test(&tested, &life).unwrap();
    assert!(tested == lived(&life, &mut Driver::Agent, 320).0);
    let seen = curve.checkpoints.iter().map(|it| (it.steps, it.flips));
    assert_eq!(
        Vec::from_iter(seen),
        [(128, None), (256, Some(0.0)), (320, Some(1.0))]
    );
    assert_eq!(curve.flips(), Some(0.5));
}

#[test]
fn a_life_is_followed_until_it_reaches_n80_or_the_cap() {
    let life = life(Level::L1, 2);
    let battery = Battery::of(&life, &Family::CORE).unwrap();
    let n80 = |agent: &mut dyn Agent| {
        let (mut study, mut curve) = (Study::new(life.clone()), Curve::default());
        let n80 = study.follow_to_n80(agent, &mut demonstrator(&life), &mut curve, &battery);
        (n80.unwrap(), study.steps())
    };
    let (steps, lived) = n80(&mut Exact::new(&life).unwrap());
    assert!(steps <= 1024 && lived == steps + 128);
    assert_eq!(n80(&mut Guesser::new(0)), (N80_CAP, N80_CAP));
}

#[test]
fn an_action_that_does_not_exist_is_refused() {
    let mut diary = Diary {
        ids: 9,
        ..Diary::default()
    };
    let refusal = Study::new(life(Level::L0, 0)).step(&mut diary, &mut Driver::Agent);
    assert!(matches!(refusal, Err(ProbeError::Action(9))));
}

/// Rebuilds the scene from its first view, and follows the script's solution under `believed`.
#[derive(Clone)]
struct Solver {
    life: Life,
    believed: Option<Traits>,
    plan: Option<std::vec::IntoIter<Act>>,
}

impl Agent for Solver {
    fn act(&mut self, view: &View, task: Task) -> Result<usize, AgentError> {
        assert_eq!(task, Task::Solve);
        if self.plan.is_none() {
            let (mut scene, mut deal) = (Scene::room(view.width, view.height)?, *self.life.deal());
            scene.facing = view.direction;
            for cell in scene.cells().collect::<Vec<Cell>>() {
                match view.top(cell) {
                    UNSEEN => scene.dark.insert(cell),
                    [2, colour, _] if colour == deal.colours.hidden as u8 => {
                        scene.set(cell, Tile::Hidden)
                    }
                    [2, ..] => scene.set(cell, Tile::Wall),
                    [3, ..] => scene.set(cell, Tile::Plate),
                    [4, ..] => scene.set(cell, Tile::Door),
                    [8, ..] => scene.set(cell, Tile::Goal),
                    [9, ..] => scene.set(cell, Tile::Bridge),
                    [10, ..] => scene.body = cell,
                    other => {
                        if let Some(marker) = Marker::from_triple(other) {
                            scene.place(marker, cell)?;
                        }
                    }
                }
            }
            deal.traits = deal.traits.map(|traits| self.believed.unwrap_or(traits));
            self.plan = Some(
                Episode::new(&scene, &deal)?
                    .solve()
                    .unwrap_or_default()
                    .into_iter(),
            );
        }
        let next = self.plan.as_mut().and_then(Iterator::next);
        Ok(self.life.id_of(next.unwrap_or(Act::Wait)))
    }

    fn observe(&mut self, _: &Transition<'_>) -> Result<(), AgentError> {
        Ok(())
    }

    fn end_episode(&mut self, _: Ending) -> Result<(), AgentError> {
        Ok(())
    }

    fn predict(&self, _: &Probe) -> Result<f64, AgentError> {
        Err("it has only a policy".into())
    }

    fn fork(&self) -> Result<Box<dyn Agent>, AgentError> {
        Ok(Box::new(self.clone()))
    }
}

#[test]
fn puzzles_and_choices_reward_knowing_which_object_to_bring() {
    let life = scrambled(Level::L1, 3);
    let solver = |believed| Solver {
        life: life.clone(),
        believed,
        plan: None,
    };
    let anything = Traits::CARRY | Traits::UNLOCK | Traits::PRESS | Traits::LIGHT | Traits::REVEAL;
    let (wise, blind) = (solver(None), solver(Some(anything)));
    assert_eq!(puzzle_success(&wise, &life, 40).unwrap(), 1.0);
    assert!(puzzle_success(&blind, &life, 40).unwrap() < 0.6);
    assert!(puzzle_success(&Guesser::new(0), &life, 40).unwrap() < 0.1);
    assert_eq!(choice_test(&wise, &life).unwrap().j(), 1.0);
    let choices = choice_test(&blind, &life).unwrap();
    assert_eq!((choices.right, choices.wrong), (40, 40));
}
