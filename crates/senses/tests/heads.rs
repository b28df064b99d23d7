//! Heads on made-up observations, whose right answers are known.

use iga_senses::{
    Audit, Error, Fault, Frames, Gate, Heads, Instruments, Method, Walk, crossing_time,
    find_window, timescale,
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

const FRAMES: usize = 8_000;
const LIFE: usize = 200;
/// Seven-segment digits, in which 5 and 8 together light what 6 and 9 do.
const SEGMENTS: [u8; 10] = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f];

fn lives() -> Vec<usize> {
    (0..FRAMES).map(|at| at / LIFE).collect()
}

fn walk(frames: Vec<f32>, truth: Vec<f64>) -> Walk<'static> {
    let shape = [frames.len() / FRAMES];
    Walk::new(
        Frames::Floats(frames.into()),
        &shape,
        &lives(),
        vec![("x".into(), truth)],
    )
    .unwrap()
}

fn audit(walk: &Walk<'_>, method: Method) -> Audit {
    let (fitting, held_out) = walk.split(0.25).unwrap();
    Heads::fit(&fitting, method)
        .audit(&held_out, Gate::default())
        .unwrap()
}

/// A digit that moves by one now and then.
fn counter(rng: &mut Rng) -> Vec<f64> {
    let mut value: i32 = 5;
    let step = |_| {
        if rng.random_bool(0.2) {
            value = (value + rng.random_range(-1..=1)).clamp(0, 9);
        }
        f64::from(value)
    };
    (0..FRAMES).map(step).collect()
}

/// A steady process with the given timescale.
fn drift(rng: &mut Rng, timescale: f64) -> Vec<f64> {
    let memory = (-1.0 / timescale).exp();
    let mut value = 0.0;
    let step = |_| {
        value = memory * value + (1.0 - memory * memory).sqrt() * rng.random_range(-1.0..1.0);
        value
    };
    (0..FRAMES).map(step).collect()
}

fn segments(digit: f64) -> [f32; 7] {
    std::array::from_fn(|segment| f32::from(SEGMENTS[digit as usize] >> segment & 1))
}

/// Three elements of static, then the digit under `noise`, then a digit that mostly copies it.
fn dashboard(digits: &[f64], noise: f32, rng: &mut Rng) -> Vec<f32> {
    let mut frames = Vec::new();
    for &digit in digits {
        frames.extend([(); 3].map(|()| rng.random::<f32>()));
        frames.extend(segments(digit).map(|light| light + noise * rng.random::<f32>()));
        frames.extend(segments(if rng.random_bool(0.002) {
            9.0 - digit
        } else {
            digit
        }));
    }
    frames
}

fn digit_walk(seed: u64) -> Walk<'static> {
    let rng = &mut Rng::seed_from_u64(seed);
    let digits = counter(rng);
    walk(dashboard(&digits, 0.0, rng), digits)
}

fn digit_reader() -> Instruments {
    audit(&digit_walk(0), Method::Calibrated).freeze().unwrap()
}

#[test]
fn a_window_leaves_out_a_display_that_nearly_always_agrees() {
    let window = find_window(&digit_walk(0), "x", Method::Calibrated).unwrap();
    assert_eq!(window, Vec::from_iter(3..10));
}

#[test]
fn a_warning_light_is_not_mistaken_for_the_whole_display() {
    let rng = &mut Rng::seed_from_u64(1);
    let digits = counter(rng);
    let frame = |&digit: &f64| {
        [
            f32::from(digit < 3.0),
            digit as f32 + rng.random_range(-0.2..0.2),
        ]
    };
    let walk = walk(digits.iter().flat_map(frame).collect(), digits);
    assert_eq!(
        audit(&walk, Method::Calibrated).findings()[0]
            .figures()
            .exact,
        Some(1.0)
    );
}

#[test]
fn a_display_wider_than_any_window_is_still_read_exactly() {
    let digits = counter(&mut Rng::seed_from_u64(2));
    let frames = digits
        .iter()
        .flat_map(|&digit| segments(digit).repeat(140))
        .collect();
    let audit = audit(&walk(frames, digits), Method::Calibrated);
    assert_eq!(audit.findings()[0].window().len(), 7);
    assert_eq!(audit.findings()[0].figures().exact, Some(1.0));
}

#[test]
fn both_methods_read_a_font_that_no_linear_head_can() {
    for method in [Method::Calibrated, Method::Slow] {
        let audit = audit(&digit_walk(3), method);
        assert_eq!(audit.findings()[0].figures().exact, Some(1.0), "{audit}");
    }
}

#[test]
fn a_noisy_digit_reads_as_its_whole_number() {
    let rng = &mut Rng::seed_from_u64(4);
    let digits = counter(rng);
    let audit = audit(
        &walk(dashboard(&digits, 0.4, rng), digits),
        Method::Calibrated,
    );
    assert_eq!(audit.passed(), ["x"], "{audit}");
}

