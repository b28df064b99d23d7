//! A seed fixes a run, whatever the threads and wherever it pauses.

use std::collections::HashSet;
use std::sync::Mutex;
use std::thread::{self, ThreadId};

use iga_learn::{Actor, Policy, Settings, Trainer};
use iga_worlds::{ActionSpace, Crafter, Observations, World};

use crate::worlds::*;
use crate::{finish, on_threads, small, start};

fn any_thread_count_matches<W: World + Clone + Sync>(world: W) {
    let run = |threads, serial_worlds, seed| {
        on_threads(threads, || {
            let mut trainer = start(
                &world,
                &Settings {
                    serial_worlds,
                    ..small()
                },
                seed,
                1,
            );
            let iterations: Vec<_> = (0..4).map(|_| trainer.iterate().unwrap()).collect();
            (iterations, trainer.policy().to_bytes())
        })
    };
    let alone = run(1, false, 0);
    assert!(alone == run(2, false, 0));
    assert!(alone == run(5, false, 0));
    assert!(alone == run(3, true, 0));
    assert!(alone != run(1, false, 1));
}

#[test]
fn runs_match_for_any_thread_count() {
    any_thread_count_matches(Crafter::new());
    any_thread_count_matches(pendulum());
    any_thread_count_matches(quiz());
}

fn resuming_matches<W: World + Clone>(world: W) {
    const STEPS: u64 = 9000;
    let mut unbroken = start(&world, &small(), 7, STEPS);
    let mut bytes = unbroken.checkpoint();
    while !unbroken.is_done() {
        let worlds = vec![world.clone(); small().worlds];
        let mut resumed = Trainer::resume(worlds, small(), 7, STEPS, &bytes).unwrap();
        assert_eq!(resumed.iterate().unwrap(), unbroken.iterate().unwrap());
        bytes = resumed.checkpoint();
    }
    assert!(bytes == unbroken.checkpoint());
}

#[test]
fn a_run_resumed_at_every_iteration_equals_an_unbroken_one() {
    resuming_matches(cart_pole());
    resuming_matches(pendulum());
    resuming_matches(key_room());
    resuming_matches(quiz());
}

#[test]
fn a_life_that_ends_early_in_replay_gives_way_to_the_next() {
    let mut world = Toy::new(1, discrete(2), 100);
    let mut trainer = start(&world, &small(), 0, 1);
    finish(&mut trainer);
    world.life = 10;
    let worlds = vec![world; small().worlds];
    let mut resumed = Trainer::resume(worlds, small(), 0, 1000, &trainer.checkpoint()).unwrap();
    let lives = finish(&mut resumed);
    assert_eq!(lives.len(), small().worlds);
    assert!(lives.iter().all(|life| life.steps == 10));
}

#[test]
fn each_life_has_its_own_seed_and_is_measured_before_the_reset() {
    let lives = finish(&mut start(&cart_pole(), &small(), 0, 5000));
    let seeds: HashSet<_> = lives.iter().map(|life| life.seed).collect();
    assert!(lives.len() > 50 && seeds.len() == lives.len());
    for life in lives {
        assert_eq!(
            (life.measures[0], life.reward),
            (life.steps as f64, life.steps as f64)
        );
    }
}

#[test]
fn serial_worlds_never_leave_the_calling_thread() {
    static THREADS: Mutex<Vec<ThreadId>> = Mutex::new(Vec::new());
    let mut world = Toy::new(1, discrete(2), 5);
    world.start = |_| {
        THREADS.lock().unwrap().push(thread::current().id());
        [0.0; 4]
    };
    // Outside any pool, a job that was spread could not run on this thread.
    finish(&mut start(
        &world,
        &Settings {
            serial_worlds: true,
            ..small()
        },
        0,
        2000,
    ));
    let threads: HashSet<_> = THREADS.lock().unwrap().iter().copied().collect();
    assert_eq!(threads, HashSet::from([thread::current().id()]));
}

#[test]
fn a_stored_policy_is_the_same_policy() {
    let mut unbounded = pendulum();
    unbounded.spec.actions = ActionSpace::Continuous {
        low: vec![f32::NEG_INFINITY, 0.1],
        high: vec![f32::INFINITY, 0.3],
    };
    for world in [unbounded, quiz()] {
        let mut trainer = start(&world, &small(), 0, 1500);
        finish(&mut trainer);
        let stored = Policy::from_bytes(&trainer.policy().to_bytes()).unwrap();
        assert_eq!(&stored, trainer.policy());
        assert_eq!(
            (stored.layout(), stored.actions()),
            (&world.spec.layout, &world.spec.actions)
        );
    }
}

#[test]
fn an_actors_samples_follow_its_seed_and_keep_to_the_bounds() {
    let trainer = start(&pendulum(), &small(), 0, 1);
    let seen = Observations::new(trainer.policy().layout(), 200);
    let [mut first, mut twin, mut other] = [1, 1, 2].map(|seed| Actor::new(trainer.policy(), seed));
    let actions = first.act(&seen, false).unwrap();
    assert_eq!(actions.len(), 200);
    assert_eq!(actions, twin.act(&seen, false).unwrap());
    assert_ne!(actions, other.act(&seen, false).unwrap());
    // The world asserts that each is within bounds.
    for action in actions {
        pendulum().step(action).unwrap();
    }
}
