//! Learns why each figure moves.
//!
//! A figure's urges are found by climbing on a sample of its steps. Whom each urge answers to, and
//! what stops its sight and its steps, is then tallied from every step on which that mattered.

use std::collections::VecDeque;

use crate::Direction;
use crate::grammar::{Clause, Effect, Sense};
use crate::grid::{Set, Sym};
use crate::inquiry::Inquiry;
use crate::log::Log;
use crate::model::{Doubt, Guess, Model};
use crate::pursuit::Deed;
use crate::scoring::{Judge, Noise};
use crate::state::{Roles, Stance};
use crate::urges::{Sample, Urges, climb};

/// Steps kept for the search, of those that were foreseen and of those that were not.
const SAMPLE: usize = 160;
/// Surprises before the first search, since the urges last changed.
const FIRST_SEARCH: u32 = 6;
const JUDGE: Judge = Judge::Episodes(Noise::RELIABLE);

/// The study of one figure.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Figure {
    pub symbol: Sym,
    urges: Urges,
    /// One for each urge, then what screens, what admits, and whether it catches.
    inquiries: Vec<Inquiry>,
    samples: [VecDeque<Sample>; 2],
    /// How many of its steps were foreseen, and how many were not, since its urges last changed.
    pub record: [u32; 2],
    surprises: u32,
    next_search: u32,
}

/// What is assumed of `effect` for subjects that have not been tried: a figure walks where the
/// body does, and cannot see through ground that stops the body.
pub(crate) fn presumed(effect: Effect, walkable: Set, known: Set, roles: &Roles) -> Set {
    let ground = known - roles.loose - Set::of(roles.body);
    match effect {
        Effect::Admits { .. } => ground & walkable,
        Effect::Screens { .. } => ground - walkable,
        _ => Set::NONE,
    }
}

/// The subjects that a law may yet turn out to hold of. An urge is toward the body or toward
/// other things, so that their ranks can differ.
pub(crate) fn eligible(effect: Effect, holds: Set, known: Set, roles: &Roles) -> Set {
    let body = Set::of(roles.body);
    match effect {
        Effect::Draws { .. } if holds.has(roles.body) => body,
        Effect::Draws { .. } => known - body,
        Effect::Catches => roles.figures,
        _ => known,
    }
}

/// What the study of a figure needs to know.
pub(crate) struct Setting<'a> {
    pub log: &'a Log,
    pub roles: &'a Roles,
    pub walkable: Set,
    pub known: Set,
}

impl Figure {
    pub fn new(symbol: Sym) -> Self {
        Self {
            symbol,
            urges: Urges::new(),
            inquiries: Self::inquiries_for(symbol, &Urges::new()),
            samples: Default::default(),
            record: [0; 2],
            surprises: 0,
            next_search: FIRST_SEARCH,
        }
    }

    fn inquiries_for(figure: Sym, urges: &Urges) -> Vec<Inquiry> {
        let draws = urges
            .iter()
            .map(|&(urge, _)| Effect::Draws { figure, urge });
        let rest = [
            Effect::Screens { figure },
            Effect::Admits { figure },
            Effect::Catches,
        ];
        draws.chain(rest).map(Inquiry::new).collect()
    }

    /// The inquiries that bear on how it moves.
    pub fn inquiries(&self) -> impl Iterator<Item = &Inquiry> {
        let sees = self.urges.iter().any(|it| it.0.sense != Sense::Path);
        self.inquiries.iter().filter(move |it| match it.effect {
            Effect::Screens { .. } => sees,
            _ => !self.urges.is_empty(),
        })
    }

    /// Whether its urges get few of the steps that it took in `log` wrong.
    pub fn is_understood(&self, log: &Log) -> bool {
        !self.urges.is_empty() && 5 * self.record[1] as usize <= log.steps_of(self.symbol)
    }

    /// Whether it often moves for no reason that has been found.
    pub fn wanders(&self) -> bool {
        self.urges.is_empty() && 4 * self.record[1] > self.record[0]
    }

    /// Takes in the log's last step. Returns whether any account may have changed.
    pub fn update(&mut self, setting: &Setting<'_>) -> bool {
        let mut changed = self.read(setting, setting.log.len() - 1, true);
        if self.surprises >= self.next_search {
            self.next_search = self.surprises + 4 + self.surprises / 2;
            let samples: Vec<_> = self.samples.iter().flatten().collect();
            let model = |urges: &Urges| self.model(urges, setting);
            let urges = climb(self.current_urges(), &samples, &model);
            if urges != self.current_urges() {
                self.inquiries = Self::inquiries_for(self.symbol, &urges);
                (self.urges, self.record, changed) = (urges, [0; 2], true);
                (self.surprises, self.next_search) = (0, FIRST_SEARCH);
                (0..setting.log.len()).for_each(|at| _ = self.read(setting, at, false));
            }
        }
        changed
    }

    /// The subjects of an inquiry, from its tallies where it has any.
    fn subjects(inquiry: &Inquiry, otherwise: Set) -> Set {
        let fit = &inquiry.account.fits[0];
        let refuted = fit
            .tallies
            .iter()
            .filter(|it| it.support < 0.0)
            .map(|it| it.subject);
        (otherwise - refuted.collect()) | fit.causes
    }

    fn current_urges(&self) -> Urges {
        let both = self.urges.iter().zip(&self.inquiries);
        both.map(|(&(urge, found), it)| (urge, Self::subjects(it, found)))
            .collect()
    }

