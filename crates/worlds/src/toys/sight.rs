//! What an agent and a person see of a toy world.

use serde::{Deserialize, Serialize};

use super::{Site, Slow, State, Toy};
use crate::{Frame, ImageShape, Layout, Observation};

/// What the agent is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sight {
    /// x, y and the slow variable, if there is one.
    State,
    /// 32 numbers, none of which is a variable alone.
    Sensors,
    /// A 64×64 picture that brightens with the slow variable.
    Pixels,
}

/// Radial units stand on a square grid of this side, from wall to wall.
const UNITS: usize = 5;
const UNIT_WIDTH: f64 = 0.15;
/// Weights on x, y and the slow variable, each less a half, inside a tanh.
const MIXTURES: [[f64; 3]; 7] = [
    [1.1, -0.6, 1.5],
    [-0.8, 1.2, 1.2],
    [0.5, 0.9, -1.8],
    [2.4, 0.8, 0.0],
    [-0.9, 2.6, 0.0],
    [1.7, -2.0, 0.0],
    [-1.5, -1.9, 0.0],
];

const SEEN_SIDE: usize = 64;
const SHOWN_SIDE: usize = 256;
const AGENT_RADIUS: f64 = 0.05;
const FLOOR: [u8; 3] = [96, 104, 120];
const GOAL: [u8; 3] = [90, 200, 120];
const HAZARD: [u8; 3] = [220, 70, 60];
const WORTHLESS: [u8; 3] = [160, 160, 160];
const KEY: [u8; 3] = [235, 190, 70];
const AGENT: [u8; 3] = [150, 215, 255];

impl Toy {
    /// The shape of an observation.
    pub fn layout(&self) -> Layout {
        let mut layout = Layout::default();
        match self.sight {
            Sight::State => layout.numbers = 2 + usize::from(self.slow.is_some()),
            Sight::Sensors => layout.numbers = UNITS * UNITS + MIXTURES.len(),
            Sight::Pixels => {
                layout.image = Some(ImageShape {
                    height: SEEN_SIDE,
                    width: SEEN_SIDE,
                    channels: 3,
                    tile: 8,
                });
            }
        }
        layout
    }

    /// Writes what the agent would see in `state`.
    pub fn show(&self, state: State, observation: Observation<'_>) {
        let variables = [state.at[0], state.at[1], state.slow];
        match self.sight {
            Sight::State => {
                for (number, variable) in observation.numbers.iter_mut().zip(variables) {
                    *number = variable as f32;
                }
            }
            Sight::Sensors => read_sensors(variables, observation.numbers),
            Sight::Pixels => self.draw(state, SEEN_SIDE, observation.pixels),
        }
    }

    /// A picture of `state` for people, with y upward.
    pub fn picture(&self, state: State) -> Frame {
        let mut frame = Frame::filled(SHOWN_SIDE, SHOWN_SIDE, FLOOR);
        self.draw(state, SHOWN_SIDE, &mut frame.rgb);
        frame
    }

    fn draw(&self, state: State, side: usize, rgb: &mut [u8]) {
        let (keys, brightness) = match &self.slow {
            None => (&[][..], 1.0),
            Some(Slow::Phase { gates }) => (&gates[..], 0.55 + 0.45 * state.slow),
            Some(Slow::Charge { pad, .. }) => (std::slice::from_ref(pad), 0.55 + 0.45 * state.slow),
        };
        let lit = |colour: [u8; 3]| colour.map(|value| f64::from(value) * brightness);
        let (pixels, _) = rgb.as_chunks_mut::<3>();
        let (top, rest) = pixels.split_at_mut(side);
        top.fill(lit(FLOOR).map(nearest));
        for row in rest.chunks_exact_mut(side) {
            row.copy_from_slice(top);
        }
        let agent = Site {
            at: state.at,
            radius: AGENT_RADIUS,
        };
        let others = [
            (self.hazard, HAZARD),
            (self.false_alarm, HAZARD),
            (self.worthless, WORTHLESS),
            (Some(self.goal), GOAL),
            (Some(agent), AGENT),
        ];
        for (site, colour) in keys.iter().map(|&key| (Some(key), KEY)).chain(others) {
            if let Some(site) = site {
                disc(pixels, side, site, lit(colour));
            }
        }
    }
}

fn read_sensors([x, y, slow]: [f64; 3], numbers: &mut [f32]) {
    let bumps = |along: f64| -> [f64; UNITS] {
        std::array::from_fn(|unit| {
            let off = (along - unit as f64 / (UNITS - 1) as f64) / UNIT_WIDTH;
            (-off * off / 2.0).exp()
        })
    };
    let (across, up) = (bumps(x), bumps(y));
    let gain = 0.7 + 0.3 * slow;
    let units = up.iter().flat_map(|up| across.map(|it| it * up * gain));
    let mixtures = MIXTURES.map(|[a, b, c]| a * (x - 0.5) + b * (y - 0.5) + c * (slow - 0.5));
    for (number, value) in numbers.iter_mut().zip(units.chain(mixtures.map(f64::tanh))) {
        *number = value as f32;
    }
}

fn nearest(value: f64) -> u8 {
    (value + 0.5) as u8
}

/// Paints a disc whose rim is blended, so that a move of under a pixel shows.
fn disc(pixels: &mut [[u8; 3]], side: usize, site: Site, colour: [f64; 3]) {
    let scale = side as f64;
    let site = Site {
        at: [site.at[0] * scale, (1.0 - site.at[1]) * scale],
        radius: site.radius * scale,
    };
    let span = |centre: f64| {
        (centre - site.radius - 1.0) as usize..side.min((centre + site.radius + 1.0) as usize)
    };
    for row in span(site.at[1]) {
        for column in span(site.at[0]) {
            let distance = site.distance([column as f64 + 0.5, row as f64 + 0.5]);
            let cover = (site.radius + 0.5 - distance).clamp(0.0, 1.0);
            if cover == 0.0 {
                continue;
            }
            for (value, paint) in pixels[row * side + column].iter_mut().zip(colour) {
                *value = nearest(f64::from(*value) * (1.0 - cover) + paint * cover);
            }
        }
    }
}
