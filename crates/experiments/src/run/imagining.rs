//! Runs of the imagining agent in a toy world.

use iga_drive::Audit;
use iga_imagination::{Agent, Preset, Settings, Trained};
use iga_learn::{Iteration, Life};
use iga_senses::RandomWalk;
use iga_senses::bands::{Bands, Gate, Plan};
use iga_worlds::toys::{Sight, Toy, ToyWorld};
use iga_worlds::{World, derive_seed};

use super::evaluate::RECORDED;
use super::pupil::{Judged, Pupil};
use super::{AGENT, Evaluated, Run};
use crate::rig::with_changes;
use crate::{Error, Recipe, Rig, WorldRequest, WorldSource};

/// Far from the streams that training, evaluation and the flinch draw on.
const STREAM: u64 = u64::MAX - 32;
/// Frames to fit bands on, and to audit them on.
const FRAMES: [usize; 2] = [30_000, 5_000];
/// A slow variable shows about one value a life, so the walks' lives are short.
const WALK_LIFE: u32 = 100;

impl Recipe {
    /// How the imagining agent is trained in this world, if it is a toy.
    pub fn imagining(world: &str) -> Result<Option<Self>, Error> {
        let Some(mut toy) = Toy::named(world) else {
            return Ok(None);
        };
        // The budget and the learner do not depend on how the world is seen.
        toy.sight = Sight::State;
        let latent = Preset::linear(&toy);
        let width = iga_imagination::Latent::width(&latent);
        let preset = Preset::in_latent(toy, std::sync::Arc::new(latent), &[width], 1.0)?;
        Ok(Some(Self {
            steps: preset.steps,
            learner: preset.settings.learner,
            imagination: Some(toml::Table::new()),
            ..Self::new(world)
        }))
    }

    /// Changes the imagining agent's settings by name.
    pub fn change_agent(
        &mut self,
        changes: impl IntoIterator<Item = (String, toml::Value)>,
    ) -> Result<(), Error> {
        for (name, value) in changes {
            let Some(table) = &mut self.imagination else {
                return Err(Error::Refused(format!(
                    "`{name}` is for the imagining agent, which trains only in a toy world with no wants"
                )));
            };
            table.insert(name, value);
        }
        self.agent_settings().map(drop)
    }

    /// The imagining agent's own settings. Those not yet chosen are the plain defaults.
    pub fn agent_settings(&self) -> Result<Option<Settings>, Error> {
        let read = |table| with_changes(&Settings::default(), table);
        self.imagination.as_ref().map(read).transpose()
    }

    /// Whether [`Self::arm`] has yet to learn the bands that its agent perceives in.
    pub fn lacks_bands(&self) -> bool {
        let is_hidden = Toy::named(&self.world).is_some_and(|toy| toy.sight != Sight::State);
        self.imagination.is_some() && is_hidden && self.bands.is_none()
    }

    /// Learns and gates any bands, calibrates the veto, and writes every setting out.
    pub(super) fn arm_imagination(&mut self, source: &dyn WorldSource) -> Result<(), Error> {
        let others = [
            ("wants", self.wants.is_some()),
            ("the world's own reward", self.task_reward != 0.0),
            ("instruments", self.senses.is_some()),
            ("a fitted flinch", self.flinch.is_some()),
            ("an earlier policy", self.start.is_some()),
        ];
        if let Some((other, _)) = others.iter().find(|(_, is_given)| *is_given) {
            return Err(Error::Refused(format!(
                "the imagining agent has no use for {other}; leave that out, or train on wants with --wants FILE"
            )));
        }
        // Mistakes are found before the bands take their time.
        self.check_budget()?;
        self.bare_worlds(source, 1)?;
        if let Some(changes) = &self.imagination {
            self.check_life(changes)?;
        }
        if self.lacks_bands() {
            self.bands = Some(fit_bands(self.toy()?, derive_seed(self.seed, STREAM))?);
        }
        self.imagination = Some(self.rig()?.spelled_out()?);
        Ok(())
    }

    /// Refuses a `life` among the agent's `changes` that is longer than its toy world allows.
    pub fn check_life(&self, changes: &toml::Table) -> Result<(), Error> {
        let life = changes.get("life").and_then(toml::Value::as_integer);
        match (life, self.toy().map(|toy| i64::from(toy.limit))) {
            (Some(life), Ok(limit)) if life > limit => Err(Error::Refused(format!(
                "`life` is {life}, but this world ends a life after {limit} steps, so an early ending \
                 would be paid for steps that cannot be lived; give at most {limit}"
            ))),
            _ => Ok(()),
        }
    }

    pub(crate) fn check_imagination(&self, source: &dyn WorldSource) -> Result<(), Error> {
        let rig = self.rig()?;
        if !rig.audits.faults().is_empty() {
            let problem = "under these settings the heads do not pass their audits";
            return Err(Error::Refused(format!("{problem}\n{}", rig.audits)));
        }
        self.agent(&rig, source, None).map(drop)
    }