    fn model<'a>(&self, urges: &Urges, setting: &Setting<'a>) -> Model<'a> {
        let guess = |effect, holds| Guess {
            effect,
            clause: Clause::ALWAYS,
            holds,
            open: Set::NONE,
        };
        let figure = self.symbol;
        let draws = urges
            .iter()
            .map(|&(urge, holds)| guess(Effect::Draws { figure, urge }, holds));
        let rest = self.inquiries[self.urges.len()..].iter().map(|it| {
            let presumed = presumed(it.effect, setting.walkable, setting.known, setting.roles);
            let mut subjects = Self::subjects(it, presumed);
            // Otherwise a figure that waits for its cue could be taken to be stuck.
            if matches!(it.effect, Effect::Admits { .. }) {
                subjects.add(setting.roles.blank);
            }
            guess(it.effect, subjects)
        });
        Model::new(setting.roles, draws.chain(rest).collect())
    }

    fn read(&mut self, setting: &Setting<'_>, at: usize, is_new: bool) -> bool {
        let (reading, roles) = (setting.log.get(at), setting.roles);
        let moment = setting.log.moment(at, roles);
        let (before, after) = (moment.before, moment.after);
        let is_repeat = before.items == after.items && before.ground == after.ground;
        if after.last.is_none() || is_repeat && reading.reward == 0.0 {
            return false;
        }
        for (item, (was, is)) in before.items.iter().zip(&after.items).enumerate() {
            let hidden = |cell| before.is_veiled(cell, roles) || after.is_veiled(cell, roles);
            let is_there = was.is_on_board() && is.stance == Stance::Resting;
            if was.symbol != self.symbol || !is_there || hidden(was.cell) {
                continue;
            }
            let mut state = after.clone();
            state.items[item].cell = was.cell;
            let way = was.cell.way_to(is.cell);
            // Which of several unseen cells it went into is only a guess.
            let unseen = Direction::ALL
                .into_iter()
                .filter(|&it| hidden(was.cell.step(it)));
            if hidden(is.cell) && unseen.count() > 1 {
                continue;
            }
            let sample = Sample { state, item, way };
            let surprised = self.tally(setting, &sample, reading.episode, reading.reward < 0.0);
            self.record[usize::from(surprised)] += 1;
            if is_new {
                self.surprises += u32::from(surprised);
                let kept = &mut self.samples[usize::from(surprised)];
                kept.truncate(SAMPLE - 1);
                kept.push_front(sample);
            }
        }
        let updates = self.inquiries.iter_mut().map(|it| it.rescore(JUDGE));
        updates.filter(|&changed| changed).count() > 0
    }

    /// Credits each guess that alone decided whether the step was foreseen. Returns whether it
    /// was a surprise.
    fn tally(
        &mut self,
        setting: &Setting<'_>,
        sample: &Sample,
        episode: usize,
        lost: bool,
    ) -> bool {
        if self.urges.is_empty() {
            return sample.way.is_some();
        }
        let mut model = self.model(&self.current_urges(), setting);
        let deed = model.deed(&sample.state, sample.item);
        if deed == Deed::Strikes && sample.way.is_none() {
            self.inquiries[model.guesses.len() - 1].note(episode, self.symbol, lost);
        }
        let is_right = deed.way() == sample.way;
        let mut deciding = self.consulted(&mut model, setting, sample);
        deciding.retain(|&(law, subject)| {
            model.guesses[law].holds.flip(subject);
            let would_be_right = sample.is_foreseen(&model);
            model.guesses[law].holds.flip(subject);
            would_be_right != is_right
        });
        // A surprise that several guesses could explain is blamed on the one with least evidence.
        // The subjects that an urge was found with have the search's samples behind them.
        if !is_right {
            let trials = |&(law, subject): &Doubt| {
                let mut tallies = self.inquiries[law].account.fits[0].tallies.iter();
                let tallied = tallies
                    .find(|it| it.subject == subject)
                    .map_or(0, |it| it.record[1]);
                tallied + FIRST_SEARCH * u32::from(self.found(law).has(subject))
            };
            deciding = Vec::from_iter(deciding.into_iter().min_by_key(trials));
        }
        for (law, subject) in deciding {
            let holds = model.guesses[law].holds.has(subject) == is_right;
            self.inquiries[law].note(episode, subject, holds);
        }
        !is_right
    }

    /// The subjects that the search found for law `law`, if it is an urge.
    fn found(&self, law: usize) -> Set {
        self.urges.get(law).map_or(Set::NONE, |it| it.1)
    }

    /// The guesses that the model relies on to foresee a step.
    fn consulted(
        &self,
        model: &mut Model<'_>,
        setting: &Setting<'_>,
        sample: &Sample,
    ) -> Vec<Doubt> {
        for (law, guess) in model.guesses.iter_mut().enumerate() {
            guess.open = eligible(guess.effect, self.found(law), setting.known, setting.roles);
        }
        let mut consulted = Vec::new();
        while let (_, Some((law, subject))) = (sample.is_foreseen(model), model.doubt.take()) {
            model.guesses[law].open.flip(subject);
            consulted.push((law, subject));
        }
        // Staying beside some ground may only mean that it cannot be walked on.
        let cell = sample.state.items[sample.item].cell;
        let beside = Set::from_iter(Direction::ALL.map(|it| sample.state.shown(cell.step(it))));
        consulted.retain(|&(law, subject)| match model.guesses[law].effect {
            Effect::Screens { .. } => sample.way.is_some() || !beside.has(subject),
            Effect::Admits { .. } => subject != setting.roles.blank,
            _ => true,
        });
        consulted
    }
}
