//! Worked cases of the ledger.

use iga_drive::{Ending, Error, EventKind, Verdict};

use crate::*;

#[test]
fn draining_and_refilling_pays_nothing() {
    let pay = pays(
        BATTERY,
        &[[80.0].as_slice(), &[29.0, 80.0].repeat(1000)].concat(),
    );
    assert!(pay[0] < -1.0);
    assert_eq!(total(&pay), 0.0);
}

#[test]
fn pouring_between_two_senses_pays_nothing() {
    let mut drive = drive(&format!("{BATTERY}\nkeep c above 30 restore to 80"));
    let rows = [
        [[90.0, 10.0], [53.3, 46.7], [10.0, 90.0], [61.1, 38.9]].repeat(500),
        vec![[90.0, 10.0]],
    ];
    assert_eq!(total(&live(&mut drive, &rows.concat(), None)), 0.0);
}

#[test]
fn drops_timed_to_time_outs_pay_nothing() {
    let mut drive = drive(&format!(
        "band fast hold 3 slots 1\n{BATTERY}\nkeep c above 30 restore to 80"
    ));
    let cycle = [
        [80.0, 80.0],
        [29.0, 29.0],
        [50.0, 29.0],
        [70.0, 29.0],
        [70.0, 29.0],
        [5.0, 60.0],
        [5.0, 70.0],
        [5.0, 79.0],
        [79.0, 1.0],
    ];
    let rows = [cycle.repeat(50), vec![[80.0, 80.0]]].concat();
    assert_eq!(total(&live(&mut drive, &rows, None)), 0.0);
    assert!(
        drive
            .trace(100)
            .iter()
            .any(|event| event.kind == EventKind::TimedOut)
    );
}

#[test]
fn a_partial_refill_is_negative_and_still_due() {
    let mut drive = drive(BATTERY);
    assert_near(
        total(&live(&mut drive, &column(&[80.0, 29.0, 73.0]), None)),
        -7.0 / 50.0,
    );
    assert_eq!(drive.agenda(0), "raise b to 80 (now 73)");
}

#[test]
fn dying_is_worse_than_declining_to_nothing() {
    let died = live(
        &mut drive(BATTERY),
        &column(&[80.0, 29.0, 29.0]),
        Some(Ending::Terminated),
    );
    let decline: Vec<f64> = [80]
        .into_iter()
        .chain((0..=29).rev())
        .map(f64::from)
        .collect();
    let declined = live(
        &mut drive(BATTERY),
        &column(&decline),
        Some(Ending::TimeOut),
    );
    assert_near(total(&died), -2.2);
    assert_near(total(&declined), -(2.0 - 50.0 / 80.0));
}

#[test]
fn a_truncated_last_step_pays() {
    assert!(
        live(
            &mut drive(BATTERY),
            &column(&[29.0, 80.0]),
            Some(Ending::TimeOut)
        )[0] > 1.0
    );
}

#[test]
fn with_no_reading_at_reset_a_debt_is_charged_before_it_is_repaid() {
    let mut drive = drive(BATTERY);
    drive.begin(0, None).unwrap();
    let pay = go_on(&mut drive, &column(&[10.0, 80.0]), None);
    assert!(pay[0] < 0.0);
    assert_eq!(total(&pay), 0.0);
}

#[test]
fn ground_pays_the_same_in_one_jump_or_many_steps() {
    assert_eq!(pays("grow x", &[0.0, 5.0]), [5.0]);
    assert_eq!(pays("grow x", &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]), [1.0; 5]);
}

#[test]
fn ground_is_banked_once_and_spending_is_free() {
    assert_eq!(pays("grow x", &[0.0, 5.0, 0.0, 5.0]), [5.0, 0.0, 0.0]);
}

#[test]
fn part_of_a_rung_pays_its_part() {
    assert_eq!(pays("grow x", &[0.0, 0.25]), [0.25]);
}

#[test]
fn the_first_reading_sets_marks_unpaid() {
    let mut drive = drive("grow x");
    drive.begin(0, None).unwrap();
    assert_eq!(
        go_on(&mut drive, &column(&[1.7e9, 1.7e9 + 1.0]), None),
        [0.0, 1.0]
    );
}

