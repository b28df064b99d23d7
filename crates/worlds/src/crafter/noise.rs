//! Kurt Spencer's OpenSimplex noise, on the few fixed planes that terrain reads.
//!
//! The noise is a sum of round bumps, one on each point of a lattice and each
//! tilted by a seeded gradient. Which bumps reach which cells is the same in
//! every world, so it is worked out once; a square of sixteen cells then costs
//! a few vector operations for each bump that reaches it.
//!
//! No step is fused or reordered, so every processor makes the same worlds.

use std::sync::LazyLock;

use pulp::Simd;

use super::map::SIDE;

/// Terrain is made in squares of this side.
pub(super) const SQUARE: usize = 4;
pub(super) const LANES: usize = SQUARE * SQUARE;
pub(super) const SQUARES: usize = (SIDE / SQUARE) * (SIDE / SQUARE);
/// A value for each cell of a square, row by row.
pub(super) type Lanes = [f32; LANES];

/// A bump's squared radius.
const REACH: f64 = 2.0;
/// A bump that is this shallow over a whole square adds under 1e-4 to it.
const NEGLIGIBLE: f64 = 0.15;
/// Brings the sum within -1 to 1.
const SCALE: f32 = 103.0;

#[derive(Clone, Copy)]
pub(super) enum Field {
    Clearing,
    Lakes,
    Shores,
    Ranges,
    Crags,
    Caves,
    TunnelsDown,
    TunnelsAcross,
    Coal,
    Iron,
    Lava,
    Sand,
    Forest,
}

/// For each field: cells to a unit of noise, across and down, and the plane's depth.
const PLANES: [[f64; 3]; 13] = [
    [3.0, 3.0, 8.0],
    [15.0, 15.0, 3.0],
    [5.0, 5.0, 3.0],
    [15.0, 15.0, 0.0],
    [5.0, 5.0, 0.0],
    [7.0, 7.0, 6.0],
    [1.5, 15.0, 7.0],
    [15.0, 1.5, 7.0],
    [8.0, 8.0, 1.0],
    [6.0, 6.0, 2.0],
    [5.0, 5.0, 6.0],
    [9.0, 9.0, 4.0],
    [7.0, 7.0, 5.0],
];

/// The top left cell of a square.
pub(super) fn corner(square: usize) -> (usize, usize) {
    (
        square % (SIDE / SQUARE) * SQUARE,
        square / (SIDE / SQUARE) * SQUARE,
    )
}

/// The column and the row of each cell of a square.
#[inline(always)]
pub(super) fn coordinates(square: usize) -> (Lanes, Lanes) {
    let (left, top) = corner(square);
    let (mut columns, mut rows) = ([left as f32; LANES], [top as f32; LANES]);
    for lane in 0..LANES {
        columns[lane] += (lane % SQUARE) as f32;
        rows[lane] += (lane / SQUARE) as f32;
    }
    (columns, rows)
}

#[derive(Clone, Copy)]
struct Bump {
    x: f32,
    y: f32,
    /// From the bump's centre to the plane.
    z: f32,
    /// The squared radius of its cut through the plane.
    reach: f32,
    lattice: [u8; 3],
}

/// A field's bumps, listed for each square that they reach.
struct Plane {
    units_a_cell: [f32; 2],
    bumps: Vec<Bump>,
    reaching: Vec<u16>,
    starts: Vec<u16>,
}

static GEOMETRY: LazyLock<[Plane; PLANES.len()]> = LazyLock::new(|| PLANES.map(Plane::new));

