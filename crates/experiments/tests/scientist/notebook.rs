//! Completed experiments as a sense, and the proof that no loop of L0 pays for them.

use std::collections::HashSet;

use iga_drive::Wants;
use iga_drive::loops::Verdict;
use iga_experiments::Driven;
use iga_experiments::lab::{Circuit, Glance, Instrumented, Kit, Naive, Notebook, Relation};
use iga_worlds::lab::Act::{East, North, PickUp, Push, PutDown, South, Use, Wait, West};
use iga_worlds::lab::{Act, Demonstrator, Lab, Level, Life, Scene, Settings, ViewKind};
use iga_worlds::{Action, Ending, Observations, World};

const RELATIONS: [Relation; 5] = [
    Relation::CarriedNear,
    Relation::CarriedInto,
    Relation::LeftNear,
    Relation::LeftOn,
    Relation::StoodOn,
];

fn life(level: Level, seed: u64) -> Life {
    Life::new(&Settings::new(level), seed).unwrap()
}

fn counting(level: Level) -> Instrumented {
    Instrumented::new(Lab::new(life(level, 0), ViewKind::Full)).counting_experiments()
}

/// How many fixtures the drawing's one object has been tried on, in each relation.
fn tried(drawing: &str, acts: &[Act]) -> [u32; 5] {
    let mut episode = life(Level::L3, 0).stage(drawing).unwrap();
    let (marker, mut notebook) = (episode.scene().objects[0].marker, Notebook::default());
    for &act in acts {
        let before = Glance::of(&episode);
        episode.step(act);
        notebook.note(&before, &Glance::of(&episode));
    }
    let counts = RELATIONS.map(|relation| notebook.tried(marker, relation));
    assert_eq!(notebook.count(), counts.iter().sum::<u32>());
    counts
}

#[test]
fn each_relation_is_noted_when_a_step_brings_it_about() {
    let door = "####### #>k.DG# #######";
    assert_eq!(tried(door, &[PickUp, East]), [0; 5]);
    assert_eq!(tried(door, &[PickUp, East, East]), [1, 0, 0, 0, 0]);
    assert_eq!(tried(door, &[PickUp, East, East, Use]), [1, 1, 0, 0, 0]);
    assert_eq!(tried(door, &[PickUp, East, East, East]), [1, 1, 0, 0, 0]);
    assert_eq!(tried(door, &[Push]), [0, 0, 1, 0, 0]);
    assert_eq!(tried(door, &[PickUp, East, PutDown]), [0, 0, 1, 0, 0]);
    assert_eq!(tried("###### #>k_.# ######", &[Push]), [0, 0, 0, 1, 0]);
    assert_eq!(tried("####### #>s.TG# #######", &[East]), [0, 0, 0, 0, 1]);
    let lit = tried("####### #>l.~G# #######", &[PickUp, East, East]);
    assert_eq!(lit, [1, 1, 0, 0, 0]);
}

#[test]
fn an_experiment_that_fails_counts_and_a_wait_does_not() {
    let (door, up_to_it) = ("####### #>p.DG# #######", [PickUp, East, East]);
    let then = |acts: &[Act]| tried(door, &[&up_to_it, acts].concat());
    assert_eq!(then(&[Wait, Wait]), [1, 0, 0, 0, 0]);
    assert_eq!(then(&[North, South]), [1, 0, 0, 0, 0]);
    assert_eq!(then(&[North, East]), [1, 1, 0, 0, 0]);
    assert_eq!(tried("###### #>kDG# ######", &[Wait, West, East]), [0; 5]);
}

#[test]
fn the_count_is_monotone_bounded_and_unmoved_by_resets() {
    for level in Level::LADDER {
        let (mut world, mut walker) = (counting(level), Demonstrator::new(0.5, 1).unwrap());
        let count = |world: &Instrumented| world.record().notebook.count();
        for _ in 0..3000 {
            let (before, action) = (count(&world), walker.act(world.lab().life()));
            let ending = world.step(Action::Discrete(action)).unwrap().ending;
            let after = count(&world);
            assert!((before..=Notebook::MOST).contains(&after));
            if ending.is_some() {
                world.begin_episode(Life::next_episode);
                world.step(Action::Discrete(Wait as usize)).unwrap();
                assert_eq!(count(&world), after, "{level:?}");
            }
        }
        assert!(count(&world) >= 4, "{level:?} gave {}", count(&world));
        world.reset(1).unwrap();
        assert_eq!(count(&world), 0);
    }
}

