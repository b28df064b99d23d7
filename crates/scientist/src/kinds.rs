//! Groups symbols into kinds that share their rules, under a Chinese-restaurant prior.
//!
//! Each kind has each rule or lacks it, with that choice summed out exactly.

use crate::grid::{Set, Sym};

/// How readily a symbol starts a kind of its own.
const CONCENTRATION: f64 = 2.0;
/// Log likelihood ratios are cut off here, so that one wrong rule cannot overflow a product.
const SUREST: f64 = 30.0;

/// One rule's evidence about each symbol.
pub(crate) struct Feature {
    /// The prior chance that a kind has the rule.
    pub share: f64,
    /// The likelihood ratio for each symbol having it.
    ratios: [f64; 128],
}

impl Feature {
    /// The prior chance is the share of `members` tried so far that have it, up to `commonest`.
    pub fn new(supports: impl Iterator<Item = (Sym, f64)>, members: Set, commonest: f64) -> Self {
        let (mut ratios, mut with, mut tried) = ([1.0; 128], 0.0, 0.0);
        for (symbol, support) in supports {
            ratios[usize::from(symbol)] = support.clamp(-SUREST, SUREST).exp();
            if members.has(symbol) {
                (with, tried) = (with + f64::from(support > 0.0), tried + 1.0);
            }
        }
        let share = f64::clamp((with + 0.5) / (tried + 2.2), 0.2, commonest);
        Self { share, ratios }
    }

    /// The chance that `symbol` has the rule, from a prior chance and its own evidence.
    pub fn update(&self, prior: f64, symbol: Sym) -> f64 {
        prior * self.ratios[usize::from(symbol)] / self.likelihood(prior, symbol)
    }

    fn likelihood(&self, prior: f64, symbol: Sym) -> f64 {
        prior * self.ratios[usize::from(symbol)] + (1.0 - prior)
    }

    fn chance_of_kind(&self, kind: Set) -> f64 {
        let ratio: f64 = kind.iter().map(|it| self.ratios[usize::from(it)]).product();
        let odds = (ratio * self.share / (1.0 - self.share)).clamp(1e-12, 1e12);
        odds / (1.0 + odds)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Kinds(pub Vec<Set>);

impl Kinds {
    /// The kinds that `symbol` might join, itself left out, and a new one, each with its weight.
    fn options(&self, symbol: Sym, features: &[Feature]) -> Vec<(Set, f64)> {
        let others = self.0.iter().map(|&kind| kind - Set::of(symbol));
        let weigh = |kind: Set| {
            let prior = if kind.is_empty() {
                CONCENTRATION
            } else {
                kind.len() as f64
            };
            let each = features
                .iter()
                .map(|it| it.likelihood(it.chance_of_kind(kind), symbol).ln());
            (kind, prior.ln() + each.sum::<f64>())
        };
        let kinds = others.filter(|kind| !kind.is_empty()).chain([Set::NONE]);
        let mut options: Vec<_> = kinds.map(weigh).collect();
        let most = options.iter().map(|it| it.1).fold(f64::MIN, f64::max);
        options.iter_mut().for_each(|it| it.1 = (it.1 - most).exp());
        let total: f64 = options.iter().map(|it| it.1).sum();
        options.iter_mut().for_each(|it| it.1 /= total);
        options
    }

    /// Moves each of `members` in turn to the kind that suits it best, which merges and splits.
    pub fn sweep(&mut self, members: Set, features: &[Feature]) {
        self.0.iter_mut().for_each(|kind| *kind = *kind & members);
        for symbol in members.iter() {
            let options = self.options(symbol, features).into_iter();
            let best = options
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .map_or(Set::NONE, |it| it.0);
            let joined = best | Set::of(symbol);
            self.0.iter_mut().for_each(|kind| *kind = *kind - joined);
            self.0.retain(|kind| !kind.is_empty());
            self.0.push(joined);
        }
        self.0.sort_by_key(|kind| kind.iter().next());
    }

    /// The chance that `symbol` has each rule, averaged over the kinds that it might be of.
    pub fn chances(&self, symbol: Sym, features: &[Feature]) -> Vec<f64> {
        let mut chances = vec![0.0; features.len()];
        for (kind, weight) in self
            .options(symbol, features)
            .into_iter()
            .filter(|it| it.1 > 1e-6)
        {
            for (chance, feature) in chances.iter_mut().zip(features) {
                *chance += weight * feature.update(feature.chance_of_kind(kind), symbol);
            }
        }
        chances
    }

    /// The other symbols of `symbol`'s kind.
    pub fn mates(&self, symbol: Sym) -> Set {
        let kind = self.0.iter().find(|kind| kind.has(symbol));
        kind.map_or(Set::NONE, |&kind| kind - Set::of(symbol))
    }
}
