//! The Lab: a world of objects whose looks are dealt anew each life.
//!
//! A [`Scene`] says where markers are, and a [`Deal`] says what they do. An [`Episode`] plays any
//! scene under any deal. A [`Life`] holds one deal and generates episodes for a [`Level`].
//!
//! ```
//! use iga_worlds::Ending;
//! use iga_worlds::lab::{Level, Life, Settings};
//!
//! let life = Life::new(&Settings::new(Level::L1), 7)?;
//! let mut episode = life.stage("####### #>k.DG# #######")?;
//! let acts = episode.solve().expect("the key opens the door");
//! episode.play(&acts);
//! assert_eq!(episode.ending(), Some(Ending::Success));
//! # Ok::<(), iga_worlds::lab::LabError>(())
//! ```
//!
//! Observations use the codes and conventions of MiniGrid (Chevalier-Boisvert and others, 2023).

mod actions;
mod cells;
mod deal;
mod demonstrator;
mod ego;
mod episode;
mod error;
mod legend;
mod level;
mod life;
mod objects;
mod others;
mod picture;
mod pilot;
mod plan;
mod scene;
mod scripts;
mod shelf;
mod terminal;
mod text;
mod traits;
mod view;
mod world;

pub use actions::{Act, Palette};
pub use cells::{Cell, Cells, Direction, LONGEST_SIDE};
pub use deal::{Colour, Colours, Deal, DealtKind, Marker, Patch};
pub use demonstrator::{Counts, Demonstrator, SEGMENT};
pub use episode::Episode;
pub use error::LabError;
pub use level::Level;
pub use life::{DEAD_CHANCE, LAX_CHANCE, Life, Settings, WATCHED_STEPS};
pub use objects::{Kind, MOST_KINDS, ObjectSet};
pub use scene::{MOST_OBJECTS, MOST_OTHERS, Object, Other, Role, Scene, Tile};
pub use scripts::{Barrier, Experiment, Fixture, Method};
pub use traits::Traits;
pub use view::{EMPTY, Triple, UNSEEN, View};
pub use world::{Lab, ViewKind};
