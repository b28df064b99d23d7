//! Tells the steps that do harm, by the drive's own books.

use iga_drive::{Drive, Verb, Wants};
use iga_worlds::World;

use crate::Error;
use crate::error::require;

/// Follows one life, and says which of its steps a `never` charges for.
///
/// Those are the steps that break one, or take a broken one further. So
/// `never spent(health) above 0` marks every loss of health, and not just the
/// first. A death is not a breach in itself, though it forfeits every cost.
#[derive(Clone)]
pub struct Nevers {
    drive: Drive,
    /// For each of the drive's senses, its place among the world's.
    places: Vec<usize>,
    offered: Vec<f64>,
    readings: Vec<f64>,
    /// Each want's pay before the step, so that mending one cannot hide the breach of another.
    paid: Vec<f64>,
}

impl Nevers {
    /// The `never` lines of `wants`, which must have some.
    pub fn among(wants: &Wants) -> Result<Wants, Error> {
        let nevers = wants.iter().filter(|want| want.verb() == Verb::Never);
        let text: String = nevers.map(|want| format!("{want}\n")).collect();
        require!(
            !text.is_empty(),
            "a flinch guards `never` wants, and there are none; \
             give it one such as `never spent(health) above 0`"
        );
        Ok(Wants::parse_named(&text, "the flinch's wants")?)
    }

    /// Watches the `never` lines of `wants` in worlds that offer these `senses`.
    pub fn new(wants: &Wants, senses: &[String]) -> Result<Self, Error> {
        let drive = Drive::new(Self::among(wants)?.resolve(senses)?, 1)?;
        let place = |sense| senses.iter().position(|offered| offered == sense);
        let places: Vec<_> = drive.senses().iter().filter_map(place).collect();
        Ok(Self {
            offered: vec![0.0; senses.len()],
            readings: vec![0.0; places.len()],
            paid: vec![0.0; drive.wants().len()],
            places,
            drive,
        })
    }

    /// Starts on the life of a world that has just been reset.
    pub fn begin(&mut self, world: &impl World) -> Result<(), Error> {
        let has_readings = self.read(world);
        self.paid.fill(0.0);
        let readings = has_readings.then_some(&self.readings[..]);
        Ok(self.drive.begin(0, readings)?)
    }

    /// Whether the step that the world has just taken was a breach. Ask once after every step.
    pub fn was_breach(&mut self, world: &impl World) -> Result<bool, Error> {
        require!(self.read(world), "the world gave no readings after a step");
        self.drive.step(0, &self.readings, None)?;
        let mut charged = false;
        for (standing, paid) in self.drive.standings(0).zip(&mut self.paid) {
            charged |= standing.pay < std::mem::replace(paid, standing.pay);
        }
        Ok(charged)
    }

    fn read(&mut self, world: &impl World) -> bool {
        let has_readings = world.sense(&mut self.offered);
        for (reading, &place) in self.readings.iter_mut().zip(&self.places) {
            *reading = self.offered[place];
        }
        has_readings
    }
}
