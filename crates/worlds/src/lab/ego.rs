//! MiniGrid's usual view: 7×7 squares ahead of the body, turned so that it faces up.

use super::view::{BLANK, code};
use super::{Cell, Colour, Episode, Triple, UNSEEN};

const SIDE: usize = 7;
const MIDDLE: usize = SIDE / 2;
/// What MiniGrid shows past the edge of the board.
const OUTSIDE: Triple = [code::WALL, Colour::Grey as u8, 0];

impl Episode {
    /// The view by column and then row, with the hand in place of the body at `[3][6]`.
    ///
    /// Walls and shut doors hide what is behind them, exactly as in MiniGrid.
    pub fn ego7(&self) -> [[Triple; SIDE]; SIDE] {
        let scene = &self.scene;
        let [mut image, mut under] = [BLANK; 2];
        let squares = scene.width() * scene.height();
        self.draw(&mut image[..squares], &mut under[..squares]);
        let (east, south) = [(1, 0), (0, 1), (-1, 0), (0, -1)][scene.facing as usize];
        let look = |column: usize, row: usize| {
            let (right, ahead) = (column as isize - MIDDLE as isize, (SIDE - 1 - row) as isize);
            let cell = Cell::new(
                scene
                    .body
                    .x()
                    .wrapping_add_signed(east * ahead - south * right),
                scene
                    .body
                    .y()
                    .wrapping_add_signed(south * ahead + east * right),
            );
            match scene.contains(cell) {
                true => image[cell.x() * scene.height() + cell.y()],
                false => OUTSIDE,
            }
        };

        // Sight spreads sideways through clear squares, and from each of those to the row ahead.
        let mut view = [[UNSEEN; SIDE]; SIDE];
        let widen = |columns: u32| columns | columns << 1 | columns >> 1;
        let mut seen = 1 << MIDDLE;
        for row in (0..SIDE).rev() {
            let line: [Triple; SIDE] = std::array::from_fn(|column| look(column, row));
            let clear = line
                .iter()
                .rev()
                .fold(0, |clear, &it| clear << 1 | u32::from(is_clear(it)));
            for _ in 1..SIDE {
                seen |= widen(seen & clear);
            }
            for column in (0..SIDE).filter(|column| seen >> column & 1 == 1) {
                view[column][row] = line[column];
            }
            seen = widen(seen & clear);
        }
        view[MIDDLE][SIDE - 1] = self.hand();
        view
    }
}

fn is_clear([kind, _, state]: Triple) -> bool {
    kind != code::WALL && (kind != code::DOOR || state == code::OPEN)
}
