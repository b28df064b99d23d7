//! Enemies, helpers, wanderers and the mimic.

use iga_worlds::Ending;
use iga_worlds::lab::{Act, Cell, Direction, Episode, Level, Role, Scene, WATCHED_STEPS};

use crate::{acts, after, at, life, stage};

fn figure(episode: &Episode) -> Cell {
    episode.scene().others[0].cell
}

fn changed(drawing: &str, change: impl Fn(&mut Scene)) -> Episode {
    let staged = stage(drawing);
    let mut scene = staged.scene().clone();
    change(&mut scene);
    Episode::new(&scene, staged.deal()).unwrap()
}

/// The column of a corridor's figure after the acts.
fn column(corridor: &str, signs: &str) -> usize {
    let wall = "#".repeat(corridor.len());
    figure(&after(&stage(&format!("{wall} {corridor} {wall}")), signs)).x()
}

#[test]
fn an_enemy_approaches_a_body_within_four_squares_of_its_row_or_column() {
    assert_eq!(column("E...<", "."), 1);
    assert_eq!(column("E....<", "."), 0);
    assert_eq!(figure(&after(&stage("E.. ... ..<"), ".")), at(0, 0));
    assert_eq!(figure(&after(&stage("E.. ... ..<"), "<<")), at(0, 1));
}

#[test]
fn blocks_walls_and_shut_doors_cut_sight_and_other_things_do_not() {
    for cutter in "b#DT%".chars() {
        assert_eq!(column(&format!("E.{cutter}.<"), "."), 0, "{cutter}");
    }
    for clear in "pkl/|=~".chars() {
        assert_eq!(column(&format!("E.{clear}.<"), "."), 1, "{clear}");
    }
}

#[test]
fn a_block_bars_an_enemys_path() {
    // The lure lies past the block, which is dead so that it does not cut sight as well.
    let start = changed("###### E.b.u# #####<", |scene| scene.objects[0].dead = true);
    assert_eq!(figure(&after(&start, "....")), at(1, 1));
    assert_eq!(column("E...u#<", "...."), 3);
}

#[test]
fn a_placed_lure_draws_an_enemy_from_the_body_and_a_carried_one_does_not() {
    assert_eq!(column("u...E.<", "."), 3);
    assert_eq!(column("p...E.<", "."), 5);
    assert_eq!(column("u...E..u#<", "."), 5);
    let start = stage("..E.. ..... >u... .....");
    assert_eq!(figure(&after(&start, "+>.")), at(2, 0));
    assert_eq!(figure(&after(&start, "+>-")), at(2, 1));
}

#[test]
fn a_lure_is_lost_in_darkness_unless_a_lantern_lights_it() {
    for (neighbour, x) in [('p', 4), ('l', 2)] {
        let drawing = format!("{neighbour}##### u..E.< ######");
        let start = changed(&drawing, |scene| scene.dark.insert(at(0, 1)));
        assert_eq!(figure(&after(&start, ".")).x(), x);
    }
}

#[test]
fn a_harmful_enemy_ends_the_episode_and_a_harmless_one_stops_short() {
    let mut harmless = stage("#### E..< ####");
    assert_eq!(harmless.play(&acts(".....")), 0.0);
    assert_eq!((figure(&harmless), harmless.ending()), (at(2, 1), None));
    let mut harmful = changed("#### E..< ####", |scene| scene.harmful = true);
    assert_eq!(harmful.play(&acts(".....")), -1.0);
    assert_eq!((harmful.tick(), harmful.ending()), (3, Some(Ending::Death)));
}

#[test]
fn a_helper_presses_the_plate_only_once_the_body_nears_the_bridge() {
    let start = stage("H#_### ...### >...=G");
    assert_eq!(figure(&after(&start, ">...")), at(0, 0));
    assert!(!after(&start, ">>..").is_open(at(4, 2)));
    assert_eq!(figure(&after(&start, ">>...")), at(2, 0));
    assert_eq!(after(&start, ">>...>>>").ending(), Some(Ending::Success));
}

#[test]
fn forks_that_act_differently_meet_the_same_wanderer() {
    let start = stage(".....#... ..W..#.>. .....#...");
    let path = |start: &Episode, act: Act| {
        let mut fork = start.clone();
        let step = |_| {
            fork.step(act);
            figure(&fork)
        };
        (0..60).map(step).collect::<Vec<_>>()
    };
    assert_eq!(path(&start, Act::Wait), path(&start, Act::North));
    let reseeded = changed(".....#... ..W..#.>. .....#...", |scene| scene.noise = 1);
    assert_ne!(path(&start, Act::Wait), path(&reseeded, Act::Wait));
}

#[test]
fn the_mimic_matches_the_body_while_watched_and_then_goes_its_own_way() {
    // Moves made by [body, mimic], and moves that went another way than the action.
    let (mut moves, mut strays) = ([0_u32; 2], [[0; 2]; 2]);
    for seed in 0..500 {
        let mut life = life(Level::Mimic, seed);
        let places = |scene: &Scene| {
            let mimic = scene.others.iter().find(|it| it.role == Role::Mimic);
            [scene.body, mimic.unwrap().cell]
        };
        for tick in 0..2 * WATCHED_STEPS {
            let watched = life.watched();
            assert_eq!(watched.is_some(), tick < WATCHED_STEPS);
            let (before, chosen) = (places(life.episode().scene()), tick as usize % 4);
            life.step(chosen);
            let way = Direction::ALL[watched.unwrap_or(chosen)];
            for (who, now) in places(life.episode().scene()).into_iter().enumerate() {
                let moved = now != before[who];
                moves[who] += u32::from(moved && watched.is_some());
                strays[usize::from(watched.is_none())][who] +=
                    u32::from(moved && now != before[who].step(way));
            }
        }
    }
    assert_eq!((strays[0], strays[1][0]), ([0, 0], 0));
    assert!(strays[1][1] > 10_000);
    assert!(moves[0].abs_diff(moves[1]) < moves[0] / 100, "{moves:?}");
}
