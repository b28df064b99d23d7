//! What kind of thing a sense is, judged by how it moves in the demonstrations.

use crate::condition::Span;
use crate::lives::{Life, Lives, Sense};

const CLOCK_NAMES: [&str; 9] = [
    "t",
    "time",
    "timestamp",
    "timestep",
    "step",
    "steps",
    "step_count",
    "frame",
    "tick",
];
/// Von Neumann's ratio, halved: about 1 for white noise, and near 0 for a smooth path.
const NOISE_ROUGHNESS: f64 = 0.6;
/// A clock strays from a steady rate by no more than this share of its travel.
const CLOCK_WOBBLE: f64 = 0.05;
/// A counter changes on no more than this share of steps.
const COUNTER_BUSYNESS: f64 = 0.25;
/// Whole numbers with no more values than this may be names of states, with no order.
const MOST_STATES: usize = 4;
/// Readings within this share of the range count as being at the same place.
const NEARNESS: f64 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Constant,
    Clock,
    /// It has two values.
    Flag,
    /// Whole numbers that rise from 0 now and then.
    Counter,
    Noise,
    /// A few whole numbers, visited back and forth.
    State,
    /// A distance, a position, or anything else that can be approached.
    Graded,
}

pub(crate) struct Profile<'a> {
    pub sense: &'a Sense,
    pub kind: Kind,
    pub range: Span,
    pub is_whole: bool,
    /// It moves one way all through every life, to no agreed end, as effort and wear do.
    pub drifts: bool,
}

impl<'a> Profile<'a> {
    pub fn of(sense: &'a Sense, lives: &Lives) -> Self {
        let readings = || {
            lives
                .good
                .iter()
                .flat_map(|life| sense.during(life))
                .copied()
        };
        let mut profile = Self {
            sense,
            kind: Kind::Graded,
            range: Span::of(readings()),
            is_whole: readings().all(|it| it.fract() == 0.0),
            drifts: false,
        };
        let mut values = Vec::new();
        for reading in readings() {
            if values.len() <= MOST_STATES && !values.contains(&reading) {
                values.push(reading);
            }
        }
        let motions: Vec<_> = lives
            .good
            .iter()
            .map(|it| Motion::of(sense.during(it)))
            .collect();
        profile.drifts = !sense.matters && profile.is_drifting(&lives.good, &motions);
        profile.kind = profile.classify(&lives.good, &motions, values.len());
        profile
    }

    /// How far apart two readings may be and still count as the same place.
    pub fn tolerance(&self) -> f64 {
        (NEARNESS * self.range.width()).max(f64::from(self.is_whole))
    }

    /// Whether the sense could be a distance, and this reading is next to nothing.
    pub fn is_closed(&self, reading: f64) -> bool {
        self.range.low >= -self.range.high * NEARNESS / 3.0 && reading <= self.tolerance()
    }

    fn classify(&self, lives: &[Life], motions: &[Motion], values: usize) -> Kind {
        let total = |part: fn(&Motion) -> f64| motions.iter().map(part).sum::<f64>();
        let changes = total(|it| (it.rises + it.falls) as f64);
        let most_turns = motions.iter().map(|it| it.turns).max().unwrap_or(0);
        let is_trusted = self.sense.matters;
        let has_clock_name = CLOCK_NAMES.contains(&&*self.sense.name.to_lowercase());
        let counts_up = |(life, motion): (&Life, &Motion)| {
            motion.falls == 0 || self.sense.during(life)[0] == self.range.low && motion.turns <= 3
        };
        if changes == 0.0 {
            Kind::Constant
        } else if values == 2 {
            Kind::Flag
        } else if !is_trusted && (has_clock_name && most_turns == 0 || self.ticks(lives, motions)) {
            Kind::Clock
        } else if self.is_whole
            && self.range.low == 0.0
            && changes <= COUNTER_BUSYNESS * total(|it| it.steps as f64)
            && lives.iter().zip(motions).all(counts_up)
        {
            Kind::Counter
        } else if most_turns > 2
            && total(|it| it.jitter) > 2.0 * NOISE_ROUGHNESS * total(|it| it.scatter)
        {
            Kind::Noise
        } else if !is_trusted && self.is_whole && values <= MOST_STATES && most_turns > 1 {
            Kind::State
        } else {
            Kind::Graded
        }
    }

    /// Whether it moves at one steady rate in every life, and not toward a shared end.
    fn ticks(&self, lives: &[Life], motions: &[Motion]) -> bool {
        let rate = |life: &Life| {
            let readings = self.sense.during(life);
            (readings[life.steps()] - readings[0]) / life.steps() as f64
        };
        let is_steady = |(life, motion): (&Life, &Motion)| {
            let (readings, rate) = (self.sense.during(life), rate(life));
            let wobble = CLOCK_WOBBLE * rate.abs() * life.steps() as f64;
            let is_on_time =
                |(step, it): (usize, &f64)| (it - readings[0] - rate * step as f64).abs() <= wobble;
            motion.rises.max(motion.falls) == motion.steps
                && readings.iter().enumerate().all(is_on_time)
        };
        let rates = Span::of(lives.iter().map(rate));
        lives.iter().zip(motions).all(is_steady)
            && rates.width() <= 2.0 * CLOCK_WOBBLE * rates.high.abs()
            && !self.has_shared_end(lives)
    }

    fn is_drifting(&self, lives: &[Life], motions: &[Motion]) -> bool {
        let moves_throughout = |life: &Life| {
            let (readings, last) = (self.sense.during(life), life.steps());
            readings[0] != readings[last.div_ceil(3)] && readings[2 * last / 3] != readings[last]
        };
        (motions.iter().all(|it| it.falls == 0) || motions.iter().all(|it| it.rises == 0))
            && lives.iter().all(moves_throughout)
            && !self.has_shared_end(lives)
    }

    /// Whether half the lives end as the sense runs out, or all at one reading whatever their lengths.
    fn has_shared_end(&self, lives: &[Life]) -> bool {
        let readings = &self.sense.readings;
        let runs_out = |life: &Life| {
            let (first, last) = (readings[life.rows.start], readings[life.last()]);
            !life.truncated && last < first && last.abs() <= NEARNESS * first
        };
        let ends = Span::of(lives.iter().map(|it| readings[it.last()]));
        let lengths = Span::of(lives.iter().map(|it| it.steps() as f64));
        let unevenness = (lengths.width() / lengths.high).min(NEARNESS);
        2 * lives.iter().filter(|it| runs_out(it)).count() >= lives.len()
            || ends.width() < unevenness / 3.0 * self.range.width()
    }
}

/// How a sense moved in one life.
#[derive(Default)]
struct Motion {
    steps: usize,
    rises: usize,
    falls: usize,
    /// Changes of direction.
    turns: usize,
    /// The sum of squared steps.
    jitter: f64,
    /// The sum of squared distances from the mean.
    scatter: f64,
}

impl Motion {
    fn of(readings: &[f64]) -> Self {
        let mean = readings.iter().sum::<f64>() / readings.len() as f64;
        let mut motion = Self {
            steps: readings.len() - 1,
            scatter: readings.iter().map(|it| (it - mean).powi(2)).sum(),
            ..Self::default()
        };
        let mut was_rising = None;
        for change in readings
            .windows(2)
            .map(|it| it[1] - it[0])
            .filter(|&it| it != 0.0)
        {
            let is_rising = change > 0.0;
            motion.rises += usize::from(is_rising);
            motion.falls += usize::from(!is_rising);
            motion.turns += usize::from(was_rising.replace(is_rising) == Some(!is_rising));
            motion.jitter += change * change;
        }
        motion
    }
}
