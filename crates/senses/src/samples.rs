//! What a window showed in each frame of a walk.

use std::borrow::Cow;
use std::collections::HashMap;

use nalgebra::DVector;

use crate::walk::with_elements;
use crate::{Frames, Walk};

/// A row for each frame and a column for each element of a window.
pub(crate) struct Samples<'a> {
    values: Cow<'a, [f32]>,
    width: usize,
    count: usize,
}

impl<'a> Samples<'a> {
    pub fn gather(walk: &'a Walk<'_>, window: &[u32]) -> Self {
        fn pick<T: Copy + Into<f32>>(frames: &[T], size: usize, window: &[u32]) -> Vec<f32> {
            let mut values = Vec::with_capacity(frames.len() / size * window.len());
            for frame in frames.chunks(size) {
                values.extend(window.iter().map(|&at| frame[at as usize].into()));
            }
            values
        }
        let size = walk.frame_size();
        let values = match &walk.frames {
            Frames::Floats(frames) if window.iter().copied().eq(0..size as u32) => {
                Cow::from(&**frames)
            }
            frames => with_elements!(frames, frames => pick(frames, size, window)).into(),
        };
        Self {
            values,
            width: window.len(),
            count: walk.frame_count(),
        }
    }

    /// Rows that are 1 in their label's column and 0 elsewhere.
    pub fn one_hot(labels: &[usize], width: usize) -> Self {
        let row = |&label: &usize| (0..width).map(move |column| f32::from(column == label));
        let values = labels.iter().flat_map(row).collect();
        Self {
            values,
            width,
            count: labels.len(),
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn row(&self, at: usize) -> &[f32] {
        &self.values[at * self.width..][..self.width]
    }

    /// Writes row `at` less `origin`.
    pub fn write_offset(&self, at: usize, origin: &[f64], offset: &mut [f64]) {
        for ((offset, &value), origin) in offset.iter_mut().zip(self.row(at)).zip(origin) {
            *offset = f64::from(value) - origin;
        }
    }

    /// The mean of each row times its weight.
    pub fn weighted_mean(&self, weight: impl Fn(usize) -> f64) -> DVector<f64> {
        let mut sums = vec![0.0; self.width];
        for at in 0..self.count {
            let weight = weight(at);
            for (sum, &value) in sums.iter_mut().zip(self.row(at)) {
                *sum += weight * f64::from(value);
            }
        }
        DVector::from(sums) / self.count as f64
    }

    /// Numbers the distinct rows as they first appear, and counts them, if there are at most `most`.
    pub fn patterns(&self, most: usize) -> Option<(Vec<usize>, usize)> {
        let mut seen = HashMap::<&[u8], usize>::new();
        let mut labels = Vec::with_capacity(self.count);
        for at in 0..self.count {
            let next = seen.len();
            labels.push(match labels.last() {
                Some(&last) if self.row(at) == self.row(at - 1) => last,
                _ => *seen
                    .entry(bytemuck::cast_slice(self.row(at)))
                    .or_insert(next),
            });
            if seen.len() > most {
                return None;
            }
        }
        Some((labels, seen.len()))
    }
}
