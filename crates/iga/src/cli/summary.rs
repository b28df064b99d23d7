//! The closing summary of a run: what was wanted, what happened, what the audit found.

use std::fmt::Write;

use iga_drive::{EventKind, TRACE_LEN, Wants, grouped};
use iga_experiments::{
    Error, IMAGINED_MEASURES, Measures, Recording, Run, Summary, account_of_holds, figure,
    own_measures,
};

use super::values::shell_word;

const WANTS_SHOWN: usize = 12;
const AGENDA_SHOWN: usize = 6;
const EVENTS_SHOWN: usize = 4;
const THOUGHTS_SHOWN: usize = 6;

/// The few figures that best show how training is going.
pub(super) fn headline(measures: &Measures) -> Vec<(&str, f64)> {
    let general = [
        ("length", "steps a life"),
        ("drive_reward", "pay"),
        ("task_reward", "own reward"),
    ];
    let general = general
        .into_iter()
        .filter_map(|(name, label)| Some((label, *measures.get(name)?)));
    let own = own_measures(measures)
        .into_iter()
        .map(|name| (name, measures[name]));
    own.take(1).chain(general).collect()
}

pub(super) fn describe(run: &Run, summary: &Summary) -> Result<String, Error> {
    let (steps, seconds) = (grouped(summary.steps), figure(summary.seconds));
    let account = match run.recipe().imagination {
        Some(_) => of_imagination(run, summary)?,
        None => of_wants(run, summary)?,
    };
    let (world, folder) = (&summary.world, shell_word(&run.folder().to_string_lossy()));
    Ok(format!(
        "Trained {world} for {steps} steps in {seconds} s.\n{account}\n\
         The run is in {folder}. Check it again with: iga audit {folder}"
    ))
}

fn of_imagination(run: &Run, summary: &Summary) -> Result<String, Error> {
    let settings = run.recipe().agent_settings()?.unwrap_or_default();
    let mut text = String::from("\nWhat was wanted\n  targets of the agent's own imagining");
    _ = writeln!(text, ", vetoed above a danger of {:.3}", settings.veto);
    text += "  The world's own reward was recorded, and never paid.\n";
    text += &before_and_after(summary, &IMAGINED_MEASURES);
    if let Some(episode) = run.lives()?.first().and_then(|it| it.episode.as_ref()) {
        let events = episode
            .events
            .iter()
            .filter(|it| it.kind != EventKind::Began);
        let lines = Vec::from_iter(events.map(|it| format!("step {}: {}", it.step, it.text)));
        text += "\nHow the first of those lives began\n";
        text += &listed(lines.iter().map(String::as_str), THOUGHTS_SHOWN);
    }
    if let Some(bands) = &run.recipe().bands {
        text += "\nWhat the bands passed\n";
        text += &listed(bands.audit().to_string().lines(), usize::MAX);
    }
    text += "\nWhat the audit found, over all of training\n";
    Ok(text + &listed(account_of_holds(&summary.ledger).lines(), usize::MAX))
}

fn of_wants(run: &Run, summary: &Summary) -> Result<String, Error> {
    let wants = summary.wants()?;
    let mut text = String::from("\nWhat was wanted\n");
    if let Some(written) = &run.recipe().wants {
        text += &listed(Wants::parse(written)?.to_string().lines(), 2 * WANTS_SHOWN);
    }
    match run.recipe().task_reward {
        0.0 if wants.is_empty() => text += "  nothing\n",
        0.0 => text += "  The world's own reward was recorded, and never paid.\n",
        weight => _ = writeln!(text, "  the world's own reward, at a weight of {weight}"),
    }
    text += &happened(summary, !wants.is_empty());
    text += &achievements(&summary.after);
    if !wants.is_empty() {
        text += &by_want(&wants, &summary.after);
        if let Some(recording) = run
            .lives()?
            .first()
            .and_then(|life| life.recording.as_ref())
        {
            text += &one_life(recording, &wants)?;
        }
        let audit = summary.ledger.to_string().replace('\n', "\n  ");
        _ = writeln!(
            text,
            "\nWhat the audit found, over all of training\n  {audit}"
        );
        if summary.ledger.assumed_deaths > 0 {
            text +=
                "  If ending a life is the goal here, say so with a `reach` that arrives then,\n";
            text += "  or in a Gymnasium environment with `--option termination=success`.\n";
        }
    }
    if let Some(flinch) = &run.recipe().armed {
        let audit = flinch.audit().to_string().replace('\n', "\n  ");
        _ = writeln!(text, "\nWhat armed the flinch\n  {audit}");
    }
    Ok(text)
}

