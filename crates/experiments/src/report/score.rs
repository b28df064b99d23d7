//! A picture of how an agent did on the Lab's probes.

use std::path::Path;

use iga_probes::{Curve, Family};
use serde::Serialize;

use super::Report;
use super::axis::{Axis, Tick};
use super::chart::{Chart, Limits, Sample};
use crate::{Error, files};

/// One SVG image, whose styles touch nothing around it.
#[derive(Clone, Debug)]
pub struct ScorePicture {
    /// The whole of it.
    pub svg: String,
}

#[derive(Serialize)]
struct Bar {
    name: String,
    value: String,
    stretch: [f64; 2],
    in_j: bool,
}

#[derive(Serialize)]
struct Page<'a> {
    title: &'a str,
    figures: Vec<(&'static str, String)>,
    chart: Chart,
    bars: Vec<Bar>,
    bar_ticks: Vec<Tick>,
}

impl ScorePicture {
    /// J over time, beside the `exact` observer's if there is one, and the last J of each family.
    pub fn new(
        title: &str,
        curve: &Curve,
        exact: Option<&Curve>,
        puzzles: Option<f64>,
    ) -> Result<Self, Error> {
        let last = curve.checkpoints.last();
        let last = last.ok_or_else(|| Error::Refused("there is no checkpoint to draw".into()))?;
        let score = &last.score;
        let figures = [
            ("J", Some(score.j)),
            ("kinds", score.kinds),
            ("stability", curve.flips().map(|flips| 1.0 - flips)),
            ("Brier", Some(score.brier)),
            ("quartets", score.quartets),
            ("puzzles", puzzles),
        ];
        let samples = |curve: &Curve| {
            let each = curve.checkpoints.iter();
            each.map(|it| Sample::exact(it.steps as usize, it.score.j))
                .collect()
        };
        let series: Vec<_> = [curve].into_iter().chain(exact).map(samples).collect();
        let limits = Limits {
            lines: vec![0.0, 1.0],
            ..Limits::default()
        };
        let axis = Axis::around(score.families.values().copied().chain([0.0, 1.0]));
        let has_core = score.families.keys().any(|it| Family::CORE.contains(it));
        let bar = |(family, &j): (&Family, &f64)| Bar {
            name: family.name().into(),
            value: format!("{j:.2}"),
            stretch: axis.stretch(0.0, j),
            in_j: !has_core || Family::CORE.contains(family),
        };
        let written = |(name, value): (_, Option<f64>)| Some((name, format!("{:.2}", value?)));
        let page = Page {
            title,
            figures: figures.into_iter().filter_map(written).collect(),
            chart: Chart::new("J".into(), ("steps", last.steps as f64), &series, &limits),
            bars: score.families.iter().map(bar).collect(),
            bar_ticks: axis.ticks(),
        };
        let svg = Report::render("score.xml", &page)?.html;
        Ok(Self { svg })
    }

    /// Writes the image, in place of any file at `path`.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        files::write(path, &self.svg)
    }
}