impl Plane {
    fn new([across, down, depth]: [f64; 3]) -> Self {
        let bumps = bumps_near([SIDE as f64 / across, SIDE as f64 / down], depth);
        let (mut reaching, mut starts) = (Vec::new(), vec![0]);
        for square in 0..SQUARES {
            let (left, top) = corner(square);
            let gap = |centre: f32, first: usize, cells_a_unit: f64| {
                let centre = f64::from(centre) * cells_a_unit;
                let nearest = centre.clamp(first as f64, (first + SQUARE - 1) as f64);
                ((centre - nearest) / cells_a_unit).powi(2)
            };
            for (index, bump) in bumps.iter().enumerate() {
                if f64::from(bump.reach) - gap(bump.x, left, across) - gap(bump.y, top, down)
                    > NEGLIGIBLE
                {
                    reaching.push(index as u16);
                }
            }
            starts.push(reaching.len() as u16);
        }
        Self {
            units_a_cell: [across, down].map(|cells| cells.recip() as f32),
            bumps,
            reaching,
            starts,
        }
    }
}

/// The bumps that cut the plane at `depth` near the rectangle from the origin to `extent`.
fn bumps_near(extent: [f64; 2], depth: f64) -> Vec<Bump> {
    let radius = REACH.sqrt();
    let near = |centre: f64, far: f64| (-radius..far + radius).contains(&centre);
    let widest = (extent[0].max(extent[1]) + depth) as i32 + 4;
    let mut bumps = Vec::new();
    for i in -widest..widest {
        for j in -widest..widest {
            // The lattice point (i, j, k) sits at (i, j, k) + (i + j + k) / 3.
            let level = ((3.0 * depth - f64::from(i + j)) / 4.0).round() as i32;
            for k in level - 2..=level + 2 {
                let [x, y, z] = [i, j, k].map(|axis| f64::from(axis) + f64::from(i + j + k) / 3.0);
                let reach = REACH - (depth - z).powi(2);
                if reach > NEGLIGIBLE && near(x, extent[0]) && near(y, extent[1]) {
                    let [x, y, z, reach] = [x, y, depth - z, reach].map(|value| value as f32);
                    bumps.push(Bump {
                        x,
                        y,
                        z,
                        reach,
                        lattice: [i, j, k].map(|axis| axis as u8),
                    });
                }
            }
        }
    }
    bumps
}

/// One of 24 directions: a long side on one axis, and a sign on each.
fn gradient(hash: u8) -> [f32; 3] {
    let (signs, long_axis) = (hash % 24 / 3, usize::from(hash % 3));
    // OpenSimplex lists its gradients with x negative first.
    let negative = [signs & 1 == 0, signs & 2 != 0, signs & 4 != 0];
    std::array::from_fn(|axis| {
        let length = if axis == long_axis { 11.0 } else { 4.0 } / SCALE;
        if negative[axis] { -length } else { length }
    })
}

static GRADIENTS: LazyLock<[[f32; 3]; 256]> =
    LazyLock::new(|| std::array::from_fn(|hash| gradient(hash as u8)));

/// One world's noise.
pub(super) struct Noise {
    planes: &'static [Plane; PLANES.len()],
    gradients: &'static [[f32; 3]; 256],
    shuffle: [u8; 256],
}

