//! A life's statistics, read from its last info.

use pyo3::prelude::*;

use crate::drive::sensing::{Channels, Moment, Reader, Readings, Scene};

const ACHIEVEMENTS: &str = "achievements";

/// Reads named measures, each by its own path so that a missing one spoils no other.
pub(super) struct Measurer {
    names: Vec<String>,
    paths: Vec<String>,
}

impl Measurer {
    /// `measures` are names with their paths in an info.
    pub fn new(measures: Vec<(String, String)>) -> Self {
        let (names, paths) = measures.into_iter().unzip();
        Self { names, paths }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Writes each measure, or NaN where `info` has no such number.
    pub fn read(&self, info: &Bound<'_, PyAny>, measures: &mut [f64]) {
        let py = info.py();
        let scene = Scene::one(py.None().into_bound(py), info.clone());
        let mut readings = Readings::default();
        let mut earned = None;
        for ((name, path), measure) in self.names.iter().zip(&self.paths).zip(&mut *measures) {
            readings.prepare(1, 1);
            let mut reader = Reader::of_records(py, std::slice::from_ref(path));
            let read = reader.read(&Channels::new(), &scene, &[0], Moment::Step, &mut readings);
            *measure = read.map_or(f64::NAN, |()| readings.row(0)[0]);
            let is_achievement = name.split_once('.').is_some_and(|it| it.0 == ACHIEVEMENTS);
            if is_achievement && !measure.is_nan() {
                *measure = f64::from(*measure > 0.0);
                *earned.get_or_insert(0.0) += *measure;
            }
        }
        let count = self.names.iter().position(|name| name == ACHIEVEMENTS);
        if let (Some(place), Some(earned)) = (count, earned) {
            measures[place] = earned;
        }
    }
}
