//! `iga card`.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use iga_drive::grouped;
use iga_experiments::Error;
use iga_experiments::cards::{
    Arm, Attempt, Card, Finished, Fleet, GateKind, Judgement, LocalFleet, Mode, Outcome, Results,
    Sitting, Verdict, choose_from, judge,
};
use indicatif::{HumanDuration, ProgressBar, ProgressState, ProgressStyle};
use serde::Serialize;

use super::shipped::{self, CARDS, RESULTS};
use super::values::on_threads;
use super::{Context, Exit, Trial, interrupt, verdicts};

pub(super) const WORK: &str = "runs/cards";
const BAR_LENGTH: u64 = 10_000;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the cards in cards/ and those that come with iga
    List,
    /// Run a card's arms on its seeds, and judge its gates
    Run(Arguments),
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A name from `iga card list`, or the path of a card
    card: String,
    /// Only see that it runs: one seed and a sliver of the budget, with no verdict
    #[arg(long, conflicts_with = "development")]
    smoke: bool,
    /// Tune it: the development seeds at the whole budget, with no verdict
    #[arg(long)]
    development: bool,
    /// With --development, run only this arm; may be repeated
    #[arg(long, value_name = "NAME", requires = "development")]
    arm: Vec<String>,
    /// Put this Python agent in the scientist's place. The run is kept apart from the record
    #[arg(long, value_name = "MODULE:NAME")]
    agent: Option<String>,
    /// With --agent, run only the first N seeds, which gives no verdict
    #[arg(long, value_name = "N", requires = "agent")]
    seeds: Option<NonZeroUsize>,
    /// Runs under way at once [default: one a core, or 1 with --agent]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Send the runs to the Ray cluster at this address
    #[arg(long, value_name = "ADDRESS", conflicts_with = "threads")]
    ray: Option<String>,
}

pub(super) fn run(command: &Command, context: &Context<'_>) -> Result<Exit, Error> {
    match command {
        Command::List => list(shipped::unpack()?.path(), context),
        Command::Run(arguments) => match &arguments.agent {
            Some(agent) => try_agent(arguments, agent, context),
            None => run_card(arguments, context),
        },
    }
}

impl Arguments {
    fn mode(&self) -> Mode {
        match (self.smoke, self.development) {
            (true, _) => Mode::Smoke,
            (_, true) => Mode::Development,
            _ => Mode::Judged,
        }
    }

    fn listen(&self) {
        match self.ray {
            // A cluster stops at once, and may need a while to cancel its tasks.
            Some(_) => interrupt::listen(),
            None => interrupt::listen_briefly(),
        }
    }

    fn fleet<'a>(&self, context: &Context<'a>) -> Result<Box<dyn Fleet + 'a>, Error> {
        // Python agents would take turns at the interpreter, and at any global generator.
        let threads = self.threads.or(self.agent.as_ref().map(|_| 1));
        Ok(match &self.ray {
            Some(address) => (context.connect)(address)?,
            None => Box::new(LocalFleet {
                source: context.source,
                threads: on_threads(threads, rayon::current_num_threads)?,
            }),
        })
    }
}

fn try_agent(arguments: &Arguments, agent: &str, context: &Context<'_>) -> Result<Exit, Error> {
    let trial = Trial {
        card: &arguments.card,
        agent,
        mode: arguments.mode(),
        seeds: arguments.seeds,
        arms: &arguments.arm,
    };
    let fleet = arguments.fleet(context)?;
    arguments.listen();
    let Some(tried) = trial.run(context.source, &*fleet, &interrupt::is_asked)? else {
        eprintln!("Stopped. An agent may change between runs, so the next starts afresh.");
        return Ok(Exit::Interrupted);
    };
    context.print(&tried, &tried.text)?;
    Ok(if tried.holds {
        Exit::Done
    } else {
        Exit::Failed
    })
}

fn names(shipped: &Path) -> BTreeSet<String> {
    let folders = [PathBuf::from(CARDS), shipped.join(CARDS)];
    folders
        .iter()
        .flat_map(|folder| shipped::names(folder, ".toml"))
        .collect()
}

/// A card, and the folder of its results so far. One in `cards/` hides a shipped one of its name.
pub(super) fn find(name: &str, shipped: &Path) -> Result<(Card, PathBuf), Error> {
    let listed = Path::new(CARDS).join(format!("{name}.toml"));
    let (path, root) = if name.ends_with(".toml") || name.contains(std::path::is_separator) {
        (name.into(), Path::new(""))
    } else if listed.is_file() {
        (listed, Path::new(""))
    } else if shipped.join(&listed).is_file() {
        (shipped.join(listed), shipped)
    } else {
        let choices = choose_from(name, names(shipped));
        return Err(Error::Refused(format!(
            "there is no card named `{name}`; {choices}"
        )));
    };
    let mut card = Card::read(&path)?;
    card.text.path = path
        .strip_prefix(root)
        .unwrap_or(&path)
        .to_string_lossy()
        .into();
    let results = root.join(RESULTS).join(&card.text.name);
    Ok((card, results))
}

