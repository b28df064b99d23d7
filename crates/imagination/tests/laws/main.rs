//! A test for each law, and for the agent as a whole.
//!
//! Most are driven by scripted actions, so they hold whatever the learner is.

mod agent;
mod audits;
mod bands;
mod constraints;
mod flinch;
mod gating;
mod pay;
mod wiring;

use std::sync::Arc;

use iga_imagination::{
    Band, Eye, Frozen, Heads, Hold, Imagined, Imagining, Linear, Mind, Perceived, Settings, Source,
};
use iga_worlds::{Action, ActionSpace, Ending, Layout, Observation, Spec, Step, World, WorldError};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// A point that is moved by its action, and shows where it is.
#[derive(Clone)]
struct Puppet {
    spec: Spec,
    start: Vec<f32>,
    at: Vec<f32>,
    reward: f64,
    ending: fn(&[f32]) -> Option<Ending>,
    /// If set, this replaces every action.
    drift: Option<Vec<f32>>,
    forks: bool,
}

impl Puppet {
    fn at(start: &[f32]) -> Self {
        let width = start.len();
        let spec = Spec {
            layout: Layout {
                numbers: width,
                ..Layout::default()
            },
            actions: ActionSpace::Continuous {
                low: vec![-0.1; width],
                high: vec![0.1; width],
            },
            senses: Vec::new(),
            measures: Vec::new(),
        };
        Self {
            spec,
            start: start.into(),
            at: start.into(),
            reward: 0.0,
            ending: |_| None,
            drift: None,
            forks: true,
        }
    }

    fn copies(&self, count: usize) -> Vec<Box<dyn World>> {
        (0..count).map(|_| Box::new(self.clone()) as _).collect()
    }
}

impl World for Puppet {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, _: u64) -> Result<(), WorldError> {
        self.at = self.start.clone();
        Ok(())
    }

    fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
        let along = [0.1 * action.index(3).unwrap_or(0) as f32 - 0.1];
        let push = match (&self.drift, action) {
            (Some(drift), _) => drift,
            (None, Action::Continuous(push)) => push,
            (None, Action::Discrete(_)) => &along[..],
        };
        self.at.iter_mut().zip(push).for_each(|(at, by)| *at += by);
        Ok(Step {
            reward: self.reward,
            ending: (self.ending)(&self.at),
        })
    }

    fn observe(&self, observation: Observation<'_>) {
        observation.numbers.copy_from_slice(&self.at);
    }

    fn sense(&self, _: &mut [f64]) -> bool {
        true
    }

    fn fork(&self) -> Option<Box<dyn World>> {
        self.forks.then(|| Box::new(self.clone()) as _)
    }
}

fn perceived(point: &[f32]) -> Perceived {
    let world = Puppet::at(point);
    let mut eye = Eye::new(Arc::new(Linear::identity(point.len())), &world.spec.layout);
    eye.perceive(&world).unwrap()
}

fn nothing(_: &[f32]) -> f64 {
    0.0
}

/// Value that rises along the first axis.
fn eastward(point: &[f32]) -> f64 {
    (f64::from(point[0]) + 5.0).max(0.0)
}

fn band(width: usize) -> Band {
    Band {
        width,
        ..Band::default()
    }
}

/// A flat agent's settings on the plane.
fn flat() -> Settings {
    Settings {
        bands: vec![band(2)],
        ..Settings::default()
    }
}

type Opinion = fn(&[f32]) -> f64;

/// The plane as its own latent, with these evaluators.
fn plane(good: Opinion, bad: Opinion) -> Frozen {
    let heads = Heads::new(good, bad, [&[0.3, -0.2], &[0.1, 0.4]]).unwrap();
    Frozen::new(Arc::new(Linear::identity(2)), heads)
}

fn hold(target: &[f32]) -> Hold {
    let target = Imagined::new(target);
    Hold {
        iou: plane(nothing, nothing).heads.claim(&target),
        target,
        source: Source::Sample,
        admitted: true,
    }
}

/// A mind in one world, which the test moves.
struct Stage {
    mind: Mind,
    world: Imagining,
}

impl Stage {
    fn new(frozen: Frozen, settings: Settings, world: impl World + 'static) -> Self {
        let mind = Mind::new(frozen, settings, &world.spec().layout, 0).unwrap();
        Self::of(mind, world)
    }

    fn of(mind: Mind, world: impl World + 'static) -> Self {
        let mut world = Imagining::new(Box::new(world), &mind).unwrap();
        world.reset(0).unwrap();
        Self { mind, world }
    }

    /// A flat agent at the plane's origin.
    fn on_plane(good: Opinion, bad: Opinion) -> Self {
        Self::new(plane(good, bad), flat(), Puppet::at(&[0.0; 2]))
    }

    fn push(&mut self, by: &[f32]) -> Step {
        self.world.step(Action::Continuous(by)).unwrap()
    }

    fn now(&self) -> Vec<f32> {
        self.world.perceived().unwrap().point().into()
    }

    fn held(&self, band: usize) -> Option<Hold> {
        self.world.holds().nth(band).unwrap().cloned()
    }

    fn measure(&self, name: &str) -> f64 {
        let names = &self.world.spec().measures;
        let mut measures = vec![0.0; names.len()];
        self.world.measure(&mut measures);
        measures[names.iter().position(|it| it == name).unwrap()]
    }

    /// Takes random steps of up to `reach` on each axis, through as many lives as they fill.
    fn wander(&mut self, steps: u64, reach: f32, mut after: impl FnMut(&Self, Step)) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for step in 0..steps {
            let outcome = self.push(&[(); 2].map(|()| rng.random_range(-reach..reach)));
            after(self, outcome);
            if outcome.ending.is_some() {
                self.world.reset(step).unwrap();
            }
        }
    }

    /// Each hold of band 0 that is committed in such a walk, with the present and the step of its life.
    fn commits(&mut self, steps: u64) -> Vec<(Hold, Vec<f32>, u32)> {
        let (mut commits, mut last, mut age) = (Vec::new(), self.held(0), 0);
        self.wander(steps, 0.1, |stage, step| {
            age = if step.ending.is_some() { 0 } else { age + 1 };
            let held = stage.held(0);
            if age > 1 && held != last {
                commits.extend(held.clone().map(|hold| (hold, stage.now(), age)));
            }
            last = held;
        });
        commits
    }
}

fn refusal<T>(result: Result<T, impl ToString>) -> String {
    result.err().expect("it should be refused").to_string()
}

#[test]
fn every_test_that_the_manual_names_exists() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |path: std::path::PathBuf| std::fs::read_to_string(path).unwrap();
    let files = ["tests/laws", "src"].map(|folder| root.join(folder).read_dir().unwrap());
    let sources: String = (files.into_iter().flatten())
        .map(|file| read(file.unwrap().path()))
        .collect();
    let manual = read(root.join("../../docs/laws.md"));
    let words = manual.split('`').skip(1).step_by(2);
    let names: Vec<_> = words.filter(|it| it.matches('_').count() >= 3).collect();
    assert!(names.len() > 30);
    for name in names {
        assert!(sources.contains(&format!("fn {name}()")), "{name}");
    }
}
