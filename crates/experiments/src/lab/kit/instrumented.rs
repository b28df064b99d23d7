//! A Lab with instruments that last a whole life.

use std::num::NonZeroU32;
use std::sync::Arc;

use iga_flinch::VETOES;
use iga_worlds::lab::{Act, Lab, Life};
use iga_worlds::{Action, Ending, Field, Frame, Observation, Spec, Step, World, WorldError};
use serde::{Deserialize, Serialize};

use super::senses::Totals;
use super::{Dealt, Glance, Notebook, SchemaFlinch, SchemaSenses, sketch};

const EXPERIMENTS: &str = "experiments";

/// All that a life's instruments remember. With the [`Life`], it is the whole state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// The experiments that are complete.
    pub notebook: Notebook,
    /// How many actions have been vetoed.
    pub vetoes: u64,
    totals: Totals,
    steps: u32,
    solved: u64,
    caught: u64,
}

/// A [`Lab`] with any of a notebook, senses from schemas and a flinch. With none, it is that Lab.
///
/// Its senses are the Lab's, then `experiments`, then those from schemas. Those and the flinch
/// lapse under a deal that they were not audited on: the senses read 0, and nothing is vetoed.
///
/// ```
/// use iga_experiments::lab::Instrumented;
/// use iga_worlds::lab::{Lab, Level, Life, Settings, ViewKind};
///
/// let lab = Lab::new(Life::new(&Settings::new(Level::L1), 0)?, ViewKind::Full);
/// let world = Instrumented::new(lab).showing_notebook().lasting(2048.try_into()?);
/// let wants = iga_drive::Wants::parse("grow experiments")?;
/// let curious = iga_experiments::Driven::new(world, &wants)?;
/// # Ok::<(), iga_worlds::WorldError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Instrumented {
    lab: Lab,
    spec: Arc<Spec>,
    counts: bool,
    shows_notebook: bool,
    length: Option<NonZeroU32>,
    senses: Option<Arc<SchemaSenses>>,
    flinch: Option<SchemaFlinch>,
    /// Kept only if an instrument reads it.
    seen: Option<Glance>,
    /// Whether `senses` were audited under the deal in play.
    senses_hold: bool,
    record: Record,
}

impl Instrumented {
    /// `lab`, with no instruments yet.
    pub fn new(lab: Lab) -> Self {
        Self {
            spec: Arc::new(lab.spec().clone()),
            lab,
            counts: false,
            shows_notebook: false,
            length: None,
            senses: None,
            flinch: None,
            seen: None,
            senses_hold: false,
            record: Record::default(),
        }
    }

    /// Adds the sense and the measure `experiments`: the count in its [`Notebook`].
    pub fn counting_experiments(mut self) -> Self {
        self.counts = true;
        self.refitted()
    }

    /// Counts experiments, and shows what is still untried in place of the Lab's view.
    pub fn showing_notebook(mut self) -> Self {
        self.shows_notebook = true;
        self.counting_experiments()
    }

    /// Makes each of the [`World`]'s lives this many steps, of episode after episode under one deal.
    pub fn lasting(mut self, steps: NonZeroU32) -> Self {
        self.length = Some(steps);
        self
    }

    /// Adds the senses that passed their audits. Each is a measure too.
    pub fn sensing(mut self, senses: SchemaSenses) -> Self {
        self.senses = Some(Arc::new(senses));
        self.refitted()
    }

    /// Swaps each vetoed action for the safest, and adds the measure `vetoes`.
    pub fn flinching(mut self, flinch: SchemaFlinch) -> Self {
        self.flinch = Some(flinch);
        self.refitted()
    }

    fn refitted(mut self) -> Self {
        let mut spec = self.lab.spec().clone();
        let compiled = self.senses.iter().flat_map(|senses| senses.names());
        let added = self
            .counts
            .then_some(EXPERIMENTS)
            .into_iter()
            .chain(compiled);
        let added: Vec<_> = added.map(String::from).collect();
        spec.senses.extend(added.clone());
        spec.measures.extend(added);
        (spec.measures).extend(self.flinch.as_ref().map(|_| VETOES.into()));
        if self.shows_notebook {
            spec.layout = sketch::layout();
        }
        self.spec = Arc::new(spec);
        self.begin_life(|_| {});
        self
    }

    /// The Lab.
    pub fn lab(&self) -> &Lab {
        &self.lab
    }

    /// What its instruments remember.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// Whether its lives are [of many episodes](Self::lasting).
    pub fn is_lasting(&self) -> bool {
        self.length.is_some()
    }

    /// The audits of its senses and its flinch, in words.
    pub fn audits(&self) -> String {
        let senses = self.senses.iter().map(ToString::to_string);
        let flinch = self.flinch.iter().map(|it| it.flinch().audit().to_string());
        Vec::from_iter(senses.chain(flinch)).join("\n")
    }

