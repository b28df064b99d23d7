//! `iga verdicts`, and how a judgement is put into words.

use std::path::Path;

use iga_drive::grouped;
use iga_experiments::Error;
use iga_experiments::cards::{
    Attempt, Column, Estimate, GateKind, JudgedGate, Judgement, Provenance, Results, Verdict,
    choose_from,
};
use iga_experiments::stats::Interval;
use serde::Serialize;

use super::shipped::{self, CARDS, RESULTS};
use super::{Context, Exit};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Only this card
    card: Option<String>,
    /// Show every attempt whole, with each arm's metrics and their intervals
    #[arg(long)]
    full: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    card: &'a str,
    gate: &'a str,
    kind: GateKind,
    value: Option<f64>,
    threshold: f64,
    verdict: Verdict,
}

#[derive(Serialize)]
struct Judged<'a> {
    card: &'a str,
    attempt: u32,
    is_latest: bool,
    /// How the card has changed since its latest attempt.
    edit: Option<String>,
    seeds: &'a [u64],
    #[serde(flatten)]
    provenance: &'a Provenance,
    #[serde(flatten)]
    judgement: Judgement,
}

pub(super) fn run(arguments: &Arguments, context: &Context<'_>) -> Result<Exit, Error> {
    let unpacked;
    let mut all = open_all(Path::new(RESULTS))?;
    if all.is_empty() {
        eprintln!(
            "There are no results in {RESULTS}/ here, so these are the ones that come with iga."
        );
        unpacked = shipped::unpack()?;
        all = open_all(&unpacked.path().join(RESULTS))?;
    }
    let mut attempts: Vec<_> = all.iter().flat_map(judge_all).collect();
    let judged: Vec<_> = attempts
        .iter()
        .filter(|it| it.is_latest)
        .map(|it| it.card)
        .collect();
    let mut waiting = shipped::names(Path::new(CARDS), ".toml");
    waiting.retain(|name| !judged.contains(&name.as_str()) && arguments.card.is_none());
    if let Some(name) = &arguments.card {
        attempts.retain(|it| it.card == name);
        if attempts.is_empty() {
            let choices = choose_from(name, judged);
            return Err(Error::Refused(format!(
                "no card named `{name}` has results; {choices}"
            )));
        }
    }

    let latest = attempts.iter().filter(|it| it.is_latest);
    let standing: Vec<_> = latest
        .clone()
        .flat_map(|it| it.judgement.gates.clone())
        .collect();
    let waiting = waiting.iter().map(|name| format!("{name}: not judged yet"));
    let parts = attempts
        .iter()
        .map(|it| describe(it, arguments.full))
        .chain(waiting);
    let text = paragraphs(parts.chain([format!("In all: {}.", tally(&standing))]));
    match arguments.full {
        true => context.print(&attempts, text)?,
        false => context.print(&latest.clone().flat_map(rows).collect::<Vec<_>>(), text)?,
    }
    let mut exit = Exit::Done;
    for edit in latest.filter_map(|it| it.edit.as_ref()) {
        eprintln!("warning: a card was edited after its run: {edit}");
        exit = Exit::Failed;
    }
    Ok(exit)
}

fn open_all(folder: &Path) -> Result<Vec<Results>, Error> {
    let open = |name: &String| Results::open(&folder.join(name));
    let mut all = shipped::names(folder, "")
        .iter()
        .map(open)
        .collect::<Result<Vec<_>, _>>()?;
    all.retain(|results| results.latest().is_some());
    Ok(all)
}

fn judge_all(results: &Results) -> Vec<Judged<'_>> {
    fn judge<'a>(results: &Results, attempt: &'a Attempt) -> Judged<'a> {
        let is_latest = attempt.number as usize == results.attempts.len();
        let standing = is_latest.then(|| results.judge()).flatten();
        Judged {
            card: &attempt.card.text.name,
            attempt: attempt.number,
            is_latest,
            edit: results.edit().filter(|_| is_latest),
            seeds: &attempt.card.seeds.judged,
            provenance: &attempt.provenance,
            judgement: standing.unwrap_or_else(|| attempt.judge()),
        }
    }
    results
        .attempts
        .iter()
        .map(|attempt| judge(results, attempt))
        .collect()
}

fn rows<'a>(judged: &'a Judged<'_>) -> impl Iterator<Item = Row<'a>> {
    judged.judgement.gates.iter().map(|it| Row {
        card: judged.card,
        gate: &it.gate.name,
        kind: it.gate.kind,
        value: it.value,
        threshold: it.threshold,
        verdict: it.verdict,
    })
}

