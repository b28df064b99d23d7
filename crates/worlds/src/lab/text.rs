//! Scenes as text.

use std::fmt::{self, Write};

use super::{Cell, Direction, LabError, Marker, Role, Scene, Tile};

const TILES: [(char, Tile); 10] = [
    ('.', Tile::Floor),
    ('#', Tile::Wall),
    ('G', Tile::Goal),
    ('D', Tile::Door),
    ('/', Tile::OpenDoor),
    ('T', Tile::Gate),
    ('|', Tile::OpenGate),
    ('_', Tile::Plate),
    ('=', Tile::Bridge),
    ('%', Tile::Hidden),
];
const DARK: char = '~';
const BODY: [char; 4] = ['>', 'v', '<', '^'];
const OTHERS: [char; 4] = ['M', 'H', 'W', 'E'];

impl Scene {
    /// The scene in a drawing, whose rows are separated by white space.
    ///
    /// | Signs | Meaning |
    /// |---|---|
    /// | `.` `#` `G` | floor, wall, goal |
    /// | `D` `/` | door, open door |
    /// | `T` `\|` | gate, open gate |
    /// | `_` `=` | plate, bridge |
    /// | `%` `~` | hidden square, dark floor |
    /// | `>` `v` `<` `^` | the body |
    /// | `E` `H` `W` `M` | enemy, helper, wanderer, mimic |
    ///
    /// `legend` gives the signs of objects, which are numbered in reading order. Objects and
    /// figures stand on plain floor; [`Self::set`] and [`Self::dark`] change what is under them.
    pub fn parse(drawing: &str, legend: &[(char, Marker)]) -> Result<Self, LabError> {
        let refuse = |reason: String| Err(LabError::Scene(reason));
        let rows = || drawing.split_whitespace();
        let width = rows().next().map_or(0, |row| row.chars().count());
        let mut scene = Self::room(width, rows().count())?;
        let mut bodies = 0;
        for (y, row) in rows().enumerate() {
            let length = row.chars().count();
            if length != width {
                return refuse(format!(
                    "row {y} has {length} squares and row 0 has {width}"
                ));
            }
            for (x, sign) in row.chars().enumerate() {
                let cell = Cell::new(x, y);
                scene.set(cell, Tile::Floor);
                if let Some(&(_, tile)) = TILES.iter().find(|it| it.0 == sign) {
                    scene.set(cell, tile);
                } else if sign == DARK {
                    scene.dark.insert(cell);
                } else if let Some(way) = BODY.iter().position(|&it| it == sign) {
                    (scene.body, scene.facing) = (cell, Direction::ALL[way]);
                    bodies += 1;
                } else if let Some(role) = OTHERS.iter().position(|&it| it == sign) {
                    scene.add(Role::ALL[role], cell)?;
                } else if let Some(&(_, marker)) = legend.iter().find(|it| it.0 == sign) {
                    scene.place(marker, cell)?;
                } else {
                    return refuse(format!("{sign:?} at {cell:?} is no tile, figure or object"));
                }
            }
        }
        match bodies {
            1 => Ok(scene),
            _ => refuse(format!("it has {bodies} bodies; draw one, as > v < or ^")),
        }
    }

    fn sign(&self, cell: Cell) -> char {
        if cell == self.body {
            BODY[self.facing as usize]
        } else if let Some(other) = self.others.iter().find(|other| other.cell == cell) {
            OTHERS[other.role as usize]
        } else if let Some(object) = self.object_at(cell) {
            char::from(b'0' + object as u8)
        } else if self.dark.contains(cell) {
            DARK
        } else {
            TILES[self.tile(cell) as usize].0
        }
    }
}

/// The drawing of the scene, with each resting object as its number.
impl fmt::Display for Scene {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for y in 0..self.height() {
            for x in 0..self.width() {
                formatter.write_char(self.sign(Cell::new(x, y)))?;
            }
            formatter.write_char('\n')?;
        }
        Ok(())
    }
}