    /// Lets `start` begin another episode of this life. No count or total changes.
    pub fn begin_episode<T>(&mut self, start: impl FnOnce(&mut Life) -> T) -> T {
        let outcome = start(self.lab.life_mut());
        self.record.totals.close_episode();
        self.look();
        outcome
    }

    /// Lets `start` begin another life, and clears the record.
    pub fn begin_life<T>(&mut self, start: impl FnOnce(&mut Life) -> T) -> T {
        self.record = Record::default();
        self.begin_episode(start)
    }

    /// Goes on from a saved life of the same level, and its record.
    pub fn restore(&mut self, life: Life, record: Record) {
        (*self.lab.life_mut(), self.record) = (life, record);
        self.look();
    }

    fn look(&mut self) {
        let life = self.lab.life();
        self.seen = (self.counts || self.senses.is_some()).then(|| Glance::of(life.episode()));
        self.senses_hold = (self.senses.as_ref()).is_some_and(|it| it.dealt == Dealt::of(life));
    }

    fn note(&mut self) {
        let Some(before) = &mut self.seen else { return };
        let after = Glance::of(self.lab.life().episode());
        if self.counts {
            self.record.notebook.note(before, &after);
        }
        if let Some(senses) = self.senses.as_ref().filter(|_| self.senses_hold) {
            senses.note(&mut self.record.totals, before, &after);
        }
        *before = after;
    }

    fn read(&self, mut readings: &mut [f64]) {
        let Some(seen) = &self.seen else { return };
        readings.fill(0.0);
        if self.counts {
            readings[0] = self.record.notebook.count().into();
            readings = &mut readings[1..];
        }
        if let Some(senses) = self.senses.as_ref().filter(|_| self.senses_hold) {
            senses.read(&self.record.totals, seen, readings);
        }
    }

    /// Starts the next episode if this one is over, and ends the life only when its time is up.
    fn go_on(&mut self, ending: Option<Ending>, length: NonZeroU32) -> Option<Ending> {
        let record = &mut self.record;
        record.steps = record.steps.saturating_add(1);
        record.solved = (record.solved).saturating_add((ending == Some(Ending::Success)).into());
        record.caught = (record.caught).saturating_add((ending == Some(Ending::Death)).into());
        if ending.is_some() {
            self.begin_episode(Life::next_episode);
        }
        (self.record.steps >= length.get()).then_some(Ending::TimeOut)
    }
}

impl World for Instrumented {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        self.lab.reset(seed)?;
        self.begin_life(|_| Ok(()))
    }

    #[inline]
    fn step(&mut self, mut action: Action<'_>) -> Result<Step, WorldError> {
        if let Some(flinch) = &self.flinch {
            let chosen = action.index(Act::ALL.len())?;
            let taken = flinch.swap(self.lab.life(), chosen)?;
            self.record.vetoes = self.record.vetoes.saturating_add((taken != chosen).into());
            action = Action::Discrete(taken);
        }
        let mut step = self.lab.step(action)?;
        if self.seen.is_some() {
            self.note();
        }
        if let Some(length) = self.length {
            step.ending = self.go_on(step.ending, length);
        }
        Ok(step)
    }

    #[inline]
    fn observe(&self, observation: Observation<'_>) {
        match self.seen.as_ref().filter(|_| self.shows_notebook) {
            Some(seen) => sketch::draw(seen, &self.record.notebook, observation.symbols),
            None => self.lab.observe(observation),
        }
    }

    #[inline]
    fn sense(&self, readings: &mut [f64]) -> bool {
        let (own, added) = readings.split_at_mut(self.lab.spec().senses.len());
        if !added.is_empty() {
            self.read(added);
        }
        self.lab.sense(own)
    }

    fn measure(&self, measures: &mut [f64]) {
        let (own, added) = measures.split_at_mut(self.lab.spec().measures.len());
        match self.length {
            Some(_) => own.copy_from_slice(&[self.record.solved as f64, self.record.caught as f64]),
            None => self.lab.measure(own),
        }
        self.read(added);
        if let (Some(last), Some(_)) = (added.last_mut(), &self.flinch) {
            *last = self.record.vetoes as f64;
        }
    }

    fn legend(&self) -> Vec<Field> {
        match self.shows_notebook {
            true => super::sketch::legend(),
            false => self.lab.legend(),
        }
    }

    fn render(&self) -> Option<Frame> {
        self.lab.render()
    }

    fn fork(&self) -> Option<Box<dyn World>> {
        Some(Box::new(self.clone()))
    }

    fn state_key(&self, key: &mut Vec<u8>) -> bool {
        self.record.notebook.state_key(key);
        self.record.totals.state_key(key);
        // An episode's clock is part of the state when running out does not end the life.
        let tick = self.length.map(|_| self.lab.life().episode().tick());
        key.extend(tick.into_iter().flat_map(u32::to_le_bytes));
        self.lab.state_key(key)
    }
}
