//! Deals, palettes, saved states and the Lab as a named world.

use std::collections::{HashMap, HashSet};

use iga_worlds::lab::{Act, Episode, Level, Life, Palette, Settings, Traits};
use iga_worlds::{Action, Observations, Options, World, make};
use serde_json::json;

use crate::{life, lives, random_ids};

fn options(given: serde_json::Value) -> Options {
    serde_json::from_value(given).unwrap()
}

fn shown(world: &dyn World) -> Observations {
    let mut room = Observations::new(&world.spec().layout, 1);
    world.observe(room.row(0));
    room
}

#[test]
fn a_seed_deals_each_marker_once_and_alike_at_every_level() {
    for seed in 0..100 {
        let first = life(Level::L0, seed);
        let truth = first.truth();
        assert!(truth.iter().all(|kind| kind.training.len() == 2));
        let markers = truth
            .iter()
            .flat_map(|it| it.training.iter().chain([&it.held_out]));
        assert_eq!(markers.collect::<HashSet<_>>().len(), 18);
        for kind in &truth {
            assert_eq!(first.deal().traits[kind.held_out.index()], kind.traits);
        }
        for level in Level::LADDER {
            let deal = *life(level, seed).deal();
            assert_eq!(
                (deal.traits, deal.colours),
                (first.deal().traits, first.deal().colours)
            );
        }
    }
}

#[test]
fn a_scramble_splits_the_four_effects_in_each_of_three_ways() {
    let settings = Settings {
        scramble: true,
        ..Settings::new(Level::L1)
    };
    let mut splits = HashSet::new();
    for life in lives(&settings, 60) {
        let [first, second] = [0, 1].map(|kind| life.truth()[kind].traits - Traits::PEBBLE);
        assert_eq!((first.iter().count(), second.iter().count()), (2, 2));
        assert_eq!(
            first | second,
            Traits::UNLOCK | Traits::PRESS | Traits::LIGHT | Traits::REVEAL
        );
        splits.insert(first);
    }
    assert_eq!(splits.len(), 3);
}

#[test]
fn shuffled_ids_do_the_same_acts_in_another_order() {
    let settings = Settings {
        shuffle_actions: true,
        ..Settings::new(Level::L1)
    };
    let mut orders = HashSet::new();
    for mut shuffled in lives(&settings, 50) {
        let mut plain = life(Level::L1, shuffled.seed());
        for id in random_ids(1).take(64) {
            assert_eq!(shuffled.step(shuffled.id_of(Act::ALL[id])), plain.step(id));
        }
        assert_eq!(shuffled.episode(), plain.episode());
        orders.insert(shuffled.acts());
    }
    assert_eq!(orders.len(), 50);
}

#[test]
fn a_cut_palette_takes_away_carrying_or_pushing() {
    for (palette, allowed) in [
        (Palette::Full, (true, true)),
        (Palette::NoCarry, (false, true)),
        (Palette::NoPush, (true, false)),
        (Palette::Locomotion, (false, false)),
    ] {
        let settings = Settings {
            palette,
            ..Settings::new(Level::L1)
        };
        let (mut carried, mut pushed) = (false, false);
        for mut life in lives(&settings, 100) {
            for id in random_ids(life.seed()).take(64) {
                let before = life.episode().scene().clone();
                life.step(id);
                let now = life.episode().scene();
                carried |= now.held.is_some();
                pushed |= now.held.or(before.held).is_none() && now.objects != before.objects;
            }
        }
        assert_eq!((carried, pushed), allowed, "{palette:?}");
    }
}

#[test]
fn a_life_restored_at_any_step_goes_on_identically() {
    for level in Level::LADDER.into_iter().chain([Level::Mimic]) {
        let settings = Settings {
            faults: true,
            scramble: true,
            shuffle_actions: true,
            ..Settings::new(level)
        };
        let mut life = Life::new(&settings, 5).unwrap();
        let mut restored = life.clone();
        for id in random_ids(2).take(1_000) {
            restored = serde_json::from_str(&serde_json::to_string(&restored).unwrap()).unwrap();
            assert_eq!(restored.episode(), life.episode());
            let step = life.step(id);
            assert_eq!(restored.step(id), step);
            if step.ending.is_some() {
                life.next_episode();
                restored.next_episode();
            }
        }
    }
}

