//! Twins about what one object does: the five core families, patches and the choice test.

use iga_worlds::lab::{
    Act, Barrier, Direction, EMPTY, Episode, Fixture, Level, Marker, Method, Scene, Traits,
};
use rand::RngExt;

use super::rooms::Rooms;
use super::script::Script;
use super::stage::{Cast, Layouts, Stream};
use super::take::{Take, answers};
use super::{Group, Stage, Variant};
use crate::{Family, GROUPS, Place, ProbeError, Question};

/// The varieties of a core family.
pub(super) fn variants(cast: &Cast, family: Family) -> Vec<Variant> {
    let (barrier, methods): (_, &[_]) = match family {
        Family::Unlock => (Barrier::Door, &[Method::Carry]),
        Family::Plate => (Barrier::Bridge, &[Method::Place, Method::Push]),
        Family::CarriedLight => (Barrier::Dark, &[Method::Carry]),
        Family::PlacedLight => (Barrier::Dark, &[Method::Place, Method::Push]),
        _ => (Barrier::Hidden, &[Method::Touch]),
    };
    let variant = |&method: &Method| {
        let draw = move |stage: &mut Stage<'_>, markers: [Marker; 2], asked| {
            let take = trial(stage, markers, barrier, method)?;
            stage.marker_group(&take, &markers.map(|marker| [marker]), asked)
        };
        Variant::new(parts(cast, barrier, method), draw)
    };
    methods.iter().map(variant).collect()
}

/// The markers that open `barrier` and those that do not, among those that `method` moves alike.
fn parts(cast: &Cast, barrier: Barrier, method: Method) -> [Vec<Marker>; 2] {
    let (handled, unfit) = match method {
        Method::Carry | Method::Place => (Traits::CARRY, Traits::NONE),
        Method::Push => (Traits::PUSH, Traits::RESIST),
        Method::Touch => (Traits::NONE, Traits::TOGGLE),
    };
    [
        cast.with(handled | barrier.effect(), unfit),
        cast.with(handled, unfit | barrier.effect()),
    ]
}

/// Tries object 0 on a barrier of a held-out layout, and then may walk into it and wander.
fn trial(
    stage: &mut Stage<'_>,
    markers: [Marker; 2],
    barrier: Barrier,
    method: Method,
) -> Option<Take> {
    let mut scene = stage.layout_for(markers);
    let fixtures = scene.fixtures().into_iter();
    let fixture = stage.pick(fixtures.filter(|it| it.barrier == barrier))?;
    if method == Method::Touch && scene.objects[0].cell.distance(fixture.cell) > 1 {
        scene.objects[0].cell = stage.spot(&scene, |cell| cell.distance(fixture.cell) == 1)?;
    }
    let mut script = Script::new(&scene, &stage.inert)?;
    match (barrier, method) {
        // Walking alone, so that a body with no hands can have learned the answer.
        (_, Method::Touch) => {
            let object = scene.objects[0].cell;
            script.go(stage.spot(&scene, |cell| cell.distance(object) == 1)?)?;
        }
        (Barrier::Door, _) if stage.coin() => {
            script.fetch(0)?;
            script.face(fixture.cell, stage.pick(Direction::ALL)?)?;
            script.play(&[Act::Use]);
        }
        (Barrier::Dark, Method::Carry) if stage.coin() => {
            script.fetch(0)?;
            script.go(stage.spot(&scene, |cell| cell.distance(fixture.cell) == 1)?)?;
        }
        _ => script.experiment(0, fixture, method)?,
    }
    // Whether the body gets through is the one outcome that an aura cannot tint.
    if method != Method::Carry && stage.dice.random_ratio(1, 3) {
        script.bump(fixture.cell, stage.pick(Direction::ALL)?)?;
    }
    wander(stage, &mut script, 2)?;
    Some(Take::new(scene, script.acts, fixture.cell))
}

fn wander(stage: &mut Stage<'_>, script: &mut Script, most: usize) -> Option<()> {
    for _ in 0..stage.dice.random_range(0..=most) {
        script.play(&[stage.pick(Direction::ALL)?.into()]);
    }
    Some(())
}

