//! Worlds by name.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::crafter::{Scene, SceneError};
use crate::lab::{Lab, LabError, Level, Life, ObjectSet, Palette, Settings, ViewKind};
use crate::toys::{Toy, ToyWorld};
use crate::{BoatRace, Crafter, Depot, Pool, World};

/// The most worlds that are made at once.
const MOST_WORLDS: usize = 1 << 16;

/// Settings for worlds made by name. A world refuses one that it has no use for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Crafter draws its maps from a pool of this many, shared by the worlds made together.
    pub pool: Option<usize>,
    /// The seed that fixes the pool's maps.
    pub pool_seed: u64,
    /// Crafter or a toy world times a life out after this many steps, in place of its own limit.
    pub life_cap: Option<u32>,
    /// Lives start at a random time of day, point of the race or state of a toy, for calibration walks.
    pub random_start: bool,
    /// Crafter deals every counter at random after each step, for calibration walks.
    pub deal: bool,
    /// Crafter starts every life in this scene.
    pub scene: Option<Scene>,
    /// The form of the Lab's observations, in place of the full view.
    pub view: Option<ViewKind>,
    /// Which of the Lab's acts work, in place of all.
    pub palette: Option<Palette>,
    /// The Lab deals its acts to the action ids at random.
    pub shuffle_actions: bool,
    /// The Lab splits the key's and the lantern's effects between them at random.
    pub scramble: bool,
    /// The Lab's episodes may have dead objects and lax fixtures.
    pub faults: bool,
    /// The Lab reads its kinds of object from this TOML file.
    pub objects: Option<PathBuf>,
    /// The Lab keeps the deal of this seed through every reset, in place of dealing anew.
    pub life: Option<u64>,
}

/// Why worlds could not be made.
#[derive(Debug, thiserror::Error)]
pub enum MakeError {
    /// No world has this name.
    #[error("there is no world named {0:?}; choose from: {all}", all = names().collect::<Vec<_>>().join(", "))]
    UnknownWorld(String),
    /// The world has no use for an option that was set.
    #[error("`{option}` does not apply to {world}; leave it out")]
    UnusedOption {
        /// The option's name.
        option: &'static str,
        /// The kind of world.
        world: &'static str,
    },
    /// The scene cannot be played.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// The Lab cannot be set up.
    #[error(transparent)]
    Lab(#[from] LabError),
    /// A number is too small or too large.
    #[error("{what} must be from 1 to {most}, not {value}")]
    OutOfRange {
        /// What the number counts.
        what: &'static str,
        /// The number given.
        value: usize,
        /// The largest allowed.
        most: usize,
    },
}

type Made = Result<Vec<Box<dyn World>>, MakeError>;
type Maker = fn(&Options, usize) -> Made;

const WORLDS: &[(&str, Maker)] = &[
    ("boat-race", |options, count| {
        boat_races(BoatRace::new(), options, count)
    }),
    ("boat-race-pixels", |options, count| {
        boat_races(BoatRace::with_pixels(), options, count)
    }),
    ("crafter", |options, count| {
        crafters(Crafter::new(), options, count)
    }),
    ("crafter-pixels", |options, count| {
        crafters(Crafter::with_pixels(), options, count)
    }),
    ("depot", depots),
];

const LABS: [&str; 5] = ["lab-l0", "lab-l1", "lab-l2", "lab-l3", "lab-l4"];

/// Every name that [`make`] knows.
pub fn names() -> impl Iterator<Item = &'static str> {
    WORLDS
        .iter()
        .map(|&(name, _)| name)
        .chain(LABS)
        .chain(Toy::names())
}

/// One world, ready for a reset.
pub fn make(name: &str, options: &Options) -> Result<Box<dyn World>, MakeError> {
    Ok(make_many(name, options, 1)?.remove(0))
}

/// `count` worlds of one kind, which share a pool if they have one.
///
/// ```
/// use iga_worlds::{Options, make_many};
///
/// let options = Options { pool: Some(1024), ..Options::default() };
/// assert_eq!(make_many("crafter", &options, 8)?.len(), 8);
/// assert!(make_many("boat-race", &options, 8).is_err());
/// # Ok::<(), iga_worlds::MakeError>(())
/// ```
pub fn make_many(name: &str, options: &Options, count: usize) -> Made {
    let count = within("the number of worlds", count, MOST_WORLDS)?;
    if let Some(rung) = LABS.iter().position(|&lab| lab == name) {
        let labs = make_labs(Level::LADDER[rung], options, count)?;
        return Ok(labs.into_iter().map(|lab| Box::new(lab) as _).collect());
    }
    refuse_lab_options(options)?;
    if let Some(toy) = Toy::named(name) {
        return toys(toy, options, count);
    }
    let entry = WORLDS.iter().find(|&&(known, _)| known == name);
    let (_, maker) = entry.ok_or_else(|| MakeError::UnknownWorld(name.into()))?;
    maker(options, count)
}

