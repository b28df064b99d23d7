//! Everything that decides how a run turns out.

use iga_discovery::with_counters;
use iga_drive::{Drive, Wants};
use iga_flinch::{Flinch, Study};
use iga_learn::{Policy, Settings, Trainer};
use iga_senses::bands::Bands;
use iga_senses::{Instruments, Sensed};
use iga_worlds::World;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Driven, Error, WorldRequest, WorldSource};

const MAX_LIVES: usize = 100_000;

/// What to train, on what, and for how long.
///
/// The wants, senses, bands and starting policy are stored as files of their own.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// The world's name.
    pub world: String,
    /// Steps of training, over all worlds.
    pub steps: u64,
    /// Fixes every life and every choice.
    pub seed: u64,
    /// Fresh lives played to judge the policy.
    pub lives: usize,
    /// Weight of the world's own reward.
    pub task_reward: f64,
    /// Whether the policy sees the agenda.
    pub observe: bool,
    /// The wants that `start` was trained on, oldest first, so that its agenda keeps its places.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_wants: Vec<String>,
    /// The world's options. A `pool` of maps is used only in training.
    pub options: toml::Table,
    /// The learner's settings.
    pub learner: Settings,
    /// How to fit a flinch, if there is to be one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flinch: Option<Study>,
    /// The settings of the imagining agent, if that is what trains. [`Recipe::arm`] completes them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imagination: Option<toml::Table>,
    /// The latent that [`Recipe::arm`] learned for it, in a world that hides its state.
    #[serde(skip)]
    pub bands: Option<Bands>,
    /// The flinch, once [`Recipe::arm`] has fitted it and it has passed its audits.
    #[serde(skip)]
    pub armed: Option<Flinch>,
    /// The wants, as their author wrote them.
    #[serde(skip)]
    pub wants: Option<String>,
    /// Instruments that read the senses from observations, in place of the world's telemetry.
    #[serde(skip)]
    pub senses: Option<Instruments>,
    /// A policy to go on from.
    #[serde(skip)]
    pub start: Option<Policy>,
}

impl Recipe {
    /// A short run with no wants and no task reward yet.
    pub fn new(world: &str) -> Self {
        Self {
            world: world.into(),
            steps: 1_000_000,
            seed: 0,
            lives: 100,
            task_reward: 0.0,
            observe: true,
            earlier_wants: Vec::new(),
            options: toml::Table::new(),
            learner: Settings::default(),
            flinch: None,
            imagination: None,
            bands: None,
            armed: None,
            wants: None,
            senses: None,
            start: None,
        }
    }

    /// Changes the learner's settings by name.
    pub fn change_learner(
        &mut self,
        changes: impl IntoIterator<Item = (String, toml::Value)>,
    ) -> Result<(), Error> {
        self.learner = changed("the learner", &self.learner, changes)?;
        Ok(())
    }

    pub(crate) fn check_budget(&self) -> Result<(), Error> {
        let refuse = |problem: String| Err(Error::Refused(problem));
        if self.steps == 0 {
            return refuse("`steps` is 0, but must be at least 1".into());
        }
        if !(1..=MAX_LIVES).contains(&self.lives) {
            return refuse(format!(
                "`lives` is {}, but must be from 1 to {MAX_LIVES}",
                self.lives
            ));
        }
        if !self.task_reward.is_finite() {
            return refuse(format!(
                "`task_reward` is {}, but must be finite",
                self.task_reward
            ));
        }
        Ok(self.learner.check()?)
    }

    /// Refuses a recipe that cannot train, before anything is written or spent.
    pub fn check(&self, source: &dyn WorldSource) -> Result<(), Error> {
        self.check_budget()?;
        if self.imagination.is_some() {
            return self.check_imagination(source);
        }
        let worlds = self.worlds(source, 1)?;
        let alone = Settings {
            worlds: 1,
            rollout_steps: 1,
            minibatch: 1,
            ..self.learner.clone()
        };
        self.trainer(worlds, alone).map(drop)
    }

    /// A trainer at its first step.
    pub(crate) fn trainer(
        &self,
        worlds: Vec<Driven>,
        settings: Settings,
    ) -> Result<Trainer<Driven>, Error> {
        let mut trainer = Trainer::new(worlds, settings, self.seed, self.steps)?;
        if let Some(policy) = self.first_policy(&trainer.worlds()[0])? {
            trainer.warm_start(&policy)?;
        }
        Ok(trainer)
    }

