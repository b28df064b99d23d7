//! Judges heads on held-out lives, and prints the verdicts as a table.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{places, require};
use crate::head::Head;
use crate::moments::{correlation, extent, mean};
use crate::walk::with_elements;
use crate::{Error, Instruments, Method, Walk};

/// What a head must reach.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    /// The least correlation with the truth.
    pub correlation: f64,
    /// The greatest root-mean-square error, in standard deviations of the truth.
    pub error: f64,
    /// The least share of frames that a calibrated head must read exactly, if its sense is whole.
    pub exact: f64,
}

impl Default for Gate {
    fn default() -> Self {
        Self {
            correlation: 0.9,
            error: 0.5,
            exact: 0.995,
        }
    }
}

impl Gate {
    pub(crate) fn check(self) -> Result<(), Error> {
        for (name, bar) in [
            ("correlation", self.correlation),
            ("error", self.error),
            ("exact", self.exact),
        ] {
            require!(
                (0.0..=1.0).contains(&bar),
                "the gate's `{name}` must lie from 0 to 1, not {bar}"
            );
        }
        Ok(())
    }
}

/// How a head's readings compared with the truth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    /// Frames compared.
    pub frames: usize,
    /// The least true value. The audit says nothing of lower ones.
    pub low: f64,
    /// The greatest true value. The audit says nothing of higher ones.
    pub high: f64,
    /// Pearson's correlation, unless the truth or the reading never varied.
    pub correlation: Option<f64>,
    /// The root-mean-square error in standard deviations of the truth, if that varied.
    pub error: Option<f64>,
    /// The share of frames read exactly, if the sense is whole.
    pub exact: Option<f64>,
}

impl Figures {
    fn of(readings: &[f64], truth: &[f64], whole: bool) -> Self {
        let pairs = readings.iter().copied().zip(truth.iter().copied());
        let (low, high) = extent(truth);
        let centre = mean(truth);
        let spread: f64 = truth.iter().map(|value| (value - centre).powi(2)).sum();
        let squared: f64 = pairs
            .clone()
            .map(|(reading, truth)| (reading - truth).powi(2))
            .sum();
        let hits = pairs
            .clone()
            .filter(|(reading, truth)| reading == truth)
            .count();
        Self {
            frames: truth.len(),
            low,
            high,
            correlation: correlation(pairs),
            error: (low < high).then(|| (squared / spread).sqrt()),
            exact: whole.then(|| hits as f64 / truth.len() as f64),
        }
    }
}

/// Why a head failed.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    /// Too few frames to tell skill from luck.
    #[error("fewer than {FEWEST_FRAMES} held-out frames")]
    TooFewFrames,
    /// The held-out lives did not test the head.
    #[error("the sense never varied in the audit")]
    NeverVaried,
    /// The sense or the frames never varied in the fitting walk.
    #[error("nothing varied with it in the fit")]
    NothingToFit,
    /// The correlation is under this bar.
    #[error("correlation under {0}")]
    Uncorrelated(f64),
    /// The error is over this bar.
    #[error("error over {0}")]
    Inaccurate(f64),
    /// The share of exact readings is under this bar.
    #[error("exact under {:.2}%", 100.0 * .0)]
    Inexact(f64),
}

const FEWEST_FRAMES: usize = 32;

/// One head's row of an audit.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub(crate) head: Head,
    pub(crate) figures: Figures,
    pub(crate) gate: Gate,
}

impl Finding {
    /// The sense.
    pub fn name(&self) -> &str {
        &self.head.name
    }

    /// How the head was fitted.
    pub fn method(&self) -> Method {
        self.head.method
    }

    /// The sense's [`timescale`](crate::timescale) in the fitting walk.
    pub fn timescale(&self) -> Option<f64> {
        self.head.timescale
    }

    /// The elements that the head reads, as indices into a flat frame.
    pub fn window(&self) -> &[u32] {
        &self.head.window
    }

    /// What the audit measured.
    pub fn figures(&self) -> Figures {
        self.figures
    }

    /// Why the head failed, or `None` if it passed.
    pub fn fault(&self) -> Option<Fault> {
        let Self {
            head,
            figures,
            gate,
        } = self;
        let inexact = figures.exact.is_some_and(|exact| exact < gate.exact);
        if figures.frames < FEWEST_FRAMES {
            Some(Fault::TooFewFrames)
        } else if figures.low == figures.high {
            Some(Fault::NeverVaried)
        } else if head.window.is_empty() {
            Some(Fault::NothingToFit)
        } else if !figures
            .correlation
            .is_some_and(|found| found >= gate.correlation)
        {
            Some(Fault::Uncorrelated(gate.correlation))
        } else if !figures.error.is_some_and(|found| found <= gate.error) {
            Some(Fault::Inaccurate(gate.error))
        } else if head.method == Method::Calibrated && inexact {
            Some(Fault::Inexact(gate.exact))
        } else {
            None
        }
    }

