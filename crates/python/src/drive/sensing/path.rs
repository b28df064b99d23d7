//! Follows a name such as `inventory.wood` or `obs.image[3,6,0]` to its number.

use pyo3::exceptions::{PyLookupError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PyString, PyTuple};

use super::numbers::{Column, Miss, Numbers, number};
use super::scene::View;

pub(super) const OBSERVATION: &str = "obs";

/// Whether a name is a path into the observation, where all others lead into the info.
pub(crate) fn is_observation(name: &str) -> bool {
    name.strip_prefix(OBSERVATION)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// The numbers in text such as `[3,6][0]`.
pub(super) fn indices(brackets: &str) -> Option<Vec<isize>> {
    let inside = brackets.strip_prefix('[')?.strip_suffix(']')?;
    let parts = inside.split("][").flat_map(|group| group.split(','));
    parts.map(|part| part.parse().ok()).collect()
}

enum Turn {
    /// Each key that the name could mean here, longest first, since keys may hold dots.
    Key(Vec<Key>),
    Index(isize),
}

struct Key {
    text: Py<PyString>,
    /// Where a Gymnasium vector flags the environments that gave this key.
    mask: Py<PyString>,
    turns: usize,
}

/// A name, split once so that each step only looks things up.
pub(super) struct Path(Vec<Turn>);

impl Path {
    pub fn new(py: Python<'_>, name: &str) -> Self {
        // Each turn's index if it has one, and its start and end in the name.
        let mut spans: Vec<(Option<isize>, usize, usize)> = Vec::new();
        let mut start = 0;
        for part in name.split('.') {
            let end = start + part.len();
            let split = part
                .find('[')
                .and_then(|at| Some((at, indices(&part[at..])?)));
            let (key_length, index) = split.unwrap_or((part.len(), Vec::new()));
            spans.push((None, start, start + key_length));
            spans.extend(index.into_iter().map(|it| (Some(it), start, end)));
            start = end + 1;
        }
        let turn = |(first, &(index, start, _)): (usize, &(Option<isize>, usize, usize))| {
            let key = |(last, &(_, _, end)): (usize, &(_, _, usize))| Key {
                text: PyString::intern(py, &name[start..end]).unbind(),
                mask: PyString::intern(py, &format!("_{}", &name[start..end])).unbind(),
                turns: last + 1,
            };
            let keys = || Turn::Key(spans[first..].iter().enumerate().rev().map(key).collect());
            index.map_or_else(keys, Turn::Index)
        };
        Self(spans.iter().enumerate().map(turn).collect())
    }

    /// The rest of the path, for when its first key is already in hand.
    pub fn without_root(mut self) -> Self {
        self.0.remove(0);
        self
    }

    /// Hands each row's number to `put`, or why it has none to `miss`.
    #[inline]
    pub fn gather<E>(
        &self,
        view: &View<'_>,
        rows: &[usize],
        mut put: impl FnMut(usize, f64),
        mut miss: impl FnMut(usize, Miss) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut masks = Vec::new();
        let stack = match view {
            View::Stacked(values) => match find_stack(values.clone(), &self.0, &mut masks) {
                Ok(stack) => Some(stack),
                Err(Miss::Absent) => None,
                Err(why) => return miss(rows[0], why),
            },
            _ => None,
        };
        if let Some((leaf, rest)) = &stack
            && let Some(numbers) = Numbers::of(leaf)
            && let Some(column) = numbers.column(rest.iter().map(Turn::index))
        {
            // Most masks hide nothing, which one quick pass over them shows.
            masks.retain(|mask| flags(mask).is_some_and(|it| rows.len() == 1 || it.has_zero()));
            if masks.is_empty() {
                column.try_for_rows(rows.iter().copied(), |row, value| {
                    value
                        .map(|value| put(row, value))
                        .map_or_else(|| miss(row, Miss::Absent), Ok)
                })?;
            } else {
                let masks: Vec<_> = masks.iter().filter_map(flags).collect();
                for &row in rows {
                    match column
                        .get(row)
                        .filter(|_| masks.iter().all(|it| it.shows(row)))
                    {
                        Some(value) => put(row, value),
                        None => miss(row, Miss::Absent)?,
                    }
                }
            }
            return Ok(());
        }
        for &row in rows {
            let is_shown = || masks.iter().filter_map(flags).all(|mask| mask.shows(row));
            let value = match (view, &stack) {
                (View::One(value), _) => read(value, &self.0),
                (View::Listed(values), _) => read_row(values, row, &self.0),
                (View::Stacked(_), Some((leaf, rest))) if is_shown() => read_row(leaf, row, rest),
                (View::Stacked(_), _) => Err(Miss::Absent),
            };
            match value {
                Ok(value) => put(row, value),
                Err(why) => miss(row, why)?,
            }
        }
        Ok(())
    }
}

fn flags<'a>(mask: &'a Bound<'_, PyAny>) -> Option<Column<'a>> {
    Numbers::of(mask)?.column(std::iter::empty())
}

fn read_row(values: &Bound<'_, PyAny>, row: usize, turns: &[Turn]) -> Result<f64, Miss> {
    read(&found(values.get_item(row))?, turns)
}

impl Turn {
    #[inline]
    fn index(&self) -> Option<isize> {
        match *self {
            Self::Index(index) => Some(index),
            Self::Key(_) => None,
        }
    }
}

fn read(value: &Bound<'_, PyAny>, turns: &[Turn]) -> Result<f64, Miss> {
    match turns {
        [] => number(value),
        [Turn::Key(keys), ..] => {
            let (child, key) = look_up(value, keys)?;
            read(&child, &turns[key.turns..])
        }
        [Turn::Index(index), rest @ ..] => {
            match Numbers::of(value).and_then(|it| it.get(turns.iter().map(Turn::index))) {
                Some(element) => Ok(element),
                None => read(&found(value.get_item(index))?, rest),
            }
        }
    }
}

/// Goes down through dicts and tuples to the value that has a row for each environment.
fn find_stack<'py, 'a>(
    mut value: Bound<'py, PyAny>,
    mut turns: &'a [Turn],
    masks: &mut Vec<Bound<'py, PyAny>>,
) -> Result<(Bound<'py, PyAny>, &'a [Turn]), Miss> {
    loop {
        let is_mapping = value.cast::<PyMapping>().is_ok();
        match turns {
            [Turn::Key(keys), ..] if is_mapping => {
                let (child, key) = look_up(&value, keys)?;
                masks.extend(entry(&value, &key.mask)?);
                (value, turns) = (child, &turns[key.turns..]);
            }
            [Turn::Index(index), rest @ ..] if is_mapping || value.is_instance_of::<PyTuple>() => {
                (value, turns) = (found(value.get_item(index))?, rest);
            }
            _ => return Ok((value, turns)),
        }
    }
}

#[inline]
fn look_up<'py, 'a>(
    value: &Bound<'py, PyAny>,
    keys: &'a [Key],
) -> Result<(Bound<'py, PyAny>, &'a Key), Miss> {
    for key in keys {
        if let Some(child) = entry(value, &key.text)? {
            return Ok((child, key));
        }
    }
    Err(Miss::Absent)
}

#[inline]
fn entry<'py>(
    value: &Bound<'py, PyAny>,
    key: &Py<PyString>,
) -> PyResult<Option<Bound<'py, PyAny>>> {
    if let Ok(dict) = value.cast::<PyDict>() {
        return dict.get_item(key);
    }
    match value.cast::<PyMapping>() {
        Ok(mapping) if mapping.contains(key)? => mapping.get_item(key).map(Some),
        _ => Ok(None),
    }
}

fn found(item: PyResult<Bound<'_, PyAny>>) -> Result<Bound<'_, PyAny>, Miss> {
    item.map_err(|error| {
        let leads_nowhere = Python::attach(|py| {
            error.is_instance_of::<PyLookupError>(py) || error.is_instance_of::<PyTypeError>(py)
        });
        if leads_nowhere {
            Miss::Absent
        } else {
            error.into()
        }
    })
}
