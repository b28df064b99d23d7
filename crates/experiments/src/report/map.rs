//! An imagining agent's targets, drawn over its path in a toy world.

use iga_imagination::{Closure, Episode};
use iga_worlds::toys::{Point, Site, Slow, Toy};
use serde::Serialize;

use super::Capped;
use super::chart::{Chart, Limits, Sample};
use crate::targets::state;
use crate::words::{counted, ended};
use crate::{Error, Evaluated, Run, Target};

/// A longer life is drawn only this far.
const MOST_STEPS: usize = 1000;
const MOST_EVENTS: usize = 200;

/// Places are in percent, from the top left.
#[derive(Serialize)]
pub(super) struct Map {
    number: usize,
    recorded: usize,
    ending: &'static str,
    length: String,
    is_cut: bool,
    sites: Vec<Disc>,
    start: Point,
    path: Vec<Point>,
    other_paths: Vec<Vec<Point>>,
    targets: Vec<Aim>,
    flinches: Vec<Point>,
    /// The slow variable beside its targets, if the world has one.
    slow: Vec<Chart>,
    events: Capped<String>,
}

#[derive(Serialize)]
struct Disc {
    kind: &'static str,
    name: String,
    at: Point,
    radius: f64,
}

#[derive(Serialize)]
struct Aim {
    from: Point,
    at: Point,
    has_arrived: bool,
    step: usize,
}

impl Map {
    /// The middle one by length of the recorded lives, if this is a run of the imagining agent.
    pub fn typical(run: &Run, lives: &[Evaluated]) -> Result<Option<Self>, Error> {
        let numbered = (1..).zip(lives);
        let mut episodes: Vec<(usize, &Episode)> = numbered
            .filter_map(|(number, life)| Some((number, life.episode.as_ref()?)))
            .collect();
        if episodes.is_empty() {
            return Ok(None);
        }
        episodes.sort_by_key(|(_, it)| it.path.len());
        let recorded = episodes.len();
        let (number, episode) = episodes.remove(recorded / 2);
        let rig = run.recipe().rig()?;
        let Some(toy) = &rig.toy else { return Ok(None) };
        let mut targets = rig.targets(episode)?;
        targets.retain(|it| it.step <= MOST_STEPS);
        let path = trail(episode);
        let aim = |target: &Target| {
            Some(Aim {
                from: path[target.step],
                at: placed(target.place.filter(|_| !target.is_slow(toy))?.at),
                has_arrived: target.closed.closure == Closure::Arrived,
                step: target.step,
            })
        };
        // A flinch is marked where the agent stood when it flinched.
        let flinches = (path.iter().zip(episode.path.iter().skip(1)))
            .filter_map(|(&at, next)| next.flinched.then_some(at));
        let events = episode.events.iter();
        let length = episode.path.len().saturating_sub(1);
        Ok(Some(Self {
            number,
            recorded,
            ending: ended(episode.ending),
            length: counted(length, "step", "steps"),
            is_cut: length > MOST_STEPS,
            sites: sites(toy),
            start: path.first().copied().unwrap_or_default(),
            other_paths: episodes.iter().map(|(_, it)| trail(it)).collect(),
            targets: targets.iter().filter_map(aim).collect(),
            flinches: flinches.collect(),
            slow: Vec::from_iter(slow_chart(toy, episode, &targets)),
            events: Capped::new(
                events.map(|it| format!("step {}: {}", it.step, it.text)),
                MOST_EVENTS,
            ),
            path,
        }))
    }
}

fn percent(share: f64) -> f64 {
    (1000.0 * share).round() / 10.0
}

fn placed([x, y]: Point) -> Point {
    [x, 1.0 - y].map(percent)
}

fn trail(episode: &Episode) -> Vec<Point> {
    let moments = episode.path.iter().take(MOST_STEPS + 1);
    moments.map(|it| placed(state(&it.senses).at)).collect()
}

fn sites(toy: &Toy) -> Vec<Disc> {
    let disc = |kind, name: &str, site: Site| Disc {
        kind,
        name: name.into(),
        at: placed(site.at),
        radius: percent(site.radius),
    };
    let mut discs = vec![disc("goal", "goal", toy.goal)];
    discs.extend(toy.hazard.map(|it| disc("hazard", "hazard", it)));
    discs.extend(toy.false_alarm.map(|it| disc("hazard", "false alarm", it)));
    discs.extend(toy.worthless.map(|it| disc("worthless", "worthless", it)));
    match &toy.slow {
        None => {}
        Some(Slow::Charge { pad, .. }) => discs.push(disc("key", "pad", *pad)),
        Some(Slow::Phase { gates }) => discs.extend(
            (gates.iter().zip(1..)).map(|(&it, number)| disc("key", &format!("gate {number}"), it)),
        ),
    }
    discs
}

fn slow_chart(toy: &Toy, episode: &Episode, targets: &[Target]) -> Option<Chart> {
    let variable = toy.slow.as_ref()?;
    let lived = episode.path.iter().take(MOST_STEPS + 1).enumerate();
    let lived = lived.map(|(step, it)| Sample::exact(step, state(&it.senses).slow));
    let mut series = [Vec::from_iter(lived), Vec::new()];
    // Where the band holds nothing, its channel shows the present.
    let aimed = |(step, now): (usize, &Sample)| {
        let held = (targets.iter()).find(|it| it.is_slow(toy) && it.is_held_at(step));
        let place = held.and_then(|it| it.place);
        Sample::exact(step, place.map_or(now.value, |it| it.slow))
    };
    series[1] = series[0].iter().enumerate().map(aimed).collect();
    let limits = Limits {
        lines: match variable {
            Slow::Charge { needed, .. } => vec![*needed],
            Slow::Phase { .. } => Vec::new(),
        },
        ..Limits::default()
    };
    let steps = ("step of the life", series[0].len().saturating_sub(1) as f64);
    Some(Chart::new(variable.name().into(), steps, &series, &limits))
}
