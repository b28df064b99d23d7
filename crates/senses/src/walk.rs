//! Recorded experience: frames, telemetry and where each life begins.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use crate::Error;
use crate::error::{places, require};

/// Observations of one shape, stored one after another.
#[derive(Clone, Debug, PartialEq)]
pub enum Frames<'a> {
    /// Bytes, such as pixels.
    Bytes(Cow<'a, [u8]>),
    /// Real numbers.
    Floats(Cow<'a, [f32]>),
}

/// Runs `$body` with `$elements` bound to a slice of the frames' own type.
macro_rules! with_elements {
    ($frames:expr, $elements:ident => $body:expr) => {
        match $frames {
            $crate::Frames::Bytes($elements) => $body,
            $crate::Frames::Floats($elements) => $body,
        }
    };
}
pub(crate) use with_elements;

impl Frames<'_> {
    fn slice(&self, span: Range<usize>) -> Frames<'_> {
        match self {
            Self::Bytes(bytes) => Frames::Bytes(bytes[span].into()),
            Self::Floats(floats) => Frames::Floats(floats[span].into()),
        }
    }
}

/// Frames in the order that they were seen, with each sense's true value in each.
#[derive(Clone, Debug, PartialEq)]
pub struct Walk<'a> {
    pub(crate) frames: Frames<'a>,
    shape: Vec<usize>,
    lives: Vec<usize>,
    names: Vec<String>,
    pub(crate) truths: Vec<Vec<f64>>,
}

impl<'a> Walk<'a> {
    /// Gathers frames of the given `shape`, a life's label for each, and named telemetry.
    ///
    /// A new life begins wherever the label changes.
    ///
    /// # Errors
    ///
    /// If there are no frames, the lengths disagree, a name repeats or a number is not finite.
    pub fn new<L: PartialEq>(
        frames: Frames<'a>,
        shape: &[usize],
        lives: &[L],
        telemetry: Vec<(String, Vec<f64>)>,
    ) -> Result<Self, Error> {
        let size = frame_size(shape)?;
        let elements = with_elements!(&frames, elements => elements.len());
        let count = elements / size;
        require!(
            count > 0 && elements.is_multiple_of(size),
            "a walk needs one or more whole frames of shape {shape:?}, not {elements} numbers"
        );
        require!(
            lives.len() == count,
            "there are {count} frames but {} life labels; label every frame",
            lives.len()
        );
        if let Frames::Floats(floats) = &frames
            // A scan that cannot stop early runs on vectors, and sound frames are the rule.
            && !floats.iter().fold(true, |sound, value| sound & value.is_finite())
            && let Some(at) = floats.iter().position(|value| !value.is_finite())
        {
            let message = format!(
                "frame {} holds {}; frames must be finite",
                at / size,
                floats[at]
            );
            return Err(Error::Invalid(message));
        }
        let (names, truths): (Vec<_>, Vec<_>) = telemetry.into_iter().unzip();
        places(&names, &names)?;
        for (name, truth) in names.iter().zip(&truths) {
            check_values(&format!("`{name}`"), truth, count)?;
        }
        let (shape, lives) = (shape.into(), number_lives(lives));
        Ok(Self {
            frames,
            shape,
            lives,
            names,
            truths,
        })
    }

