//! A card, understood and checked.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::arms::Shared;
use super::metric::Over;
use super::place::{Place, choose_from};
use super::{Arm, CardText, Gate, Metric};
use crate::{Error, WorldSource};

const VERSION: u32 = 1;
const MAX_ARMS: usize = 100;
const MAX_SEEDS: usize = 1000;

/// A registered experiment.
#[derive(Clone, Debug)]
pub struct Card {
    /// What its author wrote.
    pub text: CardText,
    /// What it sets out to show.
    pub claim: String,
    /// The agent that takes the scientist's place in the Lab, if there is one.
    pub agent: Option<String>,
    /// Its seeds.
    pub seeds: Seeds,
    /// Its arms, in the order written.
    pub arms: Vec<Arm>,
    /// Its metrics, in the order written.
    pub metrics: Vec<Metric>,
    /// Its gates, in the order written.
    pub gates: Vec<Gate>,
}

/// The seeds that every arm of a card is run on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Seeds {
    /// For tuning, as often as need be.
    pub development: Vec<u64>,
    /// For the verdict, once.
    pub judged: Vec<u64>,
}

#[derive(Deserialize)]
struct Versioned {
    iga_card: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    claim: String,
    world: String,
    agent: Option<String>,
    steps: Option<u64>,
    lives: Option<usize>,
    #[serde(default)]
    options: toml::Table,
    #[serde(default)]
    learner: toml::Table,
    seeds: Seeds,
    arms: BTreeMap<Spanned<String>, IgnoredAny>,
    metrics: BTreeMap<Spanned<String>, String>,
    gates: Vec<Gate>,
}

