//! Tries proposed wants on the lives that they came from, with the real ledger.

use std::collections::HashMap;

use iga_drive::{Drive, Ending, Status, Verb, Wants};

use crate::lives::{Life, Sense};

/// How one life fared.
pub(crate) struct Outcome {
    pub pay: f64,
    /// It arrived at every `reach` and broke no `never`.
    pub satisfies: bool,
}

/// Pays each life as if it had timed out, so that its label has no part in its pay.
pub(crate) fn replay<'a>(
    text: &str,
    senses: impl Iterator<Item = &'a Sense>,
    lives: &[Life],
) -> Result<Vec<Outcome>, iga_drive::Error> {
    let mut drive = Drive::new(Wants::parse(text)?, 1)?;
    let by_name: HashMap<_, _> = senses.map(|it| (&it.name, &it.readings)).collect();
    let columns: Vec<_> = drive.senses().iter().map(|name| by_name[name]).collect();
    let mut readings = Vec::new();
    let mut outcomes = Vec::new();
    for life in lives {
        for row in life.rows.clone() {
            readings.clear();
            readings.extend(columns.iter().map(|column| column[row]));
            if row == life.rows.start {
                drive.begin(0, Some(&readings))?;
            } else {
                drive.step(
                    0,
                    &readings,
                    (row == life.last()).then_some(Ending::TimeOut),
                )?;
            }
        }
        let mut standings = drive.wants().iter().zip(drive.standings(0));
        outcomes.push(Outcome {
            pay: drive.life_pay(0),
            satisfies: standings.all(|(want, standing)| match want.verb() {
                Verb::Reach => standing.status == Status::Done,
                _ => standing.in_range == Some(1.0),
            }),
        });
    }
    Ok(outcomes)
}
