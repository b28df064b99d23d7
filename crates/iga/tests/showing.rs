//! `iga report` and `iga replay`, as a user runs them.

use std::process::Command;

use tempfile::{TempDir, tempdir};

/// All that the command printed, if it ended with this code.
#[track_caller]
fn iga(home: &TempDir, line: &str, code: i32) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_iga"));
    let output = command
        .current_dir(home)
        .args(line.split(' '))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(code), "{output:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn trained() -> TempDir {
    let home = tempdir().unwrap();
    iga(&home, "train boat-race --steps 30k --lives 3 --out race", 0);
    home
}

#[test]
fn a_report_replaces_only_a_file_that_it_was_told_to_write() {
    let home = trained();
    let mine = home.path().join("race/report.html");
    let read = || std::fs::read_to_string(&mine).unwrap();
    std::fs::write(&mine, "mine").unwrap();
    assert!(iga(&home, "report race", 0).contains("report-2.html"));
    assert_eq!(read(), "mine");
    assert!(iga(&home, "report race --out race/run.toml", 2).contains("must end in .html"));
    iga(&home, "report race --out race/report.html", 0);
    assert!(read().contains("Audit passed"));
}

#[test]
fn a_card_that_was_run_is_reported_by_name_or_by_path() {
    let home = tempdir().unwrap();
    let card = "claim = 'It races.'\nworld = 'boat-race'\nsteps = 30_000\nlives = 2\n\
                seeds = { development = [0], judged = [1, 2] }\nmetrics = { laps = 'laps' }\n\
                arms.drive.wants = 'grow progress'\n\
                gates = [{ name = 'Too far', test = 'mean drive.laps > 9' }]";
    std::fs::create_dir(home.path().join("cards")).unwrap();
    std::fs::write(home.path().join("cards/regatta.toml"), card).unwrap();
    iga(&home, "card run regatta", 1);
    assert!(iga(&home, "report regatta --json", 0).contains(r#""report": "regatta.html""#));
    iga(&home, "report cards/regatta.toml", 0);
    let read = |name| std::fs::read_to_string(home.path().join(name)).unwrap();
    assert!(read("regatta.html").contains("1 missed"));
    assert_eq!(read("regatta.html"), read("regatta-2.html"));
    assert!(iga(&home, "report regata", 2).contains("did you mean `regatta`?"));
    assert!(iga(&home, "report runs/none", 2).contains("there is no run here"));
}

#[test]
fn a_replay_shows_the_steps_that_were_asked_for() {
    let home = trained();
    let said = iga(
        &home,
        "replay race race --gif a.gif --life 3 --from 195 --to 999",
        0,
    );
    assert!(said.ends_with("life 3, steps 195 to 200.\n"), "{said}");
    assert!(
        std::fs::read(home.path().join("a.gif"))
            .unwrap()
            .starts_with(b"GIF89a")
    );
}

#[test]
fn a_mistaken_replay_is_explained_and_writes_nothing() {
    let home = trained();
    for (mistake, message) in [
        (
            "--gif a.gif --life 4",
            "no life 4: this run recorded 3 lives",
        ),
        ("--gif a.gif --life 0", "numbered from 1"),
        ("--gif a.gif --from 201", "past step 200"),
        ("--gif a.gif --fps 0", "from 1 to 50"),
        ("--gif a.gif elsewhere", "there is no run here"),
        ("--gif race/summary.json", "must end in .gif"),
        ("--gif nowhere/a.gif --to 1", "nowhere/a.gif"),
    ] {
        let said = iga(&home, &format!("replay race {mistake}"), 2);
        assert!(said.contains(message), "{said}");
    }
    assert_eq!(home.path().read_dir().unwrap().count(), 1);
}
