//! `iga report`.

use std::path::{Path, PathBuf};

use iga_experiments::cards::Results;
use iga_experiments::report::Report;
use iga_experiments::{Error, Run};

use super::values::file_ending;
use super::{Context, Exit, card, shipped};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A run's folder, or a card's name or file
    #[arg(value_name = "RUN|CARD")]
    subject: PathBuf,
    /// The page to write, or to replace [default: a new file]
    #[arg(long, value_name = "FILE", value_parser = file_ending("html"))]
    out: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments, context: &Context<'_>) -> Result<Exit, Error> {
    let subject = &arguments.subject;
    let (report, folder, name) = if names_a_card(subject) {
        let shipped = shipped::unpack()?;
        let (card, results) =
            card::find(&subject.to_string_lossy(), shipped.path()).map_err(|cause| {
                Error::Refused(format!(
                    "there is no run in {}, and no card to read: {cause}",
                    subject.display()
                ))
            })?;
        let report = Report::of_card(&card, &Results::open(&results)?)?;
        (report, Path::new(""), card.text.name)
    } else {
        let report = Report::of_run(&Run::open(subject)?, context.source)?;
        (report, subject.as_path(), "report".into())
    };
    let path = match &arguments.out {
        Some(path) => report.save(path).map(|()| path.clone())?,
        None => report.save_new(folder, &name)?,
    };
    let file = path.to_string_lossy();
    context.print(
        &serde_json::json!({ "report": file }),
        format!("Wrote {file}"),
    )?;
    Ok(Exit::Done)
}

/// A TOML file, or a bare name that is not a run's folder.
fn names_a_card(subject: &Path) -> bool {
    let is_bare = subject.file_name() == Some(subject.as_os_str());
    !Run::exists(subject) && (is_bare || subject.extension().is_some_and(|it| it == "toml"))
}
