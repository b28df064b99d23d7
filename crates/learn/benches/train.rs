//! Times training on Crafter's own reward, with the default settings.
//!
//! `cargo bench -p iga-learn --bench train` prints a table. Given
//! `-- CASE THREADS STEPS`, it prints that one row.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use iga_learn::{Settings, Trainer};
use iga_worlds::{Crafter, Pool};

type Outcome = Result<(), Box<dyn Error + Send + Sync>>;

const CASES: [(&str, u64); 3] = [
    ("symbols", 1_000_000),
    ("pooled", 1_000_000),
    ("pixels", 100_000),
];

fn run(case: &str, threads: usize, steps: u64) -> Outcome {
    let world = match case {
        "symbols" => Crafter::new(),
        "pooled" => Crafter::new().pooled(Arc::new(Pool::new(256, 0))),
        "pixels" => Crafter::with_pixels(),
        _ => return Err(format!("no case named {case}; choose symbols, pooled or pixels").into()),
    };
    let settings = Settings::default();
    let mut trainer = Trainer::new(vec![world; settings.worlds], settings, 0, steps)?;
    let mut late = Vec::new();
    let start = Instant::now();
    while !trainer.is_done() {
        let lives = trainer.iterate()?.lives;
        if trainer.steps() > steps / 3 * 2 {
            late.extend(lives.iter().map(|life| life.measures[0]));
        }
    }
    let speed = trainer.steps() as f64 / start.elapsed().as_secs_f64();
    let achievements = late.iter().sum::<f64>() / late.len() as f64;
    println!("{case:8} {threads:7} {steps:9} {speed:9.0} {achievements:12.1}");
    Ok(())
}

fn on_threads(case: &str, threads: usize, steps: u64) -> Outcome {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()?;
    pool.install(|| run(case, threads, steps))
}

fn main() -> Outcome {
    println!("case     threads     steps   steps/s achievements");
    let arguments: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    if let [case, threads, steps] = &arguments[..] {
        return on_threads(case, threads.parse()?, steps.parse()?);
    }
    for (case, steps) in CASES {
        for threads in [1, 2] {
            on_threads(case, threads, steps)?;
        }
    }
    Ok(())
}