fn describe(judged: &Judged<'_>, full: bool) -> String {
    let Judged {
        card,
        attempt,
        judgement,
        ..
    } = judged;
    let mut shown = judgement.gates.clone();
    // Of an attempt that was superseded, what matters is why.
    shown.retain(|it| full || judged.is_latest || it.verdict != Verdict::Pass);
    let superseded = if judged.is_latest {
        ""
    } else {
        " (superseded)"
    };
    let (tally, costs) = (
        tally(&judgement.gates),
        costs(judged.seeds.len(), judged.provenance),
    );
    let edit = judged.edit.iter().map(|edit| format!("\nEDITED: {edit}"));
    paragraphs([
        format!(
            "{card}, attempt {attempt}{superseded}: {tally}\n{costs}{}",
            edit.collect::<String>()
        ),
        if full {
            estimates(&judgement.estimates)
        } else {
            String::new()
        },
        gates(&shown, true),
        failures(&judgement.failures),
    ])
}

pub(super) fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    parts.join("\n\n")
}

pub(super) fn tally(gates: &[JudgedGate]) -> String {
    let count = |verdict| gates.iter().filter(|gate| gate.verdict == verdict).count();
    let [passed, missed, open] = [Verdict::Pass, Verdict::Miss, Verdict::Inconclusive].map(count);
    format!("{passed} passed, {missed} missed, {open} inconclusive")
}

pub(super) fn costs(seeds: usize, provenance: &Provenance) -> String {
    let commit = provenance.commit.as_ref().map_or(String::new(), |commit| {
        let dirty = if commit.ends_with("-dirty") {
            " with changes"
        } else {
            ""
        };
        format!(", at commit {commit:.10}{dirty}")
    });
    let (plural, steps) = (if seeds == 1 { "" } else { "s" }, grouped(provenance.steps));
    format!(
        "{seeds} seed{plural}, {steps} steps of training, {:.0} s{commit}",
        provenance.wall_seconds
    )
}

/// Each gate with its figures. Where they are not `final`, as on development seeds, none reads as a verdict.
pub(super) fn gates(gates: &[JudgedGate], are_final: bool) -> String {
    let entry = |judged: &JudgedGate| {
        let word = match (judged.verdict, are_final) {
            (Verdict::Pass, true) => "PASS",
            (Verdict::Miss, true) => "MISS",
            (Verdict::Inconclusive, true) => "INCONCLUSIVE",
            (Verdict::Pass, false) => "on course",
            (_, false) => "off course",
        };
        let gate = &judged.gate;
        let whose = if gate.column == Column::Original {
            ", the original's"
        } else {
            ""
        };
        let value = judged
            .value
            .map_or("no value".into(), |it| with_interval(it, judged.interval));
        let sign = judged
            .sign_p
            .map_or(String::new(), |p| format!(", sign p = {}", four_digits(p)));
        let lines = [
            Some(format!("  {word:<13}{} ({}{whose})", gate.name, gate.kind)),
            Some(format!("{}: {value}{sign}", gate.test())),
            judged.note.clone(),
            gate.original
                .as_ref()
                .map(|found| format!("the original: {found}")),
        ];
        Vec::from_iter(lines.into_iter().flatten()).join(&format!("\n{:15}", ""))
    };
    gates.iter().map(entry).collect::<Vec<_>>().join("\n")
}

pub(super) fn estimates(estimates: &[Estimate]) -> String {
    let widest = |name: fn(&Estimate) -> &str| {
        estimates
            .iter()
            .map(|it| name(it).len())
            .fold(6, usize::max)
    };
    let (arms, metrics) = (widest(|it| &it.arm), widest(|it| &it.metric));
    let line = |arm: &str, metric: &str, mean: &str, iqm: &str| {
        format!("  {arm:<arms$}  {metric:<metrics$}  {mean:>9}  {iqm}")
    };
    let row = |it: &Estimate| {
        line(
            &it.arm,
            &it.metric,
            &four_digits(it.mean),
            &with_interval(it.iqm, it.interval),
        )
    };
    let titles = estimates
        .first()
        .map(|_| line("arm", "metric", "mean", "interquartile mean [95% interval]"));
    titles
        .into_iter()
        .chain(estimates.iter().map(row))
        .collect::<Vec<_>>()
        .join("\n")
}

pub(super) fn failures(failures: &[String]) -> String {
    let lines: Vec<_> = failures
        .iter()
        .map(|it| format!("  FAILED RUN   {it}"))
        .collect();
    lines.join("\n")
}

fn with_interval(value: f64, interval: Option<Interval>) -> String {
    match interval {
        Some(Interval { low, high }) => {
            format!(
                "{} [{}, {}]",
                four_digits(value),
                four_digits(low),
                four_digits(high)
            )
        }
        None => four_digits(value),
    }
}

/// Four significant digits, so that a near miss does not print as its threshold.
fn four_digits(value: f64) -> String {
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    match rounded.abs() {
        0.0 => "0".into(),
        1e-4..1e9 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}
