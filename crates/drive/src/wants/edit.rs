//! Changes a list of wants a line at a time.

use super::error::{Source, did_you_mean};
use super::parse::{parse, verb};
use super::resolve::{ends_path, fits, list};
use super::words::Words;
use super::{Condition, Range, Verb, Want, Wants, WantsError};

/// Lines to merge into wants that already exist.
///
/// Unlike whole wants, they may start with a `via` or `then`, or hold only a `band`.
#[derive(Clone, Debug)]
pub struct Edit(Wants);

impl Edit {
    /// Reads the lines.
    pub fn parse(text: &str) -> Result<Self, WantsError> {
        let lines = parse(text, "edit")?;
        if let Some(count) = lines.counts.first() {
            return Err(count.mistake(
                "count",
                "an edit cannot define a counter, since senses are frozen within a life",
                "put this line in the wants that the next lives start with",
            ));
        }
        if lines.is_empty() && lines.bands.is_empty() {
            return Err(WantsError::general(
                "the edit is empty",
                "give the line that you now want",
            ));
        }
        Ok(Self(lines))
    }

    /// Each sense that the lines name, once.
    pub fn senses(&self) -> Vec<&str> {
        self.0.senses()
    }

    /// Gives the lines' senses their full names, as [`Wants::resolve`] does.
    pub fn resolve<S: AsRef<str>>(&self, offered: &[S]) -> Result<Self, WantsError> {
        self.0.resolve(offered).map(Self)
    }
}

impl Wants {
    /// These wants with the edit's lines merged in.
    ///
    /// A line replaces the want with the same verb, senses and side, and keeps
    /// its place, band and `via` lines. Any other line is added.
    pub fn edited(&self, edit: &Edit) -> Result<Self, WantsError> {
        let mut merged = self.clone();
        for band in &edit.0.bands {
            match merged
                .bands
                .iter_mut()
                .find(|known| known.name == band.name)
            {
                Some(known) => {
                    known.hold = band.hold.or(known.hold);
                    known.slots = band.slots.or(known.slots);
                    known.horizon = band.horizon.or(known.horizon);
                }
                None if edit
                    .0
                    .iter()
                    .any(|want| want.band.as_ref() == Some(&band.name)) =>
                {
                    merged.bands.push(band.clone())
                }
                None => {
                    return Err(WantsError::general(
                        format!("no want is in a band called `{}`", band.name),
                        "give the wants that belong in it on the lines below",
                    ));
                }
            }
        }
        // Lines of one edit never replace each other.
        let mut is_new = vec![false; self.len()];
        let mut previous: Option<usize> = None;
        for line in edit.0.iter() {
            let mut line = line.clone();
            let place = if let Some(place) = merged.replaced_by(&line, &is_new)? {
                let old = &merged.wants[place];
                line.follows |= old.follows;
                line.band = line.band.or_else(|| old.band.clone());
                merged.wants[place] = line;
                is_new[place] = true;
                place
            } else {
                let place = match previous {
                    _ if !line.follows && line.verb != Verb::Via => merged.len(),
                    Some(previous) => previous + 1,
                    None => {
                        let problem = "this line is new, so it is unclear which want it follows";
                        return Err(line.source.error_at("", problem, "give that want above it"));
                    }
                };
                merged.push(line)?;
                merged.wants[place..].rotate_right(1);
                is_new.insert(place, true);
                place
            };
            previous = Some(place);
        }
        merged.checked()
    }

