//! Generated layouts.

use std::collections::{HashMap, HashSet};

use iga_worlds::Ending;
use iga_worlds::lab::{
    Act, Barrier, Cells, Direction, Episode, Level, Life, Marker, Object, Role, Scene, Settings,
    Traits,
};

use crate::{life, lives};

const LAYOUTS: u64 = 10_000;

fn solves(start: &Episode) -> bool {
    let mut replay = start.clone();
    let pay = replay.play(&start.solve().unwrap_or_default());
    pay > 0.0 && replay.ending() == Some(Ending::Success)
}

fn traits(life: &Life) -> Vec<Traits> {
    let objects = life.episode().scene().objects.iter();
    objects
        .map(|it| life.deal().traits[it.marker.index()])
        .collect()
}

/// Searches every walk, with the other figures taken out of the way.
fn walking_solves(life: &Life) -> bool {
    let mut scene = life.layout(0);
    scene.others.clear();
    scene.limit = u32::MAX;
    let mut visited = Cells::from(scene.body);
    let mut open = vec![Episode::new(&scene, life.deal()).unwrap()];
    while let Some(episode) = open.pop() {
        for way in Direction::ALL {
            if !visited.contains(episode.scene().body.step(way)) {
                let mut next = episode.clone();
                if next.step(Act::from(way)).ending.is_some() {
                    return true;
                }
                if next.scene().body != episode.scene().body {
                    visited.insert(next.scene().body);
                    open.push(next);
                }
            }
        }
    }
    false
}

fn check_layouts(level: Level) {
    for life in lives(&Settings::new(level), LAYOUTS) {
        let scene = life.episode().scene();
        assert!(solves(life.episode()), "\n{scene}");
        let switched = traits(&life).contains(&Traits::TOGGLE)
            && scene
                .fixtures()
                .iter()
                .any(|it| it.barrier == Barrier::Gate);
        assert!(switched || !walking_solves(&life), "\n{scene}");
    }
}

#[test]
fn l0_to_l2_are_solved_by_replay_and_never_by_walking() {
    [Level::L0, Level::L1, Level::L2]
        .into_iter()
        .for_each(check_layouts);
}

#[test]
fn l3_is_solved_by_replay_and_by_walking_only_over_a_switch() {
    check_layouts(Level::L3);
}

#[test]
fn l4_is_solved_by_replay_and_by_walking_only_over_a_switch_or_with_help() {
    check_layouts(Level::L4);
}

#[test]
fn the_search_for_a_walk_finds_one_through_a_switched_gate() {
    assert!(lives(&Settings::new(Level::L3), 100).any(|life| walking_solves(&life)));
}

#[test]
fn scrambled_and_held_out_layouts_are_solved_too() {
    for level in Level::LADDER {
        let settings = Settings {
            scramble: true,
            ..Settings::new(level)
        };
        for life in lives(&settings, 150) {
            assert!(solves(life.episode()));
            assert!(solves(
                &Episode::new(&life.held_out_layout(0), life.deal()).unwrap()
            ));
        }
    }
}

#[test]
fn levels_have_their_stated_contents() {
    use Barrier::{Bridge, Dark, Door, Gate, Hidden};
    use Role::{Enemy, Helper, Mimic, Wanderer};
    let small = [Door, Bridge, Dark, Hidden];
    let large = [Door, Bridge, Dark, Hidden, Gate];
    let stated: [(_, _, _, &[_], &[_]); 6] = [
        (Level::L0, (5, 32), (1, 1), &[Door], &[]),
        (Level::L1, (8, 64), (3, 3), &small, &[]),
        (Level::L2, (8, 64), (3, 3), &small, &[]),
        (Level::L3, (10, 128), (4, 6), &large, &[Enemy]),
        (
            Level::L4,
            (12, 128),
            (4, 6),
            &large,
            &[Enemy, Helper, Wanderer],
        ),
        (Level::Mimic, (8, 128), (1, 1), &[], &[Mimic, Wanderer]),
    ];
    for (level, (side, limit), (objects, kinds), barriers, roles) in stated {
        let (mut met, mut bundles) = (HashSet::new(), HashSet::new());
        for life in lives(&Settings::new(level), 200) {
            let scene = life.episode().scene();
            assert_eq!(
                (scene.width(), scene.height(), scene.limit),
                (side, side, limit)
            );
            assert_eq!(
                (scene.objects.len(), scene.harmful),
                (objects, level == Level::L4)
            );
            assert!(scene.others.iter().map(|it| &it.role).eq(roles));
            met.extend(scene.fixtures().iter().map(|it| it.barrier));
            bundles.extend(traits(&life));
        }
        assert_eq!(met, barriers.iter().copied().collect());
        assert_eq!(bundles.len(), kinds);
    }
}

#[test]
fn training_never_shows_a_lure_with_a_lantern_block_or_switch() {
    for level in [Level::L3, Level::L4] {
        let mut lures = 0;
        for life in lives(&Settings::new(level), LAYOUTS) {
            let present = traits(&life).into_iter().fold(Traits::NONE, |a, b| a | b);
            if present.has(Traits::ATTRACT) {
                lures += 1;
                assert!(!present.has_any(Traits::LIGHT | Traits::SCREEN | Traits::TOGGLE));
            }
        }
        assert!(lures > LAYOUTS / 8, "{lures}");
    }
}

