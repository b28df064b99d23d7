//! What Crafter promises beyond the rules: seeds, copies, pools, measures and pictures.

use std::collections::HashSet;
use std::sync::Arc;

use iga_worlds::crafter::{ITEMS, Scene, THINGS};
use iga_worlds::{Action, Crafter, Ending, Observations, Pool, World, derive_seed};

const NOOP: usize = 0;
const MOVE_RIGHT: usize = 2;
const MOVE_DOWN: usize = 4;
const DO: usize = 5;
const SLEEP: usize = 6;

fn scene(map: &[&str], inventory: &[(&str, u8)], time_of_day: u16) -> Scene {
    Scene {
        map: map.iter().map(|&row| row.into()).collect(),
        inventory: inventory
            .iter()
            .map(|&(item, count)| (item.into(), count))
            .collect(),
        time_of_day,
    }
}

fn staged(map: &[&str], inventory: &[(&str, u8)], time_of_day: u16) -> Crafter {
    begun(
        Crafter::new()
            .staged(&scene(map, inventory, time_of_day))
            .unwrap(),
        0,
    )
}

fn begun(mut world: Crafter, seed: u64) -> Crafter {
    world.reset(seed).unwrap();
    world
}

fn play(world: &mut dyn World, actions: impl IntoIterator<Item = usize>) -> Option<Ending> {
    actions
        .into_iter()
        .find_map(|action| world.step(Action::Discrete(action)).unwrap().ending)
}

fn random_actions(count: u64) -> impl Iterator<Item = usize> {
    (0..count).map(|step| (derive_seed(0, step) % 17) as usize)
}

fn key(world: &dyn World) -> Vec<u8> {
    let mut key = Vec::new();
    assert!(world.state_key(&mut key));
    key
}

fn symbols(world: &dyn World) -> Vec<u8> {
    let mut seen = Observations::new(&world.spec().layout, 1);
    world.observe(seen.row(0));
    seen.symbols
}

fn measure(world: &Crafter, name: &str) -> f64 {
    let names = &world.spec().measures;
    let mut values = vec![f64::NAN; names.len()];
    world.measure(&mut values);
    values[names.iter().position(|known| known == name).unwrap()]
}

#[test]
fn a_life_is_fixed_by_its_seed_whatever_came_before() {
    let mut used = begun(Crafter::new(), 1);
    play(&mut used, random_actions(100));
    let mut worlds = [
        begun(used, 2),
        begun(Crafter::with_pixels(), 2),
        begun(Crafter::new(), 3),
    ];
    for world in &mut worlds {
        play(world, random_actions(100));
    }
    assert_eq!(key(&worlds[0]), key(&worlds[1]));
    assert_ne!(key(&worlds[0]), key(&worlds[2]));
}

#[test]
fn forks_and_saved_copies_go_on_identically() {
    let mut world = begun(Crafter::new().pooled(Arc::new(Pool::new(4, 9))), 5);
    assert_eq!(play(&mut world, random_actions(50)), None);
    let saved: Crafter = serde_json::from_str(&serde_json::to_string(&world).unwrap()).unwrap();
    let futures = [world.fork().unwrap(), Box::new(saved), Box::new(world)].map(|mut world| {
        play(&mut world, random_actions(1000));
        let last = key(&world);
        world.reset(6).unwrap();
        (last, key(&world))
    });
    assert!(futures.iter().all(|future| *future == futures[2]));
}

#[test]
fn a_pool_deals_exactly_its_own_maps() {
    let maps = |world: Crafter| -> HashSet<_> {
        (0..60)
            .map(|seed| begun(world.clone(), seed))
            .map(|world| {
                let mut key = key(&world);
                // The map leads the key, and luck comes later.
                key.truncate(5000);
                key
            })
            .collect()
    };
    let pooled = |seed| maps(Crafter::new().pooled(Arc::new(Pool::new(3, seed))));
    assert_eq!(pooled(0).len(), 3);
    assert!(pooled(0).is_disjoint(&pooled(1)));
    assert_eq!(maps(Crafter::new()).len(), 60);
}

#[test]
fn the_life_cap_times_out_but_death_comes_first() {
    let mut world = staged(&["@L"], &[], 0).life_cap(2);
    assert_eq!(play(&mut world.clone(), [NOOP]), None);
    assert_eq!(
        play(&mut world.clone(), [NOOP, NOOP]),
        Some(Ending::TimeOut)
    );
    assert_eq!(play(&mut world, [NOOP, MOVE_RIGHT]), Some(Ending::Death));
}

#[test]
fn calibration_starts_cover_every_light() {
    let light = |seed| symbols(&begun(Crafter::new().starting_anytime(), seed))[66];
    assert_eq!((0..200).map(light).collect::<HashSet<_>>().len(), 8);
}

