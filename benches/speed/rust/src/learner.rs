//! Training, and the processor's peak that it is set against.

use std::hint::black_box;
use std::path::PathBuf;

use iga::imagination::{Agent, Preset};
use iga::learn::{Settings, Trainer};
use iga::worlds::{Options, World, make_many};
use iga::{Driven, Wants};
use pulp::{Arch, Simd, WithSimd};
use serde::Deserialize;

use crate::timing::{Bench, Fallible};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    world: String,
    steps: u64,
    threads: usize,
    wants: Option<PathBuf>,
    #[serde(default)]
    options: Options,
    #[serde(default)]
    settings: Settings,
}

pub fn train(bench: Bench, request: &Request) -> Fallible<f64> {
    let text = request.wants.as_ref().map(std::fs::read_to_string);
    let wants = text.transpose()?.as_deref().map(Wants::parse).transpose()?;
    let paid = |world| -> Fallible<Box<dyn World>> {
        Ok(match &wants {
            Some(wants) => Box::new(Driven::new(world, wants)?),
            None => world,
        })
    };
    let learn = || {
        let settings = request.settings.clone();
        let worlds = make_many(&request.world, &request.options, settings.worlds)?;
        let worlds = worlds.into_iter().map(paid).collect::<Fallible<_>>()?;
        let mut trainer = Trainer::new(worlds, settings, bench.seed, request.steps)?;
        while !trainer.is_done() {
            trainer.iterate()?;
        }
        Ok(())
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(request.threads);
    pool.build()?.install(|| bench.time(learn))
}

pub fn imagine(bench: Bench, world: &str, steps: u64) -> Fallible<f64> {
    let preset = Preset::named(world)?;
    bench.time(|| {
        let worlds = preset.worlds(preset.settings.learner.worlds);
        let (frozen, settings) = (preset.frozen.clone(), preset.settings.clone());
        let mut agent = Agent::new(worlds, frozen, settings, bench.seed, steps)?;
        while !agent.is_done() {
            agent.iterate()?;
        }
        Ok(())
    })
}

/// Seconds for one multiply or add, when the processor does nothing else.
pub fn peak(bench: Bench) -> Fallible<f64> {
    let mut operations = 0;
    let seconds = bench.time(|| {
        operations = Arch::new().dispatch(MultiplyAdds);
        Ok(())
    })?;
    Ok(seconds / operations as f64)
}

/// Enough independent chains to fill the pipelines, and few enough to stay in registers.
struct MultiplyAdds;

impl WithSimd for MultiplyAdds {
    /// How many operations were done.
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> usize {
        const CHAINS: usize = 12;
        const LENGTH: usize = 50_000;
        let half = black_box(simd.splat_f32s(0.5));
        let mut sums = black_box([half; CHAINS]);
        for _ in 0..LENGTH {
            for sum in &mut sums {
                *sum = simd.mul_add_e_f32s(*sum, half, half);
            }
        }
        black_box(sums);
        2 * S::F32_LANES * CHAINS * LENGTH
    }
}