    fn cells(&self) -> [String; 9] {
        let Figures {
            low,
            high,
            correlation,
            error,
            exact,
            ..
        } = self.figures;
        let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".into());
        let places = if self.head.whole { 0 } else { 2 };
        [
            self.name().escape_debug().to_string(),
            self.method().to_string(),
            or_dash(self.timescale().map(|steps| format!("{steps:.0}"))),
            self.window().len().to_string(),
            format!("{low:.places$} to {high:.places$}"),
            or_dash(correlation.map(|correlation| format!("{correlation:.4}"))),
            or_dash(error.map(|error| format!("{error:.3}"))),
            or_dash(exact.map(|exact| format!("{:.2}%", 100.0 * exact))),
            self.fault()
                .map_or("pass".into(), |fault| format!("FAIL: {fault}")),
        ]
    }
}

/// Heads with their verdicts. It prints as a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Audit {
    pub(crate) findings: Vec<Finding>,
    pub(crate) shape: Vec<usize>,
}

impl Audit {
    pub(crate) fn conduct<'a>(
        heads: impl Iterator<Item = &'a Head>,
        shape: &[usize],
        walk: &Walk<'_>,
        gate: Gate,
    ) -> Result<Self, Error> {
        gate.check()?;
        if walk.shape() != shape {
            return Err(Error::WrongShape {
                expected: shape.into(),
                found: walk.shape().into(),
            });
        }
        let judge = |head: &Head| {
            let truth = walk.truth(&head.name)?;
            let readings: Vec<f64> = with_elements!(&walk.frames, frames => {
                let frames = frames.chunks(walk.frame_size());
                frames.map(|frame| head.read(|at| frame[at].into())).collect()
            });
            let figures = Figures::of(&readings, truth, head.whole);
            Ok(Finding {
                head: head.clone(),
                figures,
                gate,
            })
        };
        Ok(Self {
            findings: heads.map(judge).collect::<Result<_, Error>>()?,
            shape: shape.into(),
        })
    }

    /// A row for each head.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The names of the heads that passed.
    pub fn passed(&self) -> Vec<&str> {
        let passed = self
            .findings
            .iter()
            .filter(|finding| finding.fault().is_none());
        passed.map(Finding::name).collect()
    }

    /// Only the named heads, in that order, or an error that lists the names.
    pub fn select(&self, names: &[impl AsRef<str>]) -> Result<Self, Error> {
        let places = places(&self.names(), names)?.into_iter();
        let findings = places.map(|at| self.findings[at].clone()).collect();
        Ok(Self {
            findings,
            shape: self.shape.clone(),
        })
    }

    /// Turns the heads into instruments.
    ///
    /// # Errors
    ///
    /// If there are none, or any failed; the error shows the failures' figures.
    pub fn freeze(&self) -> Result<Instruments, Error> {
        require!(
            !self.findings.is_empty(),
            "there are no heads to freeze; name at least one sense"
        );
        let failed = self
            .findings
            .iter()
            .filter(|finding| finding.fault().is_some());
        if failed.clone().next().is_some() {
            return Err(Error::FailedAudit {
                table: table(failed),
            });
        }
        Ok(Instruments::from_passed(self.clone()))
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.findings
            .iter()
            .map(|finding| finding.name().into())
            .collect()
    }
}

impl fmt::Display for Audit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (passed, heads) = (self.passed().len(), self.findings.len());
        let frames = self
            .findings
            .first()
            .map_or(0, |finding| finding.figures.frames);
        writeln!(formatter, "{}", table(self.findings.iter()))?;
        write!(
            formatter,
            "{passed} of {heads} passed on {frames} held-out frames"
        )
    }
}

fn table<'a>(findings: impl Iterator<Item = &'a Finding>) -> String {
    let titles = [
        "sense",
        "method",
        "timescale",
        "window",
        "range",
        "correlation",
        "error",
        "exact",
        "verdict",
    ];
    let mut rows = vec![titles.map(String::from)];
    rows.extend(findings.map(Finding::cells));
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; 9] = std::array::from_fn(|column| widest(column).unwrap_or(0));
    let line = |row: &[String; 9]| {
        let cells = row
            .iter()
            .zip(widths)
            .zip(titles)
            .map(|((cell, width), title)| {
                let padding = " ".repeat(width - cell.chars().count());
                match title {
                    "sense" | "method" => format!("{cell}{padding}"),
                    "verdict" => cell.clone(),
                    _ => format!("{padding}{cell}"),
                }
            });
        cells.collect::<Vec<_>>().join("  ")
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
