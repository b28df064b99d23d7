//! The exact observer: the most that a log can teach about markers.

mod belief;
mod evidence;

use iga_worlds::Ending;
use iga_worlds::lab::{Act, Level, Life, Palette, View};

use crate::{Agent, AgentError, Guesser, Probe, ProbeError, Task, Transition};
use belief::Belief;
use evidence::Evidence;

/// Deals grow as the factorial of the kinds.
const MOST_KINDS: usize = 4;

/// Keeps every deal that fits its log, weighted by how likely the faults that it needs are.
///
/// It is told the rules, the kinds, the action ids and the colours of fixtures. It must find out
/// which marker is of which kind, how a scramble fell, and which kinds have which patch. It takes
/// no hints from how layouts are generated. It acts at random.
#[derive(Clone, Debug)]
pub struct Exact {
    belief: Belief,
    /// For the episode in play.
    evidence: Option<Evidence>,
    acts: [Act; 9],
    palette: Palette,
    faults: bool,
    guesser: Guesser,
}

impl Exact {
    /// An observer for `life`, which must be at L0, L1 or L2 and place at most four kinds.
    pub fn new(life: &Life) -> Result<Self, ProbeError> {
        let settings = life.settings();
        let placed = life.truth().iter().filter(|kind| kind.placed).count();
        if !matches!(settings.level, Level::L0 | Level::L1 | Level::L2) || placed > MOST_KINDS {
            return Err(ProbeError::Unsuited(format!(
                "the exact observer needs a level from L0 to L2 that places at most {MOST_KINDS} \
                 kinds, and this is {:?} with {placed}",
                settings.level
            )));
        }
        Ok(Self {
            belief: Belief::prior(life)?,
            evidence: None,
            acts: life.acts(),
            palette: settings.palette,
            faults: settings.faults,
            guesser: Guesser::new(life.seed()),
        })
    }

    fn act_of(&self, id: usize) -> Result<Act, ProbeError> {
        self.acts.get(id).copied().ok_or(ProbeError::Action(id))
    }
}

impl Agent for Exact {
    fn act(&mut self, view: &View, task: Task) -> Result<usize, AgentError> {
        self.guesser.act(view, task)
    }

    fn observe(&mut self, step: &Transition<'_>) -> Result<(), AgentError> {
        let act = Some(self.act_of(step.action)?).filter(|&act| self.palette.allows(act));
        let mut evidence = match self.evidence.take() {
            Some(evidence) if !step.first => evidence,
            _ => {
                self.belief.meet(step.before, false);
                Evidence::new(&mut self.belief, step.before, self.faults)?
            }
        };
        evidence.follow(&mut self.belief, act.unwrap_or(Act::Wait), step.after)?;
        self.evidence = Some(evidence);
        Ok(())
    }

    fn end_episode(&mut self, _: Ending) -> Result<(), AgentError> {
        self.evidence = None;
        Ok(())
    }

    fn predict(&self, probe: &Probe) -> Result<f64, AgentError> {
        let (mut belief, views) = (self.belief.clone(), &probe.history.views);
        belief.meet(&views[0], true);
        let mut evidence = Evidence::new(&mut belief, &views[0], false)?;
        for (&id, after) in probe.history.actions.iter().zip(&views[1..]) {
            evidence.follow(&mut belief, self.act_of(id)?, after)?;
        }
        let plan = probe.plan.iter().map(|&id| self.act_of(id));
        let plan = plan.collect::<Result<Vec<_>, _>>()?;
        Ok(evidence.chance(&plan, probe.question))
    }

    fn fork(&self) -> Result<Box<dyn Agent>, AgentError> {
        Ok(Box::new(self.clone()))
    }
}
