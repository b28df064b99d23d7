//! The 64×64 picture: a 9×7 view above two rows of counters.
//!
//! Night dulls the view, tints it blue and fills its edges with static; sleep
//! turns it grey. Neither touches the counters.

use std::sync::LazyLock;

use pulp::{Arch, Simd, WithSimd};

use super::art::{CREATURES, DIGITS, GROUND, ICONS, PLAYER};
use super::dice::Dice;
use super::life::Life;
use super::map::{Cell, Figure, VIEW_CELLS, VIEW_HEIGHT, VIEW_WIDTH};
use super::rules::{FULL, ITEMS};
use crate::ImageShape;

const TILE: usize = 7;
pub(super) const IMAGE: ImageShape = ImageShape {
    height: 64,
    width: 64,
    channels: 3,
    tile: TILE,
};
const LINE: usize = IMAGE.width * 3;
const TILE_LINE: usize = TILE * 3;
const VIEW_LINE: usize = VIEW_WIDTH * TILE_LINE;
const VIEW_BYTES: usize = VIEW_HEIGHT * TILE * LINE;
const COUNTS: usize = FULL as usize + 1;
/// The row and column of a digit within its tile.
const DIGIT_CORNER: (usize, usize) = (2, 4);

const NIGHT_SATURATION: f32 = 0.4;
const NIGHT_TINT: [u8; 3] = [0, 16, 64];
const SLEEP_TINT: [u8; 3] = [0, 0, 16];
/// Static comes from one long strip, entered at one of this many pixels.
const STATIC_STARTS: usize = 4096;

type Tile = [[u8; TILE_LINE]; TILE];

struct Atlas {
    /// A tile for each value of a cell, with the player's poses after the other figures.
    bright: Vec<Tile>,
    dull: Vec<Tile>,
    grey: Vec<Tile>,
    /// A tile for each count of each item.
    counters: Vec<Tile>,
    /// How much static each byte of the view takes at midnight, out of 256.
    vignette: Vec<u8>,
    static_strip: Vec<u8>,
}

static ATLAS: LazyLock<Atlas> = LazyLock::new(|| {
    let bright: Vec<Tile> = (0..=u8::MAX).map(|cell| cell_tile(Cell(cell))).collect();
    let faded = |saturation| {
        bright
            .iter()
            .map(|tile| desaturated(*tile, saturation))
            .collect()
    };
    let mut dice = Dice::new(0);
    Atlas {
        dull: faded(NIGHT_SATURATION),
        grey: faded(0.0),
        bright,
        counters: (0..ITEMS.len() * COUNTS)
            .map(|at| counter_tile(at / COUNTS, at % COUNTS))
            .collect(),
        vignette: (0..VIEW_BYTES)
            .map(|byte| vignette(byte / LINE, byte % LINE / 3))
            .collect(),
        static_strip: (0..VIEW_BYTES / 3 + STATIC_STARTS)
            .flat_map(|_| [32 + dice.below(96) as u8; 3])
            .collect(),
    }
});

fn tile_of(pixels: impl Iterator<Item = (usize, usize, [u8; 3])>) -> Tile {
    let mut tile = Tile::default();
    for (row, column, colour) in pixels {
        tile[row][column * 3..][..3].copy_from_slice(&colour);
    }
    tile
}

fn cell_tile(cell: Cell) -> Tile {
    let ground = GROUND.sprite(cell.material() as usize);
    let figure = usize::from(cell.0 >> 4);
    match figure.checked_sub(Figure::Player as usize) {
        Some(pose) => tile_of(ground.chain(PLAYER.sprite(pose))),
        None if figure > 0 => tile_of(ground.chain(CREATURES.sprite(figure - 1))),
        None => tile_of(ground),
    }
}

fn counter_tile(item: usize, count: usize) -> Tile {
    if count == 0 {
        return Tile::default();
    }
    let (top, left) = DIGIT_CORNER;
    let digit = DIGITS
        .sprite(count - 1)
        .map(|(row, column, colour)| (top + row, left + column, colour));
    tile_of(ICONS.sprite(item).chain(digit))
}

fn luma([red, green, blue]: [u8; 3]) -> f32 {
    0.299 * f32::from(red) + 0.587 * f32::from(green) + 0.114 * f32::from(blue)
}

