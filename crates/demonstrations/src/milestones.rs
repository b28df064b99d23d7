//! Puts events in their shared order, and gives each the approach that leads to it.

use std::collections::HashSet;

use crate::Error;
use crate::approach::{self, Approach, Goal, Stretch};
use crate::condition::{Condition, Side, Span, roughly};
use crate::events::{self, Event, Mark};
use crate::lives::{Life, Lives};
use crate::omissions::Omissions;
use crate::profile::{Kind, Profile};

/// Ordering compares every pair of events, so their number is bounded.
const MOST_EVENTS: usize = 64;
const MOST_CONDITIONS: usize = 8;
/// A distance that closes within this share of each life is a stop on the way, not the end.
const EARLY: f64 = 0.8;
/// Visits that are within this share of a life of each other are one.
const SAME_TIME: f64 = 0.03;

/// One `reach` line.
pub(crate) struct Milestone<'a> {
    pub conditions: Vec<Condition<'a>>,
    pub evidence: Vec<String>,
    /// It has a place in the shared order. Those that do come first.
    pub is_ordered: bool,
}

/// The milestones that every demonstration passes.
///
/// Each one's conditions hold together at a row of each life, and those rows never go back along
/// the order. That is why every demonstration arrives at every `reach`.
pub(crate) fn find<'a>(
    profiles: &[&'a Profile<'a>],
    lives: &Lives,
    omissions: &mut Omissions,
) -> Result<Vec<Milestone<'a>>, Error> {
    let lives = &lives.good[..];
    for profile in profiles {
        omissions.note(&profile.sense.name, usual_reason(profile, lives));
    }
    let graded = |drifts: bool| {
        let all = profiles.iter().copied();
        all.filter(|it| it.kind == Kind::Graded && it.drifts == drifts)
            .collect()
    };
    let mut search = Search {
        lives,
        graded: graded(false),
        omissions,
    };
    let mut events = search.switches_and_counts(profiles)?;
    let mut worth = search.add_visits(&mut events)?;
    worth.resize(events.len(), 1);
    let chain = longest_chain(&events, &worth);

    let starts: Vec<_> = lives.iter().map(|it| it.rows.start).collect();
    let (mut milestones, mut from) = (Vec::new(), &starts);
    let mut switched = HashSet::new();
    for event in chain.iter().map(|&index| &events[index]) {
        let is_first_of_its_sense = switched.insert(event.condition.name());
        if event.mark != Mark::Release || !is_first_of_its_sense {
            milestones.push(search.at_event(event, from, true));
            from = &event.rows;
        }
    }
    milestones.extend(search.at_end(from));
    for (index, event) in events.iter().enumerate() {
        if !chain.contains(&index) && event.mark != Mark::Release {
            milestones.push(search.at_event(event, &starts, false));
        }
    }
    if milestones.is_empty() {
        search.graded = graded(true);
        milestones.extend(search.at_end(&starts));
    }
    Ok(milestones)
}

struct Search<'a, 'b> {
    lives: &'b [Life],
    graded: Vec<&'a Profile<'a>>,
    omissions: &'b mut Omissions,
}

