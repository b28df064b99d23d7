//! `iga lab`, and training in the Lab, as a user runs them.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::{TempDir, tempdir};

/// All that the command printed when given these keys, if it ended with this code.
#[track_caller]
fn iga(home: &TempDir, line: &str, keys: &str, code: i32) -> String {
    let mut child = Command::new(env!("CARGO_BIN_EXE_iga"))
        .current_dir(home)
        .args(line.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(keys.as_bytes()).unwrap();
    drop(input);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(code), "{output:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn json(printed: &str) -> Value {
    let mut values = serde_json::Deserializer::from_str(printed).into_iter();
    values.next().unwrap().unwrap()
}

#[test]
fn the_keys_that_watch_prints_win_in_play_at_every_level() {
    let home = tempdir().unwrap();
    for level in 0..5 {
        let life = format!("l{level} --seed 4 --shuffle-actions --scramble --json");
        let watched = json(&iga(&home, &format!("lab watch {life}"), "", 0));
        let episodes = watched.as_array().unwrap().iter();
        let keys: Vec<_> = episodes
            .clone()
            .map(|it| it["keys"].as_str().unwrap())
            .collect();
        let reward: f64 = episodes.map(|it| it["reward"].as_f64().unwrap()).sum();
        let played = json(&iga(
            &home,
            &format!("lab play {life}"),
            &keys.join(" n\n"),
            0,
        ));
        assert_eq!(played["solved"], 3);
        assert_eq!(played["reward"], reward);
    }
}

#[test]
fn play_retries_starts_lives_and_tells_the_answers_only_when_asked() {
    let home = tempdir().unwrap();
    let play = |line: &str, keys: &str| iga(&home, line, keys, 0);
    let start = play("lab play", "");
    assert!(start.starts_with("L1, life 0, episode 1, step 0 of 64\n#"));
    assert!(!start.contains("lantern") && play("lab play", "?").contains("lantern (carry"));
    assert_eq!(play("lab play", "wasdex"), start);
    assert_eq!(play("lab play", "qwasd"), start);
    assert_eq!(play("lab play", "?l"), play("lab play --seed 1", ""));
    let late = play("lab play", &".".repeat(70));
    assert!(late.contains("step 64 of 64") && late.contains("Solved 0 of 1"));
}

#[test]
fn watch_writes_a_gif_and_says_when_the_script_is_stuck() {
    let home = tempdir().unwrap();
    assert!(iga(&home, "lab watch l4 --gif lab.gif", "", 0).contains("Wrote lab.gif"));
    assert!(
        std::fs::read(home.path().join("lab.gif"))
            .unwrap()
            .starts_with(b"GIF89a")
    );
    assert!(iga(&home, "lab watch l0 --palette no_carry", "", 0).contains("finds no way"));
}

#[test]
fn mistakes_are_named() {
    let home = tempdir().unwrap();
    for (line, keys, message) in [
        ("lab play l7", "", "choose from l0"),
        ("lab play", "wz", "`z` is not a key"),
        ("lab play --palette none", "", "no_carry"),
        ("lab play --objects none.toml", "", "none.toml"),
        ("lab watch mimic", "", "has no goal"),
        ("lab watch --gif notes.txt", "", "must end in .gif"),
        ("lab watch --episodes 1000", "", "1..=100"),
    ] {
        assert!(iga(&home, line, keys, 2).contains(message), "{line}");
    }
}

#[test]
fn training_learns_the_first_level_and_its_run_can_be_shown_and_audited() {
    let home = tempdir().unwrap();
    let line = "train lab-l0 --steps 600k --lives 100 --out run --json";
    let summary = json(&iga(&home, line, "", 0));
    assert!(
        summary["after"]["solved"].as_f64().unwrap() > 0.95,
        "{summary}"
    );
    iga(&home, "audit run", "", 0);
    iga(&home, "report run", "", 0);
    assert!(!iga(&home, "replay run --gif run.gif", "", 0).contains("Only the agenda"));
}

#[test]
fn printed_rules_alone_answer_the_probes_and_an_edit_changes_its_own_answers() {
    let home = tempdir().unwrap();
    let learned = json(&iga(&home, "lab learn --seed 3 --out a.txt --json", "", 0));
    let score = |file: &str| {
        json(&iga(
            &home,
            &format!("lab score {file} --seed 3 --json"),
            "",
            0,
        ))
    };
    assert_eq!(score("a.txt")["families"], learned["families"]);
    assert_eq!(learned["families"]["unlock"], 1.0);

    let text = std::fs::read_to_string(home.path().join("a.txt")).unwrap();
    let kept = text.lines().filter(|it| !it.contains("door\" becomes"));
    std::fs::write(home.path().join("b.txt"), Vec::from_iter(kept).join("\n")).unwrap();
    let edited = score("b.txt");
    assert_eq!(edited["families"]["unlock"], 0.0);
    assert_eq!(edited["families"]["plate"], learned["families"]["plate"]);
    assert!(iga(&home, "lab score b.txt --seed 3", "", 0).contains("unlock missed"));

    assert!(iga(&home, "lab score a.txt", "", 0).contains("give the same level and --seed"));
    assert!(iga(&home, "lab learn --out b.txt", "", 2).contains("this file exists"));
    std::fs::write(home.path().join("c.txt"), text + "nonsense\n").unwrap();
    assert!(iga(&home, "lab score c.txt --seed 3", "", 2).contains("of the schemas"));
}
