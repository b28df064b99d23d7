//! `iga lab`.

mod audit;
mod learn;
mod play;
mod screen;
mod watch;
mod words;

use std::path::PathBuf;

use iga_experiments::Error;
use iga_worlds::lab::{LabError, Level, Life, ObjectSet, Palette, Settings};

use super::{Context, Exit};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Play a level at the keyboard, or with keys from a pipe
    Play(Choice),
    /// Watch a script solve a level, in the terminal or as a GIF
    Watch(watch::Arguments),
    /// Let the scientist live one life, then print its rules and score them
    Learn(learn::Learn),
    /// Score a file of rules, which alone answer one life's probes
    Score(learn::Score),
    /// Audit a file of rules as senses for wants, and as a flinch
    Audit(audit::Rules),
    /// Search every life of L0 for a loop that wants pay for
    Loops(audit::Loops),
}

pub(super) fn run(command: &Command, context: &Context<'_>) -> Result<Exit, Error> {
    match command {
        Command::Play(choice) => play::run(choice.life()?, context),
        Command::Watch(arguments) => watch::run(arguments, context),
        Command::Learn(arguments) => learn::learn(arguments, context),
        Command::Score(arguments) => learn::score(arguments, context),
        Command::Audit(arguments) => audit::rules(arguments, context),
        Command::Loops(arguments) => audit::loops(arguments, context),
    }
}

/// Which life to live.
#[derive(clap::Args)]
pub(super) struct Choice {
    /// l0 to l4, or mimic
    #[arg(default_value = "l1")]
    level: Level,
    /// The life, which fixes what each look does
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Which actions work: full, locomotion, no_carry or no_push
    #[arg(long, value_name = "NAME", default_value = "full", value_parser = palette)]
    palette: Palette,
    /// Deal the actions to the keys at random
    #[arg(long)]
    shuffle_actions: bool,
    /// Split the key's and the lantern's effects between them at random
    #[arg(long)]
    scramble: bool,
    /// Let episodes have dead objects and lax barriers
    #[arg(long)]
    faults: bool,
    /// A TOML file of kinds of object [default: the standard set]
    #[arg(long, value_name = "FILE")]
    objects: Option<PathBuf>,
}

impl Choice {
    fn life(&self) -> Result<Life, Error> {
        let refuse = |cause: LabError| Error::Refused(cause.to_string());
        let objects = self.objects.as_deref().map(ObjectSet::read);
        let settings = Settings {
            level: self.level,
            palette: self.palette,
            shuffle_actions: self.shuffle_actions,
            scramble: self.scramble,
            faults: self.faults,
            objects: objects.transpose().map_err(refuse)?.unwrap_or_default(),
        };
        Life::new(&settings, self.seed).map_err(refuse)
    }
}

fn palette(name: &str) -> Result<Palette, serde_json::Error> {
    serde_json::from_value(name.into())
}
