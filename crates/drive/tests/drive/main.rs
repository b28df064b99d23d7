//! The drive's promises, tested from outside.

mod cases;
mod edits;
mod language;
mod laws;
mod proposer;
mod state;

use iga_drive::{Drive, Ending, Options, Wants};

const BATTERY: &str = "keep b above 30 restore to 80";

fn drive(text: &str) -> Drive {
    drive_with(text, Options::default())
}

fn drive_with(text: &str, options: Options) -> Drive {
    Drive::with_options(Wants::parse(text).unwrap(), 1, options).unwrap()
}

/// Begins at the first row and steps through the rest. The audit must then pass.
fn live<const N: usize>(drive: &mut Drive, rows: &[[f64; N]], ending: Option<Ending>) -> Vec<f64> {
    drive.begin(0, Some(&rows[0])).unwrap();
    go_on(drive, &rows[1..], ending)
}

fn go_on<const N: usize>(drive: &mut Drive, rows: &[[f64; N]], ending: Option<Ending>) -> Vec<f64> {
    let step = |(at, row): (usize, &[f64; N])| {
        drive
            .step(0, row, ending.filter(|_| at + 1 == rows.len()))
            .unwrap()
    };
    let pay = rows.iter().enumerate().map(step).collect();
    assert!(drive.audit().ok(), "{}", drive.audit());
    pay
}

fn column(readings: &[f64]) -> Vec<[f64; 1]> {
    readings.iter().map(|&reading| [reading]).collect()
}

/// Each step's pay for one sense's readings, the first of which is the reset's.
fn pays(text: &str, readings: &[f64]) -> Vec<f64> {
    live(&mut drive(text), &column(readings), None)
}

fn total(pay: &[f64]) -> f64 {
    pay.iter().sum()
}

#[track_caller]
fn assert_near(value: f64, expected: f64) {
    assert!((value - expected).abs() < 1e-5, "{value} is not {expected}");
}
