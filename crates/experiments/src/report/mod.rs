//! One self-contained HTML page for a run or a card.
//!
//! A page has no script and asks nothing of the network. Templates escape every
//! value, and each list and chart has a cap, so a page stays small whatever it shows.

mod axis;
mod by_want;
mod card;
mod chart;
mod estimate;
mod life;
mod map;
mod run;
mod score;
mod seeds;
mod timeline;

use std::path::{Path, PathBuf};

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use crate::cards::{Card, Results};
use crate::{Error, Run, WorldSource, files};
pub use score::ScorePicture;

const TEMPLATES: [(&str, &str); 7] = [
    ("style.css", include_str!("templates/style.css")),
    ("page.html", include_str!("templates/page.html")),
    ("parts.html", include_str!("templates/parts.html")),
    ("map.html", include_str!("templates/map.html")),
    ("run.html", include_str!("templates/run.html")),
    ("card.html", include_str!("templates/card.html")),
    ("score.xml", include_str!("templates/score.xml")),
];

/// A finished page.
#[derive(Clone, Debug)]
pub struct Report {
    /// The whole of it.
    pub html: String,
}

impl Report {
    /// The page of a run, finished or not. It audits a finished run again.
    pub fn of_run(run: &Run, source: &dyn WorldSource) -> Result<Self, Error> {
        Self::render("run.html", &run::Page::new(run, source)?)
    }

    /// The page of a card, judged or not.
    pub fn of_card(card: &Card, results: &Results) -> Result<Self, Error> {
        Self::render("card.html", &card::Page::new(card, results))
    }

    /// Writes the page, in place of any file at `path`.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        files::write(path, &self.html)
    }

    /// Writes the page as `NAME.html` in `folder` or, if that is taken, as `NAME-2.html` and so on.
    pub fn save_new(&self, folder: &Path, name: &str) -> Result<PathBuf, Error> {
        let mut path = folder.join(format!("{name}.html"));
        for number in 2.. {
            match std::fs::File::create_new(&path) {
                Ok(_) => break,
                Err(cause) if cause.kind() == std::io::ErrorKind::AlreadyExists => {
                    path = folder.join(format!("{name}-{number}.html"));
                }
                Err(cause) => return Err(Error::at(&path, cause)),
            }
        }
        self.save(&path).map(|()| path)
    }

    fn render(template: &str, page: &impl Serialize) -> Result<Self, Error> {
        let render = || {
            let mut pages = Environment::new();
            pages.set_undefined_behavior(UndefinedBehavior::Strict);
            pages.set_syntax(
                SyntaxConfig::builder()
                    .trim_blocks(true)
                    .lstrip_blocks(true)
                    .build()?,
            );
            pages.add_global("version", env!("CARGO_PKG_VERSION"));
            for (name, source) in TEMPLATES {
                pages.add_template(name, source)?;
            }
            pages.get_template(template)?.render(Serde(page))
        };
        let html =
            render().map_err(|cause| Error::Refused(format!("cannot make the page: {cause}")))?;
        Ok(Self { html })
    }
}

/// The first items of a list, and a count of the rest.
#[derive(Serialize)]
struct Capped<T> {
    shown: Vec<T>,
    more: usize,
}

impl<T> Capped<T> {
    fn new(items: impl IntoIterator<Item = T>, most: usize) -> Self {
        let mut items = items.into_iter();
        let shown = items.by_ref().take(most).collect();
        let more = items.count();
        Self { shown, more }
    }
}
