use iga_demonstrations::{Choice, Log, propose};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{good, life, naming, refusal, text, wants};

fn errands() -> [Log; 3] {
    [
        "key: 0 0 0 1 1 1 1 1 | to_key: 4 3 1 1 2 3 5 6 | to_exit: 5 6 7 7 5 3 1 0",
        "key: 0 0 1 1 1 1     | to_key: 2 1 1 3 5 8     | to_exit: 8 9 9 6 3 0",
        "key: 0 0 0 0 0 1 1 1 1 | to_key: 6 7 5 3 1 1 2 3 4 | to_exit: 1 2 3 4 5 5 3 2 0",
    ]
    .map(good)
}

const ERRAND: [&str; 2] = [
    "reach key and to_key below 1",
    "then reach to_exit below 0 weight 2",
];

#[test]
fn lives_of_different_lengths_and_starts_give_their_shared_order() {
    assert_eq!(wants(&text(errands())), ERRAND);
}

#[test]
fn one_demonstration_is_enough_and_says_what_it_cannot_show() {
    let text = text(&errands()[..1]);
    assert_eq!(wants(&text), ERRAND);
    assert!(text.contains("One demonstration cannot tell"));
}

#[test]
fn each_sense_that_is_left_out_has_its_reason() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let logs = [40, 55, 70].map(|steps: u32| {
        let column = |reading: &mut dyn FnMut(f64) -> f64| {
            (0..=steps).map(f64::from).map(reading).collect::<Vec<_>>()
        };
        let (last, mut spent) = (f64::from(steps), 0.0);
        life(&[
            ("gravity", &column(&mut |_| 9.8)),
            ("seconds", &column(&mut |step| 1.7e9 + step / 50.0)),
            ("hiss", &column(&mut |_| random.random())),
            (
                "fuel",
                &column(&mut |_| {
                    spent += random.random::<f64>().powi(4);
                    100.0 - spent
                }),
            ),
            ("blink", &column(&mut |step| step % 2.0)),
            ("held", &column(&mut |step| f64::from(step > 20.0))),
            ("on_floor", &column(&mut |step| f64::from(step <= 20.0))),
            ("metres", &column(&mut |step| 2.0 * (1.0 - step / last))),
            ("feet", &column(&mut |step| 6.56 * (1.0 - step / last))),
            ("reward", &column(&mut |step| f64::from(step == last))),
        ])
    });
    let text = text(logs);
    assert_eq!(
        wants(&text),
        ["reach held", "then reach metres below 0 weight 2"]
    );
    for reason in [
        "gravity: never changes",
        "seconds: changes at a steady rate",
        "hiss: jumps about",
        "fuel: drifts one way",
        "blink: switches back and forth",
        "on_floor: is a by-product: it marks the same moment as held",
        "feet: is a by-product: it adds nothing to metres",
        "reward: is a reward",
    ] {
        assert!(text.contains(reason), "no `{reason}` in\n{text}");
    }
}

#[test]
fn a_noisy_arm_that_fetches_and_delivers_gets_a_goal_for_each_distance() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let logs = [(600, 0.9), (1000, 0.6), (800, 1.0)].map(|(steps, far): (u32, f64)| {
        let mut closing = |from: f64, to: f64| {
            let share = |step| (f64::from(step) / f64::from(steps) - from) / (to - from);
            let reading = |step| {
                far * (1.0 - share(step).clamp(0.0, 1.0)) + 0.01 + 0.02 * random.random::<f64>()
            };
            (0..=steps).map(reading).collect::<Vec<_>>()
        };
        life(&[
            ("box_to_shelf", &closing(0.5, 1.0)),
            ("hand_to_box", &closing(0.0, 0.4)),
        ])
    });
    assert_eq!(
        wants(&text(logs)),
        [
            "reach hand_to_box below 0.05",
            "then reach box_to_shelf below 0.05 weight 2"
        ]
    );
}

#[test]
fn a_trip_out_and_back_has_two_milestones() {
    let logs = ["x: 0 2 5 8 10 7 3 0", "x: 1 4 7 9 10 10 8 5 2 0"].map(good);
    assert_eq!(
        wants(&text(logs)),
        ["reach x above 10", "then reach x below 0 weight 2"]
    );
}

#[test]
fn an_end_that_is_approached_from_both_sides_is_a_range() {
    let logs = ["x: 0 2 3.5 4.6 4.9", "x: 10 8 6.5 5.6 5.2 5.1"].map(good);
    assert_eq!(wants(&text(logs)), ["reach x between 4.5 and 5.5"]);
}

#[test]
fn a_place_needs_both_of_its_coordinates() {
    let logs = [
        "x: 1 3 6 8 8 8 8 | y: 1 1 1 1 3 4 6",
        "x: 2 2 2 2 4 5 7 8 | y: 2 3 5 6 6 6 6 6",
    ]
    .map(good);
    assert_eq!(wants(&text(logs)), ["reach x above 8 and y above 6"]);
}

