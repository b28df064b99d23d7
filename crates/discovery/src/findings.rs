//! Judges every change that followed an action.

use std::collections::HashSet;

use iga_drive::{Change, Occasion};
use serde::{Serialize, Serializer};

use crate::contrast::{Candidate, Deed, Judge};
use crate::effects::Effects;
use crate::walking::Walking;
use crate::{Lives, overlap};

/// What became of an event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", tag = "verdict", content = "of")]
pub enum Verdict {
    /// The agent causes it, and nothing wants it yet.
    Proposed,
    /// Walking changed what was in view.
    View,
    /// It also comes when another action is taken instead.
    SelfDriven,
    /// It was seen too seldom to tell from chance.
    Unproven,
    /// It seemed caused, but not in the held-out lives.
    FailedAudit,
    /// It is caused, and goes against this want.
    Harms(String),
    /// It is caused, and is this other event or a case of it.
    PartOf(String),
    /// It is caused, and first comes on a step that this want or proposed counter already marks.
    Repeats(String),
}

/// What the held-out lives show of an event. A mere change of view has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Evidence {
    /// How often it happened.
    pub times: u64,
    /// The share of lives in which it did.
    pub lives: f64,
    /// The share of the action's tries, in the event's context, that the change followed.
    pub rate: f64,
    /// The same where another action was swapped in.
    pub control_rate: f64,
    /// How many tries that rate is worth.
    pub controls: u64,
    /// The share of its occurrences that needed the action.
    pub caused: f64,
}

/// One change that followed one action.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// A name for its counter, which no other finding or sense has.
    pub name: String,
    /// What the counter would count.
    #[serde(rename = "definition", serialize_with = "as_text")]
    pub occasion: Occasion,
    /// What became of it.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// What the held-out lives show.
    #[serde(flatten)]
    pub evidence: Evidence,
}

fn as_text<S: Serializer>(occasion: &Occasion, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(occasion)
}

/// All that one generation's lives showed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Findings {
    /// Steps recorded.
    pub steps: u64,
    /// Lives recorded, of which every other one was held out.
    pub lives: u64,
    /// The actions that turned out to get the agent about.
    pub walking: Vec<String>,
    /// Every change that followed an action, by action.
    pub events: Vec<Finding>,
}

impl Findings {
    /// The events that are worth a sense.
    pub fn proposed(&self) -> impl Iterator<Item = &Finding> {
        (self.events.iter()).filter(|event| event.verdict == Verdict::Proposed)
    }
}

/// Finds the events in `lives` that the agent's own actions cause.
pub fn discover(lives: &Lives) -> Findings {
    let walking = Walking::of(lives);
    let deeds = Deed::all(&walking);
    let mut deed_of = vec![0; lives.actions.len()];
    let mut judges = Vec::new();
    for (number, deed) in deeds.iter().enumerate() {
        deed.actions.iter().for_each(|&it| deed_of[it] = number);
        judges.push(Judge::new(lives, &walking, number, deed));
    }
    let mut candidates = Vec::new();
    for (effect, steps) in lives.occurrences.iter().enumerate() {
        let (mut done, mut swaps) = (vec![Vec::new(); deeds.len()], Vec::new());
        for &step in steps {
            let moment = lives.moments[step as usize];
            done[deed_of[usize::from(moment.taken)]].push(step);
            swaps.extend(moment.is_swap.then_some(step));
        }
        let followed = judges.iter_mut().zip(&done).filter(|it| !it.1.is_empty());
        candidates.extend(followed.map(|(judge, done)| judge.judge(effect, done, &swaps)));
    }
    candidates.sort_by_key(|candidate| candidate.deed);

    let occasions: Vec<_> = (candidates.iter())
        .map(|candidate| occasion(lives, &deeds[candidate.deed], candidate))
        .collect();
    let phrases: Vec<_> = occasions.iter().map(ToString::to_string).collect();
    overlap::weed(lives, &mut candidates, &phrases);

    // The proposed get the first choice of names.
    let mut taken: HashSet<String> = lives.senses.iter().cloned().collect();
    let mut names = vec![String::new(); candidates.len()];
    for is_proposed in [true, false] {
        for (index, candidate) in candidates.iter().enumerate() {
            if (candidate.verdict == Verdict::Proposed) == is_proposed {
                names[index] = name(&occasions[index], &mut taken);
            }
        }
    }
    let events = candidates.into_iter().zip(occasions).zip(names);
    let actions = lives.actions.iter().zip(&walking.walks);
    Findings {
        steps: lives.moments.len() as u64,
        lives: lives.count.into(),
        walking: actions.filter(|it| *it.1).map(|it| it.0.clone()).collect(),
        events: events
            .map(|((candidate, occasion), name)| Finding {
                name,
                occasion,
                verdict: candidate.verdict,
                evidence: candidate.evidence,
            })
            .collect(),
    }
}

fn occasion(lives: &Lives, deed: &Deed, candidate: &Candidate) -> Occasion {
    let (effect, fields) = (lives.effects.all[candidate.effect], &lives.fields);
    let shown = |context: usize| {
        let gain = lives.effects.all[context];
        let field = &fields[gain.field];
        Some((
            field.name.clone(),
            field.values[usize::from(gain.value?)].clone(),
        ))
    };
    Occasion {
        actions: (deed.actions.iter().map(|&it| lives.actions[it].clone())).collect(),
        field: fields[effect.field].name.clone(),
        change: effect.change(fields),
        // A slot can lose only what it shows, so that goes without saying.
        context: (candidate
            .context
            .filter(|&it| it != Effects::opposite(candidate.effect)))
        .and_then(shown),
    }
}

/// A short name such as `dig_loses_rock`, with its field and then a number where it needs them.
fn name(occasion: &Occasion, taken: &mut HashSet<String>) -> String {
    let is_word = |text: &str| text.starts_with(char::is_alphabetic);
    let deed = match &occasion.actions[..] {
        [action] if is_word(action) => action.clone(),
        [action] => format!("action {action}"),
        _ => "walking".into(),
    };
    let field = &occasion.field;
    let (verb, value) = match &occasion.change {
        Change::Gains(value) => ("gains", value),
        Change::Loses(value) => ("loses", value),
        Change::Rises => ("raises", field),
        Change::Falls => ("lowers", field),
    };
    let short = is_word(value).then(|| format!("{deed} {verb} {value}"));
    let long = match value == field {
        true => format!("{deed} {verb} {field}"),
        false => format!("{deed} {field} {verb} {value}"),
    };
    let numbered = (2..).map(|number| format!("{long} {number}"));
    let choices = short.into_iter().chain([long.clone()]).chain(numbered);
    let mut choices = choices.map(|text| {
        let words = text.split(|c: char| !c.is_alphanumeric());
        words
            .filter(|it| !it.is_empty())
            .collect::<Vec<_>>()
            .join("_")
    });
    let free = choices.find(|name| taken.insert(name.clone()));
    free.expect("the numbers never run out")
}
