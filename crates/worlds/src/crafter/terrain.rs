//! Makes a new map and its first animals.
//!
//! Each rule is one plain pass over the map, which the compiler vectorises.
//! Noise is sampled only in the squares where it could decide a cell.

use std::sync::LazyLock;

use pulp::{Arch, Simd, WithSimd};

use super::creatures::Creature;
use super::dice::Dice;
use super::map::{Cell, Figure, Map, Material, Place, START};
use super::noise::{CELLS, Field, LANES, Layer, Noise, SQUARES, position};
use super::roster::Roster;

/// Beyond this distance from the start, the clearing's ragged edge moves no height by 1e-4.
const CLEARING_REACH: f32 = 16.5;
const MOUNTAIN: f32 = 0.15;
const DEEP_MOUNTAIN: f32 = 0.3;
const CRAGS_WEIGHT: f32 = 0.3 / 1.3;

static FROM_START: LazyLock<Layer<f32>> = LazyLock::new(|| {
    Layer(std::array::from_fn(|cell| {
        let (x, y) = position(cell);
        let (right, down) = (x as f32 - f32::from(START.x), y as f32 - f32::from(START.y));
        (right * right + down * down).sqrt()
    }))
});

/// A map before the player arrives.
#[derive(Clone, Debug)]
pub(super) struct Terrain {
    pub map: Map,
    pub creatures: Roster,
}

impl Terrain {
    pub fn new(seed: u64) -> Self {
        Arch::new().dispatch(Generate(seed))
    }
}

struct Generate(u64);

impl WithSimd for Generate {
    type Output = Terrain;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Terrain {
        let mut dice = Dice::new(self.0);
        let mut maker = Maker {
            simd,
            noise: Noise::new(dice.roll() >> 1),
            dice,
        };
        let from_start = &FROM_START.0;
        let [mut clearing, mut wetness, mut height] = [const { Layer([0.0; CELLS]) }; 3];

        clearing.set(|cell, _| 4.0 - from_start[cell]);
        maker.add(
            2.0,
            Field::Clearing,
            |cell| from_start[cell] < CLEARING_REACH,
            &mut clearing,
        );
        clearing.set(|_, nearness| logistic(nearness));

        wetness.set(|cell, _| 0.1 - 2.0 * clearing.0[cell]);
        maker.add(1.0, Field::Lakes, |_| true, &mut wetness);
        maker.add(0.15, Field::Shores, |_| true, &mut wetness);

        height.set(|cell, _| -4.0 * clearing.0[cell] - 0.3 * wetness.0[cell]);
        maker.add(1.0 / 1.3, Field::Ranges, |_| true, &mut height);
        let foothills = Set::of(|cell| height.0[cell] > MOUNTAIN - CRAGS_WEIGHT);
        maker.add(
            CRAGS_WEIGHT,
            Field::Crags,
            |cell| foothills.0[cell],
            &mut height,
        );

        // No mountain or water can reach into the clearing, so only trees are kept out by rule.
        let mut ground = Layer([Material::Grass; CELLS]);
        let tunnels = maker.raise_mountains(&mut ground, &height);
        maker.water_lowlands(&mut ground, &wetness, &clearing);
        maker.populate(&ground, &tunnels)
    }
}

impl<T: Copy> Layer<T> {
    #[inline(always)]
    fn set(&mut self, value: impl Fn(usize, T) -> T) {
        for (cell, slot) in self.0.iter_mut().enumerate() {
            *slot = value(cell, *slot);
        }
    }
}

/// Some of the map's cells.
type Set = Layer<bool>;

impl Set {
    #[inline(always)]
    fn of(test: impl Fn(usize) -> bool) -> Self {
        let mut set = Self([false; CELLS]);
        set.set(|cell, _| test(cell));
        set
    }
}

impl Layer<Material> {
    #[inline(always)]
    fn is(&self, material: Material, cell: usize) -> bool {
        self.0[cell] == material
    }

    #[inline(always)]
    fn lay(&mut self, material: Material, set: &Set) {
        self.set(|cell, old| if set.0[cell] { material } else { old });
    }
}

/// The logistic function, in plain arithmetic that vectorises and is the same everywhere.
#[inline(always)]
fn logistic(value: f32) -> f32 {
    let small = -value / 32.0;
    let mut power =
        1.0 + small * (1.0 + small * (0.5 + small * (1.0 + 0.25 * small) * (1.0 / 6.0)));
    for _ in 0..5 {
        power *= power;
    }
    1.0 / (1.0 + power)
}

/// A square's sixteen cells as one number, a byte for each.
#[inline(always)]
fn packed(square: &[bool; LANES]) -> u128 {
    u128::from_le_bytes(std::array::from_fn(|lane| square[lane].into()))
}

struct Maker<S> {
    simd: S,
    noise: Noise,
    dice: Dice,
}

impl<S: Simd> Maker<S> {
    /// Adds `weight` times a field to at least the cells that need it.
    #[inline(always)]
    fn add(
        &mut self,
        weight: f32,
        field: Field,
        needs: impl Fn(usize) -> bool,
        layer: &mut Layer<f32>,
    ) {
        let (mut squares, mut count) = ([0; SQUARES], 0);
        for (square, cells) in Set::of(needs).0.as_chunks().0.iter().enumerate() {
            squares[count % SQUARES] = square as u8;
            count += usize::from(packed(cells) != 0);
        }
        self.noise
            .add(self.simd, weight, field, &squares[..count], layer);
    }

