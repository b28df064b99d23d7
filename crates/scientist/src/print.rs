//! Writes schemas as text.

use crate::grammar::{Clause, Effect, FIELDS, FLAGS, MOVE, Sense, content};
use crate::grid::{OUTSIDE, Set, Sym};
use crate::schemas::{Schema, Subject};
use crate::{MOST_ACTIONS, Schemas, Symbol};

/// The version of the text.
pub(crate) const FORMAT: u32 = 2;
pub(crate) const DIRECTIONS: [&str; 4] = ["east", "south", "west", "north"];
/// The effects that name no symbol, with their wording.
pub(crate) const PLAIN: [(Effect, &str); 10] = [
    (Effect::Taken, "is taken"),
    (Effect::Placed, "is placed"),
    (Effect::Shifted, "is shifted"),
    (Effect::Bears, "bears things"),
    (Effect::Entered, "is walked on"),
    (Effect::Vanishes, "vanishes"),
    (Effect::Catches, "catches the body"),
    (Effect::Halts, "halts a body that is sent"),
    (Effect::Wins, "wins"),
    (Effect::Loses, "loses"),
];

/// One rule, in words.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// The symbols that it is about.
    pub subjects: Vec<Symbol>,
    /// Their kind, counted from 1, if the rule is about a whole one.
    pub kind: Option<usize>,
    /// When it applies, or `always`.
    pub conditions: String,
    /// What then happens.
    pub effect: String,
    /// What a cell shows before and after, if that is the effect.
    pub change: Option<(Symbol, Symbol)>,
    /// The chance that it is true.
    pub chance: f64,
    /// The trials in which it worked. An episode is one trial for each subject.
    pub worked: u32,
    /// All its trials.
    pub tried: u32,
}

struct Printer<'a> {
    schemas: &'a Schemas,
    name: &'a dyn Fn(Symbol) -> String,
}

impl Schemas {
    /// The rules, with symbols called by `name`.
    pub fn rules(&self, name: &dyn Fn(Symbol) -> String) -> Vec<Rule> {
        let printer = Printer {
            schemas: self,
            name,
        };
        self.schemas.iter().map(|it| printer.rule(it)).collect()
    }

    /// The schemas as text that [`Self::parse`] reads back. `name` must tell symbols apart.
    pub fn to_text(&self, name: &dyn Fn(Symbol) -> String) -> String {
        let printer = Printer {
            schemas: self,
            name,
        };
        let mut lines = vec![
            format!("schemas {FORMAT}"),
            format!("actions {}", self.actions),
        ];
        let mut list = |head: &str, symbols: Set| {
            let names: Vec<_> = symbols.iter().map(|it| printer.name(it)).collect();
            lines.extend((!names.is_empty()).then(|| format!("{head} {}", names.join(", "))));
        };
        list("seen", (0..self.lexicon.0.len() as Sym).collect());
        if let Some(roles) = &self.roles {
            list("nothing", Set::of(roles.blank));
            list("unseen", Set::of(roles.veil) - Set::of(OUTSIDE));
            list("body", Set::of(roles.body));
            list("loose", roles.loose);
            list("figures", roles.figures);
            list("driven", roles.driven);
            list("wanderers", self.wanderers);
            for (number, &kind) in (1..).zip(&self.kinds) {
                list(&format!("kind {number} ="), kind);
            }
            for (action, way) in roles.moves.iter().enumerate() {
                lines.extend(
                    way.map(|way| format!("action {action} moves {}", DIRECTIONS[way as usize])),
                );
            }
        }
        for schema in &self.schemas {
            let subject = match schema.subject {
                Subject::Kind(number) => format!("kind {}", number + 1),
                Subject::Symbol(symbol) => printer.name(symbol),
            };
            let Rule {
                conditions,
                effect,
                worked,
                tried,
                ..
            } = printer.rule(schema);
            let percent = schema.percent;
            lines.push(format!(
                "{subject}: {conditions} -> {effect}; {percent}% sure; {worked}/{tried} trials"
            ));
        }
        lines.join("\n") + "\n"
    }
}

impl Printer<'_> {
    fn name(&self, symbol: Sym) -> String {
        let name = (self.name)(self.schemas.code(symbol));
        format!(
            "\"{}\"",
            name.replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('\n', "\\n")
        )
    }

    fn rule(&self, schema: &Schema) -> Rule {
        let schemas = self.schemas;
        Rule {
            subjects: schemas.codes(schemas.subjects(schema.subject)),
            kind: match schema.subject {
                Subject::Kind(number) => Some(number + 1),
                Subject::Symbol(_) => None,
            },
            conditions: self.conditions(schema.clause),
            effect: self.effect(schema.effect),
            change: match schema.effect {
                Effect::Becomes { from, to } | Effect::Shows { from, to } => {
                    Some((schemas.code(from), schemas.code(to)))
                }
                _ => None,
            },
            chance: f64::from(schema.percent) / 100.0,
            worked: schema.record[0],
            tried: schema.record[1],
        }
    }

    fn conditions(&self, clause: Clause) -> String {
        let mut parts = Vec::new();
        for (flag, words) in FLAGS.into_iter().filter(|it| clause.care & it.0 != 0) {
            parts.push(format!(
                "{}{words}",
                if clause.want & flag == 0 { "not " } else { "" }
            ));
        }
        for (field, words) in FIELDS {
            parts
                .extend(content(field, clause.want).map(|it| format!("{words} {}", self.name(it))));
            parts.extend(
                content(field, clause.unless).map(|it| format!("not {words} {}", self.name(it))),
            );
        }
        if let Some(allowed) = clause.actions() {
            let ids = (0..MOST_ACTIONS).filter(|id| allowed >> id & 1 == 1);
            let moving = (allowed & MOVE != 0).then(|| "move".to_owned());
            let each = moving
                .into_iter()
                .chain(ids.map(|id| format!("action {id}")));
            parts.push(each.collect::<Vec<_>>().join(" or "));
        }
        if parts.is_empty() {
            "always".into()
        } else {
            parts.join(", ")
        }
    }

    fn effect(&self, effect: Effect) -> String {
        let name = |symbol| self.name(symbol);
        match effect {
            Effect::Becomes { from, to } => format!("{} becomes {}", name(from), name(to)),
            Effect::Shows { from, to } => format!("{} shows {}", name(from), name(to)),
            Effect::Reacts(reaction) => reaction.words(name),
            Effect::Crosses { ground } => format!("body crosses {}", name(ground)),
            Effect::Screens { figure } => format!("blocks the sight of {}", name(figure)),
            Effect::Admits { figure } => format!("admits {}", name(figure)),
            Effect::Draws { figure, urge } => {
                let verb = if urge.away { "repels" } else { "draws" };
                let sense = match urge.sense {
                    Sense::Sight {
                        range,
                        unseen: false,
                    } => format!("sight within {range}"),
                    Sense::Sight {
                        range,
                        unseen: true,
                    } => format!("sight within {range} even unseen"),
                    Sense::Path => "path".into(),
                };
                let cue = urge
                    .cue
                    .map(|(within, it)| format!(" while body is within {within} of {}", name(it)));
                format!(
                    "{verb} {} by {sense}{}, rank {}",
                    name(figure),
                    cue.unwrap_or_default(),
                    urge.rank + 1
                )
            }
            _ => PLAIN
                .iter()
                .filter(|it| it.0 == effect)
                .map(|it| it.1)
                .collect(),
        }
    }
}
