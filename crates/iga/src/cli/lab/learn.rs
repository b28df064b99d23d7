//! `iga lab learn` and `iga lab score`.

use std::path::PathBuf;

use iga_experiments::Error;
use iga_experiments::lab::{Finding, LabScientist, answer, findings, named_symbol, read_schemas};
use iga_probes::{Battery, Driver, Study, puzzle_success};
use iga_scientist::Schemas;
use iga_worlds::lab::{Demonstrator, Level, Life};
use serde::Serialize;

use super::{Choice, Context, Exit};

const PUZZLES: u32 = 20;

#[derive(clap::Args)]
pub(in crate::cli) struct Learn {
    #[command(flatten)]
    life: Choice,
    /// The length of the life
    #[arg(long, value_name = "N", default_value_t = 2048)]
    #[arg(value_parser = clap::value_parser!(u64).range(..=1_000_000))]
    steps: u64,
    /// Only watch a demonstrator, this share of whose segments are experiments, from 0 to 1
    #[arg(long, value_name = "DENSITY")]
    watch: Option<f64>,
    /// Also write the rules to this new file, to edit and score
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(in crate::cli) struct Score {
    /// Rules that `iga lab learn --out` wrote, edited or not
    file: PathBuf,
    #[command(flatten)]
    life: Choice,
}

#[derive(Serialize)]
struct Scored {
    #[serde(skip_serializing_if = "Option::is_none")]
    schemas: Option<String>,
    findings: Vec<Finding>,
    #[serde(flatten)]
    score: iga_probes::Score,
    #[serde(skip_serializing_if = "Option::is_none")]
    puzzles: Option<f64>,
}

pub(super) fn learn(arguments: &Learn, context: &Context<'_>) -> Result<Exit, Error> {
    let life = arguments.life.life()?;
    if let Some(path) = arguments.out.as_ref().filter(|path| path.exists()) {
        return Err(Error::at(
            path,
            "this file exists, and may hold edits; name a new one",
        ));
    }
    let battery = Battery::new(&life).map_err(refused)?;
    let demonstrator = (arguments.watch).map(|density| Demonstrator::new(density, life.seed()));
    let demonstrator = demonstrator.transpose().map_err(refused)?;
    let mut driver = demonstrator.map_or(Driver::Agent, Driver::Demonstrator);
    let mut scientist = LabScientist::new(Default::default(), life.seed());
    let lived = Study::new(life.clone()).live(&mut scientist, &mut driver, arguments.steps);
    lived.map_err(refused)?;

    let (level, seed, steps) = (life.settings().level, life.seed(), arguments.steps);
    let text = format!(
        "# {level:?}, life {seed}, after {steps} steps\n{}",
        scientist.report()
    );
    if let Some(path) = &arguments.out {
        iga_learn::create_file(path, text.as_bytes()).map_err(|cause| Error::at(path, cause))?;
    }
    // The score is of the printed text, so nothing that the text leaves out can help.
    let schemas = Schemas::parse(&text, &named_symbol).map_err(refused)?;
    let puzzles = (level != Level::Mimic).then(|| puzzle_success(&scientist, &life, PUZZLES));
    let scored = Scored {
        schemas: Some(text),
        puzzles: puzzles.transpose().map_err(refused)?,
        ..Scored::new(&schemas, &life, &battery)?
    };
    context.print(&scored, scored.text())?;
    Ok(Exit::Done)
}

pub(super) fn score(arguments: &Score, context: &Context<'_>) -> Result<Exit, Error> {
    let (life, path) = (arguments.life.life()?, &arguments.file);
    let (schemas, text) = read_schemas(path)?;
    let own = format!("# {:?}, life {},", life.settings().level, life.seed());
    let heading = text.lines().next().filter(|it| it.contains(", life "));
    if let Some(other) = heading.filter(|it| !it.starts_with(&own)) {
        eprintln!(
            "warning: the file begins `{}`, and is scored on {} so give the same level and --seed",
            other.escape_debug(),
            &own[2..]
        );
    }
    let scored = Scored::new(&schemas, &life, &Battery::new(&life).map_err(refused)?)?;
    context.print(&scored, scored.text())?;
    Ok(Exit::Done)
}

impl Scored {
    fn new(schemas: &Schemas, life: &Life, battery: &Battery) -> Result<Self, Error> {
        let answers = battery.probes().iter().map(|probe| answer(schemas, probe));
        let answers = answers.collect::<Result<Vec<_>, _>>().map_err(refused)?;
        Ok(Self {
            schemas: None,
            findings: findings(schemas, life),
            score: battery.score(&answers).map_err(refused)?,
            puzzles: None,
        })
    }

    fn text(&self) -> String {
        let mut lines = Vec::from_iter(self.schemas.clone());
        lines.push("Against the truth".into());
        for kind in self.findings.chunk_by(|a, b| a.kind == b.kind) {
            let effects = kind
                .iter()
                .map(|it| format!("{} {}", it.effect, it.standing));
            let (name, effects) = (kind[0].kind.escape_debug(), Vec::from_iter(effects));
            lines.push(format!(
                "  {name} ({}): {}",
                kind[0].markers,
                effects.join(", ")
            ));
        }
        let score = &self.score;
        lines.push(format!(
            "\nJ is {:.2}, where 0 is chance and 1 is perfect",
            score.j
        ));
        let families = score.families.iter().map(|(it, &j)| (it.name(), Some(j)));
        let others = [
            ("kinds", score.kinds),
            ("quartets", score.quartets),
            ("puzzles solved", self.puzzles),
        ];
        for (name, value) in families.chain(others) {
            lines.extend(value.map(|value| format!("  {name:<16}{value:5.2}")));
        }
        lines.join("\n")
    }
}

fn refused(cause: impl ToString) -> Error {
    Error::Refused(cause.to_string())
}
