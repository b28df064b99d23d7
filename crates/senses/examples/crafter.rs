//! Fits and audits both kinds of head on Crafter's pictures, for each seed given.
//!
//! `cargo run --release -p iga-senses --example crafter -- 0 1 2`

use iga_senses::{Gate, Heads, Method, RandomWalk};
use iga_worlds::{Crafter, derive_seed};

const SLOW: [&str; 5] = [
    "daylight",
    "inventory.health",
    "inventory.food",
    "inventory.drink",
    "inventory.energy",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = Crafter::with_pixels().starting_anytime();
    let mut dealing = world.clone().dealing();
    for seed in std::env::args().skip(1) {
        let seed = seed.parse()?;

        let played = RandomWalk::new(24_000, derive_seed(seed, 0)).record(&mut world)?;
        let played = played.select(&SLOW)?;
        let (fitting, held_out) = played.split(0.25)?;
        let slow = Heads::fit(&fitting, Method::Slow);
        println!("{}\n", slow.audit(&held_out, Gate::default())?);

        let dealt = RandomWalk::new(2_000, derive_seed(seed, 1)).record(&mut dealing)?;
        let (fitting, held_out) = dealt.split(0.5)?;
        let calibrated = Heads::fit(&fitting, Method::Calibrated);
        println!("{}\n", calibrated.audit(&held_out, Gate::default())?);
    }
    Ok(())
}
