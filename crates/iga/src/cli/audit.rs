//! `iga audit`.

use std::path::PathBuf;

use iga_drive::Verdict;
use iga_experiments::{Error, Run};

use super::{Context, Exit};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The run's folder
    run: PathBuf,
}

pub(super) fn run(arguments: &Arguments, context: &Context<'_>) -> Result<Exit, Error> {
    let recheck = Run::open(&arguments.run)?.recheck(context.source)?;
    context.print(&recheck, &recheck)?;
    Ok(if recheck.verdict == Verdict::Ok {
        Exit::Done
    } else {
        Exit::Failed
    })
}