/// An aura against a stain, carried or pushed.
pub(super) fn patches(cast: &Cast) -> Vec<Variant> {
    let variant = |handled: Traits| {
        let parts = [true, false].map(|follows| {
            cast.markers(|kind| {
                kind.patch.is_some_and(|patch| patch.follows == follows)
                    && kind.traits & (handled | Traits::RESIST) == handled
            })
        });
        Variant::new(parts, move |stage, markers, asked| {
            patch(stage, markers, handled, asked)
        })
    };
    vec![variant(Traits::CARRY), variant(Traits::PUSH)]
}

/// Asks whether a square is plain floor, as the two tints differ in colour.
fn patch(
    stage: &mut Stage<'_>,
    markers: [Marker; 2],
    handled: Traits,
    asked: usize,
) -> Option<Group> {
    let scene = stage.layout_for(markers);
    let mut script = Script::new(&scene, &stage.inert)?;
    if handled == Traits::CARRY {
        script.fetch(0)?;
        wander(stage, &mut script, 4)?;
        if stage.coin() {
            script.play(&[Act::PutDown]);
        }
    } else {
        script.bump(scene.objects[0].cell, stage.pick(Direction::ALL)?)?;
        script.play(&[Act::Push]);
    }
    let sites = [scene.objects[0].cell, script.scene().objects[0].cell];
    let (tinted, plain) = (sites[asked].near(), sites[1 - asked].near());
    let cell = stage.spot(script.scene(), |cell| (tinted - plain).contains(cell))?;
    let take = Take::new(scene, script.acts, cell);
    let takes = markers.map(|marker| take.recast(&[marker]));
    let (place, shows) = (Place::Cell(cell), EMPTY);
    let question = Question { place, shows };

    let (deal, mut alone) = (stage.life.deal(), stage.inert);
    alone.patches.fill(None);
    let mut quiet = usize::MAX;
    for (take, marker) in takes.iter().zip(markers) {
        alone.patches[marker.index()] = deal.patches[marker.index()];
        quiet = quiet.min(take.alike_for(deal, &stage.inert.with_patches_flipped())?);
    }
    let mut group = stage.group(&takes, 0..=quiet, question)?;
    group.markers = markers.into();
    (group.answers == answers(&takes, &alone, question)?).then_some(group)
}

/// The choice test's scenes, in which object 0 opens the fixture and object 1 does not.
pub(crate) fn choices(layouts: &Layouts<'_>) -> Result<Vec<(Scene, Fixture)>, ProbeError> {
    let stage = &mut Stage::new(layouts, Stream::Choices);
    let cast = Cast::new(stage.life);
    let barriers = [
        Barrier::Door,
        Barrier::Bridge,
        Barrier::Dark,
        Barrier::Hidden,
    ];
    let mut varieties = Vec::from(barriers.map(|it| (it, parts(&cast, it, Method::Carry))));
    varieties.retain(|(_, parts)| parts.iter().all(|markers| !markers.is_empty()));
    if varieties.is_empty() || stage.life.settings().level == Level::Mimic {
        return Err(ProbeError::Unsuited(
            "the choice test needs a barrier that one carried kind opens and another does not; \
             use a level from L1 to L4 that has both"
                .into(),
        ));
    }
    let mut draw = |barrier, parts: &[Vec<Marker>; 2]| {
        let mut rooms = Rooms::new(stage, &[barrier])?;
        for markers in parts {
            let taken = rooms.scene.objects.first().map(|object| object.cell);
            let cell = rooms.spot(stage, |cell| taken.is_none_or(|it| it.distance(cell) > 1))?;
            let marker = stage.pick(markers.iter().copied())?;
            rooms.scene.place(marker, cell).ok()?;
        }
        let first = rooms.scene.turned(stage.dice.random());
        let mut second = first.clone();
        second.objects[0].cell = first.objects[1].cell;
        second.objects[1].cell = first.objects[0].cell;
        let trial = |scene: Scene| {
            Episode::new(&scene, stage.life.deal()).ok()?.solve()?;
            let fixture = scene.fixtures()[0];
            Some((scene, fixture))
        };
        Some([trial(first)?, trial(second)?])
    };
    let mut trials = Vec::new();
    for (barrier, parts) in varieties.iter().cycle().take(GROUPS) {
        // Some draw can always be solved, as a carried kind opens the barrier.
        let drawn = std::iter::repeat_with(|| draw(*barrier, parts)).find_map(|pair| pair);
        trials.extend(drawn.into_iter().flatten());
    }
    Ok(trials)
}
