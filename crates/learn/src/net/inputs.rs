//! Observations in the form that the network reads.
//!
//! Symbols and numbers become one sparse row. Its columns are a constant 1,
//! then every value but 0 of each symbol, then each number. Zeros are left out,
//! so they cost nothing from here on. Pictures stay bytes, stored tile after tile.

use iga_worlds::{Layout, Observations};

use super::sparse::{Entry, Sparse};
use super::{Normaliser, patches};
use crate::Error;

/// Columns in a sparse row of this layout.
pub(super) fn columns(layout: &Layout) -> usize {
    let values = layout.symbols.iter().map(|&count| usize::from(count) - 1);
    1 + values.sum::<usize>() + layout.numbers
}

/// Any number of encoded observations.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inputs {
    pub(super) sparse: Sparse,
    pub(super) pixels: Vec<u8>,
}

impl Inputs {
    pub fn rows(&self) -> usize {
        self.sparse.rows()
    }

    pub fn clear(&mut self) {
        self.sparse.clear();
        self.pixels.clear();
    }

    /// Adds all of `observations`, which must fit `layout` and be finite.
    pub fn extend(
        &mut self,
        layout: &Layout,
        normaliser: Option<&Normaliser>,
        observations: &Observations,
    ) -> Result<(), Error> {
        check(layout, observations)?;
        let (symbols, numbers) = (layout.symbols.len(), layout.numbers);
        for row in 0..observations.rows() {
            self.sparse.push(1 + symbols + numbers, |entries| {
                let mut writer = Writer::new(entries);
                writer.symbols(
                    &observations.symbols[row * symbols..][..symbols],
                    &layout.symbols,
                );
                let numbers = &observations.numbers[row * numbers..][..numbers];
                match normaliser {
                    Some(normaliser) => writer.numbers(normaliser.apply(numbers)),
                    None => writer.numbers(numbers.iter().copied()),
                }
                writer.used
            });
        }
        if let Some(image) = layout.image {
            patches::cut(image, &observations.pixels, &mut self.pixels);
        }
        Ok(())
    }

    /// Adds a copy of one `row` of `source`.
    pub fn push_from(&mut self, source: &Self, row: usize) {
        let entries = source.sparse.row(row);
        self.sparse.push(entries.len(), |room| {
            room.copy_from_slice(entries);
            entries.len()
        });
        if !source.pixels.is_empty() {
            let bytes = source.pixels.len() / source.rows();
            self.pixels
                .extend_from_slice(&source.pixels[row * bytes..][..bytes]);
        }
    }
}

/// Writes every entry and moves on only past those to keep, because a branch
/// on each would be unpredictable.
struct Writer<'a> {
    entries: &'a mut [Entry],
    used: usize,
    last_column: u32,
}

impl<'a> Writer<'a> {
    fn new(entries: &'a mut [Entry]) -> Self {
        entries[0] = Entry {
            column: 0,
            value: 1.0,
        };
        Self {
            entries,
            used: 1,
            last_column: 0,
        }
    }

    fn symbols(&mut self, symbols: &[u8], counts: &[u16]) {
        for (&symbol, &count) in symbols.iter().zip(counts) {
            let column = self.last_column + u32::from(symbol);
            self.entries[self.used] = Entry { column, value: 1.0 };
            self.used += usize::from(symbol != 0);
            self.last_column += u32::from(count) - 1;
        }
    }

    fn numbers(&mut self, numbers: impl Iterator<Item = f32>) {
        for value in numbers {
            self.last_column += 1;
            self.entries[self.used] = Entry {
                column: self.last_column,
                value,
            };
            self.used += usize::from(value != 0.0);
        }
    }
}

fn check(layout: &Layout, observations: &Observations) -> Result<(), Error> {
    let Observations {
        symbols,
        numbers,
        pixels,
        ..
    } = observations;
    let rows = observations.rows();
    let found = [symbols.len(), numbers.len(), pixels.len()];
    let wanted = [layout.symbols.len(), layout.numbers, layout.pixel_bytes()].map(|n| n * rows);
    if found != wanted {
        return Err(Error::Mismatch(format!(
            "{rows} observations should hold {wanted:?} symbols, numbers and pixel bytes, \
             but these hold {found:?}; make them with the layout that was trained on"
        )));
    }
    for row in symbols.chunks_exact(layout.symbols.len().max(1)) {
        let pairs = row.iter().zip(&layout.symbols);
        if let Some(index) = first(pairs.map(|(&value, &count)| u16::from(value) >= count)) {
            return Err(Error::Symbol {
                index,
                value: row[index],
                count: layout.symbols[index],
            });
        }
    }
    match first(numbers.iter().map(|number| !number.is_finite())) {
        Some(at) => Err(Error::Number {
            index: at % layout.numbers,
            value: numbers[at],
        }),
        None => Ok(()),
    }
}

/// The place of the first fault. The usual answer, none, comes from a loop that vectorises.
fn first(mut faults: impl Iterator<Item = bool> + Clone) -> Option<usize> {
    let any = faults.clone().fold(false, |any, fault| any | fault);
    any.then(|| faults.position(|fault| fault)).flatten()
}
