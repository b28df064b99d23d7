//! Seeded walks, which need nothing of a subject but reset and step.

use std::collections::HashMap;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::SearchError;
use super::graph::{Graph, Moment, OVER};
use super::near::Track;
use super::subject::{Probe, Route};

/// A walk stops here if nothing has ended it.
const LONGEST_WALK: usize = 1_000;
const LONGEST_HABIT: usize = 4;

/// One life: `actions[i]` was taken in `states[i]`.
struct Walk {
    route: Route,
    states: Vec<u32>,
}

/// Takes walks and remembers them.
pub(super) struct Walks {
    pub track: Track,
    walks: Vec<Walk>,
    /// The first step along each edge that paid.
    paid: Vec<Moment>,
    next_seed: u64,
    rng: Xoshiro256PlusPlus,
}

impl Walks {
    pub fn new(seed: u64) -> Self {
        Self {
            track: Track::default(),
            walks: Vec::new(),
            paid: Vec::new(),
            next_seed: seed,
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
        }
    }

    /// A seed that no life has had. They count up, to be easy to type.
    pub fn fresh_seed(&mut self) -> u64 {
        let next = self.next_seed.wrapping_add(1);
        std::mem::replace(&mut self.next_seed, next)
    }

    /// Walks until the probe has done `work` in all.
    pub fn explore(
        &mut self,
        probe: &mut Probe,
        graph: &mut Graph,
        work: u64,
    ) -> Result<(), SearchError> {
        while probe.work() < work {
            self.walk(probe, graph, work)?;
        }
        Ok(())
    }

    fn walk(&mut self, probe: &mut Probe, graph: &mut Graph, work: u64) -> Result<(), SearchError> {
        let walk = self.walks.len() as u32;
        // A farm has a paying step in it, so every third walk explores onward from one.
        let Route {
            seed,
            actions: mut planned,
        } = if walk % 3 == 2 && !self.paid.is_empty() {
            let moment = self.paid[self.rng.random_range(0..self.paid.len())];
            self.route(Moment {
                step: moment.step + 1,
                ..moment
            })
        } else {
            Route {
                seed: self.fresh_seed(),
                actions: Vec::new(),
            }
        };
        let has_habits = walk % 2 == 1;
        probe.reset(seed)?;
        let mut state = graph.add_start(probe.sight.fingerprint, seed);
        self.track.add(Moment { walk, step: 0 }, None, &probe.sight);
        let mut states = Vec::new();
        while states.len() < LONGEST_WALK && probe.work() < work {
            let step = states.len();
            if step == planned.len() {
                if has_habits {
                    self.plan_habit(probe.actions(), &mut planned);
                } else {
                    planned.push(self.untried(graph, state, probe.actions()));
                }
            }
            let (action, moment) = (
                planned[step],
                Moment {
                    walk,
                    step: step as u32,
                },
            );
            let outcome = probe.step(action)?;
            states.push(state);
            if outcome.terminated {
                graph.add_step(state, action, OVER, 0.0, None);
            }
            // What a key shows after a time-out need not be what it would have shown.
            if outcome.terminated || outcome.truncated {
                break;
            }
            let (next, known) = (graph.add_state(probe.sight.fingerprint), graph.edges.len());
            graph.add_step(state, action, next, outcome.pay, Some(moment));
            if outcome.pay > 0.0 && graph.edges.len() > known {
                self.paid.push(moment);
            }
            let after = Moment {
                step: moment.step + 1,
                ..moment
            };
            self.track
                .add(after, Some((action, outcome.pay)), &probe.sight);
            state = next;
        }
        planned.truncate(states.len());
        let route = Route {
            seed,
            actions: planned,
        };
        self.walks.push(Walk { route, states });
        Ok(())
    }

    /// A random action, and one that is new to this state if a few draws find one.
    fn untried(&mut self, graph: &Graph, state: u32, actions: u32) -> u32 {
        let draws: [u32; 4] = std::array::from_fn(|_| self.rng.random_range(0..actions));
        let untried = draws.iter().find(|&&it| graph.result(state, it).is_none());
        *untried.unwrap_or(&draws[0])
    }

    /// A few actions, repeated: that travels far, settles down, and is what farming looks like.
    fn plan_habit(&mut self, actions: u32, planned: &mut Vec<u32>) {
        let length = self.rng.random_range(1..=LONGEST_HABIT);
        let mut habit: Vec<u32> = (0..length)
            .map(|_| self.rng.random_range(0..actions))
            .collect();
        // The first action is idleness in most worlds, and in every box of actions.
        if self.rng.random_ratio(1, 16) {
            habit.fill(0);
        }
        let repeats = 1.0 / self.rng.random_range(1.0 / 64.0..1.0);
        planned.extend(habit.repeat(repeats as usize));
    }

    /// The way that a walk came to a moment.
    pub fn route(&self, moment: Moment) -> Route {
        let Route { seed, actions } = &self.walks[moment.walk as usize].route;
        Route {
            seed: *seed,
            actions: actions[..moment.step as usize].to_vec(),
        }
    }

    /// The same, less each stretch that came back to where it began.
    pub fn direct_route(&self, moment: Moment) -> Route {
        let Walk { route, states } = &self.walks[moment.walk as usize];
        let states = &states[..=moment.step as usize];
        let last_visits: HashMap<u32, usize> = states.iter().copied().zip(0..).collect();
        let mut actions = Vec::new();
        let mut step = last_visits[&states[0]];
        while step < moment.step as usize {
            actions.push(route.actions[step]);
            step = last_visits[&states[step + 1]];
        }
        Route {
            seed: route.seed,
            actions,
        }
    }
}
