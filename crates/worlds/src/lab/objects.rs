//! Kinds of object, as data.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::{LabError, Marker, Traits};

/// The most kinds in a set: each needs a training marker and a held-out one.
pub const MOST_KINDS: usize = Marker::COUNT / 2;
const LONGEST_NAME: usize = 40;
const LARGEST_FILE: usize = 64 << 10;

static STANDARD: LazyLock<ObjectSet> = LazyLock::new(|| {
    ObjectSet::from_toml(ObjectSet::STANDARD_TOML).expect("the standard objects are sound")
});

/// One kind of object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kind {
    /// What people call it. No agent sees this.
    pub name: String,
    /// The first level that places it, from 0 to 4.
    pub level: u8,
    /// What it affords.
    pub traits: Traits,
}

/// The kinds that a Lab deals, in order of their first level.
///
/// The default is the standard set: key, lantern, pebble, block, lure and switch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Kind>")]
pub struct ObjectSet(Arc<[Kind]>);

impl ObjectSet {
    /// The standard set as a file, to start one's own from.
    pub const STANDARD_TOML: &str = include_str!("objects.toml");

    /// The set in a TOML text of `[[kind]]` tables.
    pub fn from_toml(text: &str) -> Result<Self, LabError> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Tables {
            #[serde(default)]
            kind: Vec<Kind>,
        }
        let tables: Tables = toml::from_str(text).map_err(|error| {
            let rest = error.span().and_then(|span| text.get(span.start..));
            LabError::Objects(match rest.and_then(|it| it.chars().next()) {
                Some(it) if !it.is_ascii() && !it.is_alphanumeric() => {
                    format!("{error}`{it}` is U+{:04X}; retype it", u32::from(it))
                }
                _ => error.to_string(),
            })
        })?;
        tables.kind.try_into()
    }

    /// The set in a TOML file of at most 64 kB.
    pub fn read(path: &Path) -> Result<Self, LabError> {
        let refuse = |reason: String| LabError::File {
            path: path.into(),
            reason,
        };
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| refuse(error.to_string()))?;
        if bytes.len() > LARGEST_FILE {
            return Err(refuse("an object file may hold 64 kB at most".into()));
        }
        let text = String::from_utf8(bytes)
            .map_err(|_| refuse("this is not UTF-8 text; save it as UTF-8".into()))?;
        Self::from_toml(&text).map_err(|error| refuse(error.to_string()))
    }

    /// The kinds. A kind's number is its place here.
    pub fn kinds(&self) -> &[Kind] {
        &self.0
    }

    /// The three ways to split unlock, press, light and reveal in two bundles of two.
    ///
    /// The first kind always unlocks, which loses nothing, as markers are dealt at random.
    pub fn scrambles(&self) -> Result<[Self; 3], LabError> {
        let partners = [Traits::PRESS, Traits::LIGHT, Traits::REVEAL];
        let split = partners.into_iter().fold(Traits::UNLOCK, |a, b| a | b);
        let holds_all = |first: &Kind, second: &Kind| {
            (first.traits | second.traits).has(split)
                && second.traits.has(Traits::CARRY)
                && second.level == 1
        };
        if !matches!(self.kinds(), [first, second, ..] if holds_all(first, second)) {
            return Err(LabError::Objects(
                "`scramble` needs two carried kinds, first in the set and of levels 0 and 1, that \
                 have unlock, press, light and reveal between them; add them or leave it off"
                    .into(),
            ));
        }
        Ok(partners.map(|partner| {
            let (mut kinds, bundle) = (self.0.to_vec(), Traits::UNLOCK | partner);
            kinds[0].traits = (kinds[0].traits - split) | bundle;
            kinds[1].traits = (kinds[1].traits - split) | (split - bundle);
            Self(kinds.into())
        }))
    }
}

impl Default for ObjectSet {
    fn default() -> Self {
        STANDARD.clone()
    }
}

impl TryFrom<Vec<Kind>> for ObjectSet {
    type Error = LabError;

    fn try_from(mut kinds: Vec<Kind>) -> Result<Self, LabError> {
        kinds.sort_by_key(|kind| kind.level);
        check(&kinds).map_err(LabError::Objects)?;
        Ok(Self(kinds.into()))
    }
}

fn check(kinds: &[Kind]) -> Result<(), String> {
    if !(2..=MOST_KINDS).contains(&kinds.len()) {
        return Err(format!(
            "it needs from 2 to {MOST_KINDS} [[kind]] tables, not {}",
            kinds.len()
        ));
    }
    for (place, kind) in kinds.iter().enumerate() {
        check_kind(kind)?;
        for earlier in &kinds[..place] {
            if earlier.name == kind.name {
                return Err(format!("two kinds are named {:?}; rename one", kind.name));
            }
            if earlier.traits == kind.traits {
                return Err(format!(
                    "{:?} and {:?} both have {:?}, so no experiment could tell them apart; \
                     change one's traits",
                    earlier.name, kind.name, kind.traits
                ));
            }
        }
    }
    let shares = |(place, kind): (usize, &Kind)| {
        let earlier = &kinds[..place];
        earlier.iter().any(|it| it.traits.has_any(kind.traits))
    };
    if !kinds.iter().enumerate().any(shares) {
        return Err(
            "no affordance is shared by two kinds, so an agent could take a single \
                    affordance for an object's identity; give two kinds a common trait, such as \
                    \"carry\""
                .into(),
        );
    }
    if kinds[0].level > 0 {
        return Err(
            "no kind has level 0, so the first level has no object; give level 0 to a \
                    kind with \"carry\" and \"unlock\""
                .into(),
        );
    }
    Ok(())
}

fn check_kind(kind: &Kind) -> Result<(), String> {
    let (name, traits) = (&kind.name, kind.traits);
    let length = name.chars().count();
    if !(1..=LONGEST_NAME).contains(&length) {
        return Err(format!(
            "a name needs from 1 to {LONGEST_NAME} characters, not {length}"
        ));
    }
    if kind.level > 4 {
        let level = kind.level;
        return Err(format!("{name:?} has level {level}; choose from 0 to 4"));
    }
    let fault = if traits.has(Traits::TOGGLE) && traits.has_any(Traits::HANDLING) {
        "toggles, so it is fixed to the floor; remove \"carry\", \"push\" and \"resist\""
    } else if traits.has(Traits::RESIST) && !traits.has(Traits::PUSH) {
        "resists a push that it cannot take; add \"push\""
    } else if traits.has(Traits::UNLOCK) && !traits.has(Traits::CARRY) {
        "unlocks only while held; add \"carry\""
    } else if traits.has(Traits::PRESS) && !traits.has_any(Traits::PEBBLE) {
        "could never reach a plate to press; add \"carry\" or \"push\""
    } else if kind.level == 0 && !traits.has(Traits::UNLOCK) {
        "has level 0, whose only barrier is a door; add \"unlock\" or raise its level"
    } else {
        return Ok(());
    };
    Err(format!("{name:?} {fault}"))
}
