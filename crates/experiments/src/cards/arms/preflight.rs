//! An arm that pays the same wants on instruments and on the truth, side by side.

use std::sync::Arc;

use iga_drive::{Drive, Status, Wants};
use iga_learn::Life;
use iga_senses::Sensed;
use iga_worlds::{World, derive_seed};
use serde::Deserialize;

use super::arrivals::Arrivals;
use super::player::Player;
use super::senses::{self, Calibration};
use super::{COMMON_KEYS, Evidence, Kind, Place, Setting, Shared, Task, read_wants};
use crate::driven::told;
use crate::measures::Tally;
use crate::{Error, Measures, Run, WorldSource};

/// Apart from the streams of training, evaluation and calibration.
const STREAM: u64 = u64::MAX - 7;
const STEPS: u64 = 25_000;
const SMOKE_STEPS: u64 = 500;
const MAX_STEPS: u64 = 100_000_000;
const STEPS_UNWATCHED: u64 = 128;
const SHARES: [&str; 3] = ["held", "paid", "mispaid"];
const LEDGER: [&str; 2] = ["ledger_faults", "ledger_holds"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    world: Option<String>,
    #[serde(default)]
    options: toml::Table,
    wants: Option<String>,
    wants_file: Option<String>,
    instruments: Calibration,
    from: Option<String>,
    steps: Option<u64>,
    #[serde(default)]
    within: u64,
}

#[derive(Debug)]
struct Preflight {
    setting: Setting,
    wants: Wants,
    instruments: Calibration,
    from: Option<String>,
    steps: u64,
    within: u64,
}

pub(super) fn read(place: &Place<'_>, shared: &Shared) -> Result<Arc<dyn Kind>, Error> {
    let arm: Written = place.read(COMMON_KEYS)?;
    let steps = arm.steps.unwrap_or(STEPS);
    if !(1..=MAX_STEPS).contains(&steps) {
        let problem = format!("a pre-flight takes from 1 to {MAX_STEPS} steps");
        return Err(place.at("steps").error(problem));
    }
    let Some((_, wants)) = read_wants(arm.wants, arm.wants_file, place)? else {
        return Err(place.error("a pre-flight needs wants to check; give `wants` or `wants_file`"));
    };
    let mut setting = Setting::new(arm.world, arm.options, shared);
    // As with a run's fresh lives, a pool of maps is only for training.
    setting.options.remove("pool");
    Ok(Arc::new(Preflight {
        setting,
        wants,
        instruments: arm.instruments,
        from: arm.from,
        steps,
        within: arm.within,
    }))
}

impl Kind for Preflight {
    fn world(&self) -> &str {
        &self.setting.world
    }

    fn from(&self) -> Option<&str> {
        self.from.as_deref()
    }

    fn check(&self, source: &dyn WorldSource, place: &Place<'_>) -> Result<Vec<String>, Error> {
        let read = (self.instruments).check(&self.setting, source, &place.at("instruments"))?;
        let wants = self.wants.resolve(&read)?;
        let world = self.setting.make(source, Some(&wants), place)?;
        wants.resolve(&world.spec().senses)?;
        let mut measures = world.spec().measures.clone();
        measures.extend(senses::measure_names(&read));
        measures.extend(Arrivals::measure_names(&wants));
        let own = SHARES.into_iter().chain(LEDGER).chain(["length"]);
        measures.extend(own.map(String::from));
        Ok(measures)
    }

