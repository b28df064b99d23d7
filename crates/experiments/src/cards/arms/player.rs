//! A policy that plays for an arm which does not train.

use iga_drive::{Drive, Wants};
use iga_learn::{Actor, Policy, Settings, Trainer};
use iga_worlds::{Action, Layout, Observations, Spec, World};

use crate::{Error, Run};

/// A policy, and the wants whose places its agenda keeps.
pub(super) struct Player {
    actor: Actor,
    /// Oldest first.
    history: Vec<String>,
    sees_agenda: bool,
    offered: Observations,
    shown: Observations,
}

impl Player {
    /// Acts at random in worlds like this one, as a policy does before training.
    pub fn untrained(world: Box<dyn World>, seed: u64) -> Result<Self, Error> {
        let spec = world.spec().clone();
        let alone = Settings {
            worlds: 1,
            rollout_steps: 1,
            minibatch: 1,
            ..Settings::default()
        };
        let trainer = Trainer::new(vec![world], alone, seed, 1)?;
        Ok(Self::new(trainer.policy().clone(), &spec, seed))
    }

    /// Plays a finished run's policy in worlds of this `spec`.
    pub fn trained(run: &Run, spec: &Spec, seed: u64) -> Result<Self, Error> {
        let mut heir = run.recipe().clone();
        run.hand_on(&mut heir)?;
        Ok(Self {
            history: heir.earlier_wants,
            sees_agenda: heir.observe,
            ..Self::new(run.policy()?, spec, seed)
        })
    }

    fn new(policy: Policy, spec: &Spec, seed: u64) -> Self {
        Self {
            history: Vec::new(),
            sees_agenda: false,
            offered: Observations::new(&spec.layout, 1),
            shown: Observations::new(policy.layout(), 1),
            actor: Actor::new(policy, seed),
        }
    }

    /// A drive for `wants` whose agenda the policy can read, if it can play in this world at all.
    pub fn drive(&self, wants: &Wants, spec: &Spec) -> Result<Drive, Error> {
        let mut drive = Drive::new(Wants::default(), 1)?;
        let policy = self.actor.policy();
        for earlier in &self.history {
            drive.set_wants(Wants::parse(earlier)?)?;
        }
        let known_features = drive.feature_count();
        drive.set_wants(wants.clone())?;
        let offered = Layout {
            symbols: spec.layout.symbols.clone(),
            numbers: spec.layout.numbers + usize::from(self.sees_agenda) * known_features,
            // Instruments may read a picture that the policy has no use for.
            image: policy.layout().image.and(spec.layout.image),
        };
        if (&offered, &spec.actions) != (policy.layout(), policy.actions()) {
            return Err(Error::Refused(
                "the policy was trained on other observations or actions than this world's; \
                 give `from` an arm whose world has the same"
                    .into(),
            ));
        }
        Ok(drive)
    }

    /// Its next action, given the world and the drive that [`Self::drive`] made.
    pub fn act(&mut self, world: &impl World, drive: &Drive) -> Result<Action<'_>, Error> {
        let Self { offered, shown, .. } = self;
        world.observe(offered.row(0));
        shown.symbols.copy_from_slice(&offered.symbols);
        if !shown.pixels.is_empty() {
            shown.pixels.copy_from_slice(&offered.pixels);
        }
        let (numbers, agenda) = shown.numbers.split_at_mut(offered.numbers.len());
        numbers.copy_from_slice(&offered.numbers);
        // Wants that the policy never knew come last, and it is not shown them.
        let mut features = vec![0.0; drive.feature_count()];
        drive.features(0, &mut features);
        agenda.copy_from_slice(&features[..agenda.len()]);
        Ok(self.actor.act(shown, false)?[0])
    }
}
