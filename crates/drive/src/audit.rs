//! The result of checking a drive's pay.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::agenda::show;

const FAULTS_KEPT: usize = 8;

/// What an audit concluded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Every check held.
    Ok,
    /// Some pay was not what the wants owe.
    Failed,
    /// No step has been paid, so there was nothing to check.
    Inconclusive,
}

/// Which check failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// A life's pay against its potential.
    Life,
    /// The same, at the close of a hold.
    Hold,
    /// A life's pay against the most that its wants can pay.
    Bound,
    /// The running total against an earlier visit to the same state.
    Recurrence,
}

/// One failed check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    /// Which check.
    pub check: Check,
    /// Which of its lane's lives, from 1.
    pub life: u64,
    /// The step within the life.
    pub step: u64,
    /// The total that was handed out.
    #[serde(deserialize_with = "crate::state::number")]
    pub paid: f64,
    /// What the check allows.
    #[serde(deserialize_with = "crate::state::number")]
    pub owed: f64,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            check,
            life,
            step,
            paid,
            owed,
        } = self;
        let against = match check {
            Check::Life => "its potential changed by",
            Check::Hold => "at the close of a hold its potential had changed by",
            Check::Bound => "its wants can pay at most",
            Check::Recurrence => "in the same state earlier it had been paid",
        };
        write!(
            f,
            "life {life}, step {step}: was paid {paid}, but {against} {owed}"
        )
    }
}

/// Counts of what was checked, and the first faults found. It prints as a short account.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    /// Steps paid.
    pub steps: u64,
    /// Lives checked, open ones included.
    pub lives: u64,
    /// Lives that are still under way.
    pub open_lives: u64,
    /// Holds closed and checked.
    pub holds: u64,
    /// Returns to an earlier state at which the totals were compared.
    pub recurrences: u64,
    /// Lives that forfeited.
    pub deaths: u64,
    /// Those of the deaths that were a termination which nothing explained.
    pub assumed_deaths: u64,
    /// All the pay handed out.
    #[serde(deserialize_with = "crate::state::number")]
    pub total_pay: f64,
    /// How many checks failed.
    pub fault_count: u64,
    /// The first few that did.
    pub faults: Vec<Fault>,
}

impl Audit {
    /// The conclusion.
    pub fn verdict(&self) -> Verdict {
        match (self.fault_count, self.steps) {
            (1.., _) => Verdict::Failed,
            (0, 0) => Verdict::Inconclusive,
            (0, _) => Verdict::Ok,
        }
    }

    /// Whether steps were paid and every check held.
    pub fn ok(&self) -> bool {
        self.verdict() == Verdict::Ok
    }

    /// Adds the audit of other lives.
    pub fn merge(&mut self, other: &Self) {
        self.steps += other.steps;
        self.lives += other.lives;
        self.open_lives += other.open_lives;
        self.holds += other.holds;
        self.recurrences += other.recurrences;
        self.deaths += other.deaths;
        self.assumed_deaths += other.assumed_deaths;
        self.total_pay += other.total_pay;
        self.fault_count += other.fault_count;
        let room = FAULTS_KEPT.saturating_sub(self.faults.len());
        self.faults.extend(other.faults.iter().take(room).cloned());
    }

    /// Counts a failed check, and keeps it if it is among the first few.
    #[cold]
    pub fn record(&mut self, fault: Fault) {
        self.fault_count += 1;
        if self.faults.len() < FAULTS_KEPT {
            self.faults.push(fault);
        }
    }
}

impl fmt::Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.verdict() {
            Verdict::Inconclusive => return f.write_str("inconclusive: no step has been paid yet"),
            Verdict::Ok => writeln!(f, "ok: the pay handed out is exactly what the wants owe")?,
            Verdict::Failed => writeln!(
                f,
                "FAILED: {} did not hold",
                count(self.fault_count, "check", "checks")
            )?,
        }
        for fault in &self.faults {
            writeln!(f, "  {fault}")?;
        }
        writeln!(
            f,
            "  paid {} over {} in {} ({} still open)",
            show(self.total_pay),
            count(self.steps, "step", "steps"),
            count(self.lives, "life", "lives"),
            grouped(self.open_lives),
        )?;
        write!(
            f,
            "  checked every life, {} and {} to an earlier state",
            count(self.holds, "closed hold", "closed holds"),
            count(self.recurrences, "return", "returns"),
        )?;
        if self.deaths > 0 {
            write!(f, "\n  {} forfeited", count(self.deaths, "death", "deaths"))?;
        }
        if self.assumed_deaths > 0 {
            write!(
                f,
                ", {} of them assumed from a bare termination",
                grouped(self.assumed_deaths)
            )?;
        }
        Ok(())
    }
}

fn count(number: u64, one: &str, many: &str) -> String {
    format!(
        "{} {}",
        grouped(number),
        if number == 1 { one } else { many }
    )
}

/// A count with commas between its thousands.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
