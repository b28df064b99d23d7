//! Writes the acts of a probe by playing them.

use iga_worlds::lab::{Act, Cell, Deal, Direction, Episode, Fixture, Method, Scene};

/// Acts so far, and the state that they lead to. A move that cannot be made gives `None`.
pub(super) struct Script {
    episode: Episode,
    pub acts: Vec<Act>,
}

impl Script {
    pub fn new(scene: &Scene, deal: &Deal) -> Option<Self> {
        let episode = Episode::new(scene, deal).ok()?;
        let acts = Vec::new();
        Some(Self { episode, acts })
    }

    pub fn scene(&self) -> &Scene {
        self.episode.scene()
    }

    pub fn play(&mut self, acts: &[Act]) {
        self.episode.play(acts);
        self.acts.extend(acts);
    }

    pub fn go(&mut self, cell: Cell) -> Option<()> {
        self.episode.route(cell).map(|acts| self.play(&acts))
    }

    pub fn fetch(&mut self, object: usize) -> Option<()> {
        self.episode.fetch(object).map(|acts| self.play(&acts))
    }

    pub fn experiment(&mut self, object: usize, fixture: Fixture, method: Method) -> Option<()> {
        let experiment = self.episode.experiment(object, fixture, method);
        experiment.map(|experiment| self.play(&experiment.acts))
    }

    /// Comes to face `target` looking `way`, by a run-up, so that it never moves into it.
    pub fn face(&mut self, target: Cell, way: Direction) -> Option<()> {
        let beside = target.step(way.opposite());
        self.go(beside.step(way.opposite()))?;
        self.play(&[way.into()]);
        (self.scene().body == beside).then_some(())
    }

    /// Moves into `target` going `way`, whether or not it gives way.
    pub fn bump(&mut self, target: Cell, way: Direction) -> Option<()> {
        self.go(target.step(way.opposite()))?;
        self.play(&[way.into()]);
        Some(())
    }
}
