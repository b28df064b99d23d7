//! Proposes, leashes, filters and ranks one band's next target.
//!
//! Nothing here is told what any hold has paid.

use rand::Rng;

use crate::mind::Thought;
use crate::seam::Objections;
use crate::{Error, Imagined, Source, distance};

/// The gradient is taken over this share of the arrival radius.
const DIFFERENCE: f32 = 0.25;

/// Room for the candidates of one choice.
#[derive(Default)]
pub(crate) struct Pool {
    /// Whole points, which differ from the present only in the choosing band.
    points: Vec<f32>,
    sources: Vec<Source>,
    good: Vec<f64>,
    bad: Vec<f64>,
    spare: Vec<f32>,
}

impl Pool {
    /// Adds a copy of `point`, and gives it to be moved.
    fn add(&mut self, point: &[f32], source: Source) -> &mut [f32] {
        self.sources.push(source);
        let start = self.points.len();
        self.points.extend(point);
        &mut self.points[start..]
    }

    fn clear(&mut self) {
        self.points.clear();
        self.sources.clear();
    }
}

/// Where a band stands when it chooses.
pub(crate) struct Situation<'a> {
    pub band: usize,
    pub now: &'a [f32],
    pub value: f64,
    /// The imagination head's move from the present.
    pub moves: &'a [f32],
    /// The imagination channels, if another band has a target in them.
    pub channels: Option<&'a Imagined>,
    pub frontier: Option<&'a Imagined>,
    pub steps_left: u32,
}

/// What came of a choice.
pub(crate) struct Choice {
    pub best: Option<(Imagined, Source)>,
    /// Candidates that only the veto stopped.
    pub vetoes: u32,
}

impl Thought {
    pub fn choose(&mut self, at: &Situation<'_>, rng: &mut impl Rng) -> Result<Choice, Error> {
        self.propose(at, rng)?;
        let Self {
            known, pool, seam, ..
        } = self;
        for point in pool.points.chunks_exact_mut(at.now.len()) {
            point[..].clone_into(&mut pool.spare);
            known.memories[at.band].leash_point(point);
            seam.leashed(&pool.spare, point);
        }
        self.evaluate()?;
        self.rank(at)
    }

    fn evaluate(&mut self) -> Result<(), Error> {
        let (heads, pool) = (&self.frozen.heads, &mut self.pool);
        heads.good.evaluate(&pool.points, &mut pool.good)?;
        heads.bad.evaluate(&pool.points, &mut pool.bad)
    }

    fn propose(&mut self, at: &Situation<'_>, rng: &mut impl Rng) -> Result<(), Error> {
        let uphill = self.uphill(at)?;
        let Self { known, pool, .. } = self;
        let (settings, memory) = (&known.settings, &known.memories[at.band]);
        let slice = settings.slice(at.band);
        let shift = |point: &mut [f32], along: &[f32], length: f32| {
            let own = point[slice.clone()].iter_mut().zip(along);
            own.for_each(|(coordinate, along)| *coordinate += length * along);
        };
        pool.clear();
        for _ in 0..settings.candidates {
            let point = pool.add(at.now, Source::Sample);
            shift(point, &at.moves[slice.clone()], 1.0);
            memory.scatter(point, rng);
        }
        if let Some(uphill) = uphill {
            for &length in &settings.bands[at.band].gradient_steps {
                shift(pool.add(at.now, Source::Gradient), &uphill, length);
            }
        }
        if let Some(frontier) = at.frontier {
            let own = &frontier.point()[slice.clone()];
            pool.add(at.now, Source::Frontier)[slice].copy_from_slice(own);
        }
        Ok(())
    }

    /// The direction within the band in which value rises fastest, unless it is level.
    fn uphill(&mut self, at: &Situation<'_>) -> Result<Option<Vec<f32>>, Error> {
        let settings = &self.known.settings;
        let band = &settings.bands[at.band];
        if band.gradient_steps.is_empty() {
            return Ok(None);
        }
        self.pool.clear();
        for axis in settings.slice(at.band) {
            for side in [DIFFERENCE, -DIFFERENCE] {
                self.pool.add(at.now, Source::Gradient)[axis] += side * band.arrival as f32;
            }
        }
        self.evaluate()?;
        let sides = self.pool.good.chunks(2).zip(self.pool.bad.chunks(2));
        let slopes = sides.map(|(good, bad)| (good[0] - good[1]) - (bad[0] - bad[1]));
        let length = slopes.clone().map(|it| it * it).sum::<f64>().sqrt();
        Ok((length > 0.0).then(|| slopes.map(|slope| (slope / length) as f32).collect()))
    }

    fn rank(&mut self, at: &Situation<'_>) -> Result<Choice, Error> {
        let Self {
            frozen,
            known,
            pool,
            seam,
            ..
        } = self;
        let settings = &known.settings;
        let (band, slice) = (&settings.bands[at.band], settings.slice(at.band));
        let horizon = band.stride * f64::from(band.window.min(at.steps_left));
        let is_vetoed = |point: &[f32], bad| known.sightings.danger(point, bad) > settings.veto;
        let (mut best, mut best_rank, mut vetoes) = (None, f64::NEG_INFINITY, 0);
        for (index, point) in pool.points.chunks_exact(at.now.len()).enumerate() {
            let (source, value) = (pool.sources[index], pool.good[index] - pool.bad[index]);
            let is_new = source == Source::Frontier && known.memories[at.band].is_new_at(point);
            let gap = distance(point, at.now);
            let mut rank = value + if is_new { settings.novelty } else { 0.0 };
            seam.ranked(point, &mut rank);
            let mut objections = Objections {
                satisfied: gap <= band.arrival,
                too_far: gap > horizon,
                vetoed: is_vetoed(point, pool.bad[index]),
                no_gain: !is_new && value - at.value < settings.bar,
            };
            // Targets that are each safe may be dangerous together.
            if let Some(channels) = at.channels.filter(|_| rank > best_rank) {
                channels.point().clone_into(&mut pool.spare);
                pool.spare[slice.clone()].copy_from_slice(&point[slice.clone()]);
                objections.vetoed |= is_vetoed(&pool.spare, frozen.heads.bad.at(&pool.spare)?);
            }
            seam.filtered(&mut objections);
            if objections.satisfied || objections.too_far || objections.no_gain {
                continue;
            }
            vetoes += u32::from(objections.vetoed);
            if !objections.vetoed && rank > best_rank {
                (best, best_rank) = (Some((point, source)), rank);
            }
        }
        Ok(Choice {
            best: best.map(|(point, source)| (Imagined::new(point), source)),
            vetoes,
        })
    }
}
