//! Twins about a marker that no episode has shown.
//!
//! Both histories take the same acts, and try the marker on two barriers. In one twin the first
//! opens, and in the other the second. The plan tries it on a third.

use iga_worlds::lab::{Act, Barrier, Direction, Fixture, Marker, Method, Tile, Traits};
use rand::RngExt;

use super::rooms::Rooms;
use super::script::Script;
use super::stage::Cast;
use super::take::Take;
use super::{Group, Stage, Variant};

const BARRIERS: [Barrier; 4] = [
    Barrier::Door,
    Barrier::Bridge,
    Barrier::Dark,
    Barrier::Hidden,
];

/// Every three barriers such that, among the carried kinds, the first two settle the third.
pub(super) fn variants(cast: &Cast) -> Vec<Variant> {
    let cast = cast.held_out();
    let mut variants = Vec::new();
    for code in 0..BARRIERS.len().pow(3) {
        let barriers = [code / 16, code / 4 % 4, code % 4].map(|index| BARRIERS[index]);
        let [first, second, third] = barriers.map(Barrier::effect);
        let parts = [
            cast.with(Traits::CARRY | first, second),
            cast.with(Traits::CARRY | second, first),
        ];
        let settled = parts[0] == cast.with(Traits::CARRY | first | third, second)
            && parts[1] == cast.with(Traits::CARRY | second, first | third);
        if settled && third != first {
            variants.push(Variant::new(parts, move |stage, markers, asked| {
                draw(stage, markers, barriers, asked)
            }));
        }
    }
    variants
}

fn draw(
    stage: &mut Stage<'_>,
    markers: [Marker; 2],
    barriers: [Barrier; 3],
    asked: usize,
) -> Option<Group> {
    let mut rooms = Rooms::new(stage, &barriers)?;
    let body = rooms.scene.body;
    let cell = rooms.spot(stage, |cell| cell.distance(body) <= 2)?;
    rooms.scene.place(markers[0], cell).ok()?;
    let mut script = Script::new(&rooms.scene, &stage.inert)?;
    let first = usize::from(stage.coin());
    show(stage, &mut script, rooms.gaps[first])?;
    show(stage, &mut script, rooms.gaps[1 - first])?;
    let shown = script.acts.len();
    script.experiment(0, rooms.gaps[2], barriers[2].method())?;

    let take = Take::new(rooms.scene, script.acts, rooms.gaps[2].cell).turned(stage.dice.random());
    let takes = markers.map(|marker| take.recast(&[marker]));
    let (deal, third) = (stage.life.deal(), barriers[2].effect());
    for ((take, marker), barrier) in takes.iter().zip(markers).zip(barriers) {
        let traits = deal.traits[marker.index()];
        let hides = |other| Some(take.alike_for(deal, &deal.with(marker, other))? >= shown);
        let fair =
            !hides(traits - barrier.effect())? && hides(traits - third)? && hides(traits | third)?;
        fair.then_some(())?;
    }
    let question = stage.question(&takes[asked])?;
    Marker::from_triple(question.shows)
        .is_none()
        .then_some(())?;
    let mut group = stage.group(&takes, shown..=shown, question)?;
    group.markers = markers.into();
    Some(group)
}

/// Tries object 0 on a gap without entering it, so that the body's path is the same in both twins.
fn show(stage: &mut Stage<'_>, script: &mut Script, gap: Fixture) -> Option<()> {
    script.fetch(0)?;
    match gap.barrier {
        Barrier::Door => {
            script.face(gap.cell, Direction::East)?;
            script.play(&[Act::Use]);
        }
        Barrier::Bridge => {
            script.experiment(0, gap, Method::Place)?;
            script.play(&[Act::PickUp]);
        }
        _ => {
            let near = gap.cell.near() & script.scene().all(Tile::Floor);
            script.go(stage.pick(near.iter().filter(|it| it.x() < gap.cell.x()))?)?;
        }
    }
    Some(())
}
