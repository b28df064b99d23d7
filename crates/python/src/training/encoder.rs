//! Turns Gymnasium's observations into the symbols, numbers and pixels that a policy reads.

use iga_worlds::{Field, ImageShape, Layout, Observations};
use numpy::{AllowTypeChange, Element, PyArrayLikeDyn};
use pyo3::prelude::*;

use super::failure::EnvError;

/// The most values that one symbol can take.
const SYMBOL_VALUES: usize = 256;
/// A category with more is spread over several symbols, in which 0 means "in another".
const SHARED_VALUES: usize = SYMBOL_VALUES - 1;

/// One array in an observation.
#[derive(FromPyObject)]
pub(super) struct Part {
    name: String,
    /// The keys and indices that lead to it.
    keys: Vec<Py<PyAny>>,
    kind: Kind,
}

#[derive(FromPyObject)]
enum Kind {
    Symbols {
        counts: Vec<usize>,
        starts: Vec<i64>,
    },
    Pixels {
        height: usize,
        width: usize,
        channels: usize,
        /// The length of a first axis of colours or frames, which is moved last.
        layers: usize,
        tile: usize,
    },
    Numbers {
        size: usize,
    },
}

/// A field's name, its places among the categories of all the parts, and its values from the lowest.
pub(crate) type Named = (String, Vec<usize>, Vec<String>);

/// Reads the observations of one space.
pub(super) struct Encoder {
    parts: Vec<Part>,
    layout: Layout,
}

impl Encoder {
    /// At most one of `parts` is a picture.
    pub fn new(parts: Vec<Part>) -> Self {
        let mut layout = Layout::default();
        for part in &parts {
            match part.kind {
                Kind::Symbols { ref counts, .. } => {
                    for &count in counts {
                        let values = count.min(SYMBOL_VALUES) as u16;
                        layout.symbols.extend((0..spread(count)).map(|_| values));
                    }
                }
                Kind::Pixels {
                    height,
                    width,
                    channels,
                    tile,
                    ..
                } => {
                    layout.image = Some(ImageShape {
                        height,
                        width,
                        channels,
                        tile,
                    });
                }
                Kind::Numbers { size } => layout.numbers += size,
            }
        }
        Self { parts, layout }
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The same fields, in terms of the symbols that [`Self::encode`] writes.
    pub fn legend(&self, named: Vec<Named>) -> Vec<Field> {
        // Each category's symbol, and the value at which that symbol shows its lowest.
        let (mut categories, mut next) = (Vec::new(), 0);
        for part in &self.parts {
            if let Kind::Symbols { counts, starts } = &part.kind {
                for (&count, start) in counts.iter().zip(starts) {
                    categories.push((next, start.rem_euclid(count as i64) as usize));
                    next += spread(count);
                }
            }
        }
        // A place that is not there stays past the end, for whoever checks the legend to refuse.
        let category = |place: &usize| categories.get(*place).copied().unwrap_or((next, 0));
        let field = |(name, places, mut values): Named| {
            let lowest = places.first().map_or(0, |place| category(place).1);
            let turn = lowest.min(values.len());
            values.rotate_right(turn);
            Field {
                name,
                symbols: places.iter().map(|place| category(place).0).collect(),
                values,
            }
        };
        named.into_iter().map(field).collect()
    }

    /// Fills every row of `out` from an observation, or from a batch of as many.
    pub fn encode(&self, observation: &Bound<'_, PyAny>, out: &mut Observations) -> PyResult<()> {
        let rows = out.rows();
        let (mut first_symbol, mut first_number) = (0, 0);
        for part in &self.parts {
            match part.kind {
                Kind::Symbols {
                    ref counts,
                    ref starts,
                } => {
                    let values = part.read::<i64>(observation, rows * counts.len())?;
                    let width = counts.iter().map(|&count| spread(count)).sum();
                    for (row, values) in values.chunks(counts.len()).enumerate() {
                        let symbols = &mut out.row(row).symbols[first_symbol..][..width];
                        part.write_symbols(values, counts, starts, symbols)?;
                    }
                    first_symbol += width;
                }
                Kind::Pixels { layers, .. } => {
                    let bytes = self.layout.pixel_bytes();
                    let values = part.read::<u8>(observation, rows * bytes)?;
                    if layers == 1 {
                        out.pixels = values;
                        continue;
                    }
                    for (index, layer) in values.chunks(bytes / layers).enumerate() {
                        let places = &mut out.row(index / layers).pixels[index % layers..];
                        let places = places.iter_mut().step_by(layers);
                        places.zip(layer).for_each(|(place, &byte)| *place = byte);
                    }
                }
                Kind::Numbers { size } => {
                    let values = part.read::<f32>(observation, rows * size)?;
                    for (row, values) in values.chunks(size).enumerate() {
                        out.row(row).numbers[first_number..][..size].copy_from_slice(values);
                    }
                    first_number += size;
                }
            }
        }
        Ok(())
    }
}

/// How many symbols a category of `count` values takes up.
fn spread(count: usize) -> usize {
    if count <= SYMBOL_VALUES {
        1
    } else {
        count.div_ceil(SHARED_VALUES)
    }
}

impl Part {
    fn read<'py, T>(&self, observation: &Bound<'py, PyAny>, length: usize) -> PyResult<Vec<T>>
    where
        T: Element + Copy + 'py,
        for<'a> PyArrayLikeDyn<'py, T, AllowTypeChange>: FromPyObject<'a, 'py, Error = PyErr>,
    {
        let name = &self.name;
        let unreadable = |cause| {
            EnvError::new_err(format!(
                "cannot read `{name}` as the observation space describes it: {cause}"
            ))
        };
        let mut keys = self.keys.iter();
        let value = keys.try_fold(observation.clone(), |value, key| value.get_item(key));
        let array: PyArrayLikeDyn<'py, T, AllowTypeChange> = value
            .and_then(|value| value.extract())
            .map_err(unreadable)?;
        let view = array.as_array();
        if view.len() != length {
            return Err(EnvError::new_err(format!(
                "`{name}` has shape {:?}, but should hold {length} values; \
                 observations must fit the observation space",
                view.shape()
            )));
        }
        Ok(view
            .as_slice()
            .map_or_else(|| view.iter().copied().collect(), <[T]>::to_vec))
    }

    fn write_symbols(
        &self,
        values: &[i64],
        counts: &[usize],
        starts: &[i64],
        symbols: &mut [u8],
    ) -> PyResult<()> {
        symbols.fill(0);
        let mut first = 0;
        for ((&value, &count), &start) in values.iter().zip(counts).zip(starts) {
            let last = start.saturating_add(count as i64 - 1);
            if !(start..=last).contains(&value) {
                return Err(EnvError::new_err(format!(
                    "`{}` holds {value} where only {start} to {last} are allowed; \
                     observations must fit the observation space",
                    self.name
                )));
            }
            // A remainder does not depend on `start`, which a stored policy does not know.
            let index = value.rem_euclid(count as i64) as usize;
            match spread(count) {
                1 => symbols[first] = index as u8,
                _ => symbols[first + index / SHARED_VALUES] = (index % SHARED_VALUES + 1) as u8,
            }
            first += spread(count);
        }
        Ok(())
    }
}
