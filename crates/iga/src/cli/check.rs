//! `iga check`.

use std::path::PathBuf;

use iga_drive::{Count, Drive, Wants};
use iga_experiments::Error;
use serde::Serialize;

use super::values::setting;
use super::{Context, Exit};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The wants file
    file: PathBuf,
    /// Also check the senses against this world's, and expand each `*`
    #[arg(long)]
    world: Option<String>,
    /// An option of that world, as for `iga train`
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting, requires = "world")]
    option: Vec<(String, toml::Value)>,
}

#[derive(Serialize)]
struct Explained {
    want: String,
    meaning: String,
}

pub(super) fn run(arguments: &Arguments, context: &Context<'_>) -> Result<Exit, Error> {
    let mut wants = Wants::read(&arguments.file)?;
    if let Some(name) = &arguments.world {
        let mut recipe = context.source.recipe(name);
        recipe.options.extend(arguments.option.iter().cloned());
        wants = recipe.resolve(context.source, &wants)?;
    }
    if !wants.has_patterns() {
        Drive::new(wants.clone(), 1)?;
    }
    let lines = wants.iter().zip(wants.explain());
    let counts = wants.counts().iter().map(|count| Explained {
        want: count.to_string(),
        meaning: Count::MEANING.into(),
    });
    let lines = lines.map(|(want, meaning)| Explained {
        want: want.to_string(),
        meaning,
    });
    let explained: Vec<_> = counts.chain(lines).collect();
    let entry =
        |it: &Explained| format!("{}\n    {}\n", it.want, it.meaning.replace(". ", ".\n    "));
    let entries: String = explained.iter().map(entry).collect();
    let mut text = format!(
        "{entries}\nThese wants are well formed. They read: {}.",
        wants.senses().join(", ")
    );
    if wants.iter().any(|want| want.verb().is_cost()) {
        text += "\nDeath costs every keep, via and never its most, and a tenth more.";
    }
    context.print(&explained, text)?;
    Ok(Exit::Done)
}
