//! The grammar: lines of text to wants and bands.

use std::sync::Arc;

use super::error::{Source, WantsError};
use super::words::Words;
use super::{
    Band, Condition, Count, Growth, MAX_TEXT_BYTES, MAX_WANTS, Range, Rungs, Verb, Want, Wants,
};

const MAX_CONFIRM: u64 = 1_000;
const MAX_CONDITIONS: usize = 64;
const MAX_BANDS: usize = 100;
const MAX_HOLD: u64 = 1_000_000_000_000;

/// Reads each line by itself. Rules that span lines are left to [`Wants::checked`].
pub(super) fn parse(text: &str, origin: &str) -> Result<Wants, WantsError> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(WantsError::general(
            format!(
                "{origin} is longer than the limit of {} MiB",
                MAX_TEXT_BYTES >> 20
            ),
            "check that this is a wants file; one line with a `*` covers many senses",
        ));
    }
    let origin: Arc<str> = origin.into();
    let mut wants = Wants::default();
    let mut band = None;
    let lines = text
        .trim_start_matches('\u{feff}')
        .lines()
        .flat_map(|line| line.split('\r'));
    for (index, line) in lines.enumerate() {
        let source = Source {
            origin: origin.clone(),
            line: index + 1,
            text: line.into(),
        };
        let mut words = Words::new(source)?;
        if words.is_done() {
            continue;
        }
        match words.choose(&[
            "keep", "via", "grow", "reach", "then", "never", "band", "count",
        ])? {
            "count" => wants.counts.push(Count::parse(&mut words, &wants.counts)?),
            "band" => band = declare_band(&mut words, &mut wants.bands)?,
            first => wants.push(want(&mut words, first, band.clone())?)?,
        }
    }
    Ok(wants)
}

impl Wants {
    pub(super) fn push(&mut self, want: Want) -> Result<(), WantsError> {
        if self.wants.len() == MAX_WANTS {
            let problem = format!("there are more than the limit of {MAX_WANTS} wants");
            return Err(want.source.error_at("", problem, "use fewer wants"));
        }
        self.wants.push(want);
        Ok(())
    }
}

pub(super) fn verb(word: &str) -> Verb {
    match word {
        "keep" => Verb::Keep,
        "via" => Verb::Via,
        "grow" => Verb::Grow,
        "reach" => Verb::Reach,
        _ => Verb::Never,
    }
}

fn want(words: &mut Words, first: &str, band: Option<String>) -> Result<Want, WantsError> {
    let follows = first == "then";
    let verb = verb(if follows {
        words.choose(&["reach", "grow"])?
    } else {
        first
    });
    let mut want = Want {
        verb,
        follows,
        conditions: Vec::new(),
        growth: Growth::default(),
        weight: None,
        confirm: 1,
        band,
        source: words.source.clone(),
    };
    let options: &[&str] = match verb {
        Verb::Keep | Verb::Via => &["restore", "worst", "scale", "weight", "confirm"],
        Verb::Never => &["and", "worst", "scale", "weight", "confirm"],
        Verb::Reach => &["and", "scale", "weight", "confirm"],
        Verb::Grow => &["by", "up", "once", "fading", "weight", "confirm"],
    };
    let mut current = condition(words, verb, options)?;
    let mut given = Vec::new();
    while !words.is_done() {
        if !options.contains(&"and") && words.take("and") {
            return Err(words.error_behind(
                "only `reach` and `never` join senses with `and`",
                "write one want a line; for two limits on one sense, use `between A and B`",
            ));
        }
        let option = words.choose(options)?;
        if given.contains(&option) {
            return Err(
                words.error_behind(format!("`{option}` is given twice"), "keep one of them")
            );
        }
        given.push(option);
        match option {
            "and" if want.conditions.len() + 1 == MAX_CONDITIONS => {
                let problem = format!("a want has at most {MAX_CONDITIONS} conditions");
                return Err(words.error_behind(problem, "split it into several wants"));
            }
            "and" => {
                let next = condition(words, verb, options)?;
                want.conditions.push(std::mem::replace(&mut current, next));
                given.retain(|&option| option == "weight" || option == "confirm");
            }
            "restore" => {
                current.restore = Some(words.choose(&["to"]).and_then(|_| words.number())?)
            }
            "worst" => current.worst = Some(words.number()?),
            "scale" => current.scale = Some(words.positive("scale")?),
            "weight" => want.weight = Some(words.positive("weight")?),
            "confirm" => want.confirm = words.count("confirm", MAX_CONFIRM)? as usize,
            "by" => want.growth.by = Some(words.positive("by")?),
            "up" => want.growth.up_to = Some(words.choose(&["to"]).and_then(|_| words.number())?),
            _ if want.growth.rungs != Rungs::Equal => {
                return Err(words.error_behind(
                    "`once` and `fading` cannot go together",
                    "use `once` for the first rung only, or `fading` for ever smaller rungs",
                ));
            }
            "once" => want.growth.rungs = Rungs::Once,
            _ => want.growth.rungs = Rungs::Fading,
        }
    }
    want.conditions.push(current);
    Ok(want)
}

fn condition(
    words: &mut Words,
    verb: Verb,
    options: &[&'static str],
) -> Result<Condition, WantsError> {
    let sense = words.sense()?;
    let range = if verb == Verb::Grow {
        Range::Rising
    } else if words.is_done() || words.is_at(options) {
        // A sense by itself is a flag, which reads 1 when true and 0 when false.
        Range::Above(if verb == Verb::Never { 0.0 } else { 1.0 })
    } else {
        match words.choose(&["above", "below", "between"])? {
            "above" => Range::Above(words.number()?),
            "below" => Range::Below(words.number()?),
            _ => {
                let low = words.number()?;
                words.choose(&["and"])?;
                Range::Between(low, words.number()?)
            }
        }
    };
    Ok(Condition {
        sense,
        range,
        restore: None,
        worst: None,
        scale: None,
    })
}

/// Returns the band that the following wants belong to.
fn declare_band(words: &mut Words, bands: &mut Vec<Band>) -> Result<Option<String>, WantsError> {
    let mut band = Band::named(&words.name("the band's name")?);
    let is_default = band.name.eq_ignore_ascii_case(Band::DEFAULT);
    while !words.is_done() {
        let repeated = match words.choose(&["hold", "slots", "horizon"])? {
            "hold" => band.hold.replace(words.count("hold", MAX_HOLD)?).is_some(),
            "slots" => band
                .slots
                .replace(words.count("slots", MAX_WANTS as u64)? as usize)
                .is_some(),
            _ => band.horizon.replace(words.positive("horizon")?).is_some(),
        };
        if repeated {
            return Err(words.error_behind("this setting is given twice", "keep one of them"));
        }
    }
    let is_bare = band == Band::named(&band.name);
    let name = band.name.clone();
    let mistake = |problem: String, help: &str| Err(words.source.error_at(&name, problem, help));
    match bands.iter().find(|known| known.name == name) {
        _ if is_default && is_bare => return Ok(None),
        _ if is_default => {
            return mistake(
                "the default bands have no settings".into(),
                "give this band another name",
            );
        }
        Some(known) if !is_bare && *known != band => {
            return mistake(
                format!("band `{name}` already has other settings"),
                "give this band another name, or leave the settings out to return to that one",
            );
        }
        Some(_) => {}
        None if bands.len() == MAX_BANDS => {
            return mistake(
                format!("there are more than {MAX_BANDS} bands"),
                "use fewer bands",
            );
        }
        None => bands.push(band),
    }
    Ok(Some(name))
}
