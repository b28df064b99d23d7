//! Solves each band linearly, slowest first, then trains a network to correct them all.

use std::collections::HashSet;

use iga_learn::{Mapping, MappingTrainer};
use iga_worlds::derive_seed;
use nalgebra::DMatrix;
use rand::SeedableRng;
use rand::seq::{IndexedRandom, index};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::encoder::{Encoder, narrowed, slices};
use super::linear::{Rung, changes, evened, regress, rung, slowest, unexplained};
use super::pool::Pool;
use super::{Plan, geodesics, loss};
use crate::error::require;
use crate::walk::pair_starts;
use crate::{Error, Walk};

/// Frames between which distances are worked out.
const NODES: usize = 1024;
/// Features in which the fastest band's neighbours are found.
const CHART: usize = 32;
/// The network sees a feature that changes by more than this in a lag at less than full size.
const STEADY_CHANGE: f64 = 0.05;
const HIDDEN: [usize; 2] = [64, 64];
const BATCH_PAIRS: usize = 128;
const BATCH_NODES: usize = 128;
const LEARNING_RATE: f64 = 3e-3;

/// What training aims at for one band.
struct Aim {
    /// The band's linear reading, with a row for each coordinate.
    directions: DMatrix<f64>,
    lag: usize,
    /// Between nodes, scaled so that the band's mean variance is 1.
    distances: DMatrix<f64>,
    /// The band at each node, as well as it is known so far.
    points: DMatrix<f64>,
}

/// The walk, as training reads it.
struct Course<'a> {
    /// A column for each frame.
    features: DMatrix<f64>,
    lives: &'a [usize],
    nodes: Vec<usize>,
}

pub(super) fn fit(
    plan: &Plan,
    pool: Pool,
    pooled: &Walk<'_>,
    values: &[f32],
) -> Result<Encoder, Error> {
    let mut projection = slowest(pooled)?;
    plan.check_room(projection.weights.nrows())?;
    let features = projection.apply(values);
    let mut course = Course {
        nodes: distinct_frames(&features),
        lives: pooled.lives(),
        features,
    };
    let mut aims = Vec::new();
    for (band, &size) in plan.sizes.iter().enumerate().rev() {
        aims.insert(0, aim(&course, band, size, &aims)?);
    }

    // The closed form has parted the timescales, so one lag now serves every band.
    let lag = aims[0].lag;
    let change = changes(&course.features, &pair_starts(course.lives, lag), lag);
    let memory = |Aim { directions, .. }: &Aim| {
        let moved = (directions * &change).dot(directions) / directions.nrows() as f64;
        (1.0 - moved / 2.0).max(0.0)
    };
    let memories = Vec::from_iter(aims.iter().map(memory));
    let change = change.diagonal();
    let steady = STEADY_CHANGE.max(change[plan.sizes.iter().sum::<usize>() - 1]);
    projection.weights = evened(projection.weights, change.as_slice(), steady);
    course.features = evened(course.features, change.as_slice(), steady);
    let rows = Vec::from_iter(aims.iter().flat_map(|aim| aim.points.row_iter()));
    let at_nodes = course.features.select_columns(&course.nodes);
    let linear = regress(&DMatrix::from_rows(&rows), &at_nodes);
    Ok(Encoder {
        sizes: plan.sizes.clone(),
        pool,
        features: projection,
        correction: Some(correct(plan, &course, &aims, &memories, &linear)?),
        linear,
    })
}

/// Frames that differ, from all through the walk.
fn distinct_frames(features: &DMatrix<f64>) -> Vec<usize> {
    let mut seen = HashSet::<&[u8]>::new();
    let frames = features.as_slice().chunks(features.nrows()).enumerate();
    let fresh = frames.filter(|&(_, frame)| seen.insert(bytemuck::cast_slice(frame)));
    let fresh = Vec::from_iter(fresh.map(|(at, _)| at));
    let count = fresh.len().min(NODES);
    (0..count)
        .map(|at| fresh[at * fresh.len() / count])
        .collect()
}

