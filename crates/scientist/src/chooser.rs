//! Chooses actions: the plan that teaches most for each step, or the way to reward.

use std::hash::BuildHasher;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::curiosity::{Curiosity, SetUp, entropy, scenery, set_ups};
use crate::grammar::Moment;
use crate::grid::Set;
use crate::model::{Doubt, Fate, Guess, Law, Model};
use crate::planner::{Appraiser, Indifferent, Plan, Planner, Purpose};
use crate::scoring::Noise;
use crate::theory::Theory;
use crate::{Aim, Choice};

/// The fewest bits for each step at which an experiment beats moving on to a new episode.
const FLOOR: f64 = 0.004;
/// Plans made for one experiment in an episode, before it is given up.
const ATTEMPTS: u32 = 3;
/// Random actions taken when no plan is found, before searching again.
const IDLING: u32 = 6;

#[derive(Clone, Debug)]
pub(crate) struct Chooser {
    choice: Choice,
    actions: u8,
    dice: SplitMix64,
    /// The laws of the theory's revision with this number.
    laws: Option<(u64, Vec<Law>)>,
    bout: Bout,
}

/// What is kept for one episode.
#[derive(Clone, Debug, Default)]
struct Bout {
    episode: Option<(usize, Aim)>,
    plan: Option<Plan>,
    attempts: FxHashMap<Purpose, u32>,
    /// The most that any experiment in reach is worth, and a print of the guesses behind that.
    ceiling: Option<(f64, u64)>,
    idling: u32,
    /// Fixes the worth of random experiments.
    salt: u64,
}

impl Chooser {
    pub fn new(choice: Choice, actions: u8, seed: u64) -> Self {
        let dice = SplitMix64::seed_from_u64(seed);
        Self {
            choice,
            actions,
            dice,
            laws: None,
            bout: Bout::default(),
        }
    }

    /// Drops what rested on a theory that has been replaced.
    pub fn forget(&mut self) {
        (self.laws, self.bout) = (None, Bout::default());
    }

    pub fn act(&mut self, theory: Option<&Theory>, aim: Aim) -> u8 {
        let is_random = self.choice == Choice::RandomActions && aim == Aim::Learn;
        let Some(theory) = theory.filter(|_| !is_random) else {
            return self.dice.random_range(0..self.actions);
        };
        let (state, episode) = (&theory.now().state, Some((theory.now().episode, aim)));
        if self.bout.episode != episode {
            self.bout = Bout {
                episode,
                salt: self.dice.random(),
                ..Bout::default()
            };
        }
        if self.laws.as_ref().is_none_or(|it| it.0 != theory.revision) {
            self.laws = Some((theory.revision, theory.laws()));
        }
        let laws = self.laws.as_ref().map_or(&[][..], |it| &it.1);
        let mut appraisal = Appraisal {
            theory,
            laws,
            curiosity: Curiosity::new(theory),
            scenery: scenery(state, &theory.roles),
            attempts: std::mem::take(&mut self.bout.attempts),
            salt: (self.choice == Choice::RandomExperiments).then_some(self.bout.salt),
            worths: FxHashMap::default(),
        };
        let model = Model::new(&theory.roles, appraisal.guesses());
        let planner = Planner::new(&model, self.actions, state);
        let kept = self
            .bout
            .plan
            .take()
            .filter(|it| appraisal.still_serves(&planner, it));
        let mut plan = kept.or_else(|| self.bout.replan(&model, &planner, &mut appraisal, aim));
        self.bout.attempts = appraisal.attempts;
        let planned = plan.as_mut().and_then(|it| it.actions.pop());
        match plan {
            Some(plan) if plan.actions.is_empty() => {
                _ = self.bout.attempts.insert(plan.purpose, ATTEMPTS)
            }
            plan => self.bout.plan = plan,
        }
        planned.unwrap_or_else(|| {
            let is_safe = |&action: &u8| model.step(state, action).1 != Some(Fate::Lost);
            let safe: Vec<_> = (0..self.actions).filter(is_safe).collect();
            safe.choose(&mut self.dice).copied().unwrap_or(0)
        })
    }
}

impl Bout {
    fn replan(
        &mut self,
        model: &Model<'_>,
        planner: &Planner<'_>,
        appraisal: &mut Appraisal<'_>,
        aim: Aim,
    ) -> Option<Plan> {
        if self.idling > 0 {
            self.idling -= 1;
            return None;
        }
        let state = &appraisal.theory.now().state;
        if aim == Aim::Win
            && let Some(win) = planner.search(state, &mut Indifferent, 0.0, 0.0).win
        {
            return Some(win);
        }
        let present = state.subjects() | appraisal.scenery;
        let holds: Vec<_> = model
            .guesses
            .iter()
            .map(|it| (it.clause, it.holds & present))
            .collect();
        let print = FxBuildHasher.hash_one(holds);
        let ceiling = self
            .ceiling
            .filter(|it| it.1 == print)
            .map_or(1.0, |it| it.0);
        let mut found = planner.search(state, appraisal, FLOOR, ceiling);
        self.ceiling = Some((found.ceiling, print));
        // With no way to end the episode, even the least promising experiment is worth its steps.
        if found.experiment.is_none() && found.win.is_none() && found.ceiling > 0.0 {
            found = planner.search(state, appraisal, found.ceiling / 64.0, found.ceiling);
        }
        match found.experiment.or(found.win) {
            Some(plan) => {
                *appraisal.attempts.entry(plan.purpose).or_default() += 1;
                Some(plan)
            }
            None => {
                self.idling = IDLING;
                None
            }
        }
    }
}