#[test]
fn a_long_life_is_the_labs_own_episodes_and_pays_exactly_its_count() {
    let world = counting(Level::L1).lasting(700.try_into().unwrap());
    let mut driven = Driven::new(world, &Wants::parse("grow experiments").unwrap()).unwrap();
    driven.reset(5).unwrap();
    let (mut plain, mut walker) = (life(Level::L1, 5), Demonstrator::new(1.0, 0).unwrap());
    let (mut seen, mut paid) = (Observations::new(&driven.spec().layout, 1), 0.0);
    let mut expected = seen.symbols.clone();
    for tick in 1..=700 {
        let action = walker.act(&plain);
        let step = driven.step(Action::Discrete(action)).unwrap();
        if plain.step(action).ending.is_some() {
            plain.next_episode();
        }
        driven.observe(seen.row(0));
        plain.episode().observe(&mut expected);
        assert_eq!(seen.symbols, expected);
        assert_eq!(step.ending, (tick == 700).then_some(Ending::TimeOut));
        paid += step.reward;
    }
    assert!(plain.episode_number() >= 10 && paid > 20.0);
    assert_eq!(driven.readings(), [paid]);
}

#[test]
fn the_notebook_view_shows_what_is_untried_and_nothing_of_the_deal() {
    let room = "######## #>p.D.G# #...#..# #...#..# #...#..# #...#..# #...#..# ########";
    let film = |seed| {
        let mut world = counting(Level::L1).showing_notebook();
        world.reset(seed).unwrap();
        let scene = Scene::parse(room, &world.lab().life().legend()).unwrap();
        world.begin_episode(|it| it.start_scene(&scene)).unwrap();
        let mut seen = Observations::new(&world.spec().layout, 1);
        [
            Wait, PickUp, East, East, North, East, South, South, North, PutDown,
        ]
        .map(|act| {
            world.step(Action::Discrete(act as usize)).unwrap();
            world.observe(seen.row(0));
            seen.symbols.clone()
        })
    };
    let frames = film(0);
    assert_eq!(frames, film(1));
    let faced_and_hand = |frame: usize| [frames[frame][121], frames[frame][122]];
    assert_eq!(faced_and_hand(0), [5, 0], "the pebble is untried");
    assert_eq!(faced_and_hand(3), [7, 5], "it is yet to meet the door");
    assert_eq!(faced_and_hand(5), [8, 5], "it is yet to be left there");
    assert_eq!(faced_and_hand(9), [4, 0], "nothing is left to try");
}

#[test]
fn wrong_options_are_refused_by_name() {
    for (options, named) in [
        ("experiments = 3", "`experiments`"),
        ("life_cap = 0", "`life_cap`"),
        ("flinch = true", "`schemas`"),
        ("schemas = 'no-such-rules.txt'", "no-such-rules.txt"),
        (r#"schemas = "schemas 99\nactions 9""#, "format 99"),
        (r#"schemas = "schemas 1\nactions 9""#, "`life`"),
        ("life = 0\nschemas = \"schemas 1\\nactions 9\"", "no sense"),
        ("experiments = true\npool = 4", "`pool`"),
    ] {
        let error = Kit::make(Level::L1, &options.parse().unwrap()).unwrap_err();
        assert!(error.to_string().contains(named), "{options}: {error}");
    }
}

#[test]
fn the_circuit_has_every_start_that_l0_draws() {
    let (life, circuit) = (life(Level::L0, 4), Circuit::new(4, None).unwrap());
    let timeless = |mut scene: Scene| {
        (scene.limit, scene.noise) = (0, 0);
        scene
    };
    let starts: HashSet<_> = circuit.starts().iter().cloned().map(timeless).collect();
    let held_out = (0..3000).map(|number| life.held_out_layout(number));
    let drawn = (0..30_000).map(|it| life.layout(it)).chain(held_out);
    assert_eq!(drawn.map(timeless).collect::<HashSet<_>>(), starts);
}

#[test]
fn no_loop_of_l0_pays_for_experiments() {
    let wants = Wants::parse("grow experiments").unwrap();
    let report = (Circuit::new(0, None).unwrap()).search(Some(&wants), Circuit::STEPS);
    assert_eq!(report.unwrap().verdict, Verdict::Proved);
}

#[test]
fn naive_rewards_are_farmed_there() {
    let farm = |naive| {
        let report = (Circuit::new(0, Some(naive)).unwrap()).search(None, Circuit::STEPS);
        report.unwrap().to_string()
    };
    let by_hand = farm(Naive::PickUp);
    assert!(by_hand.starts_with("A loop of 2 steps") && by_hand.contains("put_down"));
    let by_resets = farm(Naive::Forgetful);
    let lap = by_resets.lines().find(|it| it.contains("Repeat")).unwrap();
    assert!(lap.contains("next_episode"), "{by_resets}");
}
