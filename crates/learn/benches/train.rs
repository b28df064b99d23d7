//! Times training on Crafter's own reward, with the default settings.
//!
//! `cargo bench -p iga-learn --bench train` prints a table. Given
//! `-- CASE THREADS STEPS`, it prints that one row. Achievements are the mean
//! over the last third of the run.

use std::sync::Arc;
use std::time::Instant;

use iga_learn::{Settings, Trainer};
use iga_worlds::{Action, Crafter, Observation, Pool, Spec, Step, World, WorldError};

type Outcome = Result<(), WorldError>;

const CASES: [(&str, u64); 4] = [
    ("symbols", 2_000_000),
    ("pooled", 2_000_000),
    ("agenda", 2_000_000),
    ("pixels", 100_000),
];

/// Crafter with 80 numbers that are mostly zero, as a drive's agenda is.
#[derive(Clone)]
struct WithAgenda(Crafter, Spec);

impl WithAgenda {
    fn new() -> Self {
        let world = Crafter::new();
        let mut spec = world.spec().clone();
        spec.layout.numbers = 80;
        Self(world, spec)
    }
}

impl World for WithAgenda {
    fn spec(&self) -> &Spec {
        &self.1
    }
    fn reset(&mut self, seed: u64) -> Result<(), WorldError> {
        self.0.reset(seed)
    }
    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        self.0.step(action)
    }
    fn observe(
        &self,
        Observation {
            symbols,
            numbers,
            pixels,
        }: Observation<'_>,
    ) {
        self.0.observe(Observation {
            symbols,
            numbers: &mut [],
            pixels,
        });
        numbers.fill(0.0);
        for (group, &counter) in numbers.chunks_mut(10).zip(symbols.iter().rev()) {
            group[usize::from(counter)] = 0.5;
        }
    }
    fn sense(&self, readings: &mut [f64]) -> bool {
        self.0.sense(readings)
    }
    fn measure(&self, measures: &mut [f64]) {
        self.0.measure(measures);
    }
}

fn train(world: impl World + Clone, steps: u64) -> Outcome {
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
    println!("{speed:9.0} {achievements:12.1}");
    Ok(())
}

fn row(case: &str, threads: usize, steps: u64) -> Outcome {
    print!("{case:8} {threads:7} {steps:9} ");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build()?.install(|| match case {
        "symbols" => train(Crafter::new(), steps),
        "pooled" => train(Crafter::new().pooled(Arc::new(Pool::new(256, 0))), steps),
        "agenda" => train(WithAgenda::new(), steps),
        "pixels" => train(Crafter::with_pixels(), steps),
        _ => Err(format!(
            "no case named {case}; choose from {:?}",
            CASES.map(|case| case.0)
        )
        .into()),
    })
}

fn main() -> Outcome {
    println!("case     threads     steps   steps/s achievements");
    let arguments: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    if let [case, threads, steps] = &arguments[..] {
        return row(case, threads.parse()?, steps.parse()?);
    }
    for (case, steps) in CASES {
        for threads in [1, 2] {
            row(case, threads, steps)?;
        }
    }
    Ok(())
}