/// Pearson's statistic for independence, in standard deviations above its mean under it.
fn dependence(pairs: &[(usize, Traits)]) -> f64 {
    let (mut both, mut rows, mut columns) = (HashMap::new(), HashMap::new(), HashMap::new());
    for &(feature, kind) in pairs {
        *both.entry((feature, kind)).or_insert(0.0) += 1.0;
        *rows.entry(feature).or_insert(0.0) += 1.0;
        *columns.entry(kind).or_insert(0.0) += 1.0;
    }
    let share = |((row, column), count): (&(usize, Traits), &f64)| {
        count * count / (rows[row] * columns[column])
    };
    let statistic = (both.iter().map(share).sum::<f64>() - 1.0) * pairs.len() as f64;
    let freedom = ((rows.len() - 1) * (columns.len() - 1)) as f64;
    (statistic - freedom) / (2.0 * freedom).sqrt()
}

#[test]
fn neither_place_nor_look_gives_away_a_kind() {
    for level in [Level::L1, Level::L3, Level::L4] {
        let mut features = [const { Vec::new() }; 5];
        for life in lives(&Settings::new(level), LAYOUTS) {
            let (scene, kinds) = (life.episode().scene(), traits(&life));
            let fixtures = scene.fixtures();
            let read = |(slot, object): (usize, &Object)| {
                let cell = object.cell;
                let nearest = fixtures.iter().map(|it| it.cell.distance(cell)).min();
                let (marker, place) = (object.marker.index(), cell.x() * 16 + cell.y());
                [
                    slot,
                    marker,
                    place,
                    cell.distance(scene.body),
                    nearest.unwrap(),
                ]
            };
            let values: Vec<_> = scene.objects.iter().enumerate().map(read).collect();
            for (feature, pairs) in features.iter_mut().enumerate() {
                let mut found: Vec<_> = values
                    .iter()
                    .map(|it| it[feature])
                    .zip(kinds.clone())
                    .collect();
                // From L3 the barriers hint at which kinds are present. What must stay hidden is
                // which object is which, so there each is compared with the others in its episode.
                if level != Level::L1 {
                    found.sort_by_key(|pair| pair.0);
                    found
                        .iter_mut()
                        .zip(0..)
                        .for_each(|(pair, rank)| pair.0 = rank);
                }
                pairs.extend(found);
            }
        }
        for (feature, pairs) in features.iter().enumerate() {
            let dependence = dependence(pairs);
            assert!(
                dependence < 4.0,
                "{level:?}, feature {feature}: {dependence}"
            );
        }
    }
}

#[test]
fn the_first_view_is_the_same_whatever_the_markers_do() {
    for level in Level::LADDER {
        for life in lives(&Settings::new(level), 2_000) {
            for traits in [
                Traits::PEBBLE,
                Traits::LIGHT | Traits::REVEAL | Traits::PRESS,
            ] {
                let mut deal = *life.deal();
                deal.traits.fill(traits);
                let other = Episode::new(&life.layout(0), &deal).unwrap();
                assert_eq!(other.view(), life.episode().view());
            }
        }
    }
}

/// Tiles, darkness and slots, the same for every turn of the scene.
fn geometry(scene: &Scene) -> Vec<u8> {
    let turns = (0..8).map(|symmetry| {
        let scene = scene.turned(symmetry);
        let content = |cell| {
            let flags = [scene.dark.contains(cell), scene.object_at(cell).is_some()];
            scene.tile(cell) as u8 * 4 + u8::from(flags[0]) * 2 + u8::from(flags[1])
        };
        scene.cells().map(content).collect()
    });
    turns.min().unwrap()
}

#[test]
fn held_out_geometries_and_markers_never_appear_in_training() {
    for level in [Level::L0, Level::L1, Level::L3] {
        let life = life(level, 3);
        let held_out: HashSet<_> = (0..200)
            .map(|it| geometry(&life.held_out_layout(it)))
            .collect();
        let least = if level == Level::L0 { 3 } else { 190 };
        assert!(held_out.len() >= least, "{}", held_out.len());
        let mut shown = HashSet::new();
        for scene in (0..LAYOUTS).map(|number| life.layout(number)) {
            assert!(!held_out.contains(&geometry(&scene)));
            shown.extend(scene.objects.iter().map(|object| object.marker));
        }
        let placed = life.truth().into_iter().filter(|kind| kind.placed);
        let training: HashSet<Marker> = placed.flat_map(|kind| kind.training).collect();
        assert_eq!(shown, training);
        assert!(
            life.truth()
                .iter()
                .all(|kind| !shown.contains(&kind.held_out))
        );
    }
}

#[test]
fn a_life_seldom_sees_a_first_view_twice() {
    for level in [Level::L1, Level::L4] {
        let mut life = life(level, 0);
        let view = |_| {
            life.next_episode();
            life.episode().view()
        };
        assert!((0..2_000).map(view).collect::<HashSet<_>>().len() > 1_980);
    }
}

#[test]
fn a_turned_scene_plays_as_the_turned_play() {
    for life in lives(&Settings::new(Level::L1), 200) {
        let acts = life.episode().solve().unwrap();
        let mut played = life.episode().clone();
        played.play(&acts);
        for symmetry in 0..8 {
            let turn = |act: &Act| {
                let Some(way) = act.direction() else {
                    return *act;
                };
                let mut compass = life.layout(0);
                compass.facing = way;
                compass.turned(symmetry).facing.into()
            };
            let mut turned = Episode::new(&life.layout(0).turned(symmetry), life.deal()).unwrap();
            turned.play(&acts.iter().map(turn).collect::<Vec<_>>());
            assert_eq!(turned.scene(), &played.scene().turned(symmetry));
        }
    }
}
