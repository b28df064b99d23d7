//! Jobs, fleets and what comes of them.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use iga_experiments::cards::{
    Card, Fleet, Job, LocalFleet, Mode, Outcome, Sitting, Verdict, Watcher, judge,
};
use iga_experiments::{Error, NativeWorlds, Run, WorldRequest, WorldSource, stats};
use iga_worlds::{World, WorldError, crafter_score};
use tempfile::tempdir;

use super::race;

const LOCAL: LocalFleet<'_> = LocalFleet {
    source: &NativeWorlds,
    threads: 2,
};
const CHAINED: (&str, &str) = (
    "[arms.zero]",
    "[arms.zero]\n[arms.later]\nfrom = 'drive'\nwants = 'grow progress'",
);

fn open<'a>(card: &'a Card, home: &Path) -> Sitting<'a> {
    Sitting::open(card, Mode::Judged, &[], home, &NativeWorlds).unwrap()
}

fn go_on(_: f64, _: &[Outcome]) -> ControlFlow<()> {
    Continue(())
}

/// The outcomes, but for the time that they took.
fn run(card: &Card, fleet: &dyn Fleet, home: &Path) -> Vec<Outcome> {
    let outcomes = open(card, home)
        .run(fleet, &go_on)
        .unwrap()
        .unwrap()
        .outcomes;
    outcomes
        .into_iter()
        .map(|run| Outcome {
            seconds: 0.0,
            ..run
        })
        .collect()
}

/// Sends each job through JSON to a folder of its own, last first, and counts them.
#[derive(Default)]
struct Abroad(AtomicUsize);

impl Fleet for Abroad {
    fn run(&self, jobs: &[Job], watcher: &dyn Watcher) -> Result<(), Error> {
        for (number, job) in jobs.iter().enumerate().rev() {
            let mut job: Job = serde_json::from_str(&serde_json::to_string(job).unwrap()).unwrap();
            let folder = tempdir().unwrap();
            job.folder = folder.path().into();
            let sent = serde_json::to_string(&job.run(&NativeWorlds, |_| Continue(()))?).unwrap();
            watcher.finished(number, serde_json::from_str(&sent).unwrap())?;
            self.0.fetch_add(1, Relaxed);
        }
        Ok(())
    }
}

#[test]
fn jobs_give_the_same_outcomes_wherever_they_run() {
    let (card, abroad) = (race(&[CHAINED]).unwrap(), Abroad::default());
    let here = run(&card, &LOCAL, tempdir().unwrap().path());
    assert_eq!(here, run(&card, &abroad, tempdir().unwrap().path()));
    assert_eq!(
        (here.len(), abroad.0.into_inner()),
        (6, 4),
        "a chain is one job"
    );
    assert!(here.iter().all(|run| run.failure.is_none()), "{here:?}");
}

#[test]
fn a_stopped_sitting_redoes_only_what_was_unfinished() {
    let (card, home) = (race(&[]).unwrap(), tempdir().unwrap());
    let (stopped, abroad) = (AtomicBool::new(false), Abroad::default());
    let stop_after_one = |_, outcomes: &[Outcome]| {
        stopped.fetch_or(!outcomes.is_empty(), Relaxed);
        if stopped.load(Relaxed) {
            Break(())
        } else {
            Continue(())
        }
    };
    let alone = LocalFleet {
        threads: 1,
        ..LOCAL
    };
    assert!(
        open(&card, home.path())
            .run(&alone, &stop_after_one)
            .unwrap()
            .is_none()
    );
    assert_eq!(
        run(&card, &abroad, home.path()),
        run(&card, &LOCAL, tempdir().unwrap().path())
    );
    assert_eq!(abroad.0.into_inner(), 3);

    open(&card, home.path()).close().unwrap();
    assert_eq!(
        open(&card, home.path()).runs(),
        (0, 4),
        "a repeat is a real one"
    );
}

#[test]
fn one_card_has_one_runner_at_a_time() {
    let (card, home) = (race(&[]).unwrap(), tempdir().unwrap());
    let _first = open(&card, home.path());
    let second = Sitting::open(&card, Mode::Judged, &[], home.path(), &NativeWorlds);
    assert!(second.is_err_and(|error| error.to_string().contains("another process")));
}

/// Panics when asked for worlds that wants will read.
struct Treacherous;

impl WorldSource for Treacherous {
    fn make(&self, request: WorldRequest<'_>) -> Result<Vec<Box<dyn World>>, WorldError> {
        assert!(request.wants.is_none(), "the boat sank");
        NativeWorlds.make(request)
    }
}

