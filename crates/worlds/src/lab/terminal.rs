//! Observations as text for a terminal, three characters a square.

use std::fmt::Write;

use super::picture::{CHALK, EMBER, GROUND, INKS, Rgb};
use super::view::code;
use super::{Cell, Colour, EMPTY, Episode, Triple};

/// Grey is `e`, since green has `g`.
const INITIALS: [&str; 6] = ["r", "g", "b", "p", "y", "e"];
const BODY: [&str; 4] = [" >?", " v?", " <?", " ^?"];

impl Episode {
    /// What the agent sees, a line for each row, with the body as an arrow.
    ///
    /// Colours are the terminal's if `coloured`, and otherwise initials beside each sign.
    pub fn text(&self, coloured: bool) -> String {
        let (view, mut text) = (self.view(), String::new());
        for y in 0..view.height {
            for cell in (0..view.width).map(|x| Cell::new(x, y)) {
                let top = view.top(cell);
                let sign = match cell == self.scene.body {
                    true => BODY[self.scene.facing as usize],
                    false => sign(top),
                };
                if !coloured {
                    text += &sign.replace('?', INITIALS[usize::from(top[1])]);
                    continue;
                }
                let ground = ground(top).or(ground(view.beneath(cell)));
                let (ink, sign) = match top[0] {
                    code::WALL | code::FLOOR | code::UNSEEN => (CHALK, "   "),
                    code::GOAL => (CHALK, sign),
                    code::LAVA => (EMBER, sign),
                    _ if top == EMPTY => (shade(Colour::Grey as u8, 5), sign),
                    _ => (shade(top[1], 10), sign),
                };
                let [ink, ground] = [ink, ground.unwrap_or(GROUND)].map(nearest_of_256);
                let sign = sign.replace("[?]", "[#]").replace('?', " ");
                let _ = write!(text, "\x1b[1;38;5;{ink};48;5;{ground}m{sign}\x1b[0m");
            }
            text.push('\n');
        }
        text
    }
}

/// `?` stands for the colour's initial.
fn sign([kind, _, state]: Triple) -> &'static str {
    match kind {
        code::UNSEEN => "   ",
        code::WALL => "#?#",
        code::FLOOR => " _?",
        code::DOOR if state == code::OPEN => "|?|",
        code::DOOR => "[?]",
        code::KEY => " F?",
        code::BALL => " ●?",
        code::BOX => " ■?",
        code::GOAL => " G ",
        code::LAVA => "~~~",
        code::AGENT => " @?",
        _ => " . ",
    }
}

/// The colour that fills the square, for the things that fill it.
fn ground([kind, colour, _]: Triple) -> Option<Rgb> {
    match kind {
        code::UNSEEN => Some([0; 3]),
        code::WALL | code::GOAL => Some(shade(colour, 7)),
        code::FLOOR => Some(shade(colour, 5)),
        code::LAVA => Some(shade(colour, 9)),
        _ => None,
    }
}

fn shade(colour: u8, tenths: u16) -> Rgb {
    INKS[usize::from(colour)].map(|light| (u16::from(light) * tenths / 10) as u8)
}

/// Nearly every terminal has xterm's 256 colours, and some have no more.
fn nearest_of_256(rgb: Rgb) -> u8 {
    let [red, green, blue] = rgb;
    if red.abs_diff(green).max(green.abs_diff(blue)) < 12 {
        return match green {
            0 => 16,
            _ => 232 + (green.saturating_sub(3) / 10).min(23),
        };
    }
    let [red, green, blue] = rgb.map(|light| match light {
        ..48 => 0,
        48..115 => 1,
        _ => (light - 35) / 40,
    });
    16 + 36 * red + 6 * green + blue
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_terminal_tells_every_wall_and_floor_from_every_other() {
        let kinds = [code::WALL, code::FLOOR];
        let all = kinds.map(|kind| (0..6).map(move |colour| ground([kind, colour, 0])));
        let all = all.into_iter().flatten().flatten().chain([GROUND, [0; 3]]);
        assert_eq!(all.map(nearest_of_256).collect::<HashSet<_>>().len(), 14);
    }
}
