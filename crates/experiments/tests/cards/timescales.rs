//! How fast senses move under random actions.

use iga_experiments::Error;
use iga_experiments::cards::{Card, CardText};
use tempfile::tempdir;

use super::preflight::{Meters, run};

const WALK: &str = r#"claim = "The meter is slow."
world = "meter"
seeds = { development = [0], judged = [1, 2] }
metrics = { steps = "crossing.level", memory = "timescale.level" }
gates = [{ name = "It is slow", test = "every walk.steps > 1" }]

[arms.walk]
kind = "timescales"
frames = 110
"#;

fn walk(keys: &str) -> Result<Card, Error> {
    Card::parse(CardText {
        name: "meter".into(),
        path: "meter.toml".into(),
        toml: format!("{WALK}{keys}"),
        files: Default::default(),
    })
}

#[test]
fn a_sense_is_timed_across_half_its_range() {
    for keys in ["senses = ['level']", "senses = []\nlasting = ['level']"] {
        let outcomes = run(&walk(keys).unwrap(), 1, &Meters, tempdir().unwrap().path());
        assert_eq!(outcomes[0].metrics["steps"], 4.0);
        assert!((1.0..11.0).contains(&outcomes[0].metrics["memory"]));
    }
}

#[test]
fn a_walk_that_cannot_be_made_is_refused_before_it_starts() {
    for (keys, problem) in [
        ("senses = ['levle']", "no sense `levle`"),
        ("senses = []", "at least one sense"),
        ("senses = ['level']\nsticky = 2", "from 0 to 1"),
    ] {
        let error = walk(keys).and_then(|card| card.check(&Meters)).unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
    }
}
