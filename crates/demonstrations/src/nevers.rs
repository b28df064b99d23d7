//! Limits that the demonstrations stay within, where labels show that they matter.
//!
//! Staying within a range is no evidence by itself, since every sense stays within some range.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use iga_drive::quote_sense;

use crate::condition::{Condition, Side, Span, exactly, roughly};
use crate::lives::Lives;
use crate::profile::{Kind, Profile};

/// A mishap must pass the demonstrations by this share of their range, or a noisy one's by all.
const CLEARANCE: f64 = 0.2;
/// The room left around the demonstrations, as a share of their range, where no mishap sets it.
const MARGIN: f64 = 0.25;
const MOST_NEVERS: usize = 16;

/// One `never` line. Its condition holds where it is broken, and on its limit.
pub(crate) struct Never<'a> {
    pub condition: Condition<'a>,
    pub evidence: String,
    /// Every mishap behind it ended a life.
    pub is_fatal: bool,
    /// A demonstration breaks it, on steps labelled bad.
    is_demonstrated: bool,
}

impl Never<'_> {
    /// Whether this sense's part in the demonstrations is a mistake, and so no milestone.
    pub fn rules_out(&self, profile: &Profile) -> bool {
        self.is_demonstrated && self.condition.name() == profile.sense.name
    }
}

impl Display for Never<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "never {}", quote_sense(self.condition.name()))?;
        match self.condition {
            Condition { low: 0.0, .. } => Ok(()),
            Condition { low, .. } if low.is_finite() => write!(f, " above {}", exactly(low)),
            Condition { high, .. } => write!(f, " below {}", exactly(high)),
        }
    }
}

/// Rows in which something went wrong.
struct Mishap {
    rows: Range<usize>,
    /// The first row of its life. A life is not to blame for where it started.
    start: usize,
    is_fatal: bool,
}

/// Each run of bad steps, and each bad life that has none: its last row if it terminated.
fn mishaps(lives: &Lives) -> Vec<Mishap> {
    let good = lives.good.iter().map(|life| (life, false));
    let mut found = Vec::new();
    for (life, is_bad) in good.chain(lives.bad.iter().map(|life| (life, true))) {
        let (before, start) = (found.len(), life.rows.start);
        let mut row = start;
        for run in lives.is_bad_step[life.rows.clone()].chunk_by(|a, b| a == b) {
            found.extend(run[0].then(|| Mishap {
                rows: row..row + run.len(),
                is_fatal: false,
                start,
            }));
            row += run.len();
        }
        if is_bad && found.len() == before {
            let from = if life.terminated { life.last() } else { start };
            found.push(Mishap {
                rows: from..life.rows.end,
                is_fatal: life.terminated,
                start,
            });
        }
    }
    found
}

/// One side of one sense, with the mishaps that went clearly further than any good step.
struct Suspect<'a> {
    profile: &'a Profile<'a>,
    side: Side,
    safe: Span,
    /// Each such mishap, and how far along the side it went.
    beyond: Vec<(usize, f64)>,
}

impl<'a> Suspect<'a> {
    fn new(profile: &'a Profile<'a>, side: Side, lives: &Lives, mishaps: &[Mishap]) -> Self {
        let along = |row: usize| side.along(profile.sense.readings[row]);
        let good_rows = lives.good.iter().flat_map(|it| it.rows.clone());
        let safe = Span::of(good_rows.filter(|&row| !lives.is_bad_step[row]).map(along));
        let is_noisy = profile.kind == Kind::Noise && !profile.sense.matters;
        let clearance = if is_noisy { 1.0 } else { CLEARANCE } * safe.width();
        let runs_with_time = profile.drifts || profile.kind == Kind::Clock;
        let is_clear = |&(index, furthest): &(usize, f64)| {
            let has_run_out = side == Side::Below && furthest.abs() <= 0.01 * safe.low.abs();
            // A longer life takes a clock or a tally further, which shows nothing.
            let is_far = !runs_with_time && furthest - safe.high >= clearance;
            let is_new = along(mishaps[index].start) < furthest;
            furthest > safe.high && is_new && (is_far || has_run_out && !is_noisy)
        };
        let furthest = mishaps
            .iter()
            .map(|it| Span::of(it.rows.clone().map(along)).high);
        let beyond = furthest.enumerate().filter(is_clear).collect();
        Self {
            profile,
            side,
            safe,
            beyond,
        }
    }

