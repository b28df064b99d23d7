//! What a world shows and accepts.

use serde::{Deserialize, Serialize};

/// Everything about a world that stays the same from life to life.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spec {
    /// The shape of an observation.
    pub layout: Layout,
    /// What the agent can do.
    pub actions: ActionSpace,
    /// Names of the readings that wants may use.
    pub senses: Vec<String>,
    /// Names of a life's statistics, such as laps. They judge and never pay.
    pub measures: Vec<String>,
}

/// The shape of an observation. Any of its three parts may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// How many values each symbol can take, at most 256.
    pub symbols: Vec<u16>,
    /// How many real numbers there are.
    pub numbers: usize,
    /// The picture, if there is one.
    pub image: Option<ImageShape>,
}

impl Layout {
    /// Bytes in one observation's picture.
    pub fn pixel_bytes(&self) -> usize {
        self.image.map_or(0, |image| image.bytes())
    }
}

/// The size of a picture stored row by row, with channels last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageShape {
    /// Rows.
    pub height: usize,
    /// Columns.
    pub width: usize,
    /// Bytes a pixel.
    pub channels: usize,
    /// The side of the square tiles that it is drawn in, from the top left.
    pub tile: usize,
}

impl ImageShape {
    /// Bytes in one picture.
    pub fn bytes(&self) -> usize {
        self.height * self.width * self.channels
    }
}

/// Room for one observation, sized by a [`Layout`].
#[derive(Debug)]
pub struct Observation<'a> {
    /// Categories, which a learner reads as sparse one-hot inputs.
    pub symbols: &'a mut [u8],
    /// Real numbers, of a size near 1 for best learning.
    pub numbers: &'a mut [f32],
    /// The picture.
    pub pixels: &'a mut [u8],
}

/// Several observations, each part stored row after row.
#[derive(Clone, Debug, PartialEq)]
pub struct Observations {
    /// Every row's symbols.
    pub symbols: Vec<u8>,
    /// Every row's numbers.
    pub numbers: Vec<f32>,
    /// Every row's picture.
    pub pixels: Vec<u8>,
    rows: usize,
    widths: [usize; 3],
}

impl Observations {
    /// Zeroed room for `rows` observations.
    pub fn new(layout: &Layout, rows: usize) -> Self {
        let widths = [layout.symbols.len(), layout.numbers, layout.pixel_bytes()];
        Self {
            symbols: vec![0; rows * widths[0]],
            numbers: vec![0.0; rows * widths[1]],
            pixels: vec![0; rows * widths[2]],
            rows,
            widths,
        }
    }

    /// How many observations there is room for.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The room for observation `row`.
    pub fn row(&mut self, row: usize) -> Observation<'_> {
        let [symbols, numbers, pixels] = self.widths;
        Observation {
            symbols: &mut self.symbols[row * symbols..][..symbols],
            numbers: &mut self.numbers[row * numbers..][..numbers],
            pixels: &mut self.pixels[row * pixels..][..pixels],
        }
    }
}

/// What an agent can do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ActionSpace {
    /// One of these named actions, by index.
    Discrete(Vec<String>),
    /// A number for each pair of bounds.
    Continuous {
        /// Lower bounds.
        low: Vec<f32>,
        /// Upper bounds.
        high: Vec<f32>,
    },
}

/// One action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action<'a> {
    /// An index into [`ActionSpace::Discrete`].
    Discrete(usize),
    /// Numbers within the bounds of [`ActionSpace::Continuous`].
    Continuous(&'a [f32]),
}

impl Action<'_> {
    /// The index of a discrete action among `count`, or an error that shows the action.
    #[inline]
    pub fn index(self, count: usize) -> Result<usize, crate::WorldError> {
        let last = count.saturating_sub(1);
        match self {
            Self::Discrete(index) if index < count => Ok(index),
            Self::Discrete(index) => {
                Err(format!("there is no action {index}; choose from 0 to {last}").into())
            }
            Self::Continuous(values) => {
                Err(format!("expected an action from 0 to {last}, not {values:?}").into())
            }
        }
    }
}
