//! Asks whether an effect would have come without the deed.
//!
//! A policy acts on what it sees, so an action may often precede what it does not
//! cause. The controls are therefore swaps alone: steps on which some other action
//! was drawn at random. Each is weighted by the chance that the deed would have been
//! done there, so the controls stand in the same situations as the deed itself.

use std::collections::HashMap;

use crate::lives::Moment;
use crate::walking::{Walking, median, stands_out};
use crate::{Evidence, Lives, Verdict};

/// An event must be seen in this many lives of each half.
const LEAST_LIVES: usize = 5;
/// The least share of an event's occurrences that must need the deed.
const LEAST_CAUSED: f64 = 0.8;
/// How much better an event must be in some context, for its definition to name that context.
const PLAINNESS: f64 = 1.05;
/// Standard errors in each of the two intervals that must not meet.
const SURE: f64 = 2.0;

/// One action, or all the ways of walking together.
pub(crate) struct Deed {
    pub actions: Vec<usize>,
    is_walk: bool,
}

impl Deed {
    pub fn all(walking: &Walking) -> Vec<Self> {
        let (walks, rest): (Vec<_>, _) =
            (0..walking.walks.len()).partition(|&it| walking.walks[it]);
        let single = |action| Self {
            actions: vec![action],
            is_walk: false,
        };
        let walk = (!walks.is_empty()).then_some(Self {
            actions: walks,
            is_walk: true,
        });
        rest.into_iter().map(single).chain(walk).collect()
    }

    fn has(&self, action: u8) -> bool {
        self.actions.contains(&action.into())
    }
}

/// A deed and an effect that followed it.
pub(crate) struct Candidate {
    pub deed: usize,
    pub effect: usize,
    /// What a slot must show, as the number of that value's gain.
    pub context: Option<usize>,
    /// The steps that a counter would count, in order.
    pub steps: Vec<u32>,
    pub evidence: Evidence,
    pub verdict: Verdict,
}

/// Steps with the deed, and control steps, in one context.
#[derive(Clone, Copy, Default)]
struct Sums {
    done: f64,
    weights: f64,
    squares: f64,
}

/// Sums in each half of the lives: for each context, and last for all steps.
struct Table([Vec<Sums>; 2]);

/// The steps that had an effect, and all that might have.
#[derive(Clone, Copy)]
struct Contrast {
    hits: Sums,
    all: Sums,
}

impl Contrast {
    fn rates(self) -> [f64; 2] {
        let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };
        [
            share(self.hits.done, self.all.done),
            share(self.hits.weights, self.all.weights),
        ]
    }

    /// The share of the effect's occurrences that would not have come without the deed.
    fn caused(self) -> f64 {
        let [with, without] = self.rates();
        if with > without {
            1.0 - without / with
        } else {
            0.0
        }
    }

    /// How many equal controls would say as much (Kish's effective sample size).
    fn controls(self) -> f64 {
        self.all.weights.powi(2) / self.all.squares.max(f64::MIN_POSITIVE)
    }

    fn holds(self) -> bool {
        let [with, without] = self.rates();
        self.caused() >= LEAST_CAUSED
            && wilson(with, self.all.done, -SURE) > wilson(without, self.controls(), SURE)
    }
}

/// One end of Wilson's interval for a `rate` seen in `trials`, at `z` standard errors.
fn wilson(rate: f64, trials: f64, z: f64) -> f64 {
    let spread = (trials * rate * (1.0 - rate) + z * z / 4.0).max(0.0).sqrt();
    (trials * rate + z * z / 2.0 + z * spread) / (trials + z * z)
}

/// Judges each effect that followed one deed.
pub(crate) struct Judge<'a> {
    lives: &'a Lives,
    walking: &'a Walking,
    number: usize,
    deed: &'a Deed,
    /// The steps that did the deed or were swaps, and their sums for each choice of controls.
    steps: Vec<u32>,
    exposures: HashMap<Vec<bool>, Table>,
}

impl<'a> Judge<'a> {
    pub fn new(lives: &'a Lives, walking: &'a Walking, number: usize, deed: &'a Deed) -> Self {
        let matters = |it: &(u32, &Moment)| it.1.is_swap || deed.has(it.1.taken);
        let steps = (0..).zip(&lives.moments).filter(matters).map(|it| it.0);
        Self {
            lives,
            walking,
            number,
            deed,
            steps: steps.collect(),
            exposures: HashMap::new(),
        }
    }

