//! Fits, audits and arms a recipe's flinch.

use std::path::Path;

use iga_drive::{Edit, Wants};
use iga_flinch::{Findings, Flinch, Flinching, Study, Walker};
use iga_learn::Actor;
use iga_worlds::{World, WorldError, derive_seed};

use crate::recipe::changed;
use crate::{Error, Recipe, WorldRequest, WorldSource};

/// Far from the streams that training, evaluation and calibration draw on.
const STREAM: u64 = u64::MAX - 16;
/// Worlds that are recorded side by side, which makes a policy cheaper to play.
const MOST_WORLDS: usize = 32;

impl Recipe {
    /// Asks for a flinch, changing the settings of its [`Study`] by name.
    pub fn change_flinch(
        &mut self,
        source: &dyn WorldSource,
        changes: impl IntoIterator<Item = (String, toml::Value)>,
    ) -> Result<(), Error> {
        let study = (self.flinch.clone()).unwrap_or_else(|| source.study(&self.world));
        let study = Some(changed("the flinch", &study, changes)?);
        if study != self.flinch {
            (self.flinch, self.armed) = (study, None);
        }
        Ok(())
    }

    /// Fits and audits the flinch that it asks for, unless that is armed already.
    ///
    /// The lives are the starting policy's, or else random. A model that does not pass is an error.
    /// For an imagining agent, this learns and gates any bands and calibrates the veto.
    pub fn arm(&mut self, source: &dyn WorldSource) -> Result<(), Error> {
        if self.imagination.is_some() {
            return self.arm_imagination(source);
        }
        if let (Some(study), None) = (&self.flinch, &self.armed) {
            let findings = self.record(study, source)?;
            self.armed = Some(study.fit(&findings, self.flinch_seed())?);
        }
        Ok(())
    }

    pub(crate) fn flinch_seed(&self) -> u64 {
        derive_seed(self.seed, STREAM)
    }

    /// The steps of a study, taken with no veto on maps that training does not see.
    pub(crate) fn record(
        &self,
        study: &Study,
        source: &dyn WorldSource,
    ) -> Result<Findings, Error> {
        let bare = Self {
            flinch: None,
            armed: None,
            ..self.clone()
        };
        bare.check(source)?;
        let study = Study {
            wants: study.wants.clone().or(self.wants.clone()),
            ..study.clone()
        };
        let offering = Offering {
            source,
            nevers: study.nevers()?,
        };
        let source: &dyn WorldSource = match self.senses {
            Some(_) => source,
            None => &offering,
        };
        let mut worlds = bare.fresh_worlds(source, self.learner.worlds.min(MOST_WORLDS))?;
        let mut layout = worlds[0].spec().layout.clone();
        if self.observe {
            layout.numbers -= worlds[0].drive().feature_count();
        }
        let seed = self.flinch_seed();
        let start = self.first_policy(&worlds[0])?;
        let mut actor = start.map(|it| Actor::new(it, derive_seed(seed, STREAM)));
        let walker = actor.as_mut().map(|it| it as &mut dyn Walker);
        Ok(study.record(&mut worlds, &layout, walker, seed)?)
    }

    /// Puts a world under the flinch, if there is one.
    pub(crate) fn guard(&self, world: Box<dyn World>) -> Result<Box<dyn World>, Error> {
        match (&self.armed, &self.flinch) {
            (None, None) => Ok(world),
            (Some(flinch), _) => Ok(Box::new(Flinching::new(world, flinch.clone())?)),
            (None, Some(_)) => Err(Error::Refused(
                "this recipe asks for a flinch that is not armed yet; `Recipe::arm` does that"
                    .into(),
            )),
        }
    }
}

/// A source whose worlds also offer the senses that a flinch's own `never` lines name.
struct Offering<'a> {
    source: &'a dyn WorldSource,
    nevers: Wants,
}

impl WorldSource for Offering<'_> {
    fn make(&self, request: WorldRequest<'_>) -> Result<Vec<Box<dyn World>>, WorldError> {
        let both = match request.wants {
            Some(wants) => wants.edited(&Edit::parse(&self.nevers.to_string())?)?,
            None => self.nevers.clone(),
        };
        self.source.make(WorldRequest {
            wants: Some(&both),
            ..request
        })
    }
}

/// Reads a flinch that was saved alone or with a run.
pub fn read_flinch(path: &Path) -> Result<Flinch, Error> {
    Flinch::from_bytes(&crate::files::read(path)?).map_err(|cause| Error::at(path, cause))
}

/// Saves a flinch, replacing the file in one step.
pub fn write_flinch(path: &Path, flinch: &Flinch) -> Result<(), Error> {
    crate::files::write(path, flinch.to_bytes())
}
