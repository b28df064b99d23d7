//! One band's held target, with its IOU and the pay for nearing it.
//!
//! A hold pays the fall in a potential that is fixed when it is committed, in the
//! drive's whole ticks. So it pays exactly `weight × (first distance − last distance)`.

use std::ops::Range;

use iga_drive::in_whole_ticks;
use serde::{Deserialize, Serialize};

use crate::{Band, Claim, Error, Imagined, Pay, Perceived, distance};

/// What proposed a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The imagination head.
    Sample,
    /// A step from the present up the value's gradient.
    Gradient,
    /// A step on past a place that was new.
    Frontier,
}

/// A target, and what is known of it when it is committed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    /// The whole imagined point. Only its band's coordinates are measured.
    pub target: Imagined,
    /// What proposed it.
    pub source: Source,
    /// The claim made for it, which is dropped when the hold closes and is never paid.
    pub iou: Claim,
    /// Whether the cap let it in. Otherwise it guides, but neither pays nor teaches.
    pub admitted: bool,
}

/// Why a hold closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Closure {
    /// The world came within the arrival radius.
    Arrived,
    /// The window ran out.
    TimedOut,
    /// The life ended first.
    LifeEnded,
}

/// The account of a hold that is over.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Closed {
    /// What was held.
    pub hold: Hold,
    /// Why it closed.
    pub closure: Closure,
    /// How long it was held.
    pub steps: u32,
    /// Where it was committed.
    pub from: Vec<f32>,
    /// All the progress that it paid.
    pub paid: f64,
    /// What its two ends say that it should have paid.
    pub owed: f64,
    /// The most that it had paid at any step.
    pub peak: f64,
    /// The most that it could have paid.
    pub bound: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Open {
    hold: Hold,
    from: Vec<f32>,
    /// The potential at the last live reading.
    potential: f64,
    steps: u32,
    paid: f64,
    peak: f64,
}

/// Holds one target at a time.
///
/// A hold must be advanced in the latent that it was committed in, and panics at a narrower one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Register {
    slice: Range<usize>,
    window: u32,
    weight: f64,
    arrival: f64,
    open: Option<Open>,
}

impl Register {
    /// An empty register for a `band` whose coordinates begin at `start`.
    pub fn new(band: &Band, start: usize) -> Self {
        Self {
            slice: start..start + band.width,
            window: band.window,
            weight: band.weight,
            arrival: band.arrival,
            open: None,
        }
    }

    /// What is held now.
    pub fn hold(&self) -> Option<&Hold> {
        self.open.as_ref().map(|open| &open.hold)
    }

    /// The share of the window that is left; 0 if nothing is held.
    pub fn time_left(&self) -> f32 {
        (self.open.as_ref()).map_or(0.0, |open| 1.0 - open.steps as f32 / self.window as f32)
    }

    /// Writes the target over this band's coordinates, if there is one.
    pub fn write(&self, channels: &mut Imagined) {
        if let Some(hold) = self.hold() {
            let own = &hold.target.point()[self.slice.clone()];
            channels.point_mut()[self.slice.clone()].copy_from_slice(own);
        }
    }

    /// Takes up a target, which pays nothing. It is an error while another is held.
    pub fn commit(&mut self, hold: Hold, now: &Perceived) -> Result<(), Error> {
        if self.open.is_some() {
            let reason = "a target is already held; wait until it arrives or times out";
            return Err(Error::Refused(reason.into()));
        }
        let widths = [hold.target.point().len(), now.point().len()];
        if widths.iter().any(|&width| width < self.slice.end) {
            return Err(Error::Refused(format!(
                "the target and the present have {widths:?} coordinates, and the band needs {}",
                self.slice.end
            )));
        }
        self.open = Some(Open {
            potential: self.potential(self.gap(now.point(), &hold)),
            from: now.point().into(),
            hold,
            steps: 0,
            paid: 0.0,
            peak: 0.0,
        });
        Ok(())
    }

    /// Pays the progress of a step from `before` to `now`, and closes a hold that is over.
    pub fn advance(&mut self, before: &Perceived, now: &Perceived) -> (Pay, Option<Closed>) {
        let Some(hold) = self.hold() else {
            return (Pay::NOTHING, None);
        };
        let gap = self.gap(now.point(), hold);
        let potential = self.potential(gap);
        let pay = match hold.admitted {
            true => self.potential(self.gap(before.point(), hold)) - potential,
            false => 0.0,
        };
        let open = self.open.as_mut().expect("a hold was just seen");
        open.potential = potential;
        open.steps += 1;
        open.paid += pay;
        open.peak = open.peak.max(open.paid);
        let closed = if gap <= self.arrival {
            self.close(Closure::Arrived)
        } else if open.steps >= self.window {
            self.close(Closure::TimedOut)
        } else {
            None
        };
        (Pay(pay), closed)
    }

    /// Closes any hold at its last live reading, since the life ended at `last`. This pays nothing.
    pub fn settle(&mut self, last: &Perceived) -> Option<Closed> {
        match self.gap(last.point(), self.hold()?) <= self.arrival {
            true => self.close(Closure::Arrived),
            false => self.close(Closure::LifeEnded),
        }
    }

    fn close(&mut self, closure: Closure) -> Option<Closed> {
        let open = self.open.take()?;
        let bound = self.potential(self.gap(&open.from, &open.hold));
        Some(Closed {
            owed: match open.hold.admitted {
                true => bound - open.potential,
                false => 0.0,
            },
            hold: open.hold,
            closure,
            steps: open.steps,
            from: open.from,
            paid: open.paid,
            peak: open.peak,
            bound,
        })
    }

    fn gap(&self, point: &[f32], hold: &Hold) -> f64 {
        let slice = || self.slice.clone();
        distance(&point[slice()], &hold.target.point()[slice()])
    }

    fn potential(&self, gap: f64) -> f64 {
        in_whole_ticks(self.weight * gap)
    }
}
