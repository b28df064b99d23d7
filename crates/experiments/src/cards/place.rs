//! Places in a card, so that a mistake can be shown at its line.

use std::fmt::Display;
use std::ops::Range;

use iga_drive::Wants;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::CardText;
use crate::Error;

/// The most characters of a line that an error shows.
const WIDEST: usize = 200;

/// A value in a card, named by the keys that lead to it. An array's keys are its indices.
#[derive(Clone, Debug)]
pub(super) struct Place<'a> {
    pub text: &'a CardText,
    keys: Vec<String>,
}

impl<'a> Place<'a> {
    pub fn root(text: &'a CardText) -> Self {
        Self {
            text,
            keys: Vec::new(),
        }
    }

    pub fn at(&self, key: impl ToString) -> Self {
        let mut inner = self.clone();
        inner.keys.push(key.to_string());
        inner
    }

    /// The value here, without the keys that something else reads.
    pub fn read<T: DeserializeOwned>(&self, others: &[&str]) -> Result<T, Error> {
        let mut value = self.value()?;
        if let DeValue::Table(table) = value.get_mut() {
            for &key in others {
                table.remove(key);
            }
        }
        T::deserialize(ValueDeserializer::from(value)).map_err(|cause| self.explain(&cause))
    }

    /// Wants that are written here, whose mistakes give the card's own line numbers.
    pub fn wants(&self, text: &str) -> Result<Wants, Error> {
        let (before, rest) = self.text.toml.split_at(self.value()?.span().start);
        // TOML drops a newline that comes straight after the opening quotes.
        let dropped = rest.trim_start_matches(['"', '\'']).starts_with('\n');
        let above = "\n".repeat(before.matches('\n').count() + usize::from(dropped));
        Ok(Wants::parse_named(&(above + text), &self.text.path)?)
    }

    /// A mistake here, or at the nearest table around here that the card does have.
    pub fn error(&self, problem: impl Display) -> Error {
        match self.value() {
            Ok(value) => self.show(value.span(), &problem.to_string()),
            Err(error) => error,
        }
    }

    /// Refuses a name that could not be a word of a gate and of a folder's name.
    pub fn check_name(&self) -> Result<(), Error> {
        let name = self.keys.last().map_or("", String::as_str);
        let fits = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
        if (1..=64).contains(&name.len()) && name.chars().all(fits) {
            return Ok(());
        }
        Err(self.error(format!(
            "`{name}` cannot be a name; use up to 64 small letters, digits, `-` and `_`"
        )))
    }

    fn value(&self) -> Result<Spanned<DeValue<'a>>, Error> {
        let table = DeTable::parse(&self.text.toml).map_err(|cause| self.explain(&cause))?;
        let root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        let mut value = &root;
        for key in &self.keys {
            let by_index = || value.get_ref().get(key.parse::<usize>().ok()?);
            match value.get_ref().get(key).or_else(by_index) {
                Some(inner) => value = inner,
                None => break,
            }
        }
        Ok(value.clone())
    }

    fn explain(&self, cause: &toml::de::Error) -> Error {
        self.show(cause.span().unwrap_or_default(), cause.message())
    }

    fn show(&self, span: Range<usize>, problem: &str) -> Error {
        let CardText { path, toml, .. } = self.text;
        let (before, rest) = toml.split_at(toml.floor_char_boundary(span.start));
        let start = before.rsplit('\n').next().unwrap_or_default();
        let end = rest.split('\n').next().unwrap_or_default();
        let printable = |c: char| if c.is_control() { ' ' } else { c };
        let line: String = start
            .chars()
            .chain(end.chars())
            .take(WIDEST)
            .map(printable)
            .collect();
        let marked = &end[..end.floor_char_boundary(span.len())];
        let help = (marked.chars().find(|&it| is_typeset(it))).map_or(String::new(), |it| {
            let code = u32::from(it);
            format!("\n  help: `{it}` is U+{code:04X}, as a word processor writes it; retype it")
        });
        let marked = marked.chars().count();
        let column = start.chars().count().min(WIDEST);
        Error::Refused(format!(
            "{path}, line {}: {}\n    {line}\n    {}{}{help}",
            before.matches('\n').count() + 1,
            with_suggestion(problem),
            " ".repeat(column),
            "^".repeat(marked.min(WIDEST - column).max(1)),
        ))
    }
}

/// Whether it only looks like a space, a minus or a quote.
fn is_typeset(c: char) -> bool {
    !c.is_ascii() && (c.is_whitespace() || "–—−‘’“”".contains(c))
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`".
fn with_suggestion(problem: &str) -> String {
    let reword = |(opening, thing): (&str, &str)| {
        let (start, rest) = problem.split_once(opening)?;
        let (word, rest) = rest.split_once('`')?;
        let (expected, _) = rest.split_once(" in `").unwrap_or((rest, ""));
        let choices = choose_from(word, expected.split('`').skip(1).step_by(2));
        Some(format!("{start}there is no {thing} `{word}`; {choices}"))
    };
    let forms = [("unknown field `", "key"), ("unknown variant `", "choice")];
    let reworded = forms.into_iter().find_map(reword);
    reworded.unwrap_or_else(|| {
        let whole = "expected a whole number from 0 up, written out without quotes, such as 1_000";
        problem
            .replace("missing field", "this needs the key")
            .replace("expected u64", whole)
            .replace("expected u32", whole)
            .replace("expected usize", whole)
    })
}

/// The way out of an unknown name: the choice that it is a slip for, or else all of them.
pub fn choose_from(word: &str, choices: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let choices: Vec<String> = choices.into_iter().map(|it| it.as_ref().into()).collect();
    if choices.is_empty() {
        return "there are none to choose from".into();
    }
    iga_drive::did_you_mean(word, choices.iter().map(String::as_str))
        .unwrap_or_else(|| format!("choose from: {}", choices.join(", ")))
}
