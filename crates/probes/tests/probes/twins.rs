//! What twins have in common, and where they differ.

use std::collections::HashSet;

use iga_probes::{Battery, Family, GROUPS, LONGEST_HISTORY, LONGEST_PLAN, Place, Probe, Twins};
use iga_worlds::lab::{
    Act, EMPTY, Level, Life, Marker, ObjectSet, Palette, Settings, Triple, View,
};

use crate::{life, scrambled, taught};

const LEVELS: [Level; 6] = [
    Level::L0,
    Level::L1,
    Level::L2,
    Level::L3,
    Level::L4,
    Level::Mimic,
];

fn members<'a>(battery: &'a Battery, twins: &Twins) -> Vec<&'a Probe> {
    twins
        .probes
        .iter()
        .map(|&it| &battery.probes()[it])
        .collect()
}

fn triples(view: &View) -> impl Iterator<Item = Triple> {
    view.image
        .iter()
        .chain(&view.under)
        .chain([&view.hand])
        .copied()
}

/// Each distinct way in which the second history shows something else than the first.
fn differences(first: &Probe, second: &Probe) -> HashSet<[Triple; 2]> {
    let views = first.history.views.iter().zip(&second.history.views);
    let both = views.flat_map(|(a, b)| triples(a).zip(triples(b)));
    both.filter(|(a, b)| a != b).map(Into::into).collect()
}

#[test]
fn every_level_has_forty_groups_of_each_of_its_families() {
    for (level, seed) in LEVELS
        .into_iter()
        .flat_map(|it| [(it, 0), (it, 1), (it, 2)])
    {
        let battery = Battery::new(&scrambled(level, seed)).unwrap();
        for family in Family::ALL {
            let asked = family != Family::Untouched && family.levels().contains(&level);
            let groups = battery.twins().iter().filter(|it| it.family == family);
            assert_eq!(groups.count(), GROUPS * usize::from(asked), "{family}");
        }
        for twins in battery.twins() {
            assert!(twins.answers.contains(&true) && twins.answers.contains(&false));
        }
        for probe in battery.probes() {
            assert!((1..=LONGEST_PLAN).contains(&probe.plan.len()));
            assert!(probe.history.actions.len() <= LONGEST_HISTORY);
            assert_eq!(probe.history.views.len(), probe.history.actions.len() + 1);
            assert_eq!(probe.history.now().width, level.side());
        }
    }
}

#[test]
fn twins_differ_in_exactly_one_marker() {
    let families = [&Family::CORE[..], &[Family::Untouched, Family::Parts]].concat();
    for (life, families) in [
        (life(Level::L1, 3), &families[..6]),
        (scrambled(Level::L3, 4), &families),
    ] {
        let battery = Battery::of(&life, families).unwrap();
        for twins in battery.twins() {
            let [first, second] = members(&battery, twins)[..] else {
                panic!("not a pair")
            };
            assert_eq!(first.history.actions, second.history.actions);
            assert_eq!(
                (&first.plan, first.question),
                (&second.plan, second.question)
            );
            let swap = [0, 1].map(|it| twins.markers[it].triple());
            assert_eq!(differences(first, second), [swap].into());
            assert_eq!(Marker::from_triple(first.question.shows), None);
            for probe in [first, second] {
                let shown = triples(&probe.history.views[0]).filter(|it| swap.contains(it));
                assert_eq!(
                    shown.count(),
                    1,
                    "a repeated marker would give the twin away"
                );
            }
        }
    }
}

#[test]
fn other_twins_differ_only_in_what_their_family_varies() {
    for level in LEVELS {
        let life = scrambled(level, 5);
        let battery = Battery::new(&life).unwrap();
        for twins in battery.twins() {
            let probes = members(&battery, twins);
            let (first, last) = (probes[0], probes[probes.len() - 1]);
            let changed = first
                .plan
                .iter()
                .zip(&last.plan)
                .filter(|(a, b)| a != b)
                .count();
            let types: HashSet<_> = differences(first, last).iter().map(|it| it[0][0]).collect();
            assert_eq!(first.history.actions, last.history.actions);
            assert_eq!(
                first.question == last.question,
                twins.family != Family::Mimic
            );
            assert_eq!(
                changed,
                usize::from(matches!(twins.family, Family::Action | Family::Body))
            );
            match twins.family {
                Family::Action | Family::Body | Family::Mimic => {
                    assert_eq!(first.history, last.history)
                }
                Family::Social => assert_eq!(types, [10].into()),
                Family::Composition => {
                    assert_eq!(differences(first, last).len(), 2);
                    assert!(types.is_subset(&[5, 6, 7].into()));
                    let yes = twins.answers.iter().filter(|&&it| it).count();
                    assert_eq!(yes % 2, 1, "neither object settles it alone");
                }
                Family::Transfer => {
                    let held_out: Vec<_> = life.truth().iter().map(|it| it.held_out).collect();
                    assert!(twins.markers.iter().all(|it| held_out.contains(it)));
                    assert!(
                        differences(first, last).len() >= 3,
                        "each shows its own effect"
                    );
                }
                Family::Patch => assert_eq!(first.question.shows, EMPTY),
                _ => {}
            }
        }
    }
}

