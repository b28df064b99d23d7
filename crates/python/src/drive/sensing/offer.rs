//! Lists the senses that an environment offers, for wants to be matched against.

use std::collections::HashSet;

use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyList, PyMapping, PyString, PyTuple};
use serde::{Deserialize, Serialize};

use super::numbers::{number, position};
use super::path::{OBSERVATION, indices, is_observation};
use super::scene::FINAL_KEYS;

/// The elements of a larger array are offered only to a want that names them.
pub(super) const MOST_ELEMENTS_LISTED: usize = 4096;
/// These two bound the search of an info that is huge or holds itself.
pub(super) const MOST_VALUES: usize = 100_000;
pub(super) const MOST_DEPTH: usize = 12;

#[derive(Clone, Serialize, Deserialize)]
enum Leaf {
    Number,
    Array(Vec<usize>),
    /// Offered only by name, so that the error can show what it held.
    Other,
}

/// The names on offer, from channels, declarations and values that have been seen.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Offer {
    leaves: Vec<(String, Leaf)>,
}

impl Offer {
    /// Adds channels, or paths that the environment declares.
    pub fn declare(&mut self, names: impl IntoIterator<Item = String>) {
        self.leaves
            .extend(names.into_iter().map(|name| (name, Leaf::Number)));
    }

    /// Adds the paths into one environment's observation.
    pub fn survey_observation(&mut self, obs: &Bound<'_, PyAny>) -> PyResult<()> {
        self.survey(OBSERVATION, obs, |_| true)
    }

    /// Adds the paths into one environment's info.
    pub fn survey_info(&mut self, info: &Bound<'_, PyAny>) -> PyResult<()> {
        self.survey("", info, |name| !is_observation(name))
    }

    /// Adds the paths into one row of a log, where `obs` is a column like any other.
    pub fn survey_record(&mut self, record: &Bound<'_, PyAny>) -> PyResult<()> {
        self.survey("", record, |_| true)
    }

    fn survey(
        &mut self,
        root: &str,
        value: &Bound<'_, PyAny>,
        admits: fn(&str) -> bool,
    ) -> PyResult<()> {
        let mut found = walk(root, value)?;
        let known: HashSet<&str> = self.leaves.iter().map(|(name, _)| name.as_str()).collect();
        found.retain(|(name, _)| !name.is_empty() && admits(name) && !known.contains(&**name));
        self.leaves.append(&mut found);
        Ok(())
    }

    /// The names to resolve against, for wants that mention `senses`.
    pub fn names(&self, senses: &[&str]) -> Vec<String> {
        let means = |sense: &str, path: &str| {
            path.strip_suffix(sense)
                .is_some_and(|start| start.is_empty() || start.ends_with('.'))
        };
        let mut leaves: Vec<_> = self.leaves.iter().collect();
        leaves.sort_by_key(|(name, leaf)| (is_observation(name), matches!(leaf, Leaf::Array(_))));
        let mut names = Vec::new();
        for (path, leaf) in leaves {
            let is_named = || senses.iter().any(|sense| means(sense, path));
            let size = match leaf {
                Leaf::Number => 1,
                Leaf::Array(shape) => shape.iter().product(),
                Leaf::Other => 0,
            };
            if size == 1 || is_named() {
                names.push(path.clone());
            }
            let Leaf::Array(shape) = leaf else { continue };
            if (2..=MOST_ELEMENTS_LISTED).contains(&size) {
                names.extend((0..size).map(|flat| format!("{path}{}", brackets(flat, shape))));
            }
            let splits = senses
                .iter()
                .flat_map(|sense| sense.match_indices('[').map(|(at, _)| sense.split_at(at)));
            for (array, index) in splits {
                if means(array, path) && is_element(index, shape) {
                    names.push(format!("{path}{index}"));
                }
            }
        }
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        names
    }
}

fn is_element(brackets: &str, shape: &[usize]) -> bool {
    indices(brackets).is_some_and(|index| {
        let mut axes = index.iter().zip(shape);
        index.len() == shape.len() && axes.all(|(&it, &length)| position(it, length).is_some())
    })
}

fn brackets(mut flat: usize, shape: &[usize]) -> String {
    let mut index = vec![String::new(); shape.len()];
    for (place, length) in index.iter_mut().zip(shape).rev() {
        *place = (flat % length).to_string();
        flat /= length;
    }
    format!("[{}]", index.join(","))
}

type Place<'py> = (String, Bound<'py, PyAny>);

/// Every path under `root`, a level at a time, so that a huge branch cannot hide its neighbours.
fn walk(root: &str, value: &Bound<'_, PyAny>) -> PyResult<Vec<(String, Leaf)>> {
    let (mut found, mut level) = (Vec::new(), vec![(root.to_string(), value.clone())]);
    for _ in 0..MOST_DEPTH {
        let mut next = Vec::new();
        for (path, value) in level {
            if found.len() + next.len() < MOST_VALUES {
                add_children(&path, &value, &mut next)?;
            }
            found.push((path, leaf(&value)));
        }
        level = next;
    }
    Ok(found)
}

fn sequence_length(value: &Bound<'_, PyAny>) -> Option<usize> {
    let is_sequence = value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>();
    is_sequence.then(|| value.len().ok()).flatten()
}

fn add_children<'py>(
    path: &str,
    value: &Bound<'py, PyAny>,
    children: &mut Vec<Place<'py>>,
) -> PyResult<()> {
    if let Ok(mapping) = value.cast::<PyMapping>() {
        for item in mapping.items()? {
            let (key, child): (Bound<'_, PyAny>, _) = item.extract()?;
            let path = match key.cast::<PyString>().map(ToString::to_string) {
                Ok(key) if !path.is_empty() => format!("{path}.{key}"),
                Ok(key) if !FINAL_KEYS.contains(&&*key) => key,
                Err(_) if key.is_instance_of::<PyInt>() && !path.is_empty() => {
                    format!("{path}[{key}]")
                }
                _ => continue,
            };
            children.push((path, child));
        }
    } else if sequence_length(value).is_some_and(|length| length <= MOST_ELEMENTS_LISTED) {
        for (index, child) in value.try_iter()?.enumerate() {
            children.push((format!("{path}[{index}]"), child?));
        }
    }
    Ok(())
}

fn leaf(value: &Bound<'_, PyAny>) -> Leaf {
    match (sequence_length(value), value.cast::<PyUntypedArray>()) {
        (Some(length), _) if length > MOST_ELEMENTS_LISTED => Leaf::Array(vec![length]),
        (_, Ok(array)) if b"biuf".contains(&array.dtype().kind()) => {
            Leaf::Array(array.shape().to_vec())
        }
        _ if value.cast::<PyMapping>().is_ok() => Leaf::Other,
        (Some(_), _) => Leaf::Other,
        _ if number(value).is_ok() => Leaf::Number,
        (_, Ok(_)) => Leaf::Other,
        _ => {
            // Tensors of other libraries are indexed through Python.
            let shape = value.getattr("shape").and_then(|shape| shape.extract());
            let shape = shape.ok().filter(|it: &Vec<usize>| !it.is_empty());
            shape.map_or(Leaf::Other, Leaf::Array)
        }
    }
}
