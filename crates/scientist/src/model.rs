//! Runs rules forward: what an action would do to a state.

use std::cell::Cell as Slot;
use std::sync::Arc;

use crate::changes::is_site;
use crate::grammar::{Clause, Effect, Moment};
use crate::grid::{Cell, OUTSIDE, Set, Sym};
use crate::reaction::{Sequel, Target};
use crate::state::{Roles, Stance, State};

/// A clause and an effect, with the chance that they hold of each subject.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Law {
    pub effect: Effect,
    pub clause: Clause,
    pub chances: [f32; 128],
}

/// A law's number and a subject: one yes-or-no question about the world.
pub(crate) type Doubt = (usize, Sym);

/// One law with a guess at whom it holds for.
#[derive(Clone, Copy)]
pub(crate) struct Guess {
    pub effect: Effect,
    pub clause: Clause,
    pub holds: Set,
    /// The subjects for which the guess is in doubt.
    pub open: Set,
}

/// How a step ends an episode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Won,
    Lost,
}

/// A world in which every law holds of definite subjects. It notes when a guess is relied on.
#[derive(Clone)]
pub(crate) struct Model<'a> {
    pub roles: &'a Roles,
    /// In the order of their effects.
    pub guesses: Vec<Guess>,
    /// The first doubtful guess that has mattered since this was last taken.
    pub doubt: Slot<Option<Doubt>>,
    /// Where the guesses of each stage of a step begin, and where the last ends.
    stages: [usize; STAGES + 1],
    /// The symbols whose cells may show another for a while.
    variable: Set,
}

const STAGES: usize = 9;

#[derive(Clone, Copy)]
pub(crate) enum Stage {
    Becoming,
    Handling,
    Bearing,
    Walking,
    Vanishing,
    Showing,
    Figures,
    Reacting,
    Ending,
}

impl Stage {
    fn of(effect: Effect) -> Self {
        match effect {
            Effect::Becomes { .. } => Self::Becoming,
            Effect::Taken | Effect::Placed | Effect::Shifted => Self::Handling,
            Effect::Bears => Self::Bearing,
            Effect::Entered | Effect::Crosses { .. } => Self::Walking,
            Effect::Vanishes => Self::Vanishing,
            Effect::Shows { .. } => Self::Showing,
            Effect::Reacts(_) | Effect::Halts => Self::Reacting,
            Effect::Wins | Effect::Loses => Self::Ending,
            _ => Self::Figures,
        }
    }
}

impl<'a> Model<'a> {
    /// `guesses` must be in the order of their effects.
    pub fn new(roles: &'a Roles, guesses: Vec<Guess>) -> Self {
        let begins = |stage| guesses.partition_point(|it| (Stage::of(it.effect) as usize) < stage);
        let mut variable = Set::NONE;
        for guess in &guesses {
            if let Effect::Shows { from, to } = guess.effect {
                variable |= Set::of(from) | (Set::of(to) - Set::of(roles.blank));
            }
        }
        Self {
            roles,
            stages: std::array::from_fn(begins),
            guesses,
            doubt: Slot::new(None),
            variable,
        }
    }

    /// The numbered guesses of one stage.
    pub fn stage(&self, stage: Stage) -> impl Iterator<Item = (usize, &Guess)> + Clone {
        let range = self.stages[stage as usize]..self.stages[stage as usize + 1];
        range.clone().zip(&self.guesses[range])
    }

    /// Whether law `law` holds of `subject`, when that decides something.
    pub fn holds(&self, law: usize, subject: Sym) -> bool {
        let guess = &self.guesses[law];
        if guess.open.has(subject) && self.doubt.get().is_none() {
            self.doubt.set(Some((law, subject)));
        }
        guess.holds.has(subject)
    }

    /// Whether item `item` brings about law `law`'s effect on `cell`.
    #[inline]
    pub fn fires_for(&self, law: usize, moment: &Moment<'_>, item: usize, cell: Cell) -> bool {
        let (guess, it) = (&self.guesses[law], moment.subject(item));
        (guess.holds | guess.open).has(it.symbol)
            && it.stance != Stance::Gone
            && moment.meets(guess.clause, item, cell)
            && self.holds(law, it.symbol)
    }

