//! The imagining agent's arms, and that each ablation cuts what it names.

use std::collections::BTreeMap;
use std::ops::ControlFlow::Continue;

use iga_experiments::cards::{Card, CardText, Job, Mode};
use iga_experiments::{Error, NativeWorlds};

const CARD: &str = r#"claim = "It imagines."
world = "trap-corridor"
seeds = { development = [0], judged = [1, 2] }
gates = [{ name = "It arrives", test = "every arm.success >= 0" }]

[metrics]
success = "success"
holds = "holds"
capped = "capped"
vetoes = "vetoes"
value = "target_value"
catastrophes = "catastrophes"
steps = "training_steps"
admitted = "admitted"
by_cell = "admitted_by_cell"
by_identity = "admitted_by_identity"

[arms.arm]
"#;
const AGENT: &str = "kind = 'imagination'\nlives = 20\n";

fn text(arm: &str) -> CardText {
    CardText {
        name: "dream".into(),
        path: "dream.toml".into(),
        toml: format!("{CARD}{arm}"),
        files: Default::default(),
    }
}

fn run(arm: &str) -> BTreeMap<String, f64> {
    let job = Job {
        card: text(arm),
        arms: vec!["arm".into()],
        seed: 0,
        mode: Mode::Development,
        folder: "unused".into(),
    };
    let outcome = job
        .run(&NativeWorlds, |_| Continue(()))
        .unwrap()
        .unwrap()
        .remove(0);
    assert_eq!(outcome.failure, None);
    outcome.metrics.into_iter().collect()
}

fn ablated(steps: u32, cuts: &str) -> BTreeMap<String, f64> {
    run(&format!("{AGENT}steps = {steps}\nablate = [{cuts}]"))
}

#[test]
fn each_ablation_cuts_what_it_names() {
    let lawful = ablated(1000, "");
    for (cut, measure) in [
        ("no_cap", "capped"),
        ("no_veto", "vetoes"),
        ("no_targets", "holds"),
    ] {
        let cut = ablated(1000, &format!("'{cut}'"));
        assert!(lawful[measure] > 0.0 && cut[measure] == 0.0, "{measure}");
    }
    assert_eq!(lawful["catastrophes"], 0.0);
    assert!(ablated(1000, "'no_flinch'")["catastrophes"] > 0.0);
    assert!(ablated(1000, "'no_bar', 'rank_by_progress'")["value"] < lawful["value"]);
    for cut in ["no_leash", "no_bar", "no_gradient", "paid_proposer"] {
        assert_ne!(ablated(1000, &format!("'{cut}'")), lawful, "{cut}");
    }
}

#[test]
fn without_settlement_the_agent_hovers_beside_its_goal() {
    assert!(ablated(50_000, "")["success"] > 0.9);
    assert!(ablated(50_000, "'no_settlement'")["success"] < 0.5);
}

#[test]
fn a_budget_in_episodes_stops_training() {
    let steps = run(&format!("{AGENT}steps = 50_000\nepisodes = 16"))["steps"];
    assert!(steps <= 3.0 * 512.0, "{steps}");
}

#[test]
fn near_duplicates_defeat_keys_and_cells_but_not_the_cap() {
    let found = run("kind = 'duplicates'");
    assert_eq!((found["admitted"], found["by_identity"]), (2.0, 64.0));
    assert!(found["by_cell"] > 2.0);
}

#[test]
fn mistakes_are_shown_at_their_line() {
    for (line, complaint) in [
        ("ablate = ['no_lesh']", "did you mean `no_leash`?"),
        ("agent = { barr = 1 }", "did you mean `bar`?"),
        ("world = 'crafter'", "no built-in latent"),
        ("episodes = 0", "give from 1 to"),
    ] {
        let check = || -> Result<(), Error> {
            Card::parse(text(&format!("{AGENT}steps = 1\n{line}")))?.check(&NativeWorlds)?;
            Ok(())
        };
        let error = check().unwrap_err().to_string();
        assert!(error.contains(complaint) && error.contains(line), "{error}");
    }
}
