//! A drive's state, saved whole or boiled down to a key.

use serde::{Deserialize, Deserializer, Serialize};

use crate::agenda::Columns;
use crate::audit::Audit;
use crate::life::Register;
use crate::plan::Term;
use crate::teller::Lane;
use crate::trace::{Event, TRACE_LEN, Trace};
use crate::{Drive, Error, Imagine, Options, Wants};

const FORMAT: &str = "iga drive state";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    format: String,
    version: u32,
    wants: String,
    shaping_gamma: Option<f64>,
    columns: Vec<String>,
    lanes: Vec<Lane>,
    closed: Audit,
    trace: Vec<Event>,
}

impl Drive {
    /// Everything but the model, as JSON. A drive loaded from it pays identically.
    pub fn save(&self) -> String {
        let saved = Saved {
            format: FORMAT.into(),
            version: VERSION,
            wants: self.wants().to_string(),
            shaping_gamma: self.options.shaping_gamma,
            columns: self.columns.names.clone(),
            lanes: self.lanes.clone(),
            closed: self.closed.clone(),
            trace: self.trace(TRACE_LEN),
        };
        serde_json::to_string(&saved).expect("every map in the state has text keys")
    }

    /// Reads what [`Drive::save`] wrote.
    pub fn load(
        json: &str,
        imagination: Option<std::sync::Arc<dyn Imagine>>,
    ) -> Result<Self, Error> {
        let damaged =
            |cause: serde_json::Error| Error::State(format!("it is damaged or foreign ({cause})"));
        let Header { format, version } = serde_json::from_str(json).map_err(damaged)?;
        if format != FORMAT {
            return Err(Error::State(format!(
                "its format is {format:?}, not {FORMAT:?}"
            )));
        }
        if version != VERSION {
            let cause =
                format!("it has version {version}, and this release reads {VERSION}; upgrade iga");
            return Err(Error::State(cause));
        }
        let saved: Saved = serde_json::from_str(json).map_err(damaged)?;
        let options = Options {
            shaping_gamma: saved.shaping_gamma,
            imagination,
        };
        let mut drive = Self::with_options(Wants::parse_saved(&saved.wants)?, 0, options)?;
        if !saved.lanes.iter().all(|lane| lane.life.fits(&drive.plan)) {
            return Err(Error::State("its lives do not match its wants".into()));
        }

        drive.open_lanes = saved
            .lanes
            .iter()
            .filter(|lane| lane.life.is_open())
            .count();
        let ceilings = saved.lanes.iter().flat_map(|lane| &lane.life.ceilings);
        drive.scratch.lowest_ceiling = ceilings
            .copied()
            .fold(drive.scratch.lowest_ceiling, f64::min);
        drive.columns = Columns::new(saved.columns, &drive.plan);
        (drive.lanes, drive.closed, drive.trace) =
            (saved.lanes, saved.closed, Trace::new(saved.trace));
        Ok(drive)
    }

    /// Appends all that a lane's future pay depends on, and no more.
    ///
    /// Equal keys promise equal pay for equal readings from here on. Finished
    /// wants and clocks that cannot matter are left out, so that loops close.
    pub fn state_key(&self, lane: usize, key: &mut Vec<u8>) {
        let (plan, life) = (&*self.plan, &self.lanes[lane].life);
        let number = |key: &mut Vec<u8>, value: f64| key.extend(value.to_le_bytes());
        key.push(life.phase as u8);
        for (want, (entry, account)) in plan.entries.iter().zip(&life.accounts).enumerate() {
            key.extend([
                account.side as u8,
                u8::from(account.done),
                u8::from(account.register == Register::Held),
            ]);
            if let Term::Ground(ground) = entry.term {
                if account.done {
                    continue;
                }
                let confirm = plan.grounds[ground].confirm;
                if confirm > 1 {
                    key.extend(life.readings_kept(confirm).to_le_bytes());
                }
                for mark in &life.marks[plan.grounds[ground].marks()] {
                    number(key, mark.origin);
                    number(key, mark.best);
                }
            }
            for signal in plan.signals_of(want) {
                number(key, life.signals[signal]);
                number(key, life.signals[plan.signals.root(signal)]);
                let window = &life.history[plan.signals.window(plan.signals.untotalled(signal))];
                let oldest = (life.step as usize + 1) % window.len().max(1);
                window[oldest..]
                    .iter()
                    .chain(&window[..oldest])
                    .for_each(|&it| number(key, it));
                number(key, life.signals[plan.signals.untotalled(signal)]);
            }
            if !entry.renews || self.options.imagination.is_some() {
                let is_held = account.register == Register::Held;
                let left = if is_held {
                    account.deadline.saturating_sub(life.step)
                } else {
                    0
                };
                let ahead = life
                    .accounts
                    .iter()
                    .filter(|other| other.timed_out < account.timed_out);
                key.extend(
                    [left, ahead.count() as u64]
                        .into_iter()
                        .flat_map(u64::to_le_bytes),
                );
            }
        }
    }
}

/// JSON writes NaN, which marks an unknown signal, as null.
pub(crate) fn number<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(source)?.unwrap_or(f64::NAN))
}

pub(crate) fn numbers<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<f64>, D::Error> {
    let values = Vec::<Option<f64>>::deserialize(source)?;
    Ok(values
        .into_iter()
        .map(|value| value.unwrap_or(f64::NAN))
        .collect())
}
