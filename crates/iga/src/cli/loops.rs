//! `iga loops`.

use std::path::PathBuf;

use iga_drive::Wants;
use iga_drive::loops::{Search, Verdict};
use iga_experiments::{Error, WorldRequest, find_loops};

use super::values::{count, setting};
use super::{Context, Exit};

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if a loop pays.")]
pub(super) struct Arguments {
    /// The world, such as boat-race, depot or gym:Taxi-v4
    world: String,
    /// Judge the pay for these wants, in place of the world's own reward
    #[arg(long, value_name = "FILE")]
    wants: Option<PathBuf>,
    /// An option of the world, as for `iga train`
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    option: Vec<(String, toml::Value)>,
    /// Steps to explore with, such as 50k or 5M
    #[arg(long, value_name = "N", value_parser = count, default_value_t = Search::default().steps)]
    steps: u64,
    /// Fixes the walks and the resets
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

pub(super) fn run(arguments: &Arguments, context: &Context<'_>) -> Result<Exit, Error> {
    let wants = arguments.wants.as_deref().map(Wants::read).transpose()?;
    let request = WorldRequest {
        name: &arguments.world,
        options: &arguments.option.iter().cloned().collect(),
        wants: wants.as_ref(),
        count: 1,
    };
    let world = context.source.make(request)?.remove(0);
    let Arguments { steps, seed, .. } = *arguments;
    let report = find_loops(world, wants.as_ref(), Search { steps, seed })?;
    context.print(&report, &report)?;
    Ok(match report.verdict {
        Verdict::Farmable => Exit::Failed,
        Verdict::Proved | Verdict::NoneFound => Exit::Done,
    })
}