/// The aim of a band, given those of the `slower` ones.
fn aim(course: &Course<'_>, band: usize, size: usize, slower: &[Aim]) -> Result<Aim, Error> {
    let Course {
        features,
        lives,
        nodes,
    } = course;
    let readings = slower.iter().flat_map(|aim| aim.directions.row_iter());
    let free = unexplained(features, &Vec::from_iter(readings.map(|it| it * features)));
    require!(
        free.nrows() >= size,
        "band {band} has size {size}, but the slower bands explain all but {} of the directions \
         in which the frames vary; record more lives, or use smaller or fewer bands",
        free.nrows()
    );
    let Rung {
        lag,
        changes,
        directions,
    } = rung(features, lives, &free, size);
    let own = directions.rows(0, size);
    let (distances, points) = if band == 0 {
        require!(
            changes[0] > 1e-12,
            "the fastest band has nothing to follow: the frames hardly change within a life; \
             record a walk that moves, or give each unchanging variable a slower band"
        );
        let width = changes.len().min(CHART);
        let leading = directions.rows(0, width).into();
        let chart = evened(leading, &changes[..width], changes[0]) * features;
        let distances = geodesics::between(&chart, nodes, &pair_starts(lives, lag), lag, size);
        let points = geodesics::embed(&distances, size);
        (distances, points)
    } else {
        // A slow variable's steps are too faint to measure by, so its linear reading sets the scale.
        let points = own * features.select_columns(nodes);
        let apart = |a, b| points.column(a).metric_distance(&points.column(b));
        (DMatrix::from_fn(nodes.len(), nodes.len(), apart), points)
    };
    let scaled = |matrix: DMatrix<f64>, square: usize| {
        let norm = matrix.norm().max(f64::MIN_POSITIVE);
        matrix / norm * (square as f64).sqrt()
    };
    Ok(Aim {
        directions: own.into(),
        lag,
        distances: scaled(distances, 2 * size * nodes.len().pow(2)),
        points: scaled(points, size * nodes.len()),
    })
}

/// Trains the network whose outputs are added to the `linear` reading.
fn correct(
    plan: &Plan,
    course: &Course<'_>,
    aims: &[Aim],
    memories: &[f64],
    linear: &DMatrix<f64>,
) -> Result<Mapping, Error> {
    let (outputs, inputs) = linear.shape();
    let mut trainer = MappingTrainer::new(inputs, &HIDDEN, outputs, derive_seed(plan.seed, 0))?;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(derive_seed(plan.seed, 1));
    let (node_count, lag) = (course.nodes.len(), aims[0].lag);
    let starts = pair_starts(course.lives, lag);
    for step in 0..plan.steps {
        let earlier = (0..BATCH_PAIRS).filter_map(|_| starts.choose(&mut rng).copied());
        let mut frames = Vec::from_iter(earlier);
        frames.extend_from_within(..);
        frames[BATCH_PAIRS..].iter_mut().for_each(|at| *at += lag);
        let nodes = index::sample(&mut rng, node_count, BATCH_NODES.min(node_count)).into_vec();
        frames.extend(nodes.iter().map(|&node| course.nodes[node]));
        let features = course.features.select_columns(&frames);
        let rate = LEARNING_RATE * (1.0 - step as f64 / plan.steps as f64);
        trainer.step(&narrowed(&features), rate, |corrections, slopes| {
            let corrections = corrections.iter().map(|&it| f64::from(it));
            let mut values = DMatrix::from_iterator(outputs, frames.len(), corrections);
            values += linear * &features;
            for ((aim, &memory), slice) in aims.iter().zip(memories).zip(slices(&plan.sizes)) {
                let apart = |a, b| aim.distances[(nodes[a], nodes[b])];
                let distances = DMatrix::from_fn(nodes.len(), nodes.len(), apart);
                let own = values.rows_range(slice.clone()).into();
                let (_, own) = loss::band(&own, memory, &distances);
                for (slopes, own) in slopes.chunks_mut(outputs).zip(own.column_iter()) {
                    for (slope, &own) in slopes[slice.clone()].iter_mut().zip(own) {
                        *slope = own as f32;
                    }
                }
            }
        })?;
    }
    Ok(trainer.freeze())
}
