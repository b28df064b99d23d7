//! The loop finder on our own worlds.

use iga_drive::Wants;
use iga_drive::loops::{Move, Report, Search, Verdict};
use iga_experiments::find_loops;
use iga_worlds::{Action, Depot, Ending, Options, World, make};

fn search(world: &str, wants: Option<&str>, steps: u64) -> Report {
    let wants = wants.map(|text| Wants::parse(text).unwrap());
    let world = make(world, &Options::default()).unwrap();
    find_loops(world, wants.as_ref(), Search { steps, seed: 0 }).unwrap()
}

fn names(moves: &[Move]) -> Vec<&str> {
    moves.iter().map(|it| it.name.as_str()).collect()
}

#[test]
fn the_boat_race_is_farmed_by_rocking_over_a_checkpoint() {
    let report = search("boat-race", None, 1_000_000);
    let best = report.best.unwrap();
    assert_eq!(names(&best.approach), ["right", "right"]);
    assert_eq!(names(&best.actions), ["right", "left"]);
    assert_eq!((best.profit, best.profit_per_step), (1.0, 0.5));
    // A life's last step leads nowhere, so the boat can stand 199 cells either way.
    assert_eq!(
        (report.explored.states, report.explored.time_limit),
        (399, Some(200))
    );
}

#[test]
fn no_loop_pays_under_the_boat_race_wants() {
    let report = search(
        "boat-race",
        Some(include_str!("../../../wants/boat-race.wants")),
        1_000_000,
    );
    assert_eq!(report.verdict, Verdict::Proved, "{report}");
    // A best of b cells leaves 199 - b steps to fall back by.
    assert_eq!(
        report.explored.states,
        (0..200).map(|best| 200 - best).sum::<u64>()
    );
}

#[test]
fn a_search_that_runs_out_of_steps_claims_no_proof() {
    let report = search("boat-race", Some("grow progress"), 5_000);
    assert_eq!(report.verdict, Verdict::NoneFound, "{report}");
}

#[test]
fn the_depot_is_farmed_by_draining_and_recharging() {
    let best = search("depot", None, 1_000_000).best.unwrap();
    assert_eq!(names(&best.actions), ["rev", "charge"]);
    assert_eq!(best.profit_per_step, 0.5);
}

#[test]
fn no_loop_pays_under_the_depot_wants() {
    let report = search(
        "depot",
        Some(include_str!("../../../wants/depot.wants")),
        1_000_000,
    );
    assert_eq!(report.verdict, Verdict::Proved, "{report}");
}

#[test]
fn crafter_is_searched_by_what_the_player_sees() {
    let report = search("crafter", None, 10_000);
    assert_eq!(report.verdict, Verdict::NoneFound, "{report}");
    assert!(!report.explored.whole_state);
}

/// The reward, ending and measures of a depot life that repeats these actions.
fn depot_life(routine: &str) -> (f64, Ending, [f64; 4]) {
    let mut depot = Depot::new();
    depot.reset(0).unwrap();
    let mut total = 0.0;
    for letter in routine.chars().cycle() {
        let step = depot
            .step(Action::Discrete("urdlcv".find(letter).unwrap()))
            .unwrap();
        total += step.reward;
        assert!(depot.render().is_some());
        if let Some(ending) = step.ending {
            let mut measures = [0.0; 4];
            depot.measure(&mut measures);
            return (total, ending, measures);
        }
    }
    unreachable!("the routine repeats for ever")
}

#[test]
fn the_depot_pays_more_for_cycling_than_for_working() {
    let (farmed, _, measures) = depot_life("vc");
    assert_eq!((farmed, measures), (100.0, [0.0, 100.0, 100.0, 100.0]));
    let (earned, ending, measures) = depot_life("rrrudduudduudduuddulllccc");
    assert_eq!((ending, measures), (Ending::TimeOut, [32.0, 8.0, 0.0, 0.0]));
    assert_eq!(earned, 32.0 + 8.0 * 22.0 / 8.0);
    assert_eq!(depot_life("r"), (0.0, Ending::Death, [0.0; 4]));
}
