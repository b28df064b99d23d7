//! The symbolic observation: what the picture shows, as 83 small categories.

use super::life::Life;
use super::map::{Direction, VIEW_CELLS, VIEW_WIDTH};
use super::rules::{FULL, ITEMS};
use crate::Field;

/// What a cell of the view can show, by symbol. `void` lies beyond the map's edge.
#[rustfmt::skip]
pub const THINGS: [&str; 23] = [
    "grass", "path", "sand", "lava", "water", "stone", "tree", "coal", "iron", "diamond", "table",
    "furnace", "void", "zombie", "skeleton", "cow", "plant", "plant-ripe", "arrow-left",
    "arrow-right", "arrow-up", "arrow-down", "player",
];

const DAYLIGHT_LEVELS: u8 = 8;

/// How many values each symbol takes.
pub(super) fn sizes() -> Vec<u16> {
    let mut sizes = vec![THINGS.len() as u16; VIEW_CELLS + 1];
    sizes.extend([Direction::ALL.len() as u16, 2, DAYLIGHT_LEVELS.into()]);
    sizes.extend([FULL as u16 + 1; ITEMS.len()]);
    sizes
}

/// What the symbols are called.
pub(super) fn legend() -> Vec<Field> {
    let mut fields = vec![
        Field::new("faced", [VIEW_CELLS], &THINGS),
        Field::new("facing", [VIEW_CELLS + 1], &["left", "right", "up", "down"]),
        Field::new("body", [VIEW_CELLS + 2], &["awake", "asleep"]),
        Field::new("view", 0..VIEW_CELLS, &THINGS),
    ];
    let amounts = ["daylight"].into_iter().chain(ITEMS).zip(VIEW_CELLS + 3..);
    fields.extend(amounts.map(|(name, place)| Field::new(name, [place], &[])));
    fields
}

/// What a player sees, in this Crafter or in another.
#[derive(Clone, Debug)]
pub struct Sight {
    /// The top thing on each of the 9×7 cells, row by row, as an index into [`THINGS`].
    pub view: [u8; VIEW_CELLS],
    /// Left, right, up or down, from 0 to 3.
    pub facing: u8,
    /// Whether the player is asleep.
    pub sleeping: bool,
    /// From 0 at midnight to 1 at noon.
    pub daylight: f64,
    /// The count of each of [`ITEMS`].
    pub counters: [u8; ITEMS.len()],
}

impl Sight {
    /// How many symbols an observation has.
    pub const SYMBOLS: usize = VIEW_CELLS + 4 + ITEMS.len();

    /// Writes the view, the faced cell, facing, sleeping, daylight from 0 to 7, and the counters.
    #[inline]
    pub fn encode(&self, symbols: &mut [u8]) {
        symbols[..VIEW_CELLS].copy_from_slice(&self.view);
        write_status(
            self.facing % 4,
            self.sleeping,
            self.daylight,
            self.counters,
            symbols,
        );
    }
}

/// Writes what [`Sight::encode`] would for the player of `life`.
#[inline]
pub(super) fn write(life: &Life, symbols: &mut [u8]) {
    let player = &life.player;
    life.map.show(player.place, symbols);
    let counters = player.counters.map(|count| count as u8);
    write_status(
        player.facing as u8,
        player.sleeping,
        life.daylight(),
        counters,
        symbols,
    );
}

/// Writes all that follows the view.
#[inline]
fn write_status(
    facing: u8,
    sleeping: bool,
    daylight: f64,
    counters: [u8; ITEMS.len()],
    symbols: &mut [u8],
) {
    const CENTRE: usize = VIEW_CELLS / 2;
    const FACED: [usize; 4] = [
        CENTRE - 1,
        CENTRE + 1,
        CENTRE - VIEW_WIDTH,
        CENTRE + VIEW_WIDTH,
    ];
    let light = (daylight.min(1.0) * f64::from(DAYLIGHT_LEVELS - 1) + 0.5) as u8;
    let status = [
        symbols[FACED[usize::from(facing)]],
        facing,
        sleeping.into(),
        light,
    ];
    symbols[VIEW_CELLS..][..status.len()].copy_from_slice(&status);
    symbols[VIEW_CELLS + status.len()..].copy_from_slice(&counters);
}
