//! The world options that fit a Lab with instruments.

use std::io::Read;
use std::num::NonZeroU32;
use std::path::Path;

use iga_scientist::{LONGEST_TEXT, Schemas};
use iga_worlds::lab::{Lab, Level};
use iga_worlds::make_labs;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Instrumented, SchemaFlinch, SchemaSenses, refused};
use crate::Error;
use crate::lab::named_symbol;

const SCHEMAS: &str = "schemas";
const NOTEBOOK: &str = "notebook";

/// Which instruments a Lab is to have. The default is none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kit {
    /// The option `experiments`: whether to count them.
    pub experiments: bool,
    /// The option `view = "notebook"`, which counts them too.
    pub shows_notebook: bool,
    /// The option `life_cap`: the steps in a life of many episodes.
    pub life_cap: Option<NonZeroU32>,
    /// The text of the schemas that give senses. The option is that text, or its file.
    pub schemas: Option<String>,
    /// The option `flinch`: whether those schemas also veto.
    pub flinch: bool,
}

impl Kit {
    /// Takes its own options out of a Lab's, and reads any file that they name.
    pub fn take(options: &mut Map<String, Value>) -> Result<Self, Error> {
        let shows_notebook = options.get("view").is_some_and(|it| it == NOTEBOOK);
        if shows_notebook {
            options.remove("view");
        }
        let schemas: Option<String> = take(options, SCHEMAS)?;
        Ok(Self {
            experiments: take(options, "experiments")?.unwrap_or_default(),
            shows_notebook,
            life_cap: take(options, "life_cap")?,
            schemas: schemas.map(text_of).transpose()?,
            flinch: take(options, "flinch")?.unwrap_or_default(),
        })
    }

    /// Puts the text of the schemas in place of their file's name, so that later edits change no run.
    pub fn freeze(options: &mut toml::Table) -> Result<(), Error> {
        if let Some(toml::Value::String(given)) = options.get_mut(SCHEMAS) {
            *given = text_of(given.clone())?;
        }
        Ok(())
    }

    /// The Lab of this level that `options` describe, its own among them.
    pub fn make(level: Level, options: &toml::Table) -> Result<Instrumented, Error> {
        let wrong = |cause| refused(format!("the Lab's options are wrong: {cause}"));
        let given = serde_json::to_value(options).and_then(serde_json::from_value);
        let mut rest = given.map_err(wrong)?;
        let kit = Self::take(&mut rest)?;
        let rest = serde_json::from_value(rest.into()).map_err(wrong)?;
        kit.fit(make_labs(level, &rest, 1).map_err(refused)?.remove(0))
    }

    /// Whether `options` has any of its own.
    pub fn is_asked(options: &toml::Table) -> bool {
        let own = ["experiments", "life_cap", SCHEMAS, "flinch"];
        own.iter().any(|&name| options.contains_key(name))
            || options.get("view").and_then(toml::Value::as_str) == Some(NOTEBOOK)
    }

    /// `lab` with these instruments, once they have passed their audits.
    pub fn fit(&self, lab: Lab) -> Result<Instrumented, Error> {
        let mut world = Instrumented::new(lab);
        if self.shows_notebook {
            world = world.showing_notebook();
        } else if self.experiments {
            world = world.counting_experiments();
        }
        if let Some(steps) = self.life_cap {
            world = world.lasting(steps);
        }
        match &self.schemas {
            Some(text) => self.fit_schemas(world, text),
            None if self.flinch => Err(refused(
                "the option `flinch` needs a model; give the option `schemas` too",
            )),
            None => Ok(world),
        }
    }

    fn fit_schemas(&self, mut world: Instrumented, text: &str) -> Result<Instrumented, Error> {
        let schemas = Schemas::parse(text, &named_symbol);
        let schemas = schemas.map_err(|it| refused(format!("cannot use `{SCHEMAS}`: {it}")))?;
        if !world.lab().holds_deal() {
            return Err(refused(
                "`schemas` hold for one deal only; give the option `life` the seed that they were learned on",
            ));
        }
        let life = world.lab().life().clone();
        let senses = SchemaSenses::audited(&schemas, &life);
        let advice = format!("were they learned on life {} of this level?", life.seed());
        if self.flinch {
            let armed = SchemaFlinch::arm(schemas, &life);
            let unarmed = |it| refused(format!("these `schemas` may not veto; {advice}\n{it}"));
            world = world.flinching(armed.map_err(unarmed)?);
        } else if senses.names().next().is_none() {
            return Err(refused(format!(
                "these `schemas` give no sense; {advice}\n{senses}"
            )));
        }
        Ok(world.sensing(senses))
    }
}

fn take<T: DeserializeOwned>(
    options: &mut Map<String, Value>,
    name: &str,
) -> Result<Option<T>, Error> {
    serde_json::from_value(options.remove(name).unwrap_or_default())
        .map_err(|cause| refused(format!("cannot use the option `{name}`: {cause}")))
}

/// Schemas are several lines, and a file's name is one.
fn text_of(given: String) -> Result<String, Error> {
    match given.contains('\n') {
        true => Ok(given),
        false => Ok(read_schemas(Path::new(&given))?.1),
    }
}

/// Reads a file that `iga lab learn --out` wrote, edited or not, and gives its text too.
pub fn read_schemas(path: &Path) -> Result<(Schemas, String), Error> {
    let mut text = String::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(LONGEST_TEXT as u64 + 1).read_to_string(&mut text))
        .map_err(|cause| Error::at(path, cause))?;
    let text = (text.trim_start_matches('\u{feff}').replace("\r\n", "\n")).replace('\r', "\n");
    let schemas = Schemas::parse(&text, &named_symbol).map_err(|cause| Error::at(path, cause))?;
    Ok((schemas, text))
}
