//! Numbers a display's glyphs from the order in which they appear, with no labels.

use std::collections::BTreeMap;

use crate::walk::pair_starts;

/// Improves `places`, a numbering of the glyphs, until no small change shortens the steps taken.
///
/// `glyphs` says which glyph each frame shows. A counter that also jumps, as health does
/// under a blow, leaves its slowest feature slightly out of order, and this mends most of that.
pub(crate) fn shorten_steps(
    mut places: Vec<usize>,
    glyphs: &[usize],
    lives: &[usize],
) -> Vec<usize> {
    let mut steps = BTreeMap::<_, usize>::new();
    for at in pair_starts(lives, 1) {
        *steps.entry((glyphs[at], glyphs[at + 1])).or_default() += 1;
    }
    let length = |places: &[usize]| -> usize {
        let lengths = steps
            .iter()
            .map(|(&(from, to), times)| times * places[from].abs_diff(places[to]));
        lengths.sum()
    };
    loop {
        match neighbours(&places).min_by_key(|places| length(places)) {
            Some(shorter) if length(&shorter) < length(&places) => places = shorter,
            _ => return places,
        }
    }
}

/// Every numbering made by swapping two places, or by moving one glyph to another place.
fn neighbours(places: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let count = places.len();
    let spans = (0..count).flat_map(move |low| (low + 1..count).map(move |high| (low, high)));
    spans.flat_map(move |(low, high)| {
        let mut renumberings = [(); 3].map(|()| Vec::from_iter(0..count));
        renumberings[0].swap(low, high);
        renumberings[1][low..=high].rotate_left(1);
        renumberings[2][low..=high].rotate_right(1);
        renumberings.map(|new| places.iter().map(|&place| new[place]).collect())
    })
}
