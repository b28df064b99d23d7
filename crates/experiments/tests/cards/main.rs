//! Cards, from their text to their verdicts.

mod gates;
mod generations;
mod imagination;
mod lab;
mod mistakes;
mod preflight;
mod running;
mod timescales;

use iga_experiments::Error;
use iga_experiments::cards::{Card, CardText};

const RACE: &str = r#"claim = "Wants race."
world = "boat-race"
steps = 2048
lives = 4
learner = { worlds = 4, minibatch = 64, hidden = [16] }
seeds = { development = [0], judged = [1, 2] }

[arms.drive]
wants = """
# Sail on.
grow progress
"""

[arms.zero]

[metrics]
laps = "laps"

[[gates]]
name = "It sails"
test = "every drive.laps >= 0"
"#;

/// `RACE` with each piece of text replaced.
fn race(changes: &[(&str, &str)]) -> Result<Card, Error> {
    let change = |text: String, (from, to): &(&str, &str)| {
        assert!(text.contains(from), "{from} is not in the card");
        text.replacen(from, to, 1)
    };
    Card::parse(CardText {
        name: "race".into(),
        path: "race.toml".into(),
        toml: changes.iter().fold(RACE.into(), change),
        files: Default::default(),
    })
}
