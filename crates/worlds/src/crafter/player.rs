//! The player: what each action does, and how the body fares.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use super::creatures::Creature;
use super::life::Life;
use super::map::{Direction, Figure, Material, Place, START};
use super::rules::{Achievement, Cost, Deed, FULL, Harm, ITEMS, Item, SWORDS, VITALS, harvest};

// Hunger, thirst and recovery count half steps, because sleep runs them at half speed.
const HUNGER_LIMIT: i8 = 50;
const THIRST_LIMIT: i8 = 40;
const HEALING_LIMIT: i8 = 50;
const WASTING_LIMIT: i8 = -30;
const TIRING_LIMIT: i8 = 30;
const RESTING_LIMIT: i8 = -10;
const FOOD_IN_A_COW: i8 = 6;
const FOOD_IN_A_PLANT: i8 = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Player {
    pub place: Place,
    pub facing: Direction,
    pub sleeping: bool,
    /// May leave 0 to 9 during the player's turn, and is clamped at its end.
    pub counters: [i8; ITEMS.len()],
    /// What last took health to 0.
    pub killer: Option<Harm>,
    hunger: i8,
    thirst: i8,
    fatigue: i8,
    recovery: i8,
    health_last_turn: i8,
}

impl Index<Item> for Player {
    type Output = i8;

    fn index(&self, item: Item) -> &i8 {
        &self.counters[item as usize]
    }
}

impl IndexMut<Item> for Player {
    fn index_mut(&mut self, item: Item) -> &mut i8 {
        &mut self.counters[item as usize]
    }
}

impl Player {
    pub fn new() -> Self {
        Self {
            place: START,
            facing: Direction::Down,
            sleeping: false,
            counters: std::array::from_fn(|item| if item < VITALS { FULL } else { 0 }),
            killer: None,
            hunger: 0,
            thirst: 0,
            fatigue: 0,
            recovery: 0,
            health_last_turn: FULL,
        }
    }

    pub fn hurt(&mut self, damage: i8, harm: Harm) {
        if (1..=damage).contains(&self[Item::Health]) {
            self.killer = Some(harm);
        }
        self[Item::Health] = (self[Item::Health] - damage).max(0);
    }

    fn faced(&self) -> Place {
        self.place.plus(self.facing.offset())
    }

    fn affords(&self, cost: Cost) -> bool {
        cost.iter().all(|&(item, amount)| self[item] >= amount)
    }

    fn pay(&mut self, cost: Cost) {
        for &(item, amount) in cost {
            self[item] -= amount;
        }
    }

    fn grow_needy(&mut self) {
        let pace = if self.sleeping { 1 } else { 2 };
        self.hunger += pace;
        if self.hunger > HUNGER_LIMIT {
            self.hunger = 0;
            self[Item::Food] -= 1;
        }
        self.thirst += pace;
        if self.thirst > THIRST_LIMIT {
            self.thirst = 0;
            self[Item::Drink] -= 1;
        }
        self.fatigue = if self.sleeping {
            (self.fatigue - 1).min(0)
        } else {
            self.fatigue + 1
        };
        if !(RESTING_LIMIT..=TIRING_LIMIT).contains(&self.fatigue) {
            self[Item::Energy] -= self.fatigue.signum();
            self.fatigue = 0;
        }
    }

    fn lack(&self) -> Option<Harm> {
        if self[Item::Drink] <= 0 {
            Some(Harm::Thirst)
        } else if self[Item::Food] <= 0 {
            Some(Harm::Hunger)
        } else if self[Item::Energy] <= 0 && !self.sleeping {
            Some(Harm::Fatigue)
        } else {
            None
        }
    }

    fn heal_or_waste(&mut self) {
        if let Some(lack) = self.lack() {
            self.recovery -= if self.sleeping { 1 } else { 2 };
            if self.recovery < WASTING_LIMIT {
                self.recovery = 0;
                self.hurt(1, lack);
            }
        } else {
            self.recovery += if self.sleeping { 4 } else { 2 };
            if self.recovery > HEALING_LIMIT {
                self.recovery = 0;
                self[Item::Health] += 1;
            }
        }
    }

    fn end_turn(&mut self) {
        self.grow_needy();
        self.heal_or_waste();
        for count in &mut self.counters {
            *count = (*count).clamp(0, FULL);
        }
        self.sleeping &= self[Item::Health] >= self.health_last_turn;
        self.note_health();
    }

