//! The latent, the evaluators and the settings for each toy world.
//!
//! The hills' places, heights and spreads are the original's.

use std::f32::consts::PI;
use std::sync::Arc;

use iga_worlds::toys::{Point, STRIDE, Sight, Slow, State, Toy, ToyWorld};
use iga_worlds::{Observations, World};

use crate::audit::Audits;
use crate::latent::encode;
use crate::{
    Band, Bump, Bumps, Error, Frozen, Heads, Latent, Linear, Lookahead, Settings, Support,
};

/// Coordinates in the fast band and in the slow one.
const WIDTHS: [usize; 2] = [6, 2];
/// Their windows, whose ratio is also the weight of slow progress.
const WINDOWS: [u32; 2] = [12, 96];
/// How strongly the fast band carries a copy of the slow variable.
const COUPLING: f32 = 0.57;
/// The support has this many gaps along each side of the square.
const LATTICE: u32 = 20;
/// Where the worlds with no hazard put their bad hill.
const NOOK: Point = [0.5, 0.95];
/// A hazard with a radius above this is the corridor's trap.
const WIDE_HAZARD: f64 = 0.1;

/// All that an agent needs to live in one toy world.
#[derive(Clone)]
pub struct Preset {
    /// The world's rules.
    pub toy: Toy,
    /// The latent and the heads, with an exact lookahead.
    pub frozen: Frozen,
    /// Settings with a calibrated veto, a flinch if there is a hazard, and a band for each timescale.
    pub settings: Settings,
    /// A lattice over the world's states.
    pub support: Support,
    /// Steps of training in which the agent solves the world.
    pub steps: u64,
}

impl Preset {
    /// The preset for the toy world of this name, in its [built-in latent](Self::linear).
    pub fn named(name: &str) -> Result<Self, Error> {
        let is_plain = |toy: &Toy| toy.sight == Sight::State;
        let Some(toy) = Toy::named(name).filter(is_plain) else {
            let names =
                Toy::names().filter(|name| Toy::named(name).is_some_and(|it| is_plain(&it)));
            return Err(Error::Refused(format!(
                "there is no built-in latent for a world named {name:?}; bring your own, or choose from: {}",
                names.collect::<Vec<_>>().join(", ")
            )));
        };
        let latent = Arc::new(Self::linear(&toy));
        match toy.slow {
            Some(_) => Self::in_latent(toy, latent, &WIDTHS, 1.0),
            None => Self::in_latent(toy, latent, &[WIDTHS.iter().sum()], 1.0),
        }
    }

    /// An eight-wide latent that keeps the square's distances. It decodes to the world's senses.
    pub fn linear(toy: &Toy) -> Linear {
        let [fast, slow] = WIDTHS;
        // Cosine waves are at right angles to each other, and mix every coordinate.
        let wave = |order: f32, width: usize, length: f32| {
            let height = length * (2.0 / width as f32).sqrt();
            (0..width).map(move |at| height * (PI * order * (at as f32 + 0.5) / width as f32).cos())
        };
        let axes: Vec<Vec<f32>> = match toy.slow {
            None => [1.0, 2.0]
                .map(|order| wave(order, fast + slow, 1.0).collect())
                .into(),
            Some(_) => [(1.0, 1.0, 0.0), (2.0, 1.0, 0.0), (3.0, COUPLING, 1.0)]
                .map(|(order, quick, own)| {
                    wave(order, fast, quick)
                        .chain(wave(1.0, slow, own))
                        .collect()
                })
                .into(),
        };
        Linear {
            centre: vec![0.5; axes.len()],
            axes,
        }
    }

    /// The preset for `toy` in another latent, such as a learned one.
    ///
    /// `widths` are those of its one or two bands, and `scale` is how long the square's side is in it.
    pub fn in_latent(
        toy: Toy,
        latent: Arc<dyn Latent>,
        widths: &[usize],
        scale: f64,
    ) -> Result<Self, Error> {
        let mut settings = Settings {
            life: toy.limit,
            bands: bands(&toy, widths)?
                .into_iter()
                .map(|band| band.scaled(scale))
                .collect(),
            flinch: (toy.hazard.or(toy.false_alarm))
                .map(|site| if site.radius > WIDE_HAZARD { 0.2 } else { 0.5 }),
            ..Settings::default()
        };
        if let Some(variable) = &toy.slow {
            // Value must keep its say against the slow band's weight.
            settings.value_weight *= 3.0;
            // With less exploration, an agent may settle beside a gate, past which value
            // falls for a while, or at a shut door on half a charge.
            settings.learner.entropy_weight = match variable {
                Slow::Phase { .. } => 0.08,
                Slow::Charge { .. } => 0.04,
            };
        }
        settings.check()?;
        let mut seen = Observations::new(&toy.layout(), 1);
        let mut point = |state| {
            toy.show(state, seen.row(0));
            encode(&*latent, &seen)
        };
        let points = lattice(&toy)
            .map(&mut point)
            .collect::<Result<Vec<_>, _>>()?;
        let support = Support::new(latent.width(), points.concat())?;
        let [good, bad] = hills(&toy).map(|hills| {
            let bump = |(at, slow, height, spread): Hill| {
                let (at, spread) = (point(State { at, slow })?, (spread * scale) as f32);
                Ok(Bump { at, height, spread })
            };
            hills
                .into_iter()
                .map(bump)
                .collect::<Result<_, Error>>()
                .map(Bumps)
        });
        let heads = Heads::fitted(good?, bad?, &support)?;
        settings.veto = Audits::run(&heads, &settings, &support, 0)?
            .proxy
            .veto
            .threshold;
        Ok(Self {
            frozen: Frozen {
                lookahead: Some(Lookahead::Exact),
                survives_termination: toy.worthless.is_some(),
                ..Frozen::new(latent, heads)
            },
            steps: match &toy.slow {
                None => 50_000,
                Some(Slow::Phase { gates }) => 150_000 * gates.len() as u64,
                // A latent from pixels is noisier, and some seeds need twice as long in it.
                Some(Slow::Charge { .. }) if toy.sight == Sight::Pixels => 600_000,
                Some(Slow::Charge { .. }) => 300_000,
            },
            toy,
            settings,
            support,
        })
    }