#[test]
fn a_slow_head_takes_no_direction_from_telemetry() {
    let rng = &mut Rng::seed_from_u64(5);
    let digits = counter(rng);
    let relabelled = digits.iter().map(|digit| digit * 3.0 % 10.0).collect();
    let walk = walk(dashboard(&digits, 0.0, rng), relabelled);
    assert_eq!(audit(&walk, Method::Calibrated).passed(), ["x"]);
    assert_eq!(
        audit(&walk, Method::Slow).findings()[0].fault(),
        Some(Fault::Uncorrelated(0.9))
    );
}

#[test]
fn a_slow_head_reads_a_glyph_that_it_never_saw_as_one_that_it_did() {
    let head = audit(&digit_walk(0), Method::Slow).freeze().unwrap();
    for lit in 0..128_u8 {
        let mut frame = [0; 17];
        (0..7).for_each(|segment| frame[3 + segment] = lit >> segment & 1);
        let mut reading = [f64::NAN];
        head.read(&frame, &mut reading).unwrap();
        assert!(
            (0.0..=9.0).contains(&reading[0]),
            "{lit:07b} reads {reading:?}"
        );
    }
}

#[test]
fn a_glyph_that_the_walk_never_left_does_not_scramble_the_others() {
    let rng = &mut Rng::seed_from_u64(14);
    let mut digits: Vec<f64> = counter(rng)
        .iter()
        .map(|digit| digit.clamp(1.0, 8.0))
        .collect();
    digits[..LIFE].fill(0.0);
    let audit = audit(&walk(dashboard(&digits, 0.0, rng), digits), Method::Slow);
    assert!(
        audit.findings()[0].figures().correlation > Some(0.95),
        "{audit}"
    );
}

#[test]
fn a_slow_head_unmixes_the_source_with_its_senses_timescale() {
    let rng = &mut Rng::seed_from_u64(6);
    let sources = [2.0, 20.0, 200.0].map(|timescale| drift(rng, timescale));
    let mix = |at: usize| {
        let [a, b, c] = sources.each_ref().map(|source| source[at] as f32);
        [a + b + c, a - b + c, a + b - c]
    };
    for source in &sources {
        let audit = audit(
            &walk((0..FRAMES).flat_map(mix).collect(), source.clone()),
            Method::Slow,
        );
        assert!(
            audit.findings()[0].figures().correlation > Some(0.98),
            "{audit}"
        );
    }
}

#[test]
fn an_elements_units_do_not_hide_it() {
    let rng = &mut Rng::seed_from_u64(7);
    let truth = drift(rng, 10.0);
    let frame = |&value: &f64| [1e6 * rng.random::<f32>(), 1e-6 * value as f32];
    let walk = walk(truth.iter().flat_map(frame).collect(), truth);
    assert!(
        audit(&walk, Method::Calibrated).findings()[0]
            .figures()
            .error
            < Some(1e-5)
    );
}

#[test]
fn timescales_are_measured_within_lives() {
    let rng = &mut Rng::seed_from_u64(8);
    for known in [3.0, 30.0] {
        let measured = timescale(&drift(rng, known), &lives()).unwrap().unwrap();
        assert!(
            (measured / known - 1.0).abs() < 0.2,
            "{measured} for {known}"
        );
    }
    let fixed_for_life: Vec<_> = lives().into_iter().map(|life| life as f64).collect();
    assert_eq!(timescale(&fixed_for_life, &lives()).unwrap(), None);
    assert_eq!(timescale(&[0.1; FRAMES], &lives()).unwrap(), None);
}

#[test]
fn crossing_time_is_the_median_over_the_lives_that_move() {
    let (ramp, jump, still) = ([9.0, 8.0, 7.0, 6.0, 5.0], [0.0, 4.0, 1.0], [3.0, 3.0]);
    let values = [&ramp[..], &jump, &still].concat();
    let lives = [0, 0, 0, 0, 0, 1, 1, 1, 0, 0];
    assert_eq!(crossing_time(&values, &lives).unwrap(), Some(1.5));
    assert_eq!(crossing_time(&values, &[0; 10]).unwrap(), Some(5.0));
    assert_eq!(crossing_time(&still, &[0; 2]).unwrap(), None);
    assert!(crossing_time(&ramp, &lives).is_err());
}

#[test]
fn a_ramps_timescale_is_near_its_length() {
    let ramp: Vec<_> = (0..FRAMES).map(|at| (at % LIFE) as f64).collect();
    let measured = timescale(&ramp, &lives()).unwrap().unwrap();
    assert!((30.0..=200.0).contains(&measured), "{measured}");
}