#[test]
fn a_damaged_or_newer_state_is_refused() {
    let saved = serde_json::to_value(life(Level::L1, 0)).unwrap();
    for (path, value, reason) in [
        ("/format", json!(2), "format 2"),
        ("/settings/level", json!("l4"), "12 squares"),
        ("/episode/scene/size", json!([200, 8]), "200×8"),
        ("/episode/scene/held", json!(7), "object 7"),
        ("/episode/scene/body", json!(255), "in the wall"),
        ("/episode/scene/objects/0/marker", json!(18), "marker 18"),
        ("/episode/tick", json!(u32::MAX), "time limit"),
    ] {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(path).unwrap() = value;
        let message = serde_json::from_value::<Life>(damaged)
            .unwrap_err()
            .to_string();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn a_redeal_before_the_first_step_is_a_start_under_that_deal() {
    for dealt in lives(&Settings::new(Level::L2), 50) {
        let other = *life(Level::L2, dealt.seed() + 1).deal();
        let mut redealt = dealt.episode().clone();
        redealt.redeal(&other);
        assert_eq!(redealt, Episode::new(&dealt.layout(0), &other).unwrap());
    }
}

#[test]
fn resets_deal_anew_unless_a_life_is_held() {
    let walls = |given| {
        let mut world = make("lab-l1", &options(given)).unwrap();
        let views: Vec<_> = (0..100)
            .map(|seed| {
                world.reset(seed).unwrap();
                shown(&world).symbols
            })
            .collect();
        assert_eq!(views.iter().collect::<HashSet<_>>().len(), 100);
        views.iter().map(|view| view[1]).collect::<HashSet<_>>()
    };
    assert_eq!(walls(json!({})).len(), 6);
    let colour = life(Level::L1, 9).deal().colours.wall as u8;
    assert_eq!(walls(json!({"life": 9})), HashSet::from([colour]));
}

#[test]
fn options_are_refused_where_they_have_no_use() {
    for (name, given, reason) in [
        ("lab-l1", json!({"pool": 4}), "`pool`"),
        ("crafter", json!({"faults": true}), "`faults`"),
        ("lab-l1", json!({"objects": "absent.toml"}), "absent.toml"),
    ] {
        let message = make(name, &options(given)).err().unwrap().to_string();
        assert!(message.contains(reason), "{message}");
    }
    let mut world = make("lab-l0", &Options::default()).unwrap();
    assert!(world.step(Action::Discrete(9)).is_err());
}

#[test]
fn senses_can_be_counted_off_the_view() {
    for (name, side) in [("lab-l1", 8), ("lab-l3", 10), ("lab-l4", 12)] {
        let mut world = make(name, &options(json!({"life": 4}))).unwrap();
        let body = [10, life(Level::L0, 4).deal().colours.body as u8, 0];
        for (seed, id) in (0..50_000).zip(random_ids(0)) {
            if world.step(Action::Discrete(id)).unwrap().ending.is_some() {
                world.reset(seed).unwrap();
            }
            let symbols = shown(&world).symbols;
            let (layers, hand) = symbols.as_chunks::<3>().0.split_at(2 * side * side);
            let image = &layers[..side * side];
            let place = |wanted| image.iter().position(|&it| it == wanted).unwrap();
            let (here, goal) = (place(body), place([8, 1, 0]));
            let counted = [
                usize::from(hand[0][0] != 1),
                layers.iter().filter(|it| it[0] == 4 && it[2] == 0).count(),
                image.iter().filter(|it| it[0] == 9).count(),
                image.iter().filter(|it| it[0] == 0).count(),
                (here / side).abs_diff(goal / side) + (here % side).abs_diff(goal % side),
            ];
            let mut readings = [0.0; 5];
            world.sense(&mut readings);
            assert_eq!(readings, counted.map(|count| count as f64));
        }
    }
}

#[test]
fn equal_keys_have_equal_next_keys_and_views() {
    for name in ["lab-l0", "lab-l3", "lab-l4"] {
        let mut world = make(name, &Options::default()).unwrap();
        let key = |world: &dyn World| {
            let mut key = Vec::new();
            assert!(world.state_key(&mut key));
            key
        };
        let (mut futures, mut returns) = (HashMap::new(), 0);
        for (step, id) in (0..30_000).zip(random_ids(3)) {
            let before = key(&world);
            let mut fork = world.fork().unwrap();
            let taken = world.step(Action::Discrete(id)).unwrap();
            assert_eq!(fork.step(Action::Discrete(id)).unwrap(), taken);
            let future = (key(&world), shown(&world));
            if let Some(known) = futures.insert((before, id), future.clone()) {
                assert_eq!(known, future);
                returns += 1;
            }
            if taken.ending.is_some() {
                world.reset(step % 3).unwrap();
            }
        }
        assert!(returns > 1_000);
    }
}
