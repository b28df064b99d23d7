//! `iga propose`.

use std::path::PathBuf;

use iga_demonstrations::{Choice, Log, check_size, propose};
use iga_experiments::Error;

use super::{Context, Exit};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// CSV files of demonstrations, with a column for each sense and a row for each reading
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
    /// Files of lives that show what not to do
    #[arg(long, value_name = "LOG", num_args = 1..)]
    bad: Vec<PathBuf>,
    /// Use only these senses; one named without a `*` is taken to matter
    #[arg(long, value_name = "SENSE", num_args = 1..)]
    senses: Vec<String>,
    /// Leave these senses out
    #[arg(long, value_name = "SENSE", num_args = 1..)]
    ignore: Vec<String>,
    /// Also save the wants in this new file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub(super) fn run(arguments: Arguments, context: &Context<'_>) -> Result<Exit, Error> {
    if let Some(path) = arguments.out.as_ref().filter(|it| it.exists()) {
        return Err(Error::at(
            path,
            "this file exists, and may hold your edits; give --out a new name",
        ));
    }
    let refused = |cause: iga_demonstrations::Error| Error::Refused(cause.to_string());
    let (mut logs, mut readings) = (Vec::new(), 0);
    for (paths, is_bad) in [(&arguments.logs, false), (&arguments.bad, true)] {
        for path in paths {
            let log = Log::read(path).map_err(refused)?;
            readings += log.rows * log.columns.len();
            check_size(&log.name, log.columns.len(), readings).map_err(refused)?;
            logs.push(Log { is_bad, ..log });
        }
    }
    let choice = Choice {
        senses: arguments.senses,
        ignore: arguments.ignore,
    };
    let proposal = propose(logs, &choice).map_err(refused)?;
    for doubt in &proposal.doubts {
        eprintln!("warning: {doubt}");
    }
    if let Some(path) = &arguments.out {
        iga_learn::create_file(path, proposal.text.as_bytes())
            .map_err(|cause| Error::at(path, cause))?;
        eprintln!("Wrote {}", path.display());
    }
    context.print(&proposal, proposal.text.trim_end())?;
    Ok(Exit::Done)
}
