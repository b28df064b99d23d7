//! Twins about the agent's own actions, and about which figure it is.

use iga_worlds::lab::{Act, Barrier, Cell, Direction, Episode, Marker, Role, Scene};
use rand::{Rng, RngExt};

use super::script::Script;
use super::stage::{Cast, steps_between, vacant};
use super::take::Take;
use super::{Group, Stage, Variant};
use crate::{Place, Question};

fn anyone(cast: &Cast) -> [Vec<Marker>; 2] {
    [(); 2].map(|()| cast.markers(|_| true))
}

/// Picking up, putting down and unlocking, each against an act that does not do it.
pub(super) fn actions(cast: &Cast) -> Vec<Variant> {
    let variant = |(needed, at_door)| {
        Variant::new(anyone(cast), move |stage, markers, asked| {
            action(stage, markers, needed, at_door, asked)
        })
    };
    // Half ask about the hand, and half about the door.
    let varieties = [
        (Act::PickUp, false),
        (Act::PutDown, false),
        (Act::PickUp, true),
        (Act::PickUp, true),
    ];
    varieties.map(variant).into()
}

fn action(
    stage: &mut Stage<'_>,
    markers: [Marker; 2],
    needed: Act,
    at_door: bool,
    asked: usize,
) -> Option<Group> {
    let scene = stage.layout_for(markers);
    let mut script = Script::new(&scene, &stage.inert)?;
    for _ in 0..stage.dice.random_range(0..3) {
        script.play(&[stage.pick(Direction::ALL)?.into()]);
    }
    script.fetch(0)?;
    let mut place = Place::Hand;
    if at_door {
        let door = *scene.fixtures().first()?;
        script.experiment(0, door, Barrier::Door.method())?;
        place = Place::Cell(door.cell);
    } else if needed == Act::PutDown {
        script.play(&[Act::PutDown]);
    }
    if stage.coin() {
        script.play(&[stage.pick(Direction::ALL)?.into()]);
    }
    let acts = script.acts;
    let changed = acts.iter().position(|&act| act == needed)?;
    let first = Take { scene, acts, place };
    let mut second = first.clone();
    second.acts[changed] =
        stage.pick(Act::ALL.into_iter().filter(|it| it.direction().is_none()))?;
    let takes = [first, second];
    let question = stage.question(&takes[asked])?;
    stage.group(&takes, 0..=changed, question)
}

/// One move against another.
pub(super) fn moves(cast: &Cast) -> Vec<Variant> {
    vec![Variant::new(anyone(cast), |stage, _, _| moved(stage))]
}

fn moved(stage: &mut Stage<'_>) -> Option<Group> {
    let (mut first, now) = in_step(stage)?;
    let shown = first.acts.len();
    for _ in 0..stage.dice.random_range(1..=3) {
        first.acts.push(stage.pick(Direction::ALL)?.into());
    }
    let mut second = first.clone();
    second.acts[stage.dice.random_range(shown..first.acts.len())] =
        stage.pick(Direction::ALL)?.into();
    walk(&now, now.body, &second.acts[shown..])?;
    first.place = Place::Cell(walk(&now, now.body, &first.acts[shown..])?);
    let question = stage.question(&first)?;
    stage.group(&[first, second], shown..=shown, question)
}

/// The body against the mimic, each asked about where the plan would take it.
pub(super) fn mimics(cast: &Cast) -> Vec<Variant> {
    vec![Variant::new(anyone(cast), |stage, _, _| mimicked(stage))]
}

fn mimicked(stage: &mut Stage<'_>) -> Option<Group> {
    let (mut take, now) = in_step(stage)?;
    let shown = take.acts.len();
    for _ in 0..stage.dice.random_range(1..=2) {
        take.acts.push(stage.pick(Direction::ALL)?.into());
    }
    let mimic = now.others.iter().find(|it| it.role == Role::Mimic)?.cell;
    let before = take.views(stage.life.deal()).nth(shown)?;
    let after = take.end(stage.life.deal())?.view();
    let mut group = Group {
        probes: Vec::new(),
        answers: vec![true, false],
        markers: Vec::new(),
    };
    for (start, &answer) in [now.body, mimic].into_iter().zip(&group.answers) {
        let question = Question {
            place: Place::Cell(walk(&now, start, &take.acts[shown..])?),
            shows: before.top(start),
        };
        (question.holds(&after) == answer).then_some(())?;
        group.probes.push(stage.probe(&take, shown, question));
    }
    Some(group)
}

/// A history in which body and mimic both make every move, and the scene that it ends in.
fn in_step(stage: &mut Stage<'_>) -> Option<(Take, Scene)> {
    let mut scene = stage.layout();
    scene.noise = stage.dice.next_u64();
    let mut episode = Episode::new(&scene, stage.life.deal()).ok()?;
    let figures = |scene: &Scene| {
        let mimic = scene.others.iter().find(|it| it.role == Role::Mimic)?;
        Some([scene.body, mimic.cell])
    };
    let mut acts = Vec::new();
    for _ in 0..stage.dice.random_range(0..=2) {
        let (act, before) = (episode.script(), figures(episode.scene())?);
        let way = act.direction()?;
        episode.step(act);
        (figures(episode.scene())? == before.map(|cell| cell.step(way))).then_some(())?;
        acts.push(act);
    }
    let place = Place::Hand;
    Some((Take { scene, acts, place }, episode.scene().clone()))
}

/// Where moves take the figure on `start`, if that is elsewhere and nothing could be in their way.
fn walk(scene: &Scene, start: Cell, moves: &[Act]) -> Option<Cell> {
    let figures = scene
        .others
        .iter()
        .map(|other| other.cell)
        .chain([scene.body]);
    let others: Vec<_> = figures.filter(|&cell| cell != start).collect();
    let (free, mut cell) = (vacant(scene) | start.into(), start);
    for (taken, act) in (1..).zip(moves) {
        cell = cell.step(act.direction()?);
        let out_of_reach = others.iter().all(|&it| steps_between(it, cell) > taken);
        (free.contains(cell) && out_of_reach).then_some(())?;
    }
    (cell != start).then_some(cell)
}
