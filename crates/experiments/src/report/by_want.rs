//! Bar charts over the judged lives: pay by want, and achievements.

use iga_drive::Wants;
use serde::Serialize;

use super::Capped;
use super::axis::{Axis, Tick};
use super::estimate::Estimate;
use crate::measures::Spread;
use crate::words::{alike, figure, label, percent, shortened};
use crate::{Evaluated, Summary};

const MOST_BARS: usize = 30;
const MOST_IDLE_NAMED: usize = 16;
pub(super) const LONGEST_NAME: usize = 80;

/// Stretches are a start and a length, in percent.
#[derive(Serialize)]
struct Bar {
    name: String,
    pay: String,
    is_charge: bool,
    bar: [f64; 2],
    interval: [f64; 2],
    outcome: String,
}

#[derive(Serialize)]
pub(super) struct PayByWant {
    ticks: Vec<Tick>,
    zero: f64,
    bars: Capped<Bar>,
    /// What the wants with no bar paid between them.
    rest: String,
    /// Goals that paid in no life.
    idle: Capped<String>,
}

impl PayByWant {
    pub fn new(wants: &Wants, summary: &Summary, lives: &[Evaluated]) -> Self {
        let (mut paying, mut idle) = (Vec::new(), Vec::new());
        let names = wants.names().into_iter().zip(wants.abbreviated().names());
        for (want, (name, short)) in wants.iter().zip(names) {
            let (key, mut spread) = (format!("pay.{name}"), Spread::default());
            let paid = lives.iter().filter_map(|life| life.measures.get(&key));
            paid.for_each(|&pay| spread.add(pay));
            let mean = spread.mean().unwrap_or(0.0);
            let pay = Estimate::mean(mean, spread.error(), lives.len() as u64);
            let share = |kind: &str| summary.after.get(&format!("{kind}.{name}")).copied();
            let outcome = match (share("in_range"), share("done")) {
                (Some(share), _) => format!("kept {} of the time", percent(share)),
                (_, Some(share)) if share > 0.0 => format!("done in {} of lives", percent(share)),
                _ => String::new(),
            };
            let short = shortened(&short, LONGEST_NAME);
            if mean == 0.0 && !want.verb().is_cost() && outcome.is_empty() {
                idle.push(short);
            } else {
                paying.push((short, pay, outcome));
            }
        }
        paying.sort_by(|a, b| b.1.value.abs().total_cmp(&a.1.value.abs()));
        let cut = paying.len().min(MOST_BARS);
        let (shown, rest) = paying.split_at_mut(cut);
        shown.sort_by(|a, b| b.1.value.total_cmp(&a.1.value));
        let axis = Axis::around(shown.iter().flat_map(|it| it.1.ends()).chain([0.0]));
        let write = alike(shown.iter().map(|it| it.1.value).collect());
        let rest = figure(rest.iter().map(|it| it.1.value).sum());
        let bar = |(name, pay, outcome): (String, Estimate, String)| Bar {
            name,
            pay: write(pay.value),
            is_charge: pay.value < 0.0,
            bar: axis.stretch(0.0, pay.value),
            interval: axis.stretch(pay.ends()[0], pay.ends()[1]),
            outcome,
        };
        Self {
            ticks: axis.ticks(),
            zero: axis.place(0.0),
            bars: Capped::new(paying.into_iter().map(bar), MOST_BARS),
            rest,
            idle: Capped::new(idle, MOST_IDLE_NAMED),
        }
    }
}

#[derive(Serialize)]
pub(super) struct Achievement {
    name: String,
    share: String,
    share_before: String,
    after: f64,
    before: f64,
    interval: [f64; 2],
}

/// The commonest first.
pub(super) fn achievements(summary: &Summary) -> Capped<Achievement> {
    let axis = Axis::around([0.0, 1.0]);
    let mut rates: Vec<_> = summary.after.iter().collect();
    rates.sort_by(|a, b| b.1.total_cmp(a.1));
    let row = |(name, &after): (&String, &f64)| {
        let short = name.strip_prefix("achievements.")?;
        let before = summary.before.get(name).copied().unwrap_or(0.0);
        let [low, high] = Estimate::share(after.clamp(0.0, 1.0), summary.lives as u64).ends();
        Some(Achievement {
            name: label(short),
            share: percent(after),
            share_before: percent(before),
            after: axis.place(after),
            before: axis.place(before),
            interval: axis.stretch(low, high),
        })
    };
    Capped::new(rates.into_iter().filter_map(row), MOST_BARS)
}
