//! All that has been learned, given which symbol is the body. It depends on the stream alone.

use crate::changes::{Change, look};
use crate::curiosity::Experience;
use crate::figures::{Figure, Setting, eligible, presumed};
use crate::grammar::Effect;
use crate::grid::{Set, Sym};
use crate::handling::Handling;
use crate::inquiry::Inquiry;
use crate::kinds::{Feature, Kinds};
use crate::log::{Entry, Log, Reading};
use crate::model::Law;
use crate::scoring::{Fit, Judge, Noise};
use crate::state::{Roles, Stance, State};
use crate::surprises::Surprises;
use crate::{Inference, Memory, Settings, tracker};

/// Episodes between sleeps.
const WAKING: usize = 4;
/// The most changes under study. A noisy encoder could otherwise start thousands.
const MOST_CHANGES: usize = 48;
/// The prior cost in nats of taking the world to be unreliable.
const SUSPICION: f64 = 4.0;
/// The prior chance of a rule for a symbol of no kind, if it is presumed and if it is not.
const PRESUMED: f64 = 0.85;
const UNPRESUMED: f64 = 0.15;
/// A figure is reviewed on this many readings.
const REVIEWED: usize = 1024;
const RELIABLE: Judge = Judge::Episodes(Noise::RELIABLE);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Theory {
    settings: Settings,
    pub roles: Roles,
    pub log: Log,
    /// The symbols that have been seen.
    pub known: Set,
    /// The symbols that have been in the hand.
    held: Set,
    is_outdated: bool,
    handling: Handling,
    surprises: Surprises,
    changes: Vec<Change>,
    figures: Vec<Figure>,
    pub experience: Experience,
    pub kinds: Kinds,
    pub noise: Noise,
    /// The reading from which changes are studied.
    horizon: usize,
    /// Goes up whenever the laws may have changed.
    pub revision: u64,
}

/// A clause that has been found, with the inquiry that found it.
pub(crate) type Finding<'a> = (&'a Inquiry, &'a Fit);

impl Theory {
    pub fn new(settings: Settings, roles: Roles) -> Self {
        Self {
            settings,
            figures: roles.figures.iter().map(Figure::new).collect(),
            roles,
            log: Log::default(),
            known: Set::NONE,
            held: Set::NONE,
            is_outdated: false,
            handling: Handling::new(),
            surprises: Surprises::default(),
            changes: Vec::new(),
            experience: Experience::default(),
            kinds: Kinds::default(),
            noise: Noise::RELIABLE,
            horizon: 0,
            revision: 0,
        }
    }

    /// The latest reading.
    pub fn now(&self) -> &Reading {
        self.log.last().expect("a theory begins with a reading")
    }

    pub fn walkable(&self) -> Set {
        self.handling.walkable()
    }

    pub fn wanderers(&self) -> Set {
        self.figures
            .iter()
            .filter(|it| it.wanders())
            .map(|it| it.symbol)
            .collect()
    }

    /// Whether a symbol's role has changed, so that earlier steps may have been misread.
    pub fn is_outdated(&self) -> bool {
        self.is_outdated || self.roles.figures != self.figures.iter().map(|it| it.symbol).collect()
    }

    /// Takes for a thing each figure whose steps reactions explain, and the other way round.
    pub fn review_figures(&mut self) {
        let start = self.log.len().saturating_sub(REVIEWED);
        let understood = self.figures.iter().filter(|it| it.is_understood(&self.log));
        let settled = self.held | understood.map(|it| it.symbol).collect();
        for symbol in ((self.roles.figures | self.roles.driven) - settled).iter() {
            let review = (self.surprises).errors_about(symbol, &self.log, &self.roles, start);
            let Some([steps, errors]) = review else {
                continue;
            };
            let is_driven = self.roles.driven.has(symbol);
            if is_driven != (errors * if is_driven { 2 } else { 8 } <= steps) {
                self.roles.figures.flip(symbol);
                self.roles.driven.flip(symbol);
            }
        }
    }

    fn judge(&self) -> Judge {
        match self.settings.inference {
            Inference::Causal => Judge::Episodes(self.noise),
            Inference::Correlational => Judge::Counts,
        }
    }

