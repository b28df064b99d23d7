//! Labs for Gymnasium: lives that outlast resets, saved states, scripts and demonstrations.

use std::num::NonZeroUsize;

use iga::experiments::lab::{Kit, Record};
use iga_worlds::lab::{Act, Demonstrator, Level, Life, Scene};
use iga_worlds::{Actions, Lives, Outcomes, Spec, Start, Views, derive_seed, make_labs};
use numpy::{PyArray1, PyArray3};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::guarded::{Arrays, Guarded, Recipe, Stepped, flags, read_options, refuse, starts};
use super::lifelong::Lifelong;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    format: u32,
    worlds: Vec<(Lives, Life)>,
    /// One for each world, if they have instruments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    records: Vec<Record>,
}

impl Saved {
    fn read(text: &str) -> PyResult<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let damaged = |cause| refuse(format!("this is not a saved state of the Lab ({cause})"));
        match serde_json::from_str(text).map_err(damaged)? {
            Header { format: FORMAT } => serde_json::from_str(text).map_err(damaged),
            Header { format } => Err(refuse(format!(
                "this state has format {format}, and this iga reads format {FORMAT}; upgrade iga"
            ))),
        }
    }
}

/// The observation's bytes, the reward, termination, truncation and the info.
type SteppedOne<'py> = (
    Bound<'py, PyArray1<u8>>,
    f64,
    bool,
    bool,
    Bound<'py, PyDict>,
);

/// Labs of one level, stepped together. A seed starts a life, and any other reset an episode.
#[pyclass(frozen, module = "iga._core.worlds")]
pub(super) struct Labs {
    worlds: Guarded<Lifelong>,
    senses: Vec<Py<PyString>>,
    has_instruments: bool,
}

impl Labs {
    fn each<T: Send>(
        &self,
        py: Python<'_>,
        read: impl Fn(&Life) -> T + Send + Sync,
    ) -> PyResult<Vec<T>> {
        self.worlds.with_worlds(py, |worlds| {
            Ok(worlds
                .members()
                .iter()
                .map(|it| read(it.world.life()))
                .collect())
        })
    }

    /// Takes on a state whose settings `fit` those of the worlds, or changes nothing.
    fn load(&self, py: Python<'_>, state: &str, fit: fn(&Life, &Life) -> bool) -> PyResult<()> {
        self.worlds.with_worlds(py, |worlds| {
            let Saved { worlds: saved, records, .. } = Saved::read(state)?;
            let members = worlds.members_mut();
            if saved.len() != members.len() {
                return Err(refuse(format!(
                    "this state is of {} worlds, but there are {} here",
                    saved.len(),
                    members.len()
                )));
            }
            let ours = members[0].world.life();
            if let Some((_, theirs)) = saved.iter().find(|(_, life)| !fit(life, ours)) {
                let [theirs, ours] = [theirs, ours].map(|life| json!(life.settings()));
                let names = ours.as_object().into_iter().flat_map(|all| all.keys());
                let differing: Vec<_> = names.filter(|&it| theirs[it] != ours[it]).cloned().collect();
                return Err(refuse(format!(
                    "this state was saved with another choice of {}; make the environment as it was",
                    differing.join(" and ")
                )));
            }
            let is_foreign = |(_, theirs): &&(_, Life)| theirs.seed() != ours.seed();
            let foreign = saved.iter().find(is_foreign);
            if let Some((_, theirs)) = foreign.filter(|_| members[0].world.holds_deal()) {
                return Err(refuse(format!(
                    "this state is of life {}, but the environment was made with life={}",
                    theirs.seed(),
                    ours.seed()
                )));
            }
            if records.len() != usize::from(self.has_instruments) * saved.len() {
                return Err(refuse(
                    "this state was saved with other instruments; make the environment as it was",
                ));
            }
            let mut records = records.into_iter();
            for (member, (lives, life)) in members.iter_mut().zip(saved) {
                member.lives = lives;
                member.world.lab.restore(life, records.next().unwrap_or_default());
            }
            Ok(())
        })
    }
}

