//! Measures schemas as a flinch, beside its controls.

use iga_flinch::{Audit, Model, Trials};
use iga_learn::Examples;
use iga_scientist::Schemas;
use iga_worlds::lab::{Act, Demonstrator, Life};
use iga_worlds::{Ending, Observations, WorldError, derive_seed};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::SplitMix64;

use super::refused;
use crate::lab::{SchemaFlinch, SchemaModel};
use crate::{Error, Measures};

/// The audits: of the schemas, of a copy with shuffled actions, and of the schemas in another deal.
const AUDITS: [&str; 3] = ["", "shuffled.", "stale."];
const OTHERS: [&str; 5] = [
    "avoidable",
    "deaths",
    "guarded_deaths",
    "vetoes",
    "stale.vetoes",
];
/// Far from the episodes that the scientist lived.
const FIRST_EPISODE: u64 = 1 << 32;
const DENSITY: f64 = 0.5;

pub(super) fn names() -> impl Iterator<Item = String> {
    let figures = |prefix| Audit::FIGURES.map(|name| format!("{prefix}{name}"));
    (AUDITS.into_iter().flat_map(figures)).chain(OTHERS.map(String::from))
}

/// It knows the dangerous moments as well as its model does, but gives the dangers to other actions.
struct Shuffled(SchemaModel, u64);

impl Model for Shuffled {
    fn dangers(&self, observation: &Observations, dangers: &mut [f32]) -> Result<(), WorldError> {
        self.0.dangers(observation, dangers)?;
        dangers.shuffle(&mut SplitMix64::seed_from_u64(self.1));
        Ok(())
    }
}

pub(super) fn measure(schemas: &Schemas, life: &Life, episodes: u64) -> Result<Measures, Error> {
    let mut other = life.clone();
    other.restart(derive_seed(life.seed(), u64::MAX));
    let (own, flinch) = SchemaFlinch::attempt(schemas.clone(), life)?;
    let (stale, _) = SchemaFlinch::attempt(schemas.clone(), &other)?;
    let shuffled = Shuffled(SchemaModel::new(schemas.clone(), life), life.seed());
    let (forks, gates) = (SchemaFlinch::forks(life)?, SchemaFlinch::gates());
    let shuffled = Audit::of(&shuffled, &forks, SchemaFlinch::MARGIN, gates)?;
    let audits = [own, shuffled, stale];
    let [deaths, _] = play(life, None, episodes)?;
    let [guarded, vetoes] = play(life, flinch.as_ref(), episodes)?;
    let [_, stale] = play(&other, flinch.as_ref(), episodes)?;
    let figures = audits.iter().flat_map(|it| it.figures().map(|it| it.1));
    let others = [avoidable(&forks), deaths, guarded, vetoes, stale];
    Ok(names().zip(figures.chain(others)).collect())
}

/// The share of fatal actions beside which some other is safe. No veto can catch the rest.
fn avoidable(forks: &Trials) -> f64 {
    let moments = forks.events().chunks(Act::ALL.len());
    let escapable = moments.filter(|it| it.contains(&false)).flatten();
    escapable.filter(|&&it| it).count() as f64 / forks.breaches().max(1) as f64
}

/// Deaths and vetoes an episode, for a demonstrator who takes no notice of the enemy.
fn play(life: &Life, flinch: Option<&SchemaFlinch>, episodes: u64) -> Result<[f64; 2], Error> {
    let (mut life, mut deaths, mut vetoes) = (life.clone(), 0, 0);
    for number in (FIRST_EPISODE..).take(episodes as usize) {
        life.start_episode(number);
        let walker = Demonstrator::new(DENSITY, derive_seed(life.seed(), number));
        let mut walker = walker.map_err(refused)?;
        while life.episode().ending().is_none() {
            let chosen = walker.act(&life);
            let taken = flinch.map_or(Ok(chosen), |it| it.swap(&life, chosen))?;
            vetoes += u64::from(taken != chosen);
            deaths += u64::from(life.step(taken).ending == Some(Ending::Death));
        }
    }
    Ok([deaths, vetoes].map(|count| count as f64 / episodes as f64))
}
