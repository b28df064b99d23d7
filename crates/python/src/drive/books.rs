//! All that a wrapper remembers: its drive, and wants that still wait to learn their senses.

use std::collections::HashSet;
use std::sync::Arc;

use iga_drive::{Drive, Edit, FEATURES_PER_WANT, Imagine, Options, Wants};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use super::error::{WantsError, bad_wants, raise};
use super::sensing::{Moment, Offer, Scene, Star, is_observation};

/// What is known of an environment before its first reading.
pub(super) struct Outline<'py> {
    pub channels: Vec<String>,
    /// The info paths, if it declares them.
    pub senses: Option<Vec<String>>,
    /// A value shaped like an observation, if it has a space.
    pub blank: Option<Bound<'py, PyAny>>,
}

/// Wants that name senses which no reading has shown yet.
#[derive(Clone)]
struct Pending {
    /// As first given, which fixes each want's place among the features.
    written: Wants,
    edited: Option<Wants>,
}

/// The part of the books that is saved as it stands.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Notes {
    offer: Offer,
    knows_info: bool,
    /// The environment lists its senses, so a `*` means those alone.
    #[serde(default)]
    is_declared: bool,
    /// Each `*` that was expanded over whatever keys the info then had.
    #[serde(default)]
    pub stars: Vec<Star>,
    surveyed_reset: bool,
    surveyed_step: bool,
    /// Each lane's sum of the environment's own reward in this life.
    pub task_returns: Vec<f64>,
    /// Lanes whose life ended in a call that failed, so that the ledger never heard.
    pub is_cut: Vec<bool>,
    pub warned_of_death: bool,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    drive: String,
    pending: Option<(String, Option<String>)>,
    notes: Notes,
}

#[derive(Clone)]
pub(super) struct Books {
    /// It has no wants while any are pending.
    pub drive: Drive,
    pub notes: Notes,
    /// How many features the policy is shown, if it is shown them.
    pub width: Option<usize>,
    pending: Option<Pending>,
}

impl Books {
    pub fn new(
        wants: Wants,
        lanes: usize,
        options: Options,
        outline: Outline<'_>,
        observe: bool,
    ) -> PyResult<Self> {
        let mut notes = Notes {
            knows_info: outline.senses.is_some(),
            is_declared: outline.senses.is_some(),
            task_returns: vec![0.0; lanes],
            is_cut: vec![false; lanes],
            ..Notes::default()
        };
        let is_known = |sense: &&str| {
            outline.channels.iter().any(|channel| channel == sense)
                || match is_observation(sense) {
                    true => outline.blank.is_some(),
                    false => outline.senses.is_some(),
                }
        };
        let (can_bind, must_bind) = (
            wants.senses().iter().all(is_known),
            observe && wants.has_patterns(),
        );
        let hint = match (can_bind, outline.senses.is_some()) {
            (true, false) => "",
            (true, true) => {
                "\n  note: info paths come from env.metadata[\"senses\"]; give any other in `channels=`"
            }
            (false, _) => {
                "\n  note: `observe=True` must know at once how many wants a `*` makes; write them \
                 out, or list the senses in `channels=` or env.metadata[\"senses\"]"
            }
        };
        notes.offer.declare(outline.channels);
        notes.offer.declare(outline.senses.into_iter().flatten());
        if let Some(blank) = &outline.blank {
            notes.offer.survey_observation(blank)?;
        }
        let (bound, pending) = if can_bind || must_bind {
            let refuse = |error| WantsError::new_err(format!("{error}{hint}"));
            (notes.resolve(&wants).map_err(refuse)?, None)
        } else {
            (
                Wants::default(),
                Some(Pending {
                    written: wants,
                    edited: None,
                }),
            )
        };
        let drive = Drive::with_options(bound, lanes, options).map_err(|it| raise(it, lanes))?;
        let mut books = Self {
            drive,
            notes,
            width: None,
            pending,
        };
        books.width = observe.then(|| books.feature_count());
        Ok(books)
    }

