//! The agent's settings, each beside its default.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::require;
use crate::latent::MOST_WIDTH;

const MOST_BANDS: usize = 8;
const MOST_CANDIDATES: usize = 1024;
const MOST_STEPS: u32 = 1_000_000;
const MOST_ADMISSIONS: usize = 4;
const MOST_WEIGHT: f64 = 100.0;

/// One slice of the latent, with a register of its own. Lengths are in the latent's units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Band {
    /// How many of the latent's coordinates are this band's.
    pub width: usize,
    /// The most steps that a target is held for.
    pub window: u32,
    /// What a unit of progress pays.
    pub weight: f64,
    /// How far the band can move in one step, which sets the horizon.
    pub stride: f64,
    /// A hold arrives this near to its target.
    pub arrival: f64,
    /// The radius within which the cap and curiosity take two places for one.
    pub neighbourhood: f64,
    /// The furthest that a target may lie from a perceived state.
    pub leash: f64,
    /// Lengths of the proposed steps up the value's gradient.
    pub gradient_steps: Vec<f32>,
}

impl Default for Band {
    fn default() -> Self {
        Self {
            width: 8,
            window: 24,
            weight: 1.0,
            stride: 0.1,
            arrival: 0.08,
            neighbourhood: 0.08,
            leash: 0.1,
            gradient_steps: vec![0.05, 0.1, 0.15, 0.2],
        }
    }
}

impl Band {
    /// The same band in a latent whose distances are `scale` times as long.
    pub fn scaled(self, scale: f64) -> Self {
        Self {
            weight: self.weight / scale,
            stride: self.stride * scale,
            arrival: self.arrival * scale,
            neighbourhood: self.neighbourhood * scale,
            leash: self.leash * scale,
            gradient_steps: (self.gradient_steps.iter())
                .map(|step| step * scale as f32)
                .collect(),
            ..self
        }
    }

    fn check(&self, index: usize, least_window: u32) -> Result<(), Error> {
        let name = |field: &str| format!("bands[{index}].{field}");
        let (width, window) = (self.width, self.window);
        let allowed = format!("from 1 to {MOST_WIDTH}");
        require(
            (1..=MOST_WIDTH).contains(&width),
            &name("width"),
            width,
            allowed,
        )?;
        require(
            (least_window..=MOST_STEPS).contains(&window),
            &name("window"),
            window,
            format!("from {least_window} to {MOST_STEPS}, and longer than a faster band's"),
        )?;
        check_weight(&name("weight"), self.weight)?;
        for (field, value, least) in [
            ("stride", self.stride, None),
            ("arrival", self.arrival, None),
            ("neighbourhood", self.neighbourhood, Some(self.arrival)),
            ("leash", self.leash, Some(self.neighbourhood)),
        ] {
            let holds = value > 0.0 && value.is_finite();
            require(holds, &name(field), value, "finite and above 0")?;
            let allowed = "such that `arrival` ≤ `neighbourhood` ≤ `leash`";
            require(least <= Some(value), &name(field), value, allowed)?;
        }
        let steps = &self.gradient_steps;
        require(
            steps.len() <= MOST_CANDIDATES && steps.iter().all(|&it| it > 0.0 && it.is_finite()),
            &name("gradient_steps"),
            steps,
            format!("at most {MOST_CANDIDATES} finite lengths above 0"),
        )
    }
}

