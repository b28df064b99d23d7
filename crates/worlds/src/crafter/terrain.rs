//! Makes a new map and its first animals.
//!
//! Each rule narrows a set of cells, sixteen at a time. Noise is sampled only
//! in the squares where it could decide a cell.

use std::sync::LazyLock;

use pulp::{Arch, Simd, WithSimd};

use super::creatures::Creature;
use super::dice::Dice;
use super::map::{Cell, Figure, Map, Material, Place, START};
use super::noise::{Field, LANES, Layer, Noise, lanes, position};
use super::roster::Roster;
use super::set::Set;

/// Beyond this distance from the start, the clearing's ragged edge moves no height by 1e-4.
const CLEARING_REACH: f32 = 16.5;
const MOUNTAIN: f32 = 0.15;
const DEEP_MOUNTAIN: f32 = 0.3;
const CRAGS_WEIGHT: f32 = 0.3 / 1.3;

static FROM_START: LazyLock<Layer> = LazyLock::new(|| {
    let distance = |(x, y): (usize, usize)| {
        let (right, down) = (x as f32 - f32::from(START.x), y as f32 - f32::from(START.y));
        (right * right + down * down).sqrt()
    };
    Layer(std::array::from_fn(|square| {
        lanes(|lane| distance(position(square, lane)))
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
            ground: [Set::NONE; _],
        };
        let mut clearing = FROM_START.map(|_, distance| 4.0 - distance);
        let near = Set::ALL - FROM_START.above(CLEARING_REACH, Set::ALL);
        maker.add(2.0, Field::Clearing, near, &mut clearing);
        for nearness in clearing.0.as_flattened_mut() {
            *nearness = logistic(*nearness);
        }

        let mut wetness = clearing.map(|_, clear| 0.1 - 2.0 * clear);
        maker.add(1.0, Field::Lakes, Set::ALL, &mut wetness);
        maker.add(0.15, Field::Shores, Set::ALL, &mut wetness);

        let wet = wetness.0.as_flattened();
        let mut height = clearing.map(|cell, clear| -4.0 * clear - 0.3 * wet[cell]);
        maker.add(1.0 / 1.3, Field::Ranges, Set::ALL, &mut height);
        let foothills = height.above(MOUNTAIN - CRAGS_WEIGHT, Set::ALL);
        maker.add(CRAGS_WEIGHT, Field::Crags, foothills, &mut height);

        // No mountain or water can reach into the clearing, so only trees are kept out by rule.
        let mountains = height.above(MOUNTAIN, Set::ALL);
        let (tunnels, paths) = maker.raise_mountains(mountains, &height);
        let (grass, sand) = maker.water_lowlands(Set::ALL - mountains, &wetness, &clearing);
        maker.populate(grass, grass | sand | paths, tunnels)
    }
}

impl Layer {
    #[inline(always)]
    fn map(&self, value: impl Fn(usize, f32) -> f32) -> Self {
        let mut layer = Self([[0.0; _]; _]);
        for (cell, slot) in layer.0.as_flattened_mut().iter_mut().enumerate() {
            *slot = value(cell, self.0.as_flattened()[cell]);
        }
        layer
    }

    /// The cells of `among` whose value is above `level`.
    #[inline(always)]
    fn above(&self, level: f32, among: Set) -> Set {
        among.that(|square, lane| self.0[square][lane] > level)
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

struct Maker<S> {
    simd: S,
    noise: Noise,
    dice: Dice,
    /// Each of the four bits of each cell's material. With none set, it is grass.
    ground: [Set; 4],
}

impl<S: Simd> Maker<S> {
    /// Adds `weight` times a field to each square that has any of `cells`.
    #[inline(always)]
    fn add(&mut self, weight: f32, field: Field, cells: Set, layer: &mut Layer) {
        let (simd, surface) = (self.simd, self.noise.surface(field));
        cells.each_square(
            #[inline(always)]
            |square| {
                let (totals, values) = (&mut layer.0[square], surface.over(simd, square, weight));
                *totals = lanes(|lane| totals[lane] + values[lane]);
            },
        );
    }

    /// The cells of `among` where `field` is above `threshold`.
    #[inline(always)]
    fn rich(&mut self, field: Field, threshold: f32, among: Set) -> Set {
        let (simd, surface) = (self.simd, self.noise.surface(field));
        among.sifted(
            #[inline(always)]
            |square| {
                let values = surface.over(simd, square, 1.0);
                lanes(|lane| values[lane] > threshold)
            },
        )
    }

    /// The cells of `among` that pass by chance. It mixes a counter, which vectorises.
    #[inline(always)]
    fn lucky(&mut self, chance: f64, among: Set) -> Set {
        let (first, bar) = (self.dice.roll(), (chance * f64::from(u32::MAX)) as u32);
        among.that(|square, lane| {
            let cell = (square * LANES + lane) as u32;
            let bits = first.wrapping_add(cell.wrapping_mul(0x9e37_79b9));
            let bits = (bits ^ (bits >> 16)).wrapping_mul(0x85eb_ca6b);
            (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35) < bar
        })
    }

    /// Lays `material` on `cells`, which have had none yet, and returns the rest of `among`.
    #[inline(always)]
    fn lay(&mut self, material: Material, cells: Set, among: Set) -> Set {
        for (bit, plane) in self.ground.iter_mut().enumerate() {
            if material as u8 >> bit & 1 == 1 {
                *plane = *plane | cells;
            }
        }
        among - cells
    }

    /// Lays stone and what is found in it, and returns the tunnels and all the paths.
    #[inline(always)]
    fn raise_mountains(&mut self, mountains: Set, height: &Layer) -> (Set, Set) {
        use Material::*;
        let deep = height.above(DEEP_MOUNTAIN, mountains);
        let caves = self.rich(Field::Caves, 0.15, deep);
        let down = self.rich(Field::TunnelsDown, 0.4, mountains - caves);
        let tunnels = down | self.rich(Field::TunnelsAcross, 0.4, mountains - caves - down);
        let stone = self.lay(Path, caves | tunnels, mountains);

        let seams = self.lucky(0.15, stone);
        let coal = self.rich(Field::Coal, 0.0, seams);
        let stone = self.lay(Coal, coal, stone);
        let veins = self.lucky(0.25, stone);
        let iron = self.rich(Field::Iron, 0.4, veins);
        let stone = self.lay(Iron, iron, stone);
        let gems = height.above(0.18, self.lucky(0.006, stone));
        let stone = self.lay(Diamond, gems, stone);
        let lava = self.rich(Field::Lava, 0.35, stone & deep);
        let stone = self.lay(Lava, lava, stone);
        self.lay(Stone, stone, stone);
        (tunnels, caves | tunnels)
    }

    /// Lays sand, water and trees, and returns the grass and the sand.
    #[inline(always)]
    fn water_lowlands(&mut self, lowlands: Set, wetness: &Layer, clearing: &Layer) -> (Set, Set) {
        use Material::*;
        let wet = wetness.above(0.25, lowlands);
        let sand = self.rich(Field::Sand, -0.2, wet - wetness.above(0.35, wet));
        let grass = self.lay(Sand, sand, lowlands);
        let grass = self.lay(Water, wetness.above(0.3, wet - sand), grass);
        let seeded = self.lucky(0.2, grass - clearing.above(0.5, grass));
        let trees = self.rich(Field::Forest, 0.0, seeded);
        (self.lay(Tree, trees, grass), sand)
    }

    #[inline(always)]
    fn populate(&mut self, grass: Set, open: Set, tunnels: Set) -> Terrain {
        let mut map = Map::paved(
            #[inline(always)]
            |square| {
                let bit = |bit: usize, lane| u32::from(self.ground[bit].has(square, lane)) << bit;
                lanes(|at| Cell((bit(0, at) | bit(1, at) | bit(2, at) | bit(3, at)) as u8))
            },
        );
        let cows = FROM_START.above(3.0, self.lucky(0.015, grass));
        let zombies = FROM_START.above(10.0, self.lucky(0.007, open - cows));
        let skeletons = self.lucky(0.05, tunnels - zombies);

        // Creatures take turns in the order that Crafter places them, column by column.
        let mut order = Vec::with_capacity(128);
        (cows | zombies | skeletons).each(|square, lane| {
            let (x, y) = position(square, lane);
            let kind = u8::from(zombies.has(square, lane)) + 2 * u8::from(cows.has(square, lane));
            order.push(u32::from_be_bytes([0, x as u8, y as u8, kind]));
        });
        order.sort_unstable();
        let creature = |key: u32| {
            let [_, x, y, kind] = key.to_be_bytes().map(usize::from);
            let figure = [Figure::Skeleton, Figure::Zombie, Figure::Cow][kind];
            map.enter(Place::new(x, y), figure);
            Creature::new(figure, Place::new(x, y))
        };
        let creatures = Roster::new(&order.into_iter().map(creature).collect::<Vec<_>>());
        Terrain { map, creatures }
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
