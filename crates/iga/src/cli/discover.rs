//! `iga discover`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use iga_discovery::Findings;
use iga_drive::grouped;
use iga_experiments::{Discovery, Error, Run};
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
    /// Steps to record, such as 500k [default: a tenth of the run's, from 50k to 2M]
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
    if findings.proposed().next().is_none() {
        text += "  nothing; more --steps may show rarer events\n";
    }
    let _ = write!(
        text,
        "{}\n\nRead and edit {}, then train the next generation with:\n  {}",
        findings.rejected(),
        file.display(),
        next_command(&run, &file, context)
    );
    let file = file.to_string_lossy();
    context.print(&Written { file, findings }, text)?;
    Ok(Exit::Done)
}

fn next_command(run: &Run, file: &Path, context: &Context<'_>) -> String {
    let (recipe, path) = (run.recipe(), |path: &Path| {
        shell_word(&path.to_string_lossy())
    });
    let (world, usual) = (
        shell_word(&recipe.world),
        context.source.recipe(&recipe.world),
    );
    let mut command = format!(
        "iga train {world} --wants {} --from {}",
        path(file),
        path(run.folder())
    );
    for (name, value) in &recipe.options {
        if usual.options.get(name) != Some(value) {
            let _ = write!(
                command,
                " --option {}",
                shell_word(&format!("{name}={value}"))
            );
        }
    }
    command
}
