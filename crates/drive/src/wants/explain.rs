//! Says what wants mean, in plain words.

use std::collections::HashSet;
use std::fmt::Write;

use super::{Condition, Number, Range, Rungs, Sense, Total, Verb, Want, Wants};
use crate::limit::Limit;
use crate::rungs::Ladder;

/// The share of its parent's weight that a `via` has unless it is given its own.
const VIA_SHARE: f64 = 0.3;

impl Wants {
    /// Each want's weight, with defaults filled in.
    pub(crate) fn weights(&self) -> Vec<f64> {
        let mut parent = 1.0;
        let weight = |want: &Want| match want.verb {
            Verb::Via => want.weight.unwrap_or(VIA_SHARE * parent),
            _ => {
                parent = want.weight.unwrap_or(1.0);
                parent
            }
        };
        self.iter().map(weight).collect()
    }

    /// What each want means and pays, as a few sentences for each.
    pub fn explain(&self) -> Vec<String> {
        let nevers = self.iter().filter(|want| want.verb == Verb::Never);
        let forbidden: HashSet<&Sense> = nevers
            .flat_map(|want| &want.conditions)
            .map(|it| &it.sense)
            .collect();
        let explain = |(want, weight): (&Want, f64)| {
            let mut text = String::new();
            if want.has_pattern() {
                text += "For each matching sense: ";
            }
            if want.follows {
                text += "Opens when the want above arrives. ";
            }
            text += &meaning(want, weight);
            if want.verb == Verb::Grow && forbidden.contains(&want.conditions[0].sense) {
                text += " A rung that ends past a never is vetoed whole; a smaller `by` gets nearer to it.";
            }
            if want.confirm > 1 {
                let _ = write!(
                    text,
                    " A change counts after {} readings in a row.",
                    want.confirm
                );
            }
            if let Some(band) = self.band_of(want) {
                if let Some(slots) = band.slots {
                    let (name, hold) = (&band.name, band.hold());
                    let _ = write!(
                        text,
                        " Band {name} holds {slots} at a time, for up to {hold} steps."
                    );
                }
                if let Some(horizon) = band.horizon {
                    let _ = write!(text, " Goals over {} scales away wait.", Number(horizon));
                }
            }
            text
        };
        self.iter().zip(self.weights()).map(explain).collect()
    }
}

fn meaning(want: &Want, weight: f64) -> String {
    let first = &want.conditions[0];
    let is_never = want.verb == Verb::Never;
    let clauses: Vec<String> = want
        .conditions
        .iter()
        .map(|it| clause(it, is_never))
        .collect();
    let all = clauses.join(" and ");
    let worth = Number::rounded(weight);
    let limits = want.conditions.iter().map(|it| Limit::new(it, is_never, 0));
    let most =
        Number::rounded(weight * limits.map(|limit| limit.worst_share()).fold(2.0, f64::min));
    let cost = match first.worst {
        Some(worst) if want.conditions.len() == 1 => format!("up to {most} at {}", Number(worst)),
        _ => format!("more the further it goes, never over {most}"),
    };
    let until = match first.restore {
        Some(target) => format!("it is back at {}", Number(target)),
        None => "it is back".into(),
    };
    match want.verb {
        Verb::Keep => {
            format!("Wants that {all}. Leaving that costs {cost}; all is repaid when {until}.")
        }
        Verb::Via => {
            format!("While the keep above is due, also wants that {all}. The gap costs {cost}.")
        }
        Verb::Never => format!(
            "Forbids that {all}. The first breach in a life costs {worth} for good. \
             While it lasts it costs {cost}, and no ground is banked."
        ),
        Verb::Reach => format!(
            "Wants, once a life, that {all}. Pays {worth}: half for getting nearer, half on arrival."
        ),
        Verb::Grow => growth(want, weight),
    }
}

fn growth(want: &Want, weight: f64) -> String {
    let sense = noun(&want.conditions[0].sense);
    let by = Number(Ladder::new(want, weight).by);
    let worth = Number::rounded(weight);
    let pays = match want.growth.rungs {
        Rungs::Equal => format!("Pays {worth} for each {by} past the life's best"),
        Rungs::Once => format!("Pays {worth} for the first {by} of a life, and no more"),
        Rungs::Fading => {
            format!("Pays {worth} for the first {by}, then a quarter, a ninth and so on")
        }
    };
    let top = want
        .growth
        .up_to
        .map_or(String::new(), |top| format!(", up to {}", Number(top)));
    format!(
        "Wants {sense} to rise. {pays}{top}. Falling is free, and lost ground never pays again."
    )
}

fn clause(condition: &Condition, is_strict: bool) -> String {
    let sense = noun(&condition.sense);
    match condition.range {
        Range::Above(limit) if !is_strict => format!("{sense} is at least {}", Number(limit)),
        Range::Below(limit) if !is_strict => format!("{sense} is at most {}", Number(limit)),
        range => format!("{sense} is {range}"),
    }
}

fn noun(Sense { name, total }: &Sense) -> String {
    match total {
        None => name.clone(),
        Some(Total::Gained) => format!("the total gained of {name}"),
        Some(Total::Spent) => format!("the total spent of {name}"),
    }
}
