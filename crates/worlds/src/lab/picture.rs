//! Observations as pictures, one tile a square.

use super::view::{BLANK, code};
use super::{Direction, EMPTY, Episode, Triple, UNSEEN, View};
use crate::Frame;

/// The side of a sprite, and of a tile in the `rgb` view.
pub(super) const TILE: usize = 8;
const LARGEST_TILE: usize = 64;

pub(super) type Rgb = [u8; 3];
/// Eight rows of eight pixels, from the top left in the highest bit.
type Sprite = u64;

pub(super) const INKS: [Rgb; 6] = [
    [228, 72, 64],
    [72, 192, 96],
    [72, 128, 240],
    [176, 96, 224],
    [240, 208, 72],
    [168, 172, 180],
];
const NIGHT: Rgb = [0, 0, 0];
pub(super) const GROUND: Rgb = [40, 42, 50];
const SEAM: Rgb = [32, 34, 41];
pub(super) const CHALK: Rgb = [245, 245, 240];
pub(super) const EMBER: Rgb = [250, 160, 48];

const SEAMS: Sprite = 0x01_01_01_01_01_01_01_ff;
const MORTAR: Sprite = 0x10_10_10_ff_01_01_01_ff;
const SHUT_DOOR: Sprite = 0x7e_ff_ff_e7_e7_f7_ff_ff;
const OPEN_DOOR: Sprite = 0x7e_c3_81_81_81_81_81_81;
const KEY: Sprite = 0x00_38_28_38_10_1c_18_00;
const BALL: Sprite = 0x00_00_18_3c_3c_18_00_00;
const BOX: Sprite = 0x00_7e_42_5a_5a_42_7e_00;
const FLAG: Sprite = 0x00_38_3e_38_20_20_70_00;
const WAVES: Sprite = 0x00_66_99_00_00_66_99_00;
const FIGURE: Sprite = 0x18_3c_18_7e_bd_3c_24_66;
const ARROWS: [Sprite; 4] = [
    0x00_08_0c_7e_7e_0c_08_00,
    0x00_18_18_18_7e_3c_18_00,
    0x00_10_30_7e_7e_30_10_00,
    0x00_18_3c_7e_18_18_18_00,
];

/// A tile being painted, layer over layer.
struct Tile([Rgb; TILE * TILE]);

impl Tile {
    fn of(under: Triple, top: Triple) -> Self {
        let mut tile = Self([GROUND; TILE * TILE]);
        tile.stamp(SEAMS, SEAM);
        tile.add(under);
        tile.add(top);
        tile
    }

    fn add(&mut self, [kind, colour, state]: Triple) {
        let ink = INKS[usize::from(colour)];
        let dim = |tenths: u16| ink.map(|light| (u16::from(light) * tenths / 10) as u8);
        let (ground, sprite, ink) = match kind {
            code::UNSEEN => (Some(NIGHT), 0, ink),
            code::WALL => (Some(dim(6)), MORTAR, dim(4)),
            code::FLOOR => (Some(dim(4)), SEAMS, dim(3)),
            code::DOOR if state == code::OPEN => (None, OPEN_DOOR, ink),
            code::DOOR => (None, SHUT_DOOR, ink),
            code::KEY => (None, KEY, ink),
            code::BALL => (None, BALL, ink),
            code::BOX => (None, BOX, ink),
            code::GOAL => (Some(dim(7)), FLAG, CHALK),
            code::LAVA => (Some(dim(8)), WAVES, EMBER),
            code::AGENT => (None, FIGURE, ink),
            _ => return,
        };
        if let Some(ground) = ground {
            self.0.fill(ground);
        }
        self.stamp(sprite, ink);
    }

    fn stamp(&mut self, mut sprite: Sprite, ink: Rgb) {
        while sprite != 0 {
            self.0[63 - sprite.trailing_zeros() as usize] = ink;
            sprite &= sprite - 1;
        }
    }
}

impl Episode {
    /// What the agent sees, in square tiles of `tile` pixels, held between 1 and 64.
    ///
    /// A last row of tiles shows the hand and the facing. The body is drawn like every other
    /// figure, so that a picture tells no more than [`Self::view`] does.
    pub fn picture(&self, tile: usize) -> Frame {
        let (across, down) = (self.scene.width(), self.scene.height() + 1);
        let mut drawn = Frame::filled(across * TILE, down * TILE, NIGHT);
        self.paint(&mut drawn.rgb);
        let tile = tile.clamp(1, LARGEST_TILE);
        let (width, height) = (across * tile, down * tile);
        let pixels = drawn.rgb.as_chunks::<3>().0;
        let nearest = |at: usize| {
            let [x, y] = [at % width, at / width].map(|it| (2 * it + 1) * TILE / (2 * tile));
            pixels[y * drawn.width + x]
        };
        let rgb = (0..width * height).flat_map(nearest).collect();
        Frame { width, height, rgb }
    }

    /// Writes the picture in tiles of [`TILE`] pixels.
    pub(super) fn paint(&self, rgb: &mut [u8]) {
        let (width, height) = (self.scene.width(), self.scene.height());
        let [mut image, mut under] = [BLANK; 2];
        self.draw(&mut image[..width * height], &mut under[..width * height]);
        let (layers, facing) = ([&image[..], &under[..]], self.scene.facing);
        paint(rgb, [width, height], layers, self.hand(), facing);
    }
}

impl View {
    /// This view as the `rgb` view shows it, in tiles of 8 pixels.
    ///
    /// Panics if a layer is shorter than the board, or a colour is not one of MiniGrid's six.
    pub fn picture(&self) -> Frame {
        let mut drawn = Frame::filled(self.width * TILE, (self.height + 1) * TILE, NIGHT);
        let (size, layers) = (
            [self.width, self.height],
            [&self.image[..], &self.under[..]],
        );
        paint(&mut drawn.rgb, size, layers, self.hand, self.direction);
        drawn
    }
}

fn paint(
    rgb: &mut [u8],
    [width, height]: [usize; 2],
    [image, under]: [&[Triple]; 2],
    hand: Triple,
    facing: Direction,
) {
    let runs = rgb.as_chunks_mut::<3>().0.as_chunks_mut::<TILE>().0;
    let mut put = |x: usize, y: usize, tile: &Tile| {
        for (row, run) in tile.0.as_chunks().0.iter().enumerate() {
            runs[(y * TILE + row) * width + x] = *run;
        }
    };
    // Most squares repeat the one before.
    let mut last = ((UNSEEN, UNSEEN), Tile::of(UNSEEN, UNSEEN));
    for x in 0..width {
        for y in 0..height {
            let layers = (under[x * height + y], image[x * height + y]);
            if layers != last.0 {
                last = (layers, Tile::of(layers.0, layers.1));
            }
            put(x, y, &last.1);
        }
        let mut panel = Tile([NIGHT; TILE * TILE]);
        match x {
            0 => panel = Tile::of(EMPTY, hand),
            1 => panel.stamp(ARROWS[facing as usize], CHALK),
            _ => {}
        }
        put(x, height, &panel);
    }
}
