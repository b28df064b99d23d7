//! Sets the arrivals that instruments report against those that really happened.

use std::collections::HashMap;

use iga_drive::{Drive, EventKind, TRACE_LEN, Wants};

use crate::{Error, Measures};

const FIGURES: [&str; 3] = ["arrivals", "false_arrivals", "missed_arrivals"];
const WANTS_ARRIVED: &str = "wants_arrived";

#[derive(Clone, Copy, Default)]
struct Count {
    read: usize,
    real: usize,
    matched: usize,
}

impl Count {
    /// Adds [`FIGURES`] with this ending. A share of no arrivals is left out, so it passes no gate.
    fn report(self, ending: &str, measures: &mut Measures) {
        let unmatched = |all: usize| (all > 0).then(|| (all - self.matched) as f64 / all as f64);
        let values = [
            Some(self.real as f64),
            unmatched(self.read),
            unmatched(self.real),
        ];
        for (figure, value) in FIGURES.into_iter().zip(values) {
            measures.extend(value.map(|value| (format!("{figure}{ending}"), value)));
        }
    }
}

/// The arrivals of two drives with the same wants: one on readings, and one on the truth.
pub(super) struct Arrivals {
    names: Vec<String>,
    /// Each want's place, by its line as the trace gives it.
    places: HashMap<String, usize>,
    /// For each want, the steps of this life at which it arrived in each drive.
    steps: Vec<[Vec<u64>; 2]>,
    counts: Vec<Count>,
    within: u64,
}

impl Arrivals {
    /// Two arrivals of a want are the same one if they are at most `within` steps apart.
    pub fn new(wants: &Wants, within: u64) -> Self {
        Self {
            names: wants.names(),
            places: wants.iter().map(ToString::to_string).zip(0..).collect(),
            steps: vec![Default::default(); wants.len()],
            counts: vec![Count::default(); wants.len()],
            within,
        }
    }

    pub fn measure_names(wants: &Wants) -> Vec<String> {
        let endings = wants.names().into_iter().map(|name| format!(".{name}"));
        let figures = |ending| FIGURES.map(|figure| format!("{figure}{ending}"));
        (endings.chain([String::new()]).flat_map(figures))
            .chain([WANTS_ARRIVED.into()])
            .collect()
    }

    /// Notes what arrived on the step that both drives have just paid.
    pub fn note(&mut self, drives: &[Drive; 2]) -> Result<(), Error> {
        for (side, drive) in drives.iter().enumerate() {
            let step = drive.life_steps(0);
            // A life begins with an event at step 0, so an earlier step is always there to find.
            let recent = (0..=TRACE_LEN.ilog2())
                .map(|power| drive.trace(1 << power))
                .find(|events| events.first().is_some_and(|it| it.step != step))
                .ok_or_else(|| {
                    Error::Refused(format!(
                        "one step made {TRACE_LEN} events or more; check fewer wants in each arm"
                    ))
                })?;
            for event in recent.iter().rev().take_while(|it| it.step == step) {
                if let (EventKind::Arrived | EventKind::Restored | EventKind::Mended, Some(want)) =
                    (event.kind, &event.want)
                {
                    self.steps[self.places[want]][side].push(step);
                }
            }
        }
        Ok(())
    }

    /// Pairs off the life's arrivals. Each has at most one partner.
    pub fn end_life(&mut self) {
        for ([read, real], count) in self.steps.iter_mut().zip(&mut self.counts) {
            count.read += read.len();
            count.real += real.len();
            let mut unpaired = real.drain(..).peekable();
            for step in read.drain(..) {
                while (unpaired.next_if(|&it| step.saturating_sub(it) > self.within)).is_some() {}
                let partner = unpaired.next_if(|it| it.abs_diff(step) <= self.within);
                count.matched += usize::from(partner.is_some());
            }
        }
    }

    pub fn measures(&self) -> Measures {
        let arrived = self.counts.iter().filter(|count| count.real > 0).count();
        let mut measures = Measures::from([(WANTS_ARRIVED.into(), arrived as f64)]);
        let mut all = Count::default();
        for (count, name) in self.counts.iter().zip(&self.names) {
            count.report(&format!(".{name}"), &mut measures);
            all.read += count.read;
            all.real += count.real;
            all.matched += count.matched;
        }
        all.report("", &mut measures);
        measures
    }
}
