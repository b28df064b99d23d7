//! From a world to an armed flinch: walk, fit, audit.

use iga_drive::{Wants, grouped};
use iga_learn::{Forecaster, Schedule};
use iga_worlds::{Layout, Spec, World, derive_seed};
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::trials::{choices, widths};
use crate::veto::check_margin;
use crate::walk::{Daring, Walk};
use crate::{Error, Flinch, Gates, Nevers, Trials, Walker};

/// The most memory that the recorded steps may take.
const MOST_BYTES: usize = 8 << 30;
/// The steps to fit on are recorded in this many stretches, each after the first with a new draft.
const STRETCHES: usize = 4;

/// How a model is fitted and audited.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Study {
    /// The `never` lines to guard, as text. Where a run has wants, theirs are the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wants: Option<String>,
    /// Steps recorded to fit on.
    pub steps: usize,
    /// Steps of other lives recorded to audit on.
    pub held_out: usize,
    /// The share of a walker's actions that are replaced by random ones.
    pub explore: f64,
    /// How often, in the steps to fit on, an action that looks worse than the chosen one is tried.
    ///
    /// A good walker avoids the worst dangers, so without this they would hardly be recorded.
    pub dare: f64,
    /// Widths of the hidden layers, in multiples of 16.
    pub hidden: Vec<usize>,
    /// Minibatches of 240 steps to learn from.
    pub updates: usize,
    /// Adam's first step size.
    pub learning_rate: f64,
    /// Each update shrinks every weight by this share of its step size.
    pub weight_decay: f64,
    /// How many standard errors an input must add to an action's harm before it gets a direct weight.
    pub evidence: f64,
    /// An action is vetoed if it is this much more likely to do harm than the safest.
    pub margin: f64,
    /// What the audit asks for.
    pub gates: Gates,
}

impl Default for Study {
    fn default() -> Self {
        Self {
            wants: None,
            steps: 100_000,
            held_out: 50_000,
            explore: 0.2,
            dare: 0.5,
            hidden: vec![64, 32],
            updates: 4_000,
            learning_rate: 0.005,
            weight_decay: 0.1,
            evidence: 4.0,
            margin: 0.5,
            gates: Gates::default(),
        }
    }
}

/// The steps that a [`Study`] recorded, from separate lives.
#[derive(Clone, Debug)]
pub struct Findings {
    /// Those to fit on.
    pub fitting: Trials,
    /// Those to audit on.
    pub held_out: Trials,
}

impl Study {
    /// The usual study of these `never` lines.
    pub fn of(wants: &str) -> Self {
        Self {
            wants: Some(wants.into()),
            ..Self::default()
        }
    }

    /// The `never` lines that it guards.
    pub fn nevers(&self) -> Result<Wants, Error> {
        let parse = |text| Wants::parse_named(text, "the flinch's wants");
        let wants = self.wants.as_deref().map(parse).transpose()?;
        Nevers::among(&wants.unwrap_or_default())
    }

    /// Refuses a study that cannot be made in such a world, before anything is spent.
    pub fn check(&self, spec: &Spec) -> Result<(), Error> {
        choices(&spec.actions)?;
        Nevers::new(&self.nevers()?, &spec.senses)?;
        let [symbols, numbers, pixels] = widths(&spec.layout);
        // The rest is the action, the outcome, and a place in the order of fitting.
        let most = MOST_BYTES / (symbols + 4 * numbers + pixels + 16);
        let (steps, held_out) = (self.steps, self.held_out);
        require!(
            steps.min(held_out) > 0 && steps.saturating_add(held_out) <= most,
            "the flinch's `steps` and `held_out` are {steps} and {held_out}, but each must be \
             at least 1, and together at most {most} in this world"
        );
        for (name, share) in [("explore", self.explore), ("dare", self.dare)] {
            require!(
                (0.0..=1.0).contains(&share),
                "the flinch's `{name}` is {share}, but must be from 0 to 1"
            );
        }
        check_margin(self.margin)?;
        self.gates.check()?;
        Ok(self.schedule().check()?)
    }

    /// Walks `world` at random, then fits, audits and arms.
    pub fn arm(&self, world: impl World, seed: u64) -> Result<Flinch, Error> {
        let layout = world.spec().layout.clone();
        self.fit(&self.record(&mut [world], &layout, None, seed)?, seed)
    }

    /// Records lives in all of `worlds` side by side, under `walker` or else at random.
    ///
    /// The model will read `layout`. The worlds may show more numbers after those,
    /// such as an agenda, which only the walker sees.
    pub fn record(
        &self,
        worlds: &mut [impl World],
        layout: &Layout,
        walker: Option<&mut dyn Walker>,
        seed: u64,
    ) -> Result<Findings, Error> {
        require!(!worlds.is_empty(), "there is no world to record");
        let spec = worlds[0].spec();
        require!(
            worlds.iter().all(|world| world.spec() == spec),
            "the worlds to record differ in their shapes or names; give copies of one"
        );
        let numbers = layout.numbers.min(spec.layout.numbers);
        require!(
            *layout
                == Layout {
                    numbers,
                    ..spec.layout.clone()
                },
            "the model must read the worlds' own layout, or that without its last numbers"
        );
        self.check(spec)?;
        let mut fitting = Trials::new(layout, &spec.actions)?;
        let mut held_out = fitting.clone();
        let mut walk = Walk {
            nevers: Nevers::new(&self.nevers()?, &spec.senses)?,
            explore: self.explore,
            worlds,
            walker,
            layout,
        };
        let mut streams = (1..).map(|stream| derive_seed(seed, stream));
        let mut next_seed = || streams.next().expect("the streams never end");
        walk.extend(&mut held_out, self.held_out, None, next_seed())?;
        let drafting = Schedule {
            updates: self.updates.div_ceil(STRETCHES),
            // A false suspicion costs only a step, so a draft jumps to conclusions.
            evidence: self.evidence / 4.0,
            ..self.schedule()
        };
        for stretch in 1..=STRETCHES {
            let mut daring = None;
            if self.dare > 0.0 && teaches(&fitting) {
                daring = Some(Daring {
                    draft: Forecaster::fit(&fitting, &drafting, next_seed())?,
                    share: self.dare,
                });
            }
            let total = self.steps * stretch / STRETCHES;
            walk.extend(&mut fitting, total, daring.as_ref(), next_seed())?;
        }
        Ok(Findings { fitting, held_out })
    }

    /// Fits a model, and arms it if it passes on the held-out steps.
    pub fn fit(&self, findings: &Findings, seed: u64) -> Result<Flinch, Error> {
        let (steps, breaches) = (findings.fitting.steps(), findings.fitting.breaches());
        require!(
            teaches(&findings.fitting),
            "{} of the {} steps recorded for the flinch broke a `never`, so there is nothing to \
             learn; record more `steps`, or walk with a policy that meets the danger",
            grouped(breaches as u64),
            grouped(steps as u64)
        );
        let model = Forecaster::fit(&findings.fitting, &self.schedule(), derive_seed(seed, 0))?;
        Flinch::arm(model, &findings.held_out, self.margin, self.gates)
    }

    fn schedule(&self) -> Schedule {
        Schedule {
            hidden: self.hidden.clone(),
            updates: self.updates,
            learning_rate: self.learning_rate,
            weight_decay: self.weight_decay,
            evidence: self.evidence,
        }
    }
}

/// Whether some of the steps did harm and some did not.
fn teaches(trials: &Trials) -> bool {
    (1..trials.steps()).contains(&trials.breaches())
}
