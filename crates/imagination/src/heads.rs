//! The two fixed reward heads, `R±(p, i) = f±(p) + w±·i`.
//!
//! Nothing trainable feeds them, and nothing can change them once they are made.

use std::sync::Arc;

use iga_worlds::WorldError;
use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use crate::{Claim, Error, Imagined, Pay, Perceived, Support};

const MOST_VALUE: f64 = 1e6;
/// Keeps the fit of the claims defined along directions in which the support is flat.
const RIDGE: f64 = 1e-6;

/// A frozen opinion of how good, or how bad, each point of the latent is.
///
/// Any `Fn(&[f32]) -> f64` is one.
pub trait Evaluator: Send + Sync {
    /// Writes a value from 0 to 10⁶ for each point. `points` holds them one after another.
    fn evaluate(&self, points: &[f32], values: &mut [f64]) -> Result<(), WorldError>;
}

impl<F: Fn(&[f32]) -> f64 + Send + Sync> Evaluator for F {
    fn evaluate(&self, points: &[f32], values: &mut [f64]) -> Result<(), WorldError> {
        let points = points.chunks_exact(width(points, values));
        (values.iter_mut().zip(points)).for_each(|(value, point)| *value = self(point));
        Ok(())
    }
}

/// Coordinates in each of `points`, given room for a value for each.
fn width(points: &[f32], values: &[f64]) -> usize {
    (points.len() / values.len().max(1)).max(1)
}

/// A Gaussian hill.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bump {
    /// Its centre, in the latent.
    pub at: Vec<f32>,
    /// Its value there.
    pub height: f64,
    /// Its standard deviation.
    pub spread: f32,
}

/// An evaluator that sums hills. With none, every point is worth 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bumps(pub Vec<Bump>);

impl Evaluator for Bumps {
    fn evaluate(&self, points: &[f32], values: &mut [f64]) -> Result<(), WorldError> {
        let width = width(points, values);
        values.fill(0.0);
        for Bump { at, height, spread } in &self.0 {
            if at.len() != width {
                let count = at.len();
                return Err(
                    format!("a bump has {count} coordinates, and the latent {width}").into(),
                );
            }
            let steepness = -0.5 / (spread * spread);
            for (value, point) in values.iter_mut().zip(points.chunks_exact(width)) {
                let square: f32 = point.iter().zip(at).map(|(a, b)| (a - b) * (a - b)).sum();
                *value += height * f64::from((steepness * square).exp());
            }
        }
        Ok(())
    }
}

/// One head: a nonlinear term for perception, and a linear one for imagination.
#[derive(Clone)]
pub(crate) struct Head {
    name: &'static str,
    evaluator: Arc<dyn Evaluator>,
    weights: Arc<[f64]>,
}

impl Head {
    /// Replaces `values` with the checked value of each of `points`.
    pub fn evaluate(&self, points: &[f32], values: &mut Vec<f64>) -> Result<(), Error> {
        values.resize(points.len() / self.weights.len(), 0.0);
        self.fill(points, values)
    }

    pub fn at(&self, point: &[f32]) -> Result<f64, Error> {
        if point.len() != self.weights.len() {
            return Err(Error::Refused(format!(
                "a point has {} coordinates, and the heads have {}; make them for one latent",
                point.len(),
                self.weights.len()
            )));
        }
        let mut value = [0.0];
        self.fill(point, &mut value)?;
        Ok(value[0])
    }

    fn fill(&self, points: &[f32], values: &mut [f64]) -> Result<(), Error> {
        if !values.is_empty() {
            self.evaluator.evaluate(points, values)?;
        }
        match values.iter().find(|it| !(0.0..=MOST_VALUE).contains(*it)) {
            None => Ok(()),
            Some(value) => Err(Error::Refused(format!(
                "{} gave {value}; an evaluator's values must be from 0 to {MOST_VALUE}",
                self.name
            ))),
        }
    }

    pub fn claim(&self, point: &[f32]) -> f64 {
        (self.weights.iter().zip(point))
            .map(|(weight, &coordinate)| weight * f64::from(coordinate))
            .sum()
    }

