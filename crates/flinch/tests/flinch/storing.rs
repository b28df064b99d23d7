//! A file arms only the model that was audited.

use iga_flinch::Flinch;

use crate::{ARMED, FINDINGS, study};

fn refusal(bytes: &[u8]) -> String {
    Flinch::from_bytes(bytes).unwrap_err().to_string()
}

fn edited(old: &str, new: &str) -> Vec<u8> {
    let mut bytes = ARMED.to_bytes();
    let is_old = |window: &[u8]| window == old.as_bytes();
    let at = bytes.windows(old.len()).position(is_old).unwrap();
    bytes[at..][..new.len()].copy_from_slice(new.as_bytes());
    bytes
}

#[test]
fn a_seed_gives_the_same_file_and_it_loads_as_the_same_flinch() {
    let bytes = study().fit(&FINDINGS, 0).unwrap().to_bytes();
    assert_eq!(bytes, ARMED.to_bytes());
    assert_eq!(Flinch::from_bytes(&bytes).unwrap(), *ARMED);
}

#[test]
fn a_file_whose_weights_or_figures_changed_is_not_armed() {
    let mut bytes = ARMED.to_bytes();
    *bytes.last_mut().unwrap() ^= 1;
    assert!(refusal(&bytes).contains("has changed since it was armed"));
    let bytes = edited(r#"margin\":0.5"#, r#"margin\":0.1"#);
    assert!(refusal(&bytes).contains("has changed since it was armed"));
}

#[test]
fn bare_models_newer_files_and_cut_files_are_refused() {
    assert!(refusal(&ARMED.model().to_bytes()).contains("a forecaster, not a flinch"));
    assert!(refusal(&edited(r#"version\":1"#, r#"version\":2"#)).contains("version 2"));
    assert!(refusal(&ARMED.to_bytes()[..900]).contains("damaged"));
}
