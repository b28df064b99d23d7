//! Joins logs into labelled lives, and picks out the columns that are senses.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use iga_drive::{MAX_NUMBER, Wants, quote_sense};

use crate::omissions::{Omissions, Reason};
use crate::{Choice, Error, Flaw, Log, check_size};

const EPISODE: &str = "episode";
const LABELS: [&str; 6] = [
    "terminated",
    "done",
    "truncated",
    EPISODE,
    "is_success",
    "bad",
];
const REWARDS: [&str; 6] = [
    "reward",
    "rewards",
    "return",
    "task_reward",
    "drive_reward",
    "drive_episode",
];
const ACTIONS: [&str; 2] = ["action", "actions"];
const LONGEST_NAME: usize = 200;

pub(crate) struct Life {
    pub name: String,
    /// Its place among the rows of all the logs. It has at least two.
    pub rows: Range<usize>,
    pub terminated: bool,
    pub truncated: bool,
}

impl Life {
    pub fn last(&self) -> usize {
        self.rows.end - 1
    }

    pub fn steps(&self) -> usize {
        self.rows.len() - 1
    }
}

pub(crate) struct Sense {
    pub name: String,
    /// The readings of all the logs, one after another.
    pub readings: Vec<f64>,
    /// The user named it.
    pub matters: bool,
}

impl Sense {
    pub fn during(&self, life: &Life) -> &[f64] {
        &self.readings[life.rows.clone()]
    }
}

#[derive(Default)]
pub(crate) struct Lives {
    /// The demonstrations. There is at least one.
    pub good: Vec<Life>,
    pub bad: Vec<Life>,
    /// For each row, whether that step was labelled bad.
    pub is_bad_step: Vec<bool>,
}

impl Lives {
    pub fn gather(
        mut logs: Vec<Log>,
        choice: &Choice,
        omissions: &mut Omissions,
    ) -> Result<(Self, Vec<Sense>), Error> {
        let (mut lives, mut readings) = (Self::default(), 0);
        for log in &mut logs {
            readings += log.rows * log.columns.len();
            check_size(&log.name, log.columns.len(), readings)?;
            check_columns(log)?;
            lives.add(log)?;
        }
        if lives.good.is_empty() {
            return Err(Error(match lives.bad.first() {
                None => "there are no logs; give at least one demonstration".into(),
                Some(life) => format!(
                    "every life, from {} on, is labelled bad or ends with `is_success` false; \
                     give at least one demonstration of what is wanted",
                    life.name
                ),
            }));
        }
        Ok((lives, senses(logs, choice, omissions)?))
    }

    /// Divides a log into lives, and takes away its columns of labels.
    fn add(&mut self, log: &mut Log) -> Result<(), Error> {
        let [terminated, done, truncated, episode, is_success, bad] =
            LABELS.map(|it| take_label(log, it));
        let (terminated, done, truncated) = (terminated?, done?, truncated?);
        let (episode, is_success, bad) = (episode?, is_success?, bad?);
        let is_set =
            |flags: &Option<Vec<f64>>, row: usize| flags.as_ref().is_some_and(|it| it[row] > 0.0);

        if let Some(episode) = &episode {
            check_together(episode, &log.name)?;
        }
        let offset = self.is_bad_step.len();
        self.is_bad_step
            .extend((0..log.rows).map(|row| is_set(&bad, row)));
        let ends = (0..log.rows).filter(|&row| {
            row + 1 == log.rows
                || [&terminated, &done, &truncated]
                    .iter()
                    .any(|it| is_set(it, row))
                || episode.as_ref().is_some_and(|it| it[row] != it[row + 1])
        });
        let mut start = 0;
        let spans = ends.map(|last| std::mem::replace(&mut start, last + 1)..last + 1);
        // A lone row is a reset that no step followed.
        let spans: Vec<_> = spans.filter(|rows| rows.len() > 1).collect();
        if spans.is_empty() {
            return Err(Error(format!(
                "{} has no life of two rows or more; give a row for the start and for each step",
                log.name
            )));
        }
        for (index, span) in spans.iter().enumerate() {
            let (last, rows) = (span.end - 1, offset + span.start..offset + span.end);
            let labels = &mut self.is_bad_step[rows.clone()];
            let is_bad_throughout = labels[1..].iter().all(|&it| it);
            if is_bad_throughout {
                labels.fill(false);
            }
            let has_failed = is_success.is_some() && !is_set(&is_success, last);
            let was_truncated = is_set(&truncated, last);
            let life = Life {
                name: match spans.len() {
                    1 => log.name.clone(),
                    _ => format!("life {} of {}", index + 1, log.name),
                },
                rows,
                terminated: is_set(&terminated, last) || is_set(&done, last) && !was_truncated,
                truncated: was_truncated,
            };
            match log.is_bad || is_bad_throughout || has_failed {
                true => self.bad.push(life),
                false => self.good.push(life),
            }
        }
        Ok(())
    }
}

/// Refuses lives whose rows take turns, as a vector of environments logs them.
fn check_together(episodes: &[f64], log: &str) -> Result<(), Error> {
    let mut seen = HashSet::new();
    let mut stretches = episodes.chunk_by(|a, b| a == b);
    match stretches.find(|rows| !seen.insert(rows[0].to_bits())) {
        None => Ok(()),
        Some(rows) => Err(Error(format!(
            "in {log}, episode {} comes again after another; give each life a number of its own, \
             and sort the rows by it",
            rows[0]
        ))),
    }
}

