//! Schemas as text.

use iga_scientist::{LONGEST_TEXT, Schemas, Settings};

use crate::yard::{BODY, EAST, GRAB, WEST};
use crate::{TRAINED, expects, name, named, newborn, shows};

const WRITTEN: &str = r#"schemas 1
actions 7
# A rule that the yard does not have.
nothing "."
body "@"
loose "s", "b"
kind 1 = "s", "b"
action 3 moves east
action 6 moves west
".": always -> is walked on; 100% sure; 9/9 trials
kind 1: ahead, action 0 -> is taken; 100% sure; 4/4 trials
"s": near cell, carried -> "I" shows "."; 100% sure; 2/2 trials
"#;

#[test]
fn printed_schemas_parse_back_unchanged() {
    for schemas in [TRAINED.schemas(), newborn(Settings::default()).schemas()] {
        assert_eq!(Schemas::parse(&schemas.to_text(&name), &named), Ok(schemas));
    }
}

#[test]
fn names_may_hold_quotes_and_line_breaks() {
    let (schemas, odd) = (TRAINED.schemas(), "\"\\\n; -> ");
    let text = schemas.to_text(&|symbol| name(symbol) + odd);
    assert_eq!(
        Schemas::parse(&text, &|it| named(it.strip_suffix(odd)?)),
        Ok(schemas)
    );
}

#[test]
fn deleting_a_rule_changes_its_answers_and_no_others() {
    let schemas = TRAINED.schemas();
    let crossing = schemas
        .rules(&name)
        .iter()
        .position(|it| it.effect.contains("crosses"));
    let text = schemas.to_text(&name);
    let kept: Vec<_> = text.lines().filter(|it| !it.contains("crosses")).collect();
    let cut = Schemas::parse(&kept.join("\n"), &named).unwrap();
    assert_eq!(cut, schemas.without(&[crossing.unwrap()]));
    assert!(expects(
        &schemas,
        "@b~..",
        &[GRAB, EAST, EAST],
        shows(2, BODY)
    ));
    assert!(expects(&cut, "@b~..", &[GRAB, EAST, EAST], shows(1, BODY)));
}

#[test]
fn rules_written_by_hand_predict() {
    let schemas = Schemas::parse(WRITTEN, &named).unwrap();
    assert!(expects(&schemas, "@sI..", &[GRAB, EAST], shows(2, b'.')));
    assert!(expects(
        &schemas,
        "@sI..",
        &[GRAB, EAST, WEST],
        shows(2, b'I')
    ));
    assert!(expects(&schemas, "@bI..", &[GRAB, EAST], shows(2, b'I')));
}

#[test]
fn reactions_written_by_hand_predict_and_print_as_written() {
    let rules = [
        (
            r#""X": underfoot -> the body goes to "Z""#,
            "@X..Z",
            shows(4, BODY),
        ),
        (
            r#""X": just entered -> the body goes forward until blocked"#,
            "@X..s",
            shows(3, BODY),
        ),
        (
            r#""X": just entered -> any "s" turns into "b""#,
            "@X..s",
            shows(4, b'b'),
        ),
        (
            r#""X": just entered -> a new "b" appears at the cell west of "Z""#,
            "@X..Z",
            shows(3, b'b'),
        ),
        (
            r#""s": within 3 of cell, heading east -> it goes 1 cell toward "@" (across first)"#,
            "@X..s",
            shows(3, b's'),
        ),
    ];
    let grounds = "\"X\": always -> is walked on; 100% sure; 1/1 trials\n\
        \".\": always -> bears things; 100% sure; 1/1 trials\n";
    for (rule, row, outcome) in rules {
        let text = format!("{WRITTEN}seen \"#\", \"Z\"\n{grounds}");
        assert!(!expects(
            &Schemas::parse(&text, &named).unwrap(),
            row,
            &[EAST],
            outcome
        ));
        let schemas =
            Schemas::parse(&format!("{text}{rule}; 100% sure; 1/1 trials"), &named).unwrap();
        assert!(expects(&schemas, row, &[EAST], outcome), "{rule}");
        assert!(schemas.to_text(&name).contains(rule));
    }
}

#[test]
fn vanishing_as_the_first_format_put_it_still_predicts() {
    let text = format!("{WRITTEN}\"s\": ahead, move -> vanishes; 100% sure; 1/1 trials");
    assert!(expects(
        &Schemas::parse(&text, &named).unwrap(),
        "@s...",
        &[EAST],
        shows(1, b'.')
    ));
}

#[test]
fn mistakes_are_refused_with_their_line_and_cause() {
    let mistakes = [
        (
            "schemas 1",
            "schemas 3",
            "line 1 of the schemas: this is format 3",
        ),
        (
            "actions 7",
            "actions 99",
            "line 2 of the schemas: expected a number from 1 to 15",
        ),
        (
            "body \"@\"",
            "body \"nobody\"",
            "line 5 of the schemas: expected the name of a symbol",
        ),
        ("body \"@\"", "", "rules need a `body` line"),
        ("kind 1 =", "kind 3 =", "call it kind 1"),
        ("kind 1:", "kind 2:", "there is no kind 2"),
        ("action 0", "action 7", "a number from 0 to 6"),
        ("moves west", "moves up", "east, south, west, north"),
        ("carried", "cursed", "expected a condition"),
        ("carried", "not near cell", "not given twice"),
        ("carried", "move", "cannot depend on those conditions"),
        ("is taken", "explodes", "expected an effect"),
        ("100% sure; 2", "101% sure; 2", "a number from 0 to 100"),
        ("4/4 trials", "4/4 trials!", "the end of the line"),
    ];
    for (right, wrong, reason) in mistakes {
        let error = Schemas::parse(&WRITTEN.replace(right, wrong), &named).unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
    }
    let error = Schemas::parse(&" ".repeat(LONGEST_TEXT + 1), &named).unwrap_err();
    assert!(error.to_string().contains("the limit is"));
}

#[test]
fn a_text_cut_within_a_rule_is_refused() {
    let text = TRAINED.schemas().to_text(&name);
    for end in text.find("->").unwrap()..text.len() {
        let is_whole = text[..end].trim_end().ends_with("trials");
        assert_eq!(Schemas::parse(&text[..end], &named).is_ok(), is_whole);
    }
}
