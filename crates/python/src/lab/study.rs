//! One life, its probes and the checkpoints so far.

use std::path::PathBuf;

use iga::experiments::report::ScorePicture;
use iga::probes::{self, Battery, Curve, Driver, Exact, Family, ProbeError};
use iga_worlds::lab::{Demonstrator, Life};
use iga_worlds::{Options, derive_seed, make_labs};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use serde::Serialize;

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
    /// The last demonstrator and its density, so that a checkpoint cuts no experiment short.
    demonstrator: Option<(f64, Driver)>,
}

impl Study {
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
        let battery = match families {
            None => Battery::new(&life),
            Some(names) => {
                let families: Result<Vec<Family>, _> = names.iter().map(|it| it.parse()).collect();
                Battery::of(&life, &families.map_err(refuse)?)
            }
        };
        Ok(Self {
            battery: battery.map_err(raise)?,
            study: probes::Study::new(life),
            curve: Curve::default(),
            demonstrator: None,
        })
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
        self.demonstrator
            .take_if(|(density, _)| Some(*density) != watch);
        if let (None, Some(density)) = (&self.demonstrator, watch) {
            let seed = derive_seed(self.study.life().seed(), DEMONSTRATOR);
            let demonstrator = Demonstrator::new(density, derive_seed(seed, self.steps()));
            self.demonstrator =
                Some((density, Driver::Demonstrator(demonstrator.map_err(refuse)?)));
        }
        let mut own = Driver::Agent;
        let driver = self.demonstrator.as_mut().map_or(&mut own, |it| &mut it.1);
        let agent = &mut PythonAgent::new(agent)?;
        self.study.live(agent, driver, steps).map_err(raise)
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