    /// Whether any item brings about law `law`'s effect on `cell`.
    pub fn fires(&self, law: usize, moment: &Moment<'_>, cell: Cell) -> bool {
        let (guess, mut items) = (&self.guesses[law], moment.before.items.iter().enumerate());
        let subjects = guess.holds | guess.open;
        moment.allows(guess.clause)
            && items.any(|(item, it)| {
                subjects.has(it.symbol) && self.fires_for(law, moment, item, cell)
            })
    }

    /// What the ground of `cell` shows.
    pub fn ground(&self, state: &State, cell: Cell) -> Sym {
        let (first, seen) = (state.ground.first[cell.index()], state.shown(cell));
        if !self.variable.has(first) {
            return seen;
        }
        let (moment, mut otherwise) = (Moment::still(self.roles, state), None);
        for (law, guess) in self.stage(Stage::Showing) {
            if let Effect::Shows { from, to } = guess.effect
                && is_site(first, from, to, self.roles)
            {
                let is_veil = from == self.roles.veil;
                if self.fires(law, &moment, cell) {
                    return if is_veil {
                        state.ground.known[cell.index()]
                    } else {
                        to
                    };
                }
                if seen == to || is_veil {
                    otherwise = otherwise.or(Some(from));
                }
            }
        }
        otherwise.unwrap_or(seen)
    }

    /// What `cell` shows.
    pub fn top(&self, state: &State, cell: Cell) -> Sym {
        state.top(cell, self.ground(state, cell), self.roles)
    }

    /// The start of a step from `state`.
    pub fn moment<'b>(&'b self, state: &'b State, action: u8) -> Moment<'b> {
        Moment::new(self.roles, state, action, |cell| self.ground(state, cell))
    }

    /// The state after `action`, and how that ends the episode if it does.
    pub fn step(&self, state: &State, action: u8) -> (State, Option<Fate>) {
        self.finish(&self.moment(state, action), action)
    }

    /// The rest of the step that begins with `start`.
    pub fn finish(&self, start: &Moment<'_>, action: u8) -> (State, Option<Fate>) {
        let mut next = start.before.clone();
        next.facing = self.roles.moves[usize::from(action)].unwrap_or(next.facing);
        next.last = Some(action);
        let changed = self.becomings(start, true, &mut next);
        let handled = self.handle(start, &mut next);
        if start.is_move() {
            let top = if changed || handled {
                self.top(&next, start.ahead)
            } else {
                start.faced()
            };
            if self.admits_body(start, top) {
                next.walk_to(start.ahead);
            }
        }
        for (law, _) in self.stage(Stage::Vanishing) {
            for item in 1..next.items.len() {
                if self.fires_for(law, start, item, start.ahead) {
                    next.items[item].stance = Stance::Gone;
                    next.held = next.held.filter(|&held| usize::from(held) != item);
                }
            }
        }
        let caught = self.move_figures(&mut next);
        if self
            .stage(Stage::Reacting)
            .any(|it| start.allows(it.1.clause))
        {
            self.react(&start.reaching(&next.clone()), &mut next);
        }
        let moved = start.reaching(&next);
        if self
            .stage(Stage::Becoming)
            .any(|it| !it.1.clause.is_early() && self.may_fire(it.1, &moved))
        {
            self.becomings(&start.reaching(&next.clone()), false, &mut next);
        }
        let moment = start.reaching(&next);
        let ending = self
            .stage(Stage::Ending)
            .find(|it| self.fires(it.0, &moment, next.body()));
        let fate = match ending.map(|it| it.1.effect) {
            _ if caught => Some(Fate::Lost),
            Some(Effect::Wins) => Some(Fate::Won),
            other => other.map(|_| Fate::Lost),
        };
        (next, fate)
    }

    /// Applies the reactions to `next`. All are decided on `moment`, so none sets off another.
    fn react(&self, moment: &Moment<'_>, next: &mut State) {
        let (state, mut done) = (moment.after, 0);
        let halts = |ground| {
            let mut laws = self.stage(Stage::Reacting);
            laws.any(|it| it.1.effect == Effect::Halts && self.holds(it.0, ground))
        };
        for (law, guess) in self.stage(Stage::Reacting) {
            let Effect::Reacts(reaction) = guess.effect else {
                continue;
            };
            for target in reaction.targets(moment) {
                let (cell, doubt) = (moment.after.items[target].cell, self.doubt.get());
                let fires = match reaction.target {
                    Target::Itself => self.fires_for(law, moment, target, cell),
                    _ => self.fires(law, moment, cell),
                };
                if !fires && self.doubt.get() == doubt {
                    continue;
                }
                let is_open = |cell| match self.ground(state, cell) {
                    ground if target == 0 && !matches!(reaction.sequel, Sequel::Yields(_)) => {
                        self.admits_body(moment, ground) && !halts(ground)
                    }
                    ground => self.is_borne_by(state.support(cell, ground, self.roles)),
                };
                match reaction.edit(moment, target, &is_open) {
                    Some(edit) if fires && edit.aspects() & done == 0 => {
                        done |= edit.aspects();
                        edit.apply(next);
                    }
                    // A step on which it would do nothing is no test of it.
                    None if !fires || self.doubt.get().is_some_and(|it| it.0 == law) => {
                        self.doubt.set(doubt);
                    }
                    _ => {}
                }
            }
        }
    }

