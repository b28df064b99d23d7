//! Cows, zombies, skeletons, arrows and plants.
//!
//! They take turns after the player, oldest first. One that has been killed
//! leaves the map as its turn begins and, as in Crafter, still gets its blow
//! or shot.

use serde::{Deserialize, Serialize};

use super::life::Life;
use super::map::{Direction, Figure, Map, Material, Offset, Place};
use super::rules::Harm;

/// Creatures this far from the player, or further, stand still.
const FROZEN_DISTANCE: u8 = 18;
const CHASE_DISTANCE: u8 = 8;
const SHOOT_DISTANCE: u8 = 5;
const FLEE_DISTANCE: u8 = 3;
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

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Creature {
    pub place: Place,
    pub figure: Figure,
    pub health: u8,
    /// A zombie's cooldown, a skeleton's reload or a plant's age.
    pub timer: u16,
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
            figure,
            health,
            timer,
        }
    }

    pub fn hurt(&mut self, damage: u8) {
        self.health = self.health.saturating_sub(damage);
    }

    pub fn change_into(&mut self, figure: Figure, map: &mut Map) {
        map.leave(self.place, self.figure);
        map.enter(self.place, figure);
        self.figure = figure;
    }

    pub fn key(&self, key: &mut Vec<u8>) {
        key.extend([
            self.place.x as u8,
            self.place.y as u8,
            self.figure as u8,
            self.health,
        ]);
        key.extend(self.timer.to_le_bytes());
    }
}

impl Life {
    /// Gives a turn to each of the `count` oldest creatures that is near the player.
    pub(super) fn play_creatures(&mut self, count: usize) {
        let mut removed = 0;
        for index in 0..count {
            let index = index - removed;
            let mut creature = self.creatures[index];
            if creature.place.distance(self.player.place) >= FROZEN_DISTANCE {
                continue;
            }
            if self.play_creature(&mut creature) {
                self.creatures[index] = creature;
            } else {
                self.creatures.remove(index);
                removed += 1;
            }
        }
    }

    /// Returns whether the creature is still on the map.
    fn play_creature(&mut self, creature: &mut Creature) -> bool {
        // Lifted for its turn, a creature never has to be moved or erased.
        self.map.leave(creature.place, creature.figure);
        let stays = match creature.figure {
            Figure::Cow => self.play_cow(creature),
            Figure::Zombie => self.play_zombie(creature),
            Figure::Skeleton => self.play_skeleton(creature),
            Figure::Plant | Figure::RipePlant => self.play_plant(creature),
            _ => self.play_arrow(creature),
        };
        if stays {
            self.map.enter(creature.place, creature.figure);
        }
        stays
    }

    /// Steps if the way is free and the animal is alive; returns whether the way was free.
    fn wander(&self, animal: &mut Creature, offset: Offset) -> bool {
        let target = animal.place.plus(offset);
        let free = self.map.at(target).admits_animal();
        animal.place = if free & (animal.health > 0) {
            target
        } else {
            animal.place
        };
        free
    }

    fn play_cow(&mut self, cow: &mut Creature) -> bool {
        let way = self.dice.any_way();
        let way = if self.dice.chance(0.5) { way } else { (0, 0) };
        self.wander(cow, way);
        cow.health > 0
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
            if zombie.timer > 0 {
                zombie.timer -= 1;
            } else {
                let damage = if self.player.sleeping {
                    BITE_IN_SLEEP
                } else {
                    BITE
                };
                self.player.hurt(damage, Harm::Zombie);
                zombie.timer = BITE_COOLDOWN;
            }
        }
        zombie.health > 0
    }

    fn play_skeleton(&mut self, skeleton: &mut Creature) -> bool {
        let (prey, alive) = (self.player.place, skeleton.health > 0);
        let distance = skeleton.place.distance(prey);
        skeleton.timer = skeleton.timer.saturating_sub(1);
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
        } else if self.dice.chance(0.2) {
            let way = self.dice.any_way();
            self.wander(skeleton, way);
        }
        alive
    }

    fn shoot(&mut self, skeleton: &mut Creature) {
        let way = skeleton.place.toward(self.player.place, true);
        let muzzle = skeleton.place.plus(way);
        if skeleton.timer == 0
            && self.map.at(muzzle).admits_arrow()
            && let Some(aim) = Direction::ALL.iter().position(|aim| aim.offset() == way)
        {
            self.add(Creature::new(ARROWS[aim], muzzle));
            skeleton.timer = RELOAD;
        }
    }

    fn play_arrow(&mut self, arrow: &mut Creature) -> bool {
        let aim = Direction::ALL[arrow.figure as usize - Figure::ArrowLeft as usize];
        let target = arrow.place.plus(aim.offset());
        let cell = self.map.at(target);
        if cell.admits_arrow() {
            arrow.place = target;
        } else if cell.holds(Figure::Player) {
            self.player.hurt(ARROW_DAMAGE as i8, Harm::Arrow);
        } else if cell.is_occupied() {
            let victim = self.creature_at(target);
            self.creatures[victim].hurt(ARROW_DAMAGE);
        } else if matches!(cell.material(), Material::Table | Material::Furnace) {
            self.map.lay(target, Material::Path);
        }
        cell.admits_arrow()
    }

    fn play_plant(&mut self, plant: &mut Creature) -> bool {
        plant.timer = (plant.timer + 1).min(RIPE_AGE);
        if plant.timer == RIPE_AGE {
            plant.figure = Figure::RipePlant;
        }
        let neighbours = Direction::ALL.map(|way| self.map.at(plant.place.plus(way.offset())));
        plant.health > 0 && !neighbours.iter().any(|cell| cell.holds_animal())
    }
}