    /// Sets the health below which the next turn wakes a sleeper.
    pub fn note_health(&mut self) {
        self.health_last_turn = self[Item::Health];
    }

    pub fn key(&self, key: &mut Vec<u8>) {
        let pose = [
            self.place.x,
            self.place.y,
            self.facing as i8,
            self.sleeping.into(),
        ];
        let body = [
            self.hunger,
            self.thirst,
            self.fatigue,
            self.recovery,
            self.health_last_turn,
        ];
        key.extend(
            pose.iter()
                .chain(&body)
                .chain(&self.counters)
                .map(|&value| value as u8),
        );
    }
}

impl Life {
    pub(super) fn play_turn(&mut self, deed: Deed) {
        if self.player.sleeping && self.player[Item::Energy] >= FULL {
            self.player.sleeping = false;
            self.record.achieve(Achievement::WakeUp);
        }
        if !self.player.sleeping {
            self.act(deed);
        }
        self.player.end_turn();
    }

    fn act(&mut self, deed: Deed) {
        let target = self.player.faced();
        match deed {
            Deed::Wait => {}
            Deed::Move(direction) => self.walk(direction),
            Deed::Use if self.map.at(target).is_occupied() => self.strike(target),
            Deed::Use => self.gather(target),
            Deed::Sleep => {
                if self.player[Item::Energy] < FULL {
                    self.player.sleeping = true;
                    self.record.fall_asleep(self.daylight());
                }
            }
            Deed::Place(cost, grounds, material, earns) => {
                let cell = self.map.at(target);
                if self.player.affords(cost)
                    && !cell.is_occupied()
                    && grounds.contains(&cell.material())
                {
                    self.player.pay(cost);
                    match material {
                        Some(material) => self.map.lay(target, material),
                        None => self.add(Creature::new(Figure::Plant, target)),
                    }
                    self.record.achieve(earns);
                }
            }
            Deed::Make(cost, stations, tool, earns) => {
                if self.player.affords(cost)
                    && stations.iter().all(|&station| self.is_beside(station))
                {
                    self.player.pay(cost);
                    self.player[tool] += 1;
                    self.record.achieve(earns);
                }
            }
        }
    }

    fn walk(&mut self, direction: Direction) {
        self.player.facing = direction;
        let target = self.player.faced();
        if self.map.at(target).admits_player() {
            self.map.shift(self.player.place, target, Figure::Player);
            self.player.place = target;
        }
        if self.map.at(self.player.place).material() == Material::Lava {
            self.player.hurt(FULL, Harm::Lava);
        }
    }

    fn strike(&mut self, target: Place) {
        let sword = SWORDS.iter().find(|&&(sword, _)| self.player[sword] > 0);
        let damage = sword.map_or(1, |&(_, damage)| damage);
        let creature = self.creatures.at(target);
        let earns = match creature.figure {
            Figure::RipePlant => {
                (creature.figure, creature.timer) = (Figure::Plant, 0);
                self.map.leave(target, Figure::RipePlant);
                self.map.enter(target, Figure::Plant);
                self.player[Item::Food] += FOOD_IN_A_PLANT;
                return self.record.achieve(Achievement::EatPlant);
            }
            Figure::Zombie => Achievement::DefeatZombie,
            Figure::Skeleton => Achievement::DefeatSkeleton,
            Figure::Cow => Achievement::EatCow,
            _ => return,
        };
        creature.hurt(damage);
        if creature.health == 0 {
            self.record.achieve(earns);
            if creature.figure == Figure::Cow {
                self.player[Item::Food] += FOOD_IN_A_COW;
                self.player.hunger = 0;
            }
        }
    }

    fn gather(&mut self, target: Place) {
        let material = self.map.at(target).material();
        if material == Material::Water {
            self.player.thirst = 0;
        }
        if let Some(harvest) = harvest(material)
            && harvest.tool.is_none_or(|tool| self.player[tool] > 0)
        {
            self.map.lay(target, harvest.leaves);
            if self.dice.chance(harvest.chance) {
                self.player[harvest.gives] += 1;
                self.record.achieve(harvest.earns);
            }
        }
    }

    fn is_beside(&self, station: Material) -> bool {
        let place = self.player.place;
        let mut around = (-1..=1).flat_map(|right| (-1..=1).map(move |down| (right, down)));
        // Crafter finds nothing nearby from the map's top row or left column.
        place.x > 0
            && place.y > 0
            && around.any(|offset| self.map.at(place.plus(offset)).material() == station)
    }
}
