//! Reads schemas back from text.

use crate::grammar::{ACTIONS, Clause, Effect, FIELDS, FLAGS, Facts, MOVE, Sense, Urge, fill};
use crate::grid::{OUTSIDE, Set, Sym};
use crate::print::{DIRECTIONS, FORMAT, PLAIN};
use crate::reaction::Reaction;
use crate::schemas::{Schema, Subject};
use crate::sight::Lexicon;
use crate::state::Roles;
use crate::wording::GAP;
use crate::{Direction, LONGEST_SIDE, MOST_ACTIONS, MOST_SYMBOLS, Schemas, ScientistError, Symbol};

/// The longest text of schemas, in bytes.
pub const LONGEST_TEXT: usize = 1 << 20;

type Parsed<T> = Result<T, String>;
type Naming<'a> = &'a dyn Fn(&str) -> Option<Symbol>;

impl Schemas {
    /// Reads what [`Self::to_text`] wrote, edited or not. `symbol` gives the symbol of a name.
    ///
    /// Blank lines, and lines that start with `#`, are skipped.
    pub fn parse(
        text: &str,
        symbol: &dyn Fn(&str) -> Option<Symbol>,
    ) -> Result<Self, ScientistError> {
        let refuse = |line, reason| ScientistError::Text { line, reason };
        if text.len() > LONGEST_TEXT {
            return Err(refuse(
                1,
                format!(
                    "the text has {} bytes, and the limit is {LONGEST_TEXT}",
                    text.len()
                ),
            ));
        }
        let mut draft = Draft::new();
        let lines = (1..).zip(text.lines().map(str::trim));
        let mut last = 1;
        for (number, rest) in lines.filter(|it| !it.1.is_empty() && !it.1.starts_with('#')) {
            draft
                .read(&mut Line { rest, symbol })
                .map_err(|reason| refuse(number, reason))?;
            last = number;
        }
        draft.finish().map_err(|reason| refuse(last, reason))
    }
}

struct Draft {
    schemas: Schemas,
    roles: Roles,
    has_version: bool,
}

impl Draft {
    fn new() -> Self {
        Self {
            schemas: Schemas::of(&Lexicon::default(), 0, None),
            roles: Roles {
                blank: OUTSIDE,
                veil: OUTSIDE,
                body: OUTSIDE,
                moves: [None; _],
                loose: Set::NONE,
                figures: Set::NONE,
                driven: Set::NONE,
            },
            has_version: false,
        }
    }

    fn finish(mut self) -> Parsed<Schemas> {
        if self.schemas.actions == 0 {
            return Err(format!(
                "the text is cut short; it needs `schemas {FORMAT}` and `actions N`"
            ));
        }
        if self.roles.body != OUTSIDE && self.roles.blank != OUTSIDE {
            self.schemas.roles = Some(self.roles);
        } else if !self.schemas.schemas.is_empty() {
            return Err("rules need a `body` line and a `nothing` line".into());
        }
        Ok(self.schemas)
    }

    fn read(&mut self, line: &mut Line<'_>) -> Parsed<()> {
        let lexicon = &mut self.schemas.lexicon;
        if !std::mem::replace(&mut self.has_version, true) {
            line.expect("schemas")?;
            let format = line.number(0, u32::MAX as usize)?;
            if !(1..=FORMAT as usize).contains(&format) {
                return Err(format!(
                    "this is format {format}; use format {FORMAT}, or upgrade iga"
                ));
            }
        } else if self.schemas.actions == 0 {
            line.expect("actions")?;
            self.schemas.actions = line.number(1, MOST_ACTIONS)?;
        } else if line.eat("seen") {
            line.names(lexicon)?;
        } else if line.eat("nothing") {
            self.roles.blank = line.name(lexicon)?;
        } else if line.eat("unseen") {
            self.roles.veil = line.name(lexicon)?;
        } else if line.eat("body") {
            self.roles.body = line.name(lexicon)?;
        } else if line.eat("loose") {
            self.roles.loose |= line.names(lexicon)?;
        } else if line.eat("figures") {
            self.roles.figures |= line.names(lexicon)?;
        } else if line.eat("driven") {
            self.roles.driven |= line.names(lexicon)?;
        } else if line.eat("wanderers") {
            self.schemas.wanderers |= line.names(lexicon)?;
        } else if line.eat("action") {
            let action = line.number(0, self.schemas.actions - 1)?;
            line.expect("moves")?;
            let way = DIRECTIONS.iter().position(|it| line.eat(it));
            let way = way.ok_or_else(|| line.wanted(&DIRECTIONS.join(", ")))?;
            self.roles.moves[action] = Some(Direction::ALL[way]);
        } else if line.eat("kind") {
            let (number, kinds) = (line.number(1, MOST_SYMBOLS)?, self.schemas.kinds.len());
            match line.eat("=") {
                true if number == kinds + 1 => self.schemas.kinds.push(line.names(lexicon)?),
                true => {
                    return Err(format!(
                        "kind {number} is out of order; call it kind {}",
                        kinds + 1
                    ));
                }
                false if number <= kinds => self.read_rule(line, Subject::Kind(number - 1))?,
                false => {
                    return Err(format!(
                        "there is no kind {number}; list it first with `kind {number} =`"
                    ));
                }
            }
        } else if line.rest.starts_with('"') {
            let subject = Subject::Symbol(line.name(lexicon)?);
            self.read_rule(line, subject)?;
        } else {
            return Err(line.wanted(
                "a rule, or seen, nothing, unseen, body, loose, figures, driven, wanderers, action or kind",
            ));
        }
        line.rest
            .is_empty()
            .then_some(())
            .ok_or_else(|| line.wanted("the end of the line"))
    }

