//! A trained policy that acts on Gymnasium's observations.

use std::path::PathBuf;

use iga::experiments::{Error, Run};
use iga_drive::{FEATURES_PER_WANT, Wants};
use iga_learn::{Actor, Policy};
use iga_worlds::{Action, ActionSpace, ImageShape, Layout, Observations};
use numpy::{PyArray1, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::encoder::{Encoder, Part};
use super::failure::{EnvError, raise};
use super::run::plain;

/// Where the features of the wants in force sit among those that a policy reads.
///
/// The two differ for a policy that went on from one with other wants.
#[derive(Default)]
struct Agenda {
    places: Vec<usize>,
    columns: usize,
}

impl Agenda {
    fn of(run: &Run) -> Result<Self, Error> {
        let recipe = run.recipe();
        let mut columns: Vec<String> = Vec::new();
        let mut places = Vec::new();
        if recipe.observe {
            let earlier = recipe
                .earlier_wants
                .iter()
                .map(|text| Ok(Wants::parse(text)?));
            for wants in earlier.chain([run.summary()?.wants()]) {
                let place = |name| {
                    columns
                        .iter()
                        .position(|known| *known == name)
                        .unwrap_or_else(|| {
                            columns.push(name);
                            columns.len() - 1
                        })
                };
                places = wants?.names().into_iter().map(place).collect();
            }
        }
        Ok(Self {
            places,
            columns: columns.len(),
        })
    }

    /// Copies one observation's numbers, whose last are the features in force.
    fn spread(&self, given: &[f32], read: &mut [f32]) {
        let own = given.len() - FEATURES_PER_WANT * self.places.len();
        read[..own].copy_from_slice(&given[..own]);
        for (pair, place) in given[own..].chunks(FEATURES_PER_WANT).zip(&self.places) {
            read[own + FEATURES_PER_WANT * place..][..FEATURES_PER_WANT].copy_from_slice(pair);
        }
    }
}

/// A policy with a random stream of its own.
#[pyclass(module = "iga._core.training")]
pub(super) struct Player {
    actor: Actor,
    agenda: Agenda,
    /// What it must be shown.
    layout: Layout,
    encoder: Option<Encoder>,
}

impl Player {
    pub fn of_run(run: &Run, seed: u64) -> Result<Self, Error> {
        let (policy, agenda) = (run.policy()?, Agenda::of(run)?);
        let mut layout = policy.layout().clone();
        let Some(own) = layout
            .numbers
            .checked_sub(FEATURES_PER_WANT * agenda.columns)
        else {
            return Err(Error::at(
                run.folder(),
                "this run's policy does not fit its wants",
            ));
        };
        layout.numbers = own + FEATURES_PER_WANT * agenda.places.len();
        Ok(Self {
            actor: Actor::new(policy, seed),
            agenda,
            layout,
            encoder: None,
        })
    }
}

#[pymethods]
impl Player {
    #[new]
    fn new(file: PathBuf, seed: u64) -> PyResult<Self> {
        let policy = std::fs::read(&file).map_err(|cause| Error::at(&file, cause));
        let policy =
            policy.and_then(|it| Policy::from_bytes(&it).map_err(|it| Error::at(&file, it)));
        let policy = policy.map_err(raise)?;
        Ok(Self {
            layout: policy.layout().clone(),
            actor: Actor::new(policy, seed),
            agenda: Agenda::default(),
            encoder: None,
        })
    }

    fn layout<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        plain(py, &self.layout)
    }

    /// The names of its actions, if they are discrete.
    fn action_names(&self) -> Vec<String> {
        match self.actor.policy().actions() {
            ActionSpace::Discrete(names) => names.clone(),
            ActionSpace::Continuous { .. } => Vec::new(),
        }
    }

    /// The numbers in one action, if they are continuous.
    fn action_width(&self) -> usize {
        match self.actor.policy().actions() {
            ActionSpace::Discrete(_) => 0,
            ActionSpace::Continuous { low, .. } => low.len(),
        }
    }

    /// Reads observations as `parts` from now on, or fails with `advice` if they do not fit.
    fn fit(&mut self, parts: Vec<Part>, advice: &str) -> PyResult<()> {
        let encoder = Encoder::new(parts);
        let untiled = |layout: &Layout| Layout {
            image: layout.image.map(|image| ImageShape { tile: 0, ..image }),
            ..layout.clone()
        };
        if untiled(encoder.layout()) != untiled(&self.layout) {
            let (wanted, given) = (in_words(&self.layout), in_words(encoder.layout()));
            return Err(EnvError::new_err(format!(
                "this policy reads {wanted}, but these observations have {given}; {advice}"
            )));
        }
        self.encoder = Some(encoder);
        Ok(())
    }

    /// An action for each of the `rows` observations in `batch`.
    fn act<'py>(
        &mut self,
        batch: &Bound<'py, PyAny>,
        rows: usize,
        greedy: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = batch.py();
        let encoder = self
            .encoder
            .as_ref()
            .ok_or_else(|| PyValueError::new_err("call fit first"))?;
        let mut given = Observations::new(&self.layout, rows);
        encoder.encode(batch, &mut given)?;
        let mut read = Observations::new(self.actor.policy().layout(), rows);
        (0..rows).for_each(|row| {
            self.agenda
                .spread(given.row(row).numbers, read.row(row).numbers)
        });
        (read.symbols, read.pixels) = (given.symbols, given.pixels);

        let width = self.action_width();
        let actions = self
            .actor
            .act(&read, greedy)
            .map_err(|error| raise(error.into()))?;
        let (mut indices, mut numbers) = (Vec::new(), Vec::<f32>::new());
        for action in actions {
            match action {
                Action::Discrete(index) => indices.push(index as i64),
                Action::Continuous(values) => numbers.extend(values),
            }
        }
        Ok(match width {
            0 => PyArray1::from_vec(py, indices).into_any(),
            _ => PyArray1::from_vec(py, numbers)
                .reshape([rows, width])?
                .into_any(),
        })
    }
}

fn in_words(layout: &Layout) -> String {
    let Layout {
        symbols,
        numbers,
        image,
    } = layout;
    let mut parts = vec![format!("{numbers} numbers")];
    if !symbols.is_empty() {
        let values: usize = symbols.iter().copied().map(usize::from).sum();
        parts.push(format!(
            "{} symbols with {values} values in all",
            symbols.len()
        ));
    }
    if let Some(ImageShape {
        height,
        width,
        channels,
        ..
    }) = image
    {
        parts.push(format!("a {height}×{width}×{channels} picture"));
    }
    parts.join(" and ")
}
