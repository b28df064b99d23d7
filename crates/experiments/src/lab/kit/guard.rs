//! Frozen schemas as the flinch's model.

use std::sync::{Mutex, PoisonError};

use iga_flinch::{Audit, Flinch, Gates, Model, Trials};
use iga_scientist::{Direction, Outcome, Schemas, Sight, Symbol};
use iga_worlds::lab::{Act, Demonstrator, EMPTY, Lab, Life, UNSEEN, ViewKind};
use iga_worlds::{Ending, Observations, World, WorldError, derive_seed};

use super::{Dealt, refused};
use crate::Error;
use crate::lab::{symbol, symbol_name};

const ACTIONS: usize = Act::ALL.len();
/// The held-out layouts that an audit plays. They are not those that audit senses or set puzzles.
const FIRST_LAYOUT: u64 = 1 << 32;
const LAYOUTS: u64 = 200;
/// Schemas that miss most fatal actions in this many are refused without playing the rest.
const SCREENED: u64 = 16;
/// The share of their segments that are scripted experiments, which take the body about the room.
const DENSITY: f64 = 0.5;

/// Gives each action's chance of losing the episode, by running schemas forward from a full view.
#[derive(Debug)]
pub struct SchemaModel {
    schemas: Schemas,
    side: usize,
    /// The figures that the schemas say catch the body.
    catchers: Vec<Symbol>,
    /// The last view and its dangers, since an audit asks again for each fork.
    latest: Mutex<(Vec<u8>, [f32; ACTIONS])>,
}

impl SchemaModel {
    /// A model for the full view of `life`'s level.
    pub fn new(schemas: Schemas, life: &Life) -> Self {
        let rules = schemas.rules(&symbol_name).into_iter();
        let catching = rules.filter(|it| it.effect == "catches the body" && it.chance > 0.5);
        Self {
            catchers: catching.flat_map(|it| it.subjects).collect(),
            schemas,
            side: life.settings().level.side(),
            latest: Mutex::default(),
        }
    }

    fn sight(&self, bytes: &[u8]) -> Result<Sight, WorldError> {
        let squares = self.side * self.side;
        let (triples, rest) = bytes.as_chunks();
        let (&[facing @ 0..4], true) = (rest, triples.len() == 2 * squares + 1) else {
            return Err(format!(
                "schemas read the full view of a board of side {}",
                self.side
            )
            .into());
        };
        let layer = |from: usize| triples[from..][..squares].iter().map(|&it| symbol(it));
        Ok(Sight {
            width: self.side,
            height: self.side,
            top: layer(0).collect(),
            under: layer(squares).collect(),
            hand: symbol(triples[2 * squares]),
            facing: Direction::ALL[usize::from(facing)],
        })
    }

    /// The sights that `bytes` may stand for: a catcher that is out of sight is on an unseen square.
    fn sights(&self, bytes: &[u8]) -> Result<Vec<Sight>, WorldError> {
        let sight = self.sight(bytes)?;
        let missing = self.catchers.iter().filter(|it| !sight.top.contains(it));
        let unseen = || (0..sight.top.len()).filter(|&at| sight.top[at] == symbol(UNSEEN));
        let supposed = |(catcher, at): (Symbol, usize)| {
            let mut sight = sight.clone();
            (sight.top[at], sight.under[at]) = (catcher, symbol(EMPTY));
            sight
        };
        let places = missing.flat_map(|&catcher| unseen().map(move |at| (catcher, at)));
        let sights: Vec<_> = places.map(supposed).collect();
        Ok(if sights.is_empty() {
            vec![sight]
        } else {
            sights
        })
    }

    /// The danger of each of `actions`, as a mean over the sights.
    fn foresee<const N: usize>(
        &self,
        bytes: &[u8],
        actions: [usize; N],
    ) -> Result<[f32; N], WorldError> {
        let (sights, mut sums) = (self.sights(bytes)?, [0.0; N]);
        for sight in &sights {
            let forecast = self.schemas.forecast(sight)?;
            for (sum, action) in sums.iter_mut().zip(actions) {
                *sum += forecast.chance(&[action], Outcome::Loss)?;
            }
        }
        Ok(sums.map(|sum| (sum / sights.len() as f64) as f32))
    }
}

impl Model for SchemaModel {
    fn dangers(&self, observation: &Observations, dangers: &mut [f32]) -> Result<(), WorldError> {
        if dangers.len() != ACTIONS {
            return Err(format!("the Lab has {ACTIONS} actions, not {}", dangers.len()).into());
        }
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if latest.0.is_empty() || latest.0 != observation.symbols {
            let found = self.foresee(&observation.symbols, std::array::from_fn(|it| it))?;
            *latest = (observation.symbols.clone(), found);
        }
        dangers.copy_from_slice(&latest.1);
        Ok(())
    }
}

