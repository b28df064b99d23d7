//! Chooses actions: the plan that teaches most for each step, or the way to reward.

use std::hash::BuildHasher;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;
use rustc_hash::FxBuildHasher;

use crate::appraisal::{Appraisal, Efforts, FLOOR};
use crate::model::{Law, Model};
use crate::planner::{Indifferent, Plan, Planner, Prospect};
use crate::play::Play;
use crate::scoring::Noise;
use crate::theory::Theory;
use crate::{Aim, Choice};

/// Random actions taken when no plan is found, before searching again.
const IDLING: u32 = 6;
/// After this many episodes with no experiment of note, only one in this many is searched in full.
const PATIENCE: usize = 8;
/// An experiment of note is worth this many bits.
const NOTABLE: f64 = 0.3;
/// The worth in bits that is hoped for in the other episodes, which limits how far it looks.
const FAINT_HOPE: f64 = 0.03;

/// With nothing left to try, one episode in this many has so many steps of play, since no list of
/// set-ups holds every trigger.
const PLAYTIME: usize = 2;
const PLAY: u32 = 32;

/// How many times less a long shot may be worth.
const LONG_SHOT: f64 = 16.0;

#[derive(Clone, Debug)]
pub(crate) struct Chooser {
    choice: Choice,
    actions: u8,
    dice: SplitMix64,
    /// The laws of the theory's revision with this number.
    laws: Option<(u64, Vec<Law>)>,
    efforts: Efforts,
    play: Play,
    bout: Bout,
}

/// What is kept for one episode.
#[derive(Clone, Debug, Default)]
struct Bout {
    episode: Option<(usize, Aim)>,
    /// Episodes since the last experiment of note.
    barren: usize,
    plan: Option<Plan>,
    /// The experiments that earlier searches met, and a print of the guesses behind those.
    prospects: Vec<Prospect>,
    print: Option<u64>,
    idling: u32,
    /// The steps of play that the episode has yet to begin.
    play: u32,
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
            efforts: Efforts::default(),
            play: Play::default(),
            bout: Bout::default(),
        }
    }

    /// Drops what rested on a theory that has been replaced.
    pub fn forget(&mut self) {
        (self.laws, self.efforts, self.bout) = Default::default();
    }

    pub fn act(&mut self, theory: Option<&Theory>, aim: Aim) -> u8 {
        let is_random = self.choice == Choice::RandomActions && aim == Aim::Learn;
        let Some(theory) = theory.filter(|_| !is_random) else {
            return self.dice.random_range(0..self.actions);
        };
        let (state, episode) = (&theory.now().state, Some((theory.now().episode, aim)));
        if self.bout.episode != episode {
            let (barren, salt) = (self.bout.barren + 1, self.dice.random());
            // Where a whole episode can mislead, more episodes teach more than longer ones.
            let is_playtime =
                theory.now().episode % PLAYTIME == 1 && theory.noise == Noise::RELIABLE;
            self.bout = Bout {
                episode,
                barren,
                play: PLAY * u32::from(aim == Aim::Learn && is_playtime),
                salt,
                ..Bout::default()
            };
            self.efforts.begin_episode();
        }
        self.laws.take_if(|it| it.0 != theory.revision);
        let (_, laws) = self
            .laws
            .get_or_insert_with(|| (theory.revision, theory.laws()));
        let salt = (self.choice == Choice::RandomExperiments).then_some(self.bout.salt);
        let mut appraisal = Appraisal::new(theory, laws, &mut self.efforts, salt);
        let model = Model::new(&theory.roles, appraisal.guesses());
        let planner = Planner::new(&model, self.actions, state);
        let kept = self
            .bout
            .plan
            .take()
            .filter(|it| appraisal.still_serves(&planner, it));
        let mut plan = kept.or_else(|| self.bout.replan(&model, &planner, &mut appraisal, aim));
        for prospect in &mut self.bout.prospects {
            prospect.steps = prospect.steps.saturating_sub(1);
        }
        let planned = plan.as_mut().and_then(|it| it.actions.pop());
        match plan {
            Some(plan) if plan.actions.is_empty() => self.efforts.finish(plan.purpose),
            plan => self.bout.plan = plan,
        }
        planned.unwrap_or_else(|| {
            self.play
                .choose(&model, state, self.actions, &mut self.dice)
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
            && let Some(win) = planner
                .search(state, &mut Indifferent, 0.0, &mut Vec::new())
                .win
        {
            return Some(win);
        }
        self.review_prospects(model, appraisal);
        let mut found = planner.search(state, appraisal, self.floor(), &mut self.prospects);
        // With no way to end the episode, even a distant experiment is worth its steps.
        if found.experiment.is_none() && found.win.is_none() && !self.prospects.is_empty() {
            found = planner.search(state, appraisal, self.floor() / 64.0, &mut self.prospects);
        }
        if found.experiment.is_none() && self.play > 0 && self.barren > 0 {
            self.idling = std::mem::take(&mut self.play);
            return None;
        }
        let Some(plan) = found.experiment.or(found.win) else {
            self.idling = IDLING;
            return None;
        };
        if appraisal.worth_now(plan.purpose, model) >= NOTABLE {
            self.barren = 0;
        }
        appraisal.efforts.attempt(plan.purpose);
        Some(plan)
    }

    fn review_prospects(&mut self, model: &Model<'_>, appraisal: &mut Appraisal<'_>) {
        let present = appraisal.theory.now().state.subjects() | appraisal.scenery;
        let holds = model
            .guesses
            .iter()
            .map(|it| (it.clause, it.holds & present));
        let print = FxBuildHasher.hash_one(holds.collect::<Vec<_>>());
        if self.print.replace(print) != Some(print) {
            let is_thorough = self.barren < PATIENCE || self.barren.is_multiple_of(PATIENCE);
            // One bit is the most that a trial can teach.
            let worth = if is_thorough { 1.0 } else { FAINT_HOPE };
            self.prospects = vec![Prospect {
                purpose: None,
                worth,
                steps: 0,
            }];
        }
        for prospect in &mut self.prospects {
            prospect.worth = prospect
                .purpose
                .map_or(prospect.worth, |it| appraisal.worth_now(it, model));
        }
        let floor = self.floor();
        self.prospects.retain(|it| it.worth > floor);
    }

    /// A full search after a barren spell also takes up the long shots.
    fn floor(&self) -> f64 {
        let is_due = self.barren > 0 && self.barren.is_multiple_of(PATIENCE);
        if is_due { FLOOR / LONG_SHOT } else { FLOOR }
    }
}
