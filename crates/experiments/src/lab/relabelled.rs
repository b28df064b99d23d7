//! The control for rules that were written in: an agent that is shown other codes.

use iga_probes::{Agent, AgentError, Probe, Task, Transition};
use iga_worlds::Ending;
use iga_worlds::lab::{Triple, View};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::SplitMix64;

/// How many types, colours and states there are.
const CODES: [u8; 3] = [11, 6, 3];

/// An agent for which the codes of types, of colours and of states are each shuffled.
///
/// A wall may then have a key's code, so knowing MiniGrid's conventions is no help.
pub struct Relabelled {
    agent: Box<dyn Agent>,
    codes: [Vec<u8>; 3],
}

impl Relabelled {
    /// `agent`, under the shuffle that `seed` fixes.
    pub fn new(agent: Box<dyn Agent>, seed: u64) -> Self {
        let mut dice = SplitMix64::seed_from_u64(seed);
        let codes = CODES.map(|count| {
            let mut codes = Vec::from_iter(0..count);
            codes.shuffle(&mut dice);
            codes
        });
        Self { agent, codes }
    }

    fn triple(&self, triple: Triple) -> Triple {
        std::array::from_fn(|part| self.codes[part][usize::from(triple[part])])
    }

    fn view(&self, view: &View) -> View {
        let layer = |triples: &[Triple]| triples.iter().map(|&it| self.triple(it)).collect();
        View {
            image: layer(&view.image),
            under: layer(&view.under),
            hand: self.triple(view.hand),
            ..*view
        }
    }

    fn probe(&self, probe: &Probe) -> Probe {
        let mut probe = probe.clone();
        for view in &mut probe.history.views {
            *view = self.view(view);
        }
        probe.question.shows = self.triple(probe.question.shows);
        probe
    }
}

impl Agent for Relabelled {
    fn act(&mut self, view: &View, task: Task) -> Result<usize, AgentError> {
        let view = self.view(view);
        self.agent.act(&view, task)
    }

    fn observe(&mut self, step: &Transition<'_>) -> Result<(), AgentError> {
        let (before, after) = (&self.view(step.before), &self.view(step.after));
        self.agent.observe(&Transition {
            before,
            after,
            ..*step
        })
    }

    fn end_episode(&mut self, ending: Ending) -> Result<(), AgentError> {
        self.agent.end_episode(ending)
    }

    fn predict(&self, probe: &Probe) -> Result<f64, AgentError> {
        self.agent.predict(&self.probe(probe))
    }

    fn predict_each(&self, probes: &[Probe]) -> Result<Vec<f64>, AgentError> {
        let probes: Vec<_> = probes.iter().map(|it| self.probe(it)).collect();
        self.agent.predict_each(&probes)
    }

    fn fork(&self) -> Result<Box<dyn Agent>, AgentError> {
        Ok(Box::new(Self {
            agent: self.agent.fork()?,
            codes: self.codes.clone(),
        }))
    }
}
