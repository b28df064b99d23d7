//! Learns why each figure moves.
//!
//! A figure's urges are found by climbing on a sample of its steps. Whom each urge answers to, and
//! what stops its sight and its steps, is then tallied from every step on which that mattered.

use std::collections::VecDeque;

use crate::Direction;
use crate::grammar::{Clause, Effect, Sense, Urge};
use crate::grid::{Set, Sym};
use crate::inquiry::Inquiry;
use crate::log::Log;
use crate::model::{Guess, Model};
use crate::pursuit::Deed;
use crate::scoring::{Judge, Noise};
use crate::state::{Roles, Stance, State};

/// Steps kept for the search, of those that were foreseen and of those that were not.
const SAMPLE: usize = 160;
/// A change to the urges must get this many more sampled steps right, and more if it adds to them.
const GAIN: usize = 3;
const MOST_URGES: usize = 3;
const RANGES: [u8; 6] = [1, 2, 3, 4, 6, 14];
const CUES: [u8; 4] = [1, 2, 3, 4];
const JUDGE: Judge = Judge::Episodes(Noise::RELIABLE);

/// A state in which the body has acted and the figure has not, and the step that it then took.
#[derive(Clone, Debug, PartialEq)]
struct Sample {
    state: State,
    item: usize,
    way: Option<Direction>,
}

/// A figure's urges in order of rank, each with the subjects that it answers to.
type Urges = Vec<(Urge, Set)>;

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
            next_search: 8,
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

    /// Its inquiries, once it is known to have a reason to move.
    pub fn inquiries(&self) -> &[Inquiry] {
        if self.urges.is_empty() {
            &[]
        } else {
            &self.inquiries
        }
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
            let urges = self.search(setting);
            if urges != self.current_urges() {
                self.inquiries = Self::inquiries_for(self.symbol, &urges);
                (self.urges, self.record, changed) = (urges, [0; 2], true);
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
            guess(it.effect, Self::subjects(it, presumed))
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
        let (laws, deed) = (
            model.guesses.len() - 1,
            model.deed(&sample.state, sample.item),
        );
        if deed == Deed::Strikes && sample.way.is_none() {
            self.inquiries[laws].note(episode, self.symbol, lost);
        }
        let mut consulted = Vec::new();
        for guess in &mut model.guesses[..laws] {
            guess.open = setting.known;
        }
        while let (_, Some((law, subject))) =
            (model.deed(&sample.state, sample.item), model.doubt.take())
        {
            model.guesses[law].open = model.guesses[law].open - Set::of(subject);
            consulted.push((law, subject));
        }
        model
            .guesses
            .iter_mut()
            .for_each(|guess| guess.open = Set::NONE);
        let is_right = deed.way() == sample.way;
        let mut deciding = Vec::new();
        for (law, subject) in consulted {
            let holds = model.guesses[law].holds;
            let held = holds.has(subject);
            model.guesses[law].holds = if held {
                holds - Set::of(subject)
            } else {
                holds | Set::of(subject)
            };
            let would_be_right = model.deed(&sample.state, sample.item).way() == sample.way;
            model.guesses[law].holds = holds;
            if would_be_right != is_right {
                deciding.push((law, subject, held == is_right));
            }
        }
        // A surprise that several guesses could explain is blamed on the one with least evidence.
        if !is_right {
            let trials = |&(law, subject, _): &(usize, Sym, bool)| {
                let mut tallies = self.inquiries[law].account.fits[0].tallies.iter();
                tallies
                    .find(|it| it.subject == subject)
                    .map_or(0, |it| it.record[1])
            };
            deciding = deciding
                .into_iter()
                .min_by_key(trials)
                .into_iter()
                .collect();
        }
        for (law, subject, holds) in deciding {
            self.inquiries[law].note(episode, subject, holds);
        }
        !is_right
    }

    fn search(&self, setting: &Setting<'_>) -> Urges {
        let samples: Vec<_> = self.samples.iter().flatten().collect();
        let right = |urges: &Urges, samples: &[&Sample]| {
            let model = self.model(urges, setting);
            samples
                .iter()
                .filter(|it| model.deed(&it.state, it.item).way() == it.way)
                .count()
        };
        // An urge is worth having only if it gets a good share of the samples right.
        let cost = |urges: &Urges| {
            let each = urges.iter().map(|(urge, subjects)| {
                2 * GAIN + GAIN * usize::from(urge.cue.is_some()) + subjects.len()
            });
            each.sum::<usize>()
        };
        let worth = |urges: &Urges| right(urges, &samples) as i64 - cost(urges) as i64;
        let mut urges = self.current_urges();
        let start = worth(&urges);
        let mut best = start;
        loop {
            let model = self.model(&urges, setting);
            let is_missed = |it: &&&Sample| model.deed(&it.state, it.item).way() != it.way;
            let missed: Vec<_> = samples.iter().filter(is_missed).copied().collect();
            let mut additions: Vec<_> = additions(&urges, &missed, self.symbol)
                .into_iter()
                .map(|(urges, added)| (right(&urges, &missed), urges, added))
                .filter(|it| it.0 >= 2 * GAIN)
                .collect();
            additions.sort_by_key(|it| std::cmp::Reverse(it.0));
            let cues = cues(&samples);
            let mut rivals: Vec<_> = (0..urges.len())
                .flat_map(|at| edits(&urges, at, cues))
                .collect();
            for (_, urges, added) in additions.into_iter().take(4) {
                rivals.extend(edits(&urges, added, cues));
                rivals.push(urges);
            }
            let scored = rivals.into_iter().map(|it| (worth(&it), it));
            match scored.max_by_key(|it| it.0) {
                Some((worth, better)) if worth >= best + GAIN as i64 => {
                    (best, urges) = (worth, better)
                }
                _ => break,
            }
        }
        // Chance alone lets some urge fit a few of a random walker's steps.
        let moved: Vec<_> = samples
            .iter()
            .filter(|it| it.way.is_some())
            .copied()
            .collect();
        if self.urges.is_empty() && 3 * right(&urges, &moved) < 2 * moved.len() {
            return Urges::new();
        }
        urges
    }
}