    /// The policy to go on from, with new inputs for the wants that its agenda did not have.
    pub(crate) fn first_policy(&self, world: &Driven) -> Result<Option<Policy>, Error> {
        let added = world.drive().feature_count() - self.earlier_drive()?.feature_count();
        let widened = |policy: &Policy| policy.widened(if self.observe { added } else { 0 });
        Ok(self.start.as_ref().map(widened).transpose()?)
    }

    /// A drive whose agenda has a place for each of the earlier wants.
    fn earlier_drive(&self) -> Result<Drive, Error> {
        let mut history = self.earlier_wants.iter().map(|text| Wants::parse(text));
        let mut drive = Drive::new(history.next().transpose()?.unwrap_or_default(), 1)?;
        history.try_for_each(|earlier| drive.set_wants(earlier?))?;
        Ok(drive)
    }

    /// `wants` with each sense under its full name in this recipe's world, or their first mistake.
    pub fn resolve(&self, source: &dyn WorldSource, wants: &Wants) -> Result<Wants, Error> {
        let worlds = self.sensing(source, &self.options, Some(wants), 1)?;
        Ok(wants.resolve(&worlds[0].spec().senses)?)
    }

    /// Worlds that pay as this recipe says.
    pub fn worlds(&self, source: &dyn WorldSource, count: usize) -> Result<Vec<Driven>, Error> {
        self.worlds_with(source, &self.options, count)
    }

    /// The same on maps that training never saw.
    pub fn fresh_worlds(
        &self,
        source: &dyn WorldSource,
        count: usize,
    ) -> Result<Vec<Driven>, Error> {
        let mut options = self.options.clone();
        options.remove("pool");
        self.worlds_with(source, &options, count)
    }

    /// Worlds that offer what `wants` may read: telemetry or instruments, and their own counters.
    fn sensing(
        &self,
        source: &dyn WorldSource,
        options: &toml::Table,
        wants: Option<&Wants>,
        count: usize,
    ) -> Result<Vec<Box<dyn World>>, Error> {
        let told = wants.filter(|_| self.senses.is_none());
        let mut worlds = source.make(WorldRequest {
            name: &self.world,
            options,
            wants: told,
            count,
        })?;
        if let Some(senses) = &self.senses {
            let sensed =
                |world| Ok(Box::new(Sensed::new(world, senses.clone())?) as Box<dyn World>);
            worlds = worlds
                .into_iter()
                .map(sensed)
                .collect::<Result<_, Error>>()?;
        }
        let counting = |world| match wants {
            Some(wants) => Ok(with_counters(world, wants)?),
            None => Ok(world),
        };
        worlds.into_iter().map(counting).collect()
    }

    fn worlds_with(
        &self,
        source: &dyn WorldSource,
        options: &toml::Table,
        count: usize,
    ) -> Result<Vec<Driven>, Error> {
        let wants = self.wants.as_deref().map(Wants::parse).transpose()?;
        let worlds = self.sensing(source, options, wants.as_ref(), count)?;
        let Some(offered) = worlds.first().map(|world| world.spec().senses.clone()) else {
            return Ok(Vec::new());
        };
        let wants = wants.map(|wants| wants.resolve(&offered)).transpose()?;
        let mut drive = self.earlier_drive()?;
        drive.set_wants(wants.unwrap_or_default())?;
        let drive_one = |world| {
            Driven::with_drive(
                self.guard(world)?,
                drive.clone(),
                self.task_reward,
                self.observe,
            )
        };
        worlds.into_iter().map(drive_one).collect()
    }
}

/// The `owner`'s settings, with some changed by name.
pub(crate) fn changed<S: Serialize + DeserializeOwned>(
    owner: &str,
    settings: &S,
    changes: impl IntoIterator<Item = (String, toml::Value)>,
) -> Result<S, Error> {
    let wrong = |cause: String| {
        let cause = cause.trim().replace('\n', " ");
        Error::Refused(format!("{owner}'s settings are wrong: {cause}"))
    };
    let mut table = toml::Table::try_from(settings).map_err(|it| wrong(it.to_string()))?;
    table.extend(changes);
    (table.try_into()).map_err(|it: toml::de::Error| wrong(it.to_string()))
}
