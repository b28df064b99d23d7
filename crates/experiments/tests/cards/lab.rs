//! Arms in the Lab.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use iga_experiments::cards::{Card, CardText, LocalFleet, Mode, Outcome, Results, Sitting};
use iga_experiments::cards::{Provenance, Verdict, judge};
use iga_experiments::lab::{LabScientist, Lookup, Standing, findings};
use iga_experiments::report::Report;
use iga_experiments::{Error, NativeWorlds, WorldRequest, WorldSource};
use iga_probes::{Agent, AgentError, Battery, Driver, Family, Probe, Study, Task, Transition};
use iga_worlds::lab::{Demonstrator, Level, Life, Settings, View};
use iga_worlds::{Ending, World, WorldError};

fn card(arms: &str, metrics: &str, test: &str) -> Result<Card, Error> {
    let metric = |name| format!("{name} = \"{name}\"\n");
    let metrics: String = metrics.split(' ').map(metric).collect();
    let arms = arms
        .replace("= {{", "= { kind = \"lab\",")
        .replace("}}", "}");
    Card::parse(CardText {
        name: "small".into(),
        path: "small.toml".into(),
        toml: format!(
            "claim = \"It learns.\"\nworld = \"lab-l1\"\nsteps = 256\n\
             seeds = {{ development = [0], judged = [1, 2] }}\n\
             gates = [{{ name = \"It does\", test = \"{test}\" }}]\n\
             [arms]\n{arms}\n[metrics]\n{metrics}"
        ),
        files: Default::default(),
    })
}

fn run(card: &Card, source: &dyn WorldSource) -> (Provenance, Vec<Outcome>) {
    let home = tempfile::tempdir().unwrap();
    let mut sitting = Sitting::open(card, Mode::Judged, &[], home.path(), source).unwrap();
    let fleet = LocalFleet { source, threads: 1 };
    let finished = sitting.run(&fleet, &|_, _| ControlFlow::Continue(()));
    let finished = finished.unwrap().unwrap();
    (finished.provenance, finished.outcomes)
}

fn values(outcomes: &[Outcome], arm: &str, metric: &str) -> Vec<f64> {
    let runs = outcomes.iter().filter(|run| run.arm == arm);
    runs.map(|run| run.metrics[metric]).collect()
}

/// Keeps the first view and the length of each episode that its agents are shown.
#[derive(Clone, Default)]
struct Spy(Arc<Mutex<Vec<(View, u64)>>>);

impl Agent for Spy {
    fn act(&mut self, _: &View, _: Task) -> Result<usize, AgentError> {
        Ok(7)
    }

    fn observe(&mut self, step: &Transition<'_>) -> Result<(), AgentError> {
        let mut episodes = self.0.lock().unwrap();
        episodes.extend(step.first.then(|| (step.before.clone(), 0)));
        episodes.last_mut().unwrap().1 += 1;
        Ok(())
    }

    fn end_episode(&mut self, _: Ending) -> Result<(), AgentError> {
        Ok(())
    }

    fn predict(&self, _: &Probe) -> Result<f64, AgentError> {
        Ok(0.5)
    }

    fn fork(&self) -> Result<Box<dyn Agent>, AgentError> {
        Ok(Box::new(Self::default()))
    }
}

impl WorldSource for Spy {
    fn make(&self, request: WorldRequest<'_>) -> Result<Vec<Box<dyn World>>, WorldError> {
        NativeWorlds.make(request)
    }

    fn agent(&self, _: &str, _: u64) -> Result<Box<dyn Agent>, Error> {
        Ok(Box::new(self.clone()))
    }
}

/// What an agent that only waits is shown, and what comes of it, in an arm with these keys.
fn spied(keys: &str, metrics: &str) -> (Vec<(View, u64)>, Outcome) {
    let arm = format!("a = {{{{ agent = \"a:b\", first_seeds = 1, {keys} }}}}");
    let test = format!("mean a.{} >= 0", metrics.split(' ').next().unwrap());
    let spy = Spy::default();
    let (_, mut outcomes) = run(&card(&arm, metrics, &test).unwrap(), &spy);
    (spy.0.lock().unwrap().clone(), outcomes.remove(0))
}

#[test]
fn an_arm_scores_as_a_study_of_the_same_life_does() {
    let arms = "a = {{ steps = 2048, n80 = true, flips = true, first_seeds = 1 }}";
    let card = card(arms, "j n80 flips", "mean a.j >= 0.9").unwrap();
    let outcome = run(&card, &NativeWorlds).1.remove(0);
    let life = Life::new(&Settings::new(Level::L1), 1).unwrap();
    let (battery, mut agent) = (
        Battery::new(&life),
        LabScientist::new(Default::default(), 1),
    );
    let curve = Study::new(life).follow(&mut agent, &mut Driver::Agent, 2048, &battery.unwrap());
    let curve = curve.unwrap();
    assert_eq!(outcome.metrics["n80"], curve.n80().unwrap() as f64);
    assert!((outcome.metrics["flips"] - curve.flips().unwrap()).abs() < 1e-6);
    assert_eq!(outcome.curve("j").len(), 16);
    for (point, checkpoint) in outcome.curve("j").into_iter().zip(curve.checkpoints) {
        assert!(point.0 == checkpoint.steps && (point.1 - checkpoint.score.j).abs() < 1e-6);
    }
}

