//! The frozen space in which the agent perceives and imagines.

use std::sync::Arc;

use iga_worlds::{Layout, Observations, World, WorldError};
use serde::{Deserialize, Serialize};

use crate::{Error, Perceived};

/// The most coordinates that a latent may have.
pub(crate) const MOST_WIDTH: usize = 1024;
/// The largest size of a coordinate, which keeps every potential exact.
const MOST_COORDINATE: f32 = 1e4;

/// A frozen map from observations to points, whose Euclidean distances mean something.
pub trait Latent: Send + Sync {
    /// Coordinates in a point. A ladder's bands take them in order, fastest first.
    fn width(&self) -> usize;

    /// Writes the point of `seen`, which holds one observation.
    fn encode(&self, seen: &Observations, point: &mut [f32]) -> Result<(), WorldError>;
}

/// The frozen metric.
pub fn distance(from: &[f32], to: &[f32]) -> f64 {
    let gaps = (from.iter().zip(to)).map(|(&from, &to)| f64::from(from) - f64::from(to));
    gaps.map(|gap| gap * gap).sum::<f64>().sqrt()
}

/// A latent that is a linear map of an observation's numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Linear {
    /// The numbers that map to the origin.
    pub centre: Vec<f32>,
    /// For each number, where a unit of it moves the point.
    pub axes: Vec<Vec<f32>>,
}

impl Linear {
    /// Takes `width` numbers as they are.
    pub fn identity(width: usize) -> Self {
        let axis = |own| (0..width).map(|at| f32::from(at == own)).collect();
        Self {
            centre: vec![0.0; width],
            axes: (0..width).map(axis).collect(),
        }
    }

    /// The numbers whose point is nearest to `point`, provided that the axes are at right angles.
    pub fn decode(&self, point: &[f32]) -> Vec<f32> {
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        (self.centre.iter().zip(&self.axes))
            .map(|(centre, axis)| centre + dot(axis, point) / dot(axis, axis))
            .collect()
    }
}

impl Latent for Linear {
    fn width(&self) -> usize {
        self.axes.first().map_or(0, Vec::len)
    }

    fn encode(&self, seen: &Observations, point: &mut [f32]) -> Result<(), WorldError> {
        let (given, centres, axes) = (seen.numbers.len(), self.centre.len(), self.axes.len());
        if [centres, axes] != [given; 2] || self.axes.iter().any(|it| it.len() != point.len()) {
            return Err(format!(
                "the world shows {given} numbers, and the latent has {axes} axes and a centre of \
                 {centres}; give it one of each for every number, with axes of one length"
            )
            .into());
        }
        point.fill(0.0);
        for ((number, centre), axis) in seen.numbers.iter().zip(&self.centre).zip(&self.axes) {
            for (coordinate, along) in point.iter_mut().zip(axis) {
                *coordinate += (number - centre) * along;
            }
        }
        Ok(())
    }
}

/// Looks at a world through a latent. It is the only source of a [`Perceived`].
pub struct Eye {
    latent: Arc<dyn Latent>,
    layout: Layout,
    seen: Observations,
}

impl Eye {
    /// An eye for worlds that show this `layout`.
    pub fn new(latent: Arc<dyn Latent>, layout: &Layout) -> Self {
        Self {
            latent,
            seen: Observations::new(layout, 1),
            layout: layout.clone(),
        }
    }

    /// Where `world` is now.
    pub fn perceive(&mut self, world: &dyn World) -> Result<Perceived, Error> {
        self.observe(world)?;
        encode(&*self.latent, &self.seen).map(Perceived)
    }

    /// What `world` shows now.
    pub(crate) fn observe(&mut self, world: &dyn World) -> Result<&Observations, Error> {
        let shown = &world.spec().layout;
        if *shown != self.layout {
            return Err(Error::Refused(format!(
                "the world shows {shown:?}, and not {:?}; use the world that the agent was made for",
                self.layout
            )));
        }
        world.observe(self.seen.row(0));
        Ok(&self.seen)
    }
}

/// The checked point of one observation.
pub(crate) fn encode(latent: &dyn Latent, seen: &Observations) -> Result<Vec<f32>, Error> {
    let width = latent.width();
    if !(1..=MOST_WIDTH).contains(&width) {
        return Err(Error::Refused(format!(
            "the latent has {width} coordinates, but must have from 1 to {MOST_WIDTH}"
        )));
    }
    let mut point = vec![0.0; width];
    latent.encode(seen, &mut point)?;
    check_point("the latent", &point)?;
    Ok(point)
}

pub(crate) fn check_point(giver: &str, point: &[f32]) -> Result<(), Error> {
    let allowed = -MOST_COORDINATE..=MOST_COORDINATE;
    match point.iter().position(|it| !allowed.contains(it)) {
        None => Ok(()),
        Some(at) => Err(Error::Refused(format!(
            "{giver} gave {} for coordinate {at}; coordinates must be within ±{MOST_COORDINATE}",
            point[at]
        ))),
    }
}
