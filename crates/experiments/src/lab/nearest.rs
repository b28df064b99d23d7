//! A memory of what followed what, read by nearest neighbours.

use std::collections::BTreeMap;

use iga_worlds::lab::Triple;

/// Cases are compared only with others of the same head, by how many of their `N` parts differ.
#[derive(Clone, Debug)]
pub(super) struct Cases<Head, const N: usize, Outcome>(BTreeMap<Head, Shelf<N, Outcome>>);

type Shelf<const N: usize, Outcome> = BTreeMap<[Triple; N], BTreeMap<Outcome, u32>>;

impl<Head: Ord, const N: usize, Outcome: Ord + Copy> Cases<Head, N, Outcome> {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub fn add(&mut self, head: Head, parts: [Triple; N], outcome: Outcome) {
        let outcomes = self.0.entry(head).or_default().entry(parts).or_default();
        *outcomes.entry(outcome).or_default() += 1;
    }

    /// The commonest outcome among the nearest cases, with its share of them.
    pub fn recall(&self, head: &Head, parts: &[Triple; N]) -> Option<(Outcome, f64)> {
        let shelf = self.0.get(head)?;
        if let Some(outcomes) = shelf.get(parts) {
            return commonest(outcomes);
        }
        let distance = |case: &[Triple; N]| case.iter().zip(parts).filter(|(a, b)| a != b).count();
        let least = shelf.keys().map(distance).min()?;
        let mut pooled = BTreeMap::new();
        for (_, outcomes) in shelf.iter().filter(|(case, _)| distance(case) == least) {
            // Each case has one vote, or bare floor would outvote all the rest.
            *pooled.entry(commonest(outcomes)?.0).or_default() += 1;
        }
        commonest(&pooled)
    }
}

fn commonest<Outcome: Copy>(counts: &BTreeMap<Outcome, u32>) -> Option<(Outcome, f64)> {
    let (&outcome, &count) = counts.iter().max_by_key(|(_, count)| **count)?;
    let all: u32 = counts.values().sum();
    Some((outcome, f64::from(count) / f64::from(all)))
}
