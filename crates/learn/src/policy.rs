//! What training produces, and its stored form.

use std::sync::Arc;

use iga_worlds::{ActionSpace, Layout, Observations};
use serde::{Deserialize, Serialize};

use crate::actions::Sizes;
use crate::moments::Moments;
use crate::net::{Inputs, Network, Normaliser, Shape};
use crate::storage::{self, Stored};
use crate::{Error, Settings};

const KIND: &str = "policy";

/// A network that maps observations to actions. An [`Actor`](crate::Actor) plays it.
#[derive(Clone, PartialEq)]
pub struct Policy {
    pub(crate) network: Network,
    pub(crate) normaliser: Option<Normaliser>,
    pub(crate) sizes: Sizes,
    actions: ActionSpace,
}

/// Everything stored about a policy but its parameters.
#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    #[serde(flatten)]
    shape: Shape,
    actions: StoredActions,
    normaliser: Option<Vec<Moments>>,
}

/// JSON has no infinity, so an absent bound is null.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredActions {
    Discrete(Vec<String>),
    Continuous(Vec<[Option<f32>; 2]>),
}

impl Policy {
    pub(crate) fn new(
        layout: &Layout,
        actions: &ActionSpace,
        settings: &Settings,
        seed: u64,
    ) -> Result<Self, Error> {
        let sizes = Sizes::of(actions)?;
        let shape = Shape {
            layout: layout.clone(),
            hidden: settings.hidden.clone(),
            tile_features: settings.tile_features,
        };
        // Full noise on each of many joints costs so much effort that a body learns to die early.
        let deviation = settings.initial_noise / (sizes.choice as f64).sqrt();
        let log_deviations = vec![deviation.ln() as f32; sizes.deviations];
        let mut network = Network::new(shape, sizes.outputs, &log_deviations, seed)?;
        if settings.separate_value {
            for bridge in network.bridges().collect::<Vec<_>>() {
                network.parameters[bridge].fill(0.0);
            }
        }
        Ok(Self {
            network,
            normaliser: (settings.normalise_numbers)
                .then(|| Normaliser::new(vec![Moments::default(); layout.numbers])),
            sizes,
            actions: actions.clone(),
        })
    }

    /// The observations that it reads.
    pub fn layout(&self) -> &Layout {
        &self.network.shape.layout
    }

    /// The actions that it chooses among.
    pub fn actions(&self) -> &ActionSpace {
        &self.actions
    }

    /// A copy that reads `added` more numbers after its own, and ignores them until it learns.
    pub fn widened(&self, added: usize) -> Result<Self, Error> {
        let widen = |normaliser: &Normaliser| {
            Normaliser::new([normaliser.moments(), &vec![Moments::default(); added]].concat())
        };
        Ok(Self {
            network: self.network.widened(added)?,
            normaliser: self.normaliser.as_ref().map(widen),
            sizes: self.sizes,
            actions: self.actions.clone(),
        })
    }

    /// The policy as a safetensors file, with its shapes and a version in the metadata.
    pub fn to_bytes(&self) -> Vec<u8> {
        storage::write(KIND, self.header(), self.network.tensors())
    }

    /// Reads what [`Self::to_bytes`] wrote. Damaged, foreign and newer files are errors.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (stored, header) = Stored::open(KIND, bytes)?;
        Self::load(header, &stored)
    }

    pub(crate) fn header(&self) -> Header {
        let actions = match &self.actions {
            ActionSpace::Discrete(names) => StoredActions::Discrete(names.clone()),
            ActionSpace::Continuous { low, high } => {
                let finite = |bound: &f32| bound.is_finite().then_some(*bound);
                let pairs = low
                    .iter()
                    .zip(high)
                    .map(|(low, high)| [low, high].map(finite));
                StoredActions::Continuous(pairs.collect())
            }
        };
        Header {
            shape: self.network.shape.clone(),
            actions,
            normaliser: (self.normaliser.as_ref()).map(|normaliser| normaliser.moments().to_vec()),
        }
    }

    pub(crate) fn load(header: Header, stored: &Stored<'_>) -> Result<Self, Error> {
        let actions = match header.actions {
            StoredActions::Discrete(names) => ActionSpace::Discrete(names),
            StoredActions::Continuous(pairs) => {
                let (low, high) = (pairs.into_iter())
                    .map(|[low, high]| {
                        (
                            low.unwrap_or(f32::NEG_INFINITY),
                            high.unwrap_or(f32::INFINITY),
                        )
                    })
                    .unzip();
                ActionSpace::Continuous { low, high }
            }
        };
        let sizes = Sizes::of(&actions).map_err(|error| stored.refuse(error))?;
        if let Some(moments) = &header.normaliser
            && (moments.len() != header.shape.layout.numbers
                || !moments.iter().all(Moments::is_sound))
        {
            return Err(stored.refuse("its normaliser does not fit its numbers"));
        }
        Ok(Self {
            network: Network::load(header.shape, sizes.outputs, sizes.deviations, stored)?,
            normaliser: header.normaliser.map(Normaliser::new),
            sizes,
            actions,
        })
    }

    /// Adds `observations` to `inputs`, as this policy reads them.
    pub(crate) fn encode(
        &self,
        observations: &Observations,
        inputs: &mut Inputs,
    ) -> Result<(), Error> {
        inputs.extend(self.layout(), self.normaliser.as_ref(), observations)
    }

    /// Takes these names for actions that it knows only by number, since numbers contradict none.
    pub(crate) fn name_actions(&mut self, named: &ActionSpace) {
        if let (ActionSpace::Discrete(own), ActionSpace::Discrete(names)) =
            (&mut self.actions, named)
            && own.len() == names.len()
            && own.iter().all(|it| it.parse::<i64>().is_ok())
        {
            own.clone_from(names);
        }
    }
}

impl std::fmt::Debug for Policy {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (formatter.debug_struct("Policy"))
            .field("shape", &self.network.shape)
            .field("actions", &self.actions)
            .finish_non_exhaustive()
    }
}

impl From<&Policy> for Arc<Policy> {
    fn from(policy: &Policy) -> Self {
        Self::new(policy.clone())
    }
}