#[test]
fn large_readings_lose_nothing() {
    let readings: Vec<f64> = (0..=100).map(|step| 1.7e9 + f64::from(step)).collect();
    assert_eq!(pays("grow x", &readings), [1.0; 100]);
}

#[test]
fn rungs_can_be_sized_capped_single_or_fading() {
    assert_near(
        total(&pays("grow x by 0.1 up to 0.5", &[0.0, 0.3, 0.9, 2.0])),
        5.0,
    );
    assert_eq!(
        pays("grow x once weight 3", &[2.0, 2.5, 9.0, 20.0]),
        [1.5, 1.5, 0.0]
    );
    let fading = pays("grow x fading", &[0.0, 1.0, 2.0, 2.5, 1e9]);
    assert_eq!(fading[..2], [1.0, 0.25]);
    assert_near(fading[2], 0.5 / 9.0);
    assert_near(total(&fading), std::f64::consts::PI.powi(2) / 6.0);
    let exact: f64 = (1..=40).map(|k| f64::from(k * k).recip()).sum();
    assert_near(pays("grow x fading", &[0.0, 40.0])[0], exact);
}

#[test]
fn totals_count_rises_and_falls_from_the_first_reading() {
    let path = [5.0, 7.0, 4.0, 6.0, 0.0];
    assert_eq!(
        pays("grow gained(x) up to 100", &path),
        [2.0, 0.0, 2.0, 0.0]
    );
    assert_eq!(pays("grow spent(x) up to 5", &path), [0.0, 3.0, 0.0, 2.0]);
}

#[test]
fn confirm_ignores_spikes_shorter_than_it() {
    assert_eq!(
        pays("grow x confirm 2", &[0.0, 9.0, 0.0, 3.0, 4.0, 4.0]),
        [0.0, 0.0, 0.0, 3.0, 1.0]
    );
    assert_eq!(
        total(&pays(
            "grow gained(x) up to 9 confirm 2",
            &[0.0, 1.0, 0.0, 1.0, 0.0]
        )),
        0.0
    );
    assert_eq!(
        total(&pays("never x above 1 confirm 2", &[0.0, 5.0, 0.0])),
        0.0
    );
    // 5 and 9 both lie past 4, but only one is in range.
    assert_eq!(
        pays(
            "reach x between 4 and 6 confirm 2",
            &[0.0, 5.0, 9.0, 5.0, 5.0]
        ),
        [0.0, 0.5, 0.0, 0.5]
    );
}

#[test]
fn a_reach_pays_half_for_approach_and_half_on_arrival() {
    assert_eq!(
        pays("reach y above 4", &[0.0, 2.0, 0.0, 4.0, 0.0, 4.0]),
        [0.25, 0.0, 0.75, 0.0, 0.0]
    );
}

#[test]
fn a_reach_arrives_only_when_its_conditions_hold_together() {
    let rows = [[0.0, 1.0], [8.0, 1.0], [0.0, 0.0], [8.0, 0.0]];
    assert_eq!(
        live(&mut drive("reach x above 8 and v below 0"), &rows, None),
        [0.25, 0.25, 0.5]
    );
}

#[test]
fn a_reach_already_met_at_reset_pays_nothing() {
    assert_eq!(
        total(&pays(
            "reach y above 4\nthen reach y above 2",
            &[5.0, 0.0, 5.0]
        )),
        0.0
    );
}

#[test]
fn a_then_opens_when_the_want_before_it_arrives() {
    let text = "reach key\nthen reach x above 8";
    let rows = [[0.0, 0.0], [0.0, 8.0], [1.0, 4.0], [0.0, 6.0], [0.0, 8.0]];
    assert_eq!(live(&mut drive(text), &rows, None), [0.0, 1.0, 0.25, 0.75]);
    assert_eq!(
        live(&mut drive(text), &[[0.0, 0.0], [1.0, 8.0]], None),
        [2.0]
    );
}

