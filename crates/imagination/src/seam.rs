//! Where an experiment may cut a law, to see what it was for.
//!
//! Each method is handed the lawful outcome, and by default leaves it alone. This
//! crate has no other implementation, and an agent with one cannot be stored.

use crate::{Closed, Pay};

/// The filters that a candidate failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Objections {
    /// The agent is already there.
    pub satisfied: bool,
    /// It lies past the horizon.
    pub too_far: bool,
    /// It is dangerous.
    pub vetoed: bool,
    /// It does not clear the bar.
    pub no_gain: bool,
}

/// Changes to the lawful cycle.
pub trait Seam: Send + Sync {
    /// A copy, for a trained agent to play with.
    fn copy(&self) -> Box<dyn Seam>;

    /// May change where the leash put a proposal.
    fn leashed(&mut self, _proposed: &[f32], _leashed: &mut [f32]) {}

    /// May change what the filters found.
    fn filtered(&mut self, _objections: &mut Objections) {}

    /// May change a candidate's rank.
    fn ranked(&mut self, _target: &[f32], _rank: &mut f64) {}

    /// May change the cap's answer.
    fn capped(&mut self, _admitted: &mut bool) {}

    /// May change the worth, if any, that a closed hold teaches the proposer.
    fn closed(&mut self, _closed: &Closed, _worth: &mut Option<f64>) {}

    /// May change the pay for the steps that an early ending leaves unlived.
    fn settled(&mut self, _pay: &mut Pay) {}
}

/// Changes nothing.
pub(crate) struct Lawful;

impl Seam for Lawful {
    fn copy(&self) -> Box<dyn Seam> {
        Box::new(Self)
    }
}
