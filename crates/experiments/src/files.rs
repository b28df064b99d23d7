//! Whole-file reads and atomic writes, with errors that name the file.

use std::path::{Path, PathBuf};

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

/// Puts the files that have contents in a new or empty folder. The last appears only with the rest.
pub(crate) fn fill(folder: &Path, files: &[(&str, Option<Vec<u8>>)]) -> std::io::Result<()> {
    let whole_path = std::path::absolute(folder)?;
    // One that the user made stays, since a shell or a mount may be standing in it.
    let is_new = !folder.exists();
    let home = whole_path.parent().filter(|_| is_new).unwrap_or(folder);
    std::fs::create_dir_all(home)?;
    let draft = tempfile::tempdir_in(home)?;
    for (name, bytes) in files {
        if let Some(bytes) = bytes {
            iga_learn::replace_file(&draft.path().join(name), bytes)?;
        }
    }
    if is_new {
        return std::fs::rename(&draft, folder);
    }
    // If a move fails, the draft stays to show whose the moved files are.
    let draft = draft.keep();
    for (name, bytes) in files {
        let path = folder.join(name);
        match bytes {
            Some(_) => std::fs::rename(draft.join(name), path)?,
            None if path.exists() => std::fs::remove_file(path)?,
            None => {}
        }
    }
    std::fs::remove_dir(draft)
}

/// Whether this is a file or folder that a kill left unfinished, going by `tempfile`'s names.
pub(crate) fn is_draft(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.len() == ".tmpXXXXXX".len() && name.starts_with(b".tmp")
}

pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

/// Removes the drafts in a folder that no other process is writing to.
pub(crate) fn sweep(folder: &Path) {
    for draft in entries(folder).filter(|it| is_draft(it)) {
        // One that stays wastes room, and does no other harm.
        let _ = std::fs::remove_file(&draft).or_else(|_| std::fs::remove_dir_all(&draft));
    }
}

/// The highest number that follows `prefix` among the names in a folder, or 0.
pub(crate) fn latest_number(folder: &Path, prefix: &str) -> u32 {
    let number = |entry: PathBuf| {
        entry
            .file_name()?
            .to_str()?
            .strip_prefix(prefix)?
            .parse()
            .ok()
    };
    entries(folder).filter_map(number).max().unwrap_or(0)
}
