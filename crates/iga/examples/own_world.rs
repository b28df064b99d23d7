//! Trains an agent on wants in a world of your own.
//!
//! A courier carries parcels from one end of a corridor to the other, on a
//! battery that charges only at the start. Nothing here defines a reward.
//!
//! Run it with `cargo run --release --example own_world`.

use iga::learn::{Life, Settings, Trainer};
use iga::worlds::{
    Action, ActionSpace, Ending, Layout, Observation, Spec, Step, World, WorldError,
};
use iga::{Driven, Wants};

const WANTS: &str = "
keep battery above 0.3 worst 0
grow delivered";
const LAST_CELL: u8 = 4;
const FULL: u8 = 30;
const SHIFT: u32 = 100;

#[derive(Clone, Copy, Default)]
struct Courier {
    cell: u8,
    spent: u8,
    is_loaded: bool,
    delivered: u32,
    clock: u32,
}

struct Corridor {
    spec: Spec,
    courier: Courier,
}

impl Corridor {
    fn new() -> Self {
        let spec = Spec {
            layout: Layout {
                symbols: vec![u16::from(LAST_CELL) + 1, 2],
                numbers: 1,
                image: None,
            },
            actions: ActionSpace::Discrete(["left", "right", "charge"].map(String::from).into()),
            senses: ["battery", "delivered"].map(String::from).into(),
            measures: vec!["delivered".into()],
        };
        let courier = Courier::default();
        Self { spec, courier }
    }

    fn battery(&self) -> f32 {
        f32::from(FULL - self.courier.spent) / f32::from(FULL)
    }
}

impl World for Corridor {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, _seed: u64) -> Result<(), WorldError> {
        self.courier = Courier::default();
        Ok(())
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        let courier = &mut self.courier;
        (courier.clock, courier.spent) = (courier.clock + 1, courier.spent + 1);
        match action.index(3)? {
            0 => courier.cell = courier.cell.saturating_sub(1),
            1 => courier.cell = LAST_CELL.min(courier.cell + 1),
            _ if courier.cell == 0 => courier.spent = 0,
            _ => {}
        }
        match courier.cell {
            0 => courier.is_loaded = true,
            LAST_CELL => courier.delivered += u32::from(std::mem::take(&mut courier.is_loaded)),
            _ => {}
        }
        let death = (courier.spent == FULL).then_some(Ending::Death);
        let ending = death.or((courier.clock == SHIFT).then_some(Ending::TimeOut));
        Ok(Step {
            reward: 0.0,
            ending,
        })
    }

    fn observe(&self, observation: Observation<'_>) {
        let symbols = [self.courier.cell, self.courier.is_loaded.into()];
        observation.symbols.copy_from_slice(&symbols);
        observation.numbers[0] = self.battery();
    }

    fn sense(&self, readings: &mut [f64]) -> bool {
        readings.copy_from_slice(&[self.battery().into(), self.courier.delivered.into()]);
        true
    }

    fn measure(&self, measures: &mut [f64]) {
        measures[0] = self.courier.delivered.into();
    }
}

/// Every life of one training, in order.
fn train() -> Result<Vec<Life>, WorldError> {
    let (wants, settings) = (Wants::parse(WANTS)?, Settings::default());
    let worlds = (0..settings.worlds).map(|_| Driven::new(Corridor::new(), &wants));
    let mut trainer = Trainer::new(worlds.collect::<Result<_, _>>()?, settings, 0, 300_000)?;
    let mut lives = Vec::new();
    while !trainer.is_done() {
        lives.extend(trainer.iterate()?.lives);
    }
    Ok(lives)
}

/// Parcels a life, and the share of lives that ended on a flat battery.
fn judge(lives: &[Life]) -> (f64, f64) {
    let mean = |of: fn(&Life) -> f64| lives.iter().map(of).sum::<f64>() / lives.len() as f64;
    (
        mean(|life| life.measures[0]),
        mean(|life| (life.ending == Ending::Death).into()),
    )
}

fn main() -> Result<(), WorldError> {
    let lives = train()?;
    for (when, lives) in [
        ("first", &lives[..100]),
        ("last", &lives[lives.len() - 100..]),
    ] {
        let (parcels, flat) = judge(lives);
        println!(
            "{when} 100 lives: {parcels:.1} parcels each, {:.0}% ran flat",
            100.0 * flat
        );
    }
    Ok(())
}

#[test]
fn the_courier_learns_to_deliver_and_to_charge() -> Result<(), WorldError> {
    let lives = train()?;
    let (before, after) = (judge(&lives[..100]), judge(&lives[lives.len() - 100..]));
    assert!(before.0 < 3.0 && before.1 > 0.3, "{before:?}");
    assert!(after.0 > 10.0 && after.1 < 0.05, "{after:?}");
    Ok(())
}
