use iga_demonstrations::{Choice, propose};

use crate::{bad, good, naming, refusal, text, wants};

const PUSH: &str = "done_it: 0 0 0 0 1 | force: 10 30 20 12 10 | heat: 5 6 7 6 5";

#[test]
fn staying_in_a_range_is_no_evidence_by_itself() {
    assert_eq!(wants(&text([good(PUSH)])), ["reach done_it"]);
}

#[test]
fn a_limit_lies_midway_between_the_demonstrations_and_the_bad_lives() {
    let crush = "done_it: 0 0 0 | force: 10 70 20 | heat: 5 7.1 6";
    let slam = "done_it: 0 0 1 | force: 10 40 90 | heat: 5 9 6";
    let text = text([good(PUSH), bad(crush), bad(slam)]);
    assert_eq!(wants(&text), ["reach done_it", "never force above 50"]);
    assert!(text.contains("force reaches 70 to 90 in 2 of 2"), "{text}");
}

#[test]
fn each_way_of_going_wrong_gets_a_line() {
    let logs = [
        good("home: 0 0 0 1 | lava: 0 0 0 0 | battery: 1 0.9 0.8 0.7 | ticks: 0 1 2 3"),
        bad("home: 0 0 | lava: 0 1 | battery: 1 0.9 | ticks: 0 1"),
        bad(
            "home: 0 0 0 0 0 0 | lava: 0 0 0 0 0 0 | battery: 1 0.8 0.6 0.4 0.2 0 | ticks: 0 1 2 3 4 5",
        ),
    ];
    assert_eq!(
        wants(&text(logs)),
        ["reach home", "never lava", "never battery below 0.35"]
    );
}

#[test]
fn a_life_that_terminated_is_judged_by_its_last_reading() {
    let logs = [
        good("tilt: 0 1 0 -1 0 | x: 0 1 0 1 0"),
        bad("tilt: 0 1 2 9 | x: 0 50 1 0 | terminated: 0 0 0 1"),
    ];
    assert_eq!(wants(&text(logs)), ["never tilt above 5"]);
}

#[test]
fn bad_steps_give_a_limit_and_leave_the_rest_a_demonstration() {
    let log = good("placed: 0 0 0 0 0 1 | force: 10 20 80 90 15 10 | bad: 0 0 1 1 0 0");
    assert_eq!(
        wants(&text([log])),
        ["reach placed", "never force above 55"]
    );
}

#[test]
fn a_life_that_ends_without_success_is_a_bad_one() {
    let log = "out: 0 0 1 0 0 | pit: 0 0 0 0 1 | terminated: 0 0 1 0 1 | is_success: 0 0 1 0 0";
    assert_eq!(
        wants(&text([good(log)])),
        ["reach out", "never pit weight 0.1"]
    );
    assert!(refusal([bad(PUSH)]).contains("give at least one demonstration"));
}

#[test]
fn a_bad_life_that_no_sense_tells_apart_raises_a_doubt() {
    let proposal = propose(vec![good(PUSH), bad(PUSH)], &Choice::default()).unwrap();
    assert_eq!(wants(&proposal.text), ["reach done_it"]);
    assert!(proposal.doubts[0].contains("find no fault with 1 of the bad lives"));
}

#[test]
fn a_named_sense_that_is_only_held_in_range_is_bounded_with_a_margin() {
    let log = good("tilt: 0 2 1 -1 -2 0 1 2 0 -2 0 | crash: 0 0 0 0 0 0 0 0 0 0 0");
    let proposal = propose(vec![log], &naming(&["tilt", "crash"])).unwrap();
    assert_eq!(
        wants(&proposal.text),
        ["never tilt below -3", "never tilt above 3", "never crash"]
    );
}