fn happened(summary: &Summary, has_wants: bool) -> String {
    let Summary { before, after, .. } = summary;
    let mut rows: Vec<(&str, &str)> = own_measures(after)
        .into_iter()
        .map(|name| (name, name))
        .collect();
    rows.push(("length", "steps lived"));
    let shares = [
        ("died", "share that died"),
        ("succeeded", "share that succeeded"),
    ];
    let is_seen = |name: &str| {
        [before, after]
            .iter()
            .any(|it| it.get(name).is_some_and(|&share| share > 0.0))
    };
    rows.extend(shares.into_iter().filter(|(name, _)| is_seen(name)));
    rows.push(("task_reward", "the world's own reward"));
    rows.extend(has_wants.then_some(("drive_reward", "pay from the wants")));
    before_and_after(summary, &rows)
}

/// A table of these measures, each with its label.
fn before_and_after(summary: &Summary, rows: &[(&str, &str)]) -> String {
    let (before, after, lives) = (&summary.before, &summary.after, summary.lives);
    let title = format!("What happened, as means over {lives} fresh lives");
    let mut text = format!("\n{title:<48} {:>8} {:>8}\n", "before", "after");
    for &(name, label) in rows {
        let [before, after] =
            [before, after].map(|it| it.get(name).map_or("-".into(), |&value| figure(value)));
        _ = writeln!(text, "  {label:<46} {before:>8} {after:>8}");
    }
    text
}

fn achievements(measures: &Measures) -> String {
    let rate = |(name, &rate): (&String, &f64)| {
        Some((name.strip_prefix("achievements.")?.to_string(), rate))
    };
    let mut rates: Vec<(String, f64)> = measures.iter().filter_map(rate).collect();
    if rates.is_empty() {
        return String::new();
    }
    rates.sort_by(|a, b| b.1.total_cmp(&a.1));
    let cells: Vec<_> = rates
        .iter()
        .map(|(name, rate)| format!("{:>4.0}% {name:<20}", 100.0 * rate))
        .collect();
    let rows: String = cells
        .chunks(3)
        .map(|row| format!(" {}\n", row.concat().trim_end()))
        .collect();
    format!("\nAchievements, as shares of those lives\n{rows}")
}

fn by_want(wants: &Wants, measures: &Measures) -> String {
    let measure = |kind: &str, name: &str| measures.get(&format!("{kind}.{name}")).copied();
    let mut rows: Vec<(bool, f64, String)> = Vec::new();
    for (want, name) in wants.iter().zip(wants.names()) {
        let pay = measure("pay", &name).unwrap_or(0.0);
        let outcome = match (measure("in_range", &name), measure("done", &name)) {
            (Some(share), _) => format!("  in range {:.0}% of the time", 100.0 * share),
            (_, Some(share)) if share > 0.0 => {
                let step = measure("done_at", &name).unwrap_or(0.0);
                format!(
                    "  done in {:.0}% of lives, about step {step:.0}",
                    100.0 * share
                )
            }
            _ => String::new(),
        };
        rows.push((
            want.verb().is_cost(),
            pay,
            format!("{name:<46} {:>8}{outcome}", figure(pay)),
        ));
    }
    if rows.len() > WANTS_SHOWN {
        rows.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.abs().total_cmp(&a.1.abs())));
    }
    format!(
        "\nPay a life, by want\n{}",
        listed(rows.iter().map(|row| row.2.as_str()), WANTS_SHOWN)
    )
}

fn one_life(recording: &Recording, wants: &Wants) -> Result<String, Error> {
    let halfway = recording.steps.len() / 2;
    let (mut agenda, mut events) = (String::new(), Vec::new());
    recording.replay(wants.clone(), |step, drive, _| {
        if step == halfway {
            (agenda, events) = (drive.agenda(0), drive.trace(TRACE_LEN));
        }
    })?;
    events.retain(|event| !matches!(event.kind, EventKind::Began | EventKind::Held));
    let recent = events[events.len().saturating_sub(EVENTS_SHOWN)..].iter();
    let recent: Vec<_> = recent
        .map(|event| format!("step {}: {}", event.step, event.text))
        .collect();
    let mut text = format!("\nThe agenda at step {halfway} of the first of those lives\n");
    text += &listed(agenda.lines(), AGENDA_SHOWN);
    if !recent.is_empty() {
        text += "and what led up to it\n";
        text += &listed(recent.iter().map(String::as_str), EVENTS_SHOWN);
    }
    Ok(text)
}

/// The first few lines, indented, and a count of the rest.
fn listed<'a>(mut lines: impl Iterator<Item = &'a str>, most: usize) -> String {
    let mut text: String = lines
        .by_ref()
        .take(most)
        .map(|line| format!("  {line}\n"))
        .collect();
    match lines.count() {
        0 => {}
        more => _ = writeln!(text, "  and {more} more"),
    }
    text
}
