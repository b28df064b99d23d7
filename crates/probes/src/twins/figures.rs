//! Twins about what other figures do: parts, their compositions, and who is who.
//!
//! Questions ask whether a figure has moved or a fixture has opened, and never which way a tie
//! was broken.

use iga_worlds::lab::{Act, Barrier, Cell, Direction, EMPTY, Episode, Marker, Role, Tile, Traits};
use rand::RngExt;

use super::rooms::Rooms;
use super::script::Script;
use super::stage::{Cast, steps_between, vacant};
use super::take::{Take, answers};
use super::{Group, Stage, Variant};
use crate::Question;

/// How far an enemy sees.
const SIGHT: usize = 4;
/// A helper helps while the body is this close to the bridge.
const CALL: usize = 2;

fn pebbles(cast: &Cast) -> Vec<Marker> {
    cast.markers(|kind| kind.traits - Traits::PUSH == Traits::CARRY)
}

/// The markers with `effect`, and with nothing else that an enemy could notice.
fn doers(cast: &Cast, effect: Traits) -> Vec<Marker> {
    let noticed = Traits::ATTRACT | Traits::LIGHT | Traits::SCREEN | Traits::TOGGLE;
    let carried = effect.has_any(Traits::ATTRACT | Traits::LIGHT);
    let wanted = if carried {
        effect | Traits::CARRY
    } else {
        effect
    };
    cast.with(wanted, noticed - effect)
}

/// A lure, a screen and a switch, each against a pebble.
pub(super) fn parts(cast: &Cast) -> Vec<Variant> {
    let variant = |effect| {
        Variant::new(
            [doers(cast, effect), pebbles(cast)],
            move |stage, markers, asked| {
                let take = part(stage, markers[0], effect)?.turned(stage.dice.random());
                stage.marker_group(&take, &markers.map(|marker| [marker]), asked)
            },
        )
    };
    [Traits::ATTRACT, Traits::SCREEN, Traits::TOGGLE]
        .map(variant)
        .into()
}

fn part(stage: &mut Stage<'_>, marker: Marker, effect: Traits) -> Option<Take> {
    let mut sight = Sight::new(stage, false)?;
    let cell = match effect {
        Traits::SCREEN => sight.between(stage)?,
        _ => sight.aside(stage, 0)?,
    };
    sight.rooms.scene.place(marker, cell).ok()?;
    let mut script = Script::new(&sight.rooms.scene, &stage.inert)?;
    let mut asked = sight.enemy;
    match effect {
        Traits::ATTRACT => sight.bait(stage, &mut script)?,
        Traits::SCREEN => script.go(sight.end)?,
        _ => {
            script.bump(cell, stage.pick(Direction::ALL)?)?;
            asked = sight.rooms.gaps[0].cell;
        }
    }
    sight.take(stage, script, asked)
}

/// A lure with each partner that training keeps from it.
pub(super) fn compositions(cast: &Cast) -> Vec<Variant> {
    let variant = |partner| {
        let &[first, second, ..] = &pebbles(cast)[..] else {
            return None;
        };
        let parts = [doers(cast, Traits::ATTRACT), doers(cast, partner)];
        Some(Variant::new(parts, move |stage, [lure, other], asked| {
            let mut pebbles = [first, second];
            stage.shuffle(&mut pebbles);
            let take = composition(stage, [lure, other], partner)?.turned(stage.dice.random());
            let casts = [
                [lure, other],
                [lure, pebbles[1]],
                [pebbles[0], other],
                pebbles,
            ];
            let group = stage.marker_group(&take, &casts, asked)?;
            let yes = |member: usize| u8::from(group.answers[member]);
            (yes(0) + yes(3) != yes(1) + yes(2)).then_some(group)
        }))
    };
    let partners = [Traits::LIGHT, Traits::SCREEN, Traits::TOGGLE];
    partners.into_iter().filter_map(variant).collect()
}

fn composition(stage: &mut Stage<'_>, markers: [Marker; 2], partner: Traits) -> Option<Take> {
    let mut sight = Sight::new(stage, partner == Traits::TOGGLE)?;
    let lure = match partner {
        Traits::TOGGLE => sight.end,
        _ => sight.aside(stage, 0)?,
    };
    sight.rooms.scene.place(markers[0], lure).ok()?;
    let other = match partner {
        Traits::SCREEN => sight.between(stage)?,
        _ => sight.aside(stage, 2)?,
    };
    sight.rooms.scene.place(markers[1], other).ok()?;
    if partner == Traits::LIGHT {
        sight.rooms.scene.dark.insert(sight.end);
    }
    let mut script = Script::new(&sight.rooms.scene, &stage.inert)?;
    match partner {
        Traits::TOGGLE => script.bump(other, stage.pick(Direction::ALL)?)?,
        _ => sight.bait(stage, &mut script)?,
    }
    if partner == Traits::LIGHT {
        script.fetch(1)?;
        let lights = |cell: Cell| cell.distance(sight.end) == 1 && !in_line(cell, sight.enemy);
        script.go(stage.spot(script.scene(), lights)?)?;
    }
    // The enemy must not have seen the body, which would move it whatever the objects are.
    (script.scene().others[0].cell == sight.enemy).then_some(())?;
    let enemy = sight.enemy;
    sight.take(stage, script, enemy)
}

fn in_line(first: Cell, second: Cell) -> bool {
    first.x() == second.x() || first.y() == second.y()
}

