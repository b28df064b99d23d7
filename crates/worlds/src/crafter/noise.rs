//! Kurt Spencer's OpenSimplex noise, on the few fixed planes that terrain reads.
//!
//! The noise is a sum of round bumps, one on each point of a lattice and each
//! tilted by a seeded gradient. Which bumps reach which cells is the same in
//! every world, so it is worked out once; a square of sixteen cells then costs
//! a few vector operations for each bump that reaches it.
//!
//! No step is fused or reordered, so every processor makes the same worlds.

use std::array::from_fn;
use std::sync::LazyLock;

use pulp::Simd;

use super::map::SIDE;

/// Terrain is made in squares of this side.
pub(super) const SQUARE: usize = 4;
pub(super) const LANES: usize = SQUARE * SQUARE;
pub(super) const SQUARES: usize = (SIDE / SQUARE) * (SIDE / SQUARE);

/// A value for each cell of a square, row by row.
pub(super) type Lanes = [f32; LANES];

/// A value for each cell of the map, square by square.
#[repr(align(64))]
pub(super) struct Layer(pub [Lanes; SQUARES]);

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

/// A value for each lane. Unlike `from_fn`, it is always inlined, and so is vectorised.
#[inline(always)]
pub(super) fn lanes<T: Copy>(value: impl Fn(usize) -> T) -> [T; LANES] {
    let mut values = [value(0); LANES];
    for (lane, slot) in values.iter_mut().enumerate() {
        *slot = value(lane);
    }
    values
}

/// The top left cell of a square.
pub(super) fn corner(square: usize) -> (usize, usize) {
    (
        square % (SIDE / SQUARE) * SQUARE,
        square / (SIDE / SQUARE) * SQUARE,
    )
}

/// The column and row of one of a square's cells.
pub(super) fn position(square: usize, lane: usize) -> (usize, usize) {
    let (left, top) = corner(square);
    (left + lane % SQUARE, top + lane / SQUARE)
}

#[derive(Clone, Copy)]
#[repr(align(16))]
struct Bump {
    x: f32,
    y: f32,
    /// The squared radius of its cut through the plane.
    reach: f32,
}

/// What a world needs of a bump to tilt it.
#[derive(Clone, Copy)]
struct Root {
    /// From the bump's centre to the plane.
    z: f32,
    lattice: [u8; 3],
}

/// A field's bumps, listed for each square that they reach.
#[repr(C, align(64))]
struct Plane {
    /// Where the cells lie in the noise, for each column of squares and each row of them.
    xs: [Lanes; SIDE / SQUARE],
    ys: [Lanes; SIDE / SQUARE],
    starts: [u16; SQUARES + 1],
    bumps: Vec<Bump>,
    roots: Vec<Root>,
    reaching: Vec<u16>,
}

static GEOMETRY: LazyLock<[Plane; PLANES.len()]> = LazyLock::new(|| PLANES.map(Plane::new));

impl Plane {
    fn new([across, down, depth]: [f64; 3]) -> Self {
        let (bumps, roots) = bumps_near([SIDE as f64 / across, SIDE as f64 / down], depth);
        let (mut reaching, mut starts) = (Vec::new(), [0; SQUARES + 1]);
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
            starts[square + 1] = reaching.len() as u16;
        }
        Self {
            xs: from_fn(|column| {
                from_fn(|lane| ((column * SQUARE + lane % SQUARE) as f64 / across) as f32)
            }),
            ys: from_fn(|row| {
                from_fn(|lane| ((row * SQUARE + lane / SQUARE) as f64 / down) as f32)
            }),
            bumps,
            roots,
            reaching,
            starts,
        }
    }
}

/// The bumps that cut the plane at `depth` near the rectangle from the origin to `extent`.
fn bumps_near(extent: [f64; 2], depth: f64) -> (Vec<Bump>, Vec<Root>) {
    let radius = REACH.sqrt();
    let near = |centre: f64, far: f64| (-radius..far + radius).contains(&centre);
    let widest = (extent[0].max(extent[1]) + depth) as i32 + 4;
    let (mut bumps, mut roots) = (Vec::new(), Vec::new());
    for i in -widest..widest {
        for j in -widest..widest {
            // The lattice point (i, j, k) sits at (i, j, k) + (i + j + k) / 3.
            let level = ((3.0 * depth - f64::from(i + j)) / 4.0).round() as i32;
            for k in level - 2..=level + 2 {
                let [x, y, z] = [i, j, k].map(|axis| f64::from(axis) + f64::from(i + j + k) / 3.0);
                let reach = REACH - (depth - z).powi(2);
                if reach > NEGLIGIBLE && near(x, extent[0]) && near(y, extent[1]) {
                    let [x, y, z, reach] = [x, y, depth - z, reach].map(|value| value as f32);
                    let lattice = [i, j, k].map(|axis| axis as u8);
                    bumps.push(Bump { x, y, reach });
                    roots.push(Root { z, lattice });
                }
            }
        }
    }
    (bumps, roots)
}

