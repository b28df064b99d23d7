//! Having a test also makes `cargo test` build the program, which the Python tests run.

use std::process::{Command, Output};

fn ask(case: &str) -> Output {
    let request = format!(r#"[{{"seed": 0, "patience": 0}}, {case}]"#);
    let mut command = Command::new(env!("CARGO_BIN_EXE_iga-bench"));
    command.arg(request).output().unwrap()
}

#[test]
fn a_case_that_fails_gives_its_cause_and_no_figure() {
    let output = ask(r#"{"loops": {"world": "nowhere", "steps": 1000}}"#);
    assert!(!output.status.success() && output.stdout.is_empty());
    assert!(String::from_utf8_lossy(&output.stderr).contains("nowhere"));
}
