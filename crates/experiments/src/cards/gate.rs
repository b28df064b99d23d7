//! What a card must show.

use std::fmt;

use serde::{Deserialize, Serialize};

const FORMS: &str = "with spaces between its parts, write one like `mean drive.laps >= 1`, `every drive.laps >= 7.5`, \
                     `mean drive.laps - zero.laps > 0` or `iqm drive.laps >= 2 * zero.laps`";

/// Whether a gate is a target or a question.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GateKind {
    /// A target to reach.
    #[default]
    Ability,
    /// A test of a claim, which may fall either way.
    Comparison,
}

/// Who set a gate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Column {
    /// The authors of the work that the card repeats.
    Original,
    /// The card's author.
    #[default]
    Ours,
}

/// One thing that a card must show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    /// What it shows, in words.
    pub name: String,
    /// The sentence that decides it, such as `every drive.laps >= 7.5`.
    pub(super) test: Test,
    /// Whether it is a target or a question.
    #[serde(default)]
    pub kind: GateKind,
    /// Who set it.
    #[serde(default)]
    pub column: Column,
    /// What the original found, in words.
    #[serde(default)]
    pub original: Option<String>,
}

impl Gate {
    /// The sentence that decides it, such as `every drive.laps >= 7.5`.
    pub fn test(&self) -> &str {
        &self.test.text
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct Test {
    text: String,
    pub across: Across,
    pub subject: Term,
    pub against: Against,
    pub relation: Relation,
    pub threshold: f64,
}

/// How the seeds are summed up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Across {
    Mean,
    InterquartileMean,
    Every,
}

/// One arm's metric.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Term {
    pub arm: String,
    pub metric: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Against {
    Nothing,
    Difference(Term),
    Ratio(Term),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Relation {
    pub above: bool,
    strictly: bool,
}

impl Relation {
    pub fn holds(self, value: f64, threshold: f64) -> bool {
        match value == threshold {
            true => !self.strictly,
            false if self.above => value > threshold,
            false => value < threshold,
        }
    }
}

impl Test {
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        let other = match &self.against {
            Against::Nothing => None,
            Against::Difference(other) | Against::Ratio(other) => Some(other),
        };
        [&self.subject].into_iter().chain(other)
    }
}

impl TryFrom<String> for Test {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let words: Vec<_> = text.split_whitespace().collect();
        let (across, subject, against, relation, number) = match words[..] {
            [across, a, is, number] => (across, a, Against::Nothing, is, number),
            [across, a, "-", b, is, number] => {
                (across, a, Against::Difference(term(b)?), is, number)
            }
            [across, a, is, number, "*", b] => (across, a, Against::Ratio(term(b)?), is, number),
            _ => return Err(format!("this is not a test; {FORMS}")),
        };
        let across = match (across, &against) {
            ("mean", _) => Across::Mean,
            ("iqm", _) => Across::InterquartileMean,
            ("every", Against::Ratio(_)) => {
                return Err("a ratio is of `mean` or `iqm`, not `every`".into());
            }
            ("every", _) => Across::Every,
            _ => {
                return Err(format!(
                    "a test starts with `mean`, `iqm` or `every`, not `{across}`"
                ));
            }
        };
        if !["<", "<=", ">", ">="].contains(&relation) {
            return Err(format!(
                "a test compares with `<`, `<=`, `>` or `>=`, not `{relation}`"
            ));
        }
        let threshold = number.parse().ok().filter(|it: &f64| it.is_finite());
        Ok(Self {
            across,
            subject: term(subject)?,
            against,
            relation: Relation {
                above: relation.starts_with('>'),
                strictly: !relation.ends_with('='),
            },
            threshold: threshold.ok_or_else(|| format!("`{number}` is not a number; {FORMS}"))?,
            text: words.join(" "),
        })
    }
}

fn term(word: &str) -> Result<Term, String> {
    let parts = word.split_once('.');
    let (arm, metric) = parts.ok_or_else(|| format!("write `{word}` as ARM.METRIC"))?;
    Ok(Term {
        arm: arm.into(),
        metric: metric.into(),
    })
}

impl From<Test> for String {
    fn from(test: Test) -> Self {
        test.text
    }
}

impl fmt::Display for GateKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Ability => "ability",
            Self::Comparison => "comparison",
        })
    }
}
