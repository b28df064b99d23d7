//! Nanoseconds for one lane's step, audit included: `cargo bench -p iga-drive`.

use std::hint::black_box;
use std::time::Instant;

use iga_drive::{Drive, Ending, Wants};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const LIFE: usize = 500;
const READINGS: usize = 4_000_000;

/// One life for each lane. Batteries drain unevenly and recharge; boxes come one step in `rarity`.
fn lives(lanes: usize, pairs: usize, rarity: u32) -> Vec<Vec<f64>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut charging = vec![false; lanes * pairs];
    let mut row: Vec<f64> = (0..lanes * pairs)
        .flat_map(|_| [rng.random_range(0.3..1.0), 0.0])
        .collect();
    let advance = |_| {
        for (pair, charging) in row.chunks_mut(2).zip(&mut charging) {
            *charging = pair[0] < if *charging { 0.9 } else { 0.2 };
            pair[0] += rng.random_range(0.0..0.01) * if *charging { 4.0 } else { -1.0 };
            pair[1] += f64::from(rng.random_ratio(1, rarity));
        }
        row.clone()
    };
    (0..=LIFE).map(advance).collect()
}

fn nanoseconds(lanes: usize, pairs: usize, rarity: u32) -> f64 {
    let pair = |at| format!("keep battery{at} above 0.3 restore to 0.8\ngrow boxes{at}\n");
    let wants =
        Wants::parse(&(0..pairs).map(pair).collect::<String>()).expect("the wants are fixed");
    let mut drive = Drive::new(wants, lanes).expect("the wants are fixed");
    let rows = lives(lanes, pairs, rarity);
    let (going, ended) = (vec![None; lanes], vec![Some(Ending::TimeOut); lanes]);
    let mut pay = vec![0.0; lanes];
    let repeats = READINGS.div_ceil(LIFE * lanes * pairs);
    let time = |_| {
        let start = Instant::now();
        for _ in 0..repeats {
            for (lane, first) in rows[0].chunks(2 * pairs).enumerate() {
                drive
                    .begin(lane, Some(first))
                    .expect("the readings are finite");
            }
            for (step, row) in rows.iter().enumerate().skip(1) {
                let endings = if step == LIFE { &ended } else { &going };
                drive
                    .step_all(row, endings, &mut pay)
                    .expect("the readings are finite");
                black_box(&pay);
            }
        }
        start.elapsed().as_secs_f64() * 1e9 / (repeats * LIFE * lanes) as f64
    };
    let mut times: Vec<f64> = (0..5).map(time).collect();
    assert!(drive.audit().ok());
    times.sort_by(f64::total_cmp);
    times[2]
}

fn main() {
    println!(
        "{:>6} {:>6} {:>22} {:>10}",
        "wants", "lanes", "new best, one step in", "ns a step"
    );
    for (pairs, lanes, rarity) in [
        (1, 1, 20),
        (1, 64, 20),
        (1, 1024, 20),
        (1, 4096, 20),
        (1, 1024, 1),
        (10, 64, 20),
        (500, 4, 20),
    ] {
        println!(
            "{:>6} {lanes:>6} {rarity:>22} {:>10.1}",
            2 * pairs,
            nanoseconds(lanes, pairs, rarity)
        );
    }
}
