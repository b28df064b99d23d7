//! What a run's page says.

use iga_drive::{Verdict, Wants, grouped};
use serde::Serialize;

use super::Capped;
use super::by_want::{Achievement, PayByWant, achievements};
use super::chart::{Chart, Limits, Sample};
use super::estimate::{Estimate, Written};
use super::life::OneLife;
use super::map::Map;
use crate::words::{IMAGINED_MEASURES, counted, figure, label, own_measures, shortened};
use crate::{Error, Measures, Point, Recheck, Recipe, Run, Summary, WorldSource};

const MOST_WANTS: usize = 20;
const MOST_OWN_MEASURES: usize = 12;
const MOST_CURVES: usize = 6;
/// As many as fit beside an imagining agent's map.
const CURVES_BY_MAP: usize = 4;
const MOST_TILES: usize = 4;
/// Letters kept of one want or its meaning, and of a whole file.
const LONGEST_LINE: usize = 600;
const LONGEST_FILE: usize = 20_000;

#[derive(Serialize)]
pub(super) struct Page {
    name: String,
    world: String,
    paid_by: &'static str,
    imagines: bool,
    facts: Vec<String>,
    wants: Capped<Wanted>,
    wants_file: String,
    task_weight: Option<String>,
    curves: Vec<Chart>,
    settings: String,
    finished: Option<Finished>,
}

#[derive(Serialize)]
struct Wanted {
    line: String,
    meaning: String,
}

/// All that only a finished run has.
#[derive(Serialize)]
struct Finished {
    lives: String,
    changes: Vec<Change>,
    tiles: usize,
    pay: Option<PayByWant>,
    achievements: Capped<Achievement>,
    life: Option<OneLife>,
    map: Option<Map>,
    audit: Audited,
}

#[derive(Serialize)]
struct Change {
    label: String,
    before: Written,
    after: Written,
}

#[derive(Serialize)]
struct Audited {
    verdict: Verdict,
    counts: Vec<(&'static str, String)>,
    account: String,
}

impl Page {
    pub fn new(run: &Run, source: &dyn WorldSource) -> Result<Self, Error> {
        let (recipe, curve) = (run.recipe(), run.curve()?);
        let summary = run.is_finished().then(|| run.summary()).transpose()?;
        let wants = recipe
            .wants
            .as_deref()
            .map(Wants::parse)
            .transpose()?
            .unwrap_or_default();
        let wanted = wants
            .iter()
            .zip(wants.explain())
            .map(|(want, meaning)| Wanted {
                line: shortened(&want.to_string(), LONGEST_LINE),
                meaning: shortened(&meaning, LONGEST_LINE),
            });
        let counted = wants.counts().iter().map(|count| Wanted {
            line: shortened(&count.to_string(), LONGEST_LINE),
            meaning: iga_drive::Count::MEANING.into(),
        });
        let trained = curve.last().map_or(0, |point| point.steps);
        let last_step = summary.as_ref().map_or(trained, |it| it.steps);
        let mut facts = match &summary {
            Some(it) => vec![format!(
                "{} steps in {} s",
                grouped(it.steps),
                figure(it.seconds)
            )],
            None => vec![format!(
                "{} of {} steps",
                grouped(trained),
                grouped(recipe.steps)
            )],
        };
        facts.push(format!("seed {}", recipe.seed));
        facts.extend(
            recipe
                .senses
                .as_ref()
                .map(|_| "senses read by frozen instruments".into()),
        );
        facts.extend(
            recipe
                .start
                .as_ref()
                .map(|_| "started from an earlier policy".into()),
        );
        facts.extend(recipe.bands.as_ref().map(|_| "in learned bands".into()));
        let settings = toml::to_string(recipe).map_err(|cause| Error::at(run.folder(), cause))?;
        Ok(Self {
            name: run.name(),
            world: recipe.world.clone(),
            paid_by: run.paid_by(),
            imagines: recipe.imagination.is_some(),
            facts,
            wants: Capped::new(wanted.chain(counted), MOST_WANTS),
            wants_file: shortened(recipe.wants.as_deref().unwrap_or_default(), LONGEST_FILE),
            task_weight: (recipe.task_reward != 0.0).then(|| recipe.task_reward.to_string()),
            curves: curves(&curve, last_step, recipe),
            settings: shortened(&settings, LONGEST_FILE),
            finished: summary
                .map(|it| Finished::new(run, &it, source))
                .transpose()?,
        })
    }
}

impl Finished {
    fn new(run: &Run, summary: &Summary, source: &dyn WorldSource) -> Result<Self, Error> {
        let (wants, lives) = (summary.wants()?, run.lives()?);
        let audit = Audited::new(&run.recheck(source)?);
        let change = |(name, label): (&str, String)| {
            let find = |means, errors| Estimate::find(name, means, errors, summary.lives as u64);
            let [before, after] = [
                find(&summary.before, &summary.before_errors),
                find(&summary.after, &summary.after_errors),
            ]
            .map(|found| found.map(|it| it.written()).unwrap_or_default());
            Change {
                label,
                before,
                after,
            }
        };
        let names = shown(&[&summary.after, &summary.before], run.recipe());
        Ok(Self {
            lives: counted(summary.lives, "fresh life", "fresh lives"),
            changes: names.into_iter().map(change).collect(),
            tiles: MOST_TILES,
            pay: (!wants.is_empty()).then(|| PayByWant::new(&wants, summary, &lives)),
            achievements: achievements(summary),
            life: OneLife::typical(&wants.abbreviated(), &lives)?,
            map: Map::typical(run, &lives)?,
            audit,
        })
    }
}

impl Audited {
    fn new(recheck: &Recheck) -> Self {
        let (training, recorded) = (&recheck.training, &recheck.recorded);
        let faults =
            training.fault_count + recorded.fault_count + recheck.disagreements.len() as u64;
        let counts = [
            ("steps checked", training.steps),
            ("lives checked", training.lives),
            match recheck.heads {
                Some(_) => ("holds checked", training.holds),
                None => ("returns to an earlier state", training.recurrences),
            },
            ("faults found", faults),
        ];
        Self {
            verdict: recheck.verdict,
            counts: counts.map(|(name, count)| (name, grouped(count))).into(),
            account: recheck.to_string(),
        }
    }
}

/// The measures worth showing, with what people call them.
fn shown<'a>(all: &[&'a Measures], recipe: &Recipe) -> Vec<(&'a str, String)> {
    if recipe.imagination.is_some() {
        return (IMAGINED_MEASURES.map(|(name, label)| (name, label.into()))).into();
    }
    let names = ranked(all, recipe.wants.is_some()).into_iter();
    names.map(|name| (name, label(name))).collect()
}

