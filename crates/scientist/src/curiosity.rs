//! The set-ups that might show an effect that no rule yet speaks of, and what each would teach.
//!
//! Each untried combination of a subject, a relation and a fixture keeps a chance that something
//! new happens. That chance shrinks as similar combinations come to nothing.

use arrayvec::ArrayVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::grammar::{ACTIONS, Effect, MOVE, Moment, REPEATED};
use crate::grid::{Cell, OUTSIDE, Set, Sym};
use crate::state::{Roles, Stance, State};
use crate::theory::Theory;

/// A rule is borne out once it has worked in this many trials.
const REPLICATIONS: u32 = 3;

/// How a subject is brought to bear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Relation {
    /// The body takes this action on the fixture, with the subject in hand or with nothing.
    Applied(u8),
    /// The body takes this action on the subject, wherever the fixture is.
    Worked(u8),
    /// The body takes this action on the subject twice running.
    WorkedTwice(u8),
    /// The subject rests on this ground, wherever the fixture is.
    RestsOn(Sym),
    CarriedNear,
    /// The subject has just been put or shifted near the fixture.
    LandsNear,
    /// The subject rests near the fixture, with the body near it or not.
    RestsNear(bool),
    /// The subject rests in line with the fixture, which is a figure.
    InLine,
}

/// A subject in a relation, and the fixtures on which an effect could then be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SetUp {
    pub subject: Sym,
    pub relation: Relation,
    pub fixtures: Set,
}

/// The ground that an episode began with, but for the blank.
pub(crate) fn scenery(state: &State, roles: &Roles) -> Set {
    let first: Set = state
        .ground
        .size
        .cells()
        .map(|it| state.ground.first[it.index()])
        .collect();
    first - Set::of(roles.blank)
}

/// The set-ups that a step brings about.
pub(crate) fn set_ups(moment: &Moment<'_>, scenery: Set) -> ArrayVec<SetUp, 16> {
    let Moment {
        roles,
        before,
        after,
        ahead,
        ..
    } = *moment;
    let mut found = ArrayVec::new();
    let mut add = |subject, relation, fixtures: Set| {
        if !fixtures.is_empty() && !found.is_full() {
            found.push(SetUp {
                subject,
                relation,
                fixtures,
            });
        }
    };
    let (action, faced) = (
        (moment.shared & ACTIONS).trailing_zeros() as u8,
        moment.faced(),
    );
    let tool = before.held.map_or(roles.body, |_| before.hand(roles));
    if faced != OUTSIDE {
        add(tool, Relation::Applied(action), Set::of(faced));
    }
    if before
        .item_at(ahead)
        .is_some_and(|it| before.items[it].symbol == faced)
    {
        add(faced, Relation::Worked(action), scenery - Set::of(faced));
        if moment.shared & REPEATED != 0 && before.last == after.last {
            add(faced, Relation::WorkedTwice(action), Set::of(faced));
        }
    }
    if before.items == after.items {
        return found;
    }
    let around = |cell: Cell| {
        let first = cell.near().map(|it| after.ground.first[it.index()]);
        first.into_iter().collect::<Set>() & scenery
    };
    for (item, was) in after.items.iter().zip(&before.items).skip(1) {
        let by_body = item.cell.distance(after.body()) <= 1;
        let is_involved = by_body || was.cell.distance(before.body()) <= 1;
        if !is_involved || roles.figures.has(item.symbol) || item.stance == Stance::Gone {
            continue;
        }
        let near = around(item.cell) - Set::of(item.symbol);
        if item.stance == Stance::Held {
            add(item.symbol, Relation::CarriedNear, near);
            continue;
        }
        add(item.symbol, Relation::RestsNear(by_body), near);
        if item.stance == Stance::Resting && item != was {
            add(item.symbol, Relation::LandsNear, near);
            let footing = after.ground.footing(item.cell, roles);
            if footing != roles.blank {
                add(item.symbol, Relation::RestsOn(footing), scenery);
            }
            let lined_up = after.items.iter().filter(|it| {
                let (across, down) = it.cell.apart(item.cell);
                roles.figures.has(it.symbol)
                    && across.min(down) == 0
                    && (2..=3).contains(&(across + down))
            });
            add(
                item.symbol,
                Relation::InLine,
                lined_up.map(|it| it.symbol).collect(),
            );
        }
    }
    found
}

/// Which set-ups have been tried.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Experience {
    /// The number of episodes in which each was tried, and the last of them.
    tries: FxHashMap<(Sym, Relation, Sym), (u32, usize)>,
    /// The subjects that have been tried in each relation to each fixture.
    subjects: FxHashMap<(Relation, Sym), Set>,
    /// The relations in which a fixture has been seen to change.
    fruitful: FxHashSet<(Relation, Sym)>,
    /// How many combinations have been tried of each relation, and of each fixture.
    relations: FxHashMap<Relation, u32>,
    fixtures: FxHashMap<Sym, u32>,
    /// The latest episode, with its scenery.
    scenery: Option<(usize, Set)>,
}

