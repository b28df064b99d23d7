//! The places of one band that have really been perceived.
//!
//! They anchor the leash, and say what is no longer new. Imagining never adds one.

use std::ops::Range;

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use crate::{Band, Imagined, Perceived};

/// Anchors are stored side by side in blocks of this many, so that a search vectorises.
const LANES: usize = 16;
/// Fills a block's spare lanes, further off than any coordinate may be.
const NOWHERE: f32 = 1e12;
/// A full memory holds the leash where it is, and finds nothing new.
const MOST_ANCHORS: usize = 1 << 14;
/// Keeps rounding from leaving a target just outside the leash.
const INSIDE: f32 = 1.0 - 1e-4;

/// One anchor for each neighbourhood that has been visited.
///
/// It is given whole points of the latent that its band belongs to, and panics at shorter ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    slice: Range<usize>,
    neighbourhood: f32,
    leash: f32,
    count: usize,
    /// For each block, a row of lanes for each coordinate.
    blocks: Vec<[f32; LANES]>,
}

impl Memory {
    /// An empty memory for a `band` whose coordinates begin at `start`.
    pub fn new(band: &Band, start: usize) -> Self {
        Self {
            slice: start..start + band.width,
            neighbourhood: band.neighbourhood as f32,
            leash: band.leash as f32,
            count: 0,
            blocks: Vec::new(),
        }
    }

    /// How many neighbourhoods have been visited.
    pub fn anchors(&self) -> usize {
        self.count
    }

    /// Notes a real visit, and says whether its neighbourhood was new.
    pub fn visit(&mut self, now: &Perceived) -> bool {
        let is_new = self.is_new_at(now.point());
        if is_new {
            self.anchor(now);
        }
        is_new
    }

    /// Whether no real visit has come within a neighbourhood's radius of `target`.
    pub fn is_new(&self, target: &Imagined) -> bool {
        self.is_new_at(target.point())
    }

    /// Moves this band's part of `target` to within the leash of the nearest anchor.
    pub fn leash(&self, target: &mut Imagined) {
        self.leash_point(target.point_mut());
    }

    pub(crate) fn is_new_at(&self, point: &[f32]) -> bool {
        self.count < MOST_ANCHORS && self.nearest(point).1 > self.neighbourhood
    }

    pub(crate) fn leash_point(&self, point: &mut [f32]) {
        let (anchor, gap) = self.nearest(point);
        let share = INSIDE * self.leash / gap;
        if self.count > 0 && share < 1.0 {
            let own = &mut point[self.slice.clone()];
            for (coordinate, anchor) in own.iter_mut().zip(self.coordinates(anchor)) {
                *coordinate = anchor + share * (*coordinate - anchor);
            }
        }
    }

    /// Keeps `now` as an anchor, however near it is to another.
    pub(crate) fn anchor(&mut self, now: &Perceived) {
        let (width, lane) = (self.slice.len(), self.count % LANES);
        if lane == 0 {
            (self.blocks).resize(self.blocks.len() + width, [NOWHERE; LANES]);
        }
        let block = &mut self.blocks[self.count / LANES * width..];
        for (row, &coordinate) in block.iter_mut().zip(&now.point()[self.slice.clone()]) {
            row[lane] = coordinate;
        }
        self.count += 1;
    }

    /// Adds a random share of the gap between two anchors to this band's part of `point`.
    ///
    /// Such noise has the world's own scale, and lies along the directions in
    /// which it really moves, so the targets can be arrived at (after Storn and Price).
    pub(crate) fn scatter(&self, point: &mut [f32], rng: &mut impl Rng) {
        let [from, to] = [(); 2].map(|()| self.coordinates(rng.random_range(0..self.count)));
        let share: f32 = rng.random();
        for (coordinate, (from, to)) in point[self.slice.clone()].iter_mut().zip(from.zip(to)) {
            *coordinate += share * (to - from);
        }
    }

    fn coordinates(&self, anchor: usize) -> impl Iterator<Item = f32> {
        let width = self.slice.len();
        let block = &self.blocks[anchor / LANES * width..][..width];
        block.iter().map(move |row| row[anchor % LANES])
    }

    /// The nearest anchor, and how far it is.
    fn nearest(&self, point: &[f32]) -> (usize, f32) {
        let own = &point[self.slice.clone()];
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                let (mut least, mut found) = ([f32::INFINITY; LANES], [0u32; LANES]);
                for (index, block) in (0..).zip(self.blocks.chunks_exact(own.len())) {
                    let mut squares = [0.0; LANES];
                    for (row, coordinate) in block.iter().zip(own) {
                        for (square, anchor) in squares.iter_mut().zip(row) {
                            *square += (anchor - coordinate) * (anchor - coordinate);
                        }
                    }
                    for lane in 0..LANES {
                        let is_nearer = squares[lane] < least[lane];
                        found[lane] = if is_nearer { index } else { found[lane] };
                        least[lane] = if is_nearer {
                            squares[lane]
                        } else {
                            least[lane]
                        };
                    }
                }
                let nearer = |best: usize, lane: usize| match least[lane] < least[best] {
                    true => lane,
                    false => best,
                };
                let lane = (1..LANES).fold(0, nearer);
                (found[lane] as usize * LANES + lane, least[lane].sqrt())
            },
        )
    }
}
