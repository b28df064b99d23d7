//! Keeps what the environments last showed, so that an edit can read the senses that it adds.

use std::collections::HashSet;

use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use super::error::raise;
use super::payer::{Payer, Turnover};
use super::sensing::{HeldScene, Moment, Packed, Readings, Scene, View};

/// One lane's row in a scene.
struct Seat {
    lane: usize,
    row: usize,
    moment: Moment,
}

/// A scene, and the lanes that have shown nothing since.
pub(super) struct Sight {
    scene: HeldScene,
    seats: Vec<Seat>,
}

/// A sight's observations and infos, and each seat's lane, row and whether it shows a reset.
pub(super) type PackedSight<'py> = (Packed<'py>, Packed<'py>, Vec<(usize, usize, bool)>);

impl Sight {
    pub fn pack<'py>(&self, py: Python<'py>) -> PackedSight<'py> {
        let Scene { obs, info } = self.scene.bind(py);
        let seat = |it: &Seat| (it.lane, it.row, matches!(it.moment, Moment::Reset));
        (
            obs.pack(),
            info.pack(),
            self.seats.iter().map(seat).collect(),
        )
    }

    pub fn unpack((obs, info, seats): PackedSight<'_>) -> Self {
        let (obs, info) = (View::unpack(obs), View::unpack(info));
        let seat = |(lane, row, is_reset)| Seat {
            lane,
            row,
            moment: if is_reset {
                Moment::Reset
            } else {
                Moment::Step
            },
        };
        Self {
            scene: Scene { obs, info }.hold(),
            seats: seats.into_iter().map(seat).collect(),
        }
    }
}

/// References only: nothing is copied or read until an edit asks.
#[derive(Default)]
pub(super) struct Latest {
    /// The last call's scene and its turnover's first, whose rows the payer's work still lists.
    scenes: [Option<HeldScene>; 2],
    /// Scenes whose rows have been written down.
    pub sights: Vec<Sight>,
}

impl Latest {
    #[inline]
    pub fn keep(&mut self, scene: &Scene<'_>, turnover: Option<&Turnover<'_>>) {
        self.scenes = [Some(scene.hold()), turnover.map(|it| it.first.hold())];
    }

    #[inline]
    pub fn forget(&mut self) {
        self.scenes = [None, None];
        self.sights.clear();
    }

    pub fn traverse(&self, visit: &PyVisit<'_>) -> Result<(), PyTraverseError> {
        let earlier = self.sights.iter().map(|sight| &sight.scene);
        let mut scenes = self.scenes.iter().flatten().chain(earlier);
        scenes.try_for_each(|scene| scene.traverse(visit))
    }
}

impl Payer {
    /// Takes out each lane's latest scene.
    pub fn take_sights(&mut self) -> Vec<Sight> {
        let (work, mut sights) = (&self.work, std::mem::take(&mut self.latest.sights));
        let groups: [&[(&[usize], Moment)]; 2] = [
            &[
                (&work.living, Moment::Step),
                (&work.starting, Moment::Reset),
            ],
            &[(&work.restarting, Moment::Reset)],
        ];
        for (scene, groups) in self.latest.scenes.iter_mut().zip(groups) {
            let Some(scene) = scene.take() else { continue };
            let (mut seats, mut is_seated) = (Vec::new(), vec![false; self.books.drive.lanes()]);
            for &(rows, moment) in groups {
                for &row in rows {
                    let lane = work.rows[row].lane;
                    is_seated[lane] = true;
                    seats.push(Seat { lane, row, moment });
                }
            }
            for earlier in &mut sights {
                earlier.seats.retain(|seat| !is_seated[seat.lane]);
            }
            sights.push(Sight { scene, seats });
        }
        sights.retain(|sight| !sight.seats.is_empty());
        sights
    }

    /// Merges lines into the wants, and starts any new sense from its present reading.
    pub fn edit(&mut self, py: Python<'_>, text: &str) -> PyResult<()> {
        let before = self.books.clone();
        self.books.edit(text)?;
        self.follow_wants(py);
        let old: HashSet<_> = before.drive.senses().iter().collect();
        if self
            .books
            .drive
            .senses()
            .iter()
            .all(|sense| old.contains(sense))
        {
            return Ok(());
        }
        let sights = self.take_sights();
        let caught_up = sights.iter().try_for_each(|it| self.catch_up(py, it));
        self.latest.sights = sights;
        if caught_up.is_err() {
            self.books = before;
            self.follow_wants(py);
        }
        caught_up
    }

    fn catch_up(&mut self, py: Python<'_>, sight: &Sight) -> PyResult<()> {
        let (scene, mut readings) = (sight.scene.bind(py), Readings::default());
        let lanes = self.books.drive.lanes();
        readings.prepare(lanes, self.books.drive.senses().len());
        for &Seat { lane, row, moment } in &sight.seats {
            if !self.books.is_open(lane) {
                continue;
            }
            let channels = &self.hooks.channels;
            let read = self
                .reader
                .read(channels, &scene, &[row], moment, &mut readings);
            match read.map(|()| readings.at_reset(row)) {
                Ok(Some(values)) => {
                    let caught_up = self.books.drive.catch_up(lane, values);
                    caught_up.map_err(|error| raise(error, lanes))?;
                }
                Err(fault) if !fault.is_absence() => {
                    return Err(self.reader.explain(py, fault, "at the edit"));
                }
                // The next step must give it, and starts it there.
                _ => {}
            }
        }
        Ok(())
    }
}
