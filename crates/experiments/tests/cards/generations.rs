//! Arms and runs whose wants were discovered.

use std::ops::ControlFlow::{Break, Continue};

use iga_experiments::cards::{Job, Mode};
use iga_experiments::{NativeWorlds, Recipe, Run};
use tempfile::tempdir;

use super::race;

const HEIRS: &str = "[arms.warm]\ndiscover = 'drive'\nfrom = 'drive'\n\
    [arms.cold]\ndiscover = 'drive'\n[arms.zero]";

#[test]
fn an_arm_trains_on_what_another_arms_lives_propose_warm_or_afresh() {
    let card = race(&[
        ("boat-race", "crafter"),
        ("grow progress", "grow wood"),
        ("laps = \"laps\"", "laps = 'length'\ncounters = 'counters'"),
        ("[arms.zero]", HEIRS),
    ])
    .unwrap();
    card.check(&NativeWorlds).unwrap();
    let home = tempdir().unwrap();
    let job = Job {
        card: card.text,
        arms: ["drive", "warm", "cold"].map(String::from).into(),
        seed: 1,
        mode: Mode::Development,
        folder: home.path().into(),
    };
    let outcomes = job.run(&NativeWorlds, |_| Continue(())).unwrap().unwrap();
    assert!(outcomes[1].metrics["counters"] >= 2.0, "{outcomes:?}");
    let [drive, warm, cold] =
        ["drive-1", "warm-1", "cold-1"].map(|it| Run::open(&home.path().join(it)).unwrap());
    let proposed = drive
        .discover(&NativeWorlds, None, || Ok(()))
        .unwrap()
        .wants;
    for heir in [&warm, &cold] {
        assert_eq!(heir.recipe().wants.as_ref(), Some(&proposed));
    }
    assert!(warm.recipe().start == drive.policy().ok() && cold.recipe().start.is_none());
}

#[test]
fn a_discovering_arm_has_no_wants_of_its_own_and_one_parent() {
    for (arm, problem) in [
        ("discover = 'drive'\nwants = 'grow x'", "leave its own out"),
        ("discover = 'drive'\nfrom = 'zero'", "go on from `drive`"),
        ("discover = 'drove'", "no arm `drove` trains above"),
    ] {
        let arms = format!("[arms.zero]\n[arms.heir]\n{arm}");
        let error = race(&[("[arms.zero]", &arms)]).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}

#[test]
fn a_warm_run_with_counters_resumes_to_the_same_policy_and_ledger() {
    let home = tempdir().unwrap();
    let mut recipe = Recipe {
        wants: Some("grow wood".into()),
        steps: 20_000,
        lives: 2,
        ..Recipe::new("crafter")
    };
    recipe.learner.worlds = 16;
    recipe.learner.normalise_numbers = true;
    let create = |name, recipe: &Recipe| {
        Run::create(&home.path().join(name), recipe.clone(), &NativeWorlds).unwrap()
    };
    let first = create("first", &recipe);
    first.train(&NativeWorlds, |_| Continue(())).unwrap();
    first.hand_on(&mut recipe).unwrap();
    recipe.wants = Some("count got after do when sapling rises\ngrow got fading\ngrow wood".into());

    let [whole, broken] = ["whole", "broken"].map(|name| create(name, &recipe));
    let halfway = broken.train(&NativeWorlds, |it| match it.steps > 10_000 {
        true => Break(()),
        false => Continue(()),
    });
    assert!(halfway.unwrap().is_none());
    let [whole, broken] = [whole, Run::open(broken.folder()).unwrap()].map(|run| {
        let summary = run.train(&NativeWorlds, |_| Continue(())).unwrap().unwrap();
        (run.policy().unwrap(), summary.after, summary.ledger)
    });
    assert!(whole.2.ok() && whole.1["pay.grow got"] > 0.0);
    assert!(whole.0 == broken.0 && whole.1 == broken.1);
    assert_eq!(whole.2.total_pay, broken.2.total_pay);
}
