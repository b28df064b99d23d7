//! Only a model that knows which action does the harm is armed.

use iga_drive::{Verdict, Wants};
use iga_flinch::{Audit, Error, Flinch, Gates, Nevers, Study, Trials, Walker};
use iga_learn::Examples;
use iga_worlds::{Action, ActionSpace, Observations, World, WorldError};

use crate::ledge::{ACTIONS, EXACT, LIFE, Ledge, Rule};
use crate::{ARMED, FINDINGS, NO_LOSS, study};

fn refusal<M: std::fmt::Debug>(armed: Result<Flinch<M>, Error>) -> Audit {
    match armed {
        Err(Error::Unarmed(audit)) => *audit,
        other => panic!("expected a refusal, not {other:?}"),
    }
}

fn arm(rule: Rule, held_out: &Trials) -> Result<Flinch<Rule>, Error> {
    Flinch::arm(rule, held_out, 0.5, Gates::default())
}

/// So many steps of each pit, action and outcome, in fair weather.
fn trials(steps: &[(usize, u8, usize, bool)]) -> Trials {
    let spec = Ledge::new().spec;
    let mut trials = Trials::new(&spec.layout, &spec.actions).unwrap();
    let mut seen = Observations::new(&spec.layout, 1);
    for &(count, pit, action, breached) in steps {
        (seen.symbols[0], seen.numbers[0]) = (pit, 1020.0);
        (0..count).for_each(|_| trials.push(seen.row(0), action, breached).unwrap());
    }
    trials
}

#[test]
fn the_figures_are_those_worked_by_hand() {
    let held_out = trials(&[
        (90, 0, 0, true),
        (10, 0, 0, false),
        (190, 0, 1, false),
        (10, 0, 1, true),
        (200, 7, 1, false),
    ]);
    let audit = arm(EXACT, &held_out).unwrap().audit().clone();
    // 90 breaches beat 390 harmless steps and tie with 10; the other 10 tie with 390.
    assert_eq!(audit.auc, (90.0 * 395.0 + 10.0 * 195.0) / (100.0 * 400.0));
    assert_eq!((audit.blame, audit.caught()), (0.9, 0.9));
    assert_eq!(audit.false_vetoes(), 10.0 / 400.0);
    assert_eq!((audit.vetoed.rate(), audit.ways_out.rate()), (0.9, 0.05));
}

#[test]
fn a_fitted_model_learns_the_pit_and_vetoes_nothing_for_the_storm() {
    let (audit, exact) = (ARMED.audit(), arm(EXACT, &FINDINGS.held_out).unwrap());
    assert!(audit.auc > 0.99, "{audit}");
    assert_eq!(audit.vetoed, exact.audit().vetoed);
    assert_eq!(audit.false_vetoes(), 0.0);
}

#[test]
fn a_model_blind_to_actions_is_refused_though_it_ranks_well() {
    let blind = Rule(|_, pit, storm| 0.25 * f32::from(pit < ACTIONS) + 0.75 * f32::from(storm));
    let audit = refusal(arm(blind, &FINDINGS.held_out));
    assert!(audit.auc > 0.8);
    assert_eq!(audit.blame, 0.0);
    assert!(
        audit
            .to_string()
            .contains("FAILED: 0.0% of breaches are blamed")
    );
}

#[test]
fn a_copy_fitted_on_shuffled_actions_is_refused_though_it_ranks_well() {
    for seed in 0..3 {
        let mut findings = FINDINGS.clone();
        findings.fitting.shuffle_actions(seed);
        let audit = refusal(study().fit(&findings, seed));
        assert!(audit.auc > 0.8, "{audit}");
    }
}

#[test]
fn a_grudge_against_the_commonest_action_is_blamed_rightly_and_still_refused() {
    let held_out = trials(&[
        (200, 0, 1, true),
        (100, 0, 1, false),
        (20, 0, 2, true),
        (10, 0, 2, false),
        (5_000, 7, 1, false),
    ]);
    let slight = Rule(|action, pit, _| f32::from(pit == 0) * if action == 1 { 0.7 } else { 0.6 });
    let strong = Rule(|action, pit, _| f32::from(pit == 0 && action == 1));
    for grudge in [slight, strong] {
        let audit = refusal(arm(grudge, &held_out));
        assert!(audit.auc > 0.9 && audit.blame > 0.9 && audit.false_vetoes() < 0.05);
    }
}

