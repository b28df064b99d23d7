//! Notices a key that a `*` would have matched, had it been there when the `*` was expanded.

use std::collections::HashSet;
use std::fmt::Write;

use iga_drive::{Wants, quote_sense};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyList, PyMapping, PyString, PyTuple};
use serde::{Deserialize, Serialize};

use super::offer::{MOST_DEPTH, MOST_ELEMENTS_LISTED, MOST_VALUES, Offer};
use super::path::is_observation;
use super::scene::{FINAL_KEYS, View};
use crate::drive::error::ReadingError;

/// A pattern over the info, and the names that it became.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Star {
    pub pattern: String,
    pub matched: Vec<String>,
}

impl Star {
    /// The star of a sense as written, if it is one that an info can outgrow.
    pub fn of(sense: &str, offered: &[String]) -> Option<Self> {
        (sense.contains('*') && !is_observation(sense)).then(|| Self {
            pattern: sense.into(),
            matched: matches(sense, offered),
        })
    }
}

fn matches(pattern: &str, names: &[String]) -> Vec<String> {
    let wants = Wants::parse(&format!("grow {}", quote_sense(pattern)));
    let each = wants.and_then(|it| it.resolve(names)).unwrap_or_default();
    each.senses().into_iter().map(String::from).collect()
}

/// Looks at each info for one star's latecomers.
pub(crate) struct Lookout {
    pattern: String,
    /// The text before the first `*`.
    start: String,
    /// Where the matches are all the keys of one dict, its length alone shows that none is new.
    whole: Option<Whole>,
    /// Paths that are read, or have been found to be no match.
    known: HashSet<String>,
}

struct Whole {
    keys: Vec<Py<PyString>>,
    length: usize,
    /// A Gymnasium vector's dict has such a mask beside every key.
    mask: Py<PyString>,
}

impl Whole {
    fn of(py: Python<'_>, star: &Star) -> Option<Self> {
        let stem = star.pattern.strip_suffix(".*")?;
        let key = |name: &'_ String| {
            let key = name.strip_prefix(stem)?.strip_prefix('.')?;
            (!key.contains(['.', '['])).then(|| key.to_string())
        };
        let keys: Vec<_> = star.matched.iter().map(key).collect::<Option<_>>()?;
        let text = |text: &str| PyString::intern(py, text).unbind();
        Some(Self {
            keys: stem.split('.').map(text).collect(),
            length: keys.len(),
            mask: text(&format!("_{}", keys.first()?)),
        })
    }

    fn is_unchanged(&self, info: &Bound<'_, PyAny>) -> Option<bool> {
        let mut dict = info.cast::<PyDict>().ok()?.clone();
        for key in &self.keys {
            dict = dict.get_item(key).ok()??.cast_into().ok()?;
        }
        let has_masks = dict.contains(&self.mask).ok()?;
        Some(dict.len() == self.length * (1 + usize::from(has_masks)))
    }
}

/// A search for paths that are not yet known.
struct Search {
    path: String,
    values_left: usize,
    strangers: Vec<String>,
}

impl Lookout {
    /// `senses` are those that wants read, by this star or by name.
    pub fn new(py: Python<'_>, star: &Star, senses: &[String]) -> Self {
        Self {
            pattern: star.pattern.clone(),
            start: star.pattern.split('*').next().unwrap_or_default().into(),
            whole: Whole::of(py, star),
            known: star.matched.iter().chain(senses).cloned().collect(),
        }
    }

    /// Refuses a latecomer in `rows` of a view that has `count`.
    pub fn check(&mut self, info: &View<'_>, rows: &[usize], count: usize) -> PyResult<()> {
        match info {
            _ if rows.is_empty() => Ok(()),
            View::One(values) | View::Stacked(values) => self.check_value(values, info, 0..count),
            View::Listed(_) => rows
                .iter()
                .try_for_each(|&row| self.check_value(&info.row(row)?, info, row..row + 1)),
        }
    }

    fn check_value(
        &mut self,
        value: &Bound<'_, PyAny>,
        info: &View<'_>,
        rows: std::ops::Range<usize>,
    ) -> PyResult<()> {
        if self.whole.as_ref().and_then(|it| it.is_unchanged(value)) == Some(true) {
            return Ok(());
        }
        let mut search = Search {
            path: String::with_capacity(64),
            values_left: MOST_VALUES,
            strangers: Vec::new(),
        };
        self.search(value, &mut search, 0)?;
        if search.strangers.is_empty() {
            return Ok(());
        }
        for row in rows {
            let mut offer = Offer::default();
            offer.survey_info(&info.row(row)?)?;
            let mut names = offer.names(&[]);
            names.retain(|name| !self.known.contains(name));
            if let Some(name) = matches(&self.pattern, &names).first() {
                let pattern = &self.pattern;
                return Err(ReadingError::new_err(format!(
                    "`{name}` has appeared in the info, but `{pattern}` was fixed before it did, \
                     so no want would read it; give every key from the first reading on (0 where \
                     there is none), or list the senses to match in env.metadata[\"senses\"]"
                )));
            }
        }
        self.known.extend(search.strangers);
        Ok(())
    }

    fn search(&self, value: &Bound<'_, PyAny>, search: &mut Search, depth: usize) -> PyResult<()> {
        let length = search.path.len();
        let shared = length.min(self.start.len());
        let may_match = search.path.as_bytes()[..shared] == self.start.as_bytes()[..shared];
        if !may_match || depth == MOST_DEPTH || search.values_left == 0 {
            return Ok(());
        }
        search.values_left -= 1;
        if self.known.contains(&search.path) || value.is_none() {
            return Ok(());
        }
        let mut enter = |key: &Bound<'_, PyAny>, child: &Bound<'_, PyAny>| {
            if let Ok(key) = key.cast::<PyString>() {
                let key = key.to_string_lossy();
                if depth == 0 && FINAL_KEYS.contains(&&*key) {
                    return Ok(());
                }
                search.path.extend((depth > 0).then_some('.'));
                search.path.push_str(&key);
            } else if key.is_instance_of::<PyInt>() {
                write!(search.path, "[{key}]").expect("a string takes any text");
            } else {
                return Ok(());
            }
            let searched = self.search(child, search, depth + 1);
            search.path.truncate(length);
            searched
        };
        let is_sequence = value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>();
        if let Ok(dict) = value.cast::<PyDict>() {
            dict.iter().try_for_each(|(key, child)| enter(&key, &child))
        } else if let Ok(mapping) = value.cast::<PyMapping>() {
            let mut keys = mapping.keys()?.into_iter();
            keys.try_for_each(|key| enter(&key, &mapping.get_item(&key)?))
        } else if is_sequence && value.len()? <= MOST_ELEMENTS_LISTED {
            let mut children = value.try_iter()?.enumerate();
            children.try_for_each(|(index, child)| enter(&PyInt::new(value.py(), index), &child?))
        } else {
            search
                .strangers
                .extend((depth > 0).then(|| search.path.clone()));
            Ok(())
        }
    }
}
