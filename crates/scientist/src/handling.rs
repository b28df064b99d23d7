//! The trials that a step offers of walking, of moving things, and of reward.

use crate::grammar::{Effect, Moment};
use crate::grid::{Cell, OUTSIDE, Set};
use crate::inquiry::Inquiry;
use crate::log::Log;
use crate::scoring::Judge;
use crate::state::{Roles, Stance, State};
use crate::surprises::Surprises;

/// The effects that every world is asked about from the start.
const STANDING: [Effect; 7] = [
    Effect::Entered,
    Effect::Bears,
    Effect::Taken,
    Effect::Placed,
    Effect::Shifted,
    Effect::Wins,
    Effect::Loses,
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Handling {
    /// Those of [`STANDING`] in order, then one for each ground that stops the body only at times.
    pub inquiries: Vec<Inquiry>,
}

impl Handling {
    pub fn new() -> Self {
        Self {
            inquiries: STANDING.map(Inquiry::new).into(),
        }
    }

    fn of(&mut self, effect: Effect) -> &mut Inquiry {
        let found = self.inquiries.iter_mut().find(|it| it.effect == effect);
        found.expect("the effect is a standing one")
    }

    /// The symbols that the body is known to walk on.
    pub fn walkable(&self) -> Set {
        self.inquiries[0].account.fits[0].causes
    }

    /// The grounds that stop the body at times, and whose crossing is well understood.
    pub fn conditional(&self) -> Set {
        let tallies = &self.inquiries[0].account.fits[0].tallies;
        let understood = tallies.iter().filter(|tally| {
            let effect = Effect::Crosses {
                ground: tally.subject,
            };
            let mut inquiries = self.inquiries.iter();
            inquiries
                .any(|it| it.effect == effect && 4 * it.account.misfits + 1 < tally.failed.len())
        });
        understood.map(|it| it.subject).collect()
    }

    /// Takes in the log from reading `start` on, leaving out what `surprises` accounts for. Returns
    /// whether any account may have changed.
    pub fn update(
        &mut self,
        log: &Log,
        start: usize,
        surprises: &Surprises,
        roles: &Roles,
        judge: Judge,
    ) -> bool {
        let mut changed = false;
        for at in start..log.len() {
            let (reading, moment) = (log.get(at), surprises.moment(log, at, roles));
            if reading.state.last.is_some() {
                self.read_walk(reading.episode, &moment);
                self.read_hand(reading.episode, &moment);
                self.read_arrivals(reading.episode, moment.after, &reading.state);
                self.read_fate(
                    reading.episode,
                    &moment.reaching(&reading.state),
                    reading.reward,
                );
                for inquiry in &mut self.inquiries[STANDING.len()..] {
                    read_crossing(inquiry, reading.episode, &moment);
                }
            }
            // Old steps need a fresh account only now and then.
            if (at + 1).is_power_of_two() || at + 1 == log.len() {
                for inquiry in &mut self.inquiries {
                    changed |= inquiry.update(judge, at + 1);
                }
            }
        }
        if changed {
            self.study_exceptions(log, surprises, roles, judge);
        }
        changed
    }

    /// Whatever a reaction moved shows that the ground where it ended can take it.
    fn read_arrivals(&mut self, episode: usize, plain: &State, seen: &State) {
        for (at, (was, is)) in plain.items.iter().zip(&seen.items).enumerate() {
            if is.stance == Stance::Resting && !was.is_at(is.cell, is.stance) {
                let effect = if at == 0 {
                    Effect::Entered
                } else {
                    Effect::Bears
                };
                self.of(effect).note(episode, seen.shown(is.cell), true);
            }
        }
    }

    fn study_exceptions(&mut self, log: &Log, surprises: &Surprises, roles: &Roles, judge: Judge) {
        let tallies = self.inquiries[0].account.fits[0].tallies.iter();
        let fickle = tallies.filter(|it| !it.worked.is_empty() && !it.failed.is_empty());
        for ground in fickle.map(|it| it.subject).collect::<Set>().iter() {
            let effect = Effect::Crosses { ground };
            if self.inquiries.iter().all(|it| it.effect != effect) {
                let inquiry = self.inquiries.push_mut(Inquiry::new(effect));
                for at in 0..log.len() {
                    read_crossing(
                        inquiry,
                        log.get(at).episode,
                        &surprises.moment(log, at, roles),
                    );
                }
                inquiry.update(judge, log.len());
            }
        }
    }

    fn read_walk(&mut self, episode: usize, moment: &Moment<'_>) {
        let Moment {
            before,
            after,
            ahead,
            ..
        } = *moment;
        let (entered, mut subject) = (after.body() == ahead, moment.faced());
        // What gave way as the body came is not what the body stands on.
        if entered {
            let stays = |item: &usize| after.items[*item].cell == ahead;
            let beneath = before.resting_at(ahead).filter(stays);
            subject = beneath.map_or(after.shown(ahead), |item| after.items[item].symbol);
        }
        if moment.is_move() && subject != OUTSIDE {
            self.of(Effect::Entered).note(episode, subject, entered);
        }
    }

    fn read_hand(&mut self, episode: usize, moment: &Moment<'_>) {
        let Moment {
            roles,
            before,
            after,
            ahead,
            ..
        } = *moment;
        if let Some(held) = before.held.map(usize::from) {
            let placed = after.items[held].stance == Stance::Resting;
            self.read_landing(Effect::Placed, episode, moment, held, ahead, placed);
        }
        let Some(item) = before.item_at(ahead).filter(|&it| {
            let symbol = before.items[it].symbol;
            symbol == moment.faced() && !roles.figures.has(symbol)
        }) else {
            return;
        };
        if before.held.is_none() {
            let taken = after.items[item].stance == Stance::Held;
            self.of(Effect::Taken)
                .trial(episode, moment, [item], ahead, taken);
        }
        let beyond = ahead.step(after.facing);
        let shifted = after.items[item].is_on_board() && after.items[item].cell == beyond;
        self.read_landing(Effect::Shifted, episode, moment, item, beyond, shifted);
    }

    /// An item that does not land on `cell` counts against the action or against the ground, if
    /// the other is known to work.
    fn read_landing(
        &mut self,
        effect: Effect,
        episode: usize,
        moment: &Moment<'_>,
        item: usize,
        cell: Cell,
        landed: bool,
    ) {
        let Moment { roles, before, .. } = *moment;
        let ground = before.support(cell, before.shown(cell), roles);
        if ground == OUTSIDE || !landed && before.resting_at(cell).is_some() {
            return;
        }
        let bears = self.of(Effect::Bears).account.fits[0].causes.has(ground);
        let inquiry = self.of(effect);
        let facts = moment.facts(item, moment.ahead, effect.vocabulary());
        let (symbol, mut fits) = (before.items[item].symbol, inquiry.account.fits.iter());
        let should = fits.any(|it| it.causes.has(symbol) && it.clause.holds(facts));
        // Something may be lying in a cell that cannot be seen.
        let is_clear = ground == roles.blank || bears && ground != roles.veil;
        if landed || is_clear {
            inquiry.trial(episode, moment, [item], moment.ahead, landed);
        }
        if landed || should && !is_clear && !bears {
            self.of(Effect::Bears).note(episode, ground, landed);
        }
    }

    fn read_fate(&mut self, episode: usize, moment: &Moment<'_>, reward: f64) {
        let Moment { roles, after, .. } = *moment;
        let (everything, body) = (0..after.items.len(), after.body());
        self.of(Effect::Wins)
            .trial(episode, moment, everything.clone(), body, reward > 0.0);
        // Whether a figure did it is for the study of figures to say.
        let mut near = after.items.iter().filter(|it| it.cell.distance(body) <= 1);
        if !near.any(|it| roles.figures.has(it.symbol)) {
            self.of(Effect::Loses)
                .trial(episode, moment, everything, body, reward < 0.0);
        }
    }
}

fn read_crossing(inquiry: &mut Inquiry, episode: usize, moment: &Moment<'_>) {
    if moment.is_move()
        && inquiry.effect
            == (Effect::Crosses {
                ground: moment.faced(),
            })
    {
        let (crossed, start) = (
            moment.after.body() == moment.ahead,
            moment.reaching(moment.before),
        );
        inquiry.trial(
            episode,
            &start,
            0..start.before.items.len(),
            moment.ahead,
            crossed,
        );
    }
}
