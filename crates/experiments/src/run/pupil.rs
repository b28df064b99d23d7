//! Whatever a run trains: a policy that is paid by wants, or an imagining agent.

use iga_drive::{Audit, Drive};
use iga_learn::{Iteration, Life, Trainer};
use iga_worlds::World;

use super::evaluate::evaluate;
use super::{Evaluated, POLICY};
use crate::{Driven, Error, Recipe, WorldSource};

/// A fresh life, as it is tallied and as it is stored.
pub(super) type Judged = (Life, Evaluated);

pub(super) trait Pupil {
    fn iterate(&mut self) -> Result<Iteration, Error>;

    fn steps(&self) -> u64;

    /// The names of each life's measures.
    fn measures(&self) -> &[String];

    /// The wants in force.
    fn wants(&self) -> String;

    fn checkpoint(&self) -> Result<Vec<u8>, Error>;

    /// The audit of all its training, given that of `earlier` sittings.
    ///
    /// Until it `is_over`, this leaves out whatever a resumed run would audit again.
    fn ledger(&self, earlier: &Audit, is_over: bool) -> Audit;

    /// Plays the recipe's fresh lives.
    fn judge(&self, recipe: &Recipe, source: &dyn WorldSource) -> Result<Vec<Judged>, Error>;

    /// The name and contents of the file that holds what it has learned.
    fn learned(&self) -> Result<(&'static str, Vec<u8>), Error>;
}

impl Recipe {
    pub(super) fn wants_in_force(&self, source: &dyn WorldSource) -> Result<String, Error> {
        Ok(self.worlds(source, 1)?[0].drive().wants().to_string())
    }

    /// Its pupil, new or as it was at a checkpoint.
    pub(super) fn pupil(
        &self,
        source: &dyn WorldSource,
        checkpoint: Option<&[u8]>,
    ) -> Result<Box<dyn Pupil>, Error> {
        self.learner.check()?;
        if self.imagination.is_some() {
            return Ok(Box::new(self.agent(&self.rig()?, source, checkpoint)?));
        }
        let (worlds, settings) = (
            self.worlds(source, self.learner.worlds)?,
            self.learner.clone(),
        );
        let (seed, steps) = (self.seed, self.steps);
        if let Some(bytes) = checkpoint {
            return Ok(Box::new(Trainer::resume(
                worlds, settings, seed, steps, bytes,
            )?));
        }
        Ok(Box::new(self.trainer(worlds, settings)?))
    }
}

impl Pupil for Trainer<Driven> {
    fn iterate(&mut self) -> Result<Iteration, Error> {
        Ok(Trainer::iterate(self)?)
    }

    fn steps(&self) -> u64 {
        Trainer::steps(self)
    }

    fn measures(&self) -> &[String] {
        &self.worlds()[0].spec().measures
    }

    fn wants(&self) -> String {
        self.worlds()[0].drive().wants().to_string()
    }

    fn checkpoint(&self) -> Result<Vec<u8>, Error> {
        Ok(Trainer::checkpoint(self))
    }

    fn ledger(&self, earlier: &Audit, is_over: bool) -> Audit {
        let audit = |drive: &Drive| match is_over {
            true => drive.audit(),
            false => drive.closed_audit().clone(),
        };
        let mut total = earlier.clone();
        (self.worlds().iter()).for_each(|world| total.merge(&audit(world.drive())));
        total
    }

    fn judge(&self, recipe: &Recipe, source: &dyn WorldSource) -> Result<Vec<Judged>, Error> {
        let played = evaluate(recipe, source, self.policy())?.into_iter();
        let judged = played.map(|(life, recording)| {
            let stored = Evaluated::new(self.measures(), &life, recording);
            (life, stored)
        });
        Ok(judged.collect())
    }

    fn learned(&self) -> Result<(&'static str, Vec<u8>), Error> {
        Ok((POLICY, self.policy().to_bytes()))
    }
}
