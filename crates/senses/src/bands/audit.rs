//! The gates that bands pass on held-out lives: routing, and only then geometry.

use std::fmt;

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::encoder::{Encoder, slices};
use super::linear::{centred, changes, regress};
use super::{Bands, Candidate};
use crate::error::{places, require};
use crate::moments::correlation;
use crate::walk::pair_starts;
use crate::{Error, Walk};

/// With fewer, a band's coordinates would fit any sense by chance.
const FEWEST_STEPS: usize = 64;
/// Geometry compares every pair of this many frames.
const COMPARED: usize = 256;

/// What bands must reach on held-out lives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    /// The least [`Route::routing`] of each sense.
    pub routing: f64,
    /// The least [`Geometry::reach`] of the fastest band.
    pub reach: f64,
    /// The greatest [`Geometry::distortion`] of each band.
    pub distortion: f64,
}

impl Default for Gate {
    fn default() -> Self {
        Self {
            routing: 0.95,
            reach: 0.8,
            distortion: 0.2,
        }
    }
}

impl Gate {
    /// Passes anything, so that a baseline can be measured in use.
    pub const OPEN: Self = Self {
        routing: 0.0,
        reach: 0.0,
        distortion: 1.0,
    };

    /// Refuses a gate that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        for (name, value) in [
            ("routing", self.routing),
            ("reach", self.reach),
            ("distortion", self.distortion),
        ] {
            require!(
                (0.0..=1.0).contains(&value),
                "the gate's `{name}` must lie from 0 to 1, not {value}"
            );
        }
        Ok(())
    }
}

/// How well a band carries one sense.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Route {
    /// The sense.
    pub sense: String,
    /// Its correlation with the best direction in the band's own coordinates; 0 if it never varied.
    pub routing: f64,
}

/// How a band's distances compare with its senses'.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Geometry {
    /// Over the furthest quarter of pairs: their distance in the band's steps, over that in true steps.
    ///
    /// A band that curls up on itself, or jitters, falls short of 1.
    pub reach: f64,
    /// The root-mean-square error of calibrated distances, over the root-mean-square true distance.
    pub distortion: f64,
    /// The band's root-mean-square move in one step, in its senses' unit.
    pub stride: f64,
}

/// One band's row of an audit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The senses that it should carry.
    pub routes: Vec<Route>,
    /// Missing if it has no senses, or any band failed its routing.
    pub geometry: Option<Geometry>,
    /// The mean of each own coordinate.
    pub(super) centre: Vec<f64>,
    /// The root of their mean variance.
    pub(super) spread: f64,
    /// What they are multiplied by to be in the senses' unit, or else to have a spread of 1.
    pub(super) scale: f64,
}

/// Bands with their verdict. It prints as a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Audit {
    pub(super) encoder: Encoder,
    pub(super) coupling: f64,
    pub(super) gate: Gate,
    pub(super) findings: Vec<Finding>,
}

impl Audit {
    pub(super) fn conduct(
        candidate: &Candidate,
        held_out: &Walk<'_>,
        routes: &[Vec<String>],
        gate: Gate,
    ) -> Result<Self, Error> {
        gate.check()?;
        let encoder = &candidate.encoder;
        if held_out.shape() != encoder.pool.shape {
            return Err(Error::WrongShape {
                expected: encoder.pool.shape.clone(),
                found: held_out.shape().into(),
            });
        }
        require!(
            routes.len() == encoder.sizes.len() && routes.iter().any(|it| !it.is_empty()),
            "give a list of senses for each of the {} bands, from the fastest, \
             with at least one sense in all, not {routes:?}",
            encoder.sizes.len()
        );
        places(held_out.names(), &routes.concat())?;
        let starts = pair_starts(held_out.lives(), 1);
        require!(
            starts.len() >= FEWEST_STEPS,
            "an audit needs {FEWEST_STEPS} held-out steps, not {}; record a longer walk",
            starts.len()
        );

        let coordinates = encoder.coordinates(held_out.frames())?;
        let (mut findings, mut compared) = (Vec::new(), Vec::new());
        for (slice, senses) in slices(&encoder.sizes).into_iter().zip(routes) {
            let own = coordinates.rows_range(slice);
            let centre = own.column_mean().as_slice().into();
            let own = centred(own.into());
            let spread = (own.norm_squared() / own.len() as f64).sqrt();
            let scale = if spread > 0.0 { spread.recip() } else { 1.0 };
            let own = own * scale;
            let truths = senses.iter().map(|sense| held_out.truth(sense));
            let truths = truths.collect::<Result<Vec<_>, _>>()?;
            let truths = DMatrix::from_fn(senses.len(), own.ncols(), |row, at| truths[row][at]);
            let readings = regress(&truths, &own) * &own;
            let route = |(row, sense): (usize, &String)| {
                let pairs = (0..own.ncols()).map(|at| (readings[(row, at)], truths[(row, at)]));
                Route {
                    sense: sense.clone(),
                    routing: correlation(pairs).map_or(0.0, f64::abs),
                }
            };
            findings.push(Finding {
                routes: senses.iter().enumerate().map(route).collect(),
                geometry: None,
                centre,
                spread,
                scale,
            });
            compared.push((own, truths));
        }
        let mut routed = findings.iter().flat_map(|finding| &finding.routes);
        if routed.all(|route| route.routing >= gate.routing) {
            for (finding, (own, truths)) in findings.iter_mut().zip(&compared) {
                if let Some((geometry, unit)) = survey(own, truths, &starts) {
                    finding.geometry = Some(geometry);
                    finding.scale *= unit;
                }
            }
        }
        Ok(Self {
            encoder: encoder.clone(),
            coupling: candidate.coupling,
            gate,
            findings,
        })
    }

