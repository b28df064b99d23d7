//! Surprises propose reactions, each is then tried on the life, and the one that saves most
//! description is kept, until none saves any.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::{JUDGE, Step, Surprises, fires, reaction_of};
use crate::edit::Aspects;
use crate::grammar::Effect;
use crate::grid::{OUTSIDE, Set, Sym};
use crate::inquiry::Inquiry;
use crate::log::Log;
use crate::plain::surprises;
use crate::reaction::{Reaction, Sequel, Target};
use crate::state::{Item, Roles, Stance};

const MOST_REACTIONS: usize = 8;
/// The most surprises that propose reactions at once, and the most proposals that are tried.
const PROPOSERS: usize = 32;
const SHORTLIST: usize = 12;
/// A step with more surprises than this is likelier to be noise, and proposes nothing.
const BUSIEST: u32 = 4;
/// A figure's steps say nothing until there are this many.
const FEWEST_STEPS: u32 = 8;
/// The steps in which a figure's urges may be found, before a reaction can claim them instead.
const PATIENCE: usize = 32;
/// The cost in nats of a surprise that is left unexplained, and of foreseeing one in vain.
const UNEXPLAINED: f64 = 12.0;
const FALSE_ALARM: f64 = 6.0;

static SEQUELS: LazyLock<Vec<Sequel>> = LazyLock::new(Sequel::all);

/// The surprises of each reading that has any.
type Unexplained = BTreeMap<usize, Aspects>;

/// A reaction that has been tried on the life.
pub struct Candidate {
    pub inquiry: Inquiry,
    /// The readings at which it rightly fires, with what it explains there.
    explains: Vec<(usize, Aspects)>,
    false_alarms: u32,
    length: f64,
}

impl Surprises {
    /// The steps that things with `symbol` took from reading `start` on, and the mistakes that
    /// reactions would make about them if they were no figures, unless the steps are too few.
    pub fn errors_about(
        &self,
        symbol: Sym,
        log: &Log,
        roles: &Roles,
        start: usize,
    ) -> Option<[u32; 2]> {
        let (mut roles, mut trial) = (roles.clone(), Self::default());
        (roles.figures, trial.habits) = (roles.figures - Set::of(symbol), self.habits.clone());
        (start..log.len()).for_each(|at| trial.split(log, at, &roles));
        let mut left = trial.unexplained(log, start);
        for (&at, aspects) in &mut left {
            let items = log.get(at).state.items.iter().enumerate();
            let own = items.filter(|it| it.1.symbol == symbol);
            *aspects &= own.map(|it| 1 << it.0).sum::<Aspects>();
        }
        let count = |left: &Unexplained| left.values().map(|it| it.count_ones()).sum();
        let steps = Some(count(&left)).filter(|&it| it >= FEWEST_STEPS)?;
        // No one sequel fits most steps of something that wanders, so that needs no search.
        let proposals = trial.proposals(log, &roles, &left);
        if proposals.first().is_none_or(|it| it.1 < 0.7) {
            return Some([steps; 2]);
        }
        let mut best = proposals.iter().take_while(|it| it.1 >= proposals[0].1);
        if best.any(|it| it.0.sequel.is_like_an_urge()) && log.steps_of(symbol) < PATIENCE {
            return None;
        }
        let found = trial.search(log, &roles, start, &mut left);
        let false_alarms: u32 = found.iter().map(|it| it.false_alarms).sum();
        Some([steps, count(&left) + false_alarms])
    }

    pub(super) fn unexplained(&self, log: &Log, start: usize) -> Unexplained {
        let plains = self.plains.range(start..);
        let each = plains.map(|(&at, plain)| (at, surprises(plain, &log.get(at).state)));
        each.collect()
    }

    /// Takes the best reaction for what is `left`, for as long as one pays its way.
    pub(super) fn search(
        &self,
        log: &Log,
        roles: &Roles,
        start: usize,
        left: &mut Unexplained,
    ) -> Vec<Candidate> {
        let mut found: Vec<Candidate> = Vec::new();
        // A short life can bear out only a few.
        while found.len() < MOST_REACTIONS.min(2 + log.len() / 64) {
            left.retain(|_, aspects| *aspects != 0);
            let proposals = self.proposals(log, roles, left).into_iter().map(|it| it.0);
            let mut tried: Vec<_> = found.iter().map(|it| reaction_of(&it.inquiry)).collect();
            let mut best: Option<(f64, Candidate)> = None;
            let incumbents = self.inquiries.iter().map(reaction_of);
            for reaction in incumbents.chain(proposals.take(SHORTLIST)) {
                let bar = best.as_ref().map_or(0.0, |it| it.0);
                let most = UNEXPLAINED * self.fitting(reaction, log, roles, left);
                if tried.contains(&reaction) || most - reaction.length() - 1.8 <= bar {
                    continue;
                }
                tried.push(reaction);
                let candidate = self.try_out(reaction, log, roles, start, left);
                let explains = candidate.explains.iter();
                let explained: u32 = explains.map(|(at, it)| (it & left[at]).count_ones()).sum();
                let saving = UNEXPLAINED * f64::from(explained)
                    - FALSE_ALARM * f64::from(candidate.false_alarms)
                    - candidate.length;
                if saving > bar {
                    best = Some((saving, candidate));
                }
            }
            let Some((_, best)) = best else { break };
            for (at, explained) in &best.explains {
                left.entry(*at).and_modify(|it| *it &= !explained);
            }
            found.push(best);
        }
        found
    }

