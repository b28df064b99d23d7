//! `count` lines, which define senses of their own from what an agent sees and does.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use super::error::{Source, did_you_mean};
use super::resolve::list;
use super::words::Words;
use super::{Rungs, Verb, Wants, WantsError, quote_sense};

const MAX_COUNTS: usize = 1_000;

/// How a field of the observation differs after a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// More of its cells show this value.
    Gains(String),
    /// Fewer do.
    Loses(String),
    /// Its amount is greater.
    Rises,
    /// Its amount is smaller.
    Falls,
}

/// A kind of step. It prints as the part of a `count` line after the name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occasion {
    /// The step takes one of these actions.
    pub actions: Vec<String>,
    /// The field of the observation that changes.
    pub field: String,
    /// How it changes.
    pub change: Change,
    /// A field, and a value that it must show before the step.
    pub context: Option<(String, String)>,
}

/// A sense that counts the steps of one kind in a life. It prints as its line of text.
///
/// Whoever steps the world does the counting, and offers the drive the result like any sense.
#[derive(Clone, Debug)]
pub struct Count {
    /// The sense's name.
    pub name: String,
    /// What it counts.
    pub occasion: Occasion,
    source: Arc<Source>,
}

impl Count {
    /// What any `count` line means, in plain words.
    pub const MEANING: &str =
        "A sense that starts each life at 0, and rises by 1 on each such step.";

    /// The place of `word` among `choices`, or an error at it that says `there is no {what}`.
    pub fn find<S: AsRef<str>>(
        &self,
        word: &str,
        what: &str,
        choices: &[S],
    ) -> Result<usize, WantsError> {
        let choices: Vec<&str> = choices.iter().map(AsRef::as_ref).collect();
        let place = choices.iter().position(|&choice| choice == word);
        place.ok_or_else(|| {
            let help = match did_you_mean(word, choices.iter().copied()) {
                Some(question) => question,
                None if choices.is_empty() => "this world has none to choose from".into(),
                None => list(&choices),
            };
            self.mistake(word, format!("there is no {what} called `{word}`"), help)
        })
    }

    /// An error at a word of its line.
    pub fn mistake(
        &self,
        word: &str,
        problem: impl Into<String>,
        help: impl Into<String>,
    ) -> WantsError {
        let text = &self.source.text;
        let is_whole = |&(at, _): &(usize, &str)| {
            let is_edge = |c: Option<char>| c.is_none_or(super::words::ends_word);
            is_edge(text[..at].chars().next_back())
                && is_edge(text[at + word.len()..].chars().next())
        };
        match text.match_indices(word).find(is_whole) {
            Some((at, _)) => self.source.error(at..at + word.len(), problem, help),
            None => self.source.error_at("", problem, help),
        }
    }

    /// Reads the rest of a line that starts with `count`.
    pub(super) fn parse(words: &mut Words, earlier: &[Self]) -> Result<Self, WantsError> {
        let name = words.name("a name for the counter")?;
        if name.contains('*') || earlier.iter().any(|count| count.name == name) {
            let problem = match name.contains('*') {
                true => "a counter's name cannot hold a `*`".into(),
                false => format!("`{name}` is counted on an earlier line"),
            };
            return Err(words.error_behind(problem, "give this counter another name"));
        }
        if earlier.len() == MAX_COUNTS {
            let problem = format!("there are more than the limit of {MAX_COUNTS} counters");
            return Err(words.error_behind(problem, "use fewer counters"));
        }
        words.choose(&["after"])?;
        let mut actions = vec![words.name("an action")?];
        while words.choose(&["when", "or"])? == "or" {
            actions.push(words.name("an action")?);
        }
        let field = words.name("a field of the observation")?;
        let change = match words.choose(&["gains", "loses", "rises", "falls"])? {
            "gains" => Change::Gains(words.name("a value")?),
            "loses" => Change::Loses(words.name("a value")?),
            "rises" => Change::Rises,
            _ => Change::Falls,
        };
        let mut context = None;
        if !words.is_done() {
            words.choose(&["while"])?;
            let field = words.name("a field of the observation")?;
            words.choose(&["is"])?;
            context = Some((field, words.name("a value")?));
        }
        if !words.is_done() {
            let extra = words.name("the end of the line")?;
            return Err(words.error_behind(
                format!("`{extra}` does not belong here"),
                "a counter has one `while`; what it is worth goes on its `grow` line",
            ));
        }
        Ok(Self {
            name,
            occasion: Occasion {
                actions,
                field,
                change,
                context,
            },
            source: words.source.clone(),
        })
    }
}

impl Wants {
    /// The senses that its `count` lines define.
    pub fn counts(&self) -> &[Count] {
        &self.counts
    }

    /// Refuses a `grow` that would pay for every repeat of a counted step.
    pub(super) fn check_counted(&self) -> Result<(), WantsError> {
        for want in self.iter().filter(|want| want.verb == Verb::Grow) {
            let name = &want.conditions[0].sense.name;
            let is_endless = want.growth.up_to.is_none() && want.growth.rungs == Rungs::Equal;
            if is_endless && self.counts.iter().any(|count| count.name == *name) {
                return Err(want.source.error_at(
                    "",
                    format!("a loop could raise `{name}` for ever"),
                    "add `once`, `fading` or `up to N`",
                ));
            }
        }
        Ok(())
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gains(value) => write!(f, "gains {}", quote_sense(value)),
            Self::Loses(value) => write!(f, "loses {}", quote_sense(value)),
            Self::Rises => f.write_str("rises"),
            Self::Falls => f.write_str("falls"),
        }
    }
}

impl Display for Occasion {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let actions: Vec<_> = self.actions.iter().map(|it| quote_sense(it)).collect();
        let (actions, field) = (actions.join(" or "), quote_sense(&self.field));
        write!(f, "after {actions} when {field} {}", self.change)?;
        self.context.iter().try_for_each(|(field, value)| {
            write!(f, " while {} is {}", quote_sense(field), quote_sense(value))
        })
    }
}

impl Display for Count {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "count {} {}", quote_sense(&self.name), self.occasion)
    }
}