#[test]
fn each_core_family_is_varied() {
    let life = life(Level::L1, 6);
    let battery = Battery::new(&life).unwrap();
    for family in Family::CORE {
        let all: Vec<_> = battery
            .twins()
            .iter()
            .filter(|it| it.family == family)
            .collect();
        let firsts = || all.iter().map(|it| &battery.probes()[it.probes[0]]);
        let count = |values: Vec<usize>| HashSet::<usize>::from_iter(values).len();
        assert!(
            firsts()
                .map(|it| &it.history.views[0])
                .collect::<HashSet<_>>()
                .len()
                >= 38
        );
        assert!(
            firsts()
                .map(|it| it.question.place)
                .collect::<HashSet<Place>>()
                .len()
                >= 12
        );
        assert!(
            count(firsts().map(|it| it.plan.len()).collect()) >= 4,
            "{family}"
        );
        assert_eq!(
            count(
                all.iter()
                    .flat_map(|it| it.markers.iter().map(|it| it.index()))
                    .collect()
            ),
            6
        );
        assert_eq!(all.iter().filter(|it| it.answers[0]).count(), GROUPS / 2);
        let using = |act| all.iter().filter(|it| it.acts.contains(&act)).count();
        match family {
            Family::Plate | Family::PlacedLight => {
                assert_eq!([Act::Push, Act::PutDown].map(using), [20, 20])
            }
            Family::Unlock => assert!((1..GROUPS).contains(&using(Act::Use))),
            Family::Proximity => assert_eq!([Act::Push, Act::PickUp].map(using), [0, 0]),
            _ => assert_eq!(using(Act::PutDown), 0),
        }
    }
}

#[test]
fn the_order_of_probes_tells_nothing() {
    let battery = Battery::new(&life(Level::L1, 7)).unwrap();
    let true_first = |it: &&Twins| (it.probes[0] < it.probes[1]) == it.answers[0];
    let adjacent = |it: &&Twins| it.probes[0].abs_diff(it.probes[1]) == 1;
    assert!((90..150).contains(&battery.twins().iter().filter(true_first).count()));
    assert!(battery.twins().iter().filter(adjacent).count() < 6);
}

#[test]
fn probes_do_not_depend_on_faults_the_palette_or_other_families() {
    let settings = Settings {
        faults: true,
        palette: Palette::Locomotion,
        ..Settings::new(Level::L1)
    };
    let whole = Battery::new(&life(Level::L1, 8)).unwrap();
    assert!(whole == Battery::new(&Life::new(&settings, 8).unwrap()).unwrap());
    let part = Battery::of(&life(Level::L1, 8), &[Family::Proximity]).unwrap();
    assert!(
        part.probes()
            .iter()
            .all(|probe| whole.probes().contains(probe))
    );
}

fn with_kinds(level: Level, tables: &str) -> Life {
    let objects = ObjectSet::from_toml(tables).unwrap();
    let settings = Settings {
        objects,
        ..Settings::new(level)
    };
    Life::new(&settings, 9).unwrap()
}

#[test]
fn a_kind_from_a_file_is_probed_like_any_other() {
    let torch = r#"[[kind]]
        name = "torch"
        level = 1
        traits = ["carry", "light", "press"]"#;
    let life = with_kinds(Level::L1, &format!("{}\n{torch}", ObjectSet::STANDARD_TOML));
    let battery = Battery::new(&life).unwrap();
    let torch = life
        .truth()
        .into_iter()
        .find(|it| it.name == "torch")
        .unwrap();
    assert!(
        battery
            .twins()
            .iter()
            .any(|it| it.markers[0] == torch.training[0])
    );
    let score = battery.ask(&taught(&life)).unwrap();
    assert!(score.families.values().all(|&j| j == 1.0), "{score:?}");
}

#[test]
fn a_family_that_the_level_or_objects_cannot_show_is_refused_by_name() {
    let refusal = |life: &Life, family| Battery::of(life, &[family]).unwrap_err().to_string();
    assert!(
        refusal(&life(Level::L1, 0), Family::Patch).contains("`patch` probes: they are for [L2]")
    );
    let life = with_kinds(
        Level::L1,
        r#"kind = [{name = "key", level = 0, traits = ["carry", "unlock"]},
                   {name = "pebble", level = 1, traits = ["carry"]}]"#,
    );
    assert!(refusal(&life, Family::Plate).contains("no two kinds"));
    let battery = Battery::new(&life).unwrap();
    assert!(battery.twins().iter().all(|it| it.family == Family::Unlock));
}
