//! A world in which it is known what the agent causes, what drives itself and what is noise.

use iga_worlds::{
    Action, ActionSpace, Ending, Field, Layout, Observation, Spec, Step, World, WorldError,
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub const ACTIONS: [&str; 8] = ["wait", "on", "back", "press", "dig", "swat", "wave", "sip"];
pub const PLACE: usize = 0;
pub const LAMP: usize = 1;
pub const CLOCK: usize = 2;
pub const STATIC: usize = 3;
pub const BELL: usize = 4;
pub const FLY: usize = 5;
pub const FLASK: usize = 6;
pub const COINS: usize = 7;

pub fn action(name: &str) -> usize {
    ACTIONS.iter().position(|&it| it == name).unwrap()
}

/// Caused: `press` works the lamp, `dig` finds a coin at place 2, `sip` empties the flask and
/// kills, and `swat` gets the fly. The fly also leaves by itself, except at place 4.
///
/// Not caused: the clock turns, the static is random, and the bell rings after both show 1.
#[derive(Clone)]
pub struct Shed {
    spec: Spec,
    symbols: [u8; 8],
    steps: u32,
    dice: Xoshiro256PlusPlus,
    /// Lives with these seeds have a lamp that does not answer.
    pub is_broken: fn(u64) -> bool,
    seed: u64,
}

impl Shed {
    pub fn new() -> Self {
        Self {
            spec: Spec {
                layout: Layout {
                    symbols: vec![5, 2, 4, 6, 2, 2, 2, 200],
                    ..Layout::default()
                },
                actions: ActionSpace::Discrete(ACTIONS.map(String::from).into()),
                senses: vec!["purse".into()],
                measures: Vec::new(),
            },
            symbols: [0; 8],
            steps: 0,
            dice: Xoshiro256PlusPlus::seed_from_u64(0),
            is_broken: |_| false,
            seed: 0,
        }
    }
}

impl World for Shed {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        (self.symbols, self.steps, self.seed) = ([0; 8], 0, seed);
        self.dice = Xoshiro256PlusPlus::seed_from_u64(seed);
        Ok(())
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        let (before, now, dice) = (self.symbols, &mut self.symbols, &mut self.dice);
        let is_restless = before[FLY] == 0 || before[PLACE] != 4;
        now[FLY] ^= u8::from(dice.random_bool(0.5) && is_restless);
        now[BELL] = u8::from(before[CLOCK] == 1 && before[STATIC] == 1);
        now[CLOCK] = (before[CLOCK] + 1) % 4;
        now[STATIC] = dice.random_range(0..6);
        match ACTIONS[action.index(ACTIONS.len())?] {
            "on" => now[PLACE] = (before[PLACE] + 1) % 5,
            "back" => now[PLACE] = (before[PLACE] + 4) % 5,
            "press" if !(self.is_broken)(self.seed) => now[LAMP] ^= 1,
            "dig" if before[PLACE] == 2 => now[COINS] += 1,
            "swat" if before[FLY] == 1 => now[FLY] = 0,
            "sip" => now[FLASK] = 1,
            _ => {}
        }
        self.steps += 1;
        let ending = match now[FLASK] {
            1 => Some(Ending::Death),
            _ => (self.steps == 150).then_some(Ending::TimeOut),
        };
        // Whatever read this reward would come to grief.
        let reward = f64::NAN;
        Ok(Step { reward, ending })
    }

    fn observe(&self, observation: Observation<'_>) {
        observation.symbols.copy_from_slice(&self.symbols);
    }

    fn sense(&self, readings: &mut [f64]) -> bool {
        readings[0] = self.symbols[COINS].into();
        true
    }

    fn legend(&self) -> Vec<Field> {
        let digits = ["0", "1", "2", "3", "4", "5"];
        vec![
            Field::new("place", [PLACE], &digits[..5]),
            Field::new("lamp", [LAMP], &["dark", "light"]),
            Field::new("clock", [CLOCK], &digits[..4]),
            Field::new("static", [STATIC], &digits),
            Field::new("bell", [BELL], &["still", "ringing"]),
            Field::new("air", [FLY], &["nothing", "fly"]),
            Field::new("flask", [FLASK], &["poison", "nothing"]),
            Field::new("coins", [COINS], &[]),
        ]
    }
}
