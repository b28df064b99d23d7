//! Instruments against the truth, and what training on them can see.

use std::ops::ControlFlow::Continue;
use std::path::Path;

use iga_experiments::cards::{Card, CardText, Job, Mode, Outcome, Verdict, judge};
use iga_experiments::{NativeWorlds, Recipe, Run, WorldRequest, WorldSource};
use iga_worlds::{Action, ActionSpace, Ending, Layout, Observation, Spec, Step, World, WorldError};
use tempfile::tempdir;

use super::race;

const METER: &str = r#"claim = "The meter is read."
world = "meter"
seeds = { development = [0], judged = [1, 2] }
gates = [
    { name = "None is false", test = "every check.false < 0.01" },
    { name = "None is missed", test = "every check.missed < 0.01" },
]

[metrics]
arrivals = "arrivals"
false = "false_arrivals"
missed = "missed_arrivals"
held = "held"
paid = "paid"
mispaid = "mispaid"
faults = "ledger_faults"
holds = "ledger_holds"

[arms.check]
kind = "preflight"
steps = 1000
instruments = { method = "calibrated", senses = ["level"], frames = 200, held_out = 100 }
"#;

/// The level at a life's reset and after each of its ten steps.
const LEVELS: [u8; 11] = [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4];

/// Its level follows [`LEVELS`]. What it displays is the option `shows`, or else the level.
struct Meter {
    spec: Spec,
    shows: [u8; 11],
    step: usize,
}

impl World for Meter {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, _: u64) -> Result<(), WorldError> {
        self.step = 0;
        Ok(())
    }

    fn step(&mut self, _: Action<'_>) -> Result<Step, WorldError> {
        self.step += 1;
        Ok(Step {
            reward: 0.0,
            ending: (self.step == 10).then_some(Ending::TimeOut),
        })
    }

    fn observe(&self, observation: Observation<'_>) {
        observation.numbers[0] = self.shows[self.step].into();
    }

    fn sense(&self, readings: &mut [f64]) -> bool {
        readings[0] = LEVELS[self.step].into();
        true
    }
}

pub struct Meters;

impl WorldSource for Meters {
    fn make(&self, request: WorldRequest<'_>) -> Result<Vec<Box<dyn World>>, WorldError> {
        let shows = request.options.get("shows").cloned();
        Ok(vec![Box::new(Meter {
            spec: Spec {
                layout: Layout {
                    numbers: 1,
                    ..Layout::default()
                },
                actions: ActionSpace::Discrete(vec!["wait".into(), "rest".into()]),
                senses: vec!["level".into()],
                measures: Vec::new(),
            },
            shows: shows.map_or(Ok(LEVELS), toml::Value::try_into)?,
            step: 0,
        })])
    }
}

pub fn run(card: &Card, seed: u64, source: &dyn WorldSource, folder: &Path) -> Vec<Outcome> {
    card.check(source).unwrap();
    let job = Job {
        card: card.text.clone(),
        arms: card.arms.iter().map(|arm| arm.name.clone()).collect(),
        seed,
        mode: Mode::Judged,
        folder: folder.into(),
    };
    job.run(source, |_| Continue(())).unwrap().unwrap()
}

/// The named metrics and the two verdicts of a pre-flight with these keys.
fn fly<const N: usize>(keys: &str, names: [&str; N]) -> ([Option<f64>; N], [Verdict; 2]) {
    let card = Card::parse(CardText {
        name: "meter".into(),
        path: "meter.toml".into(),
        toml: format!("{METER}{keys}"),
        files: Default::default(),
    })
    .unwrap();
    let outcomes =
        [1, 2].map(|seed| run(&card, seed, &Meters, tempdir().unwrap().path()).remove(0));
    assert_eq!(outcomes[0].failure, None);
    let gates = judge(&card, &[1, 2], &outcomes).gates;
    (
        names.map(|name| outcomes[0].metrics.get(name).copied()),
        [gates[0].verdict, gates[1].verdict],
    )
}

#[test]
fn true_instruments_pass_and_every_arrival_is_counted() {
    let names = ["arrivals", "held", "paid", "mispaid", "faults", "holds"];
    let (found, verdicts) = fly("wants = 'grow level up to 3'", names);
    assert_eq!(found, [300.0, 0.6, 0.3, 0.0, 0.0, 300.0].map(Some));
    assert_eq!(verdicts, [Verdict::Pass; 2]);
}

#[test]
fn a_head_that_flickers_fails_on_false_arrivals() {
    let keys = "wants = 'keep level above 2'\noptions.shows = [0, 2, 1, 1, 2, 2, 3, 3, 4, 4, 4]";
    let (found, verdicts) = fly(keys, ["arrivals", "false", "missed", "mispaid"]);
    assert_eq!(found, [100.0, 0.5, 0.0, 0.2].map(Some));
    assert_eq!(verdicts, [Verdict::Miss, Verdict::Pass]);
}