impl Experience {
    pub fn record(&mut self, moment: &Moment<'_>, episode: usize) {
        let known = self.scenery.filter(|it| it.0 == episode).map(|it| it.1);
        let scenery = known.unwrap_or_else(|| scenery(moment.before, moment.roles));
        self.scenery = Some((episode, scenery));
        let (before, after) = (&moment.before.ground, &moment.after.ground);
        let mut changed = Set::NONE;
        if before != after {
            let shown = before.shown.iter().zip(&after.shown);
            changed = shown
                .filter(|(was, is)| was != is)
                .map(|it| *it.0)
                .collect();
        }
        for SetUp {
            subject,
            relation,
            fixtures,
        } in set_ups(moment, scenery)
        {
            self.fruitful
                .extend((fixtures & changed).iter().map(|it| (relation, it)));
            let mut is_new = false;
            for fixture in fixtures.iter() {
                let tries = self
                    .tries
                    .entry((subject, relation, fixture))
                    .or_insert((0, usize::MAX));
                if tries.0 == 0 {
                    self.subjects
                        .entry((relation, fixture))
                        .or_default()
                        .add(subject);
                    *self.fixtures.entry(fixture).or_default() += u32::from(!relation.is_remote());
                    is_new = true;
                }
                *tries = (tries.0 + u32::from(tries.1 != episode), episode);
            }
            *self.relations.entry(relation).or_default() += u32::from(is_new);
        }
    }

    /// Whether any of a set-up's combinations is still to be tried in `episode`.
    pub fn is_fresh(&self, set_up: SetUp, episode: usize) -> bool {
        set_up.fixtures.iter().any(|fixture| {
            let tries = self.tries.get(&(set_up.subject, set_up.relation, fixture));
            tries.is_none_or(|it| it.1 != episode)
        })
    }
}

impl Relation {
    fn is_remote(self) -> bool {
        matches!(self, Self::Worked(_) | Self::RestsOn(_))
    }
}

/// Judges set-ups in the light of a theory.
pub(crate) struct Curiosity<'a> {
    theory: &'a Theory,
    /// The fixtures that the body can already get past or move.
    mastered: Set,
    /// The fixtures that have been seen to change, each with its known causes, and with whether
    /// its rule has been borne out.
    changing: Vec<(Sym, Set, bool)>,
    /// The subjects that can be moved.
    movable: Set,
}

impl<'a> Curiosity<'a> {
    pub fn new(theory: &'a Theory) -> Self {
        let (mut changing, mut movable) = (Vec::new(), Set::NONE);
        for (inquiry, fit) in theory.findings() {
            match inquiry.effect {
                Effect::Becomes { from, .. } | Effect::Shows { from, .. } => {
                    let worked: u32 = fit.tallies.iter().map(|it| it.record[0]).sum();
                    changing.push((from, fit.causes, worked >= REPLICATIONS));
                }
                Effect::Taken | Effect::Shifted => movable |= fit.causes,
                _ => {}
            }
        }
        let mastered = theory.walkable() | theory.roles.loose;
        Self {
            theory,
            mastered,
            changing,
            movable,
        }
    }

    /// The chance that a set-up shows something new.
    pub fn chance(
        &self,
        SetUp {
            subject,
            relation,
            fixtures,
        }: SetUp,
    ) -> f64 {
        let prior = match relation {
            Relation::WorkedTwice(_) if self.movable.has(subject) => 0.005,
            Relation::WorkedTwice(_) | Relation::Worked(_) => 0.03,
            Relation::Applied(action) if 1 << action != MOVE => 0.1,
            Relation::LandsNear => 0.25,
            _ => 0.5,
        };
        let patience = if matches!(relation, Relation::RestsOn(_)) {
            8.0
        } else {
            16.0
        };
        let tries = self.theory.experience.relations.get(&relation);
        let prior = prior * waning(tries.map_or(0, |it| *it), patience);
        let each = fixtures
            .iter()
            .map(|it| self.chance_on(subject, relation, it, prior));
        each.sum::<f64>().min(0.5)
    }

    fn chance_on(&self, subject: Sym, relation: Relation, fixture: Sym, prior: f64) -> f64 {
        let (theory, experience) = (self.theory, &self.theory.experience);
        let tries = experience.tries.get(&(subject, relation, fixture));
        if tries.is_some_and(|it| it.1 == theory.now().episode) {
            return 0.0;
        }
        let times = tries.map_or(0, |it| it.0.min(64)) as i32;
        let tried = experience
            .subjects
            .get(&(relation, fixture))
            .copied()
            .unwrap_or_default();
        let is_like_tried = !(tried & theory.kinds.mates(subject)).is_empty();
        let unexplored =
            (0.05 + theory.noise.dud).powi(times) * if is_like_tried { 0.4 } else { 1.0 };
        let untold = prior
            * unexplored
            * waning(tried.len() as u32, 3.0)
            * waning(experience.fixtures.get(&fixture).map_or(0, |it| *it), 24.0);
        let rules = self.changing.iter().filter(|it| it.0 == fixture);
        let Some(&(_, causes, is_borne_out)) = rules.max_by_key(|it| it.2) else {
            let is_idle = self.mastered.has(fixture) && subject != theory.roles.body;
            return untold * if is_idle { 0.1 } else { 1.0 };
        };
        if !is_borne_out && experience.fruitful.contains(&(relation, fixture)) {
            // One coincidence may have made the rule, so what went with the change is repeated.
            0.05 * 0.5_f64.powi(times)
        } else if causes.has(subject) && !relation.is_remote() {
            // A cause may well work in other ways than the one that was found.
            0.03 * unexplored
        } else {
            untold * if is_borne_out { 0.03 } else { 0.3 }
        }
    }
}

/// The share of hope that is left after some tries have come to nothing.
fn waning(tries: u32, patience: f64) -> f64 {
    patience / (patience + f64::from(tries))
}

/// The entropy of a coin, in bits.
pub(crate) fn entropy(chance: f64) -> f64 {
    let part = |share: f64| {
        if share > 0.0 {
            -share * share.log2()
        } else {
            0.0
        }
    };
    part(chance) + part(1.0 - chance)
}
