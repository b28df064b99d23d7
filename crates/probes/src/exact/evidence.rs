//! Replays one episode under every deal and every set of faults, and drops those that do not fit.

use std::collections::HashMap;

use iga_worlds::lab::{
    Act, Cells, Colours, DEAD_CHANCE, Episode, LAX_CHANCE, LabError, Marker, Scene, Tile, Traits,
    UNSEEN, View,
};

use super::belief::Belief;
use crate::{ProbeError, Question};

/// One episode's evidence. Guesses and dead objects that play out alike share a case.
#[derive(Clone, Debug)]
pub(super) struct Evidence {
    /// For each case, an episode for each set of lax fixtures that still fits, with its chance.
    cases: Vec<Vec<(f64, Episode)>>,
    /// In step with the belief's guesses.
    links: Vec<Link>,
}

#[derive(Clone, Debug)]
struct Link {
    /// The guess's weight before this episode.
    prior: f64,
    /// Its case for each set of dead objects, with that set's chance.
    cases: Vec<(f64, usize)>,
}

impl Evidence {
    /// The belief must have met the markers in `first`.
    pub fn new(belief: &mut Belief, first: &View, faults: bool) -> Result<Self, ProbeError> {
        let mut scene = read(first, &belief.colours)?;
        let solid = scene.fixtures().into_iter().map(|fixture| fixture.cell);
        let mut barriers: Vec<_> = (solid.collect::<Cells>() - scene.dark)
            .iter()
            .map(Cells::from)
            .collect();
        barriers.extend(Some(scene.dark).filter(|dark| !dark.is_empty()));
        let lax_sets = subsets(barriers.len(), if faults { LAX_CHANCE } else { 0.0 });
        let dead_sets = subsets(scene.objects.len(), if faults { DEAD_CHANCE } else { 0.0 });

        let (mut cases, mut links, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        for guess in &belief.guesses {
            let deal = guess.deal(belief.colours);
            let link = links.push_mut(Link {
                prior: guess.weight,
                cases: Vec::new(),
            });
            for &(chance, dead) in &dead_sets {
                let mut behaviour = Vec::new();
                for (number, object) in scene.objects.iter_mut().enumerate() {
                    object.dead = dead >> number & 1 == 1;
                    let traits = deal.traits[object.marker.index()];
                    let alive = if object.dead {
                        traits & Traits::HANDLING
                    } else {
                        traits
                    };
                    let walkable = traits.has(Traits::TOGGLE);
                    behaviour.push((alive, walkable, deal.patches[object.marker.index()]));
                }
                let case = *known.entry(behaviour).or_insert(cases.len());
                link.cases.push((chance, case));
                if case == cases.len() {
                    let runs = cases.push_mut(Vec::new());
                    for &(chance, lax) in &lax_sets {
                        let chosen = (0..barriers.len()).filter(|it| lax >> it & 1 == 1);
                        scene.lax = chosen.fold(Cells::NONE, |all, it| all | barriers[it]);
                        runs.push((chance, Episode::new(&scene, &deal)?));
                    }
                }
            }
        }
        let mut evidence = Self { cases, links };
        evidence.keep(belief, first)?;
        Ok(evidence)
    }

    /// Takes in one step.
    pub fn follow(
        &mut self,
        belief: &mut Belief,
        act: Act,
        after: &View,
    ) -> Result<(), ProbeError> {
        for (_, episode) in self.cases.iter_mut().flatten() {
            episode.step(act);
        }
        self.keep(belief, after)
    }

    fn keep(&mut self, belief: &mut Belief, seen: &View) -> Result<(), ProbeError> {
        for runs in &mut self.cases {
            runs.retain(|(_, episode)| episode.view() == *seen);
        }
        let weights = self.weights(|_| true);
        let total: f64 = weights.iter().sum();
        if total == 0.0 {
            return Err(ProbeError::Unsuited(
                "no deal fits what the exact observer has seen; show it only the life that it was \
                 made for"
                    .into(),
            ));
        }
        for (guess, weight) in belief.guesses.iter_mut().zip(weights) {
            guess.weight = weight / total;
        }
        let mut guesses = belief.guesses.iter();
        self.links
            .retain(|_| guesses.next().is_some_and(|it| it.weight > 0.0));
        belief.guesses.retain(|guess| guess.weight > 0.0);
        Ok(())
    }

    /// Each guess's prior, times the chance of the faults that fit and whose episode `counts`.
    fn weights(&self, counts: impl Fn(&Episode) -> bool) -> Vec<f64> {
        let mass = |runs: &Vec<(f64, Episode)>| {
            let counted = runs.iter().filter(|(_, episode)| counts(episode));
            counted.map(|(chance, _)| chance).sum()
        };
        let masses: Vec<f64> = self.cases.iter().map(mass).collect();
        let weight = |link: &Link| {
            let each = link
                .cases
                .iter()
                .map(|&(chance, case)| chance * masses[case]);
            link.prior * each.sum::<f64>()
        };
        self.links.iter().map(weight).collect()
    }

    /// The probability of `question` after `plan`.
    pub fn chance(mut self, plan: &[Act], question: Question) -> f64 {
        for (_, episode) in self.cases.iter_mut().flatten() {
            episode.play(plan);
        }
        let [yes, no] = [true, false].map(|answer| {
            let weights = self.weights(|episode| question.holds(&episode.view()) == answer);
            weights.iter().sum::<f64>()
        });
        // An even chance must not become a yes or a no by rounding.
        (yes / (yes + no) * 1e9).round().abs() / 1e9
    }
}

/// Each subset of `count` things that can occur, as bits, if each thing is in it with `chance`.
fn subsets(count: usize, chance: f64) -> Vec<(f64, u32)> {
    let weigh = |bits: u32| {
        let within = bits.count_ones() as i32;
        (
            chance.powi(within) * (1.0 - chance).powi(count as i32 - within),
            bits,
        )
    };
    (0..1 << count).map(weigh).filter(|it| it.0 > 0.0).collect()
}

/// The scene that an episode's first view shows. No effect is at work in such a view.
fn read(view: &View, colours: &Colours) -> Result<Scene, LabError> {
    // MiniGrid's types.
    const WALL: u8 = 2;
    const FLOOR: u8 = 3;
    const DOOR: u8 = 4;
    const GOAL: u8 = 8;
    const LAVA: u8 = 9;
    const AGENT: u8 = 10;
    let mut scene = Scene::room(view.width, view.height)?;
    (scene.facing, scene.limit) = (view.direction, u32::MAX);
    for cell in scene.cells() {
        let mut ground = view.top(cell);
        if let Some(marker) = Marker::from_triple(ground) {
            scene.place(marker, cell)?;
            ground = view.beneath(cell);
        } else if ground[0] == AGENT {
            (scene.body, ground) = (cell, view.beneath(cell));
        } else if ground == UNSEEN {
            scene.dark.insert(cell);
        }
        let tile = match ground {
            [WALL, colour, _] if colour == colours.hidden as u8 => Tile::Hidden,
            [WALL, ..] => Tile::Wall,
            [DOOR, colour, _] if colour == colours.gate as u8 => Tile::Gate,
            [DOOR, ..] => Tile::Door,
            [FLOOR, colour, _] if colour == colours.plate as u8 => Tile::Plate,
            [GOAL, ..] => Tile::Goal,
            [LAVA, ..] => Tile::Bridge,
            _ => Tile::Floor,
        };
        scene.set(cell, tile);
    }
    Ok(scene)
}
