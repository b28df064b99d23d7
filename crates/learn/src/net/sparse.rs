//! Sparse matrices, and their product with dense ones.
//!
//! The first layer's output is `inputs × table`, and the table's gradient is
//! `inputsᵀ × slopes`. One routine serves both, and keeps its sums in registers.

use pulp::{Simd, WithSimd};

/// A value that is not zero, and its column.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    pub column: u32,
    pub value: f32,
}

/// A matrix stored as each row's entries.
#[derive(Clone, Debug)]
pub(crate) struct Sparse {
    /// Longer than needed, so that rows are written without being cleared first.
    entries: Vec<Entry>,
    /// Where each row starts, and where the last one ends.
    bounds: Vec<usize>,
}

impl Default for Sparse {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            bounds: vec![0],
        }
    }
}

impl Sparse {
    pub fn rows(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[Entry] {
        &self.entries[self.bounds[row]..self.bounds[row + 1]]
    }

    /// Counts the entries in each row from `first` on, adding to `counts`.
    #[inline(always)]
    pub fn count(&self, first: usize, counts: &mut [usize]) {
        let (starts, ends) = (&self.bounds[first..], &self.bounds[first + 1..]);
        for (count, (start, end)) in counts.iter_mut().zip(starts.iter().zip(ends)) {
            *count += end - start;
        }
    }

    pub fn clear(&mut self) {
        self.bounds.truncate(1);
    }

    /// Adds a row: `write` gets room for `most` entries, and says how many it used.
    #[inline(always)]
    pub fn push(&mut self, most: usize, write: impl FnOnce(&mut [Entry]) -> usize) {
        let start = self.bounds[self.rows()];
        if self.entries.len() < start + most {
            self.entries.resize(start + most, Entry::default());
        }
        let used = write(&mut self.entries[start..start + most]);
        self.bounds.push(start + used);
    }

    /// Becomes the transpose of `source`, which has this many `columns`, by a counting sort.
    pub fn transpose(&mut self, source: &Self, columns: usize) {
        let entries = &source.entries[..source.bounds[source.rows()]];
        self.entries
            .resize(entries.len().max(self.entries.len()), Entry::default());
        self.bounds.clear();
        self.bounds.resize(columns + 1, 0);
        // Each row's end holds its count, then its start, and is moved on by each entry placed.
        let (ends, sorted) = (&mut self.bounds[1..], &mut self.entries[..]);
        for entry in entries {
            ends[entry.column as usize] += 1;
        }
        let mut start = 0;
        for end in &mut *ends {
            start += std::mem::replace(end, start);
        }
        for row in 0..source.rows() {
            for entry in source.row(row) {
                let end = &mut ends[entry.column as usize];
                sorted[*end] = Entry {
                    column: row as u32,
                    value: entry.value,
                };
                *end += 1;
            }
        }
    }
}

/// Writes these `rows` of the sum of `sparse × dense` over `terms`.
///
/// Dense rows are `width` long, a multiple of the widest vector.
pub(crate) fn multiply(
    out: &mut [f32],
    width: usize,
    rows: impl Iterator<Item = usize> + Clone,
    terms: &[(&Sparse, &[f32])],
) {
    pulp::Arch::new().dispatch(Product {
        out,
        width,
        rows,
        terms,
    });
}

struct Product<'a, R> {
    out: &'a mut [f32],
    width: usize,
    rows: R,
    terms: &'a [(&'a Sparse, &'a [f32])],
}

impl<R: Iterator<Item = usize> + Clone> Product<'_, R> {
    /// Writes bands of `N` vectors from vector `start` while they fit, and says where it stopped.
    #[inline(always)]
    fn bands<S: Simd, const N: usize>(&mut self, simd: S, mut start: usize) -> usize {
        let width = self.width / S::F32_LANES;
        let (out, _) = S::as_mut_simd_f32s(self.out);
        while start + N <= width {
            for (row, out) in self.rows.clone().zip(out.chunks_exact_mut(width)) {
                let mut sums = [simd.splat_f32s(0.0); N];
                for (sparse, dense) in self.terms {
                    let (dense, _) = S::as_simd_f32s(dense);
                    for entry in sparse.row(row) {
                        let at = entry.column as usize * width + start;
                        let factor = simd.splat_f32s(entry.value);
                        for (sum, &value) in sums.iter_mut().zip(&dense[at..at + N]) {
                            *sum = simd.mul_add_e_f32s(factor, value, *sum);
                        }
                    }
                }
                out[start..start + N].copy_from_slice(&sums);
            }
            start += N;
        }
        start
    }
}

impl<R: Iterator<Item = usize> + Clone> WithSimd for Product<'_, R> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let start = self.bands::<S, 8>(simd, 0);
        let start = self.bands::<S, 4>(simd, start);
        self.bands::<S, 1>(simd, start);
    }
}