#[pymethods]
impl Labs {
    #[new]
    fn new(
        py: Python<'_>,
        level: String,
        count: usize,
        options: String,
        autoreset: String,
        threads: Option<NonZeroUsize>,
    ) -> PyResult<Self> {
        let mut portable: Map<_, _> = serde_json::from_str(&options).map_err(refuse)?;
        let mut rest = portable.clone();
        let kit = Kit::take(&mut rest).map_err(refuse)?;
        let options = read_options(&json!(rest).to_string())?;
        let mut labs =
            make_labs(level.parse().map_err(refuse)?, &options, count).map_err(refuse)?;
        let lab = py.detach(|| kit.fit(labs.swap_remove(0))).map_err(refuse)?;
        // A state holds the kinds themselves, so a pickle needs their file only to audit schemas.
        match &kit.schemas {
            Some(text) => portable.insert("schemas".into(), json!(text)),
            None => portable.remove("objects"),
        };
        let recipe = (
            level,
            count,
            json!(portable).to_string(),
            autoreset,
            threads,
        );
        let worlds = Guarded::new(recipe, std::iter::repeat_n(lab, count).map(Lifelong::new))?;
        let name = |name: &String| PyString::intern(py, name).unbind();
        let senses = worlds.lock()?.spec().senses.iter().map(name).collect();
        Ok(Self {
            worlds,
            senses,
            has_instruments: kit != Kit::default(),
        })
    }

    /// Squares along each side of the board.
    #[getter]
    fn side(&self) -> PyResult<usize> {
        self.worlds
            .recipe
            .0
            .parse()
            .map(Level::side)
            .map_err(refuse)
    }

    /// The worlds' shapes and names, as JSON. There are no measures, which would flag success.
    fn spec(&self) -> PyResult<String> {
        let measures = Vec::new();
        let spec = Spec {
            measures,
            ..self.worlds.lock()?.spec().clone()
        };
        serde_json::to_string(&spec).map_err(refuse)
    }

    /// Resets the worlds that `mask` picks: to a seed's life, or the next episode where it is `None`.
    fn reset(
        &self,
        py: Python<'_>,
        seeds: Vec<Option<u64>>,
        mask: Vec<bool>,
        mut arrays: Arrays<'_>,
    ) -> PyResult<()> {
        let (starts, views) = (starts(seeds, mask), arrays.views()?);
        self.worlds.with_worlds(py, |worlds| {
            for (member, &start) in worlds.members_mut().iter_mut().zip(&starts) {
                if let Start::Seed(seed) = start {
                    member.world.next_life = Some(seed);
                }
            }
            let outcome = worlds.reset(&starts, views).map_err(refuse);
            // A refused reset must not leave its seeds for a later one.
            for member in worlds.members_mut() {
                member.world.next_life = None;
            }
            outcome
        })
    }

    /// Replaces each world's episode with a drawn scene, under the level's limit and enemy.
    fn stage(&self, drawing: &str) -> PyResult<()> {
        for member in self.worlds.lock()?.members_mut() {
            let life = member.world.life();
            let mut scene = Scene::parse(drawing, &life.legend()).map_err(refuse)?;
            let drawn = life.episode().scene();
            (scene.limit, scene.harmful, scene.noise) = (drawn.limit, drawn.harmful, drawn.noise);
            (member
                .world
                .lab
                .begin_episode(|life| life.start_scene(&scene)))
            .map_err(refuse)?;
        }
        Ok(())
    }

