//! Puts a worth in bits on each experiment that a search meets.

use std::hash::BuildHasher;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::curiosity::{Curiosity, SetUp, entropy, scenery, set_ups};
use crate::grammar::{Effect, Moment};
use crate::grid::Set;
use crate::model::{Doubt, Fate, Guess, Law, Model};
use crate::planner::{Appraiser, Indifferent, Plan, Planner, Purpose};
use crate::scoring::Noise;
use crate::theory::{Finding, Theory};

/// The fewest bits for each step at which an experiment beats moving on to a new episode.
pub(crate) const FLOOR: f64 = 0.004;
/// Plans made for one experiment in an episode, and tests that yield no trial in a life, before
/// the experiment is given up.
const ATTEMPTS: u32 = 3;
/// Many reactions fit a few surprises, so one is set off in this many episodes, each worth so much.
const REPLICATIONS: u32 = 12;
const REPLICATION: f64 = 0.2;

/// The effort spent on each experiment, so that none that the model misjudges is pursued for ever.
#[derive(Clone, Debug, Default)]
pub(crate) struct Efforts {
    /// Plans made in this episode.
    attempts: FxHashMap<Purpose, u32>,
    /// Plans carried through in this life.
    finished: FxHashMap<Purpose, u32>,
}

impl Efforts {
    pub fn begin_episode(&mut self) {
        self.attempts.clear();
    }

    pub fn attempt(&mut self, purpose: Purpose) {
        *self.attempts.entry(purpose).or_default() += 1;
    }

    pub fn finish(&mut self, purpose: Purpose) {
        self.attempts.insert(purpose, ATTEMPTS);
        *self.finished.entry(purpose).or_default() += 1;
    }

    fn is_spent(&self, purpose: Purpose) -> bool {
        self.attempts
            .get(&purpose)
            .is_some_and(|&it| it >= ATTEMPTS)
    }

    fn is_futile(&self, purpose: Purpose, trials: u32) -> bool {
        self.finished
            .get(&purpose)
            .is_some_and(|&it| it >= 2 * trials + ATTEMPTS)
    }
}

pub(crate) struct Appraisal<'a> {
    pub theory: &'a Theory,
    pub scenery: Set,
    pub efforts: &'a mut Efforts,
    laws: &'a [Law],
    /// For each law, the subjects whose reaction has worked only a few times.
    unconfirmed: Vec<Set>,
    curiosity: Curiosity<'a>,
    /// Set if worth is to be random.
    salt: Option<u64>,
    worths: FxHashMap<SetUp, f64>,
}

impl<'a> Appraisal<'a> {
    pub fn new(
        theory: &'a Theory,
        laws: &'a [Law],
        efforts: &'a mut Efforts,
        salt: Option<u64>,
    ) -> Self {
        let unconfirmed = |(inquiry, fit): Finding<'_>| {
            let tallies = fit
                .tallies
                .iter()
                .filter(|_| matches!(inquiry.effect, Effect::Reacts(_)));
            let few = tallies.filter(|it| it.is_cause() && it.record[1] < REPLICATIONS);
            few.map(|it| it.subject).collect()
        };
        Self {
            unconfirmed: theory.findings().into_iter().map(unconfirmed).collect(),
            theory,
            scenery: scenery(&theory.now().state, &theory.roles),
            efforts,
            laws,
            curiosity: Curiosity::new(theory),
            salt,
            worths: FxHashMap::default(),
        }
    }

    /// The likeliest world, given what has worked and failed in this episode.
    pub fn guesses(&self) -> Vec<Guess> {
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
            let is_live = |&subject: &u8| {
                let tally = fit.tallies.iter().find(|it| it.subject == subject);
                let (test, trials) = (
                    Purpose::Test(law.effect, subject),
                    tally.map_or(0, |it| it.record[1]),
                );
                !self.efforts.is_spent(test) && !self.efforts.is_futile(test, trials)
            };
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

    /// The mutual information between a trial's outcome and whether the law holds, in bits.
    fn information(&self, (law, subject): Doubt) -> f64 {
        if self.unconfirmed[law].has(subject) {
            return REPLICATION;
        }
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
            _ if self.efforts.is_spent(purpose) => 0.0,
            Some(worth) => {
                worth * f64::from(theory.experience.is_fresh(set_up, theory.now().episode))
            }
            None => {
                // A set-up that the model wrongly thinks it can bring about is never ticked off.
                let finished = self
                    .efforts
                    .finished
                    .get(&purpose)
                    .map_or(0, |&it| it.min(64));
                entropy(self.curiosity.chance(set_up) * 0.5_f64.powi(finished as i32))
            }
        };
        self.worths.insert(set_up, worth);
        worth
    }

    fn worth_of_test(&self, (law, subject): Doubt) -> f64 {
        let random = self.random(Purpose::Test(self.laws[law].effect, subject));
        random.unwrap_or_else(|| self.information((law, subject)))
    }

    pub fn worth_now(&mut self, purpose: Purpose, model: &Model<'_>) -> f64 {
        match purpose {
            Purpose::Test(effect, subject) => {
                let is_open = |it: &Guess| it.effect == effect && it.open.has(subject);
                let law = model.guesses.iter().position(is_open);
                law.map_or(0.0, |law| self.worth_of_test((law, subject)))
            }
            Purpose::Try(set_up) => self.worth(set_up),
            Purpose::Reward => 0.0,
        }
    }

    /// Whether the rest of `plan` would still do what it was made for.
    pub fn still_serves(&mut self, planner: &Planner<'_>, plan: &Plan) -> bool {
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
        let test = |(law, subject): Doubt| Purpose::Test(self.laws[law].effect, subject);
        let mut best = doubt.map(|doubt| (self.worth_of_test(doubt), test(doubt)));
        for set_up in set_ups(moment, self.scenery) {
            let worth = self.worth(set_up);
            if worth > best.map_or(0.0, |it| it.0) {
                best = Some((worth, Purpose::Try(set_up)));
            }
        }
        best
    }
}
