//! `count` lines, compiled for one world.

use iga_drive::{Change, Count, Wants};
use iga_worlds::{ActionSpace, Field, Spec};

use crate::Error;
use crate::effects::{Effect, check_legend, is_slot};

#[derive(Clone, Debug)]
struct Counter {
    actions: Vec<usize>,
    effect: Effect,
    /// A symbol's place, and the value that it must have before the step.
    context: Option<(usize, u8)>,
}

/// Frozen tests of one step: its action, and the symbols before and after it.
#[derive(Clone, Debug)]
pub struct Counters {
    fields: Vec<Field>,
    counters: Vec<Counter>,
}

impl Counters {
    /// Compiles the `count` lines of `wants`, or points at a word that this world does not know.
    pub fn new(wants: &Wants, spec: &Spec, legend: Vec<Field>) -> Result<Self, Error> {
        check_legend(&legend, &spec.layout)?;
        let compile = |count| compile(count, spec, &legend);
        Ok(Self {
            counters: wants
                .counts()
                .iter()
                .map(compile)
                .collect::<Result<_, _>>()?,
            fields: legend,
        })
    }

    /// Adds 1 to the total of each counter that this step is for.
    #[inline]
    pub fn count(&self, before: &[u8], action: usize, after: &[u8], totals: &mut [f64]) {
        for (counter, total) in self.counters.iter().zip(totals) {
            let Counter { effect, .. } = counter;
            if counter.actions.contains(&action)
                && (counter.context).is_none_or(|(place, value)| before[place] == value)
                && effect.happens(&self.fields[effect.field], before, after)
            {
                *total += 1.0;
            }
        }
    }
}

fn compile(count: &Count, spec: &Spec, fields: &[Field]) -> Result<Counter, Error> {
    let Count { name, occasion, .. } = count;
    let refuse = |word, problem: String, help: &str| Err(count.mistake(word, problem, help).into());
    // Wants may name a sense by the end of its path, which a counter would then take over.
    let ending = format!(".{name}");
    if let Some(sense) = (spec.senses.iter()).find(|it| *it == name || it.ends_with(&ending)) {
        let problem = format!("the world has a sense called `{sense}` already");
        return refuse(name, problem, "give this counter another name");
    }
    let ActionSpace::Discrete(actions) = &spec.actions else {
        let problem = "this world's actions are continuous, so they have no names".into();
        return refuse("after", problem, "counters need discrete actions");
    };
    let action = |word: &String| count.find(word, "action", actions);
    let actions = occasion.actions.iter().map(action);
    let actions = actions.collect::<Result<_, _>>()?;

    let names: Vec<_> = fields.iter().map(|field| &field.name).collect();
    let field_called = |word| count.find(word, "field of the observation", &names);
    let value_called = |word, field: &Field| {
        let found = count.find(word, &format!("value of `{}`", field.name), &field.values);
        found.map(|value| value as u8)
    };
    let (word, field) = (&occasion.field, field_called(&occasion.field)?);
    let value = match (&occasion.change, fields[field].values.is_empty()) {
        (Change::Rises | Change::Falls, true) => None,
        (Change::Gains(value) | Change::Loses(value), false) => {
            Some(value_called(value, &fields[field])?)
        }
        (_, true) => {
            let problem = format!("`{word}` is an amount");
            return refuse(word, problem, "follow it with `rises` or `falls`");
        }
        (_, false) => {
            let problem = format!("`{word}` shows things, and not an amount");
            return refuse(
                word,
                problem,
                "follow it with `gains` or `loses`, and a value",
            );
        }
    };
    let mut context = None;
    if let Some((word, value)) = &occasion.context {
        let slot = &fields[field_called(word)?];
        if !is_slot(slot) {
            let problem = format!("`{word}` does not show one thing at a time");
            return refuse(
                "while",
                problem,
                "name a field that is neither a grid nor an amount",
            );
        }
        context = Some((slot.symbols[0], value_called(value, slot)?));
    }
    Ok(Counter {
        actions,
        effect: Effect {
            field,
            value,
            is_rise: matches!(occasion.change, Change::Gains(_) | Change::Rises),
        },
        context,
    })
}
