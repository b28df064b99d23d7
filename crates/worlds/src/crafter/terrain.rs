//! Makes a new map and its first animals.
//!
//! The map is decided a square of sixteen cells at a time. A set of those
//! cells is a bit mask, and noise is sampled only where the set that it would
//! decide is not empty.

use pulp::{Arch, Simd, WithSimd};

use super::creatures::Creature;
use super::dice::Dice;
use super::map::{Cell, Figure, Map, Material, Place, START};
use super::noise::{Field, LANES, Lanes, Noise, SQUARE, SQUARES, coordinates, corner};

/// Beyond this distance from the start, the clearing moves no height by 1e-4.
const CLEARING_REACH: f32 = 16.5;

/// A map before the player arrives.
#[derive(Clone, Debug)]
pub(super) struct Terrain {
    pub map: Map,
    pub creatures: Vec<Creature>,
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
        let noise = Noise::new(dice.roll() >> 1);
        let mut terrain = Terrain {
            map: Map::void(),
            creatures: Vec::with_capacity(128),
        };
        for index in 0..SQUARES {
            let (columns, rows) = coordinates(index);
            let from_start = lanes(|lane| {
                let (right, down) = (
                    columns[lane] - f32::from(START.x),
                    rows[lane] - f32::from(START.y),
                );
                (right * right + down * down).sqrt()
            });
            let cells = [Material::Grass as u8; LANES];
            Square {
                simd,
                noise: &noise,
                index,
                from_start,
                cells,
                luck: dice.roll(),
            }
            .settle(&mut terrain);
        }
        // Creatures take turns in the order that Crafter places them, column by column.
        terrain
            .creatures
            .sort_unstable_by_key(|creature| creature.place);
        terrain
    }
}

/// Some of a square's cells, a bit for each.
type Set = u16;

#[inline(always)]
fn lanes(value: impl Fn(usize) -> f32) -> Lanes {
    let mut values = [0.0; LANES];
    for (lane, slot) in values.iter_mut().enumerate() {
        *slot = value(lane);
    }
    values
}

#[inline(always)]
fn set_where(test: impl Fn(usize) -> bool) -> Set {
    let mut set = 0u32;
    for lane in 0..LANES {
        set |= if test(lane) { 1 << lane } else { 0 };
    }
    set as Set
}

#[inline(always)]
fn above(values: &Lanes, threshold: f32) -> Set {
    set_where(|lane| values[lane] > threshold)
}

/// The logistic function, in plain arithmetic that vectorises and is the same everywhere.
#[inline(always)]
fn logistic(value: f32) -> f32 {
    let small = -value / 32.0;
    let mut power = 1.0 + small * (1.0 + small * (0.5 + small * (1.0 / 6.0 + small / 24.0)));
    for _ in 0..5 {
        power *= power;
    }
    1.0 / (1.0 + power)
}

struct Square<'a, S> {
    simd: S,
    noise: &'a Noise,
    index: usize,
    from_start: Lanes,
    cells: [u8; LANES],
    luck: u32,
}

