//! One attempt's arms over their seeds: curves, a dot for each seed, and the numbers themselves.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Capped;
use super::axis::{Axis, Tick};
use super::chart::{Chart, Limits, Sample};
use crate::cards::{Arm, Attempt, Judgement, Metric, Outcome};
use crate::stats;
use crate::words::{alike, figure, label};

/// As many as the style sheet has colours and dashes for.
const MOST_CURVED_ARMS: usize = 8;
const MOST_CURVES: usize = 9;
const MOST_METRICS: usize = 24;
const MOST_ARMS: usize = 24;
const MOST_RUNS: usize = 300;
/// A curve that ends within this share of its chart is hard to read there.
const SHORT: f64 = 1.0 / 8.0;

#[derive(Serialize)]
pub(super) struct BySeed {
    curved_arms: Capped<String>,
    curves: Capped<Chart>,
    strips: Capped<Strip>,
    runs: Capped<Row>,
}

/// One metric of each arm that has it.
#[derive(Serialize)]
struct Strip {
    metric: String,
    definition: String,
    ticks: Vec<Tick>,
    arms: Capped<Dots>,
}

/// Places are in percent. An arm that lacks a seed has no summary.
#[derive(Serialize)]
struct Dots {
    arm: String,
    series: usize,
    dots: String,
    middle: Option<f64>,
    interval: Option<[f64; 2]>,
    value: Option<String>,
}

#[derive(Serialize)]
struct Row {
    arm: String,
    seed: u64,
    has_failed: bool,
    values: Vec<String>,
}

impl BySeed {
    pub fn new(attempt: &Attempt, judgement: &Judgement) -> Self {
        let card = &attempt.card;
        let of_arm = |arm: &Arm| -> Vec<&Outcome> {
            let is_judged =
                |run: &&Outcome| run.arm == arm.name && card.seeds.judged.contains(&run.seed);
            attempt.outcomes.iter().filter(is_judged).collect()
        };
        let mut arms: Vec<_> = card.arms.iter().map(|arm| (arm, of_arm(arm))).collect();
        // Arms with curves come first, so that the others use up no colour and are not in the key.
        let has_curve = |runs: &[&Outcome]| runs.iter().any(|run| !run.curves.is_empty());
        arms.sort_by_key(|it| !has_curve(&it.1));
        let with_curves = &arms[..arms.partition_point(|it| has_curve(&it.1))];
        let curved = &with_curves[..with_curves.len().min(MOST_CURVED_ARMS)];
        let mut measures = BTreeSet::new();
        let distinct = card
            .metrics
            .iter()
            .filter(|it| measures.insert(&it.measure));
        let curves = distinct.flat_map(|metric| charts(metric, curved));
        let strips = card
            .metrics
            .iter()
            .filter_map(|it| Strip::new(it, &arms, judgement));
        let strips = Capped::new(strips, MOST_METRICS);
        let row = |run: &&Outcome| {
            let value = |strip: &Strip| run.metrics.get(&strip.metric).map(|&it| figure(it));
            Row {
                arm: run.arm.clone(),
                seed: run.seed,
                has_failed: run.failure.is_some(),
                values: strips
                    .shown
                    .iter()
                    .map(|it| value(it).unwrap_or_default())
                    .collect(),
            }
        };
        Self {
            curved_arms: Capped::new(
                with_curves.iter().map(|it| it.0.name.clone()),
                MOST_CURVED_ARMS,
            ),
            curves: Capped::new(curves, MOST_CURVES),
            runs: Capped::new(arms.iter().flat_map(|it| &it.1).map(row), MOST_RUNS),
            strips,
        }
    }
}

/// The arms' curves, and their start again if some would be too short to see.
fn charts(metric: &Metric, arms: &[(&Arm, Vec<&Outcome>)]) -> Vec<Chart> {
    let samples = |(_, runs): &(&Arm, Vec<&Outcome>)| -> Vec<Sample> {
        let mut by_step: BTreeMap<u64, Vec<f64>> = BTreeMap::new();
        for (step, value) in runs.iter().flat_map(|run| run.curve(&metric.name)) {
            by_step.entry(step).or_default().push(value);
        }
        let sample = |(step, values): (u64, Vec<f64>)| Sample {
            step: step as f64,
            value: stats::mean(&values),
            interval: stats::t_interval(&values).map(|it| [it.low, it.high]),
        };
        by_step.into_iter().map(sample).collect()
    };
    let series: Vec<_> = arms.iter().map(samples).collect();
    let ends = || series.iter().filter_map(|it| Some(it.last()?.step));
    let Some(last) = ends().reduce(f64::max) else {
        return Vec::new();
    };
    let chart = |title: String, end: f64| {
        let until = |all: &Vec<Sample>| all[..all.partition_point(|it| it.step <= end)].to_vec();
        let shown: Vec<_> = series.iter().map(until).collect();
        Chart::new(
            title,
            ("steps of training", end),
            &shown,
            &Limits::default(),
        )
    };
    let title = label(&metric.measure);
    let short = ends().filter(|&end| end <= SHORT * last).reduce(f64::max);
    let start = short.map(|end| chart(format!("{title}, at the start"), end));
    [chart(title, last)].into_iter().chain(start).collect()
}

impl Strip {
    fn new(metric: &Metric, arms: &[(&Arm, Vec<&Outcome>)], judgement: &Judgement) -> Option<Self> {
        let values = |runs: &[&Outcome]| -> Vec<f64> {
            runs.iter()
                .filter_map(|run| run.metrics.get(&metric.name).copied())
                .collect()
        };
        let all = arms
            .iter()
            .enumerate()
            .map(|(series, (arm, runs))| (series, &arm.name, values(runs)));
        let measured: Vec<_> = all.filter(|it| !it.2.is_empty()).collect();
        let estimates = || {
            judgement
                .estimates
                .iter()
                .filter(|it| it.metric == metric.name)
        };
        let axis = Axis::around(measured.iter().flat_map(|it| it.2.iter().copied()));
        let write = alike(estimates().map(|it| it.iqm).collect());
        let dots = |(series, arm, values): &(usize, &String, Vec<f64>)| {
            let estimate = estimates().find(|it| it.arm == **arm);
            // Seeds take turns among three lanes, so that equal results do not hide each other.
            let dot = |(seed, &value): (usize, &f64)| {
                format!("M{} {}h0", axis.place(value), [3, 1, 5][seed % 3])
            };
            let dots: BTreeSet<_> = values.iter().enumerate().map(dot).collect();
            Dots {
                arm: arm.to_string(),
                series: *series,
                dots: dots.into_iter().collect(),
                middle: estimate.map(|it| axis.place(it.iqm)),
                interval: estimate
                    .and_then(|it| it.interval)
                    .map(|it| axis.stretch(it.low, it.high)),
                value: estimate.map(|it| write(it.iqm)),
            }
        };
        (!measured.is_empty()).then(|| Self {
            metric: metric.name.clone(),
            definition: metric.definition.clone(),
            ticks: axis.ticks(),
            arms: Capped::new(measured.iter().map(dots), MOST_ARMS),
        })
    }
}
