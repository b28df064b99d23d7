//! Keeps each chunk's animals near the numbers that the light calls for.

use super::creatures::Creature;
use super::life::Life;
use super::map::{CHUNK, CHUNKS, Figure, Material, Place, SIDE};

/// Steps from one round of spawning to the next.
pub(super) const ROUND: u16 = 10;

struct Herd {
    figure: Figure,
    ground: Material,
    /// The fewest cells of that ground in a chunk where one may appear.
    room: u8,
    /// One may appear below the first number, and vanish above the second.
    numbers: (u8, u8),
    /// The chance of appearing, and the least distance from the player.
    appears: (f64, u8),
    /// The same for vanishing.
    vanishes: (f64, u8),
}

#[rustfmt::skip]
fn herds(daylight: f64) -> [Herd; 3] {
    use {Figure::*, Material::*};
    let (zombies, cows) = ((3.5 - 3.0 * daylight) as u8, (1.5 + daylight) as u8);
    [
        Herd { figure: Zombie, ground: Grass, room: 50, numbers: (zombies, zombies), appears: (0.3, 6), vanishes: (0.4, 0) },
        Herd { figure: Skeleton, ground: Path, room: 6, numbers: (1, 2), appears: (0.1, 7), vanishes: (0.1, 7) },
        Herd { figure: Cow, ground: Grass, room: 30, numbers: (1, cows), appears: (0.01, 5), vanishes: (0.1, 5) },
    ]
}

impl Life {
    pub(super) fn balance_herds(&mut self) {
        for herd in &herds(self.daylight()) {
            let (mut sparse, mut crowded) = (0u64, 0u64);
            for (chunk, census) in self.map.chunks.iter().enumerate() {
                let count = census.figures[herd.figure.census_slot()];
                let habitable = census.visited & (census.ground[herd.ground as usize] >= herd.room);
                sparse |= u64::from(habitable & (count < herd.numbers.0)) << chunk;
                crowded |= u64::from(count > herd.numbers.1) << chunk;
            }
            for chunk in set_bits(self.keep_by_chance(sparse, herd.appears.0)) {
                self.appear(herd, chunk);
            }
            for chunk in set_bits(self.keep_by_chance(crowded, herd.vanishes.0)) {
                self.vanish(herd, chunk);
            }
        }
    }

    fn keep_by_chance(&mut self, chunks: u64, chance: f64) -> u64 {
        set_bits(chunks).fold(0, |kept, chunk| {
            kept | u64::from(self.dice.chance(chance)) << chunk
        })
    }

    fn appear(&mut self, herd: &Herd, chunk: usize) {
        let mut within = |start: usize| start + self.dice.below(CHUNK.min(SIDE - start));
        // Drawing until the ground is right picks evenly among the right cells.
        let place = loop {
            let place = Place::new(
                within(chunk % CHUNKS * CHUNK),
                within(chunk / CHUNKS * CHUNK),
            );
            if self.map.at(place).material() == herd.ground {
                break place;
            }
        };
        if !self.map.at(place).is_occupied() && place.distance(self.player.place) >= herd.appears.1
        {
            self.add(Creature::new(herd.figure, place));
        }
    }

    fn vanish(&mut self, herd: &Herd, chunk: usize) {
        let count = self.map.chunks[chunk].figures[herd.figure.census_slot()];
        let chosen = (self.creatures.iter().enumerate())
            .filter(|(_, creature)| {
                (creature.figure == herd.figure) & (creature.place.chunk() == chunk)
            })
            .nth(self.dice.below(count.into()));
        if let Some((index, creature)) = chosen
            && creature.place.distance(self.player.place) >= herd.vanishes.1
        {
            self.map.leave(creature.place, creature.figure);
            self.creatures.remove(index);
        }
    }
}

fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
