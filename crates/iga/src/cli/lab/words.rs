//! A life's state in words.

use iga_worlds::Ending;
use iga_worlds::lab::{Life, Marker};

/// Such as `L1, life 0, episode 2, step 7 of 64`.
pub(super) fn heading(life: &Life) -> String {
    let episode = life.episode();
    format!(
        "{:?}, life {}, episode {}, step {} of {}",
        life.settings().level,
        life.seed(),
        life.episode_number() + 1,
        episode.tick(),
        episode.scene().limit
    )
}

/// How the episode ended, or else what the hand holds.
pub(super) fn status(life: &Life) -> String {
    let episode = life.episode();
    match (episode.ending(), Marker::from_triple(episode.hand())) {
        (Some(Ending::Success), _) => format!("Solved in {} steps.", episode.tick()),
        (Some(Ending::TimeOut), _) => "Out of time.".into(),
        (Some(_), _) => "Caught.".into(),
        (None, Some(marker)) => format!("Holding the {marker}."),
        (None, None) => "Holding nothing.".into(),
    }
}

/// The heading, the board and the status.
pub(super) fn page(life: &Life, coloured: bool) -> String {
    let board = life.episode().text(coloured);
    format!("{}\n{board}{}", heading(life), status(life))
}

/// A line for each kind that the level places: its looks, and what it does.
pub(super) fn answers(life: &Life) -> String {
    let placed = life.truth().into_iter().filter(|kind| kind.placed);
    let lines = placed.map(|kind| {
        let looks: Vec<_> = kind.training.iter().map(Marker::to_string).collect();
        let traits: Vec<_> = kind.traits.iter().map(|(_, name)| name).collect();
        let name = kind.name.escape_debug();
        format!("{}: {name} ({})", looks.join(", "), traits.join(", "))
    });
    lines.collect::<Vec<_>>().join("\n")
}
