//! Heads on the pictures of real worlds.

use iga_senses::{Error, Gate, Heads, Instruments, Method, RandomWalk, Sensed, Walk};
use iga_worlds::{Action, BoatRace, Crafter, Observations, World};

fn instruments(walk: &Walk<'_>, method: Method) -> Instruments {
    let (fitting, held_out) = walk.split(0.25).unwrap();
    let audit = Heads::fit(&fitting, method).audit(&held_out, Gate::default());
    audit
        .unwrap()
        .freeze()
        .unwrap_or_else(|error| panic!("{error}"))
}

fn gauge_reader(seed: u64) -> Instruments {
    let walk =
        RandomWalk::new(30_000, seed).record(&mut BoatRace::with_pixels().starting_anywhere());
    instruments(&walk.unwrap(), Method::Calibrated)
}

fn senses(world: &(impl World + ?Sized)) -> Vec<f64> {
    let mut readings = vec![0.0; world.spec().senses.len()];
    assert!(world.sense(&mut readings));
    readings
}

fn observation(world: &impl World) -> Observations {
    let mut observation = Observations::new(&world.spec().layout, 1);
    world.observe(observation.row(0));
    observation
}

#[test]
fn every_cell_sailed_shows_and_the_boats_place_does_not() {
    for seed in 0..10 {
        let mut race = Sensed::new(BoatRace::with_pixels(), gauge_reader(seed)).unwrap();
        // Sailing backwards moves the boat through every cell and leaves the gauge empty.
        for (turns, gain) in [([1, 2, 3, 0], 1.0), ([2, 1, 0, 3], 0.0)] {
            race.reset(0).unwrap();
            for step in 0..200 {
                race.step(Action::Discrete(turns[step / 6 % 4])).unwrap();
                assert_eq!(senses(&race), [gain * (step + 1) as f64], "seed {seed}");
            }
        }
    }
}

#[test]
fn slow_heads_find_crafters_daylight_and_vitals() {
    let walk = RandomWalk::new(16_000, 0)
        .record(&mut Crafter::with_pixels().starting_anytime())
        .unwrap();
    let names = [0, 1, 2, 3, 16].map(|at| &walk.names()[at]);
    let instruments = instruments(&walk.select(&names).unwrap(), Method::Slow);
    for finding in instruments.audit().findings() {
        assert!(
            finding.figures().correlation >= Some(0.9),
            "{}",
            finding.name()
        );
    }
}

#[test]
fn heads_calibrated_on_dealt_counters_read_real_play_exactly() {
    let walk = RandomWalk::new(1_000, 0)
        .record(&mut Crafter::with_pixels().dealing())
        .unwrap();
    let counters = instruments(
        &walk.select(&walk.names()[..16]).unwrap(),
        Method::Calibrated,
    );
    for finding in counters.audit().findings() {
        let figures = finding.figures();
        assert_eq!(
            (figures.low, figures.high, figures.exact),
            (0.0, 9.0, Some(1.0))
        );
    }

    let mut world = Sensed::new(Crafter::with_pixels(), counters).unwrap();
    assert_eq!(world.spec().senses, world.inner().spec().senses[..16]);
    world.reset(0).unwrap();
    for step in 0..3_000 {
        assert_eq!(senses(&world), senses(world.inner())[..16]);
        assert_eq!(observation(&world), observation(world.inner()));
        if world
            .step(Action::Discrete(step * step / 7 % 17))
            .unwrap()
            .ending
            .is_some()
        {
            world.reset(step as u64).unwrap();
        }
    }
}

#[test]
fn a_sensed_world_reads_its_instruments_and_not_its_telemetry() {
    let walk = RandomWalk::new(30_000, 0)
        .record(&mut BoatRace::with_pixels().starting_anywhere())
        .unwrap();
    let doubled = walk
        .truth("progress")
        .unwrap()
        .iter()
        .map(|cells| 2.0 * cells);
    let telemetry = vec![("progress".into(), doubled.collect())];
    let walk = Walk::new(walk.frames().clone(), walk.shape(), walk.lives(), telemetry).unwrap();
    let mut race = Sensed::new(
        BoatRace::with_pixels(),
        instruments(&walk, Method::Calibrated),
    )
    .unwrap();
    race.reset(0).unwrap();
    race.step(Action::Discrete(1)).unwrap();
    let mut fork = race.fork().unwrap();
    fork.step(Action::Discrete(1)).unwrap();
    assert_eq!(
        [senses(race.inner()), senses(&race), senses(&fork)],
        [[1.0], [2.0], [4.0]]
    );
}

#[test]
fn a_world_without_a_picture_is_read_from_its_symbols() {
    let walk = RandomWalk::new(600, 0)
        .record(&mut Crafter::new().dealing())
        .unwrap();
    let wood = instruments(
        &walk.select(&["inventory.wood"]).unwrap(),
        Method::Calibrated,
    );
    assert_eq!(wood.audit().findings()[0].window().len(), 1);
    let mismatch = Sensed::new(Crafter::with_pixels(), wood);
    assert!(matches!(mismatch, Err(Error::WrongShape { .. })));
}

#[test]
fn a_walk_is_fixed_by_its_seed() {
    let record = |seed| {
        RandomWalk::new(500, seed)
            .record(&mut BoatRace::with_pixels())
            .unwrap()
    };
    assert_eq!(record(1), record(1));
    assert_ne!(record(1), record(2));
    assert_eq!(record(1).lives()[199..203], [0, 0, 1, 1]);
}

#[test]
fn a_sticky_walk_goes_further() {
    let furthest = |repeat| {
        let walk = RandomWalk::new(20_000, 0)
            .sticky(repeat)
            .record(&mut BoatRace::new())
            .unwrap();
        walk.truth("progress").unwrap().iter().sum::<f64>()
    };
    assert!(furthest(0.7) > furthest(0.0));
    // One move, repeated for ever, stops at the first corner.
    assert!(furthest(1.0) <= 6.0 * 20_000.0);
}

#[test]
fn impossible_walks_are_refused_before_they_start() {
    let plans = [
        RandomWalk::new(0, 0),
        RandomWalk::new(usize::MAX, 0),
        RandomWalk::new(9, 0).sticky(1.5),
    ];
    for plan in plans {
        assert!(matches!(
            plan.record(&mut BoatRace::with_pixels()),
            Err(Error::Invalid(_))
        ));
    }
}
