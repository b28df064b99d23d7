//! The half of the agent that never learns.

use std::sync::Arc;

use iga_worlds::{Ending, Layout, Observations};
use serde::{Deserialize, Serialize};

use crate::latent::encode;
use crate::{Error, Heads, Latent, Lookahead, Lookout};

const PROBES: usize = 16;
/// Another processor may round a stored answer this much differently.
const ROUNDING: f64 = 1e-4;

/// Everything on the path from the world to pay, and to a veto.
#[derive(Clone)]
pub struct Frozen {
    /// What turns observations into points.
    pub latent: Arc<dyn Latent>,
    /// What says how good and how bad a point is.
    pub heads: Heads,
    /// What foresees the next point, for the flinch.
    pub lookahead: Option<Lookahead>,
    /// What sees danger from afar, to overrule the bad evaluator's veto.
    pub lookout: Option<Arc<dyn Lookout>>,
    /// Whether the world's [`Ending::Terminated`] is known to be no death, as at a toy's worthless site.
    pub survives_termination: bool,
}

impl Frozen {
    /// With no lookahead and no lookout.
    pub fn new(latent: Arc<dyn Latent>, heads: Heads) -> Self {
        Self {
            latent,
            heads,
            lookahead: None,
            lookout: None,
            survives_termination: false,
        }
    }

    /// Whether a life that ends so is settled as a death. One that nobody explains is.
    pub fn is_death(&self, ending: Ending) -> bool {
        match ending {
            Ending::Death => true,
            Ending::Terminated => !self.survives_termination,
            Ending::Success | Ending::TimeOut => false,
        }
    }
}

/// The answers of the latent and the heads on fixed probes.
///
/// The types stop training through a plain reference. This notices a part that
/// changes behind a lock or in a callback, and a stored agent given other parts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fingerprint {
    layout: Layout,
    answers: [Vec<f64>; 4],
}

impl Fingerprint {
    /// Probes `frozen` with an observation of this `layout`.
    pub fn take(frozen: &Frozen, layout: &Layout) -> Result<Self, Error> {
        let pattern = |at: usize| (at as f32 * 0.618_034 + 0.3).fract();
        let mut seen = Observations::new(layout, 1);
        (seen.numbers.iter_mut().enumerate()).for_each(|(at, it)| *it = pattern(at));
        (seen.pixels.iter_mut().enumerate()).for_each(|(at, it)| *it = (255.0 * pattern(at)) as u8);
        let point = encode(&*frozen.latent, &seen)?;
        let (mut good, mut bad) = (Vec::new(), Vec::new());
        for probe in 0..PROBES {
            let reach = probe as f32 / PROBES as f32;
            let moved = |(at, coordinate)| coordinate + reach * (pattern(at) - 0.5);
            let probe: Vec<f32> = (probe * point.len()..).zip(&point).map(moved).collect();
            good.push(frozen.heads.good.at(&probe)?);
            bad.push(frozen.heads.bad.at(&probe)?);
        }
        let point = point.into_iter().map(f64::from).collect();
        Ok(Self {
            layout: layout.clone(),
            answers: [point, good, bad, frozen.heads.weights().concat()],
        })
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Names the first part of `frozen` that no longer answers as it did.
    pub fn check(&self, frozen: &Frozen) -> Result<(), Error> {
        let parts = [
            "the latent",
            "the good evaluator",
            "the bad evaluator",
            "the heads' linear term",
        ];
        let now = Self::take(frozen, &self.layout)?;
        for (part, (then, now)) in parts.into_iter().zip(self.answers.iter().zip(now.answers)) {
            let size = then.iter().fold(0.0, |size, it| it.abs().max(size));
            let agrees = |(then, now): (&f64, &f64)| (then - now).abs() <= ROUNDING * size;
            if then.len() != now.len() || !then.iter().zip(&now).all(agrees) {
                return Err(Error::Thawed(part));
            }
        }
        Ok(())
    }
}
