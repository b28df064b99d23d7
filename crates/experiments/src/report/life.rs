//! One recorded life: its agenda, its pay and its senses against their limits.

use std::collections::HashMap;

use iga_drive::{Bounds, Verb, Wants};
use serde::Serialize;

use super::Capped;
use super::by_want::LONGEST_NAME;
use super::chart::{Chart, Limits, Sample};
use super::timeline::Timeline;
use crate::words::{counted, ended, shortened};
use crate::{Error, Evaluated, Moment, Recording};

const MOST_SENSES: usize = 6;
const MOST_LIMITS: usize = 4;
const LONGEST_NOTE: usize = 160;

#[derive(Serialize)]
pub(super) struct OneLife {
    number: usize,
    recorded: usize,
    length: String,
    ending: &'static str,
    timeline: Option<Timeline>,
    totals: Vec<Chart>,
    senses: Capped<Chart>,
}

impl OneLife {
    /// The middle one by pay of the recorded lives, so that the page shows no lucky pick.
    pub fn typical(wants: &Wants, lives: &[Evaluated]) -> Result<Option<Self>, Error> {
        let mut recorded: Vec<_> = (1..)
            .zip(lives)
            .filter_map(|(number, life)| Some((number, life, life.recording.as_ref()?)))
            .collect();
        let pay = |recording: &Recording| recording.steps.iter().map(|it| it.pay).sum::<f64>();
        recorded.sort_by(|a, b| pay(a.2).total_cmp(&pay(b.2)));
        let Some(&(number, life, recording)) = recorded.get(recorded.len().saturating_sub(1) / 2)
        else {
            return Ok(None);
        };
        let total = |title: &str, part: fn(&Moment) -> f64| {
            let totals = recording.steps.iter().scan(0.0, |sum, moment| {
                *sum += part(moment);
                Some(*sum)
            });
            let samples = [0.0].into_iter().chain(totals).enumerate();
            let samples = samples
                .map(|(step, sum)| Sample::exact(step, sum))
                .collect();
            chart(title.into(), recording, samples, &Limits::default())
        };
        Ok(Some(Self {
            number,
            recorded: recorded.len(),
            length: counted(recording.steps.len(), "step", "steps"),
            ending: ended(life.ending),
            timeline: (!wants.is_empty())
                .then(|| Timeline::new(wants, recording))
                .transpose()?,
            totals: (!wants.is_empty())
                .then(|| total("pay so far", |it| it.pay))
                .into_iter()
                .chain([total("the world's own reward so far", |it| it.task_reward)])
                .collect(),
            senses: senses(wants, recording),
        }))
    }
}

fn chart(title: String, recording: &Recording, samples: Vec<Sample>, limits: &Limits) -> Chart {
    let steps = ("step of the life", recording.steps.len() as f64);
    Chart::new(title, steps, &[samples], limits)
}

/// Senses that went where they cost come first, then others with limits, then those that moved.
fn senses(wants: &Wants, recording: &Recording) -> Capped<Chart> {
    let mut limited: HashMap<&str, (Limits, Vec<String>)> = HashMap::new();
    for want in wants.iter() {
        for bounds in want.bounds() {
            let (limits, lines) = limited.entry(bounds.sense).or_default();
            if lines.len() < MOST_LIMITS {
                mark(limits, want.verb(), bounds);
                lines.push(want.to_string());
            }
        }
    }
    let readings = |sense: usize| {
        let later = (1..).zip(recording.steps.iter().map(|moment| &moment.readings));
        let all = recording
            .first_readings
            .iter()
            .map(|it| (0, it))
            .chain(later);
        all.filter_map(move |(step, readings)| Some(Sample::exact(step, *readings.get(sense)?)))
    };
    let all = wants.senses();
    let rank = |(sense, &name): (usize, &&str)| {
        let limits = limited.get(name).map(|it| &it.0);
        let mut zones = limits.into_iter().flat_map(|it| &it.zones);
        let costs =
            zones.any(|zone| readings(sense).any(|it| zone[0] < it.value && it.value < zone[1]));
        let mut pairs = readings(sense).zip(readings(sense).skip(1));
        let is_telling = limits.is_some() || pairs.any(|(a, b)| a.value != b.value);
        is_telling.then_some((!costs, limits.is_none(), sense))
    };
    let mut ranked: Vec<_> = all.iter().enumerate().filter_map(rank).collect();
    ranked.sort_unstable();
    ranked.truncate(MOST_SENSES);
    let more = all.len() - ranked.len();
    let draw = |(.., sense): (bool, bool, usize)| {
        let name = all[sense];
        let (limits, lines) = limited.remove(name).unwrap_or_default();
        let title = shortened(name, LONGEST_NAME);
        let mut chart = chart(title, recording, readings(sense).collect(), &limits);
        chart.note = shortened(&lines.join("; "), LONGEST_NOTE);
        chart
    };
    let shown = ranked.into_iter().map(draw).collect();
    Capped { shown, more }
}

fn mark(
    limits: &mut Limits,
    verb: Verb,
    Bounds {
        low, high, restore, ..
    }: Bounds<'_>,
) {
    let lines = [low, high].into_iter().chain(restore);
    limits.lines.extend(lines.filter(|it| it.is_finite()));
    match verb {
        Verb::Keep => limits
            .zones
            .extend([[f64::NEG_INFINITY, low], [high, f64::INFINITY]]),
        Verb::Never => limits.zones.push([low, high]),
        // A `via` costs only some of the time, and a goal never does.
        Verb::Via | Verb::Reach | Verb::Grow => {}
    }
}
