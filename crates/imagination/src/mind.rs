//! What outlasts a life, and is shared by all the worlds that one agent lives in.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use iga_drive::Audit;
use iga_learn::MappingTrainer;
use iga_worlds::Layout;
use serde::{Deserialize, Serialize};

use crate::frozen::Fingerprint;
use crate::proposer::Lesson;
use crate::seam::{Lawful, Seam};
use crate::selection::Pool;
use crate::sightings::Sightings;
use crate::{Error, Frozen, Imagined, Memory, Perceived, Settings};

/// The part of a mind that is stored as text.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Knowledge {
    pub settings: Settings,
    pub fingerprint: Fingerprint,
    pub memories: Vec<Memory>,
    pub sightings: Sightings,
    pub lessons: Vec<Lesson>,
    pub audit: Audit,
}

pub(crate) struct Thought {
    pub frozen: Frozen,
    pub known: Knowledge,
    pub trunk: MappingTrainer,
    pub seam: Box<dyn Seam>,
    pub is_rewired: bool,
    pub pool: Pool,
}

/// The frozen half, the proposer, and the memory of real visits. A clone shares them.
///
/// There is one memory for all worlds, so that a place is new only once. Results
/// therefore repeat only if the worlds step in a fixed order.
#[derive(Clone)]
pub struct Mind(Arc<Mutex<Thought>>);

impl Mind {
    /// A mind that has seen nothing, for worlds that show this `layout`.
    pub fn new(
        frozen: Frozen,
        settings: Settings,
        layout: &Layout,
        seed: u64,
    ) -> Result<Self, Error> {
        settings.check()?;
        let (width, banded) = (frozen.latent.width(), settings.width());
        if width != banded {
            return Err(Error::Refused(format!(
                "the latent has {width} coordinates and the bands have {banded}; \
                 set each band's `width` so that they add up to {width}"
            )));
        }
        let memory = |(index, band)| Memory::new(band, settings.slice(index).start);
        let trunk = MappingTrainer::new(width, &[settings.features], width, seed)?;
        let known = Knowledge {
            fingerprint: Fingerprint::take(&frozen, layout)?,
            memories: settings.bands.iter().enumerate().map(memory).collect(),
            sightings: Sightings::default(),
            lessons: Vec::new(),
            audit: Audit::default(),
            settings,
        };
        Ok(Self::assemble(frozen, known, trunk))
    }

    pub(crate) fn assemble(frozen: Frozen, known: Knowledge, trunk: MappingTrainer) -> Self {
        Self(Arc::new(Mutex::new(Thought {
            frozen,
            known,
            trunk,
            seam: Box::new(Lawful),
            is_rewired: false,
            pool: Pool::default(),
        })))
    }

    /// Cuts laws, for an experiment. The mind can then never be stored.
    #[doc(hidden)]
    pub fn rewire(&self, seam: Box<dyn Seam>) {
        let mut thought = self.lock();
        (thought.seam, thought.is_rewired) = (seam, true);
    }

    /// A copy that shares nothing that can change.
    pub fn detached(&self) -> Self {
        let it = self.lock();
        let copy = Self::assemble(it.frozen.clone(), it.known.clone(), it.trunk.clone());
        if it.is_rewired {
            copy.rewire(it.seam.copy());
        }
        copy
    }

    /// Its settings.
    pub fn settings(&self) -> Settings {
        self.lock().known.settings.clone()
    }

    /// Each band's memory of real visits.
    pub fn memories(&self) -> Vec<Memory> {
        self.lock().known.memories.clone()
    }

    /// The checks of every hold and life that has closed, in the drive's terms.
    pub fn audit(&self) -> Audit {
        self.lock().known.audit.clone()
    }

    /// The point around which the imagination head would sample from `now`.
    pub fn proposal(&self, now: &Perceived) -> Result<Imagined, Error> {
        let mut thought = self.lock();
        let (_, moves) = thought.trunk.read(now.point())?;
        let point = now.point().iter().zip(moves).map(|(at, by)| at + by);
        Ok(Imagined::new(point.collect::<Vec<_>>()))
    }

    /// Fails if the latent or a head no longer answers as it did at first.
    pub fn check_frozen(&self) -> Result<(), Error> {
        let thought = self.lock();
        thought.known.fingerprint.check(&thought.frozen)
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Thought> {
        // A panic in a user's callback leaves the mind as an error from it would.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