    /// The wants as they now stand.
    pub fn wants(&self) -> &Wants {
        match &self.pending {
            Some(Pending { written, edited }) => edited.as_ref().unwrap_or(written),
            None => self.drive.wants(),
        }
    }

    #[inline]
    pub fn is_bound(&self) -> bool {
        self.pending.is_none()
    }

    /// Whether the lane's next reading continues a life.
    #[inline]
    pub fn is_open(&self, lane: usize) -> bool {
        self.drive.is_alive(lane) && !self.notes.is_cut[lane]
    }

    fn feature_count(&self) -> usize {
        match &self.pending {
            Some(pending) => FEATURES_PER_WANT * pending.written.len(),
            None => self.drive.feature_count(),
        }
    }

    /// Whether [`Books::survey`] has anything to learn at such a moment.
    #[inline]
    pub fn is_curious(&self, moment: Moment) -> bool {
        !self.is_bound()
            || !self.notes.surveyed_step && (moment == Moment::Step || !self.notes.surveyed_reset)
    }

    /// Learns the senses in one row, and binds pending wants. Only at a step must they all be there.
    pub fn survey(&mut self, scene: &Scene<'_>, row: usize, moment: Moment) -> PyResult<()> {
        let info = scene.info.row(row)?;
        self.notes.offer.survey_info(&info)?;
        self.notes.offer.survey_observation(&scene.obs.row(row)?)?;
        self.notes.knows_info |= moment == Moment::Step || info.is_truthy()?;
        self.notes.surveyed_step |= moment == Moment::Step;
        self.notes.surveyed_reset = true;
        let Some(Pending { written, edited }) = &self.pending else {
            return Ok(());
        };
        let wants = match self.notes.resolve(self.wants()) {
            Ok(wants) => wants,
            Err(_) if moment == Moment::Reset => return Ok(()),
            Err(error) => return Err(bad_wants(error)),
        };
        let first = edited
            .as_ref()
            .and_then(|_| self.notes.resolve(written).ok());
        let (old, lanes) = (&self.drive, self.drive.lanes());
        let open = || {
            let options = old.options().clone();
            let mut drive =
                Drive::with_options(first.clone().unwrap_or(wants.clone()), lanes, options)?;
            if first.is_some() {
                drive.set_wants(wants)?;
            }
            for lane in (0..lanes).filter(|&lane| old.is_alive(lane)) {
                drive.begin(lane, None)?;
            }
            Ok(drive)
        };
        let drive = open().map_err(|error| raise(error, lanes))?;
        self.check_width(drive.feature_count())?;
        let stars = self.notes.stars_of(&self.wants().senses());
        self.notes.stars = stars;
        (self.drive, self.pending) = (drive, None);
        Ok(())
    }

    pub fn edit(&mut self, text: &str) -> PyResult<()> {
        let mut edit = Edit::parse(text).map_err(bad_wants)?;
        let mut stars = Vec::new();
        if self.is_bound() {
            let senses = edit.senses();
            stars = self.notes.stars_of(&senses);
            let mut names = self.notes.offer.names(&senses);
            let offered: HashSet<_> = names.iter().collect();
            let held = self
                .drive
                .senses()
                .iter()
                .filter(|it| !offered.contains(it));
            names.extend(held.cloned().collect::<Vec<_>>());
            let mut resolved = edit.resolve(&names);
            if resolved.is_err() && !self.notes.knows_info {
                // No info has been seen, so its paths can only be taken as written.
                let paths = senses
                    .iter()
                    .filter(|it| !is_observation(it) && !it.contains('*'));
                names.extend(paths.map(ToString::to_string));
                resolved = edit.resolve(&names);
            }
            edit = resolved.map_err(bad_wants)?;
        }
        self.set_wants(self.wants().edited(&edit).map_err(bad_wants)?)?;
        let held = &mut self.notes.stars;
        held.retain(|old| stars.iter().all(|new| new.pattern != old.pattern));
        held.append(&mut stars);
        Ok(())
    }

