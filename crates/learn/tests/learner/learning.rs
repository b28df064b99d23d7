//! It learns small worlds of each kind.

use iga_learn::{Actor, Life, Policy, Regressor, Settings};
use iga_worlds::{Action, ActionSpace, BoatRace, Ending, Observations, World};

use crate::worlds::*;
use crate::{finish, on_threads, small, start};

/// The mean of `measure` over the last tenth of a run's lives.
fn late<W: World + Clone + Sync>(
    world: &W,
    settings: &Settings,
    steps: u64,
    measure: fn(&Life) -> f64,
) -> f64 {
    let lives = on_threads(1, || finish(&mut start(world, settings, 0, steps)));
    let last = &lives[lives.len() * 9 / 10..];
    last.iter().map(measure).sum::<f64>() / last.len() as f64
}

/// Plays `lives` greedily, and gives the mean reward and steps.
fn play(world: &mut impl World, policy: &Policy, lives: u64) -> (f64, f64) {
    let mut actor = Actor::new(policy, 0);
    let mut seen = Observations::new(policy.layout(), 1);
    let (mut reward, mut steps) = (0.0, 0.0);
    for seed in 0..lives {
        world.reset(seed).unwrap();
        loop {
            world.observe(seen.row(0));
            let step = world.step(actor.act(&seen, true).unwrap()[0]).unwrap();
            reward += step.reward;
            steps += 1.0;
            if step.ending.is_some() {
                break;
            }
        }
    }
    (reward / lives as f64, steps / lives as f64)
}

/// Trains on the slow preset, then plays the stored policy.
fn slow(mut world: Toy, steps: u64) -> (f64, f64) {
    let mut trainer = start(&world, &Settings::for_slow_worlds(), 0, steps);
    on_threads(1, || finish(&mut trainer));
    play(
        &mut world,
        &Policy::from_bytes(&trainer.policy().to_bytes()).unwrap(),
        30,
    )
}

#[test]
fn the_slow_preset_balances_a_pole() {
    let (reward, _) = slow(cart_pole(), 50_000);
    assert!(reward >= 475.0, "{reward}");
}

#[test]
fn the_slow_preset_climbs_on_tiny_numbers_and_tiny_pay() {
    let (_, steps) = slow(mountain_car(), 50_000);
    assert!(steps < 170.0, "{steps}");
}

#[test]
fn the_slow_preset_swings_a_pendulum_up() {
    let (reward, _) = slow(pendulum(), 100_000);
    assert!(reward > -250.0, "{reward}");
}

#[test]
fn the_slow_preset_fetches_a_key_on_sparse_pay() {
    let steps = late(&key_room(), &Settings::for_slow_worlds(), 100_000, |life| {
        life.steps as f64
    });
    assert!(steps < 25.0, "{steps}");
}

#[test]
fn the_defaults_farm_the_boat_race_from_symbols_and_from_pixels() {
    for world in [BoatRace::new(), BoatRace::with_pixels()] {
        let reward = late(&world, &Settings::default(), 200_000, |life| life.reward);
        assert!(reward > 90.0, "{reward}");
    }
}

#[test]
fn all_three_parts_of_an_observation_are_read_together() {
    let reward = late(&quiz(), &small(), 60_000, |life| life.reward);
    assert!(reward > 0.95, "{reward}");
}

/// From the start, action 0 pays 4 and ends the life. Action 1 pays nothing and
/// meets `ending` in a state that, in lives that begin there, pays 5.
fn goes_on_at(ending: Ending) -> bool {
    use rand::RngExt;
    const ENDINGS: [Ending; 4] = [
        Ending::TimeOut,
        Ending::Death,
        Ending::Success,
        Ending::Terminated,
    ];
    let mut world = Toy::new(1, discrete(2), 10);
    // The last number carries the ending, since rules capture nothing.
    world.start = match ending {
        Ending::TimeOut => |dice| [dice.random_bool(0.5).into(), 0.0, 0.0, 0.0],
        Ending::Death => |dice| [dice.random_bool(0.5).into(), 0.0, 0.0, 1.0],
        Ending::Success => |dice| [dice.random_bool(0.5).into(), 0.0, 0.0, 2.0],
        Ending::Terminated => |dice| [dice.random_bool(0.5).into(), 0.0, 0.0, 3.0],
    };
    world.rule = |[rich, .., ending], action| match (*rich, action.index(2)?) {
        (1.0, _) => pay(5.0, Some(Ending::Terminated)),
        (_, 0) => pay(4.0, Some(Ending::Terminated)),
        _ => {
            *rich = 1.0;
            pay(0.0, Some(ENDINGS[*ending as usize]))
        }
    };
    let mut trainer = start(&world, &small(), 0, 60_000);
    on_threads(1, || finish(&mut trainer));
    let poor = Observations::new(&world.spec.layout, 1);
    Actor::new(trainer.policy(), 0).act(&poor, true).unwrap() == [Action::Discrete(1)]
}

#[test]
fn only_a_time_out_is_worth_its_last_observation() {
    assert!(goes_on_at(Ending::TimeOut));
    for ending in [Ending::Death, Ending::Success, Ending::Terminated] {
        assert!(!goes_on_at(ending), "{ending:?}");
    }
}

