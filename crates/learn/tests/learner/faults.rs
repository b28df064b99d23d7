//! Bad input earns an error that names its cause.

use std::sync::atomic::{AtomicU32, Ordering};

use iga_learn::{Actor, Error, Policy, Regressor, Settings, Trainer};
use iga_worlds::{ActionSpace, ImageShape, Layout, Observations};

use crate::worlds::*;
use crate::{finish, small, start};

#[track_caller]
fn says<T>(result: Result<T, Error>, words: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(words), "{message}");
}

fn begin(world: Toy) -> Result<Trainer<Toy>, Error> {
    Trainer::new(vec![world; small().worlds], small(), 0, 1000)
}

fn resume(settings: Settings, seed: u64, bytes: &[u8]) -> Result<Trainer<Toy>, Error> {
    Trainer::resume(
        vec![cart_pole(); settings.worlds],
        settings,
        seed,
        1000,
        bytes,
    )
}

/// A stored file with one piece of its header replaced.
fn edited(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let (length, rest) = bytes.split_first_chunk().unwrap();
    let (header, data) = rest.split_at(u64::from_le_bytes(*length) as usize);
    let header = String::from_utf8(header.into()).unwrap();
    assert!(header.contains(old), "{header}");
    let header = header.replacen(old, new, 1);
    [
        &(header.len() as u64).to_le_bytes(),
        header.as_bytes(),
        data,
    ]
    .concat()
}

