//! A life's creatures, oldest first.
//!
//! Columns and rows are stored apart from the rest, because every step
//! searches them all for the few creatures that are near the player.

use serde::{Deserialize, Serialize};

use super::bits::{at_least, set_bits};
use super::creatures::{Body, Creature};
use super::map::Place;
use crate::processor::prefetch;

/// How many creatures [`Roster::search`] looks at in one go.
pub(super) const GROUP: usize = u64::BITS as usize;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Roster {
    /// Both end in a group of padding, so that a search never has a ragged end.
    columns: Vec<i8>,
    rows: Vec<i8>,
    bodies: Vec<Body>,
}

impl Roster {
    pub fn new(creatures: &[Creature]) -> Self {
        let places = creatures.iter().map(|creature| creature.place);
        Self {
            columns: places
                .clone()
                .map(|place| place.x)
                .chain([0; GROUP])
                .collect(),
            rows: places.map(|place| place.y).chain([0; GROUP]).collect(),
            bodies: creatures.iter().map(|creature| creature.body).collect(),
        }
    }

    /// Starts fetching the oldest creatures. A count that varied would cost more than it saved.
    #[inline]
    pub fn prefetch(&self) {
        prefetch(&self.columns[..GROUP]);
        prefetch(&self.rows[..GROUP]);
        if let Some(bodies) = self.bodies.first_chunk::<{ GROUP / 2 }>() {
            prefetch(bodies);
        }
    }

    pub fn len(&self) -> usize {
        self.bodies.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = Creature> {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline]
    pub fn get(&self, index: usize) -> Creature {
        let place = Place {
            x: self.columns[index],
            y: self.rows[index],
        };
        Creature {
            place,
            body: self.bodies[index],
        }
    }

    #[inline]
    pub fn set(&mut self, index: usize, Creature { place, body }: Creature) {
        (self.columns[index], self.rows[index], self.bodies[index]) = (place.x, place.y, body);
    }

    pub fn push(&mut self, creature: Creature) {
        self.columns.push(0);
        self.rows.push(0);
        self.bodies.push(creature.body);
        self.set(self.len() - 1, creature);
    }

    pub fn remove(&mut self, index: usize) {
        self.columns.remove(index);
        self.rows.remove(index);
        self.bodies.remove(index);
    }

    /// The creature on a cell where the map shows one.
    pub fn at(&mut self, place: Place) -> &mut Body {
        let index = self.find(|taken| taken == place).next();
        &mut self.bodies[index.expect("every figure on the map but the player is a creature")]
    }

    /// The index of each creature whose place passes `test`.
    pub fn find(&self, test: impl Fn(Place) -> bool + Copy) -> impl Iterator<Item = usize> {
        (0..self.len()).step_by(GROUP).flat_map(move |first| {
            set_bits(self.search(first, self.len() - first, test)).map(move |index| first + index)
        })
    }

    /// Tests the places of `count` creatures from `first` on, a group at most, and gives a bit for each.
    #[inline(always)]
    pub fn search(&self, first: usize, count: usize, test: impl Fn(Place) -> bool) -> u64 {
        let (columns, rows) = (
            &self.columns[first..][..GROUP],
            &self.rows[first..][..GROUP],
        );
        let mut passed = [[0; 8]; GROUP / 8];
        for (index, passed) in passed.as_flattened_mut().iter_mut().enumerate() {
            *passed = test(Place {
                x: columns[index],
                y: rows[index],
            })
            .into();
        }
        at_least(&passed, 1) & u64::MAX >> GROUP.saturating_sub(count)
    }
}
