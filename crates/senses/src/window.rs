//! Finds the elements of an observation that show a sense.
//!
//! Frames are grouped by the sense's value, and each element is scored by the
//! share of its variance that lies between the groups. A dashboard's digit or
//! gauge scores exactly 1, however much other senses move along with it.

use std::collections::HashSet;

use iga_worlds::vectorised;

use crate::moments::{distinct, extent, ranks};
use crate::samples::Samples;
use crate::walk::with_elements;
use crate::{Error, Method, Walk};

/// A sense with more values than this is grouped by range.
pub(crate) const MOST_VALUES: usize = 256;
const RANGES: usize = 16;
/// Frames scored, shared equally among the groups so that rare values count.
const SCORED_FRAMES: usize = 1024;
/// The most elements in any window.
pub(crate) const WIDEST: usize = 512;
const WIDEST_CALIBRATED: usize = 256;
/// Every further element is a chance for something slower than the sense to show.
const WIDEST_SLOW: usize = 64;
/// A slow head's elements must score at least this share of the best score.
const FAINTEST_SLOW: f32 = 0.1;

/// The elements that a head for the sense `name` would read, as rising indices into a flat frame.
///
/// If some elements depend on the sense alone and tell all its values apart, they are the
/// window. Otherwise it is the best-scoring elements. A constant sense has an empty window.
///
/// # Errors
///
/// If the walk has no such sense.
pub fn find_window(walk: &Walk<'_>, name: &str, method: Method) -> Result<Vec<u32>, Error> {
    Ok(find(walk, walk.truth(name)?, method).elements)
}

#[derive(Default)]
pub(crate) struct Window {
    pub elements: Vec<u32>,
    /// Whether it shows the sense and nothing else.
    pub is_display: bool,
}

pub(crate) fn find(walk: &Walk<'_>, truth: &[f64], method: Method) -> Window {
    let values = distinct(truth);
    if values.len() < 2 {
        return Window::default();
    }
    // A value that is seen once or twice would explain anything.
    let by_value = values.len() <= MOST_VALUES.min(truth.len() / 4);
    let groups = group(&if by_value {
        ranks(truth, &values)
    } else {
        ranges(truth)
    });
    let scores = with_elements!(&walk.frames, frames => score(frames, walk.frame_size(), &groups));
    if by_value && let Some(elements) = display(walk, &groups, &scores) {
        return Window {
            elements,
            is_display: true,
        };
    }

    let best = scores.iter().copied().fold(0.0, f32::max);
    let (widest, faintest) = match method {
        Method::Slow => (WIDEST_SLOW, FAINTEST_SLOW * best),
        // An element that says nothing of the sense can still cancel noise in one that does.
        Method::Calibrated => (WIDEST_CALIBRATED, 0.0),
    };
    let mut window: Vec<u32> = scoring(&scores, faintest).collect();
    window.sort_by(|&a, &b| scores[b as usize].total_cmp(&scores[a as usize]));
    window.truncate(widest);
    window.sort_unstable();
    Window {
        elements: window,
        is_display: false,
    }
}

fn scoring(scores: &[f32], least: f32) -> impl Iterator<Item = u32> {
    (0..)
        .zip(scores)
        .filter(move |&(_, &score)| score >= least)
        .map(|(at, _)| at)
}

/// Which of several equal ranges each value falls in.
fn ranges(truth: &[f64]) -> Vec<usize> {
    let (low, high) = extent(truth);
    let range = |value| (((value - low) / (high - low) * RANGES as f64) as usize).min(RANGES - 1);
    truth.iter().copied().map(range).collect()
}

/// The frames of each label that occurs.
fn group(labels: &[usize]) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); MOST_VALUES];
    for (frame, &label) in labels.iter().enumerate() {
        groups[label].push(frame);
    }
    groups.retain(|group| !group.is_empty());
    groups
}

/// Each element's share of variance between groups, or NaN where it never varies.
fn score<T: Copy + Into<f32>>(frames: &[T], size: usize, groups: &[Vec<usize>]) -> Vec<f32> {
    let frame = |at: usize| &frames[at * size..][..size];
    let each = SCORED_FRAMES.div_ceil(groups.len()).max(8);
    let [mut within, mut between, mut mean, mut origin, mut sum] =
        [(); 5].map(|()| vec![0.0_f32; size]);
    let mut seen = 0.0;
    for group in groups {
        // Measuring from the group's first frame makes a constant's spread exactly zero.
        for (origin, &value) in origin.iter_mut().zip(frame(group[0])) {
            *origin = value.into();
        }
        sum.fill(0.0);
        let count = each.min(group.len());
        let picked = (1..count).map(|pick| frame(group[pick * group.len() / count]));
        let picked: Vec<_> = picked.collect();
        // Several frames at a time, so that each total is read and written once for them all.
        let (batches, rest) = picked.as_chunks::<4>();
        for &batch in batches {
            add_offsets(batch, &origin, &mut sum, &mut within);
        }
        for &last in rest {
            add_offsets([last], &origin, &mut sum, &mut within);
        }
        let count = count as f32;
        let weight = count / (seen + count);
        for at in 0..size {
            let offset = sum[at] / count;
            let gap = origin[at] + offset - mean[at];
            within[at] -= sum[at] * offset;
            between[at] += seen * weight * gap * gap;
            mean[at] += weight * gap;
        }
        seen += count;
    }
    between
        .iter()
        .zip(within)
        .map(|(between, within)| between / (between + within.max(0.0)))
        .collect()
}

/// Adds each element's offset from its `origin`, and the offset's square, frame after frame.
fn add_offsets<T: Copy + Into<f32>, const N: usize>(
    frames: [&[T]; N],
    origin: &[f32],
    sums: &mut [f32],
    squares: &mut [f32],
) {
    vectorised(
        #[inline(always)]
        move || {
            let size = origin.len();
            let (sums, squares) = (&mut sums[..size], &mut squares[..size]);
            assert!(frames.iter().all(|frame| frame.len() == size));
            for at in 0..size {
                let (mut sum, mut square) = (sums[at], squares[at]);
                for frame in frames {
                    let offset = frame[at].into() - origin[at];
                    sum += offset;
                    square += offset * offset;
                }
                (sums[at], squares[at]) = (sum, square);
            }
        },
    );
}

/// The elements that the sense's value alone fixes, if together they tell its values apart.
fn display(walk: &Walk<'_>, groups: &[Vec<usize>], scores: &[f32]) -> Option<Vec<u32>> {
    let size = walk.frame_size();
    let mut window: Vec<u32> = scoring(scores, 1.0).collect();
    with_elements!(&walk.frames, frames => {
        // The scores came from a sample, and a claim this strong must hold in every frame.
        for group in groups {
            let first = &frames[group[0] * size..][..size];
            for &other in &group[1..] {
                let other = &frames[other * size..][..size];
                window.retain(|&at| other[at as usize] == first[at as usize]);
            }
        }
        if window.len() > WIDEST {
            // A large display repeats itself, so one of each kind of element is enough.
            let mut kinds = HashSet::new();
            window.retain(|&at| {
                let kind: Vec<_> = groups.iter().map(|group| frames[group[0] * size + at as usize]).collect();
                kinds.insert(bytemuck::cast_slice::<_, u8>(&kind).to_vec())
            });
        }
    });
    let stride = window.len().div_ceil(WIDEST).max(1);
    let window: Vec<u32> = window.into_iter().step_by(stride).collect();
    let (_, patterns) = Samples::gather(walk, &window).patterns(groups.len())?;
    (patterns == groups.len()).then_some(window)
}
