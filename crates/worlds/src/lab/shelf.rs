//! Floor plans that are checked once and played many times.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use super::deal::Markers;
use super::plan::Plan;
use super::{Level, ObjectSet, Scene};
use crate::derive_seed;

/// Plans on a shelf. Turns, slot orders and markers make each into hundreds of layouts.
const PLANS: usize = 4096;
/// Shelves that a process keeps for later lives.
const KEPT: usize = 24;

/// The training plans of one level and object set. Each is made when first drawn, from its
/// number alone, so every process has the same ones.
pub(super) struct Shelf {
    level: Level,
    pub objects: ObjectSet,
    plans: Vec<OnceLock<Box<Plan>>>,
}

impl Shelf {
    pub fn shared(level: Level, objects: ObjectSet) -> Arc<Self> {
        static SHELVES: Mutex<Vec<Arc<Shelf>>> = Mutex::new(Vec::new());
        let mut shelves = SHELVES.lock().unwrap_or_else(PoisonError::into_inner);
        let same = |shelf: &&Arc<Self>| shelf.level == level && shelf.objects == objects;
        if let Some(shelf) = shelves.iter().find(same) {
            return shelf.clone();
        }
        if shelves.len() == KEPT {
            shelves.remove(0);
        }
        let plans = (0..PLANS).map(|_| OnceLock::new()).collect();
        let shelf = Arc::new(Self {
            level,
            objects,
            plans,
        });
        shelves.push(shelf.clone());
        shelf
    }

    /// A layout for training.
    pub fn draw(&self, markers: &Markers, dice: &mut impl Rng) -> Scene {
        let number = dice.random_range(0..PLANS);
        let slot = &self.plans[number];
        if slot.get().is_none() {
            // Made outside the lock, so that no thread waits on another.
            let seed = derive_seed(0, number as u64);
            let plan = Box::new(Plan::new(self.level, self.objects.kinds(), seed, false));
            slot.get_or_init(|| plan);
        }
        self.fill(slot.wait(), markers, dice)
    }

    /// A layout whose geometry is on no shelf.
    pub fn draw_held_out(&self, markers: &Markers, dice: &mut impl Rng) -> Scene {
        let plan = Plan::new(self.level, self.objects.kinds(), dice.next_u64(), true);
        self.fill(&plan, markers, dice)
    }

    fn fill(&self, plan: &Plan, markers: &Markers, dice: &mut impl Rng) -> Scene {
        // A plan with an enemy was solved for its own compass and noise, so it keeps them.
        let mut scene = match self.level.has_enemy() {
            true => plan.scene.clone(),
            false => Scene {
                noise: dice.next_u64(),
                ..plan.scene.turned(dice.random())
            },
        };
        let mut cast = plan.cast.clone();
        cast.shuffle(dice);
        // A kind that appears twice wears both its markers, or the repeat would be a clue.
        let coins = dice.next_u64();
        for (slot, (object, &kind)) in scene.objects.iter_mut().zip(&cast).enumerate() {
            let training = &markers.of(kind)[1..];
            let earlier = cast[..slot].iter().filter(|&&it| it == kind).count();
            object.marker = training[((coins >> kind & 1) as usize + earlier) % training.len()];
        }
        scene
    }
}
