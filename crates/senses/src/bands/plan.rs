//! What to fit, and the fit before its audit.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::encoder::Encoder;
use super::linear::{changes, principal};
use super::pool::Pool;
use super::{Audit, Gate, train};
use crate::error::require;
use crate::walk::pair_starts;
use crate::{Error, Frames, Walk};

const MOST_BANDS: usize = 4;
const LARGEST_BAND: usize = 8;
const MOST_STEPS: usize = 1_000_000;
const FEWEST_PAIRS: usize = 64;

/// How the bands are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Slow features, geodesics and a trained network.
    #[default]
    Ladder,
    /// The leading principal components, dealt to the bands by how fast they change. A baseline.
    Principal,
}

/// How to fit bands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    /// How many variables each band follows, from the fastest band.
    pub sizes: Vec<usize>,
    /// How the bands are found.
    pub method: Method,
    /// Steps of Adam.
    pub steps: usize,
    /// The spread of a slower band's copy in a faster one, as a share of that band's own.
    pub coupling: f64,
    /// Fixes the network's start and its batches.
    pub seed: u64,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            sizes: vec![2, 1],
            method: Method::Ladder,
            steps: 1500,
            coupling: 0.57,
            seed: 0,
        }
    }
}

impl Plan {
    /// Refuses a plan that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        let Self {
            sizes,
            steps,
            coupling,
            ..
        } = self;
        require!(
            (1..=MOST_BANDS).contains(&sizes.len())
                && sizes.iter().all(|size| (1..=LARGEST_BAND).contains(size)),
            "`sizes` must be 1 to {MOST_BANDS} numbers, each from 1 to {LARGEST_BAND}, not {sizes:?}"
        );
        require!(
            *steps <= MOST_STEPS,
            "`steps` must be at most {MOST_STEPS}, not {steps}"
        );
        require!(
            (0.0..=1.0).contains(coupling),
            "`coupling` must lie from 0 to 1, not {coupling}"
        );
        Ok(())
    }

    /// Fits bands to the frames and lives of `walk`. Its telemetry is never read.
    ///
    /// # Errors
    ///
    /// If the plan is out of range, the frames are too wide, or the walk is too short or too still.
    pub fn fit(&self, walk: &Walk<'_>) -> Result<Candidate, Error> {
        self.check()?;
        let pool = Pool::new(walk.shape())?;
        let starts = pair_starts(walk.lives(), 1);
        require!(
            starts.len() >= FEWEST_PAIRS,
            "the walk holds {} steps within lives, and a fit needs {FEWEST_PAIRS}; record a longer one",
            starts.len()
        );
        let values = pool.apply(walk.frames())?;
        let frames = Frames::Floats(values[..].into());
        let pooled = Walk::new(frames, &[pool.width()], walk.lives(), Vec::new())?;
        let encoder = match self.method {
            Method::Ladder => train::fit(self, pool, &pooled, &values)?,
            Method::Principal => {
                let count = self.sizes.iter().sum();
                let features = principal(&pooled, count);
                self.check_room(features.weights.nrows())?;
                let components = features.apply(&values);
                let change = changes(&components, &starts, 1);
                let pace = |at: usize| change[(at, at)] / components.row(at).norm_squared();
                let mut order = Vec::from_iter(0..count);
                order.sort_by(|&a, &b| pace(b).total_cmp(&pace(a)));
                Encoder {
                    sizes: self.sizes.clone(),
                    pool,
                    features,
                    linear: DMatrix::identity(count, count).select_rows(&order),
                    correction: None,
                }
            }
        };
        Ok(Candidate {
            encoder,
            coupling: self.coupling,
            fitted_on: walk.fingerprint(),
        })
    }

    /// Refuses bands that need more directions than the frames vary in.
    pub(super) fn check_room(&self, directions: usize) -> Result<(), Error> {
        require!(
            directions >= self.sizes.iter().sum(),
            "the frames vary in {directions} directions, too few for bands of sizes {:?}; \
             use smaller bands, or record a walk that shows more",
            self.sizes
        );
        Ok(())
    }
}

/// Bands that are fitted and not yet audited, and so cannot be read.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub(super) encoder: Encoder,
    pub(super) coupling: f64,
    fitted_on: u64,
}

impl Candidate {
    /// Compares the bands with the telemetry of lives that they were not fitted to.
    ///
    /// `routes` names the senses that each band should carry, from the fastest.
    /// A band's senses are coordinates in one unit. A band with none goes unchecked.
    ///
    /// # Errors
    ///
    /// If `held_out` is the fitting walk, has another shape or lacks a sense, or the routes or
    /// gate are out of range. A missed gate is a finding, not an error.
    pub fn audit<S: AsRef<str>>(
        &self,
        held_out: &Walk<'_>,
        routes: &[impl AsRef<[S]>],
        gate: Gate,
    ) -> Result<Audit, Error> {
        require!(
            held_out.fingerprint() != self.fitted_on,
            "these are the frames that the bands were fitted to; audit on other lives"
        );
        let names = |route: &[S]| route.iter().map(|it| it.as_ref().into()).collect();
        let routes = Vec::from_iter(routes.iter().map(|route| names(route.as_ref())));
        Audit::conduct(self, held_out, &routes, gate)
    }
}
