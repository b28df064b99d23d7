//! Checks that a head's correlation is its own, and not a gift of the frames or of another sense.

use std::ops::Range;

use iga_senses::{Frames, Gate, Heads, Walk};
use nalgebra::{DMatrix, DVector};

use crate::Error;

/// Pictures are averaged down to this many cells a side before their components are found.
const GRID: usize = 8;
/// As many as the original's latent had dimensions. The control is credited with the best of them.
const COMPONENTS: usize = 22;

/// For each sense, the best held-out correlation of any leading principal component of the frames.
pub(super) fn principal_components(
    fitting: &Walk<'_>,
    held_out: &Walk<'_>,
) -> Result<Vec<f64>, Error> {
    components(fitting, held_out, 0..COMPONENTS)
}

/// The same, among the components of these `ranks` by variance.
pub(super) fn components(
    fitting: &Walk<'_>,
    held_out: &Walk<'_>,
    ranks: Range<usize>,
) -> Result<Vec<f64>, Error> {
    let mut cells = pooled(fitting);
    let centre = cells.column_mean();
    cells
        .column_iter_mut()
        .for_each(|mut frame| frame -= &centre);
    let eigen = (&cells * cells.transpose()).symmetric_eigen();
    let mut order = Vec::from_iter(0..cells.nrows());
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    order.truncate(ranks.end);
    order.drain(..ranks.start.min(order.len()));
    let outputs = pooled(held_out).tr_mul(&eigen.eigenvectors.select_columns(&order));
    let best = |sense: &String| {
        let truth = held_out.truth(sense)?;
        let each = outputs
            .column_iter()
            .map(|it| correlation(it.as_slice(), truth).abs());
        Ok(each.fold(0.0, f64::max))
    };
    fitting.names().iter().map(best).collect()
}

/// For each head, its least correlation with its sense once any one of the other senses is allowed for.
pub(super) fn partial_correlations(heads: &Heads, held_out: &Walk<'_>) -> Result<Vec<f64>, Error> {
    let lenient = Gate {
        correlation: 0.0,
        error: 1.0,
        exact: 0.0,
    };
    let audit = heads.audit(held_out, lenient)?;
    let least = |sense: &String| {
        // A head that does worse than guessing the mean cannot be read.
        let Ok(instruments) = audit.select(&[sense])?.freeze() else {
            return Ok(0.0);
        };
        let (size, head) = (
            held_out.shape().iter().product::<usize>(),
            instruments.iter().next(),
        );
        let read = |frame| Some(head?.read_with(|at| element(held_out, frame * size + at)));
        let readings: Vec<f64> = (0..held_out.frame_count()).filter_map(read).collect();
        let truth = held_out.truth(sense)?;
        let plain = correlation(&readings, truth);
        let mut least = plain;
        for other in held_out.names().iter().filter(|&other| other != sense) {
            let [a, b] = [&readings[..], truth]
                .map(|it| held_out.truth(other).map(|other| correlation(it, other)));
            let (a, b) = (a?, b?);
            let partial = (plain - a * b) / ((1.0 - a * a) * (1.0 - b * b)).sqrt();
            least = least.min(if partial.is_finite() { partial } else { 0.0 });
        }
        Ok(least)
    };
    held_out.names().iter().map(least).collect()
}

fn element(walk: &Walk<'_>, at: usize) -> f64 {
    match walk.frames() {
        Frames::Bytes(bytes) => bytes[at].into(),
        Frames::Floats(floats) => floats[at].into(),
    }
}

/// A column for each frame, and a row for each cell and channel. Other frames are cut into runs.
fn pooled(walk: &Walk<'_>) -> DMatrix<f64> {
    let size: usize = walk.shape().iter().product();
    let cell = |at: usize| match *walk.shape() {
        [height, width, channels] => {
            let (row, column) = (at / channels / width, at / channels % width);
            (row * GRID / height * GRID + column * GRID / width) * channels + at % channels
        }
        _ => at * size.min(GRID.pow(3)) / size,
    };
    let cells: Vec<usize> = (0..size).map(cell).collect();
    let mut sums = DMatrix::zeros(
        cells.iter().max().map_or(0, |last| last + 1),
        walk.frame_count(),
    );
    for (frame, mut sums) in sums.column_iter_mut().enumerate() {
        for (at, &cell) in cells.iter().enumerate() {
            sums[cell] += element(walk, frame * size + at);
        }
    }
    sums
}

/// Pearson's, or 0 if either never varies.
fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let centred =
        |values: &[f64]| DVector::from_row_slice(values).add_scalar(-crate::stats::mean(values));
    let unit = |values| centred(values).try_normalize(0.0);
    unit(a).zip(unit(b)).map_or(0.0, |(a, b)| a.dot(&b))
}

#[cfg(test)]
mod tests {
    use iga_senses::Method;

    use super::*;

    /// Frames that show `tide` and nothing else. `echo` nearly follows it, and `hidden` does not.
    fn walk(start: usize) -> Walk<'static> {
        let wave =
            |speed: f64| Vec::from_iter((start..start + 2000).map(|at| (at as f64 * speed).sin()));
        let (tide, hidden) = (wave(0.05), wave(0.31));
        let echo = tide.iter().zip(&hidden).map(|(a, b)| a + 0.2 * b).collect();
        let frames = Frames::Floats(tide.iter().map(|&it| it as f32).collect());
        let names = ["tide", "echo", "hidden"].map(String::from);
        let telemetry = names.into_iter().zip([tide, echo, hidden]).collect();
        Walk::new(frames, &[1], &[0; 2000], telemetry).unwrap()
    }

    #[test]
    fn components_find_only_what_the_frames_show() {
        let best = principal_components(&walk(0), &walk(2000)).unwrap();
        assert!(best[0] > 0.999 && best[2] < 0.05, "{best:?}");
    }

    #[test]
    fn a_head_that_rides_on_another_sense_has_no_partial_correlation() {
        let (fitting, held_out) = (walk(0), walk(2000));
        let [fitting, held_out] =
            [&fitting, &held_out].map(|it| it.select(&["tide", "echo"]).unwrap());
        let heads = Heads::fit(&fitting, Method::Calibrated);
        let audit = heads.audit(&held_out, Gate::default()).unwrap();
        assert_eq!(audit.passed(), ["tide", "echo"]);
        let partial = partial_correlations(&heads, &held_out).unwrap();
        assert!(partial[0] > 0.99 && partial[1] < 0.2, "{partial:?}");
    }
}
