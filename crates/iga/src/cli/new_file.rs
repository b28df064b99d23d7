//! Saves what a person may go on to edit.

use std::io::Write;
use std::path::Path;

/// The file appears whole or not at all, and never in place of another.
pub(super) fn write_new(path: &Path, text: &str) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let mut draft = tempfile::Builder::new().make_in(folder, |it| std::fs::File::create_new(it))?;
    draft.write_all(text.as_bytes())?;
    draft.persist_noclobber(path)?;
    Ok(())
}
