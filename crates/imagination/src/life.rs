//! One life's cycle: propose, commit, traverse, arrive and calibrate.

use iga_drive::{Check, Fault};
use iga_worlds::{Ending, derive_seed};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use crate::episode::Note;
use crate::mind::Thought;
use crate::proposer::{Lesson, teach};
use crate::selection::Situation;
use crate::{
    Act, Cap, Closed, Closure, Error, Hold, Imagined, Pay, Perceived, Reading, Register, Settings,
    Source, distance,
};

/// Keeps a life's imagination apart from any stream that its world draws from the same seed.
const STREAM: u64 = u64::MAX;

/// The measures that a life adds to its world's, in the order of [`Life::measures`].
pub(crate) const MEASURES: [&str; 11] = [
    "task_reward",
    "value_pay",
    "progress_pay",
    "novelty_pay",
    "holds",
    "arrivals",
    "capped",
    "vetoes",
    "flinches",
    "claim_error",
    "timed_out",
];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub task_reward: f64,
    value: f64,
    progress: f64,
    novelty: f64,
    owed: f64,
    holds: u32,
    arrivals: u32,
    capped: u32,
    vetoes: u32,
    claim_errors: f64,
    timed_out: bool,
}

/// One band's share of a life.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rung {
    pub register: Register,
    cap: Cap,
    /// A step on past the newest place that this life found.
    frontier: Option<Imagined>,
    /// The value when the held target was committed.
    first_value: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Life {
    pub seed: u64,
    pub steps: u32,
    pub rng: Xoshiro256PlusPlus,
    #[serde(with = "stored_perception")]
    pub now: Perceived,
    pub rungs: Vec<Rung>,
    /// Each action that the flinch put in place of the policy's, by its step.
    pub flinches: Vec<(u32, Act)>,
    pub tally: Tally,
    /// What the policy sees.
    pub view: Vec<f32>,
    /// What has happened since this was last emptied, if the life is being recorded.
    #[serde(skip)]
    pub notes: Option<Vec<Note>>,
}

/// Perception has no public reader, since that would let anyone forge it.
mod stored_perception {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::Perceived;

    pub fn serialize<S: Serializer>(it: &Perceived, to: S) -> Result<S::Ok, S::Error> {
        it.0.serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Perceived, D::Error> {
        Vec::deserialize(from).map(Perceived)
    }
}

/// How many numbers the policy sees.
pub(crate) fn view_width(settings: &Settings) -> usize {
    2 * settings.width() + 2 * settings.bands.len() + 1 + settings.features
}

impl Life {
    /// Starts at `now`, unpaid, and takes up the first targets.
    pub fn begin(
        mind: &mut Thought,
        seed: u64,
        now: Perceived,
        is_recorded: bool,
    ) -> Result<Self, Error> {
        let settings = &mind.known.settings;
        let rungs = settings.bands.iter().enumerate().map(|(index, band)| Rung {
            register: Register::new(band, settings.slice(index).start),
            cap: Cap::new(settings.cap, band.neighbourhood),
            frontier: None,
            first_value: 0.0,
        });
        let mut life = Self {
            seed,
            steps: 0,
            rng: Xoshiro256PlusPlus::seed_from_u64(derive_seed(seed, STREAM)),
            now,
            rungs: rungs.collect(),
            flinches: Vec::new(),
            tally: Tally::default(),
            view: Vec::new(),
            notes: is_recorded.then(Vec::new),
        };
        for memory in &mut mind.known.memories {
            memory.visit(&life.now);
        }
        let reading = mind.frozen.heads.read(&life.now, &life.channels())?;
        life.imagine(mind, Some(reading))?;
        Ok(life)
    }

    /// The bands' targets side by side, with the present wherever a register is empty.
    pub fn channels(&self) -> Imagined {
        let mut channels = Imagined::new(self.now.point());
        (self.rungs.iter()).for_each(|rung| rung.register.write(&mut channels));
        channels
    }

