//! Heads that passed their audit, frozen.

use std::sync::Arc;

use crate::{Audit, Error, Finding, Gate, Walk};

/// A named set of frozen heads. Cloning shares them.
///
/// The only ways to get one are [`Audit::freeze`] and loading what that gave.
#[derive(Clone, Debug, PartialEq)]
pub struct Instruments {
    audit: Arc<Audit>,
    names: Arc<[String]>,
}

/// One frozen head of a set.
#[derive(Clone, Copy, Debug)]
pub struct Instrument<'a>(&'a Finding);

impl Instrument<'_> {
    /// Reads an observation of any layout, where `element` gives the number at a row-major index.
    pub fn read_with(self, element: impl Fn(usize) -> f64) -> f64 {
        self.0.head.read(element)
    }
}

impl Instruments {
    pub(crate) fn from_passed(audit: Audit) -> Self {
        Self {
            names: audit.names().into(),
            audit: audit.into(),
        }
    }

    /// The senses, in the order that they are read.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The shape of the observations that they read.
    pub fn shape(&self) -> &[usize] {
        &self.audit.shape
    }

    /// The audit that they passed.
    pub fn audit(&self) -> &Audit {
        &self.audit
    }

    /// Each head, in the order of the names.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Instrument<'_>> {
        self.audit.findings.iter().map(Instrument)
    }

    /// Writes a reading for each name, without allocating.
    ///
    /// A head whose window holds a NaN reads NaN.
    ///
    /// # Errors
    ///
    /// If either slice has the wrong length.
    pub fn read<T: Copy + Into<f64>>(
        &self,
        observation: &[T],
        readings: &mut [f64],
    ) -> Result<(), Error> {
        if observation.len() != self.shape().iter().product::<usize>() {
            return Err(Error::WrongShape {
                expected: self.shape().into(),
                found: vec![observation.len()],
            });
        }
        let (senses, room) = (self.names.len(), readings.len());
        crate::error::require!(
            senses == room,
            "there are {senses} senses, but room for {room} readings"
        );
        for (reading, instrument) in readings.iter_mut().zip(self.iter()) {
            *reading = instrument.read_with(|at| observation[at].into());
        }
        Ok(())
    }

    /// Audits the same heads on another walk, such as a trained agent's lives.
    ///
    /// # Errors
    ///
    /// If the walk has another shape or lacks a sense, or the gate is out of range.
    pub fn audit_on(&self, walk: &Walk<'_>, gate: Gate) -> Result<Audit, Error> {
        let heads = self.audit.findings.iter().map(|finding| &finding.head);
        Audit::conduct(heads, self.shape(), walk, gate)
    }
}
