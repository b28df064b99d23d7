//! The deals that are still possible.

use std::sync::Arc;

use iga_worlds::lab::{Colours, Deal, LabError, Life, Marker, Patch, Traits, View};

/// What each placed kind affords, and its patch.
type Natures = Arc<[(Traits, Option<Patch>)]>;

/// A deal, as far as the markers met so far go.
#[derive(Clone, Debug)]
pub(super) struct Guess {
    pub weight: f64,
    natures: Natures,
    kinds: [Option<u8>; Marker::COUNT],
}

#[derive(Clone, Debug)]
pub(super) struct Belief {
    pub guesses: Vec<Guess>,
    pub colours: Colours,
    /// How many training markers each placed kind has.
    training: Vec<usize>,
}

impl Belief {
    /// Reads nothing from `life` that tells one of its markers from another.
    pub fn prior(life: &Life) -> Result<Self, LabError> {
        let (settings, truth) = (life.settings(), life.truth());
        let sets = match settings.scramble {
            true => settings.objects.scrambles()?.into(),
            false => vec![settings.objects.clone()],
        };
        let mut all: Vec<Vec<(Traits, Option<Patch>)>> = Vec::new();
        for set in sets {
            let placed = set.kinds().iter().zip(&truth).filter(|it| it.1.placed);
            all.push(placed.map(|(kind, _)| (kind.traits, None)).collect());
        }
        // Each tint goes to a kind that has none, and the second does what the first does not.
        let mut tints: Vec<_> = truth
            .iter()
            .filter_map(|it| Some(it.patch?.colour))
            .collect();
        tints.sort();
        for colour in tints {
            let mut tinted = Vec::new();
            for natures in &all {
                for (kind, follows) in (0..natures.len()).flat_map(|it| [(it, true), (it, false)]) {
                    let repeats = natures
                        .iter()
                        .flat_map(|it| it.1)
                        .any(|it| it.follows == follows);
                    if natures[kind].1.is_none() && !repeats {
                        tinted.push_mut(natures.clone())[kind].1 = Some(Patch { colour, follows });
                    }
                }
            }
            all = tinted;
        }
        let guess = |natures: Vec<_>| Guess {
            weight: 1.0,
            natures: natures.into(),
            kinds: [None; Marker::COUNT],
        };
        let placed = truth.iter().filter(|kind| kind.placed);
        Ok(Self {
            guesses: all.into_iter().map(guess).collect(),
            colours: life.deal().colours,
            training: placed.map(|kind| kind.training.len()).collect(),
        })
    }

    /// Gives each new marker in `view` every kind that has a marker to spare.
    pub fn meet(&mut self, view: &View, may_be_held_out: bool) {
        for marker in view.image.iter().filter_map(|&it| Marker::from_triple(it)) {
            if self
                .guesses
                .iter()
                .all(|it| it.kinds[marker.index()].is_some())
            {
                continue;
            }
            for guess in std::mem::take(&mut self.guesses) {
                for (kind, &training) in (0..).zip(&self.training) {
                    let met = guess.kinds.iter().filter(|&&it| it == Some(kind)).count();
                    let spare = (training + usize::from(may_be_held_out)).saturating_sub(met);
                    if spare > 0 {
                        let guess = self.guesses.push_mut(guess.clone());
                        guess.kinds[marker.index()] = Some(kind);
                        guess.weight *= spare as f64;
                    }
                }
            }
        }
    }
}

impl Guess {
    pub fn deal(&self, colours: Colours) -> Deal {
        let unmet = (Traits::NONE, None);
        let natures = self
            .kinds
            .map(|kind| kind.map_or(unmet, |it| self.natures[usize::from(it)]));
        Deal {
            traits: natures.map(|nature| nature.0),
            patches: natures.map(|nature| nature.1),
            colours,
        }
    }
}