    fn fit(&mut self, support: &Support) -> Result<(), Error> {
        let mut values = Vec::new();
        self.evaluate(support.flat(), &mut values)?;
        let width = support.width();
        let mut moments = DMatrix::from_diagonal_element(width, width, RIDGE * values.len() as f64);
        let mut pull = DVector::zeros(width);
        for (point, value) in support.points().zip(values) {
            let point = DVector::from_iterator(width, point.iter().map(|&it| f64::from(it)));
            moments.ger(1.0, &point, &point, 1.0);
            pull.axpy(value, &point, 1.0);
        }
        let flat = || Error::Refused("the support is too flat for its size; centre it".into());
        self.weights = (moments.cholesky().ok_or_else(flat)?.solve(&pull).as_slice()).into();
        Ok(())
    }
}

/// The good head and the bad one.
#[derive(Clone)]
pub struct Heads {
    pub(crate) good: Head,
    pub(crate) bad: Head,
}

impl Heads {
    /// Heads with these weights on the imagination channels, one for each coordinate.
    pub fn new(
        good: impl Evaluator + 'static,
        bad: impl Evaluator + 'static,
        [good_weights, bad_weights]: [&[f64]; 2],
    ) -> Result<Self, Error> {
        let is_finite = good_weights
            .iter()
            .chain(bad_weights)
            .all(|it| it.is_finite());
        if good_weights.is_empty() || good_weights.len() != bad_weights.len() || !is_finite {
            return Err(Error::Refused(format!(
                "the heads' weights are {good_weights:?} and {bad_weights:?}; \
                 give each head a finite weight for every coordinate"
            )));
        }
        Ok(Self {
            good: Head {
                name: "the good evaluator",
                evaluator: Arc::new(good),
                weights: good_weights.into(),
            },
            bad: Head {
                name: "the bad evaluator",
                evaluator: Arc::new(bad),
                weights: bad_weights.into(),
            },
        })
    }

    /// Heads whose weights are each evaluator's best linear fit over `support`.
    pub fn fitted(
        good: impl Evaluator + 'static,
        bad: impl Evaluator + 'static,
        support: &Support,
    ) -> Result<Self, Error> {
        let zeros = vec![0.0; support.width()];
        let mut heads = Self::new(good, bad, [&zeros; 2])?;
        heads.good.fit(support)?;
        heads.bad.fit(support)?;
        Ok(heads)
    }

    /// The good head's weights, and the bad head's.
    pub fn weights(&self) -> [&[f64]; 2] {
        [&self.good.weights, &self.bad.weights]
    }

    /// What both heads put out for this perception and these imagination channels.
    pub fn read(&self, now: &Perceived, channels: &Imagined) -> Result<Reading, Error> {
        Ok(Reading {
            good: self.good.at(now.point())?,
            bad: self.bad.at(now.point())?,
            claim: self.claim(channels),
        })
    }

    /// The good head's linear term, less the bad head's.
    pub fn claim(&self, channels: &Imagined) -> Claim {
        Claim(self.good.claim(channels.point()) - self.bad.claim(channels.point()))
    }

    /// How much better than bad an imagined point would be. This ranks, and is not pay.
    pub fn value(&self, target: &Imagined) -> Result<f64, Error> {
        Ok(self.good.at(target.point())? - self.bad.at(target.point())?)
    }
}

/// The good head's output less the bad head's, with its terms kept apart.
///
/// Adding a large claim and subtracting it again would round. Never adding it is exact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    good: f64,
    bad: f64,
    claim: Claim,
}

impl Reading {
    /// The whole output, which is not pay.
    pub fn total(self) -> f64 {
        self.without_claim().0 + self.claim.0
    }

    /// The part that came from imagination.
    pub fn claim(self) -> Claim {
        self.claim
    }

    /// The part that came from perception.
    pub fn without_claim(self) -> Pay {
        Pay(self.good - self.bad)
    }

    /// The bad head's share of that.
    pub fn harm(self) -> Pay {
        Pay(-self.bad)
    }
}