fn check_columns(log: &Log) -> Result<(), Error> {
    let mut seen = HashSet::new();
    for column in &log.columns {
        let (log_name, name, rows) = (&log.name, &column.name, log.rows);
        if !seen.insert(name) {
            return Err(Error(format!(
                "{log_name} has two columns called `{name}`; rename or drop one"
            )));
        }
        if let Ok(readings) = &column.readings
            && readings.len() != rows
        {
            let given = readings.len();
            return Err(Error(format!(
                "`{name}` has {given} rows, but {log_name} has {rows}"
            )));
        }
    }
    Ok(())
}

fn is_called(name: &str, label: &str) -> bool {
    name.replace(' ', "_").eq_ignore_ascii_case(label)
}

/// Whether this is a column of flags that end or label lives. People fill in only the true ones.
pub(crate) fn is_flag_label(name: &str) -> bool {
    LABELS
        .iter()
        .any(|&it| it != EPISODE && is_called(name, it))
}

fn take_label(log: &mut Log, label: &str) -> Result<Option<Vec<f64>>, Error> {
    let Some(place) = log.columns.iter().position(|it| is_called(&it.name, label)) else {
        return Ok(None);
    };
    let column = log.columns.remove(place);
    let problem = match column.readings {
        Ok(flags) => match flags.iter().position(|it| it.is_nan() && label == EPISODE) {
            None => return Ok(Some(flags)),
            Some(row) => format!("is NaN in row {row} of {}", log.name),
        },
        Err(Flaw::NoSense(problem) | Flaw::Gap(problem) | Flaw::Garbled(problem)) => problem,
    };
    Err(Error(format!(
        "`{}` {problem}; it divides or labels lives, so every row needs a number, true or false",
        column.name
    )))
}

/// The columns that the user allows and that every log has in full.
fn senses(logs: Vec<Log>, choice: &Choice, omissions: &mut Omissions) -> Result<Vec<Sense>, Error> {
    let mut seen = HashSet::new();
    let columns = logs.iter().flat_map(|log| &log.columns);
    let names: Vec<_> = columns
        .map(|it| it.name.clone())
        .filter(|it| seen.insert(it.clone()))
        .collect();
    let allowed = matches(choice.senses.iter(), &names)?;
    let named = matches(choice.senses.iter().filter(|it| !it.contains('*')), &names)?;
    let ignored = matches(choice.ignore.iter(), &names)?;

    let by_name = |log: Log| {
        let columns = log.columns.into_iter().map(|it| (it.name, it.readings));
        (log.name, columns.collect())
    };
    let mut logs: Vec<_> = logs.into_iter().map(by_name).collect();
    let mut senses = Vec::new();
    for name in names {
        let matters = named.contains(&name);
        let root = name.split(['.', '[']).next().unwrap_or("").to_lowercase();
        let reason = if ignored.contains(&name) || !allowed.is_empty() && !allowed.contains(&name) {
            "not among the senses asked for".into()
        } else if !matters && REWARDS.contains(&&*root) {
            "is a reward, which wants replace".into()
        } else if !matters && ACTIONS.contains(&&*root) {
            "is an action, not a reading".into()
        } else if name.is_empty()
            || name.len() > LONGEST_NAME
            || name.contains(|it: char| it == '*' || it.is_control())
        {
            "has a name that wants cannot spell".into()
        } else {
            match join(&name, &mut logs) {
                Ok(readings) => {
                    senses.push(Sense {
                        name,
                        readings,
                        matters,
                    });
                    continue;
                }
                Err(Flaw::NoSense(words)) if !matters => Reason::Plain(words),
                Err(Flaw::Gap(words)) if !matters => Reason::Gap(words),
                Err(Flaw::NoSense(problem) | Flaw::Gap(problem) | Flaw::Garbled(problem)) => {
                    return Err(Error(format!(
                        "`{name}` {problem}; mend it, or ignore that sense"
                    )));
                }
            }
        };
        omissions.note(&name, reason);
    }
    Ok(senses)
}

type Columns = HashMap<String, Result<Vec<f64>, Flaw>>;

fn join(name: &str, logs: &mut [(String, Columns)]) -> Result<Vec<f64>, Flaw> {
    let mut all = Vec::new();
    for (log, columns) in logs {
        let absent = || Err(Flaw::NoSense(format!("is not in {log}")));
        let mut readings = columns.remove(name).unwrap_or_else(absent)?;
        let is_unusable = |it: &f64| it.is_nan() || it.abs() > MAX_NUMBER;
        if let Some(row) = readings.iter().position(is_unusable) {
            let words = format!("is {:e} in row {row} of {log}", readings[row]);
            let missing = readings.iter().filter(|it| is_unusable(it)).count();
            return Err(Flaw::lacking(missing, readings.len(), words));
        }
        all.append(&mut readings);
    }
    Ok(all)
}

/// The names that these stand for, by the rules of wants.
fn matches<'a>(
    asked: impl Iterator<Item = &'a String>,
    names: &[String],
) -> Result<HashSet<String>, Error> {
    let mut found = HashSet::new();
    for sense in asked {
        let wants = Wants::parse_named(
            &format!("reach {}", quote_sense(sense)),
            "the senses asked for",
        )
        .and_then(|it| it.resolve(names))
        .map_err(|cause| Error(cause.to_string()))?;
        found.extend(wants.senses().into_iter().map(String::from));
    }
    Ok(found)
}
