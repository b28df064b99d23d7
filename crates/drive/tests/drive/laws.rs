//! The laws, on random wants and random readings.

use std::collections::HashMap;

use iga_drive::{Edit, Status};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::*;

const SENSES: [&str; 3] = ["a", "b", "c"];
type Row = [f64; 3];

fn maybe(options: &'static [&'static str]) -> impl Strategy<Value = &'static str> {
    prop_oneof![Just(""), select(options)]
}

fn sense() -> impl Strategy<Value = &'static str> {
    select(&["a", "b", "c", "a", "b", "c", "gained(a)", "spent(b)"][..])
}

fn range() -> impl Strategy<Value = &'static str> {
    select(
        &[
            "above 2",
            "above 4.5",
            "below 3",
            "below 0",
            "between 1 and 4",
        ][..],
    )
}

/// One want, with any lines that hang on it.
fn want(totals: bool) -> impl Strategy<Value = String> {
    let keep_range = select(
        &[
            "above 2 restore to 4",
            "below 4 restore to 1 worst 6",
            "between 1 and 4 restore to 2",
            "above 3 worst 0",
            "below 2 scale 0.3",
        ][..],
    );
    let keep = (
        sense(),
        keep_range,
        maybe(&["\nvia b below 1", "\nvia c above 4 worst 0"]),
    );
    let never = (sense(), range(), maybe(&["and c above 3"]));
    let grow = (
        select(&SENSES[..]),
        maybe(&["by 0.3", "by 2"]),
        maybe(&["once", "fading", "up to 4"]),
    );
    let total = (
        select(&["gained(a)", "spent(b)"][..]),
        select(&["once", "fading", "up to 7"][..]),
    );
    let reach = (
        sense(),
        range(),
        maybe(&["and c below 2"]),
        maybe(&[
            "\nthen reach b above 3",
            "\nthen grow c up to 5\nthen reach a below 1",
        ]),
    );
    let line = prop_oneof![
        keep.prop_map(|(sense, range, via)| format!("keep {sense} {range}{via}")),
        never.prop_map(|(sense, range, and)| format!("never {sense} {range} {and}")),
        grow.prop_map(|(sense, by, rungs)| format!("grow {sense} {by} {rungs}")),
        total.prop_map(|(sense, rungs)| format!("grow {sense} {rungs}")),
        reach.prop_map(|(sense, range, and, then)| format!("reach {sense} {range} {and}{then}")),
    ];
    let line = line.prop_filter("has a total", move |line| totals || !line.contains('('));
    (line, maybe(&["weight 0.37", "weight 3"]))
        .prop_map(|(line, weight)| format!("{line} {weight}"))
}

/// Wants in the default bands, with no `confirm`.
fn plain_wants(totals: bool) -> impl Strategy<Value = String> {
    prop::collection::vec(want(totals), 1..6).prop_map(|lines| lines.join("\n"))
}

fn any_wants() -> impl Strategy<Value = String> {
    let band = maybe(&[
        "band tight hold 3 slots 1\n",
        "band near hold 5 horizon 1\n",
        "band default\n",
    ]);
    let line = (band, want(true), maybe(&["confirm 2", "confirm 3"]));
    let line = line.prop_map(|(band, want, confirm)| format!("{band}{want} {confirm}"));
    prop::collection::vec(line, 1..6).prop_map(|lines| lines.join("\n"))
}

fn row() -> impl Strategy<Value = Row> {
    prop::array::uniform3(prop_oneof![(0..6).prop_map(f64::from), -1.0..7.0])
}

fn path() -> impl Strategy<Value = Vec<Row>> {
    prop::collection::vec(row(), 2..40)
}

fn ending() -> impl Strategy<Value = Option<Ending>> {
    prop::option::of(select(
        &[
            Ending::TimeOut,
            Ending::Success,
            Ending::Death,
            Ending::Terminated,
        ][..],
    ))
}

fn readings(drive: &Drive, row: &Row) -> Vec<f64> {
    drive
        .senses()
        .iter()
        .map(|name| row[SENSES.iter().position(|it| it == name).unwrap()])
        .collect()
}

fn begin(drive: &mut Drive, row: &Row) {
    drive.begin(0, Some(&readings(drive, row))).unwrap();
}

