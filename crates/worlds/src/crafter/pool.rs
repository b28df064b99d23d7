//! Maps that are made once and played many times.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize, Serializer};

use super::terrain::Terrain;
use crate::derive_seed;

/// A fixed set of Crafter maps for worlds to share, which spares training the making of new ones.
///
/// Each map is made when a life first draws it, and then takes about 6 kB.
/// A serialised pool holds only its size and seed.
#[derive(Deserialize)]
#[serde(from = "(usize, u64)")]
pub struct Pool {
    seed: u64,
    terrains: Vec<OnceLock<Box<Terrain>>>,
}

impl Pool {
    /// The most maps that a pool holds.
    pub const MOST: usize = 1 << 18;

    /// A pool of `size` maps, held between 1 and [`Self::MOST`], all fixed by `seed`.
    pub fn new(size: usize, seed: u64) -> Self {
        Self {
            seed,
            terrains: vec![OnceLock::new(); size.clamp(1, Self::MOST)],
        }
    }

    pub(super) fn draw(&self, lot: u64) -> Terrain {
        let index = lot % self.terrains.len() as u64;
        let slot = &self.terrains[index as usize];
        if slot.get().is_none() {
            // Made outside the lock, so that no thread waits on another.
            let terrain = Box::new(Terrain::new(derive_seed(self.seed, index)));
            slot.get_or_init(|| terrain);
        }
        Terrain::clone(slot.wait())
    }
}

impl From<(usize, u64)> for Pool {
    fn from((size, seed): (usize, u64)) -> Self {
        Self::new(size, seed)
    }
}

impl Serialize for Pool {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.terrains.len(), self.seed).serialize(serializer)
    }
}

impl std::fmt::Debug for Pool {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "Pool::new({}, {})",
            self.terrains.len(),
            self.seed
        )
    }
}
