//! Bands find each variable without labels, and only those that pass can be used.

use iga_senses::bands::{Audit, Bands, Gate, Method, Plan};
use iga_senses::{Error, Frames, RandomWalk, Walk};
use iga_worlds::toys::{State, Toy};
use iga_worlds::{Observations, Options, make};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const CHARGE: [&[&str]; 2] = [&["x", "y"], &["charge"]];

fn walk(world: &str, frames: usize, seed: u64) -> Walk<'static> {
    let options = Options {
        random_start: true,
        life_cap: world.starts_with("charge").then_some(100),
        ..Options::default()
    };
    let mut world = make(world, &options).unwrap();
    RandomWalk::new(frames, seed).record(&mut world).unwrap()
}

fn plan(sizes: &[usize], steps: usize) -> Plan {
    Plan {
        sizes: sizes.into(),
        steps,
        ..Plan::default()
    }
}

fn audit(walk: &Walk<'_>, plan: &Plan, routes: &[&[&str]]) -> Audit {
    let (fitting, held_out) = walk.split(0.2).unwrap();
    let candidate = plan.fit(&fitting).unwrap();
    let audit = candidate.audit(&held_out, routes, Gate::default()).unwrap();
    println!("{audit}");
    audit
}

/// Bands that are quick to fit, for tests that are not about their quality.
fn quick() -> Bands {
    let candidate = plan(&[2, 1], 20).fit(&walk("charge", 3000, 0)).unwrap();
    let audit = candidate.audit(&walk("charge", 3000, 1), &CHARGE, Gate::OPEN);
    audit.unwrap().freeze().unwrap()
}

/// Variables that each diffuse between 0 and a length by up to a stride, shown by `show`.
fn diffusion(
    variables: &[(&str, f64, f64)],
    mut show: impl FnMut(&[f64], &mut Xoshiro256PlusPlus) -> Vec<f64>,
) -> Walk<'static> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(7);
    let lives = Vec::from_iter((0..16_000).map(|at| at / 40));
    let (mut state, mut frames) = (vec![0.0; variables.len()], Vec::new());
    let mut truths = Vec::from_iter(variables.iter().map(|it| (it.0.to_string(), Vec::new())));
    for at in 0..lives.len() {
        for ((value, &(_, length, stride)), truth) in
            state.iter_mut().zip(variables).zip(&mut truths)
        {
            *value = match at % 40 {
                0 => rng.random_range(0.0..length),
                _ => length - (length - (*value + rng.random_range(-stride..stride)).abs()).abs(),
            };
            truth.1.push(*value);
        }
        frames.extend(show(&state, &mut rng).into_iter().map(|it| it as f32));
    }
    let shape = [frames.len() / lives.len()];
    Walk::new(Frames::Floats(frames.into()), &shape, &lives, truths).unwrap()
}

/// One of many saturating sensors, each of which mixes all of `inputs`.
fn unit(sensor: usize, inputs: &[f64]) -> f64 {
    let weight = |at: usize| ((sensor * 5 + at).pow(2) as f64).sin();
    let sum: f64 = inputs.iter().zip(0..).map(|(it, at)| it * weight(at)).sum();
    (0.5 * sum + weight(4)).tanh()
}

#[test]
fn the_charge_worlds_are_unbent_into_position_and_charge() {
    for world in ["charge-sensors", "charge-pixels"] {
        let bands = audit(&walk(world, 15_000, 0), &plan(&[2, 1], 1000), &CHARGE).freeze();
        let (bands, toy) = (bands.unwrap(), Toy::named(world).unwrap());
        assert_eq!(bands.slices(), [0..3, 3..4]);
        let latent = |at, slow| {
            let mut seen = Observations::new(&toy.layout(), 1);
            toy.show(State { at, slow }, seen.row(0));
            bands.perceive(&seen).unwrap()
        };
        let start = latent([0.5, 0.1], 0.2);
        let moved = |to: Vec<f32>| Vec::from_iter(to.iter().zip(&start).map(|(a, b)| a - b));
        let walked = moved(latent([0.2, 0.8], 0.2));
        let charged = moved(latent([0.5, 0.1], 0.8));
        // Radii are in the world's unit, the slow band is pure, and the fast one holds a weak copy.
        assert!((walked[0].hypot(walked[1]) - 0.76).abs() < 0.08);
        assert!(walked[3].abs() < 0.03);
        assert!((charged[3].abs() - 0.6).abs() < 0.06);
        assert!((0.5..0.8).contains(&(charged[2] / charged[3])));
        assert!(charged[0].hypot(charged[1]) < 0.1);
    }
}

