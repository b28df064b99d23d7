//! Makes twins: draws a scene and a script, plays them through the real rules, and keeps the
//! result only if the answers differ and the history does not give them away.

mod body;
mod figures;
mod objects;
mod rooms;
mod script;
mod stage;
mod take;
mod transfer;

use iga_worlds::lab::{Life, Marker};

pub(crate) use objects::choices;
use stage::Stage;
pub(crate) use stage::{Layouts, Stream};

use crate::{Family, GROUPS, Probe, ProbeError};

/// Draws allowed for one group, before its family is refused.
const ATTEMPTS: usize = 20_000;

/// Twins before they are shuffled into a battery.
pub(crate) struct Group {
    pub probes: Vec<Probe>,
    pub answers: Vec<bool>,
    pub markers: Vec<Marker>,
}

/// One way to draw a family's twins. It is given two markers and which twin's outcome to ask about.
type Draw = Box<dyn Fn(&mut Stage<'_>, [Marker; 2], usize) -> Option<Group>>;

/// A variety within a family, with the markers that can play each part.
struct Variant {
    parts: [Vec<Marker>; 2],
    draw: Draw,
}

impl Variant {
    fn new(
        parts: [Vec<Marker>; 2],
        draw: impl Fn(&mut Stage<'_>, [Marker; 2], usize) -> Option<Group> + 'static,
    ) -> Self {
        let draw = Box::new(draw);
        Self { parts, draw }
    }
}

fn variants(life: &Life, family: Family) -> Result<Vec<Variant>, ProbeError> {
    let refuse = |reason| Err(ProbeError::Family { family, reason });
    let (level, levels) = (life.settings().level, family.levels());
    if !levels.contains(&level) {
        return refuse(format!("they are for {levels:?}, and it is at {level:?}"));
    }
    let cast = &stage::Cast::new(life);
    let mut variants = match family {
        Family::Transfer => transfer::variants(cast),
        Family::Patch => objects::patches(cast),
        Family::Parts => figures::parts(cast),
        Family::Composition => figures::compositions(cast),
        Family::Social => figures::social(cast),
        Family::Action => body::actions(cast),
        Family::Body => body::moves(cast),
        Family::Mimic => body::mimics(cast),
        Family::Untouched => {
            let held_out = cast.held_out();
            let each = Family::CORE.map(|family| objects::variants(&held_out, family));
            each.into_iter().flatten().collect()
        }
        _ => objects::variants(cast, family),
    };
    variants.retain(|variant| variant.parts.iter().all(|markers| !markers.is_empty()));
    match variants.is_empty() {
        true => refuse("its objects have no two kinds that such probes could tell apart".into()),
        false => Ok(variants),
    }
}

/// Whether the life's level and objects allow `family`.
pub(crate) fn check(life: &Life, family: Family) -> Result<(), ProbeError> {
    variants(life, family).map(drop)
}

/// A family's twins. Varieties and markers take turns, and each turn asks about both outcomes.
pub(crate) fn make(layouts: &Layouts<'_>, family: Family) -> Result<Vec<Group>, ProbeError> {
    let mut stage = Stage::new(layouts, Stream::Family(family));
    let mut variants = variants(stage.life, family)?;
    stage.shuffle(&mut variants);
    let mut decks = vec![[Vec::new(), Vec::new()]; variants.len()];
    let mut groups = Vec::new();
    for turn in (0..variants.len()).cycle().take(GROUPS / 2) {
        let variant = &variants[turn];
        let markers =
            [0, 1].map(|part| stage.deal_from(&mut decks[turn][part], &variant.parts[part]));
        for asked in 0..2 {
            let drawn = (0..ATTEMPTS).find_map(|_| (variant.draw)(&mut stage, markers, asked));
            groups.push(drawn.ok_or_else(|| ProbeError::Family {
                family,
                reason: "its layouts give its objects no chance to show the effect".into(),
            })?);
        }
    }
    Ok(groups)
}
