//! Mistakes in wants, shown at their line.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// Characters of a long line shown on each side of the mistake's start.
const CONTEXT: usize = 100;

/// The line that a want came from.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Source {
    pub origin: Arc<str>,
    pub line: usize,
    pub text: String,
}

impl Source {
    /// An error at a span of bytes.
    pub(super) fn error(
        self: &Arc<Self>,
        span: Range<usize>,
        problem: impl Into<String>,
        help: impl Into<String>,
    ) -> WantsError {
        WantsError {
            place: Some((self.clone(), span)),
            ..WantsError::general(problem, help)
        }
    }

    /// An error at the first place where `word` stands, or else at the whole line.
    pub(crate) fn error_at(
        self: &Arc<Self>,
        word: &str,
        problem: impl Into<String>,
        help: impl Into<String>,
    ) -> WantsError {
        let code = self.text.split('#').next().unwrap_or_default().trim_end();
        let starts_word = |&(at, _): &(usize, &str)| !code[..at].ends_with(char::is_alphanumeric);
        let span = match code.match_indices(word).find(starts_word) {
            Some((at, _)) if !word.is_empty() => at..at + word.len(),
            _ => code.len() - code.trim_start().len()..code.len(),
        };
        self.error(span, problem, help)
    }
}

/// A mistake in wants. It prints the line, a pointer and a suggestion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WantsError {
    problem: String,
    help: String,
    place: Option<(Arc<Source>, Range<usize>)>,
}

impl WantsError {
    pub(crate) fn general(problem: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            problem: problem.into(),
            help: help.into(),
            place: None,
        }
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.place.as_ref().map(|(source, _)| source.line)
    }
}

impl fmt::Display for WantsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let problem = printable(&self.problem, 4 * CONTEXT);
        match &self.place {
            None => writeln!(f, "{problem}")?,
            Some((source, span)) => {
                let column = source.text[..span.start].chars().count();
                let hidden = column.saturating_sub(CONTEXT);
                let rest: String = source.text.chars().skip(hidden).collect();
                let width = source.text[span.clone()].chars().count().clamp(1, CONTEXT);
                writeln!(f, "{}, line {}: {problem}", source.origin, source.line)?;
                writeln!(f, "    {}", printable(&rest, 2 * CONTEXT))?;
                writeln!(
                    f,
                    "    {}{}",
                    " ".repeat(column - hidden),
                    "^".repeat(width)
                )?;
            }
        }
        write!(f, "  help: {}", printable(&self.help, 6 * CONTEXT))
    }
}

impl std::error::Error for WantsError {}

/// Control characters would move the pointer, or the terminal's cursor.
fn printable(text: &str, limit: usize) -> String {
    text.chars()
        .take(limit)
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect()
}

/// Asks whether `word` is a slip for one of the choices, if any is near enough.
pub fn did_you_mean<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let word: String = word.to_lowercase().chars().take(CONTEXT).collect();
    let likeness = |choice: &str| {
        let last_part = choice.rsplit('.').next().unwrap_or(choice);
        let like = |text: &str| strsim::normalized_damerau_levenshtein(&word, &text.to_lowercase());
        like(choice).max(like(last_part))
    };
    let scored = choices.into_iter().map(|choice| (likeness(choice), choice));
    let best = scored
        .filter(|&(score, _)| score >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, choice)| format!("did you mean `{choice}`?"))
}