    /// Applies the lasting changes that are decided before anything moves, or the others.
    fn becomings(&self, moment: &Moment<'_>, early: bool, next: &mut State) -> bool {
        let mut changed = false;
        for (law, guess) in self
            .stage(Stage::Becoming)
            .filter(|it| it.1.clause.is_early() == early)
        {
            let Effect::Becomes { from, to } = guess.effect else {
                continue;
            };
            if !self.may_fire(guess, moment) {
                continue;
            }
            let ground = &moment.before.ground;
            for cell in ground
                .size
                .cells()
                .filter(|it| ground.shown[it.index()] == from)
            {
                if self.fires(law, moment, cell) {
                    let ground = Arc::make_mut(&mut next.ground);
                    ground.shown[cell.index()] = to;
                    if to != self.roles.veil {
                        ground.known[cell.index()] = to;
                    }
                    changed = true;
                }
            }
        }
        changed
    }

    /// A quick test that rules out most steps for a lasting change.
    fn may_fire(&self, guess: &Guess, moment: &Moment<'_>) -> bool {
        let (clause, subjects) = (guess.clause, guess.holds | guess.open);
        let Effect::Becomes { from, .. } = guess.effect else {
            return false;
        };
        let is_there = || match clause.needs_cell_ahead() {
            true => moment.before.shown(moment.ahead) == from,
            false => moment.before.ground.shown.contains(&from),
        };
        let (anywhere, mut items) = (clause.anywhere(), moment.before.items.iter().enumerate());
        moment.allows(clause)
            && is_there()
            && items
                .any(|(item, it)| subjects.has(it.symbol) && moment.meets(anywhere, item, it.cell))
    }

    fn handle(&self, start: &Moment<'_>, next: &mut State) -> bool {
        let (before, ahead) = (start.before, start.ahead);
        let faced = before
            .item_at(ahead)
            .filter(|&it| !self.roles.figures.has(before.items[it].symbol));
        let held = before.held.map(usize::from);
        if faced.is_none() && held.is_none() {
            return false;
        }
        for (law, guess) in self.stage(Stage::Handling) {
            let (item, cell, stance) = match (guess.effect, faced, held) {
                (Effect::Taken, Some(item), None) => (item, before.body(), Stance::Held),
                (Effect::Placed, _, Some(item)) => (item, ahead, Stance::Resting),
                (Effect::Shifted, Some(item), _) => {
                    (item, ahead.step(next.facing), Stance::Resting)
                }
                _ => continue,
            };
            if start.allows(guess.clause)
                && start.meets(guess.clause, item, ahead)
                && (stance == Stance::Held || self.bears(before, cell))
                && self.holds(law, before.items[item].symbol)
            {
                next.loosen(item, self.roles);
                (next.items[item].cell, next.items[item].stance) = (cell, stance);
                if guess.effect != Effect::Shifted {
                    next.held = (stance == Stance::Held).then_some(item as u8);
                }
                return true;
            }
        }
        false
    }

    fn bears(&self, state: &State, cell: Cell) -> bool {
        let ground = state.support(cell, self.ground(state, cell), self.roles);
        state.resting_at(cell).is_none() && self.is_borne_by(ground)
    }

    fn is_borne_by(&self, ground: Sym) -> bool {
        self.stage(Stage::Bearing)
            .any(|it| self.holds(it.0, ground))
    }

    fn admits_body(&self, start: &Moment<'_>, top: Sym) -> bool {
        top != OUTSIDE
            && self
                .stage(Stage::Walking)
                .any(|(law, guess)| match guess.effect {
                    Effect::Crosses { ground } => {
                        ground == top && self.fires(law, start, start.ahead)
                    }
                    _ => self.holds(law, top),
                })
    }
}