#[test]
fn settings_out_of_range_are_shown() {
    let check = |json| serde_json::from_str::<Settings>(json).unwrap().check();
    check("{}").unwrap();
    Settings::for_slow_worlds().check().unwrap();
    says(check(r#"{"worlds": 0}"#), "`worlds` is 0");
    says(
        check(r#"{"worlds": 4}"#),
        "`minibatch` is 512, but must be from 1 to 128 (4 worlds × 32",
    );
    says(
        check(r#"{"rollout_steps": 9999999999}"#),
        "`rollout_steps` is 9999999999",
    );
    says(check(r#"{"hidden": [100]}"#), "`hidden` is [100]");
    says(check(r#"{"hidden": []}"#), "`hidden` is []");
    says(check(r#"{"discount": 1.5}"#), "`discount` is 1.5");
    says(
        Settings {
            learning_rate: f64::NAN,
            ..small()
        }
        .check(),
        "`learning_rate` is NaN",
    );
    assert!(serde_json::from_str::<Settings>(r#"{"gamma": 0.9}"#).is_err());
}

#[test]
fn worlds_must_match_the_settings_and_each_other() {
    says(
        Trainer::new(vec![cart_pole()], small(), 0, 1),
        "`worlds` is 37, but must be 1",
    );
    let mut worlds = vec![cart_pole(); small().worlds];
    worlds[5] = pendulum();
    says(Trainer::new(worlds, small(), 0, 1), "world 5 differs");
    let policy = begin(pendulum()).unwrap().policy().clone();
    says(
        begin(cart_pole()).unwrap().warm_start(&policy),
        "count of numbers: 3 against 4",
    );
}

#[test]
fn shapes_that_cannot_be_learned_are_refused() {
    says(begin(Toy::new(1, discrete(0), 1)), "0 actions");
    let backwards = ActionSpace::Continuous {
        low: vec![1.0],
        high: vec![-1.0],
    };
    says(begin(Toy::new(1, backwards, 1)), "[1.0] and [-1.0]");
    says(begin(Toy::new(usize::MAX, discrete(2), 1)), "the limit is");
    let mut world = quiz();
    world.spec.layout.image = Some(ImageShape {
        height: 8,
        width: 8,
        channels: 1,
        tile: 0,
    });
    says(begin(world.clone()), "tiles are 0 pixels");
    world.spec.layout.symbols = vec![0];
    says(begin(world), "takes 0 values");
}

#[test]
fn observations_and_rewards_must_be_finite_and_in_range() {
    let first = |world| begin(world).unwrap().iterate();
    let mut world = cart_pole();
    world.show = |_, out| out.numbers[2] = f32::INFINITY;
    says(first(world), "number 2 of an observation is inf");
    let mut world = cart_pole();
    world.rule = |_, _| pay(f32::NAN, None);
    says(first(world), "paid NaN");
    let mut world = key_room();
    world.show = |_, out| out.symbols[3] = 10;
    says(first(world), "symbol 3 of an observation is 10");
}

#[test]
fn overflow_is_an_error_and_leaves_a_policy_that_loads() {
    let mut world = cart_pole();
    world.show = |_, out| out.numbers.fill(3e38);
    let mut trainer = start(
        &world,
        &Settings {
            normalise_numbers: false,
            ..small()
        },
        0,
        1000,
    );
    says(trainer.iterate(), "normalise_numbers");
    Policy::from_bytes(&trainer.policy().to_bytes()).unwrap();
}

#[test]
fn a_worlds_own_error_comes_back_and_the_run_can_go_on() {
    static STEPS: AtomicU32 = AtomicU32::new(0);
    let mut world = cart_pole();
    world.rule = |state, action| match STEPS.fetch_add(1, Ordering::Relaxed) {
        700 => Err(Box::new(std::fmt::Error)),
        _ => (cart_pole().rule)(state, action),
    };
    let mut trainer = begin(world).unwrap();
    trainer.iterate().unwrap();
    assert!(matches!(trainer.iterate(), Err(Error::World(error)) if error.is::<std::fmt::Error>()));
    let mut resumed = resume(small(), 0, &trainer.checkpoint()).unwrap();
    assert_eq!(finish(&mut resumed), finish(&mut trainer));
}

#[test]
fn actors_and_regressors_refuse_what_does_not_fit() {
    let trainer = begin(cart_pole()).unwrap();
    let (layout, mut actor) = (trainer.policy().layout(), Actor::new(trainer.policy(), 0));
    let other = Observations::new(
        &Layout {
            numbers: 3,
            ..Layout::default()
        },
        2,
    );
    says(actor.act(&other, true), "[0, 8, 0]");
    assert_eq!(actor.act(&Observations::new(layout, 0), false).unwrap(), []);

    let mut regressor = Regressor::new(layout, &[16], 0).unwrap();
    let seen = Observations::new(layout, 2);
    says(regressor.predict(&other), "[0, 8, 0]");
    says(
        regressor.fit(&seen, &[1.0], 1, 0.1),
        "2 observations and 1 targets",
    );
    says(
        regressor.fit(&seen, &[1.0, f32::NAN], 1, 0.1),
        "a target is NaN",
    );
    assert!(
        regressor
            .predict(&Observations::new(layout, 0))
            .unwrap()
            .is_empty()
    );
}

#[test]
fn a_run_resumes_only_as_it_began() {
    let bytes = begin(cart_pole()).unwrap().checkpoint();
    says(resume(small(), 1, &bytes), "`seed` at 0, not 1");
    says(
        resume(
            Settings {
                epochs: 3,
                ..small()
            },
            0,
            &bytes,
        ),
        "`epochs` at 2, not 3",
    );
    says(
        resume(small(), 0, &begin(pendulum()).unwrap().checkpoint()),
        "3 against 4",
    );
    resume(
        Settings {
            serial_worlds: true,
            ..small()
        },
        0,
        &bytes,
    )
    .unwrap();
}

#[test]
fn foreign_newer_and_boastful_files_are_refused() {
    let trainer = begin(cart_pole()).unwrap();
    let (checkpoint, policy) = (trainer.checkpoint(), trainer.policy().to_bytes());
    says(Policy::from_bytes(&checkpoint), "it is a checkpoint");
    says(resume(small(), 0, &policy), "it is a policy");
    says(Policy::from_bytes(&[0xff; 64]), "not safetensors");
    says(
        Policy::from_bytes(&edited(&policy, r#""iga""#, r#""other""#)),
        "did not write",
    );
    let newer = |bytes| edited(bytes, r#"version\":1"#, r#"version\":2"#);
    says(Policy::from_bytes(&newer(&policy)), "version 2");
    says(resume(small(), 0, &newer(&checkpoint)), "version 2");
    let wide = edited(&policy, r#"hidden\":[32,32]"#, r#"hidden\":[4096,4096]"#);
    says(Policy::from_bytes(&wide), "no tensor `table`");
    let long = edited(
        &checkpoint,
        r#"lives\":0,\"steps\":0"#,
        r#"lives\":0,\"steps\":99999999999999"#,
    );
    says(resume(small(), 0, &long), "no tensor `choices.0`");
}

#[test]
fn cut_files_are_errors_and_damaged_ones_never_panic() {
    let mut trainer = begin(cart_pole()).unwrap();
    trainer.iterate().unwrap();
    let (checkpoint, policy) = (trainer.checkpoint(), trainer.policy().to_bytes());
    for end in (0..policy.len()).step_by(7) {
        assert!(Policy::from_bytes(&policy[..end]).is_err());
        let mut damaged = policy.clone();
        damaged[end] ^= 1 << (end % 8);
        if let Ok(policy) = Policy::from_bytes(&damaged) {
            let _ = Actor::new(&policy, 0).act(&Observations::new(policy.layout(), 1), false);
        }
    }
    for end in (0..checkpoint.len()).step_by(101) {
        assert!(resume(small(), 0, &checkpoint[..end]).is_err());
        let mut damaged = checkpoint.clone();
        damaged[end] ^= 1 << (end % 8);
        let _ = resume(small(), 0, &damaged);
    }
}