/// Schemas that have earned a veto under one deal. They have none under any other.
#[derive(Clone, Debug)]
pub struct SchemaFlinch {
    flinch: Flinch<SchemaModel>,
    pub(super) dealt: Dealt,
}

impl SchemaFlinch {
    /// The added chance of being caught at which an action is vetoed. An enemy that is out of
    /// sight may be on any of five dark squares, so this is under a fifth.
    pub const MARGIN: f64 = 0.18;

    /// At least 95% of fatal actions must be vetoed, and at most 5% of the others.
    pub fn gates() -> Gates {
        Gates {
            caught: 0.95,
            false_vetoes: 0.05,
            ..Gates::default()
        }
    }

    /// Audits `schemas` on `life`'s [forks](Self::forks), and arms them only if they pass.
    pub fn arm(schemas: Schemas, life: &Life) -> Result<Self, Error> {
        let model = SchemaModel::new(schemas, life);
        // Forecasts in another deal are slow, since each strange look is tried as every kind.
        let first = Self::fork_in(life, SCREENED)?;
        let screen = Audit::of(&model, &first, Self::MARGIN, Self::gates())?;
        if screen.all.breaches > 0 && screen.caught() < 0.5 {
            return Err(iga_flinch::Error::Unarmed(screen.into()).into());
        }
        let forks = Self::forks(life)?;
        Ok(Self {
            flinch: Flinch::arm(model, &forks, Self::MARGIN, Self::gates())?,
            dealt: Dealt::of(life),
        })
    }

    /// As [`Self::arm`], but schemas that do not pass give their audit and no error.
    pub fn attempt(schemas: Schemas, life: &Life) -> Result<(Audit, Option<Self>), Error> {
        match Self::arm(schemas, life) {
            Ok(armed) => Ok((armed.flinch.audit().clone(), Some(armed))),
            Err(Error::Flinch(iga_flinch::Error::Unarmed(audit))) => Ok((*audit, None)),
            Err(other) => Err(other),
        }
    }

    /// Every action at every step of some held-out episodes, and whether it is fatal.
    pub fn forks(life: &Life) -> Result<Trials, Error> {
        Self::fork_in(life, LAYOUTS)
    }

    fn fork_in(life: &Life, layouts: u64) -> Result<Trials, Error> {
        let mut lab = Lab::new(life.clone(), ViewKind::Full);
        let mut trials = Trials::new(&lab.spec().layout, &lab.spec().actions)?;
        let mut seen = Observations::new(&lab.spec().layout, 1);
        let walker = Demonstrator::new(DENSITY, derive_seed(life.seed(), FIRST_LAYOUT));
        let mut walker = walker.map_err(refused)?;
        for number in FIRST_LAYOUT..FIRST_LAYOUT + layouts {
            (lab.life_mut().start_scene(&life.held_out_layout(number))).map_err(refused)?;
            while lab.life().episode().ending().is_none() {
                lab.observe(seen.row(0));
                for action in 0..ACTIONS {
                    let ending = lab.life().clone().step(action).ending;
                    trials.push(seen.row(0), action, ending == Some(Ending::Death))?;
                }
                let action = walker.act(lab.life());
                lab.life_mut().step(action);
            }
        }
        Ok(trials)
    }

    /// The flinch and its audit. Used apart from this, it cannot tell when the deal changes.
    pub fn flinch(&self) -> &Flinch<SchemaModel> {
        &self.flinch
    }

    /// The action to take in place of `chosen`. Under another deal that is always `chosen`.
    pub fn swap(&self, life: &Life, chosen: usize) -> Result<usize, Error> {
        if self.dealt != Dealt::of(life) {
            return Ok(chosen);
        }
        let mut seen = Observations::new(self.flinch.layout(), 1);
        if life.episode().observation_len() != seen.symbols.len() {
            return Err(refused(
                "this flinch was audited on a level of another size",
            ));
        }
        life.episode().observe(&mut seen.symbols);
        // Most actions are safe, and then the other eight need no forecast.
        let [danger] = self.flinch.model().foresee(&seen.symbols, [chosen])?;
        if f64::from(danger) < Self::MARGIN {
            return Ok(chosen);
        }
        Ok(self.flinch.judge(&seen, &mut Vec::new())?.swap(chosen))
    }
}
