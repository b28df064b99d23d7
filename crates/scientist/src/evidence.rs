//! The trials of one effect, kept so that any clause can be scored on them.
//!
//! Outcomes are remembered by episode, so retries within one count as a single trial.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use rustc_hash::FxHashMap;

use crate::grammar::Facts;
use crate::grid::Sym;

/// Evidence reaches back this many episodes in which the effect could have happened.
const WINDOW: usize = 256;
/// Different occurrences kept from one episode, besides as many again that no rule explained.
const OCCURRENCES: u32 = 16;

/// A set of recent episodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Episodes([u64; WINDOW / 64]);

impl Episodes {
    fn of(number: usize) -> Self {
        let mut words = [0; _];
        words[number % WINDOW / 64] = 1 << (number % 64);
        Self(words)
    }

    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    fn zip(self, other: Self, join: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|at| join(self.0[at], other.0[at])))
    }
}

impl BitOr for Episodes {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl BitOrAssign for Episodes {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Episodes {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl Sub for Episodes {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}

/// A possible cause: a subject, and what was true of it.
pub(crate) type Suspect = (Sym, Facts);

/// One suspect's record.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    pub subject: Sym,
    pub facts: Facts,
    /// The episodes in which it was there and the effect did not happen.
    pub failed: Episodes,
    /// The trials in which it was there, without the effect and with it.
    pub counts: [u32; 2],
}

/// The effect happened, and one of these suspects did it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Occurrence {
    pub suspects: Vec<Suspect>,
    pub episodes: Episodes,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Evidence {
    pub rows: Vec<Row>,
    pub occurrences: Vec<Occurrence>,
    /// How many trials showed the effect.
    pub hits: u32,
    places: FxHashMap<Suspect, u32>,
    /// The life's number for the latest episode with a trial.
    episode: Option<usize>,
    /// How many episodes have had a trial.
    episodes: usize,
    kept: u32,
}

impl Evidence {
    /// `episode` as a set, if it is the latest with a trial.
    pub fn during(&self, episode: usize) -> Episodes {
        let latest = self.episode == Some(episode);
        if latest {
            Episodes::of(self.episodes)
        } else {
            Episodes::default()
        }
    }

    /// Records a trial without the effect. Returns whether a suspect that `matters` is new to it.
    pub fn miss(
        &mut self,
        episode: usize,
        suspects: &[Suspect],
        matters: impl Fn(Facts) -> bool,
    ) -> bool {
        let (now, mut news) = (self.enter(episode), false);
        for &suspect in suspects {
            let row = self.row(suspect);
            news |= (row.failed & now).is_empty() && matters(suspect.1);
            row.failed |= now;
            row.counts[0] += 1;
        }
        news
    }

    /// Records a trial with the effect. Returns whether it adds anything.
    pub fn hit(&mut self, episode: usize, suspects: &[Suspect], foreseen: bool) -> bool {
        let now = self.enter(episode);
        self.hits += 1;
        for &suspect in suspects {
            self.row(suspect).counts[1] += 1;
        }
        if self.kept >= OCCURRENCES * if foreseen { 1 } else { 2 } {
            return false;
        }
        match self
            .occurrences
            .iter_mut()
            .find(|it| it.suspects == suspects)
        {
            Some(same) if !(same.episodes & now).is_empty() => return false,
            Some(same) => same.episodes |= now,
            None => self.occurrences.push(Occurrence {
                suspects: suspects.into(),
                episodes: now,
            }),
        }
        self.kept += 1;
        true
    }

    fn row(&mut self, (subject, facts): Suspect) -> &mut Row {
        let place = *self.places.entry((subject, facts)).or_insert_with(|| {
            self.rows.push(Row {
                subject,
                facts,
                failed: Episodes::default(),
                counts: [0; 2],
            });
            self.rows.len() as u32 - 1
        });
        &mut self.rows[place as usize]
    }

    fn enter(&mut self, episode: usize) -> Episodes {
        if self.episode != Some(episode) {
            (self.episode, self.kept) = (Some(episode), 0);
            self.episodes += 1;
            if self.episodes > WINDOW {
                let oldest = Episodes::of(self.episodes);
                self.rows
                    .iter_mut()
                    .for_each(|it| it.failed = it.failed - oldest);
                self.occurrences.retain_mut(|it| {
                    it.episodes = it.episodes - oldest;
                    !it.episodes.is_empty()
                });
            }
        }
        Episodes::of(self.episodes)
    }
}
