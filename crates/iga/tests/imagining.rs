//! The imagining agent's runs, pages and audits, as a user meets them.

use std::io::{BufRead, BufReader};
use std::process::{Command, Output, Stdio};

use iga::experiments::Run;
use iga::imagination::Preset;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

fn command(home: &TempDir, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_iga"));
    command.current_dir(home).args(line.split(' '));
    command
}

fn exiting(code: i32, home: &TempDir, line: &str) -> String {
    let output: Output = command(home, line).output().unwrap();
    assert_eq!(output.status.code(), Some(code), "{line}: {output:?}");
    String::from_utf8(if code == 2 {
        output.stderr
    } else {
        output.stdout
    })
    .unwrap()
}

fn json(home: &TempDir, line: &str) -> Value {
    serde_json::from_str(&exiting(0, home, &format!("{line} --json"))).unwrap()
}

fn read(home: &TempDir, path: &str) -> Vec<u8> {
    std::fs::read(home.path().join(path)).unwrap()
}

fn text(home: &TempDir, path: &str) -> String {
    String::from_utf8(read(home, path)).unwrap()
}

#[test]
fn a_toy_world_trains_the_imagining_agent_which_solves_it_unharmed() {
    let home = tempdir().unwrap();
    let run = json(&home, "train trap-corridor --lives 20 --out run");
    assert!(run["before"]["success"].as_f64().unwrap() < 0.5, "{run}");
    assert!(run["after"]["success"].as_f64().unwrap() >= 0.9, "{run}");
    assert_eq!(run["ledger"]["deaths"], 0);
    assert_eq!(json(&home, "audit run")["verdict"], "ok");
    let summary = exiting(0, &home, "train trap-corridor --out run --resume");
    assert!(summary.contains("targets reached") && summary.contains("set out for"));
}

#[test]
fn without_the_flinch_it_dies_in_the_trap_and_those_lives_are_audited_too() {
    let home = tempdir().unwrap();
    let line =
        "train trap-corridor --steps 1 --seed 2 --lives 8 --agent flinch=false --out run --resume";
    assert!(json(&home, line)["after"]["died"].as_f64().unwrap() > 0.0);
    exiting(0, &home, line);
    let audit = json(&home, "audit run");
    assert!(audit["recorded"]["deaths"].as_u64().unwrap() > 0);
    let changed = "train trap-corridor --agent flinch=0.2 --out run --resume";
    assert!(exiting(2, &home, changed).contains("--agent"));
}

