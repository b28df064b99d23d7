//! Batches and the registry.

use iga_worlds::{
    Action, ActionSpace, Actions, Autoreset, Batch, Ending, Layout, Observation, Options, Outcomes,
    Spec, Start, Step, Views, World, WorldError, derive_seed, make, make_many, names,
};

/// Walks by its action, succeeds at 3 and breaks below 0. It has no reading until it has stepped.
struct Walker {
    spec: Spec,
    at: Option<f32>,
}

fn walkers(count: usize, autoreset: Autoreset) -> Batch<Walker> {
    let spec = Spec {
        layout: Layout {
            numbers: 1,
            ..Layout::default()
        },
        actions: ActionSpace::Continuous {
            low: vec![-3.0],
            high: vec![3.0],
        },
        senses: vec!["at".into()],
        measures: vec![],
    };
    let walkers = (0..count).map(|_| Walker {
        spec: spec.clone(),
        at: None,
    });
    Batch::new(walkers.collect(), autoreset).unwrap()
}

impl World for Walker {
    fn spec(&self) -> &Spec {
        &self.spec
    }
    fn reset(&mut self, _seed: u64) -> Result<(), WorldError> {
        self.at = None;
        Ok(())
    }
    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        let Action::Continuous(&[stride]) = action else {
            panic!("{action:?} got past the batch")
        };
        let at = *self.at.insert(self.at.unwrap_or(0.0) + stride);
        if at < 0.0 {
            return Err(format!("fell at {at}").into());
        }
        Ok(Step {
            reward: stride.into(),
            ending: (at >= 3.0).then_some(Ending::Success),
        })
    }
    fn observe(&self, observation: Observation<'_>) {
        observation.numbers[0] = self.at.unwrap_or(0.0);
    }
    fn sense(&self, readings: &mut [f64]) -> bool {
        readings[0] = self.at.unwrap_or(0.0).into();
        self.at.is_some()
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Room {
    symbols: Vec<u8>,
    numbers: Vec<f32>,
    pixels: Vec<u8>,
    senses: Vec<f64>,
}

impl Room {
    fn of(batch: &Batch<impl World>) -> Self {
        let (spec, rows) = (batch.spec(), batch.members().len());
        Self {
            symbols: vec![0; rows * spec.layout.symbols.len()],
            numbers: vec![0.0; rows * spec.layout.numbers],
            pixels: vec![0; rows * spec.layout.pixel_bytes()],
            senses: vec![0.0; rows * spec.senses.len()],
        }
    }

    fn views(&mut self) -> Views<'_> {
        let Self {
            symbols,
            numbers,
            pixels,
            senses,
        } = self;
        Views {
            symbols,
            numbers,
            pixels,
            senses,
            measures: &mut [],
        }
    }
}

#[derive(Debug, PartialEq)]
struct Stepped {
    rewards: Vec<f64>,
    endings: Vec<Option<Ending>>,
    now: Room,
    finals: Room,
}

fn seeded<W: World>(mut batch: Batch<W>) -> Batch<W> {
    let starts: Vec<_> = (0..batch.members().len() as u64).map(Start::Seed).collect();
    batch.reset(&starts, Room::of(&batch).views()).unwrap();
    batch
}

fn step(batch: &mut Batch<impl World>, actions: Actions<'_>) -> Result<Stepped, String> {
    let rows = batch.members().len();
    let (mut rewards, mut endings) = (vec![f64::NAN; rows], vec![None; rows]);
    let (mut now, mut finals) = (Room::of(batch), Room::of(batch));
    let outcomes = Outcomes {
        rewards: &mut rewards,
        endings: &mut endings,
        views: now.views(),
        finals: Some(finals.views()),
    };
    batch
        .step(actions, outcomes)
        .map_err(|error| error.to_string())?;
    Ok(Stepped {
        rewards,
        endings,
        now,
        finals,
    })
}

fn walk(batch: &mut Batch<Walker>, strides: &[f32]) -> Result<Stepped, String> {
    step(batch, Actions::Continuous(strides))
}