#[test]
fn three_timescales_are_parted_from_noisy_mixtures() {
    let variables = [
        ("gait", 1.0, 0.12),
        ("heat", 1.0, 0.02),
        ("wear", 1.0, 0.002),
    ];
    let walk = diffusion(&variables, |state, rng| {
        let centred = Vec::from_iter(state.iter().map(|value| 3.0 * (value - 0.5)));
        let noisy = |sensor| unit(sensor, &centred) + rng.random_range(-0.02..0.02);
        (0..24).map(noisy).collect()
    });
    let routes: [&[&str]; 3] = [&["gait"], &["heat"], &["wear"]];
    let bands = audit(&walk, &plan(&[1, 1, 1], 500), &routes).freeze();
    assert_eq!(bands.unwrap().slices(), [0..3, 3..5, 5..6]);
}

#[test]
fn a_rolled_sheet_is_unrolled_where_principal_components_fail() {
    let variables = [
        ("along", 2.0, 0.1),
        ("across", 1.0, 0.1),
        ("drift", 1.0, 0.004),
    ];
    let walk = diffusion(&variables, |state, rng| {
        let (turn, radius) = (4.0 * state[0], 1.0 + state[0]);
        let point = [
            radius * turn.cos(),
            radius * turn.sin(),
            3.0 * state[1],
            0.3 * state[2],
        ];
        let mut sensors = Vec::from_iter((0..48).map(|sensor| unit(sensor, &point)));
        sensors.extend((0..8).map(|_| rng.random_range(-1.0..1.0)));
        sensors
    });
    let routes: [&[&str]; 2] = [&["along", "across"], &["drift"]];
    assert_eq!(audit(&walk, &plan(&[2, 1], 1000), &routes).fault(), None);
    let principal = Plan {
        method: Method::Principal,
        ..plan(&[7, 1], 0)
    };
    assert!(audit(&walk, &principal, &routes).fault().is_some());
}

#[test]
fn a_gauge_is_found_in_the_boat_race_picture() {
    let walk = walk("boat-race-pixels", 20_000, 0);
    let audit = audit(&walk, &plan(&[2, 1], 300), &[&[], &["progress"]]);
    assert!(audit.to_string().contains("unchecked"));
    assert_eq!(audit.fault(), None);
}

#[test]
fn telemetry_has_no_say_in_a_fit() {
    let (labelled, held_out) = (walk("charge", 3000, 0), walk("charge", 3000, 1));
    let bare = labelled.select(&[] as &[&str]).unwrap();
    let candidate = plan(&[2, 1], 20).fit(&bare).unwrap();
    let audit = candidate.audit(&held_out, &CHARGE, Gate::OPEN).unwrap();
    assert_eq!(audit.freeze().unwrap(), quick());
}

#[test]
fn no_pair_spans_a_restart() {
    // The second number is steady within a life, and jumps between lives far more than the first moves.
    let lives = Vec::from_iter((0..3000).map(|at| at / 3));
    let dealt = Vec::from_iter(lives.iter().map(|&life| f64::from(life * life).sin()));
    let drift = |at: usize| (at as f64 * 0.05).sin();
    let frames = (0..3000).flat_map(|at| [drift(at) as f32, dealt[at] as f32]);
    let frames = Frames::Floats(frames.collect());
    let fault = |lives: &[i32]| {
        let telemetry = vec![("dealt".into(), dealt.clone())];
        let walk = Walk::new(frames.clone(), &[2], lives, telemetry).unwrap();
        audit(&walk, &plan(&[1, 1], 50), &[&[], &["dealt"]]).fault()
    };
    assert_eq!(fault(&lives), None);
    assert!(fault(&Vec::from_iter((0..3000).map(|at| at / 300))).is_some());
}

