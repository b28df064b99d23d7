//! `iga audit`.

use std::path::PathBuf;

use iga_drive::Verdict;
use iga_experiments::{Error, Recipe, Run};

use super::train::LEARNING_BANDS;
use super::values::setting;
use super::{Context, Exit};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A run's folder, or a toy world's name
    #[arg(value_name = "RUN|WORLD")]
    subject: PathBuf,
    /// For a toy world, a setting of the imagining agent, such as veto=0.1; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    agent: Vec<(String, toml::Value)>,
}

pub(super) fn run(arguments: &Arguments, context: &Context<'_>) -> Result<Exit, Error> {
    let Arguments { subject, agent } = arguments;
    let imagining = match Run::exists(subject) {
        true => None,
        false => Recipe::imagining(&subject.to_string_lossy())?,
    };
    let verdict = if let Some(mut recipe) = imagining {
        recipe.change_agent(agent.iter().cloned())?;
        audit_heads(recipe, context)?
    } else {
        let run = Run::open(subject)?;
        if !agent.is_empty() {
            let problem = "a run is audited as it was trained; --agent is for a toy world's name";
            return Err(Error::Refused(problem.into()));
        }
        let recheck = run.recheck(context.source)?;
        context.print(&recheck, &recheck)?;
        recheck.verdict
    };
    Ok(if verdict == Verdict::Ok {
        Exit::Done
    } else {
        Exit::Failed
    })
}

/// The offline audits, which need no training.
fn audit_heads(mut recipe: Recipe, context: &Context<'_>) -> Result<Verdict, Error> {
    if recipe.lacks_bands() {
        eprintln!("{LEARNING_BANDS}");
    }
    recipe.arm(context.source)?;
    let rig = recipe.rig()?;
    let (world, heads, veto) = (&recipe.world, &rig.audits, rig.settings.veto);
    let faults = heads.faults();
    let verdict = match faults.is_empty() {
        true => Verdict::Ok,
        false => Verdict::Failed,
    };
    let origin = match veto == heads.proxy.veto.threshold {
        true => "as calibrated",
        false => "as given",
    };
    let account = heads.to_string().replace('\n', "\n  ");
    context.print(
        &serde_json::json!({
            "world": world, "verdict": verdict, "faults": faults, "veto": veto, "heads": heads,
        }),
        format!("The heads of {world}\n  {account}\n\nThe veto is {veto:.3}, {origin}."),
    )?;
    Ok(verdict)
}
