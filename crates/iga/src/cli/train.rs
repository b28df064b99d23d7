//! `iga train`.

use std::io::IsTerminal;
use std::ops::ControlFlow;
use std::path::PathBuf;

use iga_drive::{Wants, grouped};
use iga_experiments::{Error, Progress, Recipe, Run, Summary, figure};
use iga_senses::Instruments;
use indicatif::{ProgressBar, ProgressStyle};

use super::values::{count, on_threads, setting, shell_word};
use super::{Context, Exit, interrupt, summary};

pub(super) const LEARNING_BANDS: &str = "Learning the bands from a random walk, and gating them";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A built-in world such as boat-race, crafter or grid or, from the Python install, gym:ID
    world: String,
    /// The wants [default: the world's example wants, or in a toy world the imagining agent]
    #[arg(long, value_name = "FILE")]
    wants: Option<PathBuf>,
    /// Learn from the world's own reward instead, for comparison
    #[arg(long, conflicts_with = "wants")]
    no_wants: bool,
    /// Weight of the world's own reward [default: 0, or 1 with --no-wants]
    #[arg(long, value_name = "WEIGHT", allow_negative_numbers = true)]
    task_reward: Option<f64>,
    /// Steps to train, such as 500k or 20M [default: by world]
    #[arg(long, value_name = "N", value_parser = count)]
    steps: Option<u64>,
    /// Fixes the whole run, at any thread count [default: 0]
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    seed: Option<u64>,
    /// The run's folder [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Go on with the run in --out, or with this world's latest under runs/
    #[arg(long)]
    resume: bool,
    /// Start from this finished run's policy
    #[arg(long, value_name = "RUN")]
    from: Option<PathBuf>,
    /// Read the senses from observations with these frozen instruments
    #[arg(long, value_name = "FILE")]
    senses: Option<PathBuf>,
    /// Fit a model that vetoes actions about to break these `never` lines [default: the wants' own]
    #[arg(long, value_name = "NEVERS")]
    flinch: Option<Option<String>>,
    /// A setting of the flinch, such as margin=0.3; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting, requires = "flinch")]
    flinch_set: Vec<(String, toml::Value)>,
    /// Fresh lives to judge the policy on [default: by world]
    #[arg(long, value_name = "N")]
    lives: Option<usize>,
    /// A world option, such as pool=8192; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    option: Vec<(String, toml::Value)>,
    /// A learner setting, such as learning_rate=0.001; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, toml::Value)>,
    /// A setting of the imagining agent, such as cap=1 or flinch=false; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    agent: Vec<(String, toml::Value)>,
    /// Threads to train on [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

pub(super) fn run(arguments: Arguments, context: &Context<'_>) -> Result<Exit, Error> {
    on_threads(arguments.threads, || {
        let run = if arguments.resume {
            reopen(&arguments, context)?
        } else {
            create(&arguments, context)?
        };
        interrupt::listen();
        let Some(summary) = train(&run, context)? else {
            let (world, folder) = (
                shell_word(&arguments.world),
                shell_word(&run.folder().to_string_lossy()),
            );
            eprintln!("Stopped and saved. Go on with: iga train {world} --out {folder} --resume");
            return Ok(Exit::Interrupted);
        };
        #[derive(serde::Serialize)]
        struct Located<'a> {
            run: std::borrow::Cow<'a, str>,
            #[serde(flatten)]
            summary: &'a Summary,
        }
        let located = Located {
            run: run.folder().to_string_lossy(),
            summary: &summary,
        };
        context.print(&located, summary::describe(&run, &summary)?)?;
        Ok(if summary.ledger.ok() {
            Exit::Done
        } else {
            Exit::Failed
        })
    })?
}

fn create(arguments: &Arguments, context: &Context<'_>) -> Result<Run, Error> {
    let is_paid =
        arguments.wants.is_some() || arguments.no_wants || arguments.task_reward.is_some();
    let imagining = match is_paid {
        true => None,
        false => Recipe::imagining(&arguments.world)?,
    };
    let usual = imagining.unwrap_or_else(|| context.source.recipe(&arguments.world));
    let recipe = apply(arguments, usual, context)?;
    if recipe.imagination.is_none()
        && recipe.wants.is_none()
        && !arguments.no_wants
        && recipe.task_reward == 0.0
    {
        recipe.worlds(context.source, 1)?;
        return Err(Error::Refused(format!(
            "{} has no example wants; give yours with --wants FILE, or use its own reward with --no-wants",
            recipe.world
        )));
    }
    let folder = match &arguments.out {
        Some(folder) => folder.clone(),
        None => Run::new_folder(&recipe.world),
    };
    if recipe.lacks_bands() {
        eprintln!("{LEARNING_BANDS}");
    } else if recipe.imagination.is_none() && recipe.flinch.is_some() && recipe.armed.is_none() {
        eprintln!("Fitting and auditing the flinch");
    }
    Run::create(&folder, recipe, context.source)
}

