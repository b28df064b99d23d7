//! A scientist's schemas, set against what the life dealt.

use std::fmt;

use iga_scientist::{Rule, Schemas};
use iga_worlds::lab::{Colours, DealtKind, Life, Marker};
use serde::{Deserialize, Serialize};

use super::{symbol, symbol_name};

const AURA: &str = "aura";
/// The one trait that no rule states alone: it shows as a condition of pushing.
const RESIST: &str = "resist";

/// How the schemas stand on one effect of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// The kind has it, and there is a rule for each of its markers.
    Found,
    /// The kind has it, and there is a rule for only some of its markers.
    Partly,
    /// The kind has it, and no rule says so.
    Missed,
    /// The kind does not have it, and a rule says that it does.
    False,
}

/// One effect that a kind has, or that the schemas give it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The kind's true name.
    pub kind: String,
    /// Its markers.
    pub markers: String,
    /// A trait, such as `unlock`, or `aura`.
    pub effect: String,
    /// How the schemas stand on it.
    pub standing: Standing,
    /// The rule with the most trials, and its evidence; empty if there is none.
    pub rule: String,
}

/// The effects of each kind that `life` places, against the rules that are likelier than not.
///
/// A rule counts by its effect. Whether its conditions are right is for the probes to say.
pub fn findings(schemas: &Schemas, life: &Life) -> Vec<Finding> {
    let rules = schemas.rules(&symbol_name);
    let believed = rules.iter().filter(|rule| rule.chance > 0.5);
    let claims: Vec<_> = believed
        .filter_map(|rule| Some((claim(rule, &life.deal().colours)?, rule)))
        .collect();
    let placed = life.truth().into_iter().filter(|kind| kind.placed);
    placed.flat_map(|kind| of_kind(&kind, &claims)).collect()
}

fn of_kind(kind: &DealtKind, claims: &[(&'static str, &Rule)]) -> Vec<Finding> {
    let is_about = |rule: &Rule, marker: &Marker| rule.subjects.contains(&symbol(marker.triple()));
    let markers = || kind.training.iter();
    let claims = || (claims.iter()).filter(|(_, rule)| markers().any(|it| is_about(rule, it)));
    let traits = kind.traits.iter().map(|(_, name)| name);
    let mut effects: Vec<_> = traits.filter(|&name| name != RESIST).collect();
    effects.extend(kind.patch.filter(|it| it.follows).map(|_| AURA));
    let true_count = effects.len();
    for (effect, _) in claims() {
        if !effects.contains(effect) {
            effects.push(effect);
        }
    }
    let finding = |(number, effect): (usize, &str)| {
        let rules = || claims().filter(|it| it.0 == effect).map(|it| it.1);
        let known = markers().filter(|it| rules().any(|rule| is_about(rule, it)));
        let worded = |it: &Rule| {
            let (conditions, effect) = (&it.conditions, &it.effect);
            format!(
                "{conditions} -> {effect}; {}/{} trials",
                it.worked, it.tried
            )
        };
        Finding {
            kind: kind.name.clone(),
            markers: Vec::from_iter(markers().map(Marker::to_string)).join(", "),
            effect: effect.into(),
            standing: match known.count() {
                _ if number >= true_count => Standing::False,
                0 => Standing::Missed,
                count if count < kind.training.len() => Standing::Partly,
                _ => Standing::Found,
            },
            rule: (rules().max_by_key(|it| it.tried).map(worded)).unwrap_or_default(),
        }
    };
    effects.into_iter().enumerate().map(finding).collect()
}

/// The effect that a rule gives its subjects, if it is one that a kind can have.
fn claim(rule: &Rule, colours: &Colours) -> Option<&'static str> {
    let Some((from, to)) = rule.change else {
        let wordings = [
            ("is taken", "carry"),
            ("is shifted", "push"),
            ("draws ", "attract"),
            ("blocks the sight", "screen"),
        ];
        let found = wordings.iter().find(|it| rule.effect.starts_with(it.0));
        return found.map(|it| it.1);
    };
    let [before, after] = [from, to].map(symbol_name);
    match before.rsplit(' ').next()? {
        "door" if before.starts_with(colours.gate.name()) => Some("toggle"),
        "door" => Some("unlock"),
        "lava" => Some("press"),
        "unseen" => Some("light"),
        "wall" => Some("reveal"),
        // A tint that stays where its object began is a stain, which the object does not cause.
        _ if after.ends_with("floor") && !rule.conditions.contains("began") => Some(AURA),
        _ => None,
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Found => "found",
            Self::Partly => "partly",
            Self::Missed => "missed",
            Self::False => "false",
        })
    }
}