    pub fn drop_wants(&mut self, what: &str) -> PyResult<()> {
        self.set_wants(self.wants().without(what).map_err(bad_wants)?)?;
        let senses = self.drive.senses();
        self.notes.stars.retain(|star| {
            !what.contains(&star.pattern) && star.matched.iter().any(|it| senses.contains(it))
        });
        Ok(())
    }

    fn set_wants(&mut self, wants: Wants) -> PyResult<()> {
        if let Some(Pending { written, .. }) = &self.pending {
            let known: HashSet<_> = written.names().into_iter().collect();
            let added = wants.names().into_iter().filter(|it| !known.contains(it));
            self.check_width(FEATURES_PER_WANT * (known.len() + added.count()))?;
            self.pending = Some(Pending {
                written: written.clone(),
                edited: Some(wants),
            });
            return Ok(());
        }
        let mut drive = self.drive.clone();
        drive
            .set_wants(wants)
            .map_err(|error| raise(error, drive.lanes()))?;
        self.check_width(drive.feature_count())?;
        self.drive = drive;
        Ok(())
    }

    fn check_width(&self, needed: usize) -> PyResult<()> {
        match self.width {
            Some(width) if needed > width => Err(WantsError::new_err(format!(
                "these wants need {needed} agenda features, but `observe=True` fixed the \
                 observation at {width}\n  help: give every want when wrapping; you can drop one \
                 then, and edit it back in later"
            ))),
            _ => Ok(()),
        }
    }

    pub fn save(&self) -> String {
        let texts = |it: &Pending| {
            (
                it.written.to_string(),
                it.edited.as_ref().map(Wants::to_string),
            )
        };
        let mut saved = Saved {
            drive: self.drive.save(),
            pending: self.pending.as_ref().map(texts),
            notes: self.notes.clone(),
        };
        // JSON cannot hold the NaN that an environment's own reward may be.
        for total in saved
            .notes
            .task_returns
            .iter_mut()
            .filter(|it| !it.is_finite())
        {
            *total = 0.0;
        }
        serde_json::to_string(&saved).expect("the books hold no maps")
    }

    /// Books from saved text, which must suit the wrapper that keeps these.
    pub fn load(&self, json: &str, model: Option<Arc<dyn Imagine>>) -> PyResult<Self> {
        let refuse =
            |cause| PyValueError::new_err(format!("cannot load this drive state: {cause}"));
        let Saved {
            drive,
            pending,
            notes,
        } = serde_json::from_str(json)
            .map_err(|cause| refuse(format!("it is damaged ({cause})")))?;
        let lanes = self.drive.lanes();
        let drive = Drive::load(&drive, model).map_err(|error| raise(error, lanes))?;
        if [drive.lanes(), notes.task_returns.len(), notes.is_cut.len()] != [lanes; 3] {
            let saved = drive.lanes();
            return Err(refuse(format!(
                "it is of {saved} environments, and this wrapper has {lanes}"
            )));
        }
        if drive.options().shaping_gamma != self.drive.options().shaping_gamma {
            let show = |it: &Drive| {
                it.options()
                    .shaping_gamma
                    .map_or("None".into(), |it| it.to_string())
            };
            let (saved, own) = (show(&drive), show(&self.drive));
            return Err(refuse(format!(
                "it has shaping_gamma={saved}, and this wrapper has {own}"
            )));
        }
        let parse = |text: String| Wants::parse_saved(&text).map_err(bad_wants);
        let pending = match pending {
            Some((written, edited)) => Some(Pending {
                written: parse(written)?,
                edited: edited.map(parse).transpose()?,
            }),
            None => None,
        };
        let books = Self {
            drive,
            notes,
            width: self.width,
            pending,
        };
        self.check_width(books.feature_count())?;
        Ok(books)
    }
}

impl Notes {
    fn stars_of(&self, senses: &[&str]) -> Vec<Star> {
        if self.is_declared {
            return Vec::new();
        }
        let offered = self.offer.names(senses);
        let stars = senses.iter().filter_map(|it| Star::of(it, &offered));
        stars.collect()
    }

    fn resolve(&self, wants: &Wants) -> Result<Wants, iga_drive::WantsError> {
        wants.resolve(&self.offer.names(&wants.senses()))
    }
}
