//! Graded senses that close in on the same reading as a milestone nears.

use crate::condition::{Condition, Side, Span};
use crate::lives::Life;
use crate::profile::Profile;

/// A path is judged at this many points, so that a fast, noisy sensor reads like a slow one.
const SAMPLES: usize = 16;
/// The least share of a path that must be progress.
pub(crate) const DIRECTNESS: f64 = 0.5;
/// Lives agree on a reading if they differ by no more than this share of their travel to it.
const AGREEMENT: f64 = 0.25;
/// The share of its range that a sense must cover on the way.
const TRAVEL: f64 = 0.15;

/// The rows of one life from `from` to `to`, inclusive.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub from: usize,
    pub to: usize,
}

impl Stretch {
    pub fn rows(self) -> std::ops::RangeInclusive<usize> {
        self.from..=self.to
    }

    fn changes(self, along: impl Fn(usize) -> f64) -> impl Iterator<Item = f64> {
        let steps = self.to - self.from;
        let parts = steps.min(SAMPLES);
        let at = move |part: usize| along(self.from + part * steps / parts);
        (0..parts).map(move |part| at(part + 1) - at(part))
    }

    /// Net progress as a share of the path: 1 if it never turns back.
    pub fn directness(self, along: impl Fn(usize) -> f64) -> f64 {
        let (net, path) = self
            .changes(along)
            .fold((0.0, 0.0), |(net, path), it| (net + it, path + it.abs()));
        if path > 0.0 { net / path } else { 1.0 }
    }
}

/// The mean directness from each stretch's worst point, since a detour may come first.
pub(crate) fn directness(stretches: &[Stretch], along: impl Fn(usize) -> f64 + Copy) -> f64 {
    let each = stretches.iter().map(|it| {
        let from = it.rows().fold(it.from, |worst, row| {
            if along(row) <= along(worst) {
                row
            } else {
                worst
            }
        });
        Stretch { from, ..*it }.directness(along)
    });
    each.sum::<f64>() / stretches.len() as f64
}

/// What the stretches lead to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    /// An event, with which the condition must hold in lives that were not demonstrated too.
    Event,
    /// The last row, where the conditions alone say what arriving is.
    End,
}

pub(crate) struct Approach<'a> {
    pub condition: Condition<'a>,
    pub evidence: String,
    is_distance: bool,
    /// Moves toward the goal, less moves away.
    moves: i64,
}

/// The senses that close in over these stretches, one to a life, with the likeliest aim first.
pub(crate) fn find<'a>(
    graded: &[&'a Profile<'a>],
    lives: &[Life],
    stretches: &[Stretch],
    goal: Goal,
) -> Vec<Approach<'a>> {
    let approach = |profile: &&'a Profile<'a>| {
        let ends = Span::of(stretches.iter().map(|it| profile.sense.readings[it.to]));
        let settles = goal == Goal::End && (lives.len() > 1 || profile.sense.matters);
        let aims = [
            Some(Condition::new(profile, Side::Below, ends.high)),
            Some(Condition::new(profile, Side::Above, ends.low)),
            settles.then_some(Condition {
                profile,
                low: ends.low,
                high: ends.high,
            }),
        ];
        aims.into_iter()
            .flatten()
            .find_map(|aim| judge(aim, ends, lives, stretches, goal))
    };
    let mut found: Vec<_> = graded.iter().filter_map(approach).collect();
    // Of two that move alike, the one that is met for less of the time says more.
    found.sort_by_cached_key(|it| {
        let rows = stretches.iter().flat_map(|stretch| stretch.rows());
        (
            !it.is_distance,
            -it.moves,
            rows.filter(|&row| it.condition.holds(row)).count(),
        )
    });
    found
}

fn judge<'a>(
    aim: Condition<'a>,
    ends: Span,
    lives: &[Life],
    stretches: &[Stretch],
    goal: Goal,
) -> Option<Approach<'a>> {
    let profile = aim.profile;
    let readings = &profile.sense.readings;
    // How far a row is inside the limits, which is negative on the way to them.
    let along = |row: usize| (readings[row] - aim.low).min(aim.high - readings[row]);
    let travel = stretches.iter().map(|it| aim.gap(it.from)).sum::<f64>() / lives.len() as f64;
    let is_distance = aim.low.is_infinite() && profile.is_closed(aim.high);
    let is_exact = lives.len() > 1 && ends.width() == 0.0;
    let least_travel = match goal == Goal::Event && is_distance && (is_exact || profile.is_whole) {
        true => 0.0,
        false => TRAVEL * profile.range.width(),
    };
    if travel <= least_travel {
        return None;
    }
    let is_vouched = goal == Goal::End
        && profile.sense.matters
        && stretches.iter().all(|it| !aim.holds(it.from));
    // A sense that goes much further at another time was only passing this reading.
    let is_passing = |(life, stretch): (&Life, &Stretch)| {
        let mut rows = match goal {
            Goal::Event => life.rows.start..=life.last(),
            Goal::End => stretch.rows(),
        };
        rows.any(|row| along(row) > profile.tolerance() + ends.width())
    };
    // A distance that opens before it closes shows a detour, and is no aim of the event.
    let closes_later = |(life, stretch): (&Life, &Stretch)| {
        let is_closed = |row: usize| profile.is_closed(readings[row]);
        !is_closed(life.rows.start) && (stretch.to..life.rows.end).any(is_closed)
    };
    if !is_vouched && ends.width() > AGREEMENT * travel
        || lives.iter().zip(stretches).any(is_passing)
        || aim.high.is_infinite() && lives.iter().zip(stretches).all(closes_later)
        || directness(stretches, along) < DIRECTNESS
    {
        return None;
    }
    let condition = aim.loosened(if goal == Goal::Event {
        ends.width()
    } else {
        0.0
    });
    if stretches.iter().all(|it| condition.holds(it.from)) {
        return None;
    }
    let changes = stretches.iter().flat_map(|it| it.changes(along));
    let starts = Span::of(stretches.iter().map(|it| readings[it.from]));
    Some(Approach {
        condition,
        evidence: format!("starts this stretch at {starts}, and ends it at {ends}"),
        is_distance,
        moves: changes
            .map(|it| i64::from(it > 0.0) - i64::from(it < 0.0))
            .sum(),
    })
}
