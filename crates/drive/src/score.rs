//! Tries wants on readings that were recorded earlier.

use crate::{Drive, Ending, Error};

/// What wants would have paid for a log.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// Each row's pay. The first row of a life is its reset, and pays nothing.
    pub rewards: Vec<f64>,
    /// Each life's pay, the unfinished last one included.
    pub returns: Vec<f64>,
    /// Each want's record over the whole log.
    pub wants: Vec<WantScore>,
}

/// One want's record over a log.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WantScore {
    /// Its share of the pay.
    pub pay: f64,
    /// For a `keep`, `via` or `never`, the share of steps on which it was not due.
    pub in_range: Option<f64>,
}

/// A row of a log that the drive refused.
#[derive(Debug, thiserror::Error)]
#[error("row {row} of the log: {cause}")]
pub struct RowError {
    /// Which row, from 0.
    pub row: usize,
    /// Why.
    pub cause: Error,
}

impl Drive {
    /// Pays a log in lane 0. Each of `endings` has a row of `readings`, and says if it ends a life.
    ///
    /// Rows before a refused one stay paid.
    ///
    /// ```
    /// use iga_drive::{Drive, Ending, Wants};
    ///
    /// let mut drive = Drive::new(Wants::parse("grow boxes")?, 1)?;
    /// let endings = [None, Some(Ending::TimeOut), None, None, None];
    /// let score = drive.score(&[0.0, 2.0, 5.0, 4.0, 6.0], &endings)?;
    /// assert_eq!(score.rewards, [0.0, 2.0, 0.0, 0.0, 1.0]);
    /// assert_eq!(score.returns, [2.0, 1.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn score(
        &mut self,
        readings: &[f64],
        endings: &[Option<Ending>],
    ) -> Result<Score, RowError> {
        let (rows, width) = (endings.len(), self.senses().len());
        if readings.len() != rows * width {
            let cause = Error::Length {
                what: "readings",
                expected: rows * width,
                got: readings.len(),
            };
            return Err(RowError {
                row: rows.min(readings.len() / width.max(1)),
                cause,
            });
        }
        let (mut rewards, mut returns) = (vec![0.0; rows], Vec::new());
        // Each want's pay, and its steps in range.
        let (mut sums, mut steps) = (vec![(0.0, 0.0); self.wants().len()], 0.0);
        let mut is_first = true;
        for (row, &ending) in endings.iter().enumerate() {
            let reading = &readings[row * width..][..width];
            let paid = match is_first {
                true => self.begin(0, Some(reading)).map(|()| 0.0),
                false => self.step(0, reading, ending),
            };
            rewards[row] = paid.map_err(|cause| RowError { row, cause })?;
            is_first = ending.is_some();
            if is_first || row + 1 == rows {
                let length = self.life_steps(0) as f64;
                returns.push(self.life_pay(0));
                steps += length;
                for ((pay, in_range), standing) in sums.iter_mut().zip(self.standings(0)) {
                    *pay += standing.pay;
                    *in_range += length * standing.in_range.unwrap_or(0.0);
                }
            }
        }
        let wants = self
            .wants()
            .iter()
            .zip(sums)
            .map(|(want, (pay, in_range))| WantScore {
                pay,
                in_range: (want.verb().is_cost() && steps > 0.0).then(|| in_range / steps),
            });
        Ok(Score {
            rewards,
            returns,
            wants: wants.collect(),
        })
    }
}