/// The most telling measures first. The first of `all` names the world's own.
fn ranked<'a>(all: &[&'a Measures], has_wants: bool) -> Vec<&'a str> {
    let own = all.first().map(|it| own_measures(it)).unwrap_or_default();
    let mut own = own.into_iter().take(MOST_OWN_MEASURES);
    let mut names: Vec<&str> = own.by_ref().take(2).collect();
    names.extend(has_wants.then_some("drive_reward"));
    names.extend(["length", "task_reward"]);
    let happens = |name: &&str| {
        all.iter()
            .any(|it| it.get(*name).is_some_and(|&share| share > 0.0))
    };
    names.extend(["succeeded", "died"].into_iter().filter(happens));
    names.extend(own);
    names
}

fn curves(points: &[Point], last_step: u64, recipe: &Recipe) -> Vec<Chart> {
    let all: Vec<_> = points.iter().rev().map(|point| &point.measures).collect();
    let samples = |name: &str| -> Vec<Sample> {
        let sample = |point: &Point| {
            let found = Estimate::find(name, &point.measures, &point.errors, point.lives)?;
            Some(Sample {
                step: point.steps as f64,
                value: found.value,
                interval: found.interval,
            })
        };
        points.iter().filter_map(sample).collect()
    };
    let mut series: Vec<_> = shown(&all, recipe)
        .into_iter()
        .map(|(name, label)| (label, samples(name)))
        .collect();
    series.retain(|(_, samples)| !samples.is_empty());
    let moves = |samples: &[Sample]| samples.iter().any(|it| it.value != samples[0].value);
    if series.iter().any(|(_, samples)| moves(samples)) {
        series.retain(|(_, samples)| moves(samples));
    }
    let steps = ("steps of training", last_step as f64);
    let chart = |(label, samples)| Chart::new(label, steps, &[samples], &Limits::default());
    let most = match recipe.imagination {
        Some(_) => CURVES_BY_MAP,
        None => MOST_CURVES,
    };
    series.into_iter().take(most).map(chart).collect()
}