#[test]
fn a_head_that_tops_out_fails_on_missed_arrivals() {
    let keys = "wants = 'grow level'\noptions.shows = [0, 0, 1, 1, 2, 2, 3, 3, 3, 3, 3]";
    let (found, verdicts) = fly(keys, ["arrivals", "false", "missed"]);
    assert_eq!(found, [400.0, 0.0, 0.25].map(Some));
    assert_eq!(verdicts, [Verdict::Pass, Verdict::Miss]);
}

#[test]
fn a_late_arrival_is_the_same_one_only_within_the_steps_allowed() {
    let late = "wants = 'grow level'\noptions.shows = [0, 0, 0, 1, 1, 2, 2, 3, 3, 3, 4]";
    for (within, unmatched) in [(0, 1.0), (1, 0.25), (2, 0.0)] {
        let (found, _) = fly(&format!("{late}\nwithin = {within}"), ["false", "missed"]);
        assert_eq!(found, [Some(unmatched); 2], "within {within}");
    }
}

#[test]
fn with_no_arrivals_nothing_is_vouched_for() {
    let (found, verdicts) = fly("wants = 'reach level above 9'", ["arrivals", "missed"]);
    assert_eq!(found, [Some(0.0), None]);
    assert_eq!(verdicts, [Verdict::Inconclusive; 2]);
}

const GAUGE: &str = "instruments = { method = 'calibrated', senses = ['progress'], frames = 12_000, \
                     held_out = 3000, world = 'boat-race-pixels', options.random_start = true }";

#[test]
fn a_trained_policy_brings_arrivals_that_random_play_does_not() {
    let check = format!("kind = 'preflight'\nwants = 'grow progress'\nsteps = 400\n{GAUGE}");
    let arms = format!("[arms.random]\n{check}\n[arms.trained]\nfrom = 'drive'\n{check}");
    let changes = [
        ("boat-race", "boat-race-pixels"),
        ("2048", "30_000"),
        ("hidden = [16]", "hidden = [32], discount = 0.9"),
        ("[arms.zero]", &arms),
        ("laps = \"laps\"", "laps = 'laps'\narrivals = 'arrivals'"),
    ];
    let home = tempdir().unwrap();
    let outcomes = run(&race(&changes).unwrap(), 1, &NativeWorlds, home.path());
    let [random, trained] = [1, 2].map(|arm| outcomes[arm].metrics["arrivals"]);
    assert!(random < 50.0 && trained > 150.0, "{outcomes:?}");
}

#[test]
fn a_policy_from_another_kind_of_world_is_refused() {
    let arm = format!(
        "[arms.check]\nkind = 'preflight'\nworld = 'boat-race-pixels'\nfrom = 'drive'\n\
         wants = 'grow progress'\n{GAUGE}"
    );
    let (card, home) = (race(&[("[arms.zero]", &arm)]).unwrap(), tempdir().unwrap());
    let failure = run(&card, 1, &NativeWorlds, home.path()).remove(1).failure;
    assert!(failure.unwrap().contains("trained on other observations"));
}

/// A world whose telemetry, reward and measures are all nonsense.
struct Garbled(Box<dyn World>);

impl World for Garbled {
    iga_worlds::forward!(0: spec, reset, observe);

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        Ok(Step {
            reward: 7.0,
            ..self.0.step(action)?
        })
    }

    fn sense(&self, readings: &mut [f64]) -> bool {
        readings.fill(3.0);
        true
    }

    fn measure(&self, measures: &mut [f64]) {
        measures.fill(1.0);
    }
}

/// Garbles every world but those that deal their counters for a calibration walk.
struct Garbling;

impl WorldSource for Garbling {
    fn make(&self, request: WorldRequest<'_>) -> Result<Vec<Box<dyn World>>, WorldError> {
        let worlds = NativeWorlds.make(request)?;
        if request.options.contains_key("deal") {
            return Ok(worlds);
        }
        let garbled = |world| Box::new(Garbled(world)) as _;
        Ok(worlds.into_iter().map(garbled).collect())
    }

    fn recipe(&self, name: &str) -> Recipe {
        NativeWorlds.recipe(name)
    }
}

#[test]
fn telemetry_reaches_an_arm_with_instruments_only_through_their_calibration() {
    let wants = include_str!("../../../../wants/crafter.wants");
    let arm = format!(
        "[arms.sensed]\nwants = '''{wants}'''\ninstruments = {{ method = 'calibrated', \
         senses = ['inventory.*'], frames = 600, held_out = 200, options.deal = true }}"
    );
    let changes = [
        ("boat-race", "crafter-pixels"),
        ("grow progress", wants),
        ("[arms.zero]", &arm),
        ("laps = \"laps\"", "laps = 'length'"),
    ];
    let [plain, garbled] = [&NativeWorlds as &dyn WorldSource, &Garbling].map(|source| {
        let home = tempdir().unwrap();
        run(&race(&changes).unwrap(), 1, source, home.path());
        ["sensed-1", "drive-1"].map(|name| {
            let run = Run::open(&home.path().join(name)).unwrap();
            (run.policy().unwrap(), run.summary().unwrap().ledger)
        })
    });
    assert!(plain[0] == garbled[0], "the instruments' arm saw telemetry");
    assert!(plain[1].0 != garbled[1].0, "garbling changed nothing");
}