#[derive(Serialize)]
struct Listed {
    card: String,
    claim: String,
    arms: Vec<String>,
    seeds: usize,
    steps: u64,
    status: String,
}

fn list(shipped: &Path, context: &Context<'_>) -> Result<Exit, Error> {
    let describe = |name: String| {
        let (card, results) = find(&name, shipped)?;
        let (results, seeds) = (Results::open(&results)?, card.seeds.judged.len());
        let budget = |arm: &Arm| (arm.steps()).saturating_mul(seeds.min(arm.first_seeds) as u64);
        let steps = card.arms.iter().map(budget).fold(0, u64::saturating_add);
        Ok(Listed {
            status: match results.judge() {
                _ if results.edit().is_some() => "edited since its run".into(),
                Some(judgement) => verdicts::tally(&judgement.gates),
                None => "not judged yet".into(),
            },
            card: name,
            claim: card.claim,
            arms: card.arms.into_iter().map(|arm| arm.name).collect(),
            steps,
            seeds,
        })
    };
    let cards = names(shipped)
        .into_iter()
        .map(describe)
        .collect::<Result<Vec<_>, Error>>()?;
    let entry = |it: &Listed| {
        let (claim, arms, steps) = (
            it.claim.replace('\n', "\n    "),
            it.arms.join(", "),
            grouped(it.steps),
        );
        format!(
            "{}: {}\n    {claim}\n    Arms: {arms}. {} seeds, {steps} steps in all.",
            it.card, it.status, it.seeds
        )
    };
    context.print(
        &cards,
        cards.iter().map(entry).collect::<Vec<_>>().join("\n\n"),
    )?;
    Ok(Exit::Done)
}

#[derive(Serialize)]
struct Report<'a> {
    card: &'a str,
    mode: Mode,
    /// The attempt that this run was stored as, or compared with.
    attempt: Option<u32>,
    matches: Option<Match>,
    #[serde(flatten)]
    judgement: Judgement,
}

/// How a repeat compares with the attempt on record.
#[derive(Clone, Copy, Serialize)]
struct Match {
    numbers: bool,
    verdicts: bool,
}

/// A smoke run shows no gates, so nothing else would say that one has no number to judge.
fn warn_of_empty_metrics(card: &Card, judgement: &Judgement) {
    for name in card.metrics.iter().map(|metric| &metric.name) {
        let is_produced = judgement.estimates.iter().any(|it| it.metric == *name);
        if !is_produced && judgement.failures.is_empty() {
            eprintln!(
                "warning: no arm produced the metric `{name}`; unless a longer run does, \
                 its gates will be inconclusive"
            );
        }
    }
}

fn run_card(arguments: &Arguments, context: &Context<'_>) -> Result<Exit, Error> {
    let shipped = shipped::unpack()?;
    let (card, folder) = find(&arguments.card, shipped.path())?;
    let mode = arguments.mode();
    let mut sitting = Sitting::open(&card, mode, &arguments.arm, Path::new(WORK), context.source)?;
    let mut results = (mode == Mode::Judged)
        .then(|| Results::open(&folder))
        .transpose()?;
    if let Some(results) = results.as_ref().filter(|it| it.attempt_at(&card).is_none()) {
        results.check_fresh(&card)?;
    }
    // Now, or every kill would leave a copy behind.
    drop(shipped);
    let fleet = arguments.fleet(context)?;
    arguments.listen();
    let Some(Finished {
        provenance,
        outcomes,
    }) = work(&card, &mut sitting, &*fleet, &interrupt::is_asked)?
    else {
        eprintln!("Stopped and saved. The same command goes on from here.");
        return Ok(Exit::Interrupted);
    };

    let mut report = Report {
        card: &card.text.name,
        mode,
        attempt: None,
        matches: None,
        judgement: judge(&card, mode.seeds(&card), &outcomes),
    };
    let costs = verdicts::costs(mode.seeds(&card).len(), &provenance);
    let closing = match &mut results {
        None => format!("This was a {mode} run, so it gives no verdict and stores no results."),
        Some(results) => match results.attempt_at(&card) {
            Some(attempt) => compare(&mut report, &outcomes, attempt),
            None => {
                results.add(card.clone(), provenance, outcomes)?;
                report.attempt = results.latest().map(|attempt| attempt.number);
                format!(
                    "Stored as attempt {} in {}.",
                    results.attempts.len(),
                    folder.display()
                )
            }
        },
    };
    sitting.close()?;

    if mode == Mode::Smoke {
        report.judgement.gates.clear();
        if arguments.arm.is_empty() {
            warn_of_empty_metrics(&card, &report.judgement);
        }
    }
    let Judgement {
        gates,
        estimates,
        failures,
    } = &report.judgement;
    let parts = [
        format!("{}: {costs}", report.card),
        verdicts::estimates(estimates),
        verdicts::gates(gates, mode == Mode::Judged),
        verdicts::failures(failures),
        closing,
    ];
    let mut abilities = gates
        .iter()
        .filter(|it| mode == Mode::Judged && it.gate.kind == GateKind::Ability);
    let holds = failures.is_empty()
        && abilities.all(|it| it.verdict == Verdict::Pass)
        && report.matches.is_none_or(|it| it.verdicts);
    if mode != Mode::Judged {
        report.judgement.gates.clear();
    }
    context.print(&report, verdicts::paragraphs(parts))?;
    Ok(if holds { Exit::Done } else { Exit::Failed })
}

