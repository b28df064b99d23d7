//! An arm that finds how fast each sense moves under random actions.

use std::sync::Arc;

use iga_drive::{Wants, quote_sense};
use iga_senses::{RandomWalk, crossing_time, timescale};
use iga_worlds::{World, derive_seed};
use serde::Deserialize;

use super::{COMMON_KEYS, Evidence, Kind, Place, Setting, Shared, Task, choose_from};
use crate::{Error, Measures, WorldSource};

/// Apart from the streams of training, evaluation and calibration.
const STREAM: u64 = u64::MAX - 11;
const SMOKE_FRAMES: usize = 500;
const MAX_FRAMES: usize = 1_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    world: Option<String>,
    #[serde(default)]
    options: toml::Table,
    senses: Vec<String>,
    #[serde(default)]
    lasting: Vec<String>,
    frames: usize,
    #[serde(default)]
    sticky: f64,
}

#[derive(Debug)]
struct Timescales {
    setting: Setting,
    senses: Vec<String>,
    /// Senses that carry over from life to life.
    lasting: Vec<String>,
    frames: usize,
    sticky: f64,
}

pub(super) fn read(place: &Place<'_>, shared: &Shared) -> Result<Arc<dyn Kind>, Error> {
    let arm: Written = place.read(COMMON_KEYS)?;
    if !(2..=MAX_FRAMES).contains(&arm.frames) {
        let problem = format!("this walk has from 2 to {MAX_FRAMES} frames");
        return Err(place.at("frames").error(problem));
    }
    if !(0.0..=1.0).contains(&arm.sticky) {
        return Err(place.at("sticky").error("a chance lies from 0 to 1"));
    }
    if arm.senses.is_empty() && arm.lasting.is_empty() {
        return Err(place.at("senses").error("name at least one sense to time"));
    }
    Ok(Arc::new(Timescales {
        setting: Setting::new(arm.world, arm.options, shared),
        senses: arm.senses,
        lasting: arm.lasting,
        frames: arm.frames,
        sticky: arm.sticky,
    }))
}

impl Timescales {
    fn names(&self) -> impl Iterator<Item = &String> {
        self.senses.iter().chain(&self.lasting)
    }

    fn make(&self, source: &dyn WorldSource, place: &Place<'_>) -> Result<Box<dyn World>, Error> {
        // Some worlds offer only the senses that wants name.
        let line = |sense: &String| format!("grow {}\n", quote_sense(sense));
        let wants = Wants::parse(&self.names().map(line).collect::<String>())?;
        self.setting.make(source, Some(&wants), place)
    }
}

fn measure_names(sense: &String) -> [String; 2] {
    ["crossing", "timescale"].map(|figure| format!("{figure}.{sense}"))
}

impl Kind for Timescales {
    fn world(&self) -> &str {
        &self.setting.world
    }

    fn check(&self, source: &dyn WorldSource, place: &Place<'_>) -> Result<Vec<String>, Error> {
        let world = self.make(source, place)?;
        let offered = &world.spec().senses;
        for (key, senses) in [("senses", &self.senses), ("lasting", &self.lasting)] {
            if let Some(sense) = senses.iter().find(|sense| !offered.contains(sense)) {
                let choices = choose_from(sense, offered.iter());
                let problem = format!("there is no sense `{sense}`; {choices}");
                return Err(place.at(key).error(problem));
            }
        }
        Ok(self.names().flat_map(measure_names).collect())
    }

    fn run(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error> {
        let frames = match task.is_smoke() {
            true => self.frames.min(SMOKE_FRAMES),
            false => self.frames,
        };
        let walk = RandomWalk::new(frames, derive_seed(task.job.seed, STREAM))
            .sticky(self.sticky)
            .record(self.make(task.source, &task.place)?.as_mut())?;
        let one_life = vec![0; frames];
        let mut measures = Measures::new();
        for (senses, lives) in [(&self.senses, walk.lives()), (&self.lasting, &one_life)] {
            for sense in senses {
                let values = walk.truth(sense)?;
                let figures = [crossing_time(values, lives)?, timescale(values, lives)?];
                let named = measure_names(sense).into_iter().zip(figures);
                measures.extend(named.filter_map(|(name, steps)| Some((name, steps?))));
            }
        }
        Ok(Some(Evidence {
            measures,
            ..Evidence::default()
        }))
    }
}
