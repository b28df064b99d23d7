//! `iga lab audit` and `iga lab loops`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use iga_drive::Wants;
use iga_drive::loops::Verdict;
use iga_experiments::Error;
use iga_experiments::lab::{Circuit, Naive, SchemaFlinch, SchemaSenses, SenseAudit, read_schemas};
use serde::Serialize;

use super::super::values::count;
use super::{Choice, Context, Exit};

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if they earn no sense or, with --flinch, no veto.")]
pub(in crate::cli) struct Rules {
    /// Rules that `iga lab learn --out` wrote, edited or not
    file: PathBuf,
    #[command(flatten)]
    life: Choice,
    /// Also audit them as a flinch, which needs the enemy of l4
    #[arg(long)]
    flinch: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if a loop pays.")]
pub(in crate::cli) struct Loops {
    /// The wants, which may name `experiments`
    #[arg(long, value_name = "FILE", required_unless_present = "naive")]
    wants: Option<PathBuf>,
    /// Search a naive reward instead: pick_up or forgetful
    #[arg(long, value_name = "NAME", conflicts_with = "wants", value_parser = naive)]
    naive: Option<Naive>,
    /// Steps to explore with, such as 50k or 5M
    #[arg(long, value_name = "N", value_parser = count, default_value_t = Circuit::STEPS)]
    steps: u64,
    /// The life, which fixes the looks
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

#[derive(Serialize)]
struct Audited<'a> {
    senses: Vec<&'static str>,
    audits: &'a [SenseAudit],
    #[serde(skip_serializing_if = "Option::is_none")]
    flinch: Option<BTreeMap<&'static str, f64>>,
}

pub(super) fn rules(arguments: &Rules, context: &Context<'_>) -> Result<Exit, Error> {
    let (life, (schemas, _)) = (arguments.life.life()?, read_schemas(&arguments.file)?);
    let senses = SchemaSenses::audited(&schemas, &life);
    let mut audited = Audited {
        senses: senses.names().collect(),
        audits: senses.audits(),
        flinch: None,
    };
    let (mut text, mut passed) = (format!("As senses\n{senses}"), !audited.senses.is_empty());
    if arguments.flinch {
        let (audit, flinch) = SchemaFlinch::attempt(schemas, &life)?;
        (audited.flinch, passed) = (Some(audit.figures().into()), flinch.is_some());
        text += &format!("\n\nAs a flinch\n{audit}");
    }
    context.print(&audited, text)?;
    Ok(if passed { Exit::Done } else { Exit::Failed })
}

pub(super) fn loops(arguments: &Loops, context: &Context<'_>) -> Result<Exit, Error> {
    let wants = arguments.wants.as_deref().map(Wants::read).transpose()?;
    let circuit = Circuit::new(arguments.seed, arguments.naive)?;
    let report = circuit.search(wants.as_ref(), arguments.steps)?;
    context.print(&report, &report)?;
    Ok(match report.verdict {
        Verdict::Farmable => Exit::Failed,
        Verdict::Proved | Verdict::NoneFound => Exit::Done,
    })
}

fn naive(name: &str) -> Result<Naive, serde_json::Error> {
    serde_json::from_value(name.into())
}
