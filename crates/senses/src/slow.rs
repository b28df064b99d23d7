//! Slow feature analysis, after Wiskott and Sejnowski, solved exactly.
//!
//! Telemetry sets a slow head's window, timescale and final scale. Its
//! direction comes from the order of the frames alone: nothing here is shown a
//! sense's values.

use nalgebra::{DMatrix, DVector};

use crate::calibrate::{discriminant, least_squares};
use crate::error::require;
use crate::glyphs::Steps;
use crate::moments::{Whitening, distinct, ranks, scatter};
use crate::readout::{MOST_LEVELS, Readout};
use crate::samples::Samples;
use crate::walk::pair_starts;
use crate::window::{MOST_VALUES, WIDEST};
use crate::{Error, Walk};

/// The lag is this share of the timescale: long enough for the sense to move, too short to turn back.
const LAG_SHARE: f64 = 0.05;
const LONGEST_LAG: usize = 8;
/// The very slowest feature may only single out a glyph that the walk never left.
const ORDERS_TRIED: usize = 3;

/// A direction `z = weights · x + bias`, with zero mean and unit variance over the walk.
#[derive(Clone, Debug, PartialEq)]
pub struct SlowFeature {
    /// A weight for each element of the window. Their common sign is arbitrary.
    pub weights: Vec<f64>,
    /// The constant term.
    pub bias: f64,
    /// The mean of `(z[t + lag] - z[t])²` within lives: 0 for a constant, 2 for noise.
    pub change: f64,
}

impl From<SlowFeature> for Readout {
    fn from(SlowFeature { weights, bias, .. }: SlowFeature) -> Self {
        Self::Linear { weights, bias }
    }
}

/// The uncorrelated directions in `window` that change least over `lag` steps, slowest first.
///
/// They solve `A w = change · B w`, where `A` is the second moment of the changes and `B`
/// the covariance. There is one for each direction in which the window varies. No telemetry is used.
///
/// # Errors
///
/// If the window has more than 512 elements or leaves the frame, or no life outlasts `lag`.
pub fn slow_features(
    walk: &Walk<'_>,
    window: &[u32],
    lag: usize,
) -> Result<Vec<SlowFeature>, Error> {
    let (width, size) = (window.len(), walk.frame_size());
    require!(
        (1..=WIDEST).contains(&width),
        "a window holds from 1 to {WIDEST} elements, not {width}; crop or pool the frames"
    );
    let last = window.iter().max().map_or(0, |&at| at as usize);
    require!(
        last < size,
        "the window includes element {last}, but a frame has only {size}"
    );
    require!(
        lag > 0 && !pair_starts(walk.lives(), lag).is_empty(),
        "the lag must be at least 1 and shorter than the longest life, not {lag}"
    );
    Ok(solve(&Samples::gather(walk, window), walk.lives(), lag))
}

fn solve(samples: &Samples, lives: &[usize], lag: usize) -> Vec<SlowFeature> {
    let Whitening { mean, basis } = Whitening::of(samples);
    let starts = pair_starts(lives, lag);
    if basis.is_empty() || starts.is_empty() {
        return Vec::new();
    }
    let count = starts.len() as f64;
    // Most steps leave a display as it was, and add nothing to the sum.
    let moves: Vec<_> = starts
        .into_iter()
        .filter(|&at| samples.row(at) != samples.row(at + lag))
        .collect();
    let changes: DMatrix<f64> = scatter(samples.width(), moves.iter().copied(), |at, vector| {
        let pairs = samples.row(at).iter().zip(samples.row(at + lag));
        for (change, (&before, &after)) in vector.iter_mut().zip(pairs) {
            *change = f64::from(after) - f64::from(before);
        }
    }) * (moves.len() as f64 / count);
    let eigen = (basis.transpose() * changes * &basis).symmetric_eigen();
    let feature = |(direction, &change)| {
        let weights: DVector<f64> = &basis * direction;
        SlowFeature {
            bias: -weights.dot(&mean),
            weights: weights.as_slice().into(),
            change,
        }
    };
    let mut features: Vec<_> = eigen
        .eigenvectors
        .column_iter()
        .zip(&eigen.eigenvalues)
        .map(feature)
        .collect();
    features.sort_by(|a, b| a.change.total_cmp(&b.change));
    features
}

/// The lag at which to look for a sense of this timescale.
pub(crate) fn lag_for(timescale: f64) -> usize {
    ((LAG_SHARE * timescale) as usize).clamp(1, LONGEST_LAG)
}

/// A readout, in units of its own, of the feature whose change over `lag` steps is nearest `change`.
pub(crate) fn nearest(
    samples: &Samples,
    lives: &[usize],
    lag: usize,
    change: f64,
) -> Option<Readout> {
    let expected = change.max(f64::EPSILON);
    let mismatch = |feature: &SlowFeature| (feature.change.max(f64::EPSILON) / expected).ln().abs();
    let features = solve(samples, lives, lag).into_iter();
    features
        .min_by(|a, b| mismatch(a).total_cmp(&mismatch(b)))
        .map(Readout::from)
}

/// Reads each glyph of a display as its place in the slowest feature's order.
///
/// For a counter that moves one step at a time, the slowest feature at lag 1 is sure to
/// be monotone, but it stretches the steps that are seldom taken. Counting evens them.
pub(crate) fn count_off(samples: &Samples, lives: &[usize]) -> Option<Readout> {
    let (glyphs, count) = samples.patterns(MOST_VALUES)?;
    if count > MOST_LEVELS {
        let slowest = solve(samples, lives, 1).into_iter().next()?;
        let outputs = Readout::from(slowest).read_all(samples);
        return Some(least_squares(
            samples,
            &reals(ranks(&outputs, &distinct(&outputs))),
        ));
    }
    // Giving each glyph its own input frees their order from how the font is drawn.
    let features = solve(&Samples::one_hot(&glyphs, count), lives, 1);
    let steps = Steps::count(&glyphs, lives);
    let orders = features.iter().take(ORDERS_TRIED).map(|feature| {
        let mut order = Vec::from_iter(0..count);
        order.sort_by(|&a, &b| feature.weights[a].total_cmp(&feature.weights[b]));
        let mut places = vec![0; count];
        order
            .into_iter()
            .enumerate()
            .for_each(|(place, glyph)| places[glyph] = place);
        steps.shorten(places)
    });
    let places = orders.min_by_key(|places| steps.length(places))?;
    // Play may never show some glyph. A choice reads it as a lookalike, and so stays in range.
    discriminant(samples, &glyphs, reals(places))
}

fn reals(places: Vec<usize>) -> Vec<f64> {
    places.into_iter().map(|place| place as f64).collect()
}
