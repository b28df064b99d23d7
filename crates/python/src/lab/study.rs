//! One life, its probes and the checkpoints so far.

use std::path::PathBuf;

use iga::experiments::report::ScorePicture;
use iga::probes::{self, Agent, Battery, Curve, Driver, Exact, Family, Guesser, ProbeError};
use iga_worlds::lab::{Demonstrator, LabError, Life};
use iga_worlds::{Options, derive_seed, make_labs};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use super::agent::{PythonAgent, RawProbe, raw_probes};
use super::{raise, refuse};

/// Keeps a demonstrator's dice apart from its life's.
const DEMONSTRATOR: u64 = u64::from_be_bytes(*b"watching");

fn as_json(value: &impl Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(refuse)
}

#[pyclass(module = "iga._core.lab")]
pub(super) struct Study {
    study: probes::Study,
    battery: Battery,
    curve: Curve,
    families: Option<Vec<Family>>,
    /// The last demonstrator, so that a checkpoint cuts no experiment short.
    demonstrator: Option<(Showing, Driver)>,
}

/// A demonstrator's density, and the step at which it began.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Showing {
    density: f64,
    since: u64,
}

/// What a pickle holds. The rest is made again by living the actions.
#[derive(Serialize, Deserialize)]
struct Saved {
    /// Before its first step. It carries the format's version, and any objects from a file.
    life: Life,
    families: Option<Vec<Family>>,
    actions: Vec<usize>,
    showing: Option<Showing>,
    curve: Curve,
}

impl Study {
    fn of(life: Life, families: Option<Vec<Family>>) -> PyResult<Self> {
        let battery = match &families {
            None => Battery::new(&life),
            Some(families) => Battery::of(&life, families),
        };
        Ok(Self {
            battery: battery.map_err(raise)?,
            study: probes::Study::new(life),
            curve: Curve::default(),
            families,
            demonstrator: None,
        })
    }

    fn drive(&mut self, agent: &mut dyn Agent, steps: u64, watch: Option<f64>) -> PyResult<()> {
        self.demonstrator
            .take_if(|(showing, _)| Some(showing.density) != watch);
        if let (None, Some(density)) = (&self.demonstrator, watch) {
            let since = self.steps();
            let seed = derive_seed(self.study.life().seed(), DEMONSTRATOR);
            let demonstrator = Demonstrator::new(density, derive_seed(seed, since));
            let driver = Driver::Demonstrator(demonstrator.map_err(refuse)?);
            self.demonstrator = Some((Showing { density, since }, driver));
        }
        let mut own = Driver::Agent;
        let driver = self.demonstrator.as_mut().map_or(&mut own, |it| &mut it.1);
        self.study.live(agent, driver, steps).map_err(raise)
    }

    fn repeat(&mut self, agent: &mut dyn Agent, actions: &[usize]) -> PyResult<()> {
        self.demonstrator = None;
        let mut yoke = Driver::Yoked(actions.to_vec().into());
        (self.study.live(agent, &mut yoke, actions.len() as u64)).map_err(raise)
    }

    /// The exact observer's curve on the same steps, where there can be one.
    fn exact(&self) -> Result<Option<Curve>, ProbeError> {
        let life = Life::new(self.study.life().settings(), self.study.life().seed())?;
        let Ok(mut exact) = Exact::new(&life) else {
            return Ok(None);
        };
        let mut yoke = Driver::Yoked(self.study.actions().to_vec().into());
        let (mut study, mut curve) = (probes::Study::new(life), Curve::default());
        for checkpoint in &self.curve.checkpoints {
            study.live(&mut exact, &mut yoke, checkpoint.steps - study.steps())?;
            curve.check(study.steps(), &exact, &self.battery)?;
        }
        Ok(Some(curve))
    }
}

#[pymethods]
impl Study {
    #[new]
    fn new(level: &str, seed: u64, options: &str, families: Option<Vec<String>>) -> PyResult<Self> {
        let options: Options = serde_json::from_str(options).map_err(refuse)?;
        let labs = make_labs(level.parse().map_err(refuse)?, &options, 1).map_err(refuse)?;
        let mut life = labs[0].life().clone();
        life.restart(seed);
        let parse = |names: Vec<String>| names.iter().map(|it| it.parse()).collect();
        let families: Result<_, LabError> = families.map(parse).transpose();
        Self::of(life, families.map_err(refuse)?)
    }

    /// The JSON that `restore` takes.
    fn save(&self) -> PyResult<String> {
        let life = self.study.life();
        as_json(&Saved {
            life: Life::new(life.settings(), life.seed()).map_err(refuse)?,
            families: self.families.clone(),
            actions: self.study.actions().into(),
            showing: self.demonstrator.as_ref().map(|it| it.0),
            curve: self.curve.clone(),
        })
    }