    /// The cells that pass `test` and where `field` is above `threshold`.
    #[inline(always)]
    fn rich(&mut self, field: Field, threshold: f32, test: impl Fn(usize) -> bool) -> Set {
        let (mut set, mut values) = (Set::of(test), Layer([0.0; CELLS]));
        self.add(1.0, field, |cell| set.0[cell], &mut values);
        set.set(|cell, passed| passed & (values.0[cell] > threshold));
        set
    }

    /// A test that each cell passes by chance. It mixes a counter, which vectorises.
    #[inline(always)]
    fn luck(&mut self, chance: f64) -> impl Fn(usize) -> bool + use<S> {
        let (first, bar) = (self.dice.roll(), (chance * f64::from(u32::MAX)) as u32);
        move |cell| {
            let bits = first.wrapping_add((cell as u32).wrapping_mul(0x9e37_79b9));
            let bits = (bits ^ (bits >> 16)).wrapping_mul(0x85eb_ca6b);
            (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35) < bar
        }
    }

    /// Lays stone and what is found in it, and returns the tunnels.
    #[inline(always)]
    fn raise_mountains(&mut self, ground: &mut Layer<Material>, height: &Layer<f32>) -> Set {
        use Material::*;
        let deep = Set::of(|cell| height.0[cell] > DEEP_MOUNTAIN);
        ground.lay(Stone, &Set::of(|cell| height.0[cell] > MOUNTAIN));
        ground.lay(Path, &self.rich(Field::Caves, 0.15, |cell| deep.0[cell]));

        let down = self.rich(Field::TunnelsDown, 0.4, |cell| ground.is(Stone, cell));
        let across = self.rich(Field::TunnelsAcross, 0.4, |cell| ground.is(Stone, cell));
        let tunnels = Set::of(|cell| down.0[cell] | across.0[cell]);
        ground.lay(Path, &tunnels);

        let [seam, vein, gem] = [self.luck(0.15), self.luck(0.25), self.luck(0.006)];
        ground.lay(
            Coal,
            &self.rich(Field::Coal, 0.0, |cell| ground.is(Stone, cell) & seam(cell)),
        );
        ground.lay(
            Iron,
            &self.rich(Field::Iron, 0.4, |cell| ground.is(Stone, cell) & vein(cell)),
        );
        ground.lay(
            Diamond,
            &Set::of(|cell| ground.is(Stone, cell) & (height.0[cell] > 0.18) & gem(cell)),
        );
        ground.lay(
            Lava,
            &self.rich(Field::Lava, 0.35, |cell| {
                ground.is(Stone, cell) & deep.0[cell]
            }),
        );
        tunnels
    }

    /// Lays sand, water and trees.
    #[inline(always)]
    fn water_lowlands(
        &mut self,
        ground: &mut Layer<Material>,
        wetness: &Layer<f32>,
        clearing: &Layer<f32>,
    ) {
        use Material::*;
        let shore = |cell: usize| (wetness.0[cell] > 0.25) & (wetness.0[cell] <= 0.35);
        ground.lay(
            Sand,
            &self.rich(Field::Sand, -0.2, |cell| {
                ground.is(Grass, cell) & shore(cell)
            }),
        );
        ground.lay(
            Water,
            &Set::of(|cell| ground.is(Grass, cell) & (wetness.0[cell] > 0.3)),
        );
        let seeded = self.luck(0.2);
        let wild = |cell: usize| ground.is(Grass, cell) & (clearing.0[cell] <= 0.5) & seeded(cell);
        ground.lay(Tree, &self.rich(Field::Forest, 0.0, wild));
    }

    #[inline(always)]
    fn populate(&mut self, ground: &Layer<Material>, tunnels: &Set) -> Terrain {
        let place = |cell| {
            let (x, y) = position(cell);
            Place::new(x, y)
        };
        let (mut map, mut creatures) = (Map::void(), Vec::with_capacity(128));
        for (square, materials) in ground.0.as_chunks().0.iter().enumerate() {
            map.lay_square(place(square * LANES), materials);
        }

        let from_start = &FROM_START.0;
        let [cow, zombie, skeleton] = [self.luck(0.015), self.luck(0.007), self.luck(0.05)];
        let open = |cell: usize| Cell(ground.0[cell] as u8).admits_animal();
        let cows =
            Set::of(|cell| ground.is(Material::Grass, cell) & (from_start[cell] > 3.0) & cow(cell));
        let zombies =
            Set::of(|cell| open(cell) & !cows.0[cell] & (from_start[cell] > 10.0) & zombie(cell));
        let skeletons = Set::of(|cell| tunnels.0[cell] & !zombies.0[cell] & skeleton(cell));
        for (figure, set) in [
            (Figure::Cow, &cows),
            (Figure::Zombie, &zombies),
            (Figure::Skeleton, &skeletons),
        ] {
            for (square, cells) in set.0.as_chunks().0.iter().enumerate() {
                let mut left = packed(cells);
                while left != 0 {
                    let place = place(square * LANES + left.trailing_zeros() as usize / 8);
                    map.enter(place, figure);
                    creatures.push(Creature::new(figure, place));
                    left &= left - 1;
                }
            }
        }
        // Creatures take turns in the order that Crafter places them, column by column.
        creatures.sort_unstable_by_key(|creature| creature.place);
        Terrain {
            map,
            creatures: Roster::new(&creatures),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vector_instructions_do_not_change_the_map() {
        let state = |Terrain { map, creatures }| format!("{map:?} {creatures:?}");
        for seed in 0..20 {
            let plain = Arch::Scalar.dispatch(Generate(seed));
            assert_eq!(state(Terrain::new(seed)), state(plain));
        }
    }
}