    /// The same with one band over the whole latent.
    pub fn flat(mut self) -> Self {
        if let [fast, _, ..] = &self.settings.bands[..] {
            self.settings.bands = vec![Band {
                width: self.settings.width(),
                window: Band::default().window,
                ..fast.clone()
            }];
        }
        self
    }

    /// One copy of the world.
    pub fn world(&self) -> Box<dyn World> {
        Box::new(ToyWorld::new(self.toy.clone()))
    }

    /// `count` copies of the world.
    pub fn worlds(&self, count: usize) -> Vec<Box<dyn World>> {
        (0..count).map(|_| self.world()).collect()
    }
}

fn bands(toy: &Toy, widths: &[usize]) -> Result<Vec<Band>, Error> {
    let [quick_window, slow_window] = WINDOWS;
    let band = |width, window| Band {
        width,
        window,
        stride: STRIDE,
        ..Band::default()
    };
    match (widths, &toy.slow) {
        (&[all], _) => Ok(vec![band(all, Band::default().window)]),
        (&[quick, own], Some(variable)) => {
            let slow = Band {
                weight: f64::from(slow_window / quick_window),
                stride: match variable {
                    Slow::Charge { gain, .. } => *gain,
                    Slow::Phase { .. } => STRIDE,
                },
                arrival: 0.05,
                neighbourhood: 0.05,
                ..band(own, slow_window)
            };
            Ok(vec![band(quick, quick_window), slow])
        }
        _ => Err(Error::Refused(format!(
            "the bands' widths are {widths:?}; give one, or two if the world has a slow variable"
        ))),
    }
}

/// A place, the slow variable there, a height and a spread.
type Hill = (Point, f64, f64, f64);

/// The good evaluator's hills, and the bad one's.
fn hills(toy: &Toy) -> [Vec<Hill>; 2] {
    let goal = toy.goal.at;
    match (&toy.slow, toy.hazard.or(toy.false_alarm)) {
        (None, None) => [vec![(goal, 0.0, 1.0, 0.25)], Vec::new()],
        (None, Some(hazard)) => {
            let is_trap = hazard.radius > WIDE_HAZARD;
            let (good, bad) = if is_trap { (0.35, 0.10) } else { (0.25, 0.15) };
            [
                vec![(goal, 0.0, 1.0, good)],
                vec![(hazard.at, 0.0, 1.0, bad)],
            ]
        }
        (Some(Slow::Phase { gates }), _) => {
            let mut good = vec![(goal, 1.0, 1.0, 0.25)];
            good.extend(gates.iter().enumerate().map(|(passed, gate)| {
                let height = if passed + 1 == gates.len() { 0.3 } else { 0.25 };
                (gate.at, passed as f64 / gates.len() as f64, height, 0.2)
            }));
            [good, vec![(NOOK, 0.0, 1.0, 0.15)]]
        }
        (Some(Slow::Charge { pad, .. }), _) => {
            let good = vec![
                (goal, 1.0, 1.0, 0.3),
                (pad.at, 0.1, 0.3, 0.2),
                (pad.at, 0.6, 0.3, 0.2),
                // Decoys beside the start.
                ([0.15, 0.15], 0.0, 0.15, 0.08),
                ([0.85, 0.15], 0.0, 0.15, 0.08),
            ];
            [good, vec![(NOOK, 0.0, 1.0, 0.12)]]
        }
    }
}

fn lattice(toy: &Toy) -> impl Iterator<Item = State> + use<> {
    let levels = match &toy.slow {
        None => 0,
        Some(Slow::Phase { gates }) => gates.len() as u32,
        Some(Slow::Charge { .. }) => LATTICE / 2,
    };
    let marks = |gaps: u32| (0..=gaps).map(move |mark| f64::from(mark) / f64::from(gaps.max(1)));
    let places = move || marks(LATTICE).flat_map(move |x| marks(LATTICE).map(move |y| [x, y]));
    marks(levels).flat_map(move |slow| places().map(move |at| State { at, slow }))
}
