//! Arms that join the Lab to the drive.

pub(super) mod circuit;
pub(super) mod explorer;
mod novelty;
pub(super) mod schemas;
mod vetoes;

use iga_worlds::lab::Level;

use super::{Place, Setting};
use crate::Error;

fn level(setting: &Setting, place: &Place<'_>) -> Result<Level, Error> {
    let root = Place::root(place.text);
    let owner = if setting.is_shared { &root } else { place };
    (setting.world.parse()).map_err(|cause| owner.at("world").error(cause))
}

/// `given`, if it is from `least` to `most`.
fn within(given: u64, least: u64, most: u64, place: &Place<'_>, key: &str) -> Result<u64, Error> {
    if (least..=most).contains(&given) {
        return Ok(given);
    }
    let problem = format!("`{key}` must be from {least} to {most}, not {given}");
    Err(place.at(key).error(problem))
}

fn refused(cause: impl ToString) -> Error {
    Error::Refused(cause.to_string())
}
