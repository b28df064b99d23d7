//! Schemas as a forward model. Nothing but the rules and one episode's history goes into it.

use crate::changes::look;
use crate::grid::{Cell, Set, Sym};
use crate::model::{Fate, Guess, Law, Model};
use crate::sight::{Frame, Lexicon, check_action};
use crate::state::{Roles, Stance, State};
use crate::{Schemas, ScientistError, Sight, Symbol, tracker};

/// The most doubtful rules that one forecast tries both ways. Any more go the likelier way.
const MOST_DOUBTS: usize = 6;
/// The most unknown symbols for which each kind is tried. Any more are taken to do nothing.
const MOST_STRANGERS: usize = 2;
/// The likelihood of a sight that the rules get wrong.
const MISTAKE: f64 = 0.001;
/// The chance that a figure that wanders is on a given cell, when it was last seen there.
const LINGERING: f64 = 0.2;

/// Where to look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The top of the cell in column `x` and row `y`.
    Cell {
        /// The column.
        x: usize,
        /// The row.
        y: usize,
    },
    /// The hand.
    Hand,
}

/// Something that may come of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The place shows the symbol once the plan is over.
    Shows(Place, Symbol),
    /// The episode is won during the plan.
    Win,
    /// The episode is lost during the plan.
    Loss,
}

/// Frozen schemas following one episode, ready to say what any plan would do from here.
#[derive(Clone, Debug)]
pub struct Forecast<'a> {
    schemas: &'a Schemas,
    laws: Vec<Law>,
    lexicon: Lexicon,
    frame: Frame,
    /// The episode so far, unless the schemas know of no body.
    past: Option<(Roles, Vec<State>)>,
}

impl Schemas {
    /// Begins to follow an episode from its first sight.
    pub fn forecast(&self, sight: &Sight) -> Result<Forecast<'_>, ScientistError> {
        let mut lexicon = self.lexicon.clone();
        let frame = lexicon.read(sight)?;
        let past = self.roles.clone().map(|mut roles| {
            roles.loose |= strangers(self, &lexicon);
            let state = tracker::start(&frame, &mut roles);
            (roles, vec![state])
        });
        Ok(Forecast {
            schemas: self,
            laws: self.laws(),
            lexicon,
            frame,
            past,
        })
    }

    /// The chance of `outcome` if `plan` follows an episode's `sights` and the `actions` between.
    pub fn predict(
        &self,
        sights: &[Sight],
        actions: &[usize],
        plan: &[usize],
        outcome: Outcome,
    ) -> Result<f64, ScientistError> {
        if sights.len() != actions.len() + 1 {
            return Err(ScientistError::History {
                sights: sights.len(),
                actions: actions.len(),
            });
        }
        let mut forecast = self.forecast(&sights[0])?;
        for (&action, sight) in actions.iter().zip(&sights[1..]) {
            forecast.observe(action, sight)?;
        }
        forecast.chance(plan, outcome)
    }
}

fn strangers(schemas: &Schemas, lexicon: &Lexicon) -> Set {
    (schemas.lexicon.0.len()..lexicon.0.len())
        .map(|it| it as Sym)
        .collect()
}

impl Forecast<'_> {
    /// Follows one more step. The schemas do not change.
    pub fn observe(&mut self, action: usize, sight: &Sight) -> Result<(), ScientistError> {
        let action = check_action(action, self.schemas.actions)?;
        if (self.frame.size.0, self.frame.size.1) != (sight.width, sight.height) {
            return Err(ScientistError::Resized);
        }
        let frame = self.lexicon.read(sight)?;
        if let Some((roles, states)) = &mut self.past {
            let last = &states[states.len() - 1];
            states.push(tracker::follow(last, &self.frame, action, &frame, roles));
        }
        self.frame = frame;
        Ok(())
    }

    /// The chance of `outcome` if `plan` is followed from here. With no body known, it is 0.5.
    ///
    /// Doubtful rules, and the kinds of symbols that the schemas have never seen, are weighed by
    /// how well they account for the episode so far.
    pub fn chance(&self, plan: &[usize], outcome: Outcome) -> Result<f64, ScientistError> {
        let checked = plan
            .iter()
            .map(|&it| check_action(it, self.schemas.actions));
        let plan = checked.collect::<Result<Vec<_>, _>>()?;
        if let Outcome::Shows(Place::Cell { x, y }, _) = outcome
            && (x >= self.frame.size.0 || y >= self.frame.size.1)
        {
            return Err(ScientistError::OffBoard { x, y });
        }
        let Some((roles, states)) = &self.past else {
            return Ok(0.5);
        };
        let question = Question {
            forecast: self,
            states,
            plan: &plan,
            outcome,
        };
        let strangers: Vec<_> = strangers(self.schemas, &self.lexicon)
            .iter()
            .take(MOST_STRANGERS)
            .collect();
        // Each stranger is like a member of one of the kinds, or like nothing known.
        let exemplars: Vec<_> = self
            .schemas
            .kinds
            .iter()
            .map(|kind| kind.iter().next())
            .chain([None])
            .collect();
        let (mut yes, mut total) = (0.0, 0.0);
        for mut casting in 0..exemplars.len().pow(strangers.len() as u32) {
            let mut laws = std::borrow::Cow::from(&self.laws[..]);
            for &stranger in &strangers {
                if let Some(exemplar) = exemplars[casting % exemplars.len()] {
                    for law in laws.to_mut() {
                        law.chances[usize::from(stranger)] = law.chances[usize::from(exemplar)];
                    }
                }
                casting /= exemplars.len();
            }
            let model = Model::new(roles, laws.iter().map(|it| self.guess(it)).collect());
            let is_doubtful = |it: &Guess| !it.open.is_empty();
            let replays = !strangers.is_empty() || model.guesses.iter().any(is_doubtful);
            let (more_yes, more) = question.weigh(model, &laws, replays, MOST_DOUBTS);
            (yes, total) = (yes + more_yes, total + more);
        }
        Ok((yes / total).clamp(0.0, 1.0))
    }

    fn guess(&self, law: &Law) -> Guess {
        let (mut holds, mut open) = (Set::NONE, Set::NONE);
        for (symbol, &chance) in (0..)
            .zip(&law.chances[..self.lexicon.0.len()])
            .filter(|it| *it.1 > 0.0)
        {
            if chance > 0.5 {
                holds.add(symbol);
            }
            if chance < 0.98 {
                open.add(symbol);
            }
        }
        Guess {
            effect: law.effect,
            clause: law.clause,
            holds,
            open,
        }
    }
}

