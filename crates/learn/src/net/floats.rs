//! Aligned numbers, and loops over them that use the processor's widest vectors.

use std::ops::{Deref, DerefMut};

pub(crate) use iga_worlds::vectorised;

/// Numbers in a cache line, which is also the widest vector.
pub(crate) const LINE: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
struct Line([f32; LINE]);

// SAFETY: a line is 64 bytes of floats with no padding, and any bits are a float.
unsafe impl bytemuck::Zeroable for Line {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Line {}

/// Numbers that start on a cache line, so that no vector load straddles two.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Floats {
    lines: Vec<Line>,
    len: usize,
}

impl Floats {
    pub fn zeros(len: usize) -> Self {
        let mut floats = Self::default();
        floats.room(len);
        floats
    }

    /// Sets the length, leaving whatever values were there.
    pub fn room(&mut self, len: usize) -> &mut [f32] {
        if len > self.lines.len() * LINE {
            self.lines.resize(len.div_ceil(LINE), Line::default());
        }
        self.len = len;
        self
    }
}

impl Deref for Floats {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.lines)[..self.len]
    }
}

impl DerefMut for Floats {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.len]
    }
}

/// Adds `values` to `sums`.
#[inline(always)]
pub(crate) fn add(sums: &mut [f32], values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}

/// The sum of squares of whole lines of `values`.
#[inline(always)]
pub(crate) fn sum_of_squares(values: &[f32]) -> f32 {
    let mut sums = [0.0; LINE];
    for line in values.as_chunks::<LINE>().0 {
        for (sum, value) in sums.iter_mut().zip(line) {
            *sum += value * value;
        }
    }
    sums.iter().sum()
}

/// Replaces negative values with zero.
pub(crate) fn rectify(values: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            for value in values {
                *value = if *value < 0.0 { 0.0 } else { *value };
            }
        },
    );
}

/// Carries `slopes` back through [`rectify`], given what it put out.
pub(crate) fn rectify_backward(slopes: &mut [f32], rectified: &[f32]) {
    vectorised(
        #[inline(always)]
        || {
            for (slope, &value) in slopes.iter_mut().zip(rectified) {
                *slope = if value > 0.0 { *slope } else { 0.0 };
            }
        },
    );
}