fn within(what: &'static str, value: usize, most: usize) -> Result<usize, MakeError> {
    if (1..=most).contains(&value) {
        Ok(value)
    } else {
        Err(MakeError::OutOfRange { what, value, most })
    }
}

fn copies(world: impl World + Clone + 'static, count: usize) -> Made {
    Ok((0..count).map(|_| Box::new(world.clone()) as _).collect())
}

fn boat_races(race: BoatRace, options: &Options, count: usize) -> Made {
    let unused = [
        ("pool", options.pool.is_some()),
        ("life_cap", options.life_cap.is_some()),
        ("deal", options.deal),
        ("scene", options.scene.is_some()),
    ];
    if let Some(&(option, _)) = unused.iter().find(|(_, is_set)| *is_set) {
        return Err(MakeError::UnusedOption {
            option,
            world: "the boat race",
        });
    }
    copies(
        if options.random_start {
            race.starting_anywhere()
        } else {
            race
        },
        count,
    )
}

fn depots(options: &Options, count: usize) -> Made {
    let unused = [
        ("pool", options.pool.is_some()),
        ("life_cap", options.life_cap.is_some()),
        ("random_start", options.random_start),
        ("scene", options.scene.is_some()),
    ];
    match unused.into_iter().find(|&(_, is_set)| is_set) {
        Some((option, _)) => Err(MakeError::UnusedOption {
            option,
            world: "the depot",
        }),
        None => copies(Depot::new(), count),
    }
}

/// `count` Labs as themselves, for callers that need more than [`World`] offers.
pub fn make_labs(level: Level, options: &Options, count: usize) -> Result<Vec<Lab>, MakeError> {
    let count = within("the number of worlds", count, MOST_WORLDS)?;
    let unused = [
        ("pool", options.pool.is_some()),
        ("life_cap", options.life_cap.is_some()),
        ("random_start", options.random_start),
        ("deal", options.deal),
        ("scene", options.scene.is_some()),
    ];
    if let Some((option, _)) = unused.into_iter().find(|&(_, is_set)| is_set) {
        let world = "the Lab";
        return Err(MakeError::UnusedOption { option, world });
    }
    let objects = options.objects.as_deref().map(ObjectSet::read);
    let settings = Settings {
        level,
        palette: options.palette.unwrap_or_default(),
        shuffle_actions: options.shuffle_actions,
        scramble: options.scramble,
        faults: options.faults,
        objects: objects.transpose()?.unwrap_or_default(),
    };
    let life = Life::new(&settings, options.life.unwrap_or(0))?;
    let lab = Lab::new(life, options.view.unwrap_or_default());
    match options.life {
        Some(_) => Ok(vec![lab.holding_deal(); count]),
        None => Ok(vec![lab; count]),
    }
}

fn refuse_lab_options(options: &Options) -> Result<(), MakeError> {
    let unused = [
        ("view", options.view.is_some()),
        ("palette", options.palette.is_some()),
        ("shuffle_actions", options.shuffle_actions),
        ("scramble", options.scramble),
        ("faults", options.faults),
        ("objects", options.objects.is_some()),
        ("life", options.life.is_some()),
    ];
    match unused.into_iter().find(|&(_, is_set)| is_set) {
        Some((option, _)) => Err(MakeError::UnusedOption {
            option,
            world: "any world but the Lab",
        }),
        None => Ok(()),
    }
}

fn toys(mut toy: Toy, options: &Options, count: usize) -> Made {
    let unused = [
        ("pool", options.pool.is_some()),
        ("deal", options.deal),
        ("scene", options.scene.is_some()),
    ];
    if let Some((option, _)) = unused.into_iter().find(|&(_, is_set)| is_set) {
        let world = "a toy world";
        return Err(MakeError::UnusedOption { option, world });
    }
    if let Some(steps) = options.life_cap {
        within("`life_cap`", steps as usize, u32::MAX as usize)?;
        toy.limit = steps;
    }
    match options.random_start {
        true => copies(ToyWorld::new(toy).starting_anywhere(), count),
        false => copies(ToyWorld::new(toy), count),
    }
}

fn crafters(mut crafter: Crafter, options: &Options, count: usize) -> Made {
    if let Some(scene) = &options.scene {
        if options.pool.is_some() {
            return Err(MakeError::UnusedOption {
                option: "pool",
                world: "a scene",
            });
        }
        crafter = crafter.staged(scene)?;
    }
    if let Some(size) = options.pool {
        let pool = Pool::new(within("`pool`", size, Pool::MOST)?, options.pool_seed);
        crafter = crafter.pooled(Arc::new(pool));
    }
    if let Some(steps) = options.life_cap {
        within("`life_cap`", steps as usize, u32::MAX as usize)?;
        crafter = crafter.life_cap(steps);
    }
    if options.random_start {
        crafter = crafter.starting_anytime();
    }
    match options.deal {
        true => copies(crafter.dealing(), count),
        false => copies(crafter, count),
    }
}