/// How the agent imagines and learns. The defaults suit a latent that is about 1 across.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The most steps in a life.
    pub life: u32,
    /// What a step pays for each unit of perceived value.
    pub value_weight: f64,
    /// What the first visit to a frontier adds to its rank, and pays.
    pub novelty: f64,
    /// The least gain in value for which a target is taken up.
    pub bar: f64,
    /// A target whose danger is above this is dropped. The audits calibrate it.
    pub veto: f64,
    /// An action whose next state's danger is above this is replaced. It needs a lookahead.
    ///
    /// An armed model is turned on by any value, and keeps its own audited margin.
    pub flinch: Option<f64>,
    /// The most holds that may pay in one neighbourhood in one life.
    pub cap: usize,
    /// Targets sampled from the imagination head for each choice.
    pub candidates: usize,
    /// Width of the trunk that both heads read, in multiples of 16.
    pub features: usize,
    /// Adam's step size for the trunk and the imagination head.
    pub proposer_rate: f64,
    /// Weight of the loss between a claim and the value realised on arrival.
    pub calibration_weight: f64,
    /// The ladder, fastest band first. A flat agent has one band, as wide as the latent.
    pub bands: Vec<Band>,
    /// The settings of the PPO that trains the action head. Its worlds always step in turn.
    pub learner: iga_learn::Settings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            life: 80,
            value_weight: 0.1,
            novelty: 0.1,
            bar: 0.02,
            veto: 0.5,
            flinch: None,
            cap: 2,
            candidates: 12,
            features: 16,
            proposer_rate: 3e-3,
            calibration_weight: 0.02,
            bands: vec![Band::default()],
            learner: iga_learn::Settings {
                worlds: 16,
                rollout_steps: 32,
                minibatch: 128,
                epochs: 2,
                hidden: vec![64, 32],
                discount: 0.95,
                gae_lambda: 0.8,
                normalise_numbers: true,
                ..iga_learn::Settings::default()
            },
        }
    }
}

fn check_weight(name: &str, value: f64) -> Result<(), Error> {
    let allowed = format!("above 0 and at most {MOST_WEIGHT}");
    require(value > 0.0 && value <= MOST_WEIGHT, name, value, allowed)
}

impl Settings {
    /// Refuses settings that break a law or cannot train, naming the first and its range.
    pub fn check(&self) -> Result<(), Error> {
        for (name, value, most) in [
            ("life", self.life as usize, MOST_STEPS as usize),
            ("cap", self.cap, MOST_ADMISSIONS),
            ("candidates", self.candidates, MOST_CANDIDATES),
        ] {
            let holds = (1..=most).contains(&value);
            require(holds, name, value, format!("from 1 to {most}"))?;
        }
        check_weight("value_weight", self.value_weight)?;
        check_weight("proposer_rate", self.proposer_rate)?;
        check_weight("calibration_weight", self.calibration_weight)?;
        let holds = self.bar > 0.0 && self.bar.is_finite();
        require(holds, "bar", self.bar, "finite and above 0")?;
        let holds = (0.0..=MOST_WEIGHT).contains(&self.novelty);
        let allowed = format!("from 0 to {MOST_WEIGHT}");
        require(holds, "novelty", self.novelty, allowed)?;
        for (name, value) in [("veto", self.veto), ("flinch", self.flinch.unwrap_or(0.0))] {
            let holds = value >= 0.0 && value.is_finite();
            require(holds, name, value, "finite and at least 0")?;
        }
        let holds = (16..=MOST_WIDTH).contains(&self.features) && self.features.is_multiple_of(16);
        let allowed = format!("a multiple of 16 from 16 to {MOST_WIDTH}");
        require(holds, "features", self.features, allowed)?;
        let count = self.bands.len();
        let allowed = format!("a list of 1 to {MOST_BANDS} bands");
        require((1..=MOST_BANDS).contains(&count), "bands", count, allowed)?;
        let mut least_window = 1;
        for (index, band) in self.bands.iter().enumerate() {
            band.check(index, least_window)?;
            least_window = band.window + 1;
        }
        Ok(self.learner.check()?)
    }

    /// Coordinates in all the bands.
    pub fn width(&self) -> usize {
        self.bands.iter().map(|band| band.width).sum()
    }

    /// The coordinates of band `index`.
    pub fn slice(&self, index: usize) -> Range<usize> {
        let start = self.bands[..index].iter().map(|band| band.width).sum();
        start..start + self.bands[index].width
    }
}