fn desaturated(mut tile: Tile, saturation: f32) -> Tile {
    for pixel in tile.as_flattened_mut().as_chunks_mut::<3>().0 {
        let grey = luma(*pixel);
        *pixel = pixel.map(|value| (grey + saturation * (f32::from(value) - grey)).round() as u8);
    }
    tile
}

fn vignette(row: usize, column: usize) -> u8 {
    let from_centre = |at: usize, tiles: usize| 2.0 * at as f64 / (tiles * TILE - 1) as f64 - 1.0;
    let squared = from_centre(row, VIEW_HEIGHT).powi(2) + from_centre(column, VIEW_WIDTH).powi(2);
    (256.0 * (1.0 - (-2.0 * squared).exp())) as u8
}

/// Draws tiles nine to a row, from the top left of `rgb`.
#[inline(always)]
fn lay_tiles<'a>(rgb: &mut [u8], tiles: impl Iterator<Item = &'a Tile>) {
    for (index, tile) in tiles.enumerate() {
        let corner = index / VIEW_WIDTH * TILE * LINE + index % VIEW_WIDTH * TILE_LINE;
        let area = &mut rgb[corner..][..(TILE - 1) * LINE + TILE_LINE];
        for (row, line) in tile.iter().enumerate() {
            area[row * LINE..][..TILE_LINE].copy_from_slice(line);
        }
    }
}

/// From `from` toward `to`, by `share` out of 256.
#[inline(always)]
fn blend(from: u16, to: u16, share: u16) -> u16 {
    (from * (256 - share) + to * share) >> 8
}

pub(super) fn draw(life: &Life, rgb: &mut [u8]) {
    let (atlas, player) = (&*ATLAS, &life.player);
    let (view, counters) = rgb.split_at_mut(VIEW_BYTES);
    Arch::new().dispatch(DrawView(atlas, life, view));
    counters.fill(0);
    let counts = player.counters.iter().enumerate();
    lay_tiles(
        counters,
        counts.map(|(item, &count)| &atlas.counters[item * COUNTS + count as usize]),
    );
}

/// Compiles [`draw_view`] for each set of vector instructions.
struct DrawView<'a>(&'a Atlas, &'a Life, &'a mut [u8]);

impl WithSimd for DrawView<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        draw_view(self.0, self.1, self.2);
    }
}

#[inline(always)]
fn draw_view(atlas: &Atlas, life: &Life, rgb: &mut [u8]) {
    let sleeping = life.player.sleeping;
    let mut cells = life.map.view(life.player.place);
    let pose = if sleeping {
        4
    } else {
        life.player.facing as u8
    };
    cells[VIEW_CELLS / 2].0 += pose << 4;

    let (by_day, by_night, night_tint) = if sleeping {
        (&atlas.grey, &atlas.grey, [luma(NIGHT_TINT) as u8; 3])
    } else {
        (&atlas.bright, &atlas.dull, NIGHT_TINT)
    };
    let mut night = [0; VIEW_BYTES];
    lay_tiles(rgb, cells.iter().map(|cell| &by_day[usize::from(cell.0)]));
    lay_tiles(
        &mut night,
        cells.iter().map(|cell| &by_night[usize::from(cell.0)]),
    );

    let darkness = (256.0 * (1.0 - life.daylight())).round() as u16;
    let static_share = (2 * darkness).saturating_sub(256);
    let drowse = if sleeping { 128 } else { 0 };
    // Drawing must not roll the life's own dice.
    let strip = &atlas.static_strip[3 * life.dice.clone().below(STATIC_STARTS)..];
    let night_tint: [u8; LINE] = std::array::from_fn(|byte| night_tint[byte % 3]);
    let sleep_tint: [u8; LINE] = std::array::from_fn(|byte| SLEEP_TINT[byte % 3]);

    let sources = (night.as_chunks::<LINE>().0.iter())
        .zip(atlas.vignette.as_chunks::<LINE>().0)
        .zip(strip.as_chunks::<LINE>().0);
    for (line, ((night, vignette), specks)) in rgb.as_chunks_mut::<LINE>().0.iter_mut().zip(sources)
    {
        for byte in 0..LINE {
            let speckled = (u16::from(vignette[byte]) * static_share) >> 8;
            let dark = blend(night[byte].into(), specks[byte].into(), speckled);
            let dark = (dark + u16::from(night_tint[byte])) >> 1;
            let lit = blend(line[byte].into(), dark, darkness);
            line[byte] = blend(lit, sleep_tint[byte].into(), drowse) as u8;
        }
        line[VIEW_LINE..].fill(0);
    }
}
