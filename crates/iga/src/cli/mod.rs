//! The command line. Progress goes to stderr and results to stdout.

/// Stands in for the standard macro, which would panic in mid-run if a log's disk filled.
macro_rules! eprintln {
    ($($line:tt)*) => {{
        let line = format!($($line)*) + "\n";
        let _ = std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes());
    }};
}

mod audit;
mod card;
mod check;
mod discover;
mod interrupt;
mod lab;
mod loops;
mod propose;
mod replay;
mod report;
mod shipped;
mod summary;
mod train;
mod trial;
mod values;
mod verdicts;

use std::ffi::OsString;
use std::io::Write;

use clap::{Parser, Subcommand};
use iga_experiments::cards::Fleet;
use iga_experiments::{Error, WorldSource};
use serde::Serialize;

pub use trial::{Trial, Tried};

/// State wants as text and pay an agent a reward that cannot be farmed.
#[derive(Parser)]
#[command(name = "iga", bin_name = "iga", version, arg_required_else_help = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Train an agent on wants, or the imagining agent in a toy world, then show what it did and audit its pay
    Train(Box<train::Arguments>),
    /// Read wants back in plain words, or point at the mistake
    Check(check::Arguments),
    /// Propose wants from the readings of demonstrated lives, for you to edit or accept
    Propose(propose::Arguments),
    /// Check a finished run's pay again, or probe a toy world's evaluators and calibrate its veto
    Audit(audit::Arguments),
    /// Find the events that a trained agent causes, and propose them as senses and wants
    Discover(discover::Arguments),
    /// List or run registered experiments
    #[command(subcommand)]
    Card(card::Command),
    /// Work out every gate again from the per-seed results
    Verdicts(verdicts::Arguments),
    /// Write one self-contained HTML page about a run or a card
    Report(report::Arguments),
    /// Make a GIF of an agent beside its live agenda, or of two runs side by side
    Replay(replay::Arguments),
    /// Show how a world's own reward, or the pay for wants, can be farmed
    Loops(loops::Arguments),
    /// Play the Lab's puzzles, or let the scientist learn their rules
    #[command(subcommand)]
    Lab(lab::Command),
}

/// How a command ended, as its exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    /// It ran, and what it checked did not hold.
    Failed = 1,
    /// It could not run.
    Refused = 2,
    Interrupted = 130,
}

/// Gives the fleet at the address that follows `--ray`.
pub type Connect<'a> = dyn Fn(&str) -> Result<Box<dyn Fleet>, Error> + Sync + 'a;

/// What every command works with.
struct Context<'a> {
    source: &'a dyn WorldSource,
    connect: &'a Connect<'a>,
    json: bool,
}

impl Context<'_> {
    /// Prints a result: `value` for scripts, or `text` for people.
    fn print(&self, value: &impl Serialize, text: impl std::fmt::Display) -> Result<(), Error> {
        let mut out = std::io::stdout().lock();
        let written = match self.json {
            true => serde_json::to_writer_pretty(&mut out, value).map_err(std::io::Error::from),
            false => write!(out, "{text}"),
        };
        match written.and_then(|()| writeln!(out)) {
            // A reader such as `head` has seen all that it wants.
            Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
                Err(Error::Refused(format!("cannot print the result: {cause}")))
            }
            _ => Ok(()),
        }
    }
}

/// Runs the command line, whose first argument is the program's name, and returns its exit code.
///
/// 0 is success, 1 a failed check, 2 an error and 130 an interrupt.
pub fn main(arguments: impl IntoIterator<Item = OsString>, source: &dyn WorldSource) -> u8 {
    let problem = "--ray needs Python; install `iga-drive[ray]` and use its `iga` command";
    main_with_fleet(arguments, source, &|_| Err(Error::Refused(problem.into())))
}

/// The same as [`main`], for a caller that can send a card's jobs to other machines.
pub fn main_with_fleet(
    arguments: impl IntoIterator<Item = OsString>,
    source: &dyn WorldSource,
    connect: &Connect<'_>,
) -> u8 {
    let Arguments { command, json } = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() {
                Exit::Refused
            } else {
                Exit::Done
            } as u8;
        }
    };
    let context = Context {
        source,
        connect,
        json,
    };
    let result = match command {
        Command::Train(arguments) => train::run(*arguments, &context),
        Command::Check(arguments) => check::run(&arguments, &context),
        Command::Propose(arguments) => propose::run(arguments, &context),
        Command::Audit(arguments) => audit::run(&arguments, &context),
        Command::Discover(arguments) => discover::run(&arguments, &context),
        Command::Card(command) => card::run(&command, &context),
        Command::Verdicts(arguments) => verdicts::run(&arguments, &context),
        Command::Report(arguments) => report::run(&arguments, &context),
        Command::Replay(arguments) => replay::run(&arguments, &context),
        Command::Loops(arguments) => loops::run(&arguments, &context),
        Command::Lab(command) => lab::run(&command, &context),
    };
    let exit = result.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        Exit::Refused
    });
    exit as u8
}