    /// Takes in `entry`, which follows `previous`.
    pub fn read(&mut self, previous: Option<&Entry>, entry: &Entry) {
        let loose = self.roles.loose;
        let state = match (previous, entry.action, self.log.last()) {
            (Some(previous), Some(action), Some(last)) => tracker::follow(
                &last.state,
                &previous.frame,
                action,
                &entry.frame,
                &mut self.roles,
            ),
            _ => tracker::start(&entry.frame, &mut self.roles),
        };
        // What can be carried does not move by itself.
        self.held.add(entry.frame.hand);
        self.roles.driven |= self.roles.figures & self.held;
        self.roles.figures = self.roles.figures - self.held;
        let known = self.known;
        let shown = entry.frame.size.cells().map(|cell| state.shown(cell));
        self.known |= state.subjects() | shown.collect() | Set::of(self.roles.blank);
        let mut changed = known != self.known;
        if entry.action.is_none() && self.settings.memory == Memory::Reset {
            (self.changes, self.horizon, changed) = (Vec::new(), self.log.len(), true);
        }
        let (episode, reward) = (entry.episode, entry.reward);
        self.log.push(Reading {
            state,
            episode,
            reward,
        });

        changed |= self.surprises.update(&self.log, &self.roles);
        let mut start = self.log.len() - 1;
        if self.surprises.revise(&self.log, &self.roles) {
            (self.handling, start, changed) = (Handling::new(), 0, true);
        }
        changed |= self
            .handling
            .update(&self.log, start, &self.surprises, &self.roles, RELIABLE);
        // The comings and goings of a thing were misread while it was taken for ground.
        let loosened = self.roles.loose - loose;
        let mut changes = self.changes.iter();
        self.is_outdated |= changes.any(|it| loosened.has(it.from) || loosened.has(it.to))
            || !loosened.is_empty() && !self.surprises.is_empty();
        self.notice_changes();
        let judge = self.judge();
        for change in &mut self.changes {
            changed |= change.update(&self.log, &self.roles, judge);
        }
        let (log, roles) = (&self.log, &self.roles);
        let setting = Setting {
            log,
            roles,
            walkable: self.handling.walkable(),
            known: self.known,
        };
        for figure in &mut self.figures {
            changed |= figure.update(&setting);
        }
        if entry.action.is_some() {
            self.experience
                .record(&log.moment(log.len() - 1, roles), episode);
        }
        self.revision += u64::from(changed);
    }

    fn notice_changes(&mut self) {
        let (roles, moment) = (
            &self.roles,
            self.log.moment(self.log.len() - 1, &self.roles),
        );
        let (before, after) = (moment.before, moment.after);
        let mut pairs = Vec::new();
        if before.ground != after.ground {
            for cell in after.ground.size.cells() {
                let (from, to) = (look(before, cell, roles), look(after, cell, roles));
                let returns = to == after.ground.first[cell.index()];
                if from != to && !returns && !roles.loose.has(from) {
                    pairs.push((from, to));
                }
            }
        }
        // Without the contrast of before and after, whatever lies about on the floor needs a rule.
        if self.settings.inference == Inference::Correlational && after.last.is_none() {
            let patches = spread(after) & self.handling.walkable();
            pairs.extend(
                (patches - Set::of(roles.blank))
                    .iter()
                    .map(|it| (roles.blank, it)),
            );
        }
        for (from, to) in pairs {
            let is_new = self.changes.iter().all(|it| (it.from, it.to) != (from, to));
            if is_new && self.changes.len() < MOST_CHANGES {
                self.changes.push(Change::new(from, to, self.horizon));
            }
        }
        // A patch that comes and goes needs no second study from the cells where it began.
        let comings = self.changes.iter().filter(|it| it.from == roles.blank);
        let comings: Vec<_> = comings.map(|it| (it.to, it.hits())).collect();
        for change in self.changes.iter_mut().filter(|it| it.from != roles.blank) {
            let own = change.hits();
            change.is_shelved = comings
                .iter()
                .any(|&(to, hits)| to == change.from && hits > own);
        }
    }

    /// Ends episode `episode`, counted from 0, and sleeps if it is time.
    pub fn end_episode(&mut self, episode: usize) {
        let (ended, memory) = (episode + 1, self.settings.memory);
        let is_bedtime = ended.is_multiple_of(WAKING);
        // Replaying everything at doubling intervals keeps the work in proportion to the life.
        if is_bedtime && ended.is_power_of_two() && memory != Memory::Reset {
            self.reconsider();
        }
        let sweeps = match memory {
            Memory::Sleep if is_bedtime => WAKING,
            Memory::Online => 1,
            _ => 0,
        };
        if sweeps > 0 {
            let (members, findings) = (self.members(), self.findings());
            let features = features(&findings, members);
            (0..sweeps).for_each(|_| self.kinds.sweep(members, &features));
        }
        self.revision += 1;
    }

