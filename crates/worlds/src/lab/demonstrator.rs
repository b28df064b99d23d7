//! Drives a life for an observer, mixing scripted experiments with random acts.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::{Act, Barrier, Experiment, LabError, Life, Method};

/// Steps in a segment of a demonstration.
pub const SEGMENT: u32 = 16;

/// What a demonstration has shown so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// Segments begun.
    pub segments: u64,
    /// Finished experiments in which the fixture opened.
    pub successes: u64,
    /// Finished experiments in which it stayed shut.
    pub failures: u64,
}

/// Chooses the body's actions while an observer watches.
///
/// Each episode is cut into segments of 16 steps. With probability `density`, a segment begins
/// with an experiment on an object and a shut fixture, drawn uniformly from the pairs that can be
/// tried within it. All other steps are random. The choice never looks at the outcome.
///
/// ```
/// use iga_worlds::lab::{Demonstrator, Level, Life, Settings};
///
/// let mut life = Life::new(&Settings::new(Level::L1), 0)?;
/// let mut demonstrator = Demonstrator::new(1.0, 0)?;
/// for _ in 0..2048 {
///     if life.step(demonstrator.act(&life)).ending.is_some() {
///         life.next_episode();
///     }
/// }
/// assert!(demonstrator.counts().failures > demonstrator.counts().successes);
/// # Ok::<(), iga_worlds::lab::LabError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Demonstrator {
    density: f64,
    dice: Xoshiro256PlusPlus,
    /// The experiment under way, with its next act last.
    script: Option<Experiment>,
    counts: Counts,
}

impl Demonstrator {
    /// A demonstrator whose share of scripted segments is `density`, from 0 to 1.
    pub fn new(density: f64, seed: u64) -> Result<Self, LabError> {
        if !(0.0..=1.0).contains(&density) {
            return Err(LabError::Unknown {
                what: "density of",
                given: density.to_string(),
                allowed: "0 to 1".into(),
            });
        }
        Ok(Self {
            density,
            dice: Xoshiro256PlusPlus::seed_from_u64(seed),
            script: None,
            counts: Counts::default(),
        })
    }

    /// The id to take next. Call it once a step, and give the life that id.
    pub fn act(&mut self, life: &Life) -> usize {
        if life.episode().tick().is_multiple_of(SEGMENT) {
            self.counts.segments += 1;
            let scripted = self.dice.random_bool(self.density);
            self.script = scripted.then(|| self.choose(life)).flatten();
        }
        if let Some(id) = life.watched() {
            return id;
        }
        if let Some(script) = &mut self.script
            && let Some(act) = script.acts.pop()
        {
            if script.acts.is_empty() {
                self.counts.successes += u64::from(script.opens);
                self.counts.failures += u64::from(!script.opens);
            }
            return life.id_of(act);
        }
        self.dice.random_range(0..Act::ALL.len())
    }

    /// What has been shown so far.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    fn choose(&mut self, life: &Life) -> Option<Experiment> {
        let (episode, palette) = (life.episode(), life.settings().palette);
        let mut pairs = Vec::new();
        for fixture in episode.scene().fixtures() {
            if !episode.is_open(fixture.cell) {
                pairs.extend((0..episode.scene().objects.len()).map(|object| (object, fixture)));
            }
        }
        pairs.shuffle(&mut self.dice);
        let fits = |experiment: &Experiment| {
            (1..=SEGMENT as usize).contains(&experiment.acts.len())
                && experiment.acts.iter().all(|&act| palette.allows(act))
        };
        let mut chosen = pairs.into_iter().find_map(|(object, fixture)| {
            let mut methods = match fixture.barrier {
                Barrier::Door | Barrier::Gate => vec![fixture.barrier.method()],
                Barrier::Bridge => vec![Method::Place, Method::Push],
                Barrier::Dark | Barrier::Hidden => vec![Method::Carry, Method::Place],
            };
            methods.shuffle(&mut self.dice);
            let plan = |method| episode.experiment(object, fixture, method).filter(fits);
            methods.into_iter().find_map(plan)
        })?;
        chosen.acts.reverse();
        Some(chosen)
    }
}
