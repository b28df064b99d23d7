//! Cows, zombies, skeletons, arrows and plants.
//!
//! They take turns after the player, oldest first. One that has been killed
//! leaves the map as its turn begins and, as in Crafter, still gets its blow
//! or shot.

use serde::{Deserialize, Serialize};

use super::bits::set_bits;
use super::dice::Odds;
use super::life::Life;
use super::map::{Direction, Figure, Material, Offset, Place};
use super::roster::GROUP;
use super::rules::Harm;

/// Creatures this far from the player, or further, stand still.
const FROZEN_DISTANCE: u8 = 18;
const CHASE_DISTANCE: u8 = 8;
const SHOOT_DISTANCE: u8 = 5;
const FLEE_DISTANCE: u8 = 3;
/// The chance that an idle zombie, skeleton or cow takes a step. Nothing else is ever idle.
const RESTLESSNESS: [Odds; 4] = [Odds::of(1.0), Odds::of(0.2), Odds::of(0.5), Odds::of(0.0)];
const BITE: i8 = 2;
const BITE_IN_SLEEP: i8 = 7;
const BITE_COOLDOWN: u16 = 5;
const ARROW_DAMAGE: u8 = 2;
const RELOAD: u16 = 4;
const RIPE_AGE: u16 = 301;
const ARROWS: [Figure; 4] = [
    Figure::ArrowLeft,
    Figure::ArrowRight,
    Figure::ArrowUp,
    Figure::ArrowDown,
];

#[derive(Clone, Copy, Debug)]
pub(super) struct Creature {
    pub place: Place,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Body {
    pub figure: Figure,
    pub health: u8,
    /// A zombie's cooldown, a skeleton's reload or a plant's age.
    pub timer: u16,
}

impl Body {
    pub fn hurt(&mut self, damage: u8) {
        self.health = self.health.saturating_sub(damage);
    }
}

impl Creature {
    pub fn new(figure: Figure, place: Place) -> Self {
        let health = match figure {
            Figure::Zombie => 5,
            Figure::Skeleton | Figure::Cow => 3,
            _ => 1,
        };
        let timer = if figure == Figure::RipePlant {
            RIPE_AGE
        } else {
            0
        };
        Self {
            place,
            body: Body {
                figure,
                health,
                timer,
            },
        }
    }

    /// Whether this is a living animal that pays the player no heed.
    fn is_idle(&self, player: Place) -> bool {
        let heedless =
            (self.body.figure == Figure::Cow) | (self.place.distance(player) > CHASE_DISTANCE);
        (self.body.figure as u8 <= Figure::Cow as u8) & (self.body.health > 0) & heedless
    }

    pub fn key(&self, key: &mut Vec<u8>) {
        key.extend([
            self.place.x as u8,
            self.place.y as u8,
            self.body.figure as u8,
            self.body.health,
        ]);
        key.extend(self.body.timer.to_le_bytes());
    }
}

impl Life {
    /// Gives a turn to each of the `count` oldest creatures that is near the player.
    #[inline(always)]
    pub(super) fn play_creatures(&mut self, count: usize) {
        let (player, mut removed) = (self.player.place, 0);
        for first in (0..count).step_by(GROUP) {
            let is_near = |place: Place| place.distance(player) < FROZEN_DISTANCE;
            for index in set_bits(
                self.creatures
                    .search(first - removed, count - first, is_near),
            ) {
                let index = first + index - removed;
                let creature = self.creatures.get(index);
                if creature.is_idle(player) {
                    let creature = self.play_idler(creature);
                    self.creatures.set(index, creature);
                } else if !self.play_creature(index) {
                    removed += 1;
                }
            }
        }
    }

    /// Most turns are an animal's aimless step, so this takes it without branching.
    #[inline(always)]
    fn play_idler(&mut self, mut animal: Creature) -> Creature {
        let (way, stirs) = self
            .dice
            .whim(RESTLESSNESS[animal.body.figure.census_slot()]);
        let target = animal.place.plus(way);
        let moves = stirs & self.map.at(target).admits_animal();
        let place = std::hint::select_unpredictable(moves, target, animal.place);
        self.map.shift(animal.place, place, animal.body.figure);
        animal.place = place;
        animal.body.timer = animal
            .body
            .timer
            .saturating_sub((animal.body.figure == Figure::Skeleton).into());
        animal
    }