    /// All the frames.
    pub fn frames(&self) -> &Frames<'a> {
        &self.frames
    }

    /// How many frames there are.
    pub fn frame_count(&self) -> usize {
        self.lives.len()
    }

    /// The shape of one frame.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Each frame's life, counted from zero.
    pub fn lives(&self) -> &[usize] {
        &self.lives
    }

    /// The senses that have telemetry.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// A sense's true value in each frame, or an error that lists the names.
    pub fn truth(&self, name: &str) -> Result<&[f64], Error> {
        Ok(&self.truths[places(&self.names, &[name])?[0]])
    }

    /// The same frames with only the named senses, or an error that lists the names.
    pub fn select(&self, names: &[impl AsRef<str>]) -> Result<Walk<'_>, Error> {
        Ok(self.part(0..self.frame_count(), &places(&self.names, names)?))
    }

    /// Splits between two lives, holding out as near as can be to the last `share` of the frames.
    ///
    /// Neighbouring frames are nearly copies, so holding out part of a life would flatter a head.
    ///
    /// # Errors
    ///
    /// If `share` is not between 0 and 1, or there is only one life.
    pub fn split(&self, share: f64) -> Result<(Walk<'_>, Walk<'_>), Error> {
        require!(
            share > 0.0 && share < 1.0,
            "the held-out share must lie between 0 and 1, not {share}"
        );
        let count = self.frame_count();
        let aim = (count as f64 * (1.0 - share)) as usize;
        let births = (1..count).filter(|&at| self.lives[at] != self.lives[at - 1]);
        let Some(cut) = births.min_by_key(|at| at.abs_diff(aim)) else {
            return Err(Error::Invalid(format!(
                "all {count} frames are from one life, so none can be held out; \
                 record more lives, or audit on a second walk"
            )));
        };
        let senses: Vec<_> = (0..self.names.len()).collect();
        Ok((self.part(0..cut, &senses), self.part(cut..count, &senses)))
    }

    fn part(&self, span: Range<usize>, senses: &[usize]) -> Walk<'_> {
        let size = self.frame_size();
        Walk {
            frames: self.frames.slice(span.start * size..span.end * size),
            shape: self.shape.clone(),
            lives: number_lives(&self.lives[span.clone()]),
            names: senses.iter().map(|&at| self.names[at].clone()).collect(),
            truths: senses
                .iter()
                .map(|&at| self.truths[at][span.clone()].into())
                .collect(),
        }
    }

    pub(crate) fn frame_size(&self) -> usize {
        self.shape.iter().product()
    }

    /// Tells this walk's frames from another's, by a sample of them.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.lives.hash(&mut hasher);
        let stride = self.frame_count().div_ceil(256);
        with_elements!(&self.frames, elements => {
            for frame in elements.chunks(self.frame_size()).step_by(stride) {
                hasher.write(bytemuck::cast_slice(frame));
            }
        });
        hasher.finish()
    }
}

/// How many numbers a frame of this shape holds.
pub(crate) fn frame_size(shape: &[usize]) -> Result<usize, Error> {
    let size = shape
        .iter()
        .try_fold(1_usize, |size, &side| size.checked_mul(side));
    size.filter(|size| (1..=u32::MAX as usize).contains(size))
        .ok_or_else(|| {
            Error::Invalid(format!(
                "a frame must hold from 1 to 2³² - 1 numbers, but its shape is {shape:?}"
            ))
        })
}

/// Refuses `values` unless they are `count` finite numbers.
pub(crate) fn check_values(label: &str, values: &[f64], count: usize) -> Result<(), Error> {
    require!(
        values.len() == count,
        "{label} has {} values for {count} frames; give one for each frame",
        values.len()
    );
    match values.iter().position(|value| !value.is_finite()) {
        Some(at) => Err(Error::Invalid(format!(
            "{label} is {} in frame {at}; telemetry must be finite",
            values[at]
        ))),
        None => Ok(()),
    }
}

/// Counts lives from zero, so that a label used twice still makes two lives.
pub(crate) fn number_lives<L: PartialEq>(labels: &[L]) -> Vec<usize> {
    let lives = labels.chunk_by(PartialEq::eq).enumerate();
    lives
        .flat_map(|(life, frames)| frames.iter().map(move |_| life))
        .collect()
}

/// The frames whose life goes on for at least `lag` more.
pub(crate) fn pair_starts(lives: &[usize], lag: usize) -> Vec<usize> {
    let starts = 0..lives.len().saturating_sub(lag);
    starts.filter(|&at| lives[at] == lives[at + lag]).collect()
}
