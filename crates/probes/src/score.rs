//! What one set of answers is worth.

use std::collections::BTreeMap;

use iga_worlds::lab::Marker;
use serde::{Deserialize, Serialize};

use crate::{Family, Twins};

/// The metrics of one set of answers. An answer above 0.5 counts as yes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// The mean J of the families in [`Family::CORE`], or of all if none of those was asked.
    pub j: f64,
    /// Each family's J: the share of true probes answered yes, minus that share of false probes.
    ///
    /// It is taken within each pair or quartet, so answering all its probes alike earns 0.
    pub families: BTreeMap<Family, f64>,
    /// The adjusted Rand index between markers grouped by their answers and by the true answers.
    ///
    /// It covers the markers that every core family tries, and is `None` if those are all alike.
    pub kinds: Option<f64>,
    /// The mean squared error of the probabilities. Answering 0.5 gives 0.25.
    pub brier: f64,
    /// The share of quartets with all four answers right, if any were asked.
    pub quartets: Option<f64>,
}

impl Score {
    /// `all` must not be empty.
    pub(crate) fn new<'a>(all: impl Iterator<Item = &'a Twins> + Clone, answers: &[f64]) -> Self {
        let mut families = BTreeMap::<Family, Mean>::new();
        let (mut brier, mut quartets) = (Mean::default(), Mean::default());
        for twins in all.clone() {
            let mut yes = [Mean::default(); 2];
            let mut right = true;
            for (&probe, &truth) in twins.probes.iter().zip(&twins.answers) {
                yes[usize::from(truth)].add(answers[probe] > 0.5);
                brier.add((answers[probe] - f64::from(truth)).powi(2));
                right &= (answers[probe] > 0.5) == truth;
            }
            let j = yes[1].value() - yes[0].value();
            families.entry(twins.family).or_default().add(j);
            if twins.family == Family::Composition {
                quartets.add(right);
            }
        }
        let has_core = Family::CORE.iter().any(|it| families.contains_key(it));
        let mut j = Mean::default();
        for (family, mean) in &families {
            if !has_core || Family::CORE.contains(family) {
                j.add(mean.value());
            }
        }
        Self {
            j: j.value(),
            families: families.iter().map(|(&it, j)| (it, j.value())).collect(),
            kinds: kinds(all, answers),
            brier: brier.value(),
            quartets: (quartets.count > 0).then(|| quartets.value()),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f64,
    count: u32,
}

impl Mean {
    fn add(&mut self, value: impl Into<f64>) {
        self.sum += value.into();
        self.count += 1;
    }

    fn value(&self) -> f64 {
        self.sum / f64::from(self.count)
    }
}

/// A marker's signature says, for each core family, whether most answers give it the effect.
fn kinds<'a>(all: impl Iterator<Item = &'a Twins>, answers: &[f64]) -> Option<f64> {
    // Each marker is asked as often whether the effect shows as whether it does not, so a bias
    // toward yes or no casts equal votes each way.
    let mut votes = [[0_i32; Family::CORE.len()]; Marker::COUNT];
    let (mut tried, mut truths) = ([0_u8; Marker::COUNT], [0_u8; Marker::COUNT]);
    for twins in all {
        let Some(family) = Family::CORE.iter().position(|&it| it == twins.family) else {
            continue;
        };
        for (member, marker) in twins.markers.iter().enumerate() {
            let sees_effect = (answers[twins.probes[member]] > 0.5) == twins.answers[0];
            votes[marker.index()][family] += if sees_effect { 1 } else { -1 };
            tried[marker.index()] |= 1 << family;
            truths[marker.index()] |= u8::from(member == 0) << family;
        }
    }
    let every = tried.iter().fold(0, |every, families| every | families);
    let markers = (0..Marker::COUNT).filter(|&marker| tried[marker] == every);
    let label = |marker: usize| (truths[marker], votes[marker].map(|votes| votes > 0));
    let (truths, signatures): (Vec<_>, Vec<_>) = markers.map(label).unzip();
    let differ = truths.iter().any(|&truth| truth != truths[0]);
    differ.then(|| adjusted_rand_index(&truths, &signatures))
}

/// How alike two labellings group the same items: 1 if identically, and 0 by chance.
///
/// This is the index of Hubert and Arabie (1985). Items past the shorter labelling are ignored.
pub fn adjusted_rand_index<A: PartialEq, B: PartialEq>(first: &[A], second: &[B]) -> f64 {
    let mut pairs = [[0.0; 2]; 2];
    for later in 0..first.len().min(second.len()) {
        for earlier in 0..later {
            let in_first = usize::from(first[earlier] == first[later]);
            pairs[in_first][usize::from(second[earlier] == second[later])] += 1.0;
        }
    }
    let [[neither, only_second], [only_first, both]]: [[f64; 2]; 2] = pairs;
    if only_first + only_second == 0.0 {
        return 1.0;
    }
    let spread = (both + only_first) * (only_first + neither)
        + (both + only_second) * (only_second + neither);
    2.0 * (both * neither - only_first * only_second) / spread
}
