//! What can go wrong.

use crate::{LONGEST_SIDE, MOST_ACTIONS, MOST_SYMBOLS};

/// Input that the scientist or its schemas cannot take.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it all")]
pub enum ScientistError {
    #[error("the scientist was given {0} actions; it takes from 1 to {MOST_ACTIONS}")]
    Actions(usize),
    #[error("there is no action {given}; ids run from 0 to {}", actions - 1)]
    Action { given: usize, actions: usize },
    #[error("a sight is {width}×{height}; each side must be from 1 to {LONGEST_SIDE}")]
    Size { width: usize, height: usize },
    #[error("a sight of {cells} cells has a layer of {given} symbols; give one for each cell")]
    Layer { cells: usize, given: usize },
    #[error("the board changed size within an episode; begin a new episode instead")]
    Resized,
    #[error("more than {MOST_SYMBOLS} different symbols were shown; use a coarser encoding")]
    Symbols,
    #[error("no episode is in play; call `begin` with its first sight")]
    NotBegun,
    #[error(
        "a history has {sights} sights and {actions} actions; give one more sight than actions"
    )]
    History { sights: usize, actions: usize },
    #[error("cell ({x}, {y}) is off the board; count from 0")]
    OffBoard { x: usize, y: usize },
    #[error("line {line} of the schemas: {reason}")]
    Text { line: usize, reason: String },
}