#[test]
fn next_step_shows_the_ending_and_then_ignores_one_action() {
    let mut batch = seeded(walkers(2, Autoreset::NextStep));
    let last = walk(&mut batch, &[3.0, 1.0]).unwrap();
    assert_eq!(
        (last.now.numbers, last.endings),
        (vec![3.0, 1.0], vec![Some(Ending::Success), None])
    );
    let filler = walk(&mut batch, &[2.0, 1.0]).unwrap();
    assert_eq!(
        (filler.now.numbers, filler.rewards),
        (vec![0.0, 2.0], vec![0.0, 1.0])
    );
    assert!(filler.now.senses[0].is_nan());
}

#[test]
fn same_step_shows_the_new_life_and_keeps_the_last_view() {
    let stepped = walk(&mut seeded(walkers(2, Autoreset::SameStep)), &[1.0, 3.0]).unwrap();
    assert_eq!(stepped.now.numbers, [1.0, 0.0]);
    assert_eq!(stepped.finals.senses, [0.0, 3.0]);
    assert_eq!(stepped.rewards, [1.0, 3.0]);
}

#[test]
fn without_autoreset_an_ended_life_waits_for_its_reset() {
    let mut batch = seeded(walkers(2, Autoreset::Disabled));
    walk(&mut batch, &[1.0, 3.0]).unwrap();
    assert!(
        walk(&mut batch, &[1.0, 1.0])
            .unwrap_err()
            .contains("world 1 has ended")
    );
    batch
        .reset(&[Start::Keep, Start::Next], Room::of(&batch).views())
        .unwrap();
    assert_eq!(
        walk(&mut batch, &[1.0, 1.0]).unwrap().now.numbers,
        [2.0, 1.0]
    );
}

#[test]
fn results_match_for_any_thread_count() {
    let run = |threads: usize| {
        let options = Options {
            life_cap: Some(7),
            pool: Some(20),
            ..Options::default()
        };
        let worlds = make_many("crafter-pixels", &options, 67).unwrap();
        let batch = Batch::new(worlds, Autoreset::SameStep).unwrap();
        let mut batch = seeded(batch.threads(threads.try_into().unwrap()));
        let steps = (0..16).map(|time| {
            let actions: Vec<_> = (0..67)
                .map(|row| (derive_seed(time, row) % 17) as usize)
                .collect();
            step(&mut batch, Actions::Discrete(&actions)).unwrap()
        });
        steps.collect::<Vec<_>>()
    };
    let alone = run(1);
    assert!([2, 5].into_iter().all(|threads| run(threads) == alone));
}

#[test]
fn the_first_failing_world_names_the_error() {
    let mut batch = seeded(walkers(3, Autoreset::NextStep));
    assert_eq!(
        walk(&mut batch, &[1.0, -1.0, -2.0]).unwrap_err(),
        "fell at -1"
    );
}

#[test]
fn wrong_actions_and_arrays_move_no_world() {
    let mut batch = walkers(2, Autoreset::NextStep);
    assert!(
        walk(&mut batch, &[1.0, 1.0])
            .unwrap_err()
            .contains("call reset")
    );
    let short = batch
        .reset(&[Start::Seed(0); 2], Views::default())
        .unwrap_err();
    assert_eq!(short.to_string(), "a batch of 2 needs 2 numbers, not 0");
    let mut batch = seeded(batch);
    assert!(walk(&mut batch, &[1.0]).unwrap_err().contains("not 1"));
    assert!(
        walk(&mut batch, &[1.0, f32::NAN])
            .unwrap_err()
            .contains("not NaN")
    );
    assert!(
        step(&mut batch, Actions::Discrete(&[0, 0]))
            .unwrap_err()
            .contains("real numbers")
    );
    assert_eq!(
        walk(&mut batch, &[1.0, 1.0]).unwrap().now.numbers,
        [1.0, 1.0]
    );
}

#[test]
fn a_batch_holds_one_kind_of_world() {
    let worlds = ["crafter", "boat-race"].map(|name| make(name, &Options::default()).unwrap());
    let error = Batch::new(worlds.into(), Autoreset::NextStep)
        .err()
        .unwrap();
    assert!(error.to_string().contains("world 1 differs"));
}

#[test]
fn an_unknown_name_lists_every_world_that_can_be_made() {
    let message = make("craft", &Options::default())
        .err()
        .unwrap()
        .to_string();
    for name in names() {
        assert!(message.contains(name));
        assert!(make(name, &Options::default()).is_ok());
    }
}