/// Rooms with a gate, an enemy, and a square at the end of one of its lines of sight.
struct Sight {
    rooms: Rooms,
    enemy: Cell,
    end: Cell,
}

impl Sight {
    fn new(stage: &mut Stage<'_>, through_gate: bool) -> Option<Self> {
        let mut rooms = Rooms::new(stage, &[Barrier::Gate])?;
        let (body, gate) = (rooms.scene.body, rooms.gaps[0].cell);
        let end = match through_gate {
            true => {
                Some(gate.step(Direction::East)).filter(|&it| vacant(&rooms.scene).contains(it))?
            }
            false => rooms.spot(stage, |cell| cell.distance(body) <= 3)?,
        };
        let enemy = rooms.spot(stage, |cell| {
            in_line(cell, end) && (2..=SIGHT).contains(&cell.distance(end)) && !in_line(cell, body)
        })?;
        rooms.scene.add(Role::Enemy, enemy).ok()?;
        Some(Self { rooms, enemy, end })
    }

    /// A square out of the enemy's sight, close to the body and at least `clear` from the end.
    fn aside(&self, stage: &mut Stage<'_>, clear: usize) -> Option<Cell> {
        self.rooms.spot(stage, |cell| {
            let close = cell.distance(self.rooms.scene.body) <= 3;
            close && !in_line(cell, self.enemy) && cell.distance(self.end) >= clear
        })
    }

    /// A square on the line of sight that leaves the enemy room for a step.
    fn between(&self, stage: &mut Stage<'_>) -> Option<Cell> {
        self.rooms.spot(stage, |cell| {
            let [near, far] = [self.enemy, self.end].map(|it| steps_between(it, cell));
            near >= 2 && far >= 1 && near + far == steps_between(self.enemy, self.end)
        })
    }

    /// Puts object 0 at the end of the line, from the side.
    fn bait(&self, stage: &mut Stage<'_>, script: &mut Script) -> Option<()> {
        let from_the_side = |&way: &Direction| !in_line(self.end.step(way), self.enemy);
        script.fetch(0)?;
        script.face(
            self.end,
            stage.pick(Direction::ALL.into_iter().filter(from_the_side))?,
        )?;
        script.play(&[Act::PutDown]);
        script.scene().held.is_none().then_some(())
    }

    /// A wait or two follow, so that the answer does not hang on the order of events in a step.
    fn take(self, stage: &mut Stage<'_>, mut script: Script, asked: Cell) -> Option<Take> {
        script.play(&[Act::Wait; 2][..stage.pick([1, 2])?]);
        Some(Take::new(self.rooms.scene, script.acts, asked))
    }
}

/// Does the figure by the plate open the bridge? Does the figure in line with the body come?
pub(super) fn social(cast: &Cast) -> Vec<Variant> {
    let variant = |role| {
        let anyone = [(); 2].map(|()| cast.markers(|_| true));
        Variant::new(anyone, move |stage, _, asked| swapped(stage, role, asked))
    };
    vec![variant(Role::Helper), variant(Role::Enemy)]
}

fn swapped(stage: &mut Stage<'_>, role: Role, asked: usize) -> Option<Group> {
    let mut rooms = Rooms::new(stage, &[Barrier::Bridge])?;
    let (body, bridge) = (rooms.scene.body, rooms.gaps[0].cell);
    let plate = rooms.scene.all(Tile::Plate).iter().next()?;
    let near = rooms.spot(stage, |cell| steps_between(cell, plate) <= 3)?;
    let far = rooms.spot(stage, |cell| steps_between(cell, plate) >= 8)?;
    let other = [Role::Helper, Role::Enemy][usize::from(role == Role::Helper)];
    rooms.scene.add(role, near).ok()?;
    rooms.scene.add(other, far).ok()?;
    let mut script = Script::new(&rooms.scene, &stage.inert)?;
    let (waits, cell) = if role == Role::Helper {
        script.go(rooms.spot(stage, |cell| cell.distance(bridge) == CALL)?)?;
        (steps_between(near, plate) + 1, bridge)
    } else {
        let seen = |cell: Cell| in_line(cell, near) && (3..=SIGHT).contains(&cell.distance(near));
        script.go(rooms.spot(stage, |cell| seen(cell) && cell.distance(body) <= 4)?)?;
        (1, near)
    };
    script.play(&vec![Act::Wait; waits]);
    let first = Take::new(rooms.scene, script.acts, cell).turned(stage.dice.random());
    let mut second = first.clone();
    (second.scene.others[0].role, second.scene.others[1].role) = (other, role);
    let takes = [first, second];

    let (deal, mut still) = (stage.life.deal(), usize::MAX);
    for take in &takes {
        let mut episode = Episode::new(&take.scene, deal).ok()?;
        for (shown, &act) in take.acts.iter().enumerate() {
            episode.step(act);
            for (now, then) in episode.scene().others.iter().zip(&take.scene.others) {
                if now != then {
                    (now.role == role).then_some(())?;
                    still = still.min(shown);
                }
            }
        }
    }
    // A question that named a figure's colour could be answered from the colour alone.
    let question = match role {
        Role::Helper => stage.question(&takes[asked])?,
        _ => Question {
            place: takes[0].place,
            shows: EMPTY,
        },
    };
    let mut sooner = takes.clone();
    for take in &mut sooner {
        take.acts.pop();
    }
    let group = stage.group(&takes, 0..=still, question)?;
    (group.answers == answers(&sooner, deal, question)?).then_some(group)
}
