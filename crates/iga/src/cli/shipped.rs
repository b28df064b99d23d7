//! The cards that come with iga, with their wants and results, for use outside a checkout.

use std::path::Path;

use iga_experiments::Error;
use include_dir::{Dir, include_dir};
use tempfile::TempDir;

pub(super) const CARDS: &str = "cards";
pub(super) const RESULTS: &str = "results";

static FOLDERS: [(&str, Dir<'_>); 3] = [
    (CARDS, include_dir!("$CARGO_MANIFEST_DIR/../../cards")),
    (RESULTS, include_dir!("$CARGO_MANIFEST_DIR/../../results")),
    ("wants", include_dir!("$CARGO_MANIFEST_DIR/../../wants")),
];

/// A temporary folder that holds them as a checkout does.
pub(super) fn unpack() -> Result<TempDir, Error> {
    let unpack = || {
        let root = tempfile::tempdir()?;
        for (name, contents) in &FOLDERS {
            std::fs::create_dir(root.path().join(name))?;
            contents.extract(root.path().join(name))?;
        }
        std::io::Result::Ok(root)
    };
    unpack().map_err(|cause| Error::at(&std::env::temp_dir(), cause))
}

/// The names of a folder's entries that end with `suffix`, without it, in order.
pub(super) fn names(folder: &Path, suffix: &str) -> Vec<String> {
    let name = |entry: std::fs::DirEntry| {
        Some(entry.file_name().to_str()?.strip_suffix(suffix)?.to_owned())
    };
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries
        .filter_map(name)
        .filter(|name| !name.starts_with('.'))
        .collect();
    names.sort();
    names
}