    fn read_rule(&mut self, line: &mut Line<'_>, subject: Subject) -> Parsed<()> {
        let (lexicon, actions) = (&mut self.schemas.lexicon, self.schemas.actions);
        line.expect(":")?;
        let mut clause = Clause::ALWAYS;
        if !line.eat("always") {
            clause = line.condition(clause, lexicon, actions)?;
            while line.eat(",") {
                clause = line.condition(clause, lexicon, actions)?;
            }
        }
        line.expect("->")?;
        let effect = line.effect(lexicon)?;
        if clause.mentions() & !effect.vocabulary() != 0 {
            return Err(
                "this effect cannot depend on those conditions; drop the ones that do not apply"
                    .into(),
            );
        }
        line.expect(";")?;
        let percent = line.number(0, 100)? as u8;
        line.expect("% sure;")?;
        let worked = line.number(0, u32::MAX as usize)?;
        line.expect("/")?;
        let record = [worked, line.number(worked, u32::MAX as usize)?].map(|it| it as u32);
        line.expect("trials")?;
        self.schemas.schemas.push(Schema {
            subject,
            clause,
            effect,
            percent,
            record,
        });
        Ok(())
    }
}

struct Line<'a> {
    rest: &'a str,
    symbol: Naming<'a>,
}

impl Line<'_> {
    fn wanted(&self, what: &str) -> String {
        let found: String = self.rest.chars().take(40).collect();
        format!("expected {what}, and found {found:?}")
    }

    fn eat(&mut self, words: &str) -> bool {
        let is_word = |it: char| it.is_ascii_alphabetic();
        let whole = |rest: &&str| !(words.ends_with(is_word) && rest.starts_with(is_word));
        let rest = self.rest.strip_prefix(words).filter(whole);
        self.rest = rest.map_or(self.rest, str::trim_start);
        rest.is_some()
    }

    fn expect(&mut self, words: &str) -> Parsed<()> {
        self.eat(words)
            .then_some(())
            .ok_or_else(|| self.wanted(&format!("`{words}`")))
    }

    fn number(&mut self, least: usize, most: usize) -> Parsed<usize> {
        let rest = self.rest.trim_start_matches(|it: char| it.is_ascii_digit());
        let digits = &self.rest[..self.rest.len() - rest.len()];
        let number = digits.parse().ok().filter(|it| (least..=most).contains(it));
        let number =
            number.ok_or_else(|| self.wanted(&format!("a number from {least} to {most}")))?;
        self.rest = rest.trim_start();
        Ok(number)
    }

    fn name(&mut self, lexicon: &mut Lexicon) -> Parsed<Sym> {
        let inside = self
            .rest
            .strip_prefix('"')
            .ok_or_else(|| self.wanted("a name in double quotes"))?;
        let (mut letters, mut name) = (inside.chars(), String::new());
        loop {
            match letters
                .next()
                .ok_or_else(|| self.wanted("a name with a closing quote"))?
            {
                '"' => break,
                '\\' => name.extend(letters.next().map(|it| if it == 'n' { '\n' } else { it })),
                letter => name.push(letter),
            }
        }
        let symbol = (self.symbol)(&name).ok_or_else(|| self.wanted("the name of a symbol"))?;
        self.rest = letters.as_str().trim_start();
        lexicon.number(symbol).map_err(|error| error.to_string())
    }

    fn names(&mut self, lexicon: &mut Lexicon) -> Parsed<Set> {
        let mut all = Set::of(self.name(lexicon)?);
        while self.eat(",") {
            all.add(self.name(lexicon)?);
        }
        Ok(all)
    }

    fn condition(
        &mut self,
        clause: Clause,
        lexicon: &mut Lexicon,
        actions: usize,
    ) -> Parsed<Clause> {
        let (start, negated) = (
            self.wanted("a condition that is not given twice"),
            self.eat("not"),
        );
        let (care, want) = if let Some((flag, _)) = FLAGS.into_iter().find(|it| self.eat(it.1)) {
            (flag, if negated { 0 } else { flag })
        } else if negated && let Some((field, _)) = FIELDS.into_iter().find(|it| self.eat(it.1)) {
            let unless = fill(field, self.name(lexicon)?);
            return match clause.unless {
                0 => Ok(Clause { unless, ..clause }),
                _ => Err("a rule can rule out only one symbol; drop one `not`".into()),
            };
        } else if negated {
            return Err(self.wanted(&format!("one of: {}", FLAGS.map(|it| it.1).join(", "))));
        } else if let Some((field, _)) = FIELDS.into_iter().find(|it| self.eat(it.1)) {
            (field, fill(field, self.name(lexicon)?))
        } else {
            let mut allowed = self.action(actions)?;
            while self.eat("or") {
                allowed |= self.action(actions)?;
            }
            (ACTIONS & !allowed, 0)
        };
        (clause.care & care == 0)
            .then_some(clause.and(care, want))
            .ok_or(start)
    }

    fn action(&mut self, actions: usize) -> Parsed<Facts> {
        if self.eat("move") {
            Ok(MOVE)
        } else if self.eat("action") {
            Ok(1 << self.number(0, actions - 1)?)
        } else {
            let words = FLAGS
                .iter()
                .chain(&FIELDS)
                .map(|it| it.1)
                .collect::<Vec<_>>()
                .join(", ");
            Err(self.wanted(&format!("a condition (move, action, {words})")))
        }
    }

    fn effect(&mut self, lexicon: &mut Lexicon) -> Parsed<Effect> {
        if let Some((effect, _)) = PLAIN.into_iter().find(|it| self.eat(it.1)) {
            Ok(effect)
        } else if self.eat("body crosses") {
            Ok(Effect::Crosses {
                ground: self.name(lexicon)?,
            })
        } else if self.eat("blocks the sight of") {
            Ok(Effect::Screens {
                figure: self.name(lexicon)?,
            })
        } else if self.eat("admits") {
            Ok(Effect::Admits {
                figure: self.name(lexicon)?,
            })
        } else if self.eat("draws") {
            self.urge(lexicon, false)
        } else if self.eat("repels") {
            self.urge(lexicon, true)
        } else if self.rest.starts_with('"') {
            let from = self.name(lexicon)?;
            match self.eat("becomes") {
                true => Ok(Effect::Becomes {
                    from,
                    to: self.name(lexicon)?,
                }),
                false if self.eat("shows") => Ok(Effect::Shows {
                    from,
                    to: self.name(lexicon)?,
                }),
                false => Err(self.wanted("`becomes` or `shows`")),
            }
        } else {
            self.reaction(lexicon).map(Effect::Reacts)
        }
    }

    fn reaction(&mut self, lexicon: &mut Lexicon) -> Parsed<Reaction> {
        let refusal = self.wanted("an effect, such as `is taken` or `it goes 1 cell east`");
        let (mut words, mut symbols) = (Vec::new(), Vec::new());
        loop {
            let (text, rest) = self
                .rest
                .split_at(self.rest.find([GAP, ';']).unwrap_or(self.rest.len()));
            words.extend(text.split_whitespace().map(str::to_owned));
            self.rest = rest;
            if !rest.starts_with(GAP) {
                return Reaction::from_words(&words.join(" "), &symbols).ok_or(refusal);
            }
            symbols.push(self.name(lexicon)?);
            words.push(GAP.into());
        }
    }

    fn urge(&mut self, lexicon: &mut Lexicon, away: bool) -> Parsed<Effect> {
        let figure = self.name(lexicon)?;
        let mut urge = Urge {
            rank: 0,
            sense: Sense::Path,
            away,
            cue: None,
        };
        if !self.eat("by path") {
            self.expect("by sight within")?;
            let range = self.number(1, LONGEST_SIDE)? as u8;
            urge.sense = Sense::Sight {
                range,
                unseen: self.eat("even unseen"),
            };
        }
        if self.eat("while body is within") {
            let within = self.number(0, LONGEST_SIDE)? as u8;
            self.expect("of")?;
            urge.cue = Some((within, self.name(lexicon)?));
        }
        self.expect(", rank")?;
        urge.rank = self.number(1, 99)? as u8 - 1;
        Ok(Effect::Draws { figure, urge })
    }
}