    /// How many of the surprises that are `left` would be explained if `reaction` always fired.
    fn fitting(&self, reaction: Reaction, log: &Log, roles: &Roles, left: &Unexplained) -> f64 {
        let each = left.iter().map(|(&at, aspects)| {
            let step = self.step(log, at, roles);
            let targets = reaction.targets(&step.moment);
            let outcomes = targets.filter_map(|it| self.outcome(reaction, &step, it));
            (outcomes.fold(0, |all, it| all | it) & aspects).count_ones()
        });
        each.sum::<u32>().into()
    }

    fn try_out(
        &self,
        reaction: Reaction,
        log: &Log,
        roles: &Roles,
        start: usize,
        left: &Unexplained,
    ) -> Candidate {
        let (mut inquiry, mut hits) = (Inquiry::new(Effect::Reacts(reaction)), Vec::new());
        for at in (start..log.len()).filter(|&at| log.get(at).state.last.is_some()) {
            let (step, left) = (self.step(log, at, roles), left.get(&at).map_or(0, |it| *it));
            self.trial(&mut inquiry, &step, left, |target, it| {
                hits.push((at, target, it))
            });
        }
        inquiry.revise(JUDGE, log.len());
        hits.retain(|&(at, target, _)| fires(&inquiry, &self.moment(log, at, roles), target));
        let fits = &inquiry.account.fits;
        let alarming = inquiry.evidence.rows.iter().filter(|row| {
            let mut fits = fits.iter();
            fits.any(|it| it.causes.has(row.subject) && it.clause.holds(row.facts))
        });
        let lengths = fits
            .iter()
            .map(|it| it.clause.length() + 0.3 * it.causes.len() as f64);
        Candidate {
            explains: hits.into_iter().map(|it| (it.0, it.2)).collect(),
            false_alarms: alarming.map(|row| row.counts[0]).sum(),
            length: reaction.length() + lengths.sum::<f64>(),
            inquiry,
        }
    }

    /// The reactions that fit a sample of the surprises, best first, with the share that each fits.
    fn proposals(&self, log: &Log, roles: &Roles, left: &Unexplained) -> Vec<(Reaction, f64)> {
        let (mut counts, mut total) = (BTreeMap::<Reaction, u32>::new(), 0);
        let surprising: Vec<_> = left
            .iter()
            .rev()
            .filter(|it| (1..=BUSIEST).contains(&it.1.count_ones()))
            .collect();
        for &(&at, &aspects) in surprising.iter().step_by(surprising.len() / PROPOSERS + 1) {
            total += aspects.count_ones();
            let (step, mut fitting) = (self.step(log, at, roles), BTreeMap::new());
            for (reaction, target) in conceivable(&step, aspects) {
                let explained = self.outcome(reaction, &step, target).unwrap_or(0) & aspects;
                let symbol = step.moment.after.items[target].symbol;
                let castings = match target {
                    _ if explained == 0 => &[][..],
                    0 => &[(Target::Body, OUTSIDE)],
                    _ => &[
                        (Target::Itself, OUTSIDE),
                        (Target::Anything, OUTSIDE),
                        (Target::Named, symbol),
                    ],
                };
                for &(target, named) in castings {
                    *fitting
                        .entry(Reaction {
                            target,
                            named,
                            ..reaction
                        })
                        .or_insert(0) |= explained;
                }
            }
            for (reaction, explained) in fitting {
                *counts.entry(reaction).or_default() += Aspects::count_ones(explained);
            }
        }
        let mut ranked: Vec<_> = counts.into_iter().collect();
        ranked.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.length().total_cmp(&b.0.length())));
        let share = |(reaction, count)| (reaction, f64::from(count) / f64::from(total));
        ranked.into_iter().map(share).collect()
    }
}

/// Every sequel that could bear on `aspects`, with each item that it might have befallen.
fn conceivable(step: &Step<'_>, aspects: Aspects) -> Vec<(Reaction, usize)> {
    let (plain, seen, roles) = (step.moment.after, step.seen, step.moment.roles);
    let ground = &step.moment.before.ground;
    let grounds: Set = ground
        .size
        .cells()
        .map(|it| ground.shown[it.index()])
        .collect();
    let anchors = (plain.subjects() | grounds) - Set::of(roles.blank);
    let pairs = || plain.items.iter().zip(&seen.items);
    let is_new = |was: &Item| was.stance == Stance::Gone;
    let appeared: Set = pairs()
        .filter(|(was, is)| is_new(was) && !is_new(is))
        .map(|it| it.1.symbol)
        .collect();
    let mut all = Vec::new();
    for (at, (was, is)) in pairs().enumerate().filter(|it| it.1.0.is_loose()) {
        let target = if at == 0 {
            Target::Body
        } else {
            Target::Itself
        };
        for &sequel in SEQUELS.iter().filter(|it| it.suits(target)) {
            let only_if = |is_so: bool| if is_so { Set::of(OUTSIDE) } else { Set::NONE };
            let products = match sequel {
                Sequel::Turns => Set::of(is.symbol),
                Sequel::Yields(_) => appeared,
                Sequel::Copies(_) => only_if(appeared.has(was.symbol)),
                Sequel::Faces(_) => only_if(plain.facing != seen.facing),
                _ => only_if(aspects >> at & 1 == 1),
            };
            let anchors = if sequel.is_anchored() {
                anchors
            } else {
                Set::of(OUTSIDE)
            };
            for product in products.iter() {
                let named = OUTSIDE;
                let reaction = |anchor| Reaction {
                    sequel,
                    target,
                    named,
                    product,
                    anchor,
                };
                all.extend(anchors.iter().map(|anchor| (reaction(anchor), at)));
            }
        }
    }
    all
}
