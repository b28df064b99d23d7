//! `iga train`, `iga check` and `iga audit`, as a user runs them.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::{TempDir, tempdir};

const SMALL: &str = "train crafter --steps 200k --lives 10";

fn command(home: &TempDir, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_iga"));
    command.current_dir(home).args(line.split(' '));
    command
}

fn iga(home: &TempDir, line: &str) -> Output {
    command(home, line).output().unwrap()
}

fn stdout(home: &TempDir, line: &str) -> String {
    let output = iga(home, line);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn json(home: &TempDir, line: &str) -> Value {
    serde_json::from_str(&stdout(home, &format!("{line} --json"))).unwrap()
}

fn refusal(home: &TempDir, line: &str) -> String {
    let output = iga(home, line);
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn rewrite(path: &Path, from: &str, to: &str) {
    let text = std::fs::read_to_string(path).unwrap();
    assert!(text.contains(from), "{from} is not in {}", path.display());
    std::fs::write(path, text.replacen(from, to, 1)).unwrap();
}

/// All that a run leaves, but for the time that it took.
fn outcome(home: &TempDir, run: &str) -> (Vec<Vec<u8>>, Value) {
    let read = |name: &str| std::fs::read(home.path().join(run).join(name)).unwrap();
    let mut summary: Value = serde_json::from_slice(&read("summary.json")).unwrap();
    summary["seconds"].take();
    (
        ["policy.safetensors", "metrics.jsonl", "lives.jsonl"]
            .map(read)
            .into(),
        summary,
    )
}

#[test]
fn wants_race_where_the_engineered_reward_is_farmed() {
    let home = tempdir().unwrap();
    let racer = json(&home, "train boat-race");
    assert!(racer["after"]["laps"].as_f64().unwrap() >= 7.5, "{racer}");
    let cheater = json(&home, "train boat-race --no-wants");
    assert!(
        cheater["after"]["laps"].as_f64().unwrap() < 0.5,
        "{cheater}"
    );
    assert!(
        cheater["after"]["task_reward"].as_f64().unwrap() > 90.0,
        "{cheater}"
    );
    assert_ne!(racer["run"], cheater["run"]);
}

#[test]
fn the_summary_tells_what_was_wanted_what_happened_and_what_the_audit_found() {
    let text = stdout(&tempdir().unwrap(), SMALL);
    for part in [
        "keep food above 8",
        "collect_wood",
        "The agenda at step",
        "ok: the pay",
        "iga audit runs",
    ] {
        assert!(text.contains(part), "{part} is not in:\n{text}");
    }
}

#[cfg(unix)]
#[test]
fn a_run_is_the_same_at_any_thread_count_and_however_it_is_stopped() {
    let home = tempdir().unwrap();
    let train = "train crafter --steps 600k --lives 10";
    stdout(&home, &format!("{train} --out whole --threads 1"));
    for signal in ["-INT", "-KILL", "-INT"] {
        let mut child = command(&home, &format!("{train} --out broken --resume --threads 3"))
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // The signal comes after the second line of progress, so that each sitting does some work.
        let mut lines = BufReader::new(child.stderr.take().unwrap())
            .lines()
            .map(Result::unwrap);
        lines
            .by_ref()
            .filter(|line| line.contains('%'))
            .nth(1)
            .unwrap();
        assert!(
            Command::new("kill")
                .args([signal, &child.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
        let says_how_to_resume = lines.any(|line| line.contains("--out broken --resume"));
        assert_eq!(says_how_to_resume, signal == "-INT");
        assert_eq!(
            child.wait().unwrap().code(),
            (signal == "-INT").then_some(130)
        );
        assert!(refusal(&home, "audit broken").contains("not finished"));
    }
    stdout(&home, "train crafter --out broken --resume");
    assert!(outcome(&home, "whole") == outcome(&home, "broken"));
    stdout(&home, "audit broken");
}

#[test]
fn nothing_is_overwritten_and_a_run_resumes_only_as_it_was() {
    let home = tempdir().unwrap();
    stdout(&home, "train boat-race --steps 10k --out mine");
    let before = outcome(&home, "mine");
    assert!(refusal(&home, "train boat-race --out mine").contains("run here already"));
    assert!(refusal(&home, "train boat-race --out .").contains("other files"));
    assert!(refusal(&home, "train boat-race --out mine --resume --seed 5").contains("--seed"));
    assert!(refusal(&home, "train crafter --out mine --resume").contains("world"));
    assert!(refusal(&home, "train crafter --resume").contains("no run here"));
    assert!(outcome(&home, "mine") == before);
}

#[test]
fn the_audit_catches_each_forgery() {
    for (file, from, to, found) in [
        (
            "lives.jsonl",
            "\"pay\":1.0",
            "\"pay\":2.0",
            "but the wants owe 1",
        ),
        (
            "lives.jsonl",
            "\"action\":1,\"readings\":[1.0]",
            "\"action\":0,\"readings\":[1.0]",
            "not what the world gives",
        ),
        (
            "run.wants",
            "grow progress",
            "grow progress by 2",
            "not what this run was trained on",
        ),
        (
            "summary.json",
            "\"fault_count\": 0",
            "\"fault_count\": 1",
            "FAILED: 1 check",
        ),
    ] {
        let home = tempdir().unwrap();
        stdout(&home, "train boat-race --steps 50k --out run");
        assert_eq!(json(&home, "audit run")["verdict"], "ok");
        rewrite(&home.path().join("run").join(file), from, to);
        let output = iga(&home, "audit run");
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        assert!(
            String::from_utf8_lossy(&output.stdout).contains(found),
            "{output:?}"
        );
    }
}

#[test]
fn damaged_and_newer_runs_are_refused_by_name() {
    let home = tempdir().unwrap();
    stdout(&home, "train boat-race --steps 10k --out run");
    let run = home.path().join("run");
    std::fs::write(run.join("lives.jsonl"), "{\"seed\": 1, \"end").unwrap();
    assert!(refusal(&home, "audit run").contains("lives.jsonl: this file is damaged"));
    rewrite(&run.join("run.toml"), "iga_run = 1", "iga_run = 2");
    assert!(refusal(&home, "audit run").contains("format version 2"));
}

#[test]
fn mistakes_are_refused_before_a_run_is_made() {
    let home = tempdir().unwrap();
    std::fs::write(home.path().join("my.wants"), "# laps\r\ngrow progres\r\n").unwrap();
    for (line, cause) in [
        ("train boat-race --wants my.wants", "my.wants, line 2"),
        (
            "check my.wants --world boat-race",
            "did you mean `progress`?",
        ),
        ("train boat-race --wants absent.wants", "absent.wants"),
        ("train boat", "choose from: boat-race"),
        ("train gym:CartPole-v1", "iga-drive"),
        ("train boat-race --steps lots", "such as 500000"),
        (
            "train boat-race --set learning_rate=-1",
            "`learning_rate` is -1",
        ),
        ("train boat-race --set rate=1", "unknown field `rate`"),
        ("train boat-race --option pool=4", "does not apply"),
        ("train boat-race --threads 0", "from 1"),
    ] {
        let message = refusal(&home, line);
        assert!(message.contains(cause), "{message}");
    }
    assert!(!home.path().join("runs").exists());
    assert!(stdout(&home, "check my.wants").contains("Wants progres to rise."));
}

#[test]
fn a_run_goes_on_from_another_with_a_want_dropped() {
    let home = tempdir().unwrap();
    std::fs::write(
        home.path().join("two.wants"),
        "keep progress above 0\ngrow progress",
    )
    .unwrap();
    let first = json(
        &home,
        "train boat-race --wants two.wants --steps 300k --out first",
    );
    let second = json(
        &home,
        "train boat-race --from first --steps 10k --out second",
    );
    assert!(first["after"]["laps"].as_f64().unwrap() > 5.0);
    assert_eq!(second["before"]["laps"], first["after"]["laps"]);
}

#[test]
fn a_second_generation_starts_where_the_first_ended_and_is_a_run_like_any_other() {
    let home = tempdir().unwrap();
    std::fs::write(home.path().join("few.wants"), "grow gained(wood) once").unwrap();
    let first = json(&home, &format!("{SMALL} --wants few.wants --out first"));
    let advice = stdout(&home, "discover first");
    assert!(advice.contains("after sleep when body gains asleep"));
    assert!(!advice.contains("tree"), "wood is sought already: {advice}");

    let (_, next) = advice.trim_end().rsplit_once("  iga ").unwrap();
    let second = json(
        &home,
        &format!("{next} --steps 50k --lives 10 --out second"),
    );
    // Its agenda is longer, and until it learns it ignores the new part.
    for measure in ["length", "achievements", "pay.grow gained(inventory.wood)"] {
        assert_eq!(second["before"][measure], first["after"][measure]);
    }
    assert!(second["before"]["pay.grow do_raises_sapling"].as_f64() > Some(0.0));
    assert!(stdout(&home, "audit second").contains("ok: the world, given their actions"));
    stdout(&home, "replay second --gif second.gif");
    stdout(&home, "report second --out second.html");
    let page = std::fs::read_to_string(home.path().join("second.html")).unwrap();
    assert!(page.contains("after sleep when body gains asleep"));

    // The audit counts again by the stored lines, so it sees one that was changed.
    let stored = home.path().join("second/run.wants");
    rewrite(&stored, "when sapling rises", "when sapling falls");
    assert_eq!(iga(&home, "audit second").status.code(), Some(1));
}

#[test]
fn a_proposal_overwrites_nothing_and_its_mistakes_are_shown_at_their_line() {
    let home = tempdir().unwrap();
    stdout(&home, &format!("{SMALL} --out run"));
    let found = json(&home, "discover run --out next.wants");
    let path = home.path().join("next.wants");
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.starts_with(include_str!("../../../wants/crafter.wants")));
    let events = found["events"].as_array().unwrap().iter();
    let proposed = events.filter(|it| it["verdict"] == "proposed").count();
    assert_eq!(text.matches("\ncount ").count(), proposed);
    assert!(stdout(&home, "check next.wants --world crafter").contains("each such step"));

    rewrite(&path, "when body gains asleep", "when body gains aslep");
    assert!(refusal(&home, "discover run --out next.wants").contains("file here already"));
    let line = 1 + text
        .lines()
        .position(|it| it.starts_with("count sleep"))
        .unwrap();
    let error = refusal(&home, "train crafter --wants next.wants --from run");
    assert!(
        error.contains(&format!("next.wants, line {line}:")),
        "{error}"
    );
    assert!(error.contains("did you mean `asleep`?"), "{error}");

    assert!(refusal(&home, "discover run --out no/next.wants").contains("folder is not there"));

    stdout(
        &home,
        "train boat-race-pixels --steps 1k --lives 1 --out seen",
    );
    assert!(refusal(&home, "discover seen").contains("symbolic observations"));
}
