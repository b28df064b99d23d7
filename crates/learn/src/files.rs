//! Writes that a kill cannot leave half done.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Replaces the file in one step, so that it holds the old contents or the new.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    draft(path, bytes)?.persist(path)?;
    Ok(())
}

/// Makes the file appear whole or not at all, and never in place of another.
pub fn create_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    draft(path, bytes)?.persist_noclobber(path)?;
    Ok(())
}

fn draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    // A temporary file's own permissions would hide the result from other users.
    let mut draft = tempfile::Builder::new().make_in(folder, |it| File::create_new(it))?;
    // Through the file itself, so that an error does not name the draft.
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
