//! The scientist, shown pictures in place of symbols.
//!
//! Views and questions are drawn by the Lab's renderer, and only the pictures go further.

use iga_probes::{Agent, AgentError, Probe, Task, Transition};
use iga_scientist::{Outcome, Schemas, Scientist, ScientistError, Settings, Sight, Symbol};
use iga_worlds::lab::{Act, Direction, EMPTY, Triple, View};
use iga_worlds::{Ending, Frame};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::encoder::{Encoder, Mosaic};
use super::scientist::{aim, place};

/// A [`Scientist`] that sees the `rgb` view, through an encoder fitted on its own stream.
#[derive(Clone, Debug)]
pub struct PixelScientist {
    encoder: Encoder,
    newborn: Scientist,
    scientist: Scientist,
    /// Each picture, with the action and reward that led to it unless it began an episode.
    stream: Vec<(Mosaic, Option<(usize, f64)>)>,
    /// Whether it has been shown the first picture of the episode in play.
    begun: bool,
    dice: SplitMix64,
}

impl PixelScientist {
    /// One that has seen nothing. `seed` affects only its choices.
    pub fn new(settings: Settings, seed: u64) -> Self {
        let newborn = Scientist::new(settings, Act::ALL.len(), seed);
        let newborn = newborn.expect("the Lab has few enough actions");
        Self {
            encoder: Encoder::default(),
            scientist: newborn.clone(),
            newborn,
            stream: Vec::new(),
            begun: false,
            dice: SplitMix64::seed_from_u64(!seed),
        }
    }

    /// The scientist itself, whose symbols are the encoder's.
    pub fn scientist(&self) -> &Scientist {
        &self.scientist
    }

    /// The symbol that the encoder gives to a picture of `triple`. This is for scoring.
    pub fn symbol(&self, triple: Triple) -> Symbol {
        self.encoder.symbol(&portrait(triple))
    }

    /// The top and under layers that the encoder would now read in a picture of `view`, with the
    /// hand and the facing. This is for scoring, and teaches it nothing.
    pub fn sight(&self, view: &View) -> Sight {
        let mut encoder = self.encoder.clone();
        let (mosaic, _) = encoder.take(&view.picture(), None);
        encoder.sight(&mosaic)
    }

    fn begin(&mut self, view: &View) -> Result<(), ScientistError> {
        match std::mem::replace(&mut self.begun, true) {
            true => Ok(()),
            false => self.see(&view.picture(), None),
        }
    }

    /// When the encoder changes its mind, a new scientist is shown the whole stream again.
    fn see(&mut self, picture: &Frame, step: Option<(usize, f64)>) -> Result<(), ScientistError> {
        let before = step.and(self.stream.last()).map(|it| &it.0);
        let (mosaic, is_revised) = self.encoder.take(picture, before);
        let read = if is_revised { 0 } else { self.stream.len() };
        if is_revised {
            self.scientist = self.newborn.clone();
        }
        self.stream.push((mosaic, step));
        self.stream[read..].iter().try_for_each(|(mosaic, step)| {
            let sight = self.encoder.sight(mosaic);
            match *step {
                Some((action, reward)) => self.scientist.observe(action, &sight, reward),
                None => self.scientist.begin(&sight),
            }
        })
    }

    /// A copy of the encoder reads the history, which may show things that the life never did.
    fn answer(&self, schemas: &Schemas, probe: &Probe) -> Result<f64, AgentError> {
        let (mut encoder, mut mosaics) = (self.encoder.clone(), Vec::new());
        for view in &probe.history.views {
            let (mosaic, _) = encoder.take(&view.picture(), mosaics.last());
            mosaics.push(mosaic);
        }
        let sights: Vec<_> = mosaics.iter().map(|it| encoder.sight(it)).collect();
        let shows = encoder.symbol(&portrait(probe.question.shows));
        let outcome = Outcome::Shows(place(probe), shows);
        Ok(schemas.predict(&sights, &probe.history.actions, &probe.plan, outcome)?)
    }
}

/// A picture of `triple` alone on the floor.
fn portrait(triple: Triple) -> Frame {
    let view = View {
        width: 1,
        height: 1,
        image: vec![triple],
        under: vec![EMPTY],
        hand: EMPTY,
        direction: Direction::East,
    };
    view.picture()
}

impl Agent for PixelScientist {
    /// It acts at random until the encoder can read every facing.
    fn act(&mut self, view: &View, task: Task) -> Result<usize, AgentError> {
        self.begin(view)?;
        match self.encoder.is_oriented() {
            true => Ok(self.scientist.act(aim(task))?),
            false => Ok(self.dice.random_range(0..Act::ALL.len())),
        }
    }

    fn observe(&mut self, step: &Transition<'_>) -> Result<(), AgentError> {
        self.begin(step.before)?;
        Ok(self.see(&step.after.picture(), Some((step.action, step.reward)))?)
    }

    fn end_episode(&mut self, _: Ending) -> Result<(), AgentError> {
        self.scientist.end_episode();
        self.begun = false;
        Ok(())
    }

    fn predict(&self, probe: &Probe) -> Result<f64, AgentError> {
        self.answer(&self.scientist.schemas(), probe)
    }

    fn predict_each(&self, probes: &[Probe]) -> Result<Vec<f64>, AgentError> {
        let schemas = self.scientist.schemas();
        probes.iter().map(|it| self.answer(&schemas, it)).collect()
    }

    /// A fork starts a new episode.
    fn fork(&self) -> Result<Box<dyn Agent>, AgentError> {
        Ok(Box::new(Self {
            begun: false,
            ..self.clone()
        }))
    }
}