impl<'a> Search<'a, '_> {
    fn switches_and_counts(
        &mut self,
        profiles: &[&'a Profile<'a>],
    ) -> Result<Vec<Event<'a>>, Error> {
        let of_kind = |kind| profiles.iter().filter(move |it| it.kind == kind);
        let (mut switches, mut events) = (Vec::new(), Vec::new());
        for profile in of_kind(Kind::Flag) {
            match events::switches(profile, self.lives) {
                Ok(found) => switches.extend(found),
                Err(reason) => self.omissions.note(&profile.sense.name, reason),
            }
        }
        switches.sort_by_key(|it| it.mark);
        for event in switches {
            self.admit(event, &mut events)?;
        }
        let flags = events.len();
        for profile in of_kind(Kind::Counter) {
            match events::count(profile, self.lives, &events[..flags]) {
                Ok(event) => self.admit(event, &mut events)?,
                Err(reason) => self.omissions.note(&profile.sense.name, reason),
            }
        }
        Ok(events)
    }

    /// Adds visits by senses that lead to no event, and returns what each earlier event is worth.
    fn add_visits(&mut self, events: &mut Vec<Event<'a>>) -> Result<Vec<usize>, Error> {
        let starts: Vec<_> = self.lives.iter().map(|it| it.rows.start).collect();
        let (mut leading, mut worth) = (HashSet::new(), Vec::new());
        for event in events.iter() {
            let found = self.approaches(&starts, &event.rows, Goal::Event);
            // An event that the demonstrator went somewhere for is less likely to be chance.
            worth.push(if found.is_empty() { 1 } else { 2 });
            leading.extend(found.iter().map(|it| it.condition.name()));
        }
        let at_end = self.approaches(&starts, &self.ends(), Goal::End);
        let ending: HashSet<_> = at_end.iter().map(|it| it.condition.name()).collect();
        for profile in self.graded.clone() {
            let name = &*profile.sense.name;
            for side in Side::BOTH.into_iter().filter(|_| !leading.contains(name)) {
                match events::visit(profile, side, self.lives) {
                    Ok(visit) if !ending.contains(name) || self.is_on_the_way(&visit) => {
                        self.admit(visit, events)?
                    }
                    Err(Some(reason)) => self.omissions.note(name, reason),
                    _ => {}
                }
            }
        }
        Ok(worth)
    }

    /// Whether a visit is left again, or is a distance that closes well before the end.
    fn is_on_the_way(&self, visit: &Event) -> bool {
        let Condition { profile, high, .. } = visit.condition;
        let is_left = |life: &Life| visit.condition.gap(life.last()) > profile.tolerance();
        let is_early = |(life, row): (&Life, &usize)| {
            (row - life.rows.start) as f64 <= EARLY * life.steps() as f64
        };
        self.lives.iter().all(is_left)
            || profile.is_closed(high) && self.lives.iter().zip(&visit.rows).all(is_early)
    }

    /// Adds an event, unless another already marks the same moment.
    fn admit(&mut self, event: Event<'a>, events: &mut Vec<Event<'a>>) -> Result<(), Error> {
        let slack = if event.mark == Mark::Visit {
            SAME_TIME
        } else {
            0.0
        };
        let is_twin = |other: &&Event| {
            let mut pairs = event.rows.iter().zip(&other.rows).zip(self.lives);
            pairs.all(|((a, b), life)| a.abs_diff(*b) as f64 <= slack * life.steps() as f64)
        };
        match events.iter().find(is_twin) {
            Some(twin) if !event.condition.profile.sense.matters => {
                let reason = format!(
                    "is a by-product: it marks the same moment as {}",
                    twin.condition.name()
                );
                self.omissions.note(event.condition.name(), reason);
            }
            _ if events.len() == MOST_EVENTS => {
                return Err(Error(format!(
                    "the demonstrations share more than the limit of {MOST_EVENTS} milestones, \
                     so most would be chance; name the senses that matter, or add demonstrations"
                )));
            }
            _ => events.push(event),
        }
        Ok(())
    }

    fn ends(&self) -> Vec<usize> {
        self.lives.iter().map(Life::last).collect()
    }

    fn approaches(&self, from: &[usize], to: &[usize], goal: Goal) -> Vec<Approach<'a>> {
        approach::find(&self.graded, self.lives, &stretches(from, to), goal)
    }

    /// The event says what arriving is, so one approach is enough: each more could bar the way.
    fn at_event(&mut self, event: &Event<'a>, from: &[usize], is_ordered: bool) -> Milestone<'a> {
        let name = event.condition.name();
        let steps = self
            .lives
            .iter()
            .zip(&event.rows)
            .map(|(life, row)| (row - life.rows.start) as f64);
        let mut milestone = Milestone {
            conditions: vec![event.condition],
            evidence: vec![format!(
                "{name} {}, at step {}.",
                event.evidence,
                Span::of(steps)
            )],
            is_ordered,
        };
        if event.mark != Mark::Visit {
            for approach in self.approaches(from, &event.rows, Goal::Event) {
                let is_needed = milestone.conditions.len() == 1;
                self.join(&mut milestone, approach, is_needed);
            }
        }
        milestone
    }

    /// Takes each approach that tells the end from a row which those before it would accept.
    fn at_end(&mut self, from: &[usize]) -> Option<Milestone<'a>> {
        let ends = self.ends();
        let mut milestone = Milestone {
            conditions: Vec::new(),
            evidence: vec!["Every demonstration ends here.".into()],
            is_ordered: true,
        };
        let mut accepted: Vec<_> = stretches(from, &ends)
            .into_iter()
            .flat_map(Stretch::rows)
            .collect();
        for approach in self.approaches(from, &ends, Goal::End) {
            let condition = approach.condition;
            let is_needed = milestone.conditions.is_empty()
                || accepted
                    .iter()
                    .any(|&row| condition.gap(row) > condition.profile.tolerance());
            if self.join(&mut milestone, approach, is_needed) {
                accepted.retain(|&row| condition.holds(row));
            }
        }
        (!milestone.conditions.is_empty()).then_some(milestone)
    }

    fn join(
        &mut self,
        milestone: &mut Milestone<'a>,
        approach: Approach<'a>,
        is_needed: bool,
    ) -> bool {
        let (condition, name) = (approach.condition, approach.condition.name());
        let joins = (is_needed || condition.profile.sense.matters)
            && milestone.conditions.len() < MOST_CONDITIONS;
        if joins {
            milestone.conditions.push(condition);
            milestone
                .evidence
                .push(format!("{name} {}.", approach.evidence));
        } else {
            let names: Vec<_> = milestone.conditions.iter().map(Condition::name).collect();
            let reason = format!(
                "is a by-product: it adds nothing to {}",
                names.join(" and ")
            );
            self.omissions.note(name, reason);
        }
        joins
    }
}

