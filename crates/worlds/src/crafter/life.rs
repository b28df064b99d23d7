//! The whole state of one life, and the order of a step.

use std::f64::consts::PI;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::creatures::Creature;
use super::dice::Dice;
use super::map::{Figure, Map};
use super::player::Player;
use super::record::Record;
use super::roster::Roster;
use super::rules::{Deed, Item};
use super::spawning::ROUND;
use super::terrain::Terrain;
use crate::vectorised;

/// Steps from one morning to the next.
pub(super) const DAY: u16 = 300;

static DAYLIGHT: LazyLock<[f64; DAY as usize]> = LazyLock::new(|| {
    std::array::from_fn(|time| {
        let phase = time as f64 / f64::from(DAY) + 0.3;
        1.0 - (PI * phase).cos().abs().powi(3)
    })
});

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Life {
    pub map: Map,
    pub creatures: Roster,
    pub player: Player,
    pub dice: Dice,
    pub time_of_day: u16,
    pub record: Record,
}

impl Life {
    pub fn new(terrain: Terrain, player: Player, dice: Dice) -> Self {
        let Terrain { mut map, creatures } = terrain;
        map.enter(player.place, Figure::Player);
        Self {
            map,
            creatures,
            player,
            dice,
            time_of_day: 0,
            record: Record::default(),
        }
    }

    /// Plays one step, and returns Crafter's own reward for it.
    pub fn step(&mut self, deed: Deed) -> f64 {
        let (health, achieved) = (self.player[Item::Health], self.record.achieved);
        self.time_of_day = (self.time_of_day + 1) % DAY;
        // Whatever is planted or shot during a step waits for the next.
        let elders = self.creatures.len();
        self.play_turn(deed);
        vectorised(
            #[inline(always)]
            || self.play_creatures(elders),
        );
        if self.time_of_day.is_multiple_of(ROUND) {
            self.balance_herds();
        }
        self.record.end_step(&self.player);
        f64::from(self.player[Item::Health] - health) / 10.0
            + f64::from(self.record.achieved != achieved)
    }

    pub fn daylight(&self) -> f64 {
        DAYLIGHT[usize::from(self.time_of_day)]
    }

    pub fn add(&mut self, creature: Creature) {
        self.map.enter(creature.place, creature.body.figure);
        self.creatures.push(creature);
    }

    pub fn key(&self, key: &mut Vec<u8>) {
        self.map.key(key);
        self.player.key(key);
        self.dice.key(key);
        key.extend(self.time_of_day.to_le_bytes());
        key.extend(self.record.achieved.to_le_bytes());
        self.creatures.iter().for_each(|creature| creature.key(key));
    }
}
