//! MiniGrid's usual view: 7×7 squares ahead of the body, turned so that it faces up.

use std::hint::select_unpredictable;

use super::view::code;
use super::{Colour, Episode, Triple, UNSEEN};

const SIDE: usize = 7;
const MIDDLE: usize = SIDE / 2;
/// What MiniGrid shows past the edge of the board.
const OUTSIDE: Triple = [code::WALL, Colour::Grey as u8, 0];
/// Places past the largest board, which hold [`OUTSIDE`] and [`UNSEEN`].
const OFF_BOARD: u8 = 254;
const HIDDEN: u8 = 255;

impl Episode {
    /// The view by column and then row, with the hand in place of the body at `[3][6]`.
    ///
    /// Walls and shut doors hide what is behind them, exactly as in MiniGrid.
    pub fn ego7(&self) -> [[Triple; SIDE]; SIDE] {
        let scene = &self.scene;
        let (width, height, x, y) = (
            scene.width(),
            scene.height(),
            scene.body.x(),
            scene.body.y(),
        );
        // A byte indexes these without a bounds check.
        let [mut image, mut under] = [[UNSEEN; 256]; 2];
        self.draw(&mut image[..width * height], &mut under[..width * height]);
        image[usize::from(OFF_BOARD)] = OUTSIDE;

        // By direction: how an index changes with a step, and how many steps stay on the board.
        let strides = [height as isize, 1, -(height as isize), -1];
        let room = [width - 1 - x, height - 1 - y, x, y];
        let [ahead, right, left] = [0, 1, 3].map(|turns| (scene.facing as usize + turns) % 4);
        let on_board = MIDDLE.saturating_sub(room[left])..=MIDDLE + room[right];
        let mut first = (x * height + y) as isize + MIDDLE as isize * strides[left];

        // Sight spreads sideways through clear squares, and from each of those to the row ahead.
        let mut view = [[UNSEEN; SIDE]; SIDE];
        let mut reached = 1 << MIDDLE;
        for distance in 0..SIDE {
            let places: [u8; SIDE] = std::array::from_fn(|column| {
                let place = (first + column as isize * strides[right]) as u8;
                let is_there = on_board.contains(&column) & (distance <= room[ahead]);
                select_unpredictable(is_there, place, OFF_BOARD)
            });
            let clear = places.iter().rev().fold(0, |clear, &place| {
                clear << 1 | u32::from(is_clear(image[usize::from(place)]))
            });
            let lit = spread(reached & clear, clear);
            let onward = lit | lit << 1 | lit >> 1;
            for (column, place) in places.into_iter().enumerate() {
                let is_seen = (reached | onward) >> column & 1 == 1;
                let place = select_unpredictable(is_seen, place, HIDDEN);
                view[column][SIDE - 1 - distance] = image[usize::from(place)];
            }
            if lit == 0 {
                break;
            }
            (reached, first) = (onward, first + strides[ahead]);
        }
        view[MIDDLE][SIDE - 1] = self.hand();
        view
    }
}

fn is_clear([kind, _, state]: Triple) -> bool {
    (kind != code::WALL) & ((kind != code::DOOR) | (state == code::OPEN))
}

/// The runs of `clear` columns that hold any of `sources`, found in strides that double.
fn spread(mut sources: u32, clear: u32) -> u32 {
    let (mut rightward, mut leftward) = (clear, clear);
    for stride in [1, 2, 4] {
        sources |= (sources << stride & rightward) | (sources >> stride & leftward);
        rightward &= rightward << stride;
        leftward &= leftward >> stride;
    }
    sources
}
