//! Writes wants back as text that reads to the same wants.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

use super::words::ends_word;
use super::{Band, Condition, Range, Rungs, Sense, Total, Verb, Want, Wants};

/// A sense's name as it is written in wants: in quotes if it has spaces or punctuation.
pub fn quote_sense(name: &str) -> Cow<'_, str> {
    if name.contains(ends_word) {
        format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"")).into()
    } else {
        name.into()
    }
}

/// A number in its shortest exact form.
#[derive(Clone, Copy)]
pub(crate) struct Number(pub f64);

impl Number {
    /// Rounded for people to read, to four significant figures or a whole number.
    pub fn rounded(value: f64) -> Self {
        if value.abs() >= 1e3 {
            return Self(value.round());
        }
        Self(format!("{value:.3e}").parse().unwrap_or(value))
    }
}

impl Display for Number {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            0.0 => f.write_str("0"),
            value if (1e-6..1e15).contains(&value.abs()) => write!(f, "{value}"),
            value => write!(f, "{value:e}"),
        }
    }
}

impl Display for Verb {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Keep => "keep",
            Self::Via => "via",
            Self::Grow => "grow",
            Self::Reach => "reach",
            Self::Never => "never",
        })
    }
}

impl Display for Sense {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = quote_sense(&self.name);
        match self.total {
            None => write!(f, "{name}"),
            Some(Total::Gained) => write!(f, "gained({name})"),
            Some(Total::Spent) => write!(f, "spent({name})"),
        }
    }
}

impl Display for Range {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Above(limit) | Self::Below(limit) => {
                write!(f, "{} {}", self.word(), Number(limit))
            }
            Self::Between(low, high) => write!(f, "between {} and {}", Number(low), Number(high)),
            Self::Rising => Ok(()),
        }
    }
}

fn option(f: &mut Formatter<'_>, name: &str, value: Option<f64>) -> fmt::Result {
    value.map_or(Ok(()), |value| write!(f, " {name} {}", Number(value)))
}

impl Display for Condition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.sense)?;
        if self.range != Range::Rising {
            write!(f, " {}", self.range)?;
        }
        option(f, "restore to", self.restore)?;
        option(f, "worst", self.worst)?;
        option(f, "scale", self.scale)
    }
}

impl Display for Want {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            if self.follows { "then " } else { "" },
            self.verb
        )?;
        for (index, condition) in self.conditions.iter().enumerate() {
            write!(f, "{} {condition}", if index > 0 { " and" } else { "" })?;
        }
        option(f, "by", self.growth.by)?;
        option(f, "up to", self.growth.up_to)?;
        f.write_str(match self.growth.rungs {
            Rungs::Equal => "",
            Rungs::Once => " once",
            Rungs::Fading => " fading",
        })?;
        option(f, "weight", self.weight)?;
        option(
            f,
            "confirm",
            (self.confirm > 1).then_some(self.confirm as f64),
        )
    }
}

impl Display for Band {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "band {}", quote_sense(&self.name))?;
        option(f, "hold", self.hold.map(|hold| hold as f64))?;
        option(f, "slots", self.slots.map(|slots| slots as f64))?;
        option(f, "horizon", self.horizon)
    }
}

impl Display for Wants {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        (self.counts.iter()).try_for_each(|count| writeln!(f, "{count}"))?;
        let mut current = &None;
        for want in self.iter() {
            if want.band != *current {
                current = &want.band;
                match self.band_of(want) {
                    Some(band) => writeln!(f, "{band}")?,
                    None => writeln!(f, "band {}", Band::DEFAULT)?,
                }
            }
            writeln!(
                f,
                "{}{want}",
                if want.verb == Verb::Via { "  " } else { "" }
            )?;
        }
        // An edit may yet put wants in a band that is empty now.
        let is_used = |band: &Band| {
            self.iter()
                .any(|want| want.band.as_ref() == Some(&band.name))
        };
        self.bands
            .iter()
            .filter(|band| !is_used(band))
            .try_for_each(|band| writeln!(f, "{band}"))
    }
}

impl Wants {
    /// A short name for each want, such as `keep battery`. Repeats are numbered from 2.
    pub fn names(&self) -> Vec<String> {
        let mut seen = std::collections::HashMap::new();
        let name = |want: &Want| {
            let subject = want.subject();
            match seen
                .entry(subject.clone())
                .and_modify(|count| *count += 1)
                .or_insert(1)
            {
                1 => subject,
                count => format!("{subject} ({count})"),
            }
        };
        self.iter().map(name).collect()
    }

    pub(crate) fn band_of(&self, want: &Want) -> Option<&Band> {
        self.bands
            .iter()
            .find(|band| want.band.as_ref() == Some(&band.name))
    }
}

impl Want {
    /// The verb and senses, such as `keep battery`.
    pub(crate) fn subject(&self) -> String {
        let senses: Vec<String> = self
            .conditions
            .iter()
            .map(|it| it.sense.to_string())
            .collect();
        format!("{} {}", self.verb, senses.join(" and "))
    }
}
