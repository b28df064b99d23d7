//! Splits one line into words and hands them out.

use std::ops::Range;
use std::sync::Arc;

use super::error::{Source, WantsError, did_you_mean};
use super::{MAX_NUMBER, Sense, Total};

/// Words that people try, and what the language says instead.
const SYNONYMS: &[(&str, &str)] = &[
    (">", "above"),
    (">=", "above"),
    ("over", "above"),
    ("<", "below"),
    ("<=", "below"),
    ("under", "below"),
    ("maintain", "keep"),
    ("avoid", "never"),
    ("maximise", "grow"),
    ("maximize", "grow"),
    ("increase", "grow"),
    ("get", "reach"),
];

#[derive(Clone, Debug)]
pub(super) struct Word {
    pub text: String,
    span: Range<usize>,
    quoted: bool,
}

pub(super) struct Words {
    pub source: Arc<Source>,
    words: Vec<Word>,
    next: usize,
}

impl Words {
    pub fn new(source: Source) -> Result<Self, WantsError> {
        let source = Arc::new(source);
        let text = &source.text;
        let mut words = Vec::new();
        let mut chars = text.char_indices().peekable();
        while let Some((start, first)) = chars.next() {
            let mut word = String::new();
            match first {
                '#' => break,
                _ if first.is_whitespace() => continue,
                '(' | ')' => word.push(first),
                '"' => loop {
                    match chars.next() {
                        Some((_, '"')) => break,
                        Some((_, '\\')) => word.extend(chars.next().map(|(_, c)| c)),
                        Some((_, c)) => word.push(c),
                        None => {
                            let span = start..text.len();
                            return Err(source.error(
                                span,
                                "this quote never closes",
                                "add a `\"`",
                            ));
                        }
                    }
                },
                _ => {
                    word.push(first);
                    while let Some((_, c)) = chars.next_if(|&(_, c)| !ends_word(c)) {
                        word.push(c);
                    }
                }
            }
            let end = chars.peek().map_or(text.len(), |&(at, _)| at);
            words.push(Word {
                text: word,
                span: start..end,
                quoted: first == '"',
            });
        }
        Ok(Self {
            source,
            words,
            next: 0,
        })
    }

    pub fn is_done(&self) -> bool {
        self.next == self.words.len()
    }

    /// Whether the next word is one of `keywords`, in any case.
    pub fn is_at(&self, keywords: &[&str]) -> bool {
        let word = self.words.get(self.next).filter(|word| !word.quoted);
        word.is_some_and(|word| {
            keywords
                .iter()
                .any(|key| word.text.eq_ignore_ascii_case(key))
        })
    }

    /// Takes the next word if it is `keyword`.
    pub fn take(&mut self, keyword: &str) -> bool {
        let found = self.is_at(&[keyword]);
        self.next += usize::from(found);
        found
    }

    /// Takes the next word, which must be one of `keywords`.
    pub fn choose(&mut self, keywords: &[&'static str]) -> Result<&'static str, WantsError> {
        if let Some(keyword) = keywords.iter().find(|keyword| self.take(keyword)) {
            return Ok(keyword);
        }
        let list = keywords
            .iter()
            .map(|keyword| format!("`{keyword}`"))
            .collect::<Vec<_>>();
        let expected = format!("expected {}", list.join(" or "));
        let Some(word) = self.words.get(self.next) else {
            return Err(self.error_ahead("the line ends too soon", expected));
        };
        let synonym = SYNONYMS.iter().find(|(tried, meant)| {
            word.text.eq_ignore_ascii_case(tried) && keywords.contains(meant)
        });
        let meant = synonym.map_or(&*word.text, |&(_, meant)| meant);
        let help = did_you_mean(meant, keywords.iter().copied()).unwrap_or(expected);
        Err(self.error_ahead(format!("`{}` does not belong here", word.text), help))
    }

    pub fn name(&mut self, what: &str) -> Result<String, WantsError> {
        match self.words.get(self.next) {
            Some(word)
                if !word.text.is_empty() && (word.quoted || !word.text.contains(ends_word)) =>
            {
                self.next += 1;
                Ok(word.text.clone())
            }
            _ => Err(self.error_ahead(format!("{what} is missing"), format!("write {what} here"))),
        }
    }

    pub fn sense(&mut self) -> Result<Sense, WantsError> {
        let name = self.name("the name of a sense")?;
        if !self.take("(") {
            return Ok(Sense { name, total: None });
        }
        self.next -= 2;
        let total = match self.choose(&["gained", "spent"])? {
            "gained" => Total::Gained,
            _ => Total::Spent,
        };
        self.next += 1;
        let name = self.name("the name of a sense")?;
        self.choose(&[")"])?;
        Ok(Sense {
            name,
            total: Some(total),
        })
    }

    pub fn number(&mut self) -> Result<f64, WantsError> {
        let Some(word) = self.words.get(self.next) else {
            return Err(self.error_ahead("a number is missing", "write one here, such as 0.5"));
        };
        // Word processors turn a hyphen into a minus sign or a dash.
        let text = word.text.replace(['−', '–'], "-");
        let is_number = |text: &str| text.parse::<f64>().is_ok();
        let help = match text.parse::<f64>() {
            Ok(number) if number.abs() <= MAX_NUMBER => {
                self.next += 1;
                return Ok(number);
            }
            Ok(_) => format!("write a finite number, no larger than {MAX_NUMBER:e}"),
            Err(_) if is_number(text.trim_end_matches([',', ';'])) => {
                "leave out the punctuation after it".into()
            }
            Err(_) if text.contains(',') && is_number(&text.replace([',', '.'], "")) => format!(
                "a comma is ambiguous: for a decimal comma write a point, as in {}; \
                 write thousands with no separator",
                text.replace('.', "").replacen(',', ".", 1).replace(',', "")
            ),
            Err(_) => "write a plain number in the sense's own units, such as 0.5".into(),
        };
        Err(self.error_ahead(format!("`{}` is not a number", word.text), help))
    }

    /// A number above 0, given for `option`.
    pub fn positive(&mut self, option: &str) -> Result<f64, WantsError> {
        let number = self.number()?;
        if number > 0.0 {
            return Ok(number);
        }
        let help = match option {
            "weight" => "use a weight above 0, or delete the want",
            "by" => "use a rung above 0; to want less of a sense, write `reach SENSE below N`",
            _ => "use a number above 0",
        };
        Err(self.error_behind(format!("`{option}` cannot be {number}"), help))
    }

    /// A whole number from 1 to `most`, given for `option`.
    pub fn count(&mut self, option: &str, most: u64) -> Result<u64, WantsError> {
        let number = self.number()?;
        if number.fract() == 0.0 && (1.0..=most as f64).contains(&number) {
            return Ok(number as u64);
        }
        let help = format!("use a whole number from 1 to {most}");
        Err(self.error_behind(format!("`{option}` cannot be {number}"), help))
    }

    /// An error at the word just taken.
    pub fn error_behind(&self, problem: impl Into<String>, help: impl Into<String>) -> WantsError {
        self.source
            .error(self.words[self.next - 1].span.clone(), problem, help)
    }

    /// An error at the next word, or just past the last.
    fn error_ahead(&self, problem: impl Into<String>, help: impl Into<String>) -> WantsError {
        let end = self.words.last().map_or(0, |word| word.span.end);
        let span = self
            .words
            .get(self.next)
            .map_or(end..end, |word| word.span.clone());
        self.source.error(span, problem, help)
    }
}

pub(super) fn ends_word(c: char) -> bool {
    c.is_whitespace() || matches!(c, '(' | ')' | '#' | '"')
}
