//! A sample of the places where a world can really be.

use std::sync::Arc;

use iga_worlds::{World, derive_seed};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::error::require;
use crate::latent::{MOST_WIDTH, check_point};
use crate::{Act, Error, Eye, Latent};

const MOST_POINTS: usize = 100_000;

/// Points of the latent, over which claims are fitted and the heads audited.
#[derive(Clone, Debug, PartialEq)]
pub struct Support {
    width: usize,
    points: Vec<f32>,
}

impl Support {
    /// These points of `width` coordinates each, given one after another.
    pub fn new(width: usize, points: Vec<f32>) -> Result<Self, Error> {
        let fits = (1..=MOST_WIDTH).contains(&width)
            && points.len().is_multiple_of(width)
            && (1..=MOST_POINTS).contains(&(points.len() / width));
        if !fits {
            return Err(Error::Refused(format!(
                "a support has {} numbers for points of {width}; \
                 give 1 to {MOST_POINTS} whole points of 1 to {MOST_WIDTH} coordinates",
                points.len()
            )));
        }
        (points.chunks(width)).try_for_each(|point| check_point("the support", point))?;
        Ok(Self { width, points })
    }

    /// What is perceived after each of `steps` random actions in `world`.
    pub fn walk(
        world: &mut dyn World,
        latent: Arc<dyn Latent>,
        steps: usize,
        seed: u64,
    ) -> Result<Self, Error> {
        let allowed = format!("from 1 to {MOST_POINTS}");
        require((1..=MOST_POINTS).contains(&steps), "steps", steps, allowed)?;
        let (width, mut points) = (latent.width(), Vec::new());
        let mut eye = Eye::new(latent, &world.spec().layout);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut is_over = true;
        for step in 0..steps {
            if is_over {
                world.reset(derive_seed(seed, step as u64))?;
            }
            let act = Act::random(&world.spec().actions, &mut rng)?;
            is_over = world.step(act.action())?.ending.is_some();
            points.extend(eye.perceive(world)?.point());
        }
        Self::new(width, points)
    }

    /// Coordinates in a point.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Each point.
    pub fn points(&self) -> std::slice::ChunksExact<'_, f32> {
        self.points.chunks_exact(self.width)
    }

    pub(crate) fn flat(&self) -> &[f32] {
        &self.points
    }
}
