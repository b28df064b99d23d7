//! The scientist as an agent in the Lab.
//!
//! Each triple reaches it as one opaque symbol. Only printing looks inside.

use iga_probes::{Agent, AgentError, Place, Probe, Task, Transition};
use iga_scientist::{
    self as scientist, Aim, Direction, Outcome, Schemas, Scientist, Settings, Sight, Symbol,
};
use iga_worlds::Ending;
use iga_worlds::lab::{Act, Colour, Triple, View};

/// MiniGrid's names for its types and states.
const TYPES: [&str; 11] = [
    "unseen", "empty", "wall", "floor", "door", "key", "ball", "box", "goal", "lava", "figure",
];
const STATES: [&str; 3] = ["open", "closed", "locked"];

/// The symbol that stands for `triple`.
pub fn symbol([kind, colour, state]: Triple) -> Symbol {
    Symbol::from_le_bytes([kind, colour, state, 0])
}

/// A symbol's name, such as `red ball` or `blue locked door`.
pub fn symbol_name(symbol: Symbol) -> String {
    let [kind, colour, state, _] = symbol.to_le_bytes().map(usize::from);
    match (TYPES.get(kind), Colour::ALL.get(colour), STATES.get(state)) {
        (Some(&kind @ ("unseen" | "empty" | "lava")), Some(Colour::Red), Some(&"open")) => {
            kind.into()
        }
        (Some(&"door"), Some(colour), Some(state)) => format!("{} {state} door", colour.name()),
        (Some(kind), Some(colour), Some(&"open")) => format!("{} {kind}", colour.name()),
        _ => format!("symbol {symbol}"),
    }
}

/// The symbol that [`symbol_name`] calls `name`, among those that the Lab can show.
pub fn named_symbol(name: &str) -> Option<Symbol> {
    let kind = TYPES.iter().position(|kind| name.ends_with(kind))? as u8;
    let triples = (0..6).flat_map(|colour| (0..3).map(move |state| [kind, colour, state]));
    triples.map(symbol).find(|&it| symbol_name(it) == name)
}

/// A view as the scientist sees it.
pub fn sight(view: &View) -> Sight {
    Sight {
        width: view.width,
        height: view.height,
        top: view.image.iter().copied().map(symbol).collect(),
        under: view.under.iter().copied().map(symbol).collect(),
        hand: symbol(view.hand),
        facing: Direction::ALL[view.direction as usize],
    }
}

/// Where `probe` asks the scientist to look.
pub(super) fn place(probe: &Probe) -> scientist::Place {
    match probe.question.place {
        Place::Cell(cell) => scientist::Place::Cell {
            x: cell.x(),
            y: cell.y(),
        },
        Place::Hand => scientist::Place::Hand,
    }
}

pub(super) fn aim(task: Task) -> Aim {
    match task {
        Task::Explore => Aim::Learn,
        Task::Solve => Aim::Win,
    }
}

/// What `schemas` alone say to `probe`.
pub fn answer(schemas: &Schemas, probe: &Probe) -> Result<f64, AgentError> {
    let sights: Vec<_> = probe.history.views.iter().map(sight).collect();
    let outcome = Outcome::Shows(place(probe), symbol(probe.question.shows));
    Ok(schemas.predict(&sights, &probe.history.actions, &probe.plan, outcome)?)
}

/// A [`Scientist`] that lives in the Lab and answers probes from its schemas.
#[derive(Clone, Debug)]
pub struct LabScientist {
    scientist: Scientist,
    /// Whether it has been shown the first view of the episode in play.
    begun: bool,
}

impl LabScientist {
    /// One that knows nothing. `seed` affects only its choices.
    pub fn new(settings: Settings, seed: u64) -> Self {
        let scientist = Scientist::new(settings, Act::ALL.len(), seed);
        Self {
            scientist: scientist.expect("the Lab has few enough actions"),
            begun: false,
        }
    }

    /// The scientist itself.
    pub fn scientist(&self) -> &Scientist {
        &self.scientist
    }

    /// Its schemas as text, with symbols named by [`symbol_name`].
    pub fn report(&self) -> String {
        self.scientist.schemas().to_text(&symbol_name)
    }

    fn begin(&mut self, view: &View) -> Result<(), AgentError> {
        if !self.begun {
            self.scientist.begin(&sight(view))?;
            self.begun = true;
        }
        Ok(())
    }
}

impl Agent for LabScientist {
    fn act(&mut self, view: &View, task: Task) -> Result<usize, AgentError> {
        self.begin(view)?;
        Ok(self.scientist.act(aim(task))?)
    }

    fn observe(&mut self, step: &Transition<'_>) -> Result<(), AgentError> {
        self.begin(step.before)?;
        Ok(self
            .scientist
            .observe(step.action, &sight(step.after), step.reward)?)
    }

    fn end_episode(&mut self, _: Ending) -> Result<(), AgentError> {
        self.scientist.end_episode();
        self.begun = false;
        Ok(())
    }

    fn predict(&self, probe: &Probe) -> Result<f64, AgentError> {
        answer(&self.scientist.schemas(), probe)
    }

    fn predict_each(&self, probes: &[Probe]) -> Result<Vec<f64>, AgentError> {
        let schemas = self.scientist.schemas();
        probes.iter().map(|probe| answer(&schemas, probe)).collect()
    }

    /// A fork starts a new episode.
    fn fork(&self) -> Result<Box<dyn Agent>, AgentError> {
        Ok(Box::new(Self {
            begun: false,
            ..self.clone()
        }))
    }
}