    #[staticmethod]
    fn restore(saved: &str) -> PyResult<Self> {
        let saved: Saved = serde_json::from_str(saved).map_err(refuse)?;
        let (mut study, nobody) = (Self::of(saved.life, saved.families)?, &mut Guesser::new(0));
        let lived = saved.actions.len();
        let since = saved
            .showing
            .map_or(lived, |it| lived.min(it.since as usize));
        study.repeat(nobody, &saved.actions[..since])?;
        let density = saved.showing.map(|it| it.density);
        study.drive(nobody, (lived - since) as u64, density)?;
        study.curve = saved.curve;
        Ok(study)
    }

    #[getter]
    fn level(&self) -> String {
        format!("{:?}", self.study.life().settings().level)
    }

    #[getter]
    fn steps(&self) -> u64 {
        self.study.steps()
    }

    fn live(&mut self, agent: &Bound<'_, PyAny>, steps: u64, watch: Option<f64>) -> PyResult<()> {
        self.drive(&mut PythonAgent::new(agent)?, steps, watch)
    }

    /// Shows `agent` the next `steps` of what `leader` was shown.
    fn follow(&mut self, agent: &Bound<'_, PyAny>, steps: u64, leader: &Self) -> PyResult<()> {
        let (own, other) = (self.study.life(), leader.study.life());
        if (own.settings(), own.seed()) != (other.settings(), other.seed()) {
            return Err(refuse(
                "the study to watch is of another life; give both the same level, seed and options",
            ));
        }
        let ahead = leader.study.actions().strip_prefix(self.study.actions());
        let ahead = ahead.ok_or_else(|| {
            refuse("this study has taken steps that the one to watch did not; start a new one")
        })?;
        let actions = ahead.get(..steps as usize).ok_or_else(|| {
            refuse(format!(
                "the study to watch is {} steps ahead, not {steps}; let it live longer first",
                ahead.len()
            ))
        })?;
        self.repeat(&mut PythonAgent::new(agent)?, actions)
    }

    /// Adds a checkpoint, and returns its score as JSON.
    fn check(&mut self, agent: &Bound<'_, PyAny>) -> PyResult<String> {
        let checked =
            self.curve
                .check(self.study.steps(), &PythonAgent::new(agent)?, &self.battery);
        as_json(&checked.map_err(raise)?.score)
    }

    fn probes<'py>(&self, py: Python<'py>) -> PyResult<Vec<RawProbe<'py>>> {
        raw_probes(py, self.battery.probes())
    }

    /// The score of `answers`, as JSON.
    fn grade(&self, answers: Vec<f64>) -> PyResult<String> {
        as_json(&self.battery.score(&answers).map_err(raise)?)
    }

    fn puzzle_success(&self, agent: &Bound<'_, PyAny>, count: u32) -> PyResult<f64> {
        probes::puzzle_success(&PythonAgent::new(agent)?, self.study.life(), count).map_err(raise)
    }

    /// The trials right, wrong and neither, and their J.
    fn choice_test(&self, agent: &Bound<'_, PyAny>) -> PyResult<(u32, u32, u32, f64)> {
        let choices = probes::choice_test(&PythonAgent::new(agent)?, self.study.life());
        let choices = choices.map_err(raise)?;
        Ok((choices.right, choices.wrong, choices.neither, choices.j()))
    }

    /// The checkpoints, flips, N80 and exact observer's J as JSON, and their picture.
    fn report(
        &self,
        py: Python<'_>,
        title: &str,
        puzzles: Option<f64>,
    ) -> PyResult<(String, Picture)> {
        let (curve, exact) = (&self.curve, py.detach(|| self.exact()).map_err(raise)?);
        let picture = ScorePicture::new(title, curve, exact.as_ref(), puzzles).map_err(refuse)?;
        let exact_j = exact.and_then(|it| Some(it.last()?.j));
        let report = (&curve.checkpoints, curve.flips(), curve.n80(), exact_j);
        Ok((as_json(&report)?, Picture(picture)))
    }
}

#[pyclass(frozen, module = "iga._core.lab")]
pub(super) struct Picture(ScorePicture);

#[pymethods]
impl Picture {
    #[new]
    fn new(svg: String) -> Self {
        Self(ScorePicture { svg })
    }

    #[getter]
    fn svg(&self) -> &str {
        &self.0.svg
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0
            .save(&path)
            .map_err(|cause| PyOSError::new_err(cause.to_string()))
    }
}