#[test]
fn termination_is_success_only_on_the_step_that_the_last_reach_arrives() {
    let text = format!("{BATTERY}\nreach key");
    let mut on_time = drive(&text);
    assert_eq!(
        live(
            &mut on_time,
            &[[80.0, 0.0], [80.0, 1.0]],
            Some(Ending::Terminated)
        ),
        [1.0]
    );
    assert_eq!(on_time.audit().deaths, 0);

    let mut late = drive(&text);
    let rows = [vec![[80.0, 0.0]], vec![[80.0, 1.0]; 11]].concat();
    assert_near(live(&mut late, &rows, Some(Ending::Terminated))[10], -2.2);
    assert_eq!((late.audit().deaths, late.audit().assumed_deaths), (1, 1));

    let mut told = drive(&text);
    assert_near(
        live(&mut told, &[[80.0, 0.0], [80.0, 1.0]], Some(Ending::Death))[0],
        -2.2,
    );
    assert_eq!((told.audit().deaths, told.audit().assumed_deaths), (1, 0));
}

#[test]
fn the_dying_step_banks_ground_only_where_nothing_is_forfeited() {
    assert_eq!(
        live(
            &mut drive("grow x"),
            &column(&[0.0, 3.0]),
            Some(Ending::Death)
        ),
        [3.0]
    );
    let rows = [[80.0, 0.0], [80.0, 2.0], [80.0, 50.0]];
    let pay = live(
        &mut drive(&format!("{BATTERY}\ngrow x")),
        &rows,
        Some(Ending::Death),
    );
    assert_near(total(&pay), 2.0 - 2.2);
}

#[test]
fn only_the_first_breach_of_a_never_is_unrepaid() {
    assert_eq!(
        total(&pays("never f above 50", &[0.0, 60.0, 0.0, 60.0, 0.0])),
        -1.0
    );
    assert_eq!(total(&pays("never f above 50", &[0.0, 50.0, 0.0])), 0.0);
    assert_eq!(total(&pays("never lava", &[0.0, 1.0, 0.0])), -1.0);
    assert_eq!(
        pays("never x between 2 and 6", &[0.0, 3.0, 7.0]),
        [-1.5, 0.5]
    );
}

#[test]
fn a_never_with_two_conditions_breaks_only_on_both() {
    let rows = [[0.0, 0.0], [9.0, 0.0], [0.0, 1.0], [6.0, 1.0], [0.0, 1.0]];
    assert_eq!(
        live(&mut drive("never v above 4 and near"), &rows, None),
        [0.0, 0.0, -1.5, 0.5]
    );
}

#[test]
fn a_via_is_a_cost_that_counts_only_while_its_keep_is_due() {
    let mut drive = drive("keep b above 1 worst 0 weight 10\nvia d below 1 worst 5");
    let rows = [[1.0, 1.0], [1.0, 5.0], [0.5, 5.0], [0.5, 3.0], [1.0, 3.0]];
    assert_eq!(live(&mut drive, &rows, None), [0.0, -8.0, 1.5, 6.5]);
}

#[test]
fn costs_follow_their_scale_and_are_bounded() {
    for (text, reading, cost) in [
        ("keep x above 10 worst 6 weight 2", 9.0, 0.5),
        ("keep x above 10 worst 6 weight 2", -99.0, 2.0),
        ("keep x above 10 scale 4", 8.0, 0.5),
        ("keep x above 10 scale 4", 2.0, 1.5),
        ("keep x above 10", 5.0, 0.5),
        ("keep x above 10", -1e90, 2.0),
        ("keep x between 8 and 16", 18.0, 0.5),
        ("keep x between 8 and 16 worst 0", 20.0, 0.5),
        ("keep x between 8 and 16 restore to 10", 22.0, 1.5),
        ("keep x above 0", -0.25, 0.25),
    ] {
        assert_eq!(pays(text, &[10.0, reading]), [-cost], "{text} at {reading}");
    }
}