#[test]
fn a_yoked_arm_gets_its_leaders_stream_and_no_other_life_can_be_yoked() {
    let arms = "a = {{ curve = [] }}\nsame = {{ from = \"a\" }}\n\
        other = {{ from = \"a\", agent = \"guesser\" }}\n\
        astray = {{ from = \"a\", options = { faults = true } }}";
    let card = card(arms, "same_answers", "every same.same_answers >= 1").unwrap();
    let (_, outcomes) = run(&card, &NativeWorlds);
    assert_eq!(values(&outcomes, "same", "same_answers"), [1.0, 1.0]);
    assert_eq!(values(&outcomes, "other", "same_answers"), [0.0, 0.0]);
    let failure = outcomes.last().unwrap().failure.as_ref().unwrap();
    assert!(failure.contains("did not live this arm's life"));
}

#[test]
fn a_crashed_life_scores_zero_only_where_that_counts_against_a_gate() {
    let arms = "a = {{ world = \"lab-l0\" }}\nb = {{ world = \"lab-l0\" }}";
    let card_with = |test| card(arms, "j brier", test).unwrap();
    let (_, mut outcomes) = run(&card_with("mean a.j >= 0"), &NativeWorlds);
    assert_eq!(values(&outcomes, "a", "j"), [1.0, 1.0]);
    outcomes[1].failure = Some("it crashed".into());
    for (test, value, verdict) in [
        ("mean a.j >= 0.9", Some(0.5), Verdict::Miss),
        ("mean a.j >= 0.5", Some(0.5), Verdict::Pass),
        ("mean b.j - a.j <= 0.05", Some(0.5), Verdict::Miss),
        ("mean b.j - a.j >= 0.2", None, Verdict::Inconclusive),
        ("mean a.j <= 0.6", None, Verdict::Inconclusive),
        ("mean a.brier >= 0", None, Verdict::Inconclusive),
    ] {
        let mut judged = judge(&card_with(test), &[1, 2], &outcomes);
        let gate = judged.gates.remove(0);
        assert_eq!((gate.value, gate.verdict), (value, verdict), "{test}");
        assert_eq!(judged.estimates[0].values, [1.0, 0.0]);
        assert_eq!(judged.failures.len(), 1);
    }
}

#[test]
fn an_agent_that_never_gets_there_is_not_counted_as_fast() {
    let keys = "n80 = true, puzzles = 2, curve = [\"puzzles\"], families = [\"unlock\"]";
    let (_, outcome) = spied(keys, "n80 capped steps_to_50");
    let expected = [2_048_000.0, 20_480.0, 1.0];
    assert_eq!(
        ["steps_to_50", "n80", "capped"].map(|it| outcome.metrics[it]),
        expected
    );
}

#[test]
fn curricula_differ_in_order_alone() {
    let stages =
        "stages = [{ world = \"lab-l0\", steps = 70 }, { world = \"lab-l3\", steps = 150 }]";
    let shape = |keys: &str| {
        let episodes = spied(keys, "j").0.into_iter();
        Vec::from_iter(episodes.map(|(view, steps)| (view.width, steps)))
    };
    let ordered = [(5, 32), (5, 32), (5, 6), (10, 128), (10, 22), (8, 36)];
    assert_eq!(shape(stages), ordered);
    let mixed = [(5, 32), (10, 128), (5, 32), (10, 22), (5, 6), (8, 36)];
    assert_eq!(shape(&format!("{stages}, mixed = true")), mixed);
}

#[test]
fn a_life_ends_with_its_episodes_and_relabelling_changes_only_the_codes() {
    let (plain, outcome) = spied("episodes = 2", "episodes");
    assert_eq!((plain.len(), outcome.metrics["episodes"]), (2, 2.0));
    let (before, after) = (
        &plain[0].0.image,
        &spied("relabel = true", "j").0[0].0.image,
    );
    assert_ne!(before, after);
    for (a, b) in before.iter().zip(after) {
        assert!(before.iter().zip(after).all(|(c, d)| (a == c) == (b == d)));
    }
}

