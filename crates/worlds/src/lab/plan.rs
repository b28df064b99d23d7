//! Draws floor plans, and accepts those that can be solved wherever the objects fall.
//!
//! Geometry never looks at which object is in which slot, so position reveals no kind.

use arrayvec::ArrayVec;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::deal::Markers;
use super::pilot::Pilot;
use super::{
    Barrier, Cell, Cells, Deal, Direction, Episode, Fixture, Kind, Level, MOST_KINDS, Marker, Role,
    Scene, Tile, Traits,
};
use crate::derive_seed;

/// One geometry in this many is kept out of training.
const HELD_OUT_SHARE: u64 = 4;

/// The numbers of the kinds in an episode.
pub(super) type Cast = ArrayVec<usize, 4>;

/// An accepted geometry. Its objects are slots, to be filled by the cast in any order.
pub(super) struct Plan {
    pub scene: Scene,
    pub cast: Cast,
}

impl Plan {
    /// The plan of `seed`, among those for training or among those held out.
    pub fn new(level: Level, kinds: &[Kind], seed: u64, held_out: bool) -> Self {
        let dice = &mut SplitMix64::seed_from_u64(seed);
        let markers = Markers::new(kinds.len(), dice);
        let deal = Deal::new(kinds, &markers, Level::L0, dice);
        // Every set has a kind that opens doors, so some draw is accepted.
        loop {
            let cast = cast(level, kinds, dice);
            let opens = |barrier: Barrier| {
                let needed = match barrier {
                    Barrier::Gate => Traits::TOGGLE,
                    _ => barrier.effect() | Traits::CARRY,
                };
                // Among moving figures, a bridge is left to what can be carried.
                let is_pushed = barrier == Barrier::Bridge && !level.has_enemy();
                let mut traits = cast.iter().map(|&kind| kinds[kind].traits);
                traits.any(|it| it.has(needed) || is_pushed && it.has(Traits::PRESS | Traits::PUSH))
            };
            let Some((scene, gaps)) = geometry(level, opens, dice) else {
                continue;
            };
            let looks: Vec<_> = cast.iter().map(|&kind| markers.of(kind)[0]).collect();
            let solved = |scene: &Scene| {
                let episode = Episode::start(scene.clone(), &deal);
                match level {
                    Level::Mimic => true,
                    Level::L3 | Level::L4 => episode.solve().is_some(),
                    // Either gap will do, so that each barrier is worth an experiment.
                    _ => {
                        let pilot = Pilot::new(&episode);
                        let mut openable = gaps.iter().filter(|gap| opens(gap.barrier));
                        openable.all(|&gap| pilot.solve_through(gap).is_some())
                    }
                }
            };
            if is_held_out(&scene) == held_out && in_every_order(&scene, &looks, solved) {
                return Self { scene, cast };
            }
        }
    }
}

/// Different kinds while there are any that may be shown together, and then repeats.
fn cast(level: Level, kinds: &[Kind], dice: &mut impl Rng) -> Cast {
    let mut order: ArrayVec<_, MOST_KINDS> = level.placed(kinds).collect();
    order.shuffle(dice);
    // These pairs are kept for probes of composition.
    let clash = |lure: usize, other: usize| {
        let partners = Traits::LIGHT | Traits::SCREEN | Traits::TOGGLE;
        level.has_enemy()
            && lure != other
            && kinds[lure].traits.has(Traits::ATTRACT)
            && kinds[other].traits.has_any(partners)
    };
    let mut cast = Cast::new();
    for &kind in order.iter().cycle() {
        if cast.len() == level.objects() {
            break;
        }
        if !cast.iter().any(|&it| clash(it, kind) || clash(kind, it)) {
            cast.push(kind);
        }
    }
    cast
}

fn in_every_order(scene: &Scene, looks: &[Marker], holds: impl Fn(&Scene) -> bool) -> bool {
    let mut scene = scene.clone();
    (0..(1..=looks.len()).product()).all(|mut order: usize| {
        let mut left: ArrayVec<_, 4> = looks.iter().copied().collect();
        for object in &mut scene.objects {
            let count = left.len();
            object.marker = left.remove(order % count);
            order /= count;
        }
        holds(&scene)
    })
}

/// Depends on tiles, darkness and slots alone, and is the same for every turn and reflection.
fn is_held_out(scene: &Scene) -> bool {
    let print = |symmetry| {
        let scene = scene.turned(symmetry);
        let slots: Cells = scene.objects.iter().map(|object| object.cell).collect();
        let print = scene.cells().fold(0_u64, |print, cell| {
            let content = scene.tile(cell) as u64 * 4
                + u64::from(scene.dark.contains(cell)) * 2
                + u64::from(slots.contains(cell));
            print.wrapping_mul(41).wrapping_add(content)
        });
        derive_seed(print, 0)
    };
    let prints = (0..8).map(print).fold(0, u64::wrapping_add);
    // This stream holds out 4 of L0's 14 geometries.
    derive_seed(prints, 1).is_multiple_of(HELD_OUT_SHARE)
}

fn any_of(cells: Cells, dice: &mut impl Rng) -> Option<Cell> {
    cells.iter().nth(dice.random_range(0..cells.len().max(1)))
}

