//! Edits are not pay.

use iga_drive::{Edit, EventKind};

use crate::*;

fn edited(text: &str, lines: &str) -> String {
    let result = Edit::parse(lines).and_then(|edit| Wants::parse(text).unwrap().edited(&edit));
    result.map_or_else(|error| error.to_string(), |wants| wants.to_string())
}

fn edit(drive: &mut Drive, lines: &str) {
    drive
        .set_wants(drive.wants().edited(&Edit::parse(lines).unwrap()).unwrap())
        .unwrap();
}

fn drop_want(drive: &mut Drive, what: &str) {
    drive
        .set_wants(drive.wants().without(what).unwrap())
        .unwrap();
}

#[test]
fn a_line_replaces_the_want_with_its_verb_sense_and_side() {
    let text = "keep t above 1\nvia d below 1\nkeep t below 9\nreach k\nthen reach x above 2";
    assert_eq!(
        edited(text, "keep t above 3\nreach x above 5\ngrow t"),
        "keep t above 3\n  via d below 1\nkeep t below 9\nreach k above 1\nthen reach x above 5\ngrow t\n"
    );
    assert!(edited(text, "keep t between 2 and 3").contains("could replace"));
    assert!(edited(text, "via e below 1").contains("give that want above it"));
    assert!(
        edited(text, "keep t below 8\nvia e below 1").contains("keep t below 8\n  via e below 1\n")
    );
}

#[test]
fn an_edit_keeps_bands_and_can_change_them() {
    let text = "band slow slots 1\ngrow x";
    assert_eq!(
        edited(text, "grow x by 2\ngrow y"),
        "band slow slots 1\ngrow x by 2\nband default\ngrow y\n"
    );
    assert_eq!(
        edited(text, "band slow hold 9"),
        "band slow hold 9 slots 1\ngrow x\n"
    );
}

#[test]
fn dropping_takes_vias_along_and_mends_chains() {
    let wants = Wants::parse("keep b above 1\nvia d below 1\ngrow b\nreach k\nthen reach x above 2\nthen reach x above 4").unwrap();
    let without = |what| wants.without(what).unwrap().to_string();
    assert_eq!(
        without("b"),
        "reach k above 1\nthen reach x above 2\nthen reach x above 4\n"
    );
    assert!(without("keep b").starts_with("grow b\n"));
    assert!(without("k").ends_with("grow b\nreach x above 2\nthen reach x above 4\n"));
    assert!(without("reach x above 2").ends_with("reach k above 1\nthen reach x above 4\n"));
    assert!(
        wants
            .without("zebra")
            .unwrap_err()
            .to_string()
            .contains("choose from: b, d, k, x")
    );
}

#[test]
fn raising_a_limit_is_not_charged_and_is_written_in_the_trace() {
    let mut drive = drive("keep b above 0.25 worst 0");
    live(&mut drive, &column(&[0.5, 0.5]), None);
    edit(&mut drive, "keep b above 1 worst 0");
    let event = drive.trace(1).remove(0);
    assert_eq!(event.kind, EventKind::Edited);
    assert!(
        event
            .text
            .contains("`keep b above 0.25 worst 0` to `keep b above 1 worst 0`"),
        "{event}"
    );
    assert_eq!(drive.agenda(0), "raise b to 1 (now 0.5)");
    assert_eq!(go_on(&mut drive, &column(&[0.5, 1.0]), None), [0.0, 0.5]);
}

#[test]
fn dropping_and_restoring_a_want_cannot_pay_twice() {
    for text in [
        "grow x",
        "grow x once",
        "grow gained(x) up to 5",
        "reach x above 5",
        "reach x above 10",
    ] {
        let mut drive = drive(text);
        assert!(total(&live(&mut drive, &column(&[0.0, 5.0, 0.0]), None)) > 0.0);
        drop_want(&mut drive, "x");
        go_on(&mut drive, &[[]], None);
        edit(&mut drive, text);
        assert_eq!(
            go_on(&mut drive, &column(&[0.0, 5.0, 0.0, 5.0]), None),
            [0.0; 4],
            "{text}"
        );
    }
}

#[test]
fn a_changed_want_pays_only_past_the_old_mark() {
    let mut drive = drive("grow x");
    live(&mut drive, &column(&[0.0, 4.0, 0.0]), None);
    edit(&mut drive, "grow x by 2");
    assert_eq!(
        go_on(&mut drive, &column(&[4.0, 8.0, 0.0]), None),
        [0.0, 2.0, 0.0]
    );
    edit(&mut drive, "grow x");
    assert_eq!(go_on(&mut drive, &column(&[8.0, 9.0]), None), [0.0, 1.0]);
    assert_eq!(drive.standings(0).next().unwrap().pay, 7.0);
}

#[test]
fn a_want_on_a_new_sense_starts_from_its_first_reading_unpaid() {
    let mut drive = drive("grow x");
    live(&mut drive, &column(&[0.0, 1.0]), None);
    edit(&mut drive, "keep b above 1 worst 0\ngrow y");
    assert_eq!(drive.senses(), ["x", "b", "y"]);
    assert_eq!(
        go_on(&mut drive, &[[2.0, 0.5, 7.0], [2.0, 1.0, 8.0]], None),
        [1.0, 1.5]
    );
}

#[test]
fn wants_keep_their_features_places() {
    let mut drive = drive("keep a above 1 worst 0\nkeep b above 1 worst 0");
    live(&mut drive, &[[0.0, 0.5], [0.0, 0.5]], None);
    drop_want(&mut drive, "a");
    let mut features = [9.0; 4];
    drive.features(0, &mut features);
    assert_eq!((drive.feature_count(), features), (4, [0.0, 0.0, 1.0, 0.5]));
}

#[test]
fn a_new_sense_that_is_caught_up_is_charged_from_the_next_step() {
    let mut drive = drive("grow x");
    live(&mut drive, &column(&[0.0, 1.0]), None);
    edit(&mut drive, "keep b above 1 worst 0");
    drive.catch_up(0, &[1.0, 0.75]).unwrap();
    assert_eq!(
        go_on(&mut drive, &[[1.0, 0.5], [1.0, 0.75]], None),
        [-0.25, 0.25]
    );
}

#[test]
fn a_reach_with_its_conditions_reordered_does_not_pay_again() {
    let mut drive = drive("reach a and c");
    live(&mut drive, &[[0.0; 2], [1.0; 2], [0.0; 2]], None);
    drive
        .set_wants(Wants::parse("reach c and a").unwrap())
        .unwrap();
    assert_eq!(go_on(&mut drive, &[[1.0; 2]], None), [0.0]);
}

#[test]
fn a_band_with_nothing_in_it_is_not_an_edit() {
    assert!(edited("grow x", "band s slots 1").contains("no want is in a band called `s`"));
}