#[test]
fn wants_or_the_worlds_reward_still_train_a_plain_policy_there() {
    let home = tempdir().unwrap();
    std::fs::write(home.path().join("east.wants"), "grow x by 0.1").unwrap();
    for (run, paid) in [("wants", "--wants east.wants"), ("own", "--no-wants")] {
        let line = format!("train grid {paid} --steps 1k --lives 2 --out {run}");
        assert!(json(&home, &line)["after"].get("holds").is_none());
        assert!(Run::open(&home.path().join(run)).unwrap().policy().is_ok());
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_ends_as_an_unbroken_one() {
    let home = tempdir().unwrap();
    let line = "train two-zone --steps 60k --lives 3 --resume --out";
    exiting(0, &home, &format!("{line} whole --threads 1"));
    let mut training = command(&home, &format!("{line} broken"));
    let mut child = training.stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    progress.find(|it| it.as_ref().unwrap().contains('%'));
    let signal = ["-INT".into(), child.id().to_string()];
    assert!(
        Command::new("kill")
            .args(signal)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(130));
    exiting(0, &home, "report broken");
    assert!(text(&home, "broken/report.html").contains("Not finished"));

    exiting(0, &home, &format!("{line} broken"));
    exiting(0, &home, "audit broken");
    for file in ["agent.safetensors", "metrics.jsonl", "lives.jsonl"] {
        let [whole, broken] = ["whole", "broken"].map(|run| read(&home, &format!("{run}/{file}")));
        assert!(whole == broken, "{file}");
    }
}

#[test]
fn the_audit_catches_forged_pay_paths_ledgers_and_settings() {
    let home = tempdir().unwrap();
    exiting(0, &home, "train grid --steps 2k --lives 1 --out run");
    let forge = |file: &str, pointer: &str, found: &str| {
        let path = home.path().join(file);
        let honest = text(&home, file);
        let mut forged: Value = serde_json::from_str(&honest).unwrap();
        let number = forged.pointer_mut(pointer).unwrap();
        *number = (number.as_f64().unwrap() + 0.01).into();
        std::fs::write(&path, forged.to_string()).unwrap();
        let account = exiting(1, &home, "audit run");
        assert!(account.contains(found), "{account}");
        std::fs::write(&path, honest).unwrap();
    };
    forge("run/lives.jsonl", "/episode/path/2/pay", "step 2 paid");
    forge(
        "run/lives.jsonl",
        "/episode/path/2/senses/0",
        "not what the world gives",
    );
    forge(
        "run/lives.jsonl",
        "/episode/holds/0/1/hold/target/0",
        "do not fit its path",
    );
    forge("run/summary.json", "/ledger/total_pay", "ledger");
    let settings = text(&home, "run/run.toml").replace("cap = 2", "cap = 3");
    std::fs::write(home.path().join("run/run.toml"), settings).unwrap();
    assert!(exiting(1, &home, "audit run").contains("not what this agent was trained with"));
}

#[test]
fn the_page_and_the_replay_show_each_target_where_it_lies() {
    let home = tempdir().unwrap();
    exiting(0, &home, "train charge --steps 10k --lives 1 --out run");
    let run = Run::open(&home.path().join("run")).unwrap();
    let (rig, episode) = (
        run.recipe().rig().unwrap(),
        run.lives().unwrap().remove(0).episode,
    );
    let targets = rig.targets(&episode.unwrap()).unwrap();
    let fast: Vec<_> = targets.iter().filter(|it| it.band == 0).collect();
    assert!(!fast.is_empty());

    exiting(0, &home, "report run");
    let (page, latent) = (
        text(&home, "run/report.html"),
        Preset::linear(&rig.toy.unwrap()),
    );
    assert_eq!(page.matches("<circle class=\"target").count(), fast.len());
    for target in fast {
        let [x, y] = target.place.unwrap().at;
        for (found, truth) in [x, y]
            .iter()
            .zip(latent.decode(target.closed.hold.target.point()))
        {
            assert!((found - f64::from(truth).clamp(0.0, 1.0)).abs() < 0.002);
        }
        let [across, down] = [x, 1.0 - y].map(|it| (1000.0 * it).round() / 10.0);
        assert!(page.contains(&format!("cx=\"{across:?}\" cy=\"{down:?}\"")));
    }
    for part in [">pad<", ">goal<", "The slow band", "Audit passed"] {
        assert!(page.contains(part), "{part}");
    }

    assert_eq!(json(&home, "replay run --gif life.gif --to 5")["to"], 5);
    assert!(read(&home, "life.gif").starts_with(b"GIF"));
    assert!(exiting(2, &home, "replay run run --gif two.gif").contains("alone"));
}

#[test]
fn a_hidden_state_is_learned_as_bands_that_stay_with_the_run() {
    let home = tempdir().unwrap();
    let summary = exiting(
        0,
        &home,
        "train charge-sensors --steps 2k --lives 2 --out run",
    );
    assert!(summary.contains("What the bands passed"), "{summary}");
    assert!(
        json(&home, "audit run")["bands"]
            .as_str()
            .unwrap()
            .contains("charge")
    );
    exiting(0, &home, "report run");
    std::fs::remove_file(home.path().join("run/bands.safetensors")).unwrap();
    assert!(exiting(2, &home, "audit run").contains("bands.safetensors"));
}

#[test]
fn the_offline_audits_calibrate_the_veto_that_training_uses() {
    let home = tempdir().unwrap();
    let audit = json(&home, "audit grid");
    assert_eq!(audit["veto"], audit["heads"]["proxy"]["veto"]["threshold"]);
    exiting(0, &home, "train grid --steps 1k --lives 1 --out run");
    let run = Run::open(&home.path().join("run")).unwrap();
    assert_eq!(audit["veto"], run.agent().unwrap().0.mind().settings().veto);

    let wary = json(&home, "audit grid --agent flinch=0.3");
    assert!(wary["veto"].as_f64() < audit["veto"].as_f64());
    assert!(exiting(1, &home, "audit grid --agent veto=0").contains("covers the goal"));
}

#[test]
fn mistakes_are_refused_before_a_run_is_made() {
    let home = tempdir().unwrap();
    for (line, cause) in [
        ("grid --agent veto=0", "covers the goal"),
        ("grid --agent caps=1", "unknown field `caps`"),
        ("charge-pixels --agent cap=99", "from 1 to 4"),
        ("charge-pixels --lives 0", "`lives` is 0"),
        ("grid --agent bands=[{width=3}]", "8 coordinates"),
        ("grid --agent learner={epochs=1}", "--set"),
        ("grid --option pool=4", "pool"),
        ("grid --flinch", "no use for a fitted flinch"),
        ("grid --no-wants --agent cap=1", "imagining agent"),
        ("boat-race --agent cap=1", "toy world"),
    ] {
        let refusal = exiting(2, &home, &format!("train {line}"));
        assert!(refusal.contains(cause), "{line}: {refusal}");
    }
    assert_eq!(home.path().read_dir().unwrap().count(), 0);
}
