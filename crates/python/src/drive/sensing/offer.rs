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
const MOST_ELEMENTS_LISTED: usize = 4096;
/// These two bound the search of an info that is huge or holds itself.
const MOST_VALUES: usize = 100_000;
const MOST_DEPTH: usize = 12;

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
        let mut found = Vec::new();
        walk(root.into(), value, 0, &mut found)?;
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

fn walk(
    path: String,
    value: &Bound<'_, PyAny>,
    depth: usize,
    found: &mut Vec<(String, Leaf)>,
) -> PyResult<()> {
    if found.len() >= MOST_VALUES {
        return Ok(());
    }
    let is_sequence = value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>();
    let leaf = if depth == MOST_DEPTH {
        Leaf::Other
    } else if let Ok(mapping) = value.cast::<PyMapping>() {
        for item in mapping.items()? {
            let (key, child): (Bound<'_, PyAny>, Bound<'_, PyAny>) = item.extract()?;
            let path = match key.cast::<PyString>().map(|key| key.to_string()) {
                Ok(key) if depth == 0 && FINAL_KEYS.contains(&&*key) => continue,
                Ok(key) if path.is_empty() => key,
                Ok(key) => format!("{path}.{key}"),
                Err(_) if key.is_instance_of::<PyInt>() && !path.is_empty() => {
                    format!("{path}[{key}]")
                }
                Err(_) => continue,
            };
            walk(path, &child, depth + 1, found)?;
        }
        Leaf::Other
    } else if is_sequence {
        for (index, child) in value.try_iter()?.take(MOST_VALUES).enumerate() {
            walk(format!("{path}[{index}]"), &child?, depth + 1, found)?;
        }
        Leaf::Other
    } else if let Ok(array) = value.cast::<PyUntypedArray>() {
        match array.dtype().kind() {
            b'b' | b'i' | b'u' | b'f' => Leaf::Array(array.shape().to_vec()),
            _ => Leaf::Other,
        }
    } else if number(value).is_ok() {
        Leaf::Number
    } else {
        // Tensors of other libraries are indexed through Python.
        let shape = value.getattr("shape").and_then(|shape| shape.extract());
        shape
            .ok()
            .filter(|it: &Vec<usize>| !it.is_empty())
            .map_or(Leaf::Other, Leaf::Array)
    };
    found.push((path, leaf));
    Ok(())
}