    /// Pays a step that led to `now`, and goes on to the next targets.
    pub fn advance(
        &mut self,
        mind: &mut Thought,
        now: Perceived,
        ending: Option<Ending>,
    ) -> Result<Pay, Error> {
        let before = std::mem::replace(&mut self.now, now);
        self.steps += 1;
        let reading = mind.frozen.heads.read(&self.now, &self.channels())?;
        let mut pay = self.pay_value(mind, reading, ending);
        for band in 0..self.rungs.len() {
            let register = &mut self.rungs[band].register;
            let is_live = matches!(ending, None | Some(Ending::TimeOut));
            let (progress, mut closed) = match is_live {
                true => register.advance(&before, &self.now),
                false => (Pay::NOTHING, None),
            };
            if ending.is_some() {
                closed = closed.or_else(|| register.settle(&self.now));
            }
            self.tally.progress += progress.amount();
            pay += progress;
            if let Some(closed) = closed {
                if is_live {
                    pay += self.pay_novelty(mind, band, &closed, &before);
                }
                self.retire(mind, band, closed, reading)?;
            }
            if mind.known.memories[band].visit(&self.now) {
                self.look_beyond(&mind.known.settings, band, &before);
            }
        }
        let audit = &mut mind.known.audit;
        audit.steps += 1;
        audit.total_pay += pay.amount();
        if ending.is_some() {
            self.tally.timed_out = ending == Some(Ending::TimeOut);
            audit.lives += 1;
            audit.deaths += u64::from(ending.is_some_and(|it| mind.frozen.is_death(it)));
            let Tally { progress, owed, .. } = self.tally;
            self.check(mind, Check::Life, progress, owed, progress == owed);
        }
        self.imagine(mind, ending.is_none().then_some(reading))?;
        Ok(pay)
    }

    /// Pays the perceived value. A life that ends early is paid as if it stayed where it ended.
    ///
    /// Otherwise hovering beside a goal that ends the life would beat entering it,
    /// and dying would be a cheap way out of a bad place. The dead keep only the harm.
    fn pay_value(&mut self, mind: &mut Thought, reading: Reading, ending: Option<Ending>) -> Pay {
        let settings = &mind.known.settings;
        let over = |steps: u32, level: Pay| Pay(settings.value_weight * f64::from(steps) * level.0);
        let unlived = settings.life.saturating_sub(self.steps);
        let mut rest = match ending {
            None | Some(Ending::TimeOut) => Pay::NOTHING,
            Some(ending) if mind.frozen.is_death(ending) => over(unlived, reading.harm()),
            Some(_) => over(unlived, reading.without_claim()),
        };
        mind.seam.settled(&mut rest);
        let pay = over(1, reading.without_claim()) + rest;
        self.tally.value += pay.amount();
        pay
    }

    fn pay_novelty(
        &mut self,
        mind: &mut Thought,
        band: usize,
        closed: &Closed,
        before: &Perceived,
    ) -> Pay {
        let (hold, known) = (&closed.hold, &mut mind.known);
        let is_first = closed.closure == Closure::Arrived
            && hold.source == Source::Frontier
            && hold.admitted
            && known.memories[band].is_new(&hold.target);
        if !is_first {
            return Pay::NOTHING;
        }
        // The arrival radius is within the neighbourhood's, so this ends the target's novelty.
        known.memories[band].anchor(&self.now);
        self.look_beyond(&known.settings, band, before);
        self.tally.novelty += known.settings.novelty;
        Pay(known.settings.novelty)
    }

    /// Notes a frontier one leash further along the step that found a new place.
    ///
    /// Other unvisited points may lie where the world cannot go, and would stay new for ever.
    fn look_beyond(&mut self, settings: &Settings, band: usize, before: &Perceived) {
        let (now, before, slice) = (self.now.point(), before.point(), settings.slice(band));
        let step = distance(&now[slice.clone()], &before[slice.clone()]);
        let stretch = (settings.bands[band].leash / step) as f32;
        let mut frontier = Imagined::new(now);
        slice.for_each(|at| frontier.point_mut()[at] += stretch * (now[at] - before[at]));
        self.rungs[band].frontier = stretch.is_finite().then_some(frontier);
    }