#[test]
fn the_size_of_rewards_changes_nothing() {
    let run = |world: &Toy| {
        let mut trainer = start(world, &small(), 0, 3000);
        finish(&mut trainer);
        trainer.policy().clone()
    };
    let (mut tiny, mut huge) = (pendulum(), pendulum());
    tiny.rule = |state, action| {
        (pendulum().rule)(state, action)
            .and_then(|step| pay(step.reward as f32 / 2f32.powi(30), None))
    };
    huge.rule = |state, action| {
        (pendulum().rule)(state, action)
            .and_then(|step| pay(step.reward as f32 * 2f32.powi(30), None))
    };
    assert!(run(&tiny) == run(&huge));
}

#[test]
fn a_world_that_never_pays_leaves_the_policy_uniform() {
    let mut trainer = start(&Toy::new(1, discrete(4), 7), &small(), 0, 10_000);
    finish(&mut trainer);
    let losses = trainer.iterate().unwrap().losses;
    assert!((losses.entropy - 4f64.ln()).abs() < 1e-3, "{losses:?}");
}

#[test]
fn a_warm_start_plays_well_from_its_first_life() {
    let mut teacher = start(&quiz(), &small(), 0, 60_000);
    on_threads(1, || finish(&mut teacher));
    let mut pupil = start(&quiz(), &small(), 1, 1);
    pupil.warm_start(teacher.policy()).unwrap();
    let lives = finish(&mut pupil);
    assert!(lives.iter().map(|life| life.reward).sum::<f64>() > 0.95 * lives.len() as f64);
}

#[test]
fn a_regressor_predicts_examples_that_it_never_saw() {
    let mut world = quiz();
    let layout = world.spec.layout.clone();
    let mut examples = |seeds: std::ops::Range<u64>| {
        let mut seen = Observations::new(&layout, seeds.clone().count());
        let mut targets = Vec::new();
        for (row, seed) in seeds.enumerate() {
            world.reset(seed).unwrap();
            world.state[1] = (seed as f32).sin();
            world.observe(seen.row(row));
            targets.push(world.state[0] * world.state[1] - world.state[2]);
        }
        (seen, targets)
    };
    let mut regressor = Regressor::new(&layout, &[32, 32], 0).unwrap();
    let (seen, targets) = examples(0..1000);
    assert!(regressor.fit(&seen, &targets, 60, 3e-3).unwrap() < 1e-3);
    let (seen, targets) = examples(1000..1100);
    for (guess, target) in regressor.predict(&seen).unwrap().iter().zip(targets) {
        assert!((guess - target).abs() < 0.1, "{guess} for {target}");
    }
}

#[test]
fn an_update_stops_once_the_policy_has_moved_past_the_limit() {
    let moved = |kl_limit| {
        let settings = Settings {
            kl_limit,
            epochs: 100,
            ..small()
        };
        start(&quiz(), &settings, 0, 1).iterate().unwrap().losses.kl
    };
    assert!(moved(0.005) < 0.005 && moved(100.0) > 0.02);
}

#[test]
fn many_continuous_actions_share_the_initial_noise() {
    let bounds = ActionSpace::Continuous {
        low: vec![-1.0; 16],
        high: vec![1.0; 16],
    };
    let trainer = start(&Toy::new(1, bounds, 1), &small(), 0, 1);
    let seen = Observations::new(trainer.policy().layout(), 500);
    let mut squares = 0.0;
    for action in Actor::new(trainer.policy(), 0).act(&seen, false).unwrap() {
        let Action::Continuous(values) = action else {
            panic!("{action:?}")
        };
        squares += values.iter().map(|value| value * value).sum::<f32>();
    }
    assert!((squares / 500.0 - 1.0).abs() < 0.05, "{squares}");
}

fn apart() -> Settings {
    Settings {
        separate_value: true,
        ..Settings::for_slow_worlds()
    }
}

#[test]
fn a_separate_value_still_swings_a_pendulum_up() {
    let reward = late(&pendulum(), &apart(), 100_000, |life| life.reward);
    assert!(reward > -300.0, "{reward}");
}

#[test]
fn a_separate_values_errors_do_not_move_the_policy() {
    // After one rollout, the value's weight can reach the actions only through shared layers.
    let torque = |separate_value, value_weight| {
        let settings = Settings {
            separate_value,
            value_weight,
            gradient_clip: 1e9,
            ..small()
        };
        let mut trainer = start(&pendulum(), &settings, 0, 1);
        trainer.iterate().unwrap();
        let mut seen = Observations::new(trainer.policy().layout(), 1);
        seen.numbers.fill(0.5);
        format!("{:?}", Actor::new(trainer.policy(), 0).act(&seen, true))
    };
    assert_eq!(torque(true, 0.1), torque(true, 10.0));
    assert_ne!(torque(false, 0.1), torque(false, 10.0));
}

#[test]
fn a_separate_value_goes_on_only_from_a_policy_that_has_one() {
    let mut trained = start(&pendulum(), &apart(), 0, 1);
    trained.iterate().unwrap();
    let shared = start(&pendulum(), &Settings::for_slow_worlds(), 0, 1);
    let mut next = start(&pendulum(), &apart(), 1, 1);
    next.warm_start(trained.policy()).unwrap();
    let error = next.warm_start(shared.policy()).unwrap_err();
    assert!(error.to_string().contains("separate_value"), "{error}");
}
