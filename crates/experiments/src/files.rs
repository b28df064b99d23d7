//! Whole-file reads and atomic writes, with errors that name the file.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(|cause| Error::at(path, cause))
}

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    std::fs::read_to_string(path).map_err(|cause| Error::at(path, cause))
}

pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    iga_learn::replace_file(path, bytes.as_ref()).map_err(|cause| Error::at(path, cause))
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    serde_json::from_slice(&read(path)?).map_err(|cause| damaged(path, cause))
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    let text = serde_json::to_string_pretty(value).map_err(|cause| Error::at(path, cause))?;
    write(path, text + "\n")
}

pub(crate) fn read_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>, Error> {
    let bytes = read(path)?;
    let values = serde_json::Deserializer::from_slice(&bytes).into_iter();
    values
        .collect::<Result<_, _>>()
        .map_err(|cause| damaged(path, cause))
}

pub(crate) fn write_lines<T: Serialize>(path: &Path, values: &[T]) -> Result<(), Error> {
    let line = |value| serde_json::to_string(value).map(|line| line + "\n");
    let text: Result<String, _> = values.iter().map(line).collect();
    write(path, text.map_err(|cause| Error::at(path, cause))?)
}

pub(crate) fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::at(
        path,
        format!("this file is damaged or is not one of iga's ({cause})"),
    )
}

/// The highest number that follows `prefix` among the names in a folder, or 0.
pub(crate) fn latest_number(folder: &Path, prefix: &str) -> u32 {
    let number = |entry: std::fs::DirEntry| {
        entry
            .file_name()
            .to_str()?
            .strip_prefix(prefix)?
            .parse()
            .ok()
    };
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter_map(number).max().unwrap_or(0)
}
