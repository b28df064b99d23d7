//! How many steps apart frames are, by way of the frames between them.
//!
//! This is Isomap (Tenenbaum, de Silva and Langford). Each edge is measured
//! against the steps that the walk took nearby, after Singer and Coifman, so
//! that the way the sensors stretch the world drops out.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use nalgebra::DMatrix;

use super::linear::{centred, changes, spectrum};

/// The steps that set the metric around a node.
const LOCAL_STEPS: usize = 64;
/// Those are looked for among this many.
const MOST_STEPS: usize = 20_000;
const NEIGHBOURS: usize = 12;
/// A direction in which steps hardly go counts as having this share of the main one's variance.
const THINNEST: f64 = 0.05;
const PIVOTS: usize = 64;
const BLOCK: usize = 64;

/// For each column of `queries`, the `count` nearest columns of `points`.
fn nearest(queries: &DMatrix<f64>, points: &DMatrix<f64>, count: usize) -> Vec<Vec<usize>> {
    let count = count.min(points.ncols());
    let halves = Vec::from_iter(points.column_iter().map(|it| it.norm_squared() / 2.0));
    let points = points.transpose();
    let mut found = Vec::new();
    for first in (0..queries.ncols()).step_by(BLOCK) {
        let products = &points * queries.columns_range(first..queries.ncols().min(first + BLOCK));
        for products in products.as_slice().chunks(halves.len()) {
            let scores = halves.iter().zip(products).map(|(half, it)| half - it);
            let mut ranked = Vec::from_iter(scores.zip(0..));
            ranked.select_nth_unstable_by(count - 1, |a, b| a.0.total_cmp(&b.0));
            found.push(ranked[..count].iter().map(|&(_, at)| at).collect());
        }
    }
    found
}

/// The lengths of the shortest paths between `nodes`, which are columns of `chart`.
///
/// Only movement along the `size` directions in which steps mostly go is
/// counted. Nodes that no path joins are put as far apart as any.
pub(super) fn between(
    chart: &DMatrix<f64>,
    nodes: &[usize],
    starts: &[usize],
    lag: usize,
    size: usize,
) -> DMatrix<f64> {
    let moves = (starts.iter()).filter(|&&at| chart.column(at) != chart.column(at + lag));
    let moves = Vec::from_iter(moves.copied().step_by(starts.len().div_ceil(MOST_STEPS)));
    let places = chart.select_columns(nodes);
    let ruler = |near: Vec<usize>| {
        let near = Vec::from_iter(near.into_iter().map(|at| moves[at]));
        let (variances, directions) = spectrum(changes(chart, &near, lag));
        let top = variances.len() - 1;
        DMatrix::from_fn(size, chart.nrows(), |row, at| {
            directions[(top - row, at)] / variances[top - row].max(THINNEST * variances[top]).sqrt()
        })
    };
    let nearby = nearest(&places, &chart.select_columns(&moves), LOCAL_STEPS);
    let rulers = Vec::from_iter(nearby.into_iter().map(ruler));

    // In a world of few states, a dozen neighbours would reach across it.
    let neighbours = (nodes.len() / 32).clamp(2, NEIGHBOURS);
    let mut edges = vec![Vec::new(); nodes.len()];
    for (from, near) in nearest(&places, &places, neighbours + 1).iter().enumerate() {
        for &to in near.iter().filter(|&&to| to != from) {
            let offset = places.column(to) - places.column(from);
            let length = [from, to].map(|end| (&rulers[end] * &offset).norm() / 2.0);
            edges[from].push((to, length[0] + length[1]));
            edges[to].push((from, length[0] + length[1]));
        }
    }
    let lengths = Vec::from_iter((0..nodes.len()).flat_map(|from| shortest(&edges, from)));
    let joined = lengths.iter().copied().filter(|length| length.is_finite());
    let longest = joined.fold(0.0, f64::max);
    DMatrix::from_vec(nodes.len(), nodes.len(), lengths).map(|length| length.min(longest))
}

/// Dijkstra's algorithm. Lengths are not negative, so their bits sort as they do.
fn shortest(edges: &[Vec<(usize, f64)>], from: usize) -> Vec<f64> {
    let mut lengths = vec![f64::INFINITY; edges.len()];
    lengths[from] = 0.0;
    let mut queue = BinaryHeap::from([Reverse((0_f64.to_bits(), from))]);
    while let Some(Reverse((bits, node))) = queue.pop() {
        if bits != lengths[node].to_bits() {
            continue;
        }
        for &(next, length) in &edges[node] {
            let total = lengths[node] + length;
            if total < lengths[next] {
                lengths[next] = total;
                queue.push(Reverse((total.to_bits(), next)));
            }
        }
    }
    lengths
}

/// Centred points in `size` dimensions, of any scale, that keep `distances` well (Brandes and Pich).
pub(super) fn embed(distances: &DMatrix<f64>, size: usize) -> DMatrix<f64> {
    let count = distances.ncols();
    let pivots = Vec::from_iter((0..count).step_by(count.div_ceil(PIVOTS)));
    let squares = distances.select_columns(&pivots).map(|it| it * it);
    let products = centred(centred(squares).transpose());
    let (values, directions) = spectrum(&products * products.transpose());
    let mut points = DMatrix::zeros(size, count);
    for (mut row, at) in points.row_iter_mut().zip((0..values.len()).rev()) {
        if values[at] > 0.0 {
            row.copy_from(&(directions.row(at) * &products / values[at].powf(0.25)));
        }
    }
    points
}
