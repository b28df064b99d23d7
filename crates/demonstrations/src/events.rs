//! Moments that one sense marks by itself: a flag switching, a count made, a place visited.

use crate::approach::{DIRECTNESS, Stretch, directness};
use crate::condition::{Condition, Side, Span, roughly};
use crate::lives::Life;
use crate::omissions::Reason;
use crate::profile::Profile;

/// A demonstrator may fumble, but a flag that switches on more often than this is no milestone.
const MOST_TRIES: usize = 3;
/// A flag held for fewer steps is a pulse, and its end is no event of its own.
const SHORTEST_HOLD: usize = 3;
/// The share of its range that a distance must close in each life, to count as a visit.
const DISTANCE_TRAVEL: f64 = 0.25;
/// The same for any other sense, whose turning points are more often chance.
const TRIP_TRAVEL: f64 = 0.6;
const TRIP_DIRECTNESS: f64 = 0.8;
/// Visits are to one place if they differ by no more than this share of the range.
const AGREEMENT: f64 = 0.1;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mark {
    SwitchOn,
    SwitchOff,
    Count,
    /// A flag goes back to how it started.
    Release,
    Visit,
}

pub(crate) struct Event<'a> {
    pub mark: Mark,
    pub condition: Condition<'a>,
    /// The row at which it happens, in each demonstration.
    pub rows: Vec<usize>,
    pub evidence: String,
}

impl Event<'_> {
    pub fn is_never_after(&self, other: &Self) -> bool {
        self.rows.iter().zip(&other.rows).all(|(a, b)| a <= b)
    }
}

/// A flag's leaving its usual first value, and its return if every life has one.
pub(crate) fn switches<'a>(
    profile: &'a Profile<'a>,
    lives: &[Life],
) -> Result<Vec<Event<'a>>, Reason> {
    let Span { low, high } = profile.range;
    let starts_high = lives
        .iter()
        .filter(|it| profile.sense.during(it)[0] == high);
    let (side, from, to, mark) = match 2 * starts_high.count() > lives.len() {
        true => (Side::Below, high, low, Mark::SwitchOff),
        false => (Side::Above, low, high, Mark::SwitchOn),
    };
    let condition = Condition::new(profile, side, to);
    let tries = |life: &Life| {
        let is_new = |&row: &usize| row == life.rows.start || !condition.holds(row - 1);
        life.rows
            .clone()
            .filter(|&row| condition.holds(row))
            .filter(is_new)
            .count()
    };
    let fumbles = lives.iter().filter(|it| tries(it) > 1).count();
    let is_kept = lives.iter().all(|it| condition.holds(it.last()));
    let flickers = lives.iter().any(|it| tries(it) > MOST_TRIES)
        || fumbles > 0 && !is_kept
        || 2 * fumbles > lives.len().max(2);
    if flickers && !profile.sense.matters {
        return Err("switches back and forth".into());
    }
    let verb = format!("goes from {} to {}", roughly(from), roughly(to));
    let rows = first_rows(&condition, lives, &verb)?;
    let release = |(life, &on): (&Life, &usize)| {
        let off = (on..life.rows.end).find(|&row| !condition.holds(row))?;
        (off - on >= SHORTEST_HOLD && !condition.holds(life.last())).then_some(off)
    };
    let releases: Option<Vec<_>> = lives.iter().zip(&rows).map(release).collect();
    let mut events = vec![Event {
        mark,
        condition,
        rows,
        evidence: verb,
    }];
    events.extend(releases.map(|rows| Event {
        mark: Mark::Release,
        condition: Condition::new(profile, side.opposite(), from),
        rows,
        evidence: format!("goes back to {}", roughly(from)),
    }));
    Ok(events)
}

/// A counter's reaching the highest count that all the lives reach.
pub(crate) fn count<'a>(
    profile: &'a Profile<'a>,
    lives: &[Life],
    flags: &[Event],
) -> Result<Event<'a>, Reason> {
    let readings = &profile.sense.readings;
    let top = |life: &Life| Span::of(profile.sense.during(life).iter().copied()).high;
    let risen = lives.iter().filter(|it| top(it) > readings[it.rows.start]);
    let tops = Span::of(risen.map(top));
    let condition = Condition::new(profile, Side::Above, tops.low);
    let rows = first_rows(
        &condition,
        lives,
        &format!("rises to {}", roughly(tops.low)),
    )?;
    let runs_through = |flag: &Event| {
        let is_midway = |&(life, &row): &(&Life, &usize)| {
            readings[life.rows.start] < readings[row] && readings[row] < top(life)
        };
        2 * lives.iter().zip(&flag.rows).filter(is_midway).count() > lives.len()
    };
    let is_agreed = lives.len() > 1 && tops.width() == 0.0;
    if !profile.sense.matters && !is_agreed && flags.iter().any(runs_through) {
        return Err("keeps counting through other milestones, as a tally of effort does".into());
    }
    Ok(Event {
        mark: Mark::Count,
        condition,
        rows,
        evidence: format!("peaks at {tops}, and first reaches {}", roughly(tops.low)),
    })
}