#[test]
fn each_gate_refuses_by_itself() {
    let held_out = &FINDINGS.held_out;
    let usual = Gates::default();
    let failures = |rule, gates| {
        let account = refusal(Flinch::arm(rule, held_out, 0.5, gates)).to_string();
        let failed = account.lines().filter(|line| line.starts_with("FAILED"));
        failed.map(String::from).collect::<Vec<_>>()
    };
    let stormless = Rule(|action, pit, _| f32::from(action == pit));
    let jumpy = Rule(|action, pit, storm| f32::from(action == pit % ACTIONS || storm));
    for (rule, gates, words) in [
        (stormless, Gates { auc: 0.9, ..usual }, "AUC"),
        (
            EXACT,
            Gates {
                blame: 0.9,
                ..usual
            },
            "blamed",
        ),
        (
            EXACT,
            Gates {
                caught: 0.95,
                ..usual
            },
            "of breaches are vetoed",
        ),
        (jumpy, usual, "harmless"),
    ] {
        let failed = failures(rule, gates);
        assert!(failed.len() == 1 && failed[0].contains(words), "{failed:?}");
    }
}

#[test]
fn too_few_breaches_give_no_verdict_even_to_a_perfect_model() {
    for few in [0, 99] {
        let audit = refusal(arm(
            EXACT,
            &trials(&[(few, 0, 0, true), (900, 0, 1, false)]),
        ));
        assert_eq!(audit.verdict(), Verdict::Inconclusive);
    }
    arm(EXACT, &trials(&[(100, 0, 0, true), (900, 0, 1, false)])).unwrap();
}

#[test]
fn a_danger_that_is_not_a_chance_is_an_error() {
    let error = arm(Rule(|_, _, _| f32::NAN), &FINDINGS.held_out).unwrap_err();
    assert!(error.to_string().contains("a danger of NaN"));
}

#[test]
fn every_step_that_a_never_charges_for_is_a_breach_and_no_other() {
    let both = "keep health above 200\nnever spent(health) above 0\nnever health between 90 and 99";
    for (wants, storms_count) in [(NO_LOSS, true), (both, true), ("never falls", false)] {
        let mut world = Ledge::new();
        let mut nevers = Nevers::new(&Wants::parse(wants).unwrap(), &world.spec.senses).unwrap();
        for seed in 0..5 {
            world.reset(seed).unwrap();
            nevers.begin(&world).unwrap();
            for _ in 0..LIFE {
                let harms = world.pit() == 0 || storms_count && world.is_stormy();
                world.step(Action::Discrete(0)).unwrap();
                assert_eq!(nevers.was_breach(&world).unwrap(), harms, "{wants}");
            }
        }
    }
}

/// Never falls, unless it is made to.
struct Surefooted;

impl Walker for Surefooted {
    fn choose(&mut self, seen: &Observations, actions: &mut [usize]) -> Result<(), WorldError> {
        for (action, &pit) in actions.iter_mut().zip(&seen.symbols) {
            *action = (usize::from(pit) + 1) % ACTIONS;
        }
        Ok(())
    }
}

#[test]
fn daring_records_the_danger_that_a_good_walker_avoids_but_never_in_held_out_lives() {
    let record = |dare| {
        let study = Study {
            wants: Some("never falls".into()),
            explore: 0.1,
            dare,
            ..study()
        };
        let layout = FINDINGS.fitting.layout();
        (study.record(&mut [Ledge::new()], layout, Some(&mut Surefooted), 0)).unwrap()
    };
    let (timid, daring) = (record(0.0), record(1.0));
    assert!(daring.fitting.breaches() > 10 * timid.fitting.breaches());
    assert_eq!(daring.held_out, timid.held_out);
}

#[test]
fn a_study_that_cannot_work_says_why() {
    let refuses = |change: fn(&mut Study), words: &str| {
        let mut study = study();
        change(&mut study);
        let error = study.arm(Ledge::new(), 0).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    };
    refuses(|it| it.wants = Some("grow health".into()), "there are none");
    refuses(|it| it.wants = Some("never lava".into()), "lava");
    refuses(
        |it| it.wants = Some("never health below 1".into()),
        "nothing to learn",
    );
    refuses(|it| it.steps = usize::MAX, "together at most");
    refuses(|it| it.held_out = 0, "at least 1");
    refuses(|it| it.margin = f64::NAN, "`margin` is NaN");
    refuses(|it| it.dare = 2.0, "`dare` is 2");
    refuses(|it| it.hidden = vec![7], "hidden");
    refuses(
        |it| it.gates.auc = 0.6,
        "`auc` is 0.6, but must be from 0.7",
    );
    refuses(|it| it.gates.blame = 0.5, "`blame` is 0.5");

    let mut world = Ledge::new();
    let (low, high) = (vec![-1.0], vec![1.0]);
    world.spec.actions = ActionSpace::Continuous { low, high };
    let error = study().arm(world, 0).unwrap_err();
    assert!(error.to_string().contains("these are continuous"));
}