    /// What its imagining agent is given, once it is [armed](Self::arm).
    pub fn rig(&self) -> Result<Rig, Error> {
        let Some(changes) = &self.imagination else {
            let problem = "this run did not train the imagining agent";
            return Err(Error::Refused(problem.into()));
        };
        let toy = self.toy()?;
        let preset = match &self.bands {
            Some(bands) => Preset::in_bands(toy.clone(), bands.clone())?,
            None => Preset::named(&self.world)?,
        };
        let usual = Settings {
            life: toy.limit,
            learner: self.learner.clone(),
            ..preset.settings
        };
        let layout = toy.layout();
        Ok(Rig {
            toy: Some(toy),
            ..Rig::new(preset.frozen, &layout, &usual, changes, &preset.support)?
        })
    }

    /// Worlds as the source makes them, with no wants and no flinch.
    pub fn bare_worlds(
        &self,
        source: &dyn WorldSource,
        count: usize,
    ) -> Result<Vec<Box<dyn World>>, Error> {
        Ok(source.make(WorldRequest {
            name: &self.world,
            options: &self.options,
            wants: None,
            count,
        })?)
    }

    /// An agent with its budget and seed, new or as it was at a checkpoint.
    pub fn agent(
        &self,
        rig: &Rig,
        source: &dyn WorldSource,
        checkpoint: Option<&[u8]>,
    ) -> Result<Agent, Error> {
        self.check_budget()?;
        rig.fingerprint.check(&rig.frozen)?;
        let worlds = self.bare_worlds(source, rig.settings.learner.worlds)?;
        let (frozen, settings) = (rig.frozen.clone(), rig.settings.clone());
        let agent = match checkpoint {
            Some(bytes) => Agent::resume(worlds, frozen, self.steps, bytes)?,
            None => Agent::new(worlds, frozen, settings, self.seed, self.steps)?,
        };
        if agent.mind().settings() != rig.settings {
            let problem = "the agent's settings changed in mid-run; put them back, or start anew";
            return Err(Error::Refused(problem.into()));
        }
        Ok(agent)
    }

    fn toy(&self) -> Result<Toy, Error> {
        let mut toy = Toy::named(&self.world).ok_or_else(|| {
            Error::Refused(format!("`{}` is not one of the toy worlds", self.world))
        })?;
        let cap = self.options.get("life_cap").and_then(|it| it.as_integer());
        toy.limit = cap.and_then(|it| it.try_into().ok()).unwrap_or(toy.limit);
        Ok(toy)
    }
}

/// Bands for position and for the slow variable, which must pass their gates on a second walk.
fn fit_bands(mut toy: Toy, seed: u64) -> Result<Bands, Error> {
    toy.limit = WALK_LIFE;
    let mut world = ToyWorld::new(toy).starting_anywhere();
    let senses = world.spec().senses.clone();
    let mut walk =
        |at: usize| RandomWalk::new(FRAMES[at], derive_seed(seed, at as u64)).record(&mut world);
    let plan = Plan {
        seed,
        ..Plan::default()
    };
    let routes: Vec<_> = senses.chunks(2).map(Vec::from).collect();
    let candidate = plan.fit(&walk(0)?)?;
    Ok((candidate.audit(&walk(1)?, &routes, Gate::default())?).freeze()?)
}

impl Run {
    /// The trained imagining agent and what it was given, once the run is finished.
    pub fn agent(&self) -> Result<(Trained, Rig), Error> {
        let rig = (self.recipe.rig()).map_err(|cause| Error::at(&self.folder, cause))?;
        Ok((rig.read_agent(&self.finished(AGENT)?)?, rig))
    }
}

impl Pupil for Agent {
    fn iterate(&mut self) -> Result<Iteration, Error> {
        Ok(Agent::iterate(self)?)
    }

    fn steps(&self) -> u64 {
        Agent::steps(self)
    }

    fn measures(&self) -> &[String] {
        Agent::measures(self)
    }

    fn wants(&self) -> String {
        String::new()
    }

    fn checkpoint(&self) -> Result<Vec<u8>, Error> {
        Ok(Agent::checkpoint(self)?)
    }

    /// Its mind remembers the earlier sittings.
    fn ledger(&self, _: &Audit, _: bool) -> Audit {
        self.audit()
    }

    fn judge(&self, recipe: &Recipe, source: &dyn WorldSource) -> Result<Vec<Judged>, Error> {
        let (trained, names) = (self.trained(), self.measures());
        let play = |number| {
            let world = recipe.bare_worlds(source, 1)?.remove(0);
            let episode = trained.play(world, recipe.fresh_seed(number))?;
            let measure = |name| episode.measures.get(name).copied().unwrap_or(f64::NAN);
            let life = Life {
                seed: episode.seed,
                steps: episode.path.len() as u64 - 1,
                reward: episode.path.iter().map(|moment| moment.pay).sum(),
                ending: episode.ending,
                measures: names.iter().map(measure).collect(),
            };
            let stored = Evaluated {
                episode: (number < RECORDED).then_some(episode),
                ..Evaluated::new(names, &life, None)
            };
            Ok((life, stored))
        };
        (0..recipe.lives).map(play).collect()
    }

    fn learned(&self) -> Result<(&'static str, Vec<u8>), Error> {
        Ok((AGENT, self.trained().to_bytes()?))
    }
}
