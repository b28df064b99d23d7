//! Line charts. Shapes are SVG that stretches, and labels are HTML that does not.

use std::fmt::Write;

use serde::Serialize;

use super::axis::{Axis, Tick};

/// A series with more points is thinned to the highs and lows of this many stretches.
const MOST_STRETCHES: usize = 250;

/// A value at some step, with its interval if it has one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub step: f64,
    pub value: f64,
    pub interval: Option<[f64; 2]>,
}

impl Sample {
    pub fn exact(step: usize, value: f64) -> Self {
        Self {
            step: step as f64,
            value,
            interval: None,
        }
    }
}

/// Values to mark across a chart.
#[derive(Default)]
pub(super) struct Limits {
    pub lines: Vec<f64>,
    /// Stretches that cost, from one value to another. Either may be infinite.
    pub zones: Vec<[f64; 2]>,
}

#[derive(Serialize)]
struct Curve {
    line: String,
    band: String,
    is_dense: bool,
    is_dot: bool,
}

/// Places are in percent, from the bottom left.
#[derive(Serialize)]
pub(super) struct Chart {
    title: String,
    pub note: String,
    x_label: &'static str,
    x_ticks: Vec<Tick>,
    y_ticks: Vec<Tick>,
    /// Letters in the longest label up the side.
    y_letters: usize,
    curves: Vec<Curve>,
    lines: Vec<f64>,
    zones: Vec<[f64; 2]>,
}

impl Chart {
    /// One or more series against steps, from 0 to `last_step`.
    pub fn new(
        title: String,
        (x_label, last_step): (&'static str, f64),
        series: &[Vec<Sample>],
        limits: &Limits,
    ) -> Self {
        let x = Axis::counting(last_step);
        let y = Axis::around(extent(series).chain(limits.lines.iter().copied()));
        let curve = |samples: &Vec<Sample>| {
            // The band bridges a point with no interval, where pinching to it would claim certainty.
            let known = samples
                .iter()
                .filter_map(|it| Some((it.step, it.interval?)));
            let upper = known.clone().map(|(step, ends)| (step, ends[1]));
            let lower = known.rev().map(|(step, ends)| (step, ends[0]));
            Curve {
                line: path(thinned(samples).map(|it| (it.step, it.value)), x, y),
                band: path(upper.chain(lower), x, y),
                is_dense: samples.len() > 4 * MOST_STRETCHES,
                is_dot: samples.len() == 1,
            }
        };
        let y_ticks = y.ticks();
        Self {
            title,
            note: String::new(),
            x_label,
            x_ticks: x.ticks(),
            y_letters: y_ticks.iter().map(|it| it.label.len()).max().unwrap_or(0),
            y_ticks,
            curves: series.iter().map(curve).collect(),
            lines: limits.lines.iter().map(|&it| y.place(it)).collect(),
            zones: limits
                .zones
                .iter()
                .map(|it| y.stretch(it[0], it[1]))
                .collect(),
        }
    }
}

/// What the axis must hold: every value, a nearby 0, and as much of the bands as does not flatten the lines.
fn extent(series: &[Vec<Sample>]) -> impl Iterator<Item = f64> {
    let values = series.iter().flatten().map(|it| it.value);
    let (low, high) = (
        values.clone().fold(f64::INFINITY, f64::min),
        values.clone().fold(f64::NEG_INFINITY, f64::max),
    );
    let room = if high > low {
        (high - low) / 2.0
    } else {
        f64::INFINITY
    };
    let floor = if low >= 0.0 {
        (low - room).max(0.0)
    } else {
        low - room
    };
    let ends = series
        .iter()
        .flatten()
        .filter_map(|it| it.interval)
        .flatten();
    let near_zero = (0.0..high / 2.0).contains(&low).then_some(0.0);
    values
        .chain(near_zero)
        .chain(ends.map(move |end| end.max(floor).min(high + room)))
}

/// Keeps each stretch's extremes, so that a breach of one step still shows.
fn thinned(samples: &[Sample]) -> impl Iterator<Item = Sample> {
    let size = samples.len().div_ceil(MOST_STRETCHES).max(1);
    let extremes = samples.chunks(size).flat_map(|stretch| {
        let by_value = |a: &&Sample, b: &&Sample| a.value.total_cmp(&b.value);
        let mut ends = [
            stretch.iter().min_by(by_value),
            stretch.iter().max_by(by_value),
        ];
        ends.sort_by_key(|it| it.map(|it| it.step as u64));
        ends.into_iter().flatten()
    });
    extremes.chain(samples.last()).copied()
}

fn path(points: impl Iterator<Item = (f64, f64)>, x: Axis, y: Axis) -> String {
    let mut places: Vec<_> = points.map(|it| (x.place(it.0), y.place(it.1))).collect();
    places.dedup();
    let mut text = String::new();
    for (index, (across, up)) in places.iter().enumerate() {
        let is_level = |other: Option<&(f64, f64)>| other.is_some_and(|it| it.1 == *up);
        if index == 0 {
            // A line of no length draws as a dot.
            _ = write!(text, "M{across} {up}h0L{across} {up}");
        } else if !is_level(places.get(index - 1)) || !is_level(places.get(index + 1)) {
            _ = write!(text, " {across} {up}");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spike_of_one_step_survives_in_a_long_life() {
        let reading = |step| Sample::exact(step, if step == 12_345 { 10.0 } else { 0.0 });
        let series = [(0..=20_000).map(reading).collect()];
        let chart = Chart::new(String::new(), ("", 20_000.0), &series, &Limits::default());
        let line = &chart.curves[0].line;
        assert!(line.contains(" 61.7 100 ") && line.len() < 100, "{line}");
    }
}