    /// Each band's row, from the fastest.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The first gate that was missed, in words.
    pub fn fault(&self) -> Option<String> {
        let Self { findings, gate, .. } = self;
        let mut routes = findings.iter().flat_map(|finding| &finding.routes);
        if let Some(Route { sense, routing }) = routes.find(|it| it.routing < gate.routing) {
            return Some(format!(
                "`{sense}` is routed at {routing:.3}, below {}",
                gate.routing
            ));
        }
        let fault = |(band, finding): (usize, &Finding)| match finding.geometry {
            None if finding.routes.is_empty() => None,
            None => Some(format!("band {band} or its senses never varied")),
            Some(Geometry { reach, .. }) if band == 0 && reach < gate.reach => Some(format!(
                "band 0 has a reach of {reach:.3}, below {}",
                gate.reach
            )),
            Some(Geometry { distortion, .. }) => (distortion > gate.distortion).then(|| {
                format!(
                    "band {band} has a distortion of {distortion:.3}, above {}",
                    gate.distortion
                )
            }),
        };
        findings.iter().enumerate().find_map(fault)
    }

    /// The bands, ready for use.
    ///
    /// # Errors
    ///
    /// If they missed a gate.
    pub fn freeze(&self) -> Result<Bands, Error> {
        match self.fault() {
            Some(fault) => Err(Error::FailedBands { fault }),
            None => Ok(Bands(self.clone())),
        }
    }
}

/// A band's geometry, and the true length of one of its units, unless either side never varies.
fn survey(own: &DMatrix<f64>, truths: &DMatrix<f64>, starts: &[usize]) -> Option<(Geometry, f64)> {
    let frames = Vec::from_iter((0..own.ncols()).step_by(own.ncols().div_ceil(COMPARED)));
    let mut pairs = Vec::new();
    for (index, &a) in frames.iter().enumerate() {
        let apart = |it: &DMatrix<f64>, b| it.column(a).metric_distance(&it.column(b));
        pairs.extend(
            frames[..index]
                .iter()
                .map(|&b| [apart(own, b), apart(truths, b)]),
        );
    }
    let sum = |a: usize, b: usize| pairs.iter().map(|pair| pair[a] * pair[b]).sum::<f64>();
    let (ours, both, theirs) = (sum(0, 0), sum(0, 1), sum(1, 1));
    let unit = both / ours;
    if !(unit.is_finite() && unit > 0.0) {
        return None;
    }
    pairs.sort_by(|a, b| b[1].total_cmp(&a[1]));
    let far = |side: usize| -> f64 { pairs[..pairs.len() / 4].iter().map(|it| it[side]).sum() };
    let [stride, true_stride] = [own, truths].map(|it| changes(it, starts, 1).trace().sqrt());
    let reach = far(0) / far(1) * true_stride / stride;
    let geometry = Geometry {
        reach: if reach.is_finite() { reach } else { 0.0 },
        distortion: (1.0 - unit * both / theirs).max(0.0).sqrt(),
        stride: stride * unit,
    };
    Some((geometry, unit))
}

impl fmt::Display for Audit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "band  reach  distortion   stride  routing")?;
        for (band, finding) in self.findings.iter().enumerate() {
            write!(formatter, "{band:>4}  ")?;
            match finding.geometry {
                Some(Geometry {
                    reach,
                    distortion,
                    stride,
                }) => write!(formatter, "{reach:5.3}  {distortion:10.3}  {stride:7.4}")?,
                None => write!(formatter, "{:>5}  {:>10}  {:>7}", "-", "-", "-")?,
            }
            let route = |it: &Route| format!("{} {:.3}", it.sense, it.routing);
            match Vec::from_iter(finding.routes.iter().map(route)).join(", ") {
                routes if routes.is_empty() => writeln!(formatter, "  unchecked")?,
                routes => writeln!(formatter, "  {routes}")?,
            }
        }
        match self.fault() {
            Some(fault) => write!(formatter, "failed: {fault}"),
            None => write!(formatter, "passed"),
        }
    }
}