/// A graded sense's going as far to one side in every life: a distance closed, or one trip out.
pub(crate) fn visit<'a>(
    profile: &'a Profile<'a>,
    side: Side,
    lives: &[Life],
) -> Result<Event<'a>, Option<Reason>> {
    let (readings, width) = (&profile.sense.readings, profile.range.width());
    let along = |row: usize| side.along(readings[row]);
    let furthest = |life: &Life| {
        let further = |best, row| if along(row) > along(best) { row } else { best };
        life.rows.clone().fold(life.rows.start, further)
    };
    let trips: Vec<_> = lives
        .iter()
        .map(|it| Stretch {
            from: it.rows.start,
            to: furthest(it),
        })
        .collect();
    let travels = |trip: &Stretch, share: f64| along(trip.to) - along(trip.from) >= share * width;
    let closes = |trip: &Stretch| {
        side == Side::Below
            && profile.is_closed(readings[trip.to])
            && travels(trip, DISTANCE_TRAVEL)
    };
    let ends = Span::of(trips.iter().map(|it| readings[it.to]));
    let is_direct = |(life, trip): (&Life, &Stretch)| {
        let back = Stretch {
            from: trip.to,
            to: life.last(),
        };
        let stays = along(trip.to) - along(life.last()) <= profile.tolerance();
        trip.directness(along) >= TRIP_DIRECTNESS
            && (stays || back.directness(|row| -along(row)) >= TRIP_DIRECTNESS)
    };
    // Any path passes near many places, but only a purpose takes each life equally near.
    let is_agreed = match profile.is_whole {
        true => ends.width() == 0.0,
        false => ends.width() <= AGREEMENT * width,
    };
    let is_distance = (is_agreed || profile.sense.matters)
        && trips.iter().all(closes)
        && directness(&trips, along) >= DIRECTNESS;
    let is_trip = (lives.len() > 1 || profile.sense.matters)
        && is_agreed
        && trips.iter().all(|it| travels(it, TRIP_TRAVEL))
        && lives.iter().zip(&trips).all(is_direct);
    if profile.drifts || !is_distance && !is_trip {
        let is_far = |(_, trip): &(&Life, &Stretch)| !profile.is_closed(readings[trip.to]);
        let far: Vec<_> = lives
            .iter()
            .zip(&trips)
            .filter(is_far)
            .map(|it| it.0)
            .collect();
        // Passing near a place is often chance, so only lives that end there count against the rest.
        let ends_there = |(life, trip): &(&Life, &Stretch)| {
            closes(trip) && profile.is_closed(readings[life.last()])
        };
        let arrivals = lives.iter().zip(&trips).filter(ends_there).count();
        let is_disputed = !far.is_empty() && 2 * arrivals >= lives.len();
        return Err(is_disputed.then(|| missed("falls to about 0", lives, &far)));
    }
    let (limit, verb) = match side {
        Side::Below => (ends.high, "falls"),
        Side::Above => (ends.low, "rises"),
    };
    let condition = Condition::new(profile, side, limit).loosened(0.0);
    Ok(Event {
        mark: Mark::Visit,
        condition,
        rows: first_rows(&condition, lives, verb)?,
        evidence: format!("{verb} as far as {ends}"),
    })
}

/// The first row of each life in which the condition holds.
fn first_rows(condition: &Condition, lives: &[Life], verb: &str) -> Result<Vec<usize>, Reason> {
    let first = |life: &Life| life.rows.clone().find(|&row| condition.holds(row));
    lives
        .iter()
        .map(first)
        .collect::<Option<_>>()
        .ok_or_else(|| {
            let others: Vec<_> = lives.iter().filter(|it| first(it).is_none()).collect();
            missed(verb, lives, &others)
        })
}

fn missed(verb: &str, lives: &[Life], others: &[&Life]) -> Reason {
    let (all, passed) = (lives.len(), lives.len() - others.len());
    let words = format!(
        "{verb} in {passed} of {all} demonstrations, but not in {}",
        others[0].name
    );
    match 2 * passed >= all {
        true => Reason::Disputed(words),
        false => Reason::Plain(words),
    }
}