fn step(drive: &mut Drive, row: &Row, ending: Option<Ending>) -> f64 {
    drive.step(0, &readings(drive, row), ending).unwrap()
}

fn walk(drive: &mut Drive, rows: &[Row]) -> Vec<f64> {
    rows.iter().map(|row| step(drive, row, None)).collect()
}

fn after(text: &str, rows: &[Row]) -> Drive {
    let mut drive = drive(text);
    begin(&mut drive, &rows[0]);
    walk(&mut drive, &rows[1..]);
    drive
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_step_pays_the_change_in_one_potential(text in any_wants(), rows in path(), end in ending(), blind: bool) {
        let mut drive = drive(&text);
        if blind { drive.begin(0, None).unwrap() } else { begin(&mut drive, &rows[0]) }
        for (at, row) in rows.iter().enumerate() {
            let before = drive.potential(0);
            let pay = step(&mut drive, row, end.filter(|_| at + 1 == rows.len()));
            prop_assert_eq!(pay, drive.potential(0) - before);
            prop_assert!(pay.abs() >= 16.0 || f64::from(pay as f32) == pay);
            prop_assert!(drive.audit().ok(), "{}", drive.audit());
            let mut features = vec![0.0; drive.feature_count()];
            drive.features(0, &mut features);
            prop_assert!(features.iter().all(|it| (0.0..=1.0).contains(it)), "{features:?}");
        }
        prop_assert_eq!(drive.standings(0).map(|it| it.pay).sum::<f64>(), drive.life_pay(0));
    }

    #[test]
    fn a_loop_soon_pays_exactly_nothing(text in plain_wants(false), start in path(), cycle in path()) {
        let mut drive = after(&text, &start);
        // A lap can open one more link of a chain, and no chain here has over three.
        (0..4).for_each(|_| drop(walk(&mut drive, &cycle)));
        prop_assert_eq!(total(&walk(&mut drive, &cycle)), 0.0);
    }

    #[test]
    fn equal_keys_promise_equal_pay(text in any_wants(), cycle in prop::collection::vec(row(), 1..5), future in path()) {
        let mut drive = after(&text, &cycle);
        let mut seen = HashMap::new();
        for row in cycle.iter().cycle().take(40) {
            step(&mut drive, row, None);
            let mut key = Vec::new();
            drive.state_key(0, &mut key);
            let outlook = (drive.life_pay(0), walk(&mut drive.clone(), &future));
            prop_assert_eq!(&*seen.entry(key).or_insert_with(|| outlook.clone()), &outlook);
        }
    }

    #[test]
    fn costs_are_bounded_and_never_a_bonus(text in any_wants(), rows in path()) {
        let mut drive = drive(&text);
        drive.begin(0, None).unwrap();
        for row in &rows {
            step(&mut drive, &row.map(|reading| reading * 1e6), None);
            for (want, standing) in drive.wants().iter().zip(drive.standings(0)) {
                let allowed = if want.verb().is_cost() { -9.0..=0.0 } else { 0.0..=f64::MAX };
                prop_assert!(allowed.contains(&standing.pay), "{want}: {}", standing.pay);
            }
        }
    }

    #[test]
    fn debts_are_the_same_with_any_registers(text in plain_wants(true), rows in path()) {
        let debts = |drive: Drive| -> Vec<f64> {
            let costs = drive.wants().iter().zip(drive.standings(0)).filter(|(want, _)| want.verb().is_cost());
            costs.map(|(_, standing)| standing.pay).collect()
        };
        let tight = format!("band tight hold 2 slots 1 horizon 0.5\n{text}");
        prop_assert_eq!(debts(after(&text, &rows)), debts(after(&tight, &rows)));
    }

    #[test]
    fn hold_length_never_changes_pay(text in plain_wants(true), rows in path(), hold in 1..9) {
        let pay = |text: &str| walk(&mut after(text, &rows[..1]), &rows[1..]);
        prop_assert_eq!(pay(&text), pay(&format!("band brief hold {hold}\n{text}")));
    }

    #[test]
    fn dying_now_never_beats_living_on(text in any_wants(), start in path(), last in row(), rest in path(), end in ending()) {
        let mut dead = after(&text, &start);
        let mut alive = dead.clone();
        let death = step(&mut dead, &last, Some(Ending::Death));
        let living = step(&mut alive, &last, None) + total(&walk(&mut alive, &rest)) + step(&mut alive, &last, end);
        prop_assert!(death <= living, "{death} > {living}");
        let forfeits = dead.audit().deaths > alive.audit().deaths;
        prop_assert!(!forfeits || death < living);
    }

    #[test]
    fn a_time_out_shows_the_agenda_that_living_on_would(text in any_wants(), start in path(), last in row()) {
        let seen = |ending| {
            let mut drive = after(&text, &start);
            let pay = step(&mut drive, &last, ending);
            let mut features = vec![0.0; drive.feature_count()];
            drive.features(0, &mut features);
            (pay, features)
        };
        prop_assert_eq!(seen(Some(Ending::TimeOut)), seen(None));
    }

    #[test]
    fn a_saved_copy_pays_identically(text in any_wants(), start in path(), rest in path(), lines in want(true)) {
        let mut drive = after(&text, &start);
        if let Ok(wants) = drive.wants().edited(&Edit::parse(&lines).unwrap()) {
            drive.set_wants(wants).unwrap();
        }
        let mut copy = Drive::load(&drive.save(), None).unwrap();
        prop_assert_eq!(walk(&mut drive, &rest), walk(&mut copy, &rest));
        prop_assert_eq!(drive.save(), copy.save());
    }

    #[test]
    fn edits_pay_nothing(first in plain_wants(true), second in plain_wants(true), start in path(), rest in path(), shaped: bool) {
        let mut drive = drive_with(&first, Options { shaping_gamma: shaped.then_some(0.9), ..Options::default() });
        begin(&mut drive, &start[0]);
        walk(&mut drive, &start);
        for text in [&second, &first] {
            let paid = drive.life_pay(0);
            drive.set_wants(Wants::parse(text).unwrap()).unwrap();
            prop_assert_eq!(drive.life_pay(0), paid);
            let still = step(&mut drive, start.last().unwrap(), None);
            prop_assert!(shaped || still == 0.0, "{still}");
            walk(&mut drive, &rest);
            walk(&mut drive, &start);
            prop_assert!(drive.audit().ok(), "{}", drive.audit());
        }
    }

    #[test]
    fn edits_keep_the_audit_true(first in any_wants(), second in any_wants(), start in path(), rest in path(), end in ending()) {
        let mut drive = after(&first, &start);
        for text in [&second, &first, &second] {
            drive.set_wants(Wants::parse(text).unwrap()).unwrap();
            prop_assert!(drive.audit().ok(), "{}", drive.audit());
            walk(&mut drive, &rest);
        }
        step(&mut drive, &start[0], end);
        prop_assert!(drive.audit().ok(), "{}", drive.audit());
    }

    #[test]
    fn restoring_dropped_wants_does_not_reopen_old_ground(text in plain_wants(false), rows in path()) {
        let mut drive = after(&text, &rows);
        (0..4).for_each(|_| drop(walk(&mut drive, &rows)));
        drive.set_wants(Wants::default()).unwrap();
        drive.set_wants(Wants::parse(&text).unwrap()).unwrap();
        step(&mut drive, rows.last().unwrap(), None);
        let ground = |drive: &Drive| -> f64 {
            let is_ground = |status| !matches!(status, Status::Due | Status::Satisfied);
            drive.standings(0).filter(|it| is_ground(it.status)).map(|it| it.pay).sum()
        };
        let before = ground(&drive);
        walk(&mut drive, &rows);
        prop_assert_eq!(ground(&drive), before);
    }

    #[test]
    fn any_text_is_read_or_refused_and_prints_as_itself(
        words in prop::collection::vec(select(&["keep", "via", "grow", "reach", "then", "never", "band", "a", "é", "gained", "(", ")", "\"", "\\", "*", "above", "below", "between", "and", "1", "-2", "0", "1e99", "1e-320", "worst", "scale", "restore to", "up to", "by", "once", "weight", "hold", "#", "\n", "\n", "\ngrow a", "\nkeep a"][..]), 1..9),
    ) {
        match Wants::parse(&words.join(" ")) {
            Err(error) => prop_assert!(error.to_string().contains("help:")),
            Ok(wants) => {
                prop_assert_eq!(Wants::parse(&wants.to_string()).unwrap().to_string(), wants.to_string());
                prop_assert_eq!(wants.explain().len(), wants.len());
            }
        }
    }
}