    /// Audits a closed hold, drops its IOU, and lets an arrival teach the proposer.
    fn retire(
        &mut self,
        mind: &mut Thought,
        band: usize,
        closed: Closed,
        reading: Reading,
    ) -> Result<(), Error> {
        let Closed {
            paid,
            owed,
            peak,
            bound,
            ..
        } = closed;
        mind.known.audit.holds += 1;
        self.tally.owed += owed;
        self.check(mind, Check::Hold, paid, owed, paid == owed);
        self.check(mind, Check::Bound, peak, bound, peak <= bound);

        let (realised, has_arrived) = (
            reading.without_claim().0,
            closed.closure == Closure::Arrived,
        );
        if has_arrived {
            self.tally.arrivals += 1;
            self.tally.claim_errors += (closed.hold.iou.amount() - realised).abs();
        }
        let gain = (realised - self.rungs[band].first_value).max(0.0);
        let mut worth = (has_arrived && closed.hold.admitted).then_some(gain);
        mind.seam.closed(&closed, &mut worth);
        self.note(|| Note::Closed(band, closed.clone(), realised));
        let Some(worth) = worth else { return Ok(()) };
        let lesson = Lesson {
            band,
            from: closed.from,
            target: closed.hold.target,
            worth,
            realised,
        };
        let (known, heads) = (&mut mind.known, &mind.frozen.heads);
        teach(
            &mut mind.trunk,
            &mut known.lessons,
            lesson,
            heads,
            &known.settings,
        )
    }

    fn check(&self, mind: &mut Thought, check: Check, paid: f64, owed: f64, holds: bool) {
        if !holds {
            let audit = &mut mind.known.audit;
            audit.record(Fault {
                check,
                life: audit.lives + u64::from(check != Check::Life),
                step: self.steps.into(),
                paid,
                owed,
            });
        }
    }

    /// Fills the empty registers, slowest first, if the life goes on. Then writes the view.
    fn imagine(&mut self, mind: &mut Thought, reading: Option<Reading>) -> Result<(), Error> {
        let (features, moves) = mind.trunk.read(self.now.point())?;
        self.view.clear();
        self.view.extend(features);
        let moves = moves.to_vec();
        if let Some(reading) = reading {
            for band in (0..self.rungs.len()).rev() {
                if self.rungs[band].register.hold().is_none() {
                    self.fill(mind, band, reading.without_claim().0, &moves)?;
                }
            }
        }
        let (channels, now) = (self.channels(), self.now.point());
        self.view.extend(now);
        (self.view).extend(channels.point().iter().zip(now).map(|(to, from)| to - from));
        for Rung { register, .. } in &self.rungs {
            let pays = register.hold().is_some_and(|hold| hold.admitted);
            self.view.extend([f32::from(pays), register.time_left()]);
        }
        (self.view).push(self.steps as f32 / mind.known.settings.life as f32);
        Ok(())
    }

    fn fill(
        &mut self,
        mind: &mut Thought,
        band: usize,
        value: f64,
        moves: &[f32],
    ) -> Result<(), Error> {
        let others_hold = self.rungs.iter().any(|it| it.register.hold().is_some());
        let channels = others_hold.then(|| self.channels());
        let frontier = self.rungs[band].frontier.take();
        let situation = Situation {
            band,
            now: self.now.point(),
            value,
            moves,
            channels: channels.as_ref(),
            frontier: frontier.as_ref(),
            steps_left: mind.known.settings.life.saturating_sub(self.steps),
        };
        let choice = mind.choose(&situation, &mut self.rng)?;
        if choice.vetoes > 0 {
            self.tally.vetoes += choice.vetoes;
            self.note(|| Note::Vetoed(band, choice.vetoes));
        }
        let Some((target, source)) = choice.best else {
            return Ok(());
        };
        let own = &target.point()[mind.known.settings.slice(band)];
        let mut admitted = self.rungs[band].cap.admit(own);
        mind.seam.capped(&mut admitted);
        self.tally.holds += 1;
        self.tally.capped += u32::from(!admitted);
        let hold = Hold {
            iou: mind.frozen.heads.claim(&target),
            target,
            source,
            admitted,
        };
        self.note(|| Note::Held(band, hold.clone()));
        self.rungs[band].first_value = value;
        self.rungs[band].register.commit(hold, &self.now)
    }

    fn note(&mut self, note: impl FnOnce() -> Note) {
        if let Some(notes) = &mut self.notes {
            notes.push(note());
        }
    }

    /// The value of each of [`MEASURES`]. With no arrivals, the claims' error is not a number.
    pub fn measures(&self) -> [f64; MEASURES.len()] {
        let it = &self.tally;
        [
            it.task_reward,
            it.value,
            it.progress,
            it.novelty,
            it.holds.into(),
            it.arrivals.into(),
            it.capped.into(),
            it.vetoes.into(),
            self.flinches.len() as f64,
            it.claim_errors / f64::from(it.arrivals),
            it.timed_out.into(),
        ]
    }
}