fn stretches(from: &[usize], to: &[usize]) -> Vec<Stretch> {
    from.iter()
        .zip(to)
        .map(|(&from, &to)| Stretch { from, to })
        .collect()
}

/// The events of most worth that come in the same order in every life.
fn longest_chain(events: &[Event], worth: &[usize]) -> Vec<usize> {
    let mut order: Vec<_> = (0..events.len()).collect();
    order.sort_by_key(|&index| events[index].rows.iter().sum::<usize>());
    let total = |chain: &&Vec<usize>| chain.iter().map(|&index| worth[index]).sum::<usize>();
    let mut chains: Vec<Vec<usize>> = Vec::new();
    for index in order {
        let leads_here =
            |chain: &&Vec<usize>| events[chain[chain.len() - 1]].is_never_after(&events[index]);
        let mut chain = chains
            .iter()
            .filter(leads_here)
            .max_by_key(total)
            .cloned()
            .unwrap_or_default();
        chain.push(index);
        chains.push(chain);
    }
    chains.iter().max_by_key(total).cloned().unwrap_or_default()
}

/// Why a sense is left out, unless the search finds a better reason or a use for it.
fn usual_reason(profile: &Profile, lives: &[Life]) -> String {
    match profile.kind {
        Kind::Constant => "never changes within a demonstration".into(),
        Kind::Clock => "changes at a steady rate, as a clock does".into(),
        Kind::Noise => "jumps about from step to step, as noise does".into(),
        Kind::State => "goes back and forth among a few values".into(),
        Kind::Flag | Kind::Counter => "has no place in the shared order".into(),
        Kind::Graded if profile.drifts => {
            "drifts one way all life long, as effort or wear does".into()
        }
        Kind::Graded => {
            let end = |life: &Life| profile.sense.readings[life.last()];
            let ends = Span::of(lives.iter().map(end));
            let whose = |value| {
                lives
                    .iter()
                    .find(|it| end(it) == value)
                    .map_or("", |it| &it.name)
            };
            match ends.width() > profile.tolerance() {
                true => format!(
                    "leads to no milestone, and ends at {} in {} but {} in {}",
                    roughly(ends.low),
                    whose(ends.low),
                    roughly(ends.high),
                    whose(ends.high)
                ),
                false => "leads steadily to no milestone".into(),
            }
        }
    }
}
