//! Wants compiled into the tables that every life shares.

use crate::limit::Limit;
use crate::rungs::Ladder;
use crate::signal::Signals;
use crate::terms::{Aim, Cost, Ground};
use crate::ticks::MOST_GROUND;
use crate::wants::{Band, Verb, Want, Wants, WantsError};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Term {
    Cost(usize),
    Ground(usize),
}

/// How one want is handled.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub term: Term,
    pub hold: u64,
    pub horizon: Option<f64>,
    /// Its band has a register for every want and no horizon, so a time-out changes nothing.
    pub renews: bool,
    /// Its goals might be refused or kept waiting, so they go through the proposer.
    pub gated: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Registers {
    pub slots: usize,
    pub wants: Vec<usize>,
}

#[derive(Debug)]
pub(crate) struct Plan {
    pub wants: Wants,
    pub signals: Signals,
    pub entries: Vec<Entry>,
    pub costs: Vec<Cost>,
    pub grounds: Vec<Ground>,
    /// The signal that each term watches: the costs', then the grounds'.
    pub watched: Vec<usize>,
    pub mark_count: usize,
    /// Slowest first.
    pub bands: Vec<Registers>,
    /// For each sense, the costs that read it.
    pub costs_on: Vec<Vec<usize>>,
    /// Derived signals that some cost reads.
    pub costed_derived: Vec<usize>,
    /// The most that one open-ended `grow` may bank in a life.
    pub ground_allowance: f64,
}

impl Plan {
    pub fn new(wants: Wants) -> Result<Self, WantsError> {
        if let Some(want) = wants.iter().find(|want| want.subject().contains('*')) {
            let help = "name the senses, or expand it with `resolve`";
            return Err(want.source.error_at(
                "",
                "nothing says which senses this `*` stands for",
                help,
            ));
        }
        let mut plan = Self {
            signals: Signals::new(wants.senses()),
            wants: Wants::default(),
            entries: Vec::new(),
            costs: Vec::new(),
            grounds: Vec::new(),
            watched: Vec::new(),
            mark_count: 0,
            bands: Vec::new(),
            costs_on: vec![Vec::new(); wants.senses().len()],
            costed_derived: Vec::new(),
            ground_allowance: MOST_GROUND,
        };
        let defaults = [Band::SLOW, Band::FAST].map(Band::named);
        let bands: Vec<&Band> = defaults.iter().chain(&wants.bands).collect();
        let mut members = vec![Vec::new(); bands.len()];
        let mut last_keep = 0;
        for (index, (want, weight)) in wants.iter().zip(wants.weights()).enumerate() {
            if want.verb == Verb::Keep {
                last_keep = index;
            }
            let term = plan.add_term(index, want, weight, last_keep);
            let declared = wants
                .bands
                .iter()
                .position(|band| want.band.as_ref() == Some(&band.name));
            let place = declared.map_or(usize::from(want.verb.is_cost()), |at| at + defaults.len());
            let band = bands[place];
            if want.verb != Verb::Never {
                members[place].push(index);
            }
            let renews = band.slots.is_none() && band.horizon.is_none();
            let (hold, horizon) = (band.hold(), band.horizon);
            plan.entries.push(Entry {
                term,
                hold,
                horizon,
                renews,
                gated: !renews,
            });
        }
        for want in 0..wants.len() {
            let may_veto = |&cost: &usize| plan.costs[cost].forbids;
            let touches = plan
                .roots(want)
                .any(|sense| plan.costs_on[sense].iter().any(may_veto));
            plan.entries[want].gated |= touches;
        }
        let mut filled: Vec<_> = bands
            .iter()
            .zip(members)
            .filter(|(_, it)| !it.is_empty())
            .collect();
        filled.sort_by_key(|(band, _)| std::cmp::Reverse(band.hold()));
        let registers = |(band, wants): (&&Band, _)| Registers {
            slots: band.slots.unwrap_or(usize::MAX),
            wants,
        };
        plan.bands = filled.into_iter().map(registers).collect();
        let costs = plan.costs.iter().map(|cost| cost.limit.signal);
        let grounds = plan
            .grounds
            .iter()
            .flat_map(|ground| ground.signals().take(1));
        plan.watched = costs.chain(grounds).collect();
        plan.costed_derived.sort_unstable();
        plan.costed_derived.dedup();
        plan.wants = wants;
        plan.share_allowance()?;
        Ok(plan)
    }

    fn add_term(&mut self, index: usize, want: &Want, weight: f64, last_keep: usize) -> Term {
        let forbids = want.verb == Verb::Never;
        let limit =
            |it: &crate::wants::Condition| Limit::new(it, forbids, self.signals.signal(it, want));
        let mut limits: Vec<Limit> = want.conditions.iter().map(limit).collect();
        if want.verb.is_cost() {
            let cost = self.costs.len();
            for limit in &limits {
                let sense = self.signals.root(limit.signal);
                self.costs_on[sense].push(cost);
                self.costed_derived
                    .extend((limit.signal != sense).then_some(limit.signal));
            }
            let parent = (want.verb == Verb::Via).then_some(last_keep);
            let limit = limits.remove(0);
            self.costs.push(Cost {
                want: index,
                limit,
                others: limits,
                weight,
                parent,
                forbids,
            });
            return Term::Cost(cost);
        }
        let aim = match want.verb {
            Verb::Grow => Aim::Grow {
                signal: limits[0].signal,
                ladder: Ladder::new(want, weight),
            },
            _ => Aim::Reach { limits, weight },
        };
        self.grounds.push(Ground {
            want: index,
            mark: self.mark_count,
            follows: want.follows,
            confirm: want.confirm as u64,
            aim,
        });
        self.mark_count += want.conditions.len();
        Term::Ground(self.grounds.len() - 1)
    }

    /// Splits the ledger's room among open-ended wants. Totals start at 0, so theirs is checked now.
    fn share_allowance(&mut self) -> Result<(), WantsError> {
        let open_ended = || {
            self.grounds.iter().filter_map(|ground| match &ground.aim {
                Aim::Grow { signal, ladder } if ladder.is_open_ended() => {
                    Some((ground.want, *signal, ladder))
                }
                _ => None,
            })
        };
        let allowance = MOST_GROUND / open_ended().count().max(1) as f64;
        for (want, signal, ladder) in open_ended() {
            if self.signals.total(signal).is_some() && ladder.most_ground(0.0) > allowance {
                return Err(self.wants.wants[want].source.error_at(
                    "up",
                    format!("this could pay more than the limit of {allowance:.0} in one life"),
                    "lower `up to` or the weight, or raise `by`",
                ));
            }
        }
        self.ground_allowance = allowance;
        Ok(())
    }

    /// The signal of each of a want's conditions.
    pub fn signals_of(&self, want: usize) -> impl Iterator<Item = usize> {
        let (cost, ground) = match self.entries[want].term {
            Term::Cost(cost) => (Some(&self.costs[cost]), None),
            Term::Ground(ground) => (None, Some(&self.grounds[ground])),
        };
        let limits = cost
            .into_iter()
            .flat_map(Cost::limits)
            .map(|limit| limit.signal);
        limits.chain(ground.into_iter().flat_map(Ground::signals))
    }

    /// The senses that a want reads.
    pub fn roots(&self, want: usize) -> impl Iterator<Item = usize> {
        self.signals_of(want)
            .map(|signal| self.signals.root(signal))
    }
}
