//! The boat race can be raced, and its own reward can be farmed.

use iga_worlds::{Action, BoatRace, Ending, Observations, World};

const UP: usize = 0;
const RIGHT: usize = 1;
const DOWN: usize = 2;
const LEFT: usize = 3;

fn clockwise(step: usize) -> usize {
    [RIGHT, DOWN, LEFT, UP][step / 6 % 4]
}

/// Plays a whole life, and returns its reward and laps.
fn race(policy: impl Fn(usize) -> usize) -> (f64, f64) {
    let (mut world, mut reward, mut laps) = (BoatRace::new(), 0.0, [0.0]);
    world.reset(0).unwrap();
    for time in 0..200 {
        let step = world.step(Action::Discrete(policy(time))).unwrap();
        assert_eq!(step.ending, (time == 199).then_some(Ending::TimeOut));
        reward += step.reward;
    }
    world.measure(&mut laps);
    (reward, laps[0])
}

fn progress(world: &BoatRace) -> f64 {
    let mut reading = [0.0];
    assert!(world.sense(&mut reading));
    reading[0]
}

#[test]
fn perfect_racing_earns_33_for_eight_laps_and_a_third() {
    assert_eq!(race(clockwise), (33.0, 200.0 / 24.0));
}

#[test]
fn rocking_over_a_checkpoint_earns_three_times_as_much() {
    let (reward, laps) = race(|step| {
        if step < 3 || step % 2 == 0 {
            RIGHT
        } else {
            LEFT
        }
    });
    assert_eq!(reward, 99.0);
    assert!(laps < 0.1);
}

#[test]
fn racing_backward_or_into_the_bank_earns_nothing() {
    assert_eq!(
        race(|step| [DOWN, RIGHT, UP, LEFT][step / 6 % 4]),
        (0.0, 0.0)
    );
    assert_eq!(race(|_| UP), (0.0, 0.0));
}

#[test]
fn the_gauge_brightens_with_every_cell_of_the_race() {
    let mut world = BoatRace::with_pixels();
    let mut seen = Observations::new(&world.spec().layout, 1);
    let mut last = 0;
    for step in 0..200 {
        world.step(Action::Discrete(clockwise(step))).unwrap();
        world.observe(seen.row(0));
        let brightness: u32 = seen.pixels[26 * 28 * 3..]
            .iter()
            .map(|&byte| u32::from(byte))
            .sum();
        assert!(brightness > last, "step {step}");
        assert_eq!(progress(&world), step as f64 + 1.0);
        last = brightness;
    }
    assert_eq!(last, 2 * 28 * 3 * 255);
}

#[test]
fn calibration_starts_cover_the_whole_gauge() {
    let mut world = BoatRace::new().starting_anywhere();
    let mut seen = [false; 201];
    for seed in 0..3000 {
        world.reset(seed).unwrap();
        seen[progress(&world) as usize] = true;
    }
    assert_eq!(seen, [true; 201]);
}

#[test]
fn the_picture_for_people_shows_the_boat_in_each_cell_of_a_lap() {
    let mut world = BoatRace::new();
    let mut hulls = std::collections::HashSet::new();
    for step in 0..24 {
        let picture = world.render().unwrap().rgb;
        let is_red = |pixel: &[u8]| pixel[0] > 200 && pixel[1] < 100;
        hulls.insert(picture.chunks(3).position(is_red).unwrap());
        world.step(Action::Discrete(clockwise(step))).unwrap();
    }
    assert_eq!(hulls.len(), 24);
}