fn compare(report: &mut Report<'_>, outcomes: &[Outcome], attempt: &Attempt) -> String {
    let is_same = |run: &&Outcome| {
        let key = |it: &Outcome| (it.arm == run.arm, it.seed, it.failure.is_some());
        attempt
            .outcomes
            .iter()
            .any(|it| key(it) == key(run) && it.metrics == run.metrics)
    };
    let (same, all, number) = (
        outcomes.iter().filter(is_same).count(),
        outcomes.len(),
        attempt.number,
    );
    let recorded = attempt.judge().gates;
    let pairs = report.judgement.gates.iter().zip(&recorded);
    let changes: Vec<_> = pairs
        .filter(|(now, then)| now.verdict != then.verdict)
        .map(|(now, then)| {
            format!(
                "\n  {}: {} on record, {} here",
                now.gate.name, then.verdict, now.verdict
            )
        })
        .collect();
    report.attempt = Some(number);
    report.matches = Some(Match {
        numbers: same == all,
        verdicts: changes.is_empty(),
    });
    let finding = match (changes.is_empty(), same == all) {
        (true, true) => format!("All {all} runs match it exactly."),
        (true, false) => format!(
            "Every verdict matches it, though the numbers of {} of {all} runs differ.",
            all - same
        ),
        (false, _) => format!("This run DOES NOT MATCH it:{}", changes.concat()),
    };
    format!("This card is on record as attempt {number}, which is left as it was. {finding}")
}

pub(super) fn work(
    card: &Card,
    sitting: &mut Sitting<'_>,
    fleet: &dyn Fleet,
    is_stopped: &(dyn Fn() -> bool + Sync),
) -> Result<Option<Finished>, Error> {
    let (done, all) = sitting.runs();
    eprintln!(
        "Running {}: {} of {all} runs to do, in {}",
        card.text.name,
        all - done,
        sitting.folder().display()
    );
    let show_left = |state: &ProgressState, text: &mut dyn std::fmt::Write| {
        let _ = text.write_str(&time_left(state.elapsed(), state.fraction().into()));
    };
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {left}")
        .expect("the template is fixed")
        .with_key("left", show_left);
    let bar = ProgressBar::new(BAR_LENGTH).with_style(style);
    let finished = sitting.run(fleet, &|share, outcomes| {
        bar.set_position((share * BAR_LENGTH as f64) as u64);
        for run in outcomes {
            let name = format!("{}, seed {}", run.arm, run.seed);
            match &run.failure {
                Some(cause) => bar.suspend(|| eprintln!("FAILED {name}: {cause}")),
                // A log file gets a line for each run, since it cannot show a bar.
                None if !std::io::stderr().is_terminal() => {
                    let left = time_left(bar.elapsed(), share);
                    eprintln!(
                        "{:>4.0}%  {left}  {name}: {:.1} s",
                        100.0 * share,
                        run.seconds
                    );
                }
                None => {}
            }
        }
        match is_stopped() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    });
    bar.finish_and_clear();
    finished
}

/// By the mean pace, since arms differ too much in speed for the recent pace to tell.
fn time_left(elapsed: Duration, share: f64) -> String {
    let left = Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - share) / share);
    left.map_or(String::new(), |left| {
        format!("{:#} left", HumanDuration(left))
    })
}