impl<S: Simd> Square<'_, S> {
    #[inline(always)]
    fn sample(&self, field: Field) -> Lanes {
        self.noise.sample(self.simd, field, self.index)
    }

    /// The cells of `set` where `field` is above `threshold`.
    #[inline(always)]
    fn rich(&self, set: Set, field: Field, threshold: f32) -> Set {
        if set == 0 {
            0
        } else {
            set & above(&self.sample(field), threshold)
        }
    }

    /// Keeps each cell of `set` by chance, drawing sixteen numbers at once from a mixed counter.
    #[inline(always)]
    fn lucky(&mut self, set: Set, chance: f64) -> Set {
        const STRIDE: u32 = 0x9e37_79b9;
        let first = self.luck;
        self.luck = first.wrapping_add(STRIDE.wrapping_mul(LANES as u32));
        set & set_where(|lane| {
            let bits = first.wrapping_add(STRIDE.wrapping_mul(lane as u32));
            let bits = (bits ^ (bits >> 16)).wrapping_mul(0x85eb_ca6b);
            let bits = (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35);
            bits < (chance * f64::from(u32::MAX)) as u32
        })
    }

    /// Lays `material` on the cells of `set`, and returns them.
    #[inline(always)]
    fn lay(&mut self, set: Set, material: Material) -> Set {
        for (lane, cell) in self.cells.iter_mut().enumerate() {
            *cell = if set & (1 << lane) != 0 {
                material as u8
            } else {
                *cell
            };
        }
        set
    }

    #[inline(always)]
    fn settle(mut self, terrain: &mut Terrain) {
        let mut clearing = [0.0; LANES];
        if above(&self.from_start, CLEARING_REACH) != Set::MAX {
            let ragged = self.sample(Field::Clearing);
            clearing = lanes(|lane| logistic(4.0 - self.from_start[lane] + 2.0 * ragged[lane]));
        }
        let (lakes, shores) = (self.sample(Field::Lakes), self.sample(Field::Shores));
        let wetness = lanes(|lane| lakes[lane] + 0.15 * shores[lane] + 0.1 - 2.0 * clearing[lane]);
        let (ranges, crags) = (self.sample(Field::Ranges), self.sample(Field::Crags));
        let height = lanes(|lane| {
            (ranges[lane] + 0.3 * crags[lane]) / 1.3 - 4.0 * clearing[lane] - 0.3 * wetness[lane]
        });

        let wild = !above(&clearing, 0.5);
        let mountain = wild & above(&height, 0.15);
        let tunnels = if mountain == 0 {
            0
        } else {
            self.raise_mountain(mountain, &height)
        };
        self.water_lowland(wild & !mountain, &wetness);

        let (left, top) = corner(self.index);
        terrain
            .map
            .lay_square(Place::new(left, top), self.cells.map(Cell));
        for (figure, mut set) in self.animals(tunnels) {
            while set != 0 {
                let lane = set.trailing_zeros() as usize;
                let place = Place::new(left + lane % SQUARE, top + lane / SQUARE);
                terrain.map.enter(place, figure);
                terrain.creatures.push(Creature::new(figure, place));
                set &= set - 1;
            }
        }
    }

    /// Fills `rock` with stone and what is found in it, and returns the tunnels.
    #[inline(always)]
    fn raise_mountain(&mut self, mut rock: Set, height: &Lanes) -> Set {
        let deep = above(height, 0.3);
        rock ^= self.lay(self.rich(rock & deep, Field::Caves, 0.15), Material::Path);
        let tunnels =
            self.rich(rock, Field::TunnelsDown, 0.4) | self.rich(rock, Field::TunnelsAcross, 0.4);
        rock ^= self.lay(tunnels, Material::Path);
        let seams = self.lucky(rock, 0.15);
        rock ^= self.lay(self.rich(seams, Field::Coal, 0.0), Material::Coal);
        let veins = self.lucky(rock, 0.25);
        rock ^= self.lay(self.rich(veins, Field::Iron, 0.4), Material::Iron);
        let gems = self.lucky(rock & above(height, 0.18), 0.006);
        rock ^= self.lay(gems, Material::Diamond);
        rock ^= self.lay(self.rich(rock & deep, Field::Lava, 0.35), Material::Lava);
        self.lay(rock, Material::Stone);
        tunnels
    }

    #[inline(always)]
    fn water_lowland(&mut self, mut land: Set, wetness: &Lanes) {
        let shore = land & above(wetness, 0.25) & !above(wetness, 0.35);
        land ^= self.lay(self.rich(shore, Field::Sand, -0.2), Material::Sand);
        land ^= self.lay(land & above(wetness, 0.3), Material::Water);
        let seeded = self.lucky(land, 0.2);
        self.lay(self.rich(seeded, Field::Forest, 0.0), Material::Tree);
    }

    #[inline(always)]
    fn animals(&mut self, tunnels: Set) -> [(Figure, Set); 3] {
        let grass = set_where(|lane| self.cells[lane] == Material::Grass as u8);
        let open = set_where(|lane| Cell(self.cells[lane]).admits_animal());
        let cows = self.lucky(grass & above(&self.from_start, 3.0), 0.015);
        let zombies = self.lucky(open & !cows & above(&self.from_start, 10.0), 0.007);
        let skeletons = self.lucky(tunnels & !zombies, 0.05);
        [
            (Figure::Cow, cows),
            (Figure::Zombie, zombies),
            (Figure::Skeleton, skeletons),
        ]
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