#[test]
fn gates_run_in_order_and_a_miss_cannot_be_frozen() {
    let walk = walk("charge-sensors", 5000, 0);
    let swapped = audit(&walk, &plan(&[2, 1], 0), &[&["charge"], &["x"]]);
    assert!(swapped.findings().iter().all(|it| it.geometry.is_none()));
    let refused = swapped.freeze().unwrap_err();
    assert!(
        matches!(&refused, Error::FailedBands { fault } if fault.contains("`charge` is routed"))
    );

    // Principal components curl the square up, so far places seem few steps apart.
    let (fitting, held_out) = walk.split(0.2).unwrap();
    let principal = Plan {
        method: Method::Principal,
        ..plan(&[7, 1], 0)
    };
    let candidate = principal.fit(&fitting).unwrap();
    let fault = |gate| candidate.audit(&held_out, &CHARGE, gate).unwrap().fault();
    let mut gate = Gate::OPEN;
    assert_eq!(fault(gate), None);
    gate.distortion = 0.1;
    assert!(fault(gate).unwrap().contains("distortion"));
    gate.reach = 0.9;
    assert!(fault(gate).unwrap().contains("reach"));
}

#[test]
fn saved_bands_load_the_same_and_unsound_files_are_refused() {
    let (bands, folder) = (quick(), tempfile::tempdir().unwrap());
    let path = folder.path().join("bands.safetensors");
    bands.save(&path).unwrap();
    assert_eq!(Bands::load(&path).unwrap(), bands);

    let bytes = bands.to_bytes();
    let edited = |old: &str, new: &str| {
        let found = bytes.windows(old.len()).position(|it| it == old.as_bytes());
        let mut bytes = bytes.clone();
        bytes[found.unwrap()..][..new.len()].copy_from_slice(new.as_bytes());
        Bands::from_bytes(&bytes).unwrap_err()
    };
    let newer = edited(r#"version\":1"#, r#"version\":2"#);
    assert!(matches!(newer, Error::NewerFormat { found: 2, .. }));
    let raised = edited(r#"routing\":0.0"#, r#"routing\":1.0"#);
    assert!(matches!(raised, Error::FailedBands { .. }));
    let reshaped = edited(r#"shape\":[3]"#, r#"shape\":[4]"#);
    assert!(matches!(reshaped, Error::Damaged(_)));
    assert!(Bands::from_bytes(&bytes[..bytes.len() - 1]).is_err());
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let (walk, other) = (walk("charge", 3000, 0), walk("charge", 3000, 1));
    let says = |error: Option<Error>, words: &str| {
        let message = error.expect(words).to_string();
        assert!(message.contains(words), "{message}");
    };
    says(plan(&[], 1).fit(&walk).err(), "`sizes`");
    says(plan(&[3, 1], 1).fit(&walk).err(), "vary in 3 directions");
    says(
        plan(&[1], 1).fit(&self::walk("grid", 9, 0)).err(),
        "longer one",
    );
    let of = |values: Vec<f32>, shape: &[usize]| {
        let lives = Vec::from_iter((0..100).map(|at| at / 10));
        let walk = Walk::new(Frames::Floats(values.into()), shape, &lives, Vec::new());
        plan(&[1], 1).fit(&walk.unwrap()).err()
    };
    says(of(vec![1.0; 100], &[1]), "vary in 0 directions");
    let still = (0..100_u8).map(|at| f32::from(at / 10)).collect();
    says(of(still, &[1]), "hardly change");
    says(of(vec![0.0; 120_000], &[3, 20, 20]), "channels last");

    let candidate = plan(&[2, 1], 1).fit(&walk).unwrap();
    let audit = |walk, routes: &[&[&str]]| candidate.audit(walk, routes, Gate::OPEN).err();
    says(audit(&walk, &CHARGE), "other lives");
    says(audit(&other, &[&[], &[]]), "at least one sense");
    says(audit(&other, &[&["x"], &["fuel"]]), "no sense named `fuel`");
    let encode = |frame: &[f32]| quick().encode(&Frames::Floats(frame.into())).err();
    says(encode(&[0.0; 4]), "whole frames");
    says(encode(&[0.0, f32::NAN, 0.0]), "not finite");
    let wider = Observations::new(&Toy::charge_pixels().layout(), 1);
    says(quick().perceive(&wider).err(), "shows 12288 numbers");
}
