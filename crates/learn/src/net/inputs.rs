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
        let mut last_column = 0;
        let mut place = |&count: &u16| {
            last_column += u32::from(count) - 1;
            last_column + 1 - u32::from(count)
        };
        let offsets: Vec<u32> = layout.symbols.iter().map(&mut place).collect();
        for row in 0..observations.rows() {
            self.sparse.push(1 + symbols + numbers, |entries| {
                let mut writer = Writer::new(entries, last_column);
                writer.symbols(&observations.symbols[row * symbols..][..symbols], &offsets);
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

/// Writes a row's entries with no branch on whether each is zero, which would be unpredictable.
struct Writer<'a> {
    entries: &'a mut [Entry],
    used: usize,
    /// The column before the next number's.
    last_column: u32,
}

impl<'a> Writer<'a> {
    fn new(entries: &'a mut [Entry], last_column: u32) -> Self {
        entries[0] = Entry {
            column: 0,
            value: 1.0,
        };
        Self {
            entries,
            used: 1,
            last_column,
        }
    }

    /// Each symbol's columns follow its offset.
    fn symbols(&mut self, symbols: &[u8], offsets: &[u32]) {
        const GROUP: usize = u128::BITS as usize;
        for (symbols, offsets) in symbols.chunks(GROUP).zip(offsets.chunks(GROUP)) {
            let mut left = not_zero(symbols);
            let count = left.count_ones() as usize;
            for entry in &mut self.entries[self.used..][..count] {
                let at = left.trailing_zeros() as usize;
                *entry = Entry {
                    column: offsets[at] + u32::from(symbols[at]),
                    value: 1.0,
                };
                left &= left - 1;
            }
            self.used += count;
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

/// A bit for each of up to 128 bytes: whether it is not zero.
#[inline]
fn not_zero(bytes: &[u8]) -> u128 {
    const LOWS: u64 = u64::MAX / 255 * 127;
    let (words, rest) = bytes.as_chunks();
    let last = (rest.iter().rev()).fold(0, |bits, &byte| bits << 1 | u128::from(byte != 0));
    // Eight bytes at once: the sum sets each one's top bit, and the product gathers them.
    words.iter().rev().fold(last, |bits, &word| {
        let word = u64::from_le_bytes(word);
        let tops = (word | ((word & LOWS) + LOWS)) & !LOWS;
        bits << 8 | u128::from((tops >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56)
    })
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