    /// Judges an effect, given the steps that had it and were this deed's, and those that were swaps.
    pub fn judge(&mut self, effect: usize, done: &[u32], swaps: &[u32]) -> Candidate {
        let lives = self.lives;
        let mut candidate = Candidate {
            deed: self.number,
            effect,
            context: None,
            steps: Vec::new(),
            evidence: Evidence::default(),
            verdict: Verdict::View,
        };
        let is_view = self.walking.is_view[lives.effects.all[effect].field];
        if is_view && self.deed.is_walk && !self.walking.is_lasting(lives, effect) {
            return candidate;
        }
        let controls = self.controls(swaps, is_view);
        let others = swaps
            .iter()
            .filter(|&&it| !self.deed.has(self.moment(it).taken));
        let hits = self.table(done.iter().chain(others), &controls);
        if !self.exposures.contains_key(&controls) {
            let table = self.table(self.steps.iter(), &controls);
            self.exposures.insert(controls.clone(), table);
        }
        let (all, anywhere) = (&self.exposures[&controls], lives.effects.all.len());
        let contrast = |half: usize, context: usize| Contrast {
            hits: hits.0[half][context],
            all: all.0[half][context],
        };

        // A context is worth naming if it leaves out more chance occurrences than caused ones.
        let worth = |&context: &usize| {
            let (contrast, is_plain) = (contrast(0, context), context == anywhere);
            contrast.hits.done * contrast.caused().powi(3) * if is_plain { PLAINNESS } else { 1.0 }
        };
        let holding = (0..=anywhere).filter(|&context| contrast(0, context).holds());
        let best = holding.max_by(|a, b| worth(a).total_cmp(&worth(b)));
        candidate.context = best.filter(|&context| context != anywhere);
        let fits = |step: &u32| {
            let mut shown = lives.contexts(*step as usize);
            (candidate.context).is_none_or(|context| shown.any(|it| it == context))
        };
        candidate.steps = done.iter().copied().filter(fits).collect();
        let [found, audit] =
            [0, 1].map(|half| contrast(half, candidate.context.unwrap_or(anywhere)));
        let mut seen_in = [0; 2];
        for step in firsts(lives, &candidate.steps) {
            seen_in[self.moment(step).half()] += 1;
        }
        candidate.verdict = if seen_in[0] >= LEAST_LIVES && found.caused() < LEAST_CAUSED {
            Verdict::SelfDriven
        } else if !found.holds() || seen_in[0] < LEAST_LIVES {
            Verdict::Unproven
        } else if !audit.holds() || seen_in[1] < LEAST_LIVES {
            Verdict::FailedAudit
        } else {
            Verdict::Proposed
        };
        let [rate, control_rate] = audit.rates();
        candidate.evidence = Evidence {
            times: audit.hits.done as u64,
            lives: seen_in[1] as f64 / f64::from((lives.count / 2).max(1)),
            rate,
            control_rate,
            controls: audit.controls().round() as u64,
            caused: audit.caused(),
        };
        candidate
    }

    fn moment(&self, step: u32) -> Moment {
        self.lives.moments[step as usize]
    }

    /// By action: whether it may stand for not doing the deed.
    ///
    /// Walking may not where it changes the view, nor may an action that brings the effect itself.
    fn controls(&self, swaps: &[u32], is_view: bool) -> Vec<bool> {
        let drawn = &self.lives.drawn;
        let mut counts = vec![0.0; drawn.len()];
        for &step in swaps {
            counts[usize::from(self.moment(step).taken)] += 1.0;
        }
        let is_other =
            |it: &usize| !(self.deed.actions.contains(it) || is_view && self.walking.walks[*it]);
        let others = (0..drawn.len()).filter(is_other);
        let usual = median(others.map(|it| counts[it] / drawn[it].max(1.0)));
        let is_control = |it| is_other(&it) && !stands_out(counts[it], usual * drawn[it]);
        (0..drawn.len()).map(is_control).collect()
    }

    fn table<'s>(&self, steps: impl Iterator<Item = &'s u32>, controls: &[bool]) -> Table {
        let (lives, deed) = (self.lives, self.deed);
        let anywhere = lives.effects.all.len();
        let by_chance = lives.swaps * deed.actions.len() as f64 / lives.actions.len() as f64;
        let mut table = [0, 1].map(|_| vec![Sums::default(); anywhere + 1]);
        for &step in steps {
            let moment = self.moment(step);
            let done = f64::from(deed.has(moment.taken));
            let chance = by_chance + (1.0 - lives.swaps) * f64::from(deed.has(moment.meant));
            let weight = chance * f64::from(controls[usize::from(moment.taken)]);
            for context in lives.contexts(step as usize).chain([anywhere]) {
                let sums = &mut table[moment.half()][context];
                sums.done += done;
                sums.weights += weight;
                sums.squares += weight * weight;
            }
        }
        Table(table)
    }
}

/// The first of `steps` in each life.
pub(crate) fn firsts(lives: &Lives, steps: &[u32]) -> Vec<u32> {
    let mut is_seen = vec![false; lives.count as usize];
    let is_first = |step: &u32| {
        let life = lives.moments[*step as usize].life;
        !std::mem::replace(&mut is_seen[life as usize], true)
    };
    steps.iter().copied().filter(is_first).collect()
}

#[cfg(test)]
mod tests {
    use super::wilson;

    #[test]
    fn wilsons_interval_matches_a_worked_example() {
        // 10 of 50 at 95% is 0.1124 to 0.3304.
        assert!((wilson(0.2, 50.0, -1.96) - 0.1124).abs() < 1e-4);
        assert!((wilson(0.2, 50.0, 1.96) - 0.3304).abs() < 1e-4);
        assert_eq!(wilson(0.0, 0.0, 2.0), 1.0);
    }
}
