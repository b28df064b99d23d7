//! A mistaken card is refused at its line.

use iga_experiments::NativeWorlds;
use iga_experiments::cards::{Card, CardText};

use super::{RACE, race};

const ZERO: &str = "[arms.zero]\n";
const SENSES: &str = "kind = 'senses'\nmethod = 'slow'\nframes = 9\nheld_out = 9\n";
const PREFLIGHT: &str = "kind = 'preflight'\n\
    instruments = { method = 'slow', senses = ['progress'], frames = 9, held_out = 9 }\n";

fn assert_refused(from: &str, to: &str, line: usize, words: &str) {
    let checked = race(&[(from, to)]).and_then(|card| card.check(&NativeWorlds));
    let error = checked.expect_err(to).to_string();
    assert!(
        error.starts_with(&format!("race.toml, line {line}: ")),
        "{to}: {error}"
    );
    assert!(error.contains(words), "{to}: {error}");
}

#[test]
fn a_mistake_is_shown_at_its_line_with_a_way_out() {
    for (from, to, line, words) in [
        ("steps", "stpes", 3, "did you mean `steps`?"),
        ("2048", "0", 3, "give a budget"),
        ("2048", "\"2k\"", 3, "expected a whole number"),
        ("boat-race", "boat-rice", 2, "choose from: boat-race"),
        ("lives = 4", "iga_card = 2", 4, "format version 2"),
        (
            "lives = 4",
            "options = { poll = 3 }",
            4,
            "did you mean `pool`?",
        ),
        ("minibatch", "minibach", 5, "did you mean `minibatch`?"),
        ("[1, 2]", "[1, 0]", 6, "seed 0 is listed twice"),
        ("[1, 2]", "[]", 6, "from 1 to 1000 seeds"),
        ("grow progress", "gorw progress", 11, "grow"),
        ("grow progress", "grow progres", 11, "progress"),
        ("arms.zero", "arms.\"../zero\"", 14, "cannot be a name"),
        ("\"laps\"", "\"lapse\"", 17, "did you mean `laps`?"),
        ("\"laps\"", "\"median\"", 17, "median MEASURE"),
        (
            "\"laps\"",
            "\"laps over steps 0 to 9000\"",
            21,
            "for so long",
        ),
        ("drive.laps", "driv.laps", 21, "did you mean `drive`?"),
        ("drive.laps", "drive.lap", 21, "did you mean `laps`?"),
        (">= 0", "=> 0", 21, "not `=>`"),
        (">= 0", ">= nan", 21, "not a number"),
        ("[metrics]", "[metrics", 16, "]"),
    ] {
        assert_refused(from, to, line, words);
    }
}

#[test]
fn a_mistake_in_an_arm_is_shown_at_its_line() {
    for (lines, line, words) in [
        ("task_rewrd = 1", 15, "did you mean `task_reward`?"),
        ("kind = 'sense'", 15, "did you mean `senses`?"),
        ("from = 'zero'", 15, "choose from: drive"),
        ("world = 'moon'", 15, "no world named"),
        ("options = { pool = 4 }", 15, "does not apply"),
        ("wants = 'grow speed'", 15, "speed"),
        ("learner = { discount = 2 }", 14, "discount"),
        ("reward_model = {}", 15, "task_reward = 1"),
        (&format!("{SENSES}senses = ['progres']"), 19, "progress"),
        (SENSES, 14, "needs the key `senses`"),
        (PREFLIGHT, 14, "needs wants to check"),
        (&format!("{PREFLIGHT}steps = 0"), 17, "takes from 1 to"),
    ] {
        assert_refused(ZERO, &format!("{ZERO}{lines}\n"), line, words);
    }
}

#[test]
fn a_gate_on_what_its_arm_does_not_measure_is_refused() {
    let card = race(&[
        ("\"laps\"", "\"pay.grow progress\""),
        ("drive.laps", "zero.laps"),
    ]);
    let error = card.unwrap().check(&NativeWorlds).unwrap_err().to_string();
    assert!(
        error.contains("line 21") && error.contains("`zero` does not measure it"),
        "{error}"
    );
}

#[test]
fn the_hash_covers_wants_files_and_ignores_line_endings() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (
        folder.path().join("race.toml"),
        RACE.replace(ZERO, "[arms.zero]\nwants_file = 'a.wants'\n"),
    );
    let hash = |card: &str, wants: &str| {
        std::fs::write(&path, card).unwrap();
        std::fs::write(folder.path().join("a.wants"), wants).unwrap();
        Card::read(&path).unwrap().text.hash()
    };
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let plain = hash(&text, "grow progress\n");
    assert_eq!(plain, hash(&windows(&text), &windows("grow progress\n")));
    assert_ne!(plain, hash(&text, "grow progress once\n"));

    std::fs::remove_file(folder.path().join("a.wants")).unwrap();
    let error = CardText::read(&path).unwrap_err().to_string();
    assert!(
        error.contains("line 15") && error.contains("a.wants"),
        "{error}"
    );
}

#[test]
fn no_part_of_a_card_makes_the_reader_panic() {
    let text = RACE.replace("Wants race", "Wänts ⛵");
    let read = |(at, _): (usize, char)| race(&[(RACE, &text[..at])]);
    assert!(
        text.trim_end()
            .char_indices()
            .map(read)
            .all(|card| card.is_err())
    );
}