/// 24 directions: a long side on one axis, and a sign on each.
static GRADIENTS: LazyLock<[Tilt; 24]> = LazyLock::new(|| {
    from_fn(|index| {
        let (signs, long_axis) = (index / 3, index % 3);
        // OpenSimplex lists its gradients with x negative first.
        let negative = [signs & 1 == 0, signs & 2 != 0, signs & 4 != 0];
        let [across, down, deep] = from_fn(|axis| {
            let length = if axis == long_axis { 11.0 } else { 4.0 };
            if negative[axis] { -length } else { length }
        });
        [across, down, deep, 0.0]
    })
});

/// A bump's slope across and down, its level at the centre, and padding that makes it one vector.
type Tilt = [f32; 4];

/// One world's noise.
pub(super) struct Noise {
    shuffle: [u8; 256],
    /// The gradient at each place in the shuffle.
    gradients: [Tilt; 256],
    tilts: Vec<Tilt>,
}

/// One field of one world.
pub(super) struct Surface<'a> {
    plane: &'static Plane,
    tilts: &'a [Tilt],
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
        let mut shuffle = from_fn(|index| index as u8);
        for last in (0..shuffle.len()).rev() {
            state = advance(state);
            shuffle.swap(
                last,
                state.wrapping_add(31).rem_euclid(last as i64 + 1) as usize,
            );
        }
        let all = &*GRADIENTS;
        let gradients = shuffle.map(|hash| all[usize::from(hash) % all.len()]);
        Self {
            shuffle,
            gradients,
            tilts: Vec::with_capacity(1024),
        }
    }

    // Kept out of the vector code, where the compiler turns its lookups into slow gathers.
    #[inline(never)]
    pub fn surface(&mut self, field: Field) -> Surface<'_> {
        let plane = &GEOMETRY[field as usize];
        let tilt = |&Root {
                        z,
                        lattice: [i, j, k],
                    }: &Root| {
            let hash = self.shuffle[usize::from(i)].wrapping_add(j);
            let hash = self.shuffle[usize::from(hash)].wrapping_add(k);
            let (gradient, factors) = (self.gradients[usize::from(hash)], [1.0, 1.0, z, 0.0]);
            from_fn(|axis| gradient[axis] * factors[axis])
        };
        self.tilts.clear();
        self.tilts.extend(plane.roots.iter().map(tilt));
        Surface {
            plane,
            tilts: &self.tilts,
        }
    }
}

impl Surface<'_> {
    /// `weight` times the field, over one square.
    #[inline(always)]
    pub fn over<S: Simd>(&self, simd: S, square: usize, weight: f32) -> Lanes {
        let plane = self.plane;
        let xs = S::as_simd_f32s(&plane.xs[square % plane.xs.len()]).0;
        let ys = S::as_simd_f32s(&plane.ys[square / plane.ys.len()]).0;
        let (bumps, tilts) = (&plane.bumps[..self.tilts.len()], self.tilts);
        let mut values = [0.0; LANES];
        let sums = S::as_mut_simd_f32s(&mut values).0;
        for &index in &plane.reaching[plane.starts[square].into()..plane.starts[square + 1].into()]
        {
            let (bump, tilt) = (&bumps[usize::from(index)], &tilts[usize::from(index)]);
            for ((sum, &x), &y) in sums.iter_mut().zip(xs).zip(ys) {
                *sum = simd.add_f32s(*sum, bump.at(simd, tilt, x, y));
            }
        }
        for sum in sums {
            *sum = simd.mul_f32s(*sum, simd.splat_f32s(weight / SCALE));
        }
        values
    }
}

impl Bump {
    /// `max(reach - distance², 0)⁴` times the tilt.
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, tilt: &Tilt, x: S::f32s, y: S::f32s) -> S::f32s {
        let dx = simd.sub_f32s(x, simd.splat_f32s(self.x));
        let dy = simd.sub_f32s(y, simd.splat_f32s(self.y));
        let squared = simd.add_f32s(simd.mul_f32s(dx, dx), simd.mul_f32s(dy, dy));
        let height = simd.sub_f32s(simd.splat_f32s(self.reach), squared);
        let height = simd.max_f32s(height, simd.splat_f32s(0.0));
        let height = simd.mul_f32s(height, height);
        let slope = simd.add_f32s(
            simd.mul_f32s(dx, simd.splat_f32s(tilt[0])),
            simd.mul_f32s(dy, simd.splat_f32s(tilt[1])),
        );
        let tilt = simd.add_f32s(slope, simd.splat_f32s(tilt[2]));
        simd.mul_f32s(simd.mul_f32s(height, height), tilt)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPOTS: [(usize, usize); 6] = [(0, 0), (63, 1), (2, 63), (63, 63), (29, 38), (47, 12)];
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
        let mut noise = Noise::new(1234);
        use Field::*;
        #[rustfmt::skip]
        let fields = [Clearing, Lakes, Shores, Ranges, Crags, Caves, TunnelsDown, TunnelsAcross, Coal, Iron, Lava, Sand, Forest];
        for (field, expected) in fields.into_iter().zip(EXPECTED) {
            let surface = noise.surface(field);
            for ((x, y), expected) in SPOTS.into_iter().zip(expected) {
                let square = y / SQUARE * (SIDE / SQUARE) + x / SQUARE;
                let values = surface.over(pulp::Scalar::new(), square, 1.0);
                let value = values[y % SQUARE * SQUARE + x % SQUARE];
                assert!(
                    (value - expected).abs() < 5e-4,
                    "{value} is not {expected} at {x}, {y}"
                );
            }
        }
    }
}
