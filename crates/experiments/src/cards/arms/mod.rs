//! The kinds of arm. To add one, implement [`Kind`] and give it a line in [`KINDS`].

mod ablation;
mod arrivals;
mod bands;
mod controls;
mod duplicates;
mod flinch;
mod imagination;
mod lab;
mod lab_drive;
mod loops;
mod player;
mod preflight;
mod reward_model;
mod senses;
mod timescales;
mod train;

use std::fmt::Debug;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use iga_drive::Wants;
use iga_worlds::World;
use serde::Deserialize;

use super::metric::Evidence;
use super::place::{Place, choose_from};
use super::{Job, Mode};
use crate::{Error, WorldRequest, WorldSource};

/// The keys that arms of every kind have.
const COMMON_KEYS: &[&str] = &["kind", "about", "first_seeds"];
/// Points on a stored learning curve, unless a kind says otherwise.
const STRETCHES: u64 = 20;
/// What an arm that does not train counts for in the progress bar, in steps.
const NOMINAL_WORK: u64 = 100_000;

type Reader = fn(&Place<'_>, &Shared) -> Result<Arc<dyn Kind>, Error>;

/// The first is the default.
const KINDS: &[(&str, Reader)] = &[
    ("train", train::read),
    ("senses", senses::read),
    ("flinch", flinch::read),
    ("preflight", preflight::read),
    ("lab", lab::read),
    ("explorer", lab_drive::explorer::read),
    ("schemas", lab_drive::schemas::read),
    ("circuit", lab_drive::circuit::read),
    ("loops", loops::read),
    ("bands", bands::read),
    ("timescales", timescales::read),
    ("imagination", imagination::read),
    ("duplicates", duplicates::read),
];

/// A way to get named numbers from a seed.
pub(super) trait Kind: Debug + Send + Sync {
    fn world(&self) -> &str;

    /// Its budget of training steps.
    fn steps(&self) -> u64 {
        0
    }

    /// The arm whose run of the same seed it needs.
    fn from(&self) -> Option<&str> {
        None
    }

    /// The agent that lives in it, if it is an arm in the Lab.
    fn agent(&self) -> Option<&str> {
        None
    }

    /// Points on its stored curves.
    fn stretches(&self) -> u64 {
        STRETCHES
    }

    /// Whether `measure` is a score, of which a failed run earns none.
    fn is_forfeited(&self, _measure: &str) -> bool {
        false
    }

    /// Refuses an arm that cannot run, cheaply, and names the measures that it will give.
    fn check(&self, source: &dyn WorldSource, place: &Place<'_>) -> Result<Vec<String>, Error>;

    /// Runs one seed, or gives up, with `None` or an error, once the task's `watch` breaks.
    fn run(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error>;
}

/// One arm on one seed.
pub(super) struct Task<'a> {
    pub job: &'a Job,
    pub arm: &'a str,
    /// Whether this is the first of the seeds, whose run is the one that a report shows.
    pub is_first: bool,
    pub place: Place<'a>,
    pub source: &'a dyn WorldSource,
    /// Takes the share of this run that is done.
    pub watch: &'a (dyn Fn(f64) -> ControlFlow<()> + Sync),
}

impl Task<'_> {
    fn is_smoke(&self) -> bool {
        self.job.mode == Mode::Smoke
    }

    /// Where an arm keeps its run of this seed.
    fn folder(&self, arm: &str) -> PathBuf {
        self.job.folder.join(format!("{arm}-{}", self.job.seed))
    }
}

/// What the top of a card says for all its arms.
pub(super) struct Shared {
    pub world: String,
    pub steps: Option<u64>,
    pub lives: Option<usize>,
    pub options: toml::Table,
    pub learner: toml::Table,
    pub agent: Option<String>,
}

/// One of the things that a card compares.
#[derive(Clone, Debug)]
pub struct Arm {
    /// What gates and results call it.
    pub name: String,
    /// What it is, in words; empty if the card does not say.
    pub about: String,
    /// It runs on no more than this many of the card's seeds, from the first.
    pub first_seeds: usize,
    pub(super) kind: Arc<dyn Kind>,
}

#[derive(Deserialize)]
#[serde(expecting = "a table")]
struct Common {
    kind: Option<String>,
    #[serde(default)]
    about: String,
    first_seeds: Option<std::num::NonZeroUsize>,
}

impl Arm {
    pub(super) fn read(
        name: String,
        root: &Place<'_>,
        shared: &Shared,
        earlier: &[Self],
    ) -> Result<Self, Error> {
        let place = root.at("arms").at(&name);
        place.check_name()?;
        let Common {
            kind,
            about,
            first_seeds,
        } = place.read(&[])?;
        let kind = kind.as_deref().unwrap_or(KINDS[0].0);
        let Some((_, read)) = KINDS.iter().find(|(known, _)| *known == kind) else {
            let choices = choose_from(kind, KINDS.iter().map(|(known, _)| known));
            return Err(place
                .at("kind")
                .error(format!("there is no kind of arm `{kind}`; {choices}")));
        };
        let kind = read(&place, shared)?;
        let trained = earlier
            .iter()
            .filter(|arm| arm.steps() > 0)
            .map(|arm| &arm.name);
        if let Some(from) = kind
            .from()
            .filter(|from| !trained.clone().any(|name| name == from))
        {
            let choices = choose_from(from, trained);
            return Err(place
                .at("from")
                .error(format!("no arm `{from}` trains above this one; {choices}")));
        }
        let start = earlier.iter().filter(|it| Some(&*it.name) == kind.from());
        let limits = start.map(|it| it.first_seeds);
        let first_seeds = limits.fold(first_seeds.map_or(usize::MAX, usize::from), usize::min);
        Ok(Self {
            name,
            about,
            first_seeds,
            kind,
        })
    }

    /// The name of its world.
    pub fn world(&self) -> &str {
        self.kind.world()
    }

    /// Steps of training on each seed; 0 if it only measures.
    pub fn steps(&self) -> u64 {
        self.kind.steps()
    }

    /// The arm whose policy it goes on from.
    pub fn from(&self) -> Option<&str> {
        self.kind.from()
    }

    /// The agent that lives in it, if it is an arm in the Lab.
    pub fn agent(&self) -> Option<&str> {
        self.kind.agent()
    }

    pub(super) fn work(&self) -> f64 {
        (if self.steps() == 0 {
            NOMINAL_WORK
        } else {
            self.steps()
        }) as f64
    }
}

/// An arm's world, with its options.
#[derive(Clone, Debug)]
struct Setting {
    world: String,
    options: toml::Table,
    /// Whether this is the card's world, and so takes the card's options and learner.
    is_shared: bool,
}

impl Setting {
    fn new(world: Option<String>, options: toml::Table, shared: &Shared) -> Self {
        let world = world.unwrap_or_else(|| shared.world.clone());
        let is_shared = world == shared.world;
        let inherited = shared.options.clone().into_iter().filter(|_| is_shared);
        Self {
            options: inherited.chain(options).collect(),
            world,
            is_shared,
        }
    }

    /// One world, or a mistake at the line that names it or gives its options.
    fn make(
        &self,
        source: &dyn WorldSource,
        wants: Option<&Wants>,
        place: &Place<'_>,
    ) -> Result<Box<dyn World>, Error> {
        let make = |options: &toml::Table| {
            let request = WorldRequest {
                name: &self.world,
                options,
                wants,
                count: 1,
            };
            source
                .make(request)?
                .pop()
                .ok_or_else(|| "no world was made".into())
        };
        make(&self.options).map_err(|cause: iga_worlds::WorldError| {
            let root = Place::root(place.text);
            if make(&toml::Table::new()).is_err() {
                return if self.is_shared { &root } else { place }
                    .at("world")
                    .error(cause);
            }
            let cause = cause.to_string();
            let key = self
                .options
                .keys()
                .find(|key| cause.contains(&format!("`{key}`")));
            let own = place.read::<toml::Table>(&[]).unwrap_or_default();
            let is_own = |options: &toml::Value| key.is_none_or(|key| options.get(key).is_some());
            let owner = if own.get("options").is_some_and(is_own) || !self.is_shared {
                place
            } else {
                &root
            };
            owner
                .at("options")
                .at(key.map_or("", String::as_str))
                .error(cause)
        })
    }
}

/// An arm's wants, from `wants` or `wants_file`, with the text that they were written as.
fn read_wants(
    inline: Option<String>,
    file: Option<String>,
    place: &Place<'_>,
) -> Result<Option<(String, Wants)>, Error> {
    match (inline, file) {
        (None, None) => Ok(None),
        (Some(_), Some(_)) => Err(place
            .at("wants_file")
            .error("give `wants` or `wants_file`, not both")),
        (Some(text), None) => Ok(Some((text.clone(), place.at("wants").wants(&text)?))),
        (None, Some(name)) => {
            let text = place.text.files.get(&name);
            let text = text.ok_or_else(|| {
                place
                    .at("wants_file")
                    .error("this file did not come with the card")
            })?;
            Ok(Some((text.clone(), Wants::parse_named(text, &name)?)))
        }
    }
}
