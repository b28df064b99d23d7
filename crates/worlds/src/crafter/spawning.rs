//! Keeps each chunk's animals near the numbers that the light calls for.

use super::bits::{at_least, set_bits};
use super::creatures::Creature;
use super::life::Life;
use super::map::{CHUNK, Figure, Material, Place, SIDE};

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
    #[inline(never)]
    pub(super) fn balance_herds(&mut self) {
        for herd in &herds(self.daylight()) {
            let census = &self.map.census;
            let heads = &census.figures[herd.figure.census_slot()];
            let habitable =
                census.visited & at_least(&census.ground[herd.ground as usize], herd.room);
            let sparse = habitable & !at_least(heads, herd.numbers.0);
            let crowded = at_least(heads, herd.numbers.1 + 1);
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
        let corner = Place::corner_of(chunk);
        let mut within = |start: i8| self.dice.below(CHUNK.min(SIDE - start as usize)) as i8;
        // Drawing until the ground is right picks evenly among the right cells.
        let place = loop {
            let place = corner.plus((within(corner.x), within(corner.y)));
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
        let count = self.map.census.figures[herd.figure.census_slot()].as_flattened()[chunk];
        let corner = Place::corner_of(chunk);
        let within = |offset: i8| (offset as u8) < CHUNK as u8;
        let chosen = (self
            .creatures
            .find(|place| within(place.x - corner.x) & within(place.y - corner.y)))
        .map(|index| (index, self.creatures.get(index)))
        .filter(|(_, creature)| creature.body.figure == herd.figure)
        .nth(self.dice.below(count.into()));
        if let Some((index, creature)) = chosen
            && creature.place.distance(self.player.place) >= herd.vanishes.1
        {
            self.map.leave(creature.place, creature.body.figure);
            self.creatures.remove(index);
        }
    }
}