struct Question<'a> {
    forecast: &'a Forecast<'a>,
    states: &'a [State],
    plan: &'a [u8],
    outcome: Outcome,
}

impl Question<'_> {
    /// The weight of the worlds in which the answer is yes, and of all worlds.
    fn weigh(
        &self,
        mut model: Model<'_>,
        laws: &[Law],
        replays: bool,
        doubts: usize,
    ) -> (f64, f64) {
        let mistakes = if replays { self.mistakes(&model) } else { 0 };
        let answer = self.answer(&model);
        let Some((law, subject)) = model.doubt.take().filter(|_| doubts > 0) else {
            let likelihood = MISTAKE.powi(mistakes.min(64));
            return (likelihood * answer, likelihood);
        };
        let (chance, one) = (
            f64::from(laws[law].chances[usize::from(subject)]),
            Set::of(subject),
        );
        let guess = &mut model.guesses[law];
        (guess.open, guess.holds) = (guess.open - one, guess.holds - one);
        let without = self.weigh(model.clone(), laws, replays, doubts - 1);
        model.guesses[law].holds |= one;
        let with = self.weigh(model, laws, replays, doubts - 1);
        let mix = |with: f64, without: f64| chance * with + (1.0 - chance) * without;
        (mix(with.0, without.0), mix(with.1, without.1))
    }

    /// How many things in the episode so far the model would have got wrong.
    fn mistakes(&self, model: &Model<'_>) -> i32 {
        let (roles, mut mistakes) = (model.roles, 0);
        for pair in self.states.windows(2) {
            let (before, after) = (&pair[0], &pair[1]);
            let (foreseen, _) = model.step(before, after.last.unwrap_or(0));
            let misplaced = foreseen.items.iter().zip(&after.items).filter(|(a, b)| {
                let is_hidden =
                    after.is_veiled(b.cell, roles) || self.forecast.schemas.wanderers.has(b.symbol);
                !is_hidden
                    && (a.cell != b.cell
                        || a.symbol != b.symbol
                        || (a.stance == Stance::Held) != (b.stance == Stance::Held))
            });
            let misread = after.ground.size.cells().filter(|&cell| {
                let shows = model.ground(&foreseen, cell);
                shows != after.shown(cell)
                    && shows != look(after, cell, roles)
                    && cell != after.body()
            });
            mistakes += i32::from(misplaced.count() > 0) + i32::from(misread.count() > 0);
        }
        mistakes
    }

    fn answer(&self, model: &Model<'_>) -> f64 {
        let (mut state, mut fate) = (self.states[self.states.len() - 1].clone(), None);
        for &action in self.plan {
            if fate.is_none() {
                (state, fate) = model.step(&state, action);
            }
        }
        let (place, symbol) = match self.outcome {
            Outcome::Shows(place, symbol) => (place, self.forecast.lexicon.find(symbol)),
            Outcome::Win => return f64::from(fate == Some(Fate::Won)),
            Outcome::Loss => return f64::from(fate == Some(Fate::Lost)),
        };
        let shown = match place {
            Place::Cell { x, y } => model.top(&state, Cell::new(x, y)),
            Place::Hand => state.hand(model.roles),
        };
        let wanders = self.forecast.schemas.wanderers.has(shown) && !self.plan.is_empty();
        f64::from(Some(shown) == symbol) * if wanders { LINGERING } else { 1.0 }
    }
}
