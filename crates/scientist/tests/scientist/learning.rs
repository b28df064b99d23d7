//! What it learns, and what that may depend on.

use iga_scientist::{Aim, Choice, Outcome, Place, Settings, Symbol};

use crate::yard::{BIRD, BODY, DROP, EAST, EAT, FLOOR, GRAB, PUDDLE, Yard};
use crate::{TRAINED, expects, live, name, newborn, shows};

#[test]
fn it_finds_its_body_and_which_way_each_id_moves() {
    let schemas = TRAINED.schemas();
    assert_eq!(schemas.body(), Some(BODY.into()));
    let text = schemas.to_text(&name);
    let moves = text.lines().filter(|line| line.starts_with("action "));
    let expected = [
        "1 moves south",
        "3 moves east",
        "4 moves north",
        "6 moves west",
    ];
    assert_eq!(moves.map(|it| &it[7..]).collect::<Vec<_>>(), expected);
}

#[test]
fn it_learns_that_only_boots_cross_water() {
    let (schemas, plan) = (TRAINED.schemas(), [GRAB, EAST, EAST]);
    assert!(expects(&schemas, "@b~..", &plan, shows(2, BODY)));
    assert!(expects(&schemas, "@s~..", &plan, shows(1, BODY)));
}

#[test]
fn it_learns_that_only_an_ember_put_down_melts_ice_and_for_good() {
    let schemas = TRAINED.schemas();
    assert!(expects(
        &schemas,
        "@eI..",
        &[GRAB, DROP, GRAB],
        shows(2, PUDDLE)
    ));
    assert!(!expects(&schemas, "@eI..", &[GRAB, EAST], shows(2, PUDDLE)));
    assert!(!expects(&schemas, "@sI..", &[GRAB, DROP], shows(2, PUDDLE)));
}

#[test]
fn it_learns_that_only_fruit_is_eaten() {
    let (schemas, empty) = (TRAINED.schemas(), Outcome::Shows(Place::Hand, FLOOR.into()));
    assert!(expects(&schemas, "@f...", &[GRAB, EAT], empty));
    assert!(!expects(&schemas, "@s...", &[GRAB, EAT], empty));
}

#[test]
fn it_learns_how_near_the_bird_lets_it_come() {
    let schemas = TRAINED.schemas();
    assert!(expects(&schemas, "@..v.", &[EAT], shows(3, BIRD)));
    assert!(expects(&schemas, "@..v.", &[EAST], shows(4, BIRD)));
}

#[test]
fn it_foresees_wins_and_losses() {
    let schemas = TRAINED.schemas();
    assert!(expects(&schemas, "@.*..", &[EAST, EAST], Outcome::Win));
    assert!(expects(&schemas, "@.O..", &[EAST, EAST], Outcome::Loss));
    assert!(!expects(&schemas, "@.O..", &[EAST], Outcome::Loss));
}

#[test]
fn it_plans_its_way_through_a_new_puzzle() {
    for (thing, barrier) in [("b", "~"), ("e", "I")] {
        let rows = [
            format!("@..{barrier}."),
            "s.O#.".into(),
            "...#.".into(),
            format!(".{thing}.#."),
            "...#*".into(),
        ];
        let mut yard = Yard::drawn(&rows.each_ref().map(String::as_str));
        let mut scientist = TRAINED.clone();
        scientist.begin(&yard.sight()).unwrap();
        let won = (0..20).any(|_| {
            let action = scientist.act(Aim::Win).unwrap();
            let (reward, _) = yard.step(action);
            scientist.observe(action, &yard.sight(), reward).unwrap();
            reward > 0.0
        });
        assert!(won, "{thing} against {barrier}");
    }
}

#[test]
fn relabelling_every_symbol_changes_no_action_and_no_rule() {
    let scramble = |sign: u8| Symbol::from(sign.reverse_bits()) * 1000;
    let unscramble = |symbol: Symbol| name(((symbol / 1000) as u8).reverse_bits().into());
    let [mut plain, mut relabelled] = [(); 2].map(|()| newborn(Settings::default()));
    assert_eq!(
        live(&mut plain, 600, Symbol::from, None),
        live(&mut relabelled, 600, scramble, None)
    );
    assert_eq!(
        plain.schemas().to_text(&name),
        relabelled.schemas().to_text(&unscramble)
    );
}

#[test]
fn a_watcher_of_the_same_stream_learns_the_same_to_the_bit() {
    let [mut actor, mut watcher, mut other] = [(); 3].map(|()| newborn(Settings::default()));
    let mut actions = live(&mut actor, 600, Symbol::from, None);
    live(&mut watcher, 600, Symbol::from, Some(&actions));
    assert!(watcher.has_learned_the_same(&actor));
    actions.rotate_left(1);
    live(&mut other, 600, Symbol::from, Some(&actions));
    assert!(!other.has_learned_the_same(&actor));
}

#[test]
fn choosing_experiments_finds_more_than_acting_at_random() {
    let found = |choice| {
        let mut scientist = newborn(Settings {
            choice,
            ..Settings::default()
        });
        live(&mut scientist, 1000, Symbol::from, None);
        let rules = scientist.schemas().rules(&name);
        rules
            .iter()
            .filter(|it| it.effect == "wins")
            .map(|it| it.worked)
            .sum::<u32>()
    };
    assert!(found(Choice::Information) > 2 * found(Choice::RandomActions));
}