fn reopen(arguments: &Arguments, context: &Context<'_>) -> Result<Run, Error> {
    let latest = || Run::latest_folder(&arguments.world);
    let folder = arguments.out.clone().unwrap_or_else(latest);
    // A script can pass --resume every time, the first included.
    if !Run::exists(&folder) && arguments.out.is_some() {
        return create(arguments, context);
    }
    let run = Run::open(&folder)?;
    let stored = run.recipe();
    let asked = apply(
        arguments,
        Recipe {
            world: arguments.world.clone(),
            ..stored.clone()
        },
        context,
    )?;
    let senses = |recipe: &Recipe| recipe.senses.as_ref().map(|it| it.audit().to_string());
    let differences = [
        ("world", asked.world != stored.world),
        ("wants", asked.wants != stored.wants),
        ("--task-reward", asked.task_reward != stored.task_reward),
        ("--steps", asked.steps != stored.steps),
        ("--seed", asked.seed != stored.seed),
        ("--from", asked.start != stored.start),
        ("--senses", senses(&asked) != senses(stored)),
        ("--flinch", asked.flinch != stored.flinch),
        ("--lives", asked.lives != stored.lives),
        ("--option", asked.options != stored.options),
        (
            "--agent",
            asked.agent_settings()? != stored.agent_settings()?,
        ),
        ("--set", asked.learner != stored.learner),
    ];
    match differences.iter().find(|(_, differs)| *differs) {
        None => Ok(run),
        Some((what, _)) => Err(Error::at(
            &folder,
            format!(
                "this run was started with a different choice of {what}; resume it as it was, or start a new run"
            ),
        )),
    }
}

/// The recipe with whatever the user chose laid over it.
fn apply(
    arguments: &Arguments,
    mut recipe: Recipe,
    context: &Context<'_>,
) -> Result<Recipe, Error> {
    recipe.options.extend(arguments.option.iter().cloned());
    if recipe.world.starts_with("lab-") {
        let is_given = |name| arguments.option.iter().any(|(given, _)| given == name);
        // The usual life is not the one that the rules were learned on.
        if is_given("schemas") && !is_given("life") && !arguments.resume {
            recipe.options.remove("life");
        }
        iga_experiments::lab::Kit::freeze(&mut recipe.options)?;
    }
    recipe.change_learner(arguments.set.iter().cloned())?;
    recipe.change_agent(arguments.agent.iter().cloned())?;
    if let Some(path) = &arguments.senses {
        recipe.senses = Some(Instruments::load(path)?);
    }
    if let Some(path) = &arguments.wants {
        // Checked here, where a mistake can still be shown under the file's own name.
        let text = Wants::read_text(path)?;
        let wants = Wants::parse_named(&text, &path.display().to_string())?;
        recipe.resolve(context.source, &wants)?;
        recipe.wants = Some(text);
    }
    if arguments.no_wants {
        (recipe.wants, recipe.task_reward) = (None, 1.0);
    }
    if let Some(nevers) = arguments.flinch.clone() {
        let nevers = nevers.map(|text| ("wants".into(), text.into()));
        recipe.change_flinch(
            context.source,
            nevers.into_iter().chain(arguments.flinch_set.clone()),
        )?;
    }
    if let Some(folder) = &arguments.from {
        Run::open(folder)?.hand_on(&mut recipe)?;
    }
    recipe.task_reward = arguments.task_reward.unwrap_or(recipe.task_reward);
    recipe.steps = arguments.steps.unwrap_or(recipe.steps);
    recipe.seed = arguments.seed.unwrap_or(recipe.seed);
    recipe.lives = arguments.lives.unwrap_or(recipe.lives);
    Ok(recipe)
}

fn train(run: &Run, context: &Context<'_>) -> Result<Option<Summary>, Error> {
    let total = run.recipe().steps;
    if !run.is_finished() {
        eprintln!(
            "Training {} for {} steps in {}",
            run.recipe().world,
            grouped(total),
            run.folder().display()
        );
    }
    let template = "{bar:30} {percent:>3}%  {eta} left  {wide_msg}";
    let bar = ProgressBar::new(total)
        .with_style(ProgressStyle::with_template(template).expect("the template is fixed"));
    let (mut shown, mut tenths) = (None, 0);
    let outcome = run.train(context.source, |Progress { steps, latest }| {
        bar.set_position(steps);
        if shown.is_none() {
            bar.reset_eta();
        }
        let newest = Some(latest.map(|point| point.steps));
        if let Some(point) = latest.filter(|_| shown != newest) {
            let headline = summary::headline(&point.measures);
            let parts: Vec<_> = headline
                .iter()
                .map(|(name, value)| format!("{name} {}", figure(*value)))
                .collect();
            bar.set_message(parts.join(", "));
            // A log file gets a line now and then, since it cannot show a bar.
            if !std::io::stderr().is_terminal() && steps * 10 / total > tenths {
                tenths = steps * 10 / total;
                eprintln!("{:>4}%  {}", steps * 100 / total, bar.message());
            }
        }
        shown = newest;
        if interrupt::is_asked() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    bar.finish_and_clear();
    outcome
}
