//! Reading wants as people write them.

use iga_drive::{MAX_TEXT_BYTES, MAX_WANTS};

use crate::*;

const TOUR: &str = "\
keep battery above 0.3 restore to 0.8
  via dock_distance below 1 worst 10
keep obs[2] between -0.05 and 0.05 weight 2
grow position by 0.1 up to 0.5
grow gained(inventory.*) once
grow spent(wood) fading confirm 3
reach has_key above 1
then reach x above 7 and speed below 0.1 scale 2
never \"left foot\" above 50
band slow hold 180 slots 1 horizon 4
grow stone
";

fn mistake(text: &str) -> String {
    Wants::parse(text).unwrap_err().to_string()
}

#[test]
fn wants_print_as_they_read() {
    assert_eq!(Wants::parse(TOUR).unwrap().to_string(), TOUR);
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    for variant in [
        TOUR.replace('\n', "\r\n"),
        TOUR.replace('\n', "\r"),
        format!("\u{feff}{TOUR}"),
        TOUR.replace(" above ", "\tABOVE\u{a0}")
            .replace("keep", "Keep")
            .replace("gained(", "Gained ( "),
        TOUR.replace('\n', "  # why\n\n"),
        TOUR.replace("-0.05", "−.05").replace("50", "5e1"),
        TOUR.trim_end().into(),
    ] {
        assert_eq!(
            Wants::parse(&variant).unwrap().to_string(),
            TOUR,
            "{variant:?}"
        );
    }
    assert_eq!(drive("keep énergie above 1").senses(), ["énergie"]);
}

#[test]
fn a_mistake_is_shown_under_its_word() {
    assert_eq!(
        mistake("grow x\n\tkeep énergie abve 3"),
        "wants, line 2: `abve` does not belong here\n     keep énergie abve 3\n                  ^^^^\n  help: did you mean `above`?"
    );
}

#[test]
fn every_mistake_names_its_line_and_a_fix() {
    for (line, fix) in [
        (
            "keep b above 30 restore to 20",
            "restore it to a value above 30",
        ),
        (
            "keep b below 30 restore to 40",
            "restore it to a value below 30",
        ),
        ("keep b above 30 worst 40", "cannot be the worst"),
        ("never b above 30 worst 20", "cannot be the worst"),
        ("keep b above 30 worst 0 scale 2", "keep one of them"),
        ("keep b above 30 scale 0", "above 0"),
        ("keep b above 30 weight 0", "delete the want"),
        ("keep b above 30 weight 1e9", "from 0.00001 to 100000"),
        ("keep b above 0,3", "decimal comma write a point, as in 0.3"),
        ("keep b above 30%", "plain number"),
        ("keep b above nan", "finite"),
        ("keep b above", "a number is missing"),
        ("keep b >= 3", "did you mean `above`?"),
        ("keep b between 5 and 1", "between 1 and 5"),
        ("keep b above 1 and c above 2", "one want a line"),
        ("keep b above 1 weight 1 weight 2", "given twice"),
        ("kep b above 3", "did you mean `keep`?"),
        ("maintain b above 3", "did you mean `keep`?"),
        ("grow", "name of a sense"),
        ("grow gained(x)", "add `once`, `fading` or `up to N`"),
        ("grow gaind(x) once", "did you mean `gained`?"),
        ("grow gained(x once", "expected `)`"),
        ("grow x once fading", "cannot go together"),
        ("grow x by -1", "reach SENSE below N"),
        ("grow x confirm 1.5", "whole number"),
        ("grow \"x", "never closes"),
        ("via d below 1", "after the `keep`"),
        ("then reach x", "after a `reach`"),
        ("never x between 2 and 2", "widen"),
        ("band slow slots 0", "from 1"),
    ] {
        let error = Wants::parse(&format!("# first\ngrow z\n{line}")).unwrap_err();
        assert_eq!(error.line(), Some(3), "{error}");
        assert!(error.to_string().contains(fix), "{error}");
    }
    assert!(mistake("# nothing\n").contains("no wants"));
}

#[test]
fn senses_are_matched_by_name_ending_or_pattern() {
    let offered = [
        "inventory.wood",
        "inventory.stone",
        "a.level",
        "b.level",
        "battery",
    ];
    let resolve = |text| {
        Wants::parse(text)
            .unwrap()
            .resolve(&offered)
            .map_or_else(|it| it.to_string(), |it| it.to_string())
    };
    assert_eq!(
        resolve("grow inventory.* once\ngrow wood by 2"),
        "grow inventory.stone once\ngrow inventory.wood by 2\n"
    );
    assert_eq!(resolve("grow *.l*l"), "grow a.level\ngrow b.level\n");
    assert!(resolve("keep batery above 1").contains("did you mean `battery`?"));
    assert!(resolve("grow level").contains("choose from: a.level, b.level"));
    assert!(resolve("grow tools.*").contains("no sense matches"));
    assert!(Drive::new(Wants::parse("grow tools.*").unwrap(), 1).is_err());
}

#[test]
fn input_past_the_limits_is_refused() {
    assert!(Wants::parse(&"grow x\n".repeat(MAX_WANTS)).is_ok());
    assert!(mistake(&"grow x\n".repeat(MAX_WANTS + 1)).contains("limit of 10000 wants"));
    assert!(mistake(&" ".repeat(MAX_TEXT_BYTES + 1)).contains("limit of 4 MiB"));
    assert!(mistake(&"x".repeat(MAX_TEXT_BYTES)).len() < 2000);
}

#[test]
fn wants_explain_themselves() {
    let explained = Wants::parse("keep b above 30 restore to 80 worst 0 weight 2\nvia d below 1")
        .unwrap()
        .explain();
    assert!(
        explained[0].contains("at least 30") && explained[0].contains("up to 2 at 0"),
        "{explained:?}"
    );
    assert!(explained[1].contains("never over 1.2"), "{explained:?}");
}