#[test]
fn ppo_learns_to_solve_held_out_puzzles_and_is_compared_on_its_own_seeds() {
    let arms = "a = {{ world = \"lab-l0\", agent = \"guesser\", puzzles = 20 }}\n\
        ppo = {{ world = \"lab-l0\", agent = \"ppo\", steps = 300_000, puzzles = 20, \
        first_seeds = 1 }}";
    let card = card(arms, "puzzles", "every ppo.puzzles - a.puzzles >= 0.3").unwrap();
    let (_, outcomes) = run(&card, &NativeWorlds);
    let [guessed, trained] = ["a", "ppo"].map(|arm| values(&outcomes, arm, "puzzles"));
    assert_eq!((guessed.len(), trained.len()), (2, 1));
    let gate = judge(&card, &card.seeds.judged, &outcomes).gates.remove(0);
    assert_eq!(gate.value, Some(trained[0] - guessed[0]));
    assert_eq!(gate.verdict, Verdict::Pass);
}

#[test]
fn lookup_predicts_the_parts_that_it_has_seen() {
    let life = Life::new(&Settings::new(Level::L3), 0).unwrap();
    let battery = Battery::of(&life, &[Family::Parts]).unwrap();
    let mut lookup = Lookup::new(&life);
    assert_eq!(battery.ask(&lookup).unwrap().j, 0.0);
    let mut driver = Driver::Demonstrator(Demonstrator::new(1.0, 0).unwrap());
    Study::new(life)
        .live(&mut lookup, &mut driver, 16_384)
        .unwrap();
    assert!(battery.ask(&lookup).unwrap().j > 0.4);
}

#[test]
fn findings_tell_true_rules_from_missing_and_false_ones() {
    let settings = Settings::new(Level::L3);
    let life = Life::new(&settings, 0).unwrap();
    let mut agent = LabScientist::new(Default::default(), 0);
    let standings = |agent: &LabScientist, life: &Life, standing| {
        let all = findings(&agent.scientist().schemas(), life).into_iter();
        Vec::from_iter(all.filter(|it| it.standing == standing).map(|it| it.effect))
    };
    assert_eq!(standings(&agent, &life, Standing::Missed).len(), 17);
    Study::new(life.clone())
        .live(&mut agent, &mut Driver::Agent, 4096)
        .unwrap();
    let found = standings(&agent, &life, Standing::Found);
    for effect in "carry push unlock press light reveal screen attract toggle".split(' ') {
        assert!(found.iter().any(|it| it == effect), "{effect}");
    }
    assert!(standings(&agent, &life, Standing::False).is_empty());
    let other = Life::new(&settings, 1).unwrap();
    assert!(!standings(&agent, &other, Standing::False).is_empty());
}

#[test]
fn the_page_has_curves_and_the_first_lifes_schemas() {
    let arms = "a = {{ steps = 1024 }}\nshort = {{ steps = 128 }}\n\
        flat = {{ agent = \"pixels\", curve = [] }}";
    let card = card(arms, "j", "mean a.j >= 0.5").unwrap();
    let (provenance, outcomes) = run(&card, &NativeWorlds);
    assert!(!outcomes[0].findings.is_empty() && outcomes[1].findings.is_empty());
    let home = tempfile::tempdir().unwrap();
    let mut results = Results::open(home.path()).unwrap();
    results.add(card.clone(), provenance, outcomes).unwrap();
    let results = Results::open(home.path()).unwrap();
    let page = Report::of_card(&card, &results).unwrap().html;
    for words in ["How each arm learned", "life 1:", "lantern", "✓ found"] {
        assert!(page.contains(words), "{words}");
    }
    assert!(page.contains(", at the start"));
    assert!(page.contains("</svg>a</li>") && !page.contains("</svg>flat</li>"));
}

#[test]
fn mistakes_are_shown_before_anything_is_run() {
    for (keys, message) in [
        ("world = \"crafter\"", "choose from l0"),
        ("agent = \"scientst\"", "did you mean `scientist`"),
        ("agent = \"mine:Agent\"", "is made by Python"),
        ("agent = \"lookup\", scientist = {}", "only the scientist"),
        ("agent = \"ppo\", n80 = true", "PPO only trains"),
        ("watch = 2", "from 0 to 1"),
        ("watch = \"script\"", "in lab-mimic"),
        ("families = [\"patch\"]", "no `patch` probes"),
        ("options = { view = \"rgb\" }", "no key `view`"),
        ("curve = [\"puzzles\"]", "no curve of `puzzles`"),
        ("mixed = true", "add `stages`"),
        ("steps = 100_000_000", "from 0 to 10000000"),
    ] {
        let card = card(&format!("a = {{{{ {keys} }}}}"), "j", "mean a.j >= 0");
        let error = card.and_then(|it| it.check(&NativeWorlds)).unwrap_err();
        let error = error.to_string();
        assert!(
            error.contains(message) && error.contains("line 7"),
            "{error}"
        );
    }
}