    /// Returns whether the creature is still on the map.
    #[inline(never)]
    fn play_creature(&mut self, index: usize) -> bool {
        let creature = &mut self.creatures.get(index);
        // Lifted for its turn, a creature never has to be moved or erased.
        self.map.leave(creature.place, creature.body.figure);
        let stays = match creature.body.figure {
            // A living cow is always idle.
            Figure::Cow => false,
            Figure::Zombie => self.play_zombie(creature),
            Figure::Skeleton => self.play_skeleton(creature),
            Figure::Plant | Figure::RipePlant => self.play_plant(creature),
            _ => self.play_arrow(creature),
        };
        if stays {
            self.map.enter(creature.place, creature.body.figure);
            self.creatures.set(index, *creature);
        } else {
            self.creatures.remove(index);
        }
        stays
    }

    /// Steps if the way is free and the animal is alive; returns whether the way was free.
    fn wander(&self, animal: &mut Creature, offset: Offset) -> bool {
        let target = animal.place.plus(offset);
        let free = self.map.at(target).admits_animal();
        animal.place = if free & (animal.body.health > 0) {
            target
        } else {
            animal.place
        };
        free
    }

    fn play_zombie(&mut self, zombie: &mut Creature) -> bool {
        let prey = self.player.place;
        let way = if zombie.place.distance(prey) <= CHASE_DISTANCE && self.dice.chance(0.9) {
            zombie.place.toward(prey, self.dice.chance(0.8))
        } else {
            self.dice.any_way()
        };
        self.wander(zombie, way);
        if zombie.place.distance(prey) <= 1 {
            if zombie.body.timer > 0 {
                zombie.body.timer -= 1;
            } else {
                let damage = if self.player.sleeping {
                    BITE_IN_SLEEP
                } else {
                    BITE
                };
                self.player.hurt(damage, Harm::Zombie);
                zombie.body.timer = BITE_COOLDOWN;
            }
        }
        zombie.body.health > 0
    }

    fn play_skeleton(&mut self, skeleton: &mut Creature) -> bool {
        let (prey, alive) = (self.player.place, skeleton.body.health > 0);
        let distance = skeleton.place.distance(prey);
        skeleton.body.timer = skeleton.body.timer.saturating_sub(1);
        if distance <= FLEE_DISTANCE {
            let (right, down) = skeleton.place.toward(prey, self.dice.chance(0.6));
            // A living skeleton is in its own way.
            let blocked = alive && (right, down) == (0, 0);
            if !blocked && self.wander(skeleton, (-right, -down)) {
                return alive;
            }
        }
        if distance <= SHOOT_DISTANCE && self.dice.chance(0.5) {
            self.shoot(skeleton);
        } else if distance <= CHASE_DISTANCE && self.dice.chance(0.3) {
            let way = skeleton.place.toward(prey, self.dice.chance(0.6));
            self.wander(skeleton, way);
        } else if let (way, true) = self.dice.whim(RESTLESSNESS[Figure::Skeleton.census_slot()]) {
            self.wander(skeleton, way);
        }
        alive
    }

    fn shoot(&mut self, skeleton: &mut Creature) {
        let way = skeleton.place.toward(self.player.place, true);
        let muzzle = skeleton.place.plus(way);
        if skeleton.body.timer == 0
            && self.map.at(muzzle).admits_arrow()
            && let Some(aim) = Direction::ALL.iter().position(|aim| aim.offset() == way)
        {
            self.add(Creature::new(ARROWS[aim], muzzle));
            skeleton.body.timer = RELOAD;
        }
    }

    fn play_arrow(&mut self, arrow: &mut Creature) -> bool {
        let aim = Direction::ALL[arrow.body.figure as usize - Figure::ArrowLeft as usize];
        let target = arrow.place.plus(aim.offset());
        let cell = self.map.at(target);
        if cell.admits_arrow() {
            arrow.place = target;
        } else if cell.holds(Figure::Player) {
            self.player.hurt(ARROW_DAMAGE as i8, Harm::Arrow);
        } else if cell.is_occupied() {
            self.creatures.at(target).hurt(ARROW_DAMAGE);
        } else if matches!(cell.material(), Material::Table | Material::Furnace) {
            self.map.lay(target, Material::Path);
        }
        cell.admits_arrow()
    }

    fn play_plant(&mut self, plant: &mut Creature) -> bool {
        plant.body.timer = (plant.body.timer + 1).min(RIPE_AGE);
        if plant.body.timer == RIPE_AGE {
            plant.body.figure = Figure::RipePlant;
        }
        let neighbours = Direction::ALL.map(|way| self.map.at(plant.place.plus(way.offset())));
        plant.body.health > 0 && !neighbours.iter().any(|cell| cell.holds_animal())
    }
}
