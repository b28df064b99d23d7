//! `iga replay`.

use std::path::PathBuf;

use iga_drive::grouped;
use iga_experiments::replay::{Cut, Replay};
use iga_experiments::{Error, Run};

use super::values::file_ending;
use super::{Context, Exit};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The run's folder
    run: PathBuf,
    /// A second run, to show beside the first
    other_run: Option<PathBuf>,
    /// The GIF to write, or to replace
    #[arg(long, value_name = "FILE", value_parser = file_ending("gif"))]
    gif: PathBuf,
    /// Which of the recorded lives to show
    #[arg(long, value_name = "N", default_value_t = Cut::default().life)]
    life: usize,
    /// The first step to show
    #[arg(long, value_name = "STEP", default_value_t = Cut::default().from)]
    from: usize,
    /// The last step to show [default: the life's last]
    #[arg(long, value_name = "STEP")]
    to: Option<usize>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value_t = Cut::default().fps)]
    fps: u16,
}

pub(super) fn run(arguments: &Arguments, context: &Context<'_>) -> Result<Exit, Error> {
    let &Arguments {
        life,
        from,
        to,
        fps,
        ..
    } = arguments;
    let run = Run::open(&arguments.run)?;
    let other = arguments.other_run.as_deref().map(Run::open).transpose()?;
    let cut = Cut {
        life,
        from,
        to,
        fps,
    };
    let replay = Replay::film(&run, other.as_ref(), cut, context.source)?;
    replay.save(&arguments.gif)?;

    let file = arguments.gif.to_string_lossy();
    let size = grouped(replay.gif.len().div_ceil(1000) as u64);
    let mut text = format!(
        "Wrote {file} ({size} kB): life {life}, steps {} to {}",
        replay.from, replay.to
    );
    text += &match replay.stride {
        1 => ".".into(),
        stride => format!(", {stride} steps a frame. Use --from and --to to see every step."),
    };
    for reason in &replay.undrawn {
        text += &format!("\nOnly the agenda and senses are shown for {reason}");
    }
    let mut result = serde_json::json!(replay);
    result["gif"] = file.into();
    context.print(&result, text)?;
    Ok(Exit::Done)
}