#[test]
fn pay_is_free_of_units() {
    let path = [40.0, 25.0, 33.0, 77.7, 95.0, 12.0];
    let scaled = path.map(|reading| reading * 1e3);
    for (plain, large) in [
        ("keep x above 30", "keep x above 30000"),
        ("grow x by 7", "grow x by 7000"),
    ] {
        pays(plain, &path)
            .iter()
            .zip(pays(large, &scaled))
            .for_each(|(&a, b)| assert_near(a, b));
    }
}

#[test]
fn every_debt_is_charged_however_many_there_are() {
    let lines: Vec<_> = (0..51)
        .map(|sense| format!("keep s{sense} above 1 worst 0"))
        .collect();
    let mut drive = drive(&format!("band fast slots 1\n{}", lines.join("\n")));
    assert_eq!(live(&mut drive, &[[1.0; 51], [0.0; 51]], None), [-51.0]);
}

#[test]
fn a_bad_reading_names_its_sense_and_step_and_changes_nothing() {
    let mut drive = drive(&format!("{BATTERY}\ngrow x"));
    live(&mut drive, &[[80.0, 0.0], [29.0, 1.0]], None);
    let before = drive.save();
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300] {
        let message = drive.step(0, &[80.0, bad], None).unwrap_err().to_string();
        assert!(
            message.contains("`x`") && message.contains("step 2"),
            "{message}"
        );
        assert!(drive.begin(0, Some(&[bad, 0.0])).is_err());
    }
    assert!(matches!(
        drive.step(0, &[80.0, 1e10], None),
        Err(Error::Overflow { .. })
    ));
    assert!(matches!(
        drive.step(0, &[80.0], None),
        Err(Error::Length { .. })
    ));
    assert!(matches!(
        drive.step(1, &[80.0, 0.0], None),
        Err(Error::NoLane { .. })
    ));
    assert_eq!(drive.save(), before);
}

#[test]
fn one_bad_lane_leaves_the_whole_batch_unpaid() {
    let mut drive = Drive::new(Wants::parse("grow x").unwrap(), 2).unwrap();
    (0..2).for_each(|lane| drive.begin(lane, Some(&[0.0])).unwrap());
    let mut pay = [0.0; 2];
    assert!(
        drive
            .step_all(&[1.0, f64::NAN], &[None; 2], &mut pay)
            .is_err()
    );
    drive.step_all(&[1.0, 2.0], &[None; 2], &mut pay).unwrap();
    assert_eq!(pay, [1.0, 2.0]);
}

#[test]
fn nothing_is_paid_across_a_reset_and_the_cut_life_is_in_the_ledger() {
    let mut drive = drive(&format!("{BATTERY}\ngrow x"));
    let first = total(&live(&mut drive, &[[80.0, 0.0], [29.0, 3.0]], None));
    assert_eq!(live(&mut drive, &[[80.0, 9.0], [80.0, 9.0]], None), [0.0]);
    let audit = drive.audit();
    assert_eq!(
        (audit.lives, audit.open_lives, audit.total_pay),
        (2, 1, first)
    );
}

#[test]
fn a_step_needs_a_life() {
    let mut drive = drive("grow x");
    assert!(matches!(
        drive.step(0, &[0.0], None),
        Err(Error::NotAlive { .. })
    ));
    live(&mut drive, &column(&[0.0, 1.0]), Some(Ending::TimeOut));
    assert!(matches!(
        drive.step(0, &[0.0], None),
        Err(Error::NotAlive { .. })
    ));
}

#[test]
fn an_audit_without_steps_is_inconclusive() {
    let mut drive = drive("grow x");
    drive.begin(0, Some(&[0.0])).unwrap();
    assert_eq!(drive.audit().verdict(), Verdict::Inconclusive);
    assert!(!drive.audit().ok());
}

#[test]
fn shaping_has_a_fixed_discounted_sum() {
    for path in [&[0.0, 1.0][..], &[0.0, 0.5, 0.2, 0.9, 0.0]] {
        let options = Options {
            shaping_gamma: Some(0.9),
            ..Options::default()
        };
        let pay = live(
            &mut drive_with("keep x above 1 worst 0", options),
            &column(path),
            Some(Ending::Death),
        );
        assert_near(
            pay.iter().rev().fold(0.0, |later, pay| pay + 0.9 * later),
            1.0,
        );
    }
}

