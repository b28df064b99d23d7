//! A model with the authority to veto.

use std::sync::Arc;

use iga_drive::Verdict;
use iga_learn::{Examples, Forecaster};
use iga_worlds::{Layout, Observations};

use crate::error::require;
use crate::model::consult;
use crate::trials::{lengths, widths};
use crate::{Audit, Error, Gates, Model, Trials, Veto};

/// A frozen model that has passed its audits, and so may veto. Copies share the model.
///
/// There is no way to make one but by a passing audit:
///
/// ```compile_fail,E0451
/// fn forge<M>(flinch: iga_flinch::Flinch<M>, audit: iga_flinch::Audit) -> iga_flinch::Flinch<M> {
///     iga_flinch::Flinch { audit, ..flinch }
/// }
/// ```
///
/// Nor can its model be trained or replaced afterwards:
///
/// ```compile_fail,E0594
/// fn retrain<M: iga_flinch::Model>(flinch: &mut iga_flinch::Flinch<M>, model: M) {
///     *flinch.model() = model;
/// }
/// ```
#[derive(Debug, PartialEq)]
pub struct Flinch<M = Forecaster> {
    model: Arc<M>,
    layout: Layout,
    choices: usize,
    audit: Audit,
}

impl<M: Model> Flinch<M> {
    /// Audits `model` on steps that it was not fitted on, and arms it only if it passes.
    ///
    /// It will veto any action that is `margin` more likely to do harm than the safest.
    /// A model that does not pass gives [`Error::Unarmed`], with the figures.
    pub fn arm(model: M, held_out: &Trials, margin: f64, gates: Gates) -> Result<Self, Error> {
        let audit = Audit::of(&model, held_out, margin, gates)?;
        Self::vouched(model, held_out.layout().clone(), held_out.choices(), audit)
    }

    /// The one door to a flinch. `audit` must be this model's.
    pub(crate) fn vouched(
        model: M,
        layout: Layout,
        choices: usize,
        audit: Audit,
    ) -> Result<Self, Error> {
        if audit.verdict() != Verdict::Ok {
            return Err(Error::Unarmed(Box::new(audit)));
        }
        Ok(Self {
            model: Arc::new(model),
            layout,
            choices,
            audit,
        })
    }

    /// Judges every action at one observation, using `dangers` as room to work.
    pub fn judge<'a>(
        &self,
        observation: &Observations,
        dangers: &'a mut Vec<f32>,
    ) -> Result<Veto<'a>, Error> {
        let (found, wanted) = (lengths(observation), widths(&self.layout));
        require!(
            found == wanted,
            "this flinch reads one observation of {wanted:?} symbols, numbers and pixel bytes, \
             but was given {found:?}"
        );
        dangers.resize(self.choices, 0.0);
        consult(&*self.model, observation, dangers)?;
        Ok(Veto::new(dangers, self.audit.margin))
    }

    /// The model.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// The audit that armed it.
    pub fn audit(&self) -> &Audit {
        &self.audit
    }

    /// The observations that it was audited on.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// How many actions it chooses among.
    pub fn choices(&self) -> usize {
        self.choices
    }
}

impl<M> Clone for Flinch<M> {
    fn clone(&self) -> Self {
        Self {
            model: self.model.clone(),
            layout: self.layout.clone(),
            choices: self.choices,
            audit: self.audit.clone(),
        }
    }
}
