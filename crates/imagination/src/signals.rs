//! The four kinds of signal, which cannot be turned into one another.
//!
//! Anyone may imagine. Only a world yields a [`Perceived`], and only a
//! [`Perceived`] yields [`Pay`], so every route from imagination to pay crosses the world.

use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};

/// Where the world is in the latent space. Only an [`Eye`](crate::Eye) makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Perceived(pub(crate) Vec<f32>);

impl Perceived {
    /// Its coordinates.
    pub fn point(&self) -> &[f32] {
        &self.0
    }
}

/// A point of the latent space that is only thought of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Imagined(Vec<f32>);

impl Imagined {
    /// Imagines this point.
    pub fn new(point: impl Into<Vec<f32>>) -> Self {
        Self(point.into())
    }

    /// Its coordinates.
    pub fn point(&self) -> &[f32] {
        &self.0
    }

    /// Its coordinates, to imagine others.
    pub fn point_mut(&mut self) -> &mut [f32] {
        &mut self.0
    }
}

/// What the heads' linear terms say that an imagined point is worth. It is kept only for audit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim(pub(crate) f64);

impl Claim {
    /// As a number.
    pub fn amount(self) -> f64 {
        self.0
    }
}

/// What a learner may be handed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pay(pub(crate) f64);

impl Pay {
    /// No pay.
    pub const NOTHING: Self = Self(0.0);

    /// As a number.
    pub fn amount(self) -> f64 {
        self.0
    }
}

impl Add for Pay {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Pay {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}