/// Puts a worth on experiments.
struct Appraisal<'a> {
    theory: &'a Theory,
    laws: &'a [Law],
    curiosity: Curiosity<'a>,
    scenery: Set,
    attempts: FxHashMap<Purpose, u32>,
    /// Set if worth is to be random.
    salt: Option<u64>,
    worths: FxHashMap<SetUp, f64>,
}

impl Appraisal<'_> {
    /// The likeliest world, given what has worked and failed in this episode.
    fn guesses(&self) -> Vec<Guess> {
        let (now, mut guesses) = (self.theory.now(), Vec::new());
        let present = now.state.subjects() | self.scenery | self.theory.walkable();
        for (index, (law, (inquiry, fit))) in
            self.laws.iter().zip(self.theory.findings()).enumerate()
        {
            let is_likely = |&it: &u8| law.chances[usize::from(it)] > 0.5;
            let mut holds: Set = self.theory.known.iter().filter(is_likely).collect();
            let is_open =
                |&it: &u8| self.information((index, it)) > 2.0 * FLOOR || self.salt.is_some();
            let mut open: Set = present.iter().filter(is_open).collect();
            let episode = inquiry.evidence.during(now.episode);
            for tally in &fit.tallies {
                let [worked, failed] =
                    [tally.worked, tally.failed].map(|it| !(it & episode).is_empty());
                let subject = Set::of(tally.subject);
                if worked || failed {
                    open = open - subject;
                }
                if worked != failed && law.effect.is_change() {
                    holds = if worked {
                        holds | subject
                    } else {
                        holds - subject
                    };
                }
            }
            let is_live = |&it: &u8| !self.is_spent(Purpose::Test(law.effect, it));
            let open = open.iter().filter(is_live).collect();
            guesses.push(Guess {
                effect: law.effect,
                clause: law.clause,
                holds,
                open,
            });
        }
        guesses
    }

    fn is_spent(&self, purpose: Purpose) -> bool {
        self.attempts
            .get(&purpose)
            .is_some_and(|&it| it >= ATTEMPTS)
    }

    /// The mutual information between a trial's outcome and whether the law holds, in bits.
    fn information(&self, (law, subject): Doubt) -> f64 {
        let law = &self.laws[law];
        let chance = f64::from(law.chances[usize::from(subject)]);
        if !(0.001..0.999).contains(&chance) {
            return 0.0;
        }
        let Noise { dud, fluke } = if law.effect.is_change() {
            self.theory.noise
        } else {
            Noise::RELIABLE
        };
        let works = chance * (1.0 - dud) + (1.0 - chance) * fluke;
        entropy(works) - chance * entropy(dud) - (1.0 - chance) * entropy(fluke)
    }

    fn random(&self, purpose: Purpose) -> Option<f64> {
        let seed = FxBuildHasher.hash_one((self.salt?, purpose));
        Some(SplitMix64::seed_from_u64(seed).random())
    }

    fn worth(&mut self, set_up: SetUp) -> f64 {
        if let Some(&worth) = self.worths.get(&set_up) {
            return worth;
        }
        let (purpose, theory) = (Purpose::Try(set_up), self.theory);
        let worth = match self.random(purpose) {
            _ if self.is_spent(purpose) => 0.0,
            Some(worth) => {
                worth * f64::from(theory.experience.is_fresh(set_up, theory.now().episode))
            }
            None => entropy(self.curiosity.chance(set_up)),
        };
        self.worths.insert(set_up, worth);
        worth
    }

    /// Whether the rest of `plan` would still do what it was made for.
    fn still_serves(&mut self, planner: &Planner<'_>, plan: &Plan) -> bool {
        let mut state = self.theory.now().state.clone();
        for (left, &action) in plan.actions.iter().enumerate().rev() {
            let (next, fate, lesson) = match left {
                0 => planner.step(&state, action, self),
                _ => planner.step(&state, action, &mut Indifferent),
            };
            match (plan.purpose, fate) {
                (Purpose::Reward, Some(Fate::Won)) => return true,
                (_, Some(Fate::Lost)) => return false,
                (purpose, _) if left == 0 => return lesson.is_some_and(|it| it.1 == purpose),
                _ => state = next,
            }
        }
        false
    }
}

impl Appraiser for Appraisal<'_> {
    fn appraise(&mut self, moment: &Moment<'_>, doubt: Option<Doubt>) -> Option<(f64, Purpose)> {
        let mut best = doubt.map(|(law, subject)| {
            let purpose = Purpose::Test(self.laws[law].effect, subject);
            (
                self.random(purpose)
                    .unwrap_or_else(|| self.information((law, subject))),
                purpose,
            )
        });
        for set_up in set_ups(moment, self.scenery) {
            let worth = self.worth(set_up);
            if worth > best.map_or(0.0, |it| it.0) {
                best = Some((worth, Purpose::Try(set_up)));
            }
        }
        best
    }
}
