//! Numbers a display's glyphs from the order in which they appear, with no labels.

use std::collections::BTreeMap;

use crate::walk::pair_starts;

/// How often each glyph gave way to each other within a life.
pub(crate) struct Steps(BTreeMap<(usize, usize), usize>);

impl Steps {
    /// `glyphs` says which glyph each frame shows.
    pub fn count(glyphs: &[usize], lives: &[usize]) -> Self {
        let mut steps = BTreeMap::new();
        for at in pair_starts(lives, 1) {
            *steps.entry((glyphs[at], glyphs[at + 1])).or_default() += 1;
        }
        Self(steps)
    }

    /// The distance that the counter travelled, if each glyph stands for its entry in `places`.
    pub fn length(&self, places: &[usize]) -> usize {
        let steps = self.0.iter();
        steps
            .map(|(&(from, to), times)| times * places[from].abs_diff(places[to]))
            .sum()
    }

    /// Changes `places` until no small change shortens the distance.
    ///
    /// A counter that also jumps, as health does under a blow, leaves its slowest
    /// feature slightly out of order, and this mends most of that.
    pub fn shorten(&self, mut places: Vec<usize>) -> Vec<usize> {
        loop {
            match neighbours(&places).min_by_key(|places| self.length(places)) {
                Some(shorter) if self.length(&shorter) < self.length(&places) => places = shorter,
                _ => return places,
            }
        }
    }
}

/// Every numbering made by reversing a run of places, swapping its ends or rotating it by one.
fn neighbours(places: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let count = places.len();
    let runs = (0..count).flat_map(move |low| (low + 1..count).map(move |high| (low, high)));
    runs.flat_map(move |(low, high)| {
        let mut renumberings = [(); 4].map(|()| Vec::from_iter(0..count));
        renumberings[0][low..=high].reverse();
        renumberings[1].swap(low, high);
        renumberings[2][low..=high].rotate_left(1);
        renumberings[3][low..=high].rotate_right(1);
        renumberings.map(|new| places.iter().map(|&place| new[place]).collect())
    })
}
