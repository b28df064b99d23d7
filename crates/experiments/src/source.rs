//! Where worlds come from.

use iga_drive::Wants;
use iga_flinch::Study;
use iga_learn::Settings;
use iga_probes::Agent;
use iga_worlds::{World, WorldError};

use crate::lab::Kit;
use crate::{Error, Recipe};

/// The worlds that a run asks for.
#[derive(Clone, Copy, Debug)]
pub struct WorldRequest<'a> {
    /// The world's name, such as `crafter` or `gym:CartPole-v1`.
    pub name: &'a str,
    /// Its options.
    pub options: &'a toml::Table,
    /// The wants that will read it, for worlds that offer only the senses asked for.
    pub wants: Option<&'a Wants>,
    /// How many to make.
    pub count: usize,
}

/// Makes worlds by name. Python adds its own, and a Rust program may too.
pub trait WorldSource: Sync {
    /// Worlds that are ready for a reset.
    fn make(&self, request: WorldRequest<'_>) -> Result<Vec<Box<dyn World>>, WorldError>;

    /// How this world is trained unless the user says otherwise.
    fn recipe(&self, name: &str) -> Recipe {
        Recipe::new(name)
    }

    /// A new agent for the Lab, from its name in the form `MODULE:NAME`. `seed` is for its own draws.
    fn agent(&self, name: &str, _seed: u64) -> Result<Box<dyn Agent>, Error> {
        Err(Error::Refused(format!(
            "`{name}` is made by Python; install the `iga-drive` package and use its `iga` command"
        )))
    }

    /// How a flinch is fitted in this world unless the user says otherwise.
    fn study(&self, _name: &str) -> Study {
        Study::default()
    }
}

/// The worlds that are written in Rust.
#[derive(Clone, Copy, Debug)]
pub struct NativeWorlds;

impl WorldSource for NativeWorlds {
    fn make(&self, request: WorldRequest<'_>) -> Result<Vec<Box<dyn World>>, WorldError> {
        let WorldRequest {
            name,
            options,
            count,
            ..
        } = request;
        if name.starts_with("gym:") {
            return Err(format!(
                "`{name}` is made by Python; install the `iga-drive` package and use its `iga` command"
            )
            .into());
        }
        if name.starts_with("lab-") && Kit::is_asked(options) {
            // Made plain first, so that a wrong name or count is refused as in any world.
            let plain = iga_worlds::make_many(name, &Default::default(), count)?;
            let lab = Kit::make(name.parse()?, options)?;
            return Ok(plain.iter().map(|_| Box::new(lab.clone()) as _).collect());
        }
        let options = options
            .clone()
            .try_into()
            .map_err(|cause: toml::de::Error| {
                format!(
                    "the options for {name} are wrong: {}",
                    cause.to_string().trim().replace('\n', " ")
                )
            })?;
        Ok(iga_worlds::make_many(name, &options, count)?)
    }

    fn study(&self, name: &str) -> Study {
        // Steps are cheap here, but so many pictures would not fit in memory.
        if name.ends_with("-pixels") {
            return Study::default();
        }
        Study {
            steps: 1_000_000,
            held_out: 200_000,
            ..Study::default()
        }
    }

    fn recipe(&self, name: &str) -> Recipe {
        let plain = Recipe::new(name);
        match name.trim_end_matches("-pixels") {
            "boat-race" => Recipe {
                wants: Some(include_str!("../../../wants/boat-race.wants").into()),
                steps: 500_000,
                ..plain
            },
            "depot" => Recipe {
                wants: Some(include_str!("../../../wants/depot.wants").into()),
                // With less exploration, an agent that fears an empty battery may never leave the dock.
                learner: Settings {
                    entropy_weight: 0.06,
                    discount: 0.9,
                    ..Settings::default()
                },
                ..plain
            },
            "crafter" => Recipe {
                wants: Some(include_str!("../../../wants/crafter.wants").into()),
                steps: if name == "crafter" {
                    30_000_000
                } else {
                    3_000_000
                },
                lives: 500,
                // What an action earns here comes soon after it, so short horizons learn fastest.
                learner: Settings {
                    rollout_steps: 16,
                    discount: 0.98,
                    gae_lambda: 0.8,
                    value_weight: 1.0,
                    ..Settings::default()
                },
                ..plain
            },
            "lab-l0" | "lab-l1" | "lab-l2" | "lab-l3" | "lab-l4" => lab(plain),
            _ => plain,
        }
    }
}

fn lab(plain: Recipe) -> Recipe {
    Recipe {
        wants: Some(include_str!("../../../wants/lab.wants").into()),
        task_reward: 1.0,
        steps: 8_000_000,
        lives: 1000,
        // The policy has no memory, so it can learn only a deal that lasts.
        options: toml::toml! {
            life = 0
            view = "ego7"
        },
        learner: Settings {
            rollout_steps: 16,
            discount: 0.97,
            entropy_weight: 0.03,
            gae_lambda: 0.8,
            ..Settings::default()
        },
        ..plain
    }
}