    fn replaced_by(&self, line: &Want, is_new: &[bool]) -> Result<Option<usize>, WantsError> {
        let all = |place: usize, alike: fn(&Condition, &Condition) -> bool| {
            let old = &self.wants[place];
            old.verb == line.verb
                && old.conditions.len() == line.conditions.len()
                && old
                    .conditions
                    .iter()
                    .zip(&line.conditions)
                    .all(|(a, b)| alike(a, b))
        };
        let mut places: Vec<usize> = (0..self.len())
            .filter(|&place| !is_new[place] && all(place, overlap))
            .collect();
        let same_limits = |&place: &usize| all(place, |a, b| a.range == b.range);
        if places.iter().any(same_limits) {
            places.retain(same_limits);
        }
        match places[..] {
            [] => Ok(None),
            [place] => Ok(Some(place)),
            [first, second, ..] => Err(line.source.error_at(
                "",
                format!(
                    "this could replace `{}` or `{}`",
                    self.wants[first], self.wants[second]
                ),
                "drop those wants, and add the lines that you now want",
            )),
        }
    }

    /// These wants without those that `what` names.
    ///
    /// `what` is a sense (`boxes`), a verb and a sense (`grow boxes`), or a
    /// want's whole line. A `keep` takes its `via` lines with it.
    pub fn without(&self, what: &str) -> Result<Self, WantsError> {
        let is_named = self.selector(what)?;
        let mut rest = Self {
            bands: self.bands.clone(),
            wants: Vec::new(),
            counts: self.counts.clone(),
        };
        let (mut parent_dropped, mut chain_cut) = (false, false);
        for want in self.iter() {
            let dropped = is_named(want) || want.verb == Verb::Via && parent_dropped;
            if want.verb != Verb::Via {
                parent_dropped = dropped;
            }
            let follows = want.follows && !chain_cut;
            chain_cut = dropped && !follows;
            if !dropped {
                rest.wants.push(Want {
                    follows,
                    ..want.clone()
                });
            }
        }
        if rest.len() == self.len() {
            let senses = self.senses();
            let help = did_you_mean(what, senses.iter().copied()).unwrap_or_else(|| list(&senses));
            return Err(WantsError::general(
                format!("no want matches `{what}`"),
                help,
            ));
        }
        Ok(rest)
    }

    fn selector(&self, what: &str) -> Result<impl Fn(&Want) -> bool + use<>, WantsError> {
        let source = Source {
            origin: "drop".into(),
            line: 1,
            text: what.into(),
        };
        let mut words = Words::new(source)?;
        let is_sense = self.senses().contains(&what);
        let mut wanted_verb = None;
        if !is_sense && what.split_whitespace().nth(1).is_some() {
            words.take("then");
            wanted_verb = words
                .choose(&["keep", "via", "grow", "reach", "never"])
                .ok()
                .map(verb);
        }
        let sense = if is_sense {
            super::Sense {
                name: what.into(),
                total: None,
            }
        } else {
            words.sense()?
        };
        let line = match wanted_verb {
            Some(_) if !words.is_done() => parse(what, "drop")?.wants.pop(),
            None if !is_sense && !words.is_done() => {
                words.choose(&["keep", "grow", "reach"]).map(|_| None)?
            }
            _ => None,
        };
        let is_exact = self.senses().contains(&sense.name.as_str());
        Ok(move |want: &Want| {
            let names = |condition: &Condition| {
                let name = &condition.sense.name;
                (fits(&sense.name, name) || !is_exact && ends_path(&sense.name, name))
                    && sense
                        .total
                        .is_none_or(|total| condition.sense.total == Some(total))
            };
            let ranges = |want: &Want| {
                want.conditions
                    .iter()
                    .map(|it| it.range)
                    .collect::<Vec<_>>()
            };
            wanted_verb.is_none_or(|verb| verb == want.verb)
                && want.conditions.iter().any(names)
                && line
                    .as_ref()
                    .is_none_or(|line| ranges(line) == ranges(want))
        })
    }
}

/// Whether two conditions limit the same sense on a shared side.
fn overlap(a: &Condition, b: &Condition) -> bool {
    use Range::{Above, Below};
    a.sense == b.sense
        && !matches!(
            (a.range, b.range),
            (Above(_), Below(_)) | (Below(_), Above(_))
        )
}