    /// Chooses the level of noise that explains all changes best, and searches afresh under it.
    fn reconsider(&mut self) {
        let inquiries = || self.changes.iter().flat_map(Change::inquiries);
        let evidence = |noise: Noise| {
            let scores = inquiries().map(|it| it.search(Judge::Episodes(noise)).score);
            scores.sum::<f64>() - SUSPICION * f64::from(noise != Noise::RELIABLE)
        };
        if self.settings.inference == Inference::Causal {
            let levels = Noise::LEVELS.into_iter().map(|it| (evidence(it), it));
            let best = levels.max_by(|a, b| a.0.total_cmp(&b.0));
            self.noise = best.map_or(self.noise, |it| it.1);
        }
        let judge = self.judge();
        for change in self.changes.iter_mut().filter(|it| !it.is_shelved) {
            change.revise(&self.log, &self.roles, judge);
        }
        for inquiry in &mut self.handling.inquiries {
            inquiry.revise(RELIABLE, self.log.len());
        }
    }

    /// Every clause that has been found, in the order of the effects.
    pub fn findings(&self) -> Vec<Finding<'_>> {
        let changes = self.changes.iter().flat_map(Change::inquiries);
        let figures = self.figures.iter().flat_map(Figure::inquiries);
        let inquiries = self.handling.inquiries.iter().chain(changes).chain(figures);
        let inquiries = inquiries.chain(self.surprises.inquiries());
        let each = inquiries.flat_map(|it| it.account.fits.iter().map(move |fit| (it, fit)));
        let mut findings: Vec<_> = each.collect();
        findings.sort_by_key(|it| it.0.effect);
        findings
    }

    /// The symbols that have kinds: those that can be moved, or that change what cells show.
    pub fn members(&self) -> Set {
        let changes = self.changes.iter().flat_map(Change::inquiries);
        let causes = changes
            .flat_map(|it| &it.account.fits)
            .map(|fit| fit.causes);
        let all = causes.fold(self.roles.loose, |all, causes| all | causes);
        all - self.roles.figures - Set::of(self.roles.body)
    }

    /// A law for each of the findings.
    pub fn laws(&self) -> Vec<Law> {
        let (members, findings) = (self.members(), self.findings());
        let features = features(&findings, members);
        let mut laws = Vec::new();
        for ((inquiry, fit), feature) in findings.iter().zip(&features) {
            let presumed = presumed(inquiry.effect, self.walkable(), self.known, &self.roles);
            let mut chances = [0.0; 128];
            for symbol in (self.known - members).iter() {
                let prior = if presumed.has(symbol) {
                    PRESUMED
                } else {
                    UNPRESUMED
                };
                chances[usize::from(symbol)] = feature.update(prior, symbol) as f32;
            }
            laws.push(Law {
                effect: inquiry.effect,
                clause: fit.clause,
                chances,
            });
        }
        for symbol in members.iter() {
            for (law, chance) in laws.iter_mut().zip(self.kinds.chances(symbol, &features)) {
                law.chances[usize::from(symbol)] = chance as f32;
            }
        }
        if self.judge() == Judge::Counts {
            for (law, (_, fit)) in laws
                .iter_mut()
                .zip(&findings)
                .filter(|it| it.0.effect.is_change())
            {
                for tally in &fit.tallies {
                    let chance = 1.0 / (1.0 + (-tally.support).exp());
                    law.chances[usize::from(tally.subject)] = chance as f32;
                }
            }
        }
        for (law, (_, fit)) in laws.iter_mut().zip(&findings) {
            let barred = self.known - eligible(law.effect, fit.causes, self.known, &self.roles);
            barred
                .iter()
                .for_each(|it| law.chances[usize::from(it)] = 0.0);
            if law.effect == Effect::Entered {
                let conditional = self.handling.conditional();
                conditional
                    .iter()
                    .for_each(|it| law.chances[usize::from(it)] = 0.0);
            }
            // Without this, no failure of a thing or a figure to move could be understood.
            if matches!(law.effect, Effect::Bears | Effect::Admits { .. }) {
                law.chances[usize::from(self.roles.blank)] = 1.0;
            }
        }
        laws
    }
}

fn features(findings: &[Finding<'_>], members: Set) -> Vec<Feature> {
    let feature = |(inquiry, fit): &Finding<'_>| {
        // Things are mostly handled alike, but no power is taken for granted.
        let is_handling = matches!(
            inquiry.effect,
            Effect::Taken | Effect::Placed | Effect::Shifted
        );
        let supports = fit.tallies.iter().map(|it| (it.subject, it.support));
        Feature::new(supports, members, if is_handling { 0.9 } else { 0.45 })
    };
    findings.iter().map(feature).collect()
}

/// The symbols that cover too much ground to be items.
fn spread(state: &State) -> Set {
    let shown: Set = state
        .ground
        .size
        .cells()
        .map(|cell| state.shown(cell))
        .collect();
    let fixed = state.items.iter().filter(|it| it.stance == Stance::Fixed);
    shown - fixed.map(|it| -> Sym { it.symbol }).collect()
}
