//! Recorded readings, as they are handed in.

use crate::Error;

/// The most readings accepted, as rows times columns over all logs. Each takes 8 bytes.
pub const MAX_READINGS: usize = 50_000_000;
/// The most columns accepted in one log.
pub const MAX_SENSES: usize = 10_000;

/// One or more lives, with a row for each reading.
///
/// Columns called `terminated`, `done`, `truncated` and `episode` divide it into
/// lives. `is_success` labels a life at its last row, and `bad` labels steps.
#[derive(Clone, Debug)]
pub struct Log {
    /// What to call it in the evidence.
    pub name: String,
    /// How many readings each column has.
    pub rows: usize,
    /// Senses, endings and labels.
    pub columns: Vec<Column>,
    /// Whether its lives show what not to do.
    pub is_bad: bool,
}

/// One name's readings.
#[derive(Clone, Debug)]
pub struct Column {
    /// The name that wants would use.
    pub name: String,
    /// A number for each row, or why there is not.
    pub readings: Result<Vec<f64>, Flaw>,
}

/// Why a column has no readings. Each holds words that follow the column's name.
#[derive(Clone, Debug)]
pub enum Flaw {
    /// It holds text or is mostly empty, and is left out.
    NoSense(String),
    /// It lacks some readings, and is left out with a warning.
    Gap(String),
    /// It seems meant as numbers, so it is an error unless the user leaves it out.
    Garbled(String),
}

impl Flaw {
    /// For a column that lacks `missing` readings of `rows`. A mostly empty one was never a sense.
    pub(crate) fn lacking(missing: usize, rows: usize, words: String) -> Self {
        match 2 * missing > rows {
            true => Self::NoSense(words),
            false => Self::Gap(words),
        }
    }
}

/// Refuses a size past [`MAX_SENSES`] or [`MAX_READINGS`].
pub fn check_size(name: &str, columns: usize, readings: usize) -> Result<(), Error> {
    if columns > MAX_SENSES {
        return Err(Error(format!(
            "{name} has {columns} columns, past the limit of {MAX_SENSES}; \
             keep those that could be wanted"
        )));
    }
    if readings > MAX_READINGS {
        return Err(Error(format!(
            "{name} passes the limit of {} million readings; use fewer lives, rows or columns",
            MAX_READINGS / 1_000_000
        )));
    }
    Ok(())
}
