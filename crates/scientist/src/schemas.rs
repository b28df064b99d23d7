//! What has been learned, frozen as rules with their evidence.

use crate::Symbol;
use crate::grammar::{Clause, Effect};
use crate::grid::{Set, Sym};
use crate::model::Law;
use crate::sight::Lexicon;
use crate::state::Roles;
use crate::theory::Theory;

/// Rules less likely than this, in hundredths, are left out.
const FAINTEST: u8 = 20;
/// A kind's members share a rule if their chances are this close, in hundredths.
const AGREEMENT: u8 = 10;

/// Whom a rule is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Kind(usize),
    Symbol(Sym),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Schema {
    pub subject: Subject,
    pub clause: Clause,
    pub effect: Effect,
    /// The chance that the rule is true, in hundredths.
    pub percent: u8,
    /// The trials that worked, and all trials.
    pub record: [u32; 2],
}

/// A scientist's rules at one moment. They print, parse back, and predict on their own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schemas {
    pub(crate) lexicon: Lexicon,
    pub(crate) actions: usize,
    /// Absent if the body has not been found, in which case there are no rules.
    pub(crate) roles: Option<Roles>,
    /// The figures that move for no known reason.
    pub(crate) wanderers: Set,
    pub(crate) kinds: Vec<Set>,
    pub(crate) schemas: Vec<Schema>,
}

impl Schemas {
    pub(crate) fn of(lexicon: &Lexicon, actions: usize, theory: Option<&Theory>) -> Self {
        let mut frozen = Self {
            lexicon: lexicon.clone(),
            actions,
            roles: theory.map(|it| it.roles.clone()),
            wanderers: theory.map_or(Set::NONE, Theory::wanderers),
            kinds: Vec::new(),
            schemas: Vec::new(),
        };
        let Some(theory) = theory else { return frozen };
        frozen.kinds = theory.kinds.0.clone();
        let members = theory.members();
        for (law, (_, fit)) in theory.laws().iter().zip(theory.findings()) {
            let percent = |it: Sym| (100.0 * law.chances[usize::from(it)]).round() as u8;
            let schema = |subject, symbols: Set| {
                let tallies = fit.tallies.iter().filter(|it| symbols.has(it.subject));
                let record = tallies.fold([0; 2], |sum, it| {
                    [sum[0] + it.record[0], sum[1] + it.record[1]]
                });
                let total: usize = symbols.iter().map(|it| usize::from(percent(it))).sum();
                let percent = (total / symbols.len()) as u8;
                Schema {
                    subject,
                    clause: law.clause,
                    effect: law.effect,
                    percent,
                    record,
                }
            };
            let (mut found, mut alone) = (Vec::new(), theory.known);
            for (number, &kind) in frozen.kinds.iter().enumerate() {
                let shared = schema(Subject::Kind(number), kind);
                let agrees = |it| {
                    let own = percent(it);
                    own.abs_diff(shared.percent) <= AGREEMENT && (own > 50) == (shared.percent > 50)
                };
                if kind.iter().all(agrees) {
                    found.push(shared);
                    alone = alone - kind;
                }
            }
            found.extend(
                alone
                    .iter()
                    .map(|it| schema(Subject::Symbol(it), Set::of(it))),
            );
            // An untried rule is listed only when it is likelier than not.
            found.retain(|it| it.percent >= FAINTEST && (it.record[0] > 0 || it.percent > 50));
            frozen.schemas.extend(found);
        }
        let grouped = frozen.kinds.iter().fold(Set::NONE, |all, &kind| all | kind);
        frozen.kinds.extend((members - grouped).iter().map(Set::of));
        frozen
    }

    /// The symbol that it takes for its own body, once it has found one.
    pub fn body(&self) -> Option<Symbol> {
        self.roles.as_ref().map(|it| self.code(it.body))
    }

    /// The symbols of each kind.
    pub fn kinds(&self) -> Vec<Vec<Symbol>> {
        self.kinds.iter().map(|&kind| self.codes(kind)).collect()
    }

    /// These schemas without the rules whose places in [`Self::rules`] are listed.
    pub fn without(&self, rules: &[usize]) -> Self {
        let kept = self
            .schemas
            .iter()
            .enumerate()
            .filter(|it| !rules.contains(&it.0));
        Self {
            schemas: kept.map(|it| *it.1).collect(),
            ..self.clone()
        }
    }

    pub(crate) fn code(&self, symbol: Sym) -> Symbol {
        self.lexicon.0[usize::from(symbol)]
    }

    pub(crate) fn codes(&self, symbols: Set) -> Vec<Symbol> {
        symbols.iter().map(|it| self.code(it)).collect()
    }

    pub(crate) fn subjects(&self, subject: Subject) -> Set {
        match subject {
            Subject::Kind(number) => self.kinds[number],
            Subject::Symbol(symbol) => Set::of(symbol),
        }
    }

    /// The rules gathered by clause and effect, in the order of their effects.
    pub(crate) fn laws(&self) -> Vec<Law> {
        let mut laws: Vec<Law> = Vec::new();
        for &Schema {
            subject,
            clause,
            effect,
            percent,
            ..
        } in &self.schemas
        {
            let known = laws
                .iter()
                .position(|it| (it.effect, it.clause) == (effect, clause));
            let at = known.unwrap_or_else(|| {
                laws.push(Law {
                    effect,
                    clause,
                    chances: [0.0; 128],
                });
                laws.len() - 1
            });
            for symbol in self.subjects(subject).iter() {
                laws[at].chances[usize::from(symbol)] = f32::from(percent) / 100.0;
            }
        }
        laws.sort_by_key(|it| it.effect);
        laws
    }
}
