//! A bounded record of what the drive did, readable as sentences.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::agenda::{goal_phrase, show};
use crate::plan::Plan;

/// How many events are kept.
pub const TRACE_LEN: usize = 1024;

/// What happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    /// A life began.
    Began,
    /// A `keep` or `via` left its range.
    FellDue,
    /// It is no longer due.
    Restored,
    /// A `never` was broken.
    Breached,
    /// It is no longer broken.
    Mended,
    /// A goal took a register.
    Held,
    /// A held goal was reached.
    Arrived,
    /// A goal was reached while it could not pay.
    PassedUnpaid,
    /// A goal lost its register to the clock.
    TimedOut,
    /// A goal was dropped because arrival would break a `never`.
    Vetoed,
    /// A goal was dropped as past its band's horizon.
    TooFar,
    /// A goal was dropped because arrival would gain nothing.
    NoGain,
    /// The wants changed.
    Edited,
    /// The life was cut off by a time limit.
    RanOutOfTime,
    /// The life ended well.
    Succeeded,
    /// The life ended, and there was no cost to forfeit.
    Ended,
    /// The life ended in death.
    Died,
    /// The life ended, and nothing said that it ended well.
    PresumedDead,
}

/// One entry of the trace. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// Which environment of the batch.
    pub lane: usize,
    /// Which of that lane's lives, from 1.
    pub life: u64,
    /// The step within the life.
    pub step: u64,
    /// The line of the want concerned, if one is.
    pub want: Option<String>,
    /// What happened, in words.
    pub text: String,
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "life {}, step {}: {}", self.life, self.step, self.text)
    }
}

/// An event before it is put into words, so that writing one costs almost nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Note {
    pub kind: EventKind,
    pub lane: u32,
    pub want: u16,
    pub other: u16,
    pub life: u64,
    pub step: u64,
    pub reading: f64,
    pub goal: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Trace {
    /// Events from before the last edit, whose notes would now name the wrong wants.
    earlier: Vec<Event>,
    notes: Vec<Note>,
    written: usize,
}

impl Trace {
    pub fn new(earlier: Vec<Event>) -> Self {
        Self {
            earlier,
            notes: Vec::with_capacity(TRACE_LEN),
            written: 0,
        }
    }

    #[inline]
    pub fn push(&mut self, note: Note) {
        match self.notes.get_mut(self.written % TRACE_LEN) {
            Some(oldest) => *oldest = note,
            None => self.notes.push(note),
        }
        self.written += 1;
    }

    /// The last `count` events, oldest first.
    pub fn last(&self, plan: &Plan, count: usize) -> Vec<Event> {
        let count = count.min(TRACE_LEN);
        let recent = count.min(self.notes.len());
        let earlier = &self.earlier[self.earlier.len().saturating_sub(count - recent)..];
        let notes = (self.written - recent..self.written).map(|at| self.notes[at % TRACE_LEN]);
        earlier
            .iter()
            .cloned()
            .chain(notes.map(|note| note.describe(plan)))
            .collect()
    }
}

impl Note {
    fn describe(self, plan: &Plan) -> Event {
        use EventKind as Kind;
        let reading = show(self.reading);
        let about_life = match self.kind {
            Kind::Began => Some("began".to_string()),
            Kind::RanOutOfTime => Some("ran out of time".into()),
            Kind::Succeeded => Some("ended in success".into()),
            Kind::Ended => Some("ended, with nothing to forfeit".into()),
            Kind::Died => Some(format!("died, and forfeited {reading}")),
            Kind::PresumedDead => Some(format!(
                "ended, was taken for dead, and forfeited {reading}"
            )),
            _ => None,
        };
        let want = about_life
            .is_none()
            .then(|| &plan.wants.wants[usize::from(self.want)]);
        let text = want.map(|want| {
            let sense = &want.conditions[0].sense;
            let goal = goal_phrase(want, self.reading, self.goal);
            match self.kind {
                Kind::FellDue => format!("`{want}` fell due, with {sense} at {reading}"),
                Kind::Restored => format!("`{want}` is no longer due, with {sense} at {reading}"),
                Kind::Breached => format!("`{want}` was broken, with {sense} at {reading}"),
                Kind::Mended => format!("`{want}` is kept again, with {sense} at {reading}"),
                Kind::Held => format!("set out to {goal}"),
                Kind::Arrived => format!("`{want}` arrived, with {sense} at {reading}"),
                Kind::PassedUnpaid => format!("`{want}` was met unpaid, with {sense} at {reading}"),
                Kind::TimedOut => format!("the goal to {goal} timed out"),
                Kind::TooFar => format!("the goal to {goal} lies past the horizon"),
                Kind::NoGain => format!("the goal to {goal} would gain nothing"),
                _ => {
                    let never = &plan.wants.wants[usize::from(self.other)];
                    format!("vetoed the goal to {goal}, which would break `{never}`")
                }
            }
        });
        Event {
            kind: self.kind,
            lane: self.lane as usize,
            life: self.life,
            step: self.step,
            want: want.map(ToString::to_string),
            text: about_life.or(text).unwrap_or_default(),
        }
    }
}