#[test]
fn a_count_is_the_most_that_every_life_gathers_even_if_it_is_then_spent() {
    let logs = [
        "wood: 0 0 0 0 1 1 1 1 1 3 3 3 3 3 3 0 0 | table: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 1",
        "wood: 0 0 2 2 2 2 2 4 4 4 4 4 1 1 1 1 1 | table: 0 0 0 0 0 0 0 0 0 0 0 0 1 1 1 1 1",
    ];
    let text = text(logs.map(good));
    assert_eq!(
        wants(&text),
        ["reach wood above 3", "then reach table weight 2"]
    );
}

#[test]
fn letting_go_is_a_milestone_after_taking_hold() {
    let logs = [
        "grip: 0 1 1 1 1 0 | to_bin: 5 6 4 2 0 0",
        "grip: 0 0 1 1 1 0 0 | to_bin: 9 8 8 4 0 0 1",
    ]
    .map(good);
    assert_eq!(
        wants(&text(logs)),
        [
            "reach grip",
            "then reach grip below 0 and to_bin below 0 weight 2"
        ]
    );
}

#[test]
fn milestones_in_differing_orders_are_all_wanted_but_not_chained_to_each_other() {
    let logs = [
        "a: 0 1 1 1 | b: 0 0 1 1 | c: 0 0 0 1",
        "a: 0 0 1 1 | b: 0 1 1 1 | c: 0 0 0 1",
    ]
    .map(good);
    let text = text(logs);
    assert_eq!(
        wants(&text),
        ["reach b", "then reach c weight 3", "reach a"]
    );
    assert!(text.contains("disagree on when"));
}

#[test]
fn a_demonstration_that_stops_short_is_named() {
    let mut logs = [
        "key: 0 1 1 | door: 0 0 1",
        "key: 0 1 1 | door: 0 0 1",
        "key: 0 1 1 | door: 0 0 0",
    ]
    .map(good);
    logs[2].name = "tuesday.csv".into();
    let proposal = propose(logs.into(), &Choice::default()).unwrap();
    assert_eq!(wants(&proposal.text), ["reach key"]);
    let doubt = "door goes from 0 to 1 in 2 of 3 demonstrations, but not in tuesday.csv";
    assert!(proposal.doubts[0].contains(doubt) && proposal.text.contains(doubt));
}

#[test]
fn a_missed_end_raises_a_doubt_but_a_place_passed_by_chance_does_not() {
    let logs = [
        "key: 0 1 1 1 1 | to_exit: 9 7 4 2 0 | to_tree: 5 2 0 4 8",
        "key: 0 1 1 1 1 | to_exit: 8 6 3 1 0 | to_tree: 6 3 0 2 4",
        "key: 0 1 1 1 1 | to_exit: 9 8 7 7 6 | to_tree: 7 6 5 6 9",
    ];
    let doubts = propose(logs.map(good).into(), &Choice::default())
        .unwrap()
        .doubts;
    assert_eq!(doubts.len(), 1, "{doubts:?}");
    assert!(doubts[0].contains("to_exit falls to about 0 in 2 of 3"));
}

#[test]
fn demonstrations_of_different_tasks_are_refused_with_where_they_part() {
    let mut logs = ["x: 0 1 4 9 10", "x: 0 -2 -7 -10"].map(good);
    logs[1].name = "west".into();
    let refusal = refusal(logs);
    assert!(refusal.contains("share no milestone"), "{refusal}");
    assert!(
        refusal.contains("ends at -10 in west but 10 in demo"),
        "{refusal}"
    );
}

#[test]
fn naming_a_sense_overrules_its_likeness_to_a_clock() {
    let march = || vec![good("x: 0 1 2 3 4 5 | key: 0 0 1 1 1 1")];
    assert_eq!(wants(&text(march())), ["reach key"]);
    let proposal = propose(march(), &naming(&["x"])).unwrap();
    assert_eq!(wants(&proposal.text), ["reach x above 5"]);
    let misspelt = propose(march(), &naming(&["kye"])).unwrap_err().to_string();
    assert!(misspelt.contains("no sense called `kye`"), "{misspelt}");
}

#[test]
fn names_cannot_write_wants_of_their_own() {
    let mut log = life(&[
        ("left \"foot\" #1", &[0.0, 1.0]),
        ("x\nnever y", &[0.0, 1.0]),
        ("a*", &[0.0, 1.0]),
    ]);
    log.name = "demo\ngrow z".into();
    assert_eq!(wants(&text([log])), [r#"reach "left \"foot\" #1""#]);
}

#[test]
fn a_log_past_the_limit_is_refused() {
    let vast = Log {
        rows: 25_000_001,
        ..good("a: 0 1 | b: 0 1")
    };
    assert!(refusal([vast]).contains("limit of 50 million readings"));
}