/// A start room to the west, a goal room to the east, and a wall with gaps between them.
fn geometry(
    level: Level,
    opens: impl Fn(Barrier) -> bool,
    dice: &mut impl Rng,
) -> Option<(Scene, Vec<Fixture>)> {
    let side = level.side();
    let mut scene = Scene::room(side, side).ok()?;
    (scene.limit, scene.harmful) = (level.limit(), level == Level::L4);
    scene.facing = *Direction::ALL.choose(dice)?;
    scene.noise = dice.next_u64();
    let divide = match level {
        Level::Mimic => side - 1,
        Level::L3 | Level::L4 => side - dice.random_range(3..=4),
        _ => side - 3,
    };
    let floor = scene.all(Tile::Floor);
    let room: Cells = floor.iter().filter(|cell| cell.x() < divide).collect();
    let beyond: Cells = floor.iter().filter(|cell| cell.x() > divide).collect();
    let gaps = match level {
        Level::Mimic => Vec::new(),
        _ => {
            scene.set(any_of(beyond, dice)?, Tile::Goal);
            divide_rooms(
                &mut scene,
                floor - room - beyond,
                barriers(level, opens, dice)?,
                dice,
            )?
        }
    };

    // Nothing starts where it would already act on a barrier, or stand in its way.
    let mut free = room;
    if level != Level::L0 {
        free = free - gaps.iter().map(|gap| gap.cell).collect::<Cells>().near();
    }
    if gaps.iter().any(|gap| gap.barrier == Barrier::Bridge) {
        let plate = any_of(free, dice)?;
        scene.set(plate, Tile::Plate);
        free = free - plate.into();
    }
    if level.has_enemy() {
        let corner = Cells::from(any_of(free, dice)?);
        let column = corner | corner.shifted(Direction::South);
        scene.dark |= (column | column.shifted(Direction::East)) & free;
    }
    let mut slots = free - scene.dark.near();
    for _ in 0..level.objects() {
        let slot = any_of(slots, dice)?;
        scene.place(Marker::all()[0], slot).ok()?;
        slots = slots - slot.near();
        let wall = (Cells::from(slot).beside() - floor) & scene.all(Tile::Wall);
        if !matches!(level, Level::L0 | Level::Mimic)
            && dice.random()
            && let Some(alcove) = any_of(wall, dice)
        {
            scene.set(alcove, Tile::Hidden);
        }
    }
    let taken = scene.objects.iter().map(|object| object.cell).collect();
    let free = (room & scene.all(Tile::Floor)) - scene.dark - taken;
    // An alcove that stood open in the first view would give its object away.
    let telling = (taken & scene.all(Tile::Hidden).near()).near();
    scene.body = any_of(free - telling, dice)?;
    add_others(&mut scene, level, free, &gaps, dice)?;
    Some((scene, gaps))
}

/// The first can always be opened, and so can the second if the level is small and the cast allows.
fn barriers(
    level: Level,
    opens: impl Fn(Barrier) -> bool,
    dice: &mut impl Rng,
) -> Option<Vec<Barrier>> {
    if level == Level::L0 {
        return Some(vec![Barrier::Door]);
    }
    let mut all = Barrier::ALL;
    all.shuffle(dice);
    all.sort_by_key(|&barrier| !opens(barrier));
    if level.has_enemy() {
        all[1..].shuffle(dice);
    }
    opens(all[0]).then(|| all[..2].into())
}

fn divide_rooms(
    scene: &mut Scene,
    mut wall: Cells,
    barriers: Vec<Barrier>,
    dice: &mut impl Rng,
) -> Option<Vec<Fixture>> {
    wall.iter().for_each(|cell| scene.set(cell, Tile::Wall));
    let gap = |barrier| {
        let cell = any_of(wall, dice)?;
        wall = wall - cell.near();
        scene.lay(barrier, cell);
        Some(Fixture { barrier, cell })
    };
    barriers.into_iter().map(gap).collect()
}

fn add_others(
    scene: &mut Scene,
    level: Level,
    free: Cells,
    gaps: &[Fixture],
    dice: &mut impl Rng,
) -> Option<()> {
    let roles: &[Role] = match level {
        Level::L3 => &[Role::Enemy],
        Level::L4 => &[Role::Enemy, Role::Helper, Role::Wanderer],
        Level::Mimic => &[Role::Mimic, Role::Wanderer],
        _ => &[],
    };
    let mut free = free - scene.body.into();
    for &role in roles {
        let mut places = free;
        if role == Role::Enemy {
            places = places - scene.body.near().near();
            if scene.harmful {
                let mouth = gaps.choose(dice)?.cell.step(Direction::West);
                let watches = |cell: &Cell| {
                    (cell.x() == mouth.x() || cell.y() == mouth.y())
                        && (2..=4).contains(&cell.distance(mouth))
                };
                places = places.iter().filter(watches).collect();
            }
        }
        let cell = any_of(places, dice)?;
        scene.add(role, cell).ok()?;
        free = free - cell.into();
    }
    if level.has_enemy() {
        // Figures break ties by the compass, so these are turned before they are checked.
        *scene = scene.turned(dice.random());
    }
    Some(())
}
