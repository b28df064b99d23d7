//! Scripted experiments in held-out layouts, for auditing senses.

use iga_worlds::lab::{Barrier, Cells, Episode, Fixture, Life, Scene};

use super::Glance;

const LAYOUTS: u64 = 96;

/// One object tried on one fixture.
pub(super) struct Trial {
    pub barrier: Barrier,
    /// From before the first act to after the last.
    pub glances: Vec<Glance>,
    /// The squares that truly came open on the way, by `Barrier as usize`.
    pub opened: [Cells; 5],
}

/// Each object is tried on one fixture of each sort, with no other object or figure to take credit.
pub(super) fn held_out_trials(life: &Life) -> Vec<Trial> {
    let mut trials = Vec::new();
    for layout in (0..LAYOUTS).map(|number| life.held_out_layout(number)) {
        let fixtures = layout.fixtures();
        for &object in &layout.objects {
            let mut scene: Scene = layout.clone();
            scene.objects = [object].into_iter().collect();
            scene.others.clear();
            let start = Episode::new(&scene, life.deal()).expect("less is on a playable board");
            for barrier in Barrier::ALL {
                let is_shut = |it: &&Fixture| it.barrier == barrier && !start.is_open(it.cell);
                let mut shut = fixtures.iter().filter(is_shut);
                trials.extend(shut.find_map(|&it| Trial::play(start.clone(), it, &fixtures)));
            }
        }
    }
    trials
}

impl Trial {
    fn play(mut episode: Episode, tried: Fixture, fixtures: &[Fixture]) -> Option<Self> {
        let experiment = episode.experiment(0, tried, tried.barrier.method())?;
        let mut trial = Self {
            barrier: tried.barrier,
            glances: vec![Glance::of(&episode)],
            opened: Default::default(),
        };
        for act in experiment.acts {
            let before = episode.clone();
            episode.step(act);
            trial.glances.push(Glance::of(&episode));
            for fixture in fixtures {
                if episode.is_open(fixture.cell) && !before.is_open(fixture.cell) {
                    trial.opened[fixture.barrier as usize].insert(fixture.cell);
                }
            }
        }
        Some(trial)
    }
}
