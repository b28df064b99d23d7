//! A start drawn as text, for putting an agent in one exact situation.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::creatures::Creature;
use super::dice::Dice;
use super::life::{DAY, Life};
use super::map::{Cell, Figure, Map, Material, Place, SIDE};
use super::player::Player;
use super::roster::Roster;
use super::rules::{FULL, ITEMS};
use super::terrain::Terrain;

/// A letter for each material but void, in their order.
const GROUNDS: &str = ",_.L~#TcidBF";
const FIGURES: [(char, Figure); 10] = [
    ('@', Figure::Player),
    ('Z', Figure::Zombie),
    ('S', Figure::Skeleton),
    ('C', Figure::Cow),
    ('p', Figure::Plant),
    ('P', Figure::RipePlant),
    ('<', Figure::ArrowLeft),
    ('>', Figure::ArrowRight),
    ('^', Figure::ArrowUp),
    ('v', Figure::ArrowDown),
];

/// Where and how a life starts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    /// The top left of the map, a letter a cell. The rest is sand, where nothing spawns.
    ///
    /// Ground: `,` grass, `_` path, `.` sand, `L` lava, `~` water, `#` stone,
    /// `T` tree, `c` coal, `i` iron, `d` diamond, `B` table, `F` furnace.
    /// On sand: `@` the player, facing down, `Z` zombie, `S` skeleton, `C` cow,
    /// `p` plant, `P` ripe plant, and `<`, `>`, `^`, `v` arrows.
    pub map: Vec<String>,
    /// Counters that differ from a new life's.
    pub inventory: BTreeMap<String, u8>,
    /// Steps since morning, below 300. Noon is 60 and midnight 210.
    pub time_of_day: u16,
}

/// Why a [`Scene`] cannot be played.
#[derive(Debug, thiserror::Error)]
#[error("in the scene, {0}")]
pub struct SceneError(String);

impl Scene {
    pub(super) fn life(&self) -> Result<Life, SceneError> {
        let (terrain, players) = self.terrain()?;
        let mut player = Player::new();
        let &[place] = players.as_slice() else {
            return Err(SceneError(format!(
                "the map has {} players; draw exactly one `@`",
                players.len()
            )));
        };
        player.place = place;
        for (name, &count) in &self.inventory {
            let Some(item) = ITEMS.iter().position(|item| item == name) else {
                return Err(SceneError(format!(
                    "there is no item {name:?}; choose from: {}",
                    ITEMS.join(", ")
                )));
            };
            if count > FULL as u8 {
                return Err(SceneError(format!(
                    "`{name}` must be from 0 to {FULL}, not {count}"
                )));
            }
            player.counters[item] = count as i8;
        }
        player.note_health();
        if self.time_of_day >= DAY {
            return Err(SceneError(format!(
                "`time_of_day` must be below {DAY}, not {}",
                self.time_of_day
            )));
        }
        Ok(Life {
            time_of_day: self.time_of_day,
            ..Life::new(terrain, player, Dice::new(0))
        })
    }

    /// The map and its creatures, and every place where a player is drawn.
    fn terrain(&self) -> Result<(Terrain, Vec<Place>), SceneError> {
        let mut map = Map::paved(|_| [Cell(Material::Sand as u8); _]);
        let (mut creatures, mut players) = (Vec::new(), Vec::new());
        for (y, row) in self.map.iter().enumerate() {
            for (x, letter) in row.chars().enumerate() {
                if x.max(y) >= SIDE {
                    return Err(SceneError(format!(
                        "row {y}, column {x} is off the map; stay within {SIDE}×{SIDE}"
                    )));
                }
                let place = Place::new(x, y);
                match (
                    GROUNDS.find(letter),
                    FIGURES.iter().find(|&&(known, _)| known == letter),
                ) {
                    (Some(material), _) => map.lay(place, Material::ALL[material]),
                    (_, Some((_, Figure::Player))) => players.push(place),
                    (_, Some(&(_, figure))) => {
                        map.enter(place, figure);
                        creatures.push(Creature::new(figure, place));
                    }
                    _ => {
                        let figures = String::from_iter(FIGURES.map(|(letter, _)| letter));
                        return Err(SceneError(format!(
                            "{letter:?} means nothing; draw with {GROUNDS}{figures}"
                        )));
                    }
                }
            }
        }
        Ok((
            Terrain {
                map,
                creatures: Roster::new(&creatures),
            },
            players,
        ))
    }
}