#[test]
fn standings_split_the_pay_and_count_time_in_range() {
    let mut drive = drive("keep b above 1 worst 0\ngrow x");
    live(
        &mut drive,
        &[[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 3.0], [0.5, 0.0]],
        None,
    );
    let standings: Vec<_> = drive.standings(0).map(|it| (it.pay, it.in_range)).collect();
    assert_eq!(standings, [(0.5, Some(0.5)), (3.0, None)]);
}

#[test]
fn standings_tell_when_each_want_was_finished() {
    let mut drive = drive("grow x up to 2\nreach y\ngrow z");
    let rows = [[0.0; 3], [1.0; 3], [1.0; 3], [2.0; 3], [3.0; 3]];
    live(&mut drive, &rows, None);
    let steps: Vec<_> = drive.standings(0).map(|it| it.done_at).collect();
    assert_eq!(steps, [Some(3), Some(1), None]);
}

#[test]
fn the_policy_sees_what_is_due_and_what_is_spent() {
    let mut drive = drive("keep b above 1 worst 0\ngrow x once\nreach y above 4");
    let mut features = [9.0; 6];
    live(&mut drive, &[[1.0, 0.0, 0.0], [1.0, 0.0, 0.0]], None);
    drive.features(0, &mut features);
    assert_eq!(features, [0.0; 6]);
    go_on(&mut drive, &[[0.25, 1.0, 2.0]], None);
    drive.features(0, &mut features);
    assert_eq!(features, [1.0, 0.75, 1.0, 0.0, 0.0, 0.25]);
}

#[test]
fn a_then_grow_counts_from_the_first_reading() {
    let paid = |wood: [f64; 4]| {
        let rows: Vec<_> = [0.0, 0.0, 1.0, 1.0]
            .into_iter()
            .zip(wood)
            .map(|(key, wood)| [key, wood])
            .collect();
        total(&live(&mut drive("reach key\nthen grow wood"), &rows, None))
    };
    assert_eq!(paid([9.0, 0.0, 0.0, 9.0]), 1.0);
    assert_eq!(paid([0.0, 3.0, 3.0, 3.0]), 4.0);
    assert_eq!(paid([0.0, 0.0, 0.0, 3.0]), 4.0);
}

#[test]
fn confirm_does_not_launder_ground_gained_in_a_breach() {
    let mut drive = drive("grow x confirm 2\nnever f above 50");
    let rows = [
        [0.0, 0.0],
        [5.0, 60.0],
        [5.0, 0.0],
        [10.0, 60.0],
        [10.0, 0.0],
    ];
    assert_eq!(total(&live(&mut drive, &rows, None)), -1.0);
    assert_eq!(go_on(&mut drive, &[[12.0, 0.0]; 2], None), [0.0, 2.0]);
}

#[test]
fn confirm_does_not_hide_swings_across_a_kept_range() {
    let pay = pays(
        "keep x between -1 and 1 worst 9 confirm 2",
        &[0.0, 9.0, -9.0, 9.0, 0.0, 0.0],
    );
    assert_eq!((pay[1], total(&pay)), (-1.0, 0.0));
}

#[test]
fn a_float32_reading_of_a_limit_is_on_the_limit() {
    let single = |value: f32| f64::from(value);
    assert_eq!(pays("never y above 0.3", &[0.0, single(0.3)]), [0.0]);
    assert_eq!(pays("reach y above 0.7", &[0.0, single(0.7)]), [1.0]);
    assert_eq!(
        total(&pays(
            "keep y above 0.2 restore to 0.7",
            &[1.0, 0.0, single(0.7), 0.5]
        )),
        0.0
    );
    assert!(pays("never y above 0.3", &[0.0, 0.3 + 1e-12])[0] <= -1.0);
    assert!(pays("reach y above 1700000001", &[0.0, 1.7e9])[0] <= 0.5);
}
