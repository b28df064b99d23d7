//! `iga discover`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use iga_discovery::Findings;
use iga_drive::grouped;
use iga_experiments::{Discovery, Error, Recipe, Run};
use serde::Serialize;

use super::values::{count, shell_word};
use super::{Context, Exit};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A finished run in a world with symbolic observations
    run: PathBuf,
    /// The wants file to write, which must be new [default: next.wants in the run's folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Steps to record, such as 500k [default: a tenth of the run's, from 100k to 2M]
    #[arg(long, value_name = "N", value_parser = count)]
    steps: Option<u64>,
}

#[derive(Serialize)]
struct Written<'a> {
    file: std::borrow::Cow<'a, str>,
    #[serde(flatten)]
    findings: &'a Findings,
}

pub(super) fn run(arguments: &Arguments, context: &Context<'_>) -> Result<Exit, Error> {
    let run = Run::open(&arguments.run)?;
    let file = (arguments.out.clone()).unwrap_or_else(|| arguments.run.join("next.wants"));
    Discovery::check_place(&file)?;
    eprintln!("Recording new lives, with a few actions swapped at random");
    let discovery = run.discover(context.source, arguments.steps, || Ok(()))?;
    discovery.save(&file)?;

    let findings = &discovery.findings;
    let (lives, steps) = (grouped(findings.lives), grouped(findings.steps));
    let mut text =
        format!("What the agent causes and no want seeks, from {lives} lives ({steps} steps)\n");
    for event in findings.proposed() {
        let share = 100.0 * event.evidence.lives;
        let _ = writeln!(text, "  {share:>3.0}% of lives  {}", event.occasion);
    }
    let (rejected, shown) = (findings.rejected(), file.display());
    let _ = match findings.proposed().next() {
        None => write!(
            text,
            "  nothing\n{rejected}\n\nWrote {shown}. More --steps may show rarer events."
        ),
        Some(_) => write!(
            text,
            "{rejected}\n\nRead and edit {shown}, then train the next generation with:\n  {}",
            next_command(&run, &file, context)
        ),
    };
    let file = file.to_string_lossy();
    context.print(&Written { file, findings }, text)?;
    Ok(Exit::Done)
}

/// The command that trains on `file` as `run` was trained.
fn next_command(run: &Run, file: &Path, context: &Context<'_>) -> String {
    let (recipe, folder) = (run.recipe(), run.folder());
    let usual = context.source.recipe(&recipe.world);
    let mut command = format!("iga train {}", shell_word(&recipe.world));
    let mut add = |flag: &str, value: &str| _ = write!(command, " {flag} {}", shell_word(value));
    add("--wants", &file.to_string_lossy());
    add("--from", &folder.to_string_lossy());
    if recipe.senses.is_some() {
        add(
            "--senses",
            &folder.join("senses.safetensors").to_string_lossy(),
        );
    }
    if recipe.task_reward != usual.task_reward {
        add("--task-reward", &recipe.task_reward.to_string());
    }
    let learner = |it: &Recipe| toml::Table::try_from(&it.learner).unwrap_or_default();
    for (flag, own, usual) in [
        ("--option", &recipe.options, &usual.options),
        ("--set", &learner(recipe), &learner(&usual)),
    ] {
        let changed = own
            .iter()
            .filter(|&(name, value)| usual.get(name) != Some(value));
        changed.for_each(|(name, value)| add(flag, &format!("{name}={value}")));
    }
    command
}
