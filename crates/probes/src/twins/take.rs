//! Plays a scene and a script, and cuts the result into a history, a plan and a question.

use std::ops::RangeInclusive;

use iga_worlds::lab::{Act, Cell, Deal, Direction, Episode, Marker, Scene, View};
use rand::RngExt;

use super::{Group, Stage};
use crate::{History, LONGEST_HISTORY, LONGEST_PLAN, Place, Probe, Question};

/// A scene, the acts taken in it, and the place to be asked about.
#[derive(Clone)]
pub(super) struct Take {
    pub scene: Scene,
    pub acts: Vec<Act>,
    pub place: Place,
}

impl Take {
    pub fn new(scene: Scene, acts: Vec<Act>, cell: Cell) -> Self {
        let place = Place::Cell(cell);
        Self { scene, acts, place }
    }

    /// The same take, with these markers on its first objects.
    pub fn recast(&self, markers: &[Marker]) -> Self {
        let mut take = self.clone();
        for (object, &marker) in take.scene.objects.iter_mut().zip(markers) {
            object.marker = marker;
        }
        take
    }

    /// The same take in one of the scene's eight turns and reflections.
    pub fn turned(&self, symmetry: u8) -> Self {
        let pose = |body, facing| {
            let mut scene = self.scene.clone();
            (scene.body, scene.facing) = (body, facing);
            scene.turned(symmetry)
        };
        let ways = Direction::ALL.map(|way| pose(self.scene.body, way).facing);
        let turn = |&act: &Act| act.direction().map_or(act, |way| ways[way as usize].into());
        Self {
            scene: self.scene.turned(symmetry),
            acts: self.acts.iter().map(turn).collect(),
            place: match self.place {
                Place::Cell(cell) => Place::Cell(pose(cell, Direction::East).body),
                Place::Hand => Place::Hand,
            },
        }
    }

    /// The state after the acts, unless the episode has ended by then.
    pub fn end(&self, deal: &Deal) -> Option<Episode> {
        let mut episode = Episode::new(&self.scene, deal).ok()?;
        episode.play(&self.acts);
        episode.ending().is_none().then_some(episode)
    }

    /// The first view, and the view after each act.
    pub fn views(&self, deal: &Deal) -> impl Iterator<Item = View> {
        let episode = Episode::new(&self.scene, deal).ok();
        episode.into_iter().flat_map(|mut episode| {
            let first = episode.view();
            std::iter::once(first).chain(self.acts.iter().map(move |&act| {
                episode.step(act);
                episode.view()
            }))
        })
    }

    /// How many acts can be shown before two deals look different, if even the first view can.
    pub fn alike_for(&self, first: &Deal, second: &Deal) -> Option<usize> {
        let both = self.views(first).zip(self.views(second));
        both.take_while(|(a, b)| a == b).count().checked_sub(1)
    }
}

/// Each take's answer to `question`.
pub(super) fn answers(takes: &[Take], deal: &Deal, question: Question) -> Option<Vec<bool>> {
    let answer = |take: &Take| Some(question.holds(&take.end(deal)?.view()));
    takes.iter().map(answer).collect()
}

impl Stage<'_> {
    /// Asks whether the take's place shows what it does at the take's end.
    pub fn question(&self, take: &Take) -> Option<Question> {
        let shows = take.place.read(&take.end(self.life.deal())?.view());
        let place = take.place;
        Some(Question { place, shows })
    }

    /// The probe whose history is the take's first `shown` acts.
    pub fn probe(&self, take: &Take, shown: usize, question: Question) -> Probe {
        let mut actions: Vec<_> = take.acts.iter().map(|&it| self.life.id_of(it)).collect();
        let plan = actions.split_off(shown);
        let views = take.views(self.life.deal()).take(shown + 1).collect();
        Probe {
            history: History { views, actions },
            plan,
            question,
        }
    }

    /// Twins from takes of one length, with a number of acts from `shown` in their histories.
    pub fn group(
        &mut self,
        takes: &[Take],
        shown: RangeInclusive<usize>,
        question: Question,
    ) -> Option<Group> {
        let answers = answers(takes, self.life.deal(), question)?;
        (answers.contains(&true) && answers.contains(&false)).then_some(())?;
        let length = takes[0].acts.len();
        let fewest = length.saturating_sub(LONGEST_PLAN).max(*shown.start());
        let most = length
            .checked_sub(1)?
            .min(LONGEST_HISTORY)
            .min(*shown.end());
        let shown = (fewest <= most).then(|| self.dice.random_range(fewest..=most))?;
        let probes = takes.iter().map(|take| self.probe(take, shown, question));
        Some(Group {
            probes: probes.collect(),
            answers,
            markers: Vec::new(),
        })
    }

    /// Twins that differ in the markers of the first objects, and whose histories show no effect.
    ///
    /// The answers owe nothing to tints or to the other objects.
    pub fn marker_group<const N: usize>(
        &mut self,
        take: &Take,
        casts: &[[Marker; N]],
        asked: usize,
    ) -> Option<Group> {
        let deal = self.life.deal();
        let takes: Vec<_> = casts.iter().map(|cast| take.recast(cast)).collect();
        let question = self.question(&takes[asked])?;
        Marker::from_triple(question.shows)
            .is_none()
            .then_some(())?;
        let mut plain = self.inert;
        plain.patches.fill(None);
        for marker in casts.as_flattened() {
            plain = plain.with(*marker, deal.traits[marker.index()]);
        }
        let plain_answers = answers(&takes, &plain, question)?;
        plain_answers.contains(&false).then_some(())?;
        let mut quiet = usize::MAX;
        for take in &takes {
            quiet = quiet.min(take.alike_for(deal, &self.inert)?);
        }
        let mut group = self.group(&takes, 0..=quiet, question)?;
        if N == 1 {
            group.markers = casts.as_flattened().into();
        }
        (group.answers == plain_answers).then_some(group)
    }
}
