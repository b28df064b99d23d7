//! Frozen schemas as senses and as a flinch.

use std::sync::LazyLock;

use iga_experiments::lab::{Instrumented, SchemaFlinch, SchemaSenses, named_symbol, symbol_name};
use iga_flinch::Flinching;
use iga_scientist::Schemas;
use iga_worlds::lab::Act::{East, PickUp, PutDown};
use iga_worlds::lab::{Lab, Level, Life, Scene, Settings, ViewKind};
use iga_worlds::{Action, Ending, World, derive_seed};

use super::Lived;

fn learned(level: Level, steps: u64) -> (Schemas, Life) {
    let lived = Lived::new(&Settings::new(level), steps);
    (lived.agent.scientist().schemas(), lived.life)
}

static L1: LazyLock<(Schemas, Life)> = LazyLock::new(|| learned(Level::L1, 2048));
static L4: LazyLock<(Schemas, Life)> = LazyLock::new(|| learned(Level::L4, 2048));

fn refused(schemas: &Schemas, life: &Life) -> Vec<&'static str> {
    let senses = SchemaSenses::audited(schemas, life);
    let failed = senses.audits().iter().filter(|it| !it.passed());
    let failed: Vec<_> = failed.map(|it| it.name).collect();
    assert!(senses.names().all(|name| !failed.contains(&name)));
    failed
}

fn reading(world: &impl World, name: &str) -> f64 {
    let mut readings = vec![0.0; world.spec().senses.len()];
    world.sense(&mut readings);
    readings[world
        .spec()
        .senses
        .iter()
        .position(|it| it == name)
        .unwrap()]
}

#[test]
fn a_total_neither_dips_nor_is_pumped_as_the_key_comes_and_goes() {
    let (schemas, life) = &*L1;
    let senses = SchemaSenses::audited(schemas, life);
    assert_eq!(senses.names().count(), 8, "{senses}");
    let mut world = Instrumented::new(Lab::new(life.clone(), ViewKind::Full)).sensing(senses);
    let room = "######## #>k_.=G# #....#.# #....#.# #....#.# #....#.# #....#.# ########";
    let episode = |world: &mut Instrumented| {
        let scene = Scene::parse(room, &world.lab().life().legend()).unwrap();
        world.begin_episode(|it| it.start_scene(&scene)).unwrap();
        [PickUp, East, PutDown, PickUp, PutDown].map(|act| {
            world.step(Action::Discrete(act as usize)).unwrap();
            ["holds_what_presses", "bridges_opened"].map(|name| reading(world, name) as u8)
        })
    };
    assert_eq!(
        episode(&mut world),
        [[1, 0], [1, 0], [0, 1], [1, 1], [0, 1]]
    );
    assert_eq!(
        episode(&mut world),
        [[1, 1], [1, 1], [0, 2], [1, 2], [0, 2]]
    );
    world.reset(life.seed() + 1).unwrap();
    assert_eq!(episode(&mut world), [[0, 0]; 5], "a new deal voids them");
}

#[test]
fn a_sense_from_a_false_or_missing_rule_is_not_offered() {
    let (schemas, life) = &*L1;
    assert_eq!(refused(schemas, life), [""; 0]);
    let (text, truth) = (schemas.to_text(&symbol_name), life.truth());
    let unlocks = text
        .lines()
        .find(|it| it.contains("door\" becomes"))
        .unwrap();
    let given_to = |kind: usize| {
        let (marker, (_, rule)) = (truth[kind].training[0], unlocks.split_once(':').unwrap());
        format!("\"{marker}\":{rule}")
    };
    let pebble_too = format!("{text}{}\n", given_to(2));
    let one_key_only = text.replace(unlocks, &given_to(0));
    for edited in [pebble_too, one_key_only] {
        let edited = Schemas::parse(&edited, &named_symbol).unwrap();
        assert_eq!(refused(&edited, life), ["holds_what_unlocks"]);
    }
    let mut other = life.clone();
    other.restart(life.seed() + 1);
    assert!(refused(schemas, &other).contains(&"holds_what_unlocks"));
}

#[test]
fn a_total_that_takes_doors_for_gates_is_not_offered() {
    let (schemas, life) = &*L4;
    let (text, door) = (
        schemas.to_text(&symbol_name),
        life.deal().colours.door.name(),
    );
    let change = format!("\"{door} locked door\" becomes \"{door} open door\"");
    let edited = format!("{text}kind 1: near cell -> {change}; 99% sure; 1/1 trials\n");
    let edited = Schemas::parse(&edited, &named_symbol).unwrap();
    assert!(!refused(schemas, life).contains(&"gates_opened"));
    assert!(refused(&edited, life).contains(&"gates_opened"));
}

/// How many of some episodes end in death, for a body that walks at random.
fn deaths(world: &mut impl World, seeds: std::ops::Range<u64>) -> usize {
    let dies = |&seed: &u64| {
        world.reset(seed).unwrap();
        let mut actions = (0..).map(|tick| Action::Discrete(derive_seed(seed, tick) as usize % 9));
        actions.find_map(|it| world.step(it).unwrap().ending) == Some(Ending::Death)
    };
    seeds.filter(dies).count()
}

#[test]
fn armed_schemas_save_the_body_under_their_own_deal_alone() {
    let (schemas, life) = &*L4;
    let armed = SchemaFlinch::arm(schemas.clone(), life).unwrap();
    let dealing = Lab::new(life.clone(), ViewKind::Full);
    let mut holding = dealing.clone().holding_deal();
    let guarded = |lab: &Lab| Instrumented::new(lab.clone()).flinching(armed.clone());
    let (bare, saved) = (
        deaths(&mut holding, 0..60),
        deaths(&mut guarded(&holding), 0..60),
    );
    assert!(bare >= 5 && 4 * saved <= bare, "{saved} against {bare}");
    let mut general = Flinching::new(holding, armed.flinch().clone()).unwrap();
    assert_eq!(deaths(&mut general, 0..60), saved);

    let mut lapsed = guarded(&dealing);
    let bare = deaths(&mut dealing.clone(), 100..160);
    assert!(bare >= 5);
    assert_eq!(deaths(&mut lapsed, 100..160), bare);
}

#[test]
fn schemas_that_do_not_know_the_enemy_are_not_armed() {
    let (schemas, life) = &*L4;
    let rules = schemas.rules(&symbol_name);
    let catches = (0..rules.len()).filter(|&at| rules[at].effect == "catches the body");
    let naive = schemas.without(&catches.collect::<Vec<_>>());
    let (audit, armed) = SchemaFlinch::attempt(naive, life).unwrap();
    assert!(armed.is_none() && audit.all.breaches > 50 && audit.caught() == 0.0);
}