#[test]
fn symbols_show_the_view_the_faced_cell_and_the_counters() {
    let seen = symbols(&staged(&[",@Z", "~T."], &[("wood", 3)], 60));
    let things = [22, 30, 31, 32, 39, 40, 63].map(|at| THINGS[usize::from(seen[at])]);
    assert_eq!(
        things,
        ["void", "grass", "player", "zombie", "water", "tree", "tree"]
    );
    assert_eq!(seen[30], 0);
    assert_eq!(seen[64..73], [3, 0, 7, 9, 9, 9, 9, 0, 3]);
}

#[test]
fn symbols_stay_within_their_sizes() {
    for seed in 0..50 {
        let mut world = begun(Crafter::new(), seed);
        for action in random_actions(300) {
            play(&mut world, [action]);
            let sizes = &world.spec().layout.symbols;
            assert!(
                symbols(&world)
                    .iter()
                    .zip(sizes)
                    .all(|(&symbol, &size)| u16::from(symbol) < size)
            );
        }
    }
}

#[test]
fn measures_count_what_is_collected_even_with_full_hands() {
    let mut world = staged(&["@T", "#."], &[("wood", 9), ("wood_pickaxe", 1)], 0);
    play(&mut world, [DO, MOVE_RIGHT, DO]);
    let collected = ["collected.sapling", "collected.wood", "collected.stone"];
    assert_eq!(collected.map(|name| measure(&world, name)), [0.0, 1.0, 1.0]);
}

#[test]
fn measures_count_habits() {
    let mut world = staged(&["@P", "~."], &[("energy", 8), ("drink", 4)], 190);
    play(
        &mut world,
        [DO, DO, MOVE_RIGHT, DO, DO, MOVE_DOWN, SLEEP, SLEEP],
    );
    play(&mut world, [NOOP; 80].into_iter().chain([SLEEP]));
    let habits = [
        "drinks",
        "meals",
        "sleeps",
        "night_sleeps",
        "achievements",
        "high.health",
    ];
    assert_eq!(
        habits.map(|name| measure(&world, name)),
        [2.0, 1.0, 2.0, 1.0, 3.0, 1.0]
    );
    // The second sip brings drink to 6, where it stays for a little over 20 steps.
    assert!((20.0..30.0).contains(&(measure(&world, "high.drink") * 89.0)));
}

#[test]
fn one_try_in_ten_finds_a_sapling() {
    let world = staged(&["@", ","], &[], 0);
    let finds = |seed| {
        let mut world = begun(world.clone(), seed);
        play(&mut world, [DO]);
        measure(&world, "achievements.collect_sapling")
    };
    assert!((880.0..1120.0).contains(&(0..10_000).map(finds).sum::<f64>()));
}

#[test]
fn night_and_sleep_shade_the_view_and_spare_the_counters() {
    let mut sleeper = staged(&["@"], &[("energy", 5)], 60);
    let [noon, midnight] = [60, 210].map(|time| staged(&["@"], &[("energy", 5)], time));
    play(&mut sleeper, [SLEEP]);
    let frames = [noon, midnight, sleeper].map(|world| world.render().unwrap().rgb);
    let [noon, midnight, asleep] = frames.each_ref().map(|rgb| rgb.split_at(49 * 64 * 3));
    let centre = |rgb: &[u8]| u32::from(rgb[(30 * 64 + 36) * 3]);
    for shaded in [midnight, asleep] {
        assert!(centre(shaded.0) < centre(noon.0) * 2 / 3);
        assert_eq!(shaded.1, noon.1);
    }
}

#[test]
fn a_linear_head_can_read_every_counter_exactly() {
    for item in ITEMS {
        let pixels = |count| staged(&["@"], &[(item, count)], 0).render().unwrap().rgb;
        // It can if each count's picture differs from none in a new direction.
        let mut directions: Vec<Vec<f64>> = Vec::new();
        for count in 1..=9 {
            let mut change: Vec<f64> = (pixels(count).iter().zip(pixels(0)))
                .map(|(&some, none)| f64::from(some) - f64::from(none))
                .collect();
            let dot = |left: &[f64], right: &[f64]| {
                left.iter().zip(right).map(|(a, b)| a * b).sum::<f64>()
            };
            for direction in &directions {
                let along = dot(&change, direction);
                change
                    .iter_mut()
                    .zip(direction)
                    .for_each(|(value, part)| *value -= along * part);
            }
            let length = dot(&change, &change).sqrt();
            assert!(
                length > 100.0,
                "{count} {item} is a blend of smaller counts"
            );
            directions.push(change.iter().map(|value| value / length).collect());
        }
    }
}

#[test]
fn a_bad_scene_is_refused_with_its_cause() {
    let wide = "@".to_owned() + &".".repeat(64);
    for (scene, cause) in [
        (scene(&["@@"], &[], 0), "2 players"),
        (scene(&["@é"], &[], 0), "'é' means nothing"),
        (scene(&[&wide], &[], 0), "column 64 is off the map"),
        (scene(&["@"], &[("gold", 1)], 0), "no item \"gold\""),
        (scene(&["@"], &[("wood", 10)], 0), "not 10"),
        (scene(&["@"], &[], 300), "not 300"),
    ] {
        let message = Crafter::new().staged(&scene).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
