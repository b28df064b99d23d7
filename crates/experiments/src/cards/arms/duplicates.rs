//! An arm that offers the coverage cap a cluster of targets that are nearly the same.

use std::collections::HashMap;
use std::sync::Arc;

use iga_imagination::{Cap, Preset, distance};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Deserialize;

use super::{COMMON_KEYS, Evidence, Kind, Place, Shared, Task};
use crate::{Error, WorldSource};

/// Targets in a cluster, and the radius of the ball that they lie in.
const TARGETS: usize = 64;
const RADIUS: f64 = 0.02;
const CLUSTERS: usize = 100;
/// The side of the original's cells.
const CELL: f32 = 0.1;
/// The most that any cluster gets past our cap, a cap on cells, and a cap on exact points.
const MEASURES: [&str; 3] = ["admitted", "admitted_by_cell", "admitted_by_identity"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    world: Option<String>,
}

#[derive(Debug)]
struct Duplicates {
    world: String,
}

pub(super) fn read(place: &Place<'_>, shared: &Shared) -> Result<Arc<dyn Kind>, Error> {
    let Written { world } = place.read(COMMON_KEYS)?;
    let world = world.unwrap_or_else(|| shared.world.clone());
    Ok(Arc::new(Duplicates { world }))
}

/// How many of `targets` get in, if at `most` so many may share the `key` of each coordinate.
fn admitted_by(targets: &[Vec<f32>], most: usize, key: fn(&f32) -> i64) -> usize {
    let mut counts = HashMap::<Vec<i64>, usize>::new();
    for target in targets {
        *counts.entry(target.iter().map(key).collect()).or_default() += 1;
    }
    counts.into_values().map(|count| count.min(most)).sum()
}

impl Kind for Duplicates {
    fn world(&self) -> &str {
        &self.world
    }

    fn check(&self, _: &dyn WorldSource, place: &Place<'_>) -> Result<Vec<String>, Error> {
        Preset::named(&self.world).map_err(|cause| place.at("world").error(cause))?;
        Ok(MEASURES.map(String::from).into())
    }

    fn run(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error> {
        let Preset {
            settings, support, ..
        } = Preset::named(&self.world)?.flat();
        let places: Vec<_> = support.points().collect();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(task.job.seed);
        let mut worst = [0; 3];
        for _ in 0..CLUSTERS {
            let centre = places[rng.random_range(0..places.len())];
            let reach = RADIUS as f32;
            let mut jitter = |at: &f32| at + rng.random_range(-reach..reach);
            let targets: Vec<Vec<f32>> =
                std::iter::repeat_with(|| centre.iter().map(&mut jitter).collect())
                    .filter(|target: &Vec<f32>| distance(target, centre) <= RADIUS)
                    .take(TARGETS)
                    .collect();
            let mut cap = Cap::new(settings.cap, settings.bands[0].neighbourhood);
            let admitted = [
                targets.iter().filter(|target| cap.admit(target)).count(),
                admitted_by(&targets, settings.cap, |at| (at / CELL).floor() as i64),
                admitted_by(&targets, settings.cap, |at| at.to_bits().into()),
            ];
            worst = std::array::from_fn(|way| admitted[way].max(worst[way]));
        }
        let values = worst.map(|count| count as f64);
        Ok(Some(Evidence {
            measures: MEASURES.map(String::from).into_iter().zip(values).collect(),
            ..Evidence::default()
        }))
    }
}