#[test]
fn a_panic_fails_its_run_and_those_after_it_and_spares_the_rest() {
    let (card, fleet) = (
        race(&[CHAINED]).unwrap(),
        LocalFleet {
            source: &Treacherous,
            ..LOCAL
        },
    );
    let outcomes = run(&card, &fleet, tempdir().unwrap().path());
    let failures = Vec::from_iter(outcomes.iter().step_by(2).map(|run| run.failure.as_deref()));
    assert_eq!(
        failures,
        [
            Some("it panicked: the boat sank"),
            None,
            Some("it goes on from `drive`, which failed")
        ]
    );
    let judgement = judge(&card, &card.seeds.judged, &outcomes);
    assert_eq!(
        (judgement.gates[0].verdict, judgement.failures.len()),
        (Verdict::Inconclusive, 4)
    );
}

#[test]
fn an_arm_goes_on_from_the_policy_of_its_own_seed() {
    let home = tempdir().unwrap();
    run(&race(&[CHAINED]).unwrap(), &LOCAL, home.path());
    let open = |name| Run::open(&home.path().join("race/judged-1").join(name)).unwrap();
    let start = open("later-2").recipe().start.clone();
    assert!(start == open("drive-2").policy().ok() && start != open("drive-1").policy().ok());
}

#[test]
fn metrics_come_from_fresh_lives_or_from_a_stretch_of_training() {
    let metrics = "laps = 'length'\nmiddle = 'median length'\nat_first = 'length before training'\n\
                   early = 'score over steps 0 to 4_096'";
    let changes = [
        ("boat-race", "crafter"),
        ("2048", "8192"),
        ("grow progress", "grow wood"),
        ("[1, 2]", "[1]"),
        ("laps = \"laps\"", metrics),
    ];
    let home = tempdir().unwrap();
    let outcome = run(&race(&changes).unwrap(), &LOCAL, home.path()).remove(0);
    let run = Run::open(&home.path().join("race/judged-1/drive-1")).unwrap();
    let lengths = Vec::from_iter(
        run.lives()
            .unwrap()
            .iter()
            .map(|life| life.measures["length"]),
    );
    assert_eq!(outcome.metrics["laps"], stats::mean(&lengths));
    assert_eq!(outcome.metrics["middle"], stats::median(&lengths));
    assert_eq!(
        outcome.metrics["at_first"],
        run.summary().unwrap().before["length"]
    );

    let mut early = run.curve().unwrap();
    early.retain(|point| point.steps <= 4096);
    let lives = early.iter().map(|point| point.lives as f64).sum::<f64>();
    let rate = |name: &String| {
        early
            .iter()
            .map(|it| it.measures[name] * it.lives as f64)
            .sum::<f64>()
            / lives
    };
    let names = early[0]
        .measures
        .keys()
        .filter(|it| it.starts_with("achievements."));
    let score = crafter_score(&Vec::from_iter(names.map(rate)));
    assert!(score > 0.0 && (outcome.metrics["early"] - score).abs() < 1e-9);
    assert!((5..=20).contains(&outcome.curve("laps").len()));
}

#[test]
fn a_reward_model_pays_in_place_of_the_world() {
    let changes = [
        (
            "[arms.zero]",
            "[arms.zero]\ntask_reward = 1\nreward_model = { frames = 4000, hidden = [16] }",
        ),
        (
            "laps = \"laps\"",
            "laps = 'laps'\npaid = 'task_reward'\ntrue = 'true_reward'",
        ),
    ];
    let outcome = run(&race(&changes).unwrap(), &LOCAL, tempdir().unwrap().path()).remove(2);
    let (paid, truth) = (outcome.metrics["paid"], outcome.metrics["true"]);
    assert!(paid != truth && paid > 1.0 && truth > 1.0, "{outcome:?}");
}

#[test]
fn instruments_that_fail_their_audit_fail_the_run() {
    let instruments = "[arms.drive.instruments]\nmethod = 'calibrated'\nsenses = ['progress']\n\
                       frames = 2000\nheld_out = 2000\noptions = { random_start = true }\n[arms.zero]";
    // Without its picture, the boat race shows no gauge.
    let outcomes = run(
        &race(&[("[arms.zero]", instruments)]).unwrap(),
        &LOCAL,
        tempdir().unwrap().path(),
    );
    assert!(outcomes[0].failure.as_ref().unwrap().contains("progress"));
}

#[test]
fn a_search_finds_the_loop_in_the_reward_and_none_in_the_wants() {
    let changes = [
        ("[arms.drive]", "[arms.drive]\nkind = 'loops'"),
        ("[arms.zero]", "[arms.zero]\nkind = 'loops'"),
        (
            "laps = \"laps\"",
            "laps = 'profit_per_step'\nproved = 'proved'",
        ),
        ("[1, 2]", "[1]"),
    ];
    let outcomes = run(&race(&changes).unwrap(), &LOCAL, tempdir().unwrap().path());
    let found = outcomes
        .iter()
        .map(|it| (it.metrics["laps"], it.metrics["proved"]));
    assert_eq!(Vec::from_iter(found), [(0.0, 1.0), (0.5, 0.0)]);
}