    fn run(&self, task: &Task<'_>) -> Result<Option<Evidence>, Error> {
        let place = task.place.at("instruments");
        let audit = self.instruments.audit(&self.setting, task, &place)?;
        let instruments = audit.freeze()?;
        let wants = self.wants.resolve(instruments.names())?;
        let make = || self.setting.make(task.source, Some(&wants), &task.place);
        let (world, seed) = (make()?, derive_seed(task.job.seed, STREAM));
        let player = match &self.from {
            Some(arm) => Player::trained(&Run::open(&task.folder(arm))?, world.spec(), seed)?,
            None => Player::untrained(make()?, seed)?,
        };
        let drive = player.drive(&wants, world.spec())?;
        let mut flight = Flight {
            arrivals: Arrivals::new(&wants, self.within),
            drives: [drive.clone(), drive],
            world: Sensed::new(world, instruments)?,
            player,
            counts: [0; 3],
            lives: Tally::default(),
        };
        let most = if task.is_smoke() {
            SMOKE_STEPS
        } else {
            MAX_STEPS
        };
        let steps = self.steps.min(most);
        let mut life = seed;
        for step in 0..steps {
            let share = step as f64 / steps as f64;
            if step.is_multiple_of(STEPS_UNWATCHED) && (task.watch)(share).is_break() {
                return Ok(None);
            }
            if !flight.drives[0].is_alive(0) {
                life = derive_seed(seed, step);
                flight.begin(life)?;
            }
            flight.step(life)?;
        }
        let mut measures = senses::measures(&audit);
        measures.extend(flight.finish(steps));
        Ok(Some(Evidence {
            measures,
            ..Evidence::default()
        }))
    }
}

/// A world under way, with two drives that watch it.
struct Flight {
    world: Sensed<Box<dyn World>>,
    player: Player,
    /// The first reads the instruments and shows the player its agenda. The second reads the truth.
    drives: [Drive; 2],
    arrivals: Arrivals,
    /// The steps that count toward each of [`SHARES`].
    counts: [u64; 3],
    lives: Tally,
}

impl Flight {
    /// Each drive's readings, where it has any.
    fn readings(&self) -> [Option<Vec<f64>>; 2] {
        let worlds: [&dyn World; 2] = [&self.world, self.world.inner()];
        worlds.map(|world| {
            let offered = &world.spec().senses;
            let mut all = vec![0.0; offered.len()];
            world.sense(&mut all).then_some(())?;
            let reading = |sense| Some(all[offered.iter().position(|it| it == sense)?]);
            self.drives[0].senses().iter().map(reading).collect()
        })
    }

    fn begin(&mut self, seed: u64) -> Result<(), Error> {
        self.world.reset(seed)?;
        for (readings, drive) in self.readings().iter().zip(&mut self.drives) {
            drive.begin(0, readings.as_deref())?;
        }
        Ok(())
    }

    fn step(&mut self, seed: u64) -> Result<(), Error> {
        let is_held = (self.drives[0].standings(0)).any(|it| it.status == Status::Pursued);
        let action = self.player.act(&self.world, &self.drives[0])?;
        let ending = self.world.step(action)?.ending;
        let [Some(read), Some(truth)] = self.readings() else {
            let problem = "the world gave no readings after a step, so there is no truth to check";
            return Err(Error::Refused(problem.into()));
        };
        let pay = self.drives[0].step(0, &read, ending.map(told))?;
        let owed = self.drives[1].step(0, &truth, ending.map(told))?;
        let holds = [is_held, pay != 0.0, pay != owed];
        for (count, holds) in self.counts.iter_mut().zip(holds) {
            *count += u64::from(holds);
        }
        self.arrivals.note(&self.drives)?;
        if let Some(ending) = ending {
            self.arrivals.end_life();
            let mut measures = vec![0.0; self.world.spec().measures.len()];
            self.world.measure(&mut measures);
            self.lives.add(&Life {
                seed,
                steps: self.drives[0].life_steps(0),
                reward: self.drives[0].life_pay(0),
                ending,
                measures,
            });
        }
        Ok(())
    }

    fn finish(mut self, steps: u64) -> Measures {
        self.arrivals.end_life();
        let mut measures = self.lives.means(&self.world.spec().measures);
        measures.extend(self.arrivals.measures());
        let ledger = self.drives[0].audit();
        let shares = self.counts.map(|count| count as f64 / steps as f64);
        let checks = [ledger.fault_count, ledger.holds].map(|count| count as f64);
        let names = SHARES.into_iter().chain(LEDGER).map(String::from);
        measures.extend(names.zip(shares.into_iter().chain(checks)));
        measures
    }
}