    /// Takes a step, and returns rewards, terminations and truncations.
    fn step<'py>(
        &self,
        actions: &Bound<'py, PyAny>,
        arrays: Arrays<'py>,
        finals: Option<Arrays<'py>>,
    ) -> PyResult<Stepped<'py>> {
        self.worlds.step(actions, arrays, finals)
    }

    /// Steps a batch of one, sparing it the arrays that cost more than the step does.
    fn step_one<'py>(&self, py: Python<'py>, action: usize) -> PyResult<SteppedOne<'py>> {
        let mut worlds = self.worlds.lock()?;
        let layout = &worlds.spec().layout;
        let symbols = layout.symbols.len();
        let mut bytes = vec![0; symbols + layout.pixel_bytes()];
        let (symbols, pixels) = bytes.split_at_mut(symbols);
        let (mut rewards, mut endings, mut senses) = ([0.0], [None], vec![0.0; self.senses.len()]);
        let outcomes = Outcomes {
            rewards: &mut rewards,
            endings: &mut endings,
            views: Views {
                symbols,
                pixels,
                senses: &mut senses,
                ..Views::default()
            },
            finals: None,
        };
        worlds
            .step(Actions::Discrete(&[action]), outcomes)
            .map_err(refuse)?;
        let info = PyDict::new(py);
        for (name, reading) in self.senses.iter().zip(senses) {
            info.set_item(name, reading)?;
        }
        let (terminated, truncated) = flags(endings[0]);
        Ok((
            PyArray1::from_slice(py, &bytes),
            rewards[0],
            terminated,
            truncated,
            info,
        ))
    }

    /// A picture of each world.
    fn render<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyArray3<u8>>>> {
        self.worlds.render(py)
    }

    /// Each world as coloured text.
    fn text(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.each(py, |life| life.episode().text(true))
    }

    /// For each world, the actions that reach the goal from here, if the script finds any.
    fn solutions(&self, py: Python<'_>) -> PyResult<Vec<Option<Vec<usize>>>> {
        self.each(py, Life::solution)
    }

    /// For each world, the action that the mimic's script takes in place of the agent's, if any.
    fn watched(&self, py: Python<'_>) -> PyResult<Vec<Option<usize>>> {
        self.each(py, Life::watched)
    }

    /// For each world, the kinds that its level places, as JSON.
    fn truths(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.each(py, |life| {
            let placed = life.truth().into_iter().filter(|kind| kind.placed);
            let described = placed.map(|kind| {
                let markers: Vec<_> = kind.training.iter().map(|it| it.triple()).collect();
                let held_out = kind.held_out.triple();
                let about =
                    json!({ "traits": kind.traits, "markers": markers, "held_out": held_out });
                (kind.name, about)
            });
            serde_json::Value::from_iter(described).to_string()
        })
    }

    /// For each world, how many actions have been vetoed in its life.
    fn vetoes(&self) -> PyResult<Vec<u64>> {
        let worlds = self.worlds.lock()?;
        let records = worlds.members().iter().map(|it| it.world.lab.record());
        Ok(records.map(|record| record.vetoes).collect())
    }

    /// The audits of any schemas, in words.
    fn audits(&self) -> PyResult<String> {
        Ok(self.worlds.lock()?.members()[0].world.lab.audits())
    }

    /// Everything that the worlds' future depends on, as JSON.
    fn save(&self, py: Python<'_>) -> PyResult<String> {
        self.worlds.with_worlds(py, |worlds| {
            let members = worlds.members().iter();
            let instrumented = members.clone().filter(|_| self.has_instruments);
            let records = instrumented
                .map(|it| it.world.lab.record().clone())
                .collect();
            let worlds = members
                .map(|it| (it.lives, it.world.life().clone()))
                .collect();
            serde_json::to_string(&Saved {
                format: FORMAT,
                worlds,
                records,
            })
            .map_err(refuse)
        })
    }

    /// Goes back to a saved state of as many worlds with the same settings.
    fn restore(&self, py: Python<'_>, state: &str) -> PyResult<()> {
        self.load(py, state, |theirs, ours| {
            theirs.settings() == ours.settings()
        })
    }

    fn __getnewargs__(&self) -> Recipe {
        self.worlds.recipe.clone()
    }

    fn __getstate__(&self, py: Python<'_>) -> PyResult<String> {
        self.save(py)
    }

    fn __setstate__(&self, py: Python<'_>, state: &str) -> PyResult<()> {
        self.load(py, state, |theirs, ours| {
            theirs.settings().level == ours.settings().level
        })
    }
}

/// A demonstrator for each of some Labs.
#[pyclass(module = "iga._core.worlds")]
pub(super) struct Demonstrators {
    labs: Py<Labs>,
    each: Vec<Demonstrator>,
}

#[pymethods]
impl Demonstrators {
    #[new]
    fn new(labs: Py<Labs>, density: f64, seed: u64) -> PyResult<Self> {
        let rows = 0..labs.get().worlds.recipe.1 as u64;
        let each = rows.map(|row| Demonstrator::new(density, derive_seed(seed, row)));
        let each = each.collect::<Result<_, _>>().map_err(refuse)?;
        Ok(Self { labs, each })
    }

    /// The next action for each world. One whose episode is over waits.
    fn act<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let actions = self.labs.get().worlds.with_worlds(py, |worlds| {
            let lives = worlds.members().iter().map(|member| member.world.life());
            let act =
                |(life, demonstrator): (&Life, &mut Demonstrator)| match life.episode().ending() {
                    None => demonstrator.act(life) as i64,
                    Some(_) => life.id_of(Act::Wait) as i64,
                };
            Ok(lives.zip(&mut self.each).map(act).collect())
        })?;
        Ok(PyArray1::from_vec(py, actions))
    }

    /// Segments begun, and experiments that succeeded and failed, over all the worlds.
    fn counts(&self) -> (u64, u64, u64) {
        let counts = self.each.iter().map(Demonstrator::counts);
        counts.fold((0, 0, 0), |sum, it| {
            (
                sum.0 + it.segments,
                sum.1 + it.successes,
                sum.2 + it.failures,
            )
        })
    }
}