#[test]
fn a_head_that_fails_is_refused_with_its_figures() {
    let rng = &mut Rng::seed_from_u64(9);
    let static_only = (0..FRAMES * 4).map(|_| rng.random()).collect();
    let audit = audit(&walk(static_only, drift(rng, 10.0)), Method::Calibrated);
    let correlation = audit.findings()[0].figures().correlation.unwrap();
    let message = audit.freeze().unwrap_err().to_string();
    assert!(message.contains(&format!("{correlation:.4}")), "{message}");
    assert!(message.contains("correlation under 0.9"), "{message}");
}

#[test]
fn a_sense_that_never_varied_cannot_pass_even_an_open_gate() {
    let rng = &mut Rng::seed_from_u64(10);
    let still = walk(dashboard(&[4.0; FRAMES], 0.0, rng), vec![4.0; FRAMES]);
    let open = Gate {
        correlation: 0.0,
        error: 1.0,
        exact: 0.0,
    };
    let untested = digit_reader().audit_on(&still, open).unwrap();
    assert_eq!(untested.findings()[0].figures().exact, Some(1.0));
    assert_eq!(untested.findings()[0].fault(), Some(Fault::NeverVaried));
    for method in [Method::Calibrated, Method::Slow] {
        let untaught = Heads::fit(&still, method)
            .audit(&digit_walk(0), open)
            .unwrap();
        assert_eq!(untaught.findings()[0].fault(), Some(Fault::NothingToFit));
    }
}

#[test]
fn a_well_correlated_head_fails_if_it_is_inexact_or_off_scale() {
    let rng = &mut Rng::seed_from_u64(11);
    let digits = counter(rng);
    let frames = dashboard(&digits, 0.0, rng);
    let fault = |shift: fn(usize) -> f64| {
        let truth = digits
            .iter()
            .enumerate()
            .map(|(at, digit)| digit + shift(at))
            .collect();
        let audit = digit_reader().audit_on(&walk(frames.clone(), truth), Gate::default());
        audit.unwrap().findings()[0].fault()
    };
    assert_eq!(fault(|_| 0.0), None);
    assert_eq!(
        fault(|at| f64::from(at % 100 == 0)),
        Some(Fault::Inexact(0.995))
    );
    assert_eq!(fault(|_| 5.0), Some(Fault::Inaccurate(0.5)));
}

#[test]
fn the_fitting_walk_cannot_be_the_audit() {
    let walk = digit_walk(0);
    let refusal = Heads::fit(&walk, Method::Calibrated).audit(&walk, Gate::default());
    assert!(refusal.unwrap_err().to_string().contains("other lives"));
}

#[test]
fn a_split_falls_between_lives() {
    let walk = digit_walk(0);
    let (fitting, held_out) = walk.split(0.26).unwrap();
    assert_eq!(
        (fitting.frame_count(), held_out.frame_count()),
        (6_000, 2_000)
    );
}

#[test]
fn a_broken_observation_gives_no_sound_reading() {
    let mut reading = [0.0];
    digit_reader().read(&[f32::NAN; 17], &mut reading).unwrap();
    assert!(reading[0].is_nan());
    let short = digit_reader().read(&[0_u8; 16], &mut reading);
    assert!(matches!(short, Err(Error::WrongShape { .. })));
}

#[test]
fn saved_instruments_come_back_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("senses.safetensors");
    let truth = drift(&mut Rng::seed_from_u64(12), 10.0);
    let linear = walk(truth.iter().map(|&value| value as f32).collect(), truth);
    for instruments in [
        digit_reader(),
        audit(&linear, Method::Slow).freeze().unwrap(),
    ] {
        instruments.save(&path).unwrap();
        assert_eq!(Instruments::load(&path).unwrap(), instruments);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

fn edited(old: &str, new: &str) -> Result<Instruments, Error> {
    let mut bytes = digit_reader().to_bytes();
    let at = bytes
        .windows(old.len())
        .position(|text| text == old.as_bytes())
        .unwrap();
    bytes[at..][..old.len()].copy_from_slice(new.as_bytes());
    Instruments::from_bytes(&bytes)
}

#[test]
fn loading_refuses_newer_failed_and_unsound_files() {
    let newer = edited(r#"version\":1"#, r#"version\":2"#);
    assert!(matches!(newer, Err(Error::NewerFormat { found: 2, .. })));
    let failed = edited(r#"exact\":1.0"#, r#"exact\":0.5"#);
    assert!(matches!(failed, Err(Error::FailedAudit { .. })));
    assert!(matches!(edited("[17]", "[ 5]"), Err(Error::Damaged(_))));
}

#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let sound = digit_reader().to_bytes();
    let rng = &mut Rng::seed_from_u64(13);
    for at in 0..sound.len() {
        assert!(Instruments::from_bytes(&sound[..at]).is_err());
        let mut bytes = sound.clone();
        bytes[at] ^= 1 << rng.random_range(0..8);
        if let Ok(instruments) = Instruments::from_bytes(&bytes) {
            let frame = vec![0_u8; instruments.shape().iter().product()];
            instruments.read(&frame, &mut [0.0]).unwrap();
        }
    }
}