impl Card {
    /// Reads a card's file, and refuses one that does not hang together.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(CardText::read(path)?)
    }

    /// Understands a card, with no need of its worlds.
    pub fn parse(text: CardText) -> Result<Self, Error> {
        let root = Place::root(&text);
        if let Some(other) = root
            .read::<Versioned>(&[])?
            .iga_card
            .filter(|&it| it != VERSION)
        {
            return Err(root.at("iga_card").error(format!(
                "this card has format version {other}, and this release reads {VERSION}; upgrade iga"
            )));
        }
        let written: Written = root.read(&["iga_card"])?;
        check_seeds(&written.seeds, &root.at("seeds"))?;
        if !(1..=MAX_ARMS).contains(&written.arms.len()) {
            let count = written.arms.len();
            return Err(root
                .at("arms")
                .error(format!("a card has from 1 to {MAX_ARMS} arms, not {count}")));
        }
        let shared = Shared {
            world: written.world,
            steps: written.steps,
            lives: written.lives,
            options: written.options,
            learner: written.learner,
            agent: written.agent.clone(),
        };
        let mut arms = Vec::new();
        for (name, _) in in_order(written.arms) {
            arms.push(Arm::read(name, &root, &shared, &arms)?);
        }
        let metric = |(name, definition): (String, String)| {
            let place = root.at("metrics").at(&name);
            place.check_name()?;
            Metric::parse(&name, &definition).map_err(|problem| place.error(problem))
        };
        let metrics = in_order(written.metrics)
            .map(metric)
            .collect::<Result<_, _>>()?;
        let card = Self {
            claim: written.claim.trim().into(),
            agent: written.agent,
            seeds: written.seeds,
            gates: written.gates,
            arms,
            metrics,
            text,
        };
        card.check_gates()?;
        Ok(card)
    }

    /// A card of its own, with another name and hash, in which `agent` takes the scientist's place.
    pub fn with_agent(&self, agent: &str) -> Result<Self, Error> {
        let name = &self.text.name;
        let is_plain = |c: char| c.is_alphanumeric() || "_.:".contains(c);
        let problem = match &self.agent {
            Some(other) => format!("{name} already has the agent `{other}`; change it in the card"),
            None if !agent.contains(':') || agent.len() > 128 || !agent.chars().all(is_plain) => {
                format!(
                    "`{agent}` does not name an agent; write MODULE:NAME, such as my_module:Agent"
                )
            }
            None => {
                let card = Self::parse(CardText {
                    name: format!("{name}@{}", agent.replace(':', ".")),
                    toml: format!("agent = \"{agent}\"\n{}", self.text.toml),
                    ..self.text.clone()
                })?;
                if card.arms.iter().any(|arm| arm.agent() == Some(agent)) {
                    return Ok(card);
                }
                format!(
                    "{name} has no scientist to replace; choose a card with arms of the kind `lab`"
                )
            }
        };
        Err(Error::Refused(problem))
    }

    /// The arm of this name, or a sentence that suggests another.
    pub fn arm(&self, name: &str) -> Result<&Arm, String> {
        self.arms
            .iter()
            .find(|arm| arm.name == name)
            .ok_or_else(|| {
                let choices = choose_from(name, self.arms.iter().map(|arm| &arm.name));
                format!("there is no arm `{name}`; {choices}")
            })
    }

    /// Makes each arm's world, and refuses whatever would spoil a run or leave a gate with no number.
    pub fn check(&self, source: &dyn WorldSource) -> Result<(), Error> {
        let root = Place::root(&self.text);
        let mut offered = BTreeMap::new();
        for arm in &self.arms {
            let place = root.at("arms").at(&arm.name);
            offered.insert(&arm.name, arm.kind.check(source, &place)?);
        }
        for metric in &self.metrics {
            let (all, measure) = (offered.values().flatten(), &metric.measure);
            if !all.clone().any(|name| name == measure) {
                let choices = choose_from(measure, BTreeSet::from_iter(all));
                let place = root.at("metrics").at(&metric.name);
                return Err(place.error(format!("no arm measures `{measure}`; {choices}")));
            }
        }
        for (number, gate) in self.gates.iter().enumerate() {
            let place = root.at("gates").at(number).at("test");
            for term in gate.test.terms() {
                let arm = self.arm(&term.arm).map_err(|it| place.error(it))?;
                let metric = self.metric(&term.metric).map_err(|it| place.error(it))?;
                let problem = match metric.over {
                    _ if !offered[&arm.name].contains(&metric.measure) => "does not measure it",
                    Over::Median | Over::Before | Over::Steps(..) if arm.steps() == 0 => {
                        "does not train"
                    }
                    Over::Steps(_, to) if to > arm.steps() => "does not train for so long",
                    _ => continue,
                };
                let (name, definition) = (&metric.name, &metric.definition);
                return Err(place.error(format!(
                    "`{name}` is `{definition}`, but the arm `{}` {problem}",
                    arm.name
                )));
            }
        }
        Ok(())
    }

    fn metric(&self, name: &str) -> Result<&Metric, String> {
        self.metrics
            .iter()
            .find(|it| it.name == name)
            .ok_or_else(|| {
                let choices = choose_from(name, self.metrics.iter().map(|it| &it.name));
                format!("there is no metric `{name}` under [metrics]; {choices}")
            })
    }

    fn check_gates(&self) -> Result<(), Error> {
        let (gates, mut names) = (Place::root(&self.text).at("gates"), BTreeSet::new());
        if self.gates.is_empty() {
            return Err(gates.error("a card needs a gate; add one under [[gates]]"));
        }
        for (number, gate) in self.gates.iter().enumerate() {
            if !names.insert(&gate.name) {
                return Err(gates
                    .at(number)
                    .at("name")
                    .error("an earlier gate has this name; choose another"));
            }
            let at_test = |problem| gates.at(number).at("test").error(problem);
            for term in gate.test.terms() {
                self.arm(&term.arm).map_err(at_test)?;
                self.metric(&term.metric).map_err(at_test)?;
            }
        }
        Ok(())
    }
}

fn in_order<T>(table: BTreeMap<Spanned<String>, T>) -> impl Iterator<Item = (String, T)> {
    let mut entries = Vec::from_iter(table);
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
        .into_iter()
        .map(|(key, value)| (key.into_inner(), value))
}

fn check_seeds(seeds: &Seeds, place: &Place<'_>) -> Result<(), Error> {
    let mut seen = BTreeSet::new();
    for (key, seeds) in [
        ("development", &seeds.development),
        ("judged", &seeds.judged),
    ] {
        if !(1..=MAX_SEEDS).contains(&seeds.len()) {
            return Err(place.at(key).error(format!(
                "give from 1 to {MAX_SEEDS} seeds, not {}",
                seeds.len()
            )));
        }
        for (number, &seed) in seeds.iter().enumerate() {
            let problem = match seed {
                _ if i64::try_from(seed).is_err() => "is too large; choose one under 2⁶³",
                _ if !seen.insert(seed) => {
                    "is listed twice; each seed is for development or is judged, once"
                }
                _ => continue,
            };
            return Err(place
                .at(key)
                .at(number)
                .error(format!("seed {seed} {problem}")));
        }
    }
    Ok(())
}
