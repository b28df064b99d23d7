//! Counters count what their lines say, pay boundedly, and point at their mistakes.

use iga_discovery::Counting;
use iga_drive::{Drive, Edit, Wants};
use iga_worlds::{Action, World};

use crate::shed::{Shed, action};

const LIT: &str = "count lit after press when lamp gains light\n";

fn readings(world: &impl World) -> Vec<f64> {
    let mut readings = vec![0.0; world.spec().senses.len()];
    assert!(world.sense(&mut readings));
    readings
}

/// The first mistake in `text`, as the shed shows it.
fn mistake(text: &str) -> String {
    let check = || {
        let wants = Wants::parse_named(text, "next.wants")?;
        let world = Counting::new(Shed::new(), &wants)?;
        wants.resolve(&world.spec().senses)?;
        Ok::<_, iga_discovery::Error>(())
    };
    check().unwrap_err().to_string()
}

#[test]
fn a_counter_needs_its_action_its_change_and_its_context() {
    let text = "count lit after press when lamp gains light
        count lit_away after wait or press when lamp gains light while place is 1
        count waited after wait when lamp gains light
        count dug after dig when coins rises
        count lost after dig when coins falls
        grow lit once";
    let mut world = Counting::new(Shed::new(), &Wants::parse(text).unwrap()).unwrap();
    assert_eq!(world.spec().senses[..3], ["purse", "lit", "lit_away"]);
    world.reset(0).unwrap();
    for name in "dig press wait press on press on dig dig".split(' ') {
        world.step(Action::Discrete(action(name))).unwrap();
    }
    assert_eq!(readings(&world), [2.0, 2.0, 1.0, 0.0, 2.0, 0.0]);
    world.reset(0).unwrap();
    assert_eq!(readings(&world), [0.0; 6]);
}

#[test]
fn repeating_an_event_for_ever_pays_no_more_than_its_bound() {
    let all_rungs = std::f64::consts::PI.powi(2) / 6.0;
    for (bound, least, most) in [
        ("once", 1.0, 1.0),
        ("up to 3", 3.0, 3.0),
        ("fading", all_rungs - 0.001, all_rungs),
    ] {
        let wants = Wants::parse(&format!("{LIT}grow lit {bound}")).unwrap();
        let mut world = Counting::new(Shed::new(), &wants).unwrap();
        let mut drive = Drive::new(wants.resolve(&world.spec().senses).unwrap(), 1).unwrap();
        world.reset(0).unwrap();
        drive.begin(0, Some(&readings(&world)[1..])).unwrap();
        let mut paid = 0.0;
        for _ in 0..20_000 {
            world.step(Action::Discrete(action("press"))).unwrap();
            paid += drive.step(0, &readings(&world)[1..], None).unwrap();
        }
        assert_eq!(readings(&world)[1], 10_000.0);
        assert!((least..=most).contains(&paid), "{bound} paid {paid}");
        assert!(drive.audit().ok());
    }
}

#[test]
fn a_want_that_would_pay_every_repeat_is_refused_however_it_names_the_counter() {
    let dotted = "count my.lit after press when lamp gains light\n";
    for text in [
        format!("{LIT}grow lit"),
        format!("{LIT}grow l* by 2"),
        format!("{dotted}grow lit"),
    ] {
        let error = mistake(&text);
        assert!(error.contains("line 2: a loop could raise"), "{error}");
    }
}

#[test]
fn a_mistake_is_shown_at_its_line_with_a_way_out() {
    for (line, problem, help) in [
        (
            "x after pres when lamp gains light",
            "no action called `pres`",
            "`press`?",
        ),
        (
            "x after press when lump gains light",
            "called `lump`",
            "`lamp`?",
        ),
        (
            "x after press when lamp gains red",
            "no value of `lamp`",
            "dark, light",
        ),
        (
            "x after press when lamp rises",
            "not an amount",
            "`gains` or `loses`",
        ),
        (
            "x after dig when coins gains 1",
            "is an amount",
            "`rises` or `falls`",
        ),
        (
            "x after dig when coins rises while coins is 1",
            "one thing",
            "neither",
        ),
        (
            "x after dig when coins rises while place is 9",
            "no value of `place`",
            "0, 1",
        ),
        (
            "x after dig when coins rises once",
            "`once` does not belong",
            "`while`",
        ),
        (
            "x after dig when coins rises while place is 2 once",
            "`once` does",
            "`grow` line",
        ),
        ("x after dig", "ends too soon", "`when`"),
        (
            "purse after dig when coins rises",
            "`purse` already",
            "another name",
        ),
        (
            "lit after dig when coins rises",
            "on an earlier line",
            "another name",
        ),
        (
            "x* after dig when coins rises",
            "cannot hold a `*`",
            "another name",
        ),
    ] {
        let error = mistake(&format!("{LIT}\ncount {line}\ngrow lit once"));
        let parts = ["next.wants, line 3:", problem, help];
        assert!(parts.iter().all(|it| error.contains(it)), "{error}");
    }
    let error = mistake("count pres_it after pres when lamp gains light\ngrow purse");
    assert!(
        error.contains(&format!("\n{}^^^^\n", " ".repeat(24))),
        "{error}"
    );
}

#[test]
fn counters_are_saved_with_their_wants_and_cannot_change_in_mid_life() {
    let text = "count \"a b\" after on or \"go (far)\" when air loses fly while place is 4\n\
        grow \"a b\" once\n";
    assert_eq!(Wants::parse(text).unwrap().to_string(), text);
    let error = Edit::parse(text).unwrap_err().to_string();
    assert!(error.contains("frozen within a life"), "{error}");
    let error = Wants::parse(text).unwrap().resolve(&["purse"]).unwrap_err();
    assert!(
        error.to_string().contains("nothing counts `a b` here"),
        "{error}"
    );
}
