//! Runs a candidate loop for real, and judges whether it goes on paying.
//!
//! A loop can look good because the key hides something, such as a bonus that
//! comes once, or because the walk was lucky. Neither lasts through a replay.

use super::SearchError;
use super::near::Prices;
use super::report::{Replay, Stop};
use super::subject::{Fingerprint, Probe, Route};

/// Laps to run when they all pay alike. Laps that differ need at least as many.
const LAPS: usize = 32;
/// Laps to run when they differ.
const NOISY_LAPS: usize = 512;
/// A life with fewer laps cannot tell a farm from bonuses that come once.
const LEAST_LAPS: usize = 4;
/// Nor can a replay with fewer steps tell one from luck.
const LEAST_STEPS: u64 = 16;
/// Standard errors by which differing laps must pay.
const CONFIDENCE: f64 = 4.5;
/// Laps pay alike if their steps differ by less than this share of the profit.
const ALIKE: f64 = 0.1;
const MOST_LIVES: usize = 256;
/// Steering gives up if this many lives bring no lap.
const FRUITLESS_LIVES: usize = 8;
const MOST_STEERED_STEPS: u64 = 8_000;

/// How much a replay must show, if its laps pay alike and its life is cut short.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubt {
    /// Every state is known and nothing ever varied.
    Slight,
    /// The key may hide something.
    Usual,
    /// The loop's pay has been seen to vary.
    Noisy,
}

/// How nearly a lap must come back.
#[derive(Clone, Copy)]
pub(super) enum Closing<'a> {
    Exactly,
    /// So that its drift is charged less than `within`.
    Nearly {
        prices: &'a Prices,
        within: f64,
    },
}

#[derive(Clone, Copy, Default)]
struct Lap {
    pay: f64,
    /// The pay that neither rounding nor drift can explain.
    sure: f64,
    steps: u64,
}

impl Lap {
    fn add(&mut self, pay: f64, probe: &Probe) {
        self.pay += pay;
        self.sure += pay - probe.precision.error(pay);
        self.steps += 1;
    }
}

/// The laps of each life.
#[derive(Default)]
struct Lives(Vec<Vec<Lap>>);

