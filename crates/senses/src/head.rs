//! Heads that have been fitted but not yet audited.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::audit::{Audit, Gate};
use crate::error::require;
use crate::moments::{line, mean};
use crate::readout::Readout;
use crate::samples::Samples;
use crate::window::{self, Window};
use crate::{Error, Walk, calibrate, slow, timescale};

/// Where a head's direction comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// From how slowly its window changes. Telemetry sets only window, timescale and scale.
    Slow,
    /// From the telemetry.
    Calibrated,
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Slow => "slow",
            Self::Calibrated => "calibrated",
        })
    }
}

/// One sense as a function of one observation.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Head {
    pub name: String,
    pub method: Method,
    pub timescale: Option<f64>,
    /// Whether readings are rounded, because every true value was whole.
    pub whole: bool,
    pub window: Vec<u32>,
    pub readout: Readout,
}

impl Head {
    fn fit(walk: &Walk<'_>, name: &str, truth: &[f64], method: Method) -> Self {
        let timescale = timescale::measure(truth, walk.lives());
        let Window {
            elements: window,
            is_display,
        } = window::find(walk, truth, method);
        let samples = Samples::gather(walk, &window);
        let slow_direction = || {
            if is_display {
                return slow::count_off(&samples, walk.lives());
            }
            let lag = slow::lag_for(timescale?);
            let change = timescale::change(truth, walk.lives(), lag)?;
            slow::nearest(&samples, walk.lives(), lag, change)
        };
        let readout = match method {
            _ if window.is_empty() => None,
            Method::Calibrated => Some(calibrate::fit(&samples, truth)),
            Method::Slow => slow_direction().map(|mut readout| {
                let (slope, intercept) = line(&readout.read_all(&samples), truth);
                readout.rescale(slope, intercept);
                readout
            }),
        };
        let (window, readout) = match readout {
            Some(readout) => (window, readout),
            None => (Vec::new(), Readout::constant(mean(truth))),
        };
        let whole = calibrate::all_whole(truth);
        Self {
            name: name.into(),
            method,
            timescale,
            whole,
            window,
            readout,
        }
    }

    /// Reads the observation whose flat elements `element` gives.
    pub fn read(&self, element: impl Fn(usize) -> f64) -> f64 {
        let reading = self
            .readout
            .read(self.window.iter().map(|&at| element(at as usize)));
        // Adding zero turns -0 into 0.
        if self.whole {
            reading.round() + 0.0
        } else {
            reading
        }
    }
}

/// A head for each sense of a walk. They cannot be read until they pass an audit.
#[derive(Clone, Debug)]
pub struct Heads {
    heads: Vec<Head>,
    shape: Vec<usize>,
    fitted_on: u64,
}

impl Heads {
    /// Fits a head to every sense of `walk`; [`Walk::select`] narrows them.
    ///
    /// A sense that the walk gives no way to read gets a constant head, which fails any audit.
    pub fn fit(walk: &Walk<'_>, method: Method) -> Self {
        let senses = walk.names().iter().zip(&walk.truths);
        Self {
            heads: senses
                .map(|(name, truth)| Head::fit(walk, name, truth, method))
                .collect(),
            shape: walk.shape().into(),
            fitted_on: walk.fingerprint(),
        }
    }

    /// Compares every head with the telemetry of lives that it was not fitted to.
    ///
    /// # Errors
    ///
    /// If `held_out` is the fitting walk, has another shape or lacks a sense, or the gate is
    /// out of range. A head that misses the gate is a finding, not an error.
    pub fn audit(&self, held_out: &Walk<'_>, gate: Gate) -> Result<Audit, Error> {
        require!(
            held_out.fingerprint() != self.fitted_on,
            "these are the frames that the heads were fitted to; audit on other lives"
        );
        Audit::conduct(self.heads.iter(), &self.shape, held_out, gate)
    }
}
