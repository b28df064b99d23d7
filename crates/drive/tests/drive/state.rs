//! Saved state, and the memory that a drive uses.

use allocation_counter::measure;

use crate::*;

#[test]
fn ten_million_steps_allocate_nothing() {
    let mut drive = drive(&format!(
        "{BATTERY}\ngrow x\nnever b below 2\nband slow slots 1 hold 7\ngrow spent(b) fading\nreach x above 1e6"
    ));
    drive.begin(0, Some(&[80.0, 0.0])).unwrap();
    let mut run = |steps: std::ops::Range<u32>| {
        for step in steps {
            drive
                .step(0, &[f64::from(step % 97), f64::from(step / 3)], None)
                .unwrap();
        }
    };
    run(0..1000);
    assert!(measure(|| drop(std::hint::black_box(vec![0]))).count_total > 0);
    assert_eq!(measure(|| run(1000..10_000_000)).count_total, 0);
    assert!(drive.audit().ok());
}

#[test]
fn damaged_foreign_and_newer_states_are_refused_by_cause() {
    let mut drive = drive(BATTERY);
    live(&mut drive, &column(&[80.0, 29.0]), None);
    let saved = drive.save();
    let cause = |json: &str| Drive::load(json, None).err().unwrap().to_string();
    assert!(cause(&saved[..saved.len() / 2]).contains("damaged"));
    assert!(cause("{\"weights\": []}").contains("foreign"));
    assert!(cause(&saved.replace("\"version\":1", "\"version\":2")).contains("version 2"));
    assert!(
        cause(&saved.replace("\"wants\":\"", "\"wants\":\"grow y\\n")).contains("do not match")
    );
}

#[test]
fn a_forged_total_in_saved_state_fails_the_audit() {
    let mut drive = drive("grow x");
    live(&mut drive, &column(&[0.0, 2.5]), None);
    let forged = drive
        .save()
        .replace("\"total_pay\":2.5", "\"total_pay\":3.5");
    assert!(!Drive::load(&forged, None).unwrap().audit().ok());
}
