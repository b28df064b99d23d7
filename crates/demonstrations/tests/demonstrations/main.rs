//! Proposals from worked cases, saved files and random lives.

mod files;
mod milestones;
mod nevers;
mod properties;

use iga_demonstrations::{Choice, Column, Log, propose};

/// One life, from a column for each sense.
fn life(columns: &[(&str, &[f64])]) -> Log {
    let column = |&(name, readings): &(&str, &[f64])| Column {
        name: name.into(),
        readings: Ok(readings.to_vec()),
    };
    Log {
        name: "demo".into(),
        rows: columns[0].1.len(),
        columns: columns.iter().map(column).collect(),
        is_bad: false,
    }
}

/// Readings from text such as `0 1 2`.
fn numbers(text: &str) -> Vec<f64> {
    text.split_whitespace()
        .map(|it| it.parse().unwrap())
        .collect()
}

/// One life, from text such as `key: 0 0 1 | x: 3 2 1`.
fn good(text: &str) -> Log {
    let parts = text.split('|').map(|it| it.split_once(':').unwrap());
    let columns: Vec<_> = parts.map(|(name, it)| (name.trim(), numbers(it))).collect();
    life(
        &columns
            .iter()
            .map(|(name, it)| (*name, &it[..]))
            .collect::<Vec<_>>(),
    )
}

fn bad(text: &str) -> Log {
    Log {
        is_bad: true,
        ..good(text)
    }
}

fn naming(senses: &[&str]) -> Choice {
    Choice {
        senses: senses.iter().map(ToString::to_string).collect(),
        ignore: Vec::new(),
    }
}

#[track_caller]
fn text(logs: impl Into<Vec<Log>>) -> String {
    propose(logs.into(), &Choice::default()).unwrap().text
}

#[track_caller]
fn refusal(logs: impl Into<Vec<Log>>) -> String {
    propose(logs.into(), &Choice::default())
        .unwrap_err()
        .to_string()
}

/// The lines that are not comments.
fn wants(text: &str) -> Vec<&str> {
    text.lines()
        .filter(|it| !it.is_empty() && !it.starts_with('#'))
        .collect()
}
