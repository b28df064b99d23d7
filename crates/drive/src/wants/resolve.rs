//! Matches the senses that wants name against those that a world offers.

use std::collections::HashSet;

use super::error::did_you_mean;
use super::{Sense, Verb, Want, Wants, WantsError};

const SENSES_LISTED: usize = 24;

impl Wants {
    /// The same wants with each sense under its full name among `offered`.
    ///
    /// A `*` makes one want for each match, leaving out senses that another
    /// line names with the same verb. The end of a path stands for the whole
    /// where that is unambiguous: `wood` for `inventory.wood`.
    pub fn resolve<S: AsRef<str>>(&self, offered: &[S]) -> Result<Self, WantsError> {
        let offered: Vec<&str> = offered.iter().map(AsRef::as_ref).collect();
        let exact: HashSet<&str> = offered.iter().copied().collect();
        if let Some(count) = (self.counts.iter()).find(|it| !exact.contains(it.name.as_str())) {
            return Err(count.mistake(
                &count.name,
                format!("nothing counts `{}` here", count.name),
                "training counts it; elsewhere, wrap the environment in `iga.discovery.Counted` first",
            ));
        }
        let mut lines = self.wants.clone();
        let mut named: HashSet<(Verb, Sense)> = HashSet::new();
        for (want, written) in lines
            .iter_mut()
            .zip(self.iter())
            .filter(|(it, _)| !it.has_pattern())
        {
            for condition in &mut want.conditions {
                if !exact.contains(condition.sense.name.as_str()) {
                    condition.sense.name = full_name(&condition.sense.name, &offered, written)?;
                }
                named.insert((want.verb, condition.sense.clone()));
            }
        }

        let mut resolved = Self {
            bands: self.bands.clone(),
            wants: Vec::new(),
            counts: self.counts.clone(),
        };
        for want in lines {
            if !want.has_pattern() {
                resolved.push(want)?;
                continue;
            }
            let pattern = &want.conditions[0].sense.name;
            let mut found = offered.iter().filter(|name| fits(pattern, name)).peekable();
            if found.peek().is_none() {
                let problem = format!("no sense matches `{pattern}`");
                return Err(want.source.error_at(pattern, problem, list(&offered)));
            }
            for name in found {
                let mut each = want.clone();
                each.conditions[0].sense.name = name.to_string();
                if !named.contains(&(each.verb, each.conditions[0].sense.clone())) {
                    resolved.push(each)?;
                }
            }
        }
        resolved.check_counted()?;
        Ok(resolved)
    }
}

fn full_name(name: &str, offered: &[&str], want: &Want) -> Result<String, WantsError> {
    let found: Vec<&str> = offered
        .iter()
        .copied()
        .filter(|path| ends_path(name, path))
        .collect();
    let (problem, help) = match found[..] {
        [only] => return Ok(only.into()),
        [] => (
            format!("there is no sense called `{name}`"),
            did_you_mean(name, offered.iter().copied()).unwrap_or_else(|| list(offered)),
        ),
        _ => (format!("`{name}` could mean several senses"), list(&found)),
    };
    Err(want.source.error_at(name, problem, help))
}

pub(super) fn list(senses: &[&str]) -> String {
    let shown = senses[..senses.len().min(SENSES_LISTED)].join(", ");
    match senses.len() {
        0 => "there are no senses to choose from".into(),
        count if count > SENSES_LISTED => {
            format!("choose from: {shown}, and {} more", count - SENSES_LISTED)
        }
        _ => format!("choose from: {shown}"),
    }
}

/// Whether `name` is the last part or parts of the dotted `path`.
pub(super) fn ends_path(name: &str, path: &str) -> bool {
    path.strip_suffix(name)
        .is_some_and(|start| start.ends_with('.'))
}

/// Whether `name` fits `pattern`, in which each `*` stands for any text.
pub(super) fn fits(pattern: &str, name: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = name
        .strip_prefix(first)
        .and_then(|name| name.strip_suffix(last));
    inside
        .and_then(|inside| {
            middle
                .split('*')
                .try_fold(inside, |left, part| Some(left.split_once(part)?.1))
        })
        .is_some()
}
