//! The wants language: what a line means, apart from any life.

mod count;
mod edit;
mod error;
mod explain;
mod parse;
mod resolve;
mod rules;
mod show;
mod text;
mod words;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub use count::{Change, Count, Occasion};
pub use edit::Edit;
use error::Source;
pub use error::{WantsError, did_you_mean};
pub use show::Bounds;
pub(crate) use text::Number;
pub use text::quote_sense;

/// The longest wants text accepted, in bytes.
pub const MAX_TEXT_BYTES: usize = 4 << 20;
/// The most wants accepted, counting each match of a `*`.
pub const MAX_WANTS: usize = 10_000;
/// The largest size of a reading, or of a number in a want.
pub const MAX_NUMBER: f64 = 1e100;

/// A checked list of wants.
///
/// ```
/// use iga_drive::Wants;
///
/// let wants = Wants::parse("Keep battery above .3 restore to .8  # or else")?;
/// assert_eq!(wants.to_string(), "keep battery above 0.3 restore to 0.8\n");
/// # Ok::<(), iga_drive::WantsError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Wants {
    pub(crate) bands: Vec<Band>,
    pub(crate) wants: Vec<Want>,
    counts: Vec<Count>,
}

impl Wants {
    /// Reads wants text, or points at its first mistake.
    pub fn parse(text: &str) -> Result<Self, WantsError> {
        Self::parse_named(text, "wants")
    }

    /// Reads wants text, naming `origin` in errors.
    pub fn parse_named(text: &str, origin: &str) -> Result<Self, WantsError> {
        let wants = parse::parse(text, origin)?.checked()?;
        if wants.is_empty() {
            return Err(WantsError::general(
                format!("{origin}: there are no wants here"),
                "write one a line, such as `keep battery above 0.3` or `grow boxes`",
            ));
        }
        Ok(wants)
    }

    /// Reads a wants file.
    pub fn read(path: &Path) -> Result<Self, WantsError> {
        Self::parse_named(&Self::read_text(path)?, &path.display().to_string())
    }

    /// The text of a wants file, comments included.
    pub fn read_text(path: &Path) -> Result<String, WantsError> {
        let mut text = String::new();
        File::open(path)
            .and_then(|file| {
                file.take(MAX_TEXT_BYTES as u64 + 1)
                    .read_to_string(&mut text)
            })
            .map_err(|cause| {
                WantsError::general(
                    format!("cannot read {}: {cause}", path.display()),
                    "wants are a plain text file, saved as UTF-8",
                )
            })?;
        Ok(text)
    }

    /// Reads back what [`ToString`] wrote, which may be empty after drops.
    pub fn parse_saved(text: &str) -> Result<Self, WantsError> {
        parse::parse(text, "saved wants")?.checked()
    }

    /// How many wants there are.
    pub fn len(&self) -> usize {
        self.wants.len()
    }

    /// Whether every want has been dropped.
    pub fn is_empty(&self) -> bool {
        self.wants.is_empty()
    }

    /// The wants, in order.
    pub fn iter(&self) -> std::slice::Iter<'_, Want> {
        self.wants.iter()
    }

    /// Whether some sense still has a `*` for [`Wants::resolve`] to expand.
    pub fn has_patterns(&self) -> bool {
        self.iter().any(Want::has_pattern)
    }

    /// Each sense named, once, in order of first mention.
    pub fn senses(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        let conditions = self.iter().flat_map(|want| &want.conditions);
        let names = conditions.map(|condition| condition.sense.name.as_str());
        names.filter(|name| seen.insert(*name)).collect()
    }
}

/// The first word of a want.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verb {
    /// Hold a sense in range.
    Keep,
    /// A means to the `keep` above it.
    Via,
    /// Set new bests.
    Grow,
    /// Arrive once.
    Reach,
    /// Stay out.
    Never,
}

impl Verb {
    /// Whether wants of this kind charge costs, where the others bank ground.
    pub fn is_cost(self) -> bool {
        matches!(self, Self::Keep | Self::Via | Self::Never)
    }
}

/// One want. It prints as its line of text.
#[derive(Clone, Debug)]
pub struct Want {
    pub(crate) verb: Verb,
    /// Written with `then`.
    pub(crate) follows: bool,
    /// A `grow` has one, with [`Range::Rising`].
    pub(crate) conditions: Vec<Condition>,
    pub(crate) growth: Growth,
    pub(crate) weight: Option<f64>,
    pub(crate) confirm: usize,
    pub(crate) band: Option<String>,
    pub(crate) source: Arc<Source>,
}

impl Want {
    /// The kind of want.
    pub fn verb(&self) -> Verb {
        self.verb
    }

    /// Whether the want can be finished, so that a `then` may follow it.
    fn can_arrive(&self) -> bool {
        let Growth { up_to, rungs, .. } = self.growth;
        self.verb == Verb::Reach || up_to.is_some() || rungs == Rungs::Once
    }

    fn has_pattern(&self) -> bool {
        self.conditions
            .iter()
            .any(|condition| condition.sense.name.contains('*'))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Condition {
    pub sense: Sense,
    pub range: Range,
    pub restore: Option<f64>,
    pub worst: Option<f64>,
    pub scale: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sense {
    pub name: String,
    pub total: Option<Total>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Total {
    Gained,
    Spent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Range {
    Above(f64),
    Below(f64),
    Between(f64, f64),
    Rising,
}

impl Range {
    pub fn word(self) -> &'static str {
        match self {
            Self::Above(_) => "above",
            Self::Below(_) => "below",
            Self::Between(..) => "between",
            Self::Rising => "",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Growth {
    pub by: Option<f64>,
    pub up_to: Option<f64>,
    pub rungs: Rungs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Rungs {
    #[default]
    Equal,
    Once,
    Fading,
}

/// A group of wants that share registers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Band {
    pub name: String,
    pub hold: Option<u64>,
    pub slots: Option<usize>,
    pub horizon: Option<f64>,
}

impl Band {
    pub const FAST: &str = "fast";
    pub const SLOW: &str = "slow";
    /// The name that leaves a declared band.
    const DEFAULT: &str = "default";

    pub fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            hold: None,
            slots: None,
            horizon: None,
        }
    }

    pub fn hold(&self) -> u64 {
        self.hold
            .unwrap_or(if self.name == Self::FAST { 60 } else { 180 })
    }
}
