//! A card as it was written, with the files that it names.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use iga_drive::Wants;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::place::Place;
use crate::Error;

const MAX_BYTES: usize = 1 << 17;

/// Everything that a card's author wrote. Line endings and a byte-order mark are not kept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CardText {
    /// The file's name without its extension.
    pub name: String,
    /// Where it was read from.
    pub path: String,
    /// The card itself.
    pub toml: String,
    /// The wants files that it names, by the names that it gives them.
    pub files: BTreeMap<String, String>,
}

impl CardText {
    /// Reads a card, and the wants files that it names relative to itself.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::at(path, cause))?;
        if bytes.len() > MAX_BYTES {
            return Err(Error::at(
                path,
                format!("a card holds at most {MAX_BYTES} bytes"),
            ));
        }
        let toml = String::from_utf8(bytes)
            .map_err(|_| Error::at(path, "this is not UTF-8 text; save the card as UTF-8"))?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') {
            return Err(Error::at(
                path,
                "a card's name cannot start with a dot; rename the file",
            ));
        }
        let text = Self {
            name: name.into(),
            path: path.to_string_lossy().into(),
            toml: plain(&toml),
            files: BTreeMap::new(),
        };
        let (root, mut files) = (Place::root(&text), BTreeMap::new());
        let table: toml::Table = root.read(&[])?;
        let arms = table.get("arms").and_then(toml::Value::as_table);
        for (name, arm) in arms.into_iter().flatten() {
            if let Some(file) = arm.get("wants_file").and_then(toml::Value::as_str) {
                let place = root.at("arms").at(name).at("wants_file");
                let wants = Wants::read_text(&path.with_file_name("").join(file));
                files.insert(file.into(), plain(&wants.map_err(|it| place.error(it))?));
            }
        }
        Ok(Self { files, ..text })
    }

    /// The SHA-256 of the card and its files, in hexadecimal.
    pub fn hash(&self) -> String {
        let mut hasher = Sha256::new();
        for part in [&self.toml].into_iter().chain(self.files.values()) {
            hasher.update((part.len() as u64).to_le_bytes());
            hasher.update(part);
        }
        let digest = hasher.finalize();
        digest.iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

/// So that a checkout on another system has the same hash.
pub(super) fn plain(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}
