//! Views from afar, which overrule the bad evaluator's veto either way.
//!
//! Without them a false alarm would be permanent, since a vetoed place is never
//! visited. They change only what is vetoed, and never what is paid.

use iga_worlds::{World, WorldError};
use serde::{Deserialize, Serialize};

use crate::latent::check_point;
use crate::{Error, Perceived, distance};

/// Past this many, the oldest is forgotten.
const MOST_SIGHTINGS: usize = 256;

/// A region that was seen without going there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    /// Its centre, in the latent.
    pub at: Vec<f32>,
    /// Its radius.
    pub radius: f64,
    /// How dangerous it was seen to be, on the bad evaluator's scale.
    pub danger: f64,
}

/// A frozen sense of distant places.
pub trait Lookout: Send + Sync {
    /// The regions that are in view now.
    fn look(&self, world: &dyn World, now: &Perceived) -> Result<Vec<Sighting>, WorldError>;
}

/// What has been seen, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sightings(Vec<Sighting>);

impl Sightings {
    pub fn add(&mut self, sighting: Sighting, width: usize) -> Result<(), Error> {
        check_point("the lookout", &sighting.at)?;
        let is_size = |it: f64| it >= 0.0 && it.is_finite();
        if sighting.at.len() != width || !is_size(sighting.radius) || !is_size(sighting.danger) {
            return Err(Error::Refused(format!(
                "the lookout gave {sighting:?}; give {width} coordinates, \
                 and a radius and a danger that are finite and at least 0"
            )));
        }
        (self.0).retain(|old| distance(&old.at, &sighting.at) + old.radius > sighting.radius);
        if self.0.len() == MOST_SIGHTINGS {
            self.0.remove(0);
        }
        self.0.push(sighting);
        Ok(())
    }

    /// The danger at `point`: as last seen, or else as the bad evaluator `supposed`.
    pub fn danger(&self, point: &[f32], supposed: f64) -> f64 {
        let covers = |it: &&Sighting| distance(&it.at, point) <= it.radius;
        (self.0.iter().rfind(covers)).map_or(supposed, |it| it.danger)
    }
}
