//! How long a quantity remembers itself, and how long it takes to move.

use crate::Error;
use crate::moments::{extent, mean};
use crate::walk::{check_values, number_lives, pair_starts};

const FEWEST_PAIRS: usize = 32;
/// A fall to this memory stands well clear of sampling error.
const CLEAR_FALL: f64 = 0.8;
const FAINTEST_MEMORY: f64 = 0.05;

/// The steps over which `values` forget themselves: `-lag / ln r`.
///
/// `r = 1 - mean((x[t + lag] - x[t])²) / (2 variance)`, over pairs of steps in one life, and is
/// at least 0.05. For a steady process that is the autocorrelation, but unlike Pearson's it sees
/// a ramp move. The lag doubles from 1 until `r` falls to 0.8 or the lives are too short.
/// A new life begins wherever the label in `lives` changes.
///
/// Gives `None` if the values never change within a life, or there are fewer than 32 pairs.
///
/// # Errors
///
/// If the lengths differ or a value is not finite.
pub fn timescale<L: PartialEq>(values: &[f64], lives: &[L]) -> Result<Option<f64>, Error> {
    check_values("the series", values, lives.len())?;
    Ok(measure(values, &number_lives(lives)))
}

/// The steps that `values` take to move from a life's first by half of that life's range,
/// as a median over lives. It suits a ramp, which remembers itself at any speed.
///
/// A new life begins wherever the label in `lives` changes. Lives in which the values
/// never change are left out, and if that is all of them it gives `None`.
///
/// # Errors
///
/// If the lengths differ or a value is not finite.
pub fn crossing_time<L: PartialEq>(values: &[f64], lives: &[L]) -> Result<Option<f64>, Error> {
    check_values("the series", values, lives.len())?;
    let mut rest = values;
    let cross = |labels: &[L]| {
        let life = rest.split_off(..labels.len())?;
        let (low, high) = extent(life);
        let is_far = |value: &f64| (value - life[0]).abs() >= high / 2.0 - low / 2.0;
        life.iter().position(is_far).filter(|_| low < high)
    };
    let mut times: Vec<_> = lives.chunk_by(PartialEq::eq).filter_map(cross).collect();
    times.sort_unstable();
    let count = times.len();
    Ok((count > 0).then(|| (times[(count - 1) / 2] + times[count / 2]) as f64 / 2.0))
}

pub(crate) fn measure(values: &[f64], lives: &[usize]) -> Option<f64> {
    let mut timescale = None;
    let mut lag = 1;
    while let Some(change) = change(values, lives, lag) {
        let memory = (1.0 - change / 2.0).max(FAINTEST_MEMORY);
        timescale = Some(-(lag as f64) / memory.ln()).filter(|steps| steps.is_finite());
        if memory <= CLEAR_FALL {
            break;
        }
        lag *= 2;
    }
    timescale
}

/// The mean squared change over `lag` steps of a life, in units of the variance.
pub(crate) fn change(values: &[f64], lives: &[usize], lag: usize) -> Option<f64> {
    let starts = pair_starts(lives, lag);
    let (low, high) = extent(values);
    if starts.len() < FEWEST_PAIRS || low == high {
        return None;
    }
    let centre = mean(values);
    let spread: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    let moved: f64 = starts
        .iter()
        .map(|&at| (values[at + lag] - values[at]).powi(2))
        .sum();
    Some((moved / starts.len() as f64) / (spread / values.len() as f64))
}