fn cues(samples: &[&Sample]) -> Set {
    let items = samples.iter().flat_map(|it| &it.state.items);
    items
        .filter(|it| it.stance == Stance::Fixed)
        .map(|it| it.symbol)
        .collect()
}

fn ranked(mut urges: Urges) -> Urges {
    urges
        .iter_mut()
        .zip(0..)
        .for_each(|(it, rank)| it.0.rank = rank);
    urges
}

/// The urges with one more, first or last, and its place.
fn additions(urges: &Urges, missed: &[&Sample], figure: Sym) -> Vec<(Urges, usize)> {
    let targets = missed
        .iter()
        .fold(Set::NONE, |all, it| all | it.state.subjects());
    let usual = urges
        .iter()
        .map(|it| it.0.sense)
        .find(|&it| it != Sense::Path);
    let sight = usual.unwrap_or(Sense::Sight {
        range: RANGES[5],
        unseen: false,
    });
    let mut places = vec![0, urges.len()];
    places.dedup();
    let mut longer = Vec::new();
    for target in (targets - Set::of(figure))
        .iter()
        .filter(|_| urges.len() < MOST_URGES)
    {
        for (sense, away) in [(sight, false), (sight, true), (Sense::Path, false)] {
            for &place in &places {
                let mut urges = urges.clone();
                urges.insert(
                    place,
                    (
                        Urge {
                            rank: 0,
                            sense,
                            away,
                            cue: None,
                        },
                        Set::of(target),
                    ),
                );
                longer.push((ranked(urges), place));
            }
        }
    }
    longer
}

/// The urges with the one at `at` dropped, moved up, merged into the one above or changed.
fn edits(urges: &Urges, at: usize, cues: Set) -> Vec<Urges> {
    let urge = urges[at].0;
    let mut variants = vec![Urge { cue: None, ..urge }];
    if let Sense::Sight { range, unseen } = urge.sense {
        let senses = RANGES
            .map(|range| (range, unseen))
            .into_iter()
            .chain([(range, !unseen)]);
        variants.extend(senses.map(|(range, unseen)| Urge {
            sense: Sense::Sight { range, unseen },
            ..urge
        }));
    }
    for ground in cues.iter() {
        variants.extend(CUES.map(|within| Urge {
            cue: Some((within, ground)),
            ..urge
        }));
    }
    let mut edited = Vec::new();
    for variant in variants.into_iter().filter(|&it| it != urge) {
        edited.push_mut(urges.clone())[at].0 = variant;
    }
    edited.push_mut(urges.clone()).remove(at);
    if at > 0 {
        edited.push_mut(urges.clone()).swap(at - 1, at);
    }
    for other in (0..urges.len()).filter(|&other| other != at) {
        let merged = edited.push_mut(urges.clone());
        merged[other].1 |= urges[at].1;
        merged.remove(at);
    }
    edited.into_iter().map(ranked).collect()
}
