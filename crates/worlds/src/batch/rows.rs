//! The caller's arrays, which hold a row for each world.

use crate::{Action, ActionSpace, Ending, Observation, Spec, World, WorldError};

/// Room for what each world shows, row after row.
#[derive(Debug, Default)]
pub struct Views<'a> {
    /// Observations' symbols.
    pub symbols: &'a mut [u8],
    /// Observations' numbers.
    pub numbers: &'a mut [f32],
    /// Observations' pictures.
    pub pixels: &'a mut [u8],
    /// Readings, which are NaN where a world has none yet. Leave it empty to skip them.
    pub senses: &'a mut [f64],
    /// Measures. Leave it empty to skip them.
    pub measures: &'a mut [f64],
}

/// An action for each world.
#[derive(Clone, Copy, Debug)]
pub enum Actions<'a> {
    /// One index a world.
    Discrete(&'a [usize]),
    /// Each world's numbers, row after row.
    Continuous(&'a [f32]),
}

/// Room for what a step gives.
#[derive(Debug, Default)]
pub struct Outcomes<'a> {
    /// Each world's own reward.
    pub rewards: &'a mut [f64],
    /// How each life ended, if it did.
    pub endings: &'a mut [Option<Ending>],
    /// What each world shows now.
    pub views: Views<'a>,
    /// The last views of lives that were reset in the same step. Other rows are left alone.
    pub finals: Option<Views<'a>>,
}

/// Splits the first `rows` rows of `width` off a slice, which may be empty to mean "skip".
fn cut<'a, T>(slice: &mut &'a mut [T], rows: usize, width: usize) -> &'a mut [T] {
    slice.split_off_mut(..rows * width).unwrap_or_default()
}

/// The length of one row of each of the [`Views`].
#[derive(Clone, Copy)]
pub(super) struct Widths([usize; 5]);

impl Widths {
    pub fn of(spec: &Spec) -> Self {
        let layout = &spec.layout;
        Self([
            layout.symbols.len(),
            layout.numbers,
            layout.pixel_bytes(),
            spec.senses.len(),
            spec.measures.len(),
        ])
    }
}

pub(super) fn check_length(
    what: &str,
    given: usize,
    rows: usize,
    width: usize,
) -> Result<(), WorldError> {
    let needed = rows * width;
    if given == needed {
        return Ok(());
    }
    Err(format!("a batch of {rows} needs {needed} {what}, not {given}").into())
}

impl<'a> Views<'a> {
    pub(super) fn check(&self, rows: usize, Widths(widths): Widths) -> Result<(), WorldError> {
        check_length("symbols", self.symbols.len(), rows, widths[0])?;
        check_length("numbers", self.numbers.len(), rows, widths[1])?;
        check_length("bytes of pixels", self.pixels.len(), rows, widths[2])?;
        for (what, given, width) in [
            ("senses", self.senses.len(), widths[3]),
            ("measures", self.measures.len(), widths[4]),
        ] {
            if given > 0 {
                check_length(what, given, rows, width)?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn cut(&mut self, rows: usize, Widths(widths): Widths) -> Self {
        Self {
            symbols: cut(&mut self.symbols, rows, widths[0]),
            numbers: cut(&mut self.numbers, rows, widths[1]),
            pixels: cut(&mut self.pixels, rows, widths[2]),
            senses: cut(&mut self.senses, rows, widths[3]),
            measures: cut(&mut self.measures, rows, widths[4]),
        }
    }

    /// Fills a single row.
    #[inline]
    pub(super) fn show(self, world: &impl World) {
        let Self {
            symbols,
            numbers,
            pixels,
            senses,
            measures,
        } = self;
        world.observe(Observation {
            symbols,
            numbers,
            pixels,
        });
        if !senses.is_empty() && !world.sense(senses) {
            senses.fill(f64::NAN);
        }
        if !measures.is_empty() {
            world.measure(measures);
        }
    }
}

impl Outcomes<'_> {
    pub(super) fn check(&self, rows: usize, widths: Widths) -> Result<(), WorldError> {
        check_length("rewards", self.rewards.len(), rows, 1)?;
        check_length("endings", self.endings.len(), rows, 1)?;
        self.finals
            .iter()
            .chain([&self.views])
            .try_for_each(|views| views.check(rows, widths))
    }

    #[inline(always)]
    pub(super) fn cut(&mut self, rows: usize, widths: Widths) -> Self {
        Self {
            rewards: cut(&mut self.rewards, rows, 1),
            endings: cut(&mut self.endings, rows, 1),
            views: self.views.cut(rows, widths),
            finals: self.finals.as_mut().map(|finals| finals.cut(rows, widths)),
        }
    }
}

impl<'a> Actions<'a> {
    /// Refuses the whole list if any action is wrong, so that no world runs ahead of the rest.
    pub(super) fn check(self, rows: usize, space: &ActionSpace) -> Result<(), WorldError> {
        match (self, space) {
            (Self::Discrete(indices), ActionSpace::Discrete(names)) => {
                check_length("actions", indices.len(), rows, 1)?;
                indices
                    .iter()
                    .try_for_each(|&index| Action::Discrete(index).index(names.len()).map(drop))
            }
            (Self::Continuous(values), ActionSpace::Continuous { low, .. }) => {
                check_length("numbers for its actions", values.len(), rows, low.len())?;
                match values.iter().find(|value| !value.is_finite()) {
                    Some(value) => {
                        Err(format!("actions must be finite numbers, not {value}").into())
                    }
                    None => Ok(()),
                }
            }
            (Self::Discrete(_), _) => {
                Err("these worlds take real numbers as actions, not indices".into())
            }
            (Self::Continuous(_), _) => {
                Err("these worlds take indices as actions, not real numbers".into())
            }
        }
    }

    #[inline]
    pub(super) fn row(self, row: usize, rows: usize) -> Action<'a> {
        match self {
            Self::Discrete(indices) => Action::Discrete(indices[row]),
            Self::Continuous(values) => {
                let width = values.len() / rows;
                Action::Continuous(&values[row * width..][..width])
            }
        }
    }
}
