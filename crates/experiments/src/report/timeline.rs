//! The agenda of one life, as a row for each want.

use std::collections::BTreeMap;
use std::fmt::Write;

use iga_drive::{Status, Wants};
use serde::Serialize;

use super::axis::{Axis, Tick};
use super::by_want::LONGEST_NAME;
use crate::words::{alike, shortened};
use crate::{Error, Recording};

const MOST_COLUMNS: usize = 200;
const MOST_ROWS: usize = 24;
/// A column of several steps shows the last of these that any of them had.
const PRECEDENCE: [(Status, &str); 6] = [
    (Status::Satisfied, "satisfied"),
    (Status::Done, "done"),
    (Status::Waiting, "waiting"),
    (Status::Pursued, "pursued"),
    (Status::Refused, "refused"),
    (Status::Due, "due"),
];

#[derive(Serialize)]
struct Row {
    name: String,
    pay: String,
    /// For each status, a path along the columns that have it.
    spells: BTreeMap<&'static str, String>,
    /// A path with a stroke at each column in which ground was banked.
    banked: String,
}

#[derive(Serialize)]
pub(super) struct Timeline {
    columns: usize,
    steps_a_column: usize,
    ticks: Vec<Tick>,
    rows: Vec<Row>,
    /// Wants with no row, and how many of those did nothing all life.
    hidden: usize,
    quiet: usize,
    statuses: Vec<&'static str>,
}

/// One want through a life.
#[derive(Clone)]
struct Track {
    /// Places in [`PRECEDENCE`].
    statuses: Vec<u8>,
    banked: Vec<bool>,
    pay: f64,
}

impl Track {
    /// How much there is to see: nothing for a want that sat still and owed nothing.
    fn interest(&self) -> f64 {
        let changes = self.statuses.chunk_by(PartialEq::eq).count() - 1;
        let is_trouble =
            |&it: &u8| matches!(PRECEDENCE[usize::from(it)].0, Status::Due | Status::Refused);
        let trouble = self.statuses.iter().any(is_trouble);
        // Pay only breaks ties, so that well-paid goals do not crowd out the debts.
        self.pay.abs() / (1.0 + self.pay.abs())
            + changes.min(3) as f64
            + f64::from(u8::from(trouble))
    }

    fn row(&self, name: &str, pay: String) -> Row {
        let (mut spells, mut start) = (BTreeMap::<_, String>::new(), 0);
        for spell in self.statuses.chunk_by(PartialEq::eq) {
            let path = spells
                .entry(PRECEDENCE[usize::from(spell[0])].1)
                .or_default();
            _ = write!(path, "M{start} 1h{}", spell.len());
            start += spell.len();
        }
        let marked = (1..).zip(&self.banked).filter(|(_, banked)| **banked);
        Row {
            name: shortened(name, LONGEST_NAME),
            pay,
            spells,
            banked: marked.map(|(column, _)| format!("M{column} 0v2")).collect(),
        }
    }
}

impl Timeline {
    pub fn new(wants: &Wants, recording: &Recording) -> Result<Self, Error> {
        let length = recording.steps.len().max(1);
        let columns = if length <= 2 * MOST_COLUMNS {
            length
        } else {
            MOST_COLUMNS
        };
        let column = |step: usize| (step * columns / length).min(columns - 1);
        let empty = Track {
            statuses: vec![0; columns],
            banked: vec![false; columns],
            pay: 0.0,
        };
        let mut tracks = vec![empty; wants.len()];
        recording.replay(wants.clone(), |step, drive, _| {
            for ((track, standing), want) in
                tracks.iter_mut().zip(drive.standings(0)).zip(wants.iter())
            {
                // A status holds through the step that follows it; pay comes from the one before.
                if step < length {
                    let rank = PRECEDENCE.iter().position(|it| it.0 == standing.status);
                    let shown = &mut track.statuses[column(step)];
                    *shown = (*shown).max(rank.unwrap_or(0) as u8);
                }
                if standing.pay > track.pay && !want.verb().is_cost() {
                    track.banked[column(step.saturating_sub(1))] = true;
                }
                track.pay = standing.pay;
            }
        })?;

        let interest: Vec<f64> = tracks.iter().map(Track::interest).collect();
        let mut chosen: Vec<usize> = (0..tracks.len()).collect();
        let mut quiet = 0;
        if tracks.len() > MOST_ROWS {
            chosen.retain(|&want| interest[want] > 0.0);
            quiet = tracks.len() - chosen.len();
            chosen.sort_by(|&a, &b| interest[b].total_cmp(&interest[a]));
            chosen.truncate(MOST_ROWS);
            // Debts, then goals in the order in which they first paid, which reads as a staircase.
            chosen.sort_by_key(|&want| (tracks[want].banked.iter().position(|&it| it), want));
        }
        let (names, write) = (
            wants.names(),
            alike(chosen.iter().map(|&it| tracks[it].pay).collect()),
        );
        let rows: Vec<_> = chosen
            .iter()
            .map(|&want| tracks[want].row(&names[want], write(tracks[want].pay)))
            .collect();
        let is_seen = |name: &&str| rows.iter().any(|row| row.spells.contains_key(name));
        Ok(Self {
            columns,
            steps_a_column: length.div_ceil(columns),
            ticks: Axis::counting(length as f64).ticks(),
            statuses: PRECEDENCE
                .iter()
                .rev()
                .map(|it| it.1)
                .filter(is_seen)
                .collect(),
            hidden: tracks.len() - rows.len(),
            quiet,
            rows,
        })
    }
}
