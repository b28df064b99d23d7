//! What training minimises, for one band. Matrices hold a column for each frame.

use nalgebra::DMatrix;

use super::linear::centred;

/// Slowness alone would crowd each variable towards its ends, so geometry must outweigh it.
const GEODESIC_WEIGHT: f64 = 40.0;
/// Keeps the innovation of a band that never moves finite.
const LEAST_NOVELTY: f64 = 1e-4;

/// The loss of a batch, and its slope in each of `values`.
///
/// The batch is some frames, then as many that each came a lag later in the
/// same life, then a node for each row of `distances`. Over `n` coordinates:
///
/// - innovation is `mean |later − memory × earlier|² / (n (1 − memory²))`;
/// - whitening is `|covariance − I|² / n`, over the earlier frames;
/// - the geodesic term is `mean (chord − distance)² / 2n`, over pairs of nodes.
pub(super) fn band(
    values: &DMatrix<f64>,
    memory: f64,
    distances: &DMatrix<f64>,
) -> (f64, DMatrix<f64>) {
    let (size, nodes) = (values.nrows(), distances.nrows());
    let pairs = (values.ncols() - nodes) / 2;
    let mut slopes = DMatrix::zeros(size, values.ncols());
    let (earlier, later) = (values.columns(0, pairs), values.columns(pairs, pairs));

    let weight = ((pairs * size) as f64 * (1.0 - memory * memory).max(LEAST_NOVELTY)).recip();
    let surprise = later - earlier * memory;
    let innovation = weight * surprise.norm_squared();
    (slopes.columns_mut(pairs, pairs)).copy_from(&(&surprise * (2.0 * weight)));

    let spread = centred(earlier.into());
    let excess = &spread * spread.transpose() / pairs as f64 - DMatrix::identity(size, size);
    let whitening = excess.norm_squared() / size as f64;
    let pull = excess * spread * (4.0 / (pairs * size) as f64) - surprise * (2.0 * weight * memory);
    slopes.columns_mut(0, pairs).copy_from(&pull);

    let points = &values.as_slice()[2 * pairs * size..];
    let pulls = &mut slopes.as_mut_slice()[2 * pairs * size..];
    let weight = GEODESIC_WEIGHT / (nodes * (nodes - 1) * size) as f64;
    let mut geodesic = 0.0;
    for (a, from) in points.chunks(size).enumerate() {
        for (b, to) in points.chunks(size).take(a).enumerate() {
            let offsets = from.iter().zip(to).map(|(from, to)| from - to);
            let chord = offsets.clone().map(|it| it * it).sum::<f64>().sqrt();
            let error = chord - distances[(b, a)];
            geodesic += weight * error * error;
            let tension = 2.0 * weight * error / chord.max(f64::EPSILON);
            for (axis, offset) in offsets.enumerate() {
                pulls[a * size + axis] += tension * offset;
                pulls[b * size + axis] -= tension * offset;
            }
        }
    }
    (innovation + whitening + geodesic, slopes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_slope_matches_finite_differences() {
        for (size, memory) in [(1, 0.999), (2, 0.9), (3, 0.0)] {
            let values = DMatrix::from_fn(size, 17, |row, at| ((row * 31 + at * at) as f64).sin());
            let distances = DMatrix::from_fn(5, 5, |a, b| (a.abs_diff(b) as f64).sqrt());
            let (_, slopes) = band(&values, memory, &distances);
            for at in 0..values.len() {
                let loss = |nudge: f64| {
                    let mut values = values.clone();
                    values[at] += nudge;
                    band(&values, memory, &distances).0
                };
                let slope = (loss(1e-6) - loss(-1e-6)) / 2e-6;
                assert!((slope - slopes[at]).abs() < 1e-5, "{slope} {}", slopes[at]);
            }
        }
    }

    #[test]
    fn each_term_matches_worked_numbers() {
        // Surprises of ±1 give 1 / 0.75, a variance of 4 gives 9, and a chord 2 too long gives 2.
        let values = DMatrix::from_row_slice(1, 6, &[2.0, -2.0, 2.0, -2.0, 0.0, 3.0]);
        let (loss, _) = band(&values, 0.5, &DMatrix::repeat(2, 2, 1.0));
        assert!((loss - (1.0 / 0.75 + 9.0 + GEODESIC_WEIGHT * 2.0)).abs() < 1e-12);
    }
}