impl Noise {
    /// Shuffles as OpenSimplex does. A fairer shuffle would make about 1.5% more mountain.
    pub fn new(seed: u32) -> Self {
        let advance = |state: i64| {
            state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407)
        };
        let mut state = advance(advance(advance(seed.into())));
        let mut shuffle = std::array::from_fn(|index| index as u8);
        for last in (0..shuffle.len()).rev() {
            state = advance(state);
            shuffle.swap(
                last,
                state.wrapping_add(31).rem_euclid(last as i64 + 1) as usize,
            );
        }
        Self {
            planes: &GEOMETRY,
            gradients: &GRADIENTS,
            shuffle,
        }
    }

    #[inline(always)]
    pub fn sample<S: Simd>(&self, simd: S, field: Field, square: usize) -> Lanes {
        let plane = &self.planes[field as usize];
        let (mut xs, mut ys) = coordinates(square);
        for lane in 0..LANES {
            xs[lane] *= plane.units_a_cell[0];
            ys[lane] *= plane.units_a_cell[1];
        }
        let (xs, ys) = (S::as_simd_f32s(&xs).0, S::as_simd_f32s(&ys).0);
        let mut values = [0.0; LANES];
        let sums = S::as_mut_simd_f32s(&mut values).0;
        for &index in &plane.reaching[plane.starts[square].into()..plane.starts[square + 1].into()]
        {
            let bump = &plane.bumps[usize::from(index)];
            let hash = (bump.lattice.iter()).fold(0u8, |hash, &axis| {
                self.shuffle[usize::from(hash.wrapping_add(axis))]
            });
            let [tilt_x, tilt_y, tilt_z] = self.gradients[usize::from(hash)];
            for ((sum, &x), &y) in sums.iter_mut().zip(xs).zip(ys) {
                let dx = simd.sub_f32s(x, simd.splat_f32s(bump.x));
                let dy = simd.sub_f32s(y, simd.splat_f32s(bump.y));
                let squared = simd.add_f32s(simd.mul_f32s(dx, dx), simd.mul_f32s(dy, dy));
                let height = simd.sub_f32s(simd.splat_f32s(bump.reach), squared);
                let height = simd.max_f32s(height, simd.splat_f32s(0.0));
                let height = simd.mul_f32s(height, height);
                let tilt = simd.add_f32s(
                    simd.mul_f32s(dx, simd.splat_f32s(tilt_x)),
                    simd.mul_f32s(dy, simd.splat_f32s(tilt_y)),
                );
                let tilt = simd.add_f32s(tilt, simd.splat_f32s(tilt_z * bump.z));
                *sum = simd.add_f32s(*sum, simd.mul_f32s(simd.mul_f32s(height, height), tilt));
            }
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CELLS: [(usize, usize); 6] = [(0, 0), (63, 1), (2, 63), (63, 63), (29, 38), (47, 12)];
    /// Each field at those cells, from the `opensimplex` package with the seed 1234.
    const EXPECTED: [[f32; 6]; PLANES.len()] = [
        [-0.0345, -0.2798, -0.1464, 0.2007, -0.6374, -0.018],
        [-0.1456, 0.1711, -0.5959, 0.1753, 0.0205, 0.1416],
        [-0.1456, -0.4044, -0.4842, -0.0683, 0.0338, 0.5636],
        [0.0, -0.135, -0.0033, 0.3841, -0.4234, -0.3838],
        [0.0, 0.0232, 0.188, -0.4606, 0.3033, 0.2694],
        [0.0, -0.0941, 0.247, 0.0, -0.1455, 0.2239],
        [0.591, 0.3609, -0.3583, 0.1257, -0.2507, 0.2427],
        [0.591, -0.4411, 0.0842, 0.0523, -0.181, 0.22],
        [0.0361, 0.1555, -0.0715, 0.0551, -0.4887, -0.6871],
        [-0.211, 0.5139, 0.0922, -0.3033, 0.0727, -0.0968],
        [0.0, -0.1573, 0.0985, 0.1966, -0.0845, -0.0701],
        [-0.3439, -0.0812, -0.533, 0.0, -0.4542, 0.2843],
        [-0.4356, 0.1949, -0.123, -0.6589, -0.0401, 0.0478],
    ];

    #[test]
    fn noise_matches_the_opensimplex_package() {
        let noise = Noise::new(1234);
        use Field::*;
        #[rustfmt::skip]
        let fields = [Clearing, Lakes, Shores, Ranges, Crags, Caves, TunnelsDown, TunnelsAcross, Coal, Iron, Lava, Sand, Forest];
        for (field, expected) in fields.into_iter().zip(EXPECTED) {
            for ((x, y), expected) in CELLS.into_iter().zip(expected) {
                let square = y / SQUARE * (SIDE / SQUARE) + x / SQUARE;
                let value = noise.sample(pulp::Scalar::new(), field, square)
                    [y % SQUARE * SQUARE + x % SQUARE];
                assert!(
                    (value - expected).abs() < 5e-4,
                    "{value} is not {expected} at {x}, {y}"
                );
            }
        }
    }
}
