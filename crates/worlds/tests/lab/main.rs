//! The Lab's rules, levels and views.

mod confounders;
mod levels;
mod lives;
mod objects;
mod others;
mod rules;
mod views;

use iga_worlds::lab::{Act, Cell, Episode, Level, Life, Settings};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

fn life(level: Level, seed: u64) -> Life {
    Life::new(&Settings::new(level), seed).unwrap()
}

/// A drawn scene, with `k`ey, `l`antern, `p`ebble, `b`lock, l`u`re and `s`witch.
fn stage(drawing: &str) -> Episode {
    life(Level::L4, 0).stage(drawing).unwrap()
}

/// Acts as signs: `> v < ^` move, `+` picks up, `-` puts down, `u` uses, `.` waits, `!` pushes.
fn acts(signs: &str) -> Vec<Act> {
    let act = |sign| Act::ALL[">v<^+-u.!".find(sign).unwrap()];
    signs.chars().map(act).collect()
}

fn after(episode: &Episode, signs: &str) -> Episode {
    let mut fork = episode.clone();
    fork.play(&acts(signs));
    fork
}

fn at(x: usize, y: usize) -> Cell {
    Cell::new(x, y)
}

fn random_ids(seed: u64) -> impl Iterator<Item = usize> {
    let mut dice = SplitMix64::seed_from_u64(seed);
    std::iter::repeat_with(move || dice.random_range(0..Act::ALL.len()))
}

/// The first episodes of `count` lives.
fn lives(settings: &Settings, count: u64) -> impl Iterator<Item = Life> {
    (0..count).map(|seed| Life::new(settings, seed).unwrap())
}
