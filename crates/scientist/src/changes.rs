//! Cells that change their look. A change either lasts while its cause does, or outlasts it.

use crate::grammar::{Effect, Moment};
use crate::grid::{Cell, Sym};
use crate::inquiry::Inquiry;
use crate::log::Log;
use crate::scoring::Judge;
use crate::state::{Roles, State};

/// A reading of a change that leads by this many nats is no longer compared with the other.
const SETTLED: f64 = 80.0;

/// The study of why cells that showed `from` come to show `to`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Change {
    pub from: Sym,
    pub to: Sym,
    /// Whether another study already covers it.
    pub is_shelved: bool,
    /// The reading in which the cell shows `to` while a cause holds.
    passing: Inquiry,
    /// The reading in which one cause brings the change, and perhaps another undoes it.
    lasting: [Inquiry; 2],
    /// How far the lasting reading is ahead.
    lead: f64,
    /// How much of the log each reading has taken in.
    read: [usize; 2],
}

/// What the ground of `cell` shows. Whatever a lifted veil uncovers counts as blank.
pub(crate) fn look(state: &State, cell: Cell, roles: &Roles) -> Sym {
    let shown = state.shown(cell);
    let lifted = state.ground.first[cell.index()] == roles.veil && shown != roles.veil;
    if lifted { roles.blank } else { shown }
}

/// Whether a cell that began as `first` is one that may show `to` in place of `from`.
pub(crate) fn is_site(first: Sym, from: Sym, to: Sym, roles: &Roles) -> bool {
    first == from || first == to && to != roles.blank
}

impl Change {
    /// A study of the log from reading `start` on.
    pub fn new(from: Sym, to: Sym, start: usize) -> Self {
        let lasting = [(from, to), (to, from)].map(|(from, to)| Effect::Becomes { from, to });
        Self {
            from,
            to,
            is_shelved: false,
            passing: Inquiry::new(Effect::Shows { from, to }),
            lasting: lasting.map(Inquiry::new),
            lead: 0.0,
            read: [start; 2],
        }
    }

    /// How many trials have shown `to`.
    pub fn hits(&self) -> u32 {
        self.passing.evidence.hits
    }

    fn is_lasting(&self) -> bool {
        self.lead > 0.0
    }

    /// The inquiries of the better reading.
    pub fn inquiries(&self) -> &[Inquiry] {
        match self.is_lasting() {
            _ if self.is_shelved => &[],
            true => &self.lasting,
            false => std::slice::from_ref(&self.passing),
        }
    }

    fn reading(&mut self, lasting: bool) -> &mut [Inquiry] {
        match lasting {
            true => &mut self.lasting,
            false => std::slice::from_mut(&mut self.passing),
        }
    }

    /// Takes in the rest of the log. Returns whether the account may have changed.
    pub fn update(&mut self, log: &Log, roles: &Roles, judge: Judge) -> bool {
        if self.is_shelved {
            return false;
        }
        self.catch_up(self.is_lasting(), log, roles);
        let (mut changed, mut due) = (false, false);
        for inquiry in self.reading(self.is_lasting()) {
            changed |= inquiry.rescore(judge);
            due |= inquiry.is_due(log.len());
        }
        if due {
            self.revise(log, roles, judge);
        }
        changed || due
    }

    /// Searches afresh, and weighs the readings against each other.
    pub fn revise(&mut self, log: &Log, roles: &Roles, judge: Judge) {
        let score = |change: &mut Self, lasting| {
            change.catch_up(lasting, log, roles);
            let inquiries = change.reading(lasting);
            inquiries
                .iter_mut()
                .for_each(|it| it.revise(judge, log.len()));
            if let [onset, offset] = inquiries {
                offset.borrow_from(onset, judge);
            }
            let score: f64 = inquiries.iter().map(|it| it.account.score).sum();
            // A reading that sees no occurrence has explained nothing.
            let score = if inquiries[0].evidence.hits == 0 {
                f64::MIN
            } else {
                score
            };
            (score.max(-1e9), inquiries[0].account.misfits)
        };
        let lasting = self.is_lasting();
        let (own, misfits) = score(self, lasting);
        let is_flawless = !lasting && misfits == 0 && !self.passing.account.fits.is_empty();
        // The score of a true account falls slowly with noise, so a lead must outweigh it too.
        if !is_flawless && self.lead.abs() < SETTLED.max(-own) {
            let (other, _) = score(self, !lasting);
            self.lead = if lasting { own - other } else { other - own };
        }
    }