    fn reached(&self) -> Span {
        Span::of(self.beyond.iter().map(|it| it.1))
    }

    /// Higher for one that explains more mishaps, then at one reading, then by a wider gap.
    fn strength(&self) -> (usize, f64, f64) {
        let gap = self.reached().low - self.safe.high;
        (
            self.beyond.len(),
            -self.reached().width() / gap,
            gap / self.safe.width(),
        )
    }

    fn never(&self, lives: &Lives, mishaps: &[Mishap]) -> Never<'a> {
        let (side, reached) = (self.side, self.reached());
        let gap = reached.low - self.safe.high;
        let limit = match (side, self.safe.low, self.safe.high, reached.low) {
            (Side::Above, 0.0, 0.0, 1.0) => 0.0,
            _ => side
                .opposite()
                .round(side.along(self.safe.high + gap / 2.0), gap / 8.0),
        };
        let condition = Condition::new(self.profile, side, limit);
        let is_past = |row: usize| side.along(self.profile.sense.readings[row]) > side.along(limit);
        Never {
            condition,
            evidence: format!(
                "{} reaches {} in {} of {} bad lives or spells, and only {} on good steps.",
                condition.name(),
                Span::of([reached.low, reached.high].map(|it| side.along(it))),
                self.beyond.len(),
                mishaps.len(),
                roughly(side.along(self.safe.high)),
            ),
            is_fatal: self.beyond.iter().all(|it| mishaps[it.0].is_fatal),
            is_demonstrated: lives
                .good
                .iter()
                .flat_map(|it| it.rows.clone())
                .any(is_past),
        }
    }
}

/// The fewest limits that part what was labelled bad from the rest, each midway between them.
pub(crate) fn from_labels<'a>(profiles: &'a [Profile<'a>], lives: &Lives) -> Vec<Never<'a>> {
    let mishaps = mishaps(lives);
    let sides = profiles
        .iter()
        .flat_map(|profile| Side::BOTH.map(|side| (profile, side)));
    let mut suspects: Vec<_> = sides
        .filter(|_| !mishaps.is_empty())
        .map(|(profile, side)| Suspect::new(profile, side, lives, &mishaps))
        .collect();
    let (mut nevers, mut is_explained) = (Vec::new(), vec![false; mishaps.len()]);
    while nevers.len() < MOST_NEVERS {
        suspects.retain(|it| !it.beyond.is_empty());
        let strongest = suspects.iter().reduce(|best, it| {
            if it.strength() > best.strength() {
                it
            } else {
                best
            }
        });
        let Some(strongest) = strongest else { break };
        nevers.push(strongest.never(lives, &mishaps));
        for &(index, _) in &strongest.beyond {
            is_explained[index] = true;
        }
        for suspect in &mut suspects {
            suspect.beyond.retain(|&(index, _)| !is_explained[index]);
        }
    }
    nevers
}

/// Limits around a sense that the user says matters, and that the demonstrations only hold in range.
pub(crate) fn around<'a>(profile: &'a Profile<'a>) -> impl Iterator<Item = Never<'a>> {
    let range = profile.range;
    let margin = MARGIN
        * if range.width() > 0.0 {
            range.width()
        } else {
            range.high.abs()
        };
    let is_held = matches!(profile.kind, Kind::Constant | Kind::Noise | Kind::Graded);
    let edges = [(Side::Below, range.low), (Side::Above, range.high)];
    edges.into_iter().filter_map(move |(side, edge)| {
        let limit = side.round(edge + side.along(margin), margin / 2.0);
        // A sense that never went negative may well be unable to.
        let is_idle = side == Side::Below && range.low >= 0.0 && limit <= 0.0;
        (is_held && !is_idle).then(|| Never {
            condition: Condition::new(profile, side, limit),
            evidence: format!(
                "{} was named as mattering, and stays at {range}.",
                profile.sense.name
            ),
            is_fatal: false,
            is_demonstrated: false,
        })
    })
}