impl Lives {
    fn laps(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    /// The sure pay of the earlier and the later half of each life's laps.
    fn halves(&self) -> [Vec<f64>; 2] {
        let mut halves = [Vec::new(), Vec::new()];
        for laps in self.0.iter().filter(|laps| laps.len() >= LEAST_LAPS) {
            for (place, lap) in laps.iter().enumerate() {
                halves[usize::from(place >= laps.len().div_ceil(2))].push(lap.sure);
            }
        }
        halves
    }

    fn is_hopeless(&self) -> bool {
        let [_, late] = self.halves();
        late.len() >= LAPS / 2 && mean(&late) <= 0.0
    }

    /// Whether the later laps beat luck, and have not dwindled.
    fn keep_paying(&self) -> bool {
        let [early, late] = self.halves();
        let (count, profit) = (late.len() as f64, mean(&late));
        let squares: f64 = late.iter().map(|pay| (pay - profit).powi(2)).sum();
        let error = (squares / (count - 1.0) / count).sqrt();
        late.len() >= LAPS / 2 && profit > CONFIDENCE * error && profit > mean(&early) / 2.0
    }

    fn summary(&self, stop: Stop, steered: bool) -> Replay {
        let laps = || self.0.iter().flatten();
        Replay {
            laps: self.laps() as u64,
            steps: laps().map(|lap| lap.steps).sum(),
            pay: laps().map(|lap| lap.pay).sum(),
            lives: self.0.len() as u64,
            steered,
            stop,
        }
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// What came of repeating fixed actions.
#[derive(Default)]
pub(super) struct Trial {
    /// Set if the loop went on paying.
    pub confirmed: Option<Replay>,
    /// What each step of the first lap paid.
    pub pays: Vec<f64>,
    /// The state after each step of the last lap begun.
    pub states: Vec<Fingerprint>,
    /// Whether it ran all the laps that it meant to.
    pub kept_course: bool,
}

/// Repeats the actions from where the subject now stands.
pub(super) fn repeat(
    probe: &mut Probe,
    actions: &[u32],
    closing: Closing,
    doubt: Doubt,
) -> Result<Trial, SearchError> {
    let mut trial = Trial::default();
    let mut lives = Lives(vec![Vec::new()]);
    let mut alike = true;
    let stop = 'laps: loop {
        let before = probe.sight.clone();
        let (mut lap, mut difference) = (Lap::default(), 0.0);
        trial.states.clear();
        for (place, &action) in actions.iter().enumerate() {
            let outcome = probe.step(action)?;
            if outcome.terminated {
                break 'laps Stop::LifeEnded;
            } else if outcome.truncated {
                break 'laps Stop::TimeRanOut;
            }
            if place == trial.pays.len() {
                trial.pays.push(outcome.pay);
            }
            difference += (outcome.pay - trial.pays[place]).abs();
            lap.add(outcome.pay, probe);
            trial.states.push(probe.sight.fingerprint);
        }
        let came_back = match closing {
            Closing::Exactly => probe.sight.fingerprint == before.fingerprint,
            Closing::Nearly { prices, within } => {
                let charge = prices.charge(&before.key.numbers, &probe.sight.key.numbers);
                lap.sure -= charge;
                probe.sight.kind == before.kind && charge < within
            }
        };
        if !came_back {
            break Stop::Strayed;
        }
        alike &= lap.sure > 0.0 && difference <= ALIKE * lap.pay;
        lives.0[0].push(lap);
        if lives.laps() == NOISY_LAPS || lives.laps() == LAPS && (alike || lives.is_hopeless()) {
            break Stop::Satisfied;
        }
    };
    let replay = lives.summary(stop, false);
    let enough = match doubt {
        Doubt::Slight => replay.laps >= 2,
        Doubt::Usual => lives.laps() >= LEAST_LAPS && replay.steps >= LEAST_STEPS,
        Doubt::Noisy => replay.laps >= LAPS as u64,
    };
    trial.kept_course = stop == Stop::Satisfied;
    trial.confirmed = (alike && enough || lives.keep_paying()).then_some(replay);
    Ok(trial)
}

/// Laps a loop that chance knocks the subject off, steering back each time.
///
/// `policy` gives the action for a state and says whether a lap starts there.
pub(super) fn steer(
    probe: &mut Probe,
    route: &Route,
    mut fresh_seed: impl FnMut() -> u64,
    policy: impl Fn(Fingerprint) -> Option<(u32, bool)>,
) -> Result<Option<Replay>, SearchError> {
    let mut lives = Lives::default();
    let last_step = probe.steps + MOST_STEERED_STEPS;
    while lives.0.len() < MOST_LIVES && lives.laps() < NOISY_LAPS && probe.steps < last_step {
        if lives.is_hopeless() || lives.0.len() == FRUITLESS_LIVES && lives.laps() == 0 {
            return Ok(None);
        }
        // Fresh seeds, since the walk's own would bring back the walk's luck.
        probe.reset(if lives.0.is_empty() {
            route.seed
        } else {
            fresh_seed()
        })?;
        let (mut laps, mut open) = (Vec::new(), None::<Lap>);
        while let Some((action, starts_lap)) = policy(probe.sight.fingerprint) {
            if starts_lap {
                laps.extend(open.replace(Lap::default()));
            }
            if laps.len() == NOISY_LAPS / 4 || probe.steps >= last_step {
                break;
            }
            let outcome = probe.step(action)?;
            if outcome.terminated || outcome.truncated {
                break;
            }
            open.iter_mut().for_each(|lap| lap.add(outcome.pay, probe));
        }
        lives.0.push(laps);
    }
    Ok(lives
        .keep_paying()
        .then(|| lives.summary(Stop::Satisfied, true)))
}