    fn catch_up(&mut self, lasting: bool, log: &Log, roles: &Roles) {
        let start = std::mem::replace(&mut self.read[usize::from(lasting)], log.len());
        for at in start..log.len() {
            let (episode, moment) = (log.get(at).episode, log.moment(at, roles));
            match lasting {
                true => self.read_events(episode, &moment),
                false => self.read_state(episode, &moment),
            }
        }
    }

    fn read_state(&mut self, episode: usize, moment: &Moment<'_>) {
        let Moment {
            roles,
            before,
            after,
            ..
        } = *moment;
        if after.last.is_some() && before.items == after.items && before.ground == after.ground {
            return;
        }
        for cell in cells_of(&after.ground.first, [self.from, self.to]) {
            let shows = look(after, cell, roles);
            if !is_site(after.ground.first[cell.index()], self.from, self.to, roles)
                || shows != self.from && shows != self.to
            {
                continue;
            }
            // Standing on a cell may hold it as it is.
            let stands = |it: usize| it == 0 || roles.figures.has(after.items[it].symbol);
            let stood_on = after.resting_at(cell).is_some_and(stands);
            if !stood_on || shows != look(before, cell, roles) {
                trial(&mut self.passing, episode, moment, cell, shows == self.to);
            }
        }
    }

    fn read_events(&mut self, episode: usize, moment: &Moment<'_>) {
        let Moment {
            roles,
            before,
            after,
            ..
        } = *moment;
        if after.last.is_none() {
            return;
        }
        let (from, to) = (self.from, self.to);
        let onsets = cells_of(&before.ground.shown, [from; 2]).map(|cell| (0, cell));
        let changed = cells_of(&before.ground.first, [from; 2]);
        let offsets = changed
            .filter(|&cell| look(before, cell, roles) == to)
            .map(|cell| (1, cell));
        for (way, cell) in onsets.chain(offsets) {
            let shows = look(after, cell, roles);
            if shows == from || shows == to {
                trial(
                    &mut self.lasting[way],
                    episode,
                    moment,
                    cell,
                    shows == [to, from][way],
                );
            }
        }
    }
}

fn cells_of(layer: &[Sym; 256], symbols: [Sym; 2]) -> impl Iterator<Item = Cell> {
    let fits = move |symbol: &Sym| *symbol == symbols[0] || *symbol == symbols[1];
    let columns = layer.as_chunks::<16>().0.iter().enumerate();
    let holding =
        columns.filter(move |(_, column)| column.iter().fold(false, |any, it| any | fits(it)));
    holding.flat_map(move |(x, column)| {
        (0..16)
            .filter(move |&y| fits(&column[y]))
            .map(move |y| Cell::new(x, y))
    })
}

fn trial(inquiry: &mut Inquiry, episode: usize, moment: &Moment<'_>, cell: Cell, happened: bool) {
    // The body may have got in because of the change, so being there cannot count as its cause.
    let entered = moment.after.body() == cell && moment.before.body() != cell;
    let is_bare =
        matches!(inquiry.effect, Effect::Becomes { from, .. } if from == moment.roles.blank);
    let moment = if entered && !is_bare {
        moment.reaching(moment.before)
    } else {
        *moment
    };
    // What has only just appeared may be showing something, but brought nothing about.
    let present = match inquiry.effect {
        Effect::Becomes { .. } => moment.before,
        _ => moment.after,
    };
    inquiry.trial(episode, &moment, 0..present.items.len(), cell, happened);
}
