//! The page of a run.

use std::ops::ControlFlow;

use iga_experiments::report::Report;
use iga_experiments::stats::t_interval;

use crate::dials::Dials;
use crate::{MARKUP, assert_says};

fn page(world: &Dials, wants: &str) -> String {
    let (_folder, run) = world.train(wants);
    Report::of_run(&run, world).unwrap().html
}

pub fn every_verb() -> String {
    let wants = "keep dial0 above 2 restore to 4 worst 0\nvia dial1 above 3\n\
                 reach dial2 above 4\nthen reach dial3 above 6\ngrow dial4\nnever dial5 between 7 and 9";
    page(&Dials::new(6, 10), wants)
}

pub fn marked_up() -> String {
    let mut world = Dials::new(2, 10);
    let long = "température_".repeat(15);
    world.spec.senses = vec![MARKUP.replace('*', "+"), long.clone()];
    world.spec.measures = vec![MARKUP.into()];
    page(
        &world,
        &format!(
            "# {MARKUP}\nkeep \"{}\" above 2\ngrow {long}",
            world.spec.senses[0]
        ),
    )
}

pub fn crowded() -> String {
    let line = |dial| match dial % 2 {
        0 => format!("keep dial{dial} above 3\n"),
        _ => format!("grow dial{dial}\n"),
    };
    page(
        &Dials::new(1000, 50),
        &(0..1000).map(line).collect::<String>(),
    )
}

pub fn long_lived() -> String {
    page(
        &Dials::new(1000, 20_000),
        "keep dial0 above 2\nkeep dial999 above 500\ngrow dial500",
    )
}

#[test]
fn a_page_tells_what_was_wanted_and_what_each_want_paid() {
    let phrases = [
        "Audit passed",
        "Wants that dial0 is at least 2.",
        "turns 10 in every life 10 in every life",
        // Its eighth rung came while the `never` was broken.
        "grow dial4 7.00",
        "reach dial2 1.00 done in 100% of lives",
        "never dial5 -1.00 kept 90% of the time",
        "ran out of time after 10 steps",
        "due, and charged pursued waiting done satisfied",
    ];
    assert_says(&every_verb(), &phrases);
}

#[test]
fn the_timeline_shows_a_want_as_due_on_just_the_steps_that_it_was() {
    // The dial reads 0 1 2 3 4 0 1 2 3 4.
    let html = page(&Dials::new(1, 10), "keep dial0 above 2");
    assert!(html.contains(r#"class="due" d="M0 1h2M5 1h2""#), "{html}");
}

#[test]
fn stored_errors_give_the_interval_of_the_lives_themselves() {
    let (_folder, run) = Dials::new(1, 200).train("");
    let lives = run.lives().unwrap();
    let rewards: Vec<_> = lives.iter().map(|it| it.measures["task_reward"]).collect();
    let (interval, summary) = (t_interval(&rewards).unwrap(), run.summary().unwrap());
    let margin = 12.706_204_7 * summary.after_errors["task_reward"];
    assert!(margin > 0.0 && (interval.high - interval.low - 2.0 * margin).abs() < 1e-4);
}

#[test]
fn markup_in_senses_measures_and_comments_stays_text() {
    let phrases = [
        &format!("# {MARKUP}"),
        &format!("keep \"{}\"", MARKUP.replace('*', "+")),
    ];
    assert_says(&marked_up(), &phrases.map(String::as_str));
}

#[test]
fn a_page_stays_small_with_a_thousand_wants_and_says_what_it_left_out() {
    let html = crowded();
    assert_says(
        &html,
        &[
            "And 980 more.",
            "970 more paid",
            "Not shown: 976 of the wants",
        ],
    );
    assert!(html.len() < 150_000, "{}", html.len());
}

#[test]
fn a_page_stays_small_with_lives_of_twenty_thousand_steps() {
    let html = long_lived();
    assert_says(
        &html,
        &[
            "after 20,000 steps",
            "in columns of up to 100",
            "There is no curve",
        ],
    );
    assert!(html.len() < 150_000, "{}", html.len());
}

#[test]
fn a_run_with_no_wants_claims_no_audit() {
    let html = page(&Dials::new(1, 10), "");
    assert_says(&html, &["and had no wants", "this run has none"]);
    assert!(!html.contains("Audit passed"));
}

#[test]
fn an_unfinished_run_shows_its_curve_so_far() {
    let world = Dials::new(1, 10);
    let (_folder, run) = world.plan("grow dial0");
    let html = || Report::of_run(&run, &world).unwrap().html;
    assert_says(
        &html(),
        &["Not finished", "0 of 128 steps", "There is no curve"],
    );
    let stop_halfway = |steps| {
        if steps < 64 {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    run.train(&world, |progress| stop_halfway(progress.steps))
        .unwrap();
    assert_says(
        &html(),
        &["Not finished", "64 of 128 steps", "steps of training"],
    );
}

#[test]
fn pay_that_was_tampered_with_fails_the_audit_on_the_page() {
    let world = Dials::new(1, 10);
    let (folder, run) = world.train("grow dial0");
    let path = folder.path().join("lives.jsonl");
    let lives = std::fs::read_to_string(&path).unwrap();
    std::fs::write(&path, lives.replacen("\"pay\":1.0", "\"pay\":2.0", 1)).unwrap();
    let html = Report::of_run(&run, &world).unwrap().html;
    assert_says(
        &html,
        &["Audit FAILED", "step 1 paid 2, but the wants owe 1"],
    );
    assert!(!html.contains("Audit passed"));
}
